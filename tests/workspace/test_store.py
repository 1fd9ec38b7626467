import os
import signal
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from signal_or_noise.workspace.store import Store, StoreError
from tests.support import ROOT

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, limits and modes")

WRITER = """
import sys
from pathlib import Path
from signal_or_noise.workspace.store import Store, StoreError
store = Store(Path(sys.argv[1]))
"""


def other_server(folder, script):
    run = [sys.executable, "-u", "-c", WRITER + script, str(folder)]
    return subprocess.Popen(run, cwd=ROOT, stdout=subprocess.PIPE, text=True)


@pytest.fixture(params=["disk", "memory"])
def store(request, tmp_path):
    return Store(tmp_path / "w" if request.param == "disk" else None)


def test_values_and_contents_are_kept_replaced_and_deleted(store):
    store.put("files", "b", {"n": 1}, b"one")
    store.put("files", "a", "it's; \0 ữ", b"")
    store.put("files", "b", {"n": 2})
    assert list(store.items("files").items()) == [("b", {"n": 2}), ("a", "it's; \0 ữ")]
    assert [store.content("files", key) for key in "bac"] == [b"one", b"", None]
    store.put("files", "b", {}, b"two")
    store.put("choices", "page/b/x", False)
    assert (store.content("files", "b"), store.get("choices", "page/b/x", 5)) == (b"two", False)
    store.delete_mentions("b")
    assert (list(store.items("files")), store.items("choices")) == (["a"], {})
    assert len(list(store.folder.glob("files/*")) if store.folder else store._contents) == 1


def test_a_transaction_that_fails_leaves_nothing(store):
    with pytest.raises(ZeroDivisionError), store.transaction():
        store.put("s", "a", 1)
        store.put("s", "b", 1 / 0)
    assert store.items("s") == {}


@posix
def test_only_the_user_can_read_the_folder(home):
    Store(home / "workspace").put("files", "a", 1, b"x")
    assert {stat.S_IMODE(path.stat().st_mode) for path in (home, *home.rglob("*"))} == {0o700, 0o600}


def test_two_tabs_and_two_servers_lose_none_of_each_others_writes(tmp_path):
    script = """
print("ready")
for n in range(40):
    store.update("s", "count", lambda count: count + 1, 0)
    store.put("other", str(n), n, b"x")
"""
    with other_server(tmp_path, script) as other, ThreadPoolExecutor(2) as tabs:
        store = Store(tmp_path)
        other.stdout.readline()
        list(tabs.map(lambda _: store.update("s", "count", lambda count: count + 1, 0), range(80)))
    assert store.get("s", "count") == 120
    assert [store.content("other", str(n)) for n in range(40)] == [b"x"] * 40


@posix
@pytest.mark.parametrize("delay", [0.003, 0.011, 0.023])
def test_a_server_killed_in_mid_write_loses_nothing_that_it_saved(tmp_path, delay):
    script = """
for n in range(10**6):
    store.put("s", str(n), n, bytes([n % 256]) * 2**20)
    store.put("s", "latest", n, bytes([n % 256]) * 2**20)
    print(n)
"""
    with other_server(tmp_path, script) as server:
        saved = [server.stdout.readline()]
        time.sleep(delay)
        server.send_signal(signal.SIGKILL)
        saved += server.stdout.readlines()
    (tmp_path / "files" / "half-written").write_bytes(b"x")
    for path in tmp_path.glob("files/*"):
        os.utime(path, (0, 0))
    store = Store(tmp_path)
    values = store.items("s")
    assert {line.strip() for line in saved} <= values.keys()
    assert all(store.content("s", key) == bytes([n % 256]) * 2**20 for key, n in values.items())
    assert len(list(tmp_path.glob("files/*"))) == len(values)
    assert store._db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@posix
def test_a_write_that_the_disk_refuses_is_reported_and_harms_nothing(tmp_path):
    Store(tmp_path).put("s", "kept", "before", b"before")
    script = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))
for value, content in (("after", b"x" * 10**5), ("x" * 10**5, b"after")):
    try:
        store.put("s", "kept", value, content)
    except StoreError as error:
        print(error)
store.put("s", "small", 1)
"""
    with other_server(tmp_path, script) as server:
        assert server.stdout.read().count("cannot be used") == 2
    store = Store(tmp_path)
    assert (store.items("s"), store.content("s", "kept")) == ({"kept": "before", "small": 1}, b"before")
    assert len(list(tmp_path.glob("files/*"))) == 1


def test_a_running_server_stops_writing_once_a_newer_release_has_the_folder(tmp_path):
    old = Store(tmp_path)
    Store(tmp_path)._db.execute("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="newer release"):
        old.put("s", "a", 1, b"x")
    assert not list(tmp_path.glob("files/*"))
