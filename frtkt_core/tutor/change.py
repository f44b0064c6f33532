"""What a rule would change from today's: who goes sooner and how they do, and who stays longer."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Mask
from frtkt_core.models.serving.stopping import StopRule
from frtkt_core.stats.clusters import share_gain
from frtkt_core.stats.shares import shares_by
from frtkt_core.tutor.player import Player
from frtkt_core.tutor.sequences import Stops


@dataclass(frozen=True)
class Change:
    """What a rule would do in place of today's. Each interval is 95%, by student.

    A count is of sequences, each of which is one student on one skill. A share of nobody is NaN.

    Attributes:
        rule: The whole rule, as `Tracker.should_stop` takes it.
        held_out: Whether each student was judged by a value that was picked on other students.
        share_of_today: The share of today's practice that is saved. It is net of any that is added.
        saved: The same saving as a share of all the answers in the log.
        answers: That saving in answers.
        hours: That saving in hours, if the log has times.
        sooner: How many are let go sooner than today, with an answer still to come.
        right_sooner: The share of them who get that very next answer right.
        right_sooner_by_third: The same for the weakest, middle and strongest third of them,
            by their results on other skills.
        saved_on_wrong: The share of their saving that is from those who got it wrong.
        right_today: The share right just after today's stops, if the log has half of those answers.
        longer: How many stay longer than today.
        added: How many more answers the log shows them giving.
        log_ends: For how many of them the log ends first. If any, the saving is an upper bound.
        of_every_skill: Whether all of the log's skills were replayed.
        by_skill: A row a `skill`, with `sooner`, `right_sooner`, `longer` and `share_of_today`.
    """

    rule: StopRule
    held_out: bool
    share_of_today: float
    share_interval: tuple[float, float]
    saved: float
    saved_interval: tuple[float, float]
    answers: int
    hours: float | None
    sooner: int
    right_sooner: float
    right_interval: tuple[float, float]
    right_sooner_by_third: tuple[float, ...]
    saved_on_wrong: float
    right_today: float
    longer: int
    added: int
    log_ends: int
    of_every_skill: bool
    by_skill: pd.DataFrame = field(repr=False, compare=False)

    @property
    def right_next(self) -> float:
        """Another name for `right_sooner`."""
        return self.right_sooner

    @classmethod
    def of(cls, player: Player, rule: StopRule, today: Stops, new: Stops, held_out: bool) -> Self:
        own, log = player.sequences, player.log
        saving, results = today.given - new.given, own.next_results(new)
        sooner, longer = saving > 0, today.met & ((saving < 0) | ~new.met)
        saved, practice = (1.0 * np.bincount(own.student, n) for n in (saving, today.given))
        share, low, high, *_ = share_gain((saved, practice), (0 * saved, practice))
        next_sooner, whose = results[sooner].astype(int), own.student[sooner]
        right = shares_by(0 * next_sooner, next_sooner, whose).reindex([0])
        after_today = own.next_results(today)[today.met]
        known = after_today[~np.isnan(after_today)]
        # An answer on several skills is a row for each, and is saved only once.
        real = player.answers / len(log)
        hours = (own.seconds(today) - own.seconds(new)) * real / 3600
        thirds, of_all = _thirds(player, sooner), float(practice.sum() / len(log))
        counts = {"sooner": sooner, "right": sooner & (results == 1), "longer": longer}
        counts |= {"saved": saving, "today": today.given}
        sums = pd.DataFrame({name: np.bincount(own.skill, each) for name, each in counts.items()})
        by_skill = sums[["sooner", "longer"]].astype(int)
        by_skill.insert(0, "skill", log.skills)
        by_skill["right_sooner"] = sums["right"] / sums["sooner"]
        by_skill["share_of_today"] = sums["saved"] / sums["today"]
        return cls(
            rule=rule,
            held_out=held_out,
            share_of_today=share,
            share_interval=(low, high),
            saved=share * of_all,
            saved_interval=(low * of_all, high * of_all),
            answers=round(saving.sum() * real),
            hours=hours if log.timed.any() else None,
            sooner=int(sooner.sum()),
            right_sooner=float(right["observed"][0]),
            right_interval=(float(right["low"][0]), float(right["high"][0])),
            right_sooner_by_third=tuple(_mean(results, sooner & (thirds == n)) for n in range(3)),
            saved_on_wrong=_ratio(saving[sooner & (results == 0)].sum(), saving[sooner].sum()),
            right_today=_ratio(known.sum(), len(known) * (2 * len(known) >= len(after_today))),
            longer=int(longer.sum()),
            added=int(-saving[longer].sum()),
            log_ends=int((longer & ~new.met).sum()),
            of_every_skill=len(log.skills) == len(player.whole_log.skills),
            by_skill=by_skill,
        )

    def to_dict(self) -> dict[str, Any]:
        """The figures and the rule as plain values, for JSON."""
        figures = {name: own for name, own in vars(self).items() if name != "by_skill"}
        return {**figures, **self.rule.to_dict(), "right_next": self.right_sooner}


def _thirds(player: Player, among: Mask) -> Floats:
    """Which third of some sequences each is in, by its student's other skills, or else NaN."""
    own, log = player.sequences, player.whole_log
    student = log.students.get_indexer(player.log.students)[own.student]
    right = np.bincount(log.student, log.correct)[student]
    right -= np.add.reduceat(own.correct, own.starts, dtype=int)
    others = np.bincount(log.student)[student] - own.lengths
    rank = pd.Series(right / np.where(among & (others > 0), others, np.nan)).rank(pct=True)
    return np.asarray(np.ceil(3 * rank) - 1)


def _mean(values: Floats, where: Mask) -> float:
    return _ratio(values[where].sum(), where.sum())


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan
