"""Dropping a visitor's data once they have replaced it or left.

Streamlit keeps a closed tab's session until some other session happens to end.
"""

import asyncio
import ctypes
import gc
import time
from collections.abc import Callable
from contextlib import suppress

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

GRACE_SECONDS = 90
"""Long enough to reconnect, and within the two minutes for which Streamlit can find a session."""

_visits: dict[str, tuple[Callable[[], None], float]] = {}


def watch(stop_work: Callable[[], None]) -> None:
    if context := get_script_run_ctx():
        _visits[context.session_id] = stop_work, time.monotonic()


def forget_upload(file_id: str) -> None:
    """Streamlit keeps an upload for the whole session, even when its widget is gone."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]


async def sweep() -> None:
    """Runs on the server's event loop, where alone a session may be closed."""
    while True:
        await asyncio.sleep(10)
        if _close_absent():
            await asyncio.sleep(5)  # for abandoned work to notice
            release_memory()


def _close_absent() -> bool:
    server, now, closed = runtime.get_instance(), time.monotonic(), False
    for session, (stop_work, seen) in list(_visits.items()):
        if server.is_active_session(session):
            _visits[session] = stop_work, now
        elif now - seen > GRACE_SECONDS:
            del _visits[session]
            stop_work()
            server.close_session(session)
            closed = True
    return closed


def release_memory() -> None:
    import pyarrow  # the server starts without it

    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    with suppress(AttributeError, OSError, TypeError):  # only glibc has it, or needs it
        ctypes.CDLL(None).malloc_trim(0)
