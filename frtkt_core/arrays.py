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
    """Compile on first use, keep the result on disk if it can be, and run without the GIL."""
    from numba import njit  # slow to import, and reading a log does not need it

    compiled = njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # neither the install nor the home folder can be written
        compiled.enable_caching()
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """One equation for both uses: compiled into the kernels of its file, and plain in Python."""
    from numba.extending import register_jitable

    return cast(Function, register_jitable(inline="always", error_model="numpy")(function))


def read_only(values: Any, dtype: type[Scalar]) -> NDArray[Scalar]:
    """Numba compiles a kernel again for each mix of writable and read-only arguments."""
    array = np.ascontiguousarray(values, dtype).view()
    array.flags.writeable = False
    return array
