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
from typing import Any, Literal

from frtkt_core.errors import InputError, Misplaced, quoted, require
from frtkt_core.log.audit import Unused
from frtkt_core.reading.formats import limits

SUFFIXES: tuple[str, ...]
SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".gz", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet")
SUFFIXES += (".jsonl", ".ndjson", ".dta")
LEFT_OUT = "left out as asked"
UNPACK = "If it is a real log, unpack it and give what it holds."
Kind = Literal["text", "workbook", "parquet", "stata", "json lines"]
_STARTS: dict[Kind, bytes] = {
    "stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "json lines": rb'(\xef\xbb\xbf)?\s*\{ *"[^\n]*\}\s*\n\s*\{',
}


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


def unpack(source: Source, name: str, leave_out: Sequence[str]) -> Iterator[Unpacked | Unused]:
    """What a file holds. Its format is told by its first bytes and not by its name."""
    # Unlike `Path.is_file`, this does not raise on a name that is too long.
    found = isinstance(source, Upload) or os.path.isfile(source)  # noqa: PTH113
    require(found, f"There is no file at {source}. Check the path, and name a file.")
    try:
        file: Any
        with (
            io.BytesIO(source.data)
            if isinstance(source, Upload)
            else Path(source).open("rb") as file
        ):
            limits.check(name, size=(size := file.seek(0, io.SEEK_END)))
            parts = _parts(name, file, leave_out, limits.Allowance(name, size))
            file.seek(0)
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except InputError:
        raise
    except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{name} cannot be opened ({error}). Export it again, without a password."
        ) from error
    while parts:
        part = parts.pop(0)
        yield part if isinstance(part, Unused) else replace(part, sha256=digest)


def read_member(
    name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo, allowance: limits.Allowance
) -> bytes:
    """A member of the archive `name`, of which no more is unpacked than the size that it states."""
    # Python cannot unpack bzip2 or LZMA a little at a time.
    require(
        member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED),
        f"{name} is not compressed in the usual way (Deflate). Unzip it, and give what it holds.",
    )
    allowance.charge(member, UNPACK, member.file_size)
    with archive.open(member) as file:
        return file.read(member.file_size + 1)  # reading to the end checks its checksum


def _parts(
    name: str, file: Any, leave_out: Sequence[str] | None, allowance: limits.Allowance
) -> list[Unpacked | Unused]:
    """The unpacked content of a file, or of each member of an archive.

    `leave_out` is None inside an archive, where another archive is not opened.
    """
    file.seek(0)
    magic = file.read(4)
    if magic == b"PK\x03\x04":
        archive = zipfile.ZipFile(file)
        if PROJECT_INDEX in archive.namelist():
            raise Misplaced(f"{name} is a frtkt project, not a table.", "project")
        limits.check(name, size=sum(member.file_size for member in archive.infolist()))
        if not {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
            require(leave_out is not None, f"{name} is an archive in an archive. Unzip it.")
            return _members(name, archive, leave_out or (), allowance)
    file.seek(0)
    kinds: dict[bytes, Kind] = {
        b"PAR1": "parquet",
        b"PK\x03\x04": "workbook",
        b"\xd0\xcf\x11\xe0": "workbook",
    }
    if magic in kinds:
        part = Unpacked(name, kinds[magic], file.read(), allowance)
    else:
        stream = gzip.GzipFile(fileobj=file) if magic.startswith(b"\x1f\x8b") else file
        data = _text(name, stream, allowance)
        kind = next((kind for kind, start in _STARTS.items() if re.match(start, data)), None)
        part = Unpacked(name, kind or "text", data, allowance)
    if part.kind not in _STARTS:
        refuse_document(name, part.data)
    return [part]


def _text(name: str, file: Any, allowance: limits.Allowance) -> bytes:
    """Measure the stream without keeping it, and only then read it."""
    size = line_feeds = returns = 0
    part, packed = object(), isinstance(file, gzip.GzipFile)
    while block := file.read(2**22):
        size += len(block)
        line_feeds += block.count(b"\n")
        returns += block.count(b"\r") if b"\r" in block else 0
        rows = max(line_feeds, returns) - 1
        limits.check(name, size=size, rows=rows)
        allowance.charge(part, UNPACK, size if packed else 0, rows)
    file.seek(0)
    return bytes(file.read(size))


def _members(
    name: str, archive: zipfile.ZipFile, leave_out: Sequence[str], allowance: limits.Allowance
) -> list[Unpacked | Unused]:
    parts: list[Unpacked | Unused] = []
    size = 0
    for member in archive.infolist():
        label, path = f"{name}/{member.filename}", PurePosixPath(member.filename.lower())
        if member.is_dir():
            continue
        if label in leave_out or member.filename in leave_out:
            parts.append(Unused(label, LEFT_OUT))
        elif path.suffix not in SUFFIXES or path.name.startswith((".", "~$", "readme")):
            parts.append(Unused(label, "not a table"))
        else:
            file = io.BytesIO(read_member(name, archive, member, allowance))
            (part,) = _parts(label, file, None, allowance)
            assert isinstance(part, Unpacked)
            parts.append(replace(part, part=member.filename))
            limits.check(name, size=(size := size + len(part.data)))
    require(
        any(isinstance(part, Unpacked) for part in parts),
        f"{name} holds no table to read, only {quoted(archive.namelist()) or 'nothing'}. "
        "Unzip it and give the log itself.",
    )
    return parts


_DOCUMENTS = {
    "a PDF document": rb"%PDF-",
    "a word processor's document": rb"\{\\rtf|PK.{28}mimetype[a-z/.]+opendocument\.text",
    "a web page or XML": rb"(?i)\s*<(!doctype|html|\?xml|table)",
    "JSON": rb'\s*(\{\s*"|\[\s*[\[{])',
}
PROJECT_INDEX = "frtkt-project.json"
_OFFICE = {b"word/document": "a Word document", b"ppt/presentation": "a slide show"}


def refuse_document(name: str, data: bytes) -> None:
    """Raise an `InputError` if the bytes are a PDF, a web page, JSON or another document."""
    start = data[:4096].removeprefix(b"\xef\xbb\xbf")
    what = next((what for what, form in _DOCUMENTS.items() if re.match(form, start, re.S)), None)
    if start.startswith(b"PK"):  # a zip file lists its members at its end
        what = next((what for part, what in _OFFICE.items() if part in data[-65536:]), what)
    if what == "JSON" and (
        own := re.search(rb'"format"\s*:\s*"frtkt (settings|model|plan)"', start)
    ):
        if own[1] == b"model":
            raise Misplaced(f"{name} is a saved frtkt model, not a table.", "model")
        if own[1] == b"plan":
            raise InputError(f"{name} is a frtkt plan, not a table. Give it as the plan of a log.")
        raise Misplaced(f"{name} is a frtkt settings file, not a table.", "settings")
    if what == "JSON":
        raise InputError(
            f"{name} is JSON, not a table that frtkt reads. Save it as CSV or JSON Lines, or in "
            "Python give frtkt the DataFrame that pandas.read_json makes of it."
        )
    if what:
        raise InputError(
            f"{name} is {what}, not a table that frtkt reads. If it holds one, put that in a "
            "spreadsheet and save it as CSV or .xlsx."
        )
