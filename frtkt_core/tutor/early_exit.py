"""The early exit that keeps a promise.

    Keep today's rule. Also let a student go when their last two answers on the skill are right, and
    a measure has reached a value.

All that it changes lies before today's stop, so any log shows it, whether or not its tutor stopped
there. The promise is that a share of those let go sooner get their very next answer right.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.caching import cached
from frtkt_core.models.fitting.fold import assign_folds
from frtkt_core.models.serving.parameter_set import ParameterSet
from frtkt_core.models.serving.stopping import BEFORE_AN_EXIT, RuleInputs, StopRule
from frtkt_core.stats.clusters import Z_95
from frtkt_core.tutor.change import Change
from frtkt_core.tutor.player import Player
from frtkt_core.tutor.sequences import Records, Stops

VALUES = np.arange(600, 1000, 5) / 1000
PARTS, FEWEST_NEXT = 5, 30


class Pick(NamedTuple):
    """The index of a `value`, and which skills go `without` the exit."""

    value: int
    without: Mask


@dataclass(frozen=True, eq=False)
class ExitSearch:
    """The search for an early exit by one measure.

    Attributes:
        today: Today's rule, which `stops` each sequence.
        measure: `predicted` or `chance`.
        seen: What the exit would see.
        unedited: The same with no skill edited. The value is picked on that, so that an edit to one
            skill changes the rule for no other.
        parameters: Those that the exit runs on, if they are not the fitted ones.
    """

    player: Player
    today: StopRule
    stops: Stops
    measure: str
    seen: RuleInputs
    unedited: RuleInputs
    least: int
    promise: float
    parameters: ParameterSet | None = None

    @cached
    def candidates(self) -> Ints:
        """The rows after which a student could go sooner than today, in the sequences' order."""
        own = self.player.sequences
        early = (own.answers < self.stops.given[own.of_row]) & (own.answers >= self.least)
        return np.flatnonzero(early & (self.seen.in_a_row[own.order] >= BEFORE_AN_EXIT))

    @cached
    def curve(self) -> pd.DataFrame:
        """For each `value`, on every skill: `sooner`, `right_sooner` and `share_of_today`."""
        records, own = self._records, self.player.sequences
        saving = self.stops.given[own.of_row[records.rows]] - own.answers[records.rows]
        table = pd.DataFrame({"value": VALUES, "sooner": records.sums(None)[0].astype(int)})
        table["right_sooner"] = records.sums(own.correct[records.rows + 1])[0] / table["sooner"]
        table["share_of_today"] = records.sums(saving)[0] / max(self.stops.given.sum(), 1)
        return table

    @property
    def judged(self) -> pd.DataFrame:
        """The rows of `curve` at which enough go sooner to tell."""
        return self.curve[self.curve["sooner"] >= FEWEST_NEXT]

    @cached
    def tried(self) -> Change | None:
        """What the best exit would change, whether or not it keeps the promise on other students.

        Each fifth of the students is judged by the value and the skills picked on the other four.
        It is None if no value keeps the promise.
        """
        if not (whole := self._pick(np.ones(PARTS, bool))):
            return None
        own, rows = self.player.sequences, [np.empty(0, int)]
        for part in range(PARTS):
            if pick := self._pick(np.arange(PARTS) != part):
                stopped = self._records.at(pick.value)
                theirs = own.of_row[stopped]
                judged = (self._part[theirs] == part) & ~pick.without[own.skill[theirs]]
                rows.append(stopped[judged])
        without = tuple(self.player.log.skills[whole.without])
        value, new = VALUES[whole.value], own.stops_at(np.concatenate(rows), self.stops)
        rule = StopRule(self.measure, value, self.today, without, self.least, self.parameters)
        return Change.of(self.player, rule, self.stops, new, True)

    def is_two_in_a_row(self, rule: StopRule) -> bool:
        """Whether an exit's value holds nobody back, so that it need not be worked out."""
        rows, log = self.player.sequences.order[self.candidates], self.player.log
        reached = getattr(self.seen, self.measure)[rows] >= rule.value
        return bool((reached | log.skills.isin(rule.no_exit)[log.skill[rows]]).all())

    @property
    def suggested(self) -> Change | None:
        """The exit that was `tried`, unless its held-out interval lies below the promise."""
        return self.tried if self.tried and self.tried.right_interval[1] >= self.promise else None

    def _pick(self, parts: Mask) -> Pick | None:
        """The lowest value that keeps the promise for some parts of the students.

        A skill that clearly breaks it goes without, so that easy skills cannot pay for it.
        """
        sooner, right = (each[parts].sum(axis=0) for each in self._by_part)
        keeps = (sooner >= FEWEST_NEXT) & (right >= self.promise * sooner - 1e-9)
        if not keeps.any():
            return None
        own, rows = self.player.sequences, self._records.at(int(keeps.argmax()))
        rows = rows[parts[self._part[own.of_row[rows]]]]
        skill, skills = own.skill[own.of_row[rows]], len(self.player.log.skills)
        count, right = (np.bincount(skill, each, skills) for each in (None, own.correct[rows + 1]))
        return Pick(int(keeps.argmax()), _wilson_high(right, count) < self.promise)

    @cached
    def _part(self) -> Ints:
        """Which fifth of the students each sequence is in."""
        log = self.player.log
        parts = assign_folds(log.shuffled_students(0), PARTS, len(log.students))
        return parts[self.player.sequences.student]

    def _records_of(self, seen: RuleInputs) -> Records:
        scores = getattr(seen, self.measure)
        return Records.of(self.player.sequences, scores, self.candidates, VALUES)

    @cached
    def _records(self) -> Records:
        return self._records_of(self.seen)

    @cached
    def _by_part(self) -> tuple[Floats, Floats]:
        """For each part and value, how many go sooner and how many of them are right next."""
        own = self.player.sequences
        records = self._records if self.unedited is self.seen else self._records_of(self.unedited)
        part, right = self._part[own.of_row[records.rows]], own.correct[records.rows + 1]
        return records.sums(None, part, PARTS), records.sums(right, part, PARTS)


def _wilson_high(right: np.ndarray, count: np.ndarray) -> Floats:
    """The top of Wilson's 95% interval for each share. On one skill, each is another student."""
    reach = Z_95 * np.sqrt(right * (count - right) / np.maximum(count, 1) + Z_95**2 / 4)
    return np.asarray((right + Z_95**2 / 2 + reach) / (count + Z_95**2))
