"""Going through a log's files: for each table, propose a plan, record it, and apply it.

One file's question does not stop the others from raising theirs.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import pyarrow as pa

from frtkt_core.caching import reading_texts
from frtkt_core.errors import Doubt, InputError, Misplaced, Question, require
from frtkt_core.log.audit import Unused
from frtkt_core.progress import Progress
from frtkt_core.quizzes.listing import Listing
from frtkt_core.reading.apply.book import MarkBook
from frtkt_core.reading.apply.joins import Join, Side
from frtkt_core.reading.apply.role_cells import RoleCells, RoleColumns
from frtkt_core.reading.apply.rows import Rows, first_look, read_rows, unused_columns
from frtkt_core.reading.apply.sequences import lists_in_cells
from frtkt_core.reading.edits import Edit, Edits, giving, like
from frtkt_core.reading.excerpts import Proposal
from frtkt_core.reading.formats import limits
from frtkt_core.reading.formats.stack import Stack, stacked
from frtkt_core.reading.formats.table import Table, WideCells
from frtkt_core.reading.opening import LEAVE_OUT, Named, leave_it_out, open_tables
from frtkt_core.reading.options import ReadOptions
from frtkt_core.reading.plan import ColumnPlan, TablePlan
from frtkt_core.reading.propose import results, sides
from frtkt_core.reading.propose.book import Book
from frtkt_core.reading.propose.book_marks import MarkReader
from frtkt_core.reading.propose.columns import column_plans, require_roles
from frtkt_core.reading.propose.headings import sittings_of
from frtkt_core.reading.propose.shape import as_a_book, with_its_header
from frtkt_core.reading.propose.sheet import merit_for_a_log
from frtkt_core.reading.propose.unused import UnusedColumns
from frtkt_core.reading.vocabulary import REQUIRED, ROLES, candidates, positions


class TableReader:
    """Reads the files once, recording plans in `proposal` and gathering doubts in `asked`.

    `passed` are the side tables' files and sheets that were not read.
    """

    def __init__(self, options: ReadOptions, join: Sequence[Named], proposal: Proposal) -> None:
        self.options, self.plan, self.proposal = options, options.in_force, proposal
        self.asked: list[Doubt] = []
        self.sides: list[Side] = []
        self.passed: list[Unused] = []
        self.edits: dict[str, Edits] = {}
        self._books: dict[str, MarkBook] = {}
        # A file that is left out of the log may still be a side table.
        kept, identities = options.edited(*(Edit("leave_out", "", f.name) for f in join)), set()
        for file in (replace(each, alone=False) for each in join):
            for found in open_tables(file, kept, self.passed, merit_for_a_log):
                edits = self.edits[found.name] = options.edits_for(found, side=True)
                table, plan = sides.side_plan(found.headed(edits.value("header_row")), edits)
                proposal.note(table, plan, table.name)
                identities.add(table.identity)
                self.sides.append(Side.of(table, plan, self.plan.ignore_case is False))
        self._same_sides = identities == {own for own, side in options.plan.by_content if side}
        self._lent = {role for role in ROLES for own in self.sides if candidates(role, own.header)}

    def rows(
        self, logs: list[list[Named]], passed: list[list[Unused]], progress: Progress
    ) -> list[list[Rows]]:
        """Each log's rows. What is passed over goes to that log's list in `passed`."""
        parts: list[list[Rows]] = [[] for _ in logs]
        faults: list[tuple[list[str], InputError]] = []
        count = sum(map(len, logs))
        for files, part, own in zip(logs, parts, passed, strict=True):
            for stack in self.stacks(files, own):
                progress(0.8 * len(part) / (len(part) + 1), f"Reading {stack.name}")
                names = [each.name for each in stack.tables]
                try:
                    whole, mapping, joins = self.mapped(stack)
                    require_roles(whole, mapping, names[:1] == [file.name for file in files])
                except InputError as error:
                    faults.append((names, error.with_traceback(None)))
                    continue
                with self._gathering():
                    part.append(self._rows_of(whole, mapping, joins, len(names) >= count))
                limits.check("The log", rows=sum(len(file.frame) for file in part))
                del stack, whole
                pa.default_memory_pool().release_unused()
        others = [file for part in parts for file in part]
        for names, fault in faults:
            if not (others or self.asked or isinstance(fault, Question)):
                raise fault
            self.asked += _asked_of(names, fault, others)
        if self.asked:
            raise Question(*self.asked)
        require(all(parts), "Every file was left out. Keep at least one.")
        return parts

    def stacks(self, files: Sequence[Named], passed: list[Unused]) -> Iterator[Stack]:
        """The files' tables, reshaped to a row an answer, with like ones stacked together."""
        with reading_texts():
            tables = self._tables(files, passed)
            yield from stacked(tables, lambda own: self.edits[own.name].of_columns)

    def mapped(self, stack: Stack) -> tuple[Stack, RoleColumns, list[Join]]:
        """The stack with its side tables' columns, and the role of each column."""
        edits, joins, amend = self.edits[stack.name], list[Join](), self.proposal.amend
        if self.sides:
            stack, joins = sides.with_sides(stack, column_plans(stack, edits)[1], self.sides)
        for name, own in ((join.side.name, join.own) for join in joins):
            amend(name, columns=sides.with_its_id(self.proposal.tables[name].plan, own))
        columns, mapping = column_plans(stack, edits)
        declined = tuple(sorted(edits.roles(stack.header, ROLES).closed - set(mapping.columns)))
        about = {"declined": declined, "layout": mapping.layout.name, "kc_model": mapping.kc_model}
        for table in stack.tables:
            if not table.plan:
                amend(table.name, columns=columns, **about)
            elif any(each.basis == "user" for each in columns[stack.width :]):
                amend(table.name, columns=(*table.plan.columns, *columns[stack.width :]))
        return stack, mapping, joins

    def _tables(self, files: Sequence[Named], passed: list[Unused]) -> Iterator[Table]:
        """Each table with a row an answer. Mark books, and logs after one, wait for the rest."""
        listing = Listing(self.plan)
        waiting: list[Table | None] = []
        for file in self._in_their_places(files):
            with self._gathering():
                for found in open_tables(file, self.options, passed):
                    with self._gathering():
                        alone = file.alone and not found.sheets[1:]
                        waiting.append(self._log_or_listed(found, alone, listing))
                    del found  # its bytes can be most of the memory in use
                    if None not in waiting:
                        yield from filter(None, waiting)
                        waiting.clear()
        books = self._quizzes(listing, passed)
        yield from filter(None, (table or next(books, None) for table in waiting))

    def _in_their_places(self, files: Sequence[Named]) -> list[Named]:
        """The files in order, but with one that corrects a file left out where that one was."""
        places = {file.name: at for at, file in enumerate(files)}
        for new, old in self.plan.corrects.items():
            if old in places and old in self.plan.leave_out:
                places[new] = places[old]
        return sorted(files, key=lambda file: places[file.name])

    @contextmanager
    def _gathering(self) -> Iterator[None]:
        try:
            yield
        except Question as question:
            self.asked += question.doubts

    def _quizzes(self, listing: Listing, passed: list[Unused]) -> Iterator[Table]:
        """The mark books that are in use, in the order of their list."""
        listed = [each for each in listing.quizzes() if each[0].file in self._books]
        passed += [Unused(old, "replaced") for quiz, _ in listed for old in quiz.files[:-1]]
        for quiz, classes in listed:
            book, namesakes = self._books.pop(quiz.file), "namesakes" in self.plan.accept
            sittings = sittings_of(book.questions)
            yield book.with_a_row_an_answer(quiz, classes, sittings, self._lent, namesakes)

    def _log_or_listed(self, found: Table, alone: bool, listing: Listing) -> Table | None:
        """The table if it is a log. A mark book goes into the `listing` instead."""
        edits = self.edits[found.name] = self.options.edits_for(found, False, self._same_sides)
        table = with_its_header(found, edits)
        header_row, shape = table.first_row - 1, edits.about("shape").get("")
        unheaded, table = table.shape, table if table.shape else lists_in_cells(table) or table
        plan = replace(edits.pinned or TablePlan(), header_row=None if unheaded else header_row)
        plan = replace(plan, shape_basis=shape.basis if shape else "guessed")
        open_columns = tuple(ColumnPlan(name, None) for name in table.header)
        self.proposal.note(table, replace(plan, columns=open_columns), like(found.header))
        if table.shape or not (book := as_a_book(table, edits)):
            self.proposal.amend(table.name, shape="answers")
            return table
        cells, accept, proposed = WideCells(book), self.plan.accept, None
        if edits.pinned:
            plan = replace(plan, columns=plan.columns[: len(plan.own_header)])
        else:
            proposed = Book(cells, edits, accept, alone)
            plan = replace(plan, header_row=book.first_row - 1, turned=book is not table)
            plan = proposed.plan(replace(plan, shape="students"))
        self.proposal.note(book, plan, table.name)
        settled = (table.identity, False) in self.options.plan.by_content
        old = listing.add(MarkBook(cells, plan).sheet(settled)) if plan.questions else None
        if old and not settled and (typed := self._typed_for(old, table.name)):
            options = replace(self.options, edits=(*typed, *self.options.edits))
            edits = self.edits[table.name] = options.edits_for(found)
            plan = (proposed := Book(cells, edits, accept, alone)).plan(plan)
        doubts = proposed.doubts if proposed else []
        if proposed and not doubts and plan.questions:
            reader = MarkReader(MarkBook(cells, plan), edits, accept)
            doubts, plan = reader.doubts(self._lent, proposed.columns.proved), reader.plan
        self.proposal.note(book, plan, table.name)
        if doubts:
            raise Question(*doubts)
        require(plan.questions, f"{table.name} has no column of marks. Choose its questions.")
        self._books[table.name] = MarkBook(cells, plan)
        return None

    def _typed_for(self, old: str, new: str) -> list[Edit]:
        """What the user said of a mark book's columns and marks, to hold for its correction too."""
        kinds = ("column", "topic", "full_marks", "value", "correct_value")
        edits = (each for kind in kinds for each in self.edits[old].about(kind).values())
        return [replace(each, table=new) for each in edits if each.basis == "user" and each.table]

    def _rows_of(self, stack: Stack, mapping: RoleColumns, joins: list[Join], alone: bool) -> Rows:
        """The stack's rows. It is `alone` if it has all of the files."""
        header, edits = stack.header, [self.edits[table.name] for table in stack.tables]
        plans = [self.proposal.tables[table.name].plan for table in stack.tables]
        kept = {header[at[0]]: at[0] for name in self.plan.keep if (at := positions(name, header))}
        keys, said = {join.key for join in joins}, edits[0].roles(header, ROLES)
        free = [at for at in unused_columns(stack, mapping, joins) if at not in said.columns]
        unused = UnusedColumns(stack, mapping, free, said.closed)
        cells = RoleCells(stack, mapping, self.plan, keys.union(kept.values(), unused.dates))
        frame = first_look(cells, kept, keys, plans[0].declined)
        live = cells.live & ~frame["skill"].isna()
        plans, about_values = results.with_values(cells, live, plans, edits, alone)
        plans, about_units = results.with_units(cells, plans, edits, alone)
        for table, plan in zip(stack.tables, plans, strict=True):
            self.proposal.put(table.name, plan)
        if about_values:
            raise Question(*about_values)
        rows = read_rows(cells, frame, plans, joins)
        return replace(rows, doubts=(*unused.doubts(cells, rows.frame, rows.when), *about_units))


