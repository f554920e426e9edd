import threading

import pytest

import learnsim
from learnsim_analysis.live.controls import Launch
from learnsim_analysis.live.player import Player


@pytest.fixture
def player():
    return Player(Launch(learnsim.load("xor"), "xor", {}), lambda: None)


def played(player):
    """The thread that plays."""
    before = set(threading.enumerate())
    player.play()
    (thread,) = set(threading.enumerate()) - before
    return thread


@pytest.mark.parametrize("stop", [Player.reset, lambda player: player.change(policy="never")])
def test_a_step_under_way_cannot_move_the_next_run(player, stop):
    entered, leave, step = threading.Event(), threading.Event(), player.entity.step
    player.entity.step = lambda: (entered.set(), leave.wait(), step())
    player.stride, old = 5, player.entity
    thread = played(player)
    assert entered.wait(60)
    stop(player)
    leave.set()
    thread.join(120)
    assert (thread.is_alive(), player.playing) == (False, False)
    assert (old.now, player.entity.now) == (old.spec.record.interval, 0)


def test_a_refused_policy_leaves_no_run_until_it_is_corrected(player):
    player.change(policy="nonesuch")
    player.play()
    assert (player.entity, player.playing, "nonesuch" in player.fault) == (None, False, True)
    player.change(policy="importance")
    assert (player.entity.now, player.fault) == (0, "")


def test_a_run_that_fails_stops_and_says_why(player):
    player.entity.step = lambda: 1 / 0
    played(player).join(60)
    assert (player.playing, player.fault) == (False, "The run failed: division by zero")


def test_play_ends_with_the_run_and_then_starts_it_again(player):
    player.stride, first = 10_000, player.entity
    played(player).join(120)
    assert (player.playing, first.now) == (False, 1500)
    played(player).join(120)
    assert player.entity is not first
    assert player.entity.weighted_error == first.weighted_error
