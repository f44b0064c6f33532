"""One visitor's data, settings and results. It outlives a change of page, and is never shared."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import reduce
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from frtkt_core.bkt import Parameters
from frtkt_core.classroom import Aliases
from frtkt_core.errors import InputError
from frtkt_core.logs import Log, ReadOptions
from frtkt_core.logs.formats.opening import AnySource
from frtkt_core.models.model import Model
from frtkt_core.models.settings import Settings
from frtkt_core.proficiency import ScoreSettings
from frtkt_core.progress import Progress
from frtkt_core.saved import Setup
from frtkt_core.study import Comparison, Study, fit_model
from frtkt_core.ui import cleanup
from frtkt_core.ui.jobs import Jobs
from frtkt_core.workspace.files import DEMO_SCORES, OPENING, Data, Files, Replaced, demo, name_of

R = TypeVar("R")
HIDE_NAMES = "hide_names"
"""In the page's address, so that the switch outlives a reload and even a restart."""


class Visit:
    """`wanted` are files being read. If they fail, `trouble` says why, and `data` stays.

    `next_options` came from a settings file, and wait for the log that they are meant for.
    `requested` marks the slow work that the visitor has asked for on this data. `pressed` and
    `parameters` are the made-up student and skill of the How it works page.
    """

    def __init__(self, data: Data, setup: Setup) -> None:
        self.data, self.setup, self.next_options = data, setup, setup.reading
        self.jobs = Jobs()
        self.mark = ""
        self.hide_names = HIDE_NAMES in st.query_params
        self.loaded_model: tuple[str, Model] | None = None
        self.scores: AnySource | None = None
        self.refusal: InputError | None = None
        self.pressed: list[tuple[int, str]] = []
        self.parameters = Parameters()
        self.replaced: Replaced | None = None
        self.adopt(data)

    def adopt(self, data: Data) -> None:
        self.jobs.drop()
        before = self.data.files.sources
        replaced = before and before[0] not in data.files.sources
        back = self.replaced if self.replaced and self.replaced.files is data.files else None
        if data.is_demo:  # closing a log forgets it
            self.replaced = None
        elif replaced:
            self.replaced = Replaced(
                name_of(self.data.log, hide_names=True),
                self.data.files,
                self.scores,
                self.setup.scores,
            )
        if not before or replaced or data.is_demo:
            self.first_seen: tuple[Settings, object] | None = None
        self.data, self.study = data, Study(data.log, data.test)
        self.wanted: Files | None = None
        self.trouble: InputError | None = None
        self.actions: dict[str, Callable[[], object]] = {}
        self.tried: dict[Settings, dict[str, Any]] = {}
        self.chosen: dict[str, Any] = {}
        self.requested: set[Hashable] = set()
        self.aliases = Aliases([*data.log.students, *(data.test.students if data.test else ())])
        self.set("reading", data.files.options)
        if data.is_demo:
            self.use_demo_scores()
            return
        self.next_options = ReadOptions()
        if isinstance(self.scores, pd.DataFrame) or replaced:  # the demo's, or another log's
            self.scores = None
        if self.setup.scores == DEMO_SCORES:
            self.set("scores", ScoreSettings())
        if back:
            self.scores = back.scores
            self.set("scores", back.score_settings)

    def use_demo_scores(self) -> None:
        self.scores = demo().scores()
        self.set("scores", DEMO_SCORES)

    def read(self, files: Files | None) -> None:
        self.jobs.drop("read")
        self.wanted, self.trouble = files, None

    @property
    def settings(self) -> Settings:
        """Without the further models and the groups, which run only where they are shown."""
        return self.judged(replace(self.setup.study, models=(), by=()))

    def judged(self, settings: Settings, *ignoring: str) -> Settings:
        """These settings, marked if they or the reading differ from the first result's."""
        if self.first_seen is None:
            return settings
        first, reading = self.first_seen
        same = {name: getattr(first, name) for name in ("models", "by", "after_looking", *ignoring)}
        changed = (replace(settings, **same), self._reading) != (first, reading)
        return replace(settings, after_looking=changed or self.setup.study.after_looking)

    def mark_results(self, settings: Settings, exploratory: bool) -> None:
        """From here on, this run's figures and tables carry any exploratory settings."""
        self.mark = settings.describe(self.data.test is not None) if exploratory else ""

    @property
    def whole_setup(self) -> Setup:
        """As it is saved."""
        return replace(self.setup, study=self.judged(self.setup.study))

    @property
    def _reading(self) -> object:
        files = self.data.files
        return replace(files.options, keep=()), files.sources, files.test

    def get(self, path: str) -> Any:
        """A setting, by a path such as `study.bkt.max_slip`."""
        return reduce(getattr, path.split("."), self.setup)

    def set(self, path: str, value: Any) -> None:
        parent, _, name = path.rpartition(".")
        if parent:
            self.set(parent, replace(self.get(parent), **{name: value}))
        else:
            self.setup = replace(self.setup, **{name: value})

    def result(self, slot: str, key: object, work: Callable[[Progress], R], text: str) -> R:
        return self.jobs.result(slot, (self.data, key), work, text)

    def comparison(self) -> Comparison:
        study, settings = self.study, self.settings
        comparison = self.result(
            "compare",
            settings,
            lambda tell: study.compare(settings, tell).with_signal(),
            "Fitting the models",
        )
        self.first_seen = self.first_seen or (settings, self._reading)
        self.mark_results(settings, comparison.exploratory)
        if comparison.verdict and settings not in self.tried:
            self.tried[settings] = comparison.brief()
        return comparison

    def model(self) -> Model:
        """The saved model if one is loaded, and otherwise the fit to this log."""
        return self.loaded_model[1] if self.loaded_model else self.own_model()

    def own_model(self) -> Model:
        study, settings = self.study, self.settings
        return self.result(
            "model", settings, lambda tell: fit_model(study, settings, tell), "Fitting the model"
        )

    def name_of(self, log: Log) -> str:
        return name_of(log, self.hide_names)

    def name(self, student: str) -> str:
        return self.aliases.name(student) if self.hide_names else student

    def named(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A file's name, a row's number or a kept column could each give a student away."""
        if not self.hide_names:
            return frame
        logs = [log for log in (self.data.log, self.data.test) if log is not None]
        own = {name for log in logs for name in log.origins.columns_in(frame)}
        return self.aliases.table(frame.drop(columns=list(own)) if "student" in frame else frame)


def current() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit(OPENING.data or Files().read(), OPENING.setup)
        cleanup.watch(st.session_state["visit"].jobs.drop)
    visit: Visit = st.session_state["visit"]
    return visit
