"""What a process does about a contradiction: set records aside, undo that, or see an alternation."""

from collections import deque
from typing import NamedTuple

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.change.detectors import RECENT, BreakDetector
from learnsim.learning.change.trial import TRIAL, Trial
from learnsim.learning.change.twins import twins_of
from learnsim.learning.model import Episode, Errors, Model
from learnsim.learning.records.columns import CONTEXT, USE
from learnsim.learning.records.counters import Counters
from learnsim.learning.records.memory import Memory
from learnsim.learning.result import Result

EPISODES = MOST_CONTEXTS = 4
_SWITCHED = "the same inputs now want another output"


class Finding(NamedTuple):
    kind: str
    """"break", "false_break", "switch" or "alternation"."""
    detail: str = ""
    restored: Model | None = None
    """After a false break, the model that is to serve again."""


class Episodes:
    """All that has been set aside. `model`, where a method takes it, is the one that serves."""

    def __init__(self, counters: Counters, moments: Doubles, memory: Memory, errors_of: Errors) -> None:
        self._counters, self._moments, self._memory, self._errors_of = counters, moments, memory, errors_of
        self.detector = BreakDetector(counters)
        self.past: deque[Episode] = deque(maxlen=EPISODES)
        self.corrected = memory.records.copy()
        """The older twins that switches have set aside."""
        self.kept = memory.records.copy()
        """Samples of the episodes that a signal or the context neuron explains."""
        self.trial: Trial | None = None
        self.returns = self.breaks = 0
        """The alternations in a row that no widening has explained; and the breaks so far."""
        self.switched = False
        """The context neuron's value is to be chosen again."""

    def on_break(self, model: Model) -> list[Finding]:
        history = self.detector.history()
        self._set_aside(model, self.detector.uses_since_change())
        before, after = history[:-RECENT].mean(), history[-RECENT:].mean()
        return [Finding("break", f"error rose from {before:.2f} to {after:.2f}")]

    def on_switch(self, model: Model) -> list[Finding]:
        if model.context is not None and not self.switched:
            own = self._counters.own
            self._set_aside(model, int(own["truths"] - self._memory.records[-own["switch_run"], USE]) + 1)
            self._close_trial()
            return [Finding("break", _SWITCHED)]
        returned = self._correct() and self._alternation(model, "outputs that were set aside have returned")
        return [Finding("switch", _SWITCHED), *(returned or ())]

    def follow(self, trial: Trial, model: Model, rows: Doubles) -> list[Finding]:
        """See by some more truths whether the last break was false, a return, or one of two."""
        own, before = self._counters.own, len(trial.errors)
        trial.add(rows[~np.isnan(rows[:, own["first_output"] :]).any(axis=1)], self._errors_of)
        after = len(trial.errors)
        if trial.is_false:
            self._undo(trial)
            return [Finding("false_break", f"undone after {after} uses", trial.episode.model)]
        if after // RECENT > before // RECENT and trial.is_return(
            list(self.past)[:-1], own["tolerance"], self._errors_of
        ):
            self._close_trial()
            return self._alternation(model, "an earlier episode's network fits again")
        if after // 4 > before // 4 and (
            keep := trial.second_change(self._memory.records, self.detector.least_error)
        ):
            return self._second_break(trial, model, keep)
        if after == TRIAL:
            self._close_trial()
            self.returns = 0
            if model.context is None:
                self.kept = self.kept[:0]
        return []

    def on_result(self, result: Result[Model], outdated: bool) -> None:
        """A job's model has come into service. It is `outdated` if a break came while the job ran."""
        if self.switched and result.met and result.after < result.before:
            self._close_trial()
        self.switched = bool(result.growth and outdated and result.model and result.model.context is not None)
        if result.growth and result.explained is not None:
            self.kept, self.corrected, self.returns = result.explained, result.explained[:0], 0
            self._close_trial()

    def _set_aside(self, model: Model, keep: int) -> None:
        """Make an episode of all records but those of the latest `keep` uses, and put it on trial."""
        records, history, own = self._memory.records, self.detector.history(), self._counters.own
        older = int(np.sum(records[:, USE] <= own["truths"] - keep))
        error = float(history[:-RECENT].sum() / max(len(history) - RECENT, 1))
        episode = Episode(model, records[:older].copy(), error)
        self._open_trial(Trial(episode, history, list(self.past)), len(records) - older)
        self.past.append(episode)
        self.breaks += 1
        if (value := model.context) is not None:
            self.kept = with_sample(self.kept, episode.records, value, int(own["capacity"]) // 2 + 1)
            self.switched = True

    def _second_break(self, trial: Trial, model: Model, keep: int) -> list[Finding]:
        """Drop what came between two changes, which is too little for an episode."""
        dropped = len(self._memory) - keep
        self._open_trial(Trial(trial.episode, trial.history, trial.earlier), keep)
        if dropped <= RECENT:  # so few only show that the first break placed its change too early
            return []
        self.breaks, self.switched = self.breaks + 1, model.context is not None
        return [Finding("break", f"another change, {keep} records ago")]

    def _open_trial(self, trial: Trial, keep: int) -> None:
        self.trial = trial
        self._memory.keep_newest(keep)
        self.detector.restart(quiet=TRIAL)

    def _close_trial(self) -> None:
        self.trial = None
        self.detector.resume()

    def _undo(self, trial: Trial) -> None:
        self.past, self.switched = deque(trial.earlier, EPISODES), False
        self._memory.replace(np.vstack([trial.episode.records, self._memory.records]))
        self.detector.take_back(np.append(trial.history, trial.errors), trial.means.max())
        self._close_trial()

    def _alternation(self, model: Model, detail: str) -> list[Finding]:
        if model.context is not None:
            return []
        self.returns += 1
        return [Finding("alternation", detail)]

    def _correct(self) -> bool:
        """Set aside the newest record's older twins. Returns whether its outputs were once set aside."""
        records, array = self._memory.records, self._counters.array
        same, agreeing = twins_of(records[-1], records, array, self._moments)
        was_same, was_agreeing = twins_of(records[-1], self.corrected, array, self._moments)
        wrong, most = same & ~agreeing, self._counters.own["capacity"]
        self.corrected = np.vstack([self.corrected[~was_same], records[wrong]])[-most:]
        self._memory.replace(records[~wrong])
        return bool(np.any(was_same & was_agreeing))


def with_sample(kept: Doubles, records: Doubles, value: float, size: int) -> Doubles:
    """The kept samples, with that of one context renewed from `records`. The oldest context may go."""
    fresh = records.copy()
    fresh[:, CONTEXT] = value
    own = kept[:, CONTEXT] == value
    others = kept[~own]
    newest_first = list(dict.fromkeys(others[::-1, CONTEXT].tolist()))
    others = others[np.isin(others[:, CONTEXT], newest_first[: MOST_CONTEXTS - 1])]
    return np.vstack([others, np.vstack([kept[own], fresh])[-size:]])
