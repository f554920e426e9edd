"""What a process does about a contradiction: set records aside, undo that, or see an alternation."""

from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.arrival import score_all
from learnsim.learning.layout import ERROR, ERROR_MADE, RECORD_EXTRA, USE
from learnsim.learning.memory import Memory
from learnsim.learning.moments import CLASSES, SPREAD, WIRED
from learnsim.learning.network import Network
from learnsim.learning.noticing import EARLIER, RECENT
from learnsim.learning.scaling import scaled_batch
from learnsim.learning.splitting import FEWEST_AFTER, likeliest_change
from learnsim.learning.state import HISTORY, State
from learnsim.networks.core.tiles import untiled

EPISODES, TRIAL = 4, 96
SOME_EVIDENCE, PLAIN_EVIDENCE, RISE = 20, 30, 1.3
"""A second change needs plain evidence, or some and errors that rise by that factor."""


class Episode(NamedTuple):
    """Records that were set aside, with the network that served them."""

    network: Network
    records: Doubles
    error: float
    """Its average before the break."""


@dataclass
class Trial:
    """The uses after a break, in which the episode's network is scored too."""

    episode: Episode
    history: Doubles
    """The errors up to the break."""
    earlier: list[Episode]
    """The episodes before it, of which it may have pushed the oldest out."""
    errors: Doubles = field(default_factory=lambda: np.empty(0))
    rows: list[Doubles] = field(default_factory=list)

    @property
    def means(self) -> Doubles:
        """The episode's mean error over each stretch of 16 uses so far."""
        totals: Doubles = np.append(0, self.errors.cumsum())
        return (totals[RECENT:] - totals[:-RECENT]) / RECENT

    @property
    def is_false(self) -> bool:
        return bool(np.any(self.means <= 1.25 * self.episode.error + 1e-12))


