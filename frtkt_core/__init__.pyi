from frtkt_core.bkt import BktFit, BktSettings, Given, Parameters, fit_bkt
from frtkt_core.classroom import Classroom, ClassSettings
from frtkt_core.content import Health, SkillModels, check_skills, compare_skill_models
from frtkt_core.errors import InputError, Question
from frtkt_core.log import Log
from frtkt_core.models.serving.model import Model
from frtkt_core.models.serving.stopping import StopRule
from frtkt_core.models.serving.tracker import Tracker
from frtkt_core.models.settings import Settings
from frtkt_core.proficiency import ScoreSettings, ScoreStudy, predict_scores
from frtkt_core.reading import FileOptions, Plan, ReadOptions, propose_plan, read_log, read_logs
from frtkt_core.saved import load_model, load_tracker, save_model, save_tracker, write_log
from frtkt_core.simulate import Simulated, Simulation, simulate_log
from frtkt_core.study import Comparison, Placebo, Study, Tuning, compare, fit_model, placebo, tune
from frtkt_core.study.paired import PairedTest
from frtkt_core.study.scored import Scored
from frtkt_core.study.side_by_side import Across
from frtkt_core.study.signal import Signal
from frtkt_core.study.verdict import Verdict
from frtkt_core.tutor import (
    ParameterSet,
    Replay,
    Shipment,
    TutorSettings,
    fit_parameters,
    load_parameters,
    replay,
)
from frtkt_core.workspace.several_logs import across

__version__: str
__all__ = [
    "Across",
    "BktFit",
    "BktSettings",
    "ClassSettings",
    "Classroom",
    "Comparison",
    "FileOptions",
    "Given",
    "Health",
    "InputError",
    "Log",
    "Model",
    "PairedTest",
    "ParameterSet",
    "Parameters",
    "Placebo",
    "Plan",
    "Question",
    "ReadOptions",
    "Replay",
    "ScoreSettings",
    "ScoreStudy",
    "Scored",
    "Settings",
    "Shipment",
    "Signal",
    "Simulated",
    "Simulation",
    "SkillModels",
    "StopRule",
    "Study",
    "Tracker",
    "Tuning",
    "TutorSettings",
    "Verdict",
    "across",
    "check_skills",
    "compare",
    "compare_skill_models",
    "fit_bkt",
    "fit_model",
    "fit_parameters",
    "load_model",
    "load_parameters",
    "load_tracker",
    "placebo",
    "predict_scores",
    "propose_plan",
    "read_log",
    "read_logs",
    "replay",
    "save_model",
    "save_tracker",
    "simulate_log",
    "tune",
    "write_log",
]
