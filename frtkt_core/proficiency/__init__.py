"""Predicting a standardised test from a log, after Feng, Beck, Heffernan and Koedinger (2008).

The paper names its models without our knowing their details, so these are a reconstruction.
"""

from frtkt_core.proficiency.measures import Measures
from frtkt_core.proficiency.prediction import ScoreStudy, predict_scores
from frtkt_core.proficiency.settings import ScoreSettings

__all__ = ["Measures", "ScoreSettings", "ScoreStudy", "predict_scores"]
