"""A project: one zip file with a user's original files, how they are read, and every setting."""

import hashlib
import io
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from frtkt_core.errors import Choice, InputError, Question, require
from frtkt_core.reading import Upload
from frtkt_core.reading.formats import limits
from frtkt_core.reading.formats.sources import PROJECT_INDEX, Source, read_member
from frtkt_core.reading.opening import named
from frtkt_core.reading.vocabulary import UNUSED
from frtkt_core.saved import Setup, as_plain
from frtkt_core.saved.envelope import enveloped, opened, validated
from frtkt_core.saved.setup import drop_unused, migrated
from frtkt_core.study.side_by_side import LogResult
from frtkt_core.workspace.files import Files, LoadedLogs
from frtkt_core.workspace.log_settings import log_settings, supported_part
from frtkt_core.workspace.scores_file import without_stale_names
from frtkt_core.workspace.trials import Trial

SUFFIX = ".frtkt"
NOTICE = "This file holds students' data, with their names. Keep it as safe as the logs themselves."
_DAMAGE = (OSError, EOFError, KeyError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)
_PARTS = ("log", "test", "joined", "scores", "model")
_UNCHECKED_IN_1 = {
    *("other-total", "bad-marks", "low-marks", "one-version"),
    *("all-right", "first-attempt", "different-accents", "separate-logs"),
}


@dataclass(frozen=True, eq=False)
class Project:
    """What a project file holds. `tried` are the results that had been seen of its log.

    `kept` are those of other logs, to set beside it.
    """

    files: Files
    setup: Setup
    scores: Source | None = None
    model: Upload | None = None
    tried: tuple[Trial, ...] = ()
    kept: tuple[LogResult, ...] = ()


@dataclass(frozen=True)
class _Index:
    """The files' names by their part. The n-th of a part is the member `PART/n`."""

    notice: str
    files: dict[str, tuple[str, ...]]
    settings: Setup
    tried: tuple[Trial, ...] = ()
    kept: tuple[LogResult, ...] = ()


def is_project(source: Source) -> bool:
    """Whether a file is a project.

    Only its name and its first bytes are looked at, so that a damaged project is recognised too.
    """
    if isinstance(source, Upload):
        name, start = source.name, source.data[:100]
    else:
        name, start = str(source), b""
        with suppress(OSError):
            if Path(source).is_file():  # a pipe could not be read again
                with Path(source).open("rb") as file:
                    start = file.read(100)
    return name.lower().endswith(SUFFIX) or (
        start.startswith(b"PK") and PROJECT_INDEX.encode() in start
    )


def project_bytes(project: Project, data: LoadedLogs) -> bytes:
    """A project as the bytes of its zip file.

    `data` is what its files gave when they were read. One that has changed since is refused.
    """
    files = project.files
    require(files.sources, "The demo is no project. Upload a log first.")
    groups = [*named(files.sources, files.test), *named(files.joined)]
    groups += [*named(project.scores or ()), *named(project.model or ())]
    parts = dict(zip(_PARTS, groups, strict=True))
    names = {part: tuple(each.name for each in group) for part, group in parts.items()}
    index = _Index(NOTICE, names, project.setup, project.tried, project.kept)
    digests = {each.name: each.sha256 for log in data.logs for each in log.audit.side_tables}
    digests |= {each.name: each.sha256 for log in data.logs for each in log.audit.inputs}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.comment = NOTICE.encode()
        archive.writestr(PROJECT_INDEX, enveloped("project", as_plain(index)))
        for part, group in parts.items():
            for number, each in enumerate(group):
                archive.writestr(f"{part}/{number}", _content(each.source, digests.get(each.name)))
    return buffer.getvalue()


def open_project(source: Source) -> Project:
    """Read a project's file of any format, or raise `InputError` if it is damaged."""
    name = source.name if isinstance(source, Upload) else Path(source).name
    file = io.BytesIO(source.data) if isinstance(source, Upload) else source
    try:
        with zipfile.ZipFile(file) as archive:
            limits.check(name, size=sum(member.file_size for member in archive.infolist()))
            allowance = limits.Allowance(name, _size_of(source))

            def member(path: str) -> bytes:
                return read_member(name, archive, archive.getinfo(path), allowance)

            def uploads(part: str) -> tuple[Upload, ...]:
                names = index.files[part]
                return tuple(Upload(each, member(f"{part}/{n}")) for n, each in enumerate(names))

            _, version, plain = opened(Upload(name, member(PROJECT_INDEX)), "project")
            drop_unused(plain.get("settings") if isinstance(plain, dict) else None)
            index: _Index = validated(name, _Index, plain)
            index = replace(index, settings=migrated(index.settings)) if version < 3 else index
            log, test, joined, scores, model = map(uploads, _PARTS)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{name} cannot be opened as a project ({error}). Use another copy, or save it again."
        ) from error
    require(log, f"{name} is damaged: it holds no log. Use another copy, or save it again.")
    setup = replace(index.settings, test_log=())
    files = Files(log, test, setup.reading, joined)
    project = Project(
        files, setup, next(iter(scores), None), next(iter(model), None), index.tried, index.kept
    )
    return _without_stale_settings(_past_newer_checks(project)) if version == 1 else project


def _past_newer_checks(project: Project) -> Project:
    """Answer the questions that a format 1 project's files raise, so that they read as they did.

    Format 1 had no plan, and lacked some checks. A question is left open if none of its answers
    goes on as that frtkt did.
    """

    def goes_on(choice: Choice) -> bool:
        columns = choice.get("columns", {})
        declines = UNUSED in columns or (columns and not any(columns.values()))
        return bool(
            declines
            or [*choice] == ["new"]
            or _UNCHECKED_IN_1.intersection(choice.get("accept", ()))
        )

    try:
        project.files.read()
    except Question as question:
        found = (next(filter(goes_on, each.choices.values()), None) for each in question.doubts)
        files = project.files.answered(*filter(None, found))
        if files.options != project.files.options:
            setup = replace(project.setup, reading=files.options)
            return _past_newer_checks(replace(project, files=files, setup=setup))
    except InputError:  # which comes again when the project is read for use
        pass
    return project


def _without_stale_settings(project: Project) -> Project:
    """Drop the settings of an earlier log or of earlier scores, which format 1 could hold."""
    setup = project.setup
    scores, _ = without_stale_names(project.scores, setup.scores)
    setup = replace(setup, scores=scores)
    if log_settings(setup.study):
        with suppress(InputError):  # which comes again when the project is read for use
            setup = replace(setup, study=supported_part(project.files.read().study, setup.study)[0])
    return replace(project, setup=setup)


def _size_of(source: Source) -> int:
    return len(source.data) if isinstance(source, Upload) else Path(source).stat().st_size


def _content(source: Any, digest: str | None) -> bytes:
    """A file's bytes. One on disk must still have the `digest` that it was read with."""
    if isinstance(source, Upload):
        return source.data
    path = Path(source)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot open {path}: {error.strerror}. Put it back, or upload it."
        ) from error
    require(
        digest in (None, hashlib.sha256(content).hexdigest()),
        f"{path} has changed since it was read. Read it again, and then save the project.",
    )
    return content
