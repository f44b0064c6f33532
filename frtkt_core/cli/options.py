"""Groups of options that several commands share. Each changes a part of the `Setup`.

A group's function is passed only the options that were given, so the rest keep the settings file's
value or the default.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import typer

import frtkt_core as frtkt
from frtkt_core.errors import InputError, quoted, require

if TYPE_CHECKING:
    from frtkt_core.saved import Setup

PAIRS = {
    "rows": ("--row", "6=student"),
    "values": ("--value", "E=skip"),
    "same_students": ("--same-student", "Zoe=Zoë"),
    "same_topics": ("--same-topic", "Fraction=Fractions"),
    "corrects": ("--corrects", "fixed.csv=week1.csv"),
    "quiz_classes": ("--quiz-class", "week1.csv=7A"),
    "quiz_dates": ("--quiz-date", "week1.csv=2026-09-14"),
}
"""By a field of `ReadOptions` that maps one text to another, its option and an example."""


_GIVEN, _RULE = "[SKILL:]PARAMETER=VALUE", "RULE=VALUE"
Apply = Callable[..., "Setup"]


class Group(NamedTuple):
    """Some options, and the function that applies them to a `Setup`."""

    options: tuple[Parameter, ...]
    apply: Apply


def group(*options: Parameter) -> Callable[[Apply], Group]:
    """A decorator that makes a `Group` of these options and a function."""
    return lambda apply: Group(options, apply)


def option(flag: str, kind: Any, about: str, metavar: str | None = None) -> Parameter:
    """An option as a parameter for Typer. It is None unless it is given."""
    annotation = Annotated[kind | None, typer.Option(flag, help=about, metavar=metavar)]
    return Parameter(_name(flag), Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _name(flag: str) -> str:
    """The keyword of a flag, such as day_first for --day-first/--month-first."""
    return flag.split("/")[0].removeprefix("--").replace("-", "_")


@group(option("--settings", Path, "A settings file from the dashboard. Other options override it."))
def settings_file(setup: "Setup | None", settings: Path | None = None) -> "Setup":
    """The settings to start from: those of `--settings`, or else a project's, or the defaults."""
    from frtkt_core.saved import Setup, load_setup

    return load_setup(settings) if settings else setup or Setup()


@group(
    option("--plan", Path, "Read by a plan from inspect --plan-out. Other options override it."),
    option(
        "--column",
        list[str],
        "Give a column a role. Repeatable. No name leaves the role unused.",
        "ROLE=NAME",
    ),
    option("--sheet", list[str], "A sheet of a workbook. Repeatable."),
    option("--kc-model", list[str], "The KC model of a DataShop export."),
    option("--keep-scaffolding", bool, "Keep ASSISTments' scaffolding."),
    option("--attempt-rows/--no-attempt-rows", bool, "Whether the log has a row per attempt."),
    option(
        "--correct-value",
        list[str],
        "The result that means correct, or full marks.",
        "[FILE=]VALUE",
    ),
    option("--time-unit", list[str], "The unit of response times.", "[FILE=]s|ms|min"),
    option("--encoding", list[str], "The encoding of text, such as cp1252.", "[FILE=]NAME"),
    option("--credit-threshold", float, "The partial credit that is right. Default: 1."),
    option("--day-first/--month-first", bool, "How to read 01/02/2026."),
    option("--year-first", bool, "Read 26-01-02 as 2026."),
    option("--decimal", Literal["point", "comma"], "How to read 1,234."),
    option("--ignore-case/--match-case", bool, "Ignore capitals in names, or not."),
    option(
        "--questions",
        list[str],
        "A mark book's columns of marks, such as 'Q*'. Repeatable.",
        "NAME",
    ),
    option("--blanks", Literal["skip", "wrong", "right"], "What a mark book's blank cell is."),
    option(
        "--row",
        list[str],
        "A mark book's row, as in 6=student or 30=left_out.",
        "[FILE:]NUMBER=ROLE",
    ),
    option("--turned/--no-turned", bool, "Whether the table has a column a student."),
    option("--value", list[str], "What a result means.", "RESULT=right|wrong|skip"),
    option("--same-student", list[str], "Two spellings of one student.", "NAME=NAME"),
    option("--same-topic", list[str], "Two spellings of one topic.", "NAME=NAME"),
    option("--corrects", list[str], "A mark book takes an earlier one's place.", "FILE=FILE"),
    option("--new", list[str], "A mark book, child or topic is new.", "NAME"),
    option("--quiz-class", list[str], "A mark book's class.", "FILE=CLASS"),
    option("--quiz-date", list[str], "A mark book's date.", "FILE=YYYY-MM-DD"),
    option("--accept-losses", bool, "Go on though most rows are lost."),
    option("--accept", list[str], "Go on past a check that asked. Repeatable.", "CHECK"),
    option("--leave-out", list[str], "Skip a file in an archive. Repeatable.", "FILE"),
    option("--keep", list[str], "Carry a column to the outputs. Repeatable.", "NAME"),
)
def reading(setup: "Setup", plan: Path | None = None, **given: Any) -> "Setup":
    """Apply the options that say how a log is read."""
    from frtkt_core.saved import load_plan

    require(
        len(set(given.get("kc_model", ()))) < 2,
        "A log is read by one KC model. To compare two, give frtkt skills --against the second.",
    )
    if "kc_model" in given:
        given["kc_model"] = given["kc_model"][0]
    columns: dict[str, tuple[str, ...]] = {}
    for role, name in _pairs("--column", given.pop("column", ()), "student=Name", str.partition):
        columns[role] = (*columns.get(role, ()), name)
    choices: list[dict[str, Any]] = [{"columns": columns}]
    for name, (flag, example) in PAIRS.items():
        texts = given.pop(_name(flag), ())
        choices.append({name: dict(_pairs(flag, texts, example, str.rpartition))})
    for name in ("correct_value", "time_unit", "encoding"):
        for text in given.pop(name, ()):
            file, _, own = text.rpartition("=")
            choices.append({"files": {file: {name: own}}} if file else {name: text})
    given = {name: tuple(own) if isinstance(own, list) else own for name, own in given.items()}
    options = load_plan(plan) if plan else setup.reading
    return replace(setup, reading=options.answered(given, *choices))


