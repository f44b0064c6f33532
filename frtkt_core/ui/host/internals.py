"""Everything that frtkt uses of Streamlit beyond its public interface.

Any of it may change in a minor release, so `requirements.txt` admits only one. Run `tests/host`
before admitting another.
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import streamlit
from streamlit import config, runtime
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.scriptrunner import get_script_run_ctx

DOWNLOAD_PATH = re.compile(r"(?<!/static)/media/(?P<name>.*)")
UPLOAD_PATH = re.compile(r"/_stcore/upload_file/(?P<session>[^/]*)")


class Download(NamedTuple):
    """A file that is ready for the browser to fetch."""

    content: bytes
    media_type: str
    file_name: str


def session_id() -> str:
    """The id of the session whose script is running, or an empty string outside a script."""
    context = get_script_run_ctx()
    return context.session_id if context else ""


def close_session(session: str) -> None:
    """Drop a session's state, widgets, unsent messages and uploads. Only on the event loop."""
    server = runtime.get_instance()
    server.close_session(session)
    server.uploaded_file_mgr.remove_session_files(session)  # one may end after its session did
    # Streamlit's sending loop holds the last session that it served, even a closed one, until it
    # serves another. With no other tab open, that would be for ever.
    server.handle_backmsg(_empty_session(), BackMsg(app_heartbeat=True))


class _NoBrowser:
    client_context = None

    def write_forward_msg(self, msg: ForwardMsg) -> None:
        pass


@cache
def _empty_session() -> str:
    """A session that never runs the script, and so holds nothing."""
    return runtime.get_instance().connect_session(_NoBrowser(), user_info={})


def remove_upload(file_id: str) -> None:
    """Drop an upload, which Streamlit would keep for the whole session, even without its widget."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]


def remove_unused_downloads() -> None:
    """Drop the functions behind download buttons that have gone.

    A file that such a function made is dropped by the next call.
    """
    runtime.get_instance().media_file_mgr.remove_orphaned_files()


def rename_download(message: bytes, name: str) -> tuple[bytes, Download] | None:
    """If a message tells the browser where to fetch a download, point it to `name` instead.

    Returns the changed message and the file.
    """
    if b"/media/" not in message:  # saves parsing every chart and table
        return None
    parsed = ForwardMsg.FromString(message)
    reply = parsed.backend_operation_response.deferred_file
    file = runtime.get_instance().media_file_mgr.read_file(reply.url.removeprefix("/media/"))
    if file is None:
        return None
    reply.url = f"/media/{name}"
    return parsed.SerializeToString(), Download(file.content, file.mimetype, file.filename or name)


def without_session_to_resume(subprotocols: list[str]) -> list[str]:
    """The WebSocket subprotocols that a page offers, without the id of a session to resume.

    Streamlit's page offers its name, a token against forgery, and then its last session's id.
    """
    return subprotocols[:2]


def allow_hosts(hosts: list[str]) -> None:
    """Set the host names that the server answers to."""
    config.set_option("server.allowedHosts", hosts)


def chart_scripts() -> list[str]:
    """The addresses from which the page loads Plotly."""
    folder = Path(streamlit.__file__).parent / "static" / "static" / "js"
    return [f"./static/js/{each.name}" for each in folder.glob("PlotlyChart.*.js")]


def run(script: Path, flags: list[str]) -> None:
    """Do what `streamlit run` does, in this process."""
    from streamlit.web.cli import main

    main(["run", str(script), *flags], prog_name="streamlit")
