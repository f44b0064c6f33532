"""What the audit says in words about how a log was read."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from frtkt_core.errors import counted, quoted
from frtkt_core.log.audit import Fate, Unused
from frtkt_core.log.log import Log
from frtkt_core.reading.apply import Draft
from frtkt_core.reading.apply.joins import Match
from frtkt_core.reading.cells.numbers import NAMES
from frtkt_core.reading.vocabulary import FILE_NAME, OF_EVERY_FILE, positions


def notes(draft: Draft) -> tuple[str, ...]:
    """The notes on a log's rows, its columns and the user's answers, each given once."""
    return tuple(dict.fromkeys([*_of_rows(draft), *_of_columns(draft), *_of_answers_given(draft)]))


def unknown_files(drafts: list[Draft], unused: list[Unused]) -> Iterator[str]:
    """A note on any file that the options name but that was not given.

    It is not an error, as saved settings may name other files.
    """
    names = [each.name for draft in drafts for each in draft.log.audit.inputs]
    names += [each.name for each in unused]
    known = {
        form for name in names for form in (name, name.rpartition("/")[0], name.partition("/")[2])
    }
    options = drafts[0].options
    if idle := [name for name in options.named_files if name not in {*known, *options.sheets}]:
        yield f"No file is named {quoted(idle)}, so what was said of it had no effect."


def unmatched(sides: list[Match]) -> Iterator[str]:
    """A note for each side table that lacks some of the log's problems or students."""
    for side in sides:
        if len(side.unmatched):
            yield f"{side.name} has no row for {quoted(side.unmatched, 5)}."


def not_students(draft: Draft) -> Iterator[str]:
    """Notes that name the rows not taken for students, and the students with no marks."""
    if names := dict.fromkeys(name for file in draft.files for name in file.not_students):
        yield f"These rows were not taken for students: {quoted(names, 20)}."
    if absent := draft.log.audit.absent:
        yield f"These students have no marks: {quoted(absent, 20)}."


def in_some_files(draft: Draft) -> Iterator[str]:
    """A note that names the students who are in only some of a class's mark books.

    Such a student missed a quiz, or is spelt two ways.
    """
    log = draft.log
    if log.audit.noun == "cell" and (total := len(log.audit.inputs)) > 1:
        files = log.sources["source_file"].groupby(log.student).nunique().to_numpy()
        if 2 * (files == total).sum() >= len(files) and (files < total).any():
            names = quoted(log.students[files < total], 20)
            yield f"These students are in only some files: {names}."


def code_pages(draft: Draft) -> Iterator[str]:
    """A note for each encoding that is not Unicode, with some names by which to check it."""
    shown = set()
    for file in draft.files:
        for each, (_, rows) in zip(file.inputs, file.row_numbers.spans(), strict=True):
            if each.encoding and not each.encoding.startswith("utf") and each.encoding not in shown:
                frame = file.frame[rows]
                cells = [frame[name].dropna().unique() for name in ("student", "skill", "problem")]
                if names := [name for found in cells for name in found if not name.isascii()]:
                    shown.add(each.encoding)
                    yield (
                        f"{each.name} was read as {each.encoding}, which gives "
                        f"{quoted(names[:3])}. If that looks wrong, set the encoding."
                    )


def _of_rows(draft: Draft) -> Iterator[str]:
    files, audit = draft.files, draft.log.audit
    ids = [file.frame["answer_id"] for file in files if "answer_id" in file.frame]
    order = ["timestamp"] if any(file.when for file in files) else []
    if ids and all(map(pd.api.types.is_numeric_dtype, ids)):
        order.append("answer id")
    order += {quoted(file.columns["order"]) for file in files if "order" in file.columns}
    yield f"Answers are in order of {', then '.join([*order, 'position in the file'])}."
    if audit.attempt_rows:
        yield "The log has a row per attempt, so only first attempts are answers."
    yield from (note for file in files for note in file.notes)
    if audit.noun == "row" and not ids and not any(file.frame["pinned"].any() for file in files):
        yield "No rows were merged: that takes an id, or a problem and a time to the second."
    if draft.dates:
        yield (
            f"Dates were taken as {draft.dates.orders[0]} first. The order is the same either way, "
            "and the clean log leaves them open."
        )
    if blanks := sum(each.blank_cells for each in audit.inputs):
        yield f"Skipped {counted(blanks, 'blank cell')}."
    if empty := int(np.count_nonzero(audit.fates == Fate.EMPTY)):
        yield f"Skipped {counted(empty, 'empty row')}."


def _of_columns(draft: Draft) -> Iterator[str]:
    for file in draft.files:
        total = file.layout.total_time
        if total and positions(total, file.header) and file.frame["response_time"].isna().all():
            yield (
                f"{quoted([total])} includes retries, so it is not a first response time, and "
                "nothing else gives one to the second. To use it anyway, give it that role."
            )
        if "prior_time" in file.columns and file.frame["response_time"].isna().all():
            yield "Each time is in the student's next row, which this sample of rows does not have."
        for role in OF_EVERY_FILE:
            if role not in file.columns and any(role in other.columns for other in draft.files):
                yield f"{file.name} has no {role} column, though other files do."
    timed = draft.log.has("response_time")
    if not timed and draft.log.audit.noun == "row":
        yield "No answer has a response time, so only knowledge tracing can run."
    elif timed and not draft.log.has("problem"):
        yield "No column names the problem, so times are ranked within each skill."


def _of_answers_given(draft: Draft) -> Iterator[str]:
    options, inputs = draft.options, draft.log.audit.inputs
    for unit, name in NAMES.items():
        if unit != "s" and any(each.time_unit == unit for each in inputs):
            yield f"Response times were converted from {name} to seconds."
    for value in dict.fromkeys(each.correct_value for each in inputs if each.correct_value):
        yield f"As asked, {quoted([value])} means correct."
    if "last-attempt" in options.accept:
        yield "As asked, an answer that took several attempts counts as wrong."
    if options.correct_value and (names := [e.name for e in inputs if not e.correct_value]):
        yield (
            f"{quoted([options.correct_value])} is not a result in {quoted(names)}, where right "
            "and wrong are written as usual."
        )
    given = options.time_unit
    if given and (names := [e.name for e in inputs if e.time_unit not in (None, given)]):
        yield f"The times in {quoted(names)} do not fit {NAMES[given]}, and kept their own unit."


def problem_rule(draft: Draft) -> Iterator[str]:
    """A note that problems were told apart by their skill, if they were."""
    if draft.log.problems_in_skills:
        yield "Most problems' names recur under several skills, so each skill's count as its own."


def named_for_students(log: Log, unused: Iterable[str]) -> bool:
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
