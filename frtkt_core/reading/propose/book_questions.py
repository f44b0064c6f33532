"""The columns of a wide table whose headers show them to be questions, and those that go with one.

Every other column is judged by its cells, in `book_columns`.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from frtkt_core.reading.cells import marks
from frtkt_core.reading.propose import labels
from frtkt_core.reading.propose.headings import Heading, heading, headings_of, is_spoken
from frtkt_core.reading.propose.sheet import Sheet
from frtkt_core.reading.vocabulary import UNIT, positions, positions_like, words_of

MARK_BOOK = "Mark book"
SMALL_MARK = 20
_SCORED = re.compile(
    r"(?i)(?P<word>(auto )?(score|points|mark|correct|result)s?)[\s_:.-]*(?P<rest>.*[^a-z].*)"
    r"|(?P<rest_first>.+?)[\s_:.\[(-]+(?P<word_last>score|points|mark|correct|result|acc)s?[\])]?"
)
_TIME = re.compile(f"t|rt|times?|duration|latency|response|taken|spent|in|{UNIT}")
_BESIDE = re.compile("hints?|attempts?|tries|resp(onse)?|answer|conf(idence)?|feedback|comment")


@dataclass
class Evident:
    """The questions that a wide table's headers show, and the columns that go with them.

    Attributes:
        headings: Every column's heading.
        questions: The positions of the evident questions.
        times: Each question's column of times.
        responses: Each question's column of responses.
        beside: The other columns that are about one question, with the role of each.
        complete: Whether the table is known to have no other question.
    """

    headings: dict[int, Heading]
    questions: list[int] = field(default_factory=list)
    times: dict[int, int] = field(default_factory=dict)
    responses: dict[int, int] = field(default_factory=dict)
    beside: dict[int, str] = field(default_factory=dict)
    layout: str = MARK_BOOK
    complete: bool = False


def evident_questions(sheet: Sheet, wanted: tuple[str, ...]) -> Evident:
    """Find the questions that the headers show, or those `wanted` if the user named any."""
    found = Evident(headings_of(sheet.header))
    given = sorted({at for name in wanted for at in _matching(name, sheet.header)})
    if not given and _find_canvas(sheet, found):
        return found
    times = [at for at in found.headings if _is_named_as_times(sheet, at, found.headings)]
    if given:
        found.questions, found.complete = given, True
    elif not _find_scored(sheet, found, times):
        _find_numbered(sheet, found, times)
        times += _find_parallel(sheet, found)
        _find_full_marks(sheet, found)
        _find_spoken(sheet, found)
    for at in found.questions:  # by its number, or where numbers recur, in turn
        number = found.headings[at].number
        if (
            own := next((i for i in times if found.headings[i].number == number), None)
        ) is not None:
            found.times[at] = times.pop(times.index(own))
    found.beside |= dict.fromkeys(found.times.values(), "time") | dict.fromkeys(times, "")
    if any(re.fullmatch(r"Q\. \d+ /[\d.,]+", each) for each in sheet.header):
        found.layout = "Moodle quiz report"
    return found


def _matching(name: str, header: list[str]) -> list[int]:
    found = positions(name, header) or [
        at for at, each in enumerate(header) if heading(each).text == name
    ]
    return found or [at for at in positions_like(name, header) if header[at]]


def _find_canvas(sheet: Sheet, found: Evident) -> bool:
    """Find Canvas's questions: a column of responses, then one of points headed by its total.

    A survey's questions are worth no points, and are passed over.
    """
    for at, name in enumerate(sheet.header[:-1]):
        if re.match(r"\d+: ", name) and (total := marks.number(sheet.header[at + 1])) > 0:
            found.headings[at + 1] = Heading(name, total=total)
            found.questions.append(at + 1)
            found.beside[at] = "response"
            # A choice that is a picture is empty too, which shows when one earns points.
            if not (~sheet.filled[:, at] & (sheet.number[:, at + 1] > 0)).any():
                found.responses[at + 1] = at
    if found.questions:
        found.layout, found.complete = "Canvas quiz report", True
    return found.complete


def _find_scored(sheet: Sheet, found: Evident, times: list[int]) -> bool:
    """Find the scores where each question has several columns, such as Q1_resp and Q1_score."""
    groups: dict[str, dict[int, Heading]] = defaultdict(dict)
    for at, each in found.headings.items():
        said = _SCORED.fullmatch(sheet.header[at]) or _SCORED.fullmatch(each.text)
        if not said or at in times or not sheet.holds_marks(at):
            continue
        rest = said["rest"] or said["rest_first"]
        # A subtotal, such as "Fractions score", has no number and no column of responses.
        if rest in sheet.header or heading(rest).number:
            own = replace(heading(rest), total=heading(rest).total or each.total)
            groups[(said["word"] or said["word_last"]).lower()][at] = own
    best = max(groups.values(), key=len, default={})
    if len(best) > 1:
        found.headings |= best
        found.questions, found.complete = list(best), True
    return found.complete


def _find_numbered(sheet: Sheet, found: Evident, times: list[int]) -> None:
    """Find questions such as Q1, a numbered family such as Area 1, and marks with a total."""
    family = Counter(each.topic for each in found.headings.values() if each.number)
    numbers = Counter(each.number for each in found.headings.values())
    for at, each in found.headings.items():
        words = words_of(each.topic) if each.number else []
        if at in times or words[-1:] == ["total"] or (not each.number and _may_sum_up(each)):
            continue
        if words and all(map(_BESIDE.fullmatch, words)) and numbers[each.number] > 1:
            found.beside[at] = ""
            continue
        in_family = bool(each.number) and (family[each.topic] > 1 or not each.topic)
        like_a_score = labels.names_a_test(each.text) and sheet.typical_mark(at) > 1
        holds = sheet.holds_marks(at) or sheet.holds_letters(at) or not sheet.cells(at)
        if each.marked or (holds and (each.total or (in_family and not like_a_score))):
            found.questions.append(at)


def _may_sum_up(each: Heading) -> bool:
    words = words_of(each.text)
    return words == ["grade"] or (labels.names_a_total(each.text) and len(words) < 3)


def _find_parallel(sheet: Sheet, found: Evident) -> list[int]:
    """Beside a family of right and wrong, one with the same numbers may be its choices or times.

    Choices decide the result, and times are far above any mark. Returns the columns of times.
    """
    families: dict[str, dict[str, int]] = defaultdict(dict)
    for at in found.questions:
        if (each := found.headings[at]).number and not each.total:
            families[each.text.replace(each.number, "")][each.number] = at

    def is_binary(family: dict[str, int]) -> bool:
        points = sheet.points[:, list(family.values())]
        return bool(
            np.isin(points, (0, 1)).sum() > 0.9 * max(sheet.filled[:, [*family.values()]].sum(), 1)
        )

    times: list[int] = []
    for results in filter(is_binary, families.values()) if len(families) > 1 else ():
        for other in families.values():
            if len(results) < 2 or other.keys() != results.keys() or is_binary(other):
                continue
            pairs = [(other[number], results[number]) for number in results]
            if _decide(sheet, pairs):
                found.beside |= dict.fromkeys(other.values(), "response")
            elif np.median([sheet.typical_mark(at) for at in other.values()]) > SMALL_MARK:
                times += [at for at in other.values() if at not in times]
    found.questions = [at for at in found.questions if at not in (*found.beside, *times)]
    return times


def _decide(sheet: Sheet, pairs: list[tuple[int, int]]) -> bool:
    """Whether one response in each first column, and no other, goes with a 1 in the second."""
    for given, result in pairs:
        right, wrong = (set(sheet.text[sheet.points[:, result] == own, given]) for own in (1, 0))
        if len(right) > 1 or right & wrong:
            return False
    return len(sheet) * len(pairs) >= 20


def _find_full_marks(sheet: Sheet, found: Evident) -> None:
    """Find columns that extend a question's header and hold one number, its full marks."""
    for at, name in enumerate(sheet.header):
        owners = (i for i in range(at - 1, max(at - 6, -1), -1) if i not in found.beside)
        owner = next((i for i in owners if _goes_on_from(name, sheet.header[i])), None)
        if owner is None or at in found.questions or not sheet.holds_marks(owner):
            continue
        values = set(sheet.number[sheet.filled[:, at], at].tolist())
        if (
            len(values) == 1
            and labels.row_kind(name[len(sheet.header[owner]) :].strip(" -_:(")) == "full_marks"
        ):
            found.headings[owner] = replace(found.headings[owner], total=values.pop() or None)
            found.questions = sorted({*found.questions, owner})
            found.beside[at] = "full_marks"


