"""Short lists for a teacher to act on, each with the rule that made it."""

from dataclasses import dataclass

import pandas as pd

from frtkt_core.classroom.room import Classroom

RETEACH_SHARE = 1 / 3
STUCK_ANSWERS = 10
FEWEST_RUSHED = 3
FEWEST_TIMED = 10
MOSTLY_RIGHT = 0.7
NO_TIMES = "This needs response times, in the log and in the model."


@dataclass(frozen=True, eq=False)
class ActionList:
    """The most pressing row comes first. `share` columns are from 0 to 1."""

    title: str
    rule: str
    rows: pd.DataFrame


def action_lists(room: Classroom) -> list[ActionList]:
    timed = room.answers.dropna(subset="time_bin")
    return [_reteach(room), _stuck(room), _rushing(room, timed), _slow(room, timed)]


def _reteach(room: Classroom) -> ActionList:
    table = room.mastery.assign(needy=room.mastery["band"] == "Needs help")
    rows = _shares(table, "skill", "needy", "students")
    keep = (rows["share"] >= RETEACH_SHARE) & (rows["students"] >= min(2, len(room.students)))
    rule = "A third or more of the students who started it need help, and not just one."
    return ActionList("Skills to reteach", rule, rows[keep])


def _stuck(room: Classroom) -> ActionList:
    table = room.mastery
    rows = table[(table["answers"] >= STUCK_ANSWERS) & (table["band"] != "Mastered")]
    rows = rows.sort_values(["mastery", "answers"], ascending=[True, False])
    rule = f"{STUCK_ANSWERS} or more answers on a skill, and it is not mastered."
    return ActionList("Stuck", rule, rows[["student", "skill", "answers", "mastery"]])


def _rushing(room: Classroom, timed: pd.DataFrame) -> ActionList:
    cut = room.model.cuts[0]
    often = min(2 * cut, (100 + cut) / 2) / 100
    rushed = (timed["time_bin"] == 0).astype(bool) & (timed["correct"] == 0)
    rows = _shares(timed.assign(rushed=rushed), "student", "rushed", "answers")
    rule = (
        f"At least {often:.0%} of their answers, and at least {FEWEST_RUSHED}, were wrong and "
        f"among the fastest {cut:g}% for the problem."
    )
    keep = (rows["share"] >= often) & (rows["answers"] >= FEWEST_RUSHED)
    return ActionList("Rushing", rule if len(timed) else NO_TIMES, rows[keep])


def _slow(room: Classroom, timed: pd.DataFrame) -> ActionList:
    cuts = room.model.cuts
    middle = min(cuts, key=lambda cut: abs(cut - 50))
    often = (300 - 2 * middle) / 300  # a third of the way from what is usual to always
    record = timed.groupby("student", observed=True)["correct"].agg(["mean", "size"])
    able = record.index[(record["mean"] >= MOSTLY_RIGHT) & (record["size"] >= FEWEST_TIMED)]
    right = timed[timed["student"].isin(able) & (timed["correct"] == 1)]
    slow = (right["time_bin"] > cuts.index(middle)).astype(bool)
    rows = _shares(right.assign(slow=slow), "student", "slow", "answers")
    rule = (
        f"At least {MOSTLY_RIGHT:.0%} right of {FEWEST_TIMED} or more answers, with {often:.0%} "
        f"of the right ones among the slowest {100 - middle:g}% for the problem."
    )
    return ActionList(
        "Right but slow", rule if len(timed) else NO_TIMES, rows[rows["share"] >= often]
    )


def _shares(table: pd.DataFrame, by: str, flag: str, unit: str) -> pd.DataFrame:
    rows = table.groupby(by, observed=True)[flag].agg(**{unit: "sum"}, of="size", share="mean")
    return rows.sort_values(
        [unit, "share"] if by == "skill" else ["share", unit], ascending=False
    ).reset_index()
