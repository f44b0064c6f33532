"""Cuts, and the bins between them."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from scipy.special import ndtr, ndtri

from frtkt_core.arrays import Floats, Ints
from frtkt_core.errors import InputError, listed, quoted, require

DEFAULT_CUTS = (5.0, 50.0, 95.0)
MOST_CUTS = 9


def checked_cuts(cuts: Iterable[float]) -> tuple[float, ...]:
    """The cuts as floats, refused unless they are a few increasing percentiles."""
    try:
        cuts = tuple(map(float, listed(cuts)))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The cuts {quoted(listed(cuts))} are not numbers. Give a list such as (5, 50, 95)."
        ) from error
    require(
        1 <= len(cuts) <= MOST_CUTS and all(a < b for a, b in pairwise((0, *cuts, 100))),
        f"The cuts {', '.join(f'{cut:g}' for cut in cuts)} will not do. Give 1 to {MOST_CUTS} "
        "increasing percentiles between 0 and 100, such as 5,50,95.",
    )
    return cuts


def bins_of(rank: Floats, cuts: Sequence[float]) -> Ints:
    """Each rank's bin, which is the number of cuts at or below it.

    A missing rank gets one more than the last bin.
    """
    bins = np.isnan(rank) * np.int8(len(cuts) + 1)
    for cut in cuts:
        bins += rank >= rank.dtype.type(cut)
    return bins


def bin_names(cuts: Sequence[float], scale: str) -> list[str]:
    """A name for each bin: the paper's where they are apt, and otherwise the bin's range.

    Cuts by standard deviation do not hold the share of answers that their percentiles suggest.
    """
    if len(cuts) == 3 and cuts[0] <= 25 < cuts[1] < 75 <= cuts[2]:
        return ["Extremely short", "Short", "Long", "Extremely long"]
    if scale == "sd":
        at = [f"{z:+z.2f}".replace("-", "−") for z in standard_deviations(cuts)]
        between = [f"{low} to {high} SD" for low, high in pairwise(at)]
        return [f"Under {at[0]} SD", *between, f"Over {at[-1]} SD"]
    between = [f"{low:g}% to {high:g}%" for low, high in pairwise(cuts)]
    return [f"Fastest {cuts[0]:g}%", *between, f"Slowest {100 - cuts[-1]:g}%"]


def standard_deviations(cuts: Sequence[float]) -> list[float]:
    """Where each cut falls when ranks come from the normal curve."""
    return [float(z) for z in ndtri(np.array(cuts) / 100)]


def cut_at(deviations: float) -> float:
    """The cut that falls this many standard deviations from the middle."""
    return round(100 * float(ndtr(deviations)), 2)


def cuts_text(cuts: Sequence[float]) -> str:
    """The cuts as text, such as 5/50/95."""
    return "/".join(f"{cut:g}" for cut in cuts)


def add_cut(cuts: Sequence[float]) -> tuple[float, ...]:
    """The cuts with one more, which halves the widest bin."""
    low, high = max(pairwise((0, *cuts, 100)), key=lambda span: span[1] - span[0])
    return tuple(sorted((*cuts, float(round((low + high) / 2)))))


def remove_cut(cuts: Sequence[float], cut: float) -> tuple[float, ...]:
    """The cuts without this one, unless it is the last."""
    return tuple(each for each in cuts if each != cut) or tuple(cuts)
