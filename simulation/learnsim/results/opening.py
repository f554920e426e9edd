"""Opens a run folder, and names what is wrong with a damaged one."""

from functools import partial
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING

from learnsim.errors import InputError
from learnsim.results.json_files import read_json
from learnsim.results.run import Run
from learnsim.results.tables import COLUMNS, read_table
from learnsim.scenario.document.files import FORMAT

if TYPE_CHECKING:
    from pandas import DataFrame

_NUMBER = int | float
_SCENARIO = {"name": str, "seed": int, "duration": _NUMBER, "time_unit": str | None, "policy": {"kind": str}}
_SCENARIO |= dict.fromkeys(("record", "entity", "sources", "processes", "goals"), dict)
_INFO = {"scenario": _SCENARIO, "origin": str | None, "classes": dict}
_SUMMARY = {"uses": int, "weighted_error": _NUMBER | None, "work": _NUMBER, "busy": _NUMBER}
_SUMMARY |= dict.fromkeys(("levels", "goals", "jobs", "postponed"), dict)


def open_run(folder: str | Path) -> Run:
    """The run in a folder, or that of a `run.json`. Its tables are read when they are asked for.

    Examples:
        >>> from tempfile import TemporaryDirectory
        >>> from learnsim import load, simulate
        >>> with TemporaryDirectory() as folder:
        ...     _ = simulate(load("xor", {"duration": 50})).save(f"{folder}/run")
        ...     open_run(f"{folder}/run").info["scenario"]["duration"]
        50.0
    """
    folder = Path(expanduser(folder))
    if folder.name == "run.json":
        folder = folder.parent
    if not (folder / "run.json").is_file():
        fault = "it has no run.json" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder} is not a run folder: {fault}.")
    info, summary = (
        read_json(folder / "run.json", _INFO, FORMAT),
        read_json(folder / "summary.json", _SUMMARY),
    )
    files = {name: folder / f"{name}.parquet" for name in COLUMNS}
    if not files["uses"].exists():
        del files["uses"]
    if lost := [file.name for file in files.values() if not file.is_file()]:
        raise InputError(f"{folder} is damaged: it has no {', '.join(lost)}.")
    return Run(
        info, summary, {name: partial(_stored, name, file.absolute()) for name, file in files.items()}, folder
    )


def _stored(name: str, file: Path) -> list["DataFrame"]:
    import duckdb

    try:
        return [read_table(name, file)]
    except KeyError as error:
        raise InputError(f"{file} is damaged: it has no column {error}.") from None
    except (duckdb.Error, TypeError, ValueError) as error:
        raise InputError(f"{file} is damaged ({str(error).splitlines()[0]}).") from None
