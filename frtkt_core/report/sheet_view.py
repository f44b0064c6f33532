"""The layout of the sheet that shows a user's table, with a control for each decision in its plan.

Each control stands for an `Edit`, whose value is what is chosen or typed there.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from frtkt_core.errors import quoted, require
from frtkt_core.reading.cells import marks
from frtkt_core.reading.cells.numbers import NAMES
from frtkt_core.reading.edits import Edit
from frtkt_core.reading.excerpts import Excerpt
from frtkt_core.reading.formats.delimited import CODE_PAGES
from frtkt_core.reading.layouts import PARTS
from frtkt_core.reading.plan import Basis, ColumnPlan, RowPlan, TablePlan
from frtkt_core.reading.vocabulary import (
    BOOK_ROLES,
    ROLES,
    ROW_ROLES,
    SCORE_ROLES,
    SIDE_ROLES,
    references,
)

FIRST_ANSWERS, FIRST_STUDENTS, LAST_ROWS, MOST_RESULTS, LONGEST_CELL = 8, 60, 4, 8, 60
_BASES = {
    "layout": "As this kind of export has it",
    "named": "From its header or label",
    "proved": "Worked out",
    "guessed": "A guess",
    "user": "As you said",
}
_WORDS = {
    **{"correct": "Result", "key": "Answer key", "timestamp": "Date", "started": "Started at"},
    **{"student_id": "Student's id", "row_number": "Row's number", "time": "Question's time"},
    **{"id": "Id", "id_start": "Id, first part", "id_end": "Id, last part"},
    **{"student_end": "Id, last part", "later": "Later test", "similar": "Similar test"},
    **{"strands": "Strand", "items": "Item"},
}
_KINDS = {
    **dict.fromkeys(("student", "surname", "row_number", "student_end", *SIDE_ROLES), "who"),
    **dict.fromkeys(("question", "correct", "test"), "marks"),
    "total": "check",
}
_ROW_KINDS = {"header": "head", "student": "row", "absent": "out", "left_out": "out", None: "open"}
_OFFERED = {
    "students": [role for role in BOOK_ROLES if role not in ("full_marks", "response")],
    "side": SIDE_ROLES,
    "scores": SCORE_ROLES,
}
_SHAPES = {
    "answers": "A row an answer",
    "students": "A row a student",
    "turned": "A column a student",
}
_MEANINGS = {"1": "Right", "0.5": "Half marks", "0": "Wrong", "skip": "No answer"}
_ENCODINGS = ("utf-8", "utf-16", *CODE_PAGES, "mac-roman")


@dataclass(frozen=True)
class Control:
    """A choice among `options`, or a text box if there are none.

    Its `action` is the decision that it makes, and what that is of. A choice with no `value` is
    still to be decided.
    """

    label: str
    action: tuple[str, str | int]
    value: str | None
    options: Sequence[tuple[str, str]] = ()
    basis: Basis = "named"
    about: str = ""
    placeholder: str = ""


@dataclass(frozen=True)
class Line:
    """A row or a column of the sheet. Its `kind` decides its colour."""

    name: str
    kind: str
    control: Control | None = None
    cells: Sequence[str] = ()


@dataclass(frozen=True)
class SheetView:
    """All that the page needs to draw a table and its controls.

    `fields` are rows of controls above the table, with a control or None for each column. `groups`
    are further controls, by title. Those named in `folded` start closed.
    """

    columns: Sequence[Line]
    rows: Sequence[Line]
    fields: Mapping[str, Sequence[Control | None]] = field(default_factory=dict)
    groups: Mapping[str, Sequence[Control]] = field(default_factory=dict)
    folded: Sequence[str] = ()

    @property
    def controls(self) -> list[Control]:
        lines = (line.control for line in (*self.columns, *self.rows))
        others = (each for own in (*self.fields.values(), *self.groups.values()) for each in own)
        return [each for each in (*lines, *others) if each]


def sheet_view(
    table: Excerpt,
    window: Sequence[int],
    more: Mapping[str, Sequence[Control]],
    folded: Sequence[str] = (),
) -> SheetView:
    """Lay out the columns at the positions in `window`, with `more` groups of controls below."""
    plan, names = table.plan, references(table.plan.header)
    groups = {"What the results mean": [*_values(table)], "This table": [*_of_the_table(plan)]}
    return SheetView(
        [_column(names[at], plan.columns[at], plan) for at in window],
        list(_rows(table, window)),
        _fields(table, names, window) if plan.questions else {},
        {title: controls for title, controls in {**groups, **more}.items() if controls},
        folded,
    )


def edits_of(control: Control, text: str, table: Excerpt) -> list[Edit]:
    """The edits that choosing or typing `text` in one of a table's controls stands for."""
    (decision, of), text = control.action, text.strip()
    value: Any = text
    if decision == "column":
        value = tuple(filter(None, text.split("+")))
    elif decision == "row" and text == "header":
        decision, value, of = "header_row", of, ""
    elif decision == "header_row":
        require(text.isdecimal(), f"{quoted([text])} is no row. Give its number, or 0.")
        value = int(text)
    elif decision == "full_marks" and text:
        value = marks.number(text)
        require(value > 0, f"{quoted([text])} cannot be full marks. Give a number above 0.")
    elif decision == "value" and text:
        value = None if text == "skip" else float(text)
    scope = {"topics": "", "encoding": table.name}.get(decision, table.scope)
    edits = [Edit(decision, value, of, scope)]
    # A row is either the header or has a role, so each takes the other back.
    if decision == "header_row":
        edits.append(Edit("row", "", value, scope))
    elif decision == "row" and of == table.plan.header_row:
        edits.append(Edit("header_row", "", table=scope))
    return edits


