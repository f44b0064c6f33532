"""A class's lists, answers and grid as tables of text."""

from collections.abc import Sequence

import pandas as pd

from frtkt_core.classroom import Classroom
from frtkt_core.classroom.marks import amount
from frtkt_core.classroom.wording import percent
from frtkt_core.models.standing import LATEST
from frtkt_core.report.tables import worded

WALK_COLUMNS = {
    "mastery": "Knows the skill",
    "kt": "Next right, by results (KT)",
    "frt": "Next right, by time (FRT)",
    "combined": "Next right, by both",
}


def action_list(rows: pd.DataFrame, most: int | None = None) -> pd.DataFrame:
    """A cell names the `most` pressing of its skills or students, and counts the rest."""

    def named(each: list[tuple[str, float, float]]) -> str:
        shown = ", ".join(
            f"{name} ({amount(right)}/{amount(answers)})" for name, right, answers in each[:most]
        )
        more = len(each) - len(each[:most])
        return f"{shown} and {more:,} more" if more else shown or "No one skill stands out yet"

    texts = {name: rows[name].map(named) for name in ("skills", "students") if name in rows}
    if "stalled" in rows:
        only = rows["stalled"] & ~rows["skills"].map(bool).astype(bool)
        texts["skills"] = texts["skills"].mask(only, f"Their latest {LATEST} answers were wrong")
    for count, total in (
        ("right", "answers"),
        ("need_help", "judged"),
        ("rushed", "of"),
        ("slow", "of"),
    ):
        if count in rows:
            texts[count] = [
                f"{amount(a)} of {amount(b)}" for a, b in zip(rows[count], rows[total], strict=True)
            ]
    titles = {
        **{"student": "Student", "skill": "Skill", "right": "Right", "skills": "Needs help with"},
        **{"students": "Students", "need_help": "Need help"},
        **{"rushed": "Wrong and very fast", "slow": "Slow right answers"},
    }
    columns = {name: (title, "") for name, title in titles.items()}
    share = {"share": ("Right", ".0%")} if "need_help" in rows else {}
    return worded(rows.assign(**texts), {**columns, **share})


def history(answers: pd.DataFrame, bins: Sequence[str], by_marks: bool) -> pd.DataFrame:
    """Of `Classroom.history`, without the columns that the log leaves empty."""
    table = {
        "answer": answers["answer"],
        "date": answers["timestamp"]
        .astype("str")
        .str.replace(r"( 00:00:00|:\d\d)(\.\d+)?$", "", regex=True)
        if "timestamp" in answers
        else None,
        "problem": answers["problem"],
        "result": answers["correct"].map({0: "Wrong", 1: "Right"}),
        "seconds": answers["response_time"],
        "time": answers["time_bin"].map(dict(enumerate(bins))),
        "chance_on_the_next": answers["chance"].map(percent),
    }
    if by_marks:
        table["result"] = answers["points"].map(amount) + " of " + answers["max_points"].map(amount)
        del table["chance_on_the_next"]
    return pd.DataFrame(table).dropna(axis=1, how="all")


def spreadsheet(room: Classroom) -> pd.DataFrame:
    """A row a student and a column a skill. A spreadsheet would take 2/3 for a date."""
    cells = room.cells.astype({"student": "str", "skill": "str"})
    text = (
        cells["right"].map(amount)
        + " of "
        + cells["answers"].map(amount)
        + ": "
        + cells["band"].astype("str")
    )
    table = cells.assign(text=text).pivot(index="student", columns="skill", values="text")[
        room.skills
    ]
    clashes = {name: f"{name} (skill)" for name in ("student", "simulated")}
    return table.rename(columns=clashes).rename_axis(columns=None).reset_index()


def walk(steps: pd.DataFrame) -> pd.DataFrame:
    figures = {title: steps[name].map(percent) for name, title in WALK_COLUMNS.items()}
    return pd.DataFrame({"After": steps["after"], **figures})
