"""The model that a class's bands rest on: a saved one if it suits the log, or else its own fit."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Self

import numpy as np

from frtkt_core.arrays import Ints
from frtkt_core.bkt.constraints import unknown_skills
from frtkt_core.classroom.days import until
from frtkt_core.classroom.room import suits
from frtkt_core.classroom.track_record import TrackRecord
from frtkt_core.errors import counted, quoted
from frtkt_core.log import Log
from frtkt_core.models.fitting.fit_model import fit_on
from frtkt_core.models.serving.model import Model
from frtkt_core.models.settings import Settings
from frtkt_core.progress import Progress, silent
from frtkt_core.study import Study

ANSWERS_TO_HOLD_OUT, STUDENTS_TO_HOLD_OUT = 100_000, 500


@dataclass(frozen=True, eq=False)
class ClassModel:
    """The model that a class's bands rest on, with what is needed to check it.

    Attributes:
        study: The answers up to the day that the class is shown as of.
        saved: Whether `model` is the saved one.
        note: What became of any saved model, in words.
        held_out: In a large log, the students left out of the fit so as to check this very model.
    """

    study: Study
    settings: Settings
    model: Model
    saved: bool
    note: str
    held_out: Ints | None = None

    @classmethod
    def of(
        cls,
        study: Study,
        settings: Settings,
        saved: Model | None,
        as_of: date | None = None,
        progress: Progress = silent,
    ) -> Self:
        settings, note = replace(settings, models=(), forward=None), ""
        log = until(study.log, as_of)
        study.split(settings)  # refuses a value for a skill that the log lacks even now
        if unmet := unknown_skills(settings.bkt, log):
            settings = replace(settings, bkt=settings.bkt.without(unmet))
        study = study if log is study.log and study.test is None else Study(log)
        if saved:
            used = suits(saved, study.log)
            note = coverage(saved, study.log, used)
            if used:
                return cls(study, settings, saved, True, note)
        # The ratings with time would take as long again, and no band rests on them.
        names = ("frt", "kt", "ratings")
        split = study.split(settings)
        if len(split.log) < ANSWERS_TO_HOLD_OUT or len(split.log.students) < STUDENTS_TO_HOLD_OUT:
            return cls(study, settings, fit_on(split.whole, settings, progress, names), False, note)
        fold = split.folds[0]
        own = fit_on(fold, settings, progress, names)
        return cls(study, settings, own, False, note, np.flatnonzero(fold.held_out))

    def track_record(self, progress: Progress = silent) -> TrackRecord:
        if self.saved:
            return TrackRecord.of(self.model, self.study.log)
        if self.held_out is not None:
            return TrackRecord.of(self.model, self.study.split(self.settings).log, self.held_out)
        return TrackRecord.by_folds(self.study, self.settings, progress)


def coverage(model: Model, log: Log, used: bool = True) -> str:
    """How much of a log a saved model knows, in words."""
    unseen, skills = model.unseen_skills(log), len(log.skills)
    said = ["It was fitted to simulated data."] if model.simulated else []
    known = skills - len(unseen)
    said.append(f"The model knows {known:,} of the log's {counted(skills, 'skill')}.")
    if not used:
        said.append("That is too few, so the class's bands come from a fit to this log instead.")
        return " ".join(said)
    if unseen:
        said.append(f"These get its pooled parameters: {quoted(unseen, 4)}.")
    if missing := quoted(model.missing_columns(log)):
        said.append(f"It was fitted with {missing}, which the log lacks, so it predicts less well.")
    return " ".join(said)
