"""What every saved file shares: its kind, the version of its format, and strict reading."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from pydantic import TypeAdapter, ValidationError

from frtkt_core import __version__
from frtkt_core.errors import InputError, require
from frtkt_core.files import to_json, write_files
from frtkt_core.reading import Upload
from frtkt_core.reading.formats.sources import Source

FORMAT_VERSIONS = {"model": 4, "settings": 4, "plan": 2, "tracker": 3, "project": 3}
LARGEST_BYTES = 256 * 2**20


def as_plain(value: object) -> dict[str, Any]:
    """A dataclass as a dictionary of the plain values that JSON can hold."""
    return dict(TypeAdapter(type(value)).dump_python(value, mode="json"))


def enveloped(kind: str, content: object) -> str:
    """The JSON text of a saved file: its content, with its kind and the version of its format.

    Text that would be too large to open again is refused.
    """
    about = {
        "format": f"frtkt {kind}",
        "format_version": FORMAT_VERSIONS[kind],
        "frtkt": __version__,
    }
    text = to_json({**about, kind: content}, compact=kind == "tracker")
    require(
        len(text) <= LARGEST_BYTES,
        f"This {kind} is past the limit of 256 MB, and could not be opened again. "
        + ("Keep several, each of some students." if kind == "tracker" else "Fit fewer models."),
    )
    return text


def write(text: str, target: str | Path | IO[Any], inputs: Iterable[Path] = ()) -> None:
    """Write text to an open file or to a path.

    A path is written whole or not at all, and never over one of `inputs`.
    """
    if isinstance(target, str | os.PathLike):
        write_files({Path(target): text}, inputs)
    else:
        require(hasattr(target, "write"), "Give a path or an open file to save to.")
        target.write(text if hasattr(target, "encoding") else text.encode())


def opened(source: Source | IO[Any], kind: str) -> tuple[str, int, Any]:
    """Read a saved file of this kind, and return its name, its format's version and its content.

    A file that is damaged, too large, of another kind or from a newer frtkt raises `InputError`.
    """
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as file:
                source = Upload(Path(source).name, file.read(LARGEST_BYTES + 1))
        except OSError as error:
            raise InputError(f"Cannot open {source}: {error.strerror}. Check the path.") from error
    elif not isinstance(source, Upload):
        try:
            data = source.read(LARGEST_BYTES + 1)
            source = Upload("The file", data.encode() if isinstance(data, str) else data)
        except UnicodeError as error:
            raise InputError(
                f"The file is damaged, or is not text ({error}). Give a {kind} file saved by frtkt."
            ) from error
    name, remedy = source.name, f"Give a {kind} file saved by frtkt."
    require(len(source.data) <= LARGEST_BYTES, f"{name} is past the limit of 256 MB. {remedy}")
    try:
        content = json.loads(source.data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is damaged, or is not JSON ({error}). {remedy}") from error
    if kind == "settings" and isinstance(content, dict) and {"verdict", kind} <= set(content):
        # A comparison's results record them. Those from before format 4 do not say which format.
        return name, content.get("settings_format", 3), content[kind]
    require(
        isinstance(content, dict) and content.get("format") == f"frtkt {kind}",
        f"{name} is not a {kind} file. {remedy}",
    )
    version = content.get("format_version")
    require(type(version) is int and version > 0, f"{name} has no format version. {remedy}")
    require(
        version <= FORMAT_VERSIONS[kind],
        f"{name} comes from a newer frtkt: it has format {version}, and this one reads up to "
        f"{FORMAT_VERSIONS[kind]}. Upgrade frtkt.",
    )
    return name, version, content.get(kind)


def validated(name: str, kind: type, plain: Any) -> Any:
    """Build a `kind` from plain values, or raise an `InputError` that says where they are wrong."""
    try:
        return TypeAdapter(kind).validate_json(json.dumps(plain), strict=True, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the top"
        cause = first["msg"].removeprefix("Value error, ").rstrip(".")
        raise InputError(
            f"{name} is damaged at {place}: {cause}. Correct it, or save it again."
        ) from error
