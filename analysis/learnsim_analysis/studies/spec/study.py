"""A study, from a file or from arguments, with its base scenarios loaded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learnsim.errors import InputError, nearest
from learnsim.policies.settings import POLICIES
from learnsim.scenario.document.cache import FileCache
from learnsim.scenario.document.draft import Draft
from learnsim.scenario.document.files import locate
from learnsim.scenario.document.overrides import Document, combined, plain, policy_keys
from learnsim.scenario.faults import Faults
from learnsim.scenario.loading import read_draft, same_data
from learnsim.scenario.scenario import Scenario
from learnsim_analysis.studies.spec.files import StudySource, checked_settings, read_study_file
from learnsim_analysis.studies.spec.settings import Axis, StudySettings, flattened

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Case:
    draft: Draft
    """Its scenario as it was written."""
    changes: Document
    base: Scenario
    """With the study's overrides alone."""


@dataclass(frozen=True)
class Study:
    name: str
    label: str
    """What its messages begin with."""
    folder: Path | None
    """Of its file."""
    settings: StudySettings
    axes: dict[str, Axis]
    cases: dict[str, Case]
    sets: Document
    """The overrides of every point."""
    kinds: list[str]
    """Of all the policies that it runs."""

    @property
    def seed(self) -> int:
        first = next(iter(self.cases.values())).base
        return first.seed if self.settings.seed is None else self.settings.seed

    def seeds(self, count: int, skip: int = 0) -> list[int]:
        return [(self.seed + skip + replicate) % 2**63 for replicate in range(count)]

    def overrides(self, case: str, values: Mapping[str, Any], policy: Document | None = None) -> Document:
        """Of one point, over its case's draft."""
        own = self.cases[case]
        layers = _layers(own.changes, values, policy, self.folder)
        return combined(self.sets, *layers, kind=_kind(own.draft.document), among=self.kinds)


def _layers(
    changes: Document, values: Mapping[str, Any], policy: Document | None, folder: Path | None
) -> list[Document]:
    varied = ({key: value} for key, value in values.items())
    return [*(anchored(own, folder) for own in (changes, *varied)), {"policy": policy} if policy else {}]


def _kind(document: Document) -> str:
    policy = document.get("policy")
    return str(policy.get("kind", "importance")) if isinstance(policy, dict) else "importance"


def anchored(changes: Mapping[str, Any], folder: Path | None) -> Document:
    """The data files that a study file names are beside it, wherever its scenario is."""
    files = {key: own for key, own in changes.items() if key.endswith(".file") and isinstance(own, str)}
    return {**changes, **{key: str(folder / expanduser(own)) for key, own in files.items() if folder}}


def read_study(
    source: StudySource,
    arguments: Mapping[str, Any],
    overrides: Mapping[str, Any] | None = None,
    tables: Mapping[str, "DataFrame"] | None = None,
    plugins: Sequence[str | Path] = (),
    policies: Sequence[Document] = (),
) -> Study:
    """`arguments` go over the file's keys. `policies` are the tables of those that are compared."""
    path, written = read_study_file(source)
    label = str(source) if isinstance(source, str | Path) else "study"
    folder = path.parent.absolute() if path else None
    faults = Faults(label, [])
    settings, axes, cases = checked_settings(written or {}, arguments, faults)
    sets = combined(anchored(dict(flattened(settings.set)), folder), dict(flattened(plain(overrides or {}))))
    drafts = {}
    for case, changes in cases.items():
        key = ("cases", case, "scenario") if "scenario" in changes else ("scenario",)
        try:
            if not (name := changes.pop("scenario", None) or settings.scenario) and written is not None:
                raise InputError("this key is needed")
            own = locate(name, folder or Path()) if name else source
        except InputError as error:
            faults.add(key, str(error))
            continue
        if isinstance(own, Scenario) and plugins:
            raise InputError("A loaded scenario has its plug-ins already. Give them to `load`.")
        draft, hashes = (own.draft, {}) if isinstance(own, Scenario) else read_draft(own, plugins)
        drafts[case] = draft.with_(None, tables), hashes
    faults.stop()

    fixed = [(_kind(drafts[case][0].document), combined(sets, own)) for case, own in cases.items()]
    kinds = _kinds(label, fixed, axes, policies)
    first = {key: own[0] if isinstance(own, list) else own.start for key, own in axes.items()}
    parsed = dict(source.cache.shared) if isinstance(source, Scenario) and not tables else {}
    made = {}
    for case, (draft, hashes) in drafts.items():
        laid = partial(combined, sets, kind=_kind(draft.document), among=kinds)
        try:
            base = Scenario.from_draft(draft.with_(laid(), None), FileCache(parsed))
        except InputError:  # An override may need what is varied, as `every` needs the kind "periodic".
            layers = _layers(cases[case], first, policies[0] if policies else None, folder)
            base = Scenario.from_draft(draft.with_(laid(*layers), None), FileCache(parsed))
        made[case] = Case(draft, cases[case], same_data(base, hashes))
    name = path.stem if path else next(iter(made.values())).base.name
    return Study(name, label, folder, settings, axes, made, sets, kinds)


def _kinds(
    label: str, fixed: list[tuple[str, Document]], axes: Mapping[str, Axis], policies: Sequence[Document]
) -> list[str]:
    """The kinds of policy that run. `fixed` has each case's own kind, and its overrides."""
    if policies and "policy" in axes:
        raise InputError(f"{label}: policy: a comparison has its own policies. Vary a key, as policy.every.")
    listed = ((key, axis) for key in ("policy", "policy.kind") if isinstance(axis := axes.get(key), list))
    varied = [combined({key: value}) for key, axis in listed for value in axis]
    named = [own.get("policy.kind") or kind for kind, own in fixed]
    named = [own.get("policy.kind") or kind for own in varied or [{}] for kind in named]
    kinds = list(dict.fromkeys(map(str, [own["kind"] for own in policies] or named)))
    known = {str(key[1]) for kind in kinds for key in policy_keys(kind)} - ({"kind"} if policies else set())
    for kind in kinds:
        if not policy_keys(kind):
            raise InputError(f"{label}: policy.kind: there is no policy {kind!r}. {nearest(kind, POLICIES)}")
    if policies or len(kinds) > 1:
        for key in chain(axes, *varied, *(own for _, own in fixed)):
            table, field = [*key.split("."), ""][:2]
            if table == "policy" and field and field not in known:
                raise InputError(
                    f"{label}: {key}: none of the policies can take this key. {nearest(field, known)}"
                )
    return kinds
