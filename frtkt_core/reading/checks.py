"""The checks that a draft log must pass, or else the user is asked.

A check is a function from a `Draft` to its doubts, each of whose choices stands for edits.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from frtkt_core.errors import Choice, Doubt, counted, quoted, require
from frtkt_core.log.audit import LOSSES, Fate
from frtkt_core.quizzes.exports import exported_again
from frtkt_core.quizzes.rolls import respellings
from frtkt_core.reading.apply import Draft, why_lost
from frtkt_core.reading.apply.repeats import task_of
from frtkt_core.reading.apply.timing import DoubtfulDates
from frtkt_core.reading.edits import accepting, asking, giving
from frtkt_core.reading.layouts import GENERIC
from frtkt_core.reading.propose.columns import column_doubt
from frtkt_core.reading.vocabulary import OF_EVERY_FILE, REQUIRED

FEWEST_ANSWERS = 30
_FIRST, _NEW = "Retries: only the first counts", "New answers"
_RETRIES = {_FIRST: {"attempt_rows": True}, _NEW: {"attempt_rows": False}}
_WRONG = {"A blank is a wrong answer": {"blanks": "wrong"}}
_ORDERS = {
    "day": ("Day first (31/12)", {"day_first": True}),
    "month": ("Month first (12/31)", {"day_first": False}),
    "year": ("Year first (26/12/31)", {"year_first": True}),
}


def check(draft: Draft) -> list[Doubt]:
    """Everything that there is to ask about a draft."""
    checks = [_columns, _retries, _rows, _spellings, _copies, _separate_logs]
    if draft.plain and len(draft.log) >= FEWEST_ANSWERS:
        checks += [_second_role, _sense, _which_attempt]
    return [doubt for each in checks for doubt in each(draft)]


def _columns(draft: Draft) -> Iterator[Doubt]:
    """Ask when one file lacks a role that another has, and pass on each file's own doubts."""
    having = {role: file for file in reversed(draft.files) for role in file.columns}
    for file in draft.files:
        plan = file.plans[0]
        told = "missing-columns" in draft.plan.accept or file.layout is not GENERIC or plan.whole
        lacking = [role for role in OF_EVERY_FILE if role in having and role not in file.columns]
        free = [each.header for each in plan.columns if each.basis != "user"]
        for role, other in ((role, having[role]) for role in lacking if not told):
            spare = [name for name in file.unused if name in free and name not in other.header]
            place = other.header.index(other.columns[role][0])
            spare.sort(key=lambda name: abs(file.header.index(name) - place))
            text = f"{file.name} has no {role} column, but {other.name} has "
            text += f"{quoted(other.columns[role])}. Is it one of {quoted(spare)}?"
            samples, go_on = {n: file.unused[n] for n in spare}, accepting("missing-columns")
            if spare:
                yield column_doubt(role, text, samples, True, {"None of them": go_on})
        yield from (each for each in file.doubts if each.topic not in having)
    if draft.dates and draft.dates.change_the_order:
        yield which_date_order(draft.dates, "and the order of the answers depends on it")


def which_date_order(dates: DoubtfulDates, why: str) -> Doubt:
    """The question of which part of a date comes first. `why` says why it matters."""
    text = f"Dates such as {quoted([dates.example])} can be read more than one way, {why}."
    choices = dict(_ORDERS[order] for order in dates.orders)
    return asking("date order", f"{text} Which part comes first?", choices, True)


