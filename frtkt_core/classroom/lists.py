"""Short lists for a teacher to act on, each with the rule that made it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from frtkt_core.classroom import progress
from frtkt_core.classroom.bands import LOW_SHARE, MASTERED
from frtkt_core.classroom.marks import ENOUGH_MARKS
from frtkt_core.classroom.room import CURRENT_ANSWERS, CURRENT_DAYS, REVIEW_DAYS_BY_MARKS, Classroom
from frtkt_core.classroom.tables import AWAY_DAYS
from frtkt_core.evidence.bins import standard_deviations
from frtkt_core.models.serving.standing import LATEST

STUCK_ANSWERS = 10
FEWEST_RUSHED = 3
FEWEST_TIMED = 10
MOSTLY_RIGHT = 0.7
NO_TIMES = "It needs response times, in the log and in the model."
TOO_FEW = f"It needs {ENOUGH_MARKS} answers on a skill, and no student has that many."
NO_PROGRESS = (
    "No student has done a skill both before and now. Add the next quiz on the Data page, or give "
    "the log dates."
)
_LATEST = ("latest_right", "latest_of")
_CHANGE = ("before_right", "before_of", "now_right", "now_of")


@dataclass(frozen=True, eq=False)
class ActionList:
    """A list for a teacher to act on, with the most pressing row first.

    Attributes:
        rule: How the rows were chosen or, if the list is not `known`, why not.
        rows: The list. A `share` is from 0 to 1. `skills` and `students` hold tuples of a name and
            its counts: right and out of how many, and in a list of progress those before and then
            those now.
        known: Whether the log has enough to make the list.
    """

    title: str
    rule: str
    rows: pd.DataFrame
    known: bool = True

    def unless(self, unknown: bool, why: str) -> "ActionList":
        """This list or, if the log has too little to make it, an empty one that says `why`."""
        return ActionList(self.title, why, self.rows[:0], known=False) if unknown else self

    @property
    def heading(self) -> str:
        count = f"{len(self.rows):,}" if len(self.rows) else "none"
        return f"{self.title}: {count if self.known else 'cannot tell'}"


def action_lists(room: Classroom) -> list[ActionList]:
    """The lists of who needs help, what to reteach or review, and who is stuck, rushing or slow."""
    usable = room.answers["time_bin"].notna() & ~room.answers["again"]
    timed = room.answers.loc[usable, ["student", "correct", "time_bin"]]
    by_results = [to_help(room), groups(room), reteach(room), _review(room), _stuck(room)]
    return [*by_results, _rushing(room, timed), _slow(room, timed)]


def progress_lists(room: Classroom) -> list[ActionList]:
    """The lists of whether reteaching worked, who is still low, rose, fell or was away."""
    table, cells, line = room.progress_by_skill, room.cells, room.settings.help_chance
    weak = table.rename(columns={"students": "both"})[table["was_weak"]]
    weak = weak[["before", "now", "change", "low_before", "low_now", "both"]]
    rule = (
        f"A third or more of those who have done it both times were low before: under "
        f"{line:.0%} of the marks. Any reteaching worked if the class rose."
    )
    if table["retest"].any():
        rule += " A retest cannot tell: those who scored lowest would rise by luck alone."
    found = [ActionList("Skills that needed reteaching", rule, weak.reset_index())]
    moved = cells[cells["current"] | bool(room.since or room.picked)]
    moved = moved.assign(size=(moved["now"] - moved["before"]).abs())
    moved = moved.sort_values("size", ascending=False, kind="stable")
    low = moved[moved[["before", "now"]].max(axis=1, skipna=False).round(9) < line]
    low = low[low["now_of"] >= ENOUGH_MARKS].sort_values("now", kind="stable")
    largest = "The largest change comes first."
    for title, rule, own in (
        ("Who is still low", f"Under {line:.0%} of the marks both times, the lowest first.", low),
        ("Who rose", largest, moved[moved["change"] == progress.ROSE]),
        ("Who fell", largest, moved[moved["change"] == progress.FELL]),
    ):
        changes = _named(own, "student", "skill", _CHANGE)
        rows = pd.DataFrame(changes.items(), columns=["student", "changes"])
        found.append(ActionList(title, rule, rows))
    rule = f"They have given no answer since {AWAY_DAYS} days before the class's day."
    if room.since:
        rule = "They have given no answer since the day that progress starts."
    elif room.of_quizzes:
        rule = "They missed the latest quiz, so their bands are from an earlier one."
    seen = cells.groupby("student", observed=True)["last_seen"].first()
    away = seen.loc[room.away].reset_index()
    away = ActionList("Who was away", rule, away if room.as_of else away[["student"]])
    return [*(each.unless(table.empty, NO_PROGRESS) for each in found), away]


def to_help(room: Classroom) -> ActionList:
    """The students to help first.

    A low share over all skills counts too, as a student can have too few answers on every skill and
    still plainly need help.
    """
    table = room.by_student
    low = (table["answers"] >= LATEST) & (table["share"] < LOW_SHARE)
    lately, stalled = (table[name] > 0 for name in ("current", "stalled"))
    listed = table[((table["needs"] > 0) | low | stalled) & lately]
    rows = listed[["right", "answers"]].reset_index()
    skills = _named(room.needs, "student", "skill")
    rows["skills"] = [skills.get(student, []) for student in rows["student"]]
    rows["stalled"] = stalled[rows["student"]].to_numpy()
    rule = (
        f"They need help with a skill{_lately(room)}, have under {LOW_SHARE:.0%} of their latest "
        f"answers right, or got the last {LATEST} wrong. Those with the most such skills come "
        "first."
    )
    found = ActionList("Who to help", rule, rows)
    return found.unless(rows.empty and not table["judged"].any(), TOO_FEW)


def groups(room: Classroom) -> ActionList:
    """The groups of two or more students who need help with the same skill."""
    students = _named(room.needs, "skill", "student")
    rows = [(skill, students[skill]) for skill in room.skills if len(students.get(skill, ())) > 1]
    rule = f"Two or more students who need help with the same skill{_lately(room)}."
    found = ActionList("Groups", rule, pd.DataFrame(rows, columns=["skill", "students"]))
    return found.unless(room.too_early, TOO_FEW)


def reteach(room: Classroom) -> ActionList:
    """The skills on which a third or more of the students who can be judged need help."""
    skills = room.by_skill
    table = skills.assign(need_help=skills["needs"], judged=skills["judged_lately"])
    fewest = (progress.RETEACH_SHARE * table["judged"]).clip(min(2, len(room.students)))
    many = (table["need_help"] >= fewest) & table["widely_judged"]
    rule = (
        "A third or more of the students who have done enough of it need help, and not "
        "just one. The lowest share right comes first."
    )
    rows = table.loc[many, ["need_help", "judged", "share"]].reset_index()
    return ActionList("Skills to reteach", rule, rows).unless(room.too_early, TOO_FEW)


def _review(room: Classroom) -> ActionList:
    cells = room.cells[room.cells["to_review"]].sort_values("idle_days", kind="stable")
    students = _named(cells, "skill", "student", ())
    rows = pd.DataFrame(students.items(), columns=["skill", "students"])
    rows = rows.sort_values("students", key=lambda names: -names.map(len), kind="stable")
    faded = f"time away has brought the chance under {room.settings.mastered_chance:.0%}"
    since = f"that is {REVIEW_DAYS_BY_MARKS} or more days ago" if room.by_marks else faded
    rule = f"It was {MASTERED} when they last answered, but {since}."
    return ActionList("Worth reviewing", rule, rows).unless(not room.as_of, "It needs dates.")


def _lately(room: Classroom) -> str:
    """A clause for a rule that says which skills are current, or nothing if all are."""
    if room.cells["current"].all():
        return ""
    if room.as_of:
        return f" that they met in their last {CURRENT_DAYS} days"
    return f" that is among their latest {CURRENT_ANSWERS} answers"


def _named(
    cells: pd.DataFrame, by: str, of: str, counts: tuple[str, ...] = _LATEST
) -> dict[str, list[tuple[Any, ...]]]:
    """For each value of one column, the names in another with their counts."""
    found: dict[str, list[tuple[Any, ...]]] = {}
    for key, *row in zip(*(cells[name].tolist() for name in (by, of, *counts)), strict=True):
        found.setdefault(key, []).append(tuple(row))
    return found


def _stuck(room: Classroom) -> ActionList:
    needs, low = room.needs, room.settings.help_chance
    stuck = (needs["attempted"] >= STUCK_ANSWERS) & (needs["right"] < low * needs["answers"])
    rows = needs.loc[stuck, ["student", "skill", "right", "answers"]]
    rule = (
        f"{STUCK_ANSWERS} or more answers on a skill, under {low:.0%} right, and they still need "
        "help."
    )
    why = f"It needs {STUCK_ANSWERS} answers on a skill, and no student has that many."
    too_few = not (room.cells["attempted"] >= STUCK_ANSWERS).any()
    return ActionList("Stuck", rule, rows).unless(too_few, why)


def _rushing(room: Classroom, timed: pd.DataFrame) -> ActionList:
    cut = room.model.cuts[0]
    often = min(2 * cut, (100 + cut) / 2) / 100
    rushed = (timed["time_bin"] == 0).astype(bool) & (timed["correct"] == 0)
    rows = _shares(rushed, timed, "rushed")
    rule = (
        f"At least {often:.0%} of their answers, and at least {FEWEST_RUSHED}, were wrong and "
        f"{_side(room, cut, faster=True)} for the problem."
    )
    keep = (rows["share"] >= often) & (rows["rushed"] >= FEWEST_RUSHED)
    return ActionList("Rushing", rule, rows[keep]).unless(timed.empty, NO_TIMES)


def _slow(room: Classroom, timed: pd.DataFrame) -> ActionList:
    cuts = room.model.cuts
    middle = min(cuts, key=lambda cut: abs(cut - 50))
    often = (300 - 2 * middle) / 300  # a third of the way from what is usual to always
    record = timed.groupby("student", observed=True)["correct"].agg(["mean", "size"])
    enough = record[record["size"] >= FEWEST_TIMED]
    accurate = enough.index[enough["mean"] >= MOSTLY_RIGHT]
    right = timed[timed["student"].isin(accurate) & (timed["correct"] == 1)]
    rows = _shares((right["time_bin"] > cuts.index(middle)).astype(bool), right, "slow")
    rule = (
        f"At least {MOSTLY_RIGHT:.0%} right of {FEWEST_TIMED} or more answers, with {often:.0%} "
        f"of the right ones {_side(room, middle, faster=False)} for the problem."
    )
    why = NO_TIMES if timed.empty else f"It needs {FEWEST_TIMED} timed answers from a student."
    keep = rows["share"] >= often
    return ActionList("Right but slow", rule, rows[keep]).unless(enough.empty, why)


def _side(room: Classroom, cut: float, faster: bool) -> str:
    """The times on one side of a cut, in words."""
    if room.model.settings.scale == "sd":
        (deviations,) = standard_deviations([cut])
        return f"{'faster' if faster else 'slower'} than {deviations:+z.2f} standard deviations"
    return f"among the fastest {cut:g}%" if faster else f"among the slowest {100 - cut:g}%"


def _shares(flag: pd.Series, answers: pd.DataFrame, name: str) -> pd.DataFrame:
    """For each student, how many answers have the flag, under `name`, `of` how many."""
    by_student = flag.groupby(answers["student"], observed=True)
    rows = by_student.agg(**{name: "sum"}, of="size", share="mean")
    return rows.sort_values(["share", name], ascending=False).reset_index()
