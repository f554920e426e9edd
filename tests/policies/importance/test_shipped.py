"""The scheme in whole runs."""

import pandas as pd
import pytest

from learnsim import InputError, load, simulate
from learnsim.learning.tasks import GRADIENT_RULES, LADDER, PROPORTIONAL
from learnsim.scheduling.job import REASONS

MECHANISMS = "corrected-mistake hidden-cause unseen-context xor surge forgotten-skill linked overload forager"


@pytest.fixture(scope="module")
def runs():
    return {name: simulate(name) for name in MECHANISMS.split()}


def test_every_part_of_the_scheme_occurs_in_a_shipped_scenario(runs):
    jobs, waits, events = (
        pd.concat(getattr(run, table) for run in runs.values())
        for table in ("jobs", "postponements", "events")
    )
    jobs = jobs[jobs.started.notna()]
    steps = jobs.why.str.split("; ").explode().str.split(": ").str[0].str.split(" and ").explode()
    assert set(jobs.type) == {*LADDER, "rewire"}
    assert set(jobs.technique) >= {"equal", *PROPORTIONAL, "propagate", "selective", *GRADIENT_RULES}
    assert set(jobs.outcome) == {"met", "improved", "failed", "superseded", "unfinished"}
    assert set(waits.reason) == set(REASONS) - {"peak_load"}  # that one is `threshold`'s
    assert set(steps) >= {"surge", "popular", "rising", "in use", "unneeded", "alternation", "target missed"}
    assert set(steps) >= {
        "untried",
        "never served",
        "requests rising",
        "above average",
        "short runs",
        "unstable",
    }
    assert set(events.event) >= {
        "break",
        "false_break",
        "switch",
        "alternation",
        "surge",
        "slump",
        "peak",
        "trough",
    }
    assert set(events.event) >= {"signal", "context_neuron", "hidden_neuron", "jump", "shock"}


def test_forgetting_corrects_a_mistake_sooner(runs):
    lingering = simulate(load("corrected-mistake", {"entity.forget_on_break": False}))
    wrong = [
        run.usage.query("time >= 500").mismatches.sum() for run in (runs["corrected-mistake"], lingering)
    ]
    assert wrong[0] < wrong[1] / 3


@pytest.mark.parametrize(("rule", "types"), [("none", set()), ("adjust", {"adjust"}), ("all", {"learn"})])
def test_while_in_use_names_what_may_start(rule, types):
    always = {"goals.behave.lasts": 30, "entity.while_in_use": rule, "policy.history": False, "duration": 200}
    jobs = simulate(load("corrected-mistake", always | {"policy.utilisation": False})).jobs
    assert set(jobs.query("started > 0").type) == types


@pytest.mark.parametrize("policy", [{"retrain_only": True, "rule": "kalman"}, {"techniques": ["rprop"]}])
def test_neurons_without_a_slope_need_another_technique(policy):
    with pytest.raises(InputError, match="slope"):
        load("surge", {"policy": policy, "processes.bail.activation": "step"})


def test_a_linked_process_is_used_in_the_same_pursuits_and_reads_the_answer(runs):
    processes = runs["linked"].processes.set_index("process")
    assert processes.uses["aim"] == processes.uses["judge_range"] > 0
    copying = {"processes.aim": {"inputs": ["judge_range.y1"], "outputs": ["y1"], "candidates": []}}
    steady = {"sources.field.jump_every": None, "record.score_from": 1000, "duration": 2000}
    assert simulate(load("linked", copying | steady)).processes.error.max() < 0.2


def test_importance_has_under_a_third_of_the_error_of_never(benchmark_scenarios):
    scenario = load(benchmark_scenarios / "levels.toml")
    ours, never = (simulate(scenario.with_({"policy.kind": kind})) for kind in ("importance", "never"))
    assert ours.summary["weighted_error"] < never.summary["weighted_error"] / 3
