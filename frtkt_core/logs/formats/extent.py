"""How much room a workbook will take.

Calamine allocates the whole rectangle around a sheet's filled cells, however few they are.
"""

import io
import re
import zipfile
from typing import IO

from frtkt_core.errors import require
from frtkt_core.logs.formats import limits
from frtkt_core.logs.formats.sources import Unpacked

_DECLARED = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_FILLED = re.compile(rb'[<:]c r="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)><(?!/)')


def check_extent(file: Unpacked) -> None:
    if not zipfile.is_zipfile(data := io.BytesIO(file.data)):
        return
    archive, gaps = zipfile.ZipFile(data), 0
    for member in archive.infolist():
        if not member.filename.startswith("xl/worksheets/"):
            continue
        corner = _DECLARED.search(archive.open(member).read(4096))
        width, height = (_number(corner[1]), int(corner[2])) if corner else (0, 0)
        # What is declared also spans cells that only have a format. A cell takes 20 bytes or more.
        if not 0 < width * height <= member.file_size // 10:
            width, height, filled = _measured(archive.open(member))
            gaps += max(width * height - 10 * filled, 0)
            require(
                gaps <= limits.EMPTY_CELLS,
                f"{file.name} has a sheet whose few cells reach as far as row {height:,} and "
                f"column {width:,}. Delete the stray cells, or save the table as CSV.",
            )
        limits.check(file.name, sheet_cells=width * height)


def _measured(sheet: IO[bytes]) -> tuple[int, int, int]:
    """The last column and row that hold a value, and the number of values."""
    width = height = filled = 0
    rest = b""
    while block := sheet.read(2**22):
        if cells := _FILLED.findall(rest + block):
            columns, rows = zip(*cells, strict=True)
            width = max(width, *map(_number, set(columns)))
            height, filled = max(height, *map(int, set(rows))), filled + len(cells)
        rest = block[-200:]
    return width, height, filled


def _number(letters: bytes) -> int:
    return int(sum((letter - 64) * 26**i for i, letter in enumerate(reversed(letters))))