def _retries(draft: Draft) -> Iterator[Doubt]:
    """Ask whether rows are retries.

    A tutor may keep a student on a problem until it is right, and an exam logs each saved answer.
    In real practice, a solved problem is sometimes failed later.
    """
    log, files = draft.log, draft.files
    if draft.plan.attempt_rows is not None:
        return
    if draft.plain and log.audit.attempt_rows and not log.has("problem"):
        text = "The attempts column counts upward from row to row, and no column names the problem."
        text += " Are the rows with an attempt above 1 retries, or new answers?"
        yield asking("retries", text, _RETRIES, True)
    planned = all(each.retries is not None for file in files for each in file.plans)
    if planned or log.has("attempts") or any(file.layout.attempt_rows is False for file in files):
        return
    order = np.argsort(task := task_of(log.answers, log.problems_in_skills), kind="stable")
    again = (np.diff(task[order]) == 0) & (log.answers["problem"].array.codes[order[1:]] >= 0)
    before, after, why, likely = order[:-1][again], order[1:][again], "", True
    at_once, solved = after == before + 1, log.correct[before] == 1
    many = len(after) >= max(30, 0.3 * len(log)) and log.correct.mean() < 0.8
    repeats, errors = at_once.sum(), (at_once & ~solved).sum()
    # Where nearly every answer is wrong, so is nearly every answer before a repeat.
    elsewhere = (len(log) - log.correct.sum() - errors) / (len(log) - repeats)
    if repeats >= max(3, 0.05 * len(log)) and errors / repeats >= max(0.8, elsewhere + 0.15):
        likely = 2 * repeats >= len(after)  # or else it is practice that is spaced out
        why = "mostly straight after an error" if likely else f"{repeats:,} of them at once"
    elif many and (log.correct[after][solved] == 0).sum() <= 0.02 * solved.sum():
        why = "and hardly any turns a right answer wrong"
    if why:
        text = f"Of {counted(len(log), 'row')}, {len(after):,} go back to a problem that their "
        text += f"student has answered, {why}. Are they retries, or new answers?"
        yield Doubt("retries", text, _RETRIES, _FIRST if likely else None, guess=_NEW)


def _rows(draft: Draft) -> Iterator[Doubt]:
    """Ask when an answer id seems to be none, and when more rows would be lost than kept."""
    if draft.other_problems > 0.5:
        text = "Rows that share a student and an answer id mostly name different problems, so the "
        text += "id does not seem to identify an answer. Should it be ignored?"
        yield asking("answer_id", text, {"Ignore the answer id": giving("answer_id")}, True)
    counts = np.bincount(draft.log.audit.fates, minlength=len(Fate))
    most = counts[list(LOSSES)].sum() > counts[Fate.ANSWER] + counts[Fate.REPEAT]
    if most and not draft.plan.accept_losses:
        text = f"Most rows would be lost, leaving {counted(len(draft.log), 'answer')}. "
        text += f"{why_lost(draft.log.audit)} Check the columns, or go on without those rows?"
        yield Doubt("losses", text, {"Go on without them": {"accept_losses": True}})


def _spellings(draft: Draft) -> Iterator[Doubt]:
    """Ask about names that differ only in case, and about like ones that never share a file."""
    if draft.alike_ids:
        text = f"Student ids such as {quoted(draft.alike_ids)} differ only in letter case."
        cases = {"The same student": {"ignore_case": True}, "Two students": {"ignore_case": False}}
        yield asking("case", f"{text} Are they the same student?", cases, True)
    if draft.plain and draft.log.audit.inputs[1:] and "different-accents" not in draft.plan.accept:
        yield from respellings(draft.log, draft.plan.new, _settled(draft))


def _copies(draft: Draft) -> Iterator[Doubt]:
    if not draft.log.audit.quizzes:  # a mark book's corrections have taken their places
        yield from exported_again(draft.log, {*draft.plan.new, *_settled(draft)})


def _settled(draft: Draft) -> set[str]:
    """The files that a saved plan has read, of which nothing is left to ask."""
    plans = (plan for file in draft.files for plan in file.plans)
    return {name for plan in plans if plan.whole for name in plan.files}


