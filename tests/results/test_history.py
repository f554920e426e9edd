"""The course of a run, against its own tables."""

import numpy as np
import pytest

from learnsim import Entity
from learnsim.results.history import SERIES, history
from learnsim.scheduling.load import PARTS
from small_worlds import small

CROWD = {
    "duration": 432,
    "record.interval": 4,
    "entity": {"answering_load": 0.7, "speed": 2e4, "learners": 2},
}
CROWD |= {"goals.g": {"deadline": 3, "usage": {"mean": 1, "amplitude": 0.8, "period": 96}}}


def courses(scenario):
    entity = Entity(scenario)
    run, (_, *rows) = entity.result(), history(entity.recorder)
    return run, *(
        {series: row[part] for series, row in zip(SERIES, rows, strict=True)}
        for part in (slice(-PARTS), slice(-PARTS, None))
    )


def test_it_agrees_with_the_tables_in_time_and_folded():
    run, steps, phases = courses(small(CROWD))
    capacity, pursuits = run.capacity, run.pursuits
    columns = {("learners", own): own for own in ("answering", "foreground", "background")} | {
        ("queue", "jobs"): "waiting"
    }
    for series, column in columns.items():
        assert steps[series] == pytest.approx(capacity[column].to_numpy(), abs=1e-9)
        assert phases[series] == pytest.approx(
            capacity[column].groupby(capacity.time % 96).mean().to_numpy(), abs=1e-9
        )
    for reason, own in run.postponements.groupby("reason"):
        assert 4 * steps["waits", reason].sum() == pytest.approx((own.end - own.start).sum())
    for (ground, type), own in run.stints.groupby(["ground", "type"]):
        assert 8 * steps[ground, type].sum() == pytest.approx((own.end - own.start).sum())
    assert 4 * steps["queue", "pursuits"].sum() == pytest.approx((pursuits.start - pursuits.arrived).sum())
    missed = (pursuits.outcome == "missed").groupby(pursuits.arrived % 96 // 4).mean()
    assert phases["pursuits", "missed"][missed.index.astype(int)] == pytest.approx(missed.to_numpy())
    uses = run.goals.uses.groupby(run.goals.time % 96).mean() / 4
    assert phases["uses", "2"] == pytest.approx(uses.to_numpy())


def test_what_was_recorded_too_coarsely_is_not_folded():
    _, _, phases = courses(small(CROWD | {"record.interval": 50}))
    assert np.isnan(phases["uses", "2"]).all()
    assert np.isfinite(phases["learners", "answering"]).all()
    assert np.isnan(list(courses(small())[2].values())).all()