def _pairs(
    flag: str, texts: Sequence[str], example: str, split: Callable[[str, str], tuple[str, ...]]
) -> Iterator[tuple[str, str]]:
    for text in texts:
        left, equals, right = split(text, "=")
        require(equals, f"{flag} {quoted([text])} has no =. Write it as in {flag} {example}.")
        yield left.strip(), right.strip()


@group(
    option("--cuts", str, "Percentiles between the time bins. Default: 5,50,95."),
    option(
        "--previous",
        Literal["any", "skill"],
        "The previous answer is on any skill, or on the same one.",
    ),
    option(
        "--scale",
        Literal["percentile", "sd"],
        "Cut by percentiles, or by standard deviations of log time.",
    ),
    option("--paper", bool, "The paper's filters and its unbounded fit."),
)
def binning(setup: "Setup", cuts: str | None = None, paper: bool = False, **given: Any) -> "Setup":
    """Apply the options that say how times are binned, and `--paper`."""
    study = setup.study.with_paper_protocol() if paper else setup.study
    try:
        if cuts is not None:
            given["cuts"] = tuple(map(float, cuts.replace("/", ",").split(",")))
    except ValueError as error:
        raise InputError(f"--cuts {quoted([cuts])} is not numbers. Write it as 5,50,95.") from error
    return replace(setup, study=replace(study, **given))


@group(
    option("--forget/--no-forget", bool, "Whether a known skill can be lost."),
    option("--max-guess", float, "The bound on guess. Default: 0.49."),
    option("--max-slip", float, "The bound on slip. Default: 0.49."),
    option("--shrinkage", float, "Pseudo-answers toward all skills. Default: 10."),
    option("--guess-slip-by", str, "Let guess and slip differ by it, such as problem.", "COLUMN"),
    option("--learn-by", str, "Let learn differ by it.", "COLUMN"),
    option("--prior-by", str, "Let the prior differ by it, such as class.", "COLUMN"),
    option("--fix", list[str], "Hold a parameter, as in slip=0.1. Repeatable.", _GIVEN),
    option("--start", list[str], "Start a parameter from a value. Repeatable.", _GIVEN),
)
def tracing(setup: "Setup", **given: Any) -> "Setup":
    """Apply the options that say how knowledge tracing is fitted."""
    bkt = setup.study.bkt
    fixed = (*bkt.fixed, *map(_given, given.pop("fix", ())))
    start = (*bkt.start, *map(_given, given.pop("start", ())))
    return _with_study(setup, bkt=replace(bkt, fixed=fixed, start=start, **given))


def _with_study(setup: "Setup", **given: Any) -> "Setup":
    """Change the study's settings, and keep the columns that they name when the log is read."""
    study = replace(setup.study, **given)
    reading = setup.reading.answered({"keep": study.kept_columns})
    return replace(setup, reading=reading, study=study)


def _given(text: str) -> "frtkt.Given":
    target, _, value = text.rpartition("=")
    skill, _, parameter = target.rpartition(":")
    try:
        number = float(value.replace(",", "."))
    except ValueError as error:
        raise InputError(
            f"{quoted([text])} gives no number. Write it as slip=0.1, or as Ratios:slip=0.1."
        ) from error
    return frtkt.Given(parameter.strip().lower(), number, skill.strip() or None)


