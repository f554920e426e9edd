import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnsim.learning.records.columns import ERROR_MADE, TIME
from pupils import Pupil, total


def test_an_error_is_counted_in_spreads_of_what_has_arrived():
    pupil = Pupil().master(total)
    seen, row = pupil.knowledge.records[:, 2].copy(), np.array([[0.5, 0.5, 9]])
    miss = abs(pupil.answers(row)[0] - 9)
    assert pupil.serve(row) == pytest.approx(miss / np.std([*seen, 9]))


def test_a_class_is_right_or_wrong():
    errors = Pupil(classes=("no", "yes")).serve([[0, 0, 0], [0, 0, 1]] * 5)
    assert set(errors) == {0, 1}


def test_a_new_network_answers_about_the_mean():
    pupil = Pupil()
    pupil.serve(pupil.rows(lambda a, b: 1000 + 10 * a, 50))
    assert pupil.answers(pupil.rows(total, 20)) == pytest.approx(1000, abs=8)


@given(st.floats(-3, 3), st.floats(0.5, 2))
def test_a_new_scaling_leaves_the_answers_as_they_were(shift, stretch):
    pupil = Pupil(forgets=False)
    pupil.serve(pupil.rows(total, 32))
    pupil.train()
    pupil.serve(pupil.rows(total, 32) * stretch + shift)
    rows, knowledge = pupil.rows(total, 10) / 2, pupil.knowledge
    before, old = pupil.answers(rows), knowledge.model
    knowledge.model = old.rescaled(knowledge.moments)
    assert not np.array_equal(knowledge.model.slots, old.slots)
    assert pupil.answers(rows) == pytest.approx(before, abs=1e-4)


def test_a_wild_signal_is_clipped_and_a_missing_one_counts_as_its_mean():
    pupil = Pupil().master(total)
    mean = pupil.knowledge.records[:128, 0].mean()
    wild, wilder, missing, usual = pupil.answers(np.array([[a, 0, 0] for a in (50, 1e30, np.nan, mean)]))
    assert wild == wilder
    assert missing == pytest.approx(usual, abs=1e-5)


def test_memory_keeps_the_newest_records_that_have_a_truth():
    pupil = Pupil(memory=10, forgets=False)
    pupil.serve([[number, 0, number if number % 2 else np.nan] for number in range(100)])
    assert pupil.knowledge.records[:, 0].tolist() == list(range(81, 100, 2))
    assert pupil.knowledge.records[:, TIME].tolist() == list(range(81, 100, 2))


def test_memory_can_keep_only_mismatches():
    pupil = Pupil(remember="mismatches")
    errors = pupil.serve(pupil.rows(total, 100))
    assert 0 < len(pupil.knowledge.records) < 100
    assert pupil.knowledge.records[:, ERROR_MADE].tolist() == errors[errors > 0.25].tolist()
