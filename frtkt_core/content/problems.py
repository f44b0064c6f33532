"""Each problem's results, and whether its key may be wrong.

Strong students get a sound problem right more often than weak ones. Where it is the other way
round, the answer that is marked right is often the wrong one.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import stdtr

from frtkt_core.arrays import Floats, Ints
from frtkt_core.caching import cached
from frtkt_core.errors import counted, quoted
from frtkt_core.log import Log
from frtkt_core.log.names import joined, renamed
from frtkt_core.stats.shares import shares_by
from frtkt_core.stats.significance import ALPHA

FEWEST_STUDENTS, FEWEST_ALIKE, NEARLY_NONE, NEARLY_ALL = 10, 3, 0.1, 0.8
FALSE_RIVALS = 0.1
MOST, WEAK = 2 / 3, 0.1
"""A key is in doubt if `MOST` agree on a wrong choice, and it discriminates no more than `WEAK`."""
CHECK_THE_KEY, NEARLY_ALL_WRONG = "check the key", "nearly all wrong"
_FLAGS = np.array(["", CHECK_THE_KEY, NEARLY_ALL_WRONG, f"{CHECK_THE_KEY}, {NEARLY_ALL_WRONG}"])
THIRDS = ("Weakest third", "Middle third", "Strongest third")


@dataclass(frozen=True, eq=False)
class Problems:
    """Each student's first answer to each problem, from which the problems are judged.

    Attributes:
        names: The problems' names.
        rows: Each first answer's row of `log`.
        problem: Its problem, as a position in `names`.
        elsewhere: Its student's share right on other problems.
    """

    log: Log
    names: pd.Index
    rows: Ints
    problem: Ints
    elsewhere: Floats

    @classmethod
    def of(cls, log: Log) -> Self:
        names = _names(log)
        code = names.codes.astype(np.int32)
        pair, _ = pd.factorize(log.student * np.int64(len(names.categories) + 1) + code)
        rows = np.flatnonzero((np.diff(np.maximum.accumulate(pair), prepend=-1) > 0) & (code >= 0))
        student, own = log.student[rows], pair[rows]
        right = np.bincount(log.student, log.credit)[student] - np.bincount(pair, log.credit)[own]
        answers = np.bincount(log.student)[student] - np.bincount(pair)[own]
        elsewhere = right / np.where(answers, answers, np.nan)
        return cls(log, names.categories, rows, code[rows], elsewhere)

    @cached
    def results(self) -> pd.DataFrame:
        """How students did on each problem at their first answer.

        A row has the `problem`, the `skill` of its first answer, its `students`, and the share who
        were `right`. `discrimination` is the correlation of their results with their share right
        elsewhere. Both go by any part marks. `flags` says what may be wrong with the problem.
        """
        size, correct = len(self.names), self.log.credit[self.rows]
        students = np.bincount(self.problem, minlength=size)
        right = np.bincount(self.problem, correct, size) / students.clip(1)
        known = ~np.isnan(self.elsewhere)
        r, count = _correlations(self.problem[known], correct[known], self.elsewhere[known], size)
        tested = (count >= FEWEST_STUDENTS) & ~np.isnan(r)
        suspect = tested & (_p_above_0(-r, count) < min(ALPHA, 1 / max(tested.sum(), 1)))
        # No key is wrong if the strong students nearly all agree with it.
        suspect &= right + r * np.sqrt(right * (1 - right)) < NEARLY_ALL
        if self.log.has("response"):  # the choices tell more, where they are known
            choices = self.wrong_choices
            agreed = (choices["share"] >= MOST) & ~(choices["key"] > WEAK)
            suspect[choices["problem"]] = False
            suspect[[*self.rivals.index, *choices["problem"][agreed & choices["p"].notna()]]] = True
        hard = (students >= FEWEST_STUDENTS) & (right < NEARLY_NONE)
        skill = np.zeros(size, int)
        skill[self.problem[::-1]] = self.log.skill[self.rows[::-1]]
        table = {"problem": self.names, "skill": self.log.skills[skill], "students": students}
        flags = _FLAGS[suspect + 2 * hard]
        return pd.DataFrame(table).assign(right=right, discrimination=r, flags=flags)

    @cached
    def wrong_choices(self) -> pd.DataFrame:
        """A row for each `problem` and wrong `choice` of three `students`, commonest first.

        `share` is of the problem's students. `r` is the correlation of making that choice with the
        share right elsewhere, `key` is that of being right, and `p` is for `r` being above 0.
        """
        known = ~np.isnan(self.elsewhere)
        rows, problem, elsewhere = self.rows[known], self.problem[known], self.elsewhere[known]
        key, count = _correlations(problem, self.log.credit[rows], elsewhere, len(self.names))
        centred = elsewhere - (np.bincount(problem, elsewhere, len(count)) / count.clip(1))[problem]
        choice = self.log.answers["response"].array[rows].astype("str")
        given = pd.DataFrame({"problem": problem, "choice": choice, "centred": centred})
        by_choice = given[self.log.correct[rows] == 0].groupby(["problem", "choice"])["centred"]
        table = by_choice.agg(students="size", total="sum").reset_index()
        table = table[table["students"] >= FEWEST_ALIKE]
        n, at = table["students"], table["problem"]
        r = table["total"] / np.sqrt(n * (1 - n / count[at]) * np.bincount(problem, centred**2)[at])
        p = np.where(count[at] >= FEWEST_STUDENTS, _p_above_0(r, count[at]), np.nan)
        table = table.assign(share=n / count[at], r=r, key=key[at], p=p)
        return table.sort_values("students", ascending=False)

    @cached
    def rivals(self) -> pd.Series:
        """By problem, any wrong choice that marks out the strong students better than the key."""
        if not self.log.has("response"):
            return pd.Series([], pd.Index([], int), "str")
        table = self.wrong_choices.sort_values("p")
        clear = table["p"] * table["p"].count() < FALSE_RIVALS
        return table[clear & ~(table["r"] <= table["key"])].groupby("problem")["choice"].first()

    @cached
    def table(self) -> pd.DataFrame:
        """`results`, with the `median_seconds`, and any `commonest_wrong` response."""
        table, seconds = self.results.copy(), pd.Series(self.log.seconds[self.rows])
        table.insert(5, "median_seconds", seconds.groupby(self.problem).median())
        if self.log.has("response"):
            table["commonest_wrong"] = self.wrong_choices.groupby("problem")["choice"].first()
        return table

    @cached
    def worst_first(self) -> pd.DataFrame:
        """`table`, with the flagged first, and then by how surely discrimination is low."""
        students, flags = self.table["students"], self.table["flags"]
        doubt = self.table["discrimination"] * np.sqrt(students)
        keys = doubt, students < FEWEST_STUDENTS, flags == "", ~flags.str.startswith(CHECK_THE_KEY)
        return self.table.take(np.lexsort(keys))

    def with_results(self) -> Self:
        """Work out the `results` now, which are otherwise left until they are asked for."""
        _ = self.results
        return self

    def reason(self, name: str) -> str:
        """Why a problem is flagged, in words."""
        at = self.names.get_loc(name)
        row, said = self.results.iloc[at], f"Only {self.first_results(name)}"
        if CHECK_THE_KEY in row["flags"] and (at in self.rivals or row["discrimination"] < 0):
            weak, *_, strong = self.by_ability(name)["observed"]
            said = f"{strong:.0%} of the strongest students get it right"
            if self.log.has("points"):
                said = f"The strongest students earn {strong:.0%} of its marks"
            said += f", against {weak:.0%} {'for' if self.log.has('points') else 'of'} the weakest."
        if rival := self.rivals.get(at):
            return f"{said} The stronger students choose {quoted([rival])}, which is marked wrong."
        if not self.log.has("response") or pd.isna(common := self.table["commonest_wrong"][at]):
            return said
        share = self.wrong_choices.groupby("problem")["share"].max()[at]
        return f"{said} {share:.0%} of students give the same wrong answer, {quoted([common])}."

    def first_results(self, name: str) -> str:
        """How students did on a problem at their first answer, in words."""
        row = self.results.iloc[self.names.get_loc(name)]
        students = counted(row["students"], "student")
        if self.log.has("points"):
            return f"{row['right']:.0%} of its marks are earned at first, by {students}."
        return f"{row['right']:.0%} of {students} get it right at first."

    def by_ability(self, name: str) -> pd.DataFrame:
        """One problem's share right, as `shares_by`, for each third of its students by ability."""
        own = (self.problem == self.names.get_loc(name)) & ~np.isnan(self.elsewhere)
        rank = pd.Series(self.elsewhere[own]).rank().to_numpy()
        return self._shares(own, (3 * (rank - 0.5) / max(len(rank), 1)).astype(int), THIRDS)

    def by_time(self, name: str, bins: Ints, labels: list[str]) -> pd.DataFrame:
        """One problem's share right, as `shares_by`, for each time bin.

        `bins` has one for each answer of the log.
        """
        own = (self.problem == self.names.get_loc(name)) & (bins[self.rows] < len(labels))
        return self._shares(own, bins[self.rows[own]], tuple(labels))

    def _shares(self, own: np.ndarray, group: Ints, labels: tuple[str, ...]) -> pd.DataFrame:
        rows = self.rows[own]
        table = shares_by(group, self.log.credit[rows], self.log.student[rows])
        return table.assign(group=[labels[each] for each in table.index])


