"""The route that a moving slider asks for frames.

Going through Streamlit would cost a run of a fragment on the server and a render of the whole page in the
browser, which is most of a frame's time. Instead each page leaves a `FrameSource` here, under a secret token.
"""

import asyncio
import secrets
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from weakref import WeakValueDictionary

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_sources: WeakValueDictionary[str, "FrameSource"] = WeakValueDictionary()
# Few, so that however many visitors drag, a page that is asked for has only a few frames ahead of it.
_threads = ThreadPoolExecutor(3, "frame")


class FrameSource:
    """One session's way to draw a frame: a slider's report in, JSON out. It goes when the session does."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe()
        self.draw: Callable[[Mapping[str, str]], str] = lambda report: "{}"
        _sources[self.token] = self

    @property
    def url(self) -> str:
        return f"{_path()}?token={self.token}"


def frame_route() -> Route:
    """The route, under the base path."""
    return Route(_path(), _answer)


def _path() -> str:
    return f"/{st.get_option('server.baseUrlPath').strip('/')}/_live/frame".replace("//", "/")


async def _answer(request: Request) -> Response:
    headers = {"Cache-Control": "no-store"}
    if (source := _sources.get(request.query_params.get("token", ""))) is None:
        return Response(status_code=404, headers=headers)  # On this, nginx tries the next replica.
    frame = await asyncio.get_running_loop().run_in_executor(_threads, source.draw, request.query_params)
    return Response(frame, media_type="application/json", headers=headers)


@dataclass
class UnknownSessionIsNotFound:
    """Answer 404, not 400, to an upload for another replica's session: nginx can pass a 404 on to the next.

    That happens once a stopped replica is back. Its visitors' cookies lead to it again, while their
    websockets, and so their sessions, stay where they went.
    """

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def relabel(message: Message) -> None:
            await send({**message, "status": 404} if message.get("status") == 400 else message)

        is_upload = scope.get("method") == "PUT" and "/_stcore/upload_file/" in scope["path"]
        await self.app(scope, receive, relabel if is_upload else send)
