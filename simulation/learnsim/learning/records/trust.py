"""How far a model is trusted to move an answer away from the last value.

The *baseline* of a series needs no model. The answer is the baseline plus all, ¾, ½, ¼ or none of what the
model adds to it, or else the last value as it stands: whichever has lately erred least.
"""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.jit.decorators import inlined
from learnsim.learning.records.moments import CLASSES, LOSSES, TRUSTS, distance

FADING = 1 / 256
"""Of the errors counted so far, with each truth."""
LAST_VALUE = TRUSTS - 1
"""The step of least trust."""


@inlined
def blend(is_class: bool, step: int, anchor: float, baseline: float, proposed: float) -> float:
    if step == 0 or np.isnan(anchor):
        return proposed
    if is_class or step == LAST_VALUE:
        return anchor
    return proposed + (baseline - proposed) * step / (LAST_VALUE - 1)


@inlined
def count_losses(
    moments: Doubles, output: int, anchor: float, baseline: float, proposed: float, truth: float
) -> None:
    for step in range(TRUSTS):
        answer = blend(moments[output, CLASSES] > 0, step, anchor, baseline, proposed)
        error = distance(moments, output, answer, truth)[0]
        moments[output, LOSSES + step] += error - FADING * moments[output, LOSSES + step]


@inlined
def best_step(moments: Doubles, output: int) -> int:
    best = 0
    for step in range(TRUSTS):
        best = step if moments[output, LOSSES + step] < moments[output, LOSSES + best] else best
    return best
