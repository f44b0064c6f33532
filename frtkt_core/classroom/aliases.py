"""Stand-ins for students' names, for a screen or a file that others will see."""

import hashlib
import secrets
from collections.abc import Iterable

import pandas as pd


class Aliases:
    """Numbers are dealt by a secret hash, so a class list does not give them away."""

    def __init__(self, students: Iterable[str]) -> None:
        key = secrets.token_bytes(16)
        order = sorted(students, key=lambda name: hashlib.blake2b(name.encode(), key=key).digest())
        width = len(str(len(order)))
        self._aliases = {name: f"Student {i:0{width}}" for i, name in enumerate(order, 1)}

    @property
    def size(self) -> int:
        """About how many bytes it takes."""
        return 250 * len(self._aliases)

    def name(self, student: str) -> str:
        return self._aliases.get(student, "Another student")

    def table(self, frame: pd.DataFrame) -> pd.DataFrame:
        """If the rows were in order of name, which would give them away, they are sorted anew."""
        if "student" not in frame:
            return frame
        students = frame["student"].astype("category")
        hidden = frame.assign(student=students.map(self.name).astype("str"))
        if students.is_monotonic_increasing:
            return hidden.sort_values("student", kind="stable", ignore_index=True)
        return hidden
