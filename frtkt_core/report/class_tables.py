"""A class's lists, answers and grid as tables of text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from frtkt_core.classroom import Classroom
from frtkt_core.classroom.band_figures import chance_text
from frtkt_core.classroom.days import in_words
from frtkt_core.classroom.marks import amount
from frtkt_core.log.names import told_apart
from frtkt_core.models.serving.standing import LATEST
from frtkt_core.report.tables import worded

_BETTER = {"rose": "Yes", "steady": "No clear change", "fell": "No, it fell"}
_MOVED = {"rose": "Rose", "steady": "No clear change", "fell": "Fell"}
_RETEST = "Cannot tell from a retest"
_TOO_FINE = r"( 00:00:00|:\d\d)(\.\d+)?$"
"""The end of a timestamp that is not shown: a time of midnight, or else the seconds."""
_OUT_OF = {"right": "answers", "need_help": "judged", "rushed": "of", "slow": "of"}
_OUT_OF |= {"low_before": "both", "low_now": "both"}
"""For each count in a list, the column that it is out of."""


def action_list(rows: pd.DataFrame, most: int | None = None) -> pd.DataFrame:
    """One of the teacher's lists as a table of text.

    A cell names up to `most` of its skills or students, the most pressing first, and counts the
    rest.
    """

    def named(each: list[tuple[Any, ...]]) -> str:
        shown = ", ".join(_with_counts(*one) for one in each[:most])
        more = len(each) - len(each[:most])
        return f"{shown} and {more:,} more" if more else shown or "No one skill stands out yet"

    lists = ("skills", "students", "changes")
    texts = {name: rows[name].map(named) for name in lists if name in rows}
    if "stalled" in rows:
        only = rows["stalled"] & ~rows["skills"].map(bool).astype(bool)
        texts["skills"] = texts["skills"].mask(only, f"Their latest {LATEST} answers were wrong")
    for count, total in _OUT_OF.items():
        if count in rows:
            texts[count] = [*map(_so_many_of, rows[count], rows[total])]
    if "change" in rows:
        texts["change"] = rows["change"].astype("str").map(_BETTER).fillna(_RETEST)
    if "last_seen" in rows:
        texts["last_seen"] = rows["last_seen"].map(in_words, na_action="ignore")
    titles = {
        **{"student": "Student", "skill": "Skill", "skills": "Needs help with"},
        "right": "Latest results" if "skills" in rows else "Right",
        **{"students": "Students", "need_help": "Need help", "last_seen": "Last answered"},
        **{"changes": "Before → now", "change": "Better now?"},
        **{"rushed": "Wrong and very fast", "slow": "Slow right answers"},
    }
    columns = {name: (title, "") for name, title in titles.items()}
    columns |= {"before": ("Before", ".0%"), "now": ("Now", ".0%")}
    columns |= {"low_before": ("Low before", ""), "low_now": ("Low now", "")}
    share = {"share": ("Right", ".0%")} if "need_help" in rows else {}
    return worded(rows.assign(**texts), {**columns, **share})


def _so_many_of(count: float, total: float) -> str:
    return f"{amount(count)} of {amount(total)}"


def _with_counts(name: str, *counts: float) -> str:
    pairs = [*map(_so_many_of, counts[::2], counts[1::2])]
    return f"{name} ({' → '.join(pairs)})" if pairs else name


def progress_by_skill(table: pd.DataFrame) -> pd.DataFrame:
    """The class's progress on each skill, from rows of `Classroom.progress_by_skill`."""
    texts = {"skill": told_apart(table.index.tolist(), 40)}
    for side, sitting in (("before", "from"), ("now", "to")):
        named = zip(table[side], table[sitting], strict=True)
        texts[side] = [f"{share:.0%}" + f" in {name}" * bool(name) for share, name in named]
    texts["students"] = [
        "All who sat it" if everyone else f"The {count:,} who did it twice"
        for count, everyone in zip(table["students"], table["of_everyone"], strict=True)
    ]
    retests = table["class_before"].map(f"{_RETEST}. The class had {{:.0%}} before".format)
    columns = {
        **{"skill": ("Skill", ""), "before": ("Before", ""), "now": ("Now", "")},
        **{"students": ("Of", ""), "change": ("The class", "")},
        **{"rose": ("Rose", ","), "fell": ("Fell", ",")},
    }
    texts["change"] = table["change"].astype("str").map(_MOVED).fillna(retests)
    return worded(table.assign(**texts), columns)


def by_class(shares: pd.DataFrame) -> pd.DataFrame:
    """Rows of `Classroom.by_class` as text, turned to have a row a class."""
    table = shares.T.map("{:.0%}".format, na_action="ignore").fillna("")
    return table.rename(columns={"Class": "Class (skill)"}).reset_index(names="Class")


def history(
    answers: pd.DataFrame, bins: Sequence[str], by_marks: bool, of_quizzes: bool
) -> pd.DataFrame:
    """One student's answers on a skill, from `Classroom.history`, without any empty column."""
    table = {
        "answer": answers["answer"],
        "date": None,
        "quiz": answers["sitting"] if of_quizzes else None,
        "problem": answers["problem"],
        "result": answers["correct"].map({0: "Wrong", 1: "Right"}),
        "seconds": answers["response_time"],
        "time": answers["time_bin"].map(dict(enumerate(bins))),
        "chance_on_the_next": answers["chance"].map(chance_text, na_action="ignore"),
    }
    if "timestamp" in answers:
        table["date"] = answers["timestamp"].astype("str").str.replace(_TOO_FINE, "", regex=True)
    if "points" in answers:
        table["result"] = answers["points"].map(amount) + " of " + answers["max_points"].map(amount)
    table["result"] = table["result"].mask(answers["blank"], "Blank: " + table["result"])
    if by_marks:
        del table["chance_on_the_next"]
    return pd.DataFrame(table).dropna(axis=1, how="all")


def spreadsheet(room: Classroom) -> pd.DataFrame:
    """The class grid for a spreadsheet, with a row for each student and a column for each skill.

    Counts are written "2 of 3", as a spreadsheet would take 2/3 for a date.
    """
    told = room.figures
    chance = (", chance " + told["chance"]).where(told["chance"] != "", "")
    blanks = (", " + told["blanks"]).where(told["blanks"] != "", "")
    text = told["count"] + blanks + chance + ": " + room.cells["band"].astype("str")
    text = text.where(room.cells["current"], text + " (not met lately)")
    students = sorted(room.students)
    matrix = as_matrix(room.cells, text, students, room.skills)
    table = pd.DataFrame(matrix, students, room.skills, "str")
    clashes = {name: f"{name} (skill)" for name in ("student", "simulated")}
    return table.rename(columns=clashes).reset_index(names="student")


def as_matrix(
    cells: pd.DataFrame, text: pd.Series, students: Sequence[str], skills: Sequence[str]
) -> np.ndarray:
    """A matrix of students by skills with each cell's text, and None where there is no cell."""
    row, column = (
        pd.Index(names).get_indexer(cells[name].cat.categories)[cells[name].cat.codes]
        for name, names in (("student", students), ("skill", skills))
    )
    matrix = np.full((len(students), len(skills)), None)
    matrix[row, column] = text.tolist()
    return matrix
