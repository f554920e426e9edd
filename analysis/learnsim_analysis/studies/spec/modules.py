"""Hashes of the modules that were loaded. A change in what a plug-in imports changes its results too."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import distribution, packages_distributions
from importlib.util import find_spec
from pathlib import Path

_KNOWN = sys.stdlib_module_names | {"__main__", "learnsim", "learnsim_analysis", "learnsim_scenarios"}


def loaded_modules() -> set[str]:
    """The names of the user's own modules in this process, and of the installed libraries."""
    names = set()
    for name, module in sys.modules.copy().items():
        if (top := name.partition(".")[0]) not in _KNOWN:
            # Asking a lazy module for an attribute would load it.
            file = getattr(module, "__dict__", {}).get("__file__")
            if isinstance(file, str):
                names.add(top if _is_installed(file) else name)
    return names


def module_hashes(names: Iterable[str]) -> dict[str, str]:
    """Of the code that these names lead to now, without running it. One that leads nowhere is left out."""
    hashes = {}
    for name in sorted(names):
        with suppress(OSError, ValueError):
            if (spec := _spec(name)) and (file := spec.origin):
                hashes[name] = (
                    _library(name) if _is_installed(file) else sha256(Path(file).read_bytes()).hexdigest()
                )
    return hashes


def _is_installed(file: str) -> bool:
    return "site-packages" in file or "dist-packages" in file


def _spec(name: str) -> ModuleSpec | None:
    if "." not in name:
        return find_spec(name)
    package = _spec(name.rpartition(".")[0])
    return package and PathFinder.find_spec(name, package.submodule_search_locations or [])


@cache
def _library(top: str) -> str:
    """By the hashes that were noted at its install: a package may be installed anew under one version."""
    noted = [
        (own.version, [line for line in (own.read_text("RECORD") or "").splitlines() if ".py," in line])
        for own in map(distribution, sorted(set(_distributions().get(top, ()))))
    ]
    return sha256(repr(noted).encode()).hexdigest()


_distributions = cache(packages_distributions)
