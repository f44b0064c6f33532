"""Files to a `Log`, with every row accounted for."""

from frtkt_core.logs.formats.sources import Upload
from frtkt_core.logs.log import Log
from frtkt_core.logs.options import FileOptions, ReadOptions
from frtkt_core.logs.read import read_log, read_logs
from frtkt_core.logs.write import write_log

__all__ = ["FileOptions", "Log", "ReadOptions", "Upload", "read_log", "read_logs", "write_log"]
