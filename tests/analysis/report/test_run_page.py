import re
import shlex
import tomllib
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import learnsim
from learnsim_analysis.explain import explain
from learnsim_analysis.report import bars, report
from learnsim_analysis.report.story import story
from learnsim_analysis.text.wording import because, number
from sample_runs import classified

PLOT = "Bokeh.documents[0].roots()[0]"


@pytest.fixture(scope="module")
def run(odd_scenario, tmp_path_factory):
    return learnsim.open_run(learnsim.simulate(odd_scenario).save(tmp_path_factory.mktemp("report") / "run"))


@pytest.fixture(scope="module")
def file(run):
    return report(run.folder)


@pytest.fixture
def drawn(visit):
    def drawn(file, width=1440):
        page = visit(file.as_uri(), width)
        expect(page.locator("#told")).to_contain_text("Point at a bar")
        return page

    return drawn


@pytest.fixture
def _no_figures(monkeypatch):
    """They take most of a report's time."""
    monkeypatch.setattr("learnsim_analysis.report.writing._pictures", lambda figures: [])


def span(page):
    return page.evaluate(f"[{PLOT}.x_range.start, {PLOT}.x_range.end]")


def shown(page):
    names = page.locator("#names li").all_text_contents()
    return names, page.evaluate(f"{PLOT}.renderers[0].data_source.data.left.length")


def pixel(page, process, time, depth=0.5):
    """By the page's own layout: the height of the name, and the plot's margins."""
    page.locator("#plot").scroll_into_view_if_needed()
    row = page.locator("#names li").nth(shown(page)[0].index(process)).bounding_box()
    plot, (start, end) = page.locator("#plot").bounding_box(), span(page)
    left, right = page.evaluate(f"[{PLOT}.min_border_left, {PLOT}.min_border_right]")
    across = (plot["width"] - left - right) * (time - start) / (end - start)
    return plot["x"] + left + across, row["y"] + depth * row["height"]


def awaited(page, expression):
    """Playwright's own waiting needs `eval`, which a report forbids."""
    return page.evaluate(
        f"""async () => {{
        for (let frame = 0; frame < 2000; frame++, await new Promise(requestAnimationFrame))
            if ({expression}) return {expression}
        throw Error("it never came true")
    }}"""
    )


def filters(page):
    return [page.input_value(f"#{name}") for name in ("process", "level", "type")]


def own_waits(run, process):
    return re.search("Its jobs waited.*", explain(run, process)[1])[0]


def longest(stretches):
    own = stretches.loc[(stretches["end"] - stretches["start"]).idxmax()]
    return own, (own["start"] + own["end"]) / 2


@pytest.mark.parametrize("width", [1440, 360])
def test_it_opens_whole_and_names_stay_text(width, file, run, drawn, misfits, odd_names, odd_scenario):
    page = drawn(file, width)
    assert misfits(page) == []
    assert page.inner_text("h1") == odd_scenario["name"]
    assert page.inner_text(".question") == "<b>bold</b>"
    assert shown(page) == ([*odd_names, "plain"], len(run.stints) + len(run.postponements))
    assert page.locator("#processes a").all_inner_texts() == [*odd_names, "plain"]
    assert number(run.summary["weighted_error"]) in page.inner_text("#story")
    assert page.locator("img").count() >= 6
    assert page.evaluate("[...document.images].every(own => own.naturalWidth > 0 && own.alt)")
    assert page.locator(".aggregated").count() == 0
    page.locator("img").first.click()
    assert page.locator("img").first.bounding_box()["width"] >= 860


def test_a_fault_in_a_page_would_be_noticed(visit, tmp_path):
    (tmp_path / "bad.html").write_text("<script>alert(1); fail()</script><img src='other.png'>")
    visit((tmp_path / "bad.html").as_uri())
    assert {"1", "fail is not defined", (tmp_path / "other.png").as_uri()} <= set(map(str, visit.faults))
    visit.faults.clear()


def test_zooming(file, drawn):
    page = drawn(file)
    page.mouse.move(*pixel(page, "plain", 100))
    page.mouse.down()
    page.wait_for_timeout(400)  # people hesitate, and that must not count as a long press
    page.mouse.move(*pixel(page, "plain", 160), steps=4)
    page.mouse.up()
    assert span(page) == pytest.approx([100, 160], abs=1)
    for button, expected in [("zoom-in", [120, 140]), ("on", [130, 150]), ("zoom-out", [110, 170])]:
        page.click(f"#{button}")
        assert span(page) == pytest.approx(expected, abs=1)
    page.click("#whole")
    assert span(page) == [0, 400]


