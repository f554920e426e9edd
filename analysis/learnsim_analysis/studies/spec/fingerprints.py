"""Hashes of what a run's result depends on: its scenario, data and plug-ins, and the simulator."""

import inspect
import json
import sys
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeGuard
from uuid import uuid4

import learnsim
from learnsim.results.run import versions
from learnsim.scenario.scenario import Scenario

REGISTRIES = (
    "learnsim.policies.settings:POLICIES",
    "learnsim.world.source:SOURCES",
    "learnsim.learning.tasks:TECHNIQUES",
    "learnsim.learning.settings:NETWORKS",
)
PLUGIN = "learnsim_plugin_"
"""The module of a plug-in file has this name, and then the start of the file's hash."""
Additions = dict[tuple[str, str], Any]
"""Classes by registry and name."""


def digest(value: Any) -> str:
    return sha256(json.dumps(value, default=str).encode()).hexdigest()[:24]


@cache
def software() -> dict[str, str]:
    """The versions, and a hash of the simulator's source: an edited checkout keeps its version number."""
    files = sorted(Path(learnsim.__file__).parent.rglob("*.py"), key=Path.as_posix)
    return versions() | {"source": digest([file.read_text(encoding="utf-8") for file in files])}


def fingerprint(scenario: Scenario) -> tuple[str, Additions]:
    """The hash, and the classes that the scenario uses from neither learnsim nor its own plug-in files.

    Data counts by its content, so a project may be moved to another folder or machine. A measured time does
    not count, for a study keeps the first that it took.
    """
    document: dict[str, Any] = scenario.document() | {"name": "", "description": "", "seed": 0}
    for _, name, *_ in filter(is_measurement, scenario.cache.own):
        document["processes"][name]["retraining_takes"] = "measured"
        document["entity"]["speed"] = scenario.draft.document.get("entity", {}).get("speed")
    text = json.dumps(document)
    for file, content in scenario.data_hashes.items():
        text = text.replace(json.dumps(file), json.dumps(content))
    added = _additions(text, scenario)
    code = [
        *map(_code_of, added.values()),
        *_estimators(scenario),
        *sorted(sha256(own).hexdigest() for own in {*scenario.draft.plugins.code.values()}),
    ]
    return digest([text, [*scenario.data_hashes.values()], code]), added


def is_measurement(key: Any) -> TypeGuard[tuple[str, ...]]:
    """Whether a key of a scenario's cache is that of a measured time. The process's name comes second."""
    return isinstance(key, tuple) and key[0] == "measured" and all(isinstance(own, str) for own in key)


def _estimators(scenario: Scenario) -> Iterator[str]:
    """Of each `model` that no plug-in file names. A file's own hash is steadier than that of a pickle."""
    draft = scenario.draft
    for process in scenario.declared.processes.values():
        if name := process.model:
            in_a_file = any(
                f"{quote}{name}{quote}".encode() in code
                for code in draft.plugins.code.values()
                for quote in "'\""
            )
            if name in draft.models or not in_a_file:
                yield process.recipe.digest


def _additions(document: str, scenario: Scenario) -> Additions:
    named = {
        (home, name): registry[name]
        for home, registry in zip(REGISTRIES, map(resolve_name, REGISTRIES), strict=True)
        for name in registry
        if json.dumps(name) in document
    }
    ours = ("learnsim.", *(PLUGIN + own[:16] for own in scenario.plugin_hashes.values()))
    return {key: entry for key, entry in named.items() if not entry.__module__.startswith(ours)}


@cache
def _code_of(entry: Any) -> str:
    """A class typed into a notebook has no file, so it is the same only as itself."""
    if entry.__module__.startswith(PLUGIN):
        return str(entry.__module__)
    try:
        return digest(inspect.getsource(sys.modules[entry.__module__]))
    except (KeyError, OSError, TypeError):
        return uuid4().hex
