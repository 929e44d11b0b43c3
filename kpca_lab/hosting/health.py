"""The health check: `python -m kpca_lab.hosting.health PORT` exits with 0 if the server answers."""

import sys
from contextlib import closing
from http.client import HTTPConnection, HTTPException

from kpca_lab.settings import settings


def is_healthy(port: int) -> bool:
    """Whether the server on this machine is ready, under the base path that the settings give."""
    with closing(HTTPConnection("127.0.0.1", port, timeout=4)) as connection:
        try:
            connection.request("GET", f"{settings().base_path}/_stcore/health")
            answer = connection.getresponse()
            return (answer.status, answer.read()) == (200, b"ok")  # An unknown path can get the home page.
        except (OSError, HTTPException):
            return False


if __name__ == "__main__":
    sys.exit(0 if is_healthy(int(sys.argv[1])) else 1)
