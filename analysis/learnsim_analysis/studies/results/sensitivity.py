"""Which of the varied keys matter: first-order Sobol indices."""

import numpy as np
import pandas as pd

from learnsim.errors import InputError
from learnsim_analysis.studies.intervals import Estimate, estimate

FEWEST_SAMPLES = 32


def first_order(points: pd.DataFrame, varied: list[str], values: pd.DataFrame, design: str) -> pd.DataFrame:
    """`values` has a row for each point and a column for each seed."""
    fixed, tables = [label for label in points.columns if label not in varied], []
    method = of_grid if design == "grid" else of_sample
    for names, own in points.groupby(fixed, sort=False):
        index, low, high = np.clip(method(own[varied], values.loc[own.index]), 0, 1)
        labels = dict(zip(fixed, names, strict=True))
        tables.append(pd.DataFrame(labels | {"key": varied, "index": index, "low": low, "high": high}))
    return pd.concat(tables, ignore_index=True)


def of_grid(points: pd.DataFrame, values: pd.DataFrame) -> Estimate:
    """A full grid gives the indices exactly, once for each seed; the interval is over the seeds."""
    if (values := values.dropna(axis=1)).empty:
        raise InputError("Sensitivity indices of a grid need a seed that has a result at every point.")
    whole = values.var(ddof=0)
    shares = [values.groupby(points[key]).transform("mean").var(ddof=0) / whole for key in points]
    return estimate(np.transpose(shares))


def of_sample(points: pd.DataFrame, values: pd.DataFrame) -> Estimate:
    """SALib's RBD-FAST on the points' means; the interval is over resamplings of the points."""
    try:
        from SALib.analyze import rbd_fast
    except ImportError:
        raise InputError(
            'Sensitivity needs SALib. Install it with: pip install "learnsim[studies]"'
        ) from None

    means = values.mean(axis=1).dropna()
    if len(means) < FEWEST_SAMPLES:
        raise InputError(
            f"Sensitivity indices need {FEWEST_SAMPLES} samples with a result, not {len(means)}."
        )
    # Shuffled, or the order of a Sobol sequence would show through wherever values tie.
    means = means.sample(frac=1, random_state=0)
    ranks = points.loc[means.index].rank(method="first").to_numpy()
    problem = {"num_vars": ranks.shape[1], "names": list(points)}
    with np.errstate(invalid="ignore"):
        found = rbd_fast.analyze(problem, ranks, means.to_numpy(), M=min(10, len(means) // 10), seed=1)
    index, half = np.array(found["S1"]), np.array(found["S1_conf"])
    return Estimate(index, index - half, index + half)
