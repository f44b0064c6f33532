"""Groups of options that several commands share. Each changes a part of the `Setup`.

An option that is not given is None, and leaves the settings file's value or the default.
"""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import typer

import frtkt_core as frtkt
from frtkt_core.errors import InputError, quoted, require

if TYPE_CHECKING:
    from frtkt_core.bkt import Given
    from frtkt_core.saved import Setup

Part = TypeVar("Part")
_GIVEN = "[SKILL:]PARAMETER=VALUE"
_RULE = "RULE=VALUE"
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


def _option(about: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=about, metavar=metavar)


def settings_file(
    setup: "Setup | None",
    settings: Annotated[
        Path | None,
        _option("A settings file from the dashboard. Other options override it."),
    ] = None,
) -> "Setup":
    """The settings to start from: those of `--settings`, or else a project's, or the defaults."""
    from frtkt_core.saved import Setup, load_setup

    return load_setup(settings) if settings else setup or Setup()


def reading(
    setup: "Setup",
    plan: Annotated[
        Path | None, _option("Read by a plan from inspect --plan-out. Other options override it.")
    ] = None,
    column: Annotated[
        list[str] | None,
        _option(
            "Give a column a role. Repeatable. No name leaves the role unused.", metavar="ROLE=NAME"
        ),
    ] = None,
    sheet: Annotated[list[str] | None, _option("A sheet of a workbook. Repeatable.")] = None,
    kc_model: Annotated[list[str] | None, _option("The KC model of a DataShop export.")] = None,
    keep_scaffolding: Annotated[
        bool | None, _option("Keep ASSISTments' scaffolding.", "--keep-scaffolding")
    ] = None,
    attempt_rows: Annotated[bool | None, _option("Whether the log has a row per attempt.")] = None,
    correct_value: Annotated[
        list[str] | None,
        _option("The result that means correct, or full marks.", metavar="[FILE=]VALUE"),
    ] = None,
    time_unit: Annotated[
        list[str] | None, _option("The unit of response times.", metavar="[FILE=]s|ms|min")
    ] = None,
    encoding: Annotated[
        list[str] | None, _option("The encoding of text, such as cp1252.", metavar="[FILE=]NAME")
    ] = None,
    credit_threshold: Annotated[
        float | None, _option("The partial credit that is right. Default: 1.")
    ] = None,
    day_first: Annotated[
        bool | None, _option("How to read 01/02/2026.", "--day-first/--month-first")
    ] = None,
    year_first: Annotated[bool | None, _option("Read 26-01-02 as 2026.", "--year-first")] = None,
    decimal: Annotated[Literal["point", "comma"] | None, _option("How to read 1,234.")] = None,
    ignore_case: Annotated[
        bool | None, _option("Ignore capitals in names, or not.", "--ignore-case/--match-case")
    ] = None,
    questions: Annotated[
        list[str] | None,
        _option("A mark book's columns of marks, such as 'Q*'. Repeatable.", metavar="NAME"),
    ] = None,
    blanks: Annotated[
        Literal["skip", "wrong", "right"] | None, _option("What a mark book's blank cell is.")
    ] = None,
    row: Annotated[
        list[str] | None,
        _option("A mark book's row, as in 6=student or 30=left_out.", metavar="[FILE:]NUMBER=ROLE"),
    ] = None,
    turned: Annotated[bool | None, _option("Whether the table has a column a student.")] = None,
    value: Annotated[
        list[str] | None, _option("What a result means.", metavar="RESULT=right|wrong|skip")
    ] = None,
    same_student: Annotated[
        list[str] | None, _option("Two spellings of one student.", metavar="NAME=NAME")
    ] = None,
    same_topic: Annotated[
        list[str] | None, _option("Two spellings of one topic.", metavar="NAME=NAME")
    ] = None,
    corrects: Annotated[
        list[str] | None, _option("A mark book takes an earlier one's place.", metavar="FILE=FILE")
    ] = None,
    new: Annotated[
        list[str] | None, _option("A mark book, child or topic is new.", metavar="NAME")
    ] = None,
    quiz_class: Annotated[
        list[str] | None, _option("A mark book's class.", metavar="FILE=CLASS")
    ] = None,
    quiz_date: Annotated[
        list[str] | None, _option("A mark book's date.", metavar="FILE=YYYY-MM-DD")
    ] = None,
    accept_losses: Annotated[
        bool | None, _option("Go on though most rows are lost.", "--accept-losses")
    ] = None,
    accept: Annotated[
        list[str] | None, _option("Go on past a check that asked. Repeatable.", metavar="CHECK")
    ] = None,
    leave_out: Annotated[
        list[str] | None, _option("Skip a file in an archive. Repeatable.", metavar="FILE")
    ] = None,
    keep: Annotated[
        list[str] | None, _option("Carry a column to the outputs. Repeatable.", metavar="NAME")
    ] = None,
) -> "Setup":
    """Apply the options that say how a log is read."""
    from frtkt_core.saved import load_plan

    given = {
        name: own for name, own in locals().items() if name not in ("setup", "plan", "load_plan")
    }
    require(
        len(set(kc_model or ())) < 2,
        "A log is read by one KC model. To compare two, give frtkt skills --against the second.",
    )
    given["kc_model"] = kc_model[0] if kc_model else None
    choices: list[dict[str, Any]] = [{"columns": {}}]
    for role, name in _pairs("--column", given.pop("column"), "student=Name", str.partition):
        choices[0]["columns"][role] = (*choices[0]["columns"].get(role, ()), name)
    for name, (flag, example) in PAIRS.items():
        texts = given.pop(flag[2:].replace("-", "_"))
        choices.append({name: dict(_pairs(flag, texts, example, str.rpartition))})
    for name in ("correct_value", "time_unit", "encoding"):
        for text in given.pop(name) or ():
            file, _, own = text.rpartition("=")
            choices.append({"files": {file: {name: own}}} if file else {name: text})
    given = {
        n: tuple(own) if isinstance(own, list) else own
        for n, own in given.items()
        if own is not None
    }
    options = load_plan(plan) if plan else setup.reading
    return replace(setup, reading=options.answered(given, *choices))


