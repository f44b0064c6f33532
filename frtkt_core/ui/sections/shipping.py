"""The Tune page's last step: the file or the code to put in the tutor."""

from dataclasses import replace

import streamlit as st

from frtkt_core.models.serving.stopping import StopRule
from frtkt_core.report import tutor_tables
from frtkt_core.saved import as_json
from frtkt_core.study import fit_model
from frtkt_core.tutor import FORMATS, Shipment, fit_parameters, wording
from frtkt_core.tutor.shipping import rule_to_ship
from frtkt_core.ui import controls, show
from frtkt_core.ui.visit import Visit

EXIT = "exit"


def section(visit: Visit, rule: StopRule | None) -> None:
    """What carries out a `rule` in the user's own code or the tracker. None is today's."""
    study, settings, tutor = visit.study, visit.settings, visit.setup.tutor
    if rule and (tutor.runs == "tracker" or rule.rule == "chance"):
        show.text("Install frtkt beside the tutor, with this model, and ask after each answer.")
        st.code(wording.tracker_recipe(rule), wrap_lines=True, height=260)
        show.download("Model", "model.json", lambda: as_json(fit_model(study, settings)))
        return None
    if rule and not rule.today and (rule.kind.given or not rule.of_kt):
        return show.text(f"This needs no new file. Make the tutor stop at {rule}.")
    files = {EXIT: "The early exit"} if rule and rule.today else {}
    files |= {name: f"New parameters: {each.label}" for name, each in FORMATS.items()}
    usual = tutor.parameters.format if tutor.parameters and EXIT not in files else ""
    first = list(files).index(usual) if usual else 0
    kind = controls.choice("File", list(files), "file", first, format_func=files.get, width=290)
    if rule and kind == EXIT:
        return file(prepared(visit, rule, "csv"))
    return file(prepared(visit, rule_to_ship(tutor), kind))


def prepared(visit: Visit, rule: StopRule, kind: str) -> Shipment:
    """The file for a rule, in a format."""
    study, settings, tutor = visit.study, visit.settings, replace(visit.setup.tutor, runs="bkt")
    return visit.result(
        "shipment",
        (settings, tutor, rule, kind),
        lambda _: fit_parameters(study, rule, settings, tutor=tutor, format=kind).with_details(),
        "Checking the skills",
    )


def file(shipment: Shipment) -> None:
    """A file to download, with what it would do, how to load it, and each skill's change."""
    simulated, text = "simulated-" * shipment.simulated, shipment.text()
    show.text(wording.the_file(shipment))
    with st.container(horizontal=True):
        name = simulated + shipment.file_name
        show.download("Download", name, lambda: text, type="primary")
        if shipment.format in ("pybkt", "hmm-scalable"):
            show.download("Thresholds", f"{simulated}thresholds.json", shipment.thresholds_json)
        show.download("What changed", "changes.csv", lambda: shipment.changes)
    show.text(wording.recipe(shipment))
    show.text(*wording.notices(shipment), kind="notice")
    show.grid(tutor_tables.changes(shipment), min(40 + 35 * len(shipment.table), 380))
