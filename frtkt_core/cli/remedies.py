"""Errors as the terminal shows them: the cause, and the option that is the remedy."""

import re
import shlex
import sys
from collections.abc import Iterator, Mapping
from functools import partial

from frtkt_core.cli.options import PAIRS
from frtkt_core.errors import Choice, Doubt, InputError, Misplaced, NeedsSetting, Question

_PLACES = {
    "scores": "Give it to frtkt scores with --scores, beside a log.",
    "settings": "Give it with --settings, beside a log.",
    "model": "Give it to frtkt predict, before the log.",
    "project": "Give it alone, in place of the log.",
}
_OF_SCORES = {"sheet": "--scores-sheet", "student": "--scores-id"}
_SWITCHES = {
    "attempt_rows": ("--no-attempt-rows", "--attempt-rows"),
    "turned": ("--no-turned", "--turned"),
    "day_first": ("--month-first", "--day-first"),
    "ignore_case": ("--match-case", "--ignore-case"),
}


def lines(error: InputError) -> list[str]:
    """The lines to print for an error. Several questions are numbered."""
    if isinstance(error, Misplaced):
        return [f"Error: {error.cause} {_PLACES[error.kind]}"]
    if isinstance(error, NeedsSetting):
        return [f"Error: {error} Use {' or '.join(f'--{name}' for name in error.settings)}."]
    if not isinstance(error, Question):
        return [f"Error: {error}"]
    asked = [_worded(doubt) for doubt in error.doubts]
    if len(asked) == 1:
        return [f"Error: {asked[0]}"]
    said = [f"Error: there are {len(asked)} questions about this log."]
    said += [f"{number}. {text}" for number, text in enumerate(asked, 1)]
    if error.likely:
        said.append(f"The likely answers are: {' '.join(map(flags, error.likely))}")
    return said


def _worded(doubt: Doubt) -> str:
    text = doubt.worded(partial(flags, part=doubt.part))
    return f"{text} If not: {_PLACES[doubt.belongs]}" if doubt.belongs else text


def flags(choice: Choice, part: str = "reading") -> str:
    """The options that give this answer to a question, quoted to be pasted into a shell."""
    return " ".join(map(_quoted, _words(choice, part)))


def _quoted(word: str) -> str:
    """Windows' cmd knows only double quotes, inside which other shells still expand $, ` and !."""
    if re.fullmatch(r"[\w=:./+-]+", word):
        return word
    if sys.platform != "win32":
        return shlex.quote(word)
    # A quote is doubled, as are the backslashes before one or before the closing one.
    escaped = re.sub(r'(\\*)("|$)', r"\1\1\2\2", word)
    return f'"{escaped}"'


def _words(choice: Choice, part: str, file: str = "") -> Iterator[str]:
    for name, value in choice.items():
        flag = _OF_SCORES.get(name) if part == "scores" else None
        flag = flag or f"--{name.replace('_', '-')}"
        if name == "files":
            for each, own in value.items():
                yield from _words(own, part, f"{each}=")
        elif name == "columns":
            for role, names in value.items():
                for column in names or [""]:
                    yield from ("--column", f"{role}={column}")
        elif isinstance(value, Mapping):
            for left, right in value.items():
                yield from (PAIRS[name][0], f"{left}={right}")
        elif isinstance(value, bool):
            yield _SWITCHES[name][value] if name in _SWITCHES else flag
        else:
            for each in [value] if isinstance(value, str) else value:
                yield from (flag, f"{file}{each}")
