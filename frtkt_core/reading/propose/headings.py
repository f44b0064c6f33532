"""What a wide table's headers say: which are questions, and their topics, totals and sittings."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from statistics import median

from frtkt_core.caching import remembered
from frtkt_core.reading.cells.dates import is_a_date
from frtkt_core.reading.plan import QuestionPlan
from frtkt_core.reading.vocabulary import says

A_WHOLE_TEST = 10
"""Columns that are not headed as questions are assignments if most have this many marks."""
_MARKER = r"(?<![^\W\d_])(?:(?:q|qu|qn|question|item|task|problem)[\s._#-]*|^[^\W\d_]{1,4}\. )"
"""A word for a question, or any that is cut short with a full stop."""
_NUMBER = r"\d{1,6}(?:\.\d\d?)?[a-z]?(?:[ivx]{1,3}|\s?\([a-z]{1,3}\))?"
_LABELS = (
    rf"(?P<marker>{_MARKER})(?P<number>{_NUMBER})[\s:_.(–-]+(?P<topic>[^\W\d].+?)\)?",
    rf"(?P<number>{_NUMBER})(?P<marker>[:.)]) (?P<topic>.+)",
    rf"(?P<topic>.*?)[\s_:.,/–-]*(?P<marker>{_MARKER})?(?P<number>{_NUMBER})",
    r"(?P<marker>)(?P<number>[a-z]{1,4}\d+)_(?P<topic>[a-z]+)",
)
_FEW_WORDS = r"[^\W\d_]+( [^\W\d_]+){0,2}"
_OUT_OF = re.compile(
    r"(?i)(?P<rest>.*?)(?P<sign>\s*(?:/|out of|[(\[]\s*(?:/|out of|max\.?:?)?)\s*)"
    r"(?P<total>\d+(?:[.,]\d+)?)\s*(?:m|marks?|p[a-z]*\.?|[^\x00-\u024f]+)?[)\]]?"
)
_R_TOTAL = re.compile(r"(?P<rest>.+?\d)\.\.(?P<total>\d+(?:\.\d+)?)")
"""What R makes of the header Q1 /2.00."""
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(r?uary|ch|il|[eyt]|ust|t?ember|ober)?"
_DAY = rf"(?i:\d\d?\w{{0,2}}[ -]{_MONTH}|{_MONTH}[ -]\d\d?|\d\d?/\d\d?)"
_WITH_A_TOPIC = (
    rf"(?P<rest>{_DAY}|.*[\d)][a-z]?) ([-–] )?(?P<topic>(?![a-z]){_FEW_WORDS})",
    rf"(?P<topic>{_FEW_WORDS}):? (?P<rest>{_DAY})",
)


@dataclass(frozen=True)
class Heading:
    """A header, split into its question number, topic and total.

    `text` is the header without its total, and it is `marked` if it says Q, item or the like.
    `topic` is whatever stands beside the number, until `topics_of` has judged it.
    """

    text: str
    number: str = ""
    marked: bool = False
    topic: str = ""
    total: float | None = None


@remembered
def heading(header: str) -> Heading:
    """Split one header, such as "Fractions Q1 /2", into its parts. A day stands for a number."""
    if not re.search(r"\d", header):
        return Heading(header)
    if re.fullmatch(_DAY, header) or is_a_date(header):
        return Heading(header, header)
    for parts in filter(None, (re.fullmatch(each, header) for each in _WITH_A_TOPIC)):
        if (rest := heading(parts["rest"])).number and not rest.topic:
            text = header.replace(parts["rest"], rest.text, 1)
            return replace(rest, text=text, topic=parts["topic"])
    if not (found := _OUT_OF.fullmatch(header) or _R_TOTAL.fullmatch(header)):
        return _labelled(header)
    rest, after = _labelled(found["rest"]), header[found.end("rest") :]
    # A sum, such as "Shade 1/2", ends in no total.
    divides = found["rest"][-1:].isdigit() and not re.search(r"[(\[]|^ /\d", after)
    if divides and not (rest.marked and not rest.topic[-1:].isdigit()):
        return _labelled(header)
    return replace(rest, total=float(found["total"].replace(",", ".")))


def headings_of(header: Sequence[str]) -> dict[int, Heading]:
    """Each column's `Heading`, by its position.

    Side by side, Q1(1) and Q1(2) are parts of a question, and their numbers no totals.
    """
    found = dict(enumerate(map(heading, header)))
    parts: set[int] = set()
    for index in range(1, len(header)):
        before, each = found[index - 1], found[index]
        follows = before.text == each.text and (before.total == 1 or index - 1 in parts)
        if follows and each.total == (before.total or 0) + 1 and header[index].endswith(")"):
            parts |= {index - 1, index}
    return found | {i: replace(found[i], text=header[i], total=None) for i in parts}


def _labelled(text: str) -> Heading:
    found = next(filter(None, (re.fullmatch(each, text, re.I) for each in _LABELS)), None)
    if not found:
        return Heading(text)
    return Heading(text, found["number"], bool(found["marker"]), found["topic"].strip())


@remembered
def is_wordy(text: str) -> bool:
    """Whether a text could name a topic, as y or AO1 could not."""
    return bool(re.search(r"[^\W\d_]{3}|[^\x00-\u024f]{2}", text))


def is_a_full_name(text: str) -> bool:
    """Whether a text has several words, with a capital on the first and on the last."""
    words = text.split()
    return len(words) > 1 and words[0][0].isupper() and words[-1][0].isupper()


def is_no_name(text: str) -> bool:
    """Whether a text ends in a word with no capital, as "Red table" and "because" do."""
    last = text.rpartition(" ")[2]
    return last.isalpha() and last.islower()


def is_a_test(header: str) -> bool:
    """Whether a header names a whole test, as mathPre and grade8 do."""
    return says(header, "test") or heading(header).topic.lower() == "grade"


def is_spoken(header: str) -> bool:
    """Whether a header is a question as it was put to the students."""
    return "?" in header or len(header.split()) > 5


def topics_of(questions: Sequence[Heading], tests: bool) -> list[str]:
    """The topic that each question's header seems to give, or the empty text.

    Words beside a number are topics if questions share them, or they are a few beside a Q. With no
    numbers, a header that recurs is a topic. So is each, if the columns may be whole `tests`.
    """
    topics = [each.topic if each.number else each.text for each in questions]
    if len(ends := {own.rpartition(" ")[2] for own in topics}) == 1 and len(end := ends.pop()) < 3:
        topics = [own.removesuffix(f" {end}") for own in topics]  # a word for a question, as Ex
    known = {own.casefold(): own for own in topics}
    topics = [known.get(_without_its_sitting(own).casefold(), own) for own in topics]
    worded = [each for each, own in zip(questions, topics, strict=True) if is_wordy(own)]
    shared = max(Counter(filter(is_wordy, topics)).values(), default=0) > 1
    before_q = all(each.marked and each.text.startswith(each.topic) for each in worded)
    short = all(each.marked and re.fullmatch(_FEW_WORDS, each.topic) for each in worded)
    plain = [each for each in worded if not (each.number or is_spoken(each.text))]
    topical = shared or before_q or short or (tests and len(plain) == len(questions))
    return [own if topical and is_wordy(own) else "" for own in topics]


def _without_its_sitting(topic: str) -> str:
    """A topic without a word such as retest or homework, unless it has no other."""
    return " ".join(word for word in topic.split() if not says(word, "sitting")) or topic


def numbers_questions(row: Sequence[str]) -> bool:
    """Whether a row has Q1 and Q2, or Area 1 and Area 2, as only a header does."""
    found = [heading(cell.strip()) for cell in row[:60]]
    worded = {(each.topic, each.number.lstrip("0")) for each in found if each.topic[:1].isalpha()}
    counted = any((topic, "2") in worded for topic, number in worded if number == "1")
    return len({each.number for each in found if each.marked}) > 1 or counted


def sittings_of(questions: Collection[QuestionPlan]) -> list[str]:
    """The name of each question's sitting. It may be empty text, as in a sheet of one quiz.

    Another begins with another date, or where the questions' numbers start again. A column that is
    a day, an assignment or a whole topic's test is one by itself.
    """
    others = [each for each in questions if not _is_asked(each.name)]
    assignments = any(says(each.name, "sitting") for each in others)
    assignments |= median([each.full_marks or 1 for each in others] or [1]) >= A_WHOLE_TEST
    topics, used = Counter(each.topic for each in questions), Counter[str]()
    found, sitting, numbers = list[str](), "", set[str]()
    for each in questions:
        own = heading(each.name)
        alone = re.fullmatch(_DAY, own.number) or is_a_date(own.number)
        alone = alone or (each.topic == each.name and topics[each.topic] == 1)
        alone = alone or (assignments and not _is_asked(each.name))
        name = sitting
        if alone or own.number in numbers:
            used[name := each.name if alone else own.topic or each.topic or "Part"] += 1
            name += f" ({used[name]})" * (used[name] > 1)
        if not alone:
            numbers = (numbers if name == sitting else set()) | ({own.number} - {""})
            sitting = name
        found.append(f"{each.date} {name}".strip())
    return found


def _is_asked(header: str) -> bool:
    """Whether a header is that of a question, as Q1, 1a, x7, Part A or one written out."""
    own = heading(header)
    only_a_number = bool(own.number and not own.topic.strip("xX×"))
    return own.marked or only_a_number or is_spoken(header) or says(header, "part")
