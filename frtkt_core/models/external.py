"""P(correct) = what the user's own model said."""

from dataclasses import dataclass

from frtkt_core.arrays import Floats
from frtkt_core.log import Log
from frtkt_core.models.fitting.binned import Binned


@dataclass(frozen=True, eq=False)
class External:
    """The user's own model. Its predictions are `given`, or else in the log's own column."""

    given: Floats | None = None

    def __call__(self, *_: object) -> "External":
        """Fit it, which changes nothing."""
        return self

    def predict(self, answers: Binned) -> Floats:
        return answers.log.values("prediction") if self.given is None else self.given

    def size(self, _log: Log) -> int:
        return 0
