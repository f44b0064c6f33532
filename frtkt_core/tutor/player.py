"""Playing a log's answers through a rule for stopping, as a tutor would meet them."""

from dataclasses import dataclass, field, replace

import numpy as np

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.bkt import BktSettings, Trace, trace_log
from frtkt_core.caching import ResultCache, cached
from frtkt_core.errors import require
from frtkt_core.log import Log
from frtkt_core.models.fitting.bases import fitted_next_answer, fitted_ratings
from frtkt_core.models.fitting.fold import Fold
from frtkt_core.models.kt import Kt, predicted_from
from frtkt_core.models.ratings.next_answer import after_each
from frtkt_core.models.serving.parameter_set import ParameterSet
from frtkt_core.models.serving.stopping import RuleInputs, StopRule
from frtkt_core.models.settings import Settings
from frtkt_core.progress import Progress, silent
from frtkt_core.study.split import Split
from frtkt_core.tutor.sequences import Sequences, Stops
from frtkt_core.tutor.settings import TutorSettings


@dataclass(frozen=True, eq=False)
class Player:
    """Some of a split's answers, with a row for each of their single skills.

    Attributes:
        rows: Which of the split's single-skill rows are played. Any before them are still traced.
        log: Those rows.
    """

    split: Split
    rows: Mask
    log: Log
    _kept: ResultCache = field(default_factory=lambda: ResultCache(8))

    @classmethod
    def of(cls, split: Split, parameters: ParameterSet | None, held_out: bool) -> "Player":
        """The `held_out` answers or else those fitted to, on the skills of any `parameters`."""
        log, answer = split.whole.forest.singles
        skills = tuple(parameters.matched(log.skills)) if parameters else tuple(log.skills)
        held_out = held_out and split.single is not None

        def compute() -> Player:
            answers = split.is_tested if held_out else split.whole.train
            rows = answers[answer] & log.skills.isin(skills)[log.skill]
            require(rows.any(), "No held-out answer is on the parameters' skills. Give others.")
            return cls(split, rows, log.where(rows))

        return split.replays.get((skills, held_out), compute)

    @property
    def whole_log(self) -> Log:
        """All of the split's single-skill rows, whether or not they are played."""
        return self.split.whole.forest.singles.log

    @cached
    def answers(self) -> int:
        """How many answers the rows are of."""
        answer = self.split.whole.forest.singles.answer[self.rows]
        return int(np.count_nonzero(np.diff(answer, prepend=-1)))

    @cached
    def sequences(self) -> Sequences:
        return Sequences.of(self.log)

    def today(self, tutor: TutorSettings, progress: Progress = silent) -> tuple[StopRule, Stops]:
        """Today's rule with the parameters that it runs on, and where it stops.

        Only what the user states moves it. So if it needs a model that they have not given, it gets
        the default fit, whatever the settings.
        """
        rule = tutor.todays_rule
        if rule.of_kt and not rule.parameters:
            fit = Kt.of(self.split.whole.single_skill_bkt(BktSettings()))
            usual = ParameterSet(fit.by_skill, fit.pooled, "the default fit")
            rule = replace(rule, parameters=usual)
        seen = self.fitted(Settings(), progress)[0] if rule.rule == "chance" else None
        return rule, self.stops(rule, seen)

    def stops(self, rule: StopRule, fitted: RuleInputs | None = None) -> Stops:
        """Where a rule stops. Any part of it without parameters of its own sees the `fitted`."""

        def after(own: ParameterSet | None) -> RuleInputs:
            return self.given(own) if own else fitted or self._seeing()

        def at_first(own: ParameterSet | None) -> RuleInputs:
            return RuleInputs.at_first(own.rows(skills) if own else np.zeros((len(skills), 5)))

        skills, skill = self.log.skills, self.log.skill
        at_once = rule.is_met(at_first, skills, np.arange(len(skills)))
        return self.sequences.stops(rule.is_met(after, skills, skill), at_once)

    def given(self, parameters: ParameterSet) -> RuleInputs:
        """What a rule sees with these parameters."""

        def compute() -> RuleInputs:
            mastery, rows = self.traced(parameters).mastery_after, parameters.rows(self.log.skills)
            return self._seeing(mastery, predicted_from(mastery, rows[self.log.skill]))

        return self._kept.get(parameters, compute)

    def traced(self, parameters: ParameterSet) -> Trace:
        log = self.whole_log
        rows = np.zeros((len(log.skills), 5))
        rows[log.skills.get_indexer(self.log.skills)] = parameters.rows(self.log.skills)
        return Trace(*(each[self.rows] for each in trace_log(log, rows)))

    def fitted(self, settings: Settings, progress: Progress) -> tuple[RuleInputs, Floats]:
        """What a rule sees with fits that left each student out, and KT's prediction of a row."""
        split, log = self.split, self.whole_log

        def of_fold(fold: Fold) -> tuple[Floats, ...]:
            ratings = fitted_ratings("ratings", fold, settings)
            kt = Kt.of(fold.single_skill_bkt(settings.bkt))
            own, at = after_each(ratings, fold.log.where(fold.held_out[fold.log.student]))
            before, _, mastery = kt.trace(own)
            predicted = predicted_from(mastery, kt.parameters(own.skills)[own.skill])
            chance = fitted_next_answer(fold, settings).given(ratings, at, predicted)
            return mastery, predicted, chance, before

        def compute() -> tuple[RuleInputs, Floats]:
            found = np.empty((4, len(log)))
            parts = split.each_fold(of_fold, "Fitting the skills and the ratings", progress)
            for fold, part in zip(split.folds, parts, strict=True):
                found[:, fold.held_out[log.student]] = part
            *seen, before = found if self.rows.all() else found[:, self.rows]
            return self._seeing(*seen), before

        return self._kept.get(settings.bkt.plain, compute)

    @cached
    def _right(self) -> Ints:
        return self.log.count_on_skill(self.log.correct)

    def _seeing(self, *estimates: Floats) -> RuleInputs:
        """The counts, with as many of mastery, predicted and chance as are known."""
        unknown = [np.broadcast_to(np.nan, len(self.log))] * (3 - len(estimates))
        counts = self.log.opportunity + 1, self._right, self.log.in_a_row
        return RuleInputs._make([*counts, *estimates, *unknown])
