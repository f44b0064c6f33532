"""Which rows are attempts at a question, with each one's result, hints and attempts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Mask
from frtkt_core.log.audit import Adjustment, Fate
from frtkt_core.log.log import COUNTS
from frtkt_core.log.names import as_response, distinct
from frtkt_core.reading.apply.role_cells import RoleCells, first_number
from frtkt_core.reading.cells.numbers import MISSING, Column, numbers
from frtkt_core.reading.plan import TablePlan
from frtkt_core.reading.vocabulary import positions


def counts(cells: RoleCells, declined: Sequence[str]) -> dict[str, np.ndarray]:
    """Each row's hints, attempts, attempt number and prediction, where the table has them."""
    roles = (*COUNTS, "prediction", "attempt_number")
    found = {role: _numbers(cells, role) for role in roles if cells.has(role)}
    if cells.has("corrects") and cells.has("attempts"):
        found["attempts"] = found["attempts"] + _numbers(cells, "corrects")
    if cells.has("attempt_number"):
        hint = _holds(cells.of("correct")[0], "hint").astype(np.float32)
        found["attempts"] = 1 - hint
        if "hints" not in found and "hints" not in declined:
            found |= {"hints": hint, "hint_row": hint}
    return found


def exclude_other_events(cells: RoleCells, frame: dict[str, np.ndarray]) -> None:
    """Exclude scaffolding, and rows that the layout says are not attempts at a question."""
    if cells.has("attempt_number"):
        cells.exclude(np.isnan(frame["attempt_number"]), Fate.NOT_AN_ATTEMPT)
    if cells.has("original") and not cells.plan.keep_scaffolding:
        cells.exclude(_numbers(cells, "original") == 0, Fate.SCAFFOLDING)
    for name, pattern, fate in cells.layout.not_answers:
        for at in cells.mapping.used.intersection(positions(name, cells.stack.header)[:1]):
            cells.exclude(_holds(cells.at(at), pattern), fate)


def results(
    cells: RoleCells, plans: Sequence[TablePlan], attempts: Floats | None
) -> dict[str, np.ndarray]:
    """Each row's `correct`, as 1, 0 or -1 for none, and its `points` and `max_points` if known."""
    totals = numbers(cells.of("max_points")[0])[0] if cells.has("max_points") else None
    if cells.has("key"):
        score = _against_the_key(cells)
    elif cells.has("out_of"):
        (marks, _), (totals, _) = (numbers(cells.of(role)[0]) for role in ("correct", "out_of"))
        usable = (totals > 0) & (marks <= totals)
        score = np.divide(marks, totals, np.full(cells.size, np.nan), where=usable)
    else:
        credits = [each.credit(plans) for each in cells.results]
        credits = credits or [numbers(cells.of("correct")[0])[0]]
        score, _ = first_number([(values, np.isnan(values)) for values in credits])
    if attempts is not None and "last-attempt" in cells.plan.accept:
        score = np.where(attempts > 1, score * 0, score)
    right, partial = score >= cells.plan.credit_threshold, (score > 0) & (score < 1)
    cells.adjust(partial & right, Adjustment.PARTIAL_RIGHT)
    cells.adjust(partial & ~right, Adjustment.PARTIAL_WRONG)
    found: dict[str, np.ndarray] = {"correct": np.where(np.isnan(score), -1, right).astype(np.int8)}
    if totals is not None and not cells.has("key"):
        points = numbers(cells.of("points")[0])[0] if cells.has("points") else score * totals
        found |= {"points": points.round(6), "max_points": totals}
    return found


def _against_the_key(cells: RoleCells) -> Floats:
    given, responses = distinct(cells.of("correct")[0].cells)
    wanted, keys = distinct(cells.of("key")[0].cells)
    texts = pd.concat([responses, keys]).map(as_response)
    # A word such as "None" may be a real answer, so it is a blank only if no key has it.
    blank = texts.isin(set(MISSING) - set(texts[len(responses) :]) | {"", "na", "nan"})
    codes, _ = pd.factorize(texts.mask(blank))
    response, key = codes[given], codes[len(responses) + wanted]
    known = (key >= 0) & ((response >= 0) | cells.layout.blank_is_wrong)
    return np.where(known, response == key, np.nan)


def _holds(column: Column, pattern: str) -> Mask:
    codes, texts = distinct(column.cells)
    return np.asarray(texts.str.lower().str.removesuffix(".0").str.fullmatch(pattern))[codes]


def _numbers(cells: RoleCells, role: str) -> Floats:
    values, unreadable = first_number([numbers(column) for column in cells.of(role)])
    unusable = (values < 0) | (values > 1e9)
    cells.adjust(unreadable | unusable, Adjustment.UNREADABLE_NUMBER)
    return np.where(unusable, np.nan, values).astype(float if role == "prediction" else np.float32)
