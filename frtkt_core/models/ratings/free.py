"""The weights that a search moves, as one vector, and the axes along which it moves them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from frtkt_core.arrays import Floats, Mask
from frtkt_core.caching import cached
from frtkt_core.models.ratings.weights import PENALTY, Weights

NUDGE = 1e-5
DAMPING = 0.1
"""The share of the rough curvature that is added to the measured one, lest a step go too far."""
LEVEL_WITH_PRACTICE = 0.8
"""Roughly how a skill's level and its slope of practice are correlated."""


@dataclass(frozen=True, eq=False)
class Free:
    """Those of the `weights` whose rough `curvature`, by name, is above 0."""

    weights: Weights
    curvature: Mapping[str, Floats]

    @cached
    def masks(self) -> dict[str, Mask]:
        return {name: each > 0 for name, each in self.curvature.items()}

    @cached
    def vector(self) -> Floats:
        return self.packed(self.weights._asdict())

    @cached
    def penalty(self) -> Floats:
        return self.packed(PENALTY)

    @cached
    def centre(self) -> Floats:
        """Where the penalty is 0."""
        own = self.weights
        start = Weights.start(len(own.level), len(own.easiness), len(own.factor))
        return self.packed(start._asdict())

    def packed(self, values: Mapping[str, Floats | float]) -> Floats:
        masks = self.masks.items()
        return np.concatenate([np.broadcast_to(values[n], mask.shape)[mask] for n, mask in masks])

    def unpacked(self, vector: Floats) -> Weights:
        changed, at = {}, 0
        for name, mask in self.masks.items():
            changed[name], size = getattr(self.weights, name).copy(), int(mask.sum())
            changed[name][mask], at = vector[at : at + size], at + size
        return self.weights._replace(**changed)

    def rough_axes(self) -> sparse.csr_array:
        """Each weight alone, scaled so that they all move at about the same pace."""
        return sparse.diags_array((self.packed(self.curvature) + self.penalty) ** -0.5)

    def measured_axes(self, predict: Callable[[Weights], Floats], answers: int) -> sparse.csr_array:
        """Axes along which the loss on so many `answers` curves by about 1, each independently.

        The weights that all answers share are much alike in their effect. Their Fisher information
        is measured by nudging each, on the sample of answers that `predict` predicts.
        """
        vector, rough, penalty = self.vector, self.packed(self.curvature), self.penalty
        own = ("level", "practice", "easiness")
        shared = np.flatnonzero(self.packed({name: name not in own for name in self.masks}))
        p, places = predict(self.weights), np.arange(len(vector), dtype=float)
        nudged = np.array([predict(self.unpacked(vector + NUDGE * (places == j))) for j in shared])
        slopes = (nudged - p) / (NUDGE * np.sqrt(p * (1 - p)))
        information = slopes @ slopes.T * answers / len(p)
        information += np.diag((DAMPING * rough + penalty)[shared])
        apart = np.linalg.inv(np.linalg.cholesky(information)).T
        # As a skill's slope rises its level falls, so that its mean stays where it is.
        place, both = self.unpacked(places), self.masks["practice"]
        level, practice = place.level[both].astype(int), place.practice[both].astype(int)
        joint = LEVEL_WITH_PRACTICE * np.sqrt(rough[level] * rough[practice])
        fall = joint / (rough + penalty)[level]
        alone = (rough + penalty) ** -0.5
        alone[shared], alone[practice] = 0, ((rough + penalty)[practice] - fall * joint) ** -0.5
        rows = np.r_[np.repeat(shared, len(shared)), level]
        columns = np.r_[np.tile(shared, len(shared)), practice]
        values = np.r_[apart.ravel(), -fall * alone[practice]]
        together = sparse.csr_array((values, (rows, columns)), (len(alone), len(alone)))
        return sparse.diags_array(alone) + together
