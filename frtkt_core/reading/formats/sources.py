"""Reading the bytes of paths and uploads: unpacked, within the limits, and with a digest."""

import gzip
import hashlib
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Literal

from frtkt_core.errors import InputError, Misplaced, quoted, require
from frtkt_core.log.audit import Unused
from frtkt_core.log.names import SUFFIXES
from frtkt_core.reading.formats import limits

LEFT_OUT = "left out as asked"
UNPACK = "If it is a real log, unpack it and give what it holds."
Kind = Literal["text", "workbook", "parquet", "stata", "json lines"]
_STARTS: dict[Kind, bytes] = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1",
    "stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "json lines": rb'(\xef\xbb\xbf)?\s*\{ *"[^\n]*\}\s*\n\s*\{',
}
_DOCUMENTS = {
    "a PDF document": rb"%PDF-",
    "a word processor's document": rb"\{\\rtf|PK.{28}mimetype[a-z/.]+opendocument\.text",
    "a web page or XML": rb"(?i)\s*<(!doctype|html|\?xml|table)",
    "JSON": rb'\s*(\{\s*"|\[\s*[\[{])',
}
_OFFICE = {b"word/document": "a Word document", b"ppt/presentation": "a slide show"}
PROJECT_INDEX = "frtkt-project.json"


@dataclass(frozen=True)
class Upload:
    """A file held in memory. Its name is a label and is never opened as a path."""

    name: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Unpacked:
    """The bytes of one file, or of one member of an archive.

    `sha256` and `allowance` belong to the file as given, of which this may be a `part`.
    """

    name: str
    kind: Kind
    data: bytes = field(repr=False)
    allowance: limits.Allowance
    sha256: str = ""
    part: str = ""
    encoding: str | None = None


Source = str | os.PathLike[str] | Upload


def unpack(
    source: Source, name: str, leave_out: Sequence[str], passed: list[Unused]
) -> Iterator[Unpacked]:
    """What a file holds, told by its first bytes. A member that is not read goes to `passed`."""
    # Unlike `Path.is_file`, this does not raise on a name that is too long.
    found = isinstance(source, Upload) or os.path.isfile(source)  # noqa: PTH113
    require(found, f"There is no file at {source}. Check the path, and name a file.")
    try:
        limits.check(name, size=0 if isinstance(source, Upload) else Path(source).stat().st_size)
        data = source.data if isinstance(source, Upload) else Path(source).read_bytes()
        allowance, archive = limits.Allowance(name, len(data)), _archive(name, data)
        parts = _members(name, archive, leave_out, allowance, passed) if archive else []
        parts = parts or [_unpacked(name, data, allowance)]
    except InputError:
        raise
    except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        remedy = "Export it again, without a password."
        raise InputError(f"{name} cannot be opened ({error}). {remedy}") from error
    digest = hashlib.sha256(data).hexdigest()
    del data, archive
    while parts:
        yield replace(parts.pop(0), sha256=digest)


def read_member(
    name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo, allowance: limits.Allowance
) -> bytes:
    """A member of the archive `name`, of which no more is unpacked than the size that it states."""
    # Python cannot unpack bzip2 or LZMA a little at a time.
    usual = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    require(usual, f"{name} is not compressed in the usual way (Deflate). Unzip it first.")
    allowance.charge(member, UNPACK, member.file_size)
    with archive.open(member) as file:
        return file.read(member.file_size + 1)  # reading to the end checks its checksum


def _archive(name: str, data: bytes) -> zipfile.ZipFile | None:
    """The file as an archive of others, if it is one. A workbook is a zip file too."""
    if not data.startswith(b"PK\x03\x04"):
        return None
    archive = zipfile.ZipFile(io.BytesIO(data))
    if PROJECT_INDEX in archive.namelist():
        raise Misplaced(f"{name} is a frtkt project, not a table.", "project")
    limits.check(name, size=sum(member.file_size for member in archive.infolist()))
    return None if {"[Content_Types].xml", "content.xml"} & set(archive.namelist()) else archive


def _unpacked(name: str, data: bytes, allowance: limits.Allowance) -> Unpacked:
    """The file's bytes and kind. What is gzipped is measured before any of it is kept."""
    packed, part = data.startswith(b"\x1f\x8b"), object()
    file = gzip.GzipFile(fileobj=io.BytesIO(data)) if packed else io.BytesIO(data)
    size = line_feeds = returns = 0
    while block := file.read(2**22):
        size += len(block)
        line_feeds += block.count(b"\n")
        returns += block.count(b"\r") if b"\r" in block else 0
        rows = max(line_feeds, returns) - 1
        limits.check(name, size=size, rows=rows)
        allowance.charge(part, UNPACK, size if packed else 0, rows)
    file.seek(0)
    data = file.read(size) if packed else data
    kind: Kind = next((kind for kind, start in _STARTS.items() if re.match(start, data)), "text")
    if kind in ("text", "workbook"):
        _refuse_document(name, data)
    return Unpacked(name, kind, data, allowance)


def _members(
    name: str,
    archive: zipfile.ZipFile,
    leave_out: Sequence[str],
    allowance: limits.Allowance,
    passed: list[Unused],
) -> list[Unpacked]:
    parts, size = [], 0
    for member in (each for each in archive.infolist() if not each.is_dir()):
        label, own = f"{name}/{member.filename}", PurePosixPath(member.filename.lower()).name
        if label in leave_out or member.filename in leave_out:
            passed.append(Unused(label, LEFT_OUT))
        elif own.startswith((".", "~$", "readme")) or not re.search(rf"\.({SUFFIXES})$", own):
            passed.append(Unused(label, "not a table"))
        else:
            data = read_member(name, archive, member, allowance)
            require(not _archive(label, data), f"{label} is an archive in an archive. Unzip it.")
            parts.append(replace(_unpacked(label, data, allowance), part=member.filename))
            limits.check(name, size=(size := size + len(parts[-1].data)))
    cause = f"{name} holds no table to read, only {quoted(archive.namelist()) or 'nothing'}."
    require(parts, f"{cause} Unzip it and give the log itself.")
    return parts


def _refuse_document(name: str, data: bytes) -> None:
    """Raise an `InputError` if the bytes are a PDF, a web page, JSON or another document."""
    start = data[:4096].removeprefix(b"\xef\xbb\xbf")
    what = next((what for what, form in _DOCUMENTS.items() if re.match(form, start, re.S)), None)
    if start.startswith(b"PK"):  # a zip file lists its members at its end
        what = next((what for part, what in _OFFICE.items() if part in data[-65536:]), what)
    remedy = "If it holds one, put that in a spreadsheet and save it as CSV or .xlsx."
    if what == "JSON":
        own = b"".join(re.findall(rb'"format"\s*:\s*"frtkt (settings|model|plan)"', start)[:1])
        if own == b"model":
            raise Misplaced(f"{name} is a saved frtkt model, not a table.", "model")
        if own == b"settings":
            raise Misplaced(f"{name} is a frtkt settings file, not a table.", "settings")
        require(not own, f"{name} is a frtkt plan, not a table. Give it as the plan of a log.")
        remedy = "Save it as CSV or JSON Lines, or give frtkt what pandas.read_json makes of it."
    require(not what, f"{name} is {what}, not a table that frtkt reads. {remedy}")
