"""A log played again under other rules for stopping practice.

It shows who could already answer. It cannot show what the skipped practice would have taught, nor
anything past the point where the real tutor stopped.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from frtkt_core.arguments import configured, taken_for
from frtkt_core.arrays import Floats
from frtkt_core.caching import cached
from frtkt_core.log import Log
from frtkt_core.models.serving.stopping import RULES, RuleInputs, StopRule
from frtkt_core.models.settings import Settings
from frtkt_core.parallel import in_parallel
from frtkt_core.progress import Progress, silent
from frtkt_core.reading.read import AnyLog
from frtkt_core.result import Result
from frtkt_core.study import Study
from frtkt_core.study.paired import PairedTest
from frtkt_core.study.scored import Scored
from frtkt_core.tutor.change import Change
from frtkt_core.tutor.early_exit import ExitSearch
from frtkt_core.tutor.editing import unedited
from frtkt_core.tutor.player import Player
from frtkt_core.tutor.sequences import Records, Stops
from frtkt_core.tutor.settings import TutorSettings

MEASURES = ("predicted", "chance")
"""What an early exit can go by: in any BKT tutor, and with the tracker."""


@dataclass(frozen=True, eq=False, repr=False)
class Replay(Result):
    """What other rules for stopping would have done to held-out students. Make one with `replay`.

    `change` is the place to start: the suggested early exit, or the chosen rule, against today's.

    Attributes:
        player: The held-out answers on the skills that are replayed.
        settings: How the models were fitted.
        tutor: Today's parameters and rule, and what is asked of a change.
        today: Today's rule, with any parameters that it runs on.
        todays_stops: Where it stops each student on each skill.
        seen: What a new rule sees after each answer.
        predicted: The fitted parameters' prediction of each answer.
        exits: The search for an early exit by each of `MEASURES`.
    """

    player: Player
    settings: Settings
    tutor: TutorSettings
    today: StopRule
    todays_stops: Stops
    seen: RuleInputs
    predicted: Floats
    exits: dict[str, ExitSearch]

    def __repr__(self) -> str:
        return f"Replay({len(self.log):,} answers; today, {self.today})"

    @property
    def log(self) -> Log:
        """A row for each answer that is replayed, and each of its skills."""
        return self.player.log

    @property
    def matched(self) -> tuple[str, ...]:
        """The skills that parameters were given for."""
        return tuple(self.log.skills) if self.tutor.parameters else ()

    @cached
    def change(self) -> Change | None:
        """What the chosen rule would change or, with none chosen, the `suggestion`."""
        if not self.tutor.chosen:
            return self.suggestion
        rule = self._completed(self.tutor.chosen)
        return Change.of(self.player, rule, self.todays_stops, self._stops(rule), False)

    @property
    def suggestion(self) -> Change | None:
        """The early exit that any BKT tutor can run, or None if none keeps the promise."""
        return self.exits["predicted"].suggested

    @property
    def best_chance(self) -> Change | None:
        """The early exit by the ratings' chance, which needs a `Tracker`, or None likewise."""
        return self.exits["chance"].suggested

    @cached
    def rules(self) -> pd.DataFrame:
        """What each `rule` would do by itself at each `value`, with the columns of `figures`."""
        own, given = self.player.sequences, self.tutor.parameters
        rows = np.flatnonzero(own.answers >= self.tutor.least)

        def table(name: str) -> pd.DataFrame:
            kind, stated = RULES[name], (self.today, self.tutor.chosen)
            values = np.union1d(kind.grid, [r.value for r in stated if r and r.rule == name])
            seen = self.player.given(given) if given and kind.given else self.seen
            return Records.of(own, kind.measure(seen), rows, values).figures()

        names = [name for name, kind in RULES.items() if given or not kind.given]
        tables = pd.concat(in_parallel(table, names), keys=names, names=["rule"])
        return tables.reset_index("rule").reset_index(drop=True)

    def figures(self, rule: StopRule | str) -> pd.Series:
        """What one rule would do.

        `skipped` is the share of all answers that come after it stops, and `right_next` the share
        right at the first of those. `reached` is the share of sequences that meet the rule, and
        `median_answers` the Kaplan-Meier median that it takes.
        """
        return self.player.sequences.figures(self._stops(self._completed(rule))).iloc[0]

    def by_skill(self, rule: StopRule | str) -> pd.DataFrame:
        """A rule beside today's on each skill, the most answered first.

        A row has `skill`, `answers`, the columns of `figures`, and those again for today's rule,
        ending in `_today`.
        """
        own = self.player.sequences
        new = own.figures(self._stops(self._completed(rule)), own.skill)
        today = own.figures(self.todays_stops, own.skill)
        table = pd.DataFrame({"skill": self.log.skills, "answers": np.bincount(self.log.skill)})
        table = table.join([new, today.add_suffix("_today")])
        return table.sort_values("answers", ascending=False, kind="stable", ignore_index=True)

    @cached
    def sets(self) -> dict[str, Scored]:
        """The predictions of the `fitted` parameters, and of any that were `given`.

        An answer on several skills is predicted by the mean over those that are replayed.
        """
        split, given = self.player.split, self.tutor.parameters
        answer = split.whole.forest.singles.answer[self.player.rows]
        skills = np.bincount(answer, minlength=len(split.log))
        log, fold = split.log.where(skills > 0), split.student_folds[split.log.student[skills > 0]]
        folds = tuple(np.flatnonzero(fold == each) for each in np.unique(fold))

        def scored(predicted: Floats) -> Scored:
            means = np.bincount(answer, predicted, len(skills)) / skills.clip(1)
            return Scored(log, means[skills > 0], 4 * len(self.log.skills), folds)

        sets = {"fitted": scored(self.predicted)}
        return sets | ({"given": scored(self.player.traced(given).predicted)} if given else {})

    @cached
    def test(self) -> PairedTest | None:
        """The paired test of the fitted parameters against the given ones, if any were given."""
        if not self.tutor.parameters:
            return None
        return PairedTest("fitted", "given", self.sets["fitted"], self.sets["given"])

    def with_details(self) -> Self:
        """Work out the figures that are otherwise left until they are asked for."""
        _ = self.change, self.best_chance, self.test
        return self

    def to_dict(self) -> dict[str, Any]:
        """The results as plain values, for JSON."""
        rules = self.rules.astype({"median_answers": "Int64"}).astype(object)
        changes = {"change": self.change, "best_chance": self.best_chance}
        return {
            "sets": {n: {"rmse": each.rmse, "auc": each.auc} for n, each in self.sets.items()},
            "test": self.test and self.test.to_dict(brief=True),
            "matched": self.matched,
            "today": self.today.to_dict(),
            "least": self.tutor.least,
            "promise": self.tutor.promise,
            **{name: each and each.to_dict() for name, each in changes.items()},
            "rules": rules.where(rules.notna(), None).to_dict("records"),
            "simulated": self.log.simulated,
        }

    def _completed(self, rule: StopRule | str) -> StopRule:
        """A new rule with the fewest answers, and with the tutor's parameters if it needs them."""
        if (rule := StopRule.parsed(rule)) is self.today:
            return rule
        given = replace(self.tutor, chosen=rule).parameters if rule.kind.given else None
        own = rule.parameters or (given and replace(given, thresholds={}))
        return replace(rule, least=max(rule.least, self.tutor.least), parameters=own)

    def _stops(self, rule: StopRule) -> Stops:
        return self.todays_stops if rule is self.today else self.player.stops(rule, self.seen)


