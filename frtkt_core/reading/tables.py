"""Going through a log's files: for each, propose a plan, record it, and apply it.

One file's question does not stop the others from raising theirs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pyarrow as pa

from frtkt_core.errors import Doubt, InputError, Question, require
from frtkt_core.log.audit import Unused
from frtkt_core.progress import Progress
from frtkt_core.reading.apply.book import with_a_row_an_answer
from frtkt_core.reading.apply.joins import Join, Side
from frtkt_core.reading.apply.role_cells import RoleCells, RoleColumns
from frtkt_core.reading.apply.rows import Rows, first_look, read_rows, unused_columns
from frtkt_core.reading.apply.sequences import blocks_of_lines, lists_in_cells
from frtkt_core.reading.excerpts import Proposal
from frtkt_core.reading.formats import limits
from frtkt_core.reading.formats.opening import Named, open_tables
from frtkt_core.reading.formats.stack import Stack, stacked
from frtkt_core.reading.formats.table import Table, WideCells, turned
from frtkt_core.reading.options import ReadOptions
from frtkt_core.reading.plan import TablePlan
from frtkt_core.reading.propose import shape, sides, unused
from frtkt_core.reading.propose.column_roles import columns_plan, map_columns, roles_named
from frtkt_core.reading.propose.header import Headers, merit_for_a_log
from frtkt_core.reading.propose.missing_roles import asked_of, require_roles
from frtkt_core.reading.propose.units import units_of
from frtkt_core.reading.propose.values import ValueFinder
from frtkt_core.reading.vocabulary import ROLES, candidates, positions


class TableReader:
    """Reads the files once, recording plans in `proposal` and gathering doubts in `asked`."""

    def __init__(self, options: ReadOptions, proposal: Proposal | None = None) -> None:
        self.options, self.proposal = options, proposal or Proposal()
        self.asked: list[Doubt] = []
        self.sides: list[Side] = []
        self._given: dict[str, TablePlan] = {}

    def join(self, files: Sequence[Named]) -> list[Unused]:
        """Read these side tables, and return the files and sheets that were passed over.

        A file that is left out of the log may still be a side table.
        """
        names, passed = {file.name for file in files}, []
        options = replace(self.options, leave_out=tuple(set(self.options.leave_out) - names))
        headers = Headers(partial(roles_named, options=options), options.plan)
        for file in files:
            for found in open_tables(replace(file, alone=False), headers, options):
                if isinstance(found, Unused):
                    passed.append(found)
                    continue
                table, plan = sides.side_plan(found, options.plan)
                self.proposal.note(table, plan)
                self.sides.append(Side.of(table, plan, options.ignore_case is False))
        return passed

    def rows(
        self, logs: list[list[Named]], passed: list[list[Unused]], progress: Progress
    ) -> list[list[Rows]]:
        """Each log's rows. What is passed over goes to that log's list in `passed`."""
        parts: list[list[Rows]] = [[] for _ in logs]
        faults: list[tuple[list[str], InputError]] = []
        for files, part, own in zip(logs, parts, passed, strict=True):
            for stack in self.stacks(files, own):
                progress(0.8 * len(part) / (len(part) + 1), f"Reading {stack.name}")
                try:
                    whole, mapping, joins = self.mapped(stack)
                    alone = len(files) == 1 and stack.name == files[0].name
                    require_roles(whole, mapping, self.options, alone)
                except InputError as error:
                    faults.append(
                        ([each.name for each in stack.tables], error.with_traceback(None))
                    )
                    continue
                try:
                    part.append(self._rows_of(whole, mapping, joins))
                except Question as question:
                    self.asked += question.doubts
                limits.check("The log", rows=sum(len(file.frame) for file in part))
                del stack, whole
                pa.default_memory_pool().release_unused()
        others = [file for part in parts for file in part]
        for names, fault in faults:
            if not (others or self.asked or isinstance(fault, Question)):
                raise fault
            self.asked += asked_of(names, fault, others)
        if self.asked:
            raise Question(*self.asked)
        require(all(parts), "Every file was left out. Keep at least one.")
        return parts

    def stacks(self, files: Sequence[Named], passed: list[Unused]) -> Iterator[Stack]:
        """The files' tables, reshaped to a row an answer, with like ones stacked together."""

        def roles(table: Table) -> object:
            return None if table.plan else self._given[table.name].decided

        return stacked(self._tables(files, passed), roles)

    def mapped(self, stack: Stack) -> tuple[Stack, RoleColumns, list[Join]]:
        """The stack with its side tables' columns, and the role of each column."""
        given, joins = self._given[stack.name], list[Join]()
        if self.sides:
            own = replace(given, columns=given.columns[: len(stack.header)])
            mapping = map_columns(stack, self.options, own)
            stack, joins = sides.with_sides(stack, mapping, self.sides)
        for join in joins:
            plan = sides.with_its_id(self.proposal.tables[join.side.name].plan, join.own)
            self.proposal.amend(join.side.name, columns=plan.columns)
        mapping = map_columns(stack, self.options, given)
        if not stack.first.plan:
            columns = columns_plan(stack, mapping, self.options, given)
            about = {"layout": mapping.layout.name, "kc_model": mapping.kc_model}
            for table in stack.tables:
                self.proposal.amend(table.name, columns=columns, **about)
        return stack, mapping, joins

    def _tables(self, files: Sequence[Named], passed: list[Unused]) -> Iterator[Table]:
        options = self.options
        headers = Headers(partial(merit_for_a_log, options=options), options.plan, optional=True)
        for file in files:
            try:
                for found in open_tables(file, headers, options, blocks_of_lines):
                    if isinstance(found, Unused):
                        passed.append(found)
                        continue
                    try:
                        yield self._with_a_row_an_answer(found, file.alone and not found.sheets[1:])
                    except Question as question:
                        self.asked += question.doubts
                    del found  # its bytes can be most of the memory in use
            except Question as question:
                self.asked += question.doubts

    def _with_a_row_an_answer(self, table: Table, alone: bool) -> Table:
        options, header_row = self.options, None if table.shape else table.first_row - 1
        table = table if table.shape else lists_in_cells(table) or table
        given = options.plan.given_for(table.identity, table.header)
        given = replace(given, header_row=header_row)
        if not given.turned:
            given = given.headed(table.name, table.header)
        self._given[table.name] = given
        if not (table.shape or shape.is_long(table, options, given)):
            self.proposal.note(table, given)
            is_turned = shape.has_a_column_a_student(table, options, given)
            cells = WideCells(turned(table, ["Name"]) if is_turned else table)
            basis = given.shape_basis if options.turned is None else "user"
            own = replace(given, turned=is_turned, shape_basis=basis)
            own = own if is_turned == given.turned else replace(own, columns=(), rows=())
            own = own.headed(table.name, cells.table.header)
            if book := shape.as_a_book(cells, options, own):
                lent = {r for r in ROLES for side in self.sides if candidates(r, side.header)}
                plan = book.plan(cells, lent, alone)
                seen = list(zip(book.sheet.numbers, map(tuple, book.sheet.text), strict=True))
                self.proposal.note(cells.table, plan, seen)
                if book.doubts:
                    raise Question(*book.doubts)
                return with_a_row_an_answer(cells, plan, lent)
        self.proposal.note(table, replace(given, shape="answers"))
        return table

    def _rows_of(self, stack: Stack, mapping: RoleColumns, joins: list[Join]) -> Rows:
        options, header = self.options, stack.header
        kept = {header[at[0]]: at[0] for name in options.keep if (at := positions(name, header))}
        keys, spare = {join.key for join in joins}, unused_columns(stack, mapping, joins)
        dates = unused.possible_dates(stack, mapping, spare, options)
        cells = RoleCells(stack, mapping, options, keys.union(kept.values(), dates))
        frame = first_look(cells, kept, keys)

        plans = [table.plan or self._given[table.name] for table in stack.tables]
        doubts: list[Doubt] = []
        for results in cells.results[:1]:
            finder = ValueFinder(
                results, cells.live & ~frame["skill"].isna(), cells.layout, options
            )
            plans, doubts = finder.plans(plans), finder.doubts
        if units := units_of(cells, plans):
            pairs = zip(plans, units, strict=True)
            plans = [replace(plan, unit=unit.name, unit_basis=unit.basis) for plan, unit in pairs]
        for table, plan in zip(stack.tables, plans, strict=True):
            decided = ("values", "full_marks", "correct_value", "unit", "unit_basis")
            self.proposal.amend(table.name, **{name: getattr(plan, name) for name in decided})
        if doubts:
            raise Question(*doubts)

        rows = read_rows(cells, frame, plans, joins)
        fitting = unused.fitting(cells, rows.frame, spare, dates, rows.when)
        return replace(rows, units=units, fitting=fitting)
