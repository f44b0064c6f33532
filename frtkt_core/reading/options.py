"""What a user can say about how a log is read, as fields that stand for edits."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Self, get_args

from frtkt_core.caching import cached
from frtkt_core.errors import Choice, quoted, require
from frtkt_core.log.audit import TimeUnit
from frtkt_core.reading.edits import LIKE, Edit, Edits, edits_for
from frtkt_core.reading.formats.table import Table
from frtkt_core.reading.plan import Plan, RowRole, WholeLog, names_in, require_encoding
from frtkt_core.reading.vocabulary import BOOK_ROLES, ROLES, UNUSED

Meaning = Literal["right", "wrong", "skip"]
CREDITS: dict[str, float | None] = {"right": 1.0, "wrong": 0.0, "skip": None}
_USUAL = WholeLog().for_the_whole_log


@dataclass(frozen=True)
class FileOptions:
    """Options for one file, which hold whatever its cells suggest.

    Attributes:
        time_unit: The unit of its response times: "s", "ms" or "min".
        correct_value: The result that means correct, or full marks.
        encoding: The encoding of its text, such as "cp1252".
    """

    time_unit: TimeUnit | None = None
    correct_value: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        require(self.time_unit in (None, *get_args(TimeUnit)), "The time unit is s, ms or min.")
        require_encoding(self.encoding)


@dataclass(frozen=True)
class ReadOptions(WholeLog):
    """How to read a log. It has the fields of `WholeLog`, and these.

    `None` leaves a choice to the data, which may raise a `Question`. `time_unit`, `correct_value`
    and `encoding` apply only to the files where they make sense.

    Attributes:
        columns: A header for each role, or several when files spell it differently. An empty name
            leaves the role unused.
        kc_model: Which of a DataShop export's KC models gives the skills.
        correct_value: The result that means correct, or full marks.
        time_unit: The unit of response times: "s", "ms" or "min".
        encoding: The encoding of text files.
        files: By a file's name, options that always hold for it.
        blanks: What an empty result is: "right", "wrong" or "skip".
        questions: A mark book's columns of marks, with * as a wildcard.
        rows: By a place such as "file.csv:6", the role of a mark book's row.
        turned: Whether a mark book has a column a student.
        values: By a result's text, its meaning: "right", "wrong" or "skip".
        plan: Decides what the other fields leave open. Only the rest is proposed.
        edits: What has been said since, which overrules the other fields.
    """

    columns: Mapping[str, str | tuple[str, ...]] = field(default_factory=dict)
    kc_model: str | None = None
    correct_value: str | None = None
    time_unit: TimeUnit | None = None
    encoding: str | None = None
    files: Mapping[str, FileOptions] = field(default_factory=dict)
    blanks: Meaning | None = None
    questions: tuple[str, ...] = ()
    rows: Mapping[str, RowRole] = field(default_factory=dict)
    turned: bool | None = None
    values: Mapping[str, Meaning] = field(default_factory=dict)
    plan: Plan = field(default_factory=Plan)
    edits: tuple[Edit, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        given: Mapping[str, Any] = self.files
        files = {n: FileOptions(**f) if isinstance(f, dict) else f for n, f in given.items()}
        object.__setattr__(self, "files", files)
        object.__setattr__(self, "questions", names_in(self.questions))
        FileOptions(self.time_unit, self.correct_value, self.encoding)
        roles = dict.fromkeys([*ROLES, "started", "order", *BOOK_ROLES, UNUSED])
        of_rows = get_args(RowRole)
        unknown = set(self.columns) - set(roles)
        require(not unknown, f"{quoted(unknown)} is not a role. Use one of {', '.join(roles)}.")
        require(self.blanks in (None, *CREDITS), "A blank is skip, wrong or right.")
        require(set(self.values.values()) <= set(CREDITS), "A value is right, wrong or skip.")
        for place, role in self.rows.items():
            known = place.rpartition(":")[2].isdecimal() and role in of_rows
            require(known, f"Give a row's number, and one of {', '.join(of_rows)}.")

    def answered(self, *choices: Choice) -> Self:
        """These options with some of a `Question`'s choices applied, or any other fields."""
        for choice in choices:
            ReadOptions(**choice)  # refuses a wrong value
        # Each workbook has its own question about sheets.
        sheets = names_in(name for choice in choices for name in names_in(choice.get("sheet")))
        edits = [each for choice in choices for each in _edits_of(choice)]
        return self.edited(*edits, *[Edit("sheet", sheets)] * bool(sheets))

    def changed_to(self, **decisions: Any) -> Self:
        """These options with edits that give these decisions, and take back any item they lack."""
        now, edits = self.in_force.for_the_whole_log, []
        changed = {name: value for name, value in decisions.items() if value != now.get(name, "")}
        for name in (name for name in changed if isinstance(_USUAL.get(name), tuple | dict)):
            edits += [Edit(name, "", each) for each in now[name]]
        return self.edited(*edits).answered(changed)

    def edited(self, *edits: Edit) -> Self:
        """These options with more edits."""
        return replace(self, edits=(*self.edits, *edits))

    def edits_for(self, table: Table, side: bool = False, same_sides: bool = True) -> Edits:
        """The edits in force for a table, as `edits.edits_for` finds them."""
        recorded = self.plan.holds_options and (table.identity, side) in self.plan.by_content
        said = replace(ReadOptions(), edits=self.edits).of_tables if recorded else self.of_tables
        return edits_for(table, self.plan, said, side, same_sides)

    def encodings(self, name: str, identity: str) -> tuple[str | None, str | None]:
        """The encoding that was given for a file, and that for all files."""
        said: dict[str, Any] = {e.table: e.value for e in self.said if e.decision == "encoding"}
        plans = (self.plan.by_content.get((identity, side)) for side in (False, True))
        planned = next((each.encoding for each in plans if each and not said.get("")), None)
        own = said.get(name) or said.get(name.rpartition("/")[0] or name) or planned
        return own, said.get("")

    @cached
    def of_tables(self) -> list[Edit]:
        """Those edits that are about tables."""
        return [each for each in self.said if each.decision not in _USUAL]

    @cached
    def in_force(self) -> Plan:
        """The decisions for the whole log, as a plan that has no tables yet."""
        edits = Edits([*_edits_of(self.plan.for_the_whole_log), *self.said])
        decided: dict[str, Any] = {}
        for name, usual in _USUAL.items():
            own = {of: each.value for of, each in edits.about(name).items()}
            items = tuple(own) if isinstance(usual, tuple) else own
            decided[name] = items if isinstance(usual, tuple | dict) else own.get("", usual)
        return Plan(**decided)

    @property
    def named_files(self) -> tuple[str, ...]:
        """Every file and sheet that these options name."""
        tables = (each.table for each in self.of_tables if not each.table.startswith(LIKE))
        plan = self.in_force
        return names_in([*tables, *plan.leave_out, *plan.sheets, *plan.quiz_files])

    def as_fields(self) -> Self:
        """The same options, with each decision for the whole log in its own field."""
        edits = tuple(each for each in self.edits if each.decision not in _USUAL)
        plan = replace(self.plan, **_USUAL)
        return replace(self, **self.in_force.for_the_whole_log, plan=plan, edits=edits)

    @cached
    def said(self) -> list[Edit]:
        """Every edit in order, without those that the plan stands for."""
        own = {each.name: getattr(self, each.name) for each in fields(self)[:-2]}
        given = {name: value for name, value in own.items() if value != _USUAL.get(name)}
        return [*_edits_of(given), *self.edits]


