"""A log with its fitted parts kept, so that a change of settings redoes only what it touches."""

from frtkt_core.bkt import BktFit, BktSettings
from frtkt_core.caching import Memo
from frtkt_core.logs import Log
from frtkt_core.models.model import Model
from frtkt_core.models.registry import with_controls
from frtkt_core.models.settings import Settings
from frtkt_core.progress import Progress, part_of, silent
from frtkt_core.study.comparison import Comparison
from frtkt_core.study.folds import Split
from frtkt_core.study.scored import Scored


class Study:
    """Keep one to try many settings on a log. It is safe to share between threads."""

    def __init__(self, log: Log, test: Log | None = None) -> None:
        self.log, self.test = log, test
        self._splits = Memo(2)

    @classmethod
    def of(cls, data: "Log | Study") -> "Study":
        return data if isinstance(data, Study) else cls(data)

    def split(self, settings: Settings) -> Split:
        key = (settings.folds, settings.seed, settings.min_answers, settings.min_students)
        return self._splits.get(key, lambda: Split.of(self.log, self.test, settings))

    def bkt(self, settings: Settings, fit: BktSettings | None = None) -> BktFit:
        """The fit to all students outside the test log."""
        return self.split(settings).whole.bkt(fit or settings.bkt)

    def compare(self, settings: Settings | None = None, progress: Progress = silent) -> Comparison:
        settings = settings or Settings()
        recipes = with_controls(settings.models)
        split = self.split(settings)
        models: dict[str, Scored] = {}
        unavailable: dict[str, str] = {}
        for number, (name, recipe) in enumerate(recipes.items()):
            if obstacle := split.obstacle(recipe):
                unavailable[name] = obstacle
            else:
                models[name] = split.score(
                    recipe, settings, part_of(progress, number, len(recipes))
                )
        return Comparison(split, settings, models, unavailable)


def compare(
    log: Log, settings: Settings | None = None, test: Log | None = None, progress: Progress = silent
) -> Comparison:
    """Compare the models on held-out students: by folds, or on a separate `test` log."""
    return Study(log, test).compare(settings, progress)


def fit_model(data: Log | Study, settings: Settings | None = None) -> Model:
    """Fit the paper's model to all students, to save or to apply to another log."""
    settings = settings or Settings()
    return Model.of(Study.of(data).split(settings).whole, settings)
