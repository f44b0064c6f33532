"""One made-up student on one skill, for showing how the models respond."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from frtkt_core.bkt import Parameters, trace_answers
from frtkt_core.classroom.track_record import LATER_DAYS
from frtkt_core.classroom.wording import percent
from frtkt_core.errors import counted
from frtkt_core.evidence import bins_of
from frtkt_core.log import Log
from frtkt_core.models.fitting.fit_model import fit_on
from frtkt_core.models.fitting.registry import ModelSpec
from frtkt_core.models.ratings.model import TimeAway
from frtkt_core.models.ratings.sequences import away
from frtkt_core.models.serving.timing import PaperFit
from frtkt_core.models.settings import Settings
from frtkt_core.quizzes.papers import DAY
from frtkt_core.study import Study

SPEEDS = {"very fast": 0.0, "fast": 40.0, "slow": 60.0, "very slow": 100.0}
"""The time rank that each word stands for."""

Step = tuple[int, str] | None
"""An answer's result and speed, or None for a week that passes."""
A_WEEK = "A week passes"
STORIES: dict[str, list[Step]] = {
    "A student who learns": [(0, "slow"), (0, "slow"), (1, "slow"), (1, "fast"), (1, "fast"), None],
    "One who guesses": [(right, "very fast") for right in (0, 1, 0, 0, 1, 0)],
    "Right, but slow": [(1, "slow"), (1, "very slow"), (1, "very slow"), (1, "fast")],
}
_MAY_BE = {"very fast": " may be a guess, and", "very slow": " may be a struggle, and"}

ENOUGH_ANSWERS, ENOUGH_STUDENTS = 200, 10
"""An effect needs so many answers, in each time bin or after an absence, and so many students."""

MADE_UP_FORGETTING = TimeAway(shift=-0.08, shrink=-0.03)
"""The effect of time away if the log cannot say. It is about what one algebra tutor's log gave."""


@dataclass(frozen=True)
class TimeEffects:
    """What a log says of speed and of time away. Each is None if the log is too small to say."""

    timing: PaperFit | None
    time_away: TimeAway | None

    @classmethod
    def of(cls, study: Study, settings: Settings) -> Self:
        whole = study.split(settings).whole
        log, timing, time_away = whole.log.where(whole.train), None, None
        narrowest = np.diff([0, *settings.cuts, 100]).min() / 100
        if _enough(log, log.timed, narrowest):
            timing = PaperFit.of(ModelSpec.named("combined").fit(whole, settings))
        if log.moments is not None and not log.simulated:
            gap = log.moments - np.append(log.moments, np.nan)[log.previous_on_skill]
            if _enough(log, gap >= LATER_DAYS * DAY):
                chance = fit_on(whole, settings, usual=("kt", "ratings")).chance
                time_away = chance.time_away if chance else None
        return cls(timing, time_away)


def _enough(log: Log, rows: np.ndarray, share: float = 1) -> bool:
    students = len(np.unique(log.student[rows]))
    return bool(share * rows.sum() >= ENOUGH_ANSWERS and students >= ENOUGH_STUDENTS)


def step_name(step: Step) -> str:
    """A step's label, such as "Right, fast"."""
    return f"{'Right' if step[0] else 'Wrong'}, {step[1]}" if step else A_WEEK


def walk(
    parameters: Parameters,
    steps: Sequence[Step],
    timing: PaperFit,
    cuts: Sequence[float],
    time_away: TimeAway = MADE_UP_FORGETTING,
) -> pd.DataFrame:
    """Follow the student through some steps, with each model's prediction for the next answer.

    Row n is the state after n steps, with KT's mastery. `time_effect` is how far the `combined`
    prediction is from what it would be after an untimed answer. `combined` then also allows for the
    `days_away` since the last answer.
    """
    answers = [step for step in steps if step]
    results, speeds = [correct for correct, _ in answers], [speed for _, speed in answers]
    traced = trace_answers(parameters, [*results, 0])  # the added result enters nothing shown
    bins = bins_of(np.array([np.nan, *map(SPEEDS.get, speeds)]), cuts)
    frt = np.array([*timing.table, timing.fallback])[bins]
    combined = timing.formula.apply(frt, traced.predicted)
    table = pd.DataFrame(
        {
            "correct": pd.array([None, *results], "Int8"),
            "speed": ["", *speeds],
            "mastery": traced.mastery_before,
            "frt": frt,
            "kt": traced.predicted,
            "combined": combined,
            "time_effect": combined - timing.formula.apply(timing.fallback, traced.predicted),
        }
    )
    given = pd.Series(np.cumsum([0, *map(bool, steps)]))
    table = table.take(given).reset_index(drop=True)
    days = 7 * given.groupby(given).cumcount() * (given > 0)
    at_once = logit(table["combined"].clip(0.001, 0.999))
    later = expit(at_once + time_away.of(away(0, days * DAY), at_once))
    return table.assign(
        after=["No answer yet", *map(step_name, steps)],
        days_away=days,
        combined=table["combined"].mask(days > 0, later),
    )


def explanation(steps: pd.DataFrame, parameters: Parameters) -> tuple[str, str]:
    """What the last step did to the chance of a right answer, and a sentence on why."""
    now = steps.iloc[-1]
    if pd.isna(now["correct"]):
        return (
            f"Before any answer, the chance of a right one is {percent(now['combined'])}.",
            "Step through a story, or answer for the student, to see what moves it.",
        )
    before = steps.iloc[-2]
    headline = f"{now['after']}: the chance that the next is right {_moved(before, now)}."
    if weeks := now["days_away"] // 7:
        return headline, (
            f"After {counted(weeks, 'week')} away they are rusty, until practice brings it back. "
            "The estimate of whether they know the skill has no clock, so it stays."
        )
    why = _of_result(before, now, parameters)
    if round(100 * now["time_effect"]):
        against, points = now["time_effect"] < 0, abs(round(100 * now["time_effect"]))
        why += (
            f", {'but' if against == (now['kt'] > before['kt']) else 'and'} being {now['speed']} "
            f"{'takes off' if against else 'adds'} {counted(points, 'point')}, since such an answer"
            f"{_MAY_BE.get(now['speed'], '') * bool(against)} is followed by a right one "
            f"{'less' if now['frt'] < steps['frt'].iloc[0] else 'more'} often than usual"
        )
    elif (now["combined"] > before["combined"]) != (now["kt"] > before["kt"]):
        why += ", but the speed of the answer before no longer counts"
    return headline, f"{why}."


def _moved(before: pd.Series, now: pd.Series) -> str:
    old, new = percent(before["combined"]), percent(now["combined"])
    if old == new:
        return f"stays {'' if new[0].isalpha() else 'at '}{new}"
    return f"{'rose' if now['combined'] > before['combined'] else 'fell'} from {old} to {new}"


def _of_result(before: pd.Series, now: pd.Series, parameters: Parameters) -> str:
    if parameters.degenerate:
        return "With guess and slip this high, knowing the skill makes mistakes likelier"
    if now["correct"]:
        return "Being right is a sign of knowing the skill"
    if now["mastery"] > before["mastery"]:
        return "They knew so little that learning from the attempt outweighs the mistake"
    return "A mistake is a sign of not knowing the skill yet"
