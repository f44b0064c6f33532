"""All of a user's work, as one value. A change gives a new one, so a failure leaves nothing."""

from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple, Self

from frtkt_core.logs import ReadOptions, Upload
from frtkt_core.logs.formats.opening import AnySource
from frtkt_core.logs.formats.sources import Source
from frtkt_core.models.model import Model
from frtkt_core.models.settings import Settings
from frtkt_core.proficiency import ScoreSettings
from frtkt_core.saved import Setup, load_model
from frtkt_core.workspace.files import DEMO_SCORES, Files, demo

MODEL_GROWTH = 4
"""About how many times its file's size a model takes in memory."""


class SavedModel(NamedTuple):
    file: Upload
    model: Model


class Replaced(NamedTuple):
    """What was closed by opening other files, under a `name` that shows no student's."""

    name: str
    work: "Work"


@dataclass(frozen=True, eq=False)
class Work:
    """The default is the demo. `setup.reading` is always that of `files`.

    `waiting` are loaded settings whose reading and scores are for files that are yet to come.
    `first_seen` has the settings and the files of the first result that was seen of this log.
    """

    files: Files = field(default_factory=Files)
    setup: Setup = field(default_factory=lambda: Setup(scores=DEMO_SCORES))
    scores: Source | None = None
    model: SavedModel | None = None
    waiting: Setup | None = None
    first_seen: tuple[Settings, Files] | None = None
    replaced: Replaced | None = None

    @property
    def is_demo(self) -> bool:
        return not self.files.sources

    @property
    def scores_in_use(self) -> AnySource | None:
        return demo().scores() if self._has_demo_scores else self.scores

    @property
    def next_options(self) -> ReadOptions:
        """How the next log will be read."""
        return self.waiting.reading if self.waiting else ReadOptions()

    def get(self, path: str) -> Any:
        """A setting, by a path such as `study.bkt.max_slip`."""
        return reduce(getattr, path.split("."), self.setup)

    def with_setting(self, path: str, value: Any) -> Self:
        parent, _, name = path.rpartition(".")
        if parent:
            return self.with_setting(parent, replace(self.get(parent), **{name: value}))
        return replace(self, setup=replace(self.setup, **{name: value}))

    def with_files(self, files: Files, name: str = "") -> "Work":
        """The same log, read another way or with more files; or another, in place of `name`."""
        setup = replace(self.setup, reading=files.options)
        if files.test or self.files.test:
            setup = replace(setup, test_log=())
        if not files.sources:  # closing a log forgets it
            return Work(files, replace(setup, scores=DEMO_SCORES, test_log=()), model=self.model)
        if not self.is_demo and self.files.sources[0] in files.sources:
            return replace(self, files=files, setup=setup)
        scores = self.scores if self.is_demo else None  # those of another log's students go with it
        setup = replace(setup, scores=self._own_score_settings)
        return self.followed_by(Work(files, setup, scores, self.model), name)

    def followed_by(self, other: "Work", name: str) -> "Work":
        """The other, with a way back to this one. There is one step of it."""
        return replace(
            other, replaced=None if self.is_demo else Replaced(name, replace(self, replaced=None))
        )

    def with_setup(self, setup: Setup) -> Self:
        """Loaded settings. `files` must then be read again, if their options have changed."""
        if not self.is_demo:
            same = setup.reading == self.files.options
            files = self.files if same else replace(self.files, options=setup.reading)
            return replace(self, files=files, setup=setup, waiting=None)
        scores = DEMO_SCORES if self._has_demo_scores else setup.scores
        return replace(
            self, setup=replace(setup, reading=self.files.options, scores=scores), waiting=setup
        )

    def without_waiting(self) -> Self:
        return replace(self, waiting=None)

    def with_scores(self, scores: Source | None) -> Self:
        """With None, the demo has its own again."""
        settings = DEMO_SCORES if scores is None and self.is_demo else self._own_score_settings
        return replace(self, scores=scores).with_setting("scores", settings)

    def with_model(self, file: Upload | None) -> Self:
        return replace(self, model=SavedModel(file, load_model(file)) if file else None)

    def having_seen(self, settings: Settings) -> Self:
        return self if self.first_seen else replace(self, first_seen=(settings, self.files))

    def judged(self, settings: Settings, *ignoring: str) -> Settings:
        """These settings, marked if they or the reading differ from the first result's."""
        if self.first_seen is None:
            return settings
        first, files = self.first_seen
        same = {name: getattr(first, name) for name in ("models", "by", "after_looking", *ignoring)}
        changed = replace(settings, **same) != first or _reading(files) != _reading(self.files)
        return replace(settings, after_looking=changed or self.setup.study.after_looking)

    @property
    def size(self) -> int:
        """The bytes that it holds in memory."""
        uploads: dict[int, int] = {}
        work = [self, *([self.replaced.work] if self.replaced else [])]
        for each in work:
            for files in (each.files, *(each.first_seen[1:] if each.first_seen else ())):
                given = (*files.sources, *files.test, *files.joined, each.scores)
                uploads |= {id(file): len(file.data) for file in given if isinstance(file, Upload)}
            if each.model:
                uploads[id(each.model)] = MODEL_GROWTH * len(each.model.file.data)
        return sum(uploads.values())

    @property
    def _has_demo_scores(self) -> bool:
        return self.is_demo and self.scores is None

    @property
    def _own_score_settings(self) -> ScoreSettings:
        if not self._has_demo_scores:
            return self.setup.scores
        return (
            self.waiting.scores
            if self.waiting and self.waiting.scores != DEMO_SCORES
            else ScoreSettings()
        )


def _reading(files: Files) -> object:
    """All that can change a result. A column that is only kept cannot."""
    return replace(files.options, keep=()), files.sources, files.test
