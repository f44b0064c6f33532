"""Values in a column of scores that may stand for no score."""

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats
from frtkt_core.errors import Doubt, counted, quoted
from frtkt_core.proficiency.settings import ScoreSettings

MOST_CODES = 3
FAR = 3.0
"""A code lies so many standard deviations of the other scores beyond the nearest of them."""


def doubt_about(columns: dict[str, Floats], settings: ScoreSettings) -> Doubt | None:
    """A question about the first column with values that look like codes for no score, or None."""
    real = pd.to_numeric(pd.Series(settings.real_scores, dtype="str"), "coerce")
    for header, values in columns.items():
        values = values[np.isfinite(values) & ~np.isin(values, real)]
        if len(codes := _far_values(values)):
            # A very far code can hide a nearer one, so look again without it.
            codes = np.union1d(codes, _far_values(values[~np.isin(values, codes)]))
            rest, texts = values[~np.isin(values, codes)], tuple(f"{each:.15g}" for each in codes)
            text = (
                f"{quoted([header])} has {' or '.join(texts)} in "
                f"{counted(len(values) - len(rest), 'row')}, and the rest run from {rest.min():g} "
                f"to {rest.max():g}. Does that mean no score?"
            )
            choices = {
                "It means no score": {"missing": (*settings.missing, *texts)},
                "It is a real score": {"real_scores": (*settings.real_scores, *texts)},
            }
            return Doubt("codes for no score", text, choices, "It means no score", part="scores")
    return None


def _far_values(values: Floats) -> Floats:
    """The few lowest, the few highest or both, if they recur and stand apart from the rest."""
    distinct = np.unique(values)
    ends = [(low, high) for low in range(MOST_CODES + 1) for high in range(MOST_CODES + 1 - low)]
    for low, high in sorted(ends, key=sum)[1:]:
        inner = distinct[low : len(distinct) - high]
        if len(inner) <= MOST_CODES:
            continue
        codes = np.setdiff1d(distinct, inner)
        rest = values[~np.isin(values, codes)]
        gaps = np.abs(codes - codes.clip(inner[0], inner[-1]))
        nines = np.isin(np.abs(codes), 10 ** np.arange(1, 8) - 1)
        # Below scores that are never negative, -1 or -9 need not be far to be a code.
        negative = (codes < 0) & (nines | (codes == -1)) & (inner[0] >= 0) & (len(inner) > 10)
        repeated = np.array([(values == code).sum() > 1 for code in codes])
        if (((gaps > FAR * rest.std()) & (repeated | nines)) | (negative & repeated)).all():
            return codes
    return distinct[:0]