def _pairs(
    flag: str, texts: list[str] | None, example: str, split: Callable[[str, str], tuple[str, ...]]
) -> Iterator[tuple[str, str]]:
    for text in texts or ():
        left, equals, right = split(text, "=")
        require(equals, f"{flag} {quoted([text])} has no =. Write it as in {flag} {example}.")
        yield left.strip(), right.strip()


def binning(
    setup: "Setup",
    cuts: Annotated[
        str | None, _option("Percentiles between the time bins. Default: 5,50,95.")
    ] = None,
    previous: Annotated[
        Literal["any", "skill"] | None,
        _option("The previous answer is on any skill, or on the same one."),
    ] = None,
    scale: Annotated[
        Literal["percentile", "sd"] | None,
        _option("Cut by percentiles, or by standard deviations of log time."),
    ] = None,
    paper: Annotated[
        bool | None, _option("The paper's filters and its unbounded fit.", "--paper")
    ] = None,
) -> "Setup":
    """Apply the options that say how times are binned, and `--paper`."""
    study = setup.study.with_paper_protocol() if paper else setup.study
    try:
        numbers = None if cuts is None else tuple(map(float, cuts.replace("/", ",").split(",")))
    except ValueError as error:
        raise InputError(f"--cuts {quoted([cuts])} is not numbers. Write it as 5,50,95.") from error
    return replace(setup, study=_changed(study, cuts=numbers, previous=previous, scale=scale))


