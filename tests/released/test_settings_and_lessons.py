"""A server with every released setting changed obeys them, and shows the lessons saved for the release."""

import gzip
import json
import os
import re
import subprocess
import sys
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from released.cases import SAVED
from released.hosted import steps
from support.machine import ROOT

# The least and the most that each number could be.
RANGES = {
    "MAX_FILE_MB": (1, 2_000),
    "MAX_UNPACKED_MB": (1, 100_000),
    "MAX_ROWS": (1, 10**9),
    "MAX_COLUMNS": (1, 10**7),
    "MAX_CELLS": (1, 10**11),
    "MAX_M": (2_000, 1_000_000),
    "CACHE_MB": (16, 100_000),
    "HEAVY_JOBS": (1, 64),
}


def python(*arguments, **settings):
    environment = os.environ | {f"KPCA_LAB_{name}": str(value) for name, value in settings.items()}
    environment["PYTHONPATH"] = os.pathsep.join([str(ROOT), str(ROOT / "tests")])
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True, timeout=240)


def numbers(rows, columns):
    return "".join(",".join(f"{(i * j) % 7}.5" for j in range(columns)) + "\n" for i in range(rows)).encode()


# By file, its content and the limit that it passes.
TOO_LARGE = {
    "bytes.csv": (numbers(1, 3) * 100_000, "1,000,000 bytes"),
    "unpacked.csv.gz": (gzip.compress(numbers(1, 3) * 200_000), "2,000,000 bytes"),
    "rows.csv": (numbers(1_100, 2), "1,001 rows"),
    "columns.csv": (numbers(30, 40), "31 columns"),
    "cells.csv": (numbers(900, 20), "9,002 cells"),
}


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    (folder / "first.csv").write_bytes((SAVED / "tables/first.csv").read_bytes())
    for name, (content, _) in TOO_LARGE.items():
        (folder / name).write_bytes(content)
    limits = {"MAX_FILE_MB": 1, "MAX_UNPACKED_MB": 2, "MAX_ROWS": 1001, "MAX_COLUMNS": 31, "MAX_CELLS": 9002}
    folders = {"DATA_FOLDER": folder, "LESSONS_FOLDER": SAVED / "lessons"}
    others = {"UPLOADS": "off", "MAX_M": 60_000, "CACHE_MB": 32, "HEAVY_JOBS": 2, "BASE_PATH": "/kpca"}
    done = python("-m", "released.hosted", "first.csv", *TOO_LARGE, **limits, **folders, **others)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


# One test, so that parallel runs of the suite start that process once.
def test_saved_lessons_and_settings_hold(shown, subtests):
    for name, step in steps().items():
        with subtests.test(name):
            asked, revealed = shown[name], shown[f"{name} revealed"]
            assert "{lesson} {step}".format(**asked["query"]) == name
            assert all(
                words in asked["text"] for words in (step["title"], step["question"], *step["choices"])
            )
            for control, value in step.get("controls", {}).items():
                assert asked["query"].get(control, str(value).lower()) == str(value).lower()
            assert not any(asked["alerts"] + revealed["alerts"])  # A false claim raises one.
            assert revealed["plots"] > 0
            pieces = re.split(r"\{.*?\}", " ".join(step["explanation"].split()))
            assert re.search(r"[^{}]+?".join(map(re.escape, pieces)), " ".join(revealed["text"].split()))

    assert shown["m"]["query"]["m"] == "60000"
    assert shown["first.csv"]["query"]["table"] == "shared/first.csv"
    assert (shown["first.csv"]["uploaders"], shown["first.csv"]["plots"]) == (0, 2)  # Noise, stability.
    for name, (_, limit) in TOO_LARGE.items():
        with subtests.test(name):
            assert limit in " ".join(shown[name]["alerts"])


@pytest.mark.parametrize(("end", "uploads"), [(0, "0"), (1, "true")])
def test_the_health_check_takes_each_range_and_the_base_path(end, uploads, tmp_path):
    (tmp_path / "courses/ml-2/_stcore").mkdir(parents=True)
    (tmp_path / "courses/ml-2/_stcore/health").write_text("ok")
    ends = {name: limits[end] for name, limits in RANGES.items()}
    with HTTPServer(("127.0.0.1", 0), lambda *a: SimpleHTTPRequestHandler(*a, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        check = "-m", "kpca_lab.hosting.health", server.server_port
        try:
            assert python(*check, BASE_PATH="courses/ml-2/", UPLOADS=uploads, **ends).returncode == 0
            assert python(*check, BASE_PATH="/elsewhere", UPLOADS=uploads, **ends).returncode == 1
        finally:
            server.shutdown()
