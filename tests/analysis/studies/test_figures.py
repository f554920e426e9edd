from io import BytesIO

import numpy as np
import pytest
from matplotlib.figure import Figure

from learnsim import InputError
from learnsim_analysis.plots import sweeps as plots
from learnsim_analysis.studies import compare, sweep

SPEEDS = {"entity.speed": [1e5, 1e3, 1e4]}
RANGES = {key: {"from": 1, "to": 9} for key in ("entity.overhead", "policy.rest", "policy.epochs")}
HISTORIES = ["utilisation", "learning-types", "errors", "postponements"]


def swept(vary, **more):
    return sweep("tiny.toml", vary, **{"replicates": 2, "jobs": 0} | more)


@pytest.mark.parametrize(
    ("study", "names"),
    [
        (lambda: swept({}, replicates=1), ["means", "levels", *HISTORIES]),
        (lambda: swept({"entity.speed": [0.5, np.inf]}), ["lines", "differences", "levels", *HISTORIES]),
        (lambda: swept(dict(list(RANGES.items())[:2]), design="latin", samples=3), ["heat-map"]),
        (lambda: swept(RANGES, design="sobol", samples=32, replicates=1), ["sensitivity", "effects"]),
        (lambda: swept(RANGES, design="sobol", samples=4), ["effects"]),
        (lambda: swept({"record.score_from": [59.999]}, overrides={"processes.p.warmup": 999}), []),
        (
            lambda: compare("tiny.toml", {"$x^$": "never", "_b": "periodic"}, replicates=2, jobs=0),
            ["means", "differences", "levels", "frontier", *HISTORIES],
        ),
    ],
)
def test_figures_are_chosen_from_the_design(study, names):
    figures = dict(plots.figures(study()))
    assert list(figures) == names
    for figure in figures.values():
        figure.savefig(BytesIO(), format="svg")


def test_lines_and_bands_are_the_means_and_their_intervals():
    result, ax = swept(SPEEDS), Figure().subplots()
    assert plots.lines(result, "work", ax=ax) is ax.figure
    means = result.means("work").sort_values("entity.speed")
    np.testing.assert_array_equal(ax.lines[0].get_xydata(), means[["entity.speed", "mean"]])
    assert set(ax.collections[0].get_paths()[0].vertices[:, 1]) == {*means["low"], *means["high"]}
    assert ax.get_xscale() == "log"


def test_a_history_joins_every_mean_within_its_stretch():
    result, ax = swept({}, overrides={"record.interval": 0.5}), Figure().subplots()
    rows = result.histories.query("measure == 'error' and series == '2' and 20 <= time <= 50")
    assert rows["mean"].isna().any()
    plots.errors(result, start=20, end=50, ax=ax)
    assert list(ax.lines[-1].get_xdata()) == list(rows.dropna(subset="mean")["time"])


def test_histories_show_each_ground_on_its_own_scale_and_fold_on_the_cycle():
    usage = {"mean": 0.5, "amplitude": 0.4, "period": 20}
    keys = {"entity.answering_load": 0.7, "goals.*.deadline": 1, "goals.*.usage": usage, "record.interval": 1}
    result = swept({"entity.learners": [1, 2, 3]}, overrides=keys | {"goals.g.importance": 1})
    figures = dict(plots.figures(result))
    lanes = {
        name: [own.get_text().split(",")[0] for own in figures[name].axes[0].get_yticklabels()]
        for name in figures
    }
    assert {"missed", "late", "answering", "foreground"} < set(lanes["utilisation-cycle"])
    assert {"all pursuits", "all jobs", "no_capacity"} < set(lanes["postponements-cycle"])
    floor = lanes["learning-types"].index("foreground adjust")
    assert (
        max(ax.lines[2 * floor + 1].get_ydata().max() for ax in figures["learning-types"].axes) > floor + 0.6
    )
    assert figures["utilisation-cycle"].axes[0].get_xlim() == pytest.approx((20 / 48, 20 - 20 / 48))
    with pytest.raises(InputError, match="no usage cycle"):
        plots.errors(swept({}), folded=True)


def test_long_titles_stay_within_their_panels():
    figure = plots.learning_types(
        swept({}, cases={f"{own} {'a long name ' * 3}": {"entity.speed": own} for own in (1e3, 1e4, 1e5)})
    )
    figure.draw_without_rendering()
    for ax in figure.axes:
        (title,) = (
            own for own in ax.get_children() if getattr(own, "get_text", str)() == ax.get_title("left")
        )
        assert title.get_window_extent().x1 <= ax.get_window_extent().x1


def test_plot_takes_a_stretch_of_a_sweep(cli):
    swept({}, out="out")
    assert len(cli("plot", "out", "--from", 20, "--format", "svg").out.split()) == len(HISTORIES)
    assert "histories go from 5 to 55" in cli("plot", "out", "--from", 70).err
    assert "plain numbers" in cli("plot", "out", "--to", "noon").err


def test_a_heat_map_puts_each_mean_under_its_values():
    result, ax = swept(SPEEDS | {"processes.p.hidden": [[4], [2, 2]]}), Figure().subplots()
    plots.heat_map(result, ax=ax)
    across, up = ([tick.get_text() for tick in own] for own in (ax.get_xticklabels(), ax.get_yticklabels()))
    for speed, hidden, mean in result.means().iloc[:, 1:4].to_numpy():
        assert ax.images[0].get_array()[up.index(hidden), across.index(f"{speed:g}")] == mean


def test_ax_takes_one_case_or_point():
    result = compare("tiny.toml", ["never", "periodic"], cases={"a": {}, "b": {"duration": 90}}, jobs=0)
    with pytest.raises(InputError, match="2 panels"):
        plots.frontier(result, ax=Figure().subplots())
    with pytest.raises(InputError, match="no case 'c'"):
        plots.frontier(result, case="c")
    first, second = Figure().subplots(2)
    plots.frontier(result, case="b", ax=first)
    assert [text.get_text() for text in first.get_legend().texts] == ["frontier", "never", "periodic"]
    assert first.lines[-1].get_ydata() == result.table["weighted_error"][3]
    plots.utilisation(result, point=3, ax=second)
    assert [tick.get_text().split(",")[0] for tick in second.get_yticklabels()] == [
        "background",
        "level 4",
        "level 2",
    ]


def test_a_sweep_shows_itself_in_a_notebook():
    result = swept(SPEEDS, cases={"<script>": {}})
    shown = result._repr_html_()
    assert "&lt;script&gt;" in shown
    assert f"{result.table['weighted_error'][2]:.4g}" in shown


@pytest.mark.parametrize(
    ("overrides", "time", "rate"),
    [({}, "time", "uses per time unit"), ({"time_unit": "day"}, "time (days)", "uses per day")],
)
def test_histories_give_the_unit_of_time(overrides, time, rate):
    figure = plots.utilisation(swept({}, overrides=overrides))
    assert (figure.axes[0].get_xlabel(), figure.get_supylabel().split(";")[0]) == (time, rate)


def test_settings_that_differ_in_a_late_digit_stay_distinct(cli):
    close = [123456.789012341, 123456.789012342]
    printed = cli(
        "sweep",
        "tiny.toml",
        "--replicates=1",
        "--jobs=0",
        "--no-plots",
        "--vary",
        f"entity.speed={close[0]},{close[1]}",
    ).out
    assert [line.split()[0] for line in printed.splitlines() if line.startswith("1234")] == list(
        map(str, close)
    )
    panels = plots.levels(swept({"policy.epochs": [1, 2, 3], "entity.speed": close})).axes
    assert len({ax.get_title("left") for ax in panels}) == 2
