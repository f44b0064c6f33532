"""What a mark book's cells mean, what each question is out of, and who its namesakes are."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import chain, compress, islice
from typing import Any

import numpy as np

from frtkt_core.arrays import Floats, Mask
from frtkt_core.errors import Choice, Doubt, NeedsSideTable, counted, quoted
from frtkt_core.log.names import loosely
from frtkt_core.reading.apply.book import ADD_A_KEY, MarkBook
from frtkt_core.reading.cells import marks
from frtkt_core.reading.cells.dates import is_a_date
from frtkt_core.reading.cells.marks import RIGHT, WRONG
from frtkt_core.reading.edits import Edits, accepting, asking, giving
from frtkt_core.reading.plan import Basis, ValuePlan
from frtkt_core.reading.propose.arithmetic import CODES
from frtkt_core.reading.propose.book_columns import MARK_BOOK
from frtkt_core.reading.propose.book_rows import EDGE_ROWS
from frtkt_core.reading.propose.headings import is_spoken
from frtkt_core.reading.propose.results import is_a_scale
from frtkt_core.reading.vocabulary import UNUSED, only_says, references

PAIRS = ("+-", "/x", "rw", "rf", "ci", "cx", "ox", "○×", "◯×", "✓•", "✓·")
"""Signs that mean right and wrong only when a book has both, and no others."""
_BLANKS = {
    "Wrong: only right answers are marked": {"blanks": "wrong"},
    "Right: only wrong answers are marked": {"blanks": "right"},
    "No answer": {"blanks": "skip"},
}
_WORTH_0 = re.compile(r"([^\s\d]+) ?= ?[^=\d,;]*0(?![\d.,])")


class MarkReader:
    """Fills in a `plan`'s values, numbers and unstated full marks, and gives the `doubts`."""

    def __init__(self, book: MarkBook, edits: Edits, accept: Sequence[str]) -> None:
        self.cells, self.file, self.accept = book.cells, book.cells.table.name, accept
        self.rows, self.codes = np.flatnonzero(book.present), book.codes[book.present]
        self.names = [marks.value_name(text) for text in book.texts]
        self.counts = Counter[str]()
        for code, count in enumerate(np.bincount(self.codes.ravel()).tolist()):
            self.counts.update({self.names[code]: count} if count else {})
        self.values = {marks.value_name(text): each for text, each in edits.values().items()}
        self.right = edits.value("correct_value")
        told: list[Any] = [each for each in ("shares", "capped") if each in accept]
        numbers = told[0] if told else edits.value("numbers")
        self.plan = replace(book.plan, correct_value=self.right, numbers=numbers)

    def doubts(self, lent: Set[str], proved: bool) -> list[Doubt]:
        """Work the marks out. `lent` are the roles that side tables fill.

        The totals of a book that is `proved` add up, so its numbers are marks and not codes.
        """
        questions, found = self.plan.questions.values(), list[Doubt]()
        if any(each.key for each in questions):
            for word in ("absent", "abs"):
                self._mean(word, None, "named")
        elif not ({"key", "out_of"} & lent and all(q.full_marks is None for q in questions)):
            found = [*islice(self._words(), 1), *self._blanks(), *self._numbers(proved)]
        values = [each for text, each in self.values.items() if text in self.counts or not text]
        self.plan = replace(self.plan, values=tuple(sorted(values, key=lambda each: each.text)))
        return [*found, *self._namesakes()]

    def _mean(self, text: str, credit: float | None, basis: Basis) -> None:
        self.values.setdefault(text, ValuePlan(text, credit, basis))

    def _meaning_correct(self, value: str) -> Choice:
        return {"files": {self.file: {"correct_value": value}}}

    def _place(self, cells: Mask) -> str:
        row, column = np.argwhere(cells)[0]
        name = quoted([list(self.plan.questions.values())[column].name])
        return f"{self.file}, row {self.rows[row] + 1}, column {name}"

    def _words(self) -> Iterator[Doubt]:
        """Decide what words mean: ticks and the like are results, and a stray word is no answer."""
        for sign in self._signs_for_0():
            self._mean(sign, 0.0, "named")
        words = [name for name in self.counts if _is_a_word(name)]
        absent = [word for word in words if only_says(word, "absent")]
        if self.right and (right := marks.value_name(self.right)) in words:
            for word in (each for each in words if each == right or each not in absent):
                self._mean(word, float(word == right), "named")
        signs = {name for name in self.counts if len(name) == 1 and not name.isdigit()} - {"?"}
        pair = next((pair for pair in PAIRS if signs - (set("-") - set(pair)) == set(pair)), "")
        for sign, credit in zip(pair, (1.0, 0.0), strict=False):
            self._mean(sign, credit, "guessed")
        for word in (each for each in words if each in RIGHT or each in WRONG):
            self._mean(word, float(word in RIGHT), "named")
        yield from self._responses()
        unknown = [word for word in words if word not in self.values]
        dates = [] if "bad-marks" in self.accept else [*filter(is_a_date, unknown)]
        strange = [w for w in unknown if (w not in absent or len(w) == 1) and w not in dates]
        filled = sum(count for name, count in self.counts.items() if not marks.is_blank(name))
        if 3 * sum(self.counts[word] for word in strange) > filled:
            if len(unknown) > 2:
                cause = f"{self.file} has no results, and no answer key. Its cells are responses"
                raise NeedsSideTable(f"{cause}, so {ADD_A_KEY}")
            text = f"{self.file}: the results are {quoted(unknown)}. Which means correct?"
            yield Doubt("correct_value", text, {own: self._meaning_correct(own) for own in unknown})
        if dates:
            text = f"{self._place(np.isin(self.names, dates)[self.codes])}: {quoted(dates[:1])} is "
            text += "a date. A spreadsheet turns a mark such as 4/20 into one. Type those marks "
            text += "again with an apostrophe first, or leave them out?"
            yield Doubt("marks", text, {"Leave them out": accepting("bad-marks")})
        for word in unknown:
            self._mean(word, None, "named" if word in absent else "guessed")

    def _signs_for_0(self) -> Iterator[str]:
        """What the sheet's own notes say is worth nothing, as in "NR = not attempted (0 marks)"."""
        table = self.cells.table
        rows = [*table.top, *table.sample[:EDGE_ROWS], *table.sample[-EDGE_ROWS:]]
        for cell in (cell for row in rows for cell in row if "=" in cell):
            yield from map(marks.value_name, _WORTH_0.findall(cell))

    def _responses(self) -> Iterator[Doubt]:
        """Ask whether cells such as Yes or 7, under a written-out question, are responses."""
        told = "mark-book" in self.accept or self.right
        for place, (at, each) in enumerate(() if told else self.plan.questions.items()):
            spoken = each.name == self.plan.columns[at].header and is_spoken(each.name)
            if each.full_marks or not (spoken or {"t", "f"} & set(self.counts)):
                continue
            cells = {self.names[code] for code in np.unique(self.codes[:, place])} - {""}
            results = sum(name in ("0", "1", *RIGHT, *WRONG) or "/" in name for name in cells)
            said = cells & {"yes", "no", "true", "false"} or 2 * results <= len(cells)
            if cells and ((spoken and said) or cells <= {"t", "f"}):
                text = f"{self.file}: {quoted([each.name])} holds {quoted(sorted(cells))}. "
                text += f"If these are responses, {ADD_A_KEY} Or do they give its marks?"
                choices = {"They are marks": accepting("mark-book")}
                yield Doubt("mark book", text, choices, side_table_helps=True)

    def _blanks(self) -> Iterator[Doubt]:
        """Decide what blanks mean. With only one sign, such as a tick, they must mean something."""
        credits = {text: each.credit for text, each in self.values.items()}
        signs = {n for n in self.counts if n in credits or not marks.is_blank(n)} - {""}
        is_a_sign = np.isin(self.names, list(signs))
        signs = {name for name in signs if credits.get(name, 1) is not None}
        if not (len(signs) == 1 or all(credits.get(name) == 1 for name in signs)):
            return
        filled = is_a_sign[self.codes]
        blank = ~filled & np.outer(filled.any(axis=1), filled.any(axis=0))
        if "" not in credits and blank.sum() > 0.05 * filled.size:
            text = f"{self.file} has only {quoted(sorted(signs))} and blanks. What is a blank?"
            yield asking("blanks", text, _BLANKS, True)
        for sign in signs if credits.get("") is not None and blank.any() else ():
            if sign not in self.values or self.values[sign].basis != "user":
                self.values[sign] = ValuePlan(sign, float(credits[""] == 0))

    def _numbers(self, proved: bool) -> Iterator[Doubt]:
        """Decide what negative numbers and codes mean, and any full marks that are not stated."""
        questions, columns = self.plan.questions, list(self.plan.columns)
        stated = np.array([each.full_marks or np.nan for each in questions.values()])
        number = np.array([np.nan if n in self.values else marks.number(n) for n in self.names])
        cells, unstated = number[self.codes], np.isnan(stated)
        for value in np.unique(cells[cells < 0]):
            is_a_penalty = (cells[:, stated > 0] == value).any()  # with no total, it is a code
            self._mean(f"{value:.12g}", 0.0 if is_a_penalty else None, "guessed")
        seen = np.unique(cells[:, unstated][cells[:, unstated] >= 0])
        highest, full = np.nan_to_num(cells).max(axis=0, initial=1), np.ones(len(stated))
        basis: Basis = "proved"
        of_one = np.isin(seen[seen > 1], CODES).all() and (unstated.mean() >= 0.5 or not len(seen))
        if self.right and (right := marks.number(self.right)) > 0:
            full *= right if is_a_scale(seen, right) else 1
            for value in () if is_a_scale(seen, right) else seen:
                self._mean(f"{value:.12g}", float(value == right), "named")
        elif "highest-marks" in self.accept:
            full = highest
        elif of_one or "marks-of-1" in self.accept:
            basis = "guessed"
            for value in seen[seen > 1] if unstated.all() else ():
                self._mean(f"{value:.12g}", None, "guessed")
        else:
            full *= np.nan
            yield self._which_total(unstated, cells == seen[-1], seen, highest[unstated], proved)
        for (at, each), total in zip(questions.items(), full.tolist(), strict=True):
            if each.full_marks is None and total > 0:
                own = replace(each, full_marks=total, full_marks_basis=basis)
                own = replace(own, in_file=((each.in_file or [""])[0], total))
                columns[at] = replace(columns[at], question=own)
        asked = [] if self.plan.numbers else list(self._against_full_marks(cells, stated))
        numbers = self.plan.numbers or (None if asked else "marks")
        self.plan = replace(self.plan, columns=tuple(columns), numbers=numbers)
        yield from asked

    def _against_full_marks(self, cells: Floats, full: Floats) -> Iterator[Doubt]:
        over = (cells > full + 1e-9) & ~np.isin(cells, CODES)
        if over.any() and "bad-marks" not in self.accept:
            text = f"{self._place(over)}: {cells[over][0]:g} is above full marks. In all, "
            text += f"{counted(int(over.sum()), 'cell')} cannot be right. Correct the mark or the "
            choices = {"Full marks": accepting("capped")}
            choices["Slips, to leave out"] = accepting("bad-marks")
            yield Doubt("marks", f"{text}question's full marks, or say how to take it.", choices)
        high = cells[:, full > 1][~np.isnan(cells[:, full > 1])]
        if len(high) >= 6 and 0 < high.max() <= 1 and "low-marks" not in self.accept:
            text = f"{self.file}: no mark passes 1, though full marks are higher. A spreadsheet "
            text += "keeps 80% as 0.8. Are they shares of full marks?"
            choices = {"Shares: 1 is full marks": accepting("shares")}
            choices["Marks: 1 is one mark"] = accepting("low-marks")
            yield asking("shares", text, choices, (high % 0.5).any())

    def _which_total(
        self, unstated: Mask, cell: Mask, seen: Floats, highest: Floats, proved: bool
    ) -> Doubt:
        shown = [f"{mark:g}" for mark in seen[::-1]]
        choices = {"Each question's highest mark": accepting("highest-marks")}
        if every := len(highest) == len(self.plan.questions):
            titled = re.findall(r"(?i)out of (\d{1,3})\b", " ".join(chain(*self.cells.table.above)))
            titled = [own for own in titled if len(seen) > 2 and 1 <= int(own) / seen[-1] < 2]
            top = (titled or shown)[0]
            one_total = {f"{top} for every question": self._meaning_correct(top)}
            choices = choices | one_total if np.ptp(highest) and not titled else one_total | choices
            choices["1, and a higher number is a wrong answer"] = self._meaning_correct("1")
        else:
            headers = references(self.plan.header)
            names = [headers[at] for at in compress(self.plan.questions, unstated)]
            choices[f"None: leave out {quoted(names, 3)}"] = giving(UNUSED, *names)
        choices["1, and a higher number is no answer"] = accepting("marks-of-1")
        text = f"{self._place(unstated & cell)}: the marks are {quoted(shown)}, with no total. "
        text += "What is full marks? To give each its own, add a row named Out of, or type it in."
        return asking("totals", text, choices, every and (proved or len(seen) == 2))

    def _namesakes(self) -> Iterator[Doubt]:
        """Ask about a name that recurs with no other id, date or topic: it may be two students."""
        plan, name = self.plan, self.plan.having("student", "surname")
        if plan.layout != MARK_BOOK or not name or {"repeated-names", "namesakes"} & {*self.accept}:
            return
        apart = [*name, *plan.having("timestamp", "skill", "quiz", "student_id", "class")]
        rows = self.rows[np.array([*map(bool, self.names)])[self.codes].any(axis=1)]
        keys, seen = [*map(loosely, self.cells.joined(apart))], dict[str, int]()
        for row in rows.tolist():
            if keys[row] and (first := seen.setdefault(keys[row], row)) != row:
                who = quoted([self.cells.joined(name)[first]])
                text = f"{self.file} has {who} in rows {first + 1} and {row + 1}."
                choices = {"Two students, numbered in this order": accepting("namesakes")}
                choices["One student"] = accepting("repeated-names")
                yield Doubt("names", f"{text} Two students, or one?", choices)
                return


def _is_a_word(name: str) -> bool:
    is_a_number = not np.isnan([marks.number(name), marks.fraction(name)[0]]).all()
    return not (is_a_number or marks.is_blank(name))
