"""Finds and reads a study file, and lays a command's arguments over it."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from learnsim.errors import InputError
from learnsim.scenario.document.files import locate, read_document, shipped_studies
from learnsim.scenario.document.overrides import Document, plain
from learnsim.scenario.faults import Faults
from learnsim.scenario.scenario import Scenario
from learnsim_analysis.studies.spec.settings import (
    BASE,
    Axis,
    StudySettings,
    check_cases,
    flattened,
    read_axes,
)

StudySource = Scenario | str | Path | Mapping[str, Any]


def read_study_file(source: StudySource) -> tuple[Path | None, Document | None]:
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


def checked_settings(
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
