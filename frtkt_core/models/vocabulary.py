"""A model's own names for the skills, problems and classes that it is asked about."""

from collections.abc import Iterable, Mapping
from functools import partial

from frtkt_core.logs import Log
from frtkt_core.logs.cells.names import renamed
from frtkt_core.logs.spelling import KnownNames, key_of


class Vocabulary:
    """`names` are by column. They match as the reader matches them, unless they must be `exact`."""

    def __init__(self, names: Mapping[str, Iterable[str]], exact: bool) -> None:
        self._known = {} if exact else {column: KnownNames(each) for column, each in names.items()}

    def respelled(self, log: Log) -> Log:
        """The same answers in the same order, under the model's names."""
        changed = {}
        for column in self._known.keys() & set(() if log.audit.match_case else log.answers):
            given = log.answers[column].array
            spelling = partial(self._known[column].spelling, taken=set(given.categories.tolist()))
            new = {name: spelling(name) or name for name in given.categories.tolist()}
            if any(name != own for name, own in new.items()):
                changed[column] = renamed(given, new.get)
        if not changed:
            return log
        return Log.of(log.answers.assign(**changed), log.audit, log.simulated, log.origins)

    def spelling(self, column: str, name: str) -> str:
        """The model's name for this one or, if it has none, one that all its spellings share."""
        if column not in self._known:
            return name
        return self._known[column].spelling(name) or f" {key_of(name)}"  # no name starts so
