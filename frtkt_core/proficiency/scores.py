"""Reading a file of test scores into one row a student."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Mask
from frtkt_core.errors import Doubt, InputError, NeedsSetting, Question, counted, quoted, require
from frtkt_core.log import names as text
from frtkt_core.log.names import bare
from frtkt_core.proficiency.missing_codes import doubt_about
from frtkt_core.proficiency.settings import ScoreSettings
from frtkt_core.reading import ReadOptions, vocabulary
from frtkt_core.reading.cells.numbers import MISSING, Column, parse
from frtkt_core.reading.edits import Edit, Edits
from frtkt_core.reading.formats.table import Table
from frtkt_core.reading.formats.workbooks import ALL_SHEETS
from frtkt_core.reading.opening import AnySource, named, open_tables
from frtkt_core.reading.plan import ColumnPlan, TablePlan, names_in
from frtkt_core.reading.vocabulary import SCORE_ROLES, SEVERAL, candidates, positions

MOST_GRADES = 16


@dataclass(frozen=True, eq=False)
class Scores:
    """The test scores that were read from a file.

    Each series and frame is indexed by student id, with NaN for no score. An unused frame has no
    columns. `graded` are the headers of the columns whose grades were taken as 1, 2 and so on.
    """

    test: pd.Series
    later: pd.Series | None
    items: pd.DataFrame
    similar: pd.DataFrame
    strands: pd.DataFrame
    name: str
    simulated: bool
    notes: tuple[str, ...]
    graded: tuple[str, ...] = ()


def open_scores(source: AnySource, settings: ScoreSettings) -> Table:
    """Open the one table of a scores file, and refuse it if it has no header."""

    def recognise(row: Sequence[str]) -> int:
        given = (settings.student, settings.test, settings.later, *settings.similar)
        return bool(_ids(row)) + sum(bool(positions(name, row)) for name in given if name)

    ((file,),) = named(source)
    try:
        table, *others = open_tables(file, ReadOptions(sheet=settings.sheet), [], recognise)
    except Question as question:  # which sheet, of which only one will do
        if not all("sheet" in choice for choice in question.choices.values()):
            remedy = "Give the scores as one table of their own."
            raise InputError(f"{question.text} {remedy}") from None
        choices = {name: {"sheet": name} for name in question.choices if name != ALL_SHEETS}
        doubt = replace(question.doubts[0], choices=choices, part="scores")
        raise Question(doubt) from None
    require(not others, "The scores are several tables in one archive. Give only one of them.")
    require(
        settings.sheet in (None, table.sheet) or len(table.sheets) < 2,
        f"{table.name} has no sheet {quoted([settings.sheet])}. "
        f"Choose from {quoted(table.sheets)}.",
    )
    if settings.header_row and table.with_header:
        return replace(table.with_header(settings.header_row), sheets=table.sheets)
    require(
        not _lacks_header(table),
        f"The header of {table.name} is missing: its first row looks like a student's. Add a row "
        "above it that names the columns, such as student and score.",
    )
    return table


def _lacks_header(table: Table) -> bool:
    """Whether most headers could be cells of their own columns. A year such as 2026 is no score."""
    if len(table.header) < 2 or _ids(table.header):
        return False
    others = list(range(1, min(len(table.header), 20)))
    cells, alike = table.read(others), 0
    for index in others:
        below, head = text.distinct(cells.columns[index])[1], table.header[index]
        numbers, number = pd.to_numeric(below, "coerce"), pd.to_numeric(head, "coerce")
        span = numbers.max() - numbers.min()
        alike += bool(head and head in set(below)) or abs(number - numbers.median()) <= 2 * span
    return 2 * alike > len(others)


def _ids(header: Sequence[str]) -> list[int]:
    return candidates("student", header) or positions("id", header) or positions("name", header)


def scores_plan(table: Table, settings: ScoreSettings, *edits: Edit) -> TablePlan:
    """The role of each column of scores: by the settings, then by any `edits`, or by its header.

    If only one column is beside the ids, that is the test.
    """
    given = {role: names_in(getattr(settings, role)) for role in SCORE_ROLES}
    own = [Edit("role", names, role) for role, names in given.items() if names]
    columns, closed = Edits([*own, *edits]).roles(table.header, SCORE_ROLES)
    ids = [at for at in _ids(table.header) if at not in columns]
    if not settings.student and "student" not in closed and len(ids) == 1:
        columns[ids[0]] = ColumnPlan(table.header[ids[0]], ("student",), "named")
    first, last = (vocabulary.named(table.header, term) for term in ("first_name", "surname"))
    if not ({"student", "student_end"} & closed or settings.student or ids) and first and last:
        for role, at in (("student", first[0]), ("student_end", last[0])):
            columns.setdefault(at, ColumnPlan(table.header[at], (role,), "named"))
    headed = [at for at, name in enumerate(table.header) if bare(name) not in ("", "simulated")]
    free = [at for at in headed if at not in columns]
    has_ids = any(column.roles == ("student",) for column in columns.values())
    if not settings.test and "test" not in closed and len(free) == 1 and has_ids:
        columns[free[0]] = ColumnPlan(table.header[free[0]], ("test",), "named")
    plans = tuple(columns.get(at, ColumnPlan(name)) for at, name in enumerate(table.header))
    return TablePlan(shape="scores", header_row=table.first_row - 1, columns=plans, whole=True)


def edited(table: Table, settings: ScoreSettings, edits: list[Edit]) -> ScoreSettings:
    """The settings after edits to the sheet of scores."""
    if (row := Edits(edits).value("header_row")) is not None:  # which gives other columns
        unchosen = {role: getattr(ScoreSettings(), role) for role in SCORE_ROLES}
        return replace(settings, header_row=row, **unchosen)
    plan = scores_plan(table, settings, *edits)
    headers = vocabulary.references(plan.header)
    changes: dict[str, Any] = {}
    for role in SCORE_ROLES:
        chosen = tuple(headers[at] for at in plan.having(role))
        changes[role] = chosen if role in SEVERAL else next(iter(chosen), None)
    return replace(settings, **changes)


def read_scores(source: AnySource, settings: ScoreSettings) -> Scores:
    """Read a file of test scores. It raises a `Question` where the user must choose."""
    table = open_scores(source, settings)
    listed = quoted(table.header, 12)
    for role in SCORE_ROLES:
        for name in names_in(getattr(settings, role)):
            count, column = len(vocabulary.matching(name, table.header)), quoted([name])
            require(count, f"{table.name} has no column {column}. Choose from {listed}.")
            if role not in SEVERAL:
                require(count < 2, f"{table.name} has two columns {column}. Rename one.")
    plan = scores_plan(table, settings)
    student, end, test, later, strands, items, similar = map(plan.having, SCORE_ROLES)
    if not student:
        _require_ids(table, test)
        cause = f"No column of {table.name} is headed as the students, so add one if it has none."
        raise _which("student", f"{cause} Which column holds the student ids?", table)
    if not test:
        raise _which("test", f"Which column of {table.name} is the test?", table)
    require(
        not {*student, *test} & {*later, *items, *similar, *strands} and student != test,
        "One column was chosen twice. The ids, the test and what it is compared with must differ.",
    )
    strand_names = [table.header[at] for at in strands]
    require(len(set(strand_names)) == len(strands), "Two strands have one name. Rename one.")
    if len(items) == 1:
        raise NeedsSetting("The split-half comparison needs at least 2 item columns.", "items")
    wanted = sorted({*test, *later, *items, *similar, *strands})
    parts = student + end
    cells, row_numbers = table.read_whole(sorted({*parts, *wanted}))
    require(len(cells[student[0]]), f"{table.name} has a header but no scores. Add them.")
    ids = pd.Series(text.joined([text.names(cells[at]) for at in parts], " ")).astype("str")
    ids = ids.mask(ids == " ".join(table.header[at] for at in parts))
    notes: list[str] = []
    columns, values = {}, {}
    for at in wanted:
        written, header = cells[at], table.header[at]
        columns[at] = Column(written, header, row_numbers, table.semicolons, settings.decimal)
        values[at] = _points(columns[at], ids.notna().to_numpy(), settings, notes)
    if doubt := doubt_about({table.header[at]: values[at] for at in wanted}, settings):
        raise Question(doubt)
    if settings.maximum:
        _require_within(columns[test[0]], values[test[0]], settings.maximum)
    frame = _one_row_each(pd.DataFrame(values), ids, table, notes)
    return Scores(
        frame[test[0]].rename(table.header[test[0]]),
        frame[later[0]].rename(table.header[later[0]]) if later else None,
        frame[items],
        frame[similar],
        frame[strands].set_axis(strand_names, axis=1),
        table.name,
        table.simulated,
        tuple(notes),
        tuple(each.header for each in columns.values() if _ranks(each, settings) is not None),
    )


def _which(setting: str, text: str, table: Table) -> Question:
    choices = {name: {setting: name} for name in table.header if name}
    return Question(Doubt(f"the {setting} column", text, choices, part="scores"))


def _require_ids(table: Table, test: list[int]) -> None:
    """Refuse scores in which no column could tell the students apart, or only the test's own."""
    others = [at for at in range(len(table.header)) if at not in test]
    cells = ([row[at] for row in table.sample if len(row) > at and row[at]] for at in others)
    require(
        len(table.header) > 1 and any(len(set(own)) >= 0.6 * len(own) for own in cells),
        f"{table.name} has no column of student ids, so its scores cannot be matched to the log. "
        "Add one, with each student written as the log has them.",
    )


