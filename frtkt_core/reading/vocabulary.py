"""The roles that a column can play, and finding a column by its header."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from frtkt_core.log.names import bare


@dataclass(frozen=True)
class Role:
    """What a column can be for, and the headers that name it.

    `names` are patterns for a `bare` header. Earlier ones win; a tie is a question.
    """

    meaning: str
    names: tuple[str, ...]


SECONDS_IN = {
    **dict.fromkeys(("ms", "msec", "msecs", "millis", "millisecond", "milliseconds"), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 60.0),
}
UNIT = "|".join(sorted(SECONDS_IN, key=len, reverse=True))
_DURATION = (
    "(first)?responsetime|firstresponse|duration|timetaken|timespent|(response)?latency"
    "|elapsedtime|reactiontime|frt|rt"
)
_COUNT = "(n|num|numberof|total)?"

ROLES = {
    "student": Role("Who answered", ("(anon)?(student|user|learner|pupil)(id|name)?|itestid",)),
    "skill": Role(
        "What the problem practises",
        ("(skill|kc|concept|topic|knowledgecomponent)s?(id|name|default)?",),
    ),
    "correct": Role(
        "Whether the first response was right",
        ("(is)?correct|correctness|correctfirstattempt|(outcome|result)(id|name)?",),
    ),
    "key": Role(
        "The right response, if the correct column holds responses",
        ("(correct|right)(answer|response|option|choice)|(answer)?key",),
    ),
    "out_of": Role(
        "Full marks, if the correct column holds marks",
        (
            "outof|(max|maximum|possible|full)(score|marks?|points)|(points|marks)(possible|available)",
        ),
    ),
    "response_time": Role(
        "Time to the first response",
        (f"({UNIT})?({_DURATION})((in)?({UNIT}))?|time(in)?(?!s$)({UNIT})|seconds",),
    ),
    "problem": Role("Which problem", ("(problem|item|exercise|question)(id|name)?",)),
    "timestamp": Role(
        "When, for the order of answers",
        (
            "(timestamp|datetime)(utc|ms)?",
            "starttime|startedat|answeredat|createdat",
            "date",
            "submissiondate|submitted(at|on)|dateanswered",
        ),
    ),
    "time_of_day": Role("The clock time, if apart from the date", ("timeofday",)),
    "answer_id": Role("Rows that share it are one answer", ("orderid", "answerid")),
    "hints": Role("Hints used", (f"(?!total){_COUNT}hints?(count|used)?",)),
    "hints_available": Role("Hints on offer", ("hints?(available|total)|availablehints",)),
    "attempts": Role("Attempts made", (f"{_COUNT}attempts?(count|number|no)?|tries",)),
    "class": Role("The student's class", ("(student)?(class|classroom)(id|name)?",)),
    "prediction": Role(
        "Your own model's held-out P(correct)", ("prediction|predicted|pcorrect|external",)
    ),
}
BOOK_ROLES = {
    "student": "Who answered",
    "surname": "The last part of a student's name",
    "student_id": "Tells apart students of one name",
    "row_number": "Names a student only within this file",
    "question": "The marks for one question",
    "total": "Worked out from the marks",
    "full_marks": "A question's full marks",
    "time": "A question's response time",
    "response": "What was answered, beside its mark",
    "class": "The student's class",
    "timestamp": "When the quiz was taken",
    "skill": "The topic of the row's questions",
    "quiz": "Which quiz the row is of",
    "version": "Which version of the test, each with its own questions",
}
"""The roles in a table with a row a student."""
ROW_ROLES = {
    "student": "A student",
    "topics": "Topics",
    "full_marks": "Full marks",
    "key": "The key",
    "dates": "Dates",
    "left_out": "Left out",
}
SIDE_ROLES = {
    "id": "The problem or the student that the row is about",
    "id_start": "The first part of that id",
    "id_end": "The last part of that id",
}
UNUSED = "unused"
FILE_NAME, ONE_SKILL = "(file name)", "(one skill)"
"""Columns that every table has."""
REQUIRED = ("student", "skill", "correct")
OF_EVERY_FILE = tuple(role for role in ROLES if role not in ("key", "out_of"))
"""What files of one log should all have, or all lack."""


def candidates(role: str, header: list[str]) -> list[int]:
    """The columns whose headers best match a role.

    `skill_id` beside `skill_name` is one thing named twice: a skill or class reads best by its
    name, and a student or problem is told apart best by its id.
    """
    names = [bare(name) for name in header]
    for pattern in ROLES[role].names:
        fits = re.compile(pattern).fullmatch
        found = [index for index, name in enumerate(names) if fits(name)]
        stems = {re.sub("(id|name)$", "", names[index]) for index in found}
        if len(stems) == 1:
            (stem,) = stems
            endings = ("name", "", "id") if role in ("skill", "class") else ("id", "", "name")
            best = next(stem + ending for ending in endings if stem + ending in names)
            return [index for index in found if names[index] == best]
        if found:
            return found
    return []


def words_of(header: str) -> list[str]:
    """A header's words in lower case, split at camelCase and at whatever is not a letter."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", header))
    return re.findall(r"[^\W\d_]+", spaced.casefold())


def unit_of(header: str) -> float | None:
    """Seconds in the unit that a header names, if it names one."""
    words = words_of(header)
    joined = re.fullmatch(
        f"(?:({UNIT})(?:{_DURATION})|(?:{_DURATION}|time)(?:in)?(?P<unit>{UNIT}))", bare(header)
    )
    if joined:
        words.append(joined["unit"] or joined[1])
    return next((SECONDS_IN[word] for word in reversed(words) if word in SECONDS_IN), None)


def positions(name: str, header: Sequence[str]) -> list[int]:
    """The positions of the columns with this name.

    With no exact match, case, spacing and punctuation are ignored.
    """
    exact = [index for index, each in enumerate(header) if (each or unnamed(index)) == name != ""]
    if exact or "*" in name:  # Q* is a pattern, and no spelling of Q
        return exact
    wanted = bare(name)
    return [index for index, each in enumerate(header) if wanted and bare(each) == wanted]


def positions_like(name: str, header: Sequence[str]) -> list[int]:
    """The positions of the columns whose headers match a pattern, in which * is any text.

    Case does not matter, and a space, _, - and . stand for each other: `S_*` fits "s 1", but not
    "student".
    """

    def comparable(text: str) -> str:
        return re.sub(r"[\s_.-]+", " ", unicodedata.normalize("NFKC", text).casefold())

    pattern = re.sub(r"[?\[]", r"[\g<0>]", comparable(name))  # only characters, as in a question
    return [index for index, each in enumerate(header) if fnmatchcase(comparable(each), pattern)]


def unnamed(index: int) -> str:
    """What a column with no header is called."""
    return f"(column {index + 1})"
