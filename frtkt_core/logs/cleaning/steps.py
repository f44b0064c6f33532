"""The rows of all files to one `Log` and its audit."""

from dataclasses import replace

import numpy as np
import pandas as pd

from frtkt_core.errors import InputError, Question, counted, quoted
from frtkt_core.logs.audit import LOSSES, WHY_EXCLUDED, Audit, Fate, Mark
from frtkt_core.logs.cells import names as text
from frtkt_core.logs.cleaning.merging import fold_retries, looks_like_attempt_rows, merge_repeats
from frtkt_core.logs.cleaning.ordering import in_time_order
from frtkt_core.logs.columns.layouts import GENERIC
from frtkt_core.logs.log import Log, concatenate
from frtkt_core.logs.options import ReadOptions
from frtkt_core.logs.rows import Rows


def clean(files: list[Rows], options: ReadOptions) -> Log:
    rows = _together(files)
    fates = rows["fate"].to_numpy(copy=True)
    audit = Audit(tuple(file.input for file in files), fates)

    def survivors(rows: pd.DataFrame) -> pd.DataFrame:
        """Record each fate, and go on with the rows that are still answers."""
        gone = rows["fate"].to_numpy() != Fate.ANSWER
        fates[rows.index[gone]] = rows["fate"].to_numpy()[gone]
        if gone.all():
            raise InputError(f"No answers are left. {_why_lost(audit)} Check the column mapping.")
        return rows[~gone] if gone.any() else rows

    rows = survivors(rows)
    typed_by_people = any(file.layout is GENERIC for file in files)
    if options.ignore_case or (typed_by_people and options.ignore_case is None):
        rows = _respelled(rows, ask=options.ignore_case is None)
    doubtful_date = next((file.doubtful_date for file in files if file.doubtful_date), "")
    rows = in_time_order(rows, doubtful_date)
    attempt_rows = _attempt_rows(rows, files, options)
    if attempt_rows:
        rows = survivors(fold_retries(rows))
    fate = rows["fate"].mask(rows["correct"] < 0, Fate.NO_RESULT.value)
    rows = survivors(rows.assign(fate=fate.mask(rows["skill"].isna(), Fate.NO_SKILL.value)))
    rows = _joint_skills(survivors(merge_repeats(rows)))
    if not options.accept_losses:
        _stop_if_most_are_lost(audit)

    marks = np.zeros(len(fates), np.int16)
    marks[rows.index] = rows["marks"]
    dated = all(file.dated for file in files) and "moment" in rows
    if dated:
        rows = rows.assign(timestamp=rows["moment"].to_numpy().round().astype("datetime64[ms]"))
    audit = replace(
        audit, marks=marks, attempt_rows=attempt_rows, day_first_assumed=bool(doubtful_date)
    )
    audit = replace(audit, notes=_notes(audit, files, rows, options))
    return Log.of(rows, audit, simulated=any(file.simulated for file in files))


def _together(files: list[Rows]) -> pd.DataFrame:
    frames, seen = [], set()
    for file in files:
        identity = (file.input.sha256, file.input.name.partition("/")[2])
        frame = file.frame
        if file.input.sha256 and identity in seen:
            frame = frame.assign(
                fate=frame["fate"].where(frame["fate"] == Fate.EMPTY, Fate.REPEATED_FILE.value)
            )
        seen.add(identity)
        frames.append(frame)
    if any("answer_id" in frame and frame["answer_id"].dtype == "str" for frame in frames):
        frames = [
            frame.astype({"answer_id": "str"}) if "answer_id" in frame else frame
            for frame in frames
        ]
    return concatenate(frames)


