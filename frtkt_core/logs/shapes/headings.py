"""What the headers of a wide table say: which are questions, and their topics, totals and times."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from frtkt_core.logs.columns.roles import ROLES, UNIT, bare, words_of

_MARKER = r"(?<![^\W\d_])(?:q|qu|qn|question|item|task|problem)[\s._#-]*"
_NUMBER = r"\d{1,6}(?:\.\d\d?)?(?:[a-z]|\s?\([a-z]+\))?"
_LABEL_LAST = re.compile(
    rf"(?i)(?P<topic>.*?)[\s_:.,/–-]*(?P<marker>{_MARKER})?(?P<number>{_NUMBER})"
)
_LABEL_FIRST = re.compile(
    rf"(?i)(?P<marker>{_MARKER})(?P<number>{_NUMBER})[\s:_.(–-]+(?P<topic>.+?)\)?"
)
_OUT_OF = re.compile(
    r"(?i)(?P<rest>.+?)\s*(?:/|out of|[(\[]\s*(?:/|out of|max\.?:?)?)\s*"
    r"(?P<total>\d+(?:[.,]\d+)?)\s*(?:marks?|points?|pts?)?[)\]]?"
)
_TIME = re.compile(f"rt|time|times|duration|latency|response|taken|spent|in|{UNIT}")
_TOTAL = re.compile(
    r"(?i).*(total|average|percent|%|\bmean\b|\bsum\b).*"
    r"|(n |raw |final |overall )?(score|grade|marks?|points|result|level|rank|(in)?correct|overall)"
)
_ABOUT_A_STUDENT = re.compile(
    "gender|sex|(fe)?male|boy|girl|send?|eal|ell|iep|fsm|pp|premium|absent|present|attend.*|age"
    "|year|group|set|form|id|no|number|attempt|condition|treatment|weight|simulated|fold|index"
)
NAMES = {
    "whole": f"(full|childs?)?name|(child|player|candidate)(name)?|{ROLES['student'].names[0]}",
    "first": "(first|given|fore)name|vorname|prénom|nombre",
    "last": "(sur|last|family)name|nachname|nom|apellidos?",
    "id": "id|idnumber|sisid|email(address)?|e?mailadresse|uid|upn|person|subject|participant",
    "class": f"{ROLES['class'].names[0]}|section|form",
    "date": f"started(on)?|{'|'.join(ROLES['timestamp'].names)}|completed",
}


@dataclass(frozen=True)
class Heading:
    """A header, taken apart. `text` is without the total, and `marked` if it says Q or item."""

    text: str
    number: str = ""
    marked: bool = False
    topic: str = ""
    total: float | None = None

    @property
    def is_total(self) -> bool:
        return not self.marked and bool(_TOTAL.fullmatch(self.text))

    @property
    def is_about_a_student(self) -> bool:
        return not self.marked and any(map(_ABOUT_A_STUDENT.fullmatch, words_of(self.text)))

    @property
    def is_time(self) -> bool:
        """As RT_1 or "Q1 time (s)", but not "Telling the time Q1"."""
        words = words_of(self.topic) if self.number else []
        timely = {"rt", "time", "duration", "latency", "seconds", "ms", "t"} & set(words)
        return bool(timely) and all(word == "t" or _TIME.fullmatch(word) for word in words)


def heading(header: str) -> Heading:
    text, total = header, None
    out_of = _OUT_OF.fullmatch(header)
    # In a sum such as "1/2 + 1/4", the last number is not a total.
    if out_of and not re.search(r"(^|[\s+×÷=-])\d+/\d+$", header.replace(". ", ".")):
        text, total = out_of["rest"], float(out_of["total"].replace(",", "."))
    found = _LABEL_FIRST.fullmatch(text) or _LABEL_LAST.fullmatch(text)
    if not found:
        return Heading(text, total=total)
    return Heading(text, found["number"], bool(found["marker"]), found["topic"].strip(), total)


def with_topics(questions: Sequence[Heading]) -> list[Heading]:
    """Words beside a number are topics if questions share them, or they come before a Q.

    With no numbers, a header that recurs is a topic.
    """
    questions = [each if each.number else replace(each, topic=each.text) for each in questions]
    worded = [each for each in questions if re.search(r"[^\W\d_]{3}|[^\x00-\u024f]{2}", each.topic)]
    shared = max(Counter(each.topic for each in worded).values(), default=0) > 1
    before_q = all(each.marked and each.text.startswith(each.topic) for each in worded)
    topical = set(worded) if shared or before_q else set()
    return [each if each in topical else replace(each, topic="") for each in questions]


def named(kind: str, header: Sequence[str]) -> list[int]:
    return [index for index, name in enumerate(header) if re.fullmatch(NAMES[kind], bare(name))]


def numbers_questions(row: Sequence[str]) -> bool:
    """Whether a row has Q1 and Q2, or counts 1, 2, 3, as only a header does."""
    found = [heading(cell.strip()) for cell in row[:60] if any(map(str.isdigit, cell))]
    if len({each.number for each in found if each.marked}) > 1:
        return True
    numbers = "|".join(each.number for each in found)
    return "1|2|3|" in f"{numbers}|" and (
        len(found) < 5 or "1|2|3|4|5" in numbers or any(each.topic for each in found)
    )
