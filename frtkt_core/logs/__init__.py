"""Files to a `Log`, with every row accounted for."""

from frtkt_core.logs.export import write_log
from frtkt_core.logs.formats.sources import Upload
from frtkt_core.logs.log import Log
from frtkt_core.logs.options import FileOptions, ReadOptions
from frtkt_core.logs.read import read_log, read_logs

__all__ = ["FileOptions", "Log", "ReadOptions", "Upload", "read_log", "read_logs", "write_log"]
