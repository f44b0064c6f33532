"""The words that label a mark book's rows and columns. Each is matched whole.

A label alone decides nothing: a child may be called Marks, and a topic Weight. The cells must say
the same, which `book_rows` and `book_columns` see to.
"""

import re

from frtkt_core.log.names import bare
from frtkt_core.reading.vocabulary import ROLES, words_of

_ROWS = {
    "topics": r"(\w+ )?(topic|skill|strand|objective|concept|standard|th[eè]m[ae]|tema)s?",
    "full_marks": r".*\b(out of|possible|available|maximum|barème)\b.*"
    r"|(full |total )?(marks|points)|max\b\.? ?((marks?|points?|score|punkte|pts)\b.*)?",
    "key": "(answer )?key|(correct |right )?answers?|solutions?",
    "dates": "date",
    "statistic": r".*(%.*|\?)|(.* )?(average|avg|mean|median|totals?|facility|difficulty"
    r"|percent(age)?|rate|correct|right|wrong|incorrect)( .*)?"
    r"|(highest|lowest|top|pass|best)( (mark|score))?"
    r"|sum|count|sd|stdev|min(imum)?|mode|range|target|expected|grade|level|ao|absent|n",
}
_ANY_ROW = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _ROWS.items()))
_PERSON = "(student|pupil|candidate|learner|child|admission|roll|exam|reg|user)"
_HEADERS = {
    "whole": "(full|childs?|.*your(full)?)?name|(child|player|candidate)(name)?"
    f"|{ROLES['student'].names[0]}",
    "first": ".*(first|given|fore|preferred)name|first|vorname|prénom|nombre",
    "last": ".*(sur|last|family)name|last|nachname|nom(defamille)?|apellidos?",
    "email": "e?mail(address|adresse)?",
    "id": f"(s|u|sis)?id|idnumber|upn|roll|person|subject|participant|{_PERSON}(no|num(ber)?|code)",
    "quiz": "(quiz|assessment)(name)?",
    "class": f"{ROLES['class'].names[0]}|section|form",
    "date": f"started(on)?|{'|'.join(ROLES['timestamp'].names)}|submitted|completed",
}
_TOTAL = re.compile(
    r"(.* )?(totals?|sum|average|mean|percent(age)?|%|overall)( .*)?"
    r"|(.* )?(scores?|marks?|points|result|(in)?correct)"
)
_FLAGS = {"gender", "sex", "male", "female", "boy", "girl", "sen", "send", "eal", "ell", "iep"}
_FLAGS |= {"fsm", "pp", "premium", "absent", "present", "done", "passed", "late", "submitted"}
_FLAGS |= {"complete", "completed", "condition", "treatment", "simulated"}
_NUMBERS = {"id", "no", "number", "index", "count", "age", "year", "grade", "level", "rank", "ks"}
_NUMBERS |= {"group", "set", "form", "class", "attempt", "attendance", "weight", "fold", "target"}
_TESTS = {"grade", "test", "exam", "pre", "post", "score"}
STATISTICS = {
    "highest": "high|max|top|best",
    "lowest": "low|min",
    "count of errors": "wrong|incorrect",
    "spread": "^s|dev",
}
"""Patterns for the labels of the statistics that often look like a student's marks."""
ABSENT = ("absent", "abs", "a", "away", "sick", "ill", "excused", "exempt", "ex", "missing", "?")


def row_kind(label: str) -> str | None:
    """What a row with this label may hold, or None if the label is only a name."""
    text = label.strip().rstrip(":").lower()
    found = _ANY_ROW.fullmatch(text)
    return found.lastgroup if found else None


def named(kind: str, header: list[str]) -> list[int]:
    """The columns whose headers name a student's whole, first or last name, their id, and so on."""
    fits = re.compile(_HEADERS[kind]).fullmatch
    return [at for at, name in enumerate(header) if name and fits(bare(name))]


def names_a_total(header: str) -> bool:
    """Whether a header names a total of marks, and not of times."""
    words = [*words_of(header), *["%"] * ("%" in header)]
    return bool(_TOTAL.fullmatch(" ".join(words))) and not names_a_duration(header)


def names_a_duration(header: str) -> bool:
    """Whether a header has "time" or "duration" among other words."""
    return len(words := words_of(header)) > 1 and bool({"time", "duration"} & set(words))


def names_a_flag(header: str) -> bool:
    """Whether a header names a yes-or-no fact about a student, such as SEN."""
    return _has_word(header, _FLAGS)


def names_a_number(header: str) -> bool:
    """Whether a header names a numeric fact about a student, such as their age."""
    return _has_word(header, _NUMBERS)


def names_a_test(header: str) -> bool:
    """Whether a header has a word such as test, exam or grade."""
    return bool(_TESTS.intersection(words_of(header)))


def names_a_version(header: str) -> bool:
    """Whether a header names the version of a test."""
    return _has_word(header, {"version", "variant", "booklet"})


def _has_word(header: str, words: set[str]) -> bool:
    own = words_of(header)
    return len(own) < 4 and not words.isdisjoint(own)
