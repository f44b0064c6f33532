"""A user's files, and the logs that they give."""

import zlib
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import Self

import numpy as np
import pandas as pd

from frtkt_core.caching import ResultCache, cached
from frtkt_core.errors import Choice, InputError
from frtkt_core.log import Log
from frtkt_core.log.attributes import values_of
from frtkt_core.log.names import without_suffixes
from frtkt_core.models.settings import Settings
from frtkt_core.progress import Progress, silent
from frtkt_core.quizzes.listing import QuizChoices
from frtkt_core.reading import Plan, ReadOptions, Upload
from frtkt_core.reading.edits import LIKE, Edit
from frtkt_core.reading.excerpts import Proposal
from frtkt_core.reading.formats.sources import Source
from frtkt_core.reading.formats.workbooks import EVERY
from frtkt_core.reading.layouts import kc_models
from frtkt_core.reading.opening import named
from frtkt_core.reading.plan import TablePlan
from frtkt_core.reading.read import read_and_propose
from frtkt_core.reading.vocabulary import matching
from frtkt_core.simulate import Simulated, simulate_log
from frtkt_core.study import Study
from frtkt_core.workspace.outline import headers_of, outline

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

    @property
    def names(self) -> list[str]:
        """What options call each of the `sources`."""
        return [each.name for each in named(self.sources, self.test)[0]]

    def with_only(self, names: list[str]) -> Self:
        """These files with only some of the `sources`, which keep their names."""
        pairs = ((n, own) for n, own in zip(self.names, self.sources, strict=True) if n in names)
        sources = (replace(own, name=n) if isinstance(own, Upload) else own for n, own in pairs)
        return replace(self, sources=tuple(sources))._without_stale_options()

    def answered(self, *choices: Choice) -> Self:
        return replace(self, options=self.options.answered(*choices))

    def with_side_tables(self, sides: tuple[Source, ...]) -> Self:
        return replace(self, joined=(*self.joined, *sides))

    def read_as(self, earlier: Plan, proposal: Proposal) -> Self | None:
        """These files, to be read as the user said of an `earlier` log.

        Returns None unless they corrected that, and a table in `proposal` has one of its headers.
        """
        headers = [each.plan.own_header for each in proposal.tables.values()]
        alike = tuple(each for each in earlier.tables if each.own_header in headers)
        corrected = alike and (earlier.accept or any(map(_is_corrected, alike)))
        if self.options.plan.tables or not corrected:
            return None
        plan = replace(earlier, tables=alike, sheet=None, leave_out=(), keep=(), topics={})
        plan = replace(plan, **vars(QuizChoices()))
        return replace(self, options=replace(self.options, plan=plan))

    def with_skills_from(self, column: str, log: Log) -> Self | None:
        """These files, set to take their skills from another column of the `log` that they gave.

        Returns None if no single column of the files holds those values.
        """
        headers = {each.columns.get(column, (column,)) for each in log.audit.inputs}
        if len(headers) != 1 or len(names := headers.pop()) != 1 or log.audit.has_mark_book:
            return None
        if column == "problem" and log.problems_in_skills:
            return None
        models = kc_models(names)
        if models and log.audit.inputs[0].kc_model:
            return self.answered({"kc_model": next(iter(models))})
        return self.answered(
            {"columns": dict.fromkeys({"skill", column} & {"skill", "problem"}, names)}
        )

    def without_test_log(self) -> Self:
        return replace(self, test=())._without_stale_options()

    def without_side_table(self, number: int) -> Self:
        rest = self.joined[:number] + self.joined[number + 1 :]
        return replace(self, joined=rest)._without_stale_options()

    def read(self, progress: Progress = silent) -> "LoadedLogs":
        """Read the files into their logs. With no sources, this gives the demo."""
        if not self.sources:
            return LoadedLogs(self, _shared.get("study", lambda: Study(demo().log)))
        groups = [self.sources, self.test] if self.test else [self.sources]
        (log, *test), proposal = read_and_propose(groups, self.options, progress, self.joined)
        return LoadedLogs(self, Study(log, next(iter(test), None)), proposal)

    def _without_stale_options(self) -> Self:
        """Drop each edit that names a column, a sheet or a file that is gone."""
        left = outline(self.sources + self.test, self.options, self.joined)
        headers = headers_of(left)
        sheets = {name for each in left.tables.values() for name in (*each.sheets, EVERY)}
        files = {form for name in left.tables for form in (name, name.rpartition("/")[0])}

        gone = set(self.options.in_force.quiz_files) - set(left.tables)

        def holds(edit: Edit) -> bool:
            if edit.table and not edit.table.startswith(LIKE):
                return edit.table in files
            if edit.decision == "new":  # which may be a child, or a file that has gone
                return edit.of in files or edit.of == without_suffixes(str(edit.of))
            there = not edit.columns or any(matching(name, headers) for name in edit.columns)
            return there and gone.isdisjoint([edit.of, edit.value])

        earlier, tables = self.options.as_fields(), []
        contents = {own for each in left.tables.values() for own in each.plan.files.values()}
        for each in earlier.plan.tables:
            if still := {name: own for name, own in each.files.items() if own in contents}:
                tables.append(replace(each, files=still))
        plan = replace(earlier.plan, tables=tuple(tables))
        options = ReadOptions(plan=plan, edits=tuple(filter(holds, earlier.said)))
        keep = tuple(name for name in options.in_force.keep if matching(name, headers))
        sheet = tuple(name for name in options.in_force.sheets if name in sheets) or None
        return replace(self, options=options.changed_to(keep=keep, sheet=sheet).as_fields())


def _is_corrected(plan: TablePlan) -> bool:
    """Whether any decision about a table is the user's."""
    bases = [plan.shape_basis, plan.unit_basis]
    bases += [each.basis for part in (plan.columns, plan.rows, plan.values) for each in part]
    for question in plan.questions.values():
        bases += [question.topic_basis, question.full_marks_basis]
    return plan.correct_value is not None or "user" in bases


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
        """The whole plan, as options under which a later frtkt reads the files alike."""
        # Another file cannot be matched to the plan until it has been decoded.
        encodings = tuple(each for each in self.files.options.said if each.decision == "encoding")
        return ReadOptions(
            plan=replace(self.proposal.plan, strict=False), edits=encodings
        ).as_fields()

    def with_more(self, uploads: tuple[Upload, ...]) -> Files:
        """The files with more added to the same log.

        A further quiz takes what the user said of one with the same header, but not its questions.
        Once a workbook has gained a sheet, the choice of sheets is open again.
        """
        options = replace(
            self.files.options, plan=replace(self.proposal.plan, strict=False, more_quizzes=True)
        )
        names, added = self.files.names, []
        for each in uploads:
            free = (f"{each.name} ({number})" for number in count(2))
            names.append(next(name for name in chain([each.name], free) if name not in names))
            added.append(replace(each, name=names[-1]))
        if options.in_force.sheets and EVERY not in options.in_force.sheets:
            known = {name for each in self.proposal.tables.values() for name in each.sheets}
            with suppress(InputError):  # reading the log reports that fault
                for table in outline(added, options).tables.values():
                    if table.sheets[1:] and not known.issuperset(table.sheets):
                        options = options.changed_to(sheet=None)
        return replace(self.files, sources=(*self.files.sources, *added), options=options)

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

    def describe(self, settings: Settings) -> str:
        """The settings in words, as they apply to these logs."""
        return settings.describe(self.test is not None)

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