def _names(log: Log) -> pd.Categorical:
    """The name of each answer's problem.

    If a student met one name in two quizzes, such as Q1, each name gains that of its quiz.
    """
    names = log.problem_names
    if not log.audit.has_mark_book or log.sources.empty:
        return names
    quiz = log.sources["source_file"].array
    if not (pd.Series(quiz.codes).groupby([log.student, log.problem]).nunique() > 1).any():
        return names
    listed = {each.file: f"{each.group} {each.name}".strip() for each in log.audit.quizzes}
    return joined([names, renamed(quiz, lambda file: f"({listed.get(file, file)})")], " ")


def _p_above_0(r: Any, count: Ints) -> Floats:
    freedom = np.maximum(count - 2, 1)
    return np.asarray(stdtr(freedom, -r * np.sqrt(freedom / np.maximum(1 - r**2, 1e-12))))


def _correlations(group: Ints, x: np.ndarray, y: Floats, groups: int) -> tuple[Floats, Ints]:
    """Pearson's r in each group, or NaN if either has no spread; and each group's size."""
    count = np.bincount(group, minlength=groups)
    x, y = (each - (np.bincount(group, each, groups) / count.clip(1))[group] for each in (x, y))
    xx, yy, xy = (np.bincount(group, each, groups) for each in (x * x, y * y, x * y))
    return (xy / np.where(xx * yy > 1e-18, np.sqrt(xx * yy), np.nan)).clip(-1, 1), count
