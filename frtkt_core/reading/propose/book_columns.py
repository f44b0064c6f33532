"""The role of each column of a mark book.

A column of marks is a question. It is something else only if arithmetic shows that, or if its
header and its cells both say so. One that is headed like the questions is never taken for a total.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, permutations

import numpy as np

from frtkt_core.arrays import Floats, Mask
from frtkt_core.reading.cells import marks
from frtkt_core.reading.cells.dates import is_a_date
from frtkt_core.reading.plan import Basis, ColumnPlan
from frtkt_core.reading.propose.arithmetic import decides, follows, misses, runs_of
from frtkt_core.reading.propose.headings import Heading, heading, headings_of, is_a_test, is_spoken
from frtkt_core.reading.propose.sheet import Sheet
from frtkt_core.reading.vocabulary import named, only_says, says, words_of

MARK_BOOK, SMALL_MARK, MOST_TOTALS = "Mark book", 20, 40
PROOF_BITS, HINT_BITS = 10, 3
"""The bits of agreement that show a column to be a total: alone, and beside numbered questions."""
_BESIDE, _ABOUT = "It goes with a question", "It seems to be about the student"


class Columns:
    """Works out the `roles` of a mark book's columns: at once by their headers, and then `judge`.

    Attributes:
        rows: The rows that are likely to be students'.
        labels: Each column's header or, where that is blank, the cell above it.
        numeric: Which columns hold marks, or other numbers.
        responses: By a question's column, that of its responses.
        complete: Whether the headers show that there is no other question.
        proved: Whether a total adds up.
        miscounted: By a column that is headed as the total, the students' rows where it is not.
    """

    def __init__(self, sheet: Sheet, header: Sequence[str], header_row: int) -> None:
        self.sheet, self.header, self.headings = sheet, list(header), headings_of(header)
        self.header_row = header_row
        body = np.arange(len(sheet.text)) >= header_row
        self.rows = body & sheet.block if (body & sheet.block).any() else body
        above = sheet.text[header_row - 2] if header_row > 1 else header
        self.labels = [own or other for own, other in zip(header, above, strict=True)]
        self.numeric, self.layout = sheet.holds_marks(self.rows), MARK_BOOK
        self.roles: dict[int, ColumnPlan] = {}
        self.responses: dict[int, int] = {}
        self.miscounted: dict[int, Mask] = {}
        self.complete = self.proved = False
        for find in (self._find_vendors, self._find_beside, self._find_headed):
            if not self.complete:
                find()
        self._find_apart()
        self._find_names()

    def give(self, columns: Iterable[int], role: str | None, basis: Basis, why: str = "") -> None:
        """Give columns a role. None leaves it open, and the empty text leaves them out."""
        roles = None if role is None else (role,) * bool(role)
        self.roles |= {at: ColumnPlan(self.header[at], roles, basis, why) for at in columns}

    def having(self, *roles: str | None) -> list[int]:
        """The columns with any of these roles, where None stands for an open one."""
        wanted = [role and (role,) for role in roles]
        return sorted(at for at, each in self.roles.items() if each.roles in wanted)

    @property
    def free(self) -> list[int]:
        return [at for at in range(len(self.header)) if at not in self.roles]

    @property
    def block(self) -> list[int]:
        """The columns that may be questions: those headed so or, if they are few, any of marks."""
        headed = self.having("question")
        others = [at for at in self.free if self.numeric[at] and not self.counts_rows(at)]
        others = [at for at in others if not headed or self.headings[at].total]
        return headed if self.complete or len(headed) > 2 else sorted(headed + others)

    def cells(self, at: int) -> list[str]:
        return list(self.sheet.text[self.rows & self.sheet.filled[:, at], at])

    def numbers(self, at: int) -> Floats:
        values = self.sheet.number[self.rows, at]
        return values[~np.isnan(values)]

    def typical(self, at: int) -> float:
        return float(np.median(values)) if len(values := self.numbers(at)) else 0.0

    def counts_rows(self, at: int) -> bool:
        """Whether a column just numbers the rows, though it may miss a few."""
        values, name = self.numbers(at), self.header[at]
        counts = len(values) > 1 and values[0] < 3 and (np.diff(values) == 1).mean() > 0.7
        return bool(counts and (len(values) > 5 or name in ("", "#") or says(name, "id")))

    def _find_vendors(self) -> None:
        """Canvas has a column of responses, and then one of points that is headed by its total."""
        for at, name in enumerate(self.header[:-1]):
            if re.fullmatch(r"Q\. \d+ /[\d.,]+", name):
                self.layout = "Moodle quiz report"
            if re.match(r"\d+: ", name) and (total := marks.number(self.header[at + 1])) > 0:
                self.headings[at + 1] = Heading(name, total=total)
                self.layout, self.complete = "Canvas quiz report", True
                self.give([at + 1], "question", "layout")
                self.give([at], "response", "layout", _BESIDE)
                # A choice that is a picture is empty too, which shows when one earns points.
                if not (~self.sheet.filled[:, at] & (self.sheet.number[:, at + 1] > 0)).any():
                    self.responses[at + 1] = at

    def _find_beside(self) -> None:
        """Find where a question has several columns, as Q1_score, "Points - Odd?" and RT_1 show."""
        numbers = Counter(each.number for each in self.headings.values())
        scored: dict[str, dict[int, Heading]] = defaultdict(dict)
        for at, name in enumerate(self.header):
            near = range(max(at - 5, 0), min(at + 3, len(self.header)))
            owner = next((i for i in near if _goes_on_from(name, self.header[i])), None)
            each, shared = self.headings[at], numbers[self.headings[at].number] > 1
            rest = each.topic if owner is None else name.replace(self.header[owner], "", 1)
            if owner is not None and name.startswith(self.header[owner]):
                rest = " ".join(words_of(rest)[:1])
            timed = only_says(rest, "time") and not each.total
            if only_says(rest, "marks") and self.numeric[at] and not says(rest, "total"):
                text = each.text.replace(rest, "", 1).strip(" _.:-[]()")
                own = heading(text if owner is None else self.header[owner])
                scored[rest.lower()][at] = replace(own, total=own.total or each.total)
            elif says(rest, "full_marks") and owner is not None and len(set(self.cells(at))) == 1:
                self.headings[owner] = replace(self.headings[owner], total=self.typical(at) or None)
                self.give([at], "full_marks", "named", _BESIDE)
            elif timed and (self.numeric[at] or not self.cells(at)):
                # Over small marks, and with a number of its own, Time is a topic.
                if (self.numbers(at) > 5).any() or (shared and rest.lower() != "time"):
                    self.give([at], "time", "named", _BESIDE)
            elif only_says(rest, "response", "attempt") and shared:
                self.give([at], "", "named", _BESIDE)
        if len(best := max(scored.values(), key=len, default={})) > 1:
            self.headings |= best
            self.give(best, "question", "layout")
            self.complete = True

    def _find_headed(self) -> None:
        """Find questions such as Q1, a family such as Area 1, and any that are written out."""
        families: dict[str, dict[str, int]] = defaultdict(dict)
        topics = Counter(each.topic for each in self.headings.values() if each.number)
        for at in (at for at in self.free if self.headings[at].number):
            each, letters = self.headings[at], [len(cell) == 1 for cell in self.cells(at)]
            in_family = topics[each.topic] > 1 or not each.topic
            is_a_score = is_a_test(each.text) and self.typical(at) > 1
            holds = self.numeric[at] or 2 * sum(letters) >= len(letters)
            headed = each.marked or (holds and (each.total or (in_family and not is_a_score)))
            if headed and not each.text.lower().endswith("total"):
                self.give([at], "question", "named")
                families[each.text.replace(each.number, "")][each.number] = at
        for own, other in permutations([each for each in families.values() if len(each) > 1], 2):
            if own.keys() == other.keys() and not self.headings[min(other.values())].total:
                self._pair([*own.values()], [other[number] for number in own])
        spoken = [at for at in self.free if is_spoken(self.headings[at].text)]
        spoken = [at for at in spoken if not named([self.header[at]], "name")]
        others = self.numeric.sum() - self.numeric[spoken].sum()
        if len(spoken) > max(1, 2 * len(self.having("question")), others):
            self.give(spoken, "question", "named")

    def _pair(self, results: list[int], others: list[int]) -> None:
        """Beside a family of marks, one with the same numbers may be its choices or its times."""
        text, points = self.sheet.text[self.rows], self.sheet.points[self.rows]
        binary = not (points[:, results] > 1).any()
        if decides(text[:, others], points[:, results]):
            self.give(others, "response", "proved", "It decides a question's mark")
        elif binary and np.median([*map(self.typical, others)]) > SMALL_MARK:
            self.give(others, "time", "guessed", "It is far above the marks")

    def _find_apart(self) -> None:
        """Leave out what lies past an empty column and stops short, as a key to grades does."""
        filled = self.sheet.filled
        start = max(self.having("question") or np.flatnonzero(self.numeric)[:1], default=0)
        gaps = [at for at in self.free if at > start and not filled[:, at].any()]
        for at in (at for at in self.free if gaps and at > gaps[0]):
            if filled[:, at].any() and not filled[self.rows, at][-3:].any():
                self.give([at], "", "guessed", "It stands apart from the marks")

    def _find_names(self) -> None:
        """A first name and a surname, a whole name, an id, or else a column that differs by row."""
        cells = {at: own for at in self.free if (own := self.cells(at))}
        labels = [name if at in cells else "" for at, name in enumerate(self.labels)]
        varied = [at for at, own in cells.items() if len(set(own)) > 0.6 * len(own)]
        whole = sorted(named(labels, "name"), key=named(labels, "id").count)  # as Student ID is
        whole.sort(key=lambda at: (at not in varied, self.numeric[at], "@" in cells[at][0]))
        ids = named(labels, "email") + named(labels, "id")
        ids = [at for at in ids if at in varied or len(set(cells[at])) > 1]
        lasting = [at for at in ids if not self.counts_rows(at)]
        others = set(named(labels, "problem", "skill", "timestamp")) - {0}
        words = [at for at in varied if not (self.numeric[at] or at in others)]
        words = [at for at in words if not is_a_date(cells[at][0])]
        first_is_id = not self.header[0] or self.typical(0) > SMALL_MARK or self.counts_rows(0)
        numbers = [0] * (0 in varied and first_is_id and not (self.numbers(0) % 1).any())
        first, last = named(labels, "first_name")[:1], named(labels, "surname")[:1]
        name = (first or whole[:1]) + (last or whole[:1]) if first or last else whole[:1]
        self.give((name or lasting or words or ids or numbers)[:1], "student", "guessed")
        self.give((name or lasting)[:1], "student", "named")
        self.give(name[1:], "surname", "named")
        apart = [at for at in lasting + whole if at in self.free and not self.counts_rows(at)]
        self.give(apart[:1], "student_id", "named")

    def judge(self, students: Mask, totals: Floats, topics: Sequence[str]) -> None:
        """Give each other column a role, given every column's full marks or NaN, and its topic."""
        self.rows, self.totals, headed = students, totals, self.having("question")
        self.numbered = sum(bool(self.headings[at].number) for at in headed) > 1
        for role, *terms in (("class", "group"), ("timestamp", "sitting"), ("skill",), ("quiz",)):
            found = [at for at in named(self.labels, role, *terms) if at in self.free]
            # Over marks, such a header may name a topic.
            low = [at for at in found if totals[at] > 0 or (not headed and self.typical(at) <= 100)]
            found = [at for at in found if not (at in low and self.numeric[at])]
            self.give(found[:1], role, "named")
        free = [at for at in self.free if self.numeric[at] and self.sheet.mark[students, at].any()]
        for at in free:
            self.give([at], *self._by_header_and_cells(at, headed or free))
        if self.numeric[headed or free].sum() > len(headed) / 2:  # or else they hold responses
            self._find_totals(free, topics)
        if not self.having("question", None):
            self.give(free, None, "guessed", "There are no other marks")

    def _says_total(self, at: int) -> bool:
        text = heading(self.labels[at]).text
        graded = self.totals[at] > 0 and text.lower() in ("grade", "")
        named_so = says(text, "total") or says("".join(words_of(text)[-1:]), "marks")
        return (named_so or graded) and not says(text, "time")

    def _by_header_and_cells(self, at: int, block: list[int]) -> tuple[str | None, Basis, str]:
        name, number, others = self.labels[at], self.numbers(at), [i for i in block if i != at]
        ticks = not (number > 1).any() and not (self.sheet.own_total[self.rows, at] > 1).any()
        beside = self.complete and self.headings[at].number
        if self._says_total(at) and not beside and (self.numbered or self.complete or not ticks):
            return "total", "named", "It is headed as a total"
        if self.complete:
            return "", "layout", "It is not one of the questions"
        if self.totals[at] > 0:
            return "question", "named", "It has full marks"
        measured = (number > 1) & (np.abs(number - number.round(2)) > 1e-8)
        odd = measured | (number < 0) | (number > 1000)
        if self.counts_rows(at) or odd.sum() > 0.2 * len(number):
            return "", "guessed", "Its numbers are not marks"
        if len(words_of(name)) < 4 and says(name, "flag", *("about", "test", "time") * (not ticks)):
            # Y and N beside 1 and 0 are no marks, and nor are numbers above all of the marks.
            rest = self.sheet.text[self.rows][:, [i for i in others if not self._says_total(i)]]
            apart = self.numbered or 2 * np.isin(self.cells(at), rest).sum() < len(self.cells(at))
            return "" if apart else None, "named", _ABOUT
        if self.numbered and not self.headings[at].number:
            return None, "guessed", "It is not numbered as the questions are"
        if self.numbered and number.max(initial=0) > max(self.typical(i) for i in others) + 1:
            return None, "guessed", "Its numbers are higher than the questions'"
        return "question", "guessed", "It holds marks"

    def _find_totals(self, free: list[int], topics: Sequence[str]) -> None:
        """Take out each column that is worked out from others."""
        points, labelled = self.sheet.points[self.rows], self.having("total")
        size = np.nan_to_num(points).sum(axis=0)
        large = np.asarray(((points > 1) | (points % 1 > 0)).any(axis=0))
        tried = [at for at in free if (large[at] or at in labelled) and not self.counts_rows(at)]
        tried = sorted(tried, key=size.__getitem__)[-MOST_TOTALS:]
        # A share may be smaller than the totals that it leaves out, so it is tried again.
        for at in chain(tried, (at for at in tried if self.having("total"))):
            out_of = np.nanmax([self.totals[at], *self.sheet.own_total[self.rows, at], 0]) or np.nan
            enough = 0 if at in labelled else HINT_BITS if self.numbered else PROOF_BITS
            settled = self.roles[at].basis == "proved" and self.roles[at].roles
            for parts, whole in () if settled else self._sums(at, size, topics).items():
                full, any_scale = self.totals[list(parts)], whole and at in labelled
                wrong, bits = misses(points[:, at], out_of, points[:, parts], full, any_scale)
                few = wrong.sum() <= 0.2 * len(wrong) * (at in labelled)
                if at in labelled and (few or at not in self.miscounted):
                    self.miscounted[at] = wrong
                if few and (bits >= enough or abs(self.totals[at] - full.sum()) < 0.02):
                    self._take_as_total(at, parts if whole else ())
                    break
                if few and whole and bits > HINT_BITS * (not self.numbered):
                    self.give([at], None, "named", "It may be the sum of the others")
        others = [at for at in self.having("question", None) if not self.headings[at].number]
        others = others if self.numbered else self.having(None)
        earned = np.nansum(points[:, list(set(self.having("question")) - set(others))], axis=1)
        graded = [at for at in others if follows(points[:, at], earned)]
        self.give(graded, "total", "proved", "It goes by the total, as a rank or a grade does")
        # Beside a total that adds up, another such as a count of errors need not.
        counted = {at: own for at, own in self.miscounted.items() if own.any()}
        self.miscounted = {a: w for a, w in counted.items() if not self.proved or w.mean() <= 0.2}

    def _sums(self, at: int, size: Floats, topics: Sequence[str]) -> dict[tuple[int, ...], bool]:
        """The sets of columns that one may sum up, each with whether that is the whole test."""
        kept = [i for i in self.having("question") if i != at]
        unproved = [i for i in self.having("total") if self.roles[i].basis != "proved"]
        whole = [kept, kept + self.having(None), kept + unproved]
        whole.append([i for i in kept if self.roles[i].basis != "guessed"])
        names = {i: (topics[i] or self.headings[i].text).lower() for i in kept}
        topic = [i for i in kept if names[i] and names[i] in self.labels[at].lower()]
        found: dict[tuple[int, ...], bool] = {}
        for parts in [*whole, topic, *runs_of(size[at], kept, size)]:
            if len(others := set(parts) - {at}) > 1 or others == set(topic) != set():
                found.setdefault(tuple(sorted(others)), parts in whole)
        return found

    def _take_as_total(self, at: int, whole_test: Sequence[int]) -> None:
        """A total of the `whole_test` shows which of the unclear columns are questions."""
        self.give([at], "total", "proved", "It is worked out from the marks")
        if whole_test:
            self.proved, counted = True, set(whole_test) - set(self.having("question"))
            self.give(counted, "question", "proved", "The total counts it")
            self.give(self.having(None), "", "proved", "The total does not count it")


def _goes_on_from(header: str, other: str) -> bool:
    """Whether a header is another with more words before it or after it."""
    if not other or other == header or not (header.startswith(other) or header.endswith(other)):
        return False
    return bool(re.fullmatch(rf"{re.escape(other)}[\W_].+|.+\W\W{re.escape(other)}", header))
