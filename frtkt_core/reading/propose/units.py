"""The unit of each file's response times."""

import numpy as np

from frtkt_core.arrays import Floats
from frtkt_core.log.audit import TimeUnit
from frtkt_core.log.names import bare
from frtkt_core.reading.apply.role_cells import RoleCells
from frtkt_core.reading.apply.timing import Unit
from frtkt_core.reading.cells.numbers import SECONDS
from frtkt_core.reading.options import ReadOptions
from frtkt_core.reading.plan import TablePlan
from frtkt_core.reading.vocabulary import SECONDS_IN, unit_of

SHORTEST_MEDIAN, LONGEST_MEDIAN = 0.25, 600


def units_of(cells: RoleCells, given: list[TablePlan]) -> list[Unit]:
    """The unit of each file's response times, or an empty list if there are no times.

    A file names its unit in the header, in a row of units below it, or by its layout.
    """
    if not cells.durations:
        return []
    (column, values, _, in_seconds), layout = cells.durations[0], cells.layout
    counted = (values > 0) & ~in_seconds & cells.live
    declared = map(bare, [*layout.headers("response_time"), *layout.headers("prior_time")])
    usual = SECONDS[layout.time_unit] if layout.known and bare(column.header) in declared else None
    units = []
    for plan, (file, rows) in zip(given, cells.row_numbers.spans(), strict=True):
        header = next((plan.header[at] for at in plan.having("time")), column.header)
        below = bare(str(column.cells[rows.start])) if rows.stop > rows.start else ""
        named = unit_of(header) or SECONDS_IN.get(below) or usual
        units.append(_unit_in(file, values[rows][counted[rows]], named, cells.options, plan))
    return units


def _unit_in(
    file: str, numbers: Floats, named: float | None, options: ReadOptions, plan: TablePlan
) -> Unit:
    """One file's unit. `named` is the seconds in the unit that the file names, if it does."""
    median = float(np.median(numbers)) if len(numbers) else np.nan

    def sensible(name: TimeUnit) -> bool:
        return SHORTEST_MEDIAN <= median * SECONDS[name] <= LONGEST_MEDIAN

    if own := options.of_file(file).time_unit:
        return Unit(own, "own", "user", median)
    if plan.files and plan.unit and options.time_unit in (None, plan.unit):
        return Unit(plan.unit, "own", plan.unit_basis, median)
    given = options.time_unit or (None if plan.files else plan.unit)
    stated = next((name for name, seconds in SECONDS.items() if seconds == named), None)
    absurd = stated and (
        median > LONGEST_MEDIAN if stated == "s" else median * SECONDS[stated] < 0.1
    )
    if stated and not (absurd and given and (given == stated or sensible(given))):
        return Unit(stated, "file", "named", median)
    if given and (stated or (len(numbers) and median * SECONDS[given] >= SHORTEST_MEDIAN)):
        return Unit(given, "general", "user", median)
    return Unit("s", "none", "guessed", median)
