from io import BytesIO, StringIO
from itertools import combinations
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.dates import num2date
from matplotlib.figure import Figure

import learnsim
from learnsim_analysis import plots
from learnsim_analysis.plots.run.lanes import COLUMNS, lane
from learnsim_analysis.plots.run.span import Span
from learnsim_analysis.plots.style import LEVEL_COLOURS, REASON_COLOURS, TYPE_COLOURS
from sample_runs import HOSTILE, classified, crowded, dated, hostile, unused
from small_worlds import replay, small


def panel(figure, title):
    return next(ax for ax in figure.axes if ax.get_title("left").startswith(title))


def area(fill):
    x, y = fill.get_paths()[0].vertices.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def areas(ax):
    """By the label of the fills."""
    return (
        pd.Series(map(area, ax.collections), [fill.get_label() for fill in ax.collections])
        .groupby(level=0)
        .sum()
    )


def names(ax):
    return [text.get_text() for text in ax.get_yticklabels()]


def test_utilisation_holds_every_use_under_the_curve_that_was_asked_for():
    ax = panel(plots.utilisation(crowded()), "level 1: survive")
    times, asked = ax.lines[0].get_data()
    assert areas(ax)["served"] == pytest.approx(crowded().summary["levels"]["1"]["uses"])
    assert asked == pytest.approx(4 * (0.3 + 0.25 * np.sin(2 * np.pi * times / 100)), abs=0.01)
    assert to_hex(ax.collections[0].get_facecolor()[0]) == LEVEL_COLOURS[1]


def test_many_cycles_get_a_close_up_and_a_mean_cycle():
    usage = {"mean": 1, "amplitude": 1, "period": 8}
    run = learnsim.simulate(small({"goals.g.usage": usage, "record.interval": 0.5, "policy.kind": "never"}))
    figure = plots.utilisation(run)
    phases, asked = panel(figure, "mean cycle").lines[0].get_data()
    assert asked == pytest.approx(1 + np.sin(2 * np.pi * phases / 8), abs=0.01)
    assert panel(figure, "close-up").get_xlim() == (0, 56)
    assert panel(figure, "level 2").lines[0].get_ydata() == pytest.approx(1)  # whole cycles, so no false beat


def test_learning_types_hold_the_time_of_each_type_with_the_background_below():
    stints, ax = crowded().stints, panel(plots.learning_types(crowded()), "time taken")
    lengths = stints["end"] - stints["start"]
    below = sum(area(fill) for fill in ax.collections if fill.get_paths()[0].vertices[:, 1].min() < 0)
    assert areas(ax).to_dict() == pytest.approx(lengths.groupby(stints["type"]).sum().to_dict())
    assert below == pytest.approx(lengths[stints["ground"] == "background"].sum())
    assert all(to_hex(fill.get_facecolor()[0]) == TYPE_COLOURS[fill.get_label()] for fill in ax.collections)


def test_postponements_hold_the_time_of_each_reason_within_the_stretch():
    waits, figure = crowded().postponements, plots.postponements(crowded(), start=410, end=655)
    lengths = (waits["end"].clip(410, 655) - waits["start"].clip(410, 655)).groupby(waits["reason"]).sum()
    ax = next(ax for ax in figure.axes if ax.get_ylabel() == "jobs waiting")
    assert ax.get_xlim() == (410, 655)
    assert areas(ax)[lambda own: own > 1e-9].to_dict() == pytest.approx(lengths[lengths > 0].to_dict())
    assert all(to_hex(fill.get_facecolor()[0]) == REASON_COLOURS[fill.get_label()] for fill in ax.collections)


def test_capacity_errors_and_techniques_agree_with_the_summary():
    run, summary = crowded(), crowded().summary
    assert areas(panel(plots.capacity(run), "1 learner")).sum() == pytest.approx(800 * summary["busy"])
    mean = panel(plots.errors(run, by="goal"), "wonder[2]").lines[-1].get_ydata()[0]
    assert mean == pytest.approx(summary["goals"]["wonder[2]"]["error"])
    bars = panel(plots.techniques(run), "by the technique").containers
    assert {own.get_label(): sum(own.datavalues) for own in bars} == {
        type: count for type, count in summary["jobs"].items() if count
    }


def test_events_are_marked_at_their_times():
    marks = {own.get_label(): own.get_offsets()[:, 0] for own in plots.errors(crowded()).axes[0].collections}
    assert sorted(marks["jump"]) == [400, 500, 500]
    assert sorted(marks["break"]) == list(crowded().events.query("event == 'break'")["time"])


def test_a_process_page_has_its_turning_points_and_every_dendrite():
    run = crowded()
    figure = plots.process(run, "watch")
    peaks = next(line for line in panel(figure, "usage").lines if line.get_label() == "peak")
    assert list(peaks.get_xdata()) == list(run.events.query("process == 'watch' and event == 'peak'")["time"])
    assert 1.5 < np.mean(peaks.get_ydata()) < 3.5  # the curve peaks at 2.2 uses per time unit
    lines = np.array(panel(figure, "at the end").collections[0].get_segments())
    assert len(lines) == run.processes.set_index("process")["dendrites"]["watch"]
    assert (lines[:, 0, 0] < lines[:, 1, 0]).all()


