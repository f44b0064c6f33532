"""Time ranks and bins, and the tables of evidence built on them."""

from frtkt_core.evidence.bins import DEFAULT_CUTS, bin_names, bins_of, checked_cuts, cuts_text
from frtkt_core.evidence.cells import Tally
from frtkt_core.evidence.ranks import POOLS, CutPoints, Pools, Ranks, Scale
from frtkt_core.evidence.tables import TABLES, EvidenceTable

__all__ = [
    "DEFAULT_CUTS",
    "POOLS",
    "TABLES",
    "CutPoints",
    "EvidenceTable",
    "Pools",
    "Ranks",
    "Scale",
    "Tally",
    "bin_names",
    "bins_of",
    "checked_cuts",
    "cuts_text",
]
