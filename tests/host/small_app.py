"""A page on frtkt's host that leaves a tab's data everywhere that Streamlit can keep it.

`/held` says what is still in memory.
"""

import asyncio
import threading
import weakref
from contextlib import asynccontextmanager

import streamlit as st
from starlette.responses import JSONResponse
from starlette.routing import Route
from streamlit import runtime

from frtkt_core.ui.host import internals, sessions
from frtkt_core.ui.host.server import MIDDLEWARE

LOGS = weakref.WeakSet()
MAKING, MAY_FINISH = threading.Event(), threading.Event()


class Log:
    def __init__(self, name):
        self.name = name
        self.itself = self  # like a real log, it goes only when garbage is collected
        LOGS.add(self)

    def slowly(self):
        MAKING.set()
        MAY_FINISH.wait()
        return self.name


class Visit:
    log, size = None, 0

    def rest(self):
        pass


def forget():
    st.session_state["visit"].log = None
    sessions.forget_tab()


def main():
    if "visit" not in st.session_state:
        st.session_state["visit"] = sessions.earlier_visit() or Visit()
        sessions.hold(st.session_state["visit"])
    visit = st.session_state["visit"]
    if "open" in st.query_params:
        visit.log = Log(st.query_params["open"])
    if "used" in st.query_params:
        internals.remove_upload(st.query_params["used"])
    if log := visit.log:
        st.session_state["chosen"] = log
        st.selectbox("Student", [0], format_func=lambda _: log.name)
        st.download_button("Save", lambda: log.name, "Zoë's log.csv", "text/csv")
        st.download_button("Save slowly", log.slowly)
    st.button("Forget", on_click=forget)
    st.text(log.name if log else "nothing")
    st.text("returning" if sessions.tab_is_returning() else "new")


async def held(_request):
    server = runtime.get_instance()
    uploads = server.uploaded_file_mgr.file_storage.values()
    downloads = server.media_file_mgr._storage._files_by_id.values()
    return JSONResponse(
        [f"log {log.name}" for log in LOGS]
        + [f"upload {file.data.decode()}" for files in uploads for file in files.values()]
        + [f"download {file.content.decode()}" for file in downloads]
    )


def making(_request):
    return JSONResponse(MAKING.wait())


def finish(_request):
    return JSONResponse(MAY_FINISH.set())


@asynccontextmanager
async def lifespan(_app):
    internals.allow_hosts(["127.0.0.1"])
    sweeping = asyncio.create_task(sessions.tabs().keep_sweeping())
    yield
    sweeping.cancel()


routes = [Route(f"/{each.__name__}", each) for each in (held, making, finish)]
app = st.App(main, lifespan=lifespan, middleware=MIDDLEWARE, routes=routes)
