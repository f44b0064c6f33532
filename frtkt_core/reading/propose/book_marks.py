"""What a mark book's cells mean, and what each of its questions is out of."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from frtkt_core.arrays import Floats, Mask
from frtkt_core.errors import Choice, Doubt, NeedsSideTable, counted, quoted
from frtkt_core.reading.apply.book import student_rows
from frtkt_core.reading.apply.role_cells import RIGHT, WRONG
from frtkt_core.reading.cells import marks
from frtkt_core.reading.formats.table import WideCells
from frtkt_core.reading.options import CREDITS, ReadOptions
from frtkt_core.reading.plan import Basis, TablePlan, ValuePlan
from frtkt_core.reading.propose import labels
from frtkt_core.reading.propose.book_totals import CODES
from frtkt_core.reading.propose.guess_roles import is_a_date
from frtkt_core.reading.propose.headings import is_spoken
from frtkt_core.reading.propose.values import is_a_scale

PAIRS = ("+-", "/x", "rw", "rf", "ci", "cx", "ox", "○×", "◯×", "✓•", "✓·")
"""Signs that mean right and wrong only when a book has both, and no others."""
_BLANKS: dict[str, Choice] = {
    "Wrong: only right answers are marked": {"blanks": "wrong"},
    "Right: only wrong answers are marked": {"blanks": "right"},
    "No answer": {"blanks": "skip"},
}


class MarkReader:
    """Fills in a plan's `values`, `numbers` and unstated full marks, and gathers `doubts`.

    The totals of a book that is `proved` add up, so its numbers are marks and not codes.
    """

    def __init__(
        self, cells: WideCells, plan: TablePlan, options: ReadOptions, proved: bool
    ) -> None:
        self.table, self.plan, self.options, self.proved = cells.table, plan, options, proved
        codes, self.texts = cells.block(list(plan.questions))
        self.rows = np.flatnonzero(student_rows(cells, plan))
        self.codes, self.names = codes[self.rows], [marks.value_name(text) for text in self.texts]
        self.counts = Counter[str]()
        for code, count in enumerate(np.bincount(self.codes.ravel()).tolist()):
            self.counts.update({self.names[code]: count} if count else {})
        self.values = {each.text: each for each in plan.values}
        said = options.of_file(self.table.name).correct_value or options.correct_value
        self.right = said or (None if plan.whole else plan.correct_value)
        self.doubts: list[Doubt] = []

    def read(self, lent: set[str]) -> TablePlan:
        """The plan with the meaning of its marks. `lent` are the roles that side tables fill."""
        questions = self.plan.questions.values()
        for text, meaning in self.options.values.items():
            self._mean(marks.value_name(text), CREDITS[meaning], "user")
        if any(each.key for each in questions):
            for word in ("absent", "abs"):
                self._propose(word, None, "named")
        elif not ({"key", "out_of"} & lent and all(q.full_marks is None for q in questions)):
            self._read_words()
            self._read_blanks()
            self._read_numbers()
        values = tuple(
            each for text, each in self.values.items() if text in self.counts or not text
        )
        return replace(
            self.plan, values=values, correct_value=self.right or self.plan.correct_value
        )

    def _mean(self, text: str, credit: float | None, basis: Basis) -> None:
        """Set what a value means. Only the user can replace what the user said."""
        if basis == "user" or text not in self.values or self.values[text].basis != "user":
            self.values[text] = ValuePlan(text, credit, basis)

    def _propose(self, text: str, credit: float | None, basis: Basis) -> None:
        self.values.setdefault(text, ValuePlan(text, credit, basis))

    def _place(self, cells: Mask) -> str:
        row, column = np.argwhere(cells)[0]
        name = quoted([list(self.plan.questions.values())[column].name])
        return f"{self.table.name}, row {self.table.first_row + self.rows[row]}, column {name}"

    def _read_words(self) -> None:
        """Decide what words mean: ticks and the like are results, and a stray word is no answer."""
        signs = {name for name in self.counts if len(name) == 1 and not name.isdigit()} - {"?"}
        pair = next((pair for pair in PAIRS if signs - (set("-") - set(pair)) == set(pair)), "")
        for sign, credit in zip(pair, (1.0, 0.0), strict=False):
            self._propose(sign, credit, "guessed")
        words = [name for name in self.counts if _is_a_word(name)]
        if self.right and (right := marks.value_name(self.right)) in words:
            for word in (each for each in words if each == right or each not in labels.ABSENT):
                self._mean(word, float(word == right), "named")
        self.doubts += islice(self._responses(), 1)
        for word in (each for each in words if each in RIGHT or each in WRONG):
            self._propose(word, float(word in RIGHT), "named")
        unknown = [word for word in words if word not in self.values]
        filled = sum(count for name, count in self.counts.items() if not marks.is_blank(name))
        strange = [word for word in unknown if word not in labels.ABSENT or len(word) == 1]
        dates = [] if "bad-marks" in self.options.accept else [*filter(is_a_date, unknown)]
        if 3 * sum(self.counts[word] for word in strange if word not in dates) > filled:
            self.doubts = self.doubts or [self._which_word(unknown)]
        elif dates and not self.plan.whole:
            self.doubts.append(self._turned_into_dates(dates))
        else:
            for word in unknown:
                self._mean(word, None, "named" if word in labels.ABSENT else "guessed")

    def _turned_into_dates(self, dates: list[str]) -> Doubt:
        text = (
            f"{self._place(np.isin(self.names, dates)[self.codes])}: {quoted(dates[:1])} is a "
            "date. A spreadsheet turns a mark such as 4/20 into one. Type those marks again with "
            "an apostrophe first, or leave them out?"
        )
        return Doubt("marks", text, {"Leave them out": {"accept": ("bad-marks",)}})

    def _which_word(self, words: list[str]) -> Doubt:
        if len(words) > 2:
            raise NeedsSideTable(
                f"{self.table.name} has no results, and no answer key. Its cells are responses, so "
                "add a row named Key, or join a side table of keys."
            )
        text = f"{self.table.name}: the results are {quoted(words)}. Which means correct?"
        choices: dict[str, Choice] = {word: {"correct_value": word} for word in words}
        return Doubt("correct_value", text, choices, file=self.table.name)

    def _responses(self) -> Iterator[Doubt]:
        """Ask whether cells such as Yes or 7, under a written-out question, are responses."""
        told = "mark-book" in self.options.accept or self.plan.values or self.right
        for place, (at, each) in enumerate(() if told else self.plan.questions.items()):
            header = self.plan.header[at]
            spoken = each.name == header and is_spoken(header)
            if each.full_marks or not (spoken or {"t", "f"} & set(self.counts)):
                continue
            cells = {self.names[code] for code in np.unique(self.codes[:, place])} - {""}
            results = sum(name in ("0", "1", *RIGHT, *WRONG) or "/" in name for name in cells)
            said = cells & {"yes", "no", "true", "false"} or 2 * results <= len(cells)
            if cells and ((spoken and said) or cells <= {"t", "f"}):
                text = (
                    f"{self.table.name}: {quoted([header])} holds {quoted(sorted(cells))}. If "
                    "these are responses, add a row named Key, or join a side table of keys. Or "
                    "do they give its marks?"
                )
                yield Doubt(
                    "mark book",
                    text,
                    {"They are marks": {"accept": ("mark-book",)}},
                    side_table_helps=True,
                )

    def _read_blanks(self) -> None:
        """Decide what blanks mean. With only one sign, such as a tick, they must mean something."""
        credits = {text: each.credit for text, each in self.values.items()}
        signs = {n for n in self.counts if n in credits or not marks.is_blank(n)} - {""}
        filled = np.isin(self.names, list(signs))[self.codes]
        blank = ~filled & np.outer(filled.any(axis=1), filled.any(axis=0))
        signs = {name for name in signs if credits.get(name, 1) is not None}
        one_sign = len(signs) == 1 or all(credits.get(name) == 1 for name in signs)
        if said := self.options.blanks:
            self._mean("", CREDITS[said], "user")
        if "" in self.values:
            credit = self.values[""].credit
            for sign in signs if one_sign and credit is not None and blank.any() else ():
                self._mean(sign, float(credit == 0), "named")
        elif one_sign and blank.sum() > 0.05 * filled.size and not self.plan.whole:
            text = (
                f"{self.table.name} has only {quoted(sorted(signs))} and blanks. What is a blank?"
            )
            self.doubts.append(Doubt("blanks", text, _BLANKS, next(iter(_BLANKS))))

    def _read_numbers(self) -> None:
        questions, accept = self.plan.questions, self.options.accept
        stated = np.array([each.full_marks or np.nan for each in questions.values()])
        number = np.array([np.nan if n in self.values else marks.number(n) for n in self.names])
        cells = number[self.codes]
        for value in np.unique(cells[cells < 0]):
            is_a_penalty = (cells[:, stated > 0] == value).any()  # with no total, it is a code
            self._mean(f"{value:.12g}", 0.0 if is_a_penalty else None, "guessed")
        full, basis = self._full_marks(cells, np.isnan(stated))
        columns = list(self.plan.columns)
        for (at, each), total in zip(questions.items(), full, strict=True):
            if each.full_marks is None and total > 0:
                own = replace(each, full_marks=float(total), full_marks_basis=basis)
                columns[at] = replace(columns[at], question=own)
        told = [each for each in ("shares", "capped") if each in accept]
        numbers: Any = next(iter(told), self.plan.numbers)
        asked = [] if numbers else list(self._check_against_full_marks(cells, stated))
        numbers = numbers or (None if asked else "marks")
        self.plan = replace(self.plan, columns=tuple(columns), numbers=numbers)
        self.doubts += asked

    def _full_marks(self, cells: Floats, unstated: Mask) -> tuple[Floats, Basis]:
        """Each question's full marks, for use where none are stated. NaN while in doubt."""
        accept, ones = self.options.accept, np.ones(len(unstated))
        seen = np.unique(cells[:, unstated][cells[:, unstated] >= 0])
        highest = np.nan_to_num(cells).max(axis=0, initial=1)
        if self.right and (right := marks.number(self.right)) > 0:
            for value in () if is_a_scale(seen, right) else seen:
                self._mean(f"{value:.12g}", float(value == right), "named")
            return ones * (right if is_a_scale(seen, right) else 1), "proved"
        if "highest-marks" in accept:
            return highest, "proved"
        if "marks-of-1" in accept or np.isin(seen[seen > 1], CODES).all():
            for value in seen[seen > 1] if unstated.all() else ():
                self._mean(f"{value:.12g}", None, "guessed")
            return ones, "guessed"
        self.doubts.append(self._which_total(unstated & (cells > 1), seen, highest[unstated]))
        return ones * np.nan, "guessed"

    def _check_against_full_marks(self, cells: np.ndarray, full: np.ndarray) -> Iterator[Doubt]:
        accept = self.options.accept
        over = (cells > full + 1e-9) & ~np.isin(cells, CODES)
        if over.any() and "bad-marks" not in accept:
            text = (
                f"{self._place(over)}: {cells[over][0]:g} is above full marks. In all, "
                f"{counted(int(over.sum()), 'cell')} cannot be right. Correct the mark or the "
                "question's full marks, or say how to take it."
            )
            choices: dict[str, Choice] = {
                "Full marks": {"accept": ("capped",)},
                "Slips, to leave out": {"accept": ("bad-marks",)},
            }
            yield Doubt("marks", text, choices)
        high = cells[:, full > 1]
        high = high[~np.isnan(high)]
        if len(high) >= 6 and 0 < high.max() <= 1 and "low-marks" not in accept:
            text = (
                f"{self.table.name}: no mark passes 1, though full marks are higher. A spreadsheet "
                "keeps 80% as 0.8. Are they shares of full marks?"
            )
            choices = {"Shares: 1 is full marks": {"accept": ("shares",)}}
            choices["Marks: 1 is one mark"] = {"accept": ("low-marks",)}
            yield Doubt(
                "shares", text, choices, next(iter(choices)) if (high % 0.5).any() else None
            )

    def _which_total(self, above: Mask, seen: np.ndarray, highest: np.ndarray) -> Doubt:
        shown = [f"{mark:g}" for mark in seen[::-1]]
        choices: dict[str, Choice] = {
            "Each question's highest mark": {"accept": ("highest-marks",)}
        }
        likely = next(iter(choices))
        if len(highest) == len(self.plan.questions):
            one_total = f"{shown[0]} for every question"
            choices[one_total] = {"files": {self.table.name: {"correct_value": shown[0]}}}
            likely = likely if np.ptp(highest) else one_total
            choices["1, and a higher number is a wrong answer"] = {
                "files": {self.table.name: {"correct_value": "1"}}
            }
        choices["1, and a higher number is no answer"] = {"accept": ("marks-of-1",)}
        text = (
            f"{self._place(above)}: the marks are {quoted(shown)}, with no total. What is full "
            "marks? To give each its own, add a row named Out of."
        )
        supported = self.proved or len(seen) == 2
        return Doubt("totals", text, choices, likely if supported else None, guess=likely)


def _is_a_word(name: str) -> bool:
    is_a_number = not np.isnan([marks.number(name), marks.fraction(name)[0]]).all()
    return not (is_a_number or marks.is_blank(name))