@group(
    option("--folds", int, "Folds of students. Default: 5."),
    option("--seed", int, "Decides the folds and resamples. Default: 0."),
    option("--folds-by", str, "Keep each class, or the like, in one fold.", "COLUMN"),
    option(
        "--forward",
        float,
        "Fit to this share of the earliest answers, and test on the rest.",
        "SHARE",
    ),
)
def testing(setup: "Setup", **given: Any) -> "Setup":
    """Apply the options that say which answers are held out for testing."""
    if given.get("folds") or given.get("forward"):  # in place of how the settings held answers out
        setup = replace(setup, study=replace(setup.study, forward=None), test_log=())
    return _with_study(setup, **given)


@group(
    option("--by", list[str], "Results by ability, opportunity or a column. Repeatable.", "NAME")
)
def grouping(setup: "Setup", **given: Any) -> "Setup":
    """Apply `--by`, which breaks the results down by group."""
    return _with_study(setup, **given)


@group(option("--models", list[str], "More models, such as ratings_time,logistic+frt."))
def more_models(setup: "Setup", models: Sequence[str] = ()) -> "Setup":
    """Apply `--models`, which chooses further models to fit."""
    return replace(setup, study=replace(setup.study, models=_listed(models))) if models else setup


@group(
    option("--mastered-chance", float, "The least for Mastered. Default: 0.8."),
    option("--help-chance", float, "Under it may be Needs help. Default: 0.5."),
)
def banding(setup: "Setup", **given: Any) -> "Setup":
    """Apply the options that set the chances for Mastered and Needs help."""
    return replace(setup, classroom=replace(setup.classroom, **given))


@group(
    option("--test", list[str], "The column of the test to predict."),
    option("--later", list[str], "The column of a later test."),
    option("--strands", list[str], "A later test's strands, such as 'strand_*'.", "PATTERN"),
    option("--by-month", bool, "The error, month by month."),
    option("--until", str, "The test date. Only earlier answers count.", "YYYY-MM-DD"),
    option("--scores-id", str, "The column of student ids."),
    option("--scores-id-end", str, "A second column of the id, such as the surname."),
    option("--grades", list[str], "Grades from lowest to highest, as in E,D,C,B,A."),
    option(
        "--match-ids",
        Literal["as-written", "leading-zeros", "prefix", "word-order"],
        "What to overlook in ids.",
    ),
    option("--scores-sheet", str, "The sheet of a workbook of scores."),
    option("--maximum", float, "The highest possible score."),
    option("--missing", list[str], "Codes for no score. Default: -999."),
    option("--real-scores", list[str], "Far values that are no code."),
    option("--items", list[str], "The test's item columns, such as 'item_*'."),
    option("--similar", list[str], "Columns of similar tests, for the proxy."),
    option("--margin", float, "How far below is still as good. Default: 0.05."),
)
def scoring(setup: "Setup", **given: Any) -> "Setup":
    """Apply the options that say how test scores are read and predicted."""
    for name in given.keys() & {"missing", "real_scores", "items", "similar", "strands", "grades"}:
        given[name] = _listed(given[name])
    fields = {"scores_id": "student", "scores_id_end": "student_end", "scores_sheet": "sheet"}
    given = {fields.get(name, name): value for name, value in given.items()}
    decimal = setup.reading.in_force.decimal or setup.scores.decimal
    return replace(setup, scores=replace(setup.scores, decimal=decimal, **given))


@group(
    option(
        "--parameters",
        list[Path],
        "Today's: a file, PRIOR,LEARN,GUESS,SLIP for every skill, or one of each.",
        "TODAY",
    ),
    option("--today", str, "Today's rule. Default: given_mastery=0.95, or in_a_row=3.", _RULE),
    option("--stop", str, "A rule in its place.", _RULE),
    option("--least", int, "Answers that a new rule waits for."),
    option(
        "--promise", float, "Of those let go sooner, the share right next. Default: 0.8.", "SHARE"
    ),
)
def stopping(setup: "Setup", parameters: Sequence[Path] = (), **given: Any) -> "Setup":
    """Apply the options that say what the tutor does today, and what is asked of a change."""
    tutor = setup.tutor.with_parameters(_parameters(parameters)) if parameters else setup.tutor
    if "stop" in given:
        given["chosen"] = given.pop("stop")
    return replace(setup, tutor=replace(tutor, **given))


def _parameters(paths: Sequence[Path]) -> "frtkt.ParameterSet":
    """The parameters in a file, or four numbers for every skill, or both."""
    files, every = [], []
    for text in map(str, paths):
        four = re.fullmatch(",".join([r"\s*(-?\d*\.?\d+)\s*"] * 4), text)
        if four and not os.path.lexists(text):
            every.append(frtkt.Parameters(*map(float, four.groups())))
        else:
            files.append(text)
    require(len(files) < 2 and len(every) < 2, "Give --parameters one file, four numbers, or both.")
    loaded = frtkt.load_parameters(files[0]) if files else frtkt.ParameterSet(every=every[0])
    return replace(loaded, every=every[0] if every else None)


def _listed(texts: Sequence[str]) -> tuple[str, ...]:
    """The items of an option that may be repeated, and may hold several with commas between."""
    return tuple(filter(None, map(str.strip, ",".join(texts).split(","))))
