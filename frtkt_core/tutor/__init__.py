"""Tuning a tutor: its parameters in and out, and what each rule for stopping practice would do."""

from frtkt_core.models.serving.parameter_set import ParameterSet
from frtkt_core.tutor.formats import FORMATS, load_parameters
from frtkt_core.tutor.replay import Replay, replay
from frtkt_core.tutor.settings import TutorSettings
from frtkt_core.tutor.shipping import Shipment, fit_parameters

__all__ = [
    "FORMATS",
    "ParameterSet",
    "Replay",
    "Shipment",
    "TutorSettings",
    "fit_parameters",
    "load_parameters",
    "replay",
]
