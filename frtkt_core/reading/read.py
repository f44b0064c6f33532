"""Reading a log from one source or several, and writing a clean one."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa

from frtkt_core.errors import InputError, Question, quoted, require
from frtkt_core.files import write_files
from frtkt_core.log.audit import Unused
from frtkt_core.log.export import clean_table, table_content
from frtkt_core.log.log import Log
from frtkt_core.progress import Progress, silent
from frtkt_core.reading import notes
from frtkt_core.reading.apply import Draft, clean
from frtkt_core.reading.apply.joins import summed
from frtkt_core.reading.apply.rows import Rows
from frtkt_core.reading.apply.spellings import one_spelling
from frtkt_core.reading.excerpts import Proposal
from frtkt_core.reading.formats import limits
from frtkt_core.reading.formats.opening import Sources, named
from frtkt_core.reading.notes import named_for_students
from frtkt_core.reading.options import ReadOptions
from frtkt_core.reading.plan import Plan
from frtkt_core.reading.propose import checks
from frtkt_core.reading.propose.retries import RetryJudge
from frtkt_core.reading.tables import TableReader
from frtkt_core.reading.vocabulary import positions

AnyLog: TypeAlias = Log | Sources


def read_log(
    sources: Sources,
    options: ReadOptions | None = None,
    progress: Progress = silent,
    *,
    join: Sources = (),
) -> Log:
    """Read a log from a path, an open file or a DataFrame, or from several of them.

    Args:
        sources: The file or files that make up the log.
        options: How to read them. What is left open is worked out from the data.
        progress: Called with the share done and what is under way.
        join: Side tables, of problems or of students.

    Returns:
        The clean `Log`, whose `audit` accounts for every row.

    Raises:
        InputError: If they cannot be read. It is a `Question` if `options` could settle the matter.
    """
    (log,) = read_logs([sources], options, progress, join=join)
    return log


def as_log(log: AnyLog, keep: tuple[str, ...] = ()) -> Log:
    """A log as it is, or anything else as `read_log` reads it, with these columns kept."""
    return log if isinstance(log, Log) else read_log(log, ReadOptions(keep=keep))


def read_logs(
    groups: Sequence[Sources],
    options: ReadOptions | None = None,
    progress: Progress = silent,
    *,
    join: Sources = (),
) -> list[Log]:
    """Read logs that will be used together, such as a training log and a test log.

    Their names are spelt alike, and a column named in `options` need be in only one of them.

    Args:
        groups: For each log, its sources as `read_log` takes them.
        options: How to read all of them.
        progress: Called with the share done and what is under way.
        join: Side tables, of problems or of students, for every log.

    Returns:
        A `Log` for each group, in order.
    """
    return read_and_propose(groups, options or ReadOptions(), progress, join)[0]


def propose_plan(
    sources: Sources, options: ReadOptions | None = None, *, join: Sources = ()
) -> Plan:
    """Work out how these files would be read.

    Args:
        sources: The file or files that make up the log.
        options: What is already decided.
        join: Side tables, of problems or of students.

    Returns:
        The `Plan`. Whatever `read_log` would raise a `Question` about is left open.
    """
    try:
        return read_and_propose([sources], options or ReadOptions(), silent, join)[1].plan
    except Question as question:
        proposal: Proposal = question.proposal
        return proposal.plan


@limits.within_memory("The log")
def read_and_propose(
    groups: Sequence[Sources], options: ReadOptions, progress: Progress, join: Sources
) -> tuple[list[Log], Proposal]:
    """The logs that `read_logs` gives, and a `Proposal` that records how they were read.

    An `InputError` from reading carries the `proposal` as far as it got.
    """
    logs, (joined,) = named(*groups), named(join)
    require(all(logs), "No log was given. Name at least one file.")
    unused: list[list[Unused]] = []
    proposal = Proposal()

    def read(trying: ReadOptions) -> list[Draft]:
        """Read once. Only the first try is recorded, as later ones rest on guessed answers."""
        reader = TableReader(trying, proposal if trying is options else None)
        passed = reader.join(joined)
        unused[:] = [list(passed) for _ in logs]
        parts = reader.rows(logs, unused, progress)
        progress(0.8, "Putting the answers in order")
        files, pair = one_spelling([file for part in parts for file in part], trying)
        _require_what_was_named(files, trying)
        rest = iter(files)
        parts = [list(islice(rest, len(part))) for part in parts]
        return [clean(part, trying, pair, RetryJudge(part, trying)) for part in parts]

    try:
        drafts = checks.settled(read, options, logs[0][0].alone)
    except InputError as error:
        error.proposal = proposal.unsettled()
        raise
    for draft in drafts:
        retries, in_skills = draft.log.audit.attempt_rows, draft.log.problems_in_skills
        for each in draft.log.audit.inputs:
            proposal.amend(each.name, retries=retries, problems_in_skills=in_skills)
    for name in proposal.tables:
        proposal.amend(name, whole=True)
    idle = list(notes.unknown_files(drafts, [each for part in unused for each in part]))
    accepted = [
        _accepted(draft, passed, idle) for draft, passed in zip(drafts, unused, strict=True)
    ]
    del drafts, draft
    pa.default_memory_pool().release_unused()  # Arrow would keep several times the log's size
    return accepted, proposal


def _require_what_was_named(files: list[Rows], options: ReadOptions) -> None:
    """Refuse a column, sheet or side table that matches nothing.

    It is a slip, and to pass over it would change the result.
    """
    headers = [(*file.header, *(n for plan in file.plans for n in plan.header)) for file in files]
    given = {role: options.names(role) for role in options.columns if options.names(role)}
    for purpose, names in [*given.items(), *(("keeping", (name,)) for name in options.keep)]:
        require(
            any(positions(name, header) for name in names for header in headers),
            f"No column is named {quoted(names)}, which was given for {purpose}. "
            f"Choose from {quoted(files[0].header, 12)}.",
        )
    require(
        not options.questions
        or any(each.counts == "cells" for file in files for each in file.inputs),
        f"No mark book has a column named {quoted(options.questions)}. Check the names.",
    )
    sheets = dict.fromkeys(name for file in files for name in file.sheets)
    for name in options.sheets if len(sheets) > 1 else ():
        require(
            name in sheets, f"There is no sheet {quoted([name])}. Choose from {quoted(sheets)}."
        )
    for side in summed(match for file in files for match in file.matches):
        require(
            len(side.matched),
            f"{side.name} matches nothing in the log, which has {quoted(side.unmatched, 3)} where "
            f"it has {quoted(side.spare, 3)}. Write them alike.",
        )


def _accepted(draft: Draft, unused: list[Unused], idle: list[str]) -> Log:
    dates = draft.dates
    date_doubt = checks.times.which_date_order(dates, "which matters here") if dates else None
    sides = summed(match for file in draft.files for match in file.matches)
    audit = replace(
        draft.log.audit,
        unused=tuple(unused),
        side_tables=tuple(side.facts() for side in sides),
        notes=(*notes.notes(draft), *notes.problem_rule(draft)),
        private_notes=(
            *notes.code_pages(draft),
            *notes.unmatched(sides),
            *notes.not_students(draft),
            *notes.in_some_files(draft),
            *idle,
        ),
        date_doubt=date_doubt,
        named_for_students=named_for_students(draft.log, (each.name for each in unused)),
    )
    return replace(draft.log, audit=audit)


def write_log(log: AnyLog, path: str | Path, inputs: Iterable[Path] = ()) -> None:
    """Write a log's clean answers as a table that reads back as the same log.

    Args:
        log: A `Log`, or sources to read as `read_log` does.
        path: Where to write: Parquet if it ends in .parquet, and otherwise CSV.
        inputs: Files that must never be overwritten. Nor is a path that is given as `log`.
    """
    given = log if isinstance(log, list | tuple) else (log,)
    own = [Path(each) for each in given if isinstance(each, str | os.PathLike)]
    content = table_content(clean_table(as_log(log)), Path(path))
    write_files({Path(path): content}, [*inputs, *own])
