"""Whether a column is worked out from others, or a row from the students'.

A mark book's own totals and averages are the best test of how it was read, in any language.
"""

from collections.abc import Iterator

import numpy as np

from frtkt_core.arrays import Floats, Mask

CODES = (9, 99, 999)
"""What stands for no answer among marks of 0 and 1."""


def misses(
    total: Floats, out_of: float, marks: Floats, full: Floats, any_scale: bool
) -> tuple[Mask, float]:
    """The rows whose `total` is not the sum, mean or share of their `marks`, and bits of surprise.

    The bits say how unlikely it is that the other rows agree by chance. `out_of` and `full` are the
    full marks of the total and of each question, or NaN if unstated. The total must be on a scale
    that those give, unless `any_scale`.
    """
    known = ~np.isnan(total) & ~np.isnan(marks).all(axis=1)
    if not known.any():
        return ~known, 0
    total, marks = total[known], marks[known]
    is_code = np.isin(marks, CODES) & (np.nanmedian(marks) <= 1) & ~(marks <= full)
    marks = np.where(is_code, np.nan, marks)
    full, given = np.where(full > 0, full, np.nan_to_num(marks).max(axis=0).clip(1)), marks == marks
    earned, offered = np.nansum(marks, axis=1), (given * full).sum(axis=1).clip(1e-9)
    ways = [earned, earned / marks.shape[1], earned / given.sum(axis=1).clip(1)]
    ways += [scale * earned / of for of in (full.sum(), offered) for scale in (1, 100, out_of)]
    shares = np.nansum(marks / full, axis=1) / given.sum(axis=1).clip(1)
    ways += [shares, 100 * shares]
    step = next((10.0**-n for n in range(4) if np.allclose(total, total.round(n), 0, 1e-9)), 1e-4)
    slack = step / 2 + 0.005 * marks.shape[1] * (marks % 0.25 > 0).any() + 1e-9
    if any_scale and len(np.unique(earned)) > 2:
        scaled = earned * np.median(total[earned != 0] / earned[earned != 0])
        ways += [scaled] if (np.abs(scaled - total) <= slack).all() else []
    # Rounded to a few values, any column of marks is near the others' mean.
    sharp = [way for way in ways if any_scale or np.ptp(way) >= np.ptp(earned) * step - 1e-9]
    wrong = np.zeros(len(known), bool)
    wrong[known] = min((~(np.abs(way - total) <= slack) for way in sharp), key=np.count_nonzero)
    counts = np.unique(total[~wrong[known]], return_counts=True)[1]
    return wrong, float((counts * np.log2(counts.sum() / counts)).sum())


def runs_of(size: float, columns: list[int], sizes: Floats) -> Iterator[list[int]]:
    """The runs of neighbouring `columns` whose `sizes` add up to this size."""
    ends = np.append(0, sizes[columns].cumsum())
    for start, end in enumerate(np.searchsorted(ends, ends + size + 0.011, "right") - 1):
        if abs(ends[end] - ends[start] - size) < 0.011:
            yield columns[start:end]


def follows(values: Floats, totals: Floats) -> bool:
    """Whether a column only rises with the totals, or only falls, as a grade or a rank does."""
    values, totals = values[~np.isnan(values)], totals[~np.isnan(values)]
    steps = (np.diff(own[np.lexsort([own, totals])]) for own in (values, -values))
    return len(values) > 9 and len(set(values)) > 2 and any((own >= 0).all() for own in steps)


def decides(choices: np.ndarray, marks: Floats) -> bool:
    """Whether each column of choices decides its column of marks, with few that earn the most."""
    marks, more = np.nan_to_num(marks), 0
    for given, earned in zip(choices.T, marks.T, strict=True):
        best, more = earned.max(initial=1), more + len(set(given)) - len(set(earned))
        pairs = set(zip(given, earned, strict=True))
        if len(pairs) > len(set(given)) or len(set(given[earned == best])) > min(best, 2):
            return False
    return marks.size >= 20 and (more > 0 or not (choices == "0").any())


def statistics_of(row: Floats, marks: Floats, totals: Floats, rounded: bool) -> Iterator[str]:
    """Each statistic of the students' `marks` that a row equals in nearly every column.

    If it may be `rounded`, a mean may be given as a whole number.
    """
    # A column in which everyone has the row's mark, as with only ticks, is evidence of nothing.
    known = ~np.isnan(row) & ~(np.isnan(marks) | (marks == row)).all(axis=0)
    if len(marks) < 2 or not known.any():
        return
    row, marks, totals = row[known], marks[:, known], totals[known]
    count, total = (~np.isnan(marks)).sum(axis=0), np.nansum(marks, axis=0)
    full = np.where(totals > 0, totals, np.nanmax(marks, axis=0).clip(1))
    means = np.array([total / count, total / len(marks)])
    squares = np.nansum((marks - means[0]) ** 2, axis=0)
    rounding = 0.0051 if (row * 10 % 1 > 1e-6).any() else 0.051
    for name, ways, tolerance in (
        ("sum", [total], 0.011),
        ("mean", means, 0.5 if rounded else rounding),
        ("share right", means / full, rounding),
        ("percentage right", 100 * means / full, 0.51),
        ("spread", np.sqrt(squares / [count, np.maximum(count - 1, 1)]), rounding),
        ("count of errors", [(marks == 0).sum(axis=0)], 0),
        ("highest", [np.nanmax(marks, axis=0)], 0),
        ("lowest", [np.nanmin(marks, axis=0)], 0),
        ("median", np.nanmedian(marks, axis=0, keepdims=True), 0.5 * rounded),
    ):
        if (np.abs(np.array(ways) - row) <= tolerance).mean(axis=1).max() >= 0.8:
            yield name
