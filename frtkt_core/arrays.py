"""The array types that the packages pass to each other, and how loops over them are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

Scalar = TypeVar("Scalar", bound=np.generic)
Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function with Numba on first use, to run without the GIL.

    The compiled code is kept on disk if it can be. Pass in any large array that it is to fill:
    NumPy's are in huge pages, which are much faster to touch than Numba's own.
    """
    from numba import njit  # slow to import, and reading a log does not need it

    compiled = njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # neither the install nor the home folder can be written
        compiled.enable_caching()
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Let a function be compiled into the kernels of its file, and still run as plain Python."""
    from numba.extending import register_jitable

    return cast(Function, register_jitable(inline="always", error_model="numpy")(function))


def read_only(values: Any, dtype: type[Scalar]) -> NDArray[Scalar]:
    """The values as a contiguous, read-only array of this type.

    Numba compiles a kernel again for each mix of writable and read-only arguments.
    """
    array = np.ascontiguousarray(values, dtype).view()
    array.flags.writeable = False
    return array
