"""Turning cells into names, and comparing, joining and shortening names.

The work is done once for each distinct value.
"""

import math
import re
import unicodedata
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from os.path import commonprefix

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from frtkt_core.arrays import Ints
from frtkt_core.errors import InputError, quoted

JOINT = " + "
IN_SKILL = " / "
PARTS = "~~"
MOST_PIECES = 30
SUFFIXES = "csv|tsv|txt|tab|gz|xls[xm]?|ods|parquet|jsonl|ndjson|dta"
"""A pattern for the endings of the files that hold tables."""
_UNSEEN, _NO_NAME = "\0\ufeff\u200b", ("", ".")
_EMPTY = pa.array([""], pa.large_string())
_TAGS = re.compile(r"\[? *(-?[0-9]+(\.0)?( *[;| ] *-?[0-9]+)* *;?)? *\]?|\[[-0-9, ]*\]")
_TYPESET = str.maketrans("’–", "'-")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_SURROGATE = re.compile("[\ud800-\udfff]")


def distinct(column: pa.ChunkedArray) -> tuple[Ints, pd.Series]:
    """Each cell's index into the column's distinct texts, and those texts, trimmed.

    A null is the empty text.
    """
    if pa.types.is_floating(column.type):
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
        if pc.all(whole).as_py():  # pandas turns whole-number ids into floats if one is missing
            column = column.cast(pa.int64())
    if not pa.types.is_dictionary(column.type):
        column = column.dictionary_encode()
    encoded = column.combine_chunks()
    texts = encoded.dictionary
    texts = pc.utf8_trim_whitespace(pc.utf8_trim(texts.cast(pa.large_string()), _UNSEEN))
    texts = pa.concat_arrays([texts.fill_null(_EMPTY[0]), _EMPTY])
    codes = encoded.indices.cast(pa.int32()).fill_null(len(texts) - 1).to_numpy()
    return codes, pd.Series(texts, dtype="str")


def folded(texts: pd.Series) -> pd.Series:
    """The texts in lower case, with full-width digits and no-break spaces made ordinary."""
    return pd.Series(pc.utf8_normalize(pa.array(texts), "NFKC"), dtype="str").str.lower()


def names(column: pa.ChunkedArray) -> pd.Categorical:
    """A column's cells as names.

    Ids stay text: `007` is not `7`, and `NA` is a name. Only an empty cell or `.` is missing.
    """
    codes, texts = distinct(column)
    texts = pc.utf8_normalize(pa.array(texts), "NFC")
    texts = pc.if_else(pc.is_in(texts, pa.array(_NO_NAME, texts.type)), None, texts)
    return _coded(codes, pd.Series(texts, dtype="str"))


def one_name(value: object) -> str | None:
    """A single value as a name, or None if it is missing, by the rules of `names`."""
    if not isinstance(value, str) and (
        value.is_nan() if isinstance(value, Decimal) else pd.isna(value) is True
    ):
        return None
    text = unicodedata.normalize("NFC", as_text(value).strip(_UNSEEN).strip())
    return None if text in _NO_NAME else text


def as_text(cell: object) -> str:
    """Any Python value as the text of a cell.

    A whole number is its digits, whatever its type. A list of skills becomes one cell, as DataShop
    writes it. A database's raw id is a UUID.
    """
    if isinstance(cell, str):
        if not cell.isascii() and _SURROGATE.search(cell):
            raise InputError(
                f"{quoted([cell.encode(errors='replace').decode()])} has a broken character (a "
                "lone surrogate), which no file can hold. Decode it with its own encoding."
            )
        return cell
    if isinstance(cell, float | np.floating):
        return str(int(cell) if cell.is_integer() and math.isfinite(cell) else cell)
    if isinstance(cell, Decimal) and cell.is_finite() and math.isfinite(cell):  # not 1e999999
        return str(int(cell) if cell == int(cell) else cell)
    if isinstance(cell, bytes):
        text = cell.decode(errors="backslashreplace")
        raw = len(cell) == 16 and (text.encode() != cell or not text.isprintable())
        return str(uuid.UUID(bytes=cell)) if raw else text
    if pd.api.types.is_list_like(cell) and not isinstance(cell, dict):
        return PARTS.join(map(as_text, cell))  # type: ignore[call-overload]
    try:
        text = str(cell)
    except ValueError as error:  # as for a number of thousands of digits
        raise InputError("A value is too long to write out. Give it as text.") from error
    return as_text(text)


def renamed(values: pd.Categorical, rename: Callable[[str], str | None]) -> pd.Categorical:
    """The values with `rename` applied to each name.

    Unlike `rename_categories`, two names may become one, and a name may become missing.
    """
    texts = [rename(name) for name in values.categories.tolist()]
    return _coded(values.codes, pd.Series([*texts, None], dtype="str"))


