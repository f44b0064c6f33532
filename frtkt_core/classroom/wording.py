"""A class in words that a teacher can check against the answers."""

from typing import Any

from frtkt_core.classroom.bands import (
    ENOUGH_ANSWERS,
    MASTERED,
    NEEDS_HELP,
    TOO_EARLY,
    ClassSettings,
)
from frtkt_core.classroom.lists import reteach, to_help
from frtkt_core.classroom.marks import amount
from frtkt_core.classroom.record import TrackRecord
from frtkt_core.classroom.room import Classroom
from frtkt_core.errors import counted
from frtkt_core.models.standing import LATEST

MOST_NAMED = 6


def percent(chance: float) -> str:
    """An estimate is never said to be certain."""
    if chance >= 0.995:
        return "over 99%"
    return "under 1%" if chance <= 0.005 else f"{chance:.0%}"


def finding(room: Classroom) -> tuple[str, str]:
    """The headline, and the line below it."""
    headline, detail = _finding(room)
    if not room.absent:
        return headline, detail
    few = all(room.absent) and len(room.absent) <= MOST_NAMED
    who = _and(list(room.absent)) if few else counted(len(room.absent), "student")
    return headline, f"{detail.strip()} There are no marks for {who}."


def _finding(room: Classroom) -> tuple[str, str]:
    if room.cells.empty:
        return "None of these students has started these skills.", "Change the filters."
    skills, students = reteach(room).rows, to_help(room).rows["student"].tolist()
    first = f"See {_and(students[:3])} first." if students else ""
    if len(skills):
        top = skills.iloc[0]
        of = "marks were earned" if top["skill"] in room.marked_skills else "answers are right"
        return (
            f"Reteach “{_short(top['skill'])}” first: {top['share']:.0%} of its {of}.",
            f"Of the {counted(top['judged'], 'student')} who have done enough of it, "
            f"{top['need_help']:,} {'needs' if top['need_help'] == 1 else 'need'} help. {first}",
        )
    lowest = room.by_skill.iloc[0]
    hardest = f"The hardest skill is “{_short(lowest.name)}”, with {lowest['share']:.0%} right."
    if not room.by_skill["judged"].any():
        early = f"It is too early to say: nobody has {ENOUGH_ANSWERS} answers on a skill."
        return early, f"{hardest} {first}".strip()
    if students:
        who = f"{len(students):,} of {counted(len(room.students), 'student')}"
        return f"No skill needs reteaching, but {who} could use help.", f"{first} {hardest}"
    return "No student with enough answers needs help with these skills.", hardest


def why(cell: Any, settings: ClassSettings) -> str:
    """Of a row of `Classroom.cells`."""
    if cell.by_marks:
        record = f"{amount(cell.right)} of {amount(cell.answers)} marks"
        short = cell.band != NEEDS_HELP and cell.answers < LATEST
        few = f", and it takes {ENOUGH_ANSWERS if cell.band == TOO_EARLY else LATEST} to be sure"
        return f"{cell.band}: {record} ({cell.right / cell.answers:.0%}){few if short else ''}."
    if cell.band == TOO_EARLY:
        return (
            f"{TOO_EARLY}: {amount(cell.right)} of {amount(cell.answers)} right, and it takes "
            f"{ENOUGH_ANSWERS} answers to tell."
        )
    record = f"{amount(cell.right)} of {amount(cell.answers)} right"
    if cell.answers > LATEST and cell.rule != "all right":
        record = (
            f"{cell.latest_right} of the latest {LATEST} right ({amount(cell.right)} of "
            f"{amount(cell.answers)} in all)"
        )
    chance = f"the chance of getting the next one right is {percent(cell.chance)}"
    reasons = {
        "low share": record,
        "low chance": f"{record}, and {chance}",
        "all right": record,
        "high chance": f"{record}, and {chance}",
        "high share": (
            f"{record}, but {chance}, short of the {settings.mastered_chance:.0%} for {MASTERED}"
        ),
        "between": f"{record}, and {chance}",
    }
    return f"{cell.band}: {reasons[cell.rule]}."


def rules(room: Classroom) -> str:
    settings = room.settings
    of_marks = (
        f"cell is marks earned out of those on offer. {NEEDS_HELP}: under "
        f"{settings.help_chance:.0%}. {MASTERED}: at least {settings.mastered_chance:.0%}, of "
        f"{LATEST} or more."
    )
    if room.marked_skills and len(room.marked_skills) == len(room.skills):
        return f"Each {of_marks}"
    return (
        f"Each cell is right out of answered. Its band goes by the latest {LATEST} answers, and by "
        f"the chance of getting the next one right. {NEEDS_HELP}: under 40% of them right, or "
        f"under 60% with a chance under {settings.help_chance:.0%}. {MASTERED}: at least 80% "
        f"right with a chance of {settings.mastered_chance:.0%}, or {LATEST} or more answers and "
        "all right."
    ) + (f" On a skill with part marks, a {of_marks}" if room.marked_skills else "")


def track_record(record: TrackRecord, settings: ClassSettings) -> str:
    """Empty if the log is too small to tell."""
    shares = record.shares(settings)
    found = [
        f"{shares[band]:.0%} of those called {band}"
        for band in (MASTERED, NEEDS_HELP)
        if band in shares
    ]
    if not found:
        return ""
    whom = "students whom the model was not fitted to"
    if not record.held_out:
        whom = "this log's students, which is fair if the saved model was not fitted to them"
    rest = [
        f" Too few were called {band} to tell."
        for band in (MASTERED, NEEDS_HELP)
        if band not in shares
    ]
    return f"Checked on {whom}: {' and '.join(found)} got their next answer right.{''.join(rest)}"


def _and(names: list[str]) -> str:
    *others, last = map(_short, names)
    return f"{', '.join(others)} and {last}" if others else last


def _short(name: str) -> str:
    return name if len(name) <= 44 else f"{name[:42]}…"
