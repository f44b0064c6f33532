"""The settings that belong to one log, and which of them a log can still support."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from frtkt_core.arguments import configured
from frtkt_core.bkt import Given
from frtkt_core.bkt.columns import require_usable
from frtkt_core.errors import InputError, listed, quoted
from frtkt_core.models.settings import Settings
from frtkt_core.study import Study
from frtkt_core.study.groups import groups_of

WORDS = {
    "by": "results by",
    "folds_by": "folds that keep together",
    "guess_slip_by": "guess and slip by",
    "learn_by": "learn by",
    "prior_by": "prior by",
    "fixed": "fixed",
    "start": "start",
}
"""Each field of `Settings` or `BktSettings` that can name a log's columns or skills."""


class LogSetting(NamedTuple):
    """One column's name, or one skill's value, in a `field` of the settings."""

    field: str
    value: str | Given

    def __str__(self) -> str:
        if isinstance(self.value, Given):
            return f"{WORDS[self.field]} {self.value.parameter} for {quoted([self.value.skill])}"
        return f"{WORDS[self.field]} {quoted([self.value])}"


def log_settings(settings: Settings) -> list[LogSetting]:
    """Each setting that names a column or a skill. All others hold for any log."""
    every = vars(settings) | vars(settings.bkt)
    return [
        LogSetting(field, value)
        for field in WORDS
        for value in listed(every[field] or ())
        if isinstance(value, str) or value.skill is not None
    ]


def with_log_settings(settings: Settings, new: Sequence[LogSetting]) -> Settings:
    """`settings` with these in place of all that name a column or a skill."""
    changes: dict[str, Any] = dict.fromkeys(WORDS) | {"by": []}
    for field in ("fixed", "start"):
        changes[field] = [given for given in getattr(settings.bkt, field) if given.skill is None]
    for field, value in new:
        if isinstance(changes[field], list):
            changes[field].append(value)
        else:
            changes[field] = value
    return configured(Settings, settings, changes)


def require_supported(study: Study, settings: Settings) -> None:
    """Raise `InputError` if the log cannot support these settings.

    It is the error that a comparison would raise, found without fitting anything.
    """
    counts = settings.min_answers or settings.min_students
    if not (log_settings(settings) or counts or settings.forward):
        return
    split = study.split(settings)
    for fold in split.folds:
        require_usable(split.log, settings.bkt, fold.train)
    for name in settings.by:
        groups_of(split.tested, name)


def supported_part(study: Study, settings: Settings) -> tuple[Settings, list[str]]:
    """The settings that the log can support, and a phrase for each one that was dropped."""

    def supports(settings: Settings, named: Sequence[LogSetting] = ()) -> bool:
        try:
            require_supported(study, with_log_settings(settings, named))
        except InputError:
            return False
        return True

    wanted, cleared = log_settings(settings), []
    if supports(settings, wanted):
        return with_log_settings(settings, wanted), []
    if not supports(replace(settings, min_answers=0, min_students=0)):
        settings = replace(settings, forward=None)
        cleared.append("testing forward in time")
    if not supports(settings):
        settings = replace(settings, min_answers=0, min_students=0)
        cleared.append("the fewest answers and students, which would leave too little")
    kept: list[LogSetting] = []
    for each in wanted:
        if supports(settings, [*kept, each]):
            kept.append(each)
        else:
            cleared.append(str(each))
    return with_log_settings(settings, kept), cleared
