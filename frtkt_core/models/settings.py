"""Everything that decides a comparison, apart from the log."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

from frtkt_core.bkt import BktSettings
from frtkt_core.errors import listed, require
from frtkt_core.evidence import DEFAULT_CUTS, Scale, checked_cuts, cuts_text
from frtkt_core.log.attributes import OWN_COLUMNS, column_name

MOST_FOLDS = 20
USUAL_FORWARD = 0.7
GROUPINGS = ("ability", "opportunity", "skill", *OWN_COLUMNS)
"""What results can be given by, beside any column that is kept when the log is read."""


@dataclass(frozen=True)
class Settings:
    """The settings of a comparison or a fit.

    Attributes:
        cuts: The percentiles between the time bins.
        previous: Whether the previous answer may be on `any` skill, or must be on the same `skill`.
        scale: Whether times are ranked by `percentile`, or by standard deviations (`sd`).
        bkt: How knowledge tracing is fitted.
        folds: The number of folds of students.
        seed: The seed for dealing students into folds, and for other random draws.
        min_answers: Students with fewer answers are left out.
        min_students: Skills that then have fewer students are left out.
        models: The names of models to add to those that are always compared.
        by: What to break results down by: any of `GROUPINGS`, or a kept column.
        folds_by: A column. Students with the same value of it stay in the same fold.
        after_looking: Whether a setting was changed after a result had been seen.
        forward: If set, there are no folds: models are fitted to this share of the earliest
            answers, and tested on the rest.
    """

    cuts: tuple[float, ...] = DEFAULT_CUTS
    previous: Literal["any", "skill"] = "any"
    scale: Scale = "percentile"
    bkt: BktSettings = field(default_factory=BktSettings)
    folds: int = 5
    seed: int = 0
    min_answers: int = 0
    min_students: int = 0
    models: tuple[str, ...] = ()
    by: tuple[str, ...] = ()
    folds_by: str | None = None
    after_looking: bool = False
    forward: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "cuts", checked_cuts(self.cuts))
        object.__setattr__(self, "models", listed(self.models))
        named = (column_name(name, GROUPINGS) for name in listed(self.by))
        object.__setattr__(self, "by", tuple(dict.fromkeys(filter(None, named))))
        object.__setattr__(self, "folds_by", column_name(self.folds_by))
        require(
            self.previous in ("any", "skill"),
            "The previous answer is on any or the same skill: give any or skill.",
        )
        require(self.scale in ("percentile", "sd"), "The scale of the cuts is percentile or sd.")
        require(2 <= self.folds <= MOST_FOLDS, f"Give from 2 to {MOST_FOLDS} folds.")
        require(
            self.forward is None or 0 < self.forward < 1,
            "The share of answers to fit forward from is between 0 and 1, as in 0.7.",
        )
        least = min(self.seed, self.min_answers, self.min_students)
        require(least >= 0, "The seed and the minimum counts cannot be negative.")

    def with_paper_protocol(self, on: bool = True) -> Self:
        """A copy with the paper's fit and minimum counts, or with the defaults if not `on`."""
        if not on:
            return replace(self, bkt=BktSettings(), min_answers=0, min_students=0)
        return replace(self, bkt=BktSettings.paper(), min_answers=20, min_students=50)

    @property
    def follows_paper(self) -> bool:
        """Whether the fit and the minimum counts are the paper's."""
        return self == self.with_paper_protocol()

    @property
    def exploratory(self) -> bool:
        """Whether the settings may have been picked for their result.

        That is so `after_looking`, and with any bins but the paper's.
        """
        return self.after_looking or (self.cuts, self.scale) != (DEFAULT_CUTS, "percentile")

    @property
    def kept_columns(self) -> tuple[str, ...]:
        """The columns that must be kept when the log is read."""
        by = [name for name in self.by if name not in GROUPINGS]
        together = [
            name for name in [self.folds_by] if name and name not in ("skill", *OWN_COLUMNS)
        ]
        return (*self.bkt.kept_columns, *by, *together)

    def describe(self, test_log: bool = False) -> str:
        """The settings in one line of words. With `test_log`, that stands in for the folds."""
        folds = f"{self.folds} folds" + (f" by {self.folds_by}" if self.folds_by else "")
        if self.forward:
            folds = f"forward from the first {100 * self.forward:g}%"
        parts = [
            f"cuts {cuts_text(self.cuts)}" + (" (by SD)" if self.scale == "sd" else ""),
            "any skill" if self.previous == "any" else "same skill",
            self.bkt.describe(),
            "test log" if test_log else folds,
        ]
        if self.seed:
            parts.append(f"seed {self.seed}")
        if self.min_answers:
            parts.append(f"students with {self.min_answers}+ answers")
        if self.min_students:
            parts.append(f"skills with {self.min_students}+ students")
        return ", ".join(parts)
