"""A class in words that a teacher can check against the answers."""

import math

import pandas as pd

from frtkt_core.classroom import progress
from frtkt_core.classroom.band_figures import figures
from frtkt_core.classroom.bands import (
    DOUBTFUL_SHARE,
    HIGH_SHARE,
    LOW_SHARE,
    MASTERED,
    NEEDS_HELP,
    ClassSettings,
)
from frtkt_core.classroom.days import in_words
from frtkt_core.classroom.lists import reteach, to_help
from frtkt_core.classroom.marks import ENOUGH_MARKS
from frtkt_core.classroom.room import UNNAMED, Classroom
from frtkt_core.classroom.track_record import LATER_DAYS, TrackRecord
from frtkt_core.errors import counted, quoted
from frtkt_core.log.names import shortened
from frtkt_core.models.serving.standing import LATEST

MOST_NAMED, MOST_MOVED = 6, 3


def percent(chance: float) -> str:
    """A chance as a percentage, which is never given as a certain 0% or 100%."""
    if chance >= 0.995:
        return "over 99%"
    return "under 1%" if chance <= 0.005 else f"{chance:.0%}"


def finding(room: Classroom) -> tuple[str, str]:
    """The headline, and the line below it."""
    if room.cells.empty:
        return "None of these students has started these skills.", "Change the filters."
    headline, *detail = _needs(room)
    if len(suspect := room.suspect_problems):
        headline, detail = _after_the_key(room, suspect, headline, detail)
    detail.append(_moved(room))
    if room.away:
        of_quizzes = room.of_quizzes and not room.since
        missed = "missed the latest quiz" if of_quizzes else "gave no answer lately"
        detail.append(f"{_who(room.away)} {missed}.")
    if room.absent:
        detail.append(f"There are no marks for {_who(list(room.absent))}.")
    detail += [
        f"{place} is dated {in_words(day)}, far from all the rest, so it counts as next after "
        "what comes before it. Correct the date if it is mistyped."
        for place, day in room.far_dates
    ]
    return headline, " ".join(filter(None, detail))


def _needs(room: Classroom) -> tuple[str, ...]:
    skills, helped = reteach(room).rows, to_help(room)
    students = helped.rows["student"].tolist()
    first = f"See {_and(students[:3])} first." if students else ""
    if len(skills):
        top = skills.iloc[0]
        of = "marks were earned" if room.unit == "marks" else "answers are right"
        own = room.cells[room.cells["skill"] == top["skill"]]
        latest = "latest " * bool((own["latest_of"] < own["answers"]).any())
        needing = set(room.needs["student"][room.needs["skill"] == top["skill"]])
        needy = [student for student in students if student in needing]
        lately = "" if own["current"].all() else " lately"
        return (
            f"Reteach “{_short(top['skill'])}” first: {top['share']:.0%} of its {latest}{of}.",
            f"Of the {counted(top['judged'], 'student')} who have done enough of it{lately}, "
            f"{top['need_help']:,} {'needs' if top['need_help'] == 1 else 'need'} help.",
            f"See {_and(needy[:3])} first.",
        )
    if room.too_early:
        early = f"It is too early to say: nobody has {ENOUGH_MARKS} answers on a skill."
        return early, _hardest(room), first
    if students:
        who = f"{len(students):,} of {counted(len(room.students), 'student')}"
        return f"No skill needs reteaching, but {who} could use help.", first, _hardest(room)
    if len(older := room.cells["skill"][room.cells["band"] == NEEDS_HELP].unique()):
        headline = "No student needs help with what they have met lately."
        return headline, f"Some did earlier, with {_who(older.tolist(), 'skill')}.", _hardest(room)
    return "No student with enough answers needs help with these skills.", _hardest(room)


def _after_the_key(
    room: Classroom, suspect: pd.DataFrame, headline: str, detail: list[str]
) -> tuple[str, list[str]]:
    """The headline and detail, with a problem whose key may be wrong put first.

    It takes over the headline if its skill is the first to reteach.
    """
    blamed = suspect[suspect["skill"].isin(reteach(room).rows["skill"][:1])]
    problem = (blamed if len(blamed) else suspect)["problem"].iloc[0]
    check, why = f"Check the answer to “{_short(problem)}”", room.problems.reason(problem)
    if len(blamed):
        return f"{check} before you reteach “{_short(blamed['skill'].iloc[0])}”.", [why, *detail]
    return headline, [f"{check}: {why}", *detail]


def _hardest(room: Classroom) -> str:
    table = room.by_skill.sort_values("share", kind="stable")
    if len(table) < 2:
        return ""
    lowest = table[table["answers"] >= min(LATEST, table["answers"].max())].iloc[0]
    of = "of the marks" if room.unit == "marks" else "right"
    among = "" if lowest.name == table.index[0] else f" with {LATEST} or more answers"
    students = counted(int(lowest["counted"] or lowest["started"]), "student")
    return (
        f"The hardest skill{among} is “{_short(lowest.name)}”, with {lowest['share']:.0%} {of} "
        f"from {students}."
    )


