"""What the audit says in words about how a log was read."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from frtkt_core.errors import counted, quoted
from frtkt_core.log.audit import Fate, Unused
from frtkt_core.log.log import Log
from frtkt_core.reading.apply import Draft
from frtkt_core.reading.apply.joins import Match
from frtkt_core.reading.apply.rows import matches
from frtkt_core.reading.cells.numbers import NAMES
from frtkt_core.reading.checks import which_date_order
from frtkt_core.reading.options import ReadOptions
from frtkt_core.reading.plan import TablePlan
from frtkt_core.reading.vocabulary import FILE_NAME, OF_EVERY_FILE, positions


def with_notes(draft: Draft, unused: list[Unused], remarks: list[str]) -> Log:
    """The draft's log, with all that its audit has to say. `remarks` may name students."""
    log, sides = draft.log, matches(draft.files)
    audit = replace(
        log.audit,
        unused=tuple(unused),
        side_tables=tuple(side for side, *_ in sides),
        notes=tuple(dict.fromkeys([*_of_rows(draft), *_of_columns(draft)])),
        private_notes=(*_code_pages(draft), *_of_names(draft, sides), *remarks),
        date_doubt=which_date_order(draft.dates, "which matters here") if draft.dates else None,
        named_for_students=_named_for_students(log, (each.name for each in unused)),
    )
    return replace(log, audit=audit)


def unknown_files(options: ReadOptions, names: list[str]) -> Iterator[str]:
    """A note on any file that the options name, and that is not among these.

    It is not an error, as saved settings may name other files.
    """
    known = {form for own in names for form in (own, own.rpartition("/")[0], own.partition("/")[2])}
    if idle := sorted(set(options.named_files) - known - set(options.in_force.sheets)):
        yield f"No file is named {quoted(idle)}, so what was said of it had no effect."


def unapplied(name: str, given: TablePlan | None, plan: TablePlan) -> Iterator[str]:
    """Notes on how a `given` plan fitted a table that has since changed, and has this `plan`."""
    if given is None or set(given.files.values()) & set(plan.files.values()):
        return
    yield f"{name} is not the file that the plan was made for, so it went by headers and labels."
    before, now = ([row.label or f"row {row.number}" for row in own.rows] for own in (given, plan))
    lost = [each.header for each in given.columns if each.roles and each.header not in plan.header]
    if lost := lost + [label for label in before if label not in now]:
        yield f"{name} has no {quoted(lost, 20)}, so that part of the plan could not be applied."


def _of_names(draft: Draft, sides: list[Match]) -> Iterator[str]:
    log, shapes = draft.log, [shape for file in draft.files for shape in file.shapes]
    for side, unmatched, _ in sides:
        if unmatched:
            yield f"{side.name} has no row for {quoted(unmatched, 5)}."
    if names := dict.fromkeys(name for shape in shapes for name in shape.not_students):
        yield f"These rows were not taken for students: {quoted(names, 20)}."
    if log.audit.absent:
        yield f"These students have no marks: {quoted(log.audit.absent, 20)}."


def _code_pages(draft: Draft) -> Iterator[str]:
    """A note for each encoding that is not Unicode, with some names by which to check it."""
    shown = set()
    for file in draft.files:
        for each, (_, rows) in zip(file.inputs, file.row_numbers.spans(), strict=True):
            if each.encoding and not each.encoding.startswith("utf") and each.encoding not in shown:
                frame = file.frame[rows]
                cells = [frame[name].dropna().unique() for name in ("student", "skill", "problem")]
                if names := [name for found in cells for name in found if not name.isascii()]:
                    shown.add(each.encoding)
                    gives = f"was read as {each.encoding}, which gives {quoted(names[:3])}."
                    yield f"{each.name} {gives} If that looks wrong, set the encoding."


