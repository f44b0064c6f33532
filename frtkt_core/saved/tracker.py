"""Saving and loading the state of a tracker's students. Its model is saved separately."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from frtkt_core.errors import require
from frtkt_core.models.fitting.fit_model import fingerprint
from frtkt_core.models.serving.live import Turn
from frtkt_core.models.serving.model import Model
from frtkt_core.models.serving.tracker import Tracker
from frtkt_core.models.serving.tracker_state import CHANGING, SINGLES, Student
from frtkt_core.reading.formats.sources import Source
from frtkt_core.saved.envelope import as_plain, enveloped, opened, validated, write


@dataclass(frozen=True)
class _State:
    """What a tracker's file holds. `model` is the model's fingerprint.

    Ratings have no limits to check, so damage is found by the checksum.
    """

    model: str
    students: dict[str, Student]
    checksum: str


def save_tracker(tracker: Tracker, path: str | Path | IO[Any]) -> None:
    """Write where each student stands as JSON, for `load_tracker` to resume from.

    The file names the students. It does not hold the model, which `save_model` saves.

    Args:
        path: A path, which is written whole or not at all, or an open text or binary file.
    """
    state = _State(tracker.model.fingerprint, tracker.students, "")
    with CHANGING:
        plain = as_plain(state)
    write(enveloped("tracker", {**plain, "checksum": _sum(plain["students"])}), path)


def load_tracker(source: Source | IO[Any], model: Model) -> Tracker:
    """Resume a tracker from a file that `save_tracker` wrote.

    Args:
        source: A path, an open text or binary file, or an `Upload`.
        model: The model that the tracker had when it was saved.

    Raises:
        InputError: The file is unreadable, damaged, from a newer frtkt, or of another model.
    """
    name, version, plain = opened(source, "tracker")
    tracker = Tracker(model)
    state: _State = validated(name, _State, plain)
    require(
        state.checksum == _sum(plain["students"]),
        f"{name} is damaged: it is not as it was saved. Use a backup, or Tracker.replay(log).",
    )
    require(
        state.model == model.fingerprint,
        f"{name} was made with another model. Give that one, or start again with "
        "Tracker.replay(log).",
    )
    tracker.students = state.students
    for student in state.students.values() if version == 1 else ():
        _migrate_1(student)
    return tracker


def _migrate_1(student: Student) -> None:
    """Fill in a student's standing, which format 1 kept only in the models' own memories."""
    student.memories[SINGLES] = dict(student.memories.get("kt", {}))
    for skill, record in student.skills.items():
        on_skill = Turn.of(skill, None, {}, None).on_skill
        _, record.rating = student.memories.get("ratings", {}).get(on_skill, (0, 0.0))
        record.in_a_row = [*record.latest[::-1], 0].index(0)
        student.answers += record.answers


def _sum(students: object) -> str:
    return fingerprint(json.dumps(students, sort_keys=True))
