"""Sweeping, on a clock that the test moves, and what happens when a step of it fails."""

import asyncio
import os
import sys
import weakref
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from frtkt_core.ui.host import internals
from frtkt_core.ui.host.sessions import BrowserTabs
from frtkt_core.workspace.idle_work import Retention

HOUR = 3600


class Visit:
    size, rested = 0, False

    def rest(self):
        self.rested = True


@pytest.fixture
def clock():
    return SimpleNamespace(now=0)


@pytest.fixture
def tabs(clock, monkeypatch):
    monkeypatch.setattr(internals, "close_session", Mock())
    monkeypatch.setattr(internals, "remove_unused_downloads", Mock(return_value=None))
    monkeypatch.setattr(os, "_exit", sys.exit)
    return BrowserTabs(Retention(hours=0.5, rest_seconds=90), lambda: clock.now)


def visit_and_leave(tabs, name, visit):
    connection = Mock(tab=SimpleNamespace(owner=name))
    with tabs.connected(connection):
        tabs.hold(connection, name, visit)
    return weakref.ref(visit)


def test_a_visit_rests_only_once_its_tab_has_been_away_for_a_while(tabs, clock):
    connection, visit = Mock(tab=SimpleNamespace(owner="Ann")), Visit()
    with tabs.connected(connection):
        tabs.hold(connection, "session", visit)
        clock.now = HOUR
        assert not tabs.sweep()
    clock.now += 89
    tabs.sweep()
    assert not visit.rested
    clock.now += 2
    tabs.sweep()
    assert visit.rested
    assert tabs.find("Ann") is tabs.find("Ann") is visit  # a second reload, while it wakes


@pytest.mark.usefixtures("tabs")
def test_eight_who_leave_stay_within_the_budget_and_go_when_their_time_is_up(clock):
    tabs = BrowserTabs(Retention(hours=1, megabytes=10, rest_seconds=0), lambda: clock.now)
    visits = [Mock(size=size) for size in [3_000_000] * 8 + [11_000_000]]
    for clock.now, visit in enumerate(visits):
        visit_and_leave(tabs, f"tab {clock.now}", visit)
    clock.now = 9
    tabs.sweep()
    assert [tabs.find(f"tab {number}") for number in (4, 5, 8)] == [None, visits[5], None]
    clock.now = HOUR + 6.5
    assert (tabs.find("tab 6"), tabs.find("tab 7")) == (None, visits[7])


def test_a_session_whose_page_went_before_its_script_ran_is_closed(tabs):
    tabs.hold(None, "late", Visit())
    tabs.sweep()
    internals.close_session.assert_called_once_with("late")


def test_a_failure_is_reported_at_once_and_other_work_still_expires(tabs, clock, caplog):
    internals.close_session.side_effect = AttributeError("no close_session")
    visit_and_leave(tabs, "Ann", Mock(rest=Mock(side_effect=OSError)))
    sound = visit_and_leave(tabs, "Bob", Visit())
    tabs.sweep()
    assert "no close_session" in caplog.text and "reinstall frtkt" in caplog.text
    clock.now = HOUR / 2
    tabs.sweep()
    assert (tabs.find("Ann"), sound()) == (None, None)


def test_the_server_stops_only_after_an_unbroken_hour_of_failures(tabs, clock):
    internals.close_session.side_effect = [OSError, None, OSError, OSError, OSError]
    tabs.close_later("recovers")
    tabs.sweep()
    tabs.sweep()
    tabs.close_later("never closes")
    for clock.now in (2 * HOUR, 3 * HOUR):
        tabs.sweep()
    clock.now += 1
    with pytest.raises(SystemExit):
        tabs.sweep()


def test_sweeps_go_on_after_one_has_failed(tabs):
    internals.remove_unused_downloads.side_effect = [TypeError, asyncio.CancelledError]
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(BrowserTabs(Retention(rest_seconds=0)).keep_sweeping())
