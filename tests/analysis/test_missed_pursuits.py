"""Each way of showing a run tells of its missed pursuits, and agrees with the tables."""

import numpy as np
import pytest
from rich.console import Console

from learnsim import load, open_run, simulate
from learnsim_analysis import plots
from learnsim_analysis.explain import explain
from learnsim_analysis.live.panels import panels
from learnsim_analysis.live.watched import Watched
from learnsim_analysis.preflight.scenario_check import check
from learnsim_analysis.report import report
from learnsim_analysis.text.summary import summary
from small_worlds import small

SHORT = {"duration": 96, "goals.search.uses": 2}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return open_run(simulate(load("rush-hour", SHORT)).save(tmp_path_factory.mktemp("runs") / "run"))


def printed(renderable):
    console = Console(width=300)
    with console.capture() as captured:
        console.print(renderable)
    return captured.get()


def areas(figure, title):
    def area(x, y):
        return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2

    (ax,) = (ax for ax in figure.axes if ax.get_title("left").startswith(title))
    return {own.get_label(): area(*own.get_paths()[0].vertices.T) for own in ax.collections}


def test_the_figures_hold_each_use_by_its_fate_and_the_learners_time(run):
    figure, own = plots.utilisation(run), run.pursuits.query("level == 2")
    uses = areas(figure, "level 2")
    assert uses["missed"] == pytest.approx(2 * (own.outcome == "missed").sum())
    assert uses["answered"] == pytest.approx(2 * len(own.query("outcome == 'answered' and start == arrived")))
    assert sum(uses.values()) == pytest.approx(2 * len(own))
    for times in areas(figure, "who had the learners"), areas(plots.capacity(run), "1 learner"):
        assert times["answering"] == pytest.approx(96 * run.summary["answering"])
        assert times["foreground"] == pytest.approx(96 * run.summary["busy"])
    part = areas(plots.utilisation(run, by="goal", start=24, end=48), "search")
    assert sum(part.values()) == pytest.approx(2 * own.arrived.between(24, 48).sum())


def test_the_summary_and_the_report_give_the_missed_share(run):
    missed = (run.pursuits.outcome == "missed").sum()
    told = f"{missed:,} ({run.summary['missed']:.0%}) missed the deadline"
    assert told in printed(summary(run))
    assert told in report(run.folder).read_text("utf-8")
    assert "missed" not in printed(summary(simulate(small())))


def test_explain_says_what_the_missed_pursuits_of_a_process_waited_behind(run):
    own = run.pursuits.query("goal == 'pay'")
    missed = own[own.outcome == "missed"]
    whole = explain(run, "screen")[1]
    assert whole.startswith(f"Of its {len(own):,} pursuits, {len(missed):,} (")
    # At level 1, only its own jobs can make it wait that long.
    assert "waited behind foreground jobs of screen (" in whole
    assert "of rank" not in whole
    then = explain(run, "screen", at=missed.start.iloc[-1] - 0.01)[1]
    assert "waiting for an answer. Of its latest 20 pursuits" in then


def test_the_live_page_counts_them_as_they_happen():
    entity = Watched(load("rush-hour", SHORT), "")
    assert "0 pursuits are waiting" in panels(entity)
    for _ in range(12):
        entity.step()
    shown, arrived = panels(entity), entity.result().pursuits.query("arrived <= 12")
    missed = len(arrived.query("outcome == 'missed' and start <= 12"))
    assert f">{missed / len(arrived):.1%}<" in shown
    assert f"{(arrived.start > 12).sum()} pursuits are waiting" in shown


@pytest.mark.parametrize(
    ("keys", "warning"),
    [
        ({"entity.answering_load": 0.5}, "adds nothing to the error of: g"),
        ({"entity.answering_load": 1}, "the learners' time, and answering 1."),
        ({"goals.g.deadline": 1}, "nothing for: g"),
    ],
)
def test_check_warns_of_overload_and_of_a_load_or_a_deadline_that_stands_alone(keys, warning):
    assert warning in printed(check(small(keys)))
