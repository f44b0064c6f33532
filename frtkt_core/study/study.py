"""A log with its fitted parts kept, so that a change of settings redoes only what it touches."""

from collections.abc import Mapping
from typing import Any

from frtkt_core.arguments import configured
from frtkt_core.arrays import Ints
from frtkt_core.bkt import BktFit, BktSettings
from frtkt_core.bkt.constraints import require_known_skills
from frtkt_core.caching import ResultCache
from frtkt_core.log import Log
from frtkt_core.models.fitting.fit_model import fit_on
from frtkt_core.models.serving.model import Model
from frtkt_core.models.settings import Settings
from frtkt_core.progress import Progress, silent
from frtkt_core.reading import ReadOptions
from frtkt_core.reading.read import AnyLog, as_log, read_logs
from frtkt_core.study import own as own_models
from frtkt_core.study.comparison import Comparison
from frtkt_core.study.split import Split


class Study:
    """A log with all that has been fitted to it, so that many settings can be tried quickly.

    It is safe to share between threads.

    Args:
        log: A `Log`, a DataFrame or a path. It is kept, as a `Log`, in `log`.
        test: A separate log to test on, in place of folds. It is kept in `test`.
        keep: Further columns to read from a DataFrame or a path.

    >>> study = Study("log.csv")
    >>> [study.compare(cuts=(low, 50, 95)).verdict.name for low in (2, 5, 10)]
    """

    def __init__(self, log: AnyLog, test: AnyLog | None = None, keep: tuple[str, ...] = ()) -> None:
        self.log: Log
        self.test: Log | None
        if test is None or isinstance(log, Log) or isinstance(test, Log):
            self.log, self.test = as_log(log, keep), None if test is None else as_log(test, keep)
        else:  # together, so that they spell their names alike
            self.log, self.test = read_logs([log, test], ReadOptions(keep=keep))
        self._splits = ResultCache(2)

    def __repr__(self) -> str:
        return f"Study({self.log!r}, test={self.test!r})"

    @classmethod
    def of(cls, log: "AnyLog | Study", settings: Settings) -> "Study":
        """A study of a log, with the columns that the settings need, unless it is one already."""
        return log if isinstance(log, Study) else cls(log, keep=settings.kept_columns)

    def folds(self, settings: Settings | None = None, **keywords: Any) -> list[tuple[Ints, Ints]]:
        """Our folds as (train, test) positions in your table, which scikit-learn takes as `cv`.

        Give `compare` the same settings. With a test log, its rows follow the training log's.
        """
        settings = configured(Settings, settings, keywords)
        return own_models.folds(self.split(settings), settings)

    def split(self, settings: Settings) -> Split:
        """The log's division into folds under these settings."""
        require_known_skills(settings.bkt, self.log, *filter(None, [self.test]))
        least = settings.min_answers, settings.min_students
        key = settings.folds, settings.folds_by, settings.forward, settings.seed, least
        return self._splits.get(key, lambda: Split.of(self.log, self.test, settings))

    def bkt(self, settings: Settings, fit: BktSettings | None = None) -> BktFit:
        """BKT fitted to all students outside the test log, by `fit` or else `settings.bkt`."""
        return self.split(settings).whole.bkt(fit or settings.bkt)

    def compare(
        self,
        settings: Settings | None = None,
        progress: Progress = silent,
        *,
        own: Mapping[str, Any] | None = None,
        **keywords: Any,
    ) -> Comparison:
        """Compare models as the function `compare` does, reusing earlier fits."""
        settings = configured(Settings, settings, keywords)
        split = self.split(settings)
        theirs = [] if own is None else own_models.models(split, settings, own)
        return Comparison.of(split, settings, progress, theirs)


def compare(
    log: AnyLog | Study,
    settings: Settings | None = None,
    test: AnyLog | None = None,
    progress: Progress = silent,
    *,
    own: Mapping[str, Any] | None = None,
    **keywords: Any,
) -> Comparison:
    """Compare models on held-out students: by folds, or on a separate `test` log.

    Args:
        log: A `Log`, a DataFrame, a path or a `Study`.
        settings: The folds, the cuts and how to fit. Any of their fields may be a keyword.
        test: A separate log to test on.
        progress: Called with the share done and what is under way.
        own: By name, your own models' predictions for each row of your table, each made without
            the fold of `Study.folds` that it is in.

    >>> compare("log.csv", models="ratings_time", cuts=(10, 50, 90)).summary()
    """
    settings = configured(Settings, settings, keywords)
    if test is not None:
        log = Study(log.log if isinstance(log, Study) else log, test, settings.kept_columns)
    return Study.of(log, settings).compare(settings, progress, own=own)


def fit_model(
    log: AnyLog | Study,
    settings: Settings | None = None,
    progress: Progress = silent,
    **keywords: Any,
) -> Model:
    """Fit models to all students, to save, to apply to another log, or to give to a `Tracker`.

    The `Model` has KT, FRT, their combination, the ratings, and any further `models`.

    >>> save_model(fit_model("log.csv", models="kt_forget"), "model.json")
    """
    settings = configured(Settings, settings, keywords)
    return fit_on(Study.of(log, settings).split(settings).whole, settings, progress)
