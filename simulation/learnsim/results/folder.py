"""Folders and files that appear whole or not at all."""

import errno
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

from learnsim.errors import InputError
from learnsim.text import STRAY_BYTE

PARTIAL = ".partial-"
"""How the name of anything unfinished begins."""


def file_name(text: str) -> str:
    """Users' text as part of a file's name. If it had to change, a hash keeps it apart from the like."""
    name = re.sub(r"[^\w-]+", "-", text)[:48].strip("-")
    if name and name == text:
        return name
    return f"{name}-{sha256(text.encode(errors='replace')).hexdigest()[:6]}".lstrip("-")


def check_free(folder: Path) -> None:
    """Refuse a place that holds anything, for results are never overwritten, or that cannot be written."""
    try:
        if folder.exists() and (
            not folder.is_dir() or any(not own.name.startswith(PARTIAL) for own in folder.iterdir())
        ):
            raise InputError(
                f"{folder} already exists and is not an empty folder. Choose another, or remove it."
            )
        place = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}.") from None
    if STRAY_BYTE.search(str(folder.resolve())):
        raise InputError(f"{folder.resolve()}: tables need a path that is UTF-8 text. Choose another folder.")
    if not place.is_dir():
        raise InputError(f"{folder} cannot be made, for {place} is not a folder.")
    if not os.access(place, os.W_OK | os.X_OK):
        raise InputError(f"{folder} cannot be written, for {place} is read-only.")


@contextmanager
def whole_folder(folder: Path) -> Iterator[Path]:
    """A hidden folder to write in, which becomes `folder` once all has gone well.

    An empty folder that exists is filled, not replaced: it may be mounted, or a shell may be in it.
    """
    check_free(folder)
    folder = folder.resolve()
    partial = _partial_in(folder if folder.exists() else folder.parent)
    try:
        partial.mkdir(parents=True)
        yield partial
        check_free(folder)
        if partial.parent == folder:
            _move_up(partial)
        else:
            partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


@contextmanager
def whole_file(file: Path) -> Iterator[Path]:
    """A hidden file to write, which takes the place of `file` once all has gone well."""
    partial = _partial_in(file.parent)
    try:
        yield partial
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def system_errors(place: Path) -> Iterator[None]:
    """DuckDB gives a full disk and the like only in words. This makes them an `OSError` again."""
    import duckdb

    try:
        yield
    except duckdb.Error as error:
        codes = [code for code in errno.errorcode if f": {os.strerror(code)}" in str(error)]
        if not codes and not isinstance(error, duckdb.IOException):
            raise
        code = max(codes, key=lambda code: len(os.strerror(code)), default=errno.EIO)
        raise OSError(code, os.strerror(code), str(place)) from error


def rename_numbered(folder: Path, stem: Path) -> Path:
    """Give a folder the next name of STEM-1, STEM-2 and so on, even if others do the same meanwhile."""
    pattern = re.compile(rf"{re.escape(stem.name)}-([0-9]+)")
    taken = (int(found[1]) for own in stem.parent.iterdir() if (found := pattern.fullmatch(own.name)))
    target = stem.with_name(f"{stem.name}-{max(taken, default=0) + 1}")
    try:
        return folder.rename(target)
    except OSError:
        if not target.exists():
            raise
        return rename_numbered(folder, stem)


def _partial_in(folder: Path) -> Path:
    return folder / f"{PARTIAL}{uuid4().hex[:12]}"


def _move_up(partial: Path) -> None:
    contents = list(partial.iterdir())
    try:
        for own in contents:
            own.rename(partial.parent / own.name)
    except BaseException:
        for own in contents:
            if not own.exists():
                (partial.parent / own.name).rename(own)
        raise
