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

import pandas as pd
import pytest
import tomli_w
from playwright.sync_api import expect

import learnsim
from learnsim_analysis.live.controls import Controls, speeds
from learnsim_analysis.live.panels import panels
from learnsim_analysis.live.server import serve
from learnsim_analysis.live.watched import MOST_ROWS, Watched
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
    with serving(str(file), "--seed", "5") as address:
        yield address


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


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

    entity = learnsim.Entity(file, seed=5)
    entity.advance(30)
    assert page.locator("#processes .state span").all_inner_texts() == [
        own.state for own in sorted(entity.processes.values(), key=lambda own: own.spec.level)
    ]
    assert page.locator("#queue li").count() == entity.waiting > 0
    assert page.locator("#processes td.dotted").all_inner_texts() == [*odd_names, "plain"]
    assert page.inner_text("h1") == odd_scenario["name"]
    for width in (390, 1440):
        page.set_viewport_size({"width": width, "height": 1000})
        assert misfits(page) == []

    press(page, "Reset")
    expect(time).to_have_text("0")
    choose(page, "Intervals per step", "5")
    press(page, "▶")
    assert_shows(page, entity.result().summary)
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

    page.get_by_label("Seed").fill("-1")
    page.get_by_label("Seed").press("Enter")
    expect(page.locator(".v-alert")).to_contain_text("seed")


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
        serve(learnsim.load(file), [], taken.getsockname()[1], print)


def test_watching_changes_no_table(file):
    base = learnsim.load(file)
    entity = Watched(base, Controls.of(base))
    while entity.running:
        entity.step()
        panels(entity, "")
    watched, plain = entity.result(), learnsim.simulate(base)
    for name in plain.parts:
        pd.testing.assert_frame_equal(getattr(watched, name), getattr(plain, name))


def test_a_crowd_is_cut_short_and_says_so(odd_scenario):
    base = learnsim.load(odd_scenario, {"sources.world.count": 20, "entity.speed": float("inf")})
    entity = Watched(base, Controls.of(base))
    entity.step()
    assert f"and {100 - MOST_ROWS} more processes" in panels(entity, "")
    assert len(speeds(base)) > 2