class Contradictions:
    def __init__(self, state: State, moments: Doubles, memory: Memory) -> None:
        self._own, self._moments, self._memory = state[0], moments, memory
        self.episodes: deque[Episode] = deque(maxlen=EPISODES)
        self.corrected = memory.records.copy()
        """The older twins that switches have set aside."""
        self.trial: Trial | None = None

    def errors(self, network: Network, rows: Doubles) -> Doubles:
        """The error that a network makes on each of these rows or records."""
        first, width = int(self._own["first_output"]), self.corrected.shape[1] - RECORD_EXTRA
        marks = network.marks(self._moments, rows, width - first)
        score_all(self._moments, first, rows, marks)
        return marks[:, ERROR]

    def history(self) -> Doubles:
        """The errors of the latest uses, none from before the last break."""
        count = min(int(self._own["since_break"]), RECENT + EARLIER)
        totals: Doubles = self._own["totals"][(self._own["served"] + np.arange(-count, 1)) % HISTORY]
        return np.diff(totals)

    def uses_since_change(self) -> int:
        """Of the latest 16 uses, how many came after the change that they show."""
        history = self.history()
        recent = history[-RECENT:]
        halfway = (recent.mean() + history[:-RECENT].mean()) / 2
        return 1 + int(np.argmax(np.cumsum(recent[::-1] - halfway)))

    def set_aside(self, network: Network, keep: int) -> Episode:
        """Make an episode of all records but those of the latest `keep` uses, and put it on trial."""
        records = self._memory.records
        older = int(np.sum(records[:, USE] <= self._own["truths"] - keep))
        history = self.history()
        episode = Episode(
            network, records[:older].copy(), float(history[:-RECENT].sum() / max(len(history) - RECENT, 1))
        )
        self.trial = Trial(episode, history, list(self.episodes))
        self.episodes.append(episode)
        self._own["oldest"] += older
        self._own["since_break"], self._own["quiet"] = 0, TRIAL
        return episode

    def second_change(self, trial: Trial) -> int:
        """How many of the newest records follow a further change; 0 if there is none."""
        records, slots = self._memory.records, trial.episode.network.slots
        inputs = trial.episode.network.graph.inputs
        table = np.ones((len(records), 1 + len(slots)))
        table[:, 1:] = untiled(scaled_batch(slots, inputs, records), len(records))
        after, evidence = likeliest_change(table, 1 + inputs)
        if evidence < SOME_EVIDENCE:
            return 0
        errors = records[:, ERROR_MADE]
        recent, before = errors[-after:].mean(), errors[:-after][-FEWEST_AFTER:].mean()
        borne_out = evidence > PLAIN_EVIDENCE or recent > RISE * before
        return after if borne_out and recent > max(self._own["tolerance"], self._own["floor"]) else 0

    def restart_trial(self, trial: Trial, keep: int) -> None:
        """Drop what came between two changes, which is too little for an episode."""
        self.trial = Trial(trial.episode, trial.history, trial.earlier)
        self._own["oldest"] = self._own["written"] - keep
        self._own["since_break"], self._own["quiet"] = 0, TRIAL

    def follow(self, trial: Trial, rows: Doubles) -> None:
        rows = rows[~np.isnan(rows[:, self._own["first_output"] :]).any(axis=1)][: TRIAL - len(trial.errors)]
        trial.rows.append(rows)
        trial.errors = np.append(trial.errors, self.errors(trial.episode.network, rows))

    def undo(self, trial: Trial) -> Network:
        """Take a false break back, and make the next one harder."""
        own = self._own
        self.episodes = deque(trial.earlier, EPISODES)
        self._memory.replace(np.vstack([trial.episode.records, self._memory.records]))
        history = np.append(trial.history, trial.errors)[-(RECENT + EARLIER) :]
        places = (own["served"] + np.arange(-len(history), 1)) % HISTORY
        own["totals"][places] = np.append(0, history.cumsum())
        own["floor"], own["ratio"] = max(own["floor"], trial.means.max()), own["ratio"] * 1.2
        self.close_trial()
        own["since_break"] = len(history)
        return trial.episode.network

    def close_trial(self) -> None:
        self.trial, self._own["quiet"] = None, 0

    def is_return(self, trial: Trial) -> bool:
        """Whether an earlier episode's network fits the newest uses, and the one just set aside does not."""
        earlier = list(self.episodes)[:-1]
        if not earlier:
            return False
        rows, own = np.vstack(trial.rows)[-RECENT:], trial.errors[-RECENT:].mean()
        tolerance = self._own["tolerance"]
        # An unrelated function often halves the error by chance, so it must also do about as it used to.
        return bool(own > tolerance) and any(
            self.errors(episode.network, rows).mean() <= max(tolerance, min(own / 2, 1.5 * episode.error))
            for episode in earlier
        )

    def correct(self) -> bool:
        """Set aside the newest record's older twins. Returns whether its outputs were once set aside."""
        records = self._memory.records
        same, agreeing = self._twins(records, records[-1])
        was_same, was_agreeing = self._twins(self.corrected, records[-1])
        wrong = same & ~agreeing
        self.corrected = np.vstack([self.corrected[~was_same], records[wrong]])[-self._own["capacity"] :]
        self._memory.replace(records[~wrong])
        return bool(np.any(was_same & was_agreeing))

    def _twins(self, records: Doubles, record: Doubles) -> tuple[np.ndarray, np.ndarray]:
        """Which records have this one's inputs, and which have its outputs to within two tolerances."""
        wired = np.flatnonzero(self._moments[:, WIRED])
        outputs = slice(self._own["first_output"], len(record) - RECORD_EXTRA)
        spreads, gaps = self._moments[outputs, SPREAD], np.abs(records[:, outputs] - record[outputs])
        gaps = np.where(self._moments[outputs, CLASSES], gaps > 0, gaps / np.where(spreads > 0, spreads, 1))
        same = (records[:, wired] == record[wired]).all(axis=1)
        return same, gaps.mean(axis=1) <= 2 * self._own["tolerance"]
