"""Paths and uploads to bytes: unpacked, within the limits, and with a digest."""

import gzip
import hashlib
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from frtkt_core.errors import InputError, require
from frtkt_core.logs.formats import limits

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab")
Kind = Literal["text", "workbook", "parquet"]


@dataclass(frozen=True)
class Upload:
    """A file held in memory. Its name is a label and is never opened as a path."""

    name: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Unpacked:
    """One table's bytes. `sha256` is that of the file as given, which may be an archive."""

    name: str
    kind: Kind
    data: bytes = field(repr=False)
    sha256: str


Source = str | os.PathLike[str] | Upload


def unpack(source: Source) -> Iterator[Unpacked]:
    """The tables in a file, whose format is told by its first bytes and not by its name."""
    opener: Callable[[], Any]
    if isinstance(source, Upload):
        name, opener = source.name, partial(io.BytesIO, source.data)
    else:
        path = Path(source)
        # Unlike `Path.is_file`, this does not raise on a name that is too long.
        found = os.path.isfile(path)  # noqa: PTH113
        require(found, f"There is no file at {path}. Check the path, and name a file.")
        name, opener = path.name, partial(path.open, "rb")
    try:
        file: Any
        with opener() as file:
            limits.check(name, size=file.seek(0, io.SEEK_END))
            file.seek(0)
            magic = file.read(4)
            file.seek(0)
            if magic.startswith(b"\x1f\x8b"):
                parts = [(name, "text", _text(name, gzip.GzipFile(fileobj=file)))]
            elif magic.startswith(b"PK\x03\x04"):
                parts = _zipped(name, file)
            elif kind := {b"PAR1": "parquet", b"\xd0\xcf\x11\xe0": "workbook"}.get(magic):
                parts = [(name, kind, file.read())]
            else:
                parts = [(name, "text", _text(name, file))]
            file.seek(0)
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except InputError:
        raise
    except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{name} cannot be opened ({error}). Export it again, without a password."
        ) from error
    while parts:
        label, kind, data = parts.pop(0)
        yield Unpacked(label, kind, data, digest)  # type: ignore[arg-type]


def _text(name: str, file: Any) -> bytes:
    """Measure the stream without keeping it, and only then read it."""
    size = line_feeds = returns = 0
    while block := file.read(2**22):
        size += len(block)
        line_feeds += block.count(b"\n")
        returns += 0 if line_feeds else block.count(b"\r")
        limits.check(name, size=size, rows=max(line_feeds, returns) - 1)
    file.seek(0)
    return bytes(file.read(size))


def _zipped(name: str, file: Any) -> list[tuple[str, str, bytes]]:
    archive = zipfile.ZipFile(file)
    limits.check(name, size=sum(member.file_size for member in archive.infolist()))
    if {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
        file.seek(0)
        return [(name, "workbook", file.read())]
    paths = {member: PurePosixPath(member.lower()) for member in archive.namelist()}
    members = [
        member
        for member, path in paths.items()
        if path.suffix in TEXT_SUFFIXES and not path.name.startswith((".", "readme"))
    ]
    require(members, f"{name} holds no .csv, .tsv or .txt file. Unzip it and give the log itself.")
    return [(f"{name}/{member}", "text", _text(name, archive.open(member))) for member in members]
