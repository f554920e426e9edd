"""Pursuits in the dispatcher alone, against queueing theory and beside jobs, whose task is their time."""

from math import exp, inf

import numpy as np
import pytest
import simpy

from learnsim.scheduling.dispatcher import Dispatcher
from learnsim.scheduling.job import BACKGROUND, FOREGROUND, Request
from learnsim.scheduling.pursuits import Pursuit


class Counter:
    def __init__(self, arrivals, learners=1, deadline=inf, preempt=True, patience=inf):
        self.env, self.deadline = simpy.Environment(), deadline
        self.answered, self.missed, self.stints = [], [], []
        self.patience, self.begin = lambda job: patience, lambda job: job.task
        self.hold = self.waited = lambda *_: None
        self.dispatcher = Dispatcher(self, ["p", "q"], learners, preempt)
        self.env.process(self.arrive(arrivals))
        self.env.run()

    def after(self, delay, act):
        def ring(_):
            act()
            self.dispatcher.dispatch(self.env.now)

        self.env.timeout(delay).callbacks.append(ring)

    def arrive(self, arrivals):
        for time, own in arrivals:
            yield self.env.timeout(max(0, time - self.env.now))
            if isinstance(own, Request):
                self.dispatcher.request(own, self.env.now)
            else:
                self.dispatcher.line.join(own)
                if self.deadline < inf:
                    self.after(self.deadline, lambda own=own: self.expire(own))
            self.dispatcher.dispatch(self.env.now)

    def expire(self, pursuit):
        if self.dispatcher.line.oldest(pursuit.goal) is pursuit:
            self.missed.append(self.dispatcher.line.take(pursuit.goal))

    def answer(self, pursuit):
        self.answered.append((pursuit, self.env.now))
        self.after(pursuit.takes, self.dispatcher.answered)

    def running(self, job):
        def finish(preemptions=job.preemptions):
            if job.preemptions == preemptions:
                self.dispatcher.end(job, self.env.now)

        self.after(job.remaining, finish)

    def ran(self, job, end):
        self.stints.append((job.since, end))

    @property
    def starts(self):
        return {pursuit.goal: time for pursuit, time in self.answered}


def pursuit(at, goal, takes, level=3, process="p"):
    return at, Pursuit(level, at, goal, (process,), takes)


def job(at, takes, ground, level=3, process="q"):
    return at, Request(process, takes, level, level, ground)


def poisson(rate, levels=(1,), count=40_000):
    """With exponential answering times of mean 1, and equally likely levels."""
    rng = np.random.default_rng(0)
    drawn = rng.exponential(1 / rate, count).cumsum(), rng.exponential(1, count), rng.choice(levels, count)
    return [pursuit(at, str(level), takes, int(level)) for at, takes, level in np.transpose(drawn).tolist()]


def test_waits_by_level_follow_cobhams_formula():
    answered = Counter(poisson(0.6, (1, 2, 3))).answered
    for level in 1, 2, 3:
        wait = np.mean([start - own.arrived for own, start in answered if own.level == level])
        assert wait == pytest.approx(0.6 / ((1 - 0.2 * (level - 1)) * (1 - 0.2 * level)), rel=0.1)


@pytest.mark.parametrize(("load", "deadline"), [(0.7, 2.0), (1.5, 1.0), (0.5, 0.0)])
def test_the_missed_share_follows_barrers_formula_for_a_fixed_patience(load, deadline):
    late = exp((load - 1) * deadline)
    expected = (1 - load) * load * late / (1 - load**2 * late)
    assert len(Counter(poisson(load), deadline=deadline).missed) / 40_000 == pytest.approx(expected, rel=0.05)


def test_pursuits_go_by_level_then_by_age_and_never_interrupt_one_another():
    arrivals = [
        pursuit(0, "first", 5, 5),
        pursuit(1, "old", 1),
        pursuit(2, "new", 1),
        pursuit(3, "top", 1, 1),
    ]
    assert Counter(arrivals).starts == {"first": 0, "top": 5, "old": 6, "new": 7}


@pytest.mark.parametrize("options", [{}, {"preempt": False}, {"patience": 0}])
def test_any_pursuit_preempts_any_background_job(options):
    counter = Counter([job(0, 10, BACKGROUND, 1), pursuit(4, "a", 3, 5), pursuit(5, "b", 1, 5)], **options)
    assert (counter.starts, counter.stints) == ({"a": 4, "b": 7}, [(0, 4), (8, 14)])


@pytest.mark.parametrize(("level", "preempt", "start"), [(2, True, 4), (2, False, 10), (3, True, 10)])
def test_only_a_more_important_pursuit_preempts_a_foreground_job(level, preempt, start):
    assert Counter([job(0, 10, FOREGROUND), pursuit(4, "a", 3, level)], preempt=preempt).starts["a"] == start


def test_a_foreground_job_waits_in_the_line_with_the_pursuits():
    waiting = [
        pursuit(1, "low", 1, 4),
        pursuit(2, "older", 1),
        job(3, 10, FOREGROUND),
        pursuit(4, "newer", 1),
    ]
    counter = Counter([pursuit(0, "first", 5), *waiting])
    assert (counter.starts, counter.stints) == ({"first": 0, "older": 5, "newer": 16, "low": 17}, [(6, 16)])


@pytest.mark.parametrize(("ground", "start"), [(FOREGROUND, 10), (BACKGROUND, 1)])
def test_a_process_does_not_answer_during_its_foreground_job_and_others_go_past(ground, start):
    arrivals = [job(0, 10, ground), pursuit(1, "own", 1, 1, "q"), pursuit(3, "other", 1, 5)]
    assert Counter(arrivals, learners=2).starts == {"own": start, "other": 3}
