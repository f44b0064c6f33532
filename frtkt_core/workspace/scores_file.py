"""A file of test scores, and which of the settings still fit it."""

from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from frtkt_core.errors import InputError, listed, quoted
from frtkt_core.proficiency import ScoreSettings
from frtkt_core.proficiency.scores import open_scores
from frtkt_core.reading.formats.sources import Source
from frtkt_core.reading.vocabulary import matching

DEMO_SCORES = ScoreSettings(
    test="grade8",
    later="grade10",
    items=("item_*",),
    similar=("autumn_test", "winter_test"),
    strands=("strand_*",),
    maximum=40,
)
_COLUMNS = ("later", "student", "student_end", "items", "similar", "strands")
_WORDS = {
    "test": "test",
    "later": "later test",
    "student": "student id",
    "student_end": "last part of the id",
    "grades": "grades from the lowest",
    "until": "test date",
    "maximum": "maximum",
    "missing": "codes for no score",
    "real_scores": "real scores",
    "strands": "strands",
    "items": "items",
    "similar": "similar tests",
    "match_ids": "ids matched by",
    "decimal": "decimal mark",
    "sheet": "sheet",
    "header_row": "header's row",
}


@dataclass(frozen=True)
class ScoresFile:
    """A file of test scores, if there is one. `number` tells apart each file's widgets."""

    source: Source | None = None
    number: int = field(default_factory=count().__next__)


def without_stale_names(
    source: Source | None, settings: ScoreSettings
) -> tuple[ScoreSettings, list[str]]:
    """Reset the settings that name a column or a sheet that the file lacks.

    Returns the result, and the cleared settings in words.
    """
    if source is None:
        return settings, []
    try:
        header = open_scores(source, settings).header
    except InputError:  # the page says why, or asks for the sheet
        if settings.sheet is None:
            return settings, []
        rest, cleared = without_stale_names(source, replace(settings, sheet=None))
        return rest, [*described(settings, "sheet"), *cleared]

    def is_stale(name: str) -> bool:
        return not all(matching(each, header) for each in listed(getattr(settings, name) or ()))

    # Without their test, the maximum and the rest are of some other file too.
    stale = [name for name in _WORDS if name != "sheet"] if is_stale("test") else []
    stale = stale or list(filter(is_stale, _COLUMNS))
    changes: dict[str, Any] = {name: getattr(ScoreSettings(), name) for name in stale}
    return replace(settings, **changes), described(settings, *stale) if stale else []


def described(settings: ScoreSettings, *names: str) -> list[str]:
    """A phrase for each named setting that is not at its default. No names means all."""
    values = {name: getattr(settings, name) for name in names or _WORDS}
    return [
        f"{_WORDS[name]} {_worded(value)}"
        for name, value in values.items()
        if value != getattr(ScoreSettings(), name)
    ]


def _worded(value: object) -> str:
    if isinstance(value, str | tuple):
        return quoted(listed(value), 3) or "none"
    return f"{value:g}" if isinstance(value, float) else str(value)
