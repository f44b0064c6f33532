"""A user's files, and the logs that they give."""

import zlib
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Self

import numpy as np
import pandas as pd

from frtkt_core.caching import ResultCache, cached
from frtkt_core.errors import Choice
from frtkt_core.log import Log
from frtkt_core.log.attributes import values_of
from frtkt_core.models.settings import Settings
from frtkt_core.progress import Progress, silent
from frtkt_core.reading import ReadOptions
from frtkt_core.reading.excerpts import Proposal
from frtkt_core.reading.formats.sources import Source
from frtkt_core.reading.outline import outline
from frtkt_core.reading.propose.column_roles import kc_models
from frtkt_core.reading.read import read_and_propose
from frtkt_core.reading.vocabulary import positions
from frtkt_core.simulate import Simulated, simulate_log
from frtkt_core.study import Study

_shared = ResultCache(2)


def demo() -> Simulated:
    """The simulated data of the demo, which is made once and shared by all visitors."""
    return _shared.get("demo", simulate_log)


@dataclass(frozen=True, eq=False)
class Files:
    """A log's files, any test log's and side tables, and how to read them.

    With no `sources` it stands for the demo. Paths come only from the command line, and a visitor
    can give only uploads. `number` tells apart the widgets that belong to each reading.
    """

    sources: tuple[Source, ...] = ()
    test: tuple[Source, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    joined: tuple[Source, ...] = ()
    number: int = field(default_factory=count().__next__, init=False)

    @property
    def every(self) -> tuple[Source, ...]:
        return (*self.sources, *self.test, *self.joined)

    def answered(self, *choices: Choice) -> Self:
        return replace(self, options=self.options.answered(*choices))

    def with_more(self, sources: tuple[Source, ...]) -> Self:
        """These files with more added to the same log.

        A further quiz takes the roles of one with the same header, but not its topics.
        """
        plan = replace(self.options.plan, more_quizzes=True)
        options = replace(self.options, plan=plan)
        return replace(self, sources=(*self.sources, *sources), options=options)

    def with_side_tables(self, sides: tuple[Source, ...]) -> Self:
        return replace(self, joined=(*self.joined, *sides))._reopened()

    def with_skills_from(self, column: str, log: Log) -> Self | None:
        """These files, set to take their skills from another column of the `log` that they gave.

        Returns None if no single column of the files holds those values.
        """
        headers = {each.columns.get(column, (column,)) for each in log.audit.inputs}
        if len(headers) != 1 or len(names := headers.pop()) != 1 or log.audit.has_mark_book:
            return None
        if column == "problem" and log.problems_in_skills:
            return None
        columns, models = dict(self.options.columns), kc_models(names)
        if models and log.audit.inputs[0].kc_model:
            columns.pop("skill", None)
            return replace(
                self, options=replace(self.options, columns=columns, kc_model=next(iter(models)))
            )
        if column == "problem":
            columns["problem"] = names
        return replace(self, options=replace(self.options, columns={**columns, "skill": names}))

    def without_test_log(self) -> Self:
        return replace(self, test=())._without_stale_options()

    def without_side_table(self, number: int) -> Self:
        rest = self.joined[:number] + self.joined[number + 1 :]
        return replace(self, joined=rest)._reopened()._without_stale_options()

    def read(self, progress: Progress = silent) -> "LoadedLogs":
        """Read the files into their logs. With no sources, this gives the demo."""
        if not self.sources:
            return LoadedLogs(self, _shared.get("study", lambda: Study(demo().log)))
        groups = [self.sources, self.test] if self.test else [self.sources]
        (log, *test), proposal = read_and_propose(groups, self.options, progress, self.joined)
        return LoadedLogs(self, Study(log, next(iter(test), None)), proposal)

    def _reopened(self) -> Self:
        """Keep only the user's part of the plan, as a side table can change the columns' roles."""
        return replace(self, options=replace(self.options, plan=self.options.plan.reopened()))

    def _without_stale_options(self) -> Self:
        """Drop each option that names a column, a sheet or a file that is gone."""
        options, left = self.options, outline(self.sources + self.test, self.options, self.joined)

        def present(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(name for name in names if positions(name, left.headers))

        columns = {role: present(options.names(role)) for role in options.columns}
        files = {*left.files, *(name.rpartition("/")[0] for name in left.files)}
        options = replace(
            options,
            columns={role: own for role, own in columns.items() if own or options.declined(role)},
            keep=present(options.keep),
            sheet=tuple(name for name in options.sheets if name in left.sheets) or None,
            files={name: own for name, own in options.files.items() if name in files},
        )
        return replace(self, options=options)


@dataclass(frozen=True, eq=False)
class LoadedLogs:
    """The result of reading `Files`: a study of their logs, and the proposal of how to read them.

    Visitors share the demo's `study`, and so what has been fitted to it.
    """

    files: Files
    study: Study
    proposal: Proposal = field(default_factory=Proposal)
    _checksums: ResultCache = field(default_factory=lambda: ResultCache(4))

    @cached
    def options(self) -> ReadOptions:
        """The reading options with the whole plan, so that a later frtkt reads the files alike."""
        return replace(self.files.options, plan=self.proposal.plan)

    @property
    def log(self) -> Log:
        return self.study.log

    @property
    def test(self) -> Log | None:
        return self.study.test

    @property
    def logs(self) -> list[Log]:
        return [self.log] if self.test is None else [self.log, self.test]

    @property
    def timed(self) -> bool:
        return all(log.timed.any() for log in self.logs)

    def checksum(self, settings: Settings) -> str:
        """A checksum of all that the paper's comparison reads of the logs under `settings`."""
        columns = tuple(filter(None, (settings.folds_by, *settings.bkt.columns.values())))
        return self._checksums.get(
            columns, lambda: " ".join(_checksum(log, columns) for log in self.logs)
        )


def _checksum(log: Log, columns: tuple[str, ...]) -> str:
    """A checksum of a log's answers and of these columns.

    A student's name decides their fold. Other names matter only by which answers share them.
    """
    groups = [log.student, log.skill, log.problem, *(values_of(log, n).codes for n in columns)]
    total = zlib.crc32("\n".join(log.students.tolist()).encode())
    for values in (log.correct, np.nan_to_num(log.seconds), *(pd.factorize(g)[0] for g in groups)):
        total = zlib.crc32(np.ascontiguousarray(values).data, total)
    return f"{total:08x}"


def name_of(log: Log, hide_names: bool) -> str:
    """A log's name on the page, from its files. `hide_names` hides those named for students."""
    inputs = log.audit.inputs
    if hide_names and log.audit.named_for_students:
        return f"{len(inputs):,} students' files" if inputs[1:] else "A student's file"
    first, *others = [each.name for each in inputs] or ["Built-in demo"]
    return f"{first} and {len(others):,} more" if others else first
