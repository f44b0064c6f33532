"""A replay and an export in words."""

import math

import numpy as np

from frtkt_core.errors import counted, quoted
from frtkt_core.models.serving.stopping import BEFORE_AN_EXIT, StopRule
from frtkt_core.stats.significance import ALPHA, p_text
from frtkt_core.tutor.change import Change
from frtkt_core.tutor.early_exit import FEWEST_NEXT
from frtkt_core.tutor.formats import FORMATS, NEEDED
from frtkt_core.tutor.replay import Replay
from frtkt_core.tutor.shipping import NO_LEARNING, SOURCES, UNSAFE, Shipment

LIMIT = (
    "A replay shows who could already answer. It cannot show what the skipped practice would have "
    "taught, nor anything past the point where the real tutor stopped."
)
USUAL_WAIT = 5
"""About how many more answers a student may need, where the log ends before a rule is met."""
HELD_OUT = (
    "To be fair, the exit is chosen on four fifths of the students and tried on the rest, in turn. "
    "The file's is chosen on all of them, so its figures can differ."
)


def finding(replay: Replay, measure: str = "predicted") -> tuple[str, str]:
    """The headline and the line below it: of the chosen rule, or of the exit by a measure."""
    search, promise = replay.exits[measure], f"{replay.tutor.promise:.0%}"
    if change := replay.change if replay.tutor.chosen else search.suggested:
        rule, right = change.rule, readiness(change, replay.tutor.promise)
        if replay.tutor.chosen:
            return f"Stopping at {rule} would {amount(change)}.", right
        plain = " In this log, two right in a row always reach that." * search.is_two_in_a_row(rule)
        return f"An early exit would {amount(change)}.", f"{_exit_in_words(rule)}{plain} {right}"
    if search.tried and search.tried.sooner:
        why = (
            f"The best keeps the promise of {promise} only for the students that it is picked on. "
            f"Of the others, {search.tried.right_sooner:.0%} get their next answer right."
        )
    elif replay.today.rule == "in_a_row" and replay.today.value <= BEFORE_AN_EXIT:
        why = "It already stops by two right in a row, which is the soonest that an exit could."
    elif len(search.candidates) < FEWEST_NEXT:
        why = f"Under {FEWEST_NEXT} students go on after two right in a row, too few to tell."
    else:
        why = f"At no value do {promise} of those let go sooner get their next answer right."
    return "Keep today's rule: no early exit is suggested.", why


def by_the_other_measure(replay: Replay, measure: str) -> str:
    """What the exit that is not by this measure would give."""
    other = replay.suggestion if measure == "chance" else replay.best_chance
    how = "In your own code, by KT's prediction" if measure == "chance" else "With frtkt's tracker"
    return f"{how}, an exit would {amount(other)}." if other else ""


def for_oatutor(shipment: Shipment) -> tuple[str, str]:
    """The headline and the line below it, of new parameters at OATutor's one threshold."""
    change, value = shipment.change, shipment.run_as.value
    return (
        f"New parameters, at a threshold of {value:g}, would {amount(change)}.",
        f"{readiness(change, shipment.tutor.promise)} OATutor cannot run an early exit.",
    )


def readiness(change: Change, promise: float) -> str:
    """How those who are let go sooner do next, and whether that clearly breaks the promise."""
    if not change.sooner:
        return "Nobody is let go sooner."
    said = f"Of those let go sooner, {change.right_sooner:.1%} get their next answer right"
    if change.right_interval[1] < promise:
        return f"{said}. That breaks the promise of {promise:.0%}, so it is not recommended."
    if change.right_sooner < promise - 0.005:
        return f"{said}. That is under the promise of {promise:.0%}, but may be so by chance."
    return f"{said}."


def _exit_in_words(rule: StopRule) -> str:
    """An early exit, as an engineer would implement it."""
    assert rule.today
    but = f", except on {counted(len(rule.no_exit), 'skill')}" * bool(rule.no_exit)
    return f"Keep stopping at {rule.today}. Also stop at {rule.own_words}{but}."