def _asked_of(names: list[str], fault: InputError, others: list[Rows]) -> Iterator[Doubt]:
    """The questions to ask about the files `names`, which failed with `fault`.

    Beside `others` that read as a log, they may be no log at all, and so may be left out.
    """
    doubts = fault.doubts if isinstance(fault, Question) else ()
    lacking = [d.topic for d in doubts if d.guess not in d.samples]
    lacking = [role for role in lacking if role in ("correct", "student")]
    if not doubts or (others and lacking):
        cause = fault.cause if isinstance(fault, Misplaced) else str(fault)
        if doubts:
            cause = f"{names[0]} has no {' or '.join(lacking)} column. If it is about problems or "
            cause += "students, it is a side table."
        helps = bool(doubts) or fault.side_table_helps
        yield replace(leave_it_out(names, cause), side_table_helps=helps)
        return
    for doubt in doubts:
        role, choices = doubt.topic, dict(doubt.choices)
        # A column that every table has must not take the role from the other files' own.
        for label in choices.keys() - doubt.samples.keys() if role in REQUIRED else ():
            theirs = dict.fromkeys(name for file in others for name in file.columns[role])
            choices[label] = giving(role, *theirs, *choices[label]["columns"][role])
        choices |= {LEAVE_OUT: {"leave_out": tuple(names)}} if others else {}
        yield replace(doubt, choices=choices)
