"""A process's errors in words."""

from math import isnan
from typing import Any

from learnsim.results.run import Run
from learnsim_analysis.queries.scenario import answers_classes
from learnsim_analysis.text.wording import number, percent


def against_last_value(run: Run, row: Any) -> tuple[str, str, str]:
    """A process's error in the data's own units, that of repeating the last value, and how they compare."""
    own, reference, classes = row.raw_error, row.last_value_error, answers_classes(run, row.process)
    shown = [f"{one:.1%} wrong" if classes and not isnan(one) else number(one) for one in (own, reference)]
    if isnan(own - reference) or own == reference:
        verdict = "the same" if own == reference else ""
    elif own < reference:
        verdict = f"{percent(1 - own / reference)} better"
    elif own < 2 * reference:
        verdict = f"{percent(own / reference - 1)} worse"
    else:
        verdict = f"{number(own / reference, 2)} times worse" if reference else "worse"
    return shown[0], shown[1], verdict
