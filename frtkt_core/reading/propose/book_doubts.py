"""The questions about a mark book's rows, columns and names. A column in question is left open."""

from collections.abc import Iterator

import numpy as np

from frtkt_core.arrays import Mask
from frtkt_core.errors import Choice, Doubt, quoted
from frtkt_core.log.names import loosely
from frtkt_core.reading.apply.book import student_rows
from frtkt_core.reading.formats.table import WideCells
from frtkt_core.reading.options import ReadOptions
from frtkt_core.reading.plan import RowPlan, TablePlan
from frtkt_core.reading.propose import labels
from frtkt_core.reading.propose.book_columns import MAY_BE_ABOUT, Judged, Roles
from frtkt_core.reading.propose.book_questions import MARK_BOOK
from frtkt_core.reading.propose.sheet import Sheet
from frtkt_core.reading.vocabulary import ROW_ROLES, UNUSED, unnamed


def about_a_row(file: str, row: RowPlan, possible: tuple[str, ...]) -> Doubt:
    """The question of which of the `possible` roles a row has."""
    place = f"{file}:{row.number}"
    choices: dict[str, Choice] = {ROW_ROLES[each]: {"rows": {place: each}} for each in possible}
    label, first = f", {quoted([row.label])}" if row.label else "", next(iter(choices))
    text = f"{file}, row {row.number}{label}: {row.why}. What is it?"
    return Doubt(
        f"row {place}", text, choices, first if row.basis == "proved" else None, guess=first
    )


def about_columns(
    sheet: Sheet, roles: Roles, judged: Judged, students: Mask, options: ReadOptions
) -> Iterator[Doubt]:
    """The questions about test scores, unclear columns, a wrong total and versions.

    It also updates `roles` for those columns.
    """
    undecided = [at for at in range(sheet.width) if at not in roles or roles[at].basis != "user"]
    spare = [at for at in undecided if at not in roles or not roles[at].role]
    tests = [at for at in spare if _looks_like_a_score(sheet, at)]
    tests = [at for at in tests if at in roles and roles[at].why != MAY_BE_ABOUT]
    # One grade may well stand beside marks that add up.
    if len(tests) > judged.proved and "mark-book" not in options.accept:
        yield _are_they_scores(sheet, tests)
    roles.give(tests, "", "named", "It is a test's score")
    if unclear := roles.having(None):
        yield _are_they_questions(sheet, roles, unclear, options)
    elif judged.disagreeing and "other-total" not in options.accept:
        at, found = judged.disagreeing
        roles.give([at], None, "named", "It is not the sum of the marks")
        rows = np.array(sheet.numbers)[students][found.wrong].tolist()
        yield _is_the_total_wrong(sheet, at, rows if len(rows) < found.compared else [], options)
    for at in spare if "one-version" not in options.accept else ():
        versions = sorted(set(sheet.text[students & sheet.filled[:, at], at]))
        if labels.names_a_version(sheet.header[at]) and len(versions) > 1:
            roles.give([at], None, "named", "It may be the test's version")
            yield _do_versions_differ(sheet, at, versions)


def _looks_like_a_score(sheet: Sheet, at: int) -> bool:
    """Whether a column has a header such as grade8 or "Post test", over varied numbers above 1."""
    values = sheet.number[:, at]
    return labels.names_a_test(sheet.header[at]) and len(set(values[values > 1])) > 1


def _giving(role: str, names: list[str], options: ReadOptions) -> Choice:
    return {"columns": {role: (*options.names(role), *names)}}


def _are_they_scores(sheet: Sheet, tests: list[int]) -> Doubt:
    text = (
        f"{sheet.table.name} has a row a student with {quoted((sheet.header[i] for i in tests), 3)}"
        ", and looks like test scores, not a log. Should its questions be read as answers?"
    )
    choices = {"Read it as a mark book": {"accept": ("mark-book",)}}
    return Doubt("mark book", text, choices, belongs="scores")


def _are_they_questions(
    sheet: Sheet, roles: Roles, unclear: list[int], options: ReadOptions
) -> Doubt:
    names = [sheet.header[at] or unnamed(at) for at in unclear]
    supported = all(roles[at].basis != "guessed" for at in unclear)
    return Doubt(
        "columns",
        f"{sheet.table.name}: {quoted(names)}. {roles[unclear[0]].why}. Is it a question?",
        {
            "Leave it out": _giving(UNUSED, names, options),
            "Read it as marks": _giving("question", names, options),
        },
        "Leave it out" if supported else None,
        {"": tuple(sheet.cells(unclear[0])[:3])},
        guess="Leave it out",
    )


def _is_the_total_wrong(sheet: Sheet, at: int, rows: list[int], options: ReadOptions) -> Doubt:
    """The question about a total that is wrong in these `rows`, or if none are given, in all."""
    name = quoted([sheet.header[at]])
    where = f"in {'rows' if rows[1:] else 'row'} {', '.join(map(str, rows[:8]))}, {name} is not"
    whose = where if rows else f"no student's {name} is"
    text = (
        f"{sheet.table.name}: {whose} the sum of their marks. A question may be missing, or a mark "
        "misread. Correct the sheet, or go by the marks?"
    )
    choices = {
        "Go by the marks": {"accept": ("other-total",)},
        "It is a question": _giving("question", [sheet.header[at]], options),
    }
    return Doubt("total", text, choices, guess="Go by the marks")


def _do_versions_differ(sheet: Sheet, at: int, versions: list[str]) -> Doubt:
    text = (
        f"{sheet.table.name}: {quoted([sheet.header[at]])} holds {quoted(versions)}. Do the "
        "versions have different questions?"
    )
    choices: dict[str, Choice] = {
        "Different questions": {"columns": {"version": (sheet.header[at],)}},
        "The same questions": {"accept": ("one-version",)},
    }
    return Doubt("version", text, choices, "Different questions")


def about_names(cells: WideCells, plan: TablePlan, options: ReadOptions) -> Iterator[Doubt]:
    """Ask about a name that recurs with no other id, date or topic, as it may be two students."""
    name = plan.having("student")
    if "repeated-names" in options.accept or plan.layout != MARK_BOOK or not name:
        return
    names = cells.joined(name)
    if len(set(map(loosely, names))) == len(names):
        return
    codes, texts = cells.block(list(plan.questions))
    filled = np.array([bool(text) for text in texts])[codes].any(axis=1)
    apart = cells.joined([*name, *plan.having("timestamp", "skill", "quiz", "student_id")])
    rows: dict[str, int] = {}
    for at in np.flatnonzero(student_rows(cells, plan) & filled).tolist():
        if names[at] and (first := rows.setdefault(loosely(apart[at]), at)) != at:
            text = (
                f"{cells.table.name} has {quoted([names[at]])} in rows "
                f"{cells.table.first_row + first} and {cells.table.first_row + at}. If these "
                "are two students, make their names differ. Or is it one, twice?"
            )
            yield Doubt("names", text, {"One student": {"accept": ("repeated-names",)}})
            return
