"""Doubts about response times and dates."""

from collections.abc import Iterator

import numpy as np

from frtkt_core.errors import Choice, Doubt, quoted
from frtkt_core.reading.apply import Draft
from frtkt_core.reading.apply.ordering import DoubtfulDates
from frtkt_core.reading.apply.timing import Unit
from frtkt_core.reading.cells.numbers import NAMES
from frtkt_core.reading.propose.units import LONGEST_MEDIAN

FAR_APART = 30
HOUR = 3600
_ORDERS: dict[str, tuple[str, Choice]] = {
    "day": ("Day first (31/12)", {"day_first": True}),
    "month": ("Month first (12/31)", {"day_first": False}),
    "year": ("Year first (26/12/31)", {"year_first": True}),
}


def times_are_too_long(draft: Draft) -> Iterator[Doubt]:
    """Ask for the unit when a file's times are too long to be seconds.

    Some exports put milliseconds under a header that says seconds.
    """
    for file, column, unit in _units(draft):
        longest = {"none": LONGEST_MEDIAN, "file": HOUR}.get(unit.source, np.inf)
        if unit.name == "s" and unit.median > longest:
            yield _which_unit(file, column, unit, "which is long for seconds")


def times_are_too_short(draft: Draft) -> Iterator[Doubt]:
    """Ask for the unit when a file's times are too short to be milliseconds.

    A copy of a vendor's file may have been converted to seconds under the same header.
    """
    for file, column, unit in _units(draft):
        if unit.source == "file" and unit.name == "ms" and unit.median < 100:
            yield _which_unit(file, column, unit, "which is short for milliseconds")


def units_disagree(drafts: list[Draft]) -> Iterator[Doubt]:
    """Ask for a file's unit when the one given for all puts its times far from the others'.

    The test log's files are compared too.
    """
    units = [each for draft in drafts for each in _units(draft) if each[2].median > 0]
    medians = np.array([unit.median_seconds for _, _, unit in units])
    usual = medians[(medians >= 1) & (medians <= LONGEST_MEDIAN)]
    for file, column, unit in units if len(usual) else ():
        far = not 1 / FAR_APART < unit.median_seconds / np.median(usual) < FAR_APART
        if unit.source == "general" and far and not 1 <= unit.median_seconds <= LONGEST_MEDIAN:
            yield _which_unit(
                file, column, unit, f"which in {NAMES[unit.name]} is far from the other files'"
            )


def dates_read_two_ways(draft: Draft) -> Iterator[Doubt]:
    """Ask how to read dates such as 01/02/03, when the order of the answers depends on it."""
    if draft.dates and draft.dates.change_the_order:
        yield which_date_order(draft.dates, "and the order of the answers depends on it")


def which_date_order(dates: DoubtfulDates, why: str) -> Doubt:
    """The question of which part of a date comes first. `why` says why it matters."""
    return Doubt(
        "date order",
        f"Dates such as {quoted([dates.example])} can be read more than one way, {why}. "
        "Which part comes first?",
        dict(choice for order, choice in _ORDERS.items() if order in dates.orders),
        _ORDERS[dates.orders[0]][0],
    )


def _units(draft: Draft) -> Iterator[tuple[str, str, Unit]]:
    for file in draft.files:
        for each, unit in zip(file.inputs, file.units, strict=False):
            yield (
                each.name,
                (each.columns.get("response_time") or each.columns["prior_time"])[0],
                unit,
            )


def _which_unit(file: str, column: str, unit: Unit, why: str) -> Doubt:
    median = f"the median of {quoted([column])} is {unit.median:,.10g}"
    return Doubt(
        "time_unit",
        f"{file}: {median}, {why}. What is its unit?",
        {label.capitalize(): {"time_unit": name} for name, label in NAMES.items()},
        NAMES["ms" if unit.median > 1000 else "s"].capitalize(),
        file=file,
    )
