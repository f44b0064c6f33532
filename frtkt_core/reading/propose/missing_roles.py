"""Asking for the needed columns that a table lacks, or saying what it looks like instead."""

import re
from dataclasses import replace

from frtkt_core.errors import (
    Choice,
    Doubt,
    InputError,
    Misplaced,
    NeedsSideTable,
    Question,
    quoted,
    require,
)
from frtkt_core.reading.apply.role_cells import RoleColumns
from frtkt_core.reading.apply.rows import Rows
from frtkt_core.reading.formats.opening import LEAVE_OUT, leave_it_out
from frtkt_core.reading.formats.stack import Stack
from frtkt_core.reading.options import ReadOptions
from frtkt_core.reading.propose import guess_roles
from frtkt_core.reading.propose.column_roles import column_doubt
from frtkt_core.reading.vocabulary import FILE_NAME, ONE_SKILL, REQUIRED, ROLES, unnamed

NEEDS = "A log has a row an answer, or a row a student and a column of marks for each question"
MANY_FILES = 5
_OR_JOIN = {
    "skill": " If another table gives each problem's skill, join that as a side table.",
    "correct": " If it holds responses, join a side table of problems with their answer key.",
}


def require_roles(stack: Stack, mapping: RoleColumns, options: ReadOptions, alone: bool) -> None:
    """Raise a `Question`, or refuse the table, if it has no student, skill or correct column.

    A table is `alone` if the log has no other.
    """
    missing = [role for role in ("correct", "student", "skill") if role not in mapping.columns]
    if not missing:
        return
    if "correct" in missing and mapping.layout.needs:
        raise NeedsSideTable(
            f"{stack.name} has no results, and no answer key. {mapping.layout.needs}"
        )
    _refuse_other_shapes(stack, mapping)
    named = [index for index in stack.real if stack.header[index]]
    taken = {index for role in REQUIRED for index in mapping.columns.get(role, ())}
    offered = [index for index in named if index not in taken]
    free = [index for index in named if index not in mapping.used]
    # One skill will do for any log, and a file's name may be its student's.
    essential = [role for role in missing if role == "correct" or (role == "student" and alone)]
    require(
        len(free) >= len(essential)
        and not (missing[:2] == ["correct", "student"] and len(named) < 3),
        f"{stack.name} has no {' or '.join(missing)} column: it has only "
        f"{quoted(stack.first.header, 12)}. {NEEDS}.",
    )
    doubts = {}
    for role in missing:
        guess, supported = guess_roles.likeliest(role, stack, free)
        if role == "student" and len(stack.tables) >= MANY_FILES:
            guess = None
        free = [index for index in free if index != guess]
        doubt = _which(role, stack, offered, guess, options)
        others = _other_ways(role, stack, mapping, alone)
        first = doubt.likely if guess is not None else next(iter(others), None)
        or_join = _OR_JOIN.get(role, "") if guess is None else ""
        likely = first if supported or guess is None else None
        choices = {**doubt.choices, **others}
        doubts[role] = replace(
            doubt,
            text=doubt.text + or_join,
            choices=choices,
            likely=likely,
            guess=first,
            side_table_helps=bool(or_join),
        )
    raise Question(*(doubts[role] for role in REQUIRED if role in doubts))


def _which(
    role: str, stack: Stack, offered: list[int], guess: int | None, options: ReadOptions
) -> Doubt:
    given = f" named {quoted(options.names(role))}" if options.names(role) else ""
    text = f"{stack.name} has no {role} column{given}. Which says {ROLES[role].meaning.lower()}?"
    samples = {
        stack.header[index]: stack.examples(index)
        for index in sorted(offered, key=lambda index: index != guess)
    }
    return column_doubt(role, text, samples, options.names(role))


def _other_ways(role: str, stack: Stack, mapping: RoleColumns, alone: bool) -> dict[str, Choice]:
    ways = {}
    if role == "skill":
        ways["None: it is all one skill"] = ONE_SKILL
        if problem := mapping.columns.get("problem"):
            ways["None: each problem is a skill"] = stack.header[problem[0]]
    if role != "correct" and not (alone and role == "skill"):
        ways[f"None: each file is one {role}"] = FILE_NAME
    return {label: {"columns": {role: (name,)}} for label, name in ways.items()}


def _refuse_other_shapes(stack: Stack, mapping: RoleColumns) -> None:
    header = stack.first.header
    filled = [index for index, name in enumerate(header) if name or stack.examples(index)]
    rows = [header, *stack.sample] if stack.first.first_row > 1 else stack.sample
    lengths = [sum(map(bool, row)) for row in rows if re.fullmatch(r"[\d.]+", "".join(row))]
    require(
        3 * len(lengths) <= 2 * len(rows) or not 0.25 < lengths.count(1) / len(lengths) < 0.75,
        f"{stack.name} looks like sequences of three lines, but does not start with a student's "
        "number of answers, their skills, and their results as 0 and 1. Remove any other lines.",
    )
    sentences = sum(len(row) < 4 and len(" ".join(row).split()) > 9 for row in rows)
    require(
        mapping.columns or (len(filled) > 1 and 2 * sentences <= len(rows)),
        f"{stack.name} looks like a document or a list, not a table. {NEEDS}.",
    )
    of_answers = {"correct", "skill", "problem"} & set(mapping.columns)
    if not of_answers and header[0] != unnamed(0) and _a_row_a_student(stack, mapping):
        cause = f"{stack.name} has a row a student but no questions, and looks like test scores."
        raise Misplaced(cause, "scores")


def _a_row_a_student(stack: Stack, mapping: RoleColumns) -> bool:
    student = next(
        iter(mapping.columns.get("student", ())), guess_roles.likeliest("student", stack, [0])[0]
    )
    if student is None:
        return False
    ids = stack.sampled(student)
    others = [index for index in range(stack.width) if index != student]
    return len(set(ids)) > 0.6 * len(ids) and any(
        guess_roles.holds_numbers(stack, i) for i in others
    )


def asked_of(names: list[str], fault: InputError, others: list[Rows]) -> list[Doubt]:
    """The questions to ask about the files `names`, which failed with `fault`.

    Beside `others` that read as a log, they may be no log at all, and so may be left out.
    """
    if not isinstance(fault, Question):
        doubt = leave_it_out(names, fault.cause if isinstance(fault, Misplaced) else str(fault))
        return [replace(doubt, side_table_helps=fault.side_table_helps)]
    if not others:
        return list(fault.doubts)
    lacking = [
        each.topic
        for each in fault.doubts
        if each.topic in REQUIRED and not each.samples.get(each.guess or "")
    ]
    if "correct" in lacking or "student" in lacking:
        cause = (
            f"{names[0]} has no {' or '.join(lacking)} column. If it is about problems or "
            "students, it is a side table."
        )
        return [replace(leave_it_out(names, cause), side_table_helps=True)]
    leave: dict[str, Choice] = {LEAVE_OUT: {"leave_out": tuple(names)}}
    return [
        replace(each, choices=_keeping_others_columns(others, each) | leave)
        for each in fault.doubts
    ]


def _keeping_others_columns(others: list[Rows], doubt: Doubt) -> dict[str, Choice]:
    """The doubt's choices, changed so that none takes the role from other files' columns."""
    role = doubt.topic
    if role not in REQUIRED:
        return dict(doubt.choices)
    theirs = tuple(dict.fromkeys(name for file in others for name in file.columns[role]))
    return {
        label: {"columns": {role: (*theirs, *choice["columns"][role])}}
        if label not in doubt.samples  # the answer is no column of this file
        else choice
        for label, choice in doubt.choices.items()
    }
