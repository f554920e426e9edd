"""Each step of the walk, on a history in which only that step applies."""

from learnsim.learning.tasks import LADDER
from learnsim.policies.importance.history import History

LOW = LADDER[:3]


def history(*credits):
    made = History()
    for credit in credits:
        made.credit(*credit)
    return made


def walk(history, *arguments):
    type, steps = history.walk(*arguments)
    return type, [str(step) for step in steps]


def test_requests_are_counted_per_use_under_the_type_that_served():
    made = history(("adjust", 100, 19), ("learn", 300, 1))
    assert (made.types["adjust"].average, made.overall.average) == (0.19, 0.05)
    assert made.types["adjust"].run == 81 / 20


def test_an_untried_type_is_applied():
    assert walk(history(("learn", 100, 1)), "adjust", LOW, 0) == ("adjust", ["untried: adjust"])


def test_a_type_that_was_tried_and_never_served_is_passed_over():
    made = history(("historical_adjust", 100, 1))
    made.tried.add("adjust")
    assert walk(made, "adjust", LOW, 0) == ("historical_adjust", ["never served: historical_adjust"])


def test_a_type_that_serves_well_is_applied():
    assert walk(history(("adjust", 1000, 10), ("learn", 1000, 50)), "adjust", LOW, 1e9) == ("adjust", [])


def test_rising_requests_go_on_to_the_next_type():
    _, steps = walk(history(("adjust", 1000, 10), ("adjust", 64, 30)), "adjust", LOW, 0)
    assert steps[0] == "requests rising: historical_adjust"


def test_a_type_above_the_average_gives_way():
    _, steps = walk(history(("adjust", 1000, 200), ("learn", 1000, 10)), "adjust", LOW, 0)
    assert steps[0] == "above average: historical_adjust"


def test_short_runs_count_only_below_a_times_the_usage():
    made = history(("adjust", 1000, 10), ("adjust", 64, 30), ("learn", 2000, 600), ("learn", 200, 0))
    assert walk(made, "adjust", LOW, 20) == ("adjust", [])
    assert walk(made, "adjust", LOW, 30)[1][0] == "short runs: historical_adjust"


def test_past_the_top_the_calmest_type_is_applied():
    made = history(("adjust", 1000, 100), ("historical_adjust", 1000, 10), ("learn", 1000, 300))
    type, steps = walk(made, "learn", LOW, 0)
    assert (type, steps) == ("historical_adjust", ["above average: past the top", f"unstable: {type}"])
