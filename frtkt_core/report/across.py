"""Several logs' results as a report and as tables. The command and the page give the same files."""

from collections.abc import Callable

from frtkt_core import __version__
from frtkt_core.charts import across as charts
from frtkt_core.files import to_json
from frtkt_core.log.export import csv_download, labelled
from frtkt_core.models.fitting.registry import model_label
from frtkt_core.report import tables
from frtkt_core.report.exports import caveat, tabular
from frtkt_core.report.page import document
from frtkt_core.study.side_by_side import Across


def across_files(result: Across) -> dict[str, Callable[[], str | bytes]]:
    """A function to make each file, by its name."""
    marks = " ".join([caveat(result.simulated, ""), *result.notes]).strip()
    return {
        "report.html": lambda: _report(result),
        "across.json": lambda: to_json(result.to_dict()),
        "logs.csv": lambda: csv_download(labelled(result.summary(), result.simulated)),
        "gains.csv": lambda: csv_download(result.gains()),
        "table1.csv": lambda: csv_download(result.time_table()),
        "logs.tex": lambda: tabular(tables.logs(result), marks),
        "gains.tex": lambda: tabular(tables.gains(result), marks),
    }


def _report(result: Across) -> str:
    figures = {base: charts.forest(result, base) for base in result.bases}
    figures["table"] = charts.time_bins(result)
    values = {"result": result, "version": __version__, "label": model_label}
    return document("across.html", figures, result.simulated, **values)
