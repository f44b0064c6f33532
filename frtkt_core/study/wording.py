"""A verdict in words."""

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
        f"{test.first.rmse:.4f}: {gain_text(verdict)}."
    )
    return f"{size} {_outlook(verdict)}".strip()


def gain_text(verdict: Verdict) -> str:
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
