"""The rules by which a tutor stops a student's practice of a skill.

To add one, add an entry to `RULES`. The replay and the tracker both run it from there.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.errors import InputError, counted, quoted, require
from frtkt_core.log.name_matching import key_of
from frtkt_core.models.kt import predicted_from
from frtkt_core.models.serving.parameter_set import ParameterSet

MOST_COUNTED = 20
USUAL_MASTERY, USUAL_IN_A_ROW = 0.95, 3
BEFORE_AN_EXIT = 2
"""The right answers in a row that an early exit asks for, beside its measure."""


class RuleInputs(NamedTuple):
    """What a rule can see of a student on a skill, just after an answer. Each is an array.

    Attributes:
        answers, right: How many answers they have given on the skill, and how many were right.
        in_a_row: The length of their current run of right answers.
        mastery, predicted: KT's probability that they know it, and that the next answer is right.
        chance: The ratings' chance that the next answer is right, whenever it comes.
    """

    answers: Ints
    right: Ints
    in_a_row: Ints
    mastery: Floats
    predicted: Floats
    chance: Floats

    @classmethod
    def at_first(cls, parameters: Floats) -> "RuleInputs":
        """What is seen before any answer, for each row of KT's parameters."""
        none, prior = np.zeros(len(parameters), int), parameters[:, 0]
        return cls(none, none, none, prior, predicted_from(prior, parameters), 0 * prior)


@dataclass(frozen=True, eq=False)
class RuleKind:
    """One kind of rule: practice stops when its `measure` reaches a value.

    Attributes:
        label: Its name on the pages.
        phrase: The words that follow "stopping at", for a value.
        grid: The rising values that a replay tries.
        usual: The value that a page starts with.
        counts: Whether its value is a whole number, up to `MOST_COUNTED`. Otherwise it is a share.
        given: Whether it sees KT with the tutor's own parameters, in place of the fitted ones.
    """

    label: str
    phrase: Callable[[float], str]
    measure: Callable[[RuleInputs], Floats | Ints]
    grid: Floats
    usual: float
    counts: bool = False
    given: bool = False


_CHANCES = np.arange(200, 1000, 5) / 1000
_MASTERIES = np.r_[np.arange(2000, 9800, 100), np.arange(9800, 9990, 10), 9990:10000] / 10_000
_MASTERY = RuleKind(
    "Mastery, with fitted parameters",
    lambda value: f"a mastery of {value:g}",
    lambda seen: seen.mastery,
    _MASTERIES,
    USUAL_MASTERY,
)

RULES = {
    "in_a_row": RuleKind(
        "Right in a row",
        lambda value: f"{counted(int(value), 'right answer')} in a row",
        lambda seen: seen.in_a_row,
        np.arange(2.0, 7),
        USUAL_IN_A_ROW,
        counts=True,
    ),
    "given_mastery": replace(_MASTERY, label="Mastery, with today's parameters", given=True),
    "mastery": _MASTERY,
    "predicted": RuleKind(
        "KT's prediction",
        lambda value: f"a predicted {100 * value:g}%",
        lambda seen: seen.predicted,
        _CHANCES,
        0.75,
    ),
    "chance": RuleKind(
        "The ratings' chance",
        lambda value: f"a chance of {100 * value:g}% from the ratings",
        lambda seen: seen.chance,
        _CHANCES,
        0.75,
    ),
}


