"""Setting one skill's parameters by hand, and seeing what follows.

Only that skill is fitted again, which is quick enough to follow a slider.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints
from frtkt_core.bkt import BktFit, BktSettings, Given, Parameters, trace_answers, trace_log
from frtkt_core.bkt.constraints import Constraints
from frtkt_core.bkt.diagnostics import learning_curve
from frtkt_core.log import Log
from frtkt_core.log.name_matching import key_of
from frtkt_core.models.serving.stopping import StopRule
from frtkt_core.study.split import Split
from frtkt_core.study.summaries import skill_curve
from frtkt_core.tutor.expectation import expected, thresholds
from frtkt_core.tutor.sequences import Sequences

EXAMPLE_ANSWERS = 8
EXAMPLES = {"A weak student": 0.1, "A typical student": 0.5, "A strong student": 0.9}


def fixed_for(settings: BktSettings, skill: str) -> dict[str, float]:
    """The parameters that are fixed for this skill alone, with their values."""
    return {each.parameter: each.value for each in settings.fixed if _is_of(each, skill)}


def with_fixed(settings: BktSettings, skill: str, values: dict[str, float]) -> BktSettings:
    """The settings with these values fixed for the skill, in place of any that were."""
    others = [each for each in settings.fixed if not _is_of(each, skill)]
    return replace(settings, fixed=(*others, *(Given(n, v, skill) for n, v in values.items())))


def unedited(settings: BktSettings) -> BktSettings:
    """The settings with no value fixed for any one skill, and none that differs by a column."""
    return replace(settings.plain, fixed=tuple(each for each in settings.fixed if not each.skill))


def _is_of(given: Given, skill: str) -> bool:
    return given.skill is not None and key_of(given.skill) == key_of(skill)


@dataclass(frozen=True, eq=False)
class Edit:
    """A skill's edited parameters, and what follows from them.

    Attributes:
        threshold: The mastery at which the tutor would stop.
        rmse: The error on held-out students.
        median_answers: The answers that held-out students take to reach the threshold.
        expected_answers: The median answers to reach it, as the unedited fit expects.
        unknowing: The share that the unedited fit expects to be stopped without knowing the skill.
        curve: The learning curve.
        examples: A few real students' first results, with their mastery after each.
    """

    parameters: Parameters
    threshold: float
    rmse: float
    median_answers: float
    expected_answers: float
    unknowing: float
    curve: pd.DataFrame
    examples: dict[str, tuple[Ints, Floats]]


@dataclass(frozen=True, eq=False)
class SkillEditor:
    """One skill's unedited fits, from which each edit is worked out.

    Attributes:
        whole: The fit to the whole log.
        folds: Each fold's fit, or its pooled parameters if it has no training answer on the skill.
        log: All the answers on the skill by held-out students.
        fold: The number of each answer's fold.
        tested: Which of the answers are held out.
    """

    whole: BktFit
    folds: list[BktFit | Parameters]
    log: Log
    fold: Ints
    tested: np.ndarray
    intervals: pd.DataFrame
    curve: pd.DataFrame

    @classmethod
    def of(cls, split: Split, settings: BktSettings, skill: str) -> Self:
        """Gather a skill's fits.

        `settings` must be `unedited`, and the skill one that the whole fit has seen.
        """
        whole = split.whole.single_skill_bkt(settings).of_skill(skill)
        assert whole
        fits = [fold.single_skill_bkt(settings) for fold in split.folds]
        log, answer = split.whole.forest.singles
        fold = split.student_folds[log.student]
        own = (log.skill == log.skills.get_loc(skill)) & (fold >= 0)
        own = own if own.any() else log.skill == log.skills.get_loc(skill)
        return cls(
            whole,
            [fit.of_skill(skill) or fit.pooled for fit in fits],
            log.where(own),
            fold[own].clip(0),
            split.is_tested[answer][own],
            whole.intervals(skill),
            skill_curve(whole, skill),
        )

    def edit(self, settings: BktSettings, rule: StopRule, least: int) -> Edit:
        """Refit the skill under `settings`, which may fix some of its parameters.

        `rule` must be a threshold of KT, and waits for `least` answers.
        """

        def refitted(fit: BktFit | Parameters) -> Floats:
            if isinstance(fit, Parameters):
                return np.asarray(Constraints.of(settings, self.log.skills).within(fit)[0])
            return np.asarray(replace(fit, settings=settings.plain).parameters[0])

        whole, rows = refitted(self.whole)[None], np.array([*map(refitted, self.folds)])
        traced, training = trace_log(self.log, rows, self.fold), self.whole.forest.log
        rmse = median = np.nan
        if self.tested.any():
            rmse = np.sqrt(np.square(traced.predicted - self.log.correct)[self.tested].mean())
            met = traced.mastery_after >= thresholds(rule, rows)[self.fold]
            tested = self.log.where(self.tested)
            own, met = Sequences.of(tested), met[self.tested] & (tested.opportunity + 1 >= least)
            median = own.figures(own.stops(met))["median_answers"][0]
        threshold, parameters = thresholds(rule, whole), Parameters(*whole[0].tolist())
        predicted = learning_curve(training, trace_log(training, whole).predicted)["predicted"]
        answers, unknowing = expected(self.whole.parameters, whole, threshold, least)
        return Edit(
            parameters,
            threshold.item(),
            float(rmse),
            float(median),
            answers.item(),
            unknowing.item(),
            self.curve.assign(fitted=self.curve["predicted"], predicted=predicted),
            {
                name: (results, trace_answers(parameters, results.tolist()).mastery_after)
                for name, results in _examples(training).items()
            },
        )


def _examples(log: Log) -> dict[str, Ints]:
    """The first results of three students, from among those who gave the most of them."""
    sizes = np.minimum(np.diff(log.student_starts), EXAMPLE_ANSWERS)
    size = int(np.quantile(sizes, 0.75, method="lower"))
    starts = log.student_starts[:-1][sizes >= size]
    results = log.correct[starts[:, None] + np.arange(size)]
    results = results[np.lexsort((*results.T, results.sum(axis=1)))]
    return {name: results[int(share * len(results))] for name, share in EXAMPLES.items()}
