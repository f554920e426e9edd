"""What stands for the answers of a missed pursuit: the mean so far, or the commonest class."""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.records.columns import ANSWERS, ERROR, PROBABILITIES, Columns
from learnsim.learning.records.moments import ANCHOR_MEAN, COUNT, MEAN, class_counts
from learnsim.learning.records.scoring import score_all


def fall_back(columns: Columns, moments: Doubles, marks: Doubles) -> None:
    """Put it in place of the answers in these marks."""
    for at, output in enumerate(columns.outputs):
        own = moments[columns.first_output + at]
        if not own[COUNT]:
            continue
        if output.classes:
            counts = class_counts(moments, columns, columns.first_output + at)
            marks[:, ANSWERS + at] = counts.argmax()
            for code, count in enumerate(counts[: columns.classes_kept]):
                marks[:, columns.block(PROBABILITIES + code).start + at] = count / counts.sum()
        else:
            marks[:, ANSWERS + at] = own[MEAN] + own[ANCHOR_MEAN]


def score_instead(columns: Columns, moments: Doubles, rows: Doubles, marks: Doubles, served: Doubles) -> None:
    """Give marks that have been scored the answers of `served`, and the errors of those."""
    unknown = np.isnan(marks[:, ERROR])
    marks[:, ANSWERS:] = served[:, ANSWERS:]
    score_all(moments, columns.first_output, rows, marks)
    marks[unknown, ERROR] = np.nan
