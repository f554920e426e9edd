import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from learnsim_analysis.studies.intervals import block_interval, estimate


def correlated(random, shape, correlation):
    """Stationary AR(1) series of variance 1, along the last axis."""
    shocks = random.normal(size=shape)
    shocks[..., 1:] *= np.sqrt(1 - correlation**2)
    return signal.lfilter([1], [1, -correlation], shocks)


def coverage(tables, truth):
    return np.mean([own.low <= truth <= own.high for own, _ in map(block_interval, tables)])


@pytest.mark.parametrize(
    ("rows", "correlation"),
    [
        (30, 0),
        (30, 0.5),
        (100, 0.8),
        (100, 0.9),
        (500, 0),
        (500, 0.9),
        (500, 0.97),
        (3000, 0.5),
        (3000, 0.99),
    ],
)
def test_blocks_cover_the_mean_of_correlated_errors(rows, correlation):
    random = np.random.default_rng(0)
    ours, theirs = (np.abs(correlated(random, (1000, rows), correlation)) for _ in range(2))
    assert 0.90 <= coverage(1.2 * ours - theirs, 0.2 * np.sqrt(2 / np.pi)) <= 0.98
    assert 0.90 <= coverage(correlated(random, (1000, rows), correlation), 0) <= 0.98


@pytest.mark.parametrize("seeds", [3, 10])
@pytest.mark.parametrize(("lasting", "passing"), [(0, 0), (0, 3), (0.3, 1), (3, 1)])
def test_blocks_cover_what_the_seeds_add(seeds, lasting, passing):
    random = np.random.default_rng(0)
    tables = correlated(random, (1000, 1, 64), 0.5) + passing * correlated(random, (1000, seeds, 64), 0.5)
    assert 0.90 <= coverage(tables + lasting * random.normal(size=(1000, seeds, 1)), 0) <= 0.98


def test_a_series_that_is_too_short_says_so():
    random = np.random.default_rng(0)
    for few in ([], random.normal(size=15)):
        found, too_short = block_interval(few)
        assert (np.isnan(found.low), too_short) == (True, True)
    slow, quick = (correlated(random, (300, 200), own) for own in (0.995, 0.5))
    assert np.mean([block_interval(own)[1] for own in slow]) > 0.8
    assert not any(block_interval(own)[1] for own in quick)


@given(st.integers(0, 999), st.sampled_from([-1e6, -1, 1e-6, 7]), st.integers(-9, 9))
def test_the_interval_follows_a_change_of_unit_and_offset(seed, factor, offset):
    values = correlated(np.random.default_rng(seed), (3, 50), 0.7)
    plain, changed = block_interval(values)[0], block_interval(factor * (values + offset))[0]
    assert sorted(np.divide(changed, factor) - offset) == pytest.approx(sorted(plain))


def test_one_value_gives_no_interval_and_none_gives_no_mean():
    np.testing.assert_equal(tuple(estimate([[3, np.nan]])), ([3, np.nan], [np.nan] * 2, [np.nan] * 2))
