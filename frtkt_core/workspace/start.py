"""The work that a server starts every visitor with."""

from dataclasses import replace

from frtkt_core.progress import Progress
from frtkt_core.reading.formats.sources import Source
from frtkt_core.saved import Setup
from frtkt_core.workspace.files import Files, LoadedLogs
from frtkt_core.workspace.log_settings import require_supported
from frtkt_core.workspace.project import Project
from frtkt_core.workspace.work import Work


def starting_work(
    logs: tuple[Source, ...],
    joined: tuple[Source, ...],
    setup: Setup | None,
    project: Project | None,
    progress: Progress,
) -> tuple[Work, LoadedLogs]:
    """The work and data to start from: a project, or a log, or else the demo.

    Settings that the log cannot support are refused.
    """
    if not logs:
        data = Files().read()
        return Work().with_setup(data, setup or Setup()), data
    project = project or Project(Files(logs), Setup())
    setup = setup or project.setup
    data = replace(project.files, options=setup.reading, joined=joined).read(progress)
    require_supported(data.study, setup.study)
    return replace(Work().with_project(data, replace(project, setup=setup)), steps=()), data
