"""A skill's parameters, and the settings of their fit."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from frtkt_core.errors import listed, quoted, require
from frtkt_core.log.attributes import OWN_COLUMNS, column_name
from frtkt_core.log.names import one_name


@dataclass(frozen=True)
class Parameters:
    """One skill's knowledge tracing parameters, each a probability.

    The defaults are the paper's starting point.

    Attributes:
        prior: The chance of knowing the skill before the first answer.
        learn: The chance of learning it after an answer.
        guess: The chance of a right answer without knowing it.
        slip: The chance of a wrong answer despite knowing it.
        forget: The chance of losing it after an answer.
    """

    prior: float = 0.5
    learn: float = 0.1
    guess: float = 0.1
    slip: float = 0.1
    forget: float = 0.0

    def __post_init__(self) -> None:
        in_range = all(0 <= value <= 1 for value in self.row())
        require(in_range, "Give each parameter a value from 0 to 1, such as 0.2 for 20%.")

    def row(self) -> tuple[float, ...]:
        """The five values, in the order of the fields."""
        return self.prior, self.learn, self.guess, self.slip, self.forget

    @property
    def degenerate(self) -> bool:
        """Whether a student who knows the skill does no better than one who does not."""
        return self.guess + self.slip >= 1


PARAMETERS = tuple(field.name for field in fields(Parameters))
"""The order of the columns in an array of parameters."""


@dataclass(frozen=True)
class Given:
    """A fixed or starting value for one parameter.

    Attributes:
        parameter: `prior`, `learn`, `guess`, `slip` or `forget`.
        value: A probability.
        skill: The skill that it is for. With None, it is for every skill that is given no other.
    """

    parameter: str
    value: float
    skill: str | None = None

    def __post_init__(self) -> None:
        cause = f"{quoted([self.parameter])} is not a parameter."
        require(self.parameter in PARAMETERS, f"{cause} Give one of {', '.join(PARAMETERS)}.")
        require(0 <= self.value <= 1, f"Give a value from 0 to 1 for {self.parameter}.")

    def __str__(self) -> str:
        return f"{self.parameter} {self.value:g}" + (f" for {self.skill}" if self.skill else "")


@dataclass(frozen=True)
class BktSettings:
    """How knowledge tracing is fitted.

    `fixed` and `start` may each be given as a dict:

        BktSettings(guess_slip_by="problem", fixed={"learn": 0.1, "prior": {"Ratios": 0.3}})

    Attributes:
        max_guess: The upper bound on guess.
        max_slip: The upper bound on slip.
        shrinkage: The number of pseudo-answers that pull each parameter to the pooled fit.
        forget: Whether to fit forgetting.
        extra_starts: How many random starting points to try beside the usual one.
        seed: The seed of those starts, and of resampling.
        max_iterations: Roughly the most EM steps to take from each start.
        tolerance: A fit has converged when a cycle of three EM steps gains less log-likelihood.
        guess_slip_by: A column by whose values guess and slip differ.
        learn_by: A column by whose values learn differs.
        prior_by: A column by whose values the prior differs.
        fixed: Values at which parameters are held.
        start: Values from which the fit begins.
    """

    max_guess: float = 0.49
    max_slip: float = 0.49
    shrinkage: float = 10.0
    forget: bool = False
    extra_starts: int = 0
    seed: int = 0
    max_iterations: int = 1000
    tolerance: float = 1e-5
    guess_slip_by: str | None = None
    learn_by: str | None = None
    prior_by: str | None = None
    fixed: tuple[Given, ...] = ()
    start: tuple[Given, ...] = ()

    def __post_init__(self) -> None:
        for name in ("guess_slip_by", "learn_by", "prior_by"):
            object.__setattr__(self, name, column_name(getattr(self, name)))
        for name in ("fixed", "start"):
            object.__setattr__(self, name, _given(getattr(self, name)))
        bounds = (self.max_guess, self.max_slip)
        in_range = all(0.01 <= bound <= 1 for bound in bounds)
        require(in_range, "Give bounds on guess and slip from 0.01 to 1.")
        require(0 <= self.shrinkage <= 1e6, "Give a shrinkage from 0 to 1,000,000.")
        require(0 <= self.extra_starts <= 100, "Give from 0 to 100 extra starts.")
        require(1 <= self.max_iterations <= 100_000, "Give from 1 to 100,000 iterations.")
        require(self.tolerance > 0, "Give a positive tolerance.")
        require(self.seed >= 0, "Give a seed of 0 or more.")
        for each in self.start:
            require(
                each.value <= self.highest[each.parameter],
                f"The fit cannot start from {each.parameter} {each.value:g}, as the most is "
                f"{self.highest[each.parameter]:g}. "
                "Raise the bound or allow forgetting, or start lower.",
            )

    @property
    def highest(self) -> dict[str, float]:
        """Each parameter's upper bound. A fixed value may pass it."""
        bounds = {"guess": self.max_guess, "slip": self.max_slip, "forget": float(self.forget)}
        return dict.fromkeys(PARAMETERS, 1.0) | bounds

    @property
    def forgets(self) -> bool:
        """Whether the model has forgetting, either fitted or fixed above 0."""
        return self.forget or any(each.parameter == "forget" and each.value for each in self.fixed)

    @property
    def columns(self) -> dict[str, str]:
        """For each parameter that differs by a column, that column."""
        shared = dict.fromkeys(("guess", "slip"), self.guess_slip_by)
        named = {"prior": self.prior_by, "learn": self.learn_by, **shared}
        return {parameter: column for parameter, column in named.items() if column}

    @property
    def kept_columns(self) -> tuple[str, ...]:
        """The columns that must be kept when the log is read."""
        return tuple({name: None for name in self.columns.values() if name not in OWN_COLUMNS})

    def without(self, skills: Container[str]) -> Self:
        """A copy with no fixed or starting value for these skills."""
        fixed, start = (
            tuple(each for each in given if each.skill is None or each.skill not in skills)
            for given in (self.fixed, self.start)
        )
        return replace(self, fixed=fixed, start=start)

    @property
    def plain(self) -> Self:
        """A copy in which no parameter differs by a column."""
        return replace(self, guess_slip_by=None, learn_by=None, prior_by=None)

    def describe(self) -> str:
        """The settings in words, as departures from the default fit or from the paper's."""
        name, usual = "default fit", BktSettings()
        if min(self.max_guess, self.max_slip) == 1:
            name, usual = "the paper's fit", BktSettings.paper()
        changes = []
        for each in fields(self):
            value, label = getattr(self, each.name), each.name.replace("_", " ")
            if value == getattr(usual, each.name):
                continue
            if value is True:
                changes.append("forgetting")
            elif isinstance(value, tuple):
                changes += [f"{label} {given}" for given in value]
            else:
                changes.append(f"{label} {one_name(value)}")
        return f"{name} with {', '.join(changes)}" if changes else name

    @classmethod
    def paper(cls) -> Self:
        """The settings of Wang and Heffernan's fit: no bounds and no shrinkage."""
        return cls(max_guess=1.0, max_slip=1.0, shrinkage=0.0)


def _given(values: Iterable[Given] | Mapping[str, Any] | Given) -> tuple[Given, ...]:
    """The values as a tuple of `Given`. Of two for one parameter and skill, the later holds."""
    if isinstance(values, Mapping):
        values = [
            Given(parameter, value, skill)
            for parameter, own in values.items()
            for skill, value in (own if isinstance(own, Mapping) else {None: own}).items()
        ]
    given: tuple[Given, ...] = listed(values)
    require(
        all(isinstance(each, Given) for each in given),
        'Give fixed and starting values as in {"guess": 0.2, "slip": {"Ratios": 0.1}}.',
    )
    return tuple({(each.parameter, each.skill): each for each in given}.values())
