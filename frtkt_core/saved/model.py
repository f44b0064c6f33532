"""Saving a model as JSON, and loading one of any format."""

from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from frtkt_core.errors import InputError, require
from frtkt_core.models.serving.model import Model
from frtkt_core.reading.formats.sources import Source
from frtkt_core.saved import model_2
from frtkt_core.saved.envelope import as_plain, enveloped, opened, validated, write
from frtkt_core.saved.model_1 import Model1


def save_model(model: Model, path: str | Path | IO[Any], inputs: Iterable[Path] = ()) -> None:
    """Write a model as JSON, for `load_model` to open.

    Args:
        path: A path, which is written whole or not at all, or an open text or binary file.
        inputs: Paths that must not be overwritten. If `path` is one, `InputError` is raised.
    """
    write(enveloped("model", as_plain(model)), path, inputs)


def load_model(source: Source | IO[Any]) -> Model:
    """Open a model that this frtkt, or any earlier one, has saved. It predicts as it did then.

    Args:
        source: A path, an open text or binary file, or an `Upload`.

    Raises:
        InputError: The file is unreadable, damaged, not a model, or from a newer frtkt.
    """
    name, version, plain = opened(source, "model")
    plain = model_2.migrated(plain) if version == 2 else plain
    if version in (2, 3) and isinstance(plain, dict):  # whose rules go by the class's chance
        plain = plain | {"next_answer": None}
    found: Model | Model1 = validated(name, Model1 if version == 1 else Model, plain)
    # Validation alone would fill a lost field with its default, and so predict something else.
    # The settings are only a record, so one that is newer than the file may be missing.
    needed = {"cuts", "previous"} if version == 1 else set()
    require(
        {**as_plain(found), "settings": None} == {**plain, "settings": None}
        and needed <= set(plain["settings"]),
        f"{name} is damaged: a value is missing. Save the model again.",
    )
    try:
        return found.migrated() if isinstance(found, Model1) else found
    except InputError as error:
        raise InputError(f"{name} is damaged. {error} Save the model again.") from error