def joined(columns: Sequence[pd.Categorical], separator: str) -> pd.Categorical:
    """Each row's names from several columns joined into one, with missing ones left out."""
    result = columns[0]
    for column in columns[1:]:
        width = len(column.categories) + 1
        codes, pairs = pd.factorize((result.codes.astype(np.int64) + 1) * width + column.codes + 1)
        left, right = [None, *result.categories], [None, *column.categories]
        texts = [
            separator.join(filter(None, (left[pair // width], right[pair % width]))) or None
            for pair in pairs.tolist()
        ]
        result = _coded(codes, pd.Series(texts, dtype="str"))
    return result


def first_present(columns: Sequence[pd.Categorical]) -> pd.Categorical:
    """Each row's name from the first of these columns that has one."""
    result = columns[0]
    for column in columns[1:]:
        shifted = column.codes.astype(np.int32) + len(result.categories)
        codes = np.where(column.codes < 0, -1, shifted)
        texts = pd.Series([*result.categories, *column.categories, None], dtype="str")
        result = _coded(np.where(result.codes >= 0, result.codes, codes), texts)
    return result


def skill_parts(name: str) -> list[str]:
    """The skills in a cell that separates them with `~~`, without those that mean no skill."""
    parts = (part.strip() for part in name.split(PARTS))
    return [part for part in parts if part.casefold() not in ("", ".", "noskill")]


def single_skills_of(name: str, is_skill: Callable[[str], object]) -> tuple[str, ...]:
    """The single skills that a cell names.

    `Area + perimeter` may be one topic, so it is split at a plus only if a part is a skill by
    itself.
    """
    parts, pieces = skill_parts(name) or [name], name.split(JOINT)
    if len(parts) == 1 and 1 < len(pieces) <= MOST_PIECES:
        found, start = [], 0
        while start < len(pieces):  # the longest known run first, as a skill may have a plus too
            runs = (JOINT.join(pieces[start:end]) for end in range(len(pieces), start, -1))
            known = (run for run in runs if run != name and is_skill(run))
            found.append(next(known, pieces[start]))
            start += found[-1].count(JOINT) + 1
        parts = [each.strip() for each in found] if any(map(is_skill, found)) else parts
    return tuple(sorted(set(parts)))


def shortened(name: str, most: int) -> str:
    """A name cut to `most` characters in the middle, since names often differ only at one end."""
    half = most // 2
    return name if len(name) <= most else f"{name[:half]}…{name[1 - half :]}"


def without_suffixes(file: str) -> str:
    """A file's name as a person would say it."""
    return re.sub(rf"(?i)(\.({SUFFIXES}))+\b", "", file) or file


def told_apart(names: Sequence[str], most: int) -> list[str]:
    """Each name cut to about `most` characters, so as to show where it differs from the rest."""
    order = ["", *sorted(set(names)), ""]
    short = {}
    for before, name, after in zip(order, order[1:], order[2:], strict=False):
        alike = max(len(commonprefix([name, other])) for other in (before, after))  # noqa: RUF071
        if len(name) <= most or alike < most - 8:
            short[name] = name if len(name) <= most else f"{name[: most - 1]}…"
        else:
            head, start = most // 3, min(alike - 8, len(name) - most + most // 3)
            end = start + most - head
            short[name] = f"{name[:head]}…{name[start:end]}{'…' * (end < len(name))}"
    counts = Counter(short.values())
    return [short[name] if counts[short[name]] == 1 else name for name in names]


def tag_lists(skills: pd.Categorical) -> pd.Categorical:
    """The skills read as lists of numeric tags, if every one is a number or a list of them.

    Then 7;9 is two skills and -1 is none.
    """
    all_tags = skills.categories.str.fullmatch(_TAGS.pattern).all()
    return renamed(skills, tags_of) if all_tags else skills


def tags_of(name: str) -> str | None:
    """A list of numbers as a joint skill. Any other name stays as it is."""
    if not _TAGS.fullmatch(name):
        return name
    found = re.findall(r"-?[0-9]+(?:\.0)?", name)
    return PARTS.join(tag for tag in found if float(tag) != -1) or None


def untypeset(name: str) -> str:
    """A name with single spaces, and plain apostrophes and dashes for a word processor's."""
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name).translate(_TYPESET)
    return " ".join(name.split())


def loosely(name: str) -> str:
    """A name in a form that ignores case, extra spaces and typeset punctuation."""
    return untypeset(name).casefold()


def bare(header: str) -> str:
    """A header without its case, spacing and punctuation."""
    if header.isascii() and header.isalnum():
        return header.lower()
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKC", header).casefold())


def as_response(text: str) -> str:
    """A response in the form that is compared with an answer key: 0.50 is .5, and b is B."""
    text = loosely(text)
    return repr(float(text)) if re.fullmatch(r"[-+]?(\d{1,15}\.?\d*|\.\d+)", text) else text


def _coded(codes: Ints, texts: pd.Series) -> pd.Categorical:
    recoded, categories = pd.factorize(texts)
    return pd.Categorical.from_codes(recoded.astype(np.int32)[codes], categories, validate=False)
