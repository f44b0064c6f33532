"""The sittings of a log, in the order in which they happened.

In mark books, and in a log with no dates, a sitting is something that a class did together. In a
dated log it is a student's day.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import pandas as pd

from frtkt_core.arrays import Ints, Mask
from frtkt_core.classroom.days import MOST_OF_THE_CLASS, day_of, in_words, with_far_dates_mended
from frtkt_core.log import Log
from frtkt_core.log.names import without_suffixes
from frtkt_core.quizzes.papers import (
    DAY,
    class_codes,
    files_of,
    in_order,
    labels_of,
    papers,
    stamps_of,
)

MOST_DAYS_APART = 21
"""Over more days than this, a dated log's sittings are named and drawn by the week."""


@dataclass(frozen=True, eq=False)
class Sittings:
    """Each answer's sitting: its `number`, which rises with time within a class, and its `name`.

    They are `shared` if a class sits them together.
    """

    number: Ints
    name: pd.Categorical
    shared: bool

    @classmethod
    def of(cls, log: Log) -> Self:
        if log.has("timestamp") and not log.audit.has_mark_book:
            return cls(*_days(log), shared=False)
        paper = papers(log)
        table = in_order(log, paper)
        table["number"] = np.cumsum(_start_a_sitting(log, paper, table)) - 1
        names = pd.Categorical(_names(log, table))
        number = table["number"].sort_index().to_numpy()[paper]
        return cls(number, names.take(number), shared=True)

    def missed_the_latest(self, log: Log) -> Mask:
        """Which students missed their class's latest sitting.

        Either its sheet says that they were absent, or four fifths of the class sat it.
        """
        group = class_codes(log)
        own = pd.Series(self.number).groupby(log.student).max()
        latest = own.groupby(group).transform("max")
        most = (own == latest).groupby(group).transform("mean") >= MOST_OF_THE_CLASS
        files, said = files_of(log), set[str]()
        in_latest = set(np.unique(files[self.number == latest.to_numpy()[log.student]]))
        for quiz in log.audit.quizzes:
            if (at := log.sources["source_file"].cat.categories.get_loc(quiz.file)) in in_latest:
                sat = set(log.students[np.unique(log.student[files == at])])
                said |= {child.student for child in quiz.roll if child.absent} - sat
        return np.asarray((own < latest) & (most | log.students.isin(said)))


def days_of_files(log: Log) -> dict[str, tuple[date, date] | None]:
    """Each file's first and last day, if it has dates. They come in the order of their papers."""
    files, names = files_of(log), log.sources["source_file"].cat.categories
    spans = pd.Series(stamps_of(log)).groupby(files).agg(["min", "max"]).dropna()
    mended = with_far_dates_mended(log)
    days = {at: (day_of(first), day_of(last)) for at, first, last in spans.itertuples()}
    return {names[at]: days.get(at) for at in in_order(mended, papers(mended))["file"]}


def _start_a_sitting(log: Log, paper: Ints, table: pd.DataFrame) -> list[bool]:
    """Which of the papers in `table` begin a sitting.

    A paper belongs to the sitting before it if it has other children, as when an absent child
    catches up, or if it has other topics and is of the same file and day. With no dates, a file's
    topics must then recur all together, as in a test before and after, or not at all.
    """
    if len(table) == 1:
        return [True]
    pairs = pd.DataFrame({"paper": paper, "student": log.student, "skill": log.skill})
    pairs = pairs.drop_duplicates()
    rows, both = pairs.groupby("paper").indices, pairs[["student", "skill"]].to_numpy()
    starts, children, topics, last = [], set[int](), set[int](), (-1, -1, 0.0)
    days = table["moment"].fillna(0) // DAY
    times = pairs.drop_duplicates(["paper", "skill"]).join(table, "paper")
    times = times[times["moment"].isna()].groupby(["group", "file", "skill"]).size()
    uneven = times.groupby(["group", "file"]).nunique() > 1
    for at, *own in zip(table.index, table["group"], table["file"], days, strict=True):
        students, skills = (set(each) for each in both[rows[at]].T.tolist())
        others = own[0] == last[0] and children.isdisjoint(students)
        together = tuple(own) == last and not uneven.get(last[:2]) and topics.isdisjoint(skills)
        starts.append(not (others or together))
        if starts[-1]:
            children, topics = set(), set()
        children |= students
        topics |= skills
        last = tuple(own)
    return starts


def _names(log: Log, table: pd.DataFrame) -> list[str]:
    """Name each sitting for the quiz of its first paper, and if that has several, for its part."""
    files = [""] if log.sources.empty else log.sources["source_file"].cat.categories.tolist()
    quizzes = {quiz.file: quiz.name for quiz in log.audit.quizzes}
    labels = labels_of(log).categories
    firsts = table.assign(last=table.groupby(["number", "file"])["label"].transform("last"))
    firsts = firsts.drop_duplicates("number")
    several = firsts.duplicated(["group", "file"], keep=False)
    names, seen = [], Counter[tuple[int, str]]()
    for each, is_a_part in zip(firsts.itertuples(), several, strict=True):
        name = quizzes.get(files[each.file]) or without_suffixes(files[each.file]) or "All answers"
        if is_a_part and log.moments is not None and not np.isnan(each.moment):
            name = in_words(day_of(each.moment))
        elif is_a_part and each.label >= 0:
            name = f"{name}: {' to '.join(dict.fromkeys(labels[[each.label, each.last]]))}"
        seen[each.group, name] += 1
        names.append(name + f" ({seen[each.group, name]})" * (seen[each.group, name] > 1))
    return names


def _days(log: Log) -> tuple[Ints, pd.Categorical]:
    """The number and name of each answer's day. One with no date goes with the one before."""
    stamps = pd.Series(stamps_of(log))
    if stamps.hasnans:
        stamps = stamps.groupby(log.student).ffill().bfill().ffill()
    number, days = pd.factorize((stamps.to_numpy() // DAY).astype(int), sort=True)
    if days[-1] - days[0] <= MOST_DAYS_APART:
        names = [in_words(day_of(DAY * day)) for day in days]
    else:  # 1 January 1970 was a Thursday
        names = [f"Week of {in_words(day_of(DAY * (day - (day + 3) % 7)))}" for day in days]
    if log.moments is None:  # the dates can be read in two ways
        names = [f"Day {at}" for at in range(1, len(days) + 1)]
    return number, pd.Categorical(names).take(number)
