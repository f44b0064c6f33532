"""Each command's result, as text or as JSON."""

from frtkt_core.classroom import Classroom, TrackRecord
from frtkt_core.classroom import wording as class_wording
from frtkt_core.classroom.class_model import coverage
from frtkt_core.cli.terminal import say, show
from frtkt_core.content import Health, SkillModels
from frtkt_core.errors import counted, quoted
from frtkt_core.files import to_json
from frtkt_core.log import Log
from frtkt_core.models.fitting.registry import model_label
from frtkt_core.models.serving.model import Model
from frtkt_core.proficiency import ScoreStudy
from frtkt_core.proficiency.prediction import RECONSTRUCTION
from frtkt_core.reading import Plan
from frtkt_core.report import (
    class_tables,
    content_tables,
    reading,
    score_tables,
    tables,
    tutor_tables,
)
from frtkt_core.report.exports import SIMULATED
from frtkt_core.report.run_record import run_record
from frtkt_core.saved import Setup, as_plain
from frtkt_core.study import Comparison, Placebo, Study, Tuning, wording
from frtkt_core.study.side_by_side import Across
from frtkt_core.study.split import Split
from frtkt_core.tutor import Replay, Shipment
from frtkt_core.tutor import wording as tutor_wording

MOST_PLANS, MOST_SKILLS = 6, 10


def _json(value: object) -> None:
    print(to_json(value), end="")


def audit(log: Log, plan: Plan, json: bool) -> None:
    """Print how a log was read, and what became of its rows."""
    if json:
        return _json({**log.summary(), **log.audit.to_dict()})
    say(log.simulated and SIMULATED, reading.size_sentence(log), reading.results_sentence(log))
    for each in reading.readings(log.audit):
        say(*each.lines())
    for table in plan.tables[:MOST_PLANS]:
        lead = f"{next(iter(table.files))}: " if plan.tables[1:] else ""
        say(*(lead + line for line in reading.decisions(table)))
    say(*reading.side_tables(log.audit), *reading.unused_parts(log.audit))
    show(tables.audit(log.audit.exclusions(), "Merged or excluded", log.audit.noun))
    show(tables.audit(log.audit.reinterpretations(), "Kept, with a change", log.audit.noun))
    return say(*log.audit.notes, *log.audit.private_notes)


def _given(split: Split) -> list[str]:
    return [reading.sentence(part, log) for part, log in split.given.items()]


def comparison(result: Comparison, setup: Setup, json: bool) -> None:
    """Print a comparison's verdict, its models' errors and its tests."""
    if json:
        return _json(run_record(result, setup))
    say(result.log.simulated and SIMULATED, *_given(result.split))
    say(result.headline, result.detail, result.paper_test and wording.paper_line(result.paper_test))
    say(result.signal_line, result.exploratory and wording.EXPLORATORY)
    show(tables.models(result))
    if result.timing:
        table = ", ".join(f"{share:.3f}" for share in result.timing.table)
        say(f"Share right after each time bin: {table}", f"Combined = {result.timing.formula}")
    show(tables.all_tests(result))
    for name in result.settings.by:
        table = result.by(name)
        say(f"By {name}, {tables.which_test(result)}:")
        show(tables.groups(table))
        say(wording.left_out(len(result.log) - table["answers"].sum()))
        for model in result.asked_for:
            say(f"By {name}, {model_label(model)}:")
            show(tables.accuracy(result.by_group(name, model)))
    return say(f"Settings: {result.description}.", *result.notes)


def across(result: Across, json: bool) -> None:
    """Print what time adds in each log, and over all."""
    if json:
        return _json(result.to_dict())
    say(result.simulated and SIMULATED, result.headline, result.detail)
    show(tables.gains(result))
    show(tables.logs(result))
    shares = result.time_table().pivot_table("value", "log", "bin", sort=False)
    say("The share right after each time bin:")
    show(shares.map("{:.1%}".format, "ignore").fillna("–").reset_index(names="Log"))
    return say(*result.notes)


def tuning(result: Tuning, placebo: Placebo | None, split: Split, json: bool) -> None:
    """Print what the search for cuts found, and any placebo's result."""
    facts = result.to_dict()
    if json:
        return _json({**facts, "placebo": placebo and placebo.to_dict()})
    say(facts["simulated"] and SIMULATED, *_given(split), result.sentence)
    say(wording.after_search(result.verdict), facts["exploratory"] and wording.EXPLORATORY_SEARCH)
    return say(placebo and placebo.sentence, *result.notes)


