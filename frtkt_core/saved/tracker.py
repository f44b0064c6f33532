"""A tracker's students as a file, apart from its model."""

import json
from dataclasses import dataclass
from pathlib import Path

from frtkt_core.errors import require
from frtkt_core.files import write_files
from frtkt_core.logs.formats.sources import Source
from frtkt_core.models.fitting import fingerprint
from frtkt_core.models.model import Model
from frtkt_core.models.tracker import Student, Tracker
from frtkt_core.saved.envelope import as_plain, enveloped, opened, validated


@dataclass(frozen=True)
class _State:
    """`model` is its fingerprint. Ratings have no limits to check, so there is a checksum."""

    model: str
    students: dict[str, Student]
    checksum: str


def save_tracker(tracker: Tracker, path: str | Path) -> None:
    """Write where each student stands, whole or not at all. The file names them."""
    plain = as_plain(_State(tracker.model.fingerprint, tracker.students, ""))
    write_files({Path(path): enveloped("tracker", {**plain, "checksum": _sum(plain["students"])})})


def load_tracker(source: Source, model: Model) -> Tracker:
    """Resume from `save_tracker`, with the model that the tracker had."""
    name, _, plain = opened(source, "tracker")
    tracker = Tracker(model)
    state: _State = validated(name, _State, plain)
    require(
        state.checksum == _sum(plain["students"]),
        f"{name} is damaged: it is not as it was saved. Use a backup, or replay the answers.",
    )
    require(
        state.model == model.fingerprint,
        f"{name} was made with another model. Give that one, or replay the answers through this.",
    )
    tracker.students = state.students
    return tracker


def _sum(students: object) -> str:
    return fingerprint(json.dumps(students, sort_keys=True))
