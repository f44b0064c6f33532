"""Doubts about what a row is."""

from collections.abc import Iterator

import numpy as np

from frtkt_core.errors import Choice, Doubt, counted, quoted
from frtkt_core.logs.audit import LOSSES, Fate
from frtkt_core.logs.cleaning.steps import Draft, why_lost

_RETRIES: dict[str, Choice] = {
    "Retries: only the first counts": {"attempt_rows": True},
    "New answers": {"attempt_rows": False},
}


def attempts_count_up_with_no_problem(draft: Draft) -> Iterator[Doubt]:
    guessed = draft.options.attempt_rows is None and draft.plain
    if guessed and draft.log.audit.attempt_rows and not draft.log.has("problem"):
        text = (
            "The attempts column counts upward from row to row, and no column names the problem. "
            "Are the rows with an attempt above 1 retries, or new answers?"
        )
        yield Doubt("retries", text, _RETRIES, next(iter(_RETRIES)))


def repeats_follow_errors(draft: Draft) -> Iterator[Doubt]:
    (repeats, after_errors), answers = draft.repeats, len(draft.log)
    many = repeats >= max(3, 0.05 * answers) and after_errors >= 0.8 * repeats
    # Where nearly every answer is wrong, so is nearly every answer before a repeat.
    other_errors = (answers - draft.log.correct.sum() - after_errors) / max(answers - repeats, 1)
    if (
        many
        and after_errors / repeats > other_errors + 0.15
        and draft.plain
        and draft.options.attempt_rows is None
    ):
        text = (
            f"Of {counted(answers, 'row')}, {repeats:,} repeat the student's problem before, and "
            f"{after_errors:,} of those follow an error. Are they retries, or new answers?"
        )
        yield Doubt("retries", text, _RETRIES, next(iter(_RETRIES)))


def an_id_spans_problems(draft: Draft) -> Iterator[Doubt]:
    if draft.other_problems > 0.5:
        text = (
            "Rows that share a student and an answer id mostly name different problems, so the id "
            "does not seem to identify an answer. Should it be ignored?"
        )
        label = "Ignore the answer id"
        yield Doubt("answer_id", text, {label: {"columns": {"answer_id": ()}}}, label)


def most_are_lost(draft: Draft) -> Iterator[Doubt]:
    audit = draft.log.audit
    counts = np.bincount(audit.fates, minlength=len(Fate))
    most = counts[list(LOSSES)].sum() > counts[Fate.ANSWER] + counts[Fate.REPEAT]
    if most and not draft.options.accept_losses:
        text = (
            f"Most rows would be lost, leaving {counted(len(draft.log), 'answer')}. "
            f"{why_lost(audit)} Check the column mapping, or go on without those rows?"
        )
        yield Doubt("losses", text, {"Go on without them": {"accept_losses": True}})


def ids_differ_in_case(draft: Draft) -> Iterator[Doubt]:
    if draft.alike_ids:
        yield Doubt(
            "case",
            f"Student ids such as {quoted(draft.alike_ids)} differ only in letter case or spacing. "
            "Are they the same student?",
            {"The same student": {"ignore_case": True}, "Two students": {"ignore_case": False}},
            "The same student",
        )