def amount(change: Change) -> str:
    """What a change does to practice, as words to follow "would"."""
    share, practice = f"{abs(change.share_of_today):.1%}", "today's practice"
    practice += f" on {counted(len(change.by_skill), 'skill')}" * (not change.of_every_skill)
    if change.share_of_today < 0:
        return f"add {'at least ' * bool(change.log_ends)}{share} to {practice}"
    if not change.log_ends:
        return f"save {share} of {practice}"
    in_doubt = change.answers < USUAL_WAIT * change.log_ends
    return f"save at most {share} of {practice}" + ", and may well add to it" * in_doubt


def saving(change: Change) -> str:
    """The saving in answers and hours, with its interval."""
    size, hours = abs(change.answers), abs(change.hours or 0)
    time = f", or {hours:,.{int(hours < 10)}f} hours" * (change.hours is not None)
    fewer = change.answers >= 0
    if change.log_ends:
        bound = f"at most {size:,} answers fewer" if fewer else f"at least {size:,} answers more"
        return f"Students would give {bound}{time}."
    low, high = sorted(each if fewer else -each for each in change.share_interval)
    return (
        f"Students would give {counted(size, 'answer')} {'fewer' if fewer else 'more'}{time}: "
        f"{low:z.1%} to {high:z.1%} of today's, with 95% confidence."
    )


def sooner(change: Change) -> str:
    """Who is let go sooner, and how they do next."""
    if not change.sooner:
        return "Nobody is let go sooner."
    said = (
        f"A student is let go sooner on a skill {counted(change.sooner, 'time')}, and "
        f"{change.right_sooner:.1%} then get their next answer right"
    )
    low, high = change.right_interval
    said += "." if math.isnan(low) else f" ({low:.1%} to {high:.1%})."
    if not math.isnan(change.right_today):
        said += f" After today's stops, {change.right_today:.1%} do."
    wrong = f"{change.saved_on_wrong:.0%}"
    return f"{said} Of the practice saved, {wrong} is that of students whose next answer is wrong."


def longer(change: Change) -> str:
    """Who stays longer, and what the log cannot show of them."""
    if not change.longer:
        return "Nobody practises longer than today."
    said = f"A student stays longer {counted(change.longer, 'time')}."
    said += f" The log shows {counted(change.added, 'answer')} of that." * bool(change.added)
    if change.log_ends:
        said += f" In {change.log_ends:,} of those the log ends first, so the cost is not all seen."
        each = change.answers / change.log_ends
        said += f" If they need {each:.1f} more answers each, nothing is saved." * (each > 0)
    return said


def today(replay: Replay) -> str:
    """What today's rule does to the answers that are replayed."""
    row, given = replay.figures(replay.today), replay.todays_stops.given.sum()
    played, skills = len(replay.log.skills), len(replay.player.whole_log.skills)
    said = f"Stopping at {replay.today} gives {given:,} of these {len(replay.log):,} answers"
    if played < skills:
        said += f" on {played:,} of the log's {skills:,} skills"
    return f"{said}, and stops {row['reached']:.0%} of those who start a skill."


def parameters(replay: Replay) -> str:
    """Which skills today's parameters are for, and how they predict beside the fitted ones."""
    test, given = replay.test, replay.tutor.parameters
    if not (test and given):
        return ""
    skills, said = replay.player.whole_log.skills, []
    if given.skills:
        used = {given.key(name) for name in skills} - {""}
        name, size = given.name or "The set", counted(len(skills), "skill")
        said.append(f"{name} has {len(used):,} of the log's {size}.")
        if others := [name for name in given.skills if name not in used]:
            said.append(f"These of its skills are not in the log: {quoted(others, 3)}.")
    if given.every:
        values = ", ".join(f"{name} {getattr(given.every, name):g}" for name in NEEDED)
        said.append(f"{'The rest have' if given.skills else 'Every skill has'} {values}.")
    elif len(replay.matched) < len(skills):
        said.append("To replay the rest, give four numbers for them too.")
    if any(each and each.degenerate for each in (given.every, *given.skills.values())):
        said.append("Some have a guess and slip that add up to 1 or more, which cannot be right.")
    if _were_fitted_here(replay):
        said.append("Today's parameters were fitted to this very log, so it cannot test them.")
        return " ".join(said)
    better = "The fitted ones predict better" if test.t < 0 else "Today's predict better"
    said.append(
        f"Today's parameters have an RMSE of {test.second.rmse:.4f}, against "
        f"{test.first.rmse:.4f} for those fitted to other students. "
        f"{better if test.p < ALPHA else 'They do not clearly differ'} "
        f"(the paper's paired test, {p_text(test.p)})."
    )
    return " ".join(said)


