"""What each student is told, on a slip of paper."""

from collections import defaultdict

from frtkt_core.classroom.band_figures import written
from frtkt_core.classroom.bands import GETTING_THERE, MASTERED, NEEDS_HELP, TOO_EARLY
from frtkt_core.classroom.marks import amount
from frtkt_core.classroom.progress import FELL, ROSE, STEADY
from frtkt_core.classroom.room import Classroom, in_need

MOST_SKILLS = 6
"""On one line. A child can act on no more, and the most pressing come first."""

_Lines = dict[str, list[str]]
"""The skills on each line of a slip, by its key in `_OPENINGS`."""

_OPENINGS = {
    ROSE: "You have improved at",
    MASTERED: "You have mastered",
    GETTING_THERE: "You are getting there with",
    NEEDS_HELP: "Next, work on",
    FELL: "You did better before at",
    "review": "It has been a while, so look again at",
    TOO_EARLY: "You have just started",
}


def slips(room: Classroom) -> dict[str, list[tuple[str, str]]]:
    """Each student's slip, in order of name. A line is an opening and the skills it is about."""
    cells = in_need(room.cells.assign(change=room.change_to_latest))
    told = room.figures.loc[cells.index]
    about = told["record"].str.replace(" the ", " your ")
    if room.by_marks:
        right, of = (written(cells[name], amount) for name in ("before_right", "before_of"))
        steady = (cells["change"] == STEADY) & (cells["before"] != cells["now"])
        steady &= not (room.picked or room.since)
        about = told["record"].str.replace(" the latest", "")
        about = about.mask(told["blanks"] != "", about + ", with " + told["blanks"])
        about = about.mask(steady, about + "; before, " + right + " of " + of)
    faded_need = (cells["band"] == NEEDS_HELP) & ~cells["current"]
    kinds = cells["band"].astype("str").mask(cells["to_review"] | faded_need, "review")
    moved = cells[cells["current"] & cells["change"].isin([ROSE, FELL])]
    counts = moved[["before_right", "before_of", "now_right", "now_of"]].to_numpy().tolist()
    changes = ["from {} of {} to {} of {}".format(*map(amount, each)) for each in counts]
    found: dict[str, _Lines] = {name: defaultdict(list) for name in sorted(room.students)}
    for rows, of_kind, texts in ((cells, kinds, about.tolist()), (moved, moved["change"], changes)):
        columns = (rows["student"].tolist(), of_kind.tolist(), rows["skill"].tolist(), texts)
        for student, kind, skill, said in zip(*columns, strict=True):
            found[student][kind].append(f"{skill} ({said})")
    lines = {
        student: [(opening, _some(own[kind])) for kind, opening in _OPENINGS.items() if kind in own]
        for student, own in found.items()
    }
    away = "missed the latest quiz" if room.of_quizzes and not room.since else "have been away"
    for student in room.away:
        lines[student].insert(0, (f"You {away}", "this is how you did before."))
    return lines


def _some(skills: list[str]) -> str:
    more = f", and {len(skills) - MOST_SKILLS:,} more" if len(skills) > MOST_SKILLS else ""
    return f"{', '.join(skills[:MOST_SKILLS])}{more}."