def _respelled(rows: pd.DataFrame, ask: bool) -> pd.DataFrame:
    """Merge names typed in another case. Two students may truly differ so, so that is asked."""
    for column in rows.columns.intersection(["student", "skill", "problem", "class"]):
        variants = text.case_variants(rows[column].array)
        if not variants:
            continue
        if ask and column == "student":
            pair = next(iter(variants.items()))
            raise Question(
                f"Student ids such as {quoted(pair)} differ only in letter case or spacing. "
                "Are they the same student?",
                "--ignore-case or --match-case",
                {
                    "The same student": {"ignore_case": True},
                    "Different students": {"ignore_case": False},
                },
            )
        marked = (rows[column].isin(variants) * Mark.RESPELLED.value).astype(np.int16)
        merged = text.renamed(rows[column].array, lambda name, to=variants: to.get(name, name))  # type: ignore[misc]
        rows = rows.assign(**{column: merged}, marks=rows["marks"] | marked)
    return rows


def _attempt_rows(rows: pd.DataFrame, files: list[Rows], options: ReadOptions) -> bool:
    if "attempts" not in rows:
        if options.attempt_rows:
            raise InputError(
                "A log with a row per attempt needs a column of attempt numbers. "
                "Name it with --column attempts=NAME."
            )
        return False
    declared = {file.layout.attempt_rows for file in files}
    given = options.attempt_rows
    if given is None and len(declared) == 1:
        (given,) = declared
    return looks_like_attempt_rows(rows) if given is None else given


def _joint_skills(rows: pd.DataFrame) -> pd.DataFrame:
    skill = rows["skill"].array
    parts = {name: sorted(set(text.skill_parts(name))) for name in skill.categories.tolist()}
    joint = np.array([len(each) > 1 for each in parts.values()])[skill.codes]
    return rows.assign(
        skill=text.renamed(skill, lambda name: text.JOINT.join(parts[name])),
        marks=rows["marks"] | (joint * Mark.JOINT_SKILL.value).astype(np.int16),
    )


def _stop_if_most_are_lost(audit: Audit) -> None:
    counts = np.bincount(audit.fates, minlength=len(Fate))
    lost = counts[list(LOSSES)].sum()
    if lost > counts[Fate.ANSWER] + counts[Fate.REPEAT]:
        raise Question(
            f"Most rows would be lost, leaving {counted(counts[Fate.ANSWER], 'answer')}. "
            f"{_why_lost(audit)} Check the column mapping, or go on without those rows?",
            "--column ROLE=NAME or --accept-losses",
            {"Go on without them": {"accept_losses": True}},
        )


def _why_lost(audit: Audit) -> str:
    reasons = [
        f"{WHY_EXCLUDED[fate]}: {counted(len(rows), 'row')} ({audit.examples(rows, 3)})."
        for fate in WHY_EXCLUDED
        if len(rows := np.flatnonzero(audit.fates == fate))
    ]
    names = quoted(each.name for each in audit.inputs)
    return f"Of {counted(audit.rows_read, 'row')} of data in {names}: " + (
        " ".join(reasons) or "all are empty."
    )


def _notes(
    audit: Audit, files: list[Rows], rows: pd.DataFrame, options: ReadOptions
) -> tuple[str, ...]:
    empty = int((audit.fates == Fate.EMPTY).sum())
    numbered = "answer_id" in rows and pd.api.types.is_numeric_dtype(rows["answer_id"])
    order = ["timestamp"] * ("moment" in rows) + ["answer id"] * numbered + ["position in the file"]
    keyed = "moment" in rows or "answer_id" in rows
    untimed, no_problems = (rows[name].isna().all() for name in ("response_time", "problem"))
    notes = {
        f"Answers are in order of {', then '.join(order)}.": True,
        "The log has a row per attempt, so only first attempts are answers.": audit.attempt_rows,
        "With neither answer ids nor timestamps, no rows were merged as repeats.": not keyed,
        "Dates were read day first. The order is the same either way.": audit.day_first_assumed,
        "No answer has a response time, so only knowledge tracing can run.": untimed,
        "No column names the problem, so times are ranked within each skill.": no_problems,
        f"As asked, {quoted([options.correct_value])} means correct.": options.correct_value,
        f"Skipped {counted(empty, 'empty row')}.": empty > 0,
        **{note: True for file in files for note in file.notes},
    }
    return tuple(note for note, applies in notes.items() if applies)
