"""What every fitted model can do."""

from typing import Protocol

from frtkt_core.arrays import Floats
from frtkt_core.logs import Log
from frtkt_core.models.binned import Binned


class Fitted(Protocol):
    """A frozen value that holds what a fit learned, under names and not under a log's codes."""

    def predict(self, answers: Binned) -> Floats:
        """P(correct) for each answer of any log, from that student's earlier answers."""

    def size(self, log: Log) -> int:
        """The number of parameters that it has for this log."""
