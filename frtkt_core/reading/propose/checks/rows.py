"""Doubts about what a row is."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from frtkt_core.errors import Choice, Doubt, counted, quoted
from frtkt_core.log.audit import LOSSES, Fate
from frtkt_core.reading.apply import Draft, why_lost

_RETRIES: dict[str, Choice] = {
    "Retries: only the first counts": {"attempt_rows": True},
    "New answers": {"attempt_rows": False},
}


def attempts_count_up_with_no_problem(draft: Draft) -> Iterator[Doubt]:
    """Ask whether rows are retries, when attempts count upward but no column names the problem."""
    guessed = draft.options.attempt_rows is None and draft.plain
    if guessed and draft.log.audit.attempt_rows and not draft.log.has("problem"):
        text = (
            "The attempts column counts upward from row to row, and no column names the problem. "
            "Are the rows with an attempt above 1 retries, or new answers?"
        )
        yield Doubt("retries", text, _RETRIES, next(iter(_RETRIES)))


def repeats_follow_errors(draft: Draft) -> Iterator[Doubt]:
    """Ask whether rows are retries, when a problem mostly recurs straight after an error.

    A tutor may keep a student on a problem until it is right.
    """
    log, repeats, errors = draft.log, draft.returns.at_once, draft.returns.at_once_after_wrong
    if repeats >= max(3, 0.05 * len(log)):
        # Where nearly every answer is wrong, so is nearly every answer before a repeat.
        elsewhere = (len(log) - log.correct.sum() - errors) / (len(log) - repeats)
        if errors / repeats >= max(0.8, elsewhere + 0.15):
            doubt = _are_they_retries(draft, "mostly straight after an error")
            if 2 * repeats < draft.returns.rows:  # as in practice that is spaced out
                doubt = _are_they_retries(draft, f"{repeats:,} of them at once")
                doubt = replace(doubt, likely=None, guess="New answers")
            yield doubt


def right_stays_right(draft: Draft) -> Iterator[Doubt]:
    """Ask whether rows are retries, when many return to a problem and right seldom turns wrong.

    An exam logs each saved answer. In real practice, a solved problem is sometimes failed later.
    """
    log, returns = draft.log, draft.returns
    many = returns.rows >= max(30, 0.3 * len(log)) and log.correct.mean() < 0.8
    if many and returns.turned_wrong <= 0.02 * returns.after_right:
        yield _are_they_retries(draft, "and hardly any turns a right answer wrong")


def _are_they_retries(draft: Draft, why: str) -> Doubt:
    text = (
        f"Of {counted(len(draft.log), 'row')}, {draft.returns.rows:,} go back to a problem that "
        f"their student has answered, {why}. Are they retries, or new answers?"
    )
    return Doubt("retries", text, _RETRIES, next(iter(_RETRIES)))


def an_id_spans_problems(draft: Draft) -> Iterator[Doubt]:
    """Ask whether to ignore the answer id, when rows that share one mostly differ in problem."""
    if draft.other_problems > 0.5:
        text = (
            "Rows that share a student and an answer id mostly name different problems, so the id "
            "does not seem to identify an answer. Should it be ignored?"
        )
        label = "Ignore the answer id"
        yield Doubt("answer_id", text, {label: {"columns": {"answer_id": ()}}}, label)


def most_are_lost(draft: Draft) -> Iterator[Doubt]:
    """Ask whether to go on, when more rows would be lost than kept."""
    audit = draft.log.audit
    counts = np.bincount(audit.fates, minlength=len(Fate))
    most = counts[list(LOSSES)].sum() > counts[Fate.ANSWER] + counts[Fate.REPEAT]
    if most and not draft.options.accept_losses:
        text = (
            f"Most rows would be lost, leaving {counted(len(draft.log), 'answer')}. "
            f"{why_lost(audit)} Check the column mapping, or go on without those rows?"
        )
        yield Doubt("losses", text, {"Go on without them": {"accept_losses": True}})


def names_differ_in_accents(draft: Draft) -> Iterator[Doubt]:
    """Ask about two names that differ only in accents and never share a file.

    They are probably one student, typed by two people.
    """
    log = draft.log
    if not (draft.plain and log.audit.inputs[1:]) or "different-accents" in draft.options.accept:
        return
    alike: dict[str, list[int]] = defaultdict(list)
    for code, name in enumerate(log.students.tolist()):
        alike[name if name.isascii() else _without_accents(name)].append(code)
    pairs = [codes for codes in alike.values() if len(codes) == 2]
    files = log.sources["source_file"].groupby(log.student).unique() if pairs else {}
    same = {
        min(names := log.students[codes].tolist()): max(names)
        for codes in pairs
        if set(files[codes[0]]).isdisjoint(files[codes[1]])
    }
    if same:
        pair = quoted(next(iter(same.items())))
        more = f", as do {counted(len(same) - 1, 'more pair')}" if len(same) > 1 else ""
        text = f"{pair} differ only in accents, and never share a file{more}. Is that one student?"
        choices: dict[str, Choice] = {
            "The same student": {"same_students": same},
            "Two students": {"accept": ("different-accents",)},
        }
        yield Doubt("accents", text, choices, "The same student")


def _without_accents(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name)
    return "".join(each for each in letters if not unicodedata.combining(each))


def ids_differ_in_case(draft: Draft) -> Iterator[Doubt]:
    """Ask whether student ids that differ only in letter case are the same student."""
    if draft.alike_ids:
        yield Doubt(
            "case",
            f"Student ids such as {quoted(draft.alike_ids)} differ only in letter case. "
            "Are they the same student?",
            {"The same student": {"ignore_case": True}, "Two students": {"ignore_case": False}},
            "The same student",
        )
