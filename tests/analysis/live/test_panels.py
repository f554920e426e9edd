import pandas as pd

import learnsim
from learnsim_analysis.live.controls import speeds
from learnsim_analysis.live.panels import panels
from learnsim_analysis.live.watched import MOST_ROWS, Watched
from small_worlds import replay


def test_watching_changes_no_table(odd_scenario):
    base = learnsim.load(odd_scenario)
    entity = Watched(base, "")
    while entity.running:
        entity.step()
        panels(entity)
    watched, plain = entity.result(), learnsim.simulate(base)
    for name in plain.parts:
        pd.testing.assert_frame_equal(getattr(watched, name), getattr(plain, name))


def test_a_crowd_is_cut_short_and_says_so(odd_scenario):
    base = learnsim.load(odd_scenario, {"sources.world.count": 20, "entity.speed": float("inf")})
    entity = Watched(base, "")
    entity.step()
    assert f"and {100 - MOST_ROWS} more processes" in panels(entity)
    assert len(speeds(base)) > 2


def test_a_dated_class_is_shown_in_dates_and_as_the_share_wrong():
    columns = {"when": pd.date_range("2024-03-01", periods=60), "x": [1, 2, 3] * 20, "y": list("aab") * 20}
    entity = Watched(
        replay(columns, {"sources.s.time": "when", "record.interval": 24 * 20, "processes.p.warmup": 0}), ""
    )
    entity.step()
    shown = panels(entity)
    assert ">2024-03-21 00:00<" in shown
    assert "until 2024-04-29 00:00" in shown
    for error in (entity.weighted_error, entity.processes["p"].error):
        assert f">{100 * error:.1f}% wrong<" in shown


def test_a_model_is_shown_by_its_metric_retrainings_and_cost():
    more = {
        "processes.p": {"model": "ridge", "retraining_takes": 2},
        "record.metric": "rmse",
        "entity.price": 7,
    }
    base = replay({"x": [1, 2, 3] * 30, "y": range(90)}, more | {"policy": {"kind": "periodic", "every": 25}})
    entity = Watched(base, "")
    while entity.running:
        entity.step()
    shown, summary = panels(entity), learnsim.simulate(base).summary
    for words in (
        "root mean squared error",
        f">{summary['score']:.4g}<",
        "retrainings",
        f">{summary['cost']:g}<",
    ):
        assert words in shown
    assert len(speeds(base)) == 1
    card = base._repr_html_()
    assert "<td>ridge</td>" in card
    assert "dendrites" not in card
    assert "speed" not in card
