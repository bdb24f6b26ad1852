"""The one way kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused, but NaN, which marks a missing vector, keeps its meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
}


def kernel(function: Function) -> Function:
    """Compile on first use, and release the GIL so that plain threads run it in parallel."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # numba found no writable folder for its cache
        return cast(Function, numba.njit(**_OPTIONS)(function))


def inline(function: Function) -> Function:
    """A helper that is compiled into the kernels that call it. It cannot allocate.

    Without `_nrt=False`, numba may count references to its arrays, atomically, on every call.
    """
    return cast(Function, numba.njit(forceinline=True, _nrt=False, **_OPTIONS)(function))
