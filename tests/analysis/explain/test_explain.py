import re
from datetime import datetime
from math import nan
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import learnsim
from learnsim.learning.why import Why
from learnsim.scheduling.job import REASONS
from learnsim_analysis.explain import explain
from learnsim_analysis.explain.jobs import explain_job
from learnsim_analysis.text.scores import ErrorUnit
from learnsim_analysis.text.wording import Times, because
from sample_runs import classified, crowded, dated, unused
from small_worlds import small

TIMES, SPREADS = Times(100, "hour", None), ErrorUnit.SPREADS
JOB = {
    "job": 7, "type": "learn", "ground": "foreground", "level": 2, "requested": 10.0, "started": 13.0,
    "finished": 15.5, "why": "level 2 foreground: historical_adjust; surge and popular: learn",
    "preemptions": 1, "outcome": "met", "before": 0.5, "after": 0.2, "technique": "rprop",
    "tried": "by_signal rprop", "weights_changed": 49, "work": 12000.0,
}  # fmt: skip


def test_a_job_is_told_from_its_request_to_its_result():
    assert explain_job(SimpleNamespace(**JOB), {"in_use": 1, "no_capacity": 2.5}, TIMES, SPREADS) == [
        "Job 7 (learn, foreground, level 2) was requested at hour 10 and started at hour 13.",
        "A mismatch at level 2 asks for historical_adjust in the foreground.",
        "It rose a rung to learn, as usage had surged and the process was used more than most.",
        "It waited 3.5 hours in all: 2.5 hours because no learner was free "
        "and 1 hour because the process was in use.",
        "Something more urgent interrupted it once.",
        "It met its target at hour 15.5: the error on the new records went from 0.5 to 0.2.",
        "It used by_signal and rprop, of which rprop did most, took 12,000 units of work "
        "and changed 49 weights.",
    ]


@pytest.mark.parametrize(
    ("changes", "ending"),
    [
        ({"outcome": "unfinished", "finished": nan}, "The run ended before it could finish."),
        ({"outcome": "superseded", "started": nan}, "The policy withdrew it at hour 15.5."),
        ({"outcome": "superseded", "before": nan}, "cut it short at hour 15.5."),
        ({"outcome": "superseded"}, "left the network as it was."),
        ({"type": "probe"}, "left the network as it was."),
    ],
)
def test_a_job_that_changed_nothing_claims_nothing(changes, ending):
    assert explain_job(SimpleNamespace(**JOB | changes), {}, TIMES, SPREADS)[-1].endswith(ending)


def test_every_cause_and_reason_of_the_scheme_has_words_of_its_own():
    runs = [crowded(), *map(learnsim.simulate, ("xor", "unseen-context", "forgotten-skill"))]
    sentences = {
        sentence for run in runs for why in run.jobs["why"].unique() for sentence in Why.of(why).sentences()
    }
    assert len(sentences) > 20
    assert not [sentence for sentence in sentences if sentence.startswith("The policy's reason")]
    assert not [reason for reason in REASONS if reason in because(reason)]


def test_another_policy_is_quoted():
    run = learnsim.simulate(small({"policy": {"kind": "periodic", "every": 100}}))
    assert "The policy's reason: periodic." in " ".join(explain(run))
    assert Why.of("{0}: {x}").sentences() == ["The policy's reason: {0}: {x}."]


@settings(max_examples=15)
@given(st.floats(0, 800, exclude_max=True))
def test_what_it_says_at_a_time_is_what_the_live_entity_was_doing(time):
    entity = learnsim.Entity(crowded().info)
    entity.advance(time)
    for name, process in entity.scheduler.faces.items():
        told = "\n".join(explain(crowded(), name, time))
        jobs = [*process.started.values(), *process.waiting.values()]
        running = re.findall(r"had been running job (\d+)", told)
        waiting = re.findall(r"was waiting with job (\d+) .*, because (.*)\.", told)
        assert set(running) == {str(job.number) for job in jobs if job.reason is None}
        assert set(waiting) == {(str(job.number), because(job.reason)) for job in jobs if job.reason}
        assert ("neither learning nor waiting" in told) == (not jobs)


def test_at_the_end_an_unfinished_job_is_still_told():
    run = learnsim.simulate(small({"entity.speed": 1e-3}))
    assert "The run ended before it could finish." in " ".join(explain(run, at=400))


def test_a_whole_life_has_its_jobs_and_events():
    told, jobs = " ".join(explain(crowded(), "watch")), crowded().jobs.query("process == 'watch'")
    assert f"It started {jobs['started'].count()} jobs" in told
    assert re.search(r"At time 400 its world jumped.*At time 4\d\d[.\d]* it noticed a break", told, re.DOTALL)
    assert explain(unused())[0].startswith("p was never used.")


def test_every_error_of_a_class_is_a_share_of_wrong_answers():
    run, row = classified(), classified().processes.iloc[0]
    told = " ".join([*explain(run, row.process), *explain(run, row.process, 300)])
    assert f"Its mean error was {100 * row.error:.1f}% wrong" in told
    assert re.search(r"error rose from \d+% wrong to \d+% wrong", told)
    assert not re.findall(r"\b0\.\d+\b(?!%| days)", told)


def test_a_shock_lasts_for_a_time_with_a_unit():
    shock = {"at": 100, "lasts": 50, "factor": 3}
    run = learnsim.simulate(small({"goals.g.shocks": [shock], "time_unit": "day", "policy.kind": "never"}))
    assert "At day 100 a shock hit its usage (g × 3 for 50 days)." in " ".join(explain(run))


def test_a_table_with_dates_is_told_in_dates():
    told = explain(dated(), "p", "2024-03-03T12:00")
    assert told[0].startswith("At 2024-03-03 12:00, p was")
    assert told == explain(dated(), "p", 60) == explain(dated(), "p", datetime(2024, 3, 3, 12))
    assert told == explain(dated(), "p", "2024-03-03T14:00+02:00")
