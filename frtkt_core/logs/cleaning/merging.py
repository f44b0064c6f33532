"""One answer is scored once: later attempts and repeated rows are folded into it.

Both steps take rows in time order, and return them with the `fate` of the folded ones set.
"""

import numpy as np
import pandas as pd

from frtkt_core.arrays import Ints, Mask
from frtkt_core.errors import Question
from frtkt_core.logs.audit import Fate, Mark
from frtkt_core.logs.cells import names as text


def looks_like_attempt_rows(rows: pd.DataFrame) -> bool:
    """Whether most rows with an attempt above 1 continue the row before."""
    if "attempts" not in rows:
        return False
    step = np.diff(rows["attempts"].to_numpy())
    same = np.diff(_task(rows)) == 0
    # A row repeated for a second skill says nothing either way.
    later = (rows["attempts"].to_numpy() > 1)[1:] & ~(same & (step == 0))
    if 2 * (later & same & (step == 1)).sum() <= later.sum():
        return False
    if rows["problem"].isna().all():
        raise Question(
            "The attempts column counts upward from row to row, and no column names the problem. "
            "Is a row with an attempt above 1 a retry of the same problem, or a new problem?",
            "--attempt-rows or --no-attempt-rows",
            {"A retry": {"attempt_rows": True}, "A new problem": {"attempt_rows": False}},
        )
    return True


def fold_retries(rows: pd.DataFrame) -> pd.DataFrame:
    """A later attempt only raises the hints and attempts of the latest answer to its problem."""
    retry = rows["attempts"].to_numpy() > 1
    first = pd.Series(np.where(retry, np.nan, np.arange(len(rows))))
    answer = first.groupby(_task(rows)).ffill().to_numpy()
    attached = retry & ~np.isnan(answer)
    raised = {}
    for column in rows.columns.intersection(["hints", "hints_available", "attempts"]):
        raised[column] = values = rows[column].to_numpy(copy=True)
        np.fmax.at(values, answer[attached].astype(np.int64), values[attached])
    return rows.assign(**raised, fate=rows["fate"].mask(retry, Fate.RETRY.value))


def merge_repeats(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of one answer become the first of them, with all of their skills."""
    members, leaders = _repeats(rows)
    repeats, firsts = members[members != leaders], leaders[members != leaders]
    if not len(repeats):
        return rows
    problem, correct = rows["problem"].array.codes, rows["correct"].to_numpy()
    if 2 * (problem[repeats] != problem[firsts]).sum() > len(repeats):
        raise Question(
            "Rows that share a student and an answer id mostly name different problems, so the id "
            "does not seem to identify an answer. Should it be ignored?",
            "--column answer_id= (with no name), or name the right column",
            {"Ignore the answer id": {"columns": {"answer_id": ()}}},
        )
    fate = rows["fate"].to_numpy(copy=True)
    fate[repeats] = np.where(
        correct[repeats] == correct[firsts], Fate.REPEAT, Fate.CONFLICTING_REPEAT
    )
    skill = rows["skill"].array
    codes, categories = skill.codes.astype(np.int32), skill.categories.tolist()
    others: dict[int, set[int]] = {}
    differs = codes[repeats] != codes[firsts]
    for first, code in zip(firsts[differs].tolist(), codes[repeats[differs]].tolist(), strict=True):
        others.setdefault(first, {int(codes[first])}).add(code)
    known = {name: code for code, name in enumerate(categories)}
    for first, parts in others.items():
        codes[first] = known.setdefault(
            text.PARTS.join(categories[code] for code in parts), len(known)
        )
    return rows.assign(
        fate=fate, skill=pd.Categorical.from_codes(codes, pd.Index(known, dtype="str"))
    )


def _task(rows: pd.DataFrame) -> Ints:
    """A number for each pair of student and problem, with the skill for an unknown problem."""
    student, problem, skill = (rows[name].array for name in ("student", "problem", "skill"))
    task = np.where(problem.codes >= 0, problem.codes, -2 - skill.codes.astype(np.int64))
    return np.asarray(student.codes.astype(np.int64) * 2**32 + task)


def _repeats(rows: pd.DataFrame) -> tuple[Ints, Ints]:
    """The positions of rows that may repeat an answer, and that of each one's first row."""
    keys: list[tuple[Mask, list[str]]] = []
    no_id = np.ones(len(rows), bool)
    same_student = np.diff(rows["student"].array.codes) == 0
    if "answer_id" in rows:
        ids = rows["answer_id"]
        no_id = ids.isna().to_numpy()
        numeric = pd.api.types.is_numeric_dtype(ids) and not no_id.any()
        if not (numeric and (np.diff(ids.to_numpy())[same_student] > 0).all()):
            keys.append((~no_id, ["student", "answer_id"]))
    if "moment" in rows:
        tied = np.flatnonzero(same_student & (np.diff(rows["moment"].to_numpy()) == 0))
        near = np.zeros(len(rows), bool)
        near[tied] = near[tied + 1] = True
        stamped = rows["marks"].to_numpy() & Mark.UNDATED.value == 0
        usable = near & no_id & stamped & rows["response_time"].notna().to_numpy()
        keys.append((usable, ["student", "problem", "moment", "response_time", "correct"]))
    members, leaders = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for usable, columns in keys:
        part = rows.loc[usable, columns].assign(position=np.flatnonzero(usable))
        grouped = part.groupby(columns, observed=True, dropna=False, sort=False)["position"]
        members.append(part["position"].to_numpy())
        leaders.append(grouped.transform("first").to_numpy())
    return np.concatenate(members), np.concatenate(leaders)