def _were_fitted_here(replay: Replay) -> bool:
    """Whether a third of the skills have the learn, guess and slip of the fit to the whole log."""
    assert replay.tutor.parameters
    skills, fit = replay.log.skills, replay.player.split.whole.single_skill_bkt(replay.settings.bkt)
    ours = fit.parameters[fit.forest.log.skills.get_indexer(skills)]
    apart = np.abs(replay.tutor.parameters.rows(skills) - ours)[:, 1:4].max(axis=1)
    return bool((apart < 0.005).mean() >= 1 / 3)


def left_out(columns: dict[str, str]) -> str:
    """That parameters which differ by a column play no part, if the settings have any."""
    said = f"The fit lets parameters differ by {quoted(dict.fromkeys(columns.values()))}."
    return f"{said} Rules and files here have one set a skill." * bool(columns)


def the_file(shipment: Shipment) -> str:
    """What a file would do, run as its tutor runs it."""
    if shipment.table["unsafe"].str.contains(NO_LEARNING).all():
        return "The log cannot show learning, as no student has three answers on a skill."
    change = shipment.change
    whose = "by OATutor" if shipment.format == "oatutor" else "as it stands"
    said = f"Run {whose} on the students that it was fitted to, this file would {amount(change)}."
    if shipment.run_as.rule != shipment.rule.rule and not shipment.rule.kind.given:
        said = f"OATutor has one threshold for all skills, so this is for {shipment.run_as}. {said}"
    return f"{said} {readiness(change, shipment.tutor.promise)}"


def notices(shipment: Shipment) -> list[str]:
    """A line for each group of skills that is not as fitted, or that is unsafe."""
    table = shipment.table
    groups = {about: table["source"] == name for name, about in SOURCES.items()}
    groups |= {
        f"Unsafe, {flag}. {about[:-1]}": table["unsafe"].str.contains(flag)
        for flag, about in UNSAFE.items()
    }
    return [
        f"{about}: {counted(own.sum(), 'skill')} ({quoted(table['skill'][own], 3)})."
        for about, own in groups.items()
        if own.any()
    ]


def recipe(shipment: Shipment) -> str:
    """How to put the file to work, and where that tutor differs from the replay."""
    rule = shipment.run_as
    if rule.today:
        if rule.today.today:
            return "Put it in place of today's table. Only the exits change, and none is raised."
        return (
            "Trace each student on each skill with this table's parameters, beside whatever you "
            "run today. After each answer, predicted = guess + mastery × (1 − slip − guess). Also "
            f"stop when the last two answers were right{f', {rule.waits},' * bool(rule.waits)} and "
            "predicted is at least the skill's exit. A skill with an empty exit has none."
        )
    waits = f" Stop only once {rule.waits}." * bool(rule.waits)
    return FORMATS[shipment.format].recipe.format(threshold=f"{rule.value:g}") + waits


def tracker_recipe(rule: StopRule) -> str:
    """Python that runs a rule in a tutor."""
    return (
        "from frtkt_core import Parameters, ParameterSet, StopRule, Tracker, load_model\n"
        "from frtkt_core import load_parameters\n\n"
        'tracker = Tracker(load_model("model.json"))\n'
        f"rule = {rule!r}\n\n"
        "def is_done(student, skill, correct, problem, when):\n"
        "    tracker.update(student, skill, correct, problem, at=when)\n"
        "    return tracker.should_stop(student, skill, rule)\n"
    )
