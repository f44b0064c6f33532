"""Applying a user's changes to a plan.

The user's own decisions are kept and all others are reopened, so that whatever follows from a
change can change too.
"""

from dataclasses import replace
from typing import Any

from frtkt_core.errors import quoted, require
from frtkt_core.log.audit import TimeUnit
from frtkt_core.reading.cells import marks
from frtkt_core.reading.excerpts import Proposal
from frtkt_core.reading.options import FileOptions, ReadOptions
from frtkt_core.reading.plan import (
    ColumnPlan,
    Plan,
    QuestionPlan,
    RowPlan,
    RowRole,
    TablePlan,
    ValuePlan,
)

_SEVERAL = {"question", "total", "full_marks", "time", "response", "id"}
"""The roles that several columns can have at once."""
_ONE_ROW = {"topics", "full_marks", "key", "dates"}


class PlanEditor:
    """Edits the plan of the table `name`, and gives the options that carry out the edits.

    `proposal` is what reading the files under `options` gave.
    """

    def __init__(self, options: ReadOptions, proposal: Proposal, name: str) -> None:
        self._options, self._name = options.absorbed_in(proposal.plan), name
        self._seen = {each.name: each.plan for each in proposal.tables.values()}
        self._plans = {own: plan.reopened() for own, plan in self._seen.items()}

    @property
    def options(self) -> ReadOptions:
        """The options under which to read the files again."""
        return replace(
            self._options, plan=replace(Plan.of(self._plans.values()), more_quizzes=True)
        )

    def column(self, at: int, role: str) -> None:
        """Give a column a role, or leave it out if `role` is empty.

        Logs that share a header change together.
        """
        seen, columns = self._seen[self._name], list(self._plan.columns)
        roles = ("student", "surname") if role == "surname" else (role,) * bool(role)
        for other in seen.having(role) if role not in _SEVERAL else ():
            rest = tuple(own for own in seen.columns[other].roles or () if own not in roles)
            columns[other] = ColumnPlan(seen.header[other], rest, "user")
        if role == "surname":  # the first name stays
            for other in set(seen.having("student")) - set(seen.having("surname")):
                columns[other] = replace(seen.columns[other], basis="user")
        columns[at] = replace(columns[at], roles=roles, basis="user")
        for name, each in self._seen.items():
            if name == self._name or (each.shape, each.header) == ("answers", seen.header):
                self._plans[name] = replace(self._plans[name], columns=tuple(columns))
        told = {own: names for own, names in self._options.columns.items() if own != role}
        self._options = replace(self._options, columns=told)

    def row(self, number: int, role: RowRole, label: str) -> None:
        rows = [each for each in self._plan.rows if each.number != number]
        rows = [each for each in rows if each.role != role or role not in _ONE_ROW]
        self._unsay(
            rows={p: r for p, r in self._options.rows.items() if p != f"{self._name}:{number}"}
        )
        self._change(rows=(*rows, RowPlan(number, role, label, "user")))

    def topic(self, at: int, topic: str) -> None:
        """Set a question's topic. An empty one restores what the file says."""
        self._question(at, topic=topic.strip(), topic_basis="user" if topic.strip() else "named")

    def full_marks(self, at: int, text: str) -> None:
        full = marks.number(text) if text.strip() else None
        require(full is None or full > 0, f"{quoted([text])} is no total. Give a number above 0.")
        self._question(at, full_marks=full, full_marks_basis="user" if full else "named")

    def problem(self, name: str, topic: str) -> None:
        """Set the topic of a problem, in whichever table it is."""
        topics = {**self._options.topics, name: topic.strip()}
        self._options = replace(self._options, topics={p: t for p, t in topics.items() if t})

    def value(self, text: str, credit: float | None) -> None:
        self.as_a_mark(text)
        self._change(values=(*self._plan.values, ValuePlan(text, credit, "user")))

    def as_a_mark(self, text: str) -> None:
        """Forget what the user said that a result means, so that it is read as usual."""
        said = {own: m for own, m in self._options.values.items() if marks.value_name(own) != text}
        self._unsay(values=said, blanks=self._options.blanks if text else None)
        self._change(values=tuple(each for each in self._plan.values if each.text != text))

    def correct_value(self, text: str) -> None:
        """Set the result that means correct.

        What the user said of blanks, and of what is no answer, still holds.
        """
        values = tuple(each for each in self._plan.values if not each.text or each.credit is None)
        self._unsay(correct_value=None)
        self._change(correct_value=text.strip() or None, values=values)

    def unit(self, unit: TimeUnit) -> None:
        self._unsay(time_unit=None)
        self._change(unit=unit, unit_basis="user")

    def encoding(self, encoding: str) -> None:
        self._options = self._options.answered({"files": {self._name: {"encoding": encoding}}})

    def header_row(self, text: str) -> None:
        require(text.strip().isdecimal(), f"{quoted([text])} is no row. Give its number, or 0.")
        if int(text) != self._plan.header_row:  # then it may have other columns, and another shape
            shape = "side" if self._plan.shape == "side" else None
            self._change(header_row=int(text), columns=(), shape=shape, turned=False)

    def shape(self, shape: str) -> None:
        """Set the table's shape to one of `TablePlan.shape`'s values, or to "turned"."""
        own = {"shape": "students" if shape == "turned" else shape, "turned": shape == "turned"}
        if own != {"shape": self._plan.shape, "turned": self._plan.turned}:
            self._unsay(turned=None)
            self._change(**own, shape_basis="user", columns=(), rows=())

    @property
    def _plan(self) -> TablePlan:
        return self._plans[self._name]

    def _change(self, **decisions: Any) -> None:
        self._plans[self._name] = replace(self._plan, **decisions)

    def _unsay(self, **options: Any) -> None:
        """Reset these options, which would otherwise overrule a change to the plan."""
        of_file = {name: None for name in options if hasattr(FileOptions, name)}
        self._options = replace(self._options, **options)
        if of_file and self._name in self._options.files:
            self._options = self._options.answered({"files": {self._name: of_file}})

    def _question(self, at: int, **changes: Any) -> None:
        columns = list(self._plan.columns)
        question = replace(columns[at].question or QuestionPlan(""), **changes)
        columns[at] = replace(columns[at], question=question.users_part())
        self._change(columns=tuple(columns))


def as_before(earlier: ReadOptions, proposal: Proposal) -> ReadOptions | None:
    """An earlier log's options, adapted for reuse on these files.

    None unless a table here has the header of an earlier one about which the user decided
    something.
    """
    headers = [each.plan.own_header for each in proposal.tables.values()]
    alike = [each for each in earlier.plan.tables if each.own_header in headers]
    if not any(each.has_users_part for each in alike) and not (alike and earlier.accept):
        return None
    own: dict[str, Any] = {
        "files": {},
        "rows": {},
        "sheet": None,
        "leave_out": (),
        "keep": (),
        "topics": {},
    }
    return replace(earlier, **own, plan=Plan(tuple(alike)))
