import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

from signal_or_noise.workspace import access, spaces
from signal_or_noise.workspace.results import results
from signal_or_noise.workspace.settings import FOLDER_VARIABLE

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

OTHER_PROGRAMS = {"browser", "postgres", "spark"}


def pytest_itemcollected(item):
    """A test is slow if it has one of those programs as a fixture, or as the engine that stores its table."""
    engine = item.callspec.params.get("stored") if hasattr(item, "callspec") else None
    if OTHER_PROGRAMS & {*item.fixturenames, engine}:
        item.add_marker("slow")


@pytest.fixture(scope="session", autouse=True)
def _never_the_real_data_folder(tmp_path_factory):
    os.environ[FOLDER_VARIABLE] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty data folder, on a server that has just started."""
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "home"))
    monkeypatch.setattr(spaces, "_open", {})
    results.forget(access.OWNER)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def data():
    """The folder of real files, which are not part of the project."""
    folder = os.environ.get("SIGNAL_OR_NOISE_DATA")
    if not folder:
        pytest.skip("Set SIGNAL_OR_NOISE_DATA to the folder of real files to run this test.")
    return Path(folder)


@pytest.fixture(scope="session")
def expected(data):
    """The right answers for those files."""
    return json.loads((data / "expected.json").read_text("utf-8"))


@pytest.fixture(scope="session")
def cases():
    """The folder of small awkward files and their right answers, which are not part of the project."""
    folder = os.environ.get("SIGNAL_OR_NOISE_CASES")
    if not folder:
        pytest.skip("Set SIGNAL_OR_NOISE_CASES to the folder of cases to run this test.")
    return Path(folder)
