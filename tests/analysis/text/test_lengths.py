import pytest

from learnsim.errors import InputError
from learnsim_analysis.text.lengths import read_length


@pytest.mark.parametrize(
    ("text", "unit", "length"),
    [
        ("90min", "hour", 1.5),
        ("24h", "day", 1),
        ("7d", "hour", 168),
        (" 2 Weeks", "day", 14),
        ("30s", "minute", 0.5),
        ("1.5 hrs", "minute", 90),
        ("1e2", "day", 100),
        (".5", None, 0.5),
    ],
)
def test_a_length_comes_in_time_units(text, unit, length):
    assert read_length(text, unit, "--horizon") == length


@pytest.mark.parametrize("text", ["", "h", "-1h", "5m", "5ms", "1 month", "nan", "1e999", "1h30min", "1,5h"])
def test_what_is_no_length_is_refused(text):
    with pytest.raises(InputError, match=r"--horizon: .* is not a length of time"):
        read_length(text, "hour", "--horizon")


def test_a_unit_needs_times_that_have_one():
    with pytest.raises(InputError, match="plain numbers"):
        read_length("24h", None, "--horizon")
