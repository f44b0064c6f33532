"""The exports that are known by sight. Each is a declaration over the one shared pipeline.

Beside the public roles, a layout may name these parts:

    skill_id    stands in for a missing skill name
    step        is joined to the problem
    original    is 0 on scaffolding
    kind        holds what the layout's `not_answers` lists
    view        with `unit`, tells one visit to a problem from another
    attempt_number  counts a step's transactions, each of which is a hint or an attempt
    started     is subtracted from the timestamp to give the response time
    corrects    is added to the attempts
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from frtkt_core.logs.audit import Fate
from frtkt_core.logs.columns.roles import ROLES, bare

PART_OF = {
    "skill_id": "skill",
    "step": "problem",
    "started": "response_time",
    "corrects": "attempts",
    "attempt_number": "attempts",
}
EXPORT_ID = "frtkt_answer"


@dataclass(frozen=True)
class Layout:
    """A file has this layout if it has every header in `signature`.

    `columns` gives each role's headers, separated by `|`: the first that is present is used.
    `total_time` is a column that times all the attempts at a problem, and so is not used unasked.
    """

    name: str
    signature: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    attempt_rows: bool | None = None
    kc_models: bool = False
    not_answers: Mapping[str, Fate] = field(default_factory=dict)
    total_time: str = ""


_ASSISTMENTS = {
    "student": "user_id",
    "skill_id": "skill_id",
    "correct": "correct",
    "response_time": "ms_first_response",
    "problem": "problem_id",
    "original": "original",
    "kind": "answer_type|problem_type",
    "hints": "hint_count",
    "hints_available": "hint_total",
    "attempts": "attempt_count",
    "class": "student_class_id",
}
_UNGRADED = {"open_response": Fate.UNGRADED}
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
            "kind": "problem_type|answer_type",
        },
        attempt_rows=False,
        not_answers=_UNGRADED,
    ),
    Layout(
        "ASSISTments 2009",
        ("order_id", "user_id", "ms_first_response"),
        {**_ASSISTMENTS, "skill": "skill_name|skill", "answer_id": "order_id"},
        attempt_rows=False,
        not_answers=_UNGRADED,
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
            "attempt_number": "Attempt At Step",
        },
        attempt_rows=True,
        kc_models=True,
    ),
    Layout(
        "DataShop or KDD Cup steps",
        ("Anon Student Id", "Problem Name", "Step Name"),
        {
            **_DATASHOP,
            "correct": "Correct First Attempt|First Attempt",
            "unit": "Problem Hierarchy",
            "view": "Problem View",
            "started": "Step Start Time",
            "timestamp": "First Transaction Time",
            "hints": "Hints",
            "attempts": "Incorrects",
            "corrects": "Corrects",
        },
        attempt_rows=False,
        kc_models=True,
        total_time="Step Duration (sec)",
    ),
)


def layout_of(header: Sequence[str]) -> Layout:
    names = {bare(name) for name in header}
    return next((each for each in LAYOUTS if names >= set(map(bare, each.signature))), GENERIC)
