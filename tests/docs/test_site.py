import re
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--strict", "-d", site], cwd=ROOT, check=True)
    return site


@pytest.fixture
def address(site):
    """A browser runs the search only on a page that is served."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_the_search_finds_options_and_no_key_is_broken(address, visit):
    page = visit(address)
    page.goto(f"{address}reference.html")
    for width in (360, 1300):
        page.set_viewport_size({"width": width, "height": 900})
        lines = page.locator("td:first-child code").evaluate_all(
            "keys => keys.map(own => own.getClientRects().length)"
        )
        assert set(lines) == {1}
    for query, found in (("--tune", "studies"), ("run --no-plots", "commands")):
        page.get_by_role("textbox", name="Search").fill(query)
        page.keyboard.press("End")
        expect(page.locator(f".md-search-result a[href*='{found}.html']").first).to_be_attached()


def test_the_site_loads_nothing_from_other_hosts(site):
    foreign = re.compile(r"""(?:<link[^>]+href=|\bsrc=|url\(|@import )["']?(?:https?:)?//[^\s"')]+""")
    files = [*site.rglob("*.html"), *site.rglob("*.css")]
    assert site / "tutorial.html" in files
    assert [found for file in files for found in foreign.findall(file.read_text(encoding="utf-8"))] == []
