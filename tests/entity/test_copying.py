"""A copy of a running entity ends as the original does."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest

from learnsim import Entity, simulate
from learnsim.plugins import POLICIES, Policy, Request, Task
from learnsim.results.log import Log
from learnsim.world import world
from small_worlds import replay, small

GOAL = {"record.uses": True, "goals.g": {"uses": 2, "lasts": 0.5}, "entity.speed": 2e4}


def table():
    chance = np.random.default_rng(0)
    return {"x": chance.choice(list("abc"), 600), "y": chance.normal(size=600).cumsum()}


def traced(folder):
    pd.DataFrame({"t": np.arange(0, 400, 10), "n": 7}).to_csv(folder / "calls.csv", index=False)
    usage = {"file": str(folder / "calls.csv"), "time": "t", "count": "n"}
    return small({"goals.g.usage": usage, "goals.g.shocks": [{"at": 150, "lasts": 99, "factor": 1.5}]})


WORLDS = {
    "function": lambda _: small(GOAL | {"sources.s": {"jump_every": 90, "feedback_delay": 5}}),
    "logic": lambda _: small(GOAL | {"sources.s": {"kind": "logic", "contexts": 2, "context_every": 70}}),
    "rows": lambda _: replay(table(), {"processes.p.lags": {"y": [1]}, "entity.retraining_takes": 9}),
    "a curve on a table": lambda _: replay(table(), {"duration": 400, "goals.g.usage": {"mean": 1}}),
    "a trace": traced,
    "a crowd": lambda _: small(GOAL | {"entity.answering_load": 1.5, "goals.g.deadline": 30}),
    "another network": lambda _: small({"processes.p.network": "rote", "duration": 200}),
}


@pytest.mark.parametrize("name", WORLDS)
@pytest.mark.parametrize("kind", POLICIES)
def test_a_copy_ends_with_the_tables_of_the_original(kind, name, tmp_path, monkeypatch):
    monkeypatch.setattr(world, "CHUNK_ROWS", 32)  # so that the copies must draw on
    scenario = WORLDS[name](tmp_path).with_({"policy.kind": kind})
    entity, whole = Entity(scenario), simulate(scenario)
    entity.step()
    entity.advance(0.4 * scenario.duration)
    copied = copy.deepcopy(entity)
    copied.advance(0.7 * scenario.duration)
    for own in pickle.loads(pickle.dumps(copied)), entity:
        run = own.result()
        for table in run.parts:
            assert getattr(run, table).equals(getattr(whole, table)), table


def test_a_copy_of_a_log_has_what_was_on_disk_and_goes_its_own_way():
    log = Log(part=4)
    log.extend(range(10))
    copied = copy.deepcopy(log)
    log.append(-1)
    assert [item for part in copied.parts() for item in part] == list(range(10))


def test_a_policy_can_change_nothing_through_its_views():
    class Meddler(Policy):
        def on_truths(self, process, truths):
            truths.errors[:] = 0
            process.started.clear()
            return [Request("p", Task("learn", ("rprop",)), 1, 1)]

        def hold(self, job, process):
            for view, name in (
                (job, "priority"),
                (process, "truths"),
                (self.entity, "now"),
                (job.task, "epochs"),
            ):
                with pytest.raises(AttributeError):
                    setattr(view, name, 0)
            with pytest.raises(TypeError):
                self.entity.processes["q"] = process
            with pytest.raises(ValueError, match="frozen"):
                process.settings.tolerance = 9

    run = simulate(small({"entity.speed": 1e3}), policy=Meddler())
    assert run.summary["weighted_error"] > 0.05
    assert (run.jobs.outcome != "unfinished").sum() > 1