def _edits_of(choice: Choice, table: str = "") -> Iterator[Edit]:
    """The edits that some fields of `ReadOptions` stand for."""
    for name, value in choice.items():
        if name == "columns":
            for role, names in value.items():
                own = [Edit("column", (role,) * (role != UNUSED), n) for n in names_in(names)]
                adds = role in (UNUSED, "question")
                yield from own if adds else [Edit("role", names_in(names), role)]
        elif name == "questions":
            yield from [Edit("role", names_in(value), "question")] * bool(value)
        elif name == "files":
            for file, given in value.items():
                given = given if isinstance(given, dict) else vars(given)
                yield from _edits_of({key: given[key] for key in given if given[key]}, file)
        elif name == "rows":
            places = {place.rpartition(":"): role for place, role in value.items()}
            yield from (Edit("row", role, int(n), file) for (file, _, n), role in places.items())
        elif name in ("values", "blanks"):
            meanings = value if name == "values" else {"": value}
            yield from (Edit("value", CREDITS[own], text) for text, own in meanings.items())
        elif name == "turned":
            yield Edit("shape", "turned" if value else "not turned")
        elif isinstance(_USUAL.get(name), tuple | dict):
            items = value if isinstance(value, Mapping) else dict.fromkeys(names_in(value), True)
            yield from (Edit(name, own, of) for of, own in items.items())
        else:
            yield Edit(name, value, table=table)
