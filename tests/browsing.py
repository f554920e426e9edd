"""Fixtures for the tests that open a page in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

# Generous, for a busy machine and for the first step, which may compile.
PATIENCE = 120_000
expect.set_options(timeout=PATIENCE)


# Not for the whole session: Playwright keeps an event loop running, which other tests must not meet.
@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails on a console error, a dialogue, or a request for anything elsewhere."""
    context, faults = browser.new_context(has_touch=True), []
    context.set_default_timeout(PATIENCE)

    def visit(address, width=1440):
        def refuse(route):
            faults.append(route.request.url)
            route.abort()

        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 1000})
        page.route(lambda url: not url.startswith(address), refuse)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(address)
        return page

    visit.faults = faults
    yield visit
    context.close()
    assert faults == []


@pytest.fixture
def misfits():
    """The elements that reach past the side of the window, outside a table that scrolls."""
    return lambda page: page.evaluate(
        """() => [...document.querySelectorAll("main *, header *, .live *")]
            .filter(own => !own.closest(".wide *, .v-input *"))
            .filter(own => own.getBoundingClientRect().right > innerWidth)
            .map(own => own.outerHTML.slice(0, 80))"""
    )
