"""The combinations of values that a study visits."""

import json
import math
from collections.abc import Collection, Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np

from learnsim.arrays import Doubles
from learnsim.scenario.document.overrides import plain
from learnsim_analysis.studies.spec.settings import BASE, Axis, Range

SAMPLES = 64


def spelt(value: Any) -> str:
    """A value as one would type it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def shown(value: Any) -> str:
    """As `spelt`, but a number has no more digits than it needs to be exact."""
    if not isinstance(value := plain(value), float):
        return spelt(value)
    return next((text for text in (f"{value:g}", f"{value:.15g}") if float(text) == value), repr(value))


def shortened(values: Iterable[Any]) -> list[str]:
    """As `shown`, but numbers of over ten digits, as a design draws them, get six if they stay distinct."""
    values = [plain(own) for own in values]
    exact = [shown(own) for own in values]
    short = [
        f"{own:g}" if isinstance(own, float) and float(f"{own:.10g}") != own else text
        for own, text in zip(values, exact, strict=True)
    ]
    return short if len(set(short)) == len(set(exact)) else exact


def described(labels: Mapping[Any, Any]) -> str:
    return ", ".join(f"{key} = {shown(value)}" for key, value in labels.items())


def named_run(labels: Mapping[Any, Any], seed: int) -> str:
    return described(
        {key: own for key, own in labels.items() if (key, own) != ("case", BASE)} | {"seed": seed}
    )


def size(axes: Mapping[str, Axis], design: str, samples: int | None) -> int:
    if design != "grid":
        return samples or SAMPLES
    return math.prod(axis.steps if isinstance(axis, Range) else len(axis) for axis in axes.values())


def combinations(
    axes: Mapping[str, Axis], design: str, samples: int | None, seed: int, whole: Collection[str] = ()
) -> list[dict[str, Any]]:
    """The keys in `whole` take only whole numbers."""
    rows: Any
    if design == "grid":
        rows = product(*(_steps(axis, key in whole) for key, axis in axes.items()))
    else:
        shares = _unit_cube(design, samples or SAMPLES, len(axes), seed).T
        columns = (_drawn(axes[key], own, key in whole) for key, own in zip(axes, shares, strict=True))
        rows = zip(*columns, strict=True)
    return [dict(zip(axes, row, strict=True)) for row in rows]


def _unit_cube(design: str, samples: int, dimensions: int, seed: int) -> Any:
    from scipy.stats import qmc

    if design == "latin":
        return qmc.LatinHypercube(dimensions, rng=seed).random(samples)
    return qmc.Sobol(dimensions, rng=seed).random_base2((samples - 1).bit_length())[:samples]


def _steps(axis: Axis, whole: bool) -> list[Any]:
    """The values of a grid, each once."""
    if isinstance(axis, Range):
        values = _between(axis.from_, axis.to, axis.log, np.linspace(0, 1, axis.steps))
        axis = [round(value) for value in values] if whole else values
    return list({_identity(value): value for value in axis}.values())


def _identity(value: Any) -> Any:
    return value if type(value) in (int, float) else repr(value)


def _drawn(axis: Axis, shares: Doubles, whole: bool) -> list[Any]:
    if not isinstance(axis, Range):
        return [axis[int(share * len(axis))] for share in shares]
    low, high = sorted((axis.from_, axis.to))
    if whole:  # Each end gets as wide a stretch as the numbers between them.
        return [min(math.floor(value), int(high)) for value in _between(low, high + 1, axis.log, shares)]
    return _between(low, high, axis.log, shares)


def _between(start: float, end: float, log: bool, shares: Doubles) -> list[float]:
    """Rounded, so that a finer grid meets the very values of a coarser one."""
    values = start ** (1 - shares) * end**shares if log else start * (1 - shares) + end * shares
    return [float(f"{value:.12g}") for value in values]
