"""Finds and reads scenario files, and the files that they extend."""

import json
import re
import tomllib
from importlib import resources
from os.path import expanduser
from pathlib import Path

from learnsim.errors import InputError, nearest
from learnsim.scenario.document.overrides import Document, named_tables, plain
from learnsim.scenario.faults import Layer
from learnsim.text import open_text

MOST_BYTES = 10_000_000
MOST_EXTENDS = 32
FORMAT = 2
"""Of a run folder."""
STUDY = "this is a study, not a scenario. Give it to `learnsim sweep`"
ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){64}""")
"""The memory that tomllib takes for a dotted key grows with the square of its parts."""


def _shipped_files(folder: str = "") -> dict[str, Path]:
    paths = Path(str(resources.files("learnsim_scenarios")), folder).glob("*.toml")
    return {path.stem: path for path in sorted(paths)}


def shipped() -> dict[str, str]:
    """The description of each scenario that comes with learnsim, by name."""
    return {name: read_document(path).get("description", "") for name, path in _shipped_files().items()}


def shipped_studies() -> dict[str, Path]:
    return _shipped_files("studies")


def locate(source: str | Path, folder: Path = Path()) -> Path:
    """A file, the `run.json` of a run folder, or else the shipped scenario of that name."""
    try:
        path = folder / expanduser(source)
        for option in (path, path / "run.json"):
            if option.is_file():
                return option
    except OSError as error:
        raise InputError(f"{source}: {error}") from None
    if str(source) in (names := _shipped_files()):
        return names[str(source)]
    if str(source) in shipped_studies():
        raise InputError(f"{source}: {STUDY}.")
    if path.is_dir():
        raise InputError(
            f"{source}: this folder has no run.json. Give a scenario's file, or one run's folder."
        )
    hint = nearest(str(source), [*names, *(own.name for own in folder.glob("*.toml"))])
    raise InputError(f"{source}: there is no such file, run folder or shipped scenario. {hint}")


def read_document(path: Path) -> Document:
    """The contents of a TOML or JSON file."""
    try:
        if path.suffix.lower() in (".csv", ".tsv", ".parquet"):
            raise InputError("this is a table. `learnsim new FILE --table DATA` writes a scenario for it")
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"the file is over the limit of {MOST_BYTES // 10**6} MB")
        parse = json.loads if path.suffix.lower() == ".json" else _parse_toml
        with open_text(path) as file:
            document = plain(parse(file.read()))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except RecursionError:
        raise InputError(f"{path}: its values are nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}.") from None
    if not isinstance(document, dict):
        raise InputError(f"{path}: expected a table of settings.")
    return document


def _parse_toml(text: str) -> Document:
    if ENDLESS_KEY.search(text):
        raise InputError("its keys are nested too deeply")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        # Escaped, the line shows its curly quotes and no-break spaces for what they are.
        at = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1] if at else text.rstrip().rpartition("\n")[2]
        raise InputError(f"this is not TOML. {error}: {line[:120]!a}") from None


def unwrap(document: Document, label: str) -> tuple[Document, dict[str, str], dict[str, str]]:
    """The scenario, and the hashes of data and plug-ins that it must meet if this is a `run.json`."""
    if "format" not in document:
        return document, {}, {}
    if document["format"] not in range(1, FORMAT + 1):
        raise InputError(
            f"{label}: its format is {document['format']!r}, and this learnsim reads format {FORMAT}. "
            "A newer version may read it."
        )
    if document.get("forks"):
        raise InputError(
            f"{label}: this run was changed on the way, so no one scenario repeats it. Start from the run "
            "that it was forked from, with --at and --set."
        )
    if "policy_object" in document:
        raise InputError(
            f"{label}: this run's policy was the Python object {document['policy_object']}, so the file "
            "cannot repeat it. Run the Python code again, or register the policy in a plug-in."
        )
    parts = document.get("scenario"), document.get("data", {}), document.get("plugins", {})
    if not all(isinstance(part, dict) for part in parts):
        raise InputError(f"{label}: this is not the whole record of a run.")
    return document["scenario"], parts[1], parts[2]


def lineage(document: Document, label: str, folder: Path) -> list[Layer]:
    """A scenario and all that it extends, itself first. The paths in each are made absolute."""
    layers: list[Layer] = []
    seen: set[Path] = set()
    while True:
        anchor(document, folder)
        parent = document.pop("extends", None)
        layers.append((label, document))
        if parent is None:
            return layers
        if not isinstance(parent, str):
            raise InputError(f"{label}: extends: expected the name of one scenario, not {parent!r}.")
        try:
            path = locate(parent, folder)
        except InputError as error:
            raise InputError(f"{label}: extends: {error}") from None
        if path.resolve() in seen or len(layers) >= MOST_EXTENDS:
            chain = " → ".join(name for name, _ in layers)
            raise InputError(f"{layers[0][0]}: extends: the chain goes in a circle or is too long: {chain}.")
        seen.add(path.resolve())
        label, folder = str(path), path.parent
        document = unwrap(read_document(path), label)[0]
        document.pop("name", None)


def anchor(document: Document, folder: Path) -> None:
    """Make the paths of tables and traces absolute."""
    usages = [
        goal.get("usage") for goal in named_tables(document, "goals").values() if isinstance(goal, dict)
    ]
    for table in [*named_tables(document, "sources").values(), *usages]:
        if isinstance(table, dict) and isinstance(file := table.get("file"), str):
            table["file"] = str((folder / expanduser(file.replace("\\", "/"))).absolute())
