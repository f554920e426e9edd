"""A study, from a file or from arguments, with its base scenarios loaded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learnsim.errors import InputError
from learnsim.scenario.faults import Faults, Key
from learnsim.scenario.files import locate, read_document, shipped_studies
from learnsim.scenario.loading import load
from learnsim.scenario.overrides import Document, plain
from learnsim.scenario.scenario import Scenario
from learnsim_analysis.studies.spec.settings import Axis, StudySettings, check_cases, flattened, read_axes

if TYPE_CHECKING:
    from pandas import DataFrame

Source = Scenario | str | Path | Mapping[str, Any]
BASE = "base"
"""The one case of a study that names none."""


@dataclass(frozen=True)
class Case:
    base: Scenario
    changes: Document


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
    held_back: Document
    """The overrides that were not laid on the base scenarios."""

    @property
    def seed(self) -> int:
        first = next(iter(self.cases.values())).base
        return first.seed if self.settings.seed is None else self.settings.seed

    def seeds(self, count: int, skip: int = 0) -> list[int]:
        return [(self.seed + skip + replicate) % 2**63 for replicate in range(count)]


def anchored(changes: Mapping[str, Any], folder: Path | None) -> Document:
    """The data files that a study file names are beside it, wherever its scenario is."""
    return {
        key: str(folder / value) if folder and key.endswith(".file") and isinstance(value, str) else value
        for key, value in changes.items()
    }


def read_study(
    source: Source,
    arguments: Mapping[str, Any],
    overrides: Mapping[str, Any] | None,
    tables: Mapping[str, "DataFrame"] | None,
    plugins: Sequence[str | Path],
    hold_back: str | None = None,
) -> Study:
    """`arguments` go over the file's keys. Overrides of the table `hold_back` are left to the caller."""
    path, written = _written(source)
    label = str(source) if isinstance(source, str | Path) else "study"
    folder = path.parent.absolute() if path else None
    settings, axes, cases = _checked(written or {}, arguments, Faults(label, []))
    changes = anchored(dict(flattened(settings.set)), folder) | dict(flattened(plain(overrides or {})))
    held = {key: changes.pop(key) for key in list(changes) if key.partition(".")[0] == hold_back}
    faults, bases = Faults(label, []), dict[str | None, Scenario]()

    def load_base(name: str | None, key: Key) -> None:
        try:
            if name is None and written is not None:
                raise InputError("this key is needed")
            own = source if name is None else locate(name, folder or Path())
        except ValueError as error:
            faults.add(key, str(error))
            return
        if isinstance(own, Scenario):
            if plugins:
                raise InputError("A loaded scenario has its plug-ins already. Give them to `load`.")
            bases[name] = own.with_(changes, tables)
        else:
            bases[name] = load(own, changes, tables=tables, plugins=plugins)

    named = {case: own.pop("scenario", None) for case, own in cases.items()}
    for case, name in named.items():
        if (name or settings.scenario) not in bases:
            load_base(name or settings.scenario, ("cases", case, "scenario") if name else ("scenario",))
    faults.stop()
    made = {case: Case(bases[name or settings.scenario], cases[case]) for case, name in named.items()}
    title = path.stem if path else next(iter(bases.values())).name
    return Study(title, label, folder, settings, axes, made, held)


def _written(source: Source) -> tuple[Path | None, Document | None]:
    """A study's file and its contents; neither if `source` is a scenario."""
    path = None
    if isinstance(source, Scenario):
        return None, None
    if isinstance(source, Mapping):
        document = plain(source)
    else:
        shipped = shipped_studies().get(str(source))
        path = shipped if shipped and not Path(source).is_file() else _located(source)
        document = read_document(path)
    telling = StudySettings.model_fields.keys() - {"description", "seed"}
    is_study = document.keys() & telling and not document.keys() & {"format", "sources", "extends"}
    return (path, document) if is_study else (None, None)


def _located(source: str | Path) -> Path:
    try:
        return locate(source)
    except InputError:
        if close := get_close_matches(str(source), shipped_studies(), n=1, cutoff=0.75):
            raise InputError(
                f"{source}: there is no such file or study. Did you mean {close[0]!r}?"
            ) from None
        raise


def _checked(
    written: Document, arguments: Mapping[str, Any], faults: Faults
) -> tuple[StudySettings, dict[str, Axis], dict[str, Document]]:
    given = {key: plain(value) for key, value in arguments.items() if value is not None}
    raw, axes = written | given, dict[str, Axis]()
    settings = faults.validate(StudySettings, raw, ())
    for own in (written, given):
        if isinstance(vary := own.get("vary"), dict):
            axes |= read_axes(vary, faults)
    listed = raw["cases"].items() if isinstance(raw.get("cases"), dict) else ()
    cases = {name: dict(flattened(own)) for name, own in listed if isinstance(own, dict)}
    check_cases(cases, axes, faults)
    if settings and settings.design == "grid" and settings.samples and "design" not in given:
        faults.add(("samples",), 'a grid takes every combination. Give design = "latin" or "sobol"')
    if settings and settings.design != "grid" and not (axes or faults):
        faults.add(("vary",), f"a {settings.design} design needs a key to vary")
    faults.stop()
    assert settings
    return settings, axes, cases or {BASE: {}}
