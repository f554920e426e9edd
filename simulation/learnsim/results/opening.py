"""Opens a run folder, brings an older one up to date, and names what is wrong with a damaged one."""

from functools import partial
from operator import itemgetter
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learnsim.errors import InputError
from learnsim.results.json_files import read_json
from learnsim.results.run import Run
from learnsim.results.tables import COLUMNS, Parts, frame_of, read_table
from learnsim.scenario.document.files import FORMAT

if TYPE_CHECKING:
    from pandas import DataFrame

_NUMBER = int | float
_SCENARIO = {"name": str, "seed": int, "duration": _NUMBER, "time_unit": str | None, "policy": {"kind": str}}
_SCENARIO |= dict.fromkeys(("record", "entity", "sources", "processes", "goals"), dict)
_INFO = {"scenario": _SCENARIO, "origin": str | None, "classes": dict}
_SUMMARY = {"uses": int, "weighted_error": _NUMBER | None, "work": _NUMBER, "busy": _NUMBER}
_SUMMARY |= dict.fromkeys(("levels", "goals", "jobs", "postponed"), dict)

_TABLES_SINCE_1 = ("pursuits",)
_COLUMNS_SINCE_1: dict[str, dict[str, Any]] = {
    "capacity": {"answering": 0.0},
    "processes": {
        "score": itemgetter("error"),
        "retrainings": None,
        "learner_time": None,
        "cost": None,
        "seasonal_error": None,
    },
    "goals": {"loss": itemgetter("error")},
    "usage": {"loss": itemgetter("error")},
    "jobs": {"retraining": 0},
    "uses": {"probabilities": None},
}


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
    old = info["format"] == 1
    if old:
        _add_keys_since_1(info, summary)
    tables: dict[str, Parts] = {name: partial(_empty, name) for name in _TABLES_SINCE_1 if old}
    files = {name: folder / f"{name}.parquet" for name in COLUMNS if name not in tables}
    if not files["uses"].exists():
        del files["uses"]
    if lost := [file.name for file in files.values() if not file.is_file()]:
        raise InputError(f"{folder} is damaged: it has no {', '.join(lost)}.")
    for name, file in files.items():
        tables[name] = partial(_stored, name, file.absolute(), _COLUMNS_SINCE_1.get(name, {}) if old else {})
    return Run(info, summary, tables, folder)


def _add_keys_since_1(info: dict[str, Any], summary: dict[str, Any]) -> None:
    """In format 1, answering was free, the score was the error, and retrainings were not counted."""
    scenario = info["scenario"]
    scenario["record"]["metric"] = summary["metric"] = "spreads"
    learners = scenario["entity"].get("learners", 1)
    learner_time = summary["busy"] * scenario["duration"] * learners
    summary |= {
        "score": summary["weighted_error"],
        "retrainings": None,
        "learner_time": learner_time,
        "cost": None,
    }
    info["scenario"]["entity"]["answering_load"] = summary["answering"] = 0.0
    info |= {"queued": {}, "cycle": None, "forks": [], "learners": [[0, learners]]}
    for own in (summary, *summary["levels"].values(), *summary["goals"].values()):
        if isinstance(own, dict):
            none = 0.0 if own.get("uses") else None
            own |= {"missed": none, "answer_wait": none, "still_waiting": 0}
            own.setdefault("score", own.get("error"))


def _empty(name: str) -> list["DataFrame"]:
    return [frame_of(name, ())]


def _stored(name: str, file: Path, added: dict[str, Any]) -> list["DataFrame"]:
    import duckdb

    try:
        return [read_table(name, file, added)]
    except KeyError as error:
        raise InputError(f"{file} is damaged: it has no column {error}.") from None
    except (duckdb.Error, TypeError, ValueError) as error:
        raise InputError(f"{file} is damaged ({str(error).splitlines()[0]}).") from None