def _moved(room: Classroom) -> str:
    """The skills on which the class as a whole rose or fell, or that some sat again."""
    table = room.progress_by_skill
    if room.of_quizzes and not (room.since or room.picked):
        term = room.term
        table = table[table.index.isin(term["skill"][term["sitting"] == room.sittings[-1]])]
    said, moved = [], table["change"].isin([progress.ROSE, progress.FELL])
    for each in table[moved | (table["retest"] & room.of_quizzes)].head(MOST_MOVED).itertuples():
        shares, who = f"from {each.before:.0%} to {each.now:.0%}", f"the {each.students:,} who"
        if each.retest:
            whole = f"The whole class had {each.class_before:.0%} before."
            said.append(f"On {_short(each.Index)}, {who} sat it again went {shares}. {whole}")
        else:
            among = f" among {who} did both" * (room.of_quizzes and not each.of_everyone)
            said.append(f"{_short(each.Index)} {each.change} {shares}{among}.")
    return " ".join([period(room)] * bool(said and room.picked) + said)


def period(room: Classroom) -> str:
    """A sentence that says which answers count as now, and which as before."""
    if room.picked:
        return f"Before is {quoted(room.picked[:1])}, and now is {quoted(room.picked[1:])}."
    if room.since:
        return f"Now is from {in_words(room.since)} on, and before is all that came earlier."
    sitting = "quiz" if room.of_quizzes else "day"
    return (
        f"Now is each student's latest {sitting} on a skill, and before is their one before that. "
        f"One with under {ENOUGH_MARKS} marks on the skill is added to the {sitting} before it."
    )


def reasons(cells: pd.DataFrame, room: Classroom) -> list[str]:
    """For each of these cells, why it is in its band, in words."""
    told, found = figures(cells, room.unit), []
    for cell, said, chance in zip(cells.itertuples(), told["record"], told["chance"], strict=True):
        next_one = f"the chance of getting the next one right is {chance}"
        if cell.rule == "few":
            said += f", and it takes {ENOUGH_MARKS} to tell"
        elif cell.by_marks:
            said += f" ({math.floor(round(100 * cell.latest_right / cell.latest_of, 6))}%)"
        elif cell.rule == "high share":
            needed = room.settings.mastered_chance
            said += f", but {next_one}, short of the {needed:.0%} for {MASTERED}"
        elif cell.rule != "low share":
            said += f", and {next_one}"
        if cell.blanks:
            said += f", with {counted(cell.blanks, 'question')} left blank"
        if cell.idle_days >= 1:
            said += f". They last answered {counted(int(cell.idle_days), 'day')} ago"
        found.append(f"{cell.band}: {said}.")
    return found


def rules(room: Classroom) -> str:
    """How the bands are decided, in words."""
    settings, marks = room.settings, "marks" if room.unit == "marks" else "answers"
    sitting = "quiz" if room.of_quizzes else "day"
    of_marks = (
        f"cell is the latest {sitting} on the skill, with earlier ones added until it has "
        f"{ENOUGH_MARKS} {marks}, and its band goes by that alone. {NEEDS_HELP}: under "
        f"{settings.help_chance:.0%}. {MASTERED}: at least {settings.mastered_chance:.0%}."
    )
    if room.cells["blanks"].any():
        of_marks += " A blank earns nothing, if the child sat the quiz."
    said = [f"As of {in_words(room.as_of)}."] if room.as_of else []
    if pd.notna(day := room.cells["class_day"].max()) and day.date() != room.as_of:
        said.append(f"The class's day is {in_words(day)}, when four fifths had last answered.")
    if room.by_marks:
        return " ".join([*said, f"Each {of_marks}"])
    said.append(
        f"Each cell has how many of the latest {LATEST} answers were right. Its band also goes by "
        f"the chance of getting the next one right. {NEEDS_HELP}: under {LOW_SHARE:.0%} of them "
        f"right, or under {DOUBTFUL_SHARE:.0%} with a chance under {settings.help_chance:.0%}. "
        f"{MASTERED}: at least {HIGH_SHARE:.0%} right with a chance of "
        f"{settings.mastered_chance:.0%}, or “all” right of {LATEST} or more."
    )
    return " ".join(said + [f"With part marks, a {of_marks}"] * bool(room.cells["by_marks"].any()))


def track_record(record: TrackRecord, settings: ClassSettings) -> str:
    """How often the bands turned out right, in words, or nothing if the log is too small."""
    shares, later = record.figures(settings)["share"], record.figures(settings, later=True)
    bands = (MASTERED, NEEDS_HELP)
    found = [f"{shares[band]:.0%} of those called {band}" for band in bands if band in shares]
    if not found:
        return ""
    whom = "students whom the model was not fitted to"
    if not record.held_out:
        whom = "this log's students, which is fair if the saved model was not fitted to them"
    said = [f"Checked on {whom}: {' and '.join(found)} got their next answer right."]
    said += [f"Too few were called {band} to tell." for band in bands if band not in shares]
    if MASTERED in later.index:
        said.append(
            f"After {LATER_DAYS} or more days away, {later['share'][MASTERED]:.0%} of those called "
            f"{MASTERED} did, where the chance shown was {later['chance'][MASTERED]:.0%}."
        )
    return " ".join(said)


def _who(names: list[str], noun: str = "student") -> str:
    few = len(names) <= MOST_NAMED and not names[0].startswith(UNNAMED)
    return _and(names) if few else counted(len(names), noun)


def _and(names: list[str]) -> str:
    *others, last = map(_short, names)
    between = "; " if "," in "".join(names) else ", "  # as in "Elm, Ada"
    return f"{between.join(others)} and {last}" if others else last


def _short(name: str) -> str:
    return shortened(name, 44)
