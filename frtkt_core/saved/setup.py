"""All of a user's settings as one value, `Setup`, and loading it from a file."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

from frtkt_core.classroom import ClassSettings
from frtkt_core.errors import require
from frtkt_core.log import Log
from frtkt_core.models.fitting.registry import with_controls
from frtkt_core.models.settings import Settings
from frtkt_core.proficiency import ScoreSettings
from frtkt_core.quizzes.listing import QuizChoices
from frtkt_core.reading import ReadOptions
from frtkt_core.reading.formats.sources import Source
from frtkt_core.reading.plan import TablePlan
from frtkt_core.saved.envelope import opened, validated
from frtkt_core.tutor.settings import TutorSettings

WITHHELD = "(a student's name)"


@dataclass(frozen=True)
class Setup:
    """Everything that a user can set. With the inputs, it reproduces any result.

    `test_log` names the files of the test log that it was used with, if there was one.
    """

    reading: ReadOptions = field(default_factory=ReadOptions)
    study: Settings = field(default_factory=Settings)
    scores: ScoreSettings = field(default_factory=ScoreSettings)
    classroom: ClassSettings = field(default_factory=ClassSettings)
    test_log: tuple[str, ...] = ()
    tutor: TutorSettings = field(default_factory=TutorSettings)

    def __post_init__(self) -> None:
        with_controls(self.study.models)  # refuses a name that is no model

    def tested_on(self, log: Log | None) -> Self:
        """These settings with `test_log` naming this log's files, or empty if there is no log."""
        inputs = log.audit.anonymous().inputs if log else ()
        return replace(self, test_log=tuple(each.name for each in inputs))

    def without_plan_names(self) -> Self:
        """These settings with a plan that reads the same files alike, but can name no student."""
        tables = sorted(map(_without_names, self.reading.plan.tables), key=lambda t: list(t.files))
        return replace(
            self, reading=replace(self.reading, plan=self.reading.plan.with_tables(tables))
        )

    def without_names(self, of_files: bool) -> Self:
        """These settings with students' names withheld, for a result that must name no student.

        With `of_files`, the names of files and sheets are withheld too, as they may be students'.
        """
        reading = self.without_plan_names().reading.as_fields()
        same = {WITHHELD: ""} if reading.same_students else {}
        reading = replace(reading, same_students=same, new=())  # which is only asked again
        if of_files and reading.named_files:
            edits = tuple(each for each in reading.edits if not each.table)
            reading = replace(reading, **vars(QuizChoices()))
            reading = replace(
                reading, files={}, rows={}, edits=edits, sheet=None, leave_out=(WITHHELD,)
            )
        return replace(self, reading=reading)


def _without_names(table: TablePlan) -> TablePlan:
    """A table's plan without its files' names, its rows' labels or its stray words.

    A word that means no answer may be a remark about a student. Unlisted, it still means that.
    """
    values = tuple(
        each
        for each in table.values
        if each.credit is not None or each.basis == "user" or not re.search(r"[^\W\d]", each.text)
    )
    files = {own: own for own in sorted(table.files.values())}
    rows = tuple(replace(row, label="") for row in table.rows)
    return replace(table, files=files, rows=rows, values=values)


def drop_unused(settings: Any) -> None:
    """Take out the threshold `nearly`, which settings before format 4 held to no effect."""
    with suppress(KeyError, TypeError):
        del settings["classroom"]["nearly"]


def migrated(setup: Setup) -> Setup:
    """Settings of format 3 or earlier, whose plan was made under the options beside it."""
    if not setup.reading.plan.tables:
        return setup
    plan = replace(setup.reading.plan, strict=False, holds_options=True)
    return replace(setup, reading=replace(setup.reading, plan=plan))


def load_setup(source: Source) -> Setup:
    """Open a settings file. Any setting that it leaves out has its default."""
    name, version, plain = opened(source, "settings")
    drop_unused(plain)
    setup: Setup = validated(name, Setup, plain)
    require(
        WITHHELD not in (*setup.reading.named_files, *setup.reading.same_students),
        f"{name} leaves out names of students, or of files that are named for them, so it cannot "
        "say how to read the log. Give the Settings download or the project instead.",
    )
    return migrated(setup) if version < 4 else setup