@dataclass(frozen=True, repr=False)
class StopRule:
    """A rule that stops practice when a measure of the student reaches a threshold.

    >>> StopRule("chance", 0.8, today=StopRule("in_a_row", 3))

    Attributes:
        rule: The measure. `in_a_row` counts right answers. `mastery` is KT's with the fitted
            parameters, and `given_mastery` with the tutor's own. `predicted` is KT's P(correct),
            which for each skill is a threshold of mastery. `chance` is the ratings' chance, which
            needs a `Tracker`.
        value: The threshold: a whole number for `in_a_row`, and otherwise a probability.
        today: Makes this an early exit. That rule still holds, and this one also stops a student
            whose last two answers were right.
        no_exit: The skills on which only `today` holds.
        least: The fewest answers that it waits for.
        parameters: A tutor's own, for KT to run on in place of the fitted ones. Any thresholds or
            exits in them take the place of `value`.
    """

    rule: str
    value: float
    today: "StopRule | None" = None
    no_exit: tuple[str, ...] = ()
    least: int = 1
    parameters: ParameterSet | None = None

    def __post_init__(self) -> None:
        choices = ", ".join(RULES)
        require(self.rule in RULES, f"{quoted([self.rule])} is no rule. Give one of {choices}.")
        if self.kind.counts:
            whole = self.value in range(1, MOST_COUNTED + 1)
            require(whole, f"Give {self.rule} a whole number, from 1 to {MOST_COUNTED}.")
        else:
            require(0 < self.value < 1, f"Give {self.rule} a value between 0 and 1, such as 0.95.")
        object.__setattr__(self, "value", float(self.value))

    @classmethod
    def parsed(cls, text: "StopRule | str") -> "StopRule":
        """A rule as it is, or from text such as `mastery=0.95`."""
        if isinstance(text, StopRule):
            return text
        name, _, value = str(text).partition("=")
        try:
            number = float(value.replace(",", "."))
        except ValueError as error:
            remedy = "Write it as in_a_row=3 or predicted=0.7."
            raise InputError(f"{quoted([text])} is no rule. {remedy}") from error
        return cls(name.strip().lower(), number)

    def __str__(self) -> str:
        return f"{self.today}, or {self.own_words}" if self.today else self.own_words

    def __repr__(self) -> str:
        """Python that gives the rule again."""
        changed = (f.name for f in fields(self)[2:-1] if getattr(self, f.name) != f.default)
        more = [f"{name}={getattr(self, name)!r}" for name in changed]
        if own := self.parameters:
            from_file = own.format and not own.every and (own.format != "csv" or own.exits)
            written = f"ParameterSet({own.skills!r}, {own.every!r}, thresholds={own.thresholds!r})"
            more.append(f"parameters={f'load_parameters({own.name!r})' if from_file else written}")
        return f"StopRule({', '.join([repr(self.rule), f'{self.value:g}', *more])})"

    @property
    def kind(self) -> RuleKind:
        """Its entry in `RULES`."""
        return RULES[self.rule]

    @property
    def of_kt(self) -> bool:
        """Whether it goes by KT's parameters, and so is a threshold of mastery for each skill."""
        return self.rule in ("given_mastery", "mastery", "predicted")

    @property
    def own_words(self) -> str:
        """The rule without `today`, as words to follow "stopping at"."""
        said = self.kind.phrase(self.value)
        if self.kind.given and self.parameters and len({*self.parameters.thresholds.values()}) > 1:
            said = "each skill's threshold"
        if self.today and self.parameters and len({*self.parameters.exits.values()}) > 1:
            said = "each skill's exit"
        if self.today:
            said = f"two right in a row, and {said}"
        elif self.of_kt:
            whose = "today's" if self.parameters or self.kind.given else "the new"
            said += f" with {whose} parameters"
        return said + f", once {self.waits}" * bool(self.waits)

    @property
    def waits(self) -> str:
        """How many answers it waits for, in words, if that could hold it up."""
        anyway = BEFORE_AN_EXIT if self.today else 1
        return f"there are {self.least} answers" if self.least > anyway else ""

    def is_met(
        self, see: Callable[[ParameterSet | None], RuleInputs], skills: pd.Index, skill: Ints
    ) -> Mask:
        """Whether it is met in each of some cases, whose `skill` is an index into `skills`.

        `see` gives their inputs under some parameters or, for None, under the fitted ones.
        """
        own = self.parameters
        require(
            own or not self.kind.given,
            "given_mastery needs the tutor's parameters. Give the rule those, or use mastery.",
        )
        seen, values = see(own), np.full(len(skills), self.value)
        if own and own.thresholds and self.kind.given:
            values = np.array([own.thresholds.get(own.key(name), self.value) for name in skills])
            values[values >= 1] = np.inf
        if own and own.exits and self.today:
            values = np.array([own.exits.get(own.key(name), np.inf) for name in skills])
        if without := set(map(key_of, self.no_exit)):
            values[[key_of(name) in without for name in skills]] = np.inf
        met: Mask = (self.kind.measure(seen) >= values[skill]) & (seen.answers >= self.least)
        if not self.today:
            return met
        return (met & (seen.in_a_row >= BEFORE_AN_EXIT)) | self.today.is_met(see, skills, skill)

    def to_dict(self) -> dict[str, Any]:
        """The rule as plain values for JSON, without any parameters."""
        exit = {"today": self.today.to_dict(), "no_exit": self.no_exit} if self.today else {}
        return {"rule": self.rule, "value": self.value, **exit, "sentence": str(self)}
