"""What a tutor does today, and what the user has chosen to change."""

from dataclasses import dataclass, replace
from typing import Literal

from frtkt_core.errors import require
from frtkt_core.models.serving.parameter_set import ParameterSet
from frtkt_core.models.serving.stopping import USUAL_IN_A_ROW, USUAL_MASTERY, StopRule

MOST_LEAST = 50
TUTORS = {"bkt": "Your own code", "tracker": "frtkt's tracker", "oatutor": "OATutor"}


@dataclass(frozen=True)
class TutorSettings:
    """How a tutor stops practice today, and what is asked of a change.

    Attributes:
        parameters: The tutor's own BKT parameters. Only the skills that they cover are replayed.
        today: Its rule. By default that is what the parameters' file says, or else a mastery of
            0.95. With no parameters it is three right in a row.
        chosen: A rule to put in its place. With none, a replay suggests an early exit.
        least: The fewest answers on a skill that a new rule waits for.
        promise: The share of those let go sooner who must get their next answer right.
        runs: Which kind of tutor will run the change, as a key of `TUTORS`.
    """

    parameters: ParameterSet | None = None
    today: StopRule | None = None
    chosen: StopRule | None = None
    least: int = 1
    promise: float = 0.8
    runs: Literal["bkt", "tracker", "oatutor"] = "bkt"

    def __post_init__(self) -> None:
        for name in ("today", "chosen"):
            if (rule := getattr(self, name)) is not None:
                object.__setattr__(self, name, StopRule.parsed(rule))
        require(
            isinstance(self.parameters, ParameterSet | None),
            "Give the parameters as load_parameters reads them, or as a ParameterSet.",
        )
        require(1 <= self.least <= MOST_LEAST, f"Give the fewest answers from 1 to {MOST_LEAST}.")
        require(
            0.5 <= self.promise < 1, "Give a promise from 50% to under 100%, such as 0.8 for 80%."
        )
        rules = (each for each in (self.today, self.chosen) if each and not each.parameters)
        require(
            self.parameters or not any(each.kind.given for each in rules),
            "given_mastery is with the tutor's own parameters. Give those too, or choose another "
            "rule.",
        )

    @property
    def todays_rule(self) -> StopRule:
        """The rule `today` or its default, with the tutor's parameters in it if it needs them.

        A tutor checks its rule before the first problem too, so it waits only if its file says so.
        """
        own = self.parameters
        if self.today:  # a value that the user states overrules the file's
            own = own and replace(own, thresholds={})
            parameters = self.today.parameters or (own if self.today.of_kt else None)
            return replace(self.today, least=0, parameters=parameters)
        if not own or own.in_a_row:
            rule = StopRule("in_a_row", own.in_a_row if own else USUAL_IN_A_ROW, least=0)
        else:
            stated = set(own.thresholds.values())
            value = stated.pop() if len(stated) == 1 else USUAL_MASTERY
            rule = StopRule("given_mastery", value, least=own.least, parameters=own)
        if not (own and own.exits):
            return rule
        without = tuple(name for name in own.skills if name not in own.exits)
        return StopRule("predicted", min(own.exits.values()), rule, without, own.least, own)

    def with_parameters(self, parameters: ParameterSet | None) -> "TutorSettings":
        """A copy with other parameters. With None, any rule that needs them is dropped."""
        today, chosen = (
            rule if rule and (parameters or not rule.kind.given) else None
            for rule in (self.today, self.chosen)
        )
        return replace(self, parameters=parameters, today=today, chosen=chosen)
