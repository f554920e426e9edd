"""The policy at a desk, with made-up views in place of an entity."""

from types import SimpleNamespace

import pytest

from learnsim.learning.settings import LearningSettings
from learnsim.policies.importance.levels import WIDEN, techniques_for
from learnsim.policies.importance.policy import Importance
from learnsim.policies.importance.settings import ImportanceSettings
from learnsim.policies.importance.utilisation import Triggers
from learnsim.scheduling.job import Hold, Job
from learnsim.scheduling.views import Ended, Truths


def view(name, link):
    return SimpleNamespace(
        name=name, links=(link,), settings=LearningSettings(), truths=100, records=100, average_spreads=0.3,
        dendrites=50, hidden_neurons=8, switched=False, in_use=False, unused_since=0, mean_gap=10,
        waiting={}, started={}, written=100,
    )  # fmt: skip


class Desk:
    def __init__(self, **settings):
        self.process, self.other = view("p", "q"), view("q", "p")
        self.policy = Importance(ImportanceSettings(**{"history": False} | settings))
        self.policy.entity = self.entity = SimpleNamespace(
            now=100,
            processes={"p": self.process, "q": self.other},
            settings=SimpleNamespace(while_in_use="adjust"),
        )
        self.policy.on_start()
        self.notes = self.policy.notes["p"]

    def mismatch(self, level, count=1):
        """The jobs that it asks for: foreground, then background."""
        requests = self.policy.on_truths(self.process, Truths(level, 1, count, None, ""))
        return [Job(0, request, 0) for request in requests]

    def end(self, job, outcome="met", error=0.1):
        requests = self.policy.on_job_end(self.process, job, Ended(outcome, 1, 1, 1, error))
        return next((Job(0, request, 0) for request in requests), None)

    def plan(self, job, outcome="met", error=0.1):
        types = []
        while job:
            types.append(job.task.type + " when idle" * job.idle_only)
            job = self.end(job, outcome, error)
        return types

    def reason(self, job):
        hold = self.policy.hold(job, self.process)
        return hold and hold.reason


@pytest.mark.parametrize(
    ("level", "foreground", "plan"),
    [
        (1, "adjust", ["learn", "certainty when idle"]),
        (2, "historical_adjust", ["learn"]),
        (3, "learn", ["historical_learn"]),
        (4, "historical_learn", [WIDEN, "historical_learn"]),
        (5, "historical_learn", [WIDEN, "historical_learn", "certainty"]),
    ],
)
def test_a_mismatch_asks_for_its_levels_row(level, foreground, plan):
    desk = Desk()
    assert desk.mismatch(level, count=0) == []
    front, back = desk.mismatch(level)
    assert (front.ground, front.task.type, front.priority) == ("foreground", foreground, level)
    assert desk.plan(back) == plan


def test_a_row_can_be_replaced():
    desk = Desk(levels={"2": {"foreground": "none", "background": ["certainty", "rewire when idle"]}})
    (back,) = desk.mismatch(2)
    assert desk.plan(back) == ["certainty", "rewire when idle"]


@pytest.mark.parametrize(("error", "plan"), [(0.3, ["learn", WIDEN]), (0.2, ["learn"])])
def test_widening_is_needed_when_the_main_step_misses_above_tolerance(error, plan):
    desk = Desk()
    assert desk.plan(desk.mismatch(2)[1], "improved", error) == plan


def test_an_alternation_needs_widening_at_any_level():
    desk = Desk()
    _, request = desk.policy.on_contradiction(desk.process, "alternation", 1)
    assert desk.plan(Job(0, request, 0)) == ["learn", WIDEN, "certainty when idle"]


@pytest.mark.parametrize("grown", [{"dendrites": 100}, {"hidden_neurons": 32}])
def test_rewire_follows_a_widening_that_doubles_or_fills_the_network(grown):
    desk = Desk()
    _, back = desk.mismatch(4)
    vars(desk.process).update(grown)
    assert desk.plan(back) == [WIDEN, "historical_learn", "rewire when idle"]


def test_a_more_important_request_replaces_the_plan_and_another_comes_next():
    desk = Desk()
    desk.mismatch(4)
    _, back = desk.mismatch(2)
    assert [job.ground for job in desk.mismatch(3)] == ["foreground"]
    assert desk.plan(back) == ["learn", "historical_learn"]


def test_a_break_ends_the_plan():
    desk = Desk()
    desk.end(desk.mismatch(5)[1])
    _, request = desk.policy.on_contradiction(desk.process, "break", 5)
    assert request.task.type == WIDEN


