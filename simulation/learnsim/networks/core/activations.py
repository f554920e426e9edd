"""What a neuron makes of its sum, and the slope of that."""

from learnsim.jit.decorators import inlined
from learnsim.jit.fast_tanh import SATURATED, fast_tanh
from learnsim.networks.core.simd import Lanes, fma, if_above, like

LINEAR, TANH, SIGMOID, STEP, SIGN = range(5)
ACTIVATIONS = {"linear": LINEAR, "tanh": TANH, "sigmoid": SIGMOID, "step": STEP, "sign": SIGN}

TIE = 1e-6  # a sum at the threshold fires, on whichever side rounding has left it


@inlined
def tanh(x: Lanes) -> Lanes:
    x = if_above(x, SATURATED, SATURATED, x)
    return fast_tanh(if_above(-SATURATED, x, -SATURATED, x), fma)


@inlined
def activate(kind: int, net: Lanes) -> Lanes:
    if kind == LINEAR:
        return net
    if kind == TANH:
        return tanh(net)
    if kind == SIGMOID:
        return fma(tanh(net * 0.5), 0.5, 0.5)
    return if_above(-TIE, net, 0.0 if kind == STEP else -1.0, 1.0)


@inlined
def slope(kind: int, value: Lanes) -> Lanes:
    """The derivative, from the neuron's value. Step and sign count as linear, as in the perceptron rule."""
    if kind == TANH:
        return 1.0 - value * value
    if kind == SIGMOID:
        return value - value * value
    return like(value, 1.0)
