"""Doubts about implausible results, which mostly mean that a column has the wrong role."""

from collections.abc import Iterator
from dataclasses import replace

from frtkt_core.errors import Doubt, quoted, require
from frtkt_core.reading.apply import Draft
from frtkt_core.reading.propose.column_roles import column_doubt
from frtkt_core.reading.vocabulary import REQUIRED

FEWEST_ANSWERS = 30


def the_result_has_a_second_role(draft: Draft) -> Iterator[Doubt]:
    """Ask when the correct column has another role too, which would give each result away."""
    for file in draft.files if _can_tell(draft) else ():
        for role, names in file.columns.items():
            if role != "correct" and (shared := set(names) & set(file.columns["correct"])):
                others = {name: cells for name, cells in file.unused.items() if name in file.header}
                text = (
                    f"{file.name}: {quoted(shared)} is both the correct and the {role} column, so "
                    f"each answer would give itself away. Which is the {role} column?"
                )
                if role not in REQUIRED:
                    yield Doubt(role, text, {"None": {"columns": {role: ()}}}, "None")
                else:
                    require(others, f"{text} The file has no other. Add one.")
                    yield replace(column_doubt(role, text, others), likely=None)


def nothing_is_right(draft: Draft) -> Iterator[Doubt]:
    """Ask when no answer is right."""
    if _can_tell(draft) and not draft.log.correct.any():
        yield from _unless_accepted(draft, "none-right", "no answer is right", "correct")


def everything_is_right(draft: Draft) -> Iterator[Doubt]:
    """Ask when every answer is right, and the file could be read another way.

    Some exports leave a wrong answer blank, and some list only what was solved.
    """
    if not (_can_tell(draft) and draft.log.correct.all() and draft.log.audit.noun == "row"):
        return
    blanks = draft.log.audit.excluded.get("no_result") and not draft.options.blanks
    if not (blanks or draft.log.audit.unused_columns):  # so it has no other reading
        return
    for doubt in _unless_accepted(draft, "all-right", "every answer is right", "correct"):
        choices = {"A blank is a wrong answer": {"blanks": "wrong"}} if blanks else {}
        yield replace(doubt, choices={**choices, **doubt.choices})


def right_answers_took_several_attempts(draft: Draft) -> Iterator[Doubt]:
    """Ask which attempt the results are of, when many right answers took several.

    An answer is the first attempt, which in real logs is seldom followed by more if right.
    """
    log, options = draft.log, draft.options
    told = options.attempt_rows is not None or {"first-attempt", "last-attempt"} & {*options.accept}
    if told or log.audit.attempt_rows or not (_can_tell(draft) and log.has("attempts")):
        return
    several = log.answers["attempts"][log.correct == 1] > 1
    if several.mean() > 0.25:
        file = draft.files[0]
        yield Doubt(
            "attempt",
            f"{file.name}: {several.sum():,} of the {len(several):,} right answers took several "
            f"attempts. Which attempt does {quoted(file.columns['correct'])} give the result of?",
            {
                "The last: those were wrong at first": {"accept": ("last-attempt",)},
                "The first": {"accept": ("first-attempt",)},
            },
        )


def one_answer_a_student(draft: Draft) -> Iterator[Doubt]:
    """Ask when each student has only one answer."""
    if _can_tell(draft) and len(draft.log.students) == len(draft.log):
        yield from _unless_accepted(draft, "one-each", "each student has one answer", "student")


def skills_are_0_and_1(draft: Draft) -> Iterator[Doubt]:
    """Ask when the only skills are 0 and 1, or false and true, which look like results."""
    names = {name.lower().removesuffix(".0") for name in draft.log.skills[:3]}
    if _can_tell(draft) and names in ({"0", "1"}, {"false", "true"}):
        cause = "the only skills are 0 and 1, which look like results"
        yield from _unless_accepted(draft, "binary-skills", cause, "skill")


def _can_tell(draft: Draft) -> bool:
    return draft.plain and len(draft.log) >= FEWEST_ANSWERS


def _unless_accepted(draft: Draft, check: str, cause: str, role: str) -> Iterator[Doubt]:
    file = draft.files[0]
    if check not in draft.options.accept:
        yield Doubt(
            check,
            f"{file.name}: {cause}, with {quoted(file.columns[role])} as the "
            f"{role} column. Choose another column, or is that so?",
            {"It is so": {"accept": (check,)}},
        )