def tracing(
    setup: "Setup",
    forget: Annotated[bool | None, _option("Whether a known skill can be lost.")] = None,
    max_guess: Annotated[float | None, _option("The bound on guess. Default: 0.49.")] = None,
    max_slip: Annotated[float | None, _option("The bound on slip. Default: 0.49.")] = None,
    shrinkage: Annotated[
        float | None, _option("Pseudo-answers toward all skills. Default: 10.")
    ] = None,
    guess_slip_by: Annotated[
        str | None, _option("Let guess and slip differ by it, such as problem.", metavar="COLUMN")
    ] = None,
    learn_by: Annotated[str | None, _option("Let learn differ by it.", metavar="COLUMN")] = None,
    prior_by: Annotated[
        str | None, _option("Let the prior differ by it, such as class.", metavar="COLUMN")
    ] = None,
    fix: Annotated[
        list[str] | None, _option("Hold a parameter, as in slip=0.1. Repeatable.", metavar=_GIVEN)
    ] = None,
    start: Annotated[
        list[str] | None, _option("Start a parameter from a value. Repeatable.", metavar=_GIVEN)
    ] = None,
) -> "Setup":
    """Apply the options that say how knowledge tracing is fitted."""
    given = {
        name: value for name, value in locals().items() if name not in ("setup", "fix", "start")
    }
    bkt = setup.study.bkt
    values = {
        "fixed": (*bkt.fixed, *map(_given, fix or ())),
        "start": (*bkt.start, *map(_given, start or ())),
    }
    return _with_study(setup, bkt=_changed(bkt, **given, **values))


def _with_study(setup: "Setup", **given: Any) -> "Setup":
    """Change the study's settings, and keep the columns that they name when the log is read."""
    study = _changed(setup.study, **given)
    reading = setup.reading.answered({"keep": study.kept_columns})
    return replace(setup, reading=reading, study=study)


def _given(text: str) -> "Given":
    from frtkt_core.bkt import Given

    target, _, value = text.rpartition("=")
    skill, _, parameter = target.rpartition(":")
    try:
        number = float(value.replace(",", "."))
    except ValueError as error:
        raise InputError(
            f"{quoted([text])} gives no number. Write it as slip=0.1, or as Ratios:slip=0.1."
        ) from error
    return Given(parameter.strip().lower(), number, skill.strip() or None)


def testing(
    setup: "Setup",
    folds: Annotated[int | None, _option("Folds of students. Default: 5.")] = None,
    seed: Annotated[int | None, _option("Decides the folds and resamples. Default: 0.")] = None,
    folds_by: Annotated[
        str | None, _option("Keep each class, or the like, in one fold.", metavar="COLUMN")
    ] = None,
    forward: Annotated[
        float | None,
        _option(
            "Fit to this share of the earliest answers, and test on the rest.", metavar="SHARE"
        ),
    ] = None,
) -> "Setup":
    """Apply the options that say which answers are held out for testing."""
    if folds or forward:  # in place of how the settings held answers out
        setup = replace(setup, study=replace(setup.study, forward=None), test_log=())
    return _with_study(setup, folds=folds, seed=seed, folds_by=folds_by, forward=forward)


def grouping(
    setup: "Setup",
    by: Annotated[
        list[str] | None,
        _option("Results by ability, opportunity or a column. Repeatable.", metavar="NAME"),
    ] = None,
) -> "Setup":
    """Apply `--by`, which breaks the results down by group."""
    return _with_study(setup, by=by)


def more_models(
    setup: "Setup",
    models: Annotated[
        list[str] | None, _option("More models, such as ratings_time,logistic+frt.")
    ] = None,
) -> "Setup":
    """Apply `--models`, which chooses further models to fit."""
    return replace(setup, study=_changed(setup.study, models=_listed(models)))


def banding(
    setup: "Setup",
    mastered_chance: Annotated[
        float | None, _option("The least for Mastered. Default: 0.8.")
    ] = None,
    help_chance: Annotated[
        float | None, _option("Under it may be Needs help. Default: 0.5.")
    ] = None,
) -> "Setup":
    """Apply the options that set the chances for Mastered and Needs help."""
    chances = {"mastered_chance": mastered_chance, "help_chance": help_chance}
    return replace(setup, classroom=_changed(setup.classroom, **chances))


