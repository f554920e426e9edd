"""The code that a plug-in imports, for a change there changes its results too."""

import ast
import sys
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib.machinery import ModuleSpec
from importlib.metadata import distribution, packages_distributions
from importlib.util import find_spec
from pathlib import Path

_KNOWN = sys.stdlib_module_names | {"learnsim", "learnsim_analysis"}


def imported_by(source: bytes, package: str = "") -> dict[str, str]:
    """A hash of each of the user's modules that the source leads to, and of each installed library."""
    hashes: dict[str, str] = {}
    ahead = [(source, package)]
    while ahead:
        for name, spec in _modules(*ahead.pop()):
            file, top = Path(spec.origin or ""), name.partition(".")[0]
            if "site-packages" in file.parts or "dist-packages" in file.parts:
                hashes[top] = _library(top)
            elif name not in hashes and file.is_file():
                hashes[name] = sha256(code := file.read_bytes()).hexdigest()
                if file.suffix == ".py":
                    ahead.append((code, spec.parent or ""))
    return dict(sorted(hashes.items()))


def _modules(source: bytes, package: str) -> Iterator[tuple[str, ModuleSpec]]:
    for name in _names(source, package):
        try:
            spec = find_spec(name)
        except Exception:  # a name within a module; or a module that fails, which the runs will report
            continue
        if spec:
            yield name, spec


@cache
def _names(source: bytes, package: str) -> set[str]:
    """All that the import statements could mean, with the packages above."""
    paths: list[list[str]] = []
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            paths += [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            above = package.rsplit(".", node.level - 1)[0] if node.level else ""
            paths += [f"{above}.{node.module or ''}.{alias.name}".split(".") for alias in node.names]
    return {
        ".".join(parts[: depth + 1])
        for parts in ([part for part in path if part] for path in paths)
        if parts[0] not in _KNOWN
        for depth in range(len(parts))
    }


@cache
def _library(top: str) -> str:
    """By the hashes that were noted at its install: a package may be installed anew under one version."""
    found = map(distribution, sorted(set(_distributions().get(top, ()))))
    noted = [(own.version, [file.hash for file in own.files or () if file.suffix == ".py"]) for own in found]
    return sha256(repr(noted).encode()).hexdigest()


_distributions = cache(packages_distributions)
