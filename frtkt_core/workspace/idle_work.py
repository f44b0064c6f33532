"""The limits on keeping work, in memory, for a tab that has lost its connection."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from frtkt_core.errors import InputError, quoted

VARIABLES = {
    "hours": "FRTKT_KEEP_HOURS",
    "megabytes": "FRTKT_KEEP_MB",
    "rest_seconds": "FRTKT_REST_SECONDS",
}


@dataclass(frozen=True)
class Retention:
    """How long an absent tab's work is kept, and how much memory all such work may take.

    After `rest_seconds` with no connection, its results are dropped, to be worked out again.
    """

    hours: float = 12
    megabytes: float = 2000
    rest_seconds: float = 90

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        given: dict[str, float] = {}
        for field, name in VARIABLES.items():
            text = environment.get(name, "").strip()
            if not re.fullmatch(r"(\d*\.?\d+)?", text):
                raise InputError(f"{name} is {quoted([text])}. Give a number, such as 8 or 0.5.")
            given |= {field: float(text)} if text else {}
        return cls(**given)
