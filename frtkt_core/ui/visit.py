"""One tab's work, with its results and its choices of view. No other tab can reach it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from frtkt_core.bkt import Parameters
from frtkt_core.classroom import Aliases
from frtkt_core.classroom.made_up_student import STORIES, Step
from frtkt_core.errors import InputError
from frtkt_core.log import Log
from frtkt_core.models.settings import Settings
from frtkt_core.progress import Progress
from frtkt_core.reading import Plan, Upload
from frtkt_core.reading.excerpts import Proposal
from frtkt_core.saved import Setup
from frtkt_core.study import Comparison, Study
from frtkt_core.ui.host import sessions
from frtkt_core.ui.jobs import Jobs
from frtkt_core.workspace.files import Files, LoadedLogs, name_of
from frtkt_core.workspace.work import Work

R = TypeVar("R")
HIDE_NAMES = "hide_names"
"""In the page's address, so that the switch outlives even a restart."""


Change = Callable[[Work, LoadedLogs], Work]
"""What becomes of the work once some files have been read."""


@dataclass
class StartingWork:
    """What every visitor starts with. `frtkt app` sets it before the server starts."""

    work: Work = field(default_factory=Work)
    data: LoadedLogs | None = None


STARTING = StartingWork()


@dataclass
class PendingRead:
    """Files that are being read, the change that waits on them, and why they failed if they did.

    `what` was changed to give these files, from those of the `previous` read, which failed too.
    `next` is the failed read to go back to once this one is done.
    """

    files: Files
    then: Change
    what: str = ""
    previous: "PendingRead | None" = None
    next: "PendingRead | None" = None
    error: InputError | None = None


@dataclass
class View:
    """The choices of what to look at that hold for any log.

    `open_tabs` has the open tab of each page. `pressed`, `story` and `parameters` are the
    made-up student and skill of the How it works page.
    """

    open_tabs: dict[str, str] = field(default_factory=dict)
    pressed: list[Step] = field(default_factory=list)
    story: str = next(iter(STORIES))
    parameters: Parameters = field(default_factory=Parameters)