def _role_words(roles: Iterable[str]) -> str:
    """These roles as the page words them, joined by commas."""
    names = (_WORDS.get(role) or PARTS.get(role, ("", ""))[1] or role for role in roles)
    return ", ".join(dict.fromkeys(name.replace("_", " ").capitalize() for name in names))


def _rows(table: Excerpt, window: Sequence[int]) -> Iterator[Line]:
    """The table's first and last rows that are not blank, and any with a role. A class fits."""
    plan, header_row = table.plan, table.plan.header_row or 0
    planned, is_a_book = {row.number: row for row in plan.rows}, plan.shape == "students"
    filled = [number for number, cells in enumerate(table.rows, 1) if any(cells)]
    first = header_row + (FIRST_STUDENTS if is_a_book else FIRST_ANSWERS)
    shown = {number for number in filled if number <= first or number in planned}
    if not table.has_more:
        shown.update(filled[-LAST_ROWS:])
    if header_row not in shown:
        yield Line("", "head", cells=[plan.header[at] for at in window])
    for before, number in zip([0, *filled], filled, strict=False):
        if number not in shown:
            yield from [Line("⋮", "gap")] * (before in shown)
            continue
        own = plan.header if number == header_row else table.rows[number - 1]
        cells = [own[at][:LONGEST_CELL] if at < len(own) else "" for at in window]
        usual = RowPlan(number, "student" if number > header_row else "left_out", basis="named")
        row = planned.get(number, usual)
        role = "header" if number == header_row else row.role
        roles = [*ROW_ROLES.items(), *([] if plan.turned else [("header", "The header")])]
        about = _about(row.basis, row.why) if number in planned else ""
        control = Control(f"Row {number}", ("row", number), role, roles, row.basis, about)
        fixed = plan.turned and role == "header"
        kind = _ROW_KINDS.get(role, "used")
        yield Line(str(number), kind, control if is_a_book and not fixed else None, cells)
    if table.has_more and filled[-1:] and filled[-1] in shown:
        yield Line("⋮", "gap")


def _about(basis: Basis, why: str) -> str:
    return f"{_BASES[basis]}. {why}." if why else f"{_BASES[basis]}."


def _column(name: str, column: ColumnPlan, plan: TablePlan) -> Line:
    own, is_side = tuple(column.roles or ()), plan.shape == "side"
    value = None if column.roles is None else "+".join(own)
    roles = _OFFERED.get(plan.shape or "", [*ROLES, "surname", "started", "order"])
    options = {"": "Joined" if is_side else "Left out", **{r: _role_words([r]) for r in roles}}
    options |= {value: _role_words(own)} if value and value not in options else {}
    basis = column.basis if own or column.why else "named"
    about = _about(column.basis, column.why) if own or column.why else ""
    control = Control(f"Role of {name}", ("column", name), value, [*options.items()], basis, about)
    kind = _KINDS.get(own[0], "used") if own else "used" if is_side else "out"
    if kind == "out" and not (plan.whole or column.why or column.basis == "user"):
        kind = "row"  # it may yet be given a role
    return Line(name, "open" if value is None else kind, control)


