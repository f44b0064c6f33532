"""What a user can say about how a log is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from frtkt_core.errors import quoted, require
from frtkt_core.logs.columns.roles import ROLES


@dataclass(frozen=True)
class ReadOptions:
    """`None` leaves a choice to the data, with a `Question` if the data cannot settle it.

    `columns` maps a role to a header, or to several when files spell it differently. An empty
    name leaves the role unused.
    """

    columns: Mapping[str, str | tuple[str, ...]] = field(default_factory=dict)
    sheet: str | None = None
    kc_model: str | None = None
    keep_scaffolding: bool = False
    attempt_rows: bool | None = None
    correct_value: str | None = None
    credit_threshold: float = 1.0
    day_first: bool | None = None
    decimal: Literal["point", "comma"] | None = None
    ignore_case: bool | None = None
    accept_losses: bool = False

    def __post_init__(self) -> None:
        unknown = set(self.columns) - set(ROLES)
        require(not unknown, f"{quoted(unknown)} is not a role. Use one of {', '.join(ROLES)}.")
        require(0 < self.credit_threshold <= 1, "Give a credit threshold above 0 and at most 1.")
        require(self.decimal in (None, "point", "comma"), "The decimal mark is point or comma.")

    def names(self, role: str) -> tuple[str, ...]:
        given = self.columns.get(role, ())
        return tuple(name for name in ((given,) if isinstance(given, str) else given) if name)

    def answered(self, choice: Mapping[str, Any]) -> Self:
        """These options with one of a `Question`'s choices applied."""
        return replace(self, **{**choice, "columns": {**self.columns, **choice.get("columns", {})}})
