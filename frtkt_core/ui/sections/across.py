"""This log's result beside those that the user has kept, of other logs or from other schools."""

from dataclasses import replace

import streamlit as st

from frtkt_core.charts import across as charts
from frtkt_core.log.names import without_suffixes
from frtkt_core.models.fitting.registry import model_label
from frtkt_core.reading import Upload
from frtkt_core.report import tables
from frtkt_core.report.across import across_files
from frtkt_core.study import Comparison
from frtkt_core.study.side_by_side import Across, LogResult
from frtkt_core.ui import controls, show
from frtkt_core.ui.sections import opening, overview
from frtkt_core.ui.visit import Visit
from frtkt_core.workspace.files import name_of
from frtkt_core.workspace.several_logs import result_in

_LABELS = {"report.html": "Report", "gains.csv": "Gains (CSV)", "logs.csv": "Logs (CSV)"}
_LABELS |= {"gains.tex": "Gains (LaTeX)", "logs.tex": "Logs (LaTeX)"}


def section(visit: Visit, comparison: Comparison) -> None:
    """The Across logs tab."""
    results = with_own = list(visit.work.kept)
    if comparison.timed:
        rated = overview.with_ratings(visit, comparison)
        name = without_suffixes(name_of(visit.data.log, hide_names=True))
        own = visit.result(
            "kept", rated, lambda _: LogResult.from_comparison(name, rated), "Counting"
        )
        with_own = own.beside(results)
    _controls(visit, with_own)
    results = results if visit.work.is_demo else with_own
    if len(results) < 2:
        show.text(
            "One log is one tutor. To see whether time helps in others too, keep this result and "
            "open another log. Or add the results.json of another school, whose log stays there."
        )
        return
    result = Across.from_results(results)
    show.title(result.headline)
    show.text(result.detail)
    show.text(*result.notes, kind="notice")
    base = controls.choice(
        "What time adds to", result.bases, "base", format_func=model_label, width=220
    )
    show.chart(charts.forest(result, base), "forest", of_log=False)
    show.table(tables.logs(result))
    show.title("Where the tutors differ")
    show.chart(charts.time_bins(result), "bins across", of_log=False)
    files = across_files(result)
    with st.container(horizontal=True):
        for file, label in _LABELS.items():
            show.download(label, f"across-{file}", files[file])


def _controls(visit: Visit, with_own: list[LogResult]) -> None:
    def keep() -> None:
        visit.take(replace(visit.work, kept=tuple(with_own)))

    def add(*files: Upload) -> None:
        visit.take(visit.work.keeping(map(result_in, files)))

    kept = visit.work.kept
    with st.container(horizontal=True):
        done = repr(tuple(with_own)) == repr(kept)
        controls.button("Keep this result", keep, disabled=done, type="primary")
        with controls.popover("Open another log"):
            opening.uploader(visit, "next_log")
        with controls.popover("Add results"):
            controls.uploader(
                "Each log's results.json, which you may rename", "results", add, several=True
            )
        with controls.popover("Remove a result", disabled=not kept):
            for at, each in enumerate(kept):
                with st.container(horizontal=True, vertical_alignment="center"):
                    show.text(f"{each.name}, of {each.students:,} students")
                    work = replace(visit.work, kept=kept[:at] + kept[at + 1 :])
                    controls.button("Remove", visit.take, work, key=f"remove result {at}")
    show.quiet(f"Kept: {', '.join(each.name for each in kept)}." * bool(kept))
