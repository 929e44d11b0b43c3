import os
import re
import subprocess
import sys

import pytest

from kpca_lab.settings import VARIABLES, Settings, read_settings
from support.command_line import KPCA_LAB
from support.machine import ROOT, free_port


def test_values_are_read_and_empty_ones_are_defaults(tmp_path):
    given = {"UPLOADS": "Off", "CACHE_MB": " 64", "DATA_FOLDER": str(tmp_path), "MAX_M": ""}
    found = read_settings({f"KPCA_LAB_{name}": text for name, text in given.items()})
    assert found == Settings(uploads=False, cache_mb=64, data_folder=tmp_path.resolve())
    assert found.cache_bytes == 64_000_000


@pytest.mark.parametrize(("text", "path"), [("/", ""), ("kpca", "/kpca"), ("/ml-2/kpca/", "/ml-2/kpca")])
def test_a_base_path_has_one_form(text, path):
    assert read_settings({"KPCA_LAB_BASE_PATH": text}).base_path == path


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *(("MAX_ROWS", text) for text in ("0", "-1", "1.5", "many", "1\n2", "9" * 5000)),
        *(("BASE_PATH", text) for text in ("a b", "/a/../b", "a//b", "https://a/b", "a?b", "_stcore")),
        ("MAX_M", "1000001"),
        ("UPLOADS", "perhaps"),
        ("DATA_FOLDER", str(ROOT / "absent")),
        ("LESSONS_FOLDER", str(ROOT / "app.py")),
    ],
    ids=lambda value: value[-12:],
)
def test_a_bad_value_is_named_in_one_line(name, text):
    with pytest.raises(ValueError, match=rf"^KPCA_LAB_{name} must be .+, not '.+'\Z"):
        read_settings({f"KPCA_LAB_{name}": text})


@pytest.mark.parametrize("name", ["KPCA_LAB_UPLOAD", "kpca_lab_uploads", "KPCALAB_UPLOADS", "KPCA_UPLOADS"])
def test_a_misspelt_name_gets_the_right_one(name):
    with pytest.raises(ValueError, match=rf"^{name} is not a setting: did you mean KPCA_LAB_UPLOADS\?"):
        read_settings({name: "off"})


def test_other_programs_variables_are_left_alone():
    others = {"KPCA_MEMORY": "2g", "KPCA_LAB_SERVICE_PORT": "80", "KPCA_LAB_PORT": "tcp://127.0.0.1:80"}
    assert read_settings(others) == Settings()


@pytest.mark.parametrize(
    "command",
    [
        [*KPCA_LAB, "--port"],
        [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true", "--server.port"],
    ],
    ids=["kpca-lab", "streamlit"],
)
def test_a_mistake_stops_the_start(command):
    options = {"cwd": ROOT, "env": os.environ | {"KPCA_LAB_UPLOADS": "of"}, "timeout": 60}
    result = subprocess.run([*command, str(free_port())], capture_output=True, text=True, **options)
    assert result.returncode == 2
    assert result.stderr == "kpca-lab: error: KPCA_LAB_UPLOADS must be on or off, not 'of'\n"


def test_the_manual_lists_every_setting_with_its_default():
    manual = (ROOT / "docs" / "reference" / "settings.md").read_text()
    listed = dict(re.findall(r"^\| `(KPCA_LAB_\w+)` \| (?:`(\w+)`|none) \|", manual, re.MULTILINE))
    assert listed.keys() == VARIABLES.keys()
    assert read_settings(listed) == Settings()
