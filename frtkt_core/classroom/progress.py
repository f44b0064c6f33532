"""Who rose and who fell, and whether a skill that needed reteaching is now better known."""

import numpy as np
import pandas as pd

from frtkt_core.classroom.bands import ClassSettings
from frtkt_core.classroom.days import MOST_OF_THE_CLASS
from frtkt_core.classroom.marks import ENOUGH_MARKS

CHANGES = ROSE, FELL, STEADY = ("rose", "fell", "steady")
LEAST_CHANGE, STANDARD_ERRORS = 0.1, 2
RETEACH_SHARE = 1 / 3
RULE = (
    f"Rose or fell: the share of the marks moved by {100 * LEAST_CHANGE:.0f} points or more, and "
    "by more than a few lucky marks would move it. From 1 of 8 to 6 of 8 is a rise, and from 3 of "
    "8 it is not."
)
_MARKS = ["before_right", "before_of", "now_right", "now_of"]


def with_change(table: pd.DataFrame) -> pd.DataFrame:
    """The table with the shares of the marks `before` and `now`, and any `change` between them."""
    before, now = (table[f"{when}_right"] / table[f"{when}_of"] for when in ("before", "now"))
    overall = (table["before_right"] + table["now_right"]) / (table["before_of"] + table["now_of"])
    luck = np.sqrt(overall * (1 - overall) * (1 / table["before_of"] + 1 / table["now_of"]))
    moved = (now - before).round(9)
    clear = moved.abs() >= np.maximum(LEAST_CHANGE, STANDARD_ERRORS * luck)
    clear &= np.minimum(table["before_of"], table["now_of"]) >= ENOUGH_MARKS
    codes = np.select([moved.isna(), ~clear, moved > 0], [-1, 2, 0], 1)
    return table.assign(before=before, now=now, change=pd.Categorical.from_codes(codes, CHANGES))


def between(table: pd.DataFrame, answers: pd.DataFrame, before: str, now: str) -> pd.DataFrame:
    """A table of standings, with the marks `before` and `now` taken from these two sittings."""
    cells, columns = pd.MultiIndex.from_frame(table[["student", "skill"]]), dict[str, object]()
    for side, name in (("before", before), ("now", now)):
        own = _with_marks(answers[answers["sitting"] == name]).groupby(cells.names, observed=True)
        sums = own[["right", "of"]].sum().reindex(cells, fill_value=0).round(6)
        columns |= {f"{side}_{each}": sums[each].to_numpy() for each in sums}
        columns[f"{side}_sitting"] = own["sitting_number"].max().reindex(cells, fill_value=-1).array
    return table.assign(**columns)


def term(answers: pd.DataFrame, shared: bool) -> pd.DataFrame:
    """The marks on each `skill` at each `sitting`, in order of time.

    A row has the marks `right` and `of`, their `share`, and the sitting's `number`. If sittings are
    `shared`, one is `partial` when under four fifths of those who have sat any so far were there.
    """
    rows = _with_marks(answers)
    keys = [rows["sitting"], rows["skill"]]
    table = rows.groupby(keys, observed=True).agg(
        right=("right", "sum"), of=("of", "sum"), number=("sitting_number", "min")
    )
    table["partial"] = False
    if shared:
        table["students"] = rows.groupby(keys, observed=True)["student"].nunique()
        firsts = np.sort(rows.groupby("student", observed=True)["sitting_number"].min())
        so_far = np.searchsorted(firsts, table["number"], "right")
        table["partial"] = table["students"] < MOST_OF_THE_CLASS * so_far
    table = table.reset_index().astype({"sitting": "str", "skill": "str"})
    return table.assign(share=table["right"] / table["of"]).sort_values("number", kind="stable")


def _with_marks(answers: pd.DataFrame) -> pd.DataFrame:
    right, of = answers.get("points", answers["correct"]), answers.get("max_points", 1.0)
    rows = answers[["student", "skill", "sitting", "sitting_number"]]
    return rows.assign(right=right.astype(float), of=of)


def by_skill(
    cells: pd.DataFrame, settings: ClassSettings, sittings: pd.DataFrame | None
) -> pd.DataFrame:
    """The class's progress on each skill that some students have done both before and now.

    It is of those `students` alone, so that an absence cannot pass for a gain: the class's
    `change`, how many `rose` and `fell`, and how many were `low_before` and are `low_now`. A skill
    `was_weak` if enough were low to reteach it.

    It was a `retest` if mainly the low scorers did it again. They would rise by luck alone, so the
    change is left empty, and `class_before` is the whole class's share.

    With the `term` of shared `sittings`, nearly all may have gone `from` one `to` another. The
    shares `before` and `now` are then `of_everyone` who sat those, as the teacher saw them, unless
    that differs much.
    """
    both = cells[cells["change"].notna()]
    counts = both[_MARKS].assign(
        students=1,
        rose=both["change"] == ROSE,
        fell=both["change"] == FELL,
        low_before=both["before"].round(9) < settings.help_chance,
        low_now=both["now"].round(9) < settings.help_chance,
    )
    table = with_change(counts.groupby(both["skill"], observed=True).sum())
    earlier = cells[cells["before_of"] > 0].groupby("skill", observed=True)
    everyone = earlier[_MARKS[:2]].sum().assign(size=earlier.size()).reindex(table.index)
    table["class_before"] = everyone["before_right"] / everyone["before_of"]
    few = table["students"] < MOST_OF_THE_CLASS * everyone["size"]
    table["retest"] = few & (table["class_before"] - table["before"] > LEAST_CHANGE / 4)
    table["change"] = table["change"].mask(table["retest"])
    table["was_weak"] = table["low_before"] >= (RETEACH_SHARE * table["students"]).clip(lower=2)
    table = table.assign(of_everyone=False, **{"from": "", "to": ""})
    if sittings is not None and len(table):
        table = _as_the_teacher_saw(table, both, sittings)
    order = ["students", "now_of"]
    return table.sort_values(order, ascending=False, kind="stable").drop(columns=_MARKS)


def _as_the_teacher_saw(
    table: pd.DataFrame, both: pd.DataFrame, sittings: pd.DataFrame
) -> pd.DataFrame:
    known, seen, mixed = sittings.set_index(["skill", "number"]), {}, {}
    for side, name in (("before", "from"), ("now", "to")):
        pairs = both[["skill", f"{side}_sitting"]].astype({"skill": "str"}).value_counts()
        pairs = pairs.sort_index().groupby(level=0)
        own = known.reindex(pairs.idxmax().reindex(table.index).tolist()).set_axis(table.index)
        share = pairs.max().reindex(table.index) / table["students"]
        own, mixed[name] = own.where(share >= MOST_OF_THE_CLASS), share < 1
        table[name], seen[side] = own["sitting"].fillna(""), own["share"]
    near = [(table[side] - shares).abs() < LEAST_CHANGE / 4 for side, shares in seen.items()]
    same = near[0] & near[1] & ~table["retest"]
    table["class_before"] = seen["before"].fillna(table["class_before"])
    table = table.assign(**{name: table[name].mask(mixed[name] & ~same, "") for name in mixed})
    return table.assign(of_everyone=same, **{n: table[n].mask(same, seen[n]) for n in seen})
