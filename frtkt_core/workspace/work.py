"""All of a user's files and settings, as one immutable value, `Work`.

A change gives a new value, so one that fails leaves the work as it was. It takes the logs that
the files give, and keeps no setting that those cannot support.

Every setting is in one `Setup`. Those that name a column, a skill or a file are reset when that
file goes, and the rest are the user's own and stay.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from frtkt_core.bkt import BktSettings
from frtkt_core.errors import InputError, require
from frtkt_core.models.serving.model import Model
from frtkt_core.models.settings import Settings
from frtkt_core.proficiency import ScoreSettings
from frtkt_core.reading import ReadOptions, Upload
from frtkt_core.reading.formats.sources import Source
from frtkt_core.reading.opening import AnySource
from frtkt_core.saved import Setup, load_model
from frtkt_core.study import Comparison
from frtkt_core.study.side_by_side import LogResult, once_each
from frtkt_core.workspace.files import Files, LoadedLogs, demo
from frtkt_core.workspace.log_settings import (
    log_settings,
    require_supported,
    supported_part,
    with_log_settings,
)
from frtkt_core.workspace.project import Project
from frtkt_core.workspace.scores_file import DEMO_SCORES, ScoresFile, without_stale_names
from frtkt_core.workspace.trials import Trial, changed_since_first, with_trial

MODEL_GROWTH = 4
"""About how many times its file's size a model takes in memory."""
MOST_STEPS, RESET = 20, "Reset the settings"
UNDO_BYTES = 500_000_000
"""The most that is held for Undo alone. The latest step is kept whatever its size."""


class SavedModel(NamedTuple):
    """A model that the user loaded, with the file that it came from."""

    file: Upload
    model: Model


class UndoStep(NamedTuple):
    """A change that can be undone, with the work before and after it.

    Any name in `what` is in quotes, so that Hide names can withhold it.
    """

    what: str
    before: "Work"
    after: "Work"


