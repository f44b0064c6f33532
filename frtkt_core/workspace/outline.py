"""What a log's files offer to choose from, whether or not they make a log."""

from contextlib import suppress

from frtkt_core.errors import InputError
from frtkt_core.log.names import bare
from frtkt_core.reading import ReadOptions
from frtkt_core.reading.excerpts import Proposal
from frtkt_core.reading.layouts import kc_models
from frtkt_core.reading.opening import Sources, named
from frtkt_core.reading.tables import TableReader
from frtkt_core.reading.vocabulary import positions


def outline(sources: Sources, options: ReadOptions, join: Sources = ()) -> Proposal:
    """The tables of these files, with their columns, but without reading their rows."""
    reader = TableReader(options, named(join)[0], Proposal())
    for stack in reader.stacks(named(sources)[0], []):
        with suppress(InputError):  # reading the log reports that fault
            reader.mapped(stack)
    return reader.proposal


def headers_of(tables: Proposal) -> list[str]:
    """Every header of these tables."""
    return [name for each in tables.tables.values() for name in each.plan.header if name]


def header_for(name: str, tables: Proposal) -> str | None:
    """The header of the column with this name or, in a DataShop export, of this KC model.

    If there is none, the name itself; but None for "problem", which needs no column of that name.
    """
    headers = headers_of(tables)
    of_model = {bare(model): own[0] for model, own in kc_models(headers).items()}
    if found := positions(name, headers):
        return headers[found[0]]
    return of_model.get(bare(name), None if bare(name) == "problem" else name)
