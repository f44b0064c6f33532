"""Ratings: an Elo-like model whose log-odds are a sum of named parts."""

from frtkt_core.models.ratings.chance import Chance
from frtkt_core.models.ratings.model import PARTS, UNCONVERGED, Ratings
from frtkt_core.models.ratings.next_answer import NextAnswer

__all__ = ["PARTS", "UNCONVERGED", "Chance", "NextAnswer", "Ratings"]
