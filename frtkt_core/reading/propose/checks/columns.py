"""Doubts about columns that went unused. A known layout raises none."""

from collections.abc import Iterator
from dataclasses import replace

from frtkt_core.errors import Choice, Doubt, quoted
from frtkt_core.reading.apply import Draft
from frtkt_core.reading.apply.rows import Rows
from frtkt_core.reading.layouts import GENERIC
from frtkt_core.reading.options import ReadOptions
from frtkt_core.reading.propose.column_roles import column_doubt
from frtkt_core.reading.propose.guess_roles import names_a_time
from frtkt_core.reading.vocabulary import OF_EVERY_FILE, UNUSED

_FITS = {
    "timestamp": "say when each answer was given, which would change their order",
    "time_of_day": "say when in the day each answer was given, which would change their order",
    "response_time": "say how long each answer took",
    "problem": "name the problem",
}
_TIMED = "Use the time between them"
_OTHERWISE = {
    "correct": (
        "agrees with {}, but is empty in some of its wrong rows, which may not have been marked. "
        "Should those be left out?",
        "Leave them out",
    ),
    "started": ("is always a little before {}. Is the gap the response time?", _TIMED),
    "ended": ("is always a little after {}. Is the gap the response time?", _TIMED),
}
_GO_ON: Choice = {"accept": ("missing-columns",)}


def one_file_lacks_a_role(draft: Draft) -> Iterator[Doubt]:
    """Ask when one file lacks a role that another has, as it may be under another name."""
    for role in () if "missing-columns" in draft.options.accept else OF_EVERY_FILE:
        having = next((file for file in draft.files if role in file.columns), None)
        for file in draft.files if having else ():
            assert having
            spare = [
                name for name in file.unused if name in file.header and name not in having.header
            ]
            spare = [name for name in spare if name not in file.declined]
            if spare and role not in file.columns and file.layout is GENERIC:
                place = having.header.index(having.columns[role][0])
                spare.sort(key=lambda name: abs(file.header.index(name) - place))
                yield column_doubt(
                    role,
                    f"{file.name} has no {role} column, but {having.name} has "
                    f"{quoted(having.columns[role])}. Is it one of {quoted(spare)}?",
                    _samples(file, spare),
                    (*draft.options.names(role), *having.columns[role]),
                    **{"None of them": _GO_ON},
                )


def an_unused_column_fits(draft: Draft) -> Iterator[Doubt]:
    """Ask when an unused column seems to give the order, times, problems or truer results."""
    for file in draft.files:
        for role, names in file.fitting.items():
            if role in _OTHERWISE:
                yield _would_change_the_reading(file, role, names[0], draft.options)
                continue
            elsewhere = draft.options.names(role)
            if any(role in other.columns for other in draft.files):
                continue
            if elsewhere and "missing-columns" in draft.options.accept:
                continue
            doubt = column_doubt(
                role,
                f"{file.name}: the unused column {quoted(names[:1])} seems to {_FITS[role]}. "
                "Should it be used?",
                _samples(file, names),
                elsewhere,
                **{"No": _GO_ON if elsewhere else {"columns": {role: ()}}},
            )
            # That a column holds dates or problems can be worked out. Any number could be a time.
            looks_only = role == "response_time" and not names_a_time(
                names[0], file.unused[names[0]]
            )
            yield replace(doubt, likely=None, guess=doubt.likely) if looks_only else doubt


def _would_change_the_reading(file: Rows, role: str, name: str, options: ReadOptions) -> Doubt:
    """The question about a column that would replace one in use, or be used with it."""
    (own,), (cause, label) = (
        file.columns["correct" if role == "correct" else "timestamp"][:1],
        _OTHERWISE[role],
    )
    columns = {
        "correct": {"correct": (name,)},
        "started": {"started": (name,)},
        "ended": {"started": (own,), "timestamp": (name,)},
    }
    choices: dict[str, Choice] = {
        label: {"columns": columns[role]},
        "No": {"columns": {UNUSED: (*options.names(UNUSED), name)}},
    }
    text = f"{file.name}: the unused column {quoted([name])} {cause.format(quoted([own]))}"
    return Doubt(f"use of {name}", text, choices, label, {"": file.unused[name]})


def _samples(file: Rows, names: list[str]) -> dict[str, tuple[str, ...]]:
    return {name: file.unused[name] for name in names}
