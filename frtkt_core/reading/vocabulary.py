"""The roles that rows and columns can have, and the one vocabulary by which headers name them.

A term is matched against a whole header, or against its whole words, and never against part of a
word. In a mark book a word alone decides nothing: a child may be called Mark, and a topic Weight.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from frtkt_core.caching import remembered
from frtkt_core.log.names import bare

ROLES = (
    *("student", "skill", "correct", "key", "out_of", "response_time", "problem", "timestamp"),
    *("time_of_day", "answer_id", "hints", "hints_available", "attempts", "class", "prediction"),
)
"""The roles in a table with a row an answer."""
REQUIRED = ("student", "skill", "correct")
OF_EVERY_FILE = tuple(role for role in ROLES if role not in ("key", "out_of"))
"""What the files of one log should all have, or all lack."""
BOOK_ROLES = (
    *("student", "surname", "student_id", "row_number", "question", "total", "full_marks"),
    *("time", "response", "class", "timestamp", "skill", "quiz", "version"),
)
"""The roles in a table with a row a student. A `row_number` names one only within its file."""
SIDE_ROLES = ("id", "id_start", "id_end")
SCORE_ROLES = ("student", "student_end", "test", "later", "strands", "items", "similar")
SEVERAL = {"question", "total", "full_marks", "time", "response", "strands", "items", "similar"}
"""The roles that several columns have at once."""
ROW_ROLES = {
    "student": "A student",
    "absent": "A student who was absent",
    "topics": "Topics",
    "full_marks": "Full marks",
    "key": "The key",
    "dates": "Dates",
    "left_out": "Left out",
}
UNUSED = "unused"
FILE_NAME, ONE_SKILL = "(file name)", "(one skill)"
"""Columns that every table has."""

SECONDS_IN = {
    **dict.fromkeys(("ms", "msec", "msecs", "millis", "millisecond", "milliseconds"), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 60.0),
}
UNIT = "|".join(sorted(SECONDS_IN, key=len, reverse=True))
_DURATION = (
    "(first)?responsetime|firstresponse|duration|timetaken|timespent|(response)?latency"
    "|elapsed(time)?|reactiontime|frt|rt"
)
_PERSON = "(student|user|learner|pupil|candidate|child|participant)"
_NUMBER, _COUNT = "(no|nr|num|number|code)", "(n|num|numberof|total)?"

HEADERS = {
    "student": f"(anon)?(student|user|learner|pupil)(id|name)?|itestid > {_PERSON}(id|{_NUMBER})?",
    "skill": "(skill|kc|concept|topic|knowledgecomponent)s?(id|name|default)?",
    "correct": "(is)?correct|correctness|correctfirstattempt|(outcome|result)(id|name)?",
    "key": "(correct|right|expected)(answer|response|option|choice)|(answer)?key",
    "out_of": "outof|(max|maximum|possible|full)(score|marks?|points)"
    "|(points|marks)(possible|available)",
    "response_time": f"({UNIT})?({_DURATION})((in)?({UNIT}))?|time(in)?(?!s$)({UNIT})|seconds",
    "problem": "(problem|item|exercise|question)(id|name)?",
    "timestamp": "(timestamp|datetime)(utc|ms)? > starttime|startedat|answeredat|createdat > date"
    " > submissiondate|submitted(at|on)|dateanswered",
    "time_of_day": "timeofday",
    "answer_id": "orderid > answerid",
    "hints": f"(?!total){_COUNT}hints?(count|used)?",
    "hints_available": "hints?(available|total)|availablehints",
    "attempts": f"{_COUNT}attempts?(count|number|no)?|tries",
    "class": "(student)?(class|classroom)(id|name)?",
    "prediction": "prediction|predicted|pcorrect|external",
    "name": f"(full|childs?|.*your(full)?)?names?(of{_PERSON})?|({_PERSON}|player)s?(id|name)?",
    "first_name": ".*(first|given|fore|preferred)names?|first|vorname|prénom|nombre",
    "surname": ".*(sur|last|family)name|last|nachname|nom(defamille)?|apellidos?",
    "email": "e?mail(address|adresse)?",
    "id": f"(s|u|sis)?id|idnumber|upn|roll|person|subject"
    f"|({_PERSON}|subject|admission|roll|exam|reg)(id|{_NUMBER})",
    "group": "section|form",
    "sitting": "started(on)?|submitted|completed",
    "quiz": "(quiz|assessment)(name)?",
    "response": "(user|student|given|chosen|selected)?(answer|response)|choice",
    "marks": "(earned|raw)?(scores?|marks?|points|grade|credit)(earned|awarded)?|success|acc"
    "|accuracy|right|punkte|poeng|nota|note",
    "strand": "(tag|zone|unit|chapter|category|strand|standard|objective|lesson)s?(title|name)?",
    "serial": "(log|event|row|response|interaction)?id"
    "|(seq|sequence|order|position|trial)(no|number)?",
}
"""By term, a pattern for a whole header without its case, spacing or punctuation.

