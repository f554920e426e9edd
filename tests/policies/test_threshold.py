"""Retraining at once or off peak, in the shipped scenario that is about it."""

import numpy as np

from learnsim import load, simulate
from learnsim.testing import check_policy


def test_off_peak_retrains_at_night_and_misses_fewer_deadlines():
    at_once, at_night = (simulate(load("rush-hour", {"policy.off_peak": share})) for share in (1, 0.25))
    by_day = [
        np.mean(abs(run.jobs.query("started > 48").started % 24 - 12) < 7) for run in (at_once, at_night)
    ]
    assert by_day[0] > 0.3
    assert by_day[1] == 0
    assert set(at_night.jobs.ground) == {"foreground"}
    assert at_night.summary["postponed"]["peak_load"] > 0 == at_once.summary["postponed"]["peak_load"]
    assert at_night.summary["missed"] < at_once.summary["missed"] / 2
    assert at_night.summary["weighted_error"] < at_once.summary["weighted_error"]


def test_where_answering_is_free_no_time_is_a_peak():
    plain, off_peak = (
        simulate(load("rush-hour", {"entity.answering_load": 0, "duration": 100, "policy.off_peak": share}))
        for share in (1, 0.25)
    )
    assert plain.jobs.equals(off_peak.jobs)


def test_it_keeps_the_contract_with_both_options():
    check_policy("threshold", ground="foreground", off_peak=0.25)
