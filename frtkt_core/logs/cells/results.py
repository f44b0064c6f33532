"""Cells to credit between 0 and 1."""

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Mask
from frtkt_core.errors import Question, quoted
from frtkt_core.logs.cells.names import distinct, folded
from frtkt_core.logs.cells.numbers import MISSING, Column, parse

RIGHT = ("true", "t", "yes", "y", "correct", "right", "wahr", "vrai", "verdadero")
WRONG = ("false", "f", "no", "n", "incorrect", "wrong", "hint", "falsch", "faux", "falso")


def credit(column: Column, live: Mask, correct_value: str | None) -> Floats:
    """NaN where there is no result. Only the `live` rows decide how the column is coded."""
    codes, typed = distinct(column.cells)
    texts = folded(typed).str.replace(r"([a-z])\.$", r"\1", regex=True)
    used = (np.bincount(codes[live], minlength=len(texts)) > 0) & ~texts.isin(MISSING).to_numpy()
    values = parse(texts.str.removesuffix("%").str.strip(), column)
    values = np.where(texts.str.endswith("%"), values / 100, values)
    values[texts.isin(RIGHT)] = 1
    values[texts.isin(WRONG)] = 0
    unknown = used & np.isnan(values)
    outside = used & ((values < 0) | (values > 1))
    both_known = (values[used] == 1).any() and (values[used] == 0).any()
    if correct_value is not None:
        given = folded(pd.Series([correct_value.strip()], dtype="str"))
        full = 1.0 if given[0] in RIGHT else parse(given, column)[0]
        right = (texts == given[0]).to_numpy() | (values == full)
        seen = np.unique(values[used & ~unknown])
        if len(seen) > 2 and seen[0] >= 0 and seen[-1] <= full:  # marks out of `full`
            return np.asarray(values / full)[codes]
        if (right & used).any() or not (outside.any() or unknown.any()):
            return np.where(used, right, np.nan)[codes]
    # A stray word in a column that has both right and wrong answers is just no result.
    elif not outside.any() and (both_known or not unknown.any()):
        return values[codes]
    first = int(((outside | unknown)[codes] & live).argmax())
    order = pd.DataFrame({"value": values, "text": typed})[used].sort_values(
        ["value", "text"], ascending=False
    )
    options = order["text"].unique().tolist()
    raise Question(
        f"{column.place(first)}: the results are {quoted(options)}, not 1 and 0. "
        "Which value means correct, or full marks?",
        "--correct-value VALUE",
        {value: {"correct_value": value} for value in options[:200]},
    )
