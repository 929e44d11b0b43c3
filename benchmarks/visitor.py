"""A visitor without a browser, who speaks Streamlit's websocket, and a server on loopback to visit."""

import asyncio
import http.client
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self
from urllib.parse import parse_qs, urlencode

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

ROOT = Path(__file__).resolve().parents[1]
PATIENCE = 90  # seconds


@contextmanager
def server(prelude: str = "pass") -> Iterator[tuple[int, subprocess.Popen]]:
    """`kpca-lab serve` on a free port of 127.0.0.1, after some Python."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    program = f"{prelude}; from kpca_lab.cli import main; main(['serve', '--port', '{port}'])"
    command = [sys.executable, "-c", program]
    process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL, env=os.environ)
    try:
        for _ in range(10 * PATIENCE):
            assert process.poll() is None, "the server stopped as it started"
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.1)
        yield port, process
    finally:
        process.terminate()
        process.wait(timeout=30)


class Visitor:
    """Keeps a session as a browser does: its widgets' values, its link, and its fragments' timers."""

    def __init__(self, port: int, query: str = "", page: str = "") -> None:
        self.port, self.query, self.page = port, query, page
        self.elements: list = []
        self.errors: list[str] = []
        self.widgets: dict[str, str] = {}
        self.states = BackMsg().rerun_script.widget_states
        self._finished, self._urls = asyncio.Event(), asyncio.Queue()
        self._timer: asyncio.Task | None = None
        self._hashes: dict[str, ForwardMsg] = {}
        self._page_hash = self._session = ""
        self._frames = ""
        self._serial = self._revision = 0
        self._awaited: tuple[str, float] | None = None

    async def __aenter__(self) -> Self:
        address = f"ws://127.0.0.1:{self.port}/_stcore/stream"
        self._stream = await connect(
            address,
            subprotocols=["streamlit"],
            proxy=None,
            max_size=None,
            open_timeout=PATIENCE,
            ping_interval=None,
        )
        self._listener = asyncio.create_task(self._listen())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._stop_timer()
        await self._stream.close()
        await self._listener

    async def run(self, patience: float = PATIENCE) -> float:
        """Ask for the page, and return the seconds until all of it has arrived."""
        self._stop_timer()
        self._finished.clear()
        start = time.perf_counter()
        await self._request()
        await asyncio.wait_for(self._finished.wait(), patience)
        return time.perf_counter() - start

    async def move(self, name: str, value: float) -> float:
        """Put a slider at a value."""
        self.state_of(name).json_value = json.dumps({"choice": {"value": value}})
        self._awaited = name, value
        return await self.run()

    async def drag(self, name: str, value: float) -> float:
        """Move a slider without letting go, and return the seconds until its frame has arrived."""
        self._stop_timer()
        self._serial += 1
        move = {"name": name, "value": value, "serial": self._serial, "revision": self._revision}
        start = time.perf_counter()
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        writer.write(f"GET {self._frames}&{urlencode(move)}&unseen=sample_plot HTTP/1.0\r\n\r\n".encode())
        answer = await asyncio.wait_for(reader.read(), PATIENCE)
        writer.close()
        if b'"figures"' not in answer:
            self.errors.append("a frame had no figures")
        return time.perf_counter() - start

    def state_of(self, key: str):
        """The state that is sent for the widget with this key."""
        for state in self.states.widgets:
            if state.id == self.widgets[key]:
                return state
        return self.states.widgets.add(id=self.widgets[key])

    async def upload(self, key: str, name: str, content: bytes) -> None:
        """Put a file in an uploader. The next run reads it."""
        request = BackMsg()
        request.file_urls_request.request_id, request.file_urls_request.session_id = "1", self._session
        request.file_urls_request.file_names.append(name)
        await self._stream.send(request.SerializeToString())
        urls = await asyncio.wait_for(self._urls.get(), PATIENCE)
        await asyncio.to_thread(self._put, urls.upload_url, name, content)
        info = self.state_of(key).file_uploader_state_value.uploaded_file_info.add()
        info.name, info.size, info.file_id = name, len(content), urls.file_id
        info.file_urls.CopyFrom(urls)

    def _put(self, path: str, name: str, content: bytes) -> None:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request("GET", "/_stcore/health")
        answer = connection.getresponse()
        answer.read()
        cookie = answer.headers["Set-Cookie"].split(";")[0]
        head = f'--cut\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        headers = {
            "Content-Type": "multipart/form-data; boundary=cut",
            "Cookie": cookie,
            "X-Xsrftoken": cookie.partition("=")[2].strip('"'),
        }
        connection.request("PUT", path, head.encode() + content + b"\r\n--cut--\r\n", headers)
        status = connection.getresponse().status
        connection.close()
        assert status < 300, f"the upload got status {status}"

    @property
    def has_chart(self) -> bool:
        return any(element.HasField("plotly_chart") for element in self.elements)

    async def _request(self, fragment: str = "") -> None:
        request = BackMsg()
        state = request.rerun_script
        state.query_string, state.page_name, state.page_script_hash = self.query, self.page, self._page_hash
        state.fragment_id, state.is_auto_rerun = fragment, bool(fragment)
        state.widget_states.CopyFrom(self.states)
        state.cached_message_hashes.extend(list(self._hashes)[-30:])
        await self._stream.send(request.SerializeToString())

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    async def _tick(self, fragment: str, interval: float) -> None:
        with suppress(ConnectionClosed):
            for _ in range(600):
                await asyncio.sleep(interval)
                await self._request(fragment)

    async def _listen(self) -> None:
        try:
            async for data in self._stream:
                self._receive(ForwardMsg.FromString(data))
        except ConnectionClosed as error:
            self.errors.append(str(error))

    def _receive(self, message: ForwardMsg) -> None:
        if message.HasField("ref_hash"):
            message = self._hashes[message.ref_hash] = self._hashes.pop(message.ref_hash)
        elif message.metadata.cacheable:
            self._hashes[message.hash] = message
        match message.WhichOneof("type"):
            case "new_session":
                self._session = message.new_session.initialize.session_id
            case "navigation":  # only a run of the whole page sends this
                self._stop_timer()
                self.elements, self._hashes = [], dict(list(self._hashes.items())[-100:])
                self._page_hash = message.navigation.page_script_hash
            case "page_info_changed":
                self.query = message.page_info_changed.query_string
            case "auto_rerun":
                self._stop_timer()
                self._timer = asyncio.create_task(
                    self._tick(message.auto_rerun.fragment_id, message.auto_rerun.interval)
                )
            case "file_urls_response":
                self._urls.put_nowait(message.file_urls_response.file_urls[0])
            case "delta" if message.delta.HasField("new_element"):
                self._note(message.delta.new_element)
                if message.delta.new_element.HasField("bidi_component"):
                    self._note_component(message.delta)
            case "script_finished" if (
                message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY and self._is_answer()
            ):
                self._finished.set()

    def _is_answer(self) -> bool:
        """Whether the link shows the last move. If not, this run was an earlier one."""
        if self._awaited is None:
            return True
        name, value = self._awaited
        return float(parse_qs(self.query)[name][0]) == value

    def _note_component(self, delta) -> None:
        data = json.loads(delta.new_element.bidi_component.json or "{}")
        self._revision = data.get("state_revision", self._revision)
        self._frames = data.get("url", self._frames)

    def _note(self, element) -> None:
        self.elements.append(element)
        if element.HasField("exception") or element.alert.format == Alert.ERROR:
            self.errors.append(element.alert.body or element.exception.message)
        widget_id = getattr(getattr(element, element.WhichOneof("type")), "id", "")
        if isinstance(widget_id, str) and widget_id:
            self.widgets[widget_id.split("-", 2)[-1]] = widget_id
