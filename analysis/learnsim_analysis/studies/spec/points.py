"""Turns a study into points, and checks each before anything runs."""

import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from learnsim.errors import InputError
from learnsim.scenario.overrides import Document
from learnsim.scenario.scenario import Scenario
from learnsim_analysis.studies.spec import design
from learnsim_analysis.studies.spec.fingerprints import PLUGIN, Additions, digest, fingerprint, software
from learnsim_analysis.studies.spec.settings import MOST_RUNS, Range
from learnsim_analysis.studies.spec.study import Study, anchored

Progress = Callable[[str, int, int], object]
"""Is told what is being done, how many steps of that are done, and how many there are."""
MOST_FAULTS = 20


@dataclass(frozen=True, slots=True)
class Point:
    labels: Document
    """Its cells in the table of runs: `case`, the varied keys, and so on."""
    changes: Document
    """To its case's base scenario."""
    key: str
    """Equal keys give equal runs."""


def described(labels: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {design.shown(value)[:80]}" for key, value in labels.items())


class Plan:
    def __init__(self, study: Study, runs_per_setting: int, progress: Progress | None) -> None:
        self.study, self.progress = study, progress or (lambda *_: None)
        self.additions: Additions = {}
        self._faults: dict[str, str] = {}
        own = study.settings
        runs = len(study.cases) * design.size(study.axes, own.design, own.samples) * runs_per_setting
        if runs > MOST_RUNS:
            count = f"{runs:,}" if runs < 10**18 else "that many"
            raise InputError(f"{study.label}: {count} runs are over the limit of {MOST_RUNS:,}.")

    def settings(self) -> Iterator[tuple[str, Document]]:
        """Each case with each combination of the varied values."""
        study, own = self.study, self.study.settings
        whole = [
            key for key, axis in study.axes.items() if isinstance(axis, Range) and self._whole(key, axis)
        ]
        values = design.combinations(study.axes, own.design, own.samples, study.seed, whole)
        for done, setting in enumerate(product(study.cases, values)):
            self.progress("Checking", done, len(study.cases) * len(values))
            yield setting

    def _whole(self, key: str, axis: Range) -> bool:
        """Whether a key refuses fractions. Only the scenario knows: 0 to 1 may be a share or a count."""
        name, case = next(iter(self.study.cases.items()))
        try:
            case.base.with_(self.changes(name, {key: min(axis.from_, axis.to) // 1 + 0.5}))
        except InputError as error:
            return "whole number" in str(error)
        return False

    def changes(self, case: str, values: Mapping[str, Any]) -> Document:
        return anchored({**self.study.cases[case].changes, **values}, self.study.folder)

    def point(self, labels: Document, changes: Document) -> tuple[Point, Scenario]:
        base = self.study.cases[labels["case"]].base
        changes = _with_steady_speed(base, changes)
        scenario = base.with_(changes)
        key, added = fingerprint(scenario)
        self.additions |= added
        return Point(labels, changes, key), scenario

    def checked(self, labels: Document, changes: Document) -> tuple[Point, Scenario] | None:
        """A point, or None with its faults kept for `stop`. A fault is told at the first point to have it."""
        try:
            return self.point(labels, changes)
        except InputError as error:
            shown = {key: own for key, own in labels.items() if key != "case" or self.study.settings.cases}
            for line in str(error).splitlines():
                fault = line.partition(" (override): ")[2] or line
                self._faults.setdefault(fault, f"{self.study.label} ({described(shown)}): {fault}")
        if len(self._faults) >= MOST_FAULTS:
            self._faults[""] = "There may be more faults; mend these first."
            self.stop()
        return None

    def stop(self) -> None:
        if self._faults:
            raise InputError("\n".join(self._faults.values()))

    def parcel(self) -> bytes:
        """All that a worker needs, once every point has been made: by then the shelves hold every table."""
        import cloudpickle

        for module in {entry.__module__ for entry in self.additions.values()}:
            if module.startswith(PLUGIN):  # No worker can import it.
                cloudpickle.register_pickle_by_value(sys.modules[module])
        bases = {name: (case.base.draft, case.base.shelf.shared) for name, case in self.study.cases.items()}
        return bytes(cloudpickle.dumps((bases, self.additions)))

    def header(self, kind: str) -> Document:
        """What `sweep.json` holds."""
        study, cases = self.study, {}
        for name, case in study.cases.items():
            cases[name] = digest([fingerprint(case.base)[0], case.changes, study.held_back])
        return {
            "kind": kind,
            "name": study.name,
            "description": study.settings.description,
            "design": study.settings.design,
            "varied": list(study.axes),
            "seed": study.seed,
            "cases": cases,
            "software": software(),
            "scenarios": {name: case.base.document() for name, case in study.cases.items()},
        }


def _with_steady_speed(base: Scenario, changes: Document) -> Document:
    """Capacity moves only where it is asked to.

    The default speed follows the usage, so it is the base scenario's. `retraining_takes` follows the
    policy's `epochs`, so it is read with the base scenario's policy.
    """
    entity = base.draft.with_(changes, None).document.get("entity", {})
    if not isinstance(entity, dict) or "speed" in entity:
        return changes
    if "retraining_takes" in entity:
        base = base.with_({key: own for key, own in changes.items() if key.partition(".")[0] != "policy"})
    return changes | {"entity.retraining_takes": None, "entity.speed": base.entity.speed}
