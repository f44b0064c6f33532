"""Which of a mark book's columns were sat together."""

import re
from collections import Counter
from collections.abc import Collection
from statistics import median

from frtkt_core.reading.cells.dates import is_a_date
from frtkt_core.reading.plan import QuestionPlan
from frtkt_core.reading.propose.headings import _DAY, heading, is_spoken
from frtkt_core.reading.vocabulary import says

A_WHOLE_TEST = 10
"""Columns that are not headed as questions are assignments if most have this many marks."""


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
    """Whether a header is that of a question, as Q1, 1a, Part A or a question written out."""
    own = heading(header)
    only_a_number = bool(own.number and not own.topic)
    return own.marked or only_a_number or is_spoken(header) or says(header, "part")
