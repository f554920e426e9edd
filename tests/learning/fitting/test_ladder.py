"""Each learning type reaches its own target, and each job is judged and charged as the model says."""

import numpy as np
import pytest

from learnsim.learning.result import Turn
from learnsim.learning.success import SuccessRates
from learnsim.learning.tasks import GRADIENT_RULES, PROPORTIONAL, TECHNIQUES
from learnsim.networks.rules.selective import (
    ALL_SHARE,
    AVERAGE,
    BIG,
    CHANGE_POOL,
    ONE_TAKES,
    REMOVE,
    SMALL,
    choose_move,
    pool_of,
)
from pupils import Pupil, opposite, total

SCHEME = ("equal", *PROPORTIONAL, "propagate", "selective", *GRADIENT_RULES)


@pytest.fixture
def novice():
    pupil = Pupil(forgets=False)
    pupil.serve(pupil.rows(total, 100))
    return pupil


def test_adjust_brings_the_newest_mismatch_within_tolerance():
    pupil = Pupil(network="perceptron", forgets=False).master(total)
    pupil.serve([*pupil.rows(lambda a, b: a + b + 1, 40), [0, 0, 1], [1, 1, 2]])
    assert pupil.errors()[-2] > 0.25 > pupil.errors()[-1]
    pupil.do("adjust", "equal")
    assert pupil.outcome == "met"
    assert pupil.errors()[-2] < 0.001


def test_an_adjust_that_spoils_the_newest_records_is_dropped():
    pupil = Pupil(forgets=False).master(total)
    network = pupil.knowledge.model
    pupil.serve([[1, 1, -5]])
    pupil.do("adjust", "equal")
    assert (pupil.outcome, pupil.knowledge.model) == ("failed", network)


def test_historical_adjust_counts_mismatches(novice):
    before = np.sum(novice.errors() > 0.25)
    result = novice.do("historical_adjust", "equal", "selective")
    assert result.before == before
    assert result.after == np.sum(novice.errors() > 0.25) < before / 2


def test_learn_is_judged_on_the_records_since_the_last_learn(novice):
    novice.do("learn")
    novice.serve(novice.rows(lambda a, b: a + b + 1, 130))
    before = novice.errors()
    result = novice.do("learn")
    assert result.before == pytest.approx(before[-130:].mean(), rel=1e-4)
    assert result.after == pytest.approx(novice.errors()[-130:].mean(), rel=1e-4)
    assert result.after < result.before


def test_learn_stops_at_the_older_records_average(novice):
    novice.serve(novice.rows(total, 100, noise=2))
    novice.do("learn", epochs=100)
    novice.serve(novice.rows(lambda a, b: a + b + 1.5, 50))
    older = novice.errors()[:-50].mean()
    result = novice.do("learn")
    assert result.turns[0].target == pytest.approx(older, rel=1e-4)
    assert older > 0.25


def test_historical_learn_stops_once_the_error_is_halved(novice):
    before = novice.errors().mean()
    novice.do("historical_learn")
    assert novice.outcome == "met"
    assert before / 4 < novice.errors().mean() <= before / 2


def test_certainty_tries_every_technique_and_goes_on_to_its_target(novice):
    result = novice.do("certainty", "selective", "backprop", "rprop", epochs=8)
    assert [turn.technique for turn in result.turns[:3]] == ["selective", "backprop", "rprop"]
    assert len(result.turns) > 3
    assert novice.outcome == "met"
    assert novice.errors().mean() <= 0.1


@pytest.mark.parametrize("technique", SCHEME)
def test_each_technique_lowers_the_error_in_its_own_way(novice, technique):
    before = novice.errors().mean()
    others = (novice.compute("historical_learn", other).result for other in SCHEME if other != technique)
    theirs = [other.after for other in others]
    result = novice.do("historical_learn", technique)
    assert technique in TECHNIQUES
    assert novice.errors().mean() == pytest.approx(result.after, rel=1e-4)
    assert result.after < 0.95 * before
    assert result.after not in theirs


