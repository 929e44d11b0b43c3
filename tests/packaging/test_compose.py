"""What compose.yaml promises. No container is run."""

import pytest
import yaml

from kpca_lab.settings import VARIABLES
from support.machine import ROOT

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
    assert all(volume.endswith(":ro") for volume in service["volumes"])
    assert all(":-127.0.0.1:" in port for port in service.get("ports", []))
    assert service.get("environment", {}).keys() <= VARIABLES.keys()


def test_the_proxy_is_the_only_way_to_the_replicas():
    started = {name: service for name, service in SERVICES.items() if "replicas" in service["profiles"]}
    assert [name for name, service in started.items() if "ports" in service] == ["proxy"]
    assert started.keys() - {"proxy"} == started["proxy"]["depends_on"].keys()
