"""Faults in a user's input. Each message names the cause and the remedy."""

import re
from collections.abc import Iterable, Mapping
from typing import Any


class InputError(ValueError):
    """Something that the user can put right."""


class Question(InputError):
    """The input has more than one reading, and only the user knows which is meant.

    `choices` maps the label of each answer to the reading options that it sets.
    """

    def __init__(self, text: str, flag: str, choices: Mapping[str, Mapping[str, Any]]) -> None:
        super().__init__(f"{text} Answer with {flag}.")
        self.text = text
        self.choices = choices


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)


def quoted(values: Iterable[object], most: int = 8) -> str:
    """Users' values as a message shows them: quoted, and cut short if long or many."""
    texts = [str(value).replace('"', "”") for value in values]
    shown = ", ".join(f'"{text[:60]}{"..." * (len(text) > 60)}"' for text in texts[:most])
    return shown + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def unquoted(message: str) -> str:
    """The message without the values that it quotes, any of which could be a student's name."""
    return re.sub('"[^"]*"', "(hidden)", message)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
