"""Applying a plan. These are the last steps, which turn all files' rows into a draft `Log`."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pandas as pd

from frtkt_core.errors import InputError, counted, quoted
from frtkt_core.log import names as text
from frtkt_core.log.audit import WHY_EXCLUDED, Adjustment, Audit, Fate
from frtkt_core.log.log import PART_MARKS, Log, partly_right
from frtkt_core.log.origins import Origins, concatenate
from frtkt_core.log.row_numbers import RowNumbers
from frtkt_core.quizzes.rolls import with_students
from frtkt_core.reading.apply import repeats
from frtkt_core.reading.apply.role_cells import adjusted
from frtkt_core.reading.apply.rows import KEPT, Rows
from frtkt_core.reading.apply.timing import DoubtfulDates, in_time_order, with_shared_times_once
from frtkt_core.reading.plan import Plan


@dataclass(frozen=True, eq=False)
class Draft:
    """A log that is not yet accepted, with the facts that the checks need.

    `other_problems` is the share of merged rows that name another problem than their answer.
    `alike_ids` are two spellings that were taken for one student, unasked.
    """

    log: Log
    files: list[Rows]
    plan: Plan
    dates: DoubtfulDates | None
    other_problems: float
    alike_ids: tuple[str, ...]

    @property
    def plain(self) -> bool:
        return all(not file.layout.known for file in self.files)


class RowJudge(Protocol):
    """Makes the decisions that need all of the rows, in order."""

    def are_attempts(self, rows: pd.DataFrame, numbers: pd.Series | None) -> bool: ...

    def have_problems_in_skills(self, rows: pd.DataFrame) -> bool: ...


def clean(files: list[Rows], plan: Plan, alike_ids: tuple[str, ...], judge: RowJudge) -> Draft:
    """Order the files' rows, drop those that are not answers, and make a draft of the log."""
    rows = _together(files)
    fates = rows["fate"].to_numpy(copy=True)
    inputs = tuple(each for file in files for each in file.inputs)
    audit = Audit(inputs, fates, row_numbers=RowNumbers.joined([own.row_numbers for own in files]))

    def survivors(rows: pd.DataFrame) -> pd.DataFrame:
        """Record each fate, and go on with the rows that are still answers."""
        gone = rows["fate"].to_numpy() != Fate.ANSWER
        fates[rows.index[gone]] = rows["fate"].to_numpy()[gone]
        if gone.all():
            raise InputError(f"No answers are left. {why_lost(audit)} Check the column mapping.")
        return rows[~gone] if gone.any() else rows

    moments = [(file.when, len(file.frame)) for file in files]
    rows, dates = in_time_order(survivors(rows), moments, plan.date_order)
    numbers = repeats.attempt_numbers(rows)
    attempt_rows = judge.are_attempts(rows, numbers)
    if attempt_rows and numbers is not None:
        rows = survivors(repeats.fold_retries(rows, numbers, False))
    if "sitting" in rows:
        unmarked = rows.loc[rows["correct"] < 0, ["student", "sitting"]]
        file = audit.row_numbers.table(unmarked.index.to_numpy())["source_file"].array
        audit = replace(audit, unmarked=unmarked.assign(source_file=file))
    fate = rows["fate"].mask(rows["correct"] < 0, Fate.NO_RESULT.value)
    rows = survivors(rows.assign(fate=fate.mask(rows["skill"].isna(), Fate.NO_SKILL.value)))
    rows, other_problems = repeats.merge_repeats(rows)
    rows = survivors(rows)
    rows, joint = _joint_skills(rows)
    in_skills = judge.have_problems_in_skills(rows)
    if attempt_rows and numbers is None:
        rows = survivors(repeats.fold_retries(rows, None, in_skills))

    dated = any(file.when and file.when.dated for file in files)
    rows = with_shared_times_once(rows, audit.row_numbers.file_of(rows.index.to_numpy()), dated)

    adjustments = np.zeros(len(fates), np.int16)
    adjustments[rows.index] = rows["adjustments"]
    if dated:
        rows = rows.assign(timestamp=rows["moment"].to_numpy().round().astype("datetime64[ms]"))
    rows = _with_part_marks(rows)
    listed = (shape.quiz for file in files for shape in file.shapes if shape.quiz)
    quizzes = with_students(listed, rows["student"], plan.same_students)
    audit = replace(audit, adjustments=adjustments, quizzes=quizzes)
    audit = replace(audit, attempt_rows=attempt_rows, match_case=plan.ignore_case is False)
    simulated = any(file.simulated for file in files)
    log = Log.of(rows, audit, simulated, _origins(rows, audit.row_numbers, files), in_skills, joint)
    return Draft(log, files, plan, dates, other_problems, alike_ids)


def why_lost(audit: Audit) -> str:
    """Sentences that say how many rows were excluded for each reason, with examples."""
    reasons = []
    for fate, why in WHY_EXCLUDED.items():
        if len(rows := np.flatnonzero(audit.fates == fate)):
            examples = audit.row_numbers.examples(rows, 3)
            reasons.append(f"{why}: {counted(len(rows), audit.noun)} ({examples}).")
    names = quoted(each.name for each in audit.inputs)
    whole = counted(audit.rows_read, audit.noun)
    return f"Of {whole} of data in {names}: {' '.join(reasons) or 'all are empty.'}"


def _together(files: list[Rows]) -> pd.DataFrame:
    frames = repeats.without_copies(files)
    if any("answer_id" in frame and frame["answer_id"].dtype == "str" for frame in frames):
        frames = [own.astype({"answer_id": "str"}) if "answer_id" in own else own for own in frames]
    return concatenate(frames)


def _joint_skills(rows: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, tuple[str, ...]]]:
    """Gives an answer's several skills one name. With the rows come the parts of each such name."""
    skill = rows["skill"].array
    parts = {name: sorted(set(text.skill_parts(name))) for name in skill.categories.tolist()}
    joint = np.array([len(each) > 1 for each in parts.values()])[skill.codes]
    known = {part for each in parts.values() for part in each}
    singles = {}
    for name in sorted(parts, key=lambda name: len(parts[name])):
        singles[text.JOINT.join(parts[name])] = text.single_skills_of(name, known.__contains__)
    rows = rows.assign(skill=text.renamed(skill, lambda name: text.JOINT.join(parts[name])))
    rows = adjusted(rows, joint, Adjustment.JOINT_SKILL)
    return rows, {name: each for name, each in singles.items() if len(each) > 1}


def _with_part_marks(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep the columns of marks, with gaps filled, only if they say more than right or wrong."""
    if "points" not in rows:
        return rows
    if not (partly_right(rows) | (rows["max_points"] > 1)).any():
        return rows.drop(columns=list(PART_MARKS))
    stated = rows["points"].between(0, rows["max_points"]) & (rows["max_points"] > 0)
    points = rows["points"].where(stated, rows["correct"])
    return rows.assign(points=points, max_points=rows["max_points"].where(stated, 1))


def _origins(rows: pd.DataFrame, row_numbers: RowNumbers, files: list[Rows]) -> Origins:
    table = row_numbers.table(rows.index.to_numpy())
    for name in (name for name in rows if name.startswith(KEPT)):
        short = name.removeprefix(KEPT)
        table[f"{short} (kept)" if short in table else short] = rows[name].array
    indexes = {name: index for file in files for name, index in file.indexes.items()}
    joined = {name: column for file in files for name, column in file.joined.items()}
    keys = pd.DataFrame({each.by: rows[each.by].array for each in joined.values()})
    return Origins(table, indexes, keys, joined)
