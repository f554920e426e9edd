"""Every example in the README and the manual is run, page by page, in an empty folder.

A block with a title is saved as that file. A `python` block is run in the page's one namespace. In an `sh`
block, each line that starts with `learnsim ` is run and must exit with 0. Other blocks are left alone.
"""

import re
import shlex
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from learnsim.learning.settings import NETWORKS
from learnsim.learning.tasks import TECHNIQUES
from learnsim.policies.settings import POLICIES
from learnsim.world.source import SOURCES

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def run_command(line, monkeypatch):
    from learnsim_analysis.cli import main

    monkeypatch.setattr(sys, "argv", shlex.split(line, comments=True))
    try:
        main()
    except SystemExit as stop:
        if stop.code:
            pytest.fail(f"`{line}` exited with {stop.code}")


def run_page(page, monkeypatch):
    namespace = {"__name__": "__main__"}
    for block in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        if block.type != "fence":
            continue
        if title := re.search(r'title="([^"]+)"', block.info):
            file = Path(title[1])
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(block.content, encoding="utf-8")
        elif block.info.split()[:1] == ["python"]:
            # The blank lines make a traceback point into the page.
            exec(compile("\n" * (block.map[0] + 1) + block.content, page, "exec"), namespace)
        elif block.info.split()[:1] == ["sh"]:
            for line in block.content.replace("\\\n", " ").splitlines():
                if line.startswith("learnsim "):
                    run_command(line, monkeypatch)


@pytest.fixture(autouse=True)
def _fresh_start(tmp_path, monkeypatch):
    """An empty folder; and what a page's plug-ins register is gone afterwards."""
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    monkeypatch.syspath_prepend(tmp_path / "empty")
    for registry in (NETWORKS, POLICIES, SOURCES, TECHNIQUES):
        monkeypatch.setattr(registry, "data", dict(registry.data))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, monkeypatch):
    run_page(page, monkeypatch)


@pytest.mark.parametrize(
    ("text", "failure"),
    [
        ("```sh\nlearnsim check nothing.toml\n```", pytest.fail.Exception),
        ('```text title="a.txt"\n1\n```\n```python\nassert open("a.txt").read() == "2"\n```', AssertionError),
    ],
)
def test_a_broken_example_is_noticed(text, failure, tmp_path, monkeypatch):
    (tmp_path / "page.md").write_text(text)
    with pytest.raises(failure):
        run_page(tmp_path / "page.md", monkeypatch)
