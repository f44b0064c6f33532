"""A skill's parameters, and the settings of their fit."""

from dataclasses import dataclass, fields
from typing import Self

from frtkt_core.errors import require


@dataclass(frozen=True)
class Parameters:
    """The defaults are the paper's starting point."""

    prior: float = 0.5
    learn: float = 0.1
    guess: float = 0.1
    slip: float = 0.1
    forget: float = 0.0

    def __post_init__(self) -> None:
        require(all(0 <= value <= 1 for value in self.row()), "A parameter must be from 0 to 1.")

    def row(self) -> tuple[float, ...]:
        return self.prior, self.learn, self.guess, self.slip, self.forget

    @property
    def degenerate(self) -> bool:
        """A student who knows the skill does no better than one who does not."""
        return self.guess + self.slip >= 1


PARAMETERS = tuple(field.name for field in fields(Parameters))
"""The order of the columns in an array of parameters."""


@dataclass(frozen=True)
class BktSettings:
    """`shrinkage` is the number of pseudo-answers that pull each parameter to the pooled fit.

    A fit has converged when a cycle of three EM steps gains less log-likelihood than `tolerance`.
    """

    max_guess: float = 0.49
    max_slip: float = 0.49
    shrinkage: float = 10.0
    forget: bool = False
    extra_starts: int = 0
    seed: int = 0
    max_iterations: int = 1000
    tolerance: float = 1e-5

    def __post_init__(self) -> None:
        bounds = (self.max_guess, self.max_slip)
        require(
            all(0.01 <= bound <= 1 for bound in bounds),
            "Give bounds on guess and slip from 0.01 to 1.",
        )
        require(0 <= self.shrinkage <= 1e6, "Give a shrinkage from 0 to 1,000,000.")
        require(0 <= self.extra_starts <= 100, "Give from 0 to 100 extra starts.")
        require(1 <= self.max_iterations <= 100_000, "Give from 1 to 100,000 iterations.")
        require(
            self.tolerance > 0 and self.seed >= 0,
            "Give a positive tolerance, and a seed of 0 or more.",
        )

    @classmethod
    def paper(cls) -> Self:
        """Wang and Heffernan's fit: no bounds and no shrinkage."""
        return cls(max_guess=1.0, max_slip=1.0, shrinkage=0.0)
