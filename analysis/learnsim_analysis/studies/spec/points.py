"""Turns a study into points, the settings that are run, and checks each before anything runs."""

import sys
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from learnsim.errors import InputError
from learnsim.scenario.document.cache import FileCache
from learnsim.scenario.document.overrides import Document
from learnsim.scenario.scenario import Scenario
from learnsim_analysis.studies.spec import design
from learnsim_analysis.studies.spec.fingerprints import PLUGIN, Additions, digest, fingerprint, software
from learnsim_analysis.studies.spec.settings import MOST_RUNS, Range
from learnsim_analysis.studies.spec.study import Case, Study

Progress = Callable[[str, int, int], object]
"""Is told what is being done, how many steps of that are done, and how many there are."""
MOST_FAULTS = 20


class Point(NamedTuple):
    labels: Document
    """Its cells in the table of runs: `case`, the varied keys, and so on."""
    changes: Document
    """To its case's draft."""
    key: str
    """Equal keys give equal runs."""


class PointMaker:
    """It checks the points that it makes, and notes the classes that a worker will need for them."""

    def __init__(self, study: Study, runs_per_setting: int, progress: Progress | None) -> None:
        self.study, self.progress = study, progress or (lambda *_: None)
        self.additions: Additions = {}
        self.has_models, self._only_classes = False, True
        own = study.settings
        runs = len(study.cases) * design.size(study.axes, own.design, own.samples) * runs_per_setting
        if runs > MOST_RUNS:
            count = f"{runs:,}" if runs < 10**18 else "that many"
            raise InputError(f"{study.label}: {count} runs are over the limit of {MOST_RUNS:,}.")

    def _settings(self) -> Iterator[tuple[str, Document]]:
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
        study, half = self.study, {key: min(axis.from_, axis.to) // 1 + 0.5}
        for case, kind in product(study.cases, study.kinds if key.startswith("policy.") else study.kinds[:1]):
            try:
                self._scenario(case, study.overrides(case, half, {"kind": kind}))
            except InputError as error:
                if "whole number" in str(error):
                    return True
        return False

    def _scenario(self, case: str, changes: Document) -> Scenario:
        own = self.study.cases[case]
        return Scenario.from_draft(own.draft.with_(changes, None), FileCache(own.base.cache.shared))

    def point(self, labels: Document, changes: Document) -> tuple[Point, Scenario]:
        changes = _with_steady_speed(self.study.cases[labels["case"]], changes)
        scenario = self._scenario(labels["case"], changes)
        key, added = fingerprint(scenario)
        self.additions |= added
        self.has_models |= any(own.model for own in scenario.declared.processes.values())
        self._only_classes &= all(output.classes for own in scenario.processes for output in own.outputs)
        return Point(labels, changes, key), scenario

    def checked(self, policies: Mapping[str, Document] | None = None) -> Iterator[tuple[Point, Scenario]]:
        """Every point, with each of some policies. A fault is told at the first point to have it."""
        study, faults = self.study, dict[str, str]()
        entries = ((*own, *policy) for own in self._settings() for policy in (policies or {"": {}}).items())
        for case, values, name, table in entries:
            labels = {"case": case} | values | ({"policy": name} if policies else {})
            try:
                yield self.point(labels, study.overrides(case, values, table))
            except InputError as error:
                shown = {key: own for key, own in labels.items() if key != "case" or study.settings.cases}
                for line in str(error).splitlines():
                    fault = line.partition(" (override): ")[2] or line
                    faults.setdefault(fault, f"{study.label} ({design.described(shown)}): {fault}")
            if len(faults) >= MOST_FAULTS:
                faults[""] = "There may be more faults; mend these first."
                break
        if faults:
            raise InputError("\n".join(faults.values()))

    @property
    def has_foreign_code(self) -> bool:
        plugins = any(case.draft.plugins.code for case in self.study.cases.values())
        return plugins or self.has_models or bool(self.additions)

    def parcel(self) -> bytes:
        """All that a worker needs, once every point has been made: by then the shelves hold every table."""
        import cloudpickle

        for module in {entry.__module__ for entry in self.additions.values()}:
            if module.startswith(PLUGIN):  # No worker can import it.
                cloudpickle.register_pickle_by_value(sys.modules[module])
        bases = {name: (case.draft, case.base.cache.shared) for name, case in self.study.cases.items()}
        return bytes(cloudpickle.dumps((bases, self.additions)))

    def header(self, kind: str) -> Document:
        """What `sweep.json` holds."""
        study = self.study
        # A base scenario leaves out the keys of other kinds of policy.
        shared = {key: own for key, own in study.sets.items() if key.startswith("policy.")}
        cases = {
            name: digest([fingerprint(own.base)[0], own.changes, shared]) for name, own in study.cases.items()
        }
        return {
            "kind": kind,
            "name": study.name,
            "description": study.settings.description,
            "design": study.settings.design,
            "varied": list(study.axes),
            "seed": study.seed,
            "cases": cases,
            "software": software(),
            "own_models": self.has_models,
            "only_classes": self._only_classes,
            "time_units": {name: case.base.named_time_unit for name, case in study.cases.items()},
            "scenarios": {name: case.base.document() for name, case in study.cases.items()},
        }


def _with_steady_speed(case: Case, changes: Document) -> Document:
    """Capacity moves only where it is asked to. The default speed follows the usage, so it is the base's."""
    base, entity = case.base, case.draft.with_(changes, None).document.get("entity", {})
    if not isinstance(entity, dict) or entity.keys() & {"speed", "retraining_takes"}:
        return changes
    if any(own.retraining_takes is not None for own in base.declared.processes.values()):
        return changes  # It then follows the stated times, and no usage.
    return changes | {"entity.speed": base.entity.speed}