def _tidied(cells: pd.Series) -> pd.Series:
    return text.folded(cells).str.replace("−", "-").str.removesuffix("%").str.strip()


def _ranks(column: Column, settings: ScoreSettings) -> Floats | None:
    """The rank of each distinct cell among the grades, or None if more of them are numbers."""
    if not settings.grades:
        return None
    texts = _tidied(text.distinct(column.cells)[1])
    ranks = texts.map({grade.strip().lower(): n for n, grade in enumerate(settings.grades, 1)})
    numbers = np.isfinite(parse(texts, column)[ranks.isna()])
    return ranks.to_numpy(float) if ranks.notna().sum() > numbers.sum() else None


def _points(column: Column, has_id: Mask, settings: ScoreSettings, notes: list[str]) -> Floats:
    """A column's scores as numbers, with NaN for none. It adds to `notes` if any cell is a word."""
    codes, typed = text.distinct(column.cells)
    texts, ranks = _tidied(typed), _ranks(column, settings)
    values = parse(texts, column) if ranks is None else ranks
    missing = pd.Series([code.strip().lower() for code in settings.missing], dtype="str")
    absent = texts.isin([*MISSING, *missing]) | np.isin(values, pd.to_numeric(missing, "coerce"))
    words = (np.isnan(values) & ~absent.to_numpy())[codes] & has_id
    values = np.where(absent | (np.abs(values) > 1e15), np.nan, values)[codes]
    if words.any():
        row, written = int(words.argmax()), typed[np.unique(codes[words])].tolist()
        found = f"{column.place(row)}: {quoted([typed[codes[row]]])} is not a number"
        numbers = np.unique(values[np.isfinite(values)])
        if not len(numbers):
            raise _are_they_grades(f"{found}, nor is any other cell.", written)
        letters = [each for each in written if each.isalpha() and len(each) == 1]
        letters = [each for each in letters if not vocabulary.says(each, "absent")]
        if ranks is None and letters and np.isin(numbers, range(MOST_GRADES)).all():
            raise _is_it_a_grade(column.header, letters[0], numbers, settings)
        others = f", nor is {quoted(set(written) - {typed[codes[row]]})}" * (len(written) > 1)
        notes.append(f"{found}{others}. Such cells count as no score: {words.sum():,}.")
    return values


