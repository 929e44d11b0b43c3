"""What compose.yaml promises. No container is run."""

import re
import shutil
import subprocess

import pytest
import yaml

from kpca_lab.settings import VARIABLES
from support.machine import ROOT, require

SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]


@pytest.mark.parametrize("service", SERVICES.values(), ids=SERVICES)
def test_every_container_is_confined(service):
    assert (service["read_only"], service["cap_drop"], service["restart"]) == (
        True,
        ["ALL"],
        "unless-stopped",
    )
    assert service["mem_limit"]
    assert service["tmpfs"][0].startswith("/tmp:size=")
    assert all(volume["read_only"] for volume in service.get("volumes", []))
    assert all(":-127.0.0.1:" in port for port in service.get("ports", []))
    assert service.get("environment", {}).keys() <= VARIABLES.keys()


def test_the_proxy_is_the_only_way_to_the_servers():
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["proxy"]
    upstream = re.findall(r"server ([\w-]+):8501 resolve", (ROOT / "deploy" / "nginx.conf").read_text())
    assert SERVICES.keys() - {"proxy"} == set(upstream)
    assert [name for name, service in SERVICES.items() if "profiles" not in service] == ["lab", "proxy"]


def test_profiles_are_named_as_the_specification_says():
    profiles = [name for service in SERVICES.values() for name in service.get("profiles", [])]
    assert profiles
    assert all(re.fullmatch(r"[a-zA-Z0-9][a-zA-Z0-9_.-]+", name) for name in profiles)


def test_the_engine_makes_no_folder():
    for volume in SERVICES["lab"]["volumes"]:
        variable, usual = re.fullmatch(r"\$\{(\w+):-(.*)\}", volume["source"]).groups()
        assert SERVICES["lab"]["environment"][variable] == volume["target"]
        assert (ROOT / usual / ".gitkeep").exists()
        assert volume["bind"] == {"create_host_path": False}


def test_a_clone_on_windows_keeps_the_scripts_line_feeds_and_the_released_files_bytes(tmp_path):
    kept = ["deploy/start.sh", "scripts/setup", "tests/released/12ada02/folders/kfda-two-files/scores.csv"]
    command = ["git", "-c", "core.autocrlf=true", "checkout-index", f"--prefix={tmp_path}/", *kept]
    require(shutil.which("git") and (ROOT / ".git").exists(), "git, and a clone")
    subprocess.run(command, cwd=ROOT, check=True)
    assert [b"\r" in (tmp_path / name).read_bytes() for name in kept] == [False, False, True]
