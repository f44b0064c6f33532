"""What the results of a table with a row an answer mean. Each file has its own way."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Mask
from frtkt_core.errors import Choice, Doubt, quoted
from frtkt_core.reading.apply.role_cells import RIGHT, WRONG, Results
from frtkt_core.reading.layouts import Layout
from frtkt_core.reading.options import CREDITS, ReadOptions
from frtkt_core.reading.plan import Basis, TablePlan, ValuePlan

FEW_ROWS = 30
MOST_LISTED = 12
"""More numbers than this are only shares of full marks, and the plan does not list them."""


def is_a_scale(seen: Floats, full: float) -> bool:
    """Whether these distinct numbers are marks out of `full`, and not codes."""
    return bool(len(seen) > 2 and seen.min() >= 0 and seen.max() <= full)


@dataclass(frozen=True)
class _Reading:
    """Each distinct cell's `credit`, with the full marks and correct value that gave it."""

    credit: Floats
    full_marks: float = 1.0
    correct_value: str | None = None


class ValueFinder:
    """Works out what each value in a column of results means, and gathers `doubts`.

    Only the `live` rows decide. A mask named `used` picks the distinct cells that one file has
    there.
    """

    def __init__(self, results: Results, live: Mask, layout: Layout, options: ReadOptions) -> None:
        self.results, self.live, self.layout, self.options = results, live, layout, options
        self.values = _with_words(results)
        self.anywhere = self._used_in(slice(None))
        self.doubts: list[Doubt] = []

    def plans(self, given: list[TablePlan]) -> list[TablePlan]:
        """Each file's plan with its values and full marks, unless they are in doubt."""
        found: dict[object, TablePlan] = {}
        plans = []
        for plan, (file, rows) in zip(given, self.results.column.row_numbers.spans(), strict=True):
            used = self.anywhere if len(given) == 1 else self._used_in(rows)
            few = rows.stop - rows.start < FEW_ROWS
            own = self.options.of_file(file).correct_value
            key = used.tobytes(), few, own, plan.values, plan.full_marks, plan.correct_value
            if key not in found or found[key].full_marks is None:
                found[key] = self._plan(plan, file, rows, used, few)
            same = found[key]
            plans.append(
                replace(
                    plan,
                    values=same.values,
                    full_marks=same.full_marks,
                    correct_value=same.correct_value,
                )
            )
        return plans

    def _used_in(self, rows: slice) -> Mask:
        codes = self.results.codes[rows][self.live[rows]]
        used = np.bincount(codes, minlength=len(self.values)) > 0
        return np.asarray(used & (self.results.names != ""))

    def _plan(self, given: TablePlan, file: str, rows: slice, used: Mask, few: bool) -> TablePlan:
        options, names = self.options, self.results.names
        said = {text: ValuePlan(text, c, "layout") for text, c in self.layout.credits.items()}
        said |= {each.text: each for each in given.values if each.basis == "user"}
        for text, meaning in options.values.items():
            name = self.results.name_of(text)
            said[name] = ValuePlan(name, CREDITS[meaning], "user")
        own = options.of_file(file).correct_value
        told = own or options.correct_value
        if given.full_marks and told in (None, given.correct_value):
            return replace(given, values=_listed({v.text: v for v in given.values} | said))
        if not told:  # a plan may have been corrected by hand
            said = {each.text: each for each in given.values} | said
        rest = used & ~np.isin(names, list(said))
        own = own or (None if told else self._implied(said, rest))
        general = options.correct_value or given.correct_value
        reading = self._reading(own, general, used if own else rest, few)
        if reading is None:
            self.doubts.append(self._which_is_correct(used, rows, file, general))
            return replace(given, values=_listed(said), full_marks=None)
        if options.blanks and (reading.credit[rest] == 1).all():
            said[""] = ValuePlan("", CREDITS[options.blanks], "user")
        return replace(
            given,
            values=_listed(self._values(reading, rest) | said),
            full_marks=reading.full_marks,
            correct_value=reading.correct_value,
        )

    def _implied(self, said: dict[str, ValuePlan], rest: Mask) -> str | None:
        """The correct value, if the user called one right and the `rest` leave that unclear."""
        right = [name for name, each in said.items() if each.credit == 1 and each.basis == "user"]
        odd = np.isin(self.results.names, right) & self._odd(self.anywhere, False)
        if not self._odd(rest, False).any():
            odd &= ~np.isnan(self.values)  # as 2 is, beside 1
        return str(self.results.names[odd][0]) if odd.any() and not self._has_both(rest) else None

    def _reading(
        self, own: str | None, general: str | None, used: Mask, few: bool
    ) -> _Reading | None:
        """The credit of each cell, or None if the user must be asked.

        `own` is what means correct in this file, and `general` in any where it makes sense.
        """
        if own:
            return self._given_that(own, used)
        if general and self._bears_out(general, used):
            return self._given_that(general, used)
        all_words = np.isin(self.results.names[used], RIGHT + WRONG).all()
        clear = self._has_both(used) or (self.values[used] == 0).all() or all_words
        # A stray word in a column that has both right and wrong answers is just no result.
        if not self._odd(used, self._has_both(self.anywhere)).any() and (clear or not general):
            return _Reading(self.values)
        if general and few and self._bears_out(general, self.anywhere):
            return self._given_that(general, self.anywhere)
        return None

    def _has_both(self, used: Mask) -> bool:
        return bool((self.values[used] == 1).any() and (self.values[used] == 0).any())

    def _odd(self, used: Mask, words_are_blank: bool) -> Mask:
        outside = (self.values < 0) | (self.values > 1)
        return np.asarray(used & (outside if words_are_blank else outside | np.isnan(self.values)))

    def _cells_like(self, value: str) -> tuple[Mask, float]:
        """Which cells are this value, and its number if it has one."""
        own = self.results.of_text(value)
        number = _with_words(own)[0]
        return (self.results.names == own.names[0]) | (self.values == number), number

    def _bears_out(self, value: str, used: Mask) -> bool:
        """Whether `value` can mean correct: it occurs, and no scale of marks runs past it."""
        right, full = self._cells_like(value)
        marks = np.unique(self.values[used & (self.values >= 0)])
        runs_on = (marks > full).any() and (marks < full).sum() > 1
        return bool((right & used).any() and not runs_on)

    def _given_that(self, value: str, used: Mask) -> _Reading:
        """The credit of each cell, if `value` means correct or full marks.

        Among numbers, a word is no result, and nor is a negative code where 0 is wrong.
        """
        (right, full), values = self._cells_like(value), self.values
        if np.isnan(full):
            return _Reading(np.where(used, right, np.nan), 1, value)
        if full > 0 and (values[used] == 0).any():
            values = np.where(values < 0, np.nan, values)
        if is_a_scale(np.unique(values[used & ~np.isnan(values)]), full):
            return _Reading(values / full, float(full), value)
        return _Reading(np.where(np.isnan(values), np.nan, right), 1, value)

    def _values(self, reading: _Reading, used: Mask) -> dict[str, ValuePlan]:
        names, numbers = self.results.names, self.results.numbers
        usual = self.results.shares(reading.full_marks)
        differs = ~np.isclose(reading.credit, usual, equal_nan=True)
        few = (used & ~np.isnan(numbers)).sum() <= MOST_LISTED
        words = np.isnan(numbers) & (np.cumsum(used & np.isnan(numbers)) <= MOST_LISTED)
        found = {}
        for at in np.flatnonzero(used & (differs | words | (few & ~np.isnan(numbers)))):
            credit = None if np.isnan(reading.credit[at]) else float(reading.credit[at])
            basis: Basis = "guessed" if credit is None else "named"
            found[str(names[at])] = ValuePlan(str(names[at]), credit, basis)
        return found

    def _which_is_correct(self, used: Mask, rows: slice, file: str, given: str | None) -> Doubt:
        results = self.results
        odd = self._odd(used, self._has_both(self.anywhere))
        row = rows.start + int((odd[results.codes[rows]] & self.live[rows]).argmax())
        cells = pd.DataFrame({"value": self.values, "text": results.typed})[used]
        first = "last" if cells["value"].max() > 0 else "first"  # a word before what means wrong
        ordered = cells.sort_values(["value", "text"], ascending=False, na_position=first)
        values = ordered["text"].unique().tolist()
        choices: dict[str, Choice] = {value: {"correct_value": value} for value in values[:200]}
        cause = "not 1 and 0"
        if given:
            cause = f"which does not bear out that {quoted([given])} is correct"
            choices.setdefault(given, {"correct_value": given})
        negative = (cells["value"] < 0).any() and (cells["value"] == 0).any()
        return Doubt(
            "correct_value",
            f"{results.column.place(row)}: the results are {quoted(values)}, {cause}. "
            f"{'A negative one will count as no result. ' if negative else ''}"
            "Which value means correct, or full marks?",
            choices,
            values[0]
            if cells["value"][~(negative & (cells["value"] < 0))].nunique() == 2
            else None,
            file=file,
            guess=values[0],
        )


def _with_words(results: Results) -> Floats:
    """Each cell's number, with 1 and 0 for the usual words."""
    words = np.select(
        [np.isin(results.names, RIGHT), np.isin(results.names, WRONG)], [1, 0], np.nan
    )
    return np.where(np.isnan(words), results.numbers, words)


def _listed(values: dict[str, ValuePlan]) -> tuple[ValuePlan, ...]:
    return tuple(sorted(values.values(), key=lambda each: (-(each.credit or 0), each.text)))