@dataclass(frozen=True, eq=False)
class Work:
    """A user's log, scores, saved model and settings, with the steps that can be undone.

    The default is the demo.

    Attributes:
        setup: Every setting that is in force. Its `reading` is the options of `files`.
        tried: The results that the user has seen of this log.
        identity: It stays the same when the log gains or loses files, or is read another way.
        waiting: Loaded settings for a log that is yet to come.
        kept: The results that the user has kept, of any logs, to set side by side.
        steps: The changes that can be undone, the latest last.
        cleared: The settings that were dropped, in words, until they are shown.
    """

    files: Files = field(default_factory=Files)
    scores: ScoresFile = field(default_factory=ScoresFile)
    model: SavedModel | None = None
    setup: Setup = field(default_factory=lambda: Setup(scores=DEMO_SCORES))
    tried: tuple[Trial, ...] = ()
    identity: object = field(default_factory=object)
    waiting: Setup | None = None
    kept: tuple[LogResult, ...] = ()
    steps: tuple[UndoStep, ...] = ()
    cleared: tuple[str, ...] = ()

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

    # Settings

    def with_setting(self, data: LoadedLogs, path: str, value: Any) -> Self:
        """The work with a setting changed, at a path such as `study.bkt.max_slip`.

        Refuses a value that the log cannot support.
        """
        work = self._set(path, value)
        old, new = self.setup, work.setup
        if _demands(new.study) != _demands(old.study):
            require_supported(data.study, new.study)
        if new.tutor.parameters and new.tutor.parameters is not old.tutor.parameters:
            new.tutor.parameters.matched(data.log.single_skills)
        return work._on(data) if new.scores != old.scores else work

    def with_default_settings(self) -> Self:
        """The work with the comparison's settings reset, except for the further models."""
        return self._set("study", Settings(models=self.setup.study.models))._set("test_log", ())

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
        work = replace(self, setup=setup, waiting=None)
        if not self.is_demo:
            return self._step("Loaded settings", work._on(data))
        if self._has_demo_scores:
            work = work._set("scores", DEMO_SCORES)
        return replace(work._on(data), waiting=setup, cleared=())

    # Files. Each of these changes can be undone.

    def with_log(self, data: LoadedLogs, what: str = "Opened a log") -> "Work":
        """The work with another log, or with the demo.

        The old log's scores are dropped, as they are of its students. Scores that were uploaded
        beside the demo stay.
        """
        work = replace(self, files=data.files, tried=(), identity=object(), waiting=None)
        if not (self.is_demo and self.scores.source):
            work = work._without_scores()
        if not self.waiting or work.is_demo:
            cleared = tuple(map(str, log_settings(self.setup.study)))
            work = replace(work._with_log_settings_of(Setup()), cleared=cleared)
        elif self.is_demo:  # the user may have changed their own settings since
            work = work._with_log_settings_of(self.waiting)
            if not work.scores.source and self.waiting.scores != DEMO_SCORES:
                work = work._set("scores", self.waiting.scores)
        else:
            work = replace(work, setup=self.waiting)
        return self._step(what, work._on(data))

    def with_reading(self, data: LoadedLogs, what: str) -> "Work":
        """The work with the same log, read another way or with other files beside it."""
        return self._step(what, self._on(data))

    def with_project(self, data: LoadedLogs, project: Project) -> "Work":
        scores, model = ScoresFile(project.scores), _saved_model(project.model)
        work = Work(data.files, scores, model, project.setup, project.tried, kept=self.kept)
        work = work.keeping(project.kept)._on(data)
        if changed_since_first(project.tried, data, work.setup.study):
            # The mark was saved for the command line. Here it goes if the first settings return.
            work = work._set("study.after_looking", False)
        return self._step("Opened a project", work)

    def with_scores(self, data: LoadedLogs, source: Source | None) -> "Work":
        """The work with this file of scores. None removes it, and the demo gets its own back."""
        if source is None:
            return self._step("Removed the scores", self._without_scores())
        loaded = ScoreSettings()
        if self.scores.source is None and not self.is_demo:
            loaded = self.setup.scores
        elif self.is_demo and self.waiting and self.waiting.scores != DEMO_SCORES:
            loaded = self.waiting.scores
        work = self._with_scores_file(ScoresFile(source), loaded)
        return self._step("Uploaded scores", work._on(data))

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
        setup = _taken_back(before.setup, after.setup, self.setup)
        work = replace(before, setup=setup, kept=self.kept, steps=self.steps[:-1])
        if before.waiting == after.waiting:
            work = work.awaiting(self.waiting)
        if before.scores != after.scores:
            work = work._with_scores_file(before.scores, before.setup.scores)
        if before.identity is self.identity:
            return replace(work, tried=self.tried)._on(data)
        return work._with_log_settings_of(before.setup)._on(data)

    # What has been seen

    def having_tried(
        self, data: LoadedLogs, settings: Settings, result: Comparison | None = None
    ) -> Self:
        """The work with these settings among those tried, with the figures of any `result`.

        Without one, their comparison can wait until the list of trials is looked at.
        """
        for at, each in enumerate(self.tried):
            if each.is_of(data, settings):
                if result is None or each.kt is not None:
                    return self
                trial = Trial.of(data, settings, result)
                return replace(self, tried=(*self.tried[:at], trial, *self.tried[at + 1 :]))
        return replace(self, tried=with_trial(self.tried, Trial.of(data, settings, result)))

    def keeping(self, results: Iterable[LogResult]) -> Self:
        """The work with these results kept, each in place of any other of the same log."""
        return replace(self, kept=tuple(once_each((*self.kept, *results))))

    def judged(self, data: LoadedLogs, settings: Settings, *ignoring: str) -> Settings:
        """These settings, marked `after_looking` if they or the answers changed after a result.

        They are compared with the first result that was seen, except for those in `ignoring`.
        """
        changed = changed_since_first(self.tried, data, settings, *ignoring)
        return replace(settings, after_looking=changed or self.setup.study.after_looking)

    def as_project(self, data: LoadedLogs) -> Project:
        """The work as a project to save.

        Its settings include the plan, `after_looking` and the names of any test log's files.
        """
        study = self.judged(data, self.setup.study)
        setup = replace(self.setup, reading=data.options, study=study).tested_on(data.test)
        model = self.model.file if self.model else None
        return Project(self.files, setup, self.scores.source, model, self.tried, self.kept)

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

    def _set(self, path: str, value: Any) -> Self:
        return replace(self, setup=_changed(self.setup, path, value))

    def _with_log_settings_of(self, other: Setup) -> Self:
        """The work with all that is about one log taken from `other`. The user's own stay."""
        study = with_log_settings(self.setup.study, log_settings(other.study))
        study = replace(study, after_looking=other.study.after_looking)
        return self._set("study", study)._set("test_log", other.test_log)

    def _with_scores_file(self, file: ScoresFile, settings: ScoreSettings) -> Self:
        """The work with this file and its settings. The margin is the user's own, and stays."""
        settings = replace(settings, margin=self.setup.scores.margin)
        return replace(self, scores=file)._set("scores", settings)

    def _without_scores(self) -> Self:
        settings = DEMO_SCORES if self.is_demo else ScoreSettings()
        return self._with_scores_file(ScoresFile(), settings)

    def _on(self, data: LoadedLogs) -> Self:
        """The work on these files, without any setting that they cannot support."""
        files, tutor = data.files, self.setup.tutor
        study, of_the_log = supported_part(data.study, self.setup.study)
        scores, of_the_scores = without_stale_names(self.scores.source, self.setup.scores)
        try:
            _ = tutor.parameters and tutor.parameters.matched(data.log.single_skills)
        except InputError:
            tutor = tutor.with_parameters(None)
            of_the_log.append("the tutor's parameters")
        test_log = () if files.test else self.setup.test_log
        setup = Setup(files.options, study, scores, self.setup.classroom, test_log, tutor)
        cleared = (*self.cleared, *of_the_log, *of_the_scores)
        return replace(self, files=files, setup=setup, cleared=cleared)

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


def _taken_back(before: Any, after: Any, now: Any) -> Any:
    """The settings `now`, with each one that differs between `before` and `after` as it was."""
    if before == after:
        return now
    if not isinstance(now, Setup | Settings | BktSettings | ScoreSettings):
        return before
    old, new = vars(before), vars(after)
    own = {name: _taken_back(old[name], new[name], value) for name, value in vars(now).items()}
    return replace(now, **own)


def _demands(settings: Settings) -> object:
    """The settings that decide whether a log can support a comparison. No slider changes them."""
    counts = settings.min_answers, settings.min_students, settings.folds, settings.seed
    return log_settings(settings), counts, settings.forward


def _saved_model(file: Upload | None) -> SavedModel | None:
    return SavedModel(file, load_model(file)) if file else None
