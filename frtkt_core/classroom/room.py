"""A class: where each student stands on each skill, and who and what comes first."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self

import numpy as np
import pandas as pd

from frtkt_core.arguments import as_day, configured
from frtkt_core.caching import cached
from frtkt_core.classroom import bands, days, progress
from frtkt_core.classroom.band_figures import figures
from frtkt_core.classroom.bands import BANDS, MASTERED, NEEDS_HELP, ClassSettings, banded
from frtkt_core.classroom.sittings import Sittings
from frtkt_core.classroom.tables import answers_table, standings_table
from frtkt_core.content.problems import CHECK_THE_KEY, Problems
from frtkt_core.errors import listed, quoted, require
from frtkt_core.log import Log
from frtkt_core.log.names import loosely
from frtkt_core.models.serving.model import Model
from frtkt_core.models.serving.standing import Standings
from frtkt_core.parallel import in_background
from frtkt_core.quizzes.blanks import with_blanks
from frtkt_core.reading.read import AnyLog, as_log
from frtkt_core.result import Result

WIDELY_JUDGED = 0.2
"""To rank with the rest, a skill needs this share of the most students judged on any skill."""

CURRENT_DAYS, CURRENT_ANSWERS = 30, 50
"""A need is current if it is within so many days of the class's day or, if that is earlier, of the
student's last answer. In a tutor's log with no dates, it is among so many of their latest answers.
"""

UNNAMED = " "
"""The start of the stand-in for an absent student whose name is hidden. No real name starts so."""

REVIEW_DAYS, REVIEW_DAYS_BY_MARKS = 2, 28


def suits(model: Model, log: Log) -> bool:
    """Whether a model knows half of the log's skills, or those of half of its answers."""
    own = model.vocabulary.respelled(log)
    known = own.skills.isin(list(model.skills))
    return bool(max(known.mean(), known[own.skill].mean()) >= 0.5)


def classes_sit_apart(log: Log) -> bool:
    """Whether a log is of several classes' mark books, with every child in a class."""
    classes = log.answers["class"] if log.audit.has_mark_book and log.has("class") else None
    return classes is not None and classes.nunique() > 1 and not classes.hasnans