@pytest.mark.parametrize(("technique", "reaches_hidden"), [("by_signal", False), ("propagate", True)])
def test_only_propagate_shares_with_hidden_neurons(novice, technique, reaches_hidden):
    changed, _ = novice.do("historical_learn", technique).change
    assert (changed > 9) == reaches_hidden


def test_a_dendrite_that_selective_sets_to_zero_is_removed():
    pupil = Pupil(forgets=False).master(total)
    before = len(pupil.knowledge.model.weights)
    pupil.serve(pupil.rows(lambda a, b: 0.8 * (a + b), 256))
    for _ in range(10):
        pupil.do("historical_learn", "selective")
    network = pupil.knowledge.model
    assert len(network.weights) < before
    assert np.sum(network.graph.sources == 0) == 9


def test_a_retraining_is_charged_for_all_its_epochs(novice):
    dendrites, records, columns = 33, 100, 3
    work = novice.compute("historical_learn", retraining=True, epochs=50).work
    assert work == dendrites * records * (3 * 50 + 1) + records * columns + dendrites


def test_decay_keeps_weights_small(novice):
    free, held = (
        novice.compute("historical_learn", retraining=True, epochs=300, decay=own) for own in (0, 3)
    )
    assert np.sum(held.result.model.weights**2) < 0.6 * np.sum(free.result.model.weights**2)


def test_a_job_tries_at_most_three_techniques():
    pupil = Pupil(forgets=False).master(total)
    result = pupil.do("historical_learn", "equal", *PROPORTIONAL, "propagate")
    assert [turn.technique for turn in result.turns] == ["equal", "by_signal", "by_weight"]


def test_a_gradient_rule_that_gains_has_the_last_turn(novice):
    result = novice.do("historical_learn", "backprop", "rprop", epochs=1)
    assert (result.tried, result.met) == ("backprop", False)


def test_techniques_go_by_their_rate_of_success_for_that_type():
    rates = SuccessRates()
    rates.note("learn", [Turn("a", 1, 0.9, 0.5), Turn("b", 1, 0.6, 0.5)])
    assert rates.ranked("learn", "abc") == ["c", "b", "a"]
    assert rates.ranked("adjust", "abc") == ["a", "b", "c"]


def test_a_technique_that_failed_goes_last_next_time(novice):
    firsts = [novice.do("historical_learn", "selective", "rprop", epochs=1).turns[0].technique for _ in "ab"]
    assert firsts == ["selective", "rprop"]


@pytest.mark.parametrize(
    ("delta", "alternative", "move"),
    [
        (0.7, False, (ONE_TAKES, SMALL)),
        (-0.7, False, (ONE_TAKES, BIG)),
        (0.7, True, (ALL_SHARE, BIG)),
        (0.3, False, (ALL_SHARE, SMALL)),
        (-0.3, False, (REMOVE, AVERAGE)),
        (0.5, False, (CHANGE_POOL, AVERAGE)),
        (0.5, True, (ALL_SHARE, AVERAGE)),
    ],
)
def test_selective_picks_its_move_by_the_size_of_the_change(delta, alternative, move):
    assert choose_move(delta, 1, alternative, 0.6) == choose_move(-2 * delta, -2, alternative, 0.6) == move
    assert [pool_of(weight, 2) for weight in (0.4, -0.6, 1.4, -1.5)] == [SMALL, AVERAGE, AVERAGE, BIG]


def test_nothing_changes_until_a_job_is_committed(novice):
    errors = novice.errors().copy()
    draft = novice.compute("certainty")
    assert np.array_equal(novice.errors(), errors)
    novice.trainer.commit(draft)
    assert novice.errors().mean() < errors.mean()


def test_of_two_jobs_under_way_the_better_network_stays(novice):
    rough, fine = novice.compute("historical_learn"), novice.compute("certainty")
    assert [novice.trainer.commit(draft) for draft in (rough, fine, rough)] == ["met", "met", "superseded"]


def test_a_break_supersedes_a_job():
    pupil = Pupil().master(total)
    draft = pupil.compute("historical_learn")
    pupil.serve(pupil.rows(opposite, 16))
    assert pupil.trainer.commit(draft) == "superseded"