def test_a_job_may_use_what_its_type_or_its_level_allows():
    assert techniques_for(1, "adjust", None) == ("equal",)
    assert techniques_for(1, "historical_adjust", None) == ("equal", "selective")
    assert techniques_for(1, "learn", None)[-1] == "equal"
    assert "selective" not in techniques_for(2, "learn", None)
    assert techniques_for(3, "learn", None)[-1] == "selective"
    assert techniques_for(3, "learn", ("rprop",)) == ("rprop",)


def test_triggers_raise_the_type_by_one_rung_however_many_hold():
    desk = Desk()
    desk.notes.triggers = Triggers(("surge", "popular", "rising"), -1)
    front, back = desk.mismatch(3)
    assert str(front.task.why) == "level 3 foreground: learn; surge and popular and rising: historical_learn"
    assert (front.priority, front.level) == (2, 3)
    assert desk.plan(back) == [WIDEN, "historical_learn"]
    assert desk.mismatch(5)[0].task.type == "historical_learn"


def test_the_walk_changes_the_type_and_says_why():
    desk = Desk(history=True)
    desk.policy.on_truths(desk.process, Truths(1, 100, 0, None, "historical_adjust"))
    desk.policy.on_truths(desk.process, Truths(1, 100, 50, None, "adjust"))
    why = str(desk.mismatch(1)[0].task.why)
    assert why == "level 1 foreground: adjust; above average: historical_adjust"


def test_all_but_adjust_wait_for_enough_records():
    desk = Desk()
    desk.process.records = 15
    assert [desk.reason(job) for job in desk.mismatch(1)] == [None, "too_few_records"]


def test_background_waits_until_its_process_has_rested():
    desk = Desk()
    desk.process.unused_since = 98
    front, back = desk.mismatch(3)
    assert [desk.policy.hold(job, desk.process) for job in (front, back)] == [None, Hold("not_rested", 103)]
    desk.entity.now = 103
    assert desk.reason(back) is None


@pytest.mark.parametrize(("level", "reason"), [(1, None), (3, "unneeded")])
def test_a_process_that_is_hardly_used_only_adjusts(level, reason):
    desk = Desk()
    desk.notes.triggers = Triggers(unneeded=True)
    front, back = desk.mismatch(level)
    assert (desk.policy.task(front, desk.process).type, desk.reason(back)) == ("adjust", reason)


@pytest.mark.parametrize(
    ("error", "level", "waits_for", "reason"),
    [
        (1.0, 3, None, "linked_error"),
        (1.0, 2, "no_capacity", "linked_error"),
        (0.8, 3, None, None),
        (1.0, 4, None, None),
        (1.0, 3, "in_use", None),
    ],
)
def test_a_job_waits_while_a_much_worse_linked_process_is_mended(error, level, waits_for, reason):
    desk = Desk()
    desk.other.average_spreads = error
    desk.other.waiting["foreground"] = SimpleNamespace(level=level, reason=waits_for)
    assert desk.reason(desk.mismatch(3)[0]) == reason


def test_that_hold_stands_until_an_error_has_moved_enough():
    desk = Desk()
    desk.other.started["foreground"] = SimpleNamespace(level=3, reason=None)
    job, reasons = desk.mismatch(3)[0], []
    for desk.other.average_spreads in 0.92, 0.86, 0.8:
        reasons.append(desk.reason(job))
    assert reasons == ["linked_error", "linked_error", None]


@pytest.mark.parametrize(("level", "at", "longest"), [(3, 0, 256), (4, 1, 2048)])
def test_a_type_that_fails_waits_for_twice_as_many_truths_each_time(level, at, longest):
    desk, waits = Desk(), []
    job = desk.mismatch(level)[at]
    for _ in range(12):
        desk.end(job, "failed")
        since = desk.process.truths
        while desk.reason(job) == "backing_off":
            desk.process.truths += 1
        waits.append(desk.process.truths - since)
    assert waits == [min(2**failures, longest) for failures in range(1, 13)]


def test_a_plan_goes_past_a_widening_that_is_backing_off():
    desk = Desk()
    desk.plan(desk.end(desk.mismatch(5)[1], "failed"))
    assert desk.plan(desk.mismatch(5)[1]) == ["historical_learn", "certainty"]


def test_a_success_or_a_break_ends_the_backing_off():
    desk = Desk()
    job = desk.mismatch(3)[0]
    for mend in (
        lambda: desk.end(job, "improved"),
        lambda: desk.policy.on_contradiction(desk.process, "break", 3),
    ):
        desk.end(job, "failed")
        assert desk.reason(job) == "backing_off"
        mend()
        assert desk.reason(job) is None


def test_postponement_can_be_switched_off():
    desk = Desk(postponement=False)
    desk.process.records, desk.process.unused_since = 1, 100
    assert [desk.reason(job) for job in desk.mismatch(3)] == [None, None]
