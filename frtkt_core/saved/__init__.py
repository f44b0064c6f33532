"""Models, settings and trackers as JSON files, each with the version of its format."""

from frtkt_core.models.serving.model import Model
from frtkt_core.saved.envelope import FORMAT_VERSIONS, as_plain, enveloped
from frtkt_core.saved.log import write_log
from frtkt_core.saved.model import load_model, save_model
from frtkt_core.saved.plan import load_plan, plan_json
from frtkt_core.saved.setup import Setup, load_setup
from frtkt_core.saved.tracker import load_tracker, save_tracker

__all__ = [
    "FORMAT_VERSIONS",
    "Setup",
    "as_json",
    "as_plain",
    "load_model",
    "load_plan",
    "load_setup",
    "load_tracker",
    "plan_json",
    "save_model",
    "save_tracker",
    "write_log",
]


def as_json(value: Model | Setup) -> str:
    """The text of the file that saves a model or settings."""
    return enveloped("model" if isinstance(value, Model) else "settings", as_plain(value))
