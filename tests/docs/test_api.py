"""The API page lists every public name, and each has an example. pytest runs those as doctests."""

import re
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")
LISTED = re.findall(r"^::: (\S+)", PAGE, re.MULTILINE)
PACKAGES = ["learnsim", "learnsim.networks", "learnsim.testing"] + [
    f"learnsim_analysis.{name}"
    for name in ("explain", "planning", "plots", "plots.sweeps", "report", "studies")
]


@pytest.mark.parametrize("package", PACKAGES)
def test_the_page_has_every_public_name(package):
    def home(own):
        return own.__module__, own.__qualname__

    listed, module = {home(resolve_name(path)) for path in LISTED}, import_module(package)
    assert [name for name in module.__all__ if home(getattr(module, name)) not in listed] == []


def test_every_entry_has_an_example():
    assert [path for path in LISTED if not re.search(r"Examples:\s+>>>", resolve_name(path).__doc__)] == []
