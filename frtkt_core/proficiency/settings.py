"""What a user says about a file of test scores."""

import math
from dataclasses import dataclass
from datetime import date
from typing import Literal, get_args

from frtkt_core.arguments import as_day
from frtkt_core.errors import listed, quoted, require

IdRule = Literal["as-written", "leading-zeros", "prefix", "word-order"]


@dataclass(frozen=True)
class ScoreSettings:
    """How to read a file of test scores, and what to work out from it.

    Columns are given by their headers, in which `*` is a wildcard.

    Attributes:
        test: The column of the test to predict. It is not needed if it is the only one but the ids.
        later: The column of a later test, which the model and the test each predict.
        student: The column of student ids. By default it is found by its name.
        items: The columns of the test's items, for the split-half comparison.
        similar: The columns of similar tests, whose mean the model and the test each predict.
        until: Only answers before this day count.
        maximum: The highest possible score.
        missing: Codes for no score.
        margin: The model is as good as the test if its correlation with the later test is surely no
            more than this below the test's own.
        sheet: The sheet of a workbook to read.
        decimal: The decimal mark.
        strands: The columns of a later test's strands, to predict from skills.
        by_month: Whether to work out the error month by month.
        real_scores: Values that only look like codes for no score.
        match_ids: What to overlook in matching ids to the log's.
        student_end: A column with the rest of each id, such as a surname.
        grades: Grades from lowest to highest, which count as 1, 2 and so on.
        header_row: The number of the row that names the columns. By default it is found.
    """

    test: str | None = None
    later: str | None = None
    student: str | None = None
    items: tuple[str, ...] = ()
    similar: tuple[str, ...] = ()
    until: date | None = None
    maximum: float | None = None
    missing: tuple[str, ...] = ("-999",)
    margin: float = 0.05
    sheet: str | None = None
    decimal: Literal["point", "comma"] | None = None
    strands: tuple[str, ...] = ()
    by_month: bool = False
    real_scores: tuple[str, ...] = ()
    match_ids: IdRule | None = None
    student_end: str | None = None
    grades: tuple[str, ...] = ()
    header_row: int | None = None

    def __post_init__(self) -> None:
        for name in ("items", "similar", "missing", "strands", "real_scores", "grades"):
            object.__setattr__(self, name, tuple(map(str, listed(getattr(self, name)))))
        for name in ("test", "later"):
            given = listed(getattr(self, name))
            require(
                len(given) < 2,
                f"The {name} column was given more than once: {quoted(given)}. Give one. Several "
                "parts of a later test can be given as strands.",
            )
            object.__setattr__(self, name, next(iter(given), None))
        rules = get_args(IdRule)
        require(self.match_ids in (None, *rules), f"Match ids by one of {', '.join(rules)}.")
        object.__setattr__(self, "until", as_day(self.until))
        require(self.maximum is None or 0 < self.maximum < math.inf, "Give a maximum above 0.")
        require(0 <= self.margin <= 1, "Give a margin from 0 to 1.")
