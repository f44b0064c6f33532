"""Opening any supported source as `Table`s. Logs and score files both come through here."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeAlias

import pandas as pd

from frtkt_core.caching import reading_texts
from frtkt_core.errors import Doubt, InputError, Question
from frtkt_core.log.audit import Unused
from frtkt_core.reading.apply.sequences import blocks_of_lines
from frtkt_core.reading.formats import limits
from frtkt_core.reading.formats.delimited import as_utf8, delimited_table
from frtkt_core.reading.formats.sources import LEFT_OUT, Source, Unpacked, Upload, unpack
from frtkt_core.reading.formats.table import Table, identity_of
from frtkt_core.reading.formats.typed import frame_table, pandas_table, parquet_table
from frtkt_core.reading.formats.workbooks import Merit, workbook_tables
from frtkt_core.reading.options import ReadOptions
from frtkt_core.reading.propose.sheet import find_header, merit_for_a_log

LEAVE_OUT = "Leave the file out"
AnySource: TypeAlias = Source | pd.DataFrame
Sources: TypeAlias = AnySource | IO[Any] | Iterable[AnySource | IO[Any]]


@dataclass(frozen=True, eq=False)
class Named:
    """A source under a name that no other has. It is `alone` if no other was given."""

    source: AnySource
    name: str
    alone: bool


def named(*groups: Sources) -> list[list[Named]]:
    """Each group's sources. Files that share a name are told apart by folder, or by a number."""
    listed = [_listed(group) for group in groups]
    counts = Counter(_name(source) for group in listed for source in group)
    taken: Counter[str] = Counter()

    def unique(source: AnySource) -> Named:
        name = _name(source)
        if counts[name] > 1 and isinstance(source, str | os.PathLike):
            name = "/".join(Path(source).absolute().parts[-2:])
        name = name.encode(errors="replace").decode()  # a file's name can be any bytes
        taken[name] += 1
        name = name if taken[name] == 1 else f"{name} ({taken[name]})"
        return Named(source, name, alone=counts.total() == 1)

    return [[unique(source) for source in group] for group in listed]


def open_tables(
    file: Named, options: ReadOptions, passed: list[Unused], merit: Merit | None = None
) -> Iterator[Table]:
    """Each table in a source. A file, member or sheet that is not read goes to `passed`.

    For any table but a log, `merit` says how much a sheet's header is like the one expected. Only a
    log may have no header.
    """
    plan, header = options.in_force, partial(find_header, optional=not merit)

    def tables(part: Unpacked) -> list[Table]:
        if part.kind == "workbook":
            return workbook_tables(part, header, merit or merit_for_a_log, plan.sheets, passed)
        if part.kind != "text":
            return [parquet_table(part) if part.kind == "parquet" else pandas_table(part)]
        own, general = options.encodings(part.name, identity_of(part.sha256, part.part))
        text = as_utf8(part, own or general, bool(own or (file.alone and not part.part)))
        return [(not merit and blocks_of_lines(text)) or delimited_table(text, header)]

    asked, left_out = list[Doubt](), plan.leave_out
    with limits.within_memory(file.name), reading_texts():
        if file.name in plan.leave_out:
            passed.append(Unused(file.name, LEFT_OUT))
        elif isinstance(file.source, pd.DataFrame):
            yield frame_table(file.source, file.name)
        else:
            for part in unpack(file.source, file.name, plan.leave_out, passed):
                try:
                    found = tables(part)
                except Question as question:
                    found, asked = [], [*asked, *question.doubts]
                except InputError as error:
                    if part.name == file.name:
                        raise
                    found, asked = [], [*asked, leave_it_out([part.name], str(error))]
                del part
                passed += [Unused(own.name, LEFT_OUT) for own in found if own.name in left_out]
                found = [own for own in found if own.name not in left_out]
                while found:
                    yield found.pop(0)
    if asked:
        raise Question(*asked)


def leave_it_out(names: list[str], cause: str) -> Doubt:
    """The question whether to leave out files that cannot be read, for this `cause`."""
    choices = {LEAVE_OUT: {"leave_out": tuple(names)}}
    return Doubt(f"leaving out {names[0]}", f"{cause} Should it be left out?", choices, LEAVE_OUT)


def _listed(sources: Any) -> list[AnySource]:
    if isinstance(sources, str | os.PathLike | Upload | pd.DataFrame):
        return [sources]
    if hasattr(sources, "read"):
        data, name = sources.read(), getattr(sources, "name", None)
        name = Path(name).name if isinstance(name, str) else "The open file"
        return [Upload(name, data.encode() if isinstance(data, str) else data)]
    if not isinstance(sources, Iterable) or isinstance(sources, bytes | dict):
        cause = f"A log cannot be read from a value of type {type(sources).__name__}."
        raise InputError(f"{cause} Give a path, an open file or a DataFrame, or several of them.")
    each = [source for item in sources for source in _listed(item)]
    # A glob comes in the order of the disk, and the order of files can be that of answers.
    unordered = not isinstance(sources, list | tuple) and all(isinstance(p, Path) for p in each)
    return sorted(each, key=str) if unordered else each


def _name(source: AnySource) -> str:
    if isinstance(source, pd.DataFrame):
        return "The data frame"
    return source.name if isinstance(source, Upload) else Path(source).name
