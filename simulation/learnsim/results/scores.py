"""A run's score by the user's metric, over any set of its tallies."""

from collections.abc import Iterable, Sequence

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.metrics import METRICS
from learnsim.learning.records.columns import ERROR, PROBABILITIES, SCORED, Columns
from learnsim.results.tally import LOSS, LOSSES, Tally

ALIKE = (1.0,) * 5


def score_of(tallies: Iterable[Tally], metric: str, weights: Sequence[float] = ALIKE) -> float | None:
    """Each use counts by the weight of its level. None if there is nothing to score."""
    weighted = [(tally, weights[tally.level - 1]) for tally in tallies]
    if metric == "auc":
        parts = [np.insert(rows, 2, weight, axis=1) for own, weight in weighted for rows in own.rankings]
        return _area_under_curve(*np.vstack([np.empty((0, 3)), *parts]).T)
    loss, count = (sum(weight * own.totals[at] for own, weight in weighted) for at in (LOSS, LOSSES))
    return METRICS[metric].score(loss / count) if count else None


def rankings(columns: Columns, positives: dict[str, str], sheet: Doubles, marks: Doubles) -> list[Doubles]:
    """`Tally.rankings` for some uses. `positives` names the positive class of each output."""
    counted, found = (marks[:, SCORED] > 0) & ~np.isnan(marks[:, ERROR]), []
    for at, output in enumerate(columns.outputs):
        rows, classes = np.zeros((int(counted.sum()), 2)), output.classes or ()
        if positives[output.name] in classes:
            code = classes.index(positives[output.name])
            rows[:, 0] = sheet[counted, columns.first_output + at] == code
            rows[:, 1] = marks[counted, columns.block(PROBABILITIES + code).start + at]
        found.append(rows)
    return found


def _area_under_curve(positive: Doubles, probability: Doubles, weight: Doubles) -> float | None:
    if not 0 < positive @ weight < weight.sum():
        return None
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(positive, probability, sample_weight=weight))
