"""An answer on several skills, counted once for each of them.

A joint skill such as `Area + Ratios` predicts better, but a tutor or a teacher has no such skill.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from frtkt_core.arrays import Ints
from frtkt_core.log.log import Log


class Singles(NamedTuple):
    """A log with a row for each answer and each of its skills, and each row's original `answer`."""

    log: Log
    answer: Ints


def single_skills(log: Log, joint: Mapping[str, Sequence[str]] | None = None) -> Singles:
    """Repeat each answer on a joint skill, once for each of its single skills.

    `joint` has the parts of each joint skill, and is the log's own by default. One copy of an
    answer reveals the result of the next, so only a model of one skill at a time may read them.
    """
    joint = log.joint_skills if joint is None else joint
    parts = [joint.get(name, (name,)) for name in log.skills.tolist()]
    sizes = np.array([len(each) for each in parts])
    if sizes.max() == 1:
        return Singles(log, np.arange(len(log)))
    copies = sizes[log.skill]
    answer = np.repeat(np.arange(len(log)), copies)
    copy = np.arange(len(answer)) - (np.cumsum(copies) - copies)[answer]
    names = pd.Categorical(pd.array([name for each in parts for name in each], "str"))
    skill = names.take((np.cumsum(sizes) - sizes)[log.skill[answer]] + copy)
    answers = log.answers.take(answer).assign(skill=skill)
    origins = log.origins.take(answer)
    singles = Log.of(answers, log.audit, log.simulated, origins, log.problems_in_skills)
    return Singles(singles, answer)
