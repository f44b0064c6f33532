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
from frtkt_core.classroom.record import TrackRecord
from frtkt_core.classroom.room import Classroom
from frtkt_core.errors import counted
from frtkt_core.models.standing import LATEST


def percent(chance: float) -> str:
    """An estimate is never said to be certain."""
    if chance >= 0.995:
        return "over 99%"
    return "under 1%" if chance <= 0.005 else f"{chance:.0%}"


def finding(room: Classroom) -> tuple[str, str]:
    """The headline, and the line below it."""
    if room.cells.empty:
        return "None of these students has started these skills.", "Change the filters."
    skills, students = reteach(room).rows, to_help(room).rows["student"].tolist()
    first = f"See {_and(students[:3])} first." if students else ""
    if len(skills):
        top = skills.iloc[0]
        return (
            f"Reteach “{_short(top['skill'])}” first: {top['share']:.0%} of its answers are right.",
            f"Of the {counted(top['judged'], 'student')} with enough answers on it, "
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
    if cell.band == TOO_EARLY:
        return (
            f"{TOO_EARLY}: {cell.right} of {cell.answers} right, and it takes {ENOUGH_ANSWERS} "
            "answers to tell."
        )
    record = f"{cell.right:,} of {cell.answers:,} right"
    if cell.answers > LATEST and cell.rule != "all right":
        record = (
            f"{cell.latest_right} of the latest {LATEST} right ({cell.right:,} of "
            f"{cell.answers:,} in all)"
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


def rules(settings: ClassSettings) -> str:
    return (
        f"Each cell is right out of answered. Its band goes by the latest {LATEST} answers, and by "
        f"the chance of getting the next one right. {NEEDS_HELP}: under 40% of them right, or "
        f"under 60% with a chance under {settings.help_chance:.0%}. {MASTERED}: at least 80% "
        f"right with a chance of {settings.mastered_chance:.0%}, or {LATEST} or more answers and "
        "all right."
    )


def track_record(record: TrackRecord, settings: ClassSettings) -> str:
    shares = record.shares(settings)
    found = [
        f"{shares[band]:.0%} of those called {band}"
        for band in (MASTERED, NEEDS_HELP)
        if band in shares
    ]
    if not found:
        return "This log is too small to tell how often the bands turn out right."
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
