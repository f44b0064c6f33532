"""What the library's functions make of their arguments: settings, keywords and days."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from datetime import date, datetime
from difflib import get_close_matches
from typing import Any, TypeVar

from frtkt_core.errors import InputError, quoted, require

S = TypeVar("S")


def configured(kind: type[S], given: S | None, keywords: Mapping[str, Any]) -> S:
    """The `given` settings, or the default ones, with these keywords in place of their fields.

    A keyword may also be a field of their `bkt`, as `max_slip` is.
    """
    settings: Any = kind() if given is None else given
    require(
        isinstance(settings, kind),
        f"A {type(given).__name__} was given where a {kind.__name__} belongs. Give other "
        "arguments by name, as in compare(train, test=test).",
    )
    names = [each.name for each in fields(settings)]
    bkt = getattr(settings, "bkt", None)
    of_bkt = [each.name for each in fields(bkt)] if is_dataclass(bkt) else []
    for name in keywords.keys() - {*of_bkt, *names}:
        near = get_close_matches(name, of_bkt + names, 1) or dict.fromkeys(of_bkt + names)
        raise InputError(f"There is no option {quoted([name])}. Try {', '.join(near)}.")
    own = {name: value for name, value in keywords.items() if name in names}
    try:
        if inner := {name: value for name, value in keywords.items() if name not in names}:
            own["bkt"] = replace(own.get("bkt", settings.bkt), **inner)
        settings = replace(settings, **own) if own else settings
    except TypeError as error:
        cause = f"A value is of the wrong type in {dict(keywords)}."
        raise InputError(f"{cause} See help({kind.__name__}).") from error
    return settings  # type: ignore[no-any-return]


def taken_for(kind: type, keywords: dict[str, Any]) -> dict[str, Any]:
    """Take out of `keywords` those that are fields of one kind of settings."""
    return {each.name: keywords.pop(each.name) for each in fields(kind) if each.name in keywords}


def as_day(day: date | str | None) -> date | None:
    """A day, which may be given as text such as 2026-05-31."""
    if isinstance(day, datetime):
        return day.date()
    try:
        return day if day is None or isinstance(day, date) else date.fromisoformat(str(day).strip())
    except ValueError as error:
        raise InputError(f"{quoted([day])} is not a date. Write it as 2026-05-31.") from error