def test_filtering(file, run, drawn):
    def of(jobs):
        count = sum(table["job"].isin(jobs["job"]).sum() for table in (run.stints, run.postponements))
        return jobs.sort_values("level")["process"].unique().tolist(), count

    page, jobs = drawn(file), run.jobs
    page.select_option("#type", "historical_learn")
    assert shown(page) == of(chosen := jobs[jobs["type"] == "historical_learn"])
    page.select_option("#level", "4")
    assert shown(page) == of(chosen[chosen["level"] == 4])
    page.fill("#process", "nobody")
    assert shown(page) == ([], 0)
    page.get_by_role("link", name="$x_{").click()
    assert shown(page) == of(jobs[jobs["process"] == "$x_{"])
    page.fill("#process", "ALERT")
    assert shown(page) == of(jobs[jobs["process"].str.contains("alert")])


def test_a_chosen_process_tells_its_own_waits_until_the_filters_are_cleared(file, run, drawn):
    page = drawn(file)
    everything = shown(page)
    for name in ("plain", "$x_{"):
        page.get_by_role("link", name=name).click()
        assert page.inner_text("#chosen") == f"{name}: {own_waits(run, name)}"
        reasons = set(run.postponements.query("process == @name")["reason"])
        assert set(page.locator(".waits span:visible").all_inner_texts()) == reasons
    page.select_option("#level", "2")
    page.select_option("#type", "historical_learn")
    page.click("#clear")
    assert (shown(page), filters(page)) == (everything, ["", "", ""])
    expect(page.locator("#chosen")).to_be_hidden()


def test_after_back_the_filters_and_the_timeline_agree(file, drawn):
    def assert_agree():
        before, (process, level, _) = shown(page), filters(page)
        page.click("#clear")
        page.fill("#process", process)
        page.select_option("#level", level)
        assert shown(page) == before

    page = drawn(file)
    page.select_option("#level", "4")
    page.get_by_role("link", name="plain").click()
    page.go_back()
    assert_agree()
    page.click("#clear")
    page.select_option("#level", "4")
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#told")).to_contain_text("Point at a bar")
    assert_agree()


@pytest.mark.usefixtures("_no_figures")
def test_dated_classes_on_a_phone(drawn, misfits, tmp_path):
    run = classified()
    page = drawn(report(run, tmp_path / "report.html"), 360)
    assert misfits(page) == []
    assert "399 days, from 2024-03-01 00:00 to 2025-04-04 00:00" in page.inner_text("#story")
    assert page.inner_text("#stretch") == "From 2024-03-01 00:00 to 2025-04-04 00:00"
    assert page.inner_text("#weighted-error .value") == f"{100 * run.summary['weighted_error']:.1f}% wrong"
    assert "spreads" not in page.inner_text(".tiles")
    assert all(f"{100 * own:.1f}% wrong" in page.inner_text("#processes") for own in run.processes["error"])
    assert "mean wait (days)" in page.inner_text("#processes thead")
    uncut = "own => own.scrollWidth <= own.clientWidth && own.scrollHeight <= own.clientHeight"
    assert page.locator("#names li").evaluate_all(f"names => names.every({uncut})")

    # Bokeh draws the dates on a canvas, so they are caught as they are drawn.
    page.evaluate(
        """() => {
        const pen = CanvasRenderingContext2D.prototype, {fillText, clearRect} = pen
        pen.clearRect = function (...box) {
            if (this.canvas === window.inked) window.dates = []
            clearRect.apply(this, box)
        }
        pen.fillText = function (text, x, y) {
            const left = x + this.getTransform().e;
            (window.dates ??= []).push([y, left, left + this.measureText(text).width])
            window.inked = this.canvas
            fillText.call(this, text, x, y)
        }
    }"""
    )
    for button in ("zoom-in", "zoom-in", "zoom-in", "whole"):
        page.evaluate("window.dates = []")
        page.click(f"#{button}")
        labels = sorted(awaited(page, "dates.length && dates"))
        assert not [one for one, other in pairwise(labels) if one[0] == other[0] and one[2] > other[1]]

    x, y = pixel(page, shown(page)[0][1], np.mean(whole := span(page)))
    top = page.evaluate("scrollY")
    finger = page.context.new_cdp_session(page)
    for type, down in [("touchStart", 0), ("touchMove", 30), ("touchMove", 90), ("touchEnd", None)]:
        points = [] if down is None else [{"x": x, "y": y + down}]
        finger.send("Input.dispatchTouchEvent", {"type": type, "touchPoints": points})
    awaited(page, f"scrollY < {top}")
    assert span(page) == whole


def test_sorting(file, run, drawn):
    page = drawn(file)
    for column in ("error", "work"):
        rising = run.processes.sort_values(column)["process"].tolist()
        for expected in (rising, rising[::-1]):
            page.locator("#processes th").get_by_text(column, exact=True).click()
            assert page.locator("#processes a").all_inner_texts() == expected


def test_pointing_at_a_job_gives_what_explain_says(file, run, drawn):
    page = drawn(file)
    stint, time = longest(run.stints)
    page.mouse.move(*pixel(page, stint["process"], time))
    expect(page.locator("#told")).to_contain_text(f"Job {stint['job']} (")
    said = " ".join(explain(run, stint["process"], time))
    assert all(sentence in said for sentence in page.inner_text("#told p:last-child").split(". ")[1:])

    wait, time = longest(run.postponements)
    page.mouse.move(*pixel(page, wait["process"], time, depth=0.8))
    expect(page.locator("#told")).to_contain_text(f"{wait['process']} waited from time ")