def _of_rows(draft: Draft) -> Iterator[str]:
    files, log, audit = draft.files, draft.log, draft.log.audit
    ids = [file.frame["answer_id"] for file in files if "answer_id" in file.frame]
    order = ["timestamp"] if any(file.when for file in files) else []
    order += ["answer id"] if ids and all(map(pd.api.types.is_numeric_dtype, ids)) else []
    order += sorted({quoted(file.columns["order"]) for file in files if "order" in file.columns})
    yield f"Answers are in order of {', then '.join([*order, 'position in the file'])}."
    if audit.attempt_rows:
        yield "The log has a row per attempt, so only first attempts are answers."
    yield from (note for file in files for shape in file.shapes for note in shape.notes)
    if audit.noun == "row" and not ids and not any(file.frame["pinned"].any() for file in files):
        yield "No rows were merged: that takes an id, or a problem and a time to the second."
    if log.problems_in_skills:
        yield "Most problems' names recur under several skills, so each skill's count as its own."
    if audit.inputs[1:]:
        moves = (np.diff(log.sources["source_file"].cat.codes) != 0) & (np.diff(log.student) == 0)
        if shared := len(np.unique(log.student[1:][moves])):
            yield f"An id in several files was taken as the same student: {shared:,} were."
    if draft.dates:
        taken = f"Dates were taken as {draft.dates.orders[0]} first."
        yield f"{taken} The order is the same either way, and the clean log leaves them open."
    if blanks := sum(each.blank_cells for each in audit.inputs):
        yield f"Skipped {counted(blanks, 'blank cell')}."
    if empty := int(np.count_nonzero(audit.fates == Fate.EMPTY)):
        yield f"Skipped {counted(empty, 'empty row')}."


def _of_columns(draft: Draft) -> Iterator[str]:
    log, inputs = draft.log, draft.log.audit.inputs
    for file in draft.files:
        total, untimed = file.layout.total_time, file.frame["response_time"].isna().all()
        if untimed and positions(total, file.header):
            yield (
                f"{quoted([total])} includes retries, so it is not a first response time, and "
                "nothing else gives one to the second. To use it anyway, give it that role."
            )
        if untimed and "prior_time" in file.columns:
            yield "Each time is in the student's next row, which this sample of rows does not have."
        for role in OF_EVERY_FILE:
            if role not in file.columns and any(role in other.columns for other in draft.files):
                yield f"{file.name} has no {role} column, though other files do."
    if not log.has("response_time") and log.audit.noun == "row":
        yield "No answer has a response time, so only knowledge tracing can run."
    elif log.has("response_time") and not log.has("problem"):
        yield "No column names the problem, so times are ranked within each skill."

    def where(decision: str, value: str) -> str:
        names = [each.name for each in inputs if getattr(each, decision) == value]
        return f" in {quoted(names)}" if len(names) < len(inputs) else ""

    for unit in dict.fromkeys(each.time_unit for each in inputs):
        if unit and unit != "s":
            these = f"Response times{where('time_unit', unit)}"
            yield f"{these} were converted from {NAMES[unit]} to seconds."
    for value in dict.fromkeys(each.correct_value for each in inputs if each.correct_value):
        yield f"As asked, {quoted([value])} means correct{where('correct_value', value)}."
    if "last-attempt" in draft.plan.accept:
        yield "As asked, an answer that took several attempts counts as wrong."


def _named_for_students(log: Log, unused: Iterable[str]) -> bool:
    """Whether any file or sheet holds only one student, or has a student's name in its name.

    One child's file may be called anything, such as their initials, so its name cannot clear it.
    `unused` names the files and sheets that were not read.
    """
    inputs = log.audit.inputs
    if any(each.columns["student"] == (FILE_NAME,) for each in inputs):
        return True
    students = pd.Series(log.student).groupby(log.sources["source_file"], observed=True)
    if (students.min() == students.max()).any():
        return True
    words = _words(" ".join([*(f"{each.name} {each.sheet or ''}" for each in inputs), *unused]))
    names = log.students[log.students.str.contains(r"^\D{3}")]  # week-1.csv is not student 1's
    return any(own <= words for own in map(_words, names.tolist()) if own)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))
