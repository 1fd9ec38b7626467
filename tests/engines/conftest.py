from itertools import count

import pytest

from stats_core import engines
from stats_core.engines import connections, remote
from tests.engines import servers

_numbers = count()


@pytest.fixture(autouse=True)
def _small_samples(monkeypatch):
    """So that tables of a size that is quick to test stay in their engines."""
    monkeypatch.setattr(remote, "SAMPLE_ROWS", 3000)


@pytest.fixture(scope="module", autouse=True)
def _own_connections():
    yield
    connections._added.clear()


@pytest.fixture(scope="session")
def postgres():
    with servers.postgres() as server:
        yield server


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with servers.spark(tmp_path_factory.mktemp("spark")) as server:
        yield server


@pytest.fixture(scope="module", params=["duckdb", "postgres", "spark"])
def stored(request, tmp_path_factory):
    """Put a frame in an engine, and open it there as the app would."""
    if request.param == "duckdb":
        source = tmp_path_factory.mktemp("lake")
    else:
        server = request.getfixturevalue(request.param)
        source = server.address() if request.param == "postgres" else server.address
    engines.add_connection("store", source)

    def put(frame):
        put.last = name = f"table_{next(_numbers)}"
        if request.param == "duckdb":
            servers.write_parquet(frame, source / (name := f"{name}.parquet"))
        else:
            server.store(name, frame)
        table = engines.open_table(f"store:{name}")
        assert table.is_sample == (len(frame) > remote.SAMPLE_ROWS)
        return table

    return put
