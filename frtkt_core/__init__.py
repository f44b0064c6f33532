"""Ask what a tutor's logs say about what students know.

The public names load on first use, so that `frtkt --help` imports no numerical library. Type
checkers and editors read them from `__init__.pyi`.
"""

from importlib import import_module
from typing import Any

__version__ = "0.4.0"

_PUBLIC = {
    "errors": ("InputError", "Question"),
    "log": ("Log",),
    "reading": ("FileOptions", "Plan", "ReadOptions", "propose_plan", "read_log", "read_logs"),
    "bkt": ("BktFit", "BktSettings", "Given", "Parameters", "fit_bkt"),
    "simulate": ("Simulated", "Simulation", "simulate_log"),
    "models.settings": ("Settings",),
    "models.serving.model": ("Model",),
    "models.serving.tracker": ("Tracker",),
    "study": (
        "Comparison",
        "Placebo",
        "Study",
        "Tuning",
        "compare",
        "fit_model",
        "placebo",
        "tune",
    ),
    "study.paired": ("PairedTest",),
    "study.scored": ("Scored",),
    "study.side_by_side": ("Across",),
    "workspace.several_logs": ("across",),
    "study.signal": ("Signal",),
    "study.verdict": ("Verdict",),
    "proficiency": ("ScoreSettings", "ScoreStudy", "predict_scores"),
    "classroom": ("ClassSettings", "Classroom"),
    "models.serving.stopping": ("StopRule",),
    "tutor": (
        "ParameterSet",
        "Replay",
        "Shipment",
        "TutorSettings",
        "fit_parameters",
        "load_parameters",
        "replay",
    ),
    "content": ("Health", "SkillModels", "check_skills", "compare_skill_models"),
    "saved": ("load_model", "load_tracker", "save_model", "save_tracker", "write_log"),
}
_HOME = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = list(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
