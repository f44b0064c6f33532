"""Bayesian Knowledge Tracing: fitting, tracing and diagnostics."""

from frtkt_core.bkt.fit import BktFit, fit_bkt
from frtkt_core.bkt.forest import Forest
from frtkt_core.bkt.settings import BktSettings, Given, Parameters
from frtkt_core.bkt.tracing import Trace, trace_answers, trace_log

__all__ = [
    "BktFit",
    "BktSettings",
    "Forest",
    "Given",
    "Parameters",
    "Trace",
    "fit_bkt",
    "trace_answers",
    "trace_log",
]
