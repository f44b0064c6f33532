"""The exports that are known by sight. Each is a declaration over the one shared pipeline.

Beside the public roles, a layout may name these parts:

    skill_id    stands in for a missing skill name
    step        is joined to the problem
    original    is 0 on scaffolding
    started     is subtracted from the timestamp to give the response time
    corrects    is added to the attempts
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from frtkt_core.logs.columns.roles import ROLES, bare

PART_OF = {
    "skill_id": "skill",
    "step": "problem",
    "started": "response_time",
    "corrects": "attempts",
}
EXPORT_ID = "frtkt_answer"


@dataclass(frozen=True)
class Layout:
    """A file has this layout if it has every header in `signature`.

    `columns` gives each role's headers, separated by `|`: the first that is present is used.
    """

    name: str
    signature: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    attempt_rows: bool | None = None
    kc_models: bool = False
    numbered_attempts_only: bool = False


_ASSISTMENTS = {
    "student": "user_id",
    "skill_id": "skill_id",
    "correct": "correct",
    "response_time": "ms_first_response",
    "problem": "problem_id",
    "original": "original",
    "hints": "hint_count",
    "hints_available": "hint_total",
    "attempts": "attempt_count",
    "class": "student_class_id",
}
_DATASHOP = {
    "student": "Anon Student Id",
    "problem": "Problem Name",
    "step": "Step Name",
    "class": "Class",
}

GENERIC = Layout("Plain table")
EXPORT = Layout(
    "frtkt clean log",
    (EXPORT_ID,),
    {**{role: role for role in ROLES}, "answer_id": EXPORT_ID},
    attempt_rows=False,
)
LAYOUTS = (
    EXPORT,
    Layout(
        "ASSISTments 2012",
        ("problem_log_id", "user_id", "ms_first_response"),
        {
            **_ASSISTMENTS,
            "skill": "skill|skill_name",
            "answer_id": "problem_log_id",
            "timestamp": "start_time",
        },
        attempt_rows=False,
    ),
    Layout(
        "ASSISTments 2009",
        ("order_id", "user_id", "ms_first_response"),
        {**_ASSISTMENTS, "skill": "skill_name|skill", "answer_id": "order_id"},
        attempt_rows=False,
    ),
    Layout(
        "ASSISTments 2017",
        ("problemId", "startTime", "timeTaken", "attemptCount", "hintCount"),
        {
            "student": "studentId|ITEST_id",
            "skill": "skill",
            "correct": "correct",
            "response_time": "timeTaken",
            "problem": "problemId",
            "timestamp": "startTime",
            "original": "original",
            "hints": "hintCount",
            "hints_available": "hintTotal",
            "attempts": "attemptCount",
        },
        attempt_rows=True,
    ),
    Layout(
        "DataShop transactions",
        ("Anon Student Id", "Attempt At Step", "Outcome"),
        {
            **_DATASHOP,
            "correct": "Outcome",
            "response_time": "Duration (sec)",
            "timestamp": "Time",
            "answer_id": "Transaction Id",
            "hints": "Help Level",
            "hints_available": "Total Num Hints",
            "attempts": "Attempt At Step",
        },
        attempt_rows=True,
        kc_models=True,
        numbered_attempts_only=True,
    ),
    Layout(
        "DataShop or KDD Cup steps",
        ("Anon Student Id", "Problem Name", "Step Name"),
        {
            **_DATASHOP,
            "correct": "Correct First Attempt|First Attempt",
            "response_time": "Step Duration (sec)",
            "started": "Step Start Time",
            "timestamp": "First Transaction Time",
            "hints": "Hints",
            "attempts": "Incorrects",
            "corrects": "Corrects",
        },
        attempt_rows=False,
        kc_models=True,
    ),
)


def layout_of(header: Sequence[str]) -> Layout:
    names = {bare(name) for name in header}
    return next((each for each in LAYOUTS if names >= set(map(bare, each.signature))), GENERIC)