def _is_it_a_grade(header: str, letter: str, numbers: Floats, settings: ScoreSettings) -> Question:
    """The question about a letter among numbered grades, such as U below 1 to 9."""
    grades = (letter, *map(str, range(int(min(numbers[0], 1)), int(numbers[-1]) + 1)))
    choices = {"The lowest grade": {"grades": grades}}
    choices["No score"] = {"missing": (*settings.missing, letter)}
    text = f"{quoted([header])} has {quoted([letter])} among its numbers. What does it mean?"
    return Question(Doubt("grades", text, choices, part="scores"))


def _are_they_grades(cause: str, cells: list[str]) -> InputError:
    """The question, or else the error, for a column of scores that has no numbers.

    Letters are offered in their order, with a + or a * above the letter and a - below it.
    """
    grades = sorted(set(cells), key=lambda g: (g[:1].lower(), "*+ -".find(g[1:] or " "), g))
    if max(map(len, grades)) > 2:
        remedy = "Choose a column of points, or give the order of its grades."
        return NeedsSetting(f"{cause} {remedy}", "grades")
    choices = {" < ".join(each): {"grades": tuple(each)} for each in (grades[::-1], grades)}
    text = f"{cause} If they are grades, what is their order, from the lowest?"
    return Question(Doubt("grades", text, choices, part="scores"))


def _require_within(column: Column, values: Floats, maximum: float) -> None:
    if (outside := (values < 0) | (values > maximum)).any():
        row = int(outside.argmax())
        cause = f"{column.place(row)}: the score {values[row]:g} is not from 0 to {maximum:g}."
        remedy = "Raise the maximum, or add it to the codes for a missing score."
        raise NeedsSetting(f"{cause} {remedy}", "maximum", "missing")


def _one_row_each(
    frame: pd.DataFrame, ids: pd.Series, table: Table, notes: list[str]
) -> pd.DataFrame:
    grouped = frame.groupby(ids.rename("student"))
    low, high = grouped.min(), grouped.max()
    for index in frame:
        if len(clash := low.index[low[index] < high[index]]):
            raise InputError(
                f"{table.name} gives different scores in {quoted([table.header[index]])} to the "
                f"same student: {quoted(clash)} (the first has {low[index][clash[0]]:g} and "
                f"{high[index][clash[0]]:g}). Keep one score for each.",
            )
    if repeats := ids.notna().sum() - len(low):
        notes.append(f"{counted(repeats, 'row')} of scores repeated a student, who counts once.")
    if unnamed := (ids.isna() & frame.notna().any(axis=1)).sum():
        notes.append(f"{counted(unnamed, 'row')} had a score but no student, and went unused.")
    return low
