"""Faults in a user's input. Each message names the cause and the remedy."""

from collections.abc import Iterable, Mapping
from typing import Any


class InputError(ValueError):
    """Something that the user can put right. `students` are the ids that the message quotes."""

    def __init__(self, message: str, students: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.students = tuple(students)


class Question(InputError):
    """The input has more than one reading, and only the user knows which is meant.

    `choices` maps the label of each answer to the reading options that it sets.
    """

    def __init__(
        self,
        text: str,
        flag: str,
        choices: Mapping[str, Mapping[str, Any]],
        students: Iterable[str] = (),
    ) -> None:
        super().__init__(f"{text} Answer with {flag}.", students)
        self.text = text
        self.choices = choices


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)


def quoted(values: Iterable[object], most: int = 8) -> str:
    """Users' values as a message shows them: quoted, and cut short if long or many."""
    texts = [str(value) for value in values]
    shown = ", ".join(f'"{text[:60]}{"..." * (len(text) > 60)}"' for text in texts[:most])
    return shown + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
