"""Giving back the memory of finished work, and of data that a visitor has replaced or left."""

import ctypes
import gc
from contextlib import suppress


def release_memory() -> None:
    """Collect garbage, and give Arrow's and the heap's free memory back to the system."""
    import pyarrow  # the server starts without it

    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    trim()


def trim() -> None:
    """Give the heap's free memory back to the system.

    Each thread's heap would otherwise keep the most that it has ever held.
    """
    with suppress(AttributeError, OSError, TypeError):  # only glibc has it, or needs it
        ctypes.CDLL(None).malloc_trim(0)
