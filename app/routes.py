"""What the server hands out beside Gradio's page: Plotly, and a login page in our theme."""

import gzip
import os
from functools import cache
from html import escape
from pathlib import Path
from string import Template

from anyio import to_thread
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from . import plots, theme


class Routes:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp = self.app
        if scope.get("method") == "GET" and scope["path"] == f"/{plots.LIBRARY}":
            headers = {"Content-Encoding": "gzip", "Cache-Control": "max-age=86400"}
            packed = await to_thread.run_sync(_packed_plotly)
            answer = Response(packed, headers=headers, media_type="text/javascript")
        elif scope.get("method") == "GET" and scope["path"] == "/" and _must_log_in(Request(scope)):
            shell = Template(Path(__file__).with_name("login.html").read_text("utf-8"))
            page = shell.substitute(styles=theme.standalone_styles(), message=login_message())
            answer = HTMLResponse(page, headers={"Cache-Control": "no-store"})
        await answer(scope, receive, send)


def login_message() -> str:
    """It is HTML. In the Hub's frame, browsers drop the login's cookie, and the login loops."""
    message = "Type the password that your host gave you."
    if host := escape(os.environ.get("SPACE_HOST", "").partition(",")[0].strip()):
        link = f'<a href="https://{host}" target="_blank" rel="noopener"><u>{host}</u></a>'
        message += f" If this page comes back, log in at {link}."
    return message


def _must_log_in(request: Request) -> bool:
    """This only picks the page. Gradio checks the login on every request of its own."""
    return bool(request.app.auth) and not any(map(request.app.tokens.get, request.cookies.values()))


@cache
def _packed_plotly() -> bytes:
    return gzip.compress(plots.library(), compresslevel=5)
