"""Runs plug-ins: Python files that the user names, and the entry point group `learnsim`."""

import sys
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from os.path import expanduser
from pathlib import Path
from types import ModuleType
from typing import Any

from learnsim.errors import InputError

_active: dict[str, str] = {}
"""The hash of the code last run from each path."""


@dataclass(frozen=True)
class Plugins:
    """It carries the code and runs it when unpickled, so a worker on another machine needs no file."""

    code: dict[str, bytes]

    @property
    def hashes(self) -> dict[str, str]:
        return {Path(path).name: sha256(code).hexdigest() for path, code in self.code.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        return _activate, (self.code,)


def load_plugins(paths: Iterable[str | Path] = ()) -> Plugins:
    """Run these files and the installed plug-ins, each once. They add their classes to the registries."""
    files = (Path(expanduser(path)) for path in paths)
    try:
        return _activate({str(file.absolute()): file.read_bytes() for file in files})
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}.") from None


def _activate(files: dict[str, bytes]) -> Plugins:
    _load_installed()
    for path, code in files.items():
        digest = sha256(code).hexdigest()
        if _active.get(path) != digest:
            _run(path, code, f"learnsim_plugin_{digest[:16]}")
            _active[path] = digest
    return Plugins(files)


def _run(path: str, code: bytes, name: str) -> None:
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = path
    try:
        exec(compile(code, path, "exec", dont_inherit=True), vars(module))
    except Exception as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path
        ]
        where = f"{path}, line {lines[-1]}" if lines else path
        raise InputError(f"{where}: the plug-in failed with {type(error).__name__}: {error}") from error


@cache
def _load_installed() -> None:
    from importlib.metadata import entry_points

    for entry in entry_points(group="learnsim"):
        try:
            # An entry point names a module that registers on import, or a function that does.
            if callable(loaded := entry.load()):
                loaded()
        except Exception as error:
            raise InputError(f"The installed plug-in {entry.name!r} failed to load: {error!r}") from error