def scoring(
    setup: "Setup",
    test: Annotated[list[str] | None, _option("The column of the test to predict.")] = None,
    later: Annotated[list[str] | None, _option("The column of a later test.")] = None,
    strands: Annotated[
        list[str] | None, _option("A later test's strands, such as 'strand_*'.", metavar="PATTERN")
    ] = None,
    by_month: Annotated[bool | None, _option("The error, month by month.", "--by-month")] = None,
    until: Annotated[
        str | None, _option("The test date. Only earlier answers count.", metavar="YYYY-MM-DD")
    ] = None,
    scores_id: Annotated[str | None, _option("The column of student ids.")] = None,
    scores_id_end: Annotated[
        str | None, _option("A second column of the id, such as the surname.")
    ] = None,
    grades: Annotated[
        list[str] | None, _option("Grades from lowest to highest, as in E,D,C,B,A.")
    ] = None,
    match_ids: Annotated[
        Literal["as-written", "leading-zeros", "prefix", "word-order"] | None,
        _option("What to overlook in ids."),
    ] = None,
    scores_sheet: Annotated[str | None, _option("The sheet of a workbook of scores.")] = None,
    maximum: Annotated[float | None, _option("The highest possible score.")] = None,
    missing: Annotated[list[str] | None, _option("Codes for no score. Default: -999.")] = None,
    real_scores: Annotated[list[str] | None, _option("Far values that are no code.")] = None,
    items: Annotated[
        list[str] | None, _option("The test's item columns, such as 'item_*'.")
    ] = None,
    similar: Annotated[
        list[str] | None, _option("Columns of similar tests, for the proxy.")
    ] = None,
    margin: Annotated[
        float | None, _option("How far below is still as good. Default: 0.05.")
    ] = None,
) -> "Setup":
    """Apply the options that say how test scores are read and predicted."""
    given = {name: value for name, value in locals().items() if name != "setup"}
    for name in ("missing", "real_scores", "items", "similar", "strands", "grades"):
        given[name] = _listed(given[name])
    given |= {"student": given.pop("scores_id"), "sheet": given.pop("scores_sheet")}
    given["student_end"] = given.pop("scores_id_end")
    return replace(
        setup, scores=_changed(setup.scores, **given, decimal=setup.reading.in_force.decimal)
    )


def stopping(
    setup: "Setup",
    parameters: Annotated[
        list[Path] | None,
        _option(
            "Today's: a file, PRIOR,LEARN,GUESS,SLIP for every skill, or one of each.",
            metavar="TODAY",
        ),
    ] = None,
    today: Annotated[
        str | None,
        _option("Today's rule. Default: given_mastery=0.95, or in_a_row=3.", metavar=_RULE),
    ] = None,
    stop: Annotated[str | None, _option("A rule in its place.", metavar=_RULE)] = None,
    least: Annotated[int | None, _option("Answers that a new rule waits for.")] = None,
    promise: Annotated[
        float | None,
        _option("Of those let go sooner, the share right next. Default: 0.8.", metavar="SHARE"),
    ] = None,
) -> "Setup":
    """Apply the options that say what the tutor does today, and what is asked of a change."""
    tutor = setup.tutor.with_parameters(_parameters(parameters)) if parameters else setup.tutor
    given: dict[str, Any] = {"today": today, "chosen": stop, "least": least, "promise": promise}
    return replace(setup, tutor=replace(tutor, **{n: v for n, v in given.items() if v is not None}))


def _parameters(paths: list[Path]) -> "frtkt.ParameterSet":
    given = [*map(str, paths)]
    number = r"\s*(-?\d*\.?\d+)\s*"
    four = [re.fullmatch(",".join([number] * 4), own) for own in given if not os.path.lexists(own)]
    every = [frtkt.Parameters(*map(float, own.groups())) for own in four if own]
    files = [own for own in given if own not in [each[0] for each in four if each]]
    require(len(files) < 2 and len(every) < 2, "Give --parameters one file, four numbers, or both.")
    if not files:
        return frtkt.ParameterSet(every=every[0])
    return replace(frtkt.load_parameters(files[0]), every=next(iter(every), None))


def _listed(texts: list[str] | None) -> tuple[str, ...] | None:
    """The items of an option that may be repeated, and may hold several with commas between."""
    return (
        None if texts is None else tuple(filter(None, map(str.strip, ",".join(texts).split(","))))
    )


def _changed(part: Part, **given: Any) -> Part:
    changes = {name: value for name, value in given.items() if value is not None}
    return replace(part, **changes)  # type: ignore[type-var]