def _fields(
    table: Excerpt, names: list[str], window: Sequence[int]
) -> dict[str, list[Control | None]]:
    topics: dict[int, Control] = {}
    totals: dict[int, Control] = {}
    for at, each in table.plan.questions.items():
        name, topic, basis = names[at], each.topic, each.full_marks_basis
        topics[at] = Control(
            f"Topic of {name}", ("topic", name), topic, (), each.topic_basis, topic
        )
        cells = {row[at] for row in table.rows[table.plan.header_row :] if at < len(row)}
        own_totals = basis == "guessed" and any(marks.fraction(cell)[1] > 0 for cell in cells)
        full = f"{each.full_marks:g}" if each.full_marks and not own_totals else ""
        about = _about(basis, "") if full else ""
        if full == "1":  # that a tick or a 1 is out of 1 is hardly a guess
            basis = "named"
        totals[at] = Control(f"Full marks of {name}", ("full_marks", name), full, (), basis, about)
    return {"Topic": [*map(topics.get, window)], "Out of": [*map(totals.get, window)]}


def _values(table: Excerpt) -> Iterator[Control]:
    """A control for what each result means: first those in the plan, and then any others seen."""
    plan = table.plan
    listed = {each.text: each for each in plan.values}
    blank = [""] if plan.having("question", "correct") else []
    for text in dict.fromkeys([*listed, *_results_seen(table), *blank]):
        options, each = dict(_MEANINGS), listed.get(text)
        value = None if text else "skip"
        if plan.questions and not text:
            options, value = {"": "0, if they sat the quiz", **options}, ""
        if each:
            value = "skip" if each.credit is None else f"{each.credit:.12g}"
            options.setdefault(value, f"{each.credit or 0:.0%} of the marks")
        if _is_a_mark(text, plan):
            options[""] = "A mark"
        basis = each.basis if each else "named"
        yield Control(text or "(blank)", ("value", text), value, [*options.items()], basis)


def _results_seen(table: Excerpt) -> list[str]:
    """The results in the students' rows, unless they are many, or are read by a key or a total."""
    plan = table.plan
    has_keys = any(each.key for each in plan.questions.values())
    if plan.full_marks or plan.having("key", "out_of") or has_keys:
        return []
    others, start = {row.number for row in plan.rows if row.role != "student"}, plan.header_row or 0
    rows = [row for n, row in enumerate(table.rows, 1) if n > start and n not in others]
    columns = plan.having("question", "correct")
    seen = {marks.value_name(row[at]) for row in rows for at in columns if at < len(row)}
    seen = {name for name in seen if not (marks.is_blank(name) or _is_a_mark(name, plan))}
    return sorted(seen, reverse=True) if len(seen) <= MOST_RESULTS else []


def _is_a_mark(text: str, plan: TablePlan) -> bool:
    """A mark book's numbers are marks, and a log's plan lists all that it needs to."""
    return bool(plan.questions) and text.lstrip("-")[:1].isdigit()


def _of_the_table(plan: TablePlan) -> Iterator[Control]:
    if plan.shape not in ("side", "scores") and plan.header_row is not None:
        shape = "turned" if plan.turned else plan.shape
        yield Control("Shape", ("shape", ""), shape, list(_SHAPES.items()))
    if plan.header_row or (plan.header_row == 0 and plan.header[:1] == references([""])):
        about = "The number of the row that names the columns, or 0 if none does."
        yield Control("Header's row", ("header_row", ""), str(plan.header_row), about=about)
    if plan.shape == "answers":
        about = "The result that means correct, or full marks."
        yield Control("Right answer", ("correct_value", ""), plan.correct_value or "", about=about)
    if plan.having("response_time", "prior_time", "time"):
        units = [(str(name), words.capitalize()) for name, words in NAMES.items()]
        yield Control("Unit of times", ("time_unit", ""), plan.unit, units, plan.unit_basis)
    if plan.encoding and plan.shape != "scores":
        encodings = [(each, each) for each in dict.fromkeys([*_ENCODINGS, plan.encoding])]
        basis: Basis = "named" if plan.encoding.startswith("utf") else "guessed"
        yield Control("Encoding", ("encoding", ""), plan.encoding, encodings, basis)
