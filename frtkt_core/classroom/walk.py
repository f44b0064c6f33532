"""One made-up student on one skill, for showing how the models respond."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from frtkt_core.bkt import Parameters, trace_answers
from frtkt_core.classroom.wording import percent
from frtkt_core.evidence import bins_of
from frtkt_core.models.timing import Timing

SPEEDS = {"very fast": 0.0, "fast": 40.0, "slow": 60.0, "very slow": 100.0}
"""The time rank that each word stands for."""


def answer_name(correct: int, speed: str) -> str:
    return f"{'Right' if correct else 'Wrong'}, {speed}"


def walk(
    parameters: Parameters,
    answers: Sequence[tuple[int, str]],
    timing: Timing,
    cuts: Sequence[float],
) -> pd.DataFrame:
    """Row n is the state after n answers: mastery, and each model's prediction for the next.

    `time_effect` is how far the combined one is from what it would be after an untimed answer.
    """
    results, speeds = [correct for correct, _ in answers], [speed for _, speed in answers]
    traced = trace_answers(parameters, [*results, 0])  # the added result enters nothing shown
    bins = bins_of(np.array([np.nan, *map(SPEEDS.get, speeds)]), cuts)
    frt = np.array([*timing.table, timing.fallback])[bins]
    combined = timing.formula.apply(frt, traced.predicted)
    return pd.DataFrame(
        {
            "after": ["No answer yet", *map(answer_name, results, speeds)],
            "correct": pd.array([None, *results], "Int8"),
            "speed": ["", *speeds],
            "mastery": traced.mastery_before,
            "frt": frt,
            "kt": traced.predicted,
            "combined": combined,
            "time_effect": combined - timing.formula.apply(timing.fallback, traced.predicted),
        }
    )


def explanation(steps: pd.DataFrame, parameters: Parameters) -> tuple[str, str, str]:
    """A headline, what the last answer's result did, and what its time did."""
    now = steps.iloc[-1]
    if len(steps) == 1:
        return (
            f"Before any answer, the chance of a right one is {percent(now['combined'])}.",
            "Knowledge tracing (KT) goes by results: it keeps a running estimate of whether the "
            "student knows the skill. Press an answer to see it move.",
            "First response time (FRT) goes by how long the student took before answering.",
        )
    return (
        f"{now['after']}: the chance that the next answer is right is now "
        f"{percent(now['combined'])}.",
        "What the result did (knowledge tracing, KT): "
        f"{_of_result(steps['mastery'].iloc[-2], now, parameters)}",
        f"What the time did (first response time, FRT): {_of_time(now, steps['frt'].iloc[0])}",
    )


def _of_result(before: float, now: pd.Series, parameters: Parameters) -> str:
    old, new, rose = percent(before), percent(now["mastery"]), now["mastery"] > before
    moved = f"stays {'' if new[0].isalpha() else 'at '}{new}"
    if old != new:
        moved = f"{'rose' if rose else 'fell'} from {old} to {new}"
    said = f"the chance that they know the skill {moved}."
    if now["correct"]:
        return f"{said} A right answer could still be a lucky guess."
    if not rose or old == new:
        return f"{said} A wrong answer could be just a slip."
    if parameters.degenerate:
        return f"{said} With guess and slip this high, knowing the skill makes mistakes likelier."
    return f"{said} The chance of learning from the attempt outweighed the mistake."


def _of_time(now: pd.Series, usual: float) -> str:
    points = round(100 * now["time_effect"])
    size = f"{abs(points)} point{'' if abs(points) == 1 else 's'}"
    effect = f"{'raised' if points > 0 else 'lowered'} the chance for the next answer by {size}"
    return (
        f"being {now['speed']} {effect if points else 'made next to no difference'}. After a "
        f"{now['speed']} answer, students get {now['frt']:.0%} of their next ones right, against "
        f"{usual:.0%} overall."
    )