@dataclass(frozen=True, eq=False, repr=False)
class Classroom(Result):
    """A log's students, each in a band on each skill. Make one with `Classroom.of`.

    `mastery` and `progress` are the tables to start from.

    Attributes:
        model: The model that gives the chances.
        answers: A row for each answer and each of its skills, as `answers_table` describes it.
        standings: A row for each student and started skill, as `standings_table` describes it.
        settings: The thresholds of the bands.
        as_of: The day that is shown, if the log has dates.
        since: The day from which progress is measured, if one was given.
        of_quizzes: Whether the class sits its sittings together, as in mark books.
        absent: The class of each student of a mark book who has no marks.
        classes: The names of the log's classes.
        apart: Whether each class had its own quizzes, and so is to be shown by itself.
        private_files: Whether the sittings' names may be students'.
        far_dates: The place and day of each answer whose date seems mistyped.
        picked: The two sittings that progress is `between`, if any were chosen.
        problems: Each student's first answer to each problem.

    >>> Classroom.of("other.csv", fit_model("log.csv")).mastery
    """

    model: Model
    answers: pd.DataFrame
    standings: pd.DataFrame
    settings: ClassSettings
    as_of: date | None
    since: date | None
    of_quizzes: bool
    absent: Mapping[str, str]
    classes: list[str]
    apart: bool
    private_files: bool
    far_dates: tuple[tuple[str, date], ...]
    problems: Problems
    picked: tuple[str, str] | None = None

    def __repr__(self) -> str:
        return f"Classroom({len(self.students):,} students, {len(self.skills):,} skills)"

    @classmethod
    def of(
        cls,
        log: AnyLog,
        model: Model,
        settings: ClassSettings | None = None,
        *,
        as_of: date | str | None = None,
        since: date | str | None = None,
        **keywords: Any,
    ) -> Self:
        """Put each student in a band on each skill that they have started.

        Args:
            log: A `Log`, a DataFrame or a path.
            model: A fitted model, from `fit_model` or `load_model`.
            settings: The thresholds of the bands.
            as_of: The day to show. By default every answer counts.
            since: Progress sets the answers from this day against those before. By default it sets
                the latest sitting on each skill against the one before.
        """
        remedy = "Give a model from fit_model or load_model, after the log."
        require(isinstance(model, Model), remedy)
        settings = configured(ClassSettings, settings, keywords)
        as_of, since = as_day(as_of), as_day(since)
        whole = as_log(log, model.kept_columns)
        classes = whole.answers["class"].cat.categories.tolist() if whole.has("class") else []
        log = days.until(whole, as_of)
        if not suits(model, log):
            warning = "The model knows few of this log's skills. Fit one to the log."
            warnings.warn(warning, stacklevel=2)
        span = days.span_of(log)
        shown = as_of or (span and span[1])
        if since:
            require(shown, f"There is no telling progress from a day. {days.why_no_clock(log)}")
            assert shown
            require(
                days.start_of(since) <= days.start_of(shown),
                f"Progress cannot start after {days.in_words(shown)}. Give an earlier day.",
            )
        problems = in_background(lambda: Problems.of(log).with_results())
        marked, blank = with_blanks(log)
        standings = Standings.of(model, marked)
        sittings, blank = Sittings.of(standings.log), blank[standings.answer]
        return cls(
            model,
            answers_table(standings, sittings, blank),
            standings_table(standings, sittings, blank, as_of, since),
            settings,
            shown,
            since,
            sittings.shared,
            log.audit.absent if len(log) == len(whole) else {},
            classes,
            classes_sit_apart(whole),
            log.audit.named_for_students,
            days.far_places(whole),
            problems.result(),
        )

    def each_class(self) -> dict[str, Self]:
        """Each class by itself if they are `apart`, or else this room under the empty name."""
        groups = sorted(self.standings["group"].unique()) if self.apart else []
        return {name: self.only([name]) for name in groups} or {"": self}

    def pair_from(self, before: str | None, now: str | None) -> tuple[str, str] | None:
        """Two sittings, where one that is not given is the latest, or the one before `now`.

        It is None if neither is among the `sittings`, or they come to the same.
        """
        names = self.sittings
        if {before, now}.isdisjoint(names):
            return None
        now = now if now in names else names[-1]
        before = before if before in names else names[max(names.index(now) - 1, 0)]
        return None if before == now else (before, now)

    def between(self, before: str, now: str) -> Self:
        """A copy whose progress sets these two of its `sittings` against each other."""
        unknown = {before, now} - set(self.sittings)
        remedy = f"Choose from {quoted(self.sittings, 20)}."
        require(not unknown, f"There is no sitting {quoted(unknown)}. {remedy}")
        require(before != now, f"Progress is between two different sittings. {remedy}")
        first, second = sorted((before, now), key=self.sittings.index)
        table = progress.between(self.standings, self.answers, first, second)
        return replace(self, standings=table, picked=(first, second))

    def only(self, classes: Sequence[str] = (), skills: Sequence[str] = ()) -> Self:
        """A copy with only these classes and skills. An empty list keeps all.

        A student who has ever answered in one of the classes keeps all of their answers.
        """
        answers, table = self.answers, self.standings
        if classes:
            unknown = set(listed(classes)) - set(self.classes)
            remedy = f"Choose from {quoted(self.classes)}." if self.classes else "The log has none."
            require(not unknown, f"There is no class {quoted(unknown)}. {remedy}")
            students = answers["student"][answers["class"].isin(listed(classes))].unique()
            answers, table = (each[each["student"].isin(students)] for each in (answers, table))
        if skills:
            answers, table = (each[each["skill"].isin(listed(skills))] for each in (answers, table))
        chosen = set(map(loosely, listed(classes)))
        absent = {n: of for n, of in self.absent.items() if not classes or loosely(of) in chosen}
        return replace(self, answers=answers, standings=table, absent=absent)

    def renamed(self, name: Callable[[str], str]) -> Self:
        """A copy with the students renamed and sorted afresh, so that order gives no name away."""

        def under_new_names(table: pd.DataFrame) -> pd.DataFrame:
            students = table["student"].cat.rename_categories(name)
            students = students.cat.reorder_categories(students.cat.categories.sort_values())
            return table.assign(student=students).sort_values("student", kind="stable")

        answers, picked, far = under_new_names(self.answers), self.picked, self.far_dates
        if self.private_files and self.of_quizzes:
            plain = {own: f"Sitting {at}" for at, own in enumerate(self.sittings, 1)}
            answers["sitting"] = answers["sitting"].cat.remove_unused_categories().map(plain)
            picked = picked and (plain[picked[0]], plain[picked[1]])
        return replace(
            self,
            answers=answers,
            picked=picked,
            far_dates=tuple(("A file" if self.private_files else own, day) for own, day in far),
            standings=under_new_names(self.standings),
            absent={f"{UNNAMED}{at}": of for at, of in enumerate(sorted(self.absent.values()))},
        )

    @cached
    def cells(self) -> pd.DataFrame:
        """All that is known of each student on each started skill.

        To the columns of `standings` it adds the `band`, the `rule` that gave it, `before`, `now`
        and `change` as in `progress`, whether the skill is `current`, and whether it is one
        `to_review`. A cell is `counted` in its class's share unless it is from before a sitting
        that nearly all of the class had or, in a tutor's log, is no longer current.
        """
        table = self.standings.reset_index(drop=True)
        cells = progress.with_change(banded(table, self.settings))
        if self.as_of:
            end = cells["last_seen"].clip(upper=cells["class_day"])
            current = ~(end - cells["last_answered"] > pd.Timedelta(days=CURRENT_DAYS))
        else:
            current = cells["by_marks"] | (cells["answers_since"] < CURRENT_ANSWERS)
        cells["counted"] = current | self.of_quizzes
        if cells["missed"].any():
            sat = (~cells["missed"]).groupby([cells["group"], cells["skill"]], dropna=False)
            cells["counted"] &= ~cells["missed"] | (sat.transform("mean") < days.MOST_OF_THE_CLASS)
        then = banded(table.assign(chance=table["chance_then"]), self.settings)["band"]
        lower = cells["chance"] < np.minimum(self.settings.mastered_chance, cells["chance_then"])
        faded = lower & (cells["idle_days"] >= REVIEW_DAYS)
        stale = faded.mask(cells["by_marks"], cells["idle_days"] >= REVIEW_DAYS_BY_MARKS)
        return cells.assign(current=current, to_review=(then == MASTERED) & stale)

    @property
    def mastery(self) -> pd.DataFrame:
        """Each student's band on each skill that they have started.

        A row has the `student` and `skill`, their `answers`, those that were `right`, the `chance`
        that the next is, their `band`, KT's `mastery`, and the day that they `last_answered`. The
        band goes by `latest_right` out of `latest_of`, and by the chance unless it is `by_marks`
        alone. Then all four of those counts are of marks.
        """
        first = ["student", "skill", "answers", "right", "chance", "band", "mastery"]
        table = self.cells[[*first, "by_marks", "latest_right", "latest_of"]]
        return table.assign(last_answered=self.cells["last_answered"].astype("date32[pyarrow]"))

    @property
    def progress(self) -> pd.DataFrame:
        """A row for each `student` and `skill`, with their share of the marks `before` and `now`.

        The `change` is `rose`, `fell` or `steady`, and is missing without both shares.
        """
        return self.cells[["student", "skill", "before", "now", "change"]]

    @cached
    def change_to_latest(self) -> pd.Series:
        """Each cell's `change`, to set beside its latest marks. Missing if `picked` ends sooner."""
        ends_early = self.picked and self.picked[1] != self.sittings[-1]
        return self.cells["change"].mask(np.full(len(self.cells), bool(ends_early)))

    @cached
    def progress_by_skill(self) -> pd.DataFrame:
        """The class's progress, indexed by skill, as `progress.by_skill` describes it.

        The columns are `students`, `rose`, `fell`, `low_before`, `low_now`, `before`, `now`,
        `change`, `was_weak`, `retest`, `class_before`, `of_everyone`, `from` and `to`.
        """
        return progress.by_skill(self.cells, self.settings, self.term if self.of_quizzes else None)

    @cached
    def term(self) -> pd.DataFrame:
        """The class's `share` of the marks on each `skill` at each `sitting`."""
        return progress.term(self.answers, self.of_quizzes)

    def term_of(self, student: str) -> pd.DataFrame:
        """As `term`, for one student."""
        return progress.term(self.answers[self.answers["student"] == student], False)

    @cached
    def sittings(self) -> list[str]:
        """The sittings' names, from the earliest. In a tutor's log they are days or weeks."""
        return list(dict.fromkeys(self.term["sitting"]))

    @cached
    def by_class(self) -> pd.DataFrame:
        """The share of the latest marks, with a row a skill and a column a class."""
        shares = {name: room.by_skill["share"] for name, room in self.each_class().items()}
        return pd.DataFrame(shares).sort_index()

    @cached
    def away(self) -> list[str]:
        """The students who missed the latest quiz or days, the most recently seen first."""
        cells = self.cells[self.cells["away"]].drop_duplicates("student")
        return list(cells.sort_values("last_seen", ascending=False, kind="stable")["student"])

    @cached
    def figures(self) -> pd.DataFrame:
        """What decided the band of each of the `cells`, as text: `count`, `record` and `chance`."""
        return figures(self.cells, self.unit)

    @cached
    def needs(self) -> pd.DataFrame:
        """The current `cells` that need help, with the most pressing first."""
        return in_need(self.cells[(self.cells["band"] == NEEDS_HELP) & self.cells["current"]])

    @property
    def unit(self) -> str:
        """The word after a count such as 3 of 4, where a band goes by marks: "marks" or "right"."""
        return "marks" if "points" in self.answers else "right"

    @cached
    def suspect_problems(self) -> pd.DataFrame:
        """The problems on its skills that strong students got wrong more often than weak ones.

        The columns are `problem`, `skill`, `students`, `right`, `discrimination` and `flags`.
        """
        table = self.problems.results
        suspect = table["flags"].str.startswith(CHECK_THE_KEY) & table["skill"].isin(self.skills)
        return table[suspect].sort_values("discrimination", kind="stable")

    @property
    def too_early(self) -> bool:
        """Whether no student has enough answers on any skill to be judged."""
        return not self.by_skill["judged"].any()

    @cached
    def by_marks(self) -> bool:
        """Whether every band goes by marks alone."""
        return bool(self.standings["by_marks"].all())

    @cached
    def by_student(self) -> pd.DataFrame:
        """Totals indexed by student, with the most `needs` first, and then the lowest `share`.

        `right`, `answers` and `share` are of the latest answers or marks. The rest count cells:
        those `started`, `counted`, `judged`, `current`, `stalled` and not met lately, and of the
        current ones each band, the `needs` and those `judged_lately`.
        """
        table = _totals(self.cells, "student")
        return table.sort_values(["needs", "share"], ascending=[False, True], kind="stable")

    @cached
    def by_skill(self) -> pd.DataFrame:
        """Totals indexed by skill, with the columns of `by_student` and `widely_judged`.

        The `share` is of the cells that are `counted`, if any are. The skills that are widely
        judged come first, from the lowest share. A quiz that most sat too long ago has no `needs`,
        though it is still current for a child who has been away since.
        """
        table, counted = _totals(self.cells, "skill"), self.cells[self.cells["counted"]]
        marks = counted.groupby("skill", observed=True)[["latest_right", "latest_of"]].sum()
        table.update({"share": marks["latest_right"] / marks["latest_of"]})
        if self.of_quizzes:
            table.loc[table[bands.NOT_LATELY] > table["current"], ["needs", "judged_lately"]] = 0
        table[bands.NOT_STARTED] = len(self.by_student) - table["started"]
        judged = table["judged_lately"]
        table["widely_judged"] = judged >= WIDELY_JUDGED * judged.max()
        return table.sort_values(["widely_judged", "share"], ascending=[False, True], kind="stable")

    @cached
    def students(self) -> list[str]:
        """The students' names, in the order of `by_student`."""
        return list(self.by_student.index.tolist())

    @cached
    def skills(self) -> list[str]:
        """The skills' names, in the order of `by_skill`."""
        return list(self.by_skill.index.tolist())

    def started_by(self, students: Sequence[str]) -> list[str]:
        """The skills that any of these students has started, in the order of `skills`."""
        started = set(self.cells["skill"][self.cells["student"].isin(listed(students))])
        return [skill for skill in self.skills if skill in started]

    def of_student(self, student: str) -> pd.DataFrame:
        """One student's rows of `cells`, the most pressing first."""
        return in_need(self.cells[self.cells["student"] == student])

    def history(self, student: str, skill: str) -> pd.DataFrame:
        """One student's rows of `answers` on a skill, numbered from 1 in the column `answer`.

        `chance` is that after each answer, except that the last is as of the day shown.
        """
        answers, cells = self.answers, self.standings
        own = answers[(answers["student"] == student) & (answers["skill"] == skill)]
        own = own.reset_index(drop=True)
        now = cells[(cells["student"] == student) & (cells["skill"] == skill)]
        return own.assign(answer=own.index + 1, chance=[*own["chance"][:-1], *now["chance"]])

    def with_details(self) -> Self:
        """Work out the figures that are otherwise left until they are asked for."""
        _ = self.students, self.skills
        return self


def in_need(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells, sorted with the most pressing first.

    They go by band from Needs help up, with Too early to say last. Within a band the current come
    first, and then those with the lowest share right.
    """
    band = (cells["band"].cat.codes - BANDS.index(NEEDS_HELP)) % len(BANDS)
    share = cells["latest_right"] / cells["latest_of"]
    return cells.take(np.lexsort([-cells["answers"], share, ~cells["current"], band]))


def _totals(cells: pd.DataFrame, by: str) -> pd.DataFrame:
    """Add up the cells by student or by skill, into the columns of `Classroom.by_student`."""
    judged = cells["band"] != bands.TOO_EARLY
    in_band = pd.get_dummies(cells["band"]).mul(cells["current"], axis=0)
    counts = in_band.assign(
        **{bands.NOT_LATELY: ~cells["current"]},
        started=True,
        counted=cells["counted"],
        right=cells["latest_right"],
        answers=cells["latest_of"],
        judged=judged,
        current=cells["current"],
        stalled=cells["stalled"],
        judged_lately=judged & cells["current"],
        needs=(cells["band"] == NEEDS_HELP) & cells["current"],
    )
    table = counts.groupby(cells[by], observed=True).sum()
    return table.assign(share=table["right"] / table["answers"])