def scores(result: ScoreStudy, json: bool) -> None:
    """Print how well the log predicts the test scores."""
    if json:
        return _json(result.to_dict())
    say(result.simulated and SIMULATED, result.headline, result.detail, result.matching.sentence)
    show(score_tables.score_models(result))
    show(score_tables.weights(result.model).rename(columns={"Metric": f"{result.label} model"}))
    show(score_tables.later_test(result))
    if result.strands:
        say(*result.strands.sentences)
        show(score_tables.strands(result.strands.summary()))
    if result.by_month is not None:
        show(score_tables.months(result.by_month))
    if result.proxy:
        say(result.proxy.headline("the similar tests"), result.proxy.detail)
    return say(result.split_half and result.split_half.sentence, *result.notes, RECONSTRUCTION)


def model(result: Model, study: Study, json: bool) -> None:
    """Print which models were fitted, and to what. The JSON is the model itself."""
    if json:
        return _json(as_plain(result))
    say(result.simulated and SIMULATED, reading.size_sentence(study.log))
    say(*study.split(result.settings).left_out)
    return say(f"Fitted {', '.join(result.parts)} to {counted(len(result.skills), 'skill')}.")


def prediction(result: Model, log: Log, json: bool) -> None:
    """Print the size of the log that was predicted, and how much of it the model covers."""
    simulated = log.simulated or result.simulated
    if json:
        unknown = {
            "unseen_skills": result.unseen_skills(log),
            "missing_columns": result.missing_columns(log),
        }
        return _json({**log.summary(), "simulated": simulated, **unknown})
    return say(simulated and SIMULATED, reading.size_sentence(log), coverage(result, log))


def classroom(room: Classroom, checked: TrackRecord, notes: list[str], simulated: bool) -> None:
    """Print the class's main finding, and the track record of its bands."""
    say(simulated and SIMULATED, *notes)
    for name, own in (classes := room.each_class()).items():
        say(name and f"Class {name}:", *class_wording.finding(own))
    if len(classes) > 1:
        show(class_tables.by_class(room.by_class))
    say(class_wording.track_record(checked, room.settings))


def replay(result: Replay, json: bool) -> None:
    """Print what today's rule does, and what an early exit or the chosen rule would change."""
    if json:
        return _json(result.to_dict())
    split = result.player.split
    say(result.log.simulated and SIMULATED, *_given(split), tutor_wording.today(result))
    say(tutor_wording.parameters(result), tutor_wording.left_out(result.settings.bkt.columns))
    say(*tutor_wording.finding(result))
    if change := result.change:
        say(tutor_wording.saving(change), change.rule.today and tutor_wording.sooner(change))
        say(change.rule.no_exit and f"These have no exit: {quoted(change.rule.no_exit, 20)}.")
        show(tutor_tables.by_third(change))
    if not result.tutor.chosen and (rated := result.best_chance):
        say("With frtkt's tracker:", *tutor_wording.finding(result, "chance"), repr(rated.rule))
    return say(tutor_wording.LIMIT, *split.notes)


def shipment(result: Shipment, json: bool, whole: bool) -> None:
    """Print what a file for a tutor would do, and with `whole` each skill's change too."""
    if json:
        rows = {"skills": result.changes.to_dict("records"), "change": result.change.to_dict()}
        return _json({**result.run_as.to_dict(), **rows, "simulated": result.simulated})
    skills = counted(len(result.table), "skill")
    say(result.simulated and SIMULATED, f"The file has {skills}, for stopping at {result.run_as}.")
    say(tutor_wording.the_file(result), tutor_wording.longer(result.change))
    if whole:
        show(result.changes.round(3))
    say(tutor_wording.left_out(result.columns), *tutor_wording.notices(result))
    return say(tutor_wording.recipe(result))


def health(result: Health, other: SkillModels | None, json: bool) -> None:
    """Print the skills and problems to look at, and any comparison with another skill model."""
    if json:
        return _json({**result.to_dict(), "against": other and other.to_dict()})
    say(result.log.simulated and SIMULATED, reading.size_sentence(result.log))
    say(result.headline, result.detail)
    show(content_tables.findings(result))
    if other:
        say(other.headline, other.detail)
        show(content_tables.skill_models(other, MOST_SKILLS))
    return None
