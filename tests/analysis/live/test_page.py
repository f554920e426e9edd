import json
import re
import shlex
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import tomli_w
from playwright.sync_api import expect

import learnsim
from learnsim_analysis.live.controls import Launch
from learnsim_analysis.live.server import serve
from learnsim_analysis.text.wording import number

LEARNSIM = [sys.executable, "-c", "from learnsim_analysis.cli import main; main()"]


@contextmanager
def serving(*arguments):
    command = [*LEARNSIM, "view", *arguments, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stderr.readline())[0]
            server.send_signal(signal.SIGINT)
            assert server.wait(60) == 0
            assert server.stderr.read() == "Ctrl-C stops it.\n"
        finally:
            server.kill()


@pytest.fixture(scope="module")
def file(odd_scenario, tmp_path_factory):
    file = tmp_path_factory.mktemp("view") / "odd one.toml"
    file.write_text(tomli_w.dumps(odd_scenario))
    return file


@pytest.fixture(scope="module")
def address(file):
    with serving(str(file), "--seed", "5", "--set", "policy.rest=2") as address:
        yield address


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def click(page, name):
    """As a person does, whether or not the button looks enabled."""
    page.get_by_role("button", name=name, exact=True).click(force=True, delay=100)


def choose(page, label, option):
    page.locator(".v-select", has_text=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def assert_shows(page, summary):
    expect(page.locator("#time .value")).to_have_text("400")
    shown = [page.inner_text(f"#{tile} .value") for tile in ("weighted-error", "uses", "work")]
    assert shown == [number(summary[key]) for key in ("weighted_error", "uses", "work")]


def test_it_steps_plays_and_resets(address, visit, file, odd_names, odd_scenario, misfits):
    page = visit(address)
    time = page.locator("#time .value")
    for expected in ("10", "20", "30"):
        press(page, "Step")
        expect(time).to_have_text(expected)

    entity = learnsim.Entity(file, seed=5, **{"policy.rest": 2})
    entity.advance(30)
    assert page.locator("#processes .state span").all_inner_texts() == [
        own.state for own in sorted(entity.processes.values(), key=lambda own: own.spec.level)
    ]
    assert page.locator("#queue li").count() == entity.waiting > 0
    assert page.locator("#processes td.dotted").all_inner_texts() == [*odd_names, "plain"]
    assert page.inner_text("h1") == odd_scenario["name"]
    for width in (360, 1440):
        page.set_viewport_size({"width": width, "height": 1000})
        assert misfits(page) == []

    press(page, "Reset")
    expect(time).to_have_text("0")
    choose(page, "Intervals per step", "5")
    page.set_viewport_size({"width": 360, "height": 500})
    press(page, "▶")
    assert_shows(page, entity.result().summary)
    page.evaluate("document.getElementById('command').scrollIntoView()")
    expect(page.get_by_text("The run is over")).to_be_in_viewport()
    assert page.inner_text("#time .note") == "of 400 time units"
    expect(page.get_by_role("button", name="Step", exact=True)).to_be_disabled()


def test_each_control_starts_the_run_that_its_command_gives(address, visit, tmp_path):
    page = visit(address)
    command, errors = page.locator("#command"), set()

    def slide(dial):
        page.locator(f".{dial} .v-slider__thumb-container").press("ArrowLeft")

    def seed():
        page.get_by_label("Seed").fill("8")
        page.get_by_label("Seed").press("Enter")

    choose(page, "Intervals per step", "100")
    for move, word in [
        (lambda: None, "--seed 5"),
        (lambda: slide("speed"), "entity.speed=9000"),
        (lambda: slide("amplitude"), "amplitude=0.15"),
        (seed, "--seed 8"),
        (lambda: choose(page, "Policy", "periodic"), "policy.kind=periodic"),
    ]:
        move()
        expect(command).to_contain_text(word)
        expect(page.locator("#time .value")).to_have_text("0")
        press(page, "Step")
        expect(page.locator("#time .value")).to_have_text("400")
        errors.add(page.inner_text("#weighted-error .value") + page.inner_text("#work .value"))
    assert len(errors) == 5

    words = [*shlex.split(command.inner_text())[1:], "--json", "--no-plots"]
    run = subprocess.run([*LEARNSIM, *words], cwd=tmp_path, capture_output=True, check=True)
    assert_shows(page, json.loads(run.stdout))


def test_nothing_plays_on_after_a_change_or_a_reset(address, visit):
    page = visit(address)
    status, seed = page.locator(".status"), page.get_by_label("Seed")
    for stop in (
        lambda: page.locator(".speed .v-slider__thumb-container").press("ArrowLeft"),
        lambda: press(page, "Reset"),
        lambda: (seed.press_sequentially("77", delay=150), click(page, "❚❚")),
    ):
        press(page, "▶")
        expect(status).to_have_text(re.compile("Playing at time [1-9]"))
        stop()
        expect(status).to_have_text("Paused at time 0")
        # Whatever still played would carry the time past these.
        for time in (10, 20, 30):
            press(page, "Step")
            expect(status).to_have_text(f"Paused at time {time}")
    expect(page.locator("#command")).to_contain_text(re.compile("--seed (775|577)$"))


def test_a_refused_seed_leaves_no_run_and_the_click_after_its_correction_counts(address, visit):
    page = visit(address)
    seed, alert = page.get_by_label("Seed"), page.get_by_role("alert")
    for wrong, right in (("-1", "5"), ("five", "6")):
        seed.fill(wrong)
        click(page, "▶")
        expect(alert).to_contain_text("seed")
        expect(page.locator("#time")).to_have_count(0)
        seed.fill(right)
        click(page, "Step")
        expect(page.locator("#time .value")).to_have_text("10")
        expect(page.locator("#command")).to_contain_text(f"--seed {right}")
        expect(alert).to_have_count(0)


def test_other_sites_are_turned_away(address):
    def status(path, **headers):
        connection = HTTPConnection(urlsplit(address).netloc)
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status

    assert status("/readyz") == 200
    assert status("/readyz", Host="elsewhere.invalid") == 400
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade["Sec-WebSocket-Key"] = "A" * 22 + "=="
    assert (
        status("/jupyter/api/kernels/a/b?session_id=c", Origin="http://elsewhere.invalid", **upgrade) == 403
    )


def test_a_port_in_use_is_named(file):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(learnsim.InputError, match="--port"):
        serve(Launch(learnsim.load(file), str(file), {}), taken.getsockname()[1], print)