class Visit:
    """All that the server holds for one browser tab.

    Attributes:
        work: The user's files and settings.
        reading: Other files that are being read. If they fail, the work stays as it was.
        earlier_reading: How the log before this one was read.
        view, chosen: The choices of what to look at. Those in `chosen` go with the log.
        requested: The slow work that the user has asked for.
        actions: What each control on the page does, by its key.
        message: What the user is to be told.
        refusals: Why a control's latest value could not be used, by its key, until that is shown.
        caveat: The exploratory settings, if any, that label this run's figures and tables.
        links: How many links to a tab this run has drawn.
    """

    def __init__(self, work: Work, data: LoadedLogs, hide_names: bool) -> None:
        self.hide_names, self.jobs, self.view = hide_names, Jobs(), View()
        self.caveat, self.message, self.links = "", "", 0
        self.refusals: dict[str, InputError] = {}
        self.earlier_reading: Plan | None = None
        self._use(data)
        self.take(work)

    def _use(self, data: LoadedLogs) -> None:
        self.jobs.drop()
        self._data: LoadedLogs | None = data
        self.reading: PendingRead | None = None
        self._corrected: tuple[object, PendingRead] | None = None
        self.actions: dict[str, Callable[[], object]] = {}
        self.chosen: dict[str, Any] = {}
        self.requested: set[Hashable] = set()
        self.aliases = Aliases(name for log in data.logs for name in log.students)

    def _stop_reading(self) -> None:
        self.jobs.drop("read")
        self.reading = None

    @property
    def data(self) -> LoadedLogs:
        """The logs that the work's files give. After a `rest`, they are read again."""
        if self._data is None:
            starting = STARTING.data if STARTING.work.files is self.work.files else None
            self._data = starting or self.work.files.read()
        return self._data

    @property
    def pending(self) -> Files | None:
        """The files that are being read, or that failed."""
        return self.reading.files if self.reading else None

    @property
    def read_error(self) -> InputError | None:
        return self.reading.error if self.reading else None

    @property
    def proposal(self) -> Proposal:
        """How the files in hand are read: those that failed if any did, or else those in use."""
        if self.pending is None:
            return self.data.proposal
        so_far = self.read_error and self.read_error.proposal
        return so_far or Proposal(self.pending.options.in_force)

    def take(self, work: Work) -> None:
        """Go on with this work, and say which settings it had to drop."""
        if work.cleared:
            self.message = f"Cleared, as these files do not allow it: {'; '.join(work.cleared)}."
        self.work = replace(work, cleared=())

    def change(self, transition: Callable[..., Work], *arguments: object) -> None:
        """Make one of `Work`'s changes for which no file need be read."""
        self.take(transition(self.work, self.data, *arguments))

    def read(self, files: Files, then: Change) -> None:
        """Begin to read the files, and make the change once that succeeds."""
        self._stop_reading()
        if self.data.files.sources and files.sources[:1] != self.data.files.sources[:1]:
            self.earlier_reading = self.data.options.plan
        if files is self.data.files:
            self.change(then)
        else:
            self.reading = PendingRead(files, then)

    def read_again(self, files: Files, what: str) -> None:
        """Read the open log with other files or options. `what` names the change, for Undo."""
        self.read(files, partial(Work.with_reading, what=what))

    def correct(self, files: Files, what: str) -> None:
        """Read the files that failed, or else the open log, with other options or side tables."""
        failed = self.reading
        self.read(files, failed.then if failed else partial(Work.with_reading, what=what))
        if self.reading:
            self.reading.what, self.reading.previous = what, failed

    @property
    def _correction(self) -> PendingRead | None:
        """The read in hand, or the one that put failed files right, if that was the latest step."""
        if self.reading or not (self._corrected and self.work.steps):
            return self.reading
        step, reading = self._corrected
        return reading if step is self.work.steps[-1] else None

    @property
    def to_undo(self) -> str:
        """The change that `undo` would take back, in words, or the empty text."""
        if correction := self._correction:
            return correction.what
        return self.work.steps[-1].what if self.work.steps else ""

    def undo(self) -> None:
        """Take back the latest change. If that answered a question, it is asked again."""
        failed = self._correction and self._correction.previous
        if self.reading:
            self._stop_reading()
        else:
            self.read(self.work.steps[-1].before.files, Work.undone)
        if self.reading:
            self.reading.next = failed
        else:
            self.reading = failed

    def dismiss(self) -> None:
        self._stop_reading()
        self.take(self.work.awaiting(None))

    def adopt(self, data: LoadedLogs) -> None:
        """Make the change that waited on the pending files, now that they have been read."""
        assert self.reading
        done, work = self.reading, self.reading.then(self.work, data)
        self._use(data)
        self.message, self.reading = "", done.next
        self.take(work)
        if done.previous and self.work.steps:
            self._corrected = self.work.steps[-1], done

    def forget(self) -> None:
        """Drop the user's files and settings, and go back to the demo."""
        self.work, self.view, self.earlier_reading = Work(), View(), None
        self._use(self.work.files.read())

    def rest(self) -> None:
        """Let go of all that can be worked out again, while the tab is away."""
        self.jobs.drop()
        self.jobs, self.actions, self._data = Jobs(), {}, None
        if self.reading:
            self.reading.error = None

    @property
    def size(self) -> int:
        """The bytes that it holds at rest."""
        unread = Work(self.pending).size if self.pending else 0
        return self.work.size + unread + self.aliases.size

    @property
    def study(self) -> Study:
        return self.data.study

    @property
    def setup(self) -> Setup:
        return self.work.setup

    @property
    def settings(self) -> Settings:
        """The study's settings, less the further models and groups, which run only where shown."""
        return self.judged(replace(self.setup.study, models=(), by=()))

    def judged(self, settings: Settings, *ignoring: str) -> Settings:
        """These settings, marked if they or the answers differ from the first result's."""
        return self.work.judged(self.data, settings, *ignoring)

    def set(self, path: str, value: Any) -> None:
        """Change the setting at a path such as `study.folds`."""
        self.change(Work.with_setting, path, value)

    def set_caveat(self, settings: Settings, exploratory: bool) -> None:
        """From here on, this run's figures and tables carry any exploratory settings."""
        self.caveat = self.data.describe(settings) if exploratory else ""

    def result(self, slot: str, key: object, work: Callable[[Progress], R], text: str) -> R:
        """The result of `work`, which is run in the background once for each log and `key`."""
        return self.jobs.result(slot, (self.data, key), work, text)

    def has_result(self, slot: str, key: object) -> bool:
        """Whether `result` would return at once."""
        return self.jobs.is_done(slot, (self.data, key))

    def compare(self, slot: str, settings: Settings, text: str) -> Comparison:
        """The comparison under these settings, which then count as tried."""
        study = self.study
        found = self.result(
            slot, settings, lambda tell: study.compare(settings, tell).with_verdict(), text
        )
        self.change(Work.having_tried, found.settings, found)
        return found

    def comparison(self) -> Comparison:
        """The comparison under the settings in force."""
        settings = self.settings
        found = self.compare("compare", settings, "Fitting the models")
        self.set_caveat(settings, found.exploratory)
        return found

    def use_model(self, file: Upload | None) -> None:
        self.take(self.work.with_model(file))

    def name_of(self, log: Log) -> str:
        return name_of(log, self.hide_names)

    def name(self, student: str) -> str:
        return self.aliases.name(student) if self.hide_names else student

    def named(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The table as it may be shown: if names are hidden, with aliases in their place.

        A file's name, a row's number or a kept column could give a student away, so those go too.
        """
        if not self.hide_names:
            return frame
        own = {name for log in self.data.logs for name in log.origins.columns_in(frame)}
        return self.aliases.table(frame.drop(columns=list(own)) if "student" in frame else frame)


def current() -> Visit:
    """The visit of the tab whose script is running."""
    if "visit" not in st.session_state:
        st.session_state["visit"] = _arrival()
    visit: Visit = st.session_state["visit"]
    return visit


def _arrival() -> Visit:
    """The tab's earlier visit, or a new one."""
    visit: Visit | None = sessions.earlier_visit()
    message = ""
    try:
        _ = visit and visit.data
    except InputError as error:  # a file from the command line has changed since
        visit, message = None, f"This tab's work could not be brought back. {error}"
    if visit is None:
        data = STARTING.data or STARTING.work.files.read()
        visit = Visit(STARTING.work, data, HIDE_NAMES in st.query_params)
        if sessions.tab_is_returning():
            visit.message = message or (
                "This tab's earlier work has gone: the server was restarted, or it was kept as "
                "long as it could be. Upload the log again, or a saved project."
            )
    sessions.hold(visit)
    return visit
