"""The cache of compiled kernels: Numba's own, with a seal on each entry.

Numba misses an edit to a kernel's callees in other files, and trusts whatever bytes it finds. It has no
public hook for checking an entry, so this module extends its classes, and pyproject.toml bounds its version.
"""

import logging
import pickle
import re
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.serialize import dumps

_ROOT = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from learnsim\.?([\w.]*) import (\([^)]*|.*)", re.MULTILINE)


@cache
def _source_hash(path: Path) -> bytes:
    """Of a file and of all the project's files that it imports."""
    text = path.read_bytes()
    imported = []
    for home, names in _IMPORT.findall(text):  # what is taken from a package may itself be a module
        place = _ROOT.joinpath(*home.decode().split("."))
        imported += [
            place.with_suffix(".py"),
            *(place / f"{name}.py" for name in re.findall(r"\w+", names.decode())),
        ]
    return sha256(text + b"".join(_source_hash(file) for file in imported if file.exists())).digest()


class _Sealed(CompileResultCacheImpl):  # type: ignore[misc]
    """An entry counts only if neither its bytes nor its sources have changed since it was written."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self.sources = _source_hash(Path(function.__code__.co_filename))

    def reduce(self, compiled: Any) -> tuple[bytes, bytes]:
        code = dumps(super().reduce(compiled))
        return sha256(self.sources + code).digest(), code

    def rebuild(self, context: Any, entry: tuple[bytes, bytes]) -> Any:
        seal, code = entry
        if seal != sha256(self.sources + code).digest():
            return None
        return super().rebuild(context, pickle.loads(code))


class _Cache(FunctionCache):  # type: ignore[misc]
    _impl_class = _Sealed

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:  # a full disk, or a damaged index that could not be replaced
            _warn_of_no_cache()


@cache
def _warn_of_no_cache() -> None:
    logging.getLogger(__name__).warning(
        "The compiled code cannot be saved, so every start compiles anew. "
        "To keep it, set NUMBA_CACHE_DIR to a folder that you can write to."
    )


def keep_on_disk(dispatcher: Any) -> None:
    try:
        dispatcher._cache = _Cache(dispatcher.py_func)
    except RuntimeError:
        _warn_of_no_cache()
