"""What the user has said about reading, as one list of edits.

A flag, a field of `ReadOptions`, an answer, a click on the sheet and a plan that is given are all
edits. A plan is proposed afresh from the files and that list, so dropping an edit from the list
gives exactly the plan from before it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from frtkt_core.errors import Choice, Doubt
from frtkt_core.reading.formats.table import LABELS, TOP_ROWS, Table, identity_of
from frtkt_core.reading.layouts import kc_models
from frtkt_core.reading.plan import Basis, ColumnPlan, Plan, TablePlan, ValuePlan
from frtkt_core.reading.vocabulary import FILE_NAME, ONE_SKILL, SEVERAL, matching, references

PLANNED, LIKE = "(plan)", "(like "
"""The `table` of an edit that comes from a plan, and how one that `like` gives starts."""


@dataclass(frozen=True)
class Edit:
    """One thing that the user said. A later edit about the same thing takes its place.

    Attributes:
        decision: A field of `WholeLog`, or one of a table's: shape, header_row, encoding, kc_model,
            column, role, row, topic, full_marks, value, correct_value, numbers or time_unit.
        value: What was decided. The empty text leaves it to the file again.
        of: The column, role, row, result or name that it is about. A row is its label or number.
        table: The name of the table that it is for, or `like` its header. If empty, it is for every
            table where it makes sense.
    """

    decision: str
    value: str | bool | int | float | tuple[str, ...] | None
    of: str | int = ""
    table: str = ""
    basis: Basis = "user"

    @property
    def columns(self) -> tuple[str, ...]:
        """The headers that it gives a role, or leaves out."""
        if self.decision == "role" and isinstance(self.value, tuple):
            return self.value
        return (str(self.of),) * (self.decision == "column")


def like(header: Sequence[str]) -> str:
    """The `table` of an edit that is for every table with this header."""
    return f"{LIKE}{identity_of(*header)})"


def unlabelled(number: int) -> str:
    """What a row with no label is called."""
    return f"(row {number})"


def accepting(check: str) -> Choice:
    """The answer that goes on past a check."""
    return {"accept": (check,)}


def giving(role: str, *headers: str) -> Choice:
    """The answer that gives these columns a role. With none, it leaves the role unused."""
    return {"columns": {role: headers}}


def asking(
    topic: str,
    text: str,
    choices: Mapping[str, Choice],
    likely: object = False,
    cells: Sequence[str] = (),
) -> Doubt:
    """A doubt whose first choice is the guess. If that is `likely`, it is selected for the user."""
    first, samples = next(iter(choices), None), {"": tuple(cells[:3])} if cells else {}
    return Doubt(topic, text, choices, first if likely else None, samples, guess=first)


class GivenRoles(NamedTuple):
    """The `columns` that edits speak of, by position, and the roles that no other may have."""

    columns: dict[int, ColumnPlan]
    closed: set[str]

    def having(self, role: str) -> list[int]:
        return [at for at, each in self.columns.items() if role in (each.roles or ())]

    def vacate(self, role: str) -> None:
        for at in self.having(role):
            before = self.columns.pop(at)
            if rest := tuple(own for own in before.roles or () if own != role):
                self.columns[at] = ColumnPlan(before.header, rest, "user")


class Edits:
    """The edits in force for one table, in order.

    `given` is the plan that some of them came from. It is `pinned` if it was made for this very
    table and nothing has been said since, so that there is nothing to propose.
    """

    def __init__(self, edits: Iterable[Edit], given: TablePlan | None = None) -> None:
        latest: dict[object, Edit] = {}
        for each in edits:
            # Two names for a role may be for different files.
            key = each.decision, each.of, each.value if each.decision == "role" else None
            latest.pop(key, None)
            latest[key] = each
        self._edits = [each for each in latest.values() if each.value != ""]
        self.of_columns = [e for e in self._edits if e.decision in ("column", "role", "kc_model")]
        self.given = given
        self.pinned: TablePlan | None = None

    def about(self, decision: str) -> dict[Any, Edit]:
        """The edits of one kind, by what each is `of`."""
        return {each.of: each for each in self._edits if each.decision == decision}

    def value(self, decision: str) -> Any:
        return edit.value if (edit := self.about(decision).get("")) else None

    def values(self) -> dict[str, ValuePlan]:
        """What results have been said to mean, by their text."""
        said: dict[str, Any] = self.about("value")
        return {text: ValuePlan(text, each.value, each.basis) for text, each in said.items()}

    def own_and_general(self, decision: str) -> tuple[Any, Any]:
        """What was said of this table, and what was said of all. One at most is not None."""
        value, edit = self.value(decision), self.about(decision).get("")
        return (value, None) if edit and edit.table else (None, value)

    def roles(self, header: Sequence[str], allowed: Iterable[str]) -> GivenRoles:
        """What has been said of this header's columns, as far as it is of the `allowed` roles."""
        said, known = GivenRoles({}, set()), set(allowed)
        places = {name: [at] for at, name in enumerate(references(header))}
        for edit in self.of_columns:
            value: Any = edit.value
            role, names = str(edit.of), edit.columns
            if edit.decision == "kc_model":
                models = kc_models(header)
                names = next((own for model, own in models.items() if matching(value, [model])), ())
                role = "skill" * bool(names)
            found = [at for name in names for at in places.get(name) or matching(name, header)]
            if edit.decision == "column" and found and known.issuperset(value):
                for own in set(value) - SEVERAL if edit.table != PLANNED else ():
                    said.vacate(own)
                said.columns.update({at: ColumnPlan(header[at], value, edit.basis) for at in found})
            elif edit.decision != "column" and role in known and (found or not names):
                said.vacate(role)
                said.closed.update([role] if role in SEVERAL or not names else [])
                # With several files, a column that every table has may be meant for another.
                for at in [at for at in found if header[at] not in (FILE_NAME, ONE_SKILL)] or found:
                    before = said.columns.pop(at, ColumnPlan("")).roles or ()
                    said.columns[at] = ColumnPlan(header[at], (*before, role), "user")
        held = {own for each in said.columns.values() for own in each.roles or ()}
        return GivenRoles(said.columns, said.closed | (held - SEVERAL))


