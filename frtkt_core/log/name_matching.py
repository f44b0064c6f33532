"""Matching a name to known ones despite differences of spelling, by the reader's rules."""

import re
from collections.abc import Container, Iterable

import pandas as pd

from frtkt_core.log.names import JOINT, loosely, renamed, skill_parts

_WHOLE = re.compile(r"(?<=\d)\.0\Z")


def key_of(name: str) -> str:
    """A key that all spellings of a name share.

    It is the same whatever the case and spacing, for 7 and 7.0, and for joint skills in any order.
    """
    parts = skill_parts(loosely(name).replace(JOINT, "~~")) or [name]
    return JOINT.join(sorted(_WHOLE.sub("", part) for part in parts))


def rarer_spellings(counts: pd.Series) -> dict[str, str]:
    """Map each name that differs only in case or spacing from a commoner one to that one."""
    commonest: dict[str, str] = {}
    by_count = sorted(zip((-counts).tolist(), counts.index.tolist(), strict=True))
    usual = {name: commonest.setdefault(loosely(name), name) for _, name in by_count}
    return {name: other for name, other in usual.items() if name != other}


def spelt_alike(values: pd.Categorical) -> pd.Categorical:
    """The values, each in its commonest spelling, so that Control and control become one."""
    usual = rarer_spellings(values.value_counts())
    return renamed(values, lambda name: usual.get(name, name)) if usual else values


class KnownNames:
    """A set of names in which another spelling of one can be looked up.

    Two that differ only in spelling were kept apart on purpose, so each matches only itself.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = set(names)
        self._by_key: dict[str, str | None] = {}
        for name in self._exact:
            key = key_of(name)
            self._by_key[key] = None if key in self._by_key else name

    def spelling(self, name: str, taken: Container[str] = ()) -> str | None:
        """The known name that this one stands for, or None.

        `taken` holds the other names of its log. It is never matched to one of those.
        """
        if name in self._exact:
            return name
        known = self._by_key.get(key_of(name))
        return None if known is None or known in taken else known
