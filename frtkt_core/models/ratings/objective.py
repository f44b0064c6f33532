"""The ratings' penalised log loss, and its minimum."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.caching import cached
from frtkt_core.models.ratings import kernels
from frtkt_core.models.ratings.free import Free
from frtkt_core.models.ratings.kernels import SCOPES, Links, Terms
from frtkt_core.models.ratings.weights import Weights
from frtkt_core.parallel import in_parallel, one_blas_thread

ANSWERS_WORTH_A_THREAD = 80_000
COSTLY = 150_000
"""With more answers than this, a pass over them costs more than it does to plan the search."""
SAMPLE, MEASURED = 8, 5000
"""A plan fits one student in so many first, and measures its axes on so many answers."""
MOST_PASSES, MOST_STARTS = 200, 3
TOLERANCE = 1e-5
"""A search ends when a step lowers the loss by less than this share of it."""
LEFT_TO_GAIN = 3e-5
"""A planned search ends when its next step promises less than this for each answer."""
FIRST_STEP = 0.7
"""A planned search's first step is this share of Newton's, and moves no weight by more than 1."""
CONVERGED, STOPPED = 0, 99


class Minimum(NamedTuple):
    """The weights that a search ended at, and whether it converged."""

    weights: Weights
    converged: bool


@dataclass(frozen=True, eq=False)
class Objective:
    """The log loss of some students' answers. Each has a `slot` of easiness and a `cell`.

    `practised` and `share` are as in `Weights.terms`.
    """

    links: Links
    students: Ints
    slot: Ints
    cell: Ints
    practised: Mask
    share: Floats

    @cached
    def answers(self) -> int:
        return int(np.diff(self.links.starts)[self.students].sum())

    def terms(self, weights: Weights) -> Terms:
        return weights.terms(self.practised, self.share)

    def __call__(self, weights: Weights, of_easiness: bool) -> tuple[float, Weights]:
        """The loss and its gradient, which covers the terms that `kernels.sweep` describes."""
        terms = self.terms(weights)
        shapes = terms if of_easiness else terms._replace(easiness=np.zeros(0))

        def part(students: Ints) -> tuple[float, Terms]:
            by = Terms(*map(np.zeros_like, shapes))
            return kernels.sweep(self.links, students, self.slot, self.cell, terms, by), by

        threads = min(max(self.answers // ANSWERS_WORTH_A_THREAD, 1), 8)
        shares = np.array_split(self.students, threads)
        losses, parts = zip(*in_parallel(part, shares), strict=True)
        by = Terms(*(sum(each[1:], each[0]) for each in zip(*parts, strict=True)))
        return sum(losses), Weights.gradient(terms, by, self.practised, self.share)

    def predict(self, weights: Weights) -> Floats:
        """P(correct) for these students' answers, in order."""
        terms, none = self.terms(weights), np.zeros((0, SCOPES))
        return kernels.follow(self.links, self.students, self.slot, self.cell, terms, True, none)

    def penalised(self, free: Free, vector: Floats) -> tuple[float, Floats]:
        """The loss plus the penalty, and its gradient, with the free weights at this vector."""
        loss, gradient = self(free.unpacked(vector), "easiness" in free.masks)
        pull = free.penalty * (vector - free.centre)
        loss += float(pull @ (vector - free.centre)) / 2
        return loss, free.packed(gradient._asdict()) + pull

    def minimised(self, weights: Weights, curvature: dict[str, Floats]) -> Minimum:
        """Minimise the loss plus the penalty, over the weights whose `curvature` is above 0."""
        with one_blas_thread():
            return self._search(Free(weights, curvature), planned=self.answers > COSTLY)

    def _every(self, step: int) -> "Objective":
        return replace(self, students=self.students[::step].copy())

    def _search(self, free: Free, planned: bool) -> Minimum:
        """L-BFGS. A `planned` search starts from a sample's minimum, and goes on measured axes.

        On those, the gradient tells how long the first step should be, and how much is left.
        """
        from scipy.optimize import minimize  # slow to import

        if self.answers > COSTLY and len(self.students) > SAMPLE**2:
            lower = {name: each / SAMPLE for name, each in free.curvature.items()}
            start, _ = self._every(SAMPLE)._search(Free(free.weights, lower), planned)
            free = Free(start, free.curvature)
        few = self._every(max(self.answers // MEASURED, 1))
        axes = free.measured_axes(few.predict, self.answers) if planned else free.rough_axes()
        back = axes.T
        at_start, unit, left = self.penalised(free, free.vector), 1.0, [np.inf]
        if planned:  # SciPy's first step is always 1 long
            slope = back @ at_start[1]
            unit = np.linalg.norm(slope) * min(FIRST_STEP, 1 / np.abs(axes @ slope).max())

        def along(place: Floats) -> tuple[float, Floats]:
            moved = free.vector + axes @ (unit * place)
            loss, gradient = self.penalised(free, moved) if place.any() else at_start
            left[0] = np.square(slope := back @ gradient).sum() / 2
            return loss, unit * slope

        def stop_if_near(_place: Floats) -> None:
            if planned and left[0] < LEFT_TO_GAIN * self.answers:
                raise StopIteration

        options = {"maxfun": MOST_PASSES, "ftol": TOLERANCE / (100 if planned else 1)}
        place, how = np.zeros(len(free.vector)), {"method": "L-BFGS-B", "callback": stop_if_near}
        for _ in range(MOST_STARTS):  # a search that stalls goes on with a clear memory
            found = minimize(along, place, jac=True, options=options, **how)
            place, converged = found.x, found.status in (CONVERGED, STOPPED)
            if converged:
                break
        return Minimum(free.unpacked(free.vector + axes @ (unit * place)), converged)
