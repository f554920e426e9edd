"""All that one process knows, and how arriving truths change it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.adapted import Adapted
from learnsim.learning.arrival import BREAK, NOTHING, SPOILED, arrive, observe_sane
from learnsim.learning.context import with_sample
from learnsim.learning.contradictions import TRIAL, Contradictions, Trial
from learnsim.learning.layout import USE, WILD, Layout
from learnsim.learning.memory import Memory
from learnsim.learning.moments import CLASSES, COUNT, new_moments
from learnsim.learning.network import Network, new_network
from learnsim.learning.noticing import EARLIER, RECENT
from learnsim.learning.outliers import new_ranges
from learnsim.learning.settings import LearningSettings
from learnsim.learning.state import HISTORY, new_state


class Finding(NamedTuple):
    kind: str
    """"break", "false_break", "switch" or "alternation"."""
    detail: str = ""


class Knowledge:
    def __init__(
        self, layout: Layout, settings: LearningSettings, forgets: bool, rng: np.random.Generator
    ) -> None:
        self.layout, self.settings = layout, settings
        self.state = new_state(layout, settings, forgets)
        self.counters = self.state[0]
        self.moments, self.ranges = new_moments(layout), new_ranges(layout.width)
        self.memory = Memory(self.state, self.moments, layout.width)
        self.contradictions = Contradictions(self.state, self.moments, self.memory)
        self.network: Network = new_network(layout, settings, rng)
        if settings.adapted:
            self.network = Adapted(
                self.network.graph, self.network.weights, self.network.slots, self.network.codes
            )
        self.trained = False
        self.truths = 0
        self.kept = self.memory.records.copy()
        """Samples of the episodes that a signal or the context neuron explains."""
        self.returns = self.breaks = 0
        """The alternations in a row that no widening has explained; and the breaks so far."""
        self.switched = False
        """The context neuron's value is to be chosen again."""
        self.findings: list[Finding] = []
        """For the caller to act on, and clear."""

    @property
    def average_error(self) -> float:
        """Over the latest 64 uses, as served."""
        served, totals = int(self.counters["served"]), self.counters["totals"]
        count = min(served, EARLIER)
        return (totals.item(served % HISTORY) - totals.item((served - count) % HISTORY)) / (count or 1)  # type: ignore[no-any-return]

    @property
    def records(self) -> Doubles:
        """What jobs train on: the kept samples, then memory."""
        return np.vstack([self.kept, self.memory.records]) if len(self.kept) else self.memory.records

    def receive(self, sheet: Doubles, marks: Doubles, start: int, end: int, time: float) -> int:
        """Take in the truths of some uses. Returns the number of mismatches."""
        memory, mismatches, row = self.memory, 0, start
        resumed = False
        while row < end:
            reached, found, truths, missed = arrive(
                self.state,
                self.moments,
                self.ranges,
                memory.space,
                memory.buckets,
                sheet,
                marks,
                row,
                end,
                time,
                resumed,
            )
            resumed = True
            if found == SPOILED:
                self._purge(sheet[start:end], marks[start:end])
                continue
            self.truths += truths
            mismatches += missed
            if self.contradictions.trial:
                self._follow(self.contradictions.trial, sheet[row:reached])
            if found != NOTHING:
                self._break() if found == BREAK else self._switch()
            row = reached
        if not self.trained:  # so that it answers about the mean
            self.network = replace(self.network, slots=self.network.rescaled(self.moments, False).slots)
        return mismatches

    def _purge(self, rows: Doubles, marks: Doubles) -> None:
        """Drop the wild records, and count the numbers' moments anew from the others and the rows at hand."""
        layout, records, fresh = self.layout, self.memory.records, new_moments(self.layout)
        known = ~np.isnan(rows[:, layout.first_output :]).any(axis=1)
        both = np.vstack([records[:, : layout.width], rows[known]])
        observe_sane(self.ranges, fresh, both, wild := np.empty(len(both)))
        numbers = np.flatnonzero(fresh[: layout.width, CLASSES] == 0)
        self.moments[numbers, COUNT:] = fresh[numbers, COUNT:]
        observe_sane(self.ranges, self.moments, both[:0], wild[:0])
        marks[known, WILD] = wild[len(records) :]
        self.memory.replace(records[wild[: len(records)] == 0])

    def _break(self) -> None:
        history = self.contradictions.history()
        self._set_aside(self.contradictions.uses_since_change())
        detail = f"error rose from {history[:-RECENT].mean():.2f} to {history[-RECENT:].mean():.2f}"
        self.findings.append(Finding("break", detail))

    def _set_aside(self, keep: int) -> None:
        episode = self.contradictions.set_aside(self.network, keep)
        self.breaks += 1
        if (value := self.network.context) is not None:
            self.kept = with_sample(self.kept, episode.records, value, self.settings.memory // 2 + 1)
            self.switched = True

    def _switch(self) -> None:
        if self.network.context is not None and not self.switched:
            first = self.memory.records[-self.counters["switch_run"], USE]
            self._set_aside(self.truths - int(first) + 1)
            self.contradictions.close_trial()
            self.findings.append(Finding("break", "the same inputs now want another output"))
            return
        returned = self.contradictions.correct()
        self.findings.append(Finding("switch", "the same inputs now want another output"))
        if returned:
            self._alternation("outputs that were set aside have returned")

    def _alternation(self, detail: str) -> None:
        if self.network.context is None:
            self.returns += 1
            self.findings.append(Finding("alternation", detail))

    def _follow(self, trial: Trial, rows: Doubles) -> None:
        """See whether the last break was false, a return, or something new."""
        contradictions, before = self.contradictions, len(trial.errors)
        contradictions.follow(trial, rows)
        after = len(trial.errors)
        if trial.is_false:
            self.network, self.switched = contradictions.undo(trial), False
            self.findings.append(Finding("false_break", f"undone after {after} uses"))
        elif after // RECENT > before // RECENT and contradictions.is_return(trial):
            contradictions.close_trial()
            self._alternation("an earlier episode's network fits again")
        elif after // 4 > before // 4 and (keep := contradictions.second_change(trial)):
            dropped = len(self.memory) - keep
            contradictions.restart_trial(trial, keep)
            if dropped > RECENT:  # fewer only show that the break placed its change too early
                self.breaks, self.switched = self.breaks + 1, self.network.context is not None
                self.findings.append(Finding("break", f"another change, {keep} records ago"))
        elif after == TRIAL:
            contradictions.close_trial()
            self.returns = 0
            if self.network.context is None:
                self.kept = self.kept[:0]
