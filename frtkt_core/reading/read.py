"""Reading a log from one source or several."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any, TypeAlias

import pyarrow as pa

from frtkt_core.arguments import configured
from frtkt_core.errors import Doubt, InputError, Question, quoted, require
from frtkt_core.log.audit import Unused
from frtkt_core.log.log import Log
from frtkt_core.progress import Progress, silent
from frtkt_core.reading import checks, notes
from frtkt_core.reading.apply import Draft, clean
from frtkt_core.reading.apply.rows import Rows, matches
from frtkt_core.reading.apply.spellings import one_spelling
from frtkt_core.reading.excerpts import Proposal
from frtkt_core.reading.formats import limits
from frtkt_core.reading.formats.workbooks import EVERY
from frtkt_core.reading.opening import Sources, named
from frtkt_core.reading.options import ReadOptions
from frtkt_core.reading.plan import Plan
from frtkt_core.reading.propose.results import RetryJudge
from frtkt_core.reading.tables import TableReader
from frtkt_core.reading.vocabulary import matching

AnyLog: TypeAlias = Log | Sources
MOST_ASKED = 12
ONLY_FOR_A_FIT = ("one-each", "none-right", "all-right", "separate-logs")


def read_log(
    sources: Sources,
    options: ReadOptions | None = None,
    progress: Progress = silent,
    *,
    join: Sources = (),
    **keywords: Any,
) -> Log:
    """Read a log from a path, an open file or a DataFrame, or from several of them.

    Args:
        sources: The file or files that make up the log.
        options: How to read them. Any field may be a keyword. The rest is worked out.
        progress: Called with the share done and what is under way.
        join: Side tables, of problems or of students.

    Returns:
        The clean `Log`, whose `audit` accounts for every row.

    Raises:
        InputError: If they cannot be read. It is a `Question` if `options` could settle the matter.

    >>> read_log("log.csv", time_unit="s").summary()
    """
    (log,) = read_logs([sources], options, progress, join=join, **keywords)
    return log


def as_log(log: AnyLog, keep: tuple[str, ...] = ()) -> Log:
    """A log as it is, or anything else as `read_log` reads it, with these columns kept."""
    return log if isinstance(log, Log) else read_log(log, ReadOptions(keep=keep))


def to_predict(log: AnyLog, keep: tuple[str, ...] = ()) -> Log:
    """As `as_log`, but without the checks that only a fit needs."""
    return log if isinstance(log, Log) else read_log(log, keep=keep, accept=ONLY_FOR_A_FIT)


def read_logs(
    groups: Sequence[Sources],
    options: ReadOptions | None = None,
    progress: Progress = silent,
    *,
    join: Sources = (),
    **keywords: Any,
) -> list[Log]:
    """Read logs that will be used together, such as a training log and a test log.

    Each group is a log's sources, as `read_log` takes them. Their names are spelt alike, and a
    column named in `options` need be in only one of them.
    """
    return read_and_propose(groups, configured(ReadOptions, options, keywords), progress, join)[0]


def propose_plan(
    sources: Sources, options: ReadOptions | None = None, *, join: Sources = (), **keywords: Any
) -> Plan:
    """Work out how `read_log` would read these files. Whatever it would ask about is left open."""
    options = configured(ReadOptions, options, keywords)
    try:
        return read_and_propose([sources], options, silent, join)[1].plan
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
    passed: list[list[Unused]] = []
    proposal, remarks = Proposal(options.in_force), list[str]()

    def read(trying: ReadOptions) -> list[Draft]:
        """Read once. Only the first try is recorded, as later ones rest on guessed answers."""
        reader = TableReader(trying, joined, proposal if trying is options else Proposal())
        passed[:] = [list(reader.passed) for _ in logs]
        try:
            parts = reader.rows(logs, passed, progress)
        finally:
            _require_a_fit(options.plan, reader)
        progress(0.8, "Putting the answers in order")
        plan = trying.in_force
        files, pair = one_spelling([file for part in parts for file in part], plan)
        _require_what_was_named(files, trying)
        remarks.clear()
        for name, edits in reader.edits.items() if options.plan.strict else ():
            remarks.extend(notes.unapplied(name, edits.given, reader.proposal.tables[name].plan))
        rest = iter(files)
        parts = [list(islice(rest, len(part))) for part in parts]
        return [clean(part, plan, pair, RetryJudge(part, plan.attempt_rows)) for part in parts]

    try:
        drafts = _settled(read, options)
    except InputError as error:
        for name, each in proposal.tables.items():  # a unit that was guessed may be in question
            if each.plan.unit_basis == "guessed" and not each.plan.whole:
                proposal.amend(name, unit=None)
        error.proposal = proposal
        raise
    for draft in drafts:
        retries, in_skills = draft.log.audit.attempt_rows, draft.log.problems_in_skills
        for each_input in draft.log.audit.inputs:
            proposal.amend(each_input.name, retries=retries, problems_in_skills=in_skills)
    for name in proposal.tables:
        proposal.amend(name, whole=True)
    names = [*proposal.tables, *(each.name for own in passed for each in own)]
    remarks += notes.unknown_files(options, names)
    accepted = [notes.with_notes(*each, remarks) for each in zip(drafts, passed, strict=True)]
    del drafts, draft
    pa.default_memory_pool().release_unused()  # Arrow would keep several times the log's size
    return accepted, proposal


def _settled(read: Callable[[ReadOptions], list[Draft]], options: ReadOptions) -> list[Draft]:
    """The drafts that `read` gives, if nothing about them is in doubt. Otherwise a `Question`.

    Reading goes on with a guess at each answer, so that all of a file's questions come together.
    """
    asked: dict[tuple[str, str], Doubt] = {}
    while True:
        try:
            drafts = read(options)
            found, blocked = [doubt for draft in drafts for doubt in checks.check(draft)], False
            if not (found or asked):
                return drafts
            del drafts
        except Question as question:
            found, blocked = list(question.doubts), True
        except InputError:
            if not asked:
                raise
            break  # it may follow from a wrong guess
        guesses = []
        for doubt in found:
            guess = doubt.choices.get(doubt.likely or doubt.guess or "", {})
            key = doubt.topic, repr(guess or doubt.text)
            guesses += [guess] if asked.setdefault(key, doubt) is doubt and guess else []
        if not any(blocked or "columns" in guess for guess in guesses):
            break
        options = options.answered(*guesses)
    raise Question(*list(asked.values())[:MOST_ASKED])


def _require_a_fit(plan: Plan, reader: TableReader) -> None:
    if plan.strict and plan.tables and reader.edits:
        cause = f"The plan fits none of these files: it has {quoted(plan.tables[0].own_header)}."
        fits = any(edits.given for edits in reader.edits.values())
        require(fits, f"{cause} Give the file that it was made for, or do without the plan.")


def _require_what_was_named(files: list[Rows], options: ReadOptions) -> None:
    """Refuse a column, sheet or side table that matches nothing.

    It is a slip, and to pass over it would change the result.
    """
    headers = {file.header for file in files} | {(*p.header,) for f in files for p in f.plans}
    given: list[tuple[object, tuple[str, ...]]] = [("keeping", (n,)) for n in options.in_force.keep]
    for edit in (each for each in options.of_tables if each.columns and not each.table):
        given.append((edit.of if edit.decision == "role" else "a role", edit.columns))
    for purpose, names in given:
        there = any(matching(name, header) for name in names for header in headers)
        cause = f"No column is named {quoted(names)}, which was given for {purpose}."
        require(there, f"{cause} Choose from {quoted(files[0].plans[0].own_header, 12)}.")
    sheets = dict.fromkeys(name for file in files for name in file.sheets)
    for name in options.in_force.sheets if len(sheets) > 1 else ():
        cause = f"There is no sheet {quoted([name])}."
        require(name in (*sheets, EVERY), f"{cause} Use one of {quoted(sheets)}.")
    for side, unmatched, spare in matches(files):
        cause = f"{side.name} matches nothing in the log, which has {quoted(unmatched, 3)}"
        require(side.matched, f"{cause} where it has {quoted(spare, 3)}. Write them alike.")
