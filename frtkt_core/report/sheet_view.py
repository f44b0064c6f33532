"""The layout of the sheet that shows a user's table, with a control for each decision in its plan.

A control's `action` names a method of `PlanEditor` and gives its first arguments. The control's
value is the next argument.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from frtkt_core.reading.cells.numbers import NAMES
from frtkt_core.reading.excerpts import Excerpt
from frtkt_core.reading.formats.delimited import CODE_PAGES
from frtkt_core.reading.layouts import PARTS
from frtkt_core.reading.plan import Basis, ColumnPlan, RowPlan, TablePlan
from frtkt_core.reading.vocabulary import BOOK_ROLES, ROLES, ROW_ROLES, SIDE_ROLES, unnamed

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
}
_KINDS = {
    **dict.fromkeys(("student", "surname", "row_number", *SIDE_ROLES), "who"),
    **dict.fromkeys(("question", "correct"), "marks"),
    "total": "check",
}
_SHAPES = {
    "answers": "A row an answer",
    "students": "A row a student",
    "turned": "A column a student",
}
_MEANINGS = {"1": "Right", "0.5": "Half marks", "0": "Wrong", "skip": "No answer"}
_OF_A_BOOK = [role for role in BOOK_ROLES if role not in ("full_marks", "response")]
_ENCODINGS = ("utf-8", "utf-16", *CODE_PAGES, "mac-roman")


@dataclass(frozen=True)
class Control:
    """A choice among `options`, or a text box if there are none.

    A choice with no `value` is still to be decided.
    """

    label: str
    action: tuple[str | int, ...]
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

    `fields` are rows of controls between the header and the data, with a control or None for each
    column. `groups` are further controls, by title. Those named in `folded` start closed.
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
    table: Excerpt, window: Sequence[int], topics: Mapping[str, tuple[str, str]]
) -> SheetView:
    """Lay out a table and its plan, showing the columns at the positions in `window`.

    `topics` gives, for each problem, its skill and any topic that the user gave it.
    """
    plan = table.plan
    roles = {"students": _OF_A_BOOK, "side": SIDE_ROLES}.get(plan.shape or "", [*ROLES, "started"])
    problems = [
        Control(name, ("problem", name), said, placeholder=skill)
        for name, (skill, said) in topics.items()
    ]
    groups = {
        "What the results mean": list(_values(plan, table.results)),
        "This table": list(_of_the_table(plan)),
        "Topics of the problems": problems,
    }
    return SheetView(
        [_column(at, plan.columns[at], list(roles), plan) for at in window],
        list(shown_rows(table, window)),
        _fields(plan, window) if plan.questions else {},
        {title: controls for title, controls in groups.items() if controls},
        ["Topics of the problems"],
    )


def role_words(roles: Iterable[str]) -> str:
    """These roles as the page words them, joined by commas."""
    names = (_WORDS.get(role) or PARTS.get(role, ("", ""))[1] or role for role in roles)
    return ", ".join(dict.fromkeys(name.replace("_", " ").capitalize() for name in names))


def shown_rows(table: Excerpt, window: Sequence[int]) -> Iterator[Line]:
    """A line for each row of the excerpt that is not blank, and a gap where rows are skipped."""
    plan, last = table.plan, 0
    planned, header_row = {row.number: row for row in plan.rows}, plan.header_row or 0
    for number, cells in table.rows:
        if number > max(last, header_row) + 1 and last > header_row:
            yield Line("⋮", "gap")
        last, shown = number, [cells[at] if at < len(cells) else "" for at in window]
        usual = RowPlan(number, "student" if number > header_row else "left_out", basis="named")
        row = planned.get(number, usual)
        if not any(cells):
            continue
        if plan.shape != "students":
            yield Line(str(number), "row" if number > header_row else "out", cells=shown)
            continue
        label = row.label or next(filter(None, (cells[at] for at in plan.having("student"))), "")
        roles = [each for each in ROW_ROLES.items() if number > header_row or each[0] != "student"]
        about = _about(row.basis, row.why) if number in planned else ""
        control = Control(
            f"Row {number}", ("row", number, label), row.role, roles, row.basis, about
        )
        kind = {"student": "row", "left_out": "out", None: "open"}.get(row.role, "used")
        yield Line(str(number), kind, control, shown)
    if table.has_more:
        yield Line("⋮", "gap")


def _about(basis: Basis, why: str) -> str:
    return f"{_BASES[basis]}. {why}." if why else f"{_BASES[basis]}."


def _column(at: int, column: ColumnPlan, roles: list[str], plan: TablePlan) -> Line:
    is_side = plan.shape == "side"
    own = tuple(column.roles or ())
    own = own[1:] if "surname" in own else own[:1] if own == ("class", "student_id") else own
    value = None if column.roles is None else "+".join(own)
    options = {"": "Joined" if is_side else "Left out", **{r: role_words([r]) for r in roles}}
    options |= {value: role_words(own)} if value and value not in options else {}
    name = column.header or unnamed(at)
    basis = column.basis if own or column.why else "named"
    about = _about(column.basis, column.why) if own or column.why else ""
    control = Control(f"Role of {name}", ("column", at), value, list(options.items()), basis, about)
    kind = _KINDS.get(own[0], "used") if own else "used" if is_side else "out"
    if kind == "out" and not (plan.whole or column.why or column.basis == "user"):
        kind = "row"  # it may yet be given a role
    return Line(name, "open" if value is None else kind, control)


def _fields(plan: TablePlan, window: Sequence[int]) -> dict[str, list[Control | None]]:
    fields: dict[str, list[Control | None]] = {"Topic": [], "Out of": []}
    for at in window:
        if (each := plan.questions.get(at)) is None:
            fields = {name: [*own, None] for name, own in fields.items()}
            continue
        topic = Control(f"Topic of {each.name}", ("topic", at), each.topic, (), each.topic_basis)
        full = f"{each.full_marks:g}" if each.full_marks else ""
        about = _about(each.full_marks_basis, "") if full else ""
        # That a tick or a 1 is out of 1 is hardly a guess.
        basis = "named" if full == "1" else each.full_marks_basis
        fields["Topic"].append(topic)
        fields["Out of"].append(
            Control(f"Full marks of {each.name}", ("full_marks", at), full, (), basis, about)
        )
    return fields


def _values(plan: TablePlan, seen: list[str]) -> Iterator[Control]:
    """A control for what each result means: first those in the plan, and then the others `seen`."""
    listed = {each.text: each for each in plan.values}
    if plan.having("key", "out_of") or any(each.key for each in plan.questions.values()):
        seen = []
    if plan.shape == "answers" and plan.full_marks:  # so it lists all that it needs to
        seen = []
    for text in dict.fromkeys([*listed, *seen, *[""] * bool(listed or seen)]):
        options, each = dict(_MEANINGS), listed.get(text)
        if each:
            value: str | None = "skip" if each.credit is None else f"{each.credit:.12g}"
            options.setdefault(str(value), f"{each.credit or 0:.0%} of the marks")
        elif not text:
            value = "skip"
        else:
            value = None
        if plan.shape == "students" and text[-1:].isdigit():
            value, options = value or "mark", {"mark": "A mark", **options}
        basis = each.basis if each else "named"
        yield Control(text or "(blank)", ("value", text), value, list(options.items()), basis)


def _of_the_table(plan: TablePlan) -> Iterator[Control]:
    if plan.shape != "side" and plan.header_row is not None:
        shape = "turned" if plan.turned else plan.shape
        yield Control("Shape", ("shape",), shape, list(_SHAPES.items()))
    if plan.header_row or (plan.header_row == 0 and plan.own_header[:1] == [unnamed(0)]):
        about = "The number of the row that names the columns, or 0 if none does."
        yield Control("Header's row", ("header_row",), str(plan.header_row), about=about)
    if plan.shape == "answers":
        about = "The result that means correct, or full marks."
        yield Control("Right answer", ("correct_value",), plan.correct_value or "", about=about)
    if plan.having("response_time", "prior_time", "time"):
        units = [(str(name), words.capitalize()) for name, words in NAMES.items()]
        yield Control("Unit of times", ("unit",), plan.unit, units, plan.unit_basis)
    if plan.encoding:
        encodings = [(each, each) for each in dict.fromkeys([*_ENCODINGS, plan.encoding])]
        basis: Basis = "named" if plan.encoding.startswith("utf") else "guessed"
        yield Control("Encoding", ("encoding",), plan.encoding, encodings, basis)
