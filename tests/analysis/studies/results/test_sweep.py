import numpy as np
import pandas as pd
import pytest
from scipy import stats

from learnsim_analysis.studies import Sweep


def synthetic(errors):
    """A sweep with this array of weighted errors, by case, experiment and seed."""
    index = pd.MultiIndex.from_product(map(range, errors.shape), names=["case", "experiment", "seed"])
    runs = index.to_frame(index=False)
    sweep = Sweep.__new__(Sweep)
    sweep.varied, sweep._steps = ["experiment"], None
    sweep.runs = runs.assign(point=runs.index // errors.shape[2], message="", score=errors.ravel())
    return sweep


@pytest.mark.parametrize("replicates", [5, 30])
@pytest.mark.parametrize("noise", ["normal", "gumbel"])
def test_intervals_cover_a_known_difference(replicates, noise):
    random, shape = np.random.default_rng(0), (4000, replicates)
    worlds = random.lognormal(0, 1, shape)  # what a seed does to both sides dwarfs the difference
    errors = worlds + getattr(random, noise)(0, 0.05, (2, *shape)) + np.array([0, 0.1])[:, None, None]
    found = synthetic(errors).differences().query("case == 1")
    assert 0.93 <= ((found["low"] <= 0.1) & (found["high"] >= 0.1)).mean() <= 0.97
    assert (found["high"] - found["low"]).median() < 0.3


def test_a_failed_run_drops_its_pair_and_the_interval_is_scipys():
    errors = np.random.default_rng(0).random((2, 1, 8))
    errors[0, 0, 2] = errors[1, 0, 5] = np.nan
    found = synthetic(errors).differences().iloc[1]
    known = stats.ttest_rel(errors[1, 0], errors[0, 0], nan_policy="omit").confidence_interval()
    assert (found["low"], found["high"], found["runs"]) == pytest.approx((*known, 6))
