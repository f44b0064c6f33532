"""Reading a log from one source or several."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import pyarrow as pa

from frtkt_core.errors import Doubt, Question, quoted, require
from frtkt_core.logs import doubts, notes
from frtkt_core.logs.cleaning.spellings import one_spelling
from frtkt_core.logs.cleaning.steps import Draft, clean
from frtkt_core.logs.columns.mapping import map_columns, positions, roles_named
from frtkt_core.logs.columns.needed import require_roles
from frtkt_core.logs.formats import limits
from frtkt_core.logs.formats.opening import Named, Sources, named, open_tables
from frtkt_core.logs.formats.stack import stacked
from frtkt_core.logs.formats.table import Table, Unused
from frtkt_core.logs.log import Log
from frtkt_core.logs.options import ReadOptions
from frtkt_core.logs.rows import Rows, read_rows
from frtkt_core.work import Progress, silent


def read_log(
    sources: Sources, options: ReadOptions | None = None, progress: Progress = silent
) -> Log:
    """A log from a path, an open file or a DataFrame, or from several of them.

    Raises `InputError`, which is a `Question` if `options` could settle the matter.
    """
    (log,) = read_logs([sources], options or ReadOptions(), progress)
    return log


def read_logs(
    groups: Sequence[Sources], options: ReadOptions, progress: Progress = silent
) -> list[Log]:
    """Logs that will be used together, such as a training log and a test log.

    Their names are spelt alike, and a column named in `options` need be in only one of them.
    """
    logs = named(*groups)
    require(all(logs), "No log was given. Name at least one file.")
    unused: list[list[Unused]] = []

    def read(options: ReadOptions) -> list[Draft]:
        unused[:] = [[] for _ in logs]
        parts = _read_all(logs, options, unused, progress)
        progress(0.8, "Putting the answers in order")
        files, pair = one_spelling([file for part in parts for file in part], options)
        _require_what_was_named(files, options)
        rest = iter(files)
        return [clean(list(islice(rest, len(part))), options, pair) for part in parts]

    drafts = doubts.settled(read, options, logs[0][0].alone)
    accepted = [_accepted(draft, passed) for draft, passed in zip(drafts, unused, strict=True)]
    del drafts
    pa.default_memory_pool().release_unused()  # Arrow would keep several times the log's size
    return accepted


def tables(
    files: Sequence[Named],
    options: ReadOptions,
    unused: list[Unused],
    asked: list[Doubt] | None = None,
) -> Iterator[Table]:
    """What is passed over goes to `unused`. Given `asked`, a file's questions go there."""
    for file in files:
        try:
            for found in open_tables(file, partial(roles_named, options=options), options):
                if isinstance(found, Unused):
                    unused.append(found)
                else:
                    yield found
                    del found  # its bytes can be most of the memory in use
        except Question as question:
            if asked is None:
                raise
            asked += question.doubts


def _read_all(
    logs: list[list[Named]], options: ReadOptions, unused: list[list[Unused]], progress: Progress
) -> list[list[Rows]]:
    """One file's question does not stop the others from raising theirs."""
    parts: list[list[Rows]] = [[] for _ in logs]
    asked: list[Doubt] = []
    for files, part, passed in zip(logs, parts, unused, strict=True):
        for stack in stacked(tables(files, options, passed, asked)):
            progress(0.8 * len(part) / (len(part) + 1), f"Reading {stack.name}")
            try:
                mapping = map_columns(stack, options)
                require_roles(stack, mapping, options)
                part.append(read_rows(stack, mapping, options))
            except Question as question:
                asked += question.doubts
            limits.check("The log", rows=sum(len(file.frame) for file in part))
            del stack
            pa.default_memory_pool().release_unused()
    if asked:
        raise Question(*asked)
    require(all(parts), "Every file was left out. Keep at least one.")
    return parts


def _require_what_was_named(files: list[Rows], options: ReadOptions) -> None:
    """A name that matches nothing is a slip, and to pass over it would change the result."""
    given = {role: options.names(role) for role in options.columns if options.names(role)}
    for purpose, names in [*given.items(), *(("keeping", (name,)) for name in options.keep)]:
        require(
            any(positions(name, file.header) for name in names for file in files),
            f"No column is named {quoted(names)}, which was given for {purpose}. "
            f"Choose from {quoted(files[0].header, 12)}.",
        )
    sheets = dict.fromkeys(name for file in files for name in file.sheets)
    for name in options.sheets if len(sheets) > 1 else ():
        require(
            name in sheets, f"There is no sheet {quoted([name])}. Choose from {quoted(sheets)}."
        )


def _accepted(draft: Draft, unused: list[Unused]) -> Log:
    dates = draft.dates
    date_doubt = doubts.times.which_date_order(dates, "which matters here") if dates else None
    audit = replace(
        draft.log.audit,
        unused=tuple(unused),
        notes=notes.notes(draft),
        private_notes=tuple(notes.private_notes(draft)),
        date_doubt=date_doubt,
    )
    return replace(draft.log, audit=audit)
