"""The study: folds, models, their errors, and whether the differences are reliable."""

from frtkt_core.study.comparison import Comparison
from frtkt_core.study.model import Model
from frtkt_core.study.placebos import Placebo, placebo
from frtkt_core.study.settings import Settings
from frtkt_core.study.stages import Study, compare, fit_model
from frtkt_core.study.tuning import Tuning, tune

__all__ = [
    "Comparison",
    "Model",
    "Placebo",
    "Settings",
    "Study",
    "Tuning",
    "compare",
    "fit_model",
    "placebo",
    "tune",
]
