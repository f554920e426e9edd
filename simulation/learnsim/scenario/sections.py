"""Checks each table of a scenario on its own, and the names by which the tables refer to each other."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from learnsim.learning.settings import NETWORKS
from learnsim.learning.tasks import TECHNIQUES
from learnsim.policies.settings import POLICIES, PolicySettings
from learnsim.scenario.document.files import STUDY
from learnsim.scenario.document.overrides import Document, named_tables
from learnsim.scenario.faults import Faults, Key
from learnsim.scenario.schema import (
    EntitySettings,
    GoalSettings,
    ProcessSettings,
    RecordSettings,
    TopSettings,
)
from learnsim.world.source import SOURCES, SourceSettings

SECTIONS = ("record", "entity", "policy", "sources", "processes", "goals")
MOST_PROCESSES = 100_000
HOMES: dict[str, Key] = {
    **dict.fromkeys(("duration", "seed", "extends", "time_unit"), ()),
    **dict.fromkeys(EntitySettings.model_fields, ("entity",)),
    "score_from": ("record",),
}
"""The table of keys that mean the same wherever a user puts them."""


@dataclass(frozen=True)
class Sections:
    """A faulty table is None, or left out of its section."""

    top: TopSettings | None
    record: RecordSettings | None
    entity: EntitySettings | None
    policy: PolicySettings | None
    sources: dict[str, SourceSettings]
    processes: dict[str, ProcessSettings]
    goals: dict[str, GoalSettings]


def read_sections(document: Document, faults: Faults) -> Sections:
    if "scenario" in document and "sources" not in document:
        faults.add((), STUDY)
        faults.stop()
    rest = {key: value for key, value in document.items() if key not in SECTIONS}
    top = faults.validate(TopSettings, rest, (), SECTIONS)
    sources, processes, goals = (_named(document, section, faults) for section in SECTIONS[3:])
    sections = Sections(
        top,
        faults.validate(RecordSettings, document.get("record", {}), ("record",)),
        faults.validate(EntitySettings, document.get("entity", {}), ("entity",)),
        _of_kind(POLICIES, "importance", document.get("policy", {}), ("policy",), faults),
        _valid({n: _of_kind(SOURCES, "function", raw, ("sources", n), faults) for n, raw in sources.items()}),
        _valid({n: faults.validate(ProcessSettings, raw, ("processes", n)) for n, raw in processes.items()}),
        _valid({n: faults.validate(GoalSettings, raw, ("goals", n)) for n, raw in goals.items()}),
    )
    _check_names(processes, "processes", "source", "source", sources, faults)
    _check_names(goals, "goals", "processes", "process", processes, faults)
    for name, process in sections.processes.items():
        _check_network(process, ("processes", name), faults)
        _check_technique_options(process, ("processes", name, "technique_options"), faults)
    return sections


def _check_network(process: ProcessSettings, key: Key, faults: Faults) -> None:
    if process.model:
        given = {
            "network": process.network != "mlp",
            "hidden": process.hidden,
            "max_neurons": process.max_neurons,
        }
        for name in filter(given.get, given):
            faults.add((*key, name), "this is a setting of a network, and the process has a `model`")
        return
    if process.options and process.network not in NETWORKS:
        faults.add((*key, "options"), f"network {process.network!r} takes none")
    elif model := getattr(NETWORKS.get(process.network), "Settings", None):
        faults.validate(model, process.options, (*key, "options"))
    if process.hidden and process.network not in ("mlp", "cascade"):
        faults.add((*key, "hidden"), f"network {process.network!r} has no hidden layers to set")
    if process.max_neurons and not process.can.widen:
        faults.add((*key, "max_neurons"), f"network {process.network!r} does not widen")


def _check_technique_options(process: ProcessSettings, key: Key, faults: Faults) -> None:
    for name, options in process.technique_options.items():
        if name not in TECHNIQUES:
            faults.unknown((*key, name), "technique", name, TECHNIQUES)
        elif model := getattr(TECHNIQUES[name], "Settings", None):
            faults.validate(model, options, (*key, name))
        else:
            faults.add((*key, name), "this technique takes none")


def _valid(tables: dict[str, Any]) -> dict[str, Any]:
    return {name: settings for name, settings in tables.items() if settings is not None}


def _named(document: Document, section: str, faults: Faults) -> dict[str, Any]:
    if not (tables := named_tables(document, section)):
        faults.add((section,), f"expected at least one table [{section}.NAME]")
    if len(tables) > MOST_PROCESSES:
        faults.add((section,), f"{len(tables):,} are over the limit of {MOST_PROCESSES:,}")
        faults.stop()
    for name in tables:
        if not name.strip() or not name.isprintable() or len(name) > 200:
            faults.add((section, name), "expected a name of 1 to 200 printable characters")
    return tables


def _of_kind(registry: Mapping[str, Any], default: str, raw: Any, key: Key, faults: Faults) -> Any:
    if not isinstance(raw, dict):
        faults.add(key, f'expected a table, such as {{ kind = "{default}" }}')
        return None
    written = str(raw.get("kind", default))
    if (kind := next((own for own in registry if own.lower() == written.lower()), None)) is None:
        faults.unknown((*key, "kind"), "kind", written, registry)
        return None
    if key[0] == "sources" and "kind" not in raw and "file" in raw:
        faults.add(key, 'a source with a file needs kind = "table"')
        return None
    # Only a policy can be without a model of its own.
    return faults.validate(getattr(registry[kind], "Settings", PolicySettings), {**raw, "kind": kind}, key)


def _check_names(
    tables: dict[str, Any], section: str, key: str, what: str, valid: dict[str, Any], faults: Faults
) -> None:
    """It reads the tables as written, so that a fault elsewhere in one does not hide a wrong name."""
    for name, raw in tables.items():
        given = raw.get(key) if isinstance(raw, dict) and valid else None
        for other in given if isinstance(given, list) else [given]:
            if isinstance(other, str) and other not in valid:
                faults.unknown((section, name, key), what, other, valid)
