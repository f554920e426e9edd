"""A result's scenario as a file for someone else."""

from copy import deepcopy
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

import tomli_w

from learnsim.results.folder import file_name
from learnsim_analysis.text.printable import printable


class ScenarioFile(NamedTuple):
    name: str
    text: str
    data: list[str]
    """The files that must lie beside it."""


def scenario_file(document: dict[str, Any]) -> ScenarioFile:
    """Files lose their folders: the writer's own are of no use to a reader, and may be private."""
    document = {key: deepcopy(own) for key, own in document.items() if own is not None}
    tables = [*document["sources"].values(), *(goal["usage"] for goal in document["goals"].values())]
    tables = [table for table in tables if isinstance(table, dict) and "file" in table]
    # This flavour of path takes either kind of slash.
    paths = {table["file"]: printable(PureWindowsPath(table["file"]).name) for table in tables}
    names = list(paths.values())
    for place, (path, name) in enumerate(paths.items()):
        paths[path] = name if names.count(name) == 1 else f"{place + 1}/{name}"
    for table in tables:
        table["file"] = paths[table["file"]]
    return ScenarioFile(
        f"{file_name(document['name'])}.toml", tomli_w.dumps(document), sorted(paths.values())
    )
