"""A log's sequences as prefix trees, built once for all iterations, starts, folds and resamples."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np

from frtkt_core.arrays import Floats, Ints
from frtkt_core.bkt import kernels
from frtkt_core.bkt.constraints import Constraints
from frtkt_core.bkt.settings import PARAMETERS, BktSettings
from frtkt_core.caching import cached
from frtkt_core.log import Log
from frtkt_core.log.singles import Singles, single_skills
from frtkt_core.parallel import CORES, in_parallel

NODES_WORTH_A_THREAD = 5_000
COMPILING = "First run: compiling the fast routines. This takes some seconds, and happens once."


@dataclass(frozen=True, eq=False)
class Estimates:
    """The results of fitting trees: an entry, or a row of `parameters`, for each.

    A tree with no sequences has zeros.
    """

    parameters: Floats
    log_likelihood: Floats
    sweeps: Floats
    converged: Floats
    wrong: Floats
    right: Floats
    sequences: Floats


@dataclass(frozen=True, eq=False)
class Trees:
    """Flattened trees, and the last node and the student of each sequence."""

    start: Ints
    parent: Ints
    result: Ints
    last_node: Ints
    owner: Ints

    @classmethod
    def of(cls, child: Ints, roots: int, last_node: Ints, owner: Ints) -> Self:
        start, parent, result, place = kernels.flatten(child, roots)
        return cls(start, parent, result, place[last_node], owner)

    def estimate(self, weights: Floats, settings: BktSettings, rules: Constraints) -> Estimates:
        """Fit each tree, counting each student a whole number of times, which may be none."""
        ending = np.asarray(np.bincount(self.last_node, weights[self.owner], self.start[-1]), float)

        def fit(span: tuple[int, int]) -> Floats:
            return kernels.fit_trees(
                self.start[span[0] : span[1] + 1],
                self.parent,
                self.result,
                ending,
                rules.of_skill[span[0] : span[1]],
                rules.starts,
                rules.limits,
                settings.max_iterations,
                float(settings.tolerance),
            )

        shares = min(8 * CORES, 1 + len(ending) // NODES_WORTH_A_THREAD)
        edges = np.unique(np.searchsorted(self.start, np.linspace(0, len(ending), shares + 1)))
        fits = np.concatenate(in_parallel(fit, pairwise(edges)))
        parameters, facts = np.hsplit(fits, [len(PARAMETERS)])
        return Estimates(parameters.copy(), *facts.T)


@dataclass(frozen=True, eq=False)
class Forest:
    """A log with its prefix trees, each built when it is first needed."""

    log: Log

    @cached
    def by_skill(self) -> Trees:
        log = self.log
        child, last_node, owner = kernels.grow(log.student, log.skill, log.correct, len(log.skills))
        return Trees.of(child, len(log.skills), last_node, owner)

    @cached
    def pooled(self) -> Trees:
        """All the sequences in one tree."""
        trees = self.by_skill
        child, place = kernels.merge(trees.start, trees.parent, trees.result)
        return Trees.of(child, 1, place[trees.last_node], trees.owner)

    @cached
    def singles(self) -> Singles:
        return single_skills(self.log)

    @cached
    def of_single_skills(self) -> "Forest":
        """The forest of the same students, with an answer on several skills counted for each."""
        return Forest(self.singles.log)


def compiled() -> bool:
    """Whether the kernels are already compiled, in memory or on disk."""
    fit: Any = kernels.fit_trees
    cache = fit.stats.cache_path
    on_disk = cache and any(Path(cache).glob("kernels.fit_trees-*.nbi"))
    return bool(fit.signatures or on_disk)
