"""A user's files, and the logs that they give."""

from dataclasses import dataclass, field, replace
from itertools import count
from typing import Self

from frtkt_core.caching import Memo
from frtkt_core.errors import Choice
from frtkt_core.logs import Log, ReadOptions
from frtkt_core.logs.formats.sources import Source
from frtkt_core.logs.read import read_logs
from frtkt_core.proficiency import ScoreSettings
from frtkt_core.progress import Progress, silent
from frtkt_core.simulate import Simulated, simulate_log
from frtkt_core.study import Study

DEMO_SCORES = ScoreSettings(
    test="grade8",
    later="grade10",
    items=("item_*",),
    similar=("autumn_test", "winter_test"),
    strands=("strand_*",),
    maximum=40,
)
_shared = Memo(2)


def demo() -> Simulated:
    return _shared.get("demo", simulate_log)


@dataclass(frozen=True, eq=False)
class Files:
    """A log's files, any test log's and side tables, and how to read them. None is the demo.

    Paths come only from the command line. A visitor can give only uploads.
    `number` tells apart the widgets that belong to each reading.
    """

    sources: tuple[Source, ...] = ()
    test: tuple[Source, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    joined: tuple[Source, ...] = ()
    number: int = field(default_factory=count().__next__, init=False)

    def answered(self, *choices: Choice) -> Self:
        return replace(self, options=self.options.answered(*choices))

    def read(self, progress: Progress = silent) -> "Data":
        """With no sources, the demo."""
        if not self.sources:
            return Data(self, _shared.get("study", lambda: Study(demo().log)))
        groups = [self.sources, self.test] if self.test else [self.sources]
        log, *test = read_logs(groups, self.options, progress, join=self.joined)
        return Data(self, Study(log, next(iter(test), None)))


@dataclass(frozen=True, eq=False)
class Data:
    """What files gave. Visitors share the demo's `study`, and so what has been fitted to it."""

    files: Files
    study: Study

    @property
    def log(self) -> Log:
        return self.study.log

    @property
    def test(self) -> Log | None:
        return self.study.test


def name_of(log: Log, hide_names: bool) -> str:
    audit = log.audit.anonymous() if hide_names else log.audit
    first, *others = [each.name for each in audit.inputs] or ["Built-in demo"]
    return f"{first} and {len(others):,} more" if others else first
