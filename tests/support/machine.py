"""What the tests need from the machine that they run on."""

import os
import socket
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
IN_CI = os.environ.get("CI") == "true"


def require(found, what):
    """Return what was found. Without it, skip the test, or in CI fail it."""
    if not found:
        (pytest.fail if IN_CI else pytest.skip)(f"this test needs {what}")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
