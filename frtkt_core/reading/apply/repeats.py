"""Scoring each answer once, though it has retries, or its rows or its file were given twice.

Rows come in time order, and the later ones of an answer are folded into its first.
"""

import numpy as np
import pandas as pd

from frtkt_core.arrays import Ints, Mask
from frtkt_core.log import names as text
from frtkt_core.log.audit import Fate
from frtkt_core.log.log import COUNTS
from frtkt_core.reading.apply.rows import Rows


def attempt_numbers(rows: pd.DataFrame) -> pd.Series | None:
    """Each row's attempt number, or None if the log has none."""
    numbers = rows.get("attempt_number", rows.get("attempts"))
    return None if numbers is None or numbers.isna().all() else numbers


def fold(rows: pd.DataFrame, answer: Ints, fate: Fate | Ints) -> pd.DataFrame:
    """Give a `fate` to each row that is not its own `answer`, whose hints and attempts it raises.

    `answer` is a position, or -1 if the log lacks that row.
    """
    later = answer != np.arange(len(rows))
    attached, counts = np.flatnonzero(later & (answer >= 0)), {}
    for column in rows.columns.intersection(COUNTS):
        counts[column] = values = rows[column].to_numpy(copy=True)
        np.fmax.at(values, answer[attached], values[attached])
    return rows.assign(**counts, fate=np.where(later, fate, rows["fate"]).astype(np.int8))


def fold_retries(rows: pd.DataFrame, numbers: pd.Series | None, in_skills: bool) -> pd.DataFrame:
    """Fold each retry into the latest answer to its problem.

    A retry is an attempt numbered above 1 or, with no `numbers`, any later row on a problem.
    """
    task, named = task_of(rows, in_skills), rows["problem"].array.codes >= 0
    retry = pd.Index(task).duplicated() & named if numbers is None else numbers.to_numpy() > 1
    first = pd.Series(np.where(retry, np.nan, np.arange(len(rows))))
    answer = np.asarray(first.groupby(task).ffill().fillna(-1), np.int64)
    folded = fold(rows, answer, Fate.RETRY)
    if numbers is None:
        folded["attempts"] = np.bincount(answer, minlength=len(rows)).astype(np.float32)
    elif "attempt_number" in rows:
        # Each transaction is a hint or an attempt, and one may be listed under several samples.
        again = pd.DataFrame({"answer": answer, "number": numbers.to_numpy()}).duplicated()
        counted = ~again.to_numpy() & (answer >= 0)
        for total, each in (("attempts", "attempts"), ("hints", "hint_row")):
            if each in rows:
                amounts = np.nan_to_num(rows[each].to_numpy()[counted])
                folded[total] = np.bincount(answer[counted], amounts, len(rows)).astype(np.float32)
    return folded


def task_of(rows: pd.DataFrame, in_skills: bool = False) -> Ints:
    """A number for each pair of student and problem, with the skill for an unknown problem."""
    student, problem, skill = (rows[name].array for name in ("student", "problem", "skill"))
    task = np.where(problem.codes >= 0, problem.codes, -2 - skill.codes.astype(np.int64))
    if in_skills:
        task = pd.factorize(task * (len(skill.categories) + 1) + skill.codes)[0]
    return np.asarray(student.codes.astype(np.int64) * 2**32 + task)


def merge_repeats(rows: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    """Merge the rows of each answer into the first of them, which gains all of their skills.

    Also returns the share of the merged rows that name another problem than their first.
    """
    answer = _first_rows(rows)
    if not len(repeats := np.flatnonzero(answer != np.arange(len(rows)))):
        return rows, 0
    problem, correct = rows["problem"].array.codes, rows["correct"].to_numpy()
    fate = np.where(correct == correct[answer], Fate.REPEAT, Fate.CONFLICTING_REPEAT)
    rows = rows.assign(skill=_with_skills_of(rows["skill"].array, answer))
    return fold(rows, answer, fate), float((problem != problem[answer])[repeats].mean())


def _with_skills_of(skill: pd.Categorical, answer: Ints) -> pd.Categorical:
    """Each row's skill, followed by those of the other rows whose `answer` it is."""
    differs = skill.codes != skill.codes[answer]
    others = (pd.Series(skill[differs], dtype="str") + text.PARTS).groupby(answer[differs]).sum()
    others = others.astype("category").reindex(range(len(skill)))
    return text.joined([skill, others.array], text.PARTS)


def _first_rows(rows: pd.DataFrame) -> Ints:
    """The position of the first row of each row's answer."""
    keys: list[tuple[Mask, list[str]]] = []
    pinned = rows["pinned"].to_numpy()
    same_student = np.diff(rows["student"].array.codes) == 0
    if "answer_id" in rows:
        ids = rows["answer_id"]
        no_id = ids.isna().to_numpy()
        pinned = pinned & no_id
        numeric = pd.api.types.is_numeric_dtype(ids) and not no_id.any()
        if not (numeric and (np.diff(ids.to_numpy())[same_student] > 0).all()):
            keys.append((~no_id, ["student", "answer_id"]))
    if "moment" in rows:  # repeats are neighbours in time, which spares grouping the rest
        apart = np.concatenate([[True], ~same_student | (np.diff(rows["moment"]) > 0), [True]])
        pinned = pinned & ~(apart[:-1] & apart[1:])
    alike = ["student", "problem", "view", "order", "moment", "response_time", "correct"]
    keys.append((pinned, [name for name in alike if name in rows]))
    answer = np.arange(len(rows))
    for usable, columns in (each for each in keys if each[0].any()):
        part = rows.loc[usable, columns].assign(position=answer[usable])
        grouped = part.groupby(columns, observed=True, dropna=False, sort=False)["position"]
        answer[usable] = grouped.transform("first")
    return answer


def without_copies(files: list[Rows]) -> list[pd.DataFrame]:
    """Each file's frame, with the fate `REPEATED_FILE` for the rows of one that was given before.

    A mark book that was given twice has taken its own place in the list of quizzes.
    """
    frames, seen = [], set()
    for file in files:
        fate, spans = file.frame["fate"].to_numpy(copy=True), file.row_numbers.spans()
        for each, part, (_, rows) in zip(file.inputs, file.parts, spans, strict=True):
            if each.sha256 and not each.mark_book and (each.sha256, part) in seen:
                fate[rows] = np.where(fate[rows] == Fate.EMPTY, Fate.EMPTY, Fate.REPEATED_FILE)
            seen.add((each.sha256, part))
        frames.append(file.frame.assign(fate=fate))
    return frames