def replay(
    log: AnyLog | Study,
    tutor: TutorSettings | None = None,
    settings: Settings | None = None,
    progress: Progress = silent,
    **keywords: Any,
) -> Replay:
    """Find how much of today's practice an early exit would save, and how ready students would be.

    Args:
        log: A `Log`, a DataFrame, a path or a `Study`.
        tutor: Today's parameters and rule, the promise, and any rule to try in today's place.
        settings: The folds, and how to fit. Any field of these or of `tutor` may be a keyword.
        progress: Called with the share done and what is under way.

    >>> replay("log.csv", today="in_a_row=4", promise=0.75).change
    """
    tutor = configured(TutorSettings, tutor, taken_for(TutorSettings, keywords))
    settings = configured(Settings, settings, keywords)
    player = Player.of(Study.of(log, settings).split(settings), tutor.parameters, held_out=True)
    seen, predicted = player.fitted(settings, progress)
    plain, _ = player.fitted(replace(settings, bkt=unedited(settings.bkt)), progress)
    today, stops = player.today(tutor, progress)
    exits = {
        name: ExitSearch(player, today, stops, name, seen, plain, tutor.least, tutor.promise)
        for name in MEASURES
    }
    if today.today and today.parameters:  # it has an exit already, which is only to be lowered
        own = replace(today.parameters, exits={})
        same = player.given(own)
        exits["predicted"] = replace(exits["predicted"], seen=same, unedited=same, parameters=own)
    return Replay(player, settings, tutor, today, stops, seen, predicted, exits)
