"""Scoring each answer once, though its rows or its file were given twice."""

import numpy as np
import pandas as pd

from frtkt_core.arrays import Ints, Mask
from frtkt_core.log import names as text
from frtkt_core.log.audit import Fate
from frtkt_core.reading.apply.retries import fold
from frtkt_core.reading.apply.rows import Rows


def merge_repeats(rows: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    """Merge the rows of each answer into the first of them, which gains all of their skills.

    The rows come in time order. Also returns the share of the merged rows that name another problem
    than their first.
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
