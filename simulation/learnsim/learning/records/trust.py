"""How far a network is trusted to move an answer away from the last value.

An answer is the *baseline*, which needs no network, plus a *trust* of 0 to 1 times what the network adds.
Each trust's recent error is counted as truths arrive, and a job gives its network the best so far.
"""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.jit.decorators import inlined
from learnsim.learning.records.moments import CLASSES, LOSSES, TRUSTS, distance

FADING = 1 / 256
"""Of the errors counted so far, with each truth."""


@inlined
def blend(is_class: bool, baseline: float, proposed: float, trust: float) -> float:
    if trust == 1 or np.isnan(baseline):
        return proposed
    return baseline if is_class else baseline + trust * (proposed - baseline)


@inlined
def count_losses(moments: Doubles, output: int, baseline: float, proposed: float, truth: float) -> None:
    for step in range(TRUSTS):
        answer = blend(moments[output, CLASSES] > 0, baseline, proposed, 1 - step / (TRUSTS - 1))
        error = distance(moments, output, answer, truth)[0]
        moments[output, LOSSES + step] += error - FADING * moments[output, LOSSES + step]


@inlined
def best_trust(moments: Doubles, output: int) -> float:
    best = 0
    for step in range(TRUSTS):
        best = step if moments[output, LOSSES + step] < moments[output, LOSSES + best] else best
    return 1 - best / (TRUSTS - 1)
