import os
import socket
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from signal_or_noise import classroom
from signal_or_noise.workspace import access
from tests.browser.driver import free_port
from tests.support import ROOT, command


@pytest.fixture
def started(monkeypatch):
    """The options that Streamlit would have been started with."""
    options = []
    monkeypatch.setattr("streamlit.web.cli.main", options.extend)
    monkeypatch.setenv(classroom.ADDRESS_VARIABLE, "")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    return options


def test_the_app_listens_on_loopback_by_default(started):
    assert "http://127.0.0.1:" in command("--no-browser").output
    assert "--server.address=127.0.0.1" in started
    assert not classroom.is_open()


def test_the_classroom_prints_its_address_and_lowers_the_upload_limit(started, monkeypatch):
    monkeypatch.setattr(classroom, "network_addresses", lambda: ["127.0.0.1"])
    port = free_port()
    for_room, for_owner, *_ = command("--classroom", "--no-browser", "--port", port).output.splitlines()
    assert for_room.endswith(f"http://127.0.0.1:{port}")
    assert for_owner.endswith(f"?secret={access.secret()}")
    assert f"--server.maxUploadSize={classroom.UPLOAD_MB}" in started
    assert os.environ[classroom.ADDRESS_VARIABLE] == f"http://127.0.0.1:{port}"


def test_the_address_comes_from_the_network_cards(monkeypatch):
    cards = {"lo": "127.0.0.1", "docker": "172.17.0.1", "wifi": "192.168.1.20", "off": "10.0.0.5"}
    listed = {name: [SimpleNamespace(family=socket.AF_INET, address=text)] for name, text in cards.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: listed)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: {n: SimpleNamespace(isup=n != "off") for n in cards})
    assert classroom.network_addresses() == ["192.168.1.20", "172.17.0.1"]


def test_only_a_classroom_may_choose_an_address(started):
    assert command("--address", "127.0.0.1").exit_code == 2
    assert not started


def test_a_busy_port_gets_a_sentence(started):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert "Cannot listen" in command("--port", busy.getsockname()[1]).output


def test_a_file_alone_is_told_which_command_to_use():
    assert "such as: explore" in command(ROOT / "README.md").output


def modules_loaded_by(*arguments):
    run = [sys.executable, "-X", "importtime", "-m", "signal_or_noise", *map(str, arguments)]
    finished = subprocess.run(run, cwd=ROOT, capture_output=True, encoding="utf-8", check=True)
    return {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}


def test_help_loads_nothing_heavy():
    loaded = modules_loaded_by("--help")
    assert "click" in loaded
    assert not loaded & {"numpy", "pandas", "scipy", "plotly", "streamlit", "torch", "sklearn"}


@pytest.mark.parametrize(
    "analysis",
    ["latency", "correlation", "explore", "models --design paired --goal higher", "ab read --metric revenue"],
)
def test_no_analysis_loads_a_slow_library_that_it_does_not_need(analysis, tmp_path):
    path = tmp_path / "table.csv"
    rows = [f"{'AB'[n % 2]},{n * 7 % 11 + 1},{n * 5 % 13}" for n in range(60)]
    path.write_text("\n".join(["variant,latency_ms,revenue", *rows]))
    if analysis.startswith("models"):
        path.write_text("\n".join(["A,B", *(row[2:] for row in rows)]))
    loaded = modules_loaded_by(*analysis.split(), path, "--html", tmp_path / "report.html")
    assert "pandas" in loaded
    assert not loaded & {"streamlit", "torch", "sklearn", "ibis", "scipy.stats"}
