"""Finding a name among known ones, as the reader would have matched the two."""

import re
from collections.abc import Container, Iterable

from frtkt_core.logs.cells.names import JOINT, loosely, skill_parts

_WHOLE = re.compile(r"(?<=\d)\.0\Z")


def key_of(name: str) -> str:
    """The same whatever the case and spacing, for 7 and 7.0, and for joint skills in any order."""
    parts = skill_parts(loosely(name).replace(JOINT, "~~")) or [name]
    return JOINT.join(sorted(_WHOLE.sub("", part) for part in parts))


class KnownNames:
    """Two that differ only in spelling were kept apart on purpose, and match no other name."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = set(names)
        self._by_key: dict[str, str | None] = {}
        for name in self._exact:
            key = key_of(name)
            self._by_key[key] = None if key in self._by_key else name

    def spelling(self, name: str, taken: Container[str] = ()) -> str | None:
        """The known name that this one stands for, unless that is another of its log's names."""
        if name in self._exact:
            return name
        known = self._by_key.get(key_of(name))
        return None if known is None or known in taken else known
