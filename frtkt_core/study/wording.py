"""Verdicts in words."""

import numpy as np

from frtkt_core.models.registry import model_label
from frtkt_core.stats.significance import ALPHA, p_text
from frtkt_core.study.verdict import Verdict


def headline(verdict: Verdict | None) -> str:
    if verdict is None:
        return "With no response times to go on, only knowledge tracing was tested."
    if verdict.helps:
        return "Response time reliably improves knowledge tracing on this log."
    return "Response time gives no clear gain over knowledge tracing on this log."


def detail(verdict: Verdict | None) -> str:
    if verdict is None:
        return ""
    test = verdict.test
    size = (
        f"With time, the prediction error (RMSE) goes from {test.second.rmse:.4f} to "
        f"{test.first.rmse:.4f}: {_gain(verdict)}."
    )
    return f"{size} {_outlook(verdict)}".strip()


def ratings_line(model: Verdict, time: Verdict | None) -> str:
    """`model` is the better ratings against the paper's best, and `time` what time adds to them."""
    test = model.test
    ours, paper = model_label(test.model), model_label(test.against)
    figures = (
        f"RMSE {test.first.rmse:.4f} against {test.second.rmse:.4f}, "
        f"AUC {test.first.auc:.3f} against {test.second.auc:.3f}"
    )
    if np.isnan(test.first.auc):
        figures = figures.partition(",")[0]
    predict = "predict" if model.helps else "do not clearly predict"
    line = f"{ours} {predict} better than {paper} ({figures})."
    if time is None:
        return line
    size = f"{time.test.gain:z.4f}, {p_text(time.p)}"
    if time.helps:
        return f"{line} Time lowers the ratings' RMSE by {size}."
    return f"{line} Time adds nothing clear to the ratings (gain {size})."


def _gain(verdict: Verdict) -> str:
    low, high = verdict.test.interval
    return (
        f"a gain of {verdict.test.gain:z.4f} "
        f"(95% interval {low:z.4f} to {high:z.4f}; {p_text(verdict.p)} across students)"
    )


def _outlook(verdict: Verdict) -> str:
    students, needed = len(verdict.test.student_gains), verdict.students_needed
    if verdict.helps:
        return ""
    if needed is None:
        return (
            "The average student gains, but over all answers the error is not below that of both "
            "plain and recalibrated KT."
        )
    effect = "a gain of the size seen" if verdict.gain_seen else "a small gain"
    outlook = f"It takes roughly {needed:,} students to show {effect}; this log has {students:,}."
    if verdict.p < ALPHA:
        return f"Any term that adds nothing costs a little. {outlook}"
    return outlook
