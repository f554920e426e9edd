"""The ways to compile a function."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, TypeVar, cast

import numba

from learnsim.jit.cache import keep_on_disk

F = TypeVar("F", bound=Callable[..., Any])

WORK_OF_A_CALL = 10**9
"""The most to give a kernel at once, for Ctrl-C is heard only between calls."""


def _cached(function: Callable[..., Any], **options: Any) -> Any:
    dispatcher = numba.njit(function, error_model="numpy", no_cfunc_wrapper=True, **options)
    keep_on_disk(dispatcher)
    return dispatcher


def kernel(function: F) -> F:
    """Compile a function that Python calls, and keep the result on disk."""
    return cast(F, _cached(function, _nrt=True))


def lean_kernel(function: F) -> F:
    """A kernel that makes no array. It counts no references, so calls to it cost less."""
    return cast(F, _cached(function, _nrt=False))


def released_kernel(function: F) -> F:
    """A lean kernel that releases the GIL, so that threads can run it side by side."""
    return cast(F, _cached(function, _nrt=False, nogil=True))


def helper(function: F) -> F:
    """Compile a function that only kernels call, and that makes no array."""
    return cast(F, numba.extending.register_jitable(error_model="numpy", _nrt=False)(function))


def allocating(function: F) -> F:
    """A helper that makes arrays. Python may call it too, and then runs it uncompiled."""
    return cast(F, numba.extending.register_jitable(error_model="numpy", _nrt=True)(function))


def inlined(function: F) -> F:
    """A helper that is small, or whose vectors must stay in registers: it is built into each caller."""
    jitable = numba.extending.register_jitable(error_model="numpy", _nrt=False, forceinline=True)
    return cast(F, jitable(function))


def _pinned_type(annotation: Any, value: Any) -> Any:
    if annotation in (bool, int, float):
        return numba.typeof(annotation())
    if hasattr(value, "_fields"):
        fields = map(_pinned_type, annotation.__annotations__.values(), value)
        return numba.types.BaseTuple.from_types(list(fields), annotation)
    return numba.typeof(value)


class _Pinned(partial[Any]):
    def __reduce__(self) -> Any:
        return vars(self)["__qualname__"]  # pickled by name, as a function is


def pinned(compiled: F) -> F:
    """A kernel that is compiled for its first call, and never checks types again.

    The check takes longer than a small kernel does. Numbers take the type of their annotation;
    arrays must always have the same element type and dimensions, and be contiguous.
    """
    dispatcher: Any = compiled

    def first(*arguments: Any) -> Any:
        annotations = dispatcher.py_func.__annotations__.values()
        entry = dispatcher.compile(tuple(map(_pinned_type, annotations, arguments)))
        call.__setstate__((entry, (), {}, vars(call)))  # from now on no Python runs between caller and kernel
        return entry(*arguments)

    call: Any = wraps(dispatcher.py_func)(_Pinned(first))
    return cast(F, call)
