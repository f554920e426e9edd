"""A sweep's folder: whose it is, and that only one sweep writes to it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from learnsim.errors import InputError
from learnsim.results.folder import check_free, file_name, whole_file
from learnsim.scenario.overrides import Document
from learnsim_analysis.studies.spec.fingerprints import digest

FORMAT = 1
HEADER, CONTRASTS, LOCK = "sweep.json", "comparison.json", ".sweep.lock"
SHAPES = {"kind": str, "name": str, "description": str, "design": str, "varied": list, "seed": int}
SHAPES |= {"format": int, "cases": dict, "software": dict, "scenarios": dict}


def is_sweep(folder: str | Path) -> bool:
    return Path(folder, HEADER).is_file()


def read_json(file: Path) -> Document:
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{file} is damaged or missing ({type(error).__name__}: {error}).") from None


def read_header(folder: Path) -> Document:
    if not is_sweep(folder):
        raise InputError(f"{folder} is not a sweep folder: it has no {HEADER}.")
    header = read_json(folder / HEADER)
    if type(format := header.get("format")) is int and format > FORMAT:
        raise InputError(f"{folder} has format {format}, and this learnsim reads {FORMAT}. Upgrade learnsim.")
    if lost := [key for key, shape in SHAPES.items() if type(header.get(key)) is not shape]:
        raise InputError(f"{folder / HEADER} is damaged: it has no sound {', '.join(lost)}.")
    if not all(isinstance(key, str) for key in header["varied"]):
        raise InputError(f"{folder / HEADER} is damaged: what it lists as varied are not keys.")
    return header


def write_json(file: Path, content: Any) -> None:
    with whole_file(file) as draft:
        draft.write_text(json.dumps(content, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def own_name(header: Document) -> str:
    """The same study gets it again, with more values or replicates too. A changed one does not."""
    identity = [header[key] for key in ("design", "seed", "cases", "software")], sorted(header["varied"])
    return f"{file_name(header['name'])}-{header['kind']}-{digest(identity)[:8]}"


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
        if difference := _difference(old, header):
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
