"""Checking and converting the values that a tutor hands to a `Tracker`, by the reader's rules."""

import math
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from frtkt_core.errors import InputError, quoted
from frtkt_core.log.names import as_text, one_name

_NUMBER = (int, float, np.integer, np.floating, np.bool_, Decimal, Fraction)


def needed_name(value: object, role: str) -> str:
    """A value as a name, refused if it is missing."""
    if (name := one_name(value)) is None:
        raise InputError(f"The {role} is missing. Give a name or an id.")
    return name


def columns_by_name(columns: Mapping[str, object] | None) -> Mapping[str, object]:
    """The `columns` argument as a dict, refused unless it is a mapping or None."""
    if columns is not None and not hasattr(columns, "keys"):
        raise InputError('The columns must be given by name, as in columns={"class": "7B"}.')
    return {} if columns is None else dict(columns)


def as_moment(at: object) -> float | None:
    """A date or datetime in milliseconds since 1970, or None if it is missing.

    A time with no zone is taken as it stands.
    """
    if at is None or at is pd.NaT or at is pd.NA:
        return None
    if not isinstance(at, date | np.datetime64):
        raise InputError(f"at must be a datetime or None, and not {quoted([as_text(at)])}.")
    stamp = pd.Timestamp(at)
    return None if stamp is pd.NaT else float(round(1000 * stamp.timestamp()))


def as_result(correct: object) -> int:
    """A result as 1 or 0. Any other value is refused."""
    if isinstance(correct, int):  # the usual case, which needs no conversion
        number: float | None = correct
    else:
        number = as_number(correct, "result") if isinstance(correct, _NUMBER) else None
    if number not in (0, 1):
        given = quoted([as_text(correct)])
        raise InputError(f"A result is True or False, or 1 or 0, and not {given}.")
    return 1 if number else 0


def as_number(value: Any, what: str) -> float | None:
    """A number as a float, or None if it is missing or no finite float can hold it."""
    if value is None or value is pd.NA:
        return None
    if not isinstance(value, _NUMBER) or isinstance(value, np.timedelta64):
        given = quoted([as_text(value)])
        raise InputError(f"The {what} must be a number or None, and not {given}.")
    try:
        return float(value) if math.isfinite(value) else None
    except (OverflowError, ValueError):  # 10**400, and Decimal's signalling NaN
        return None
