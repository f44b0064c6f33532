"""Models and settings as JSON files, each with the version of its format."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from frtkt_core import __version__
from frtkt_core.classroom import ClassSettings
from frtkt_core.errors import InputError, require
from frtkt_core.files import to_json, write_files
from frtkt_core.logs import ReadOptions, Upload
from frtkt_core.logs.formats.sources import Source
from frtkt_core.models.model import Model
from frtkt_core.models.registry import with_controls
from frtkt_core.models.settings import Settings
from frtkt_core.proficiency import ScoreSettings

FORMAT_VERSIONS = {"model": 1, "settings": 2}
LARGEST_BYTES = 256 * 2**20


@dataclass(frozen=True)
class Setup:
    """Everything that a user can set. With the inputs, it reproduces any result."""

    reading: ReadOptions = field(default_factory=ReadOptions)
    study: Settings = field(default_factory=Settings)
    scores: ScoreSettings = field(default_factory=ScoreSettings)
    classroom: ClassSettings = field(default_factory=ClassSettings)

    def __post_init__(self) -> None:
        with_controls(self.study.models)  # refuses a name that is no model


def as_plain(value: Model | Setup) -> dict[str, Any]:
    return dict(TypeAdapter(type(value)).dump_python(value, mode="json"))


def as_json(value: Model | Setup) -> str:
    kind = "model" if isinstance(value, Model) else "settings"
    about = {
        "format": f"frtkt {kind}",
        "format_version": FORMAT_VERSIONS[kind],
        "frtkt": __version__,
    }
    return to_json({**about, kind: as_plain(value)})


def save_model(model: Model, path: str | Path, inputs: Iterable[Path] = ()) -> None:
    write_files({Path(path): as_json(model)}, inputs)


def load_model(source: Source) -> Model:
    name, plain = _opened(source, "model")
    model: Model = _validated(name, Model, plain)
    # Validation alone would fill a lost field with its default, and so predict something else.
    require(
        as_plain(model) == plain, f"{name} is damaged: a value is missing. Save the model again."
    )
    return model


def load_setup(source: Source) -> Setup:
    """A setting that the file leaves out has its default."""
    name, plain = _opened(source, "settings")
    setup: Setup = _validated(name, Setup, plain)
    return setup


def _opened(source: Source, kind: str) -> tuple[str, Any]:
    if not isinstance(source, Upload):
        try:
            with Path(source).open("rb") as file:
                source = Upload(Path(source).name, file.read(LARGEST_BYTES + 1))
        except OSError as error:
            raise InputError(f"Cannot open {source}: {error.strerror}. Check the path.") from error
    name, remedy = source.name, f"Give a {kind} file saved by frtkt."
    require(len(source.data) <= LARGEST_BYTES, f"{name} is past the limit of 256 MB. {remedy}")
    try:
        content = json.loads(source.data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is damaged, or is not JSON ({error}). {remedy}") from error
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
    return name, content.get(kind)


def _validated(name: str, kind: type, plain: Any) -> Any:
    try:
        return TypeAdapter(kind).validate_json(json.dumps(plain), strict=True, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the top"
        cause = first["msg"].removeprefix("Value error, ").rstrip(".")
        raise InputError(
            f"{name} is damaged at {place}: {cause}. Correct it, or save it again."
        ) from error
