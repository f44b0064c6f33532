"""Which students of a scores file are which students of a log."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from frtkt_core.errors import Doubt, InputError, NeedsSetting, Question, counted, quoted, require
from frtkt_core.log.names import loosely
from frtkt_core.proficiency.scores import Scores
from frtkt_core.proficiency.settings import IdRule

FEWEST_STUDENTS = 10
UNMATCHED = {
    "without_score": "In both, with no score",
    "not_in_file": "Only in the log",
    "not_in_log": "Only in the scores file",
}


class Rule(NamedTuple):
    """A way to match ids: what is `overlooked`, in words, and the `key` that must be equal."""

    overlooked: str
    key: Callable[[str], str]


def _unpadded(name: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)|(?<=\d)\.0$", "", loosely(name))


RULES = {
    "exact": Rule("", str),
    "as-written": Rule("case or spacing", loosely),
    "leading-zeros": Rule("leading zeros", _unpadded),
    "word-order": Rule(
        "the order of words, as with a surname first",
        lambda name: " ".join(sorted(re.findall(r"\w+", loosely(name)))),
    ),
    "prefix": Rule(
        "a prefix before the number", lambda name: re.sub(r"^\D+(?=\d)", "", _unpadded(name))
    ),
}
_LOOSER = ("leading-zeros", "word-order", "prefix")
"""The rules that apply only if the user chooses one."""


@dataclass(frozen=True, eq=False)
class Matching:
    """Which students of a log were found in a scores file, and which were not.

    `row` gives, for each logged student, the id under which the scores file has them.
    """

    row: pd.Series
    matched: pd.Index
    without_score: pd.Index
    not_in_file: pd.Index
    not_in_log: pd.Index
    notes: tuple[str, ...]

    @classmethod
    def of(cls, logged: pd.Index, scores: Scores, rule: IdRule | None = None) -> "Matching":
        listed, notes = scores.test.index, []
        pairs: list[pd.Series] = []
        for name in dict.fromkeys(("exact", "as-written", rule or "as-written")):
            pairs.append(_pairs(name, logged, listed, pairs))
            count = len(pairs[-1])
            if name != "exact" and count:
                notes.append(f"{counted(count, 'id')} matched apart from {RULES[name].overlooked}.")
        row = pd.concat(pairs).reindex(logged)
        scored = scores.test.reindex(row).notna().to_numpy()
        not_in_file, not_in_log = logged[row.isna()], listed.difference(row.dropna())
        more = {name: len(_pairs(name, logged, listed, pairs)) for name in _LOOSER}
        fix = max(more, key=more.__getitem__) if any(more.values()) else None
        cause = ""
        if fix:
            cause = f"{counted(more[fix], 'more id')} would match but for {RULES[fix].overlooked}."
        matched = int(row.notna().sum())
        if not matched or (rule is None and 2 * matched < min(len(logged), len(listed))):
            lead = f"No student in {scores.name} is in the log."
            if matched:
                lead = f"{len(not_in_log):,} of {len(listed):,} ids in {scores.name} do not match."
            theirs, ours = quoted(not_in_log[:3]) or "none", quoted(not_in_file[:3])
            text = f"{lead} It has {theirs} where the log has {ours}. {cause}"
            raise _mismatch(text.strip(), fix, matched)
        said = tuple(filter(None, [*notes, cause]))
        without_score = logged[row.notna() & ~scored]
        return cls(row, logged[scored], without_score, not_in_file, not_in_log, said)

    def aligned(self, values: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
        """Columns of the scores file, for every logged student."""
        return values.reindex(self.row).set_axis(self.row.index)

    def counts(self) -> dict[str, int]:
        return {name: len(getattr(self, name)) for name in ("matched", *UNMATCHED)}

    def unmatched(self) -> pd.DataFrame:
        rows = [(each, why) for name, why in UNMATCHED.items() for each in getattr(self, name)]
        return pd.DataFrame(rows, columns=["student", "reason"])

    @property
    def sentence(self) -> str:
        counts = self.counts()
        rest = [f"{why}: {counts[name]:,}." for name, why in UNMATCHED.items() if counts[name]]
        return " ".join([f"Matched {counted(counts['matched'], 'student')} with a score.", *rest])


def require_usable(scores: pd.Series, what: str) -> None:
    """Refuse scores that are too few or all the same. `what` names them in the message."""
    if len(scores) < FEWEST_STUDENTS:
        cause = f"Too few students: {len(scores)} in the log have {what}, and at least"
        remedy = "Add scores, or check the id column and the codes for a missing score."
        raise NeedsSetting(f"{cause} {FEWEST_STUDENTS} are needed. {remedy}", "missing")
    require(
        scores.nunique() > 1,
        f"Every student with {what} has the same score, {scores.iloc[0]:g}, so there is nothing "
        "to predict. Choose another column.",
    )


def _mismatch(text: str, fix: str | None, matched: int) -> InputError:
    choices = {f"Overlook {RULES[fix].overlooked}": {"match_ids": fix}} if fix else {}
    if matched >= FEWEST_STUDENTS:
        choices[f"Use only the {matched:,} that match"] = {"match_ids": "as-written"}
    if not choices:
        remedy = "Choose the column that holds the log's ids, or write them alike."
        return InputError(f"{text} {remedy}")
    likely = next(iter(choices)) if fix else None
    return Question(Doubt("ids", text, choices, likely, part="scores"))


def _pairs(rule: str, logged: pd.Index, listed: pd.Index, earlier: list[pd.Series]) -> pd.Series:
    """Pair the logged and listed ids that have the same key under a rule.

    Ids that were paired `earlier` are left out, as are those that share a key on their own side.
    """
    for each in earlier:
        logged, listed = logged.difference(each.index), listed.difference(each)
    sides = []
    for ids in (logged, listed):
        keys = pd.Index([RULES[rule].key(name) for name in ids.tolist()], dtype="str")
        sides.append(pd.Series(ids.to_numpy(), keys, dtype="str")[~keys.duplicated(keep=False)])
    return pd.concat(sides, axis=1, join="inner").set_index(0)[1]