def _separate_logs(draft: Draft) -> Iterator[Doubt]:
    """Ask about files that share neither students nor skills with the rest of the log."""
    log, settled = draft.log, all(plan.whole for file in draft.files for plan in file.plans)
    told = settled or log.audit.quizzes or "separate-logs" in draft.plan.accept
    if told or not log.audit.inputs[1:] or len(log.skills) <= len(log.audit.inputs):
        return
    file = log.sources["source_file"].array
    part = np.arange(len(file.categories))
    for codes in (log.student, log.skill):
        first = np.zeros(codes.max() + 1, np.int64)
        first[codes] = file.codes
        for one, other in zip(
            *np.divmod(pd.unique(first[codes] * len(part) + file.codes), len(part)), strict=True
        ):
            part[part == part[one]] = part[other]
    used = np.unique(file.codes)
    apart = file.categories[used[part[used] != part[used[0]]]].tolist()
    if apart and len(log.students) > len(used):
        text = f"{quoted(apart, 3)} and {quoted(file.categories[used[:1]])} share neither students "
        text += "nor skills. One fit to two tutors can hide what each shows, so compare them under "
        text += "Across logs, or with frtkt across. Or are they one log?"
        choices: dict[str, Choice] = {"They are one log": accepting("separate-logs")}
        choices[f"Leave out {quoted(apart, 3)}"] = {"leave_out": tuple(apart)}
        yield Doubt("separate logs", text, choices)


def _second_role(draft: Draft) -> Iterator[Doubt]:
    """Ask when the correct column has another role too, which would give each result away."""
    for file, role in ((each, role) for each in draft.files for role in each.columns):
        if role != "correct" and (shared := set(file.columns[role]) & set(file.columns["correct"])):
            others = {name: cells for name, cells in file.unused.items() if name in file.header}
            text = f"{file.name}: {quoted(shared)} is both the correct and the {role} column, so "
            text += f"each answer would give itself away. Which is the {role} column?"
            require(others or role not in REQUIRED, f"{text} The file has no other. Add one.")
            none = asking(role, text, {"None": giving(role)}, True)
            yield column_doubt(role, text, others, False) if role in REQUIRED else none


def _sense(draft: Draft) -> Iterator[Doubt]:
    """Ask about results that defy sense, which mostly mean that a column has the wrong role."""
    log, file, audit = draft.log, draft.files[0], draft.log.audit
    # Some exports leave a wrong answer blank, and some list only what was solved.
    blanks = bool(audit.excluded.get("no_result")) and "" not in file.plans[0].credits
    all_right = log.correct.all() and audit.noun == "row" and (blanks or audit.unused_columns)
    skills = {name.lower().removesuffix(".0") for name in log.skills[:3]}
    binary = skills in ({"0", "1"}, {"false", "true"})
    for name, fails, cause, role in (
        (
            "none-right",
            not log.answers.get("points", log.correct).any(),
            "no answer is right",
            "correct",
        ),
        ("all-right", all_right, "every answer is right", "correct"),
        ("one-each", len(log.students) == len(log), "each student has one answer", "student"),
        ("binary-skills", binary, "the only skills are 0 and 1, which look like results", "skill"),
    ):
        if fails and name not in draft.plan.accept:
            text = f"{file.name}: {cause}, with {quoted(file.columns[role])} as the {role} column."
            choices = {**(_WRONG if blanks and all_right else {}), "It is so": accepting(name)}
            yield Doubt(name, f"{text} Choose another column, or is that so?", choices)


def _which_attempt(draft: Draft) -> Iterator[Doubt]:
    """Ask which attempt the results are of, when many right answers took several.

    An answer is the first attempt, which in real logs is seldom followed by more if right.
    """
    log, plan, file = draft.log, draft.plan, draft.files[0]
    told = plan.attempt_rows is not None or {"first-attempt", "last-attempt"} & {*plan.accept}
    if told or log.audit.attempt_rows or not log.has("attempts"):
        return
    if (several := log.answers["attempts"][log.correct == 1] > 1).mean() > 0.25:
        text = f"{file.name}: {several.sum():,} of the {len(several):,} right answers took several "
        text += f"attempts. Which attempt is {quoted(file.columns['correct'])} the result of?"
        choices = {"The last: those were wrong at first": accepting("last-attempt")}
        yield Doubt("attempt", text, choices | {"The first": accepting("first-attempt")})