def test_the_scenario_that_it_offers_repeats_the_run(file, run, drawn, tmp_path):
    page = drawn(file)
    with page.expect_download() as download:
        page.click("#repeat a")
    name = download.value.suggested_filename
    assert shlex.split(page.inner_text("#command")) == ["learnsim", "run", name]
    download.value.save_as(tmp_path / name)
    pd.testing.assert_frame_equal(learnsim.simulate(tmp_path / name).jobs, run.jobs)


@pytest.mark.usefixtures("_no_figures")
def test_a_large_run_is_summed_and_paged_and_says_so(odd_scenario, drawn, tmp_path, monkeypatch):
    monkeypatch.setattr(bars, "MOST_JOBS", 0)
    run = learnsim.simulate(learnsim.load(odd_scenario, {"sources.world.count": 4, "duration": 100}))
    page = drawn(report(run, tmp_path / "large.html"))
    assert "For 20 processes" in page.inner_text(".aggregated")
    assert f"the {len(run.jobs)} jobs not shown singly" in page.inner_text(".aggregated")
    first = shown(page)[0]
    page.click("#later")
    assert sorted(first + shown(page)[0]) == sorted(run.processes["process"])

    stint, time = longest(run.stints)
    page.fill("#process", stint["process"])
    drawn = page.evaluate(f"{PLOT}.renderers[0].data_source.data")
    running = (np.array(drawn["right"]) - drawn["left"])[np.array(drawn["outline"]) == 1].sum()
    own = run.stints[run.stints["process"] == stint["process"]]
    assert running == pytest.approx((own["end"] - own["start"]).sum(), rel=0.01)
    page.mouse.click(*pixel(page, stint["process"], time))
    expect(page.locator("#told")).to_contain_text(
        f"{stint['type']}, level {stint['level']}, in the {stint['ground']}"
    )


@pytest.mark.usefixtures("_no_figures")
def test_a_dated_table_keeps_its_dates_and_not_its_folder(drawn, tmp_path):
    (folder := tmp_path / "private").mkdir()
    days, x = pd.date_range("2024-03-01", periods=200, freq="D"), np.sin(np.arange(200))
    pd.DataFrame({"day": days, "x": x, "y": x**2}).to_csv(folder / "days.csv", index=False)
    scenario = {
        "sources": {"days": {"kind": "table", "file": folder / "days.csv", "time": "day", "outputs": ["y"]}},
        "processes": {"guess": {"source": "days", "inputs": ["x"]}},
        "goals": {"plan": {"importance": 3, "processes": ["guess"], "usage": "rows"}},
    }
    run = learnsim.simulate(scenario)
    file = report(run, tmp_path / "report.html")
    assert tmp_path.name not in file.read_text(encoding="utf-8")
    page = drawn(file)
    assert pd.to_datetime(span(page), unit="ms").round("s").tolist() == [days[0], days[-1]]
    assert tomllib.loads(page.text_content("details pre"))["sources"]["days"]["file"] == "days.csv"
    assert "put days.csv beside it" in page.inner_text("#repeat")

    given = learnsim.simulate(scenario, tables={"days": pd.read_csv(folder / "days.csv")})
    assert "no command repeats it" in report(given, file).read_text(encoding="utf-8")


def test_a_run_in_which_nothing_happened(odd_scenario, drawn, tmp_path):
    run = learnsim.simulate(learnsim.load(odd_scenario, {"duration": 1e-6, "record.interval": 1e-6}))
    page = drawn(report(run, tmp_path / "empty.html"))
    assert "No job was started" in page.inner_text("#story")
    assert "nan" not in page.inner_text("main").lower().split()


def test_the_story_names_the_worst_process_and_the_chief_wait(run):
    told, waits = " ".join(story(run)), run.postponements
    worst = run.processes.sort_values("error").iloc[-1]
    assert f"erred most was {worst.process}, with {worst.error:.3g}. {own_waits(run, worst.process)}" in told
    assert f"ran {sum(run.summary['jobs'].values())} jobs" in told
    assert f"waited for {number(run.jobs['waited'].mean())} " in told
    waited = (waits["end"] - waits["start"]).groupby(waits["reason"]).sum()
    assert f": {waited.max() / waited.sum():.0%} because {because(waited.idxmax())}" in told


@pytest.mark.usefixtures("_no_figures")
def test_only_a_report_is_overwritten(run, tmp_path):
    assert report(run, report(run, tmp_path / "new" / "report.html")).is_file()
    for other in (run.folder / "summary.json", tmp_path):
        with pytest.raises(learnsim.InputError, match="is not a report"):
            report(run, other)
    with pytest.raises(learnsim.InputError, match="not a run"):
        report(tmp_path)
    with pytest.raises(learnsim.InputError, match="needs the name of a file"):
        report(learnsim.Run(run.info, run.summary, run.parts))
