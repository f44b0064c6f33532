"""One gain from several logs, which may truly differ: a random-effects meta-analysis."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, stdtrit

from frtkt_core.arrays import Floats

FEWEST_LOGS = 3


@dataclass(frozen=True)
class Pooled:
    """The gain over several logs.

    Attributes:
        gain: Their mean, weighted by 1 / (variance + tau²).
        interval: Its 95% interval, by Student's t on one degree of freedom fewer than the logs.
        tau: How far the logs' true gains spread, as a standard deviation (Paule and Mandel).
        next_log: The range in which another tutor's true gain would lie 95% of the time.
        p_alike: Cochran's p that the logs differ only by chance.
        logs: How many were pooled.
    """

    gain: float
    interval: tuple[float, float]
    tau: float
    next_log: tuple[float, float]
    p_alike: float
    logs: int


def pool(gains: Floats, variances: Floats) -> Pooled:
    """Pool at least `FEWEST_LOGS` gains."""
    logs = len(gains)

    def scatter(tau_squared: float) -> float:
        weights = 1 / (variances + tau_squared)
        return float(weights @ np.square(gains - np.average(gains, weights=weights)))

    low, high = 0.0, float(gains.var(ddof=1))
    for _ in range(60):  # the scatter falls as tau rises, and is under logs - 1 at that variance
        middle = (low + high) / 2
        low, high = (middle, high) if scatter(middle) > logs - 1 else (low, middle)
    weights = 1 / (variances + low)
    mean, error = float(np.average(gains, weights=weights)), float(weights.sum() ** -0.5)
    half = float(stdtrit(logs - 1, 0.975)) * error
    reach = float(stdtrit(logs - 2, 0.975) * np.sqrt(low + error**2))
    p_alike = float(chdtrc(logs - 1, scatter(0)))
    interval, next_log = (mean - half, mean + half), (mean - reach, mean + reach)
    return Pooled(mean, interval, low**0.5, next_log, p_alike, logs)
