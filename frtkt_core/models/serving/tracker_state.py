"""What a `Tracker` remembers of each student."""

from dataclasses import dataclass, field
from threading import Lock
from typing import NamedTuple

from frtkt_core.models.serving.live import Answer, LastMet, Memory

SINGLES = "single skills"
"""The memory of knowledge tracing that a student's standing comes from."""

REMEMBERED = 100
"""The results kept on a skill, from which a rule with a tutor's own parameters traces mastery."""

CHANGING = Lock()
"""Held while students change or are saved, so that no file has half of an answer.

All trackers share it, as one that held a lock could not be copied or pickled.
"""


@dataclass
class Record:
    """A summary of one student's answers on a single skill.

    Attributes:
        name: The skill's name, as it was first given.
        latest: Their latest results, up to `REMEMBERED`.
        rating: The student's skill rating.
        in_a_row: The length of their current run of right answers.
        number: The `Last.number` of their last answer on the skill.
        moment: The `Last.moment` of that answer.
    """

    name: str
    answers: int = 0
    right: int = 0
    latest: list[int] = field(default_factory=list)
    rating: float = 0.0
    in_a_row: int = 0
    number: int = 0
    moment: float | None = None


class Last(NamedTuple):
    """A student's last answer on a skill or a problem. Their answers are counted from 1."""

    number: int
    correct: int
    moment: float | None


@dataclass
class Student:
    """All that a tracker keeps of one student.

    It grows with their skills and problems, not with their answers.
    """

    skills: dict[str, Record] = field(default_factory=dict)
    previous: dict[str, Answer] = field(default_factory=dict)
    memories: dict[str, Memory] = field(default_factory=dict)
    answers: int = 0
    last: dict[str, Last] = field(default_factory=dict)

    def met(self, key: str | None) -> LastMet | None:
        last = self.last.get(key or "")
        return last and LastMet(self.answers - last.number, last.correct)
