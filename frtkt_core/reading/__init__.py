"""Reading files into a `Log`, with every row accounted for."""

from frtkt_core.reading.formats.sources import Upload
from frtkt_core.reading.options import FileOptions, ReadOptions
from frtkt_core.reading.plan import Plan
from frtkt_core.reading.read import propose_plan, read_log, read_logs

__all__ = [
    "FileOptions",
    "Plan",
    "ReadOptions",
    "Upload",
    "propose_plan",
    "read_log",
    "read_logs",
]
