"""Start the real server on loopback, and ask it for a page without a browser."""

import http.client
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

PATIENCE = 90  # seconds


@contextmanager
def serving(command, port, base_path="", **popen_options):
    """Run the command until the block ends. Yields its process, once that answers on the port."""
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=subprocess.STDOUT, **popen_options
        )
        try:
            deadline = time.monotonic() + PATIENCE
            while not is_healthy(port, base_path):
                assert process.poll() is None, "the server stopped as it started"
                assert time.monotonic() < deadline, "the server never answered"
                time.sleep(0.1)
            yield process
        finally:
            process.terminate()
            try:
                process.wait(timeout=15)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
            log.seek(0)
            print(log.read())  # noqa: T201  (for capsys, and for the report of a failed test)


def is_healthy(port, base_path=""):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
        try:
            connection.request("GET", f"{base_path}/_stcore/health")
            return connection.getresponse().status == 200
        except OSError:
            return False


def page_elements(port, page=""):
    """The elements that the page's script sends to a browser."""
    request = BackMsg()
    request.rerun_script.page_name = page
    elements = []
    address = f"ws://127.0.0.1:{port}/_stcore/stream"
    with connect(address, subprotocols=["streamlit"], proxy=None, max_size=None) as stream:
        stream.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(stream.recv(timeout=PATIENCE))
            assert not message.HasField("page_not_found"), f"there is no page {page!r}"
            if message.delta.HasField("new_element"):
                elements.append(message.delta.new_element)
            if message.HasField("script_finished"):
                if message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    return elements
                elements.clear()


def assert_draws_the_pages(port):
    for page in ("residuals", ""):
        elements = page_elements(port, page)
        assert not [e for e in elements if e.HasField("exception") or e.alert.format == Alert.ERROR]
        assert any(e.HasField("plotly_chart") for e in elements), f"/{page} has no chart"
