from datetime import datetime
from math import inf, nan

from hypothesis import given
from hypothesis import strategies as st

from learnsim_analysis.text.wording import NO_UNIT, Times, listed, number, settings


def test_numbers_and_lists_read_well():
    values = 0.012345, 999.7, 12345.6, 6.26e8, 2e-7, 1e100, None
    shown = ["0.0123", "1,000", "12,346", "6.26e8", "2e-7", "1e100", "–"]
    assert [number(value) for value in values] == shown
    assert [listed("abcd"[:count], 3) for count in (1, 3, 4)] == ["a", "a, b and c", "a, b, c and 1 more"]


def test_settings_are_short_where_they_can_be():
    assert settings([0.1 + 0.2, 1000.25, 1e8, inf, nan]) == ["0.3", "1,000.25", "1e8", "inf", "–"]
    assert settings([1e6 + 1, 1e6 + 2]) == ["1,000,001", "1,000,002"]


@given(st.floats(1e-9, 1e12), st.lists(st.floats(0, 1e-3), max_size=5))
def test_no_two_settings_look_alike(middle, steps):
    values = {middle * (1 + step) for step in steps}
    assert len(set(settings(values))) == len(values)


def test_a_time_has_its_unit_or_its_date():
    plain, days = Times(100, NO_UNIT, None), Times(100, "day", None)
    dated = Times(36, "hour", datetime(2024, 3, 1))
    assert [own.moment(10) for own in (plain, days, dated)] == ["time 10", "day 10", "2024-03-01 10:00"]
    assert [plain.whole, days.whole] == ["100 time units", "100 days"]
    assert dated.whole == "36 hours, from 2024-03-01 00:00 to 2024-03-02 12:00"


def test_a_short_time_gets_a_smaller_unit():
    days = Times(10, "day", None)
    assert [days.spent(own) for own in (0, 1e-5, 0.01, 2)] == [
        "0 days",
        "0.864 seconds",
        "14.4 minutes",
        "48 hours",
    ]
    assert [days.length(own) for own in (1e-5, 0.01)] == ["0.864 seconds", "0.01 days"]
