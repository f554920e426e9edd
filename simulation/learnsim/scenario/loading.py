"""From a file, a name or a dict to a `Scenario`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learnsim.errors import InputError
from learnsim.scenario.document.cache import FileCache
from learnsim.scenario.document.draft import Draft
from learnsim.scenario.document.files import lineage, locate, read_document, unwrap
from learnsim.scenario.document.overrides import Document, merged, plain
from learnsim.scenario.document.plugins import load_plugins
from learnsim.scenario.scenario import Scenario

if TYPE_CHECKING:
    from pandas import DataFrame


def load(
    source: str | Path | Mapping[str, Any],
    overrides: Mapping[str, Any] | None = None,
    *,
    tables: Mapping[str, "DataFrame"] | None = None,
    models: Mapping[str, Any] | None = None,
    plugins: Sequence[str | Path] = (),
) -> Scenario:
    """Check a scenario whole and fill in its defaults, or raise `InputError` with all its faults.

    `source` is a TOML file, the name of a shipped scenario, a run folder or its `run.json`, or a dict.
    `overrides` has dotted keys, `tables` a DataFrame for a source's name, `models` an estimator for a name
    that a process gives as its `model`, and `plugins` Python files to run.

    Examples:
        >>> load("xor", {"entity.learners": 2}).entity.learners
        2
    """
    draft, data_hashes = read_draft(source, plugins)
    draft = replace(draft, models=dict(models or {}))
    return same_data(Scenario.from_draft(draft.with_(overrides, tables), FileCache()), data_hashes)


def read_draft(
    source: str | Path | Mapping[str, Any], plugins: Sequence[str | Path]
) -> tuple[Draft, dict[str, str]]:
    """A scenario as it was written, and the hashes that its data must have if it is the record of a run."""
    if isinstance(source, Mapping):
        label, folder, name, written = "scenario", Path(), "scenario", plain(source)
    else:
        path = locate(source)
        label, folder, name, written = str(path), path.parent, path.stem, read_document(path)
    written, data_hashes, plugin_hashes = unwrap(written, label)
    loaded = load_plugins(plugins)
    for file, digest in plugin_hashes.items():
        if digest not in loaded.hashes.values():
            state = "has changed since" if file in loaded.hashes else "must be given again, with --plugin"
            raise InputError(f"{label}: the run used the plug-in {file}, which {state}.")
    layers = lineage(written, label, folder)
    start: Document = {"name": name}
    document = reduce(merged, (layer for _, layer in reversed(layers)), start)
    return Draft(loaded, label, folder.absolute(), document, tuple(layers), {}), data_hashes


def same_data(scenario: Scenario, recorded: Mapping[str, str]) -> Scenario:
    for file, digest in scenario.data_hashes.items():
        if recorded.get(file, digest) != digest:
            label = scenario.draft.label
            raise InputError(f"{label}: {file} has changed since this run, so the run cannot be repeated.")
    return scenario
