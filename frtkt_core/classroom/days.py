"""A class's clock: its day, dates that cannot be right, and the class as it stood on a day."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Mask
from frtkt_core.errors import InputError, quoted, require
from frtkt_core.log import Log
from frtkt_core.quizzes.papers import DAY, class_codes

FAR_DAYS, MOST_FAR = 150, 2
MOST_OF_THE_CLASS = 0.8
_EPOCH = date(1970, 1, 1).toordinal()


def start_of(day: date) -> float:
    """The moment at which a day starts, in milliseconds since 1970."""
    return DAY * (day.toordinal() - _EPOCH)


def day_of(moment: float) -> date:
    """The day that a moment falls in."""
    return date.fromordinal(_EPOCH + int(moment // DAY))


def in_words(day: date) -> str:
    """A day as text, such as "3 May 2026"."""
    return f"{day.day} {day:%B %Y}"


def span_of(log: Log) -> tuple[date, date] | None:
    """The log's first day and its last, or None if it has no usable dates."""
    if log.moments is None:
        return None
    moments = log.moments[~far_dates(log)]
    return day_of(float(np.nanmin(moments))), day_of(float(np.nanmax(moments)))


def why_no_clock(log: Log) -> str:
    """Why a log has no usable dates, and what to do about it, in words."""
    if log.has("timestamp"):
        return "The log's dates can be read in two ways. Say whether the day comes first."
    return "The log has no dates. Add a column of them or, in a mark book, a row named Date."


def until(log: Log, day: date | None) -> Log:
    """The answers up to the end of a day. An undated one goes with the student's previous one."""
    log = with_far_dates_mended(log)
    if day is None:
        return log
    span = span_of(log)
    cause = "There is no telling where the class stood on a day"
    if span is None or log.moments is None:
        raise InputError(f"{cause}. {why_no_clock(log)}")
    require(
        start_of(day) >= start_of(span[0]),
        f"Nobody had answered by {in_words(day)}. Give a day from {in_words(span[0])} on.",
    )
    if not log.sources.empty:
        stamps = log.answers["timestamp"].groupby(log.sources["source_file"], observed=True).count()
        undated = stamps.index[stamps == 0]
        require(undated.empty, f"{cause}, as {quoted(undated, 2)} has no dates. Add them.")
    later = pd.Series(log.moments >= start_of(day) + DAY).groupby(log.student).cummax().to_numpy()
    return log.where(~later)


def far_dates(log: Log) -> Mask:
    """Which answers have a date so far from all the rest that its year must be mistyped.

    At most two days count as such, each `FAR_DAYS` or more from the rest. A day on which many
    answered, such as an exam in the summer, must be over twice that far, and over three times the
    span of the rest.
    """
    if log.moments is None or np.nanmax(log.moments) - np.nanmin(log.moments) < FAR_DAYS * DAY:
        return np.zeros(len(log), bool)
    day = log.moments // DAY
    days = np.sort(pd.unique(day[~np.isnan(day)]))
    usual = max(np.split(days, np.flatnonzero(np.diff(days) >= FAR_DAYS) + 1), key=len)
    others, far = np.setdiff1d(days, usual), np.zeros(len(log), bool)
    for own in others if len(others) <= MOST_FAR and len(others) < len(usual) else ():
        gap = max(usual[0] - own, own - usual[-1])
        few = len(np.unique(log.student[day == own])) <= len(log.students) / 5
        far |= (day == own) & (few or gap > max(2 * FAR_DAYS, 3 * np.ptp(usual)))
    return far


def far_places(log: Log) -> tuple[tuple[str, date], ...]:
    """For each of the `far_dates`, the file and row that first has it, in words, and the day."""
    found: dict[date, str] = {}
    for at in np.flatnonzero(far_dates(log))[::-1]:
        assert log.moments is not None
        place = "The log"
        if not log.sources.empty:
            file, row = log.sources.loc[at, ["source_file", "source_row"]]
            place = file if log.audit.has_mark_book else f"{file}, row {row},"
        found[day_of(log.moments[at])] = place
    return tuple((place, day) for day, place in found.items())


def with_far_dates_mended(log: Log) -> Log:
    """The log, in which an answer with a far date has that of its student's row before it.

    A quiz follows all of its class's that come before it in the list, as one with no date does.
    """
    if not (far := far_dates(log)).any():
        return log
    place = np.arange(len(log))
    if not log.sources.empty:
        place = np.lexsort([log.sources["source_row"], log.sources["source_file"].array.codes])
    stamps, student = log.answers["timestamp"].mask(far).take(place), log.student[place]
    filled = stamps.groupby(student).ffill().groupby(student).bfill()
    if log.audit.quizzes[1:]:
        group = class_codes(log)[student]
        latest = stamps.groupby(group).cummax().groupby(group).ffill()
        filled = filled.mask(far[place] & latest.notna(), latest)
    order = place[np.lexsort([filled.to_numpy(), student])]
    answers = log.answers.assign(timestamp=filled.where(far[place], stamps))
    answers = answers.take(order).reset_index(drop=True)
    return replace(log, answers=answers, origins=log.origins.take(order))


def class_moments(log: Log) -> Floats:
    """For each student, the moment by which four fifths of their class had given their last answer.

    So one late answer does not move the class's clock. It is NaN if the log has no usable dates.
    """
    if log.moments is None:
        return np.full(len(log.students), np.nan)
    lasts, group = pd.Series(log.moments).groupby(log.student).max(), class_codes(log)
    done = lasts.groupby(group).rank(method="max", pct=True).round(9) >= MOST_OF_THE_CLASS
    return np.asarray(lasts.where(done).groupby(group).transform("min"))
