"""Brings the runs of a sweep folder of format 1 up to date, in memory."""

import re
from math import nan

from pandas import DataFrame


def with_scores(runs: DataFrame) -> DataFrame:
    """Its metric was always the error in spreads. What it did not count is left empty."""
    errors = [name for name in runs if re.fullmatch(r"(levels|goal)\..*\.error", str(name), re.DOTALL)]
    scores = runs[errors].rename(columns=lambda name: name.removesuffix("error") + "score")
    counts = dict.fromkeys(("retrainings", "learner_time", "cost"), nan)
    return runs.assign(metric="spreads", score=runs["weighted_error"], **counts).join(scores)
