"""Policies that decide at common times, or only while their records grow."""

import pytest

from learnsim import InputError, simulate
from learnsim.testing import check_policy
from learnsim_analysis.planning import sample_fleet


def jobs(**policy):
    fleet = sample_fleet(shops=2, days=300, jumping=1)
    return simulate(fleet.with_({"policy": policy, "sources.data.only": ["shop 1"]})).jobs


@pytest.mark.parametrize(
    "policy", [{"kind": "threshold", "above": 9}, {"kind": "value", "refit_worth": 0.05}]
)
def test_after_the_first_fit_it_asks_only_at_the_cadence(policy):
    first, *later = jobs(cadence=10, **policy).requested
    assert (first, len(later) > 3, {own % 10 for own in later}) == (31, True, {0})


def test_never_can_follow_its_records_until_memory_is_full():
    assert list(jobs(kind="never", until_full=True).requested) == [31, 89]


@pytest.mark.parametrize(
    "policy", [{"kind": "threshold", "cadence": 20}, {"kind": "never", "until_full": True}]
)
def test_both_keep_the_contract(policy):
    check_policy(policy.pop("kind"), **policy)


def test_only_names_a_member_that_is_not_there():
    with pytest.raises(InputError, match=r"no member 'shop1'\. Did you mean 'shop 1'"):
        sample_fleet(shops=2, days=50).with_({"sources.data.only": ["shop1"]})