def edits_for(table: Table, plan: Plan, said: list[Edit], side: bool, same_sides: bool) -> Edits:
    """The edits for a table: those that a given `plan` stands for, and then those `said` since.

    `same_sides` is whether the plan was made with the side tables that are joined now.
    """
    scopes = {table.name, table.name.rpartition("/")[0], like(table.header)} - {""}
    later = [each for each in said if each.table in scopes or not (each.table or side)]
    later = [each for each in later if each.decision != "encoding"]  # the table is open already
    own = plan.by_content.get((table.identity, side))
    given, header_row = (own, own.header_row) if own else _fitting(plan, table, side)
    if not given:
        return Edits(later)
    pinned = own if own and own.whole and same_sides and not later else None
    other_quiz = not own and plan.more_quizzes and given.shape == "students"
    everything = not other_quiz and bool(plan.strict or pinned)
    earlier = [Edit("header_row", "" if header_row is None else header_row)]
    earlier += _of_columns(given, everything, other_quiz)
    for row in (row for row in given.rows if row.role and (everything or row.basis == "user")):
        name = row.number if own else row.label or unlabelled(row.number)
        earlier.append(Edit("row", row.role, name, PLANNED, row.basis))
    # What followed from a column's role is not held to, once the user has changed one.
    changed = {"role", "column", "correct_value"}.intersection(each.decision for each in later)
    edits = Edits([*earlier, *_of_cells(given, everything and not changed), *later], given)
    edits.pinned = pinned
    return edits


def _fitting(plan: Plan, table: Table, side: bool) -> tuple[TablePlan | None, int | None]:
    """The plan that best fits a table that has changed, and the row that has that plan's header."""
    rows = [*table.above, table.header, *table.sample[:TOP_ROWS]]
    merits = []
    for at, each in enumerate(plan.tables):
        wanted = set(each.own_header[each.turned :]) - {""}
        headers = [[cell for row in rows for cell in row[:LABELS]]] if each.turned else rows
        for row, cells in enumerate(headers if (each.shape == "side") == side else ()):
            share = len(wanted.intersection(cells)) / max(len(wanted), 1)
            same = share == 1 and (each.turned or len(cells) == len(each.own_header))
            if same or (share > 0.5 and (plan.strict or each.shape == "answers")):
                merits.append((table.name in each.files, share, at, -row))
    if not merits:
        return None, None
    *_, at, row = max(merits)
    return plan.tables[at], None if plan.tables[at].turned or -row == len(table.above) else 1 - row


def _of_columns(plan: TablePlan, everything: bool, other_quiz: bool) -> Iterator[Edit]:
    shape = "turned" if plan.turned else plan.shape or ""
    yield Edit("shape", shape, table=PLANNED, basis=plan.shape_basis)
    yield from (Edit("role", (), role, PLANNED) for role in plan.declined)
    for name, each in zip(references(plan.header), plan.columns, strict=True):
        decided = each.basis == "user" or (everything and (each.roles or plan.whole))
        if decided and each.roles is not None and not (other_quiz and each.question):
            yield Edit("column", each.roles, name, PLANNED, each.basis)
        if not (question := each.question) or other_quiz:
            continue
        for at, decision in enumerate(("topic", "full_marks")):
            value, basis = getattr(question, decision), getattr(question, f"{decision}_basis")
            # Without a record of what the file said, the plan only fills what the file leaves open.
            changed = question.in_file and value != question.in_file[at]
            if value and (basis == "user" or (everything and (changed or not question.in_file))):
                yield Edit(decision, value, name, PLANNED, "user" if changed else basis)


def _of_cells(plan: TablePlan, everything: bool) -> Iterator[Edit]:
    for each in (each for each in plan.values if everything or each.basis == "user"):
        yield Edit("value", each.credit, each.text, PLANNED, each.basis)
    yield Edit("correct_value", plan.correct_value or "", table=PLANNED if everything else "")
    if plan.unit_basis == "user" or (everything and plan.unit not in (None, "s")):
        yield Edit("time_unit", plan.unit or "", table=PLANNED)
    if everything and plan.numbers in ("shares", "capped"):
        yield Edit("numbers", plan.numbers, table=PLANNED)
