"""The settings of a fit, as the arrays that its kernels read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.bkt.kernels import EDGE, FORGET, HIGHEST, LOWEST, MEAN, PSEUDO
from frtkt_core.bkt.settings import PARAMETERS, BktSettings, Given, Parameters
from frtkt_core.errors import InputError, quoted
from frtkt_core.log import Log
from frtkt_core.log.name_matching import KnownNames


@dataclass(frozen=True, eq=False)
class Constraints:
    """The bounds, shrinkage and starting points of each skill's fit, grouped into rules.

    Rule 0 is for skills that the settings do not name, and each named skill has its own. A named
    skill that is not among those being fitted is ignored, as they may be only a part of the log's.

    For each rule, `limits` has the rows `PSEUDO`, `MEAN`, `LOWEST` and `HIGHEST`, and `starts` a
    row a start. Their columns are `PARAMETERS`.
    """

    of_skill: Ints
    limits: Floats
    starts: Floats

    @classmethod
    def of(cls, settings: BktSettings, skills: pd.Index) -> Self:
        codes = _codes((*settings.fixed, *settings.start), skills)
        named = sorted(set(codes.values()))
        of_skill = np.zeros(len(skills), np.int32)
        of_skill[named] = np.arange(1, len(named) + 1)
        limits = np.zeros((len(named) + 1, 4, len(PARAMETERS)))
        limits[:, HIGHEST] = np.minimum(list(settings.highest.values()), 1 - EDGE)
        limits[:, LOWEST] = np.minimum(limits[:, HIGHEST], EDGE)
        shape, highest = (settings.extra_starts, len(PARAMETERS)), [0.95, 0.5, 0.45, 0.45, 0.2]
        random = np.random.default_rng(settings.seed).uniform(0.02, highest, shape)
        # Forgetting cannot start at zero, which EM never leaves.
        starts = np.tile(np.vstack([Parameters(forget=0.1).row(), random]), (len(limits), 1, 1))
        for given, target in (
            (settings.start, starts[:, :1]),
            (settings.fixed, limits[:, LOWEST:]),
        ):
            own = (each for each in given if each.skill is None or each.skill in codes)
            for each in sorted(own, key=lambda each: each.skill is not None):
                rules = slice(None) if each.skill is None else of_skill[codes[each.skill]]
                at = PARAMETERS.index(each.parameter)
                target[rules, :, at] = np.clip(each.value, 0 if at == FORGET else EDGE, 1 - EDGE)
        return cls(of_skill, limits, starts.clip(limits[:, [LOWEST]], limits[:, [HIGHEST]]))

    def only(self, rule: int) -> Self:
        """A copy for fitting a single tree by this rule: one skill, or all of them pooled."""
        return replace(self, of_skill=np.array([rule], np.int32))

    def toward(self, pooled: Parameters, pseudo_answers: float) -> Self:
        limits = self.limits.copy()
        limits[:, PSEUDO], limits[:, MEAN] = pseudo_answers, pooled.row()
        return replace(self, limits=limits)

    def within(self, parameters: Parameters) -> Floats:
        """These parameters clipped to each skill's bounds and fixed values, with a row a skill."""
        rows = np.clip(parameters.row(), self.limits[:, LOWEST], self.limits[:, HIGHEST])
        return np.asarray(rows[self.of_skill])

    @property
    def bounds(self) -> Floats:
        """The first skill's lowest values, and its highest."""
        return np.asarray(self.limits[self.of_skill[0], [LOWEST, HIGHEST]])

    @property
    def free(self) -> Mask:
        """Which parameters are fitted rather than fixed, with a row a skill."""
        return np.asarray((self.limits[:, LOWEST] < self.limits[:, HIGHEST])[self.of_skill])


def require_known_skills(settings: BktSettings, *logs: Log) -> None:
    """Refuse a fixed or starting value for a skill that none of the logs has."""
    for name in unknown_skills(settings, *logs):
        raise InputError(
            f"A fixed or starting value is for the skill {quoted([name])}, which the log "
            f"lacks. Drop it, or choose from {quoted(logs[0].skills)}."
        )


def unknown_skills(settings: BktSettings, *logs: Log) -> list[str]:
    """The skills that the settings name, and that no log has as a joint or a single skill."""
    given = [each for each in (*settings.fixed, *settings.start) if each.skill is not None]
    names = {name for log in logs if given for name in log.skills.union(log.single_skills)}
    codes = _codes(given, pd.Index(sorted(names), dtype="str"))
    return [str(each.skill) for each in given if each.skill not in codes]


def _codes(given: Sequence[Given], skills: pd.Index) -> dict[str, int]:
    named = [each.skill for each in given if each.skill is not None]
    known = KnownNames(skills.tolist() if named else ())
    return {name: skills.get_loc(spelt) for name in named if (spelt := known.spelling(name))}
