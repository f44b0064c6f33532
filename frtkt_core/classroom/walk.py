"""One made-up student on one skill, for showing how the models respond."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from frtkt_core.bkt import Parameters, trace_answers
from frtkt_core.evidence import bin_names, bins_of
from frtkt_core.models.timing import Timing

SPEEDS = {"very fast": 0.0, "fast": 40.0, "slow": 60.0, "very slow": 100.0}
"""The time rank that each word stands for."""


def walk(
    parameters: Parameters,
    answers: Sequence[tuple[int, str]],
    timing: Timing,
    cuts: Sequence[float],
) -> pd.DataFrame:
    """Row n is the state after n answers: mastery, and each model's prediction for the next."""
    results = [correct for correct, _ in answers]
    traced = trace_answers(parameters, [*results, 0])  # the added result enters nothing shown
    bins = bins_of(np.array([np.nan, *(SPEEDS[speed] for _, speed in answers)]), cuts)
    frt = np.array([*timing.table, timing.fallback])[bins]
    combined = timing.formula.apply(frt, traced.predicted)
    return pd.DataFrame(
        {
            "correct": pd.array([None, *results], "Int8"),
            "time_bin": np.array([*bin_names(cuts), ""])[bins],
            "mastery": traced.mastery_before,
            "frt": frt,
            "kt": traced.predicted,
            "combined": combined,
        }
    )


def explanation(steps: pd.DataFrame, parameters: Parameters) -> tuple[str, str]:
    """What the last answer did to mastery, and why if that is a surprise."""
    now = steps["mastery"].iloc[-1]
    if len(steps) == 1:
        start = f"Before any answer, mastery is {now:.0%}."
        return start, "Mastery is the chance that the student knows the skill. Press an answer."
    before, right = steps["mastery"].iloc[-2], steps["correct"].iloc[-1] == 1
    moved = f"A {'right' if right else 'wrong'} answer took mastery from {before:.0%} to {now:.0%}."
    if right or round(now, 2) <= round(before, 2):
        return moved, "One answer is not proof: a right one may be a guess, and a wrong one a slip."
    if parameters.degenerate:
        return moved, "It rose because this setting is degenerate."
    return moved, "It rose because the chance of learning outweighed the mistake."
