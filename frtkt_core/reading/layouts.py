"""The vendors' exports and benchmark sets that are recognised by their headers.

Each is only a declaration. All are read by the same code.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from frtkt_core.log.audit import Fate, TimeUnit
from frtkt_core.log.export import EXPORT_ID, EXPORT_SHARED
from frtkt_core.log.names import bare
from frtkt_core.reading.vocabulary import FILE_NAME, ROLES, named, positions

PARTS = {
    "surname": ("student", "surname"),
    "student_id": ("student", "tells apart students of one name"),
    "skill_id": ("skill", "skill, if it has no name"),
    "stand_in": ("skill", "skill"),
    "step": ("problem", "step of the problem"),
    "label": ("", ""),
    "sitting": ("", ""),
    "unit": ("", "tells visits to a step apart"),
    "view": ("", "counts visits to a step"),
    "order": ("", "order"),
    "original": ("", "finds scaffolding"),
    "response": ("correct", "response"),
    "marked_response": ("correct", "response"),
    "started": ("response_time", "start of the response time"),
    "prior_time": ("response_time", "time of the bundle before"),
    "bundle": ("", "bundle"),
    "corrects": ("attempts", "right attempts"),
    "attempt_number": ("attempts", "number of the transaction"),
    "points": ("correct", "marks earned"),
    "max_points": ("correct", "marks on offer"),
    "shared": ("", "says that skills share their problems"),
    "kind": ("", "finds what is not an answer"),
}
"""What a layout may name beside the roles: the role that overrules each, and its meaning.

A `stand_in` is the skill if no column, of the file or of a side table, is named as one.
"""


@dataclass(frozen=True)
class Layout:
    """A kind of export: how to recognise it, and which of its columns play which roles.

    A file has this layout if it has each header of `signature`, which lists only the core ones.
    There and in `columns`, `|` separates alternatives, of which the first present is used. A header
    of the signature that names a role, as user_id does, has it unless `columns` gives another.

    Attributes:
        known: False for a table that a person made, whose names and units may be anything.
        open: Whether added columns may fill the roles that the layout leaves empty.
        not_answers: Each is a header, a pattern for its cells, and the fate of the rows that match.
        time_unit: The unit of the response time, if its header names none.
        time_separator: Set if a cell lists each attempt's time. The first counts.
        total_time: A column that times all attempts together, and so is not used unasked.
        blank_is_wrong: Whether an empty response means "I don't know".
        credits: What the results mean, if they are codes.
        needs: What to tell the user if there is no column of results.
    """

    name: str
    signature: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    attempt_rows: bool | None = False
    known: bool = True
    open: bool = False
    kc_models: bool = False
    not_answers: tuple[tuple[str, str, Fate], ...] = ()
    skill_separator: str = ""
    time_unit: TimeUnit = "s"
    time_separator: str = ""
    total_time: str = ""
    blank_is_wrong: bool = False
    credits: Mapping[str, float | None] = field(default_factory=dict)
    needs: str = ""

    def __post_init__(self) -> None:
        core = "|".join(self.signature).split("|")
        by_name = {role: core[at] for role in ROLES for at in named(core, role)}
        object.__setattr__(self, "columns", {**by_name, **self.columns})

    def headers(self, role: str) -> Sequence[str]:
        return self.columns.get(role, "").split("|")

    def columns_in(self, header: Sequence[str]) -> dict[str, list[int]]:
        """The position of each role's column in this header, if it is there."""
        found = {role: (positions(n, header) for n in self.headers(role)) for role in self.columns}
        return {role: next(filter(None, own), [])[:1] for role, own in found.items()}


