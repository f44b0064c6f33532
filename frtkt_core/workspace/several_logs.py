"""Gathering results from logs, projects and `results.json` files, to set them side by side."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from frtkt_core.arguments import configured
from frtkt_core.errors import InputError, require
from frtkt_core.log import Log
from frtkt_core.log.names import without_suffixes
from frtkt_core.models.settings import Settings
from frtkt_core.progress import Progress, part_of, silent
from frtkt_core.reading import ReadOptions, Upload, read_log
from frtkt_core.saved.envelope import LARGEST_BYTES, validated
from frtkt_core.study import Comparison, Study
from frtkt_core.study.side_by_side import Across, LogResult
from frtkt_core.workspace.project import is_project, open_project


def across(
    logs: Mapping[str, Any] | Iterable[Any],
    settings: Settings | None = None,
    progress: Progress = silent,
    *,
    reading: ReadOptions | None = None,
    **keywords: Any,
) -> Across:
    """Does time help across tutors? Compare each log alone, and pool what time adds.

    Args:
        logs: By name, or in a list. Each is anything that `compare` takes, a `Comparison`, or the
            path of a project or a `results.json`.
        settings: The settings for every log. Any of their fields may be given as a keyword.
        progress: Called with the share done and what is under way.
        reading: How to read those that are files or DataFrames.

    >>> across({"Ours": "log.csv", "Theirs": "other.csv"}).summary()
    """
    settings = configured(Settings, settings, keywords)
    several = (
        isinstance(logs, Iterable) and not isinstance(logs, str) and not hasattr(logs, "shape")
    )
    require(several, 'Give several logs, as in across({"a": first, "b": second}).')
    pairs = list(logs.items() if isinstance(logs, Mapping) else (("", each) for each in logs))
    found: list[LogResult] = []
    for at, (name, source) in enumerate(pairs):
        told = part_of(progress, at, len(pairs))
        found += _results(source, str(name), settings, reading or ReadOptions(), told)
    return Across.from_results(found)


def _results(
    source: Any, name: str, settings: Settings, reading: ReadOptions, progress: Progress
) -> Iterator[LogResult]:
    """Any results that a project has kept, and last the source's own."""
    kept: Sequence[LogResult] = ()
    if isinstance(source, str | os.PathLike) and Path(source, "results.json").is_file():
        source = Path(source, "results.json")
    if isinstance(source, str | os.PathLike | Upload):
        if (record := _record_in(source)) is not None:
            found = result_in(source, record)
            yield replace(found, name=name or found.name)
            return
        if is_project(source):
            project = open_project(source)
            settings = replace(settings, after_looking=project.setup.study.after_looking)
            source, kept = project.files.read(progress).study, project.kept
    if not isinstance(source, Comparison | Study | Log):
        source = read_log(source, reading.answered({"keep": settings.kept_columns}), progress)
    if not isinstance(source, Comparison):
        source = Study.of(source, settings).compare(settings, progress)
    inputs = next(iter(source.split.given.values())).audit.anonymous().inputs
    own = LogResult.from_comparison(name or _name(map(asdict, inputs)), source)
    yield from kept if own.identity in [each.identity for each in kept] else own.beside(kept)


def _record_in(source: str | os.PathLike[str] | Upload) -> dict[str, Any] | None:
    """What a `results.json` holds, or None for any other file."""
    with suppress(OSError, ValueError, RecursionError):
        if isinstance(source, Upload):
            data = source.data
        elif Path(source).suffix.lower() == ".json" and Path(source).stat().st_size < LARGEST_BYTES:
            data = Path(source).read_bytes()
        else:
            return None
        if isinstance(record := json.loads(data), dict) and {"verdict", "models"} <= set(record):
            return record
    return None


def result_in(source: str | os.PathLike[str] | Upload, record: Any = None) -> LogResult:
    """The result in a `results.json`. It is named for the file, or else for its log."""
    file = source.name if isinstance(source, Upload) else os.fspath(source)
    record, name = record or _record_in(source), without_suffixes(Path(file).name)
    require(record, f"{file} is no results.json. Take one from frtkt compare --out, or Downloads.")
    require(record["verdict"], f"{file} is of a log with no response times. Leave it out.")
    try:
        settings = validated(file, Settings, record["settings"]["study"])
        name = _name(record["inputs"]) if name.lower().startswith("results") else name
        plain = asdict(LogResult.from_record(name, record, settings))
    except (KeyError, TypeError, ValueError, StopIteration, AttributeError) as error:
        raise InputError(
            f"{file} lacks a figure that pooling needs, as it is from an earlier frtkt or damaged. "
            f"Where its log is, run: frtkt compare LOG --settings {Path(file).name} --out FOLDER"
        ) from error
    found: LogResult = validated(file, LogResult, plain)
    return found


def _name(inputs: Iterable[Mapping[str, Any]]) -> str:
    return next((without_suffixes(each["name"]) for each in inputs), "Log")
