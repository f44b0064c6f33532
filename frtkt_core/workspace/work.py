"""All of a user's files and settings, as one immutable value, `Work`.

A change gives a new value, so one that fails leaves the work as it was. It takes the logs that
the files give, and keeps no setting that those cannot support.

Each setting is kept with what it belongs to: the log, the scores file, or the user. So one that
names a column, a skill or a file goes when that file goes.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any, NamedTuple, Self

from frtkt_core.caching import cached
from frtkt_core.classroom import ClassSettings
from frtkt_core.errors import InputError, require
from frtkt_core.models.serving.model import Model
from frtkt_core.models.settings import Settings
from frtkt_core.proficiency import ScoreSettings
from frtkt_core.reading import ReadOptions, Upload
from frtkt_core.reading.formats.opening import AnySource
from frtkt_core.reading.formats.sources import Source
from frtkt_core.saved import Setup, load_model
from frtkt_core.study import Comparison
from frtkt_core.study.side_by_side import LogResult, once_each
from frtkt_core.tutor import TutorSettings
from frtkt_core.workspace.files import Files, LoadedLogs, demo
from frtkt_core.workspace.log_settings import LogSettings, require_supported, supported_part
from frtkt_core.workspace.project import Project
from frtkt_core.workspace.scores_file import DEMO_SCORES, ScoresFile
from frtkt_core.workspace.trials import Trial, changed_since_first, with_trial

MODEL_GROWTH = 4
"""About how many times its file's size a model takes in memory."""
MOST_STEPS, RESET = 20, "Reset the settings"
UNDO_BYTES = 500_000_000
"""The most that is held for Undo alone. The latest step is kept whatever its size."""


@dataclass(frozen=True, eq=False)
class OpenLog:
    """A log's files and all that belongs to them. The default is the demo.

    `test_log` names the one that loaded settings were used with, until a test log is given.
    `identity` stays the same when files are added, removed or read another way.
    """

    files: Files = field(default_factory=Files)
    settings: LogSettings = field(default_factory=LogSettings)
    test_log: tuple[str, ...] = ()
    tried: tuple[Trial, ...] = ()
    identity: object = field(default_factory=object)


@dataclass(frozen=True)
class Preferences:
    """The settings that are the user's own, and hold for any log.

    `study` leaves out the part that `LogSettings` holds.
    """

    study: Settings = field(default_factory=Settings)
    classroom: ClassSettings = field(default_factory=ClassSettings)
    margin: float = ScoreSettings.margin
    tutor: TutorSettings = field(default_factory=TutorSettings)


class SavedModel(NamedTuple):
    """A model that the user loaded, with the file that it came from."""

    file: Upload
    model: Model


class UndoStep(NamedTuple):
    """A change that can be undone, with the work before and after it. `what` names no student."""

    what: str
    before: "Work"
    after: "Work"


