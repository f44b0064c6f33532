"""The Tune page's first tab: what the tutor does today, what to change, and the file for it."""

from dataclasses import replace
from typing import Any

import streamlit as st

from frtkt_core.bkt import Parameters
from frtkt_core.charts import tutor as charts
from frtkt_core.models.serving.stopping import RULES, StopRule
from frtkt_core.report import tutor_tables
from frtkt_core.tutor import ParameterSet, Replay, load_parameters, replay, wording
from frtkt_core.tutor.change import Change
from frtkt_core.tutor.formats import NEEDED
from frtkt_core.tutor.settings import TUTORS
from frtkt_core.tutor.shipping import one_threshold, rule_to_ship
from frtkt_core.ui import controls, show
from frtkt_core.ui.sections import shipping
from frtkt_core.ui.visit import Visit


def section(visit: Visit, announce: show.Announce) -> None:
    """The When to stop tab, in three steps."""
    study, settings, tutor = visit.study, visit.settings, visit.setup.tutor
    show.text("1. What your tutor does today", kind="step")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if tutor.parameters and tutor.parameters.says_when_to_stop:
            _rule(visit, "It stops practice by", "today", tutor.today, "The rule in its file")
        else:
            _rule(visit, "It stops practice by", "today", tutor.todays_rule)
        _todays_parameters(visit)
    with st.container():
        result = visit.result(
            "replay",
            (settings, replace(tutor, runs="bkt")),
            lambda tell: replay(study, tutor, settings, tell).with_details(),
            "Replaying the log",
        )
        said = visit.result("today", result, lambda _: wording.today(result), "Counting")
        show.quiet(said, wording.parameters(result), wording.left_out(settings.bkt.columns))
    show.text("2. What to change", kind="step")
    _choices(visit)
    if tutor.runs == "oatutor":
        shipment = shipping.prepared(visit, rule_to_ship(tutor), "oatutor")
        announce(*wording.for_oatutor(shipment))
        _effects(shipment.change)
        show.text("3. Take it away", kind="step")
        return shipping.file(shipment)
    measure = "chance" if tutor.runs == "tracker" else "predicted"
    change = result.change if tutor.chosen else result.exits[measure].suggested
    announce(*wording.finding(result, measure))
    _picture_and_effects(result, measure, change)
    show.text("3. Take it away", kind="step")
    return shipping.section(visit, change.rule if change else None)


def _choices(visit: Visit) -> None:
    """The controls of the change. None of them moves today."""
    tutor = visit.setup.tutor

    def run_in(runs: Any) -> None:
        chosen = None if "oatutor" in (runs, tutor.runs) else tutor.chosen
        visit.set("tutor", replace(tutor, runs=runs, chosen=chosen))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        look: dict[str, Any] = {"options": [*TUTORS], "format_func": TUTORS.get, "required": True}
        controls.bound(st.segmented_control, "It will run in", "runs", tutor.runs, run_in, **look)
        if tutor.runs == "oatutor":
            usual = StopRule("mastery", one_threshold(rule_to_ship(tutor), tutor))
            _value(visit, "New threshold", "chosen", usual)
        else:
            _rule(visit, "Change", "chosen", tutor.chosen, "Add an early exit")
            about = "The new rule waits for this many answers on a skill."
            controls.setting(
                st.number_input, "Fewest answers", "tutor.least", step=1, help=about, width=130
            )
        controls.bound(
            st.number_input,
            "Promise, %",
            "promise",
            round(100 * tutor.promise, 6),
            lambda value: visit.set("tutor.promise", round(value / 100, 6)),
            step=1.0,
            format="%g",
            help="Of those let go sooner, the share who must get their next answer right.",
            width=130,
        )


def _picture_and_effects(result: Replay, measure: str, change: Change | None) -> None:
    if not result.tutor.chosen and any(len(each.judged) for each in result.exits.values()):
        left, right = st.columns(2, gap="medium")
        with left:
            show.chart(charts.exits(result.exits, measure), "exits")
        with right:
            _effects(change)
            show.quiet(wording.by_the_other_measure(result, measure))
    else:
        _effects(change)


def _effects(change: Change | None) -> None:
    """What a change saves, and whom it affects."""
    if change:
        show.text(wording.saving(change), wording.sooner(change), wording.longer(change))
        show.table(tutor_tables.by_third(change))
        if st.toggle("Show each skill", key="change by skill"):
            show.grid(tutor_tables.by_skill(change), 300, "%.1f")
        show.quiet(wording.HELD_OUT * change.held_out, wording.LIMIT)


def _todays_parameters(visit: Visit) -> None:
    given = visit.setup.tutor.parameters

    def use(parameters: ParameterSet | None) -> None:
        visit.set("tutor", visit.setup.tutor.with_parameters(parameters))

    def use_four() -> None:
        every = Parameters(*(st.session_state[f"every {name}"] for name in NEEDED))
        use(replace(given, every=every) if given else ParameterSet(every=every))

    with controls.popover("Today's parameters"):
        controls.uploader(
            "OATutor's JSON, pyBKT's table, hmm-scalable's model or a table",
            "parameters",
            lambda file: use(load_parameters(file)),
        )
        whose = "the other skills" if given and given.skills else "every skill"
        show.quiet(f"Or give four numbers for {whose}.")
        usual = (given and given.every) or Parameters(prior=0.1)
        with st.container(horizontal=True):
            for name in NEEDED:
                value = getattr(usual, name)
                st.number_input(name.title(), value=value, step=0.05, key=f"every {name}", width=80)
        with st.container(horizontal=True):
            controls.button(f"Use these for {whose}", use_four)
            controls.button("Remove the parameters", use, None, disabled=not given)


def _rule(visit: Visit, label: str, field: str, rule: StopRule | None, none: str = "") -> None:
    """A choice of rule and a box for its value, for a field of the tutor's settings.

    `none` is the name of any choice that leaves the field empty.
    """
    kinds = {n: kind for n, kind in RULES.items() if not kind.given or visit.setup.tutor.parameters}
    names = {"": none} if none else {}
    names |= {
        name: "Replace by: " * (field == "chosen") + kind.label for name, kind in kinds.items()
    }

    def choose(name: str) -> None:
        visit.set(f"tutor.{field}", StopRule(name, RULES[name].usual) if name else None)

    look: dict[str, Any] = {"options": list(names), "format_func": names.get, "width": 290}
    controls.bound(st.selectbox, label, f"{field} rule", rule.rule if rule else "", choose, **look)
    if rule:
        _value(visit, "At the new value" if field == "chosen" else "At", field, rule)


def _value(visit: Visit, label: str, field: str, rule: StopRule) -> None:
    controls.bound(
        st.number_input,
        label,
        f"{field} {rule.rule} value",
        rule.value,
        lambda value: visit.set(f"tutor.{field}", StopRule(rule.rule, round(value, 6))),
        step=1.0 if rule.kind.counts else 0.01,
        format="%g",
        width=130,
    )
