"""Keeping each browser tab's visit across reloads and lost connections.

A visit is kept whole while its tab is connected, and without its results once the tab has been away
for a while. A Streamlit session lasts for one connection. All that it holds goes when that ends,
and only the visit is carried over to the next.
"""

import asyncio
import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from threading import RLock
from typing import Any, Protocol

import streamlit as st
from cachetools import TLRUCache

from frtkt_core.ui.host import internals
from frtkt_core.ui.host.cleanup import release_memory
from frtkt_core.ui.host.connection import HEADER, Connection
from frtkt_core.workspace.idle_work import Retention

LOGGER = logging.getLogger(__name__)
MOST_FAILING_SECONDS = 3600
LEAST_BYTES = 100_000
"""What even work with no files is counted as, so that their number is bounded too."""
FAILED = (
    "frtkt could not drop a tab's data from memory, for the reason below. It will keep trying, and "
    "will stop the server if it still fails after an hour. Save your projects, reinstall frtkt to "
    "get the Streamlit that it was tested with (this is %s), and start it again."
)


class Retainable(Protocol):
    """What a visit must offer to be kept while its tab is away."""

    def rest(self) -> None:
        """Let go of all that can be worked out again."""

    @property
    def size(self) -> int:
        """The bytes that it holds after `rest`."""


@dataclass
class _Kept:
    visit: Retainable
    seen: float


class BrowserTabs:
    """The open connections, and each tab's visit, under its `Tab.owner`.

    An absent tab's visit is idle. Past the budget, the one that has waited longest goes first.
    The clock is the calendar's, which unlike the monotonic one runs while a laptop sleeps.
    """

    def __init__(self, retention: Retention, clock: Callable[[], float] = time.time) -> None:
        self.retention, self._clock, self._lock = retention, clock, RLock()
        self._idle: TLRUCache[str, _Kept] = TLRUCache(
            1e6 * retention.megabytes,
            ttu=lambda _owner, kept, _now: kept.seen + 3600 * retention.hours,
            timer=clock,
            getsizeof=lambda kept: max(kept.visit.size, LEAST_BYTES),
        )
        self._rest_seconds = min(retention.rest_seconds, 3600 * retention.hours)
        self._connections: set[Connection] = set()
        self._present: dict[str, _Kept] = {}
        self._sessions_to_close: set[str] = set()
        self._disconnected = asyncio.Event()
        self._failing_since: float | None = None

    def connections(self) -> list[Connection]:
        with self._lock:
            return list(self._connections)

    @contextmanager
    def connected(self, connection: Connection) -> Iterator[None]:
        """Count a connection as open, and close its session afterwards."""
        with self._lock:
            self._connections.add(connection)
        try:
            yield
        finally:
            connection.end()
            with self._lock:
                self._connections.remove(connection)
                if connection.session:
                    self.close_later(connection.session)
                if present := self._present.get(connection.tab.owner):
                    present.seen = self._clock()
            self._disconnected.set()

    def close_later(self, session: str) -> None:
        """Have the next sweep close a session.

        Streamlit would keep a session whose page has gone until another happened to end.
        """
        with self._lock:
            self._sessions_to_close.add(session)

    def find(self, owner: str) -> Retainable | None:
        """The visit that is kept for a tab, if any. One that was idle becomes present again."""
        with self._lock:
            if kept := self._present.get(owner) or self._idle.pop(owner, None):
                self._present[owner] = _Kept(kept.visit, self._clock())
            return kept.visit if kept else None

    def hold(self, connection: Connection | None, session: str, visit: Retainable) -> None:
        with self._lock:
            if connection in self._connections:
                connection.session = session
                self._present[connection.tab.owner] = _Kept(visit, self._clock())
            else:  # the page went while its script was starting
                self.close_later(session)

    async def keep_sweeping(self) -> None:
        """Sweep every few seconds, and whenever a connection ends."""
        seconds = min(max(self._rest_seconds / 4, 0.5), 10)
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._disconnected.wait(), seconds)
            self._disconnected.clear()
            if self.sweep():  # abandoned work needs a moment to notice
                asyncio.get_running_loop().call_later(2, release_memory)

    def sweep(self) -> bool:
        """Drop all that is due to go, and return whether anything went.

        A step that fails is reported and holds up no other.
        """
        with self._lock:
            steps: list[Callable[[], bool | None]] = [
                *(partial(self._close, session) for session in self._sessions_to_close),
                *(partial(self._rest_if_absent, owner) for owner in self._present),
                self._drop_expired,
                internals.remove_unused_downloads,
            ]
        dropped = failed = False
        for step in steps:
            try:
                dropped |= bool(step())
            except Exception:
                LOGGER.exception(FAILED, st.__version__)
                failed = True
        self._stop_if_failing_for_long(failed)
        return dropped

    def _close(self, session: str) -> bool:
        internals.close_session(session)
        with self._lock:
            self._sessions_to_close.remove(session)
        return True

    def _rest_if_absent(self, owner: str) -> bool:
        with self._lock:
            present = self._present[owner]
            connected = any(each.tab.owner == owner for each in self._connections)
            if connected or self._clock() - present.seen <= self._rest_seconds:
                return False
            del self._present[owner]  # first, so that a visit that fails to rest is dropped
            present.visit.rest()
            with suppress(ValueError):  # it is larger than the whole budget
                self._idle[owner] = present
            return True

    def _drop_expired(self) -> bool:
        with self._lock:
            return bool(self._idle.expire())

    def _stop_if_failing_for_long(self, failed: bool) -> None:
        """End the process if sweeps have failed for too long.

        That is the one way to drop the data that needs nothing of Streamlit.
        """
        if not failed:
            self._failing_since = None
        elif self._failing_since is None:
            self._failing_since = self._clock()
        elif self._clock() - self._failing_since > MOST_FAILING_SECONDS:
            LOGGER.critical("frtkt has stopped, so that students' data does not stay in memory.")
            os._exit(1)


@cache
def tabs() -> BrowserTabs:
    """The server's one `BrowserTabs`."""
    return BrowserTabs(Retention.from_environment())


def earlier_visit() -> Any:
    """The visit that this tab had before a reload or a lost connection, or None if it has gone."""
    connection = _connection()
    return tabs().find(connection.tab.owner) if connection else None


def tab_is_returning() -> bool:
    """Whether this tab has been connected before."""
    connection = _connection()
    return connection is not None and connection.tab.returning


def hold(visit: Retainable) -> None:
    """Keep this tab's visit beyond its connection."""
    tabs().hold(_connection(), internals.session_id(), visit)


def forget_tab() -> None:
    """Drop all that the server holds for this tab except the visit, which the caller empties first.

    Streamlit remembers every widget that a session has shown, with its options, and the browser
    keeps recent messages. So this ends the tab's sessions, and its page reloads.
    """
    own = _connection()
    hold(st.session_state["visit"])
    for key in set(st.session_state) - {"visit"}:
        del st.session_state[key]
    for connection in tabs().connections():
        if own and connection.tab.owner == own.tab.owner:
            connection.reload_page()


def _connection() -> Connection | None:
    """The connection whose script is running, unless it has ended."""
    wanted = st.context.headers.get(HEADER)
    return next((each for each in tabs().connections() if each.id == wanted), None)
