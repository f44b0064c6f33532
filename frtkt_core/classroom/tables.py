"""The two tables that a class is made of, before any threshold or filter."""

from datetime import date

import numpy as np
import pandas as pd

from frtkt_core.arrays import Mask
from frtkt_core.classroom.days import class_moments, start_of
from frtkt_core.classroom.marks import marks_table
from frtkt_core.classroom.sittings import Sittings
from frtkt_core.classroom.track_record import can_be_checked
from frtkt_core.log.log import PART_MARKS, Log
from frtkt_core.models.serving.model import ANSWER_COLUMNS
from frtkt_core.models.serving.standing import LATEST, Standings
from frtkt_core.quizzes.papers import DAY

AWAY_DAYS = 7


def answers_table(standings: Standings, sittings: Sittings, blank: Mask) -> pd.DataFrame:
    """A row for each answer and each of its skills, with its `time_bin` and the `chance` after it.

    `again` marks the rows that repeat an answer for a further skill, and `blank` those that were
    empty cells. Each has its `sitting` and `sitting_number`.
    """
    log, answers, rows = standings.log, standings.answers, np.arange(len(standings.log))
    table = log.answers.filter([*ANSWER_COLUMNS, "class", "timestamp", *PART_MARKS])
    if "doubtful_date" in log.answers:  # as it was written, and not as our guess
        written = log.answers["doubtful_date"].astype("str")
        table["timestamp"] = written.fillna(table["timestamp"].astype("str"))
    bins = answers.bins[standings.answer]
    return table.assign(
        time_bin=pd.arrays.IntegerArray(bins, bins == answers.width),
        chance=standings.chance(rows, rows),
        again=np.diff(standings.answer, prepend=-1) == 0,
        sitting=sittings.name,
        sitting_number=sittings.number,
        blank=blank,
    )


def standings_table(
    standings: Standings, sittings: Sittings, blank: Mask, as_of: date | None, since: date | None
) -> pd.DataFrame:
    """Where each student stands on each started skill, on their class's day or `as_of` another.

    It has the columns of `Tracker.standing`, for every student, and the rest of `marks_table`.

    The band goes by `latest_right` out of `latest_of`. Where it is `by_marks`, those and the totals
    count marks. That is so in a mark book, in a log too small to check a model on, and wherever
    the student has part marks. A model cannot see those, so its figures are then missing.

    `attempted` always counts answers, and a student is `stalled` if their last five earned nothing.
    `chance_then` is the chance with no time away. `last_answered` is the day of their last answer
    on the skill, `idle_days` ago and `answers_since` answers ago, and `last_seen` that on any
    skill. They are `away` if they missed the latest quiz, or the days before the `class_day`.
    """
    log, (last, latest) = standings.log, standings.ends
    moments = np.full(len(log), np.nan) if log.moments is None else log.moments
    student, class_moment = log.student[last], class_moments(log)[log.student[last]]
    seen = pd.Series(moments).groupby(log.student).max().to_numpy()[student]
    moment = np.fmax(np.fmax(class_moment, seen), start_of(as_of) if as_of else np.nan)
    table = standings.table(last, latest, moment)
    marks = marks_table(log, last, sittings, blank, since)
    part_marks = marks.pop("part_marks")
    by_marks = part_marks | log.audit.has_mark_book | (not can_be_checked(log))
    table["attempted"] = table["answers"]
    table["latest_of"] = table["answers"].clip(upper=LATEST)
    counts = {"right": "all_right", "answers": "all_of"}
    counts |= {"latest_right": "sitting_right", "latest_of": "sitting_of"}
    for name, of_marks in counts.items():
        values = marks.pop(of_marks).where(by_marks, table[name])
        table[name] = values if (values % 1).any() else values.astype(int)
    table["chance_then"] = standings.chance(last, latest)
    table.loc[part_marks, ["chance", "chance_then", "mastery"]] = np.nan
    if since:
        away = ~(seen >= start_of(since))
    elif sittings.shared:
        away = sittings.missed_the_latest(log)[student]
    else:
        away = class_moment // DAY - seen // DAY >= AWAY_DAYS
    days = {"last_answered": moments[last], "last_seen": seen, "class_day": class_moment}
    return table.join(marks).assign(
        **{name: pd.to_datetime(own // DAY, unit="D") for name, own in days.items()},
        group=log.answers["class"].array[latest] if log.has("class") else "",
        by_marks=by_marks,
        away=away,
        stalled=_stalled(standings.answers.log)[student],
        idle_days=moment // DAY - moments[last] // DAY,
        answers_since=standings.answer[latest] - standings.answer[last],
    )


def _stalled(log: Log) -> Mask:
    starts, running = log.student_starts, np.append(0, np.cumsum(log.marks[0] > 0))
    first = np.maximum(starts[1:] - LATEST, 0)
    return np.asarray((np.diff(starts) >= LATEST) & (running[starts[1:]] == running[first]))
