"""A sweep's folder: whose it is, that only one sweep writes to it, and how its tables are replaced."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from os.path import expanduser
from pathlib import Path
from tempfile import TemporaryDirectory

from learnsim.errors import InputError
from learnsim.results.folder import PARTIAL, check_free, file_name, system_errors
from learnsim.results.json_files import read_json, write_json
from learnsim.scenario.document.overrides import Document
from learnsim_analysis.studies.spec.fingerprints import digest
from learnsim_analysis.studies.spec.modules import module_hashes

FORMAT = 2
HEADER, CONTRASTS, MODULES, LOCK = "sweep.json", "comparison.json", "modules.json", ".sweep.lock"
MEASURED = "measured.json"
TABLES: tuple[str, ...] = "runs.parquet", "runs.csv", "histories.parquet", "cycles.parquet", "steps.parquet"
TABLES += "trials.parquet", "trials.csv"
SHAPE = {"kind": str, "name": str, "description": str, "design": str, "varied": [str], "seed": int}
SHAPE |= {"cases": dict, "software": dict, "scenarios": dict}


def is_sweep(folder: str | Path) -> bool:
    """Whether `sweep` or `compare` made this folder.

    Examples:
        >>> is_sweep("no-such-folder")
        False
    """
    return Path(expanduser(folder), HEADER).is_file()


def read_header(folder: Path) -> Document:
    if not is_sweep(folder):
        raise InputError(f"{folder} is not a sweep folder: it has no {HEADER}.")
    return read_json(folder / HEADER, SHAPE, FORMAT)


def read_modules(folder: Path) -> dict[str, str]:
    """The hash of each module that was loaded beside a plug-in, when the folder's runs were done."""
    return read_json(folder / MODULES, {}) if (folder / MODULES).exists() else {}


def read_measured(folder: Path) -> dict[str, float]:
    """The measured times of retrainings, by a hash of what was timed."""
    if not (folder / MEASURED).exists():
        return {}
    times = read_json(folder / MEASURED, {"times": [{"of": str, "takes": int | float}]})["times"]
    return {own["of"]: own["takes"] for own in times}


def write_measured(folder: Path, times: dict[str, float]) -> None:
    write_json(folder / MEASURED, {"times": [{"of": of, "takes": takes} for of, takes in times.items()]})


def own_folder(under: Path, header: Document) -> Path:
    """The same study gets it again, with more values or replicates too. A changed one does not."""
    identity = [header[key] for key in ("design", "seed", "cases", "software")], sorted(header["varied"])
    name = f"{file_name(header['name'])}-{header['kind']}-{digest(identity)[:8]}"
    folders = (under / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(folder for folder in folders if not _changed_module(folder))


@contextmanager
def replacing_tables(folder: Path) -> Iterator[Path]:
    """A hidden folder to write in. The old tables stay until all the new ones are written."""
    with system_errors(folder), TemporaryDirectory(prefix=PARTIAL, dir=folder) as partial:
        yield Path(partial)
        # Old and new tables never stand together, wherever this is cut short.
        for name in (*TABLES, CONTRASTS):
            (folder / name).unlink(missing_ok=True)
        for file in list(Path(partial).iterdir()):
            file.replace(folder / file.name)


@contextmanager
def claimed(folder: Path, header: Document) -> Iterator[Document]:
    """Make the folder, or make sure that it holds this very study; and keep other sweeps out.

    Gives the header to write with the new tables. Until then, the old one goes with the old tables.
    """
    from filelock import FileLock, Timeout

    # Hidden files do not count: a sweep that was killed at once leaves only its lock.
    if not folder.is_dir() or (any(folder.glob("[!.]*")) and not is_sweep(folder)):
        check_free(folder)
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another sweep is writing to {folder}. Wait for it, or choose another folder."
        ) from None
    try:
        header = {"format": FORMAT} | header
        if not is_sweep(folder):
            write_json(folder / HEADER, header)
        old = read_header(folder)
        if difference := _difference(old, header) or _changed_module(folder):
            raise InputError(f"{folder} holds other results: {difference}. Choose another folder.")
        yield header | {"cases": old["cases"] | header["cases"]}
    finally:
        lock.release()


def _difference(old: Document, new: Document) -> str | None:
    if changed := [name for name, own in new["software"].items() if old["software"].get(name) != own]:
        what = ("learnsim's source" if name == "source" else name for name in changed)
        return f"they come from another version of {' and '.join(what)}"
    for key in ("kind", "design", "seed"):
        if old[key] != new[key]:
            return f"their {key} is {old[key]}, not {new[key]}"
    if set(old["varied"]) != set(new["varied"]):
        return f"they vary {', '.join(old['varied']) or 'nothing'}"
    if not (shared := [case for case in new["cases"] if case in old["cases"]]):
        return f"their cases are {', '.join(old['cases'])}"
    for case in shared:
        if old["cases"][case] != new["cases"][case]:
            where = f" of the case {case}" if len(old["cases"]) > 1 else ""
            return f"the scenario{where}, an override, a data file or a plug-in has changed since"
    return None


def _changed_module(folder: Path) -> str | None:
    old = read_modules(folder)
    changed = [name for name, own in module_hashes(old).items() if own != old[name]]
    return f"the module {changed[0]} has changed since" if changed else None
