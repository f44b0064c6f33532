"""Parsing columns of numbers and durations, whichever way they were typed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from frtkt_core.arrays import Floats, Mask
from frtkt_core.errors import Doubt, Question, quoted
from frtkt_core.log.audit import TimeUnit
from frtkt_core.log.names import distinct, folded
from frtkt_core.log.row_numbers import RowNumbers
from frtkt_core.reading.vocabulary import SECONDS_IN, UNIT

MISSING = ("", ".", "-", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "nat", "\\n")
NUMBER = r"[-+]?[0-9]+([.,][0-9]+)?"
CLOCK = r"(0 days )?([0-9]{1,3}:){1,2}[0-5][0-9]([.,][0-9]+)?"
_POINT = r"[-+]?(([0-9]+|[1-9][0-9]{0,2}([, '][0-9]{3})+)(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?"
_COMMA = r"[-+]?(([0-9]+|[1-9][0-9]{0,2}([. '][0-9]{3})+)(,[0-9]*)?|,[0-9]+)(e[-+]?[0-9]+)?"


@dataclass(frozen=True)
class Column:
    """A column's cells, with their place for messages and clues to their decimal mark."""

    cells: pa.ChunkedArray
    header: str
    row_numbers: RowNumbers
    semicolons: bool = False
    decimal: str | None = None

    def place(self, index: int) -> str:
        return self.row_numbers.name(index, self.header)

    @property
    def numeric(self) -> bool:
        return bool(pa.types.is_integer(self.cells.type) or pa.types.is_floating(self.cells.type))


def unusable(role: str, text: str) -> Question:
    """The question whether to do without a role's column, whose cells cannot be used."""
    return Question(Doubt(role, text, {"Leave the column unused": {"columns": {role: ()}}}))


def numbers(column: Column) -> tuple[Floats, Mask]:
    """Each cell's number, or NaN; and which cells held something that is not a number."""
    if column.numeric:
        values = column.cells.cast(pa.float64(), safe=False).to_numpy()
        return np.where(np.isinf(values), np.nan, values), np.isinf(values)
    codes, texts = distinct(column.cells)
    texts = folded(texts)
    values = parse(texts, column)
    return values[codes], (np.isnan(values) & ~texts.isin(MISSING).to_numpy())[codes]


def durations(column: Column) -> tuple[Floats, Mask, Mask]:
    """Each cell's duration, which cells are unreadable, and which are in seconds already.

    A clock reading, or a number with its unit, is converted to seconds.
    """
    if pa.types.is_duration(column.cells.type):
        seconds = column.cells.to_pandas().dt.total_seconds().to_numpy()
        return seconds, np.zeros(len(seconds), bool), np.ones(len(seconds), bool)
    if column.numeric:
        return *numbers(column), np.zeros(len(column.cells), bool)
    codes, texts = distinct(column.cells)
    texts = folded(texts)
    unit = np.ones(len(texts))
    named = texts.str.contains(f"[0-9] ?(?:{UNIT})$").to_numpy()
    if named.any():
        unit[named] = texts[named].str.extract(f"({UNIT})$")[0].map(SECONDS_IN)
        texts = texts.mask(named, texts.str.replace(f" ?({UNIT})$", "", regex=True))
    with np.errstate(over="ignore"):
        values = parse(texts, column) * unit
    clock = texts.str.fullmatch(CLOCK).to_numpy()
    clocks = texts[clock].str.replace(",", ".").str.removeprefix("0 days ").str.split(":")
    values[clock] = [sum(float(part) * 60**i for i, part in enumerate(own[::-1])) for own in clocks]
    unreadable = np.isnan(values) & ~texts.isin(MISSING).to_numpy()
    return values[codes], unreadable[codes], (named | clock)[codes]


def parse(texts: pd.Series, column: Column) -> Floats:
    """Parse `folded` texts as numbers. One such as 1,234 is read as the rest of its column is."""
    point = _floats(texts, _POINT, "[, ']")
    if not (column.semicolons or column.decimal == "comma" or texts.str.contains(",").any()):
        return point
    comma = _floats(texts, _COMMA, "[. ']")
    only_point, only_comma = np.isnan(comma) & ~np.isnan(point), np.isnan(point) & ~np.isnan(comma)
    doubtful = ~np.isnan(point) & ~np.isnan(comma) & (point != comma)
    mark = column.decimal
    if only_point.any() != only_comma.any():
        mark = "point" if only_point.any() else "comma"
    if mark is None and doubtful.any():
        first = int(doubtful.argmax())
        row = int((distinct(column.cells)[0] == first).argmax())
        labels = f"{point[first]:g} (decimal point)", f"{comma[first]:g} (decimal comma)"
        either = f"{point[first]:g} or {comma[first]:g}"
        text = f"{column.place(row)}: is {quoted([texts[first]])} {either}?"
        choices = {labels[0]: {"decimal": "point"}, labels[1]: {"decimal": "comma"}}
        raise Question(Doubt("decimal", text, choices, labels[column.semicolons]))
    return np.where(only_comma | (doubtful & (mark == "comma")), comma, point)


def _floats(texts: pd.Series, grammar: str, grouping: str) -> Floats:
    cells = pa.array(texts.where(texts.str.fullmatch(grammar)))
    bare = pc.replace_substring(pc.replace_substring_regex(cells, f"{grouping}|^\\+", ""), ",", ".")
    values = bare.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isinf(values), np.nan, values)


def answer_ids(column: Column) -> pd.Series:
    """A column of ids as exact whole numbers, as other numbers, or else as text.

    Text gives the answers no order.
    """
    nullable = {pa.int64(): pd.Int64Dtype()}.get
    if pa.types.is_integer(column.cells.type):
        return column.cells.cast(pa.int64(), safe=False).to_pandas(types_mapper=nullable)
    codes, texts = distinct(column.cells)
    texts = texts.mask(texts.str.lower().isin(MISSING))
    if texts.dropna().str.fullmatch(r"-?[0-9]{1,18}(\.0+)?").all():
        whole = pc.replace_substring_regex(pa.array(texts), r"\.0+$", "").cast(pa.int64())
        texts = whole.to_pandas(types_mapper=nullable)
    elif texts.dropna().str.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,6})?").all():
        texts = texts.astype("Float64")
    return texts.take(codes).reset_index(drop=True)


NAMES: dict[TimeUnit, str] = {"s": "seconds", "ms": "milliseconds", "min": "minutes"}
