"""A quiz: one mark book of a log, as its teacher sees it on the Data page."""

from dataclasses import dataclass
from typing import NamedTuple


class Child(NamedTuple):
    """A row of a mark book, with or without marks.

    `student` is the log's name for them, which may be spelt otherwise or have a class after it.
    They are `absent` if the sheet says so.
    """

    name: str
    group: str
    absent: bool
    student: str = ""


@dataclass(frozen=True)
class Quiz:
    """A file or sheet of marks.

    Attributes:
        files: The names of the tables that were given for it. The last has replaced the others,
            and the first is what options call it.
        stem: The skill of its questions that have no topic.
        group: Its class, if all of its children are in one.
        date: The day that the user gave it, as YYYY-MM-DD.
        blanks_count: Whether an empty cell may count against a child on the Class page.
    """

    name: str
    files: tuple[str, ...]
    stem: str
    group: str = ""
    date: str = ""
    blanks_count: bool = True
    roll: tuple[Child, ...] = ()

    @property
    def file(self) -> str:
        """The table that is in use."""
        return self.files[-1]
