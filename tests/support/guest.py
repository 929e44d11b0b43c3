"""A visitor without a browser, who keeps cookies and may know a password."""

import base64
import http.client
from contextlib import ExitStack, closing

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from support.server import PATIENCE

_INTERRUPTED = ForwardMsg.FINISHED_EARLY_FOR_RERUN


class Guest(ExitStack):
    def __init__(self, port, base_path="", login=None):
        super().__init__()
        self.port, self.base_path, self.login = port, base_path, login
        self.cookies, self.link = {}, ""

    @property
    def headers(self):
        headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items())}
        if self.login:
            headers["Authorization"] = f"Basic {base64.b64encode(self.login.encode()).decode()}"
        return headers

    def ask(self, path, method="GET", body=None, headers=()):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            connection.request(method, self.base_path + path, body, self.headers | dict(headers))
            answer = connection.getresponse()
            answer.body = answer.read()
        for cookie in answer.headers.get_all("Set-Cookie", []):
            self.cookies.update([cookie.split(";")[0].split("=", 1)])
        return answer

    def connect(self):
        """Start a session, as a browser does."""
        self.ask("/_stcore/health")
        host = f"127.0.0.1:{self.port}"
        options = {"subprotocols": ["streamlit"], "proxy": None, "max_size": None, "close_timeout": 1}
        address = f"ws://{host}{self.base_path}/_stcore/stream"
        self.stream = self.enter_context(
            connect(address, origin=f"http://{host}", additional_headers=self.headers, **options)
        )
        self.states = BackMsg().rerun_script.widget_states
        return self

    def messages(self, page="", query=""):
        """Ask for a page, and yield what comes until it is complete."""
        request = BackMsg()
        request.rerun_script.page_name, request.rerun_script.query_string = page, query
        request.rerun_script.widget_states.CopyFrom(self.states)
        self.stream.send(request.SerializeToString())
        self.link = query
        while True:
            message = self._receive()
            if message.HasField("new_session"):
                self.session = message.new_session.initialize.session_id
            elif message.HasField("page_info_changed"):
                self.link = message.page_info_changed.query_string
            elif message.HasField("script_finished") and message.script_finished != _INTERRUPTED:
                return
            yield message

    def open(self, page="", query=""):
        """The page's elements."""
        return [m.delta.new_element for m in self.messages(page, query) if m.delta.HasField("new_element")]

    def upload(self, name, content, uploader=None):
        """Send a file, and return the status. With an uploader's identifier, the next run finds it there."""
        request = BackMsg()
        request.file_urls_request.request_id, request.file_urls_request.session_id = "1", self.session
        request.file_urls_request.file_names.append(name)
        self.stream.send(request.SerializeToString())
        while not (message := self._receive()).HasField("file_urls_response"):
            pass
        (urls,) = message.file_urls_response.file_urls
        head = f'--cut\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        headers = {"Content-Type": "multipart/form-data; boundary=cut", "X-Xsrftoken": self.token}
        status = self.ask(
            urls.upload_url, "PUT", head.encode() + content + b"\r\n--cut--\r\n", headers
        ).status
        if uploader:
            info = self.states.widgets.add(id=uploader).file_uploader_state_value.uploaded_file_info.add()
            info.name, info.size, info.file_id = name, len(content), urls.file_id
            info.file_urls.CopyFrom(urls)
        return status

    @property
    def token(self):
        return self.cookies["_streamlit_xsrf"].strip('"')

    def _receive(self):
        return ForwardMsg.FromString(self.stream.recv(timeout=PATIENCE))
