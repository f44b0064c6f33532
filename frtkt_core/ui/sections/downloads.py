"""Results, models and settings to take away and bring back."""

from dataclasses import replace
from functools import partial

import streamlit as st

from frtkt_core.classroom.class_model import coverage
from frtkt_core.classroom.room import suits
from frtkt_core.files import to_json
from frtkt_core.models.fitting.fit_model import unsaved
from frtkt_core.models.fitting.registry import ModelSpec, model_label
from frtkt_core.reading import Upload
from frtkt_core.report import exports
from frtkt_core.report.page import report_html
from frtkt_core.report.run_record import run_record
from frtkt_core.saved import as_json, load_setup
from frtkt_core.study import Comparison, fit_model
from frtkt_core.ui import controls, show
from frtkt_core.ui.sections import leaderboard, opening
from frtkt_core.ui.visit import Visit
from frtkt_core.workspace.project import NOTICE, SUFFIX, project_bytes
from frtkt_core.workspace.work import Work

_LABELS = {
    "models": "Models",
    "tests": "Tests",
    "table1": "The paper's Table 1",
    "calibration": "Calibration",
    "by_skill": "By skill",
    "by_group": "By group",
    "by_model": "Each model by group",
    "by_fold": "By fold",
    "skills": "Skills' parameters",
    "by_column": "Parameters by column",
    "predictions": "Predictions",
}


def results(visit: Visit, _usual: Comparison) -> None:
    """The Downloads tab: the comparison's report, tables and settings."""
    comparison = leaderboard.everything(visit)
    setup = visit.work.as_project(visit.data).setup
    show.quiet(
        "The report opens offline, prints well and names no student. Only the predictions do. "
        "Point at any chart, and its camera saves it as SVG."
    )
    with st.container(horizontal=True):
        show.download(
            "Report", "report.html", lambda: report_html(comparison, setup), type="primary"
        )
        show.download(
            "Results (JSON)", "results.json", lambda: to_json(run_record(comparison, setup))
        )
        _save_settings(visit)
    for form, makers in (
        ("CSV", exports.result_tables(comparison)),
        ("LaTeX", exports.latex_tables(comparison)),
    ):
        show.quiet(f"Tables as {form}")
        with st.container(horizontal=True, gap="xsmall"):
            for name, make in makers.items():
                show.download(_LABELS[name.partition(".")[0]], name, make, key=name)


def _save_settings(visit: Visit) -> None:
    setup = visit.work.as_project(visit.data).setup.without_plan_names()
    about = "Every setting, and no data. It loads on the Data page, and on the command line."
    private = any(log.audit.named_for_students for log in visit.data.logs)
    said = setup.reading.in_force
    named = (private and setup.reading.named_files) or said.same_students or said.new
    if withheld := bool(visit.hide_names and named):
        about = "They name students, or their files. Turn off Hide names to save them."
    show.download(
        "Settings", "settings.json", lambda: as_json(setup), help=about, disabled=withheld
    )


def saved_files(visit: Visit) -> None:
    """The Save and load tab: the project, a model and the settings."""
    study, log, chosen = visit.study, visit.data.log, visit.setup.study.models
    refused = {}
    for name in chosen:
        if why := unsaved(name) or ModelSpec.named(name).obstacle(log, len(log.students)):
            refused[name] = why
    settings = replace(visit.settings, models=tuple(name for name in chosen if name not in refused))
    _project(visit)
    left, right = st.columns(2, gap="large")
    with left:
        show.title("Model")
        show.quiet(
            "It holds KT, FRT, their combination, the ratings and any that you chose under More "
            "models, and no student data. Load one to use it on the Class and How it works pages, "
            "for a class that is too small to fit."
        )
        controls.uploader("Load a model", "model_file", visit.use_model, max_upload_size=256)
        with st.container(horizontal=True):
            show.download(
                "Model of this log", "model.json", lambda: as_json(fit_model(study, settings))
            )
            if visit.work.model:
                controls.button("Stop using the saved model", visit.use_model, None)
        for name, why in refused.items():
            show.text(f"The saved model will not hold {model_label(name)}. {why}", kind="notice")
        if visit.work.model:
            name, model = visit.work.model.file.name, visit.work.model.model
            show.text(f"{name}: {coverage(model, log, suits(model, log))}", kind="notice")
    with right:
        show.title("Settings")
        show.quiet(
            "Every setting on every page. With the same files, they reproduce any screen, here or "
            "on the command line."
        )
        controls.uploader(
            "Load settings", "settings_file", partial(_take_settings, visit), max_upload_size=256
        )
        _save_settings(visit)


def _project(visit: Visit) -> None:
    work, data = visit.work, visit.data
    show.title("Project")
    if work.is_demo:
        about = "Upload a log, and all of your work on it can be saved as one file."
    elif visit.hide_names:
        about = (
            "A project holds your files as they are, with students' names. Turn off Hide names "
            "to save it."
        )
    else:
        about = "One file with your logs, scores, model and settings. Upload it above to carry on."
        about += f" {NOTICE}"
    show.quiet(about)
    show.download(
        "Save project",
        f"project{SUFFIX}",
        lambda: project_bytes(work.as_project(data), data),
        type="primary",
        disabled=work.is_demo or visit.hide_names,
    )


def _take_settings(visit: Visit, file: Upload) -> None:
    """Settings are applied when a file reads under them, and kept until then."""
    setup, files = load_setup(file), visit.work.files
    visit.take(visit.work.awaiting(setup))
    if visit.pending and visit.pending.sources != files.sources:
        opening.replace_log(visit, replace(visit.pending, options=setup.reading))
    else:
        same = visit.work.is_demo or files.options == setup.reading
        files = files if same else replace(files, options=setup.reading)
        visit.read(files, partial(Work.with_setup, setup=setup))
