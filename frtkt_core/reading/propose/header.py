"""Which row of a table is its header, if any is."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from frtkt_core.errors import require
from frtkt_core.reading.formats.table import HEADER_SEARCH_ROWS, NO_HEADER
from frtkt_core.reading.layouts import GENERIC, layout_of
from frtkt_core.reading.options import ReadOptions
from frtkt_core.reading.plan import Plan
from frtkt_core.reading.propose.column_roles import SURE, roles_named
from frtkt_core.reading.propose.guess_roles import is_a_date
from frtkt_core.reading.propose.headings import numbers_questions
from frtkt_core.reading.propose.labels import named
from frtkt_core.reading.vocabulary import candidates


@dataclass(frozen=True)
class Headers:
    """Finds a table's header row and encoding, as a `HeaderFinder`.

    `merit` counts the expected names in a row, or gives `SURE` if it has all that are needed.
    `given` has the row for a table that was planned already. If `optional`, there may be no header.
    """

    merit: Callable[[Sequence[str]], int]
    given: Plan = field(default_factory=Plan)
    optional: bool = False

    def encoding(self, identity: str) -> str | None:
        plan = self.given.of_table(identity)
        return plan.encoding if plan else None

    def row(self, name: str, identity: str, rows: Iterable[Sequence[str]]) -> int:
        """The header's index among the first rows, or `NO_HEADER`.

        It is the first that names the most expected columns, or failing that has the most words.
        """
        if (plan := self.given.of_table(identity)) and plan.header_row is not None:
            there = len(list(islice(rows, plan.header_row))) == plan.header_row
            require(there, f"{name} has no row {plan.header_row:,} for a header. Give another.")
            return plan.header_row - 1
        merits, seen = {}, []
        for index, row in enumerate(islice(rows, HEADER_SEARCH_ROWS)):
            seen.append(row)
            if "".join(row).strip():
                if (named := self.merit(row)) >= SURE:
                    return index
                words = sum(any(letter.isalpha() for letter in cell) for cell in row)
                merits[index] = (named if named > 1 else 0, words, named)
        require(merits, f"{name} is empty. Export it again, with a header row and data below it.")
        best = max(merits, key=merits.__getitem__)
        lacking = self.optional and not merits[best][0] and _is_data(seen[best], seen[best + 1 :])
        return NO_HEADER if lacking else best


def merit_for_a_log(row: Sequence[str], options: ReadOptions) -> int:
    """How much a row is like the header of a log or of a mark book, on `roles_named`'s scale."""
    roles = roles_named(row, options)
    if roles == SURE or not numbers_questions(row):
        return roles + (layout_of(row) is not GENERIC)  # a vendor's sheet, before its summaries
    if any(named(kind, list(row)) for kind in ("whole", "last", "id", "email")):
        return SURE
    worded = sum(any(map(str.isalpha, cell)) for cell in row) > 1
    return max(roles, 2 * bool(worded or candidates("problem", [*row[:1]]) or not row[0].strip()))


def _is_data(row: Sequence[str], below: list[Sequence[str]]) -> bool:
    """Whether most of its cells are like those under them: the same, or numbers or dates too."""

    def kind(cell: str) -> str:
        return "date" if is_a_date(cell) else "number" if cell.lstrip("-")[:1].isdigit() else cell

    alike = [
        kind(cell) in {kind(each[at]) for each in below if at < len(each)}
        for at, cell in enumerate(row[:HEADER_SEARCH_ROWS])
        if cell.strip()
    ]
    return len(alike) > 2 and 2 * sum(alike) > len(alike) and not numbers_questions(row)
