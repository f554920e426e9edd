"""Arithmetic on short runs of floats, which the compiler's own vector loops leave to a slow tail."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from learnsim.arrays import Floats
from learnsim.jit.decorators import inlined

_WIDTH = np.uint64(8)


@intrinsic  # type: ignore[untyped-decorator]
def _add_vector(typing: Any, target: Any, at: Any, factor: Any, source: Any, start: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = ir.VectorType(ir.FloatType(), int(_WIDTH))

        def pointer(array: int) -> Any:
            data = context.make_array(signature.args[array])(context, builder, values[array]).data
            return builder.bitcast(builder.gep(data, [values[array + 1]]), vector.as_pointer())

        factors = ir.Constant(vector, None)
        for lane in range(vector.count):
            factors = builder.insert_element(factors, values[2], ir.IntType(32)(lane))
        old, added = (builder.load(pointer(array), align=4) for array in (0, 3))
        builder.store(builder.fadd(old, builder.fmul(factors, added)), pointer(0), align=4)
        return context.get_dummy_value()

    return types.void(target, types.uint64, types.float32, source, types.uint64), code


@inlined
def add_scaled(target: Floats, at: Any, factor: Any, source: Floats, start: Any, size: Any) -> None:
    """target[at : at + size] += factor × source[start : start + size]. The numbers are unsigned."""
    done = np.uint64(0)
    while done + _WIDTH <= size:
        _add_vector(target, at + done, factor, source, start + done)
        done += _WIDTH
    while done < size:
        target[at + done] += factor * source[start + done]
        done += np.uint64(1)
