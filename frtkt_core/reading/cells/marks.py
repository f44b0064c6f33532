"""Parsing one cell of a mark book as a number, or as a fraction of its own total."""

import re
import unicodedata

import numpy as np

from frtkt_core.reading.cells.numbers import MISSING

RIGHT = ("true", "t", "yes", "y", "correct", "right", "wahr", "vrai", "verdadero", *"✓✔✅☑√")
WRONG = (*"false f no n incorrect wrong hint falsch faux falso".split(), *"✗✘❌✕✖×x")  # noqa: SIM905
_BLANK = frozenset((*MISSING, "–", "—", "--"))
_REMARK = r"(?P<remark>\*+| \([^\d()]{3,}\))?"
_NUMBER = re.compile(rf"([-+]?(?:\d{{1,9}}(?:\.\d*)?|\.\d+)(?:e[-+]?\d\d?)?){_REMARK}")
_FRACTION = re.compile(r"(\d+(?:\.\d+)?) ?(?:/ ?([1-9]\d*(?:\.\d+)?)|%)" + _REMARK)
_WITH_A_PART = re.compile(r"(\d*) ?([¼-¾⅐-⅞])")


def tidied(cell: str) -> str:
    """A cell in lower case and plain characters, with ½ as 0.5.

    The apostrophe that stops a spreadsheet from taking -1 or +1 for a formula is dropped.
    """
    if not cell.isascii():
        if found := _WITH_A_PART.fullmatch(cell.strip()):
            return f"{int(found[1] or 0) + unicodedata.numeric(found[2]):g}"
        cell = unicodedata.normalize("NFKC", cell).replace("\ufe0f", "").replace("−", "-")
    cell = cell.strip().lower()
    return cell[1:] if cell.startswith(("'-", "'+")) else cell


def is_blank(cell: str) -> bool:
    """Whether a cell is empty, or holds only a dash, NA or the like."""
    return tidied(cell) in _BLANK


def number(cell: str) -> float:
    """A cell's number, or NaN. It may have a decimal comma, and a star or a remark after it."""
    found = _NUMBER.fullmatch(tidied(cell).replace(",", "."))
    return float(found[1]) if found else np.nan


def fraction(cell: str) -> tuple[float, float]:
    """The mark and its total, from a cell such as 3/5 or 60%."""
    found = _FRACTION.fullmatch(tidied(cell).replace(",", "."))
    return (float(found[1]), float(found[2] or 100)) if found else (np.nan, np.nan)


def value_name(cell: str) -> str:
    """A result as a plan names it: 2.0 is 2, and Yes is yes."""
    found = _NUMBER.fullmatch(tidied(cell).replace(",", "."))
    return f"{float(found[1]):z.12g}" if found and not found["remark"] else tidied(cell)
