import numpy as np
import pandas as pd
import pytest

from learnsim_analysis.studies.results.sensitivity import of_grid, of_sample


def ishigami(points):
    x, y, z = points.to_numpy().T
    return pd.DataFrame({1: np.sin(x) + 7 * np.sin(y) ** 2 + 0.1 * z**4 * np.sin(x)})


def test_sensitivity_finds_the_analytic_indices_of_the_ishigami_function():
    from scipy.stats import qmc

    known = [0.3139, 0.4424, 0]
    grid = pd.MultiIndex.from_product([(np.arange(30) + 0.5) / 15 * np.pi - np.pi] * 3).to_frame(index=False)
    assert of_grid(grid, ishigami(grid)).mean == pytest.approx(known, abs=0.005)
    sample = pd.DataFrame(np.pi * (2 * qmc.Sobol(3, rng=1).random(1024) - 1))
    assert of_sample(sample, ishigami(sample)).mean == pytest.approx(known, abs=0.04)


def test_a_seed_that_lacks_a_point_of_the_grid_is_left_out():
    grid = pd.MultiIndex.from_product([range(3)] * 3).to_frame(index=False)
    values = ishigami(grid)
    assert of_grid(grid, values.assign(other=values[1][5:])).mean == pytest.approx(of_grid(grid, values).mean)
