"""Writing results: all of the files or none, and never over an input."""

import json
import math
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from threading import Lock
from typing import Any, BinaryIO, TypeVar

from frtkt_core.errors import InputError, require
from frtkt_core.parallel import in_parallel

T = TypeVar("T")
Content = str | bytes | Callable[[BinaryIO], object]

_RENAMING = Lock()
"""Windows refuses two renames onto one name at once, and two sets of files must not interleave."""


def write_files(contents: Mapping[Path, Content], inputs: Iterable[Path] = ()) -> None:
    """Write each file beside its target, then rename them all into place.

    A target that exists keeps its permissions, and a link to one stays a link. When threads or
    processes write to one path, the last to finish wins.
    """
    inputs = list(inputs)
    targets = {path: Path(os.path.realpath(path)) for path in contents}
    drafts: dict[Path, Path] = {}
    set_aside: dict[Path, Path] = {}
    placed: list[Path] = []

    def write_draft(path: Path) -> None:
        content, target = contents[path], targets[path]
        draft = target.with_name(f".frtkt-{secrets.token_hex(8)}.part")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as file:
                drafts[path] = draft
                if target.exists():
                    shutil.copymode(target, draft)
                write_content(content, file)
        except OSError as error:
            raise _cannot_write(path, error) from error

    try:
        for path, target in targets.items():
            require(not target.is_dir(), f"{path} is a folder. Give the name of a file to write.")
            if path.exists() or target.exists():
                require(target.is_file(), f"{path} is a device or a pipe. Name a file to write.")
                if any(target.samefile(source) for source in inputs):
                    raise InputError(f"{path} is one of the inputs. Choose another name.")
        in_parallel(write_draft, contents)
        with _RENAMING:
            # Windows will not move a file that Excel has open, which must show before any is lost.
            for path, target in targets.items():
                if len(drafts) > 1 and target.exists():
                    set_aside[path] = target.replace(drafts[path].with_suffix(".old"))
            for path, target in targets.items():
                placed.append(drafts[path].replace(target))
    except OSError as error:
        raise _cannot_write(path, error) from error
    finally:
        if len(placed) < len(contents):
            for target in placed:
                target.unlink()
            for path, old in set_aside.items():
                old.replace(targets[path])
        for spare in (*drafts.values(), *set_aside.values()):
            spare.unlink(missing_ok=True)


def write_content(content: Content, file: BinaryIO) -> None:
    """Write text as UTF-8, or bytes, or whatever a function writes."""
    content = content.encode() if isinstance(content, str) else content
    file.write(content) if isinstance(content, bytes) else content(file)


def _cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(
        f"Cannot write {path}: {error.strerror or error}. Close it if it is open, or choose "
        "another name or folder."
    )


def to_json(value: Any, compact: bool = False) -> str:
    """A value as strict JSON, in which a number that is not finite becomes null."""

    def finite(item: Any) -> Any:
        if hasattr(item, "tolist"):
            item = item.tolist()
        if isinstance(item, Mapping):
            return {key: finite(inner) for key, inner in item.items()}
        if isinstance(item, list | tuple):
            return [finite(inner) for inner in item]
        return None if isinstance(item, float) and not math.isfinite(item) else item

    look: dict[str, Any] = {"separators": (",", ":")} if compact else {"indent": 2}
    return json.dumps(finite(value), allow_nan=False, **look) + "\n"


def by_their_numbers(files: Sequence[T], name: Callable[[T], str]) -> list[T]:
    """The files sorted by the number in their names, so that week 10 follows week 9.

    That is done only if they came in alphabetical order, as from a shell, and their names differ in
    nothing but one number. In "28 Sept" and "5 Oct", the numbers alone say nothing of the order.
    """
    pieces = [re.split(r"(\d+)", name(file)) for file in files]
    differing = [at for at, own in enumerate(zip_longest(*pieces)) if len(set(own)) > 1]
    if list(files) != sorted(files, key=name) or len(differing) != 1 or differing[0] % 2 == 0:
        return list(files)
    numbers = [int(own[differing[0]]) for own in pieces]
    return [files[at] for at in sorted(range(len(files)), key=numbers.__getitem__)]