Where a pattern has parts with `>` between them, an earlier part wins.
"""
WORDS = {
    "topics": "topic topics skill skills strand objective concept standard theme thème thema tema",
    "full_marks": "max maximum out possible available worth barème",
    "key": "key answer answers solution solutions",
    "date": "date datum fecha when timestamp",
    "marks": "score scores mark marks point points pts punkte result correct incorrect acc credit",
    "total": "total totals sum overall average avg mean percent percentage %",
    "median": "median",
    "statistic": "mode range count sd stdev facility difficulty rate right target pass n",
    "highest": "highest max maximum top best",
    "lowest": "lowest min minimum",
    "count of errors": "wrong incorrect errors",
    "time": f"t rt time times duration latency elapsed zeit tijd tiempo {' '.join(SECONDS_IN)}",
    "not the time": "due deadline birth born dob export allotted limit",
    "response": "answer response resp input choice comment feedback text conf confidence",
    "attempt": "attempt attempts tries hint hints",
    "id": "id no nr number code key uuid",
    "about": "id no number count opportunity clicks position order index rank row age year n xp "
    "week session trial day level grade ks group set form class attendance weight fold target "
    "type kind state status",
    "flag": "gender sex male female boy girl sen send eal ell iep fsm pp premium absent present "
    "done passed late submitted complete completed condition treatment simulated",
    "test": "test exam pre post pretest posttest",
    "sitting": "quiz test retest resit retake exam paper homework hw assignment week wk lesson "
    "lab essay project",
    "part": "part section",
    "version": "version variant booklet",
    "absent": "absent abs a away sick ill excused exempt ex missing ?",
    "filler": "of the in per for each full q question student students name taken spent expected",
}
"""By term, the whole words that suggest it."""
_WORDS = {term: frozenset(words.split()) for term, words in WORDS.items()}
_EVERY_WORD = frozenset[str]().union(*_WORDS.values())
_HEADERS = {term: [*map(re.compile, own.split(" > "))] for term, own in HEADERS.items()}


@remembered
def terms_of(header: str) -> frozenset[str]:
    """The terms that this whole header names."""
    name = bare(header)
    return frozenset(term for term, own in _HEADERS.items() if any(p.fullmatch(name) for p in own))


def named(header: Sequence[str], *terms: str) -> list[int]:
    """The columns whose whole headers name any of the terms."""
    return [at for at, name in enumerate(header) if not terms_of(name).isdisjoint(terms)]


def candidates(role: str, header: Sequence[str]) -> list[int]:
    """The columns whose headers best name a role.

    `skill_id` beside `skill_name` is one thing named twice: a skill or class reads best by its
    name, and a student or problem is told apart best by its id.
    """
    names = {at: bare(header[at]) for at in named(header, role)}
    for pattern in _HEADERS[role]:
        found = [at for at, name in names.items() if pattern.fullmatch(name)]
        if len(stems := {re.sub("(id|name)$", "", names[at]) for at in found}) == 1:
            endings = ("name", "", "id") if role in ("skill", "class") else ("id", "", "name")
            forms = [stem + ending for stem in stems for ending in endings]
            best = min((names[at] for at in found), key=forms.index)
            return [at for at in found if names[at] == best]
        if found:
            return found
    return []


def words_of(header: str) -> list[str]:
    """A header's words in lower case, split at camelCase and at whatever is not a letter."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", header))
    return re.findall(r"[^\W\d_]+|%", spaced.casefold())


@remembered
def says(header: str, *terms: str) -> bool:
    """Whether any word of a header suggests any of the terms."""
    words = words_of(header) or [header]
    return any(not _WORDS[term].isdisjoint(words) for term in terms)


@remembered
def only_says(header: str, *terms: str) -> bool:
    """Whether a header suggests one of the terms, and has no word that could be a name."""
    return says(header, *terms) and _EVERY_WORD.issuperset(words_of(header))


def unit_of(header: str) -> float | None:
    """Seconds in the unit that a header names, if it names one."""
    words = words_of(header)
    form = f"({UNIT})(?:{_DURATION})|(?:{_DURATION}|time)(?:in)?(?P<unit>{UNIT})"
    if joined := re.fullmatch(form, bare(header)):
        words.append(joined["unit"] or joined[1])
    return next((SECONDS_IN[word] for word in reversed(words) if word in SECONDS_IN), None)


def positions(name: str, header: Sequence[str]) -> list[int]:
    """The positions of the columns with this name, or of the one that `unnamed` calls so.

    With no exact match, case, spacing and punctuation are ignored.
    """
    exact = [at for at, each in enumerate(header) if name and name in (each, unnamed(at))]
    if exact or "*" in name:  # Q* is a pattern, and no spelling of Q
        return exact
    wanted = bare(name)
    return [at for at, each in enumerate(header) if wanted and bare(each) == wanted]


def matching(name: str, header: Sequence[str]) -> list[int]:
    """The positions of the columns with this name, in which * is any text.

    In a pattern, case does not matter, and a space, _, - and . stand for each other: `S_*` fits
    "s 1", but not "student".
    """

    def comparable(text: str) -> str:
        return re.sub(r"[\s_.-]+", " ", unicodedata.normalize("NFKC", text).casefold())

    if "*" not in name or name in header:
        return positions(name, header)
    pattern = re.sub(r"[?\[]", r"[\g<0>]", comparable(name))  # only characters, as in a question
    return [at for at, each in enumerate(header) if each and fnmatchcase(comparable(each), pattern)]


@lru_cache(4096)
def unnamed(index: int) -> str:
    """What a column with no header is called."""
    return f"(column {index + 1})"


def references(header: Sequence[str]) -> list[str]:
    """A name for each column that no other has: its header, or else its number."""
    counts = Counter(header)
    return [name if name and counts[name] == 1 else unnamed(at) for at, name in enumerate(header)]