_ASSISTMENTS = {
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
_UNGRADED = tuple(
    (name, "open_response", Fate.UNGRADED) for name in ("answer_type", "problem_type")
)
_DATASHOP = {"problem": "Problem Name", "step": "Step Name", "class": "Class"}
_RECALLED = {"0": None, "1": 0.0, "2": 1.0, "3": 1.0, "4": 1.0}
"""Anki's buttons are Again, Hard, Good and Easy. A card that was only rescheduled has 0."""

GENERIC = Layout("Plain table", attempt_rows=None, known=False, open=True)
EXPORT = Layout(
    "frtkt clean log",
    (EXPORT_ID,),
    {
        **{role: role for role in (*ROLES, "points", "max_points")},
        "answer_id": EXPORT_ID,
        "shared": EXPORT_SHARED,
    },
)
SEQUENCES = Layout(
    "pyKT sequences",
    columns={
        "student": "uid",
        "stand_in": "concepts|questions",
        "correct": "responses",
        "problem": "questions",
        "timestamp": "timestamps",
        "response_time": "usetimes",
        "answer_id": "(answer)",
    },
    time_unit="ms",
    skill_separator="_",
)
LAYOUTS = (
    EXPORT,
    Layout(
        "ASSISTments 2012",
        ("problem_log_id", "user_id", "ms_first_response|original|assistment_id"),
        {
            **_ASSISTMENTS,
            "skill": "skill|skill_name",
            "answer_id": "problem_log_id",
            "timestamp": "start_time",
        },
        open=True,
        not_answers=_UNGRADED,
    ),
    Layout(
        "ASSISTments 2009, full",
        ("order_id", "user_id", "list_skills|list_skill_ids"),
        {
            **_ASSISTMENTS,
            "skill": "list_skills",
            "skill_id": "list_skill_ids",
            "response_time": "ms_first_response_time|ms_first_response",
        },
        open=True,
        not_answers=_UNGRADED,
        skill_separator=";",
    ),
    Layout(
        "ASSISTments 2009",
        ("order_id", "user_id", "ms_first_response|original|assistment_id"),
        {**_ASSISTMENTS, "skill": "skill_name|skill"},
        open=True,
        not_answers=_UNGRADED,
    ),
    Layout(
        "ASSISTments 2015",
        ("user_id", "log_id", "sequence_id", "correct"),
        {"stand_in": "sequence_id", "order": "log_id"},
        attempt_rows=None,
        open=True,
    ),
    Layout(
        "ASSISTments 2017",
        ("problemId", "startTime", "timeTaken", "attemptCount", "hintCount"),
        {
            "student": "studentId|ITEST_id",
            "skill": "skill",
            "correct": "correct",
            "original": "original",
        },
        attempt_rows=True,
    ),
    Layout(
        "DataShop transactions",
        ("Anon Student Id", "Attempt At Step|Step Name", "Outcome"),
        {
            **_DATASHOP,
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
        kc_models=True,
        total_time="Step Duration (sec)",
    ),
    Layout(
        "DataShop problems",
        ("Anon Student Id", "Problem Name", "Steps", "Correct First Attempts"),
        {
            **_DATASHOP,
            "stand_in": "Problem Hierarchy",
            "correct": "Correct First Attempts",
            "out_of": "Steps",
            "timestamp": "Problem Start Time",
            "hints": "Hints",
        },
        total_time="Latency (sec)",
    ),
    Layout(
        "Anki reviews",
        ("id", "cid", "ease", "ivl"),
        {
            "student": FILE_NAME,
            "stand_in": "cid",
            "correct": "ease",
            "problem": "cid",
            "timestamp": "id",
            "response_time": "time",
        },
        time_unit="ms",
        credits=_RECALLED,
    ),
    Layout(
        "FSRS reviews",
        ("card_id", "review_time", "review_rating"),
        {
            "student": f"user_id|{FILE_NAME}",
            "stand_in": "card_id",
            "correct": "review_rating",
            "problem": "card_id",
            "timestamp": "review_time",
            "response_time": "review_duration",
        },
        time_unit="ms",
        credits=_RECALLED,
    ),
    Layout(
        "Riiid",
        ("user_id", "content_id", "answered_correctly"),
        {
            "stand_in": "part|tags",
            "correct": "answered_correctly",
            "problem": "content_id",
            "timestamp": "timestamp",
            "prior_time": "prior_question_elapsed_time",
            "bundle": "task_container_id",
        },
        not_answers=(
            ("content_type_id", "1|true", Fate.NOT_A_QUESTION),
            ("answered_correctly", "-1", Fate.NOT_A_QUESTION),
        ),
        time_unit="ms",
    ),
    Layout(
        "EdNet KT1",
        ("solving_id", "question_id"),
        {
            "student": f"user_id|student_id|student|user|{FILE_NAME}",
            "stand_in": "tags|part",
            "response": "user_answer",
            "key": "correct_answer",
            "timestamp": "timestamp",
            "response_time": "elapsed_time",
            "bundle": "solving_id",
        },
        time_unit="ms",
        needs="Join EdNet's questions.csv as a side table, which has the key and the tags.",
    ),
    Layout(
        "Eedi",
        ("QuestionId", "UserId", "IsCorrect", "AnswerId", "AnswerValue|DateAnswered|SubjectId"),
        # Its AnswerId is left unused.
        {"stand_in": "SubjectId", "class": "GroupId", "answer_id": ""},
        open=True,
    ),
    Layout(
        "Junyi 2015",
        ("user_id", "exercise", "time_done"),
        {
            "stand_in": "exercise",
            "correct": "correct",
            "step": "problem_type",
            "timestamp": "time_done",
            "response_time": "time_taken_attempts",
            "hints": "count_hints",
            "attempts": "count_attempts",
        },
        time_separator="&",
        total_time="time_taken",
    ),
    Layout(
        "Junyi 2019",
        ("uuid", "ucid", "is_correct"),
        {
            "student": "uuid",
            "stand_in": "ucid",
            "problem": "upid",
            "timestamp": "timestamp_TW",
            "order": "problem_number",
            "hints": "used_hint_cnt",
            "attempts": "total_attempt_cnt",
        },
        total_time="total_sec_taken",
    ),
    Layout(
        "slepemapy",
        ("place_asked", "place_answered"),
        {
            "stand_in": "place_asked",
            "response": "place_answered",
            "key": "place_asked",
            "problem": "place_asked",
            "step": "type",
            "timestamp": "inserted",
            "order": "id",
            "response_time": "response_time",
        },
        time_unit="ms",
        blank_is_wrong=True,
    ),
    Layout(
        "Kahoot report",
        ("Player", "Question Number", "Correct / Incorrect|Answer Status|Incorrect"),
        {
            "student": "Player",
            "stand_in": FILE_NAME,
            "correct": "Correct|Correct / Incorrect|Answer Status",
            "problem": "Question Number",
            "step": "Question",
            "response_time": "Answer Time (seconds)",
        },
        not_answers=(
            (
                "Question Number",
                r"\d+ (poll|survey|word cloud|open.ended|brainstorm|slide).*",
                Fate.NOT_A_QUESTION,
            ),
            ("Answer", "", Fate.NO_RESULT),
        ),
    ),
)
_CORES = [[set(map(bare, names.split("|"))) for names in each.signature] for each in LAYOUTS]


# As DataShop writes it, or as R renames it, and with the number that pandas or R gives a repeat.
_KC_MODEL = re.compile(r"(?i)KC(?: ?\((.+)\)|\.(?!Category)\.?(.+?)\.)(?:\.\d+)?")


def kc_models(header: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The headers of each KC model in a DataShop export, by the model's name."""
    models: dict[str, tuple[str, ...]] = {}
    for found in filter(None, map(_KC_MODEL.fullmatch, header)):
        model = found[1] or found[2]
        models[model] = (*models.get(model, ()), found[0])
    return models


def layout_of(header: Sequence[str]) -> Layout:
    """The first layout whose signature this header has, or else `GENERIC`."""
    names = {bare(name) for name in header}
    fits = (all(names & either for either in core) for core in _CORES)
    return next((each for each, fit in zip(LAYOUTS, fits, strict=True) if fit), GENERIC)