def _goes_on_from(header: str, start: str) -> bool:
    return bool(start) and header.startswith(start) and not header[len(start) :][:1].isalnum()


def _find_spoken(sheet: Sheet, found: Evident) -> None:
    """Find questions that are written out in full, as in a form's sheet of responses."""
    names = labels.named("whole", sheet.header)
    spoken = [at for at, each in found.headings.items() if is_spoken(each.text) and at not in names]
    marked = sum(map(sheet.holds_marks, set(range(sheet.width)) - set(spoken)))
    if len(spoken) > max(1, 2 * len(found.questions), marked):
        found.questions = spoken


def _is_named_as_times(sheet: Sheet, at: int, headings: dict[int, Heading]) -> bool:
    """Whether a header names a question's times, as RT_1 or "Q1 time (s)" does.

    Over small marks, or with a number of its own, Time is a topic.
    """
    each = headings[at]
    words = words_of(each.topic) if each.number else []
    if not (set(words) - {"response", "in"} and all(map(_TIME.fullmatch, words))):
        return False
    shared = any(other.number == each.number for i, other in headings.items() if i != at)
    small = ~sheet.filled[:, at] | (sheet.mark[:, at] & ~(sheet.number[:, at] > 5))
    return not each.total and (not small.all() or (shared and words != ["time"]))
