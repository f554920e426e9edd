import numpy as np

from pupils import Pupil, difference, opposite, total


def twins(outputs):
    return [[1, 1, output] for output in outputs]


def test_a_break_sets_the_older_records_aside():
    pupil = Pupil().master(total)
    old, changed = pupil.knowledge.model, pupil.rows(opposite, 16)
    pupil.serve(changed)
    (episode,) = pupil.knowledge.episodes.past
    assert pupil.found() == ["break"]
    assert episode.model is old
    assert len(episode.records) > 230
    assert np.isin(pupil.knowledge.records[:, 0], changed[:, 0]).all()


def test_without_forgetting_there_is_no_break():
    pupil = Pupil(forgets=False).master(total)
    pupil.serve(pupil.rows(opposite, 50))
    assert (pupil.found(), len(pupil.knowledge.records)) == ([], 256)


def test_a_rise_within_tolerance_is_no_break():
    pupil = Pupil().master(total)
    errors = pupil.serve(pupil.rows(lambda a, b: a + b + 0.25, 40))
    assert errors.mean() > 3 * pupil.knowledge.episodes.detector.history()[:30].mean()
    assert pupil.found() == []


def test_a_false_break_is_undone_and_makes_the_next_harder():
    pupil = Pupil().master(total)
    old, burst = pupil.knowledge.model, pupil.rows(lambda a, b: a + b + 3, 3)
    pupil.serve(burst)
    pupil.train()
    pupil.serve(pupil.rows(total, 90))
    assert pupil.found() == ["break", "false_break"]
    assert pupil.knowledge.model is old
    assert len(pupil.knowledge.records) == 256
    assert pupil.knowledge._counters.own["ratio"] > 2.6


def test_the_last_four_episodes_are_kept_even_through_a_false_break():
    pupil = Pupil().master(total)
    for turn in range(1, 7):
        pupil.master(lambda a, b, turn=turn: (a * np.cos(2 * turn) + b * np.sin(2 * turn)) * 1.4)
    assert pupil.found().count("break") > 4
    kept = [episode.model for episode in pupil.knowledge.episodes.past]
    assert len(kept) == 4
    settled = pupil.rows(lambda a, b: (a * np.cos(12) + b * np.sin(12)) * 1.4, 93)
    settled[:3, -1] += 3
    pupil.serve(settled)
    assert pupil.found() == ["break", "false_break"]
    assert [episode.model for episode in pupil.knowledge.episodes.past] == kept


def test_a_return_is_an_alternation_and_something_new_is_not():
    for third, last in (total, "alternation"), (lambda a, b: b - a, "break"):
        pupil = Pupil().master(total).master(difference)
        pupil.serve(pupil.rows(third, 60))
        assert pupil.found()[-1] == last


def test_two_agreeing_twins_correct_a_mistake_and_one_does_not():
    pupil = Pupil(classes=("no", "yes"))
    pupil.serve([[0, 1, 0], *twins([0, 0, 1])])
    assert pupil.found() == []
    pupil.serve(twins([1]))
    assert pupil.found() == ["switch"]
    assert pupil.knowledge.records[:, :3].tolist() == [[0, 1, 0], *twins([1, 1])]


def test_a_switch_back_is_an_alternation():
    pupil = Pupil(classes=("no", "yes"))
    pupil.serve(twins([0, 0, 1, 1, 0, 0]))
    assert pupil.found() == ["switch", "switch", "alternation"]


def test_one_change_that_both_the_trial_and_the_errors_show_is_one_break():
    """A batch can pass the end of a trial, so both may see the change in the same rows."""
    pupil = Pupil().master(total)
    while not pupil.found():
        pupil.serve(pupil.rows(opposite, 1))
    pupil.train()
    pupil.serve(pupil.rows(opposite, 20))
    pupil.train()
    pupil.serve(pupil.rows(opposite, 60))
    knowledge, rows = pupil.knowledge, pupil.rows(difference, 40)
    rows[:8] = pupil.rows(opposite, 8)
    marks = knowledge.columns.new_marks(len(rows))
    knowledge.model.answer(knowledge.moments, rows, marks, 0, len(rows), True)
    findings = knowledge.receive(rows, marks, 0, len(rows), 0.0)[1]
    assert [finding.kind for finding in findings] == ["break"]


def test_twins_whose_outputs_wander_are_no_switch():
    pupil, level = Pupil(), 0.0
    outputs = [level := 0.7 * level + step for step in np.random.default_rng(0).normal(size=3000)]
    pupil.serve(twins(outputs))
    assert pupil.found().count("switch") <= 3
