"""Today: the rule, the value and the parameters that the user states. Nothing else moves it."""

from dataclasses import replace

from frtkt_core.bkt import BktSettings
from frtkt_core.models.kt import Kt
from frtkt_core.models.serving.parameter_set import ParameterSet
from frtkt_core.models.serving.stopping import StopRule
from frtkt_core.models.settings import Settings
from frtkt_core.progress import Progress, silent
from frtkt_core.tutor.player import Player
from frtkt_core.tutor.sequences import Stops
from frtkt_core.tutor.settings import TutorSettings


def play_today(
    player: Player, tutor: TutorSettings, progress: Progress = silent
) -> tuple[StopRule, Stops]:
    """Today's rule with the parameters that it runs on, and where it stops.

    If it needs a model that the user has not given, it gets the default fit, whatever the settings.
    """
    rule = tutor.todays_rule
    if rule.of_kt and not rule.parameters:
        fit = Kt.of(player.split.whole.single_skill_bkt(BktSettings()))
        rule = replace(rule, parameters=ParameterSet(fit.by_skill, fit.pooled, "the default fit"))
    seen = player.fitted(Settings(), progress)[0] if rule.rule == "chance" else None
    return rule, player.stops(rule, seen)
