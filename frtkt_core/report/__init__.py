"""Results to take away: the HTML report, tables, and the record of a run."""

from frtkt_core.report.page import report_html
from frtkt_core.report.record import record

__all__ = ["record", "report_html"]