def test_a_lane_shows_a_job_that_takes_no_time_and_stays_small():
    ax, span = Figure().add_subplot(), Span(crowded())
    instant = pd.DataFrame({"start": [100.0], "end": [100.0], "type": ["adjust"]})
    assert lane(ax, span, instant, "type", TYPE_COLOURS, (0, 1)) == ["adjust"]
    starts = np.random.default_rng(0).uniform(0, 800, 50_000)
    many = pd.DataFrame({"start": starts, "end": starts + 0.01, "type": ["adjust", "learn"] * 25_000})
    lane(ax, span, many, "type", TYPE_COLOURS, (0, 1))
    assert len(ax.collections[1].get_paths()) <= COLUMNS


def test_a_table_is_drawn_in_its_dates_and_units():
    figures = dict(plots.figures(dated()))
    ends = [f"{date:%Y-%m-%d %H}" for date in num2date(panel(figures["errors"], "level 2").get_xlim())]
    assert ends == ["2024-03-01 00", "2024-03-25 23"]
    truth, answer = (line.get_ydata() for line in figures["answers"].axes[0].lines)
    assert abs(np.nanmean(truth) - 500) < 30
    assert np.nanmean(abs(answer - truth)) < 30
    row = dated().processes.iloc[0]
    assert figures["last-value"].axes[0].patches[0].get_width() == row.raw_error / row.last_value_error


def test_evenly_spaced_rows_are_an_even_rate():
    assert panel(plots.utilisation(dated()), "level 2").lines[0].get_ydata() == pytest.approx(1, abs=0.1)


def test_a_network_without_dendrites_is_left_off_the_page():
    run = learnsim.simulate(small({"processes.p.network": "rote", "duration": 50}))
    assert plots.process(run, "p").axes[-1].get_title("left") == "waits"


def test_classes_get_a_table_of_confusion():
    x = np.random.default_rng(0).normal(size=300)
    run = learnsim.simulate(replay({"x": x, "y": np.where(x > 1, "$up$", "down")}, {"record.uses": True}))
    cloud = plots.answers(run).axes[1]
    shares = dict(zip(names(cloud), cloud.collections[0].get_array().sum(axis=0), strict=True))
    assert shares[r"\$up\$"] == pytest.approx(np.mean(x[-run.summary["scored"] :] > 1))


def test_the_errors_of_a_class_are_percentages_and_long_names_stay_distinct():
    run, row = classified(), classified().processes.iloc[0]
    figure = plots.errors(run)
    level, life = panel(figure, "level 2"), panel(plots.process(run, row.process), "error")
    assert level.get_title("right") == f"mean {100 * run.summary['weighted_error']:.1f}% wrong"
    assert life.get_title("left") == f"error: mean {100 * row.error:.1f}% wrong"
    assert [ax.yaxis.get_major_formatter()(0.25) for ax in (level, life)] == ["25%", "25%"]
    assert len(set(names(panel(figure, "by process")))) == 2


def test_a_figure_of_one_panel_draws_on_the_axes_that_it_is_given():
    before, figure = dict(mpl.rcParams), Figure()
    one, two, three = figure.subplots(3)
    drawn = (
        plots.timeline(crowded(), ax=one),
        plots.network(dated(), "p", ax=two),
        plots.last_value(dated(), ax=three),
    )
    assert drawn == (figure,) * 3
    assert names(one) == ["watch", "play[1]", "play[2]"]
    assert (figure.legends, figure.get_suptitle(), dict(mpl.rcParams)) == ([], "", before)


def test_names_stay_text():
    texts = set()
    for figure in (
        plots.errors(hostile(), by="goal"),
        plots.process(hostile(), HOSTILE[1]),
        plots.answers(hostile()),
    ):
        with mpl.rc_context({"svg.fonttype": "none"}):
            figure.savefig(svg := StringIO(), format="svg")
        texts |= set(ElementTree.fromstring(svg.getvalue()).itertext())
    assert {*HOSTILE, f"{HOSTILE[1]}, level 2", "../$\\frac{$ · importance · seed 1"} <= texts


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
@pytest.mark.parametrize(
    "make", [unused, lambda: learnsim.simulate(small({"entity.speed": float("inf"), "record.interval": 400}))]
)
def test_runs_with_little_in_them_are_drawn_without_complaint(make):
    figures = dict(plots.figures(run := make())) | dict(plots.figures(run, process="p"))
    assert len(figures) == 8
    for figure in figures.values():
        figure.savefig(BytesIO(), format="raw", dpi=30)


def test_many_processes_and_goals_keep_their_labels_apart_and_on_the_page():
    changes = {"sources.s.count": 300, "sources.s.jump_every": 60, "duration": 100, "policy.kind": "never"}
    run = learnsim.simulate(small(changes))
    for figure in (plots.timeline(run), plots.errors(run, by="goal"), plots.utilisation(run, by="goal")):
        figure.draw_without_rendering()
        assert len(figure.axes) <= 3
        assert figure.get_figheight() < 9
        assert figure.bbox_inches.padded(0.01).count_contains(figure.get_tightbbox().corners()) == 4
        for ax in figure.axes:
            boxes = [text.get_window_extent() for text in ax.get_yticklabels()]
            assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