@dataclass(frozen=True, eq=False)
class Work:
    """A user's log, scores, saved model and settings, with the steps that can be undone.

    The default is the demo.

    Attributes:
        waiting: Loaded settings for a log that is yet to come.
        kept: The results that the user has kept, of any logs, to set side by side.
        steps: The changes that can be undone, the latest last.
        cleared: The settings that were dropped, in words, until they are shown.
    """

    log: OpenLog = field(default_factory=OpenLog)
    scores: ScoresFile = field(default_factory=lambda: ScoresFile(None, DEMO_SCORES))
    model: SavedModel | None = None
    preferences: Preferences = field(default_factory=Preferences)
    waiting: Setup | None = None
    kept: tuple[LogResult, ...] = ()
    steps: tuple[UndoStep, ...] = ()
    cleared: tuple[str, ...] = ()

    @property
    def files(self) -> Files:
        return self.log.files

    @property
    def is_demo(self) -> bool:
        return not self.files.sources

    @property
    def scores_in_use(self) -> AnySource | None:
        return demo().scores() if self._has_demo_scores else self.scores.source

    @property
    def next_options(self) -> ReadOptions:
        """How the next log will be read."""
        return self.waiting.reading if self.waiting else ReadOptions()

    @cached
    def setup(self) -> Setup:
        """Every setting that is in force, from wherever it is kept."""
        own, log = self.preferences, self.log
        scores = replace(self.scores.settings, margin=own.margin)
        study = log.settings.within(own.study)
        return Setup(log.files.options, study, scores, own.classroom, log.test_log, own.tutor)

    def get(self, path: str) -> Any:
        """A setting, by a path such as `study.bkt.max_slip`."""
        return attrgetter(path)(self.setup)

    # Settings

    def with_setting(self, data: LoadedLogs, path: str, value: Any) -> Self:
        """The work with the setting at `path` changed. Refuses one that the log cannot support."""
        setup = _changed(self.setup, path, value)
        if _demands(setup.study) != _demands(self.setup.study):
            require_supported(data.study, setup.study)
        if setup.tutor.parameters and setup.tutor.parameters is not self.setup.tutor.parameters:
            setup.tutor.parameters.matched(data.log.single_skills)
        work = self._holding(setup)
        return work._supported(data) if setup.scores != self.setup.scores else work

    def with_default_settings(self) -> Self:
        """The work with the comparison's settings reset, except for the further models."""
        study = Settings(models=self.setup.study.models)
        return self._holding(replace(self.setup, study=study, test_log=()))

    def reset(self) -> "Work":
        """`with_default_settings`, as a step that can be undone."""
        return self._step(RESET, self.with_default_settings())

    def awaiting(self, setup: Setup | None) -> Self:
        """The work with these settings waiting for the next log, or with none waiting."""
        return replace(self, waiting=setup)

    def with_setup(self, data: LoadedLogs, setup: Setup) -> "Work":
        """The work with loaded settings. `data` is what the files give when read by them.

        On the demo the settings also wait for the user's own log.
        """
        if not self.is_demo:
            work = self._with_files(data.files)._holding(setup).awaiting(None)
            return self._step("Loaded settings", work._supported(data))
        scores = DEMO_SCORES if self._has_demo_scores else setup.scores
        work = self._holding(replace(setup, scores=scores))._supported(data)
        return replace(work, waiting=setup, cleared=())

    # Files. Each of these changes can be undone.

    def with_log(self, data: LoadedLogs, what: str = "Opened a log") -> "Work":
        """The work with another log, or with the demo.

        The old log's scores are dropped, as they are of its students. Scores that were uploaded
        beside the demo stay.
        """
        scores = ScoresFile(None, ScoreSettings() if data.files.sources else DEMO_SCORES)
        if self.is_demo and self.scores.source:
            scores = self.scores
        work = Work(OpenLog(data.files), scores, self.model, self.preferences, kept=self.kept)
        if not self.waiting or work.is_demo:
            work = replace(work, cleared=tuple(self.log.settings.described()))
        elif self.is_demo:  # the user may have changed their own settings since
            study = LogSettings.of(self.waiting.study).within(self.setup.study)
            loaded = self.waiting.scores if self.waiting.scores != DEMO_SCORES else scores.settings
            setup = replace(self.setup, study=study, test_log=self.waiting.test_log)
            work = work._holding(setup if scores.source else replace(setup, scores=loaded))
        else:
            work = work._holding(self.waiting)
        return self._step(what, work._supported(data))

    def with_reading(self, data: LoadedLogs, what: str) -> "Work":
        """The work with the same log, read another way or with other files beside it."""
        return self._step(what, self._with_files(data.files)._supported(data))

    def with_project(self, data: LoadedLogs, project: Project) -> "Work":
        log = OpenLog(data.files, tried=project.tried)
        work = Work(log, ScoresFile(project.scores), _saved_model(project.model), kept=self.kept)
        work = work.keeping(project.kept)._holding(project.setup)._supported(data)
        if changed_since_first(project.tried, data, work.setup.study):
            # The mark was saved for the command line. Here it goes if the first settings return.
            work = work._holding(_changed(work.setup, "study.after_looking", False))
        return self._step("Opened a project", work)

    def with_scores(self, data: LoadedLogs, source: Source | None) -> "Work":
        """The work with this file of scores. None removes it, and the demo gets its own back."""
        if source is None:
            scores = ScoresFile(None, DEMO_SCORES if self.is_demo else ScoreSettings())
            return self._step("Removed the scores", replace(self, scores=scores))
        loaded = ScoreSettings()
        if self.scores.source is None and not self.is_demo:
            loaded = self.scores.settings
        elif self.is_demo and self.waiting and self.waiting.scores != DEMO_SCORES:
            loaded = self.waiting.scores
        work = replace(self, scores=ScoresFile(source, loaded))
        return self._step("Uploaded scores", work._supported(data))

    def with_model(self, file: Upload | None) -> "Work":
        what = "Loaded a model" if file else "Stopped using the saved model"
        return self._step(what, replace(self, model=_saved_model(file)))

    def undone(self, data: LoadedLogs) -> "Work":
        """The work with its latest step undone. `data` is what the files before that step gave.

        What the step did not touch stays as it is, such as a slider that has moved since. So do the
        results that have been seen of the same log.
        """
        require(self.steps, "There is nothing to undo.")
        _, before, after = self.steps[-1]

        def restored(path: str) -> Any:
            old, new, now = map(attrgetter(path), (before, after, self))
            return now if old == new else old

        log = replace(before.log, files=data.files)
        if log.identity is self.log.identity:
            log = replace(log, settings=restored("log.settings"), tried=self.log.tried)
        work = Work(log, restored("scores"), before.model, restored("preferences"), kept=self.kept)
        work = work.awaiting(restored("waiting"))
        return replace(work, steps=self.steps[:-1])._supported(data)

    # What has been seen

    def having_seen(self, data: LoadedLogs, result: Comparison) -> Self:
        """The work with this result recorded among those that the user has seen."""
        return self._having(data, result.settings, lambda: Trial.of(result, data))

    def keeping(self, results: Iterable[LogResult]) -> Self:
        """The work with these results kept, each in place of any other of the same log."""
        return replace(self, kept=tuple(once_each((*self.kept, *results))))

    def without_result(self, result: LogResult) -> Self:
        return replace(self, kept=tuple(each for each in self.kept if each is not result))

    def having_tried(self, data: LoadedLogs, settings: Settings) -> Self:
        """The work with these settings recorded as tried, without their figures.

        Their comparison can wait until the list of trials is looked at.
        """
        if any(each.is_of(data, settings) for each in self.log.tried):
            return self
        return self._having(data, settings, lambda: Trial.without_figures(settings, data))

    def _having(self, data: LoadedLogs, settings: Settings, trial: Callable[[], Trial]) -> Self:
        tried = list(self.log.tried)
        at = next((at for at, each in enumerate(tried) if each.is_of(data, settings)), len(tried))
        if tried[at:] and tried[at].kt is not None:
            return self
        if at == len(tried):
            return replace(self, log=replace(self.log, tried=with_trial(self.log.tried, trial())))
        tried[at] = trial()
        return replace(self, log=replace(self.log, tried=tuple(tried)))

    def judged(self, data: LoadedLogs, settings: Settings, *ignoring: str) -> Settings:
        """These settings, marked `after_looking` if they or the answers changed after a result.

        They are compared with the first result that was seen, except for those in `ignoring`.
        """
        changed = changed_since_first(self.log.tried, data, settings, *ignoring)
        return replace(settings, after_looking=changed or self.log.settings.after_looking)

    def as_project(self, data: LoadedLogs) -> Project:
        """The work as a project to save.

        Its settings include the plan, `after_looking` and the names of any test log's files.
        """
        study = self.judged(data, self.setup.study)
        setup = replace(self.setup, reading=data.options, study=study).tested_on(data.test)
        model = self.model.file if self.model else None
        return Project(self.files, setup, self.scores.source, model, self.log.tried, self.kept)

    @property
    def size(self) -> int:
        """The bytes that it holds in memory."""
        sizes: dict[int, int] = {}
        for work in (self, *(step.before for step in self.steps)):
            given = (*work.files.every, work.scores.source)
            sizes |= {id(file): len(file.data) for file in given if isinstance(file, Upload)}
            if work.model:
                sizes[id(work.model)] = MODEL_GROWTH * len(work.model.file.data)
        return sum(sizes.values())

    @property
    def _has_demo_scores(self) -> bool:
        return self.is_demo and self.scores.source is None

    def _holding(self, setup: Setup) -> Self:
        """The work with each of these settings put with its owner. The reading options stay."""
        users_own = LogSettings().within(setup.study)
        test_log = () if self.files.test else setup.test_log
        return replace(
            self,
            log=replace(self.log, settings=LogSettings.of(setup.study), test_log=test_log),
            scores=replace(self.scores, settings=setup.scores),
            preferences=Preferences(users_own, setup.classroom, setup.scores.margin, setup.tutor),
        )

    def _supported(self, data: LoadedLogs) -> Self:
        """The work without any setting that these files cannot support."""
        study, of_the_log = supported_part(data.study, self.setup.study)
        scores, of_the_scores = self.scores.without_stale_names()
        settings = replace(scores.settings, margin=self.preferences.margin)
        tutor = self.setup.tutor
        try:
            _ = tutor.parameters and tutor.parameters.matched(data.log.single_skills)
        except InputError:
            tutor, of_the_log = tutor.with_parameters(None), [*of_the_log, "the tutor's parameters"]
        work = self._holding(replace(self.setup, study=study, scores=settings, tutor=tutor))
        return replace(work, cleared=(*self.cleared, *of_the_log, *of_the_scores))

    def _with_files(self, files: Files) -> Self:
        return replace(self, log=replace(self.log, files=files))

    def _step(self, what: str, after: "Work") -> "Work":
        """`after`, with an undo step that leads back to this work."""
        step = UndoStep(what, replace(self, steps=()), replace(after, steps=()))
        steps, most = (*self.steps, step)[-MOST_STEPS:], step.after.size + UNDO_BYTES
        while len(steps) > 1 and replace(after, steps=steps).size > most:
            steps = steps[1:]
        return replace(after, steps=steps)


def _changed(part: Any, path: str, value: Any) -> Any:
    name, _, rest = path.partition(".")
    return replace(part, **{name: _changed(getattr(part, name), rest, value) if rest else value})


def _demands(settings: Settings) -> object:
    """The settings that decide whether a log can support a comparison. No slider changes them."""
    counts = settings.min_answers, settings.min_students, settings.folds, settings.seed
    return LogSettings.of(settings), counts, settings.forward


def _saved_model(file: Upload | None) -> SavedModel | None:
    return SavedModel(file, load_model(file)) if file else None
