"""A Numba type for float32 vectors, so that kernels say outright what runs side by side.

Left to itself the compiler vectorises loops over records, but keeps every partial sum in memory. A
`Lanes` value stays in registers. LLVM splits it to suit the processor, and never reorders its sums.
Kernels take the width from a value made by `wide` (a tile) or `narrow` (one record).
"""

import operator
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from learnsim.arrays import Floats
from learnsim.jit.decorators import inlined
from learnsim.networks.core.tiles import TILE

Lanes = Any
"""For annotations: a vector inside a kernel. It has + − × ÷ with its like, and with plain numbers."""

PARTS = 8
"""A sum over records is kept as this many partial sums until its end."""

_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(name=f"Lanes{width}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(_FLOAT, kind.width))


def _primitive(typer: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(typer))


def _shuffle(builder: Any, vector: Any, order: Any) -> Any:
    mask = ir.Constant(ir.VectorType(_INDEX, len(order)), list(order))
    return builder.shuffle_vector(vector, vector, mask)


def _spread(context: Any, builder: Any, value: Any, kind: Any, width: int) -> Any:
    """A number in every lane; a vector as it is."""
    if isinstance(kind, _LanesType):
        return value
    number = context.cast(builder, value, kind, types.float32)
    one = builder.insert_element(ir.Constant(ir.VectorType(_FLOAT, 1), None), number, _INDEX(0))
    return _shuffle(builder, one, [0] * width)


def _lanewise(emit: Callable[..., Any], *kinds: Any) -> Any:
    """The signature and code of an operation on each lane of its operands."""
    result = next(kind for kind in kinds if isinstance(kind, _LanesType))

    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *operand, result.width) for operand in operands))

    return result(*kinds), code


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = vectors[0].type
    signature = ir.FunctionType(kind, [kind] * len(vectors))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{kind.count}f32")
    return builder.call(function, vectors)


def _row(context: Any, builder: Any, signature: Any, values: Any, at: int, length: int, width: int) -> Any:
    """A pointer to `width` floats of the array that is argument `at`, in the row that the next one names.

    In a flat array, each float counts as a row.
    """
    length = length if signature.args[at].ndim == 2 else 1
    array = context.make_array(signature.args[at])(context, builder, values[at])
    row = context.cast(builder, values[at + 1], signature.args[at + 1], types.intp)
    start = builder.gep(array.data, [builder.mul(row, row.type(length))])
    return builder.bitcast(start, ir.VectorType(_FLOAT, width).as_pointer())


def _fold(builder: Any, vector: Any, width: int) -> Any:
    while (half := vector.type.count // 2) >= width:
        vector = builder.fadd(*(_shuffle(builder, vector, range(at, at + half)) for at in (0, half)))
    return vector


def _zeros(width: int) -> Any:
    return _LanesType(width)(), lambda *_: ir.Constant(ir.VectorType(_FLOAT, width), None)


@_primitive
def wide(typing: Any) -> Any:
    """Zero, in as many lanes as a tile has."""
    return _zeros(TILE)


@_primitive
def narrow(typing: Any) -> Any:
    """Zero, in one lane."""
    return _zeros(1)


@_primitive
def _short(typing: Any) -> Any:
    return _zeros(PARTS)


@_primitive
def is_wide(typing: Any, lanes: Any) -> Any:
    """1 for a tile and 0 for one record, known while compiling."""
    return types.int32(lanes), lambda *_: _INDEX(int(lanes.width == TILE))


@_primitive
def like(typing: Any, lanes: Any, number: Any) -> Any:
    """A number in as many lanes as `lanes` has."""
    return _lanewise(lambda builder, lanes, number: number, lanes, number)


@_primitive
def positions(typing: Any, lanes: Any) -> Any:
    """0, 1, 2 … across the lanes."""
    return _lanewise(
        lambda builder, lanes: ir.Constant(lanes.type, [*map(float, range(lanes.type.count))]), lanes
    )


@_primitive
def load(typing: Any, lanes: Any, rows: Any, row: Any) -> Any:
    """The first lanes of a row of `TILE` floats, or those from a place in a flat array."""

    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row(context, builder, signature, values, 1, TILE, lanes.width), align=4)

    return lanes(lanes, rows, row), code


@_primitive
def store(typing: Any, rows: Any, row: Any, lanes: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _row(context, builder, signature, values, 0, TILE, lanes.width), align=4)
        return context.get_dummy_value()

    return types.void(rows, row, lanes), code


@_primitive
def fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a × b + c."""
    return _lanewise(lambda builder, *vectors: _call(builder, "fmuladd", *vectors), a, b, c)


@_primitive
def magnitude(typing: Any, a: Any) -> Any:
    return _lanewise(lambda builder, a: _call(builder, "fabs", a), a)


@_primitive
def if_above(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where a > b, and `otherwise` in the rest."""

    def emit(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)

    return _lanewise(emit, a, b, then, otherwise)


@_primitive
def total(typing: Any, lanes: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(_fold(builder, values[0], 1), _INDEX(0))

    return types.float32(lanes), code


@_primitive
def add_products(typing: Any, parts: Any, row: Any, a: Any, b: Any) -> Any:
    """Add Σ a × b to a row of `PARTS` partial sums."""

    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        step = min(a.width, 2 * PARTS)
        pieces = [
            [_shuffle(builder, v, range(at, at + step)) for v in values[2:]] for at in range(0, a.width, step)
        ]
        products = builder.fmul(*pieces[0])
        for piece in pieces[1:]:
            products = _call(builder, "fmuladd", *piece, products)
        products = _fold(builder, products, PARTS)
        sums = _row(context, builder, signature, values, 0, PARTS, products.type.count)
        builder.store(builder.fadd(builder.load(sums, align=4), products), sums, align=4)
        return context.get_dummy_value()

    return types.void(parts, row, a, b), code


@_primitive
def take_sum(typing: Any, parts: Any, row: Any) -> Any:
    """The total of a row of partial sums, which starts again from zero."""

    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums = _row(context, builder, signature, values, 0, PARTS, PARTS)
        vector = builder.load(sums, align=4)
        builder.store(ir.Constant(vector.type, None), sums, align=4)
        return builder.extract_element(_fold(builder, vector, 1), _INDEX(0))

    return types.float32(parts, row), code


@inlined
def add_scaled(target: Floats, at: Any, factor: Any, source: Floats, start: Any, size: Any) -> None:
    """target[at : at + size] += factor × source[start : start + size]. The numbers are unsigned.

    On runs this short, the compiler's own vector loop would leave most of the work to its slow tail.
    """
    done, zero = np.uint64(0), _short()
    while done + np.uint64(PARTS) <= size:
        store(target, at + done, load(zero, target, at + done) + factor * load(zero, source, start + done))
        done += np.uint64(PARTS)
    while done < size:
        target[at + done] += factor * source[start + done]
        done += np.uint64(1)


def _give_operator(symbol: Callable[..., Any], instruction: str) -> None:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b)

    def typer(a: Any, b: Any) -> Any:
        return next((kind for kind in (a, b) if isinstance(kind, _LanesType)), None)

    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _lanewise(emit, *signature.args)[1](context, builder, signature, values)

    type_callable(symbol)(lambda context: typer)
    for kinds in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
        lower_builtin(symbol, *kinds)(code)


_give_operator(operator.add, "fadd")
_give_operator(operator.sub, "fsub")
_give_operator(operator.mul, "fmul")
_give_operator(operator.truediv, "fdiv")
