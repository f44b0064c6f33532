"""The columns that a parameter may differ by, and those that it may not."""

import pandas as pd

from frtkt_core.arrays import Ints, Mask
from frtkt_core.bkt.settings import BktSettings
from frtkt_core.errors import quoted, require
from frtkt_core.log import Log
from frtkt_core.log.attributes import OWN_COLUMNS, values_of
from frtkt_core.log.names import bare
from frtkt_core.reading.vocabulary import named

KNOWN_AFTER = ("correct", "response_time", "hints", "attempts")
ENOUGH = 20
"""The answers, or pairs of them, that it takes to say that a column gives the result away."""


def require_usable(log: Log, settings: BktSettings, train: Mask) -> None:
    """Refuse a column that is empty, reveals the result or identifies students."""
    for parameter, column in settings.columns.items():
        codes = values_of(log, column).codes
        known = train & (codes >= 0)
        cannot = f"{parameter.capitalize()} cannot differ by {quoted([column])}"
        require(known.any(), f"{cannot}: it is empty in the training answers. Choose another.")
        if column == "problem":
            continue
        students = _answers(log, codes, known).groupby("value")["student"].nunique()
        require(
            parameter == "learn" or not is_known_after(log, column, train),
            f"{cannot}: that is known only after the answer, so a prediction would see its own "
            "result. Choose a column that is known before, or let learn differ by it.",
        )
        require(
            column in OWN_COLUMNS or (students == 1).mean() <= 0.5,
            f"{cannot}: most of its values belong to one student, so the model would name them "
            "and could not apply to others. Choose a column that students share.",
        )


def is_known_after(log: Log, column: str, rows: Mask) -> bool:
    """Whether a column is known only after the answer, judged by its name and by these rows."""
    answers = _answers(log, values_of(log, column).codes, rows)
    of_students = answers.groupby("student")["value"].nunique().max() == 1
    known_before = column in OWN_COLUMNS or of_students
    filled = answers["value"] >= 0  # a column may be filled only after an error
    ways = (answers[filled], answers.assign(value=filled))
    return _is_named_for_after(log, column) or (not known_before and any(map(_tells_result, ways)))


def _answers(log: Log, values: Ints, rows: Mask) -> pd.DataFrame:
    table = {"value": values, "student": log.student, "item": log.item, "correct": log.correct}
    return pd.DataFrame(table)[rows]


def _is_named_for_after(log: Log, column: str) -> bool:
    roles = (each.columns.get(role, ()) for each in log.audit.inputs for role in KNOWN_AFTER)
    read_as = [bare(name) for names in roles for name in names]
    return bare(column) in read_as or bool(named([column], *KNOWN_AFTER))


def _tells_result(answers: pd.DataFrame) -> bool:
    """Whether a column's values all but decide the result, in either of two ways.

    Some values may occur only with errors and cover many of them, as asking for a hint does. Or two
    answers to a problem seldom differ in result when they share a value, as with the response
    itself.
    """
    by_value, by_item, by_both = (
        answers.groupby(keys)["correct"]
        .agg(right="sum", n="size")
        .astype(float)
        .eval("wrong = n - right")
        for keys in ("value", "item", ["item", "value"])
    )
    hardly_right = by_value["right"] <= 0.01 * by_value["n"]
    only_errors = by_value["wrong"][hardly_right & (by_value["n"] >= ENOUGH)]
    usual = by_item.eval("right * wrong / (n * (n - 1))")
    expected = by_both.eval("n * (n - 1)").mul(usual, level="item").sum()
    differing = by_both.eval("right * wrong").sum()
    some_right = by_value["right"].any()
    marks_errors = some_right and only_errors.sum() > 0.1 * by_value["wrong"].sum()
    return bool(marks_errors or (expected >= ENOUGH and differing < 0.4 * expected))
