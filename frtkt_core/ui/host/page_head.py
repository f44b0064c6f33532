"""Adding our own scripts to the page that Streamlit serves."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from frtkt_core.ui.host import internals, tab_key


def _early_charts() -> bytes:
    """Tags that make the browser load Plotly early.

    That takes a second, which Streamlit starts only at the first chart. The first page opens with
    one, so the second is spent while the server works it out.
    """
    return "".join(
        f'<link rel="modulepreload" href="{url}">'
        f'<script>addEventListener("frtkt-connected", () => import("{url}"))</script>'
        for url in internals.chart_scripts()
    ).encode()


class PageHead:
    """Middleware that adds the tab's script to the page, and on the first page preloads Plotly."""

    def __init__(self, app: ASGIApp) -> None:
        self.app, self.charts = app, _early_charts()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and _wants_the_page(scope):
            headers = MutableHeaders(scope=scope)
            for name in ("accept-encoding", "if-none-match", "if-modified-since"):
                del headers[name]
            charts = self.charts if scope["path"].endswith("/") else b""
            send = _adding(tab_key.SCRIPT + charts, send)
        await self.app(scope, receive, send)


def _wants_the_page(scope: Scope) -> bool:
    """Whether a request is for the app's page, and not for a file that happens to be HTML."""
    wanted = scope["method"] == "GET" and "text/html" in Headers(scope=scope).get("accept", "")
    return wanted and not re.search("/(media|static|_stcore)/", scope["path"])


def _adding(tags: bytes, send: Send) -> Send:
    async def changed(message: Message) -> None:
        if message["type"] == "http.response.start":
            del MutableHeaders(scope=message)["content-length"]
        elif message["type"] == "http.response.body":
            message["body"] = message.get("body", b"").replace(b"</head>", tags + b"</head>", 1)
        await send(message)

    return changed
