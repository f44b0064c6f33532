"""Faults in a user's input. The core states the cause, and each front end words the remedy."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["scores", "settings", "model", "project"]
Choice = Mapping[str, Any]
"""The options that one answer to a question sets."""


class InputError(ValueError):
    """A fault in the input or the settings, which the user can put right.

    Attributes:
        proposal: How a log was being read, as far as that had been worked out, or None.
        side_table_helps: Whether joining a side table could put it right.
    """

    proposal: Any = None
    side_table_helps = False


class NeedsSideTable(InputError):
    """A log that lacks something which a side table can give, such as its answer key."""

    side_table_helps = True


class NeedsSetting(InputError):
    """A fault in some scores, which one of these `settings` of `ScoreSettings` can put right."""

    def __init__(self, message: str, *settings: str) -> None:
        super().__init__(message)
        self.settings = settings


@dataclass(frozen=True)
class Doubt:
    """One question about the input that only the user can answer.

    Attributes:
        choices: The options that each answer sets, by the answer's label.
        likely: The label of the likely answer, if there is one.
        samples: A few cells for a label, or under "" for the doubt as a whole.
        part: Which settings the answer changes.
        belongs: The kind of file that this may really be.
        guess: An answer that only the look of the cells supports. It is not offered as likely, and
            serves only to find further questions.
    """

    topic: str
    text: str
    choices: Mapping[str, Choice]
    likely: str | None = None
    samples: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    part: Literal["reading", "scores"] = "reading"
    belongs: Kind | None = None
    guess: str | None = None
    side_table_helps: bool = False

    def cells(self, label: str | None) -> tuple[str, ...]:
        return self.samples.get(label or self.guess or "", self.samples.get("", ()))

    def worded(self, spell: Callable[[Choice], str]) -> str:
        """The question and its first few answers, as `spell` writes them."""
        labels = sorted(self.choices, key=lambda label: label != (self.likely or self.guess))
        alike = [label for label in labels if label in self.samples] or labels
        unspelt = alike[3:] if len(alike) > 4 else []
        labels = [label for label in labels if label not in unspelt]
        answers = list(dict.fromkeys(spell(self.choices[label]) for label in labels))
        if self.likely and len(answers) > 1:
            cells = self.samples.get(self.likely)
            answers[0] += f" (likely: it holds {quoted(cells)})" if cells else " (likely)"
        if unspelt:
            answers.append(f"likewise {quoted(unspelt, 12)}")
        cells = self.samples.get("")
        shown = f" Some cells: {quoted(cells)}." if cells else ""
        return f"{self.text}{shown} Answer with {' or '.join(answers)}."


class Question(InputError):
    """Raised when the input can be read in more than one way, and the user must choose.

    Attributes:
        doubts: Everything that there is to ask.
        text: The first doubt's question.
        choices: The options that each answer to the first doubt sets, by the answer's label.
        likely: The options of the likely answer, for each doubt that has one.
    """

    def __init__(self, *doubts: Doubt) -> None:
        super().__init__(*doubts)
        self.doubts = doubts
        self.text, self.choices = doubts[0].text, doubts[0].choices
        self.likely = [each.choices[each.likely] for each in doubts if each.likely]
        self.side_table_helps = any(each.side_table_helps for each in doubts)

    def __str__(self) -> str:
        return "\n".join(each.worded(_as_arguments) for each in self.doubts)


class Misplaced(InputError):
    """A file that frtkt can use, given where it does not belong."""

    def __init__(self, cause: str, kind: Kind) -> None:
        super().__init__(cause, kind)
        self.cause, self.kind = cause, kind

    def __str__(self) -> str:
        taker = {
            "scores": "predict_scores",
            "settings": "saved.load_setup",
            "model": "load_model",
            "project": "workspace.project.open_project",
        }
        return f"{self.cause} Give it to {taker[self.kind]}."


def _as_arguments(choice: Choice) -> str:
    return ", ".join(f"{name}={value!r}".replace("'", '"') for name, value in choice.items())


def require(condition: object, message: str) -> None:
    """Raise an `InputError` with this message unless the condition holds."""
    if not condition:
        raise InputError(message)


def listed(items: Any) -> tuple[Any, ...]:
    """The items as a tuple. A bare string or number is one item."""
    many = isinstance(items, Iterable) and not isinstance(items, str)
    return tuple(items) if many else (items,)


def quoted(values: Iterable[object], most: int = 8) -> str:
    """Users' values as a message shows them: quoted, and cut short if long or many."""
    texts = [str(value).replace('"', "”") for value in values]
    shown = ", ".join(f'"{text[:60]}{"..." if text[60:] else ""}"' for text in texts[:most])
    return shown + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def unquoted(message: str) -> str:
    """The message without the values that it quotes, any of which could be a student's name."""
    return re.sub('"[^"]*"', "(hidden)", message)


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in "1 skill" or "1,200 answers"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
