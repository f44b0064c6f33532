"""Which students of a scores file are which students of a log."""

from dataclasses import dataclass

import pandas as pd

from frtkt_core.errors import InputError, counted, quoted, require
from frtkt_core.logs.cells.names import loosely
from frtkt_core.proficiency.scores import Scores

FEWEST_STUDENTS = 10


@dataclass(frozen=True, eq=False)
class Matching:
    """`row` gives, for each logged student, the id under which the scores file has them."""

    row: pd.Series
    matched: pd.Index
    without_score: pd.Index
    not_in_file: pd.Index
    not_in_log: pd.Index
    notes: tuple[str, ...]

    @classmethod
    def of(cls, logged: pd.Index, scores: Scores) -> "Matching":
        listed = scores.test.index
        same = logged.intersection(listed)
        spare = [_by_key(side.difference(same)) for side in (logged, listed)]
        respelled = pd.concat(spare, axis=1, join="inner").set_index(0)[1]
        row = pd.concat([same.to_series(), respelled]).reindex(logged)
        scored = scores.test.reindex(row).notna().to_numpy()
        not_in_file, not_in_log = logged[row.isna()], listed.difference(row.dropna())
        zeros = not_in_file.str.lstrip("0").isin(not_in_log.str.lstrip("0")).sum()
        notes = {
            f"{counted(len(respelled), 'id')} matched apart from case or spacing.": len(respelled),
            f"{counted(zeros, 'id')} would match but for leading zeros, which a spreadsheet may "
            "have dropped. Write the ids alike in both files.": zeros,
        }
        said = tuple(note for note, applies in notes.items() if applies)
        if row.isna().all():
            raise InputError(
                f"No student in {scores.name} is in the log. Its ids are such as "
                f"{quoted(listed[:3]) or 'none'}, and the log's such as {quoted(logged[:3])}. "
                + " ".join(["Choose the column that holds the log's ids (--scores-id).", *said]),
            )
        return cls(
            row, logged[scored], logged[row.notna() & ~scored], not_in_file, not_in_log, said
        )

    def aligned(self, values: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
        """Columns of the scores file, for every logged student."""
        return values.reindex(self.row).set_axis(self.row.index)

    def counts(self) -> dict[str, int]:
        return {name: len(getattr(self, name)) for name in ("matched", *UNMATCHED)}

    def unmatched(self) -> pd.DataFrame:
        rows = [
            (student, why) for name, why in UNMATCHED.items() for student in getattr(self, name)
        ]
        return pd.DataFrame(rows, columns=["student", "reason"])

    @property
    def sentence(self) -> str:
        counts = self.counts()
        rest = [f"{why}: {counts[name]:,}." for name, why in UNMATCHED.items() if counts[name]]
        return " ".join([f"Matched {counted(counts['matched'], 'student')} with a score.", *rest])


UNMATCHED = {
    "without_score": "In both, with no score",
    "not_in_file": "Only in the log",
    "not_in_log": "Only in the scores file",
}


def require_usable(scores: pd.Series, what: str) -> None:
    require(
        len(scores) >= FEWEST_STUDENTS,
        f"Too few students: {len(scores)} in the log have {what}, and at least {FEWEST_STUDENTS} "
        "are needed. Add scores, or check the id column and the codes for a missing score.",
    )
    require(
        scores.nunique() > 1,
        f"Every student with {what} has the same score, {scores.iloc[0]:g}, so there is nothing "
        "to predict. Choose another column.",
    )


def _by_key(ids: pd.Index) -> pd.Series:
    """The ids that no other resembles, indexed by their loose spelling."""
    keys = ids.map(loosely).astype("str")
    return pd.Series(ids.to_numpy(), keys.rename(None), dtype="str")[~keys.duplicated(keep=False)]
