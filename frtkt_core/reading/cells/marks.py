"""Parsing one cell of a mark book as a number, or as a fraction of its own total."""

import re
import unicodedata

import numpy as np

from frtkt_core.reading.cells.numbers import MISSING

RIGHT = ("true", "t", "yes", "y", "correct", "right", "wahr", "vrai", "verdadero", *"✓✔✅☑√")
WRONG = (*"false f no n incorrect wrong hint falsch faux falso".split(), *"✗✘❌✕✖×x")  # noqa: SIM905
_BLANK = frozenset((*MISSING, "–", "—", "--"))
_NUMBER = re.compile(r"[-+]?(\d{1,9}(\.\d*)?|\.\d+)(e[-+]?\d\d?)?")
_FRACTION = re.compile(r"(\d+(?:\.\d+)?) ?(?:/ ?([1-9]\d*(?:\.\d+)?)|%)")
_REMARK = re.compile(r"(?<=\d)(\*+| \([^\d()]{3,}\))$")
_WITH_A_PART = re.compile(r"(\d*) ?([¼-¾⅐-⅞])")


def tidied(cell: str) -> str:
    """A cell in lower case and plain characters, with ½ as 0.5, and no star or remark after a mark.

    The apostrophe that stops a spreadsheet from taking -1 or +1 for a formula is dropped.
    """
    if not cell.isascii():
        if found := _WITH_A_PART.fullmatch(cell.strip()):
            return f"{int(found[1] or 0) + unicodedata.numeric(found[2]):g}"
        cell = unicodedata.normalize("NFKC", cell).replace("\ufe0f", "").replace("−", "-")
    cell = _REMARK.sub("", cell.strip().lower())
    return cell[1:] if cell.startswith(("'-", "'+")) else cell


def is_blank(cell: str) -> bool:
    """Whether a cell is empty, or holds only a dash, NA or the like."""
    return tidied(cell) in _BLANK


def number(cell: str) -> float:
    """A cell's number, with a decimal point or comma, or NaN if it is not one."""
    text = tidied(cell).replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) else np.nan


def fraction(cell: str) -> tuple[float, float]:
    """The mark and its total, from a cell such as 3/5 or 60%."""
    found = _FRACTION.fullmatch(tidied(cell).replace(",", "."))
    return (float(found[1]), float(found[2] or 100)) if found else (np.nan, np.nan)


def value_name(cell: str) -> str:
    """A result as a plan names it: 2.0 is 2, and Yes is yes."""
    value = number(cell)
    return tidied(cell) if np.isnan(value) else f"{value:z.12g}"
