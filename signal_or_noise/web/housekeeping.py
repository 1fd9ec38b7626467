"""What the server does by itself: load what pages will need, and give back closed sessions' memory."""

import asyncio
import ctypes
import gc
import os
import pkgutil
import platform
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib import import_module

import streamlit as st

from signal_or_noise import classroom
from signal_or_noise.web import internals, worker
from signal_or_noise.web.batchnorm_torch import torch_problem
from signal_or_noise.workspace import access, settings

SWEEP_SECONDS = 1
RELEASE_SECONDS = 30
PAUSE_SECONDS, COLLECT_BYTES = 2, 50 * 2**20
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
FOR_EVERY_PAGE = ("signal_or_noise.web.shell", "signal_or_noise.web.page", "scipy.special")

# Visitors wait for this, because two threads that import one package can each see it half made.
loading = threading.Lock()


@dataclass
class _Session:
    person: access.Person
    empty: Callable[[], None]
    seen: float


_sessions: dict[str, _Session] = {}
_last_visit, _memory_when_collected = 0.0, 0


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    # Arrow's own allocator keeps what finished threads have freed; the system's gives it back.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if classroom.is_open() and platform.libc_ver()[0] == "glibc":
        _keep_one_small_heap()
    if not st.get_option("logger.hideWelcomeMessage"):  # started by `streamlit run`, not by the launcher
        url = f"http://{st.get_option('server.address') or 'localhost'}:{st.get_option('server.port')}"
        print(f"To keep your work on this computer, open {access.owner_address(url)}", flush=True)
    threading.Thread(target=_warm_up, daemon=True).start()
    sweeper = asyncio.create_task(_sweep())
    yield
    sweeper.cancel()
    worker.stop()


def _keep_one_small_heap() -> None:
    """Else each thread gets a heap, large arrays stretch it, and small objects pin it at that size."""
    for option, value in ((_M_ARENA_MAX, 1), (_M_MMAP_THRESHOLD, 2**20), (_M_TRIM_THRESHOLD, 2**23)):
        ctypes.CDLL(None).mallopt(option, value)


def _warm_up() -> None:
    _load_libraries()
    if settings.data_folder().exists():
        import_module("signal_or_noise.web.data_file").restore_current()


def _load_libraries() -> None:
    """Import while the browser is still fetching the page. A classroom loads all, so no lesson stalls."""
    with loading:
        for name in FOR_EVERY_PAGE:
            import_module(name)
        if classroom.is_open():
            with_torch = torch_problem() is None
            worker.warm_up(with_torch=with_torch)
            core = import_module("stats_core")
            for module in pkgutil.walk_packages(core.__path__, "stats_core."):
                if with_torch or module.name != "stats_core.batchnorm.layers":
                    import_module(module.name)
            for name in ("scipy.stats", "sklearn.datasets", "sklearn.ensemble"):
                import_module(name)
            if with_torch:
                import_module("torch")
        gc.freeze()  # modules never die, so later collections need not walk them
        gc.set_threshold(5000, 10, 50)  # short pauses, not dozens in each rerun, and a full one seldom


def note_visit(person: access.Person) -> None:
    global _last_visit
    _last_visit = time.monotonic()
    if session := internals.this_session():
        _sessions[session[0]] = _Session(person, session[1], _last_visit)


async def _sweep() -> None:
    """Close sessions whose tab is gone. Streamlit would keep them until another visitor left."""
    patience = st.get_option("server.disconnectedSessionTTL") / 2
    released = time.monotonic()
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        now = time.monotonic()
        for name, session in list(_sessions.items()):
            if internals.is_connected(name) is not False:
                session.seen = now
            elif now - session.seen > patience:
                internals.close_session(name)
                _sessions.pop(name).empty()
        if now - released > min(RELEASE_SECONDS, patience):
            await asyncio.to_thread(_release, {each.person for each in list(_sessions.values())})
            released = now


def _release(present: set[access.Person]) -> None:
    """Let go of what absent people held. The allocator keeps what each rerun's thread has freed."""
    with loading:
        from signal_or_noise.workspace import spaces
        from signal_or_noise.workspace.results import results

    for person in present:
        spaces.workspace_of(person)  # an open tab keeps its workspace
    spaces.delete_expired()
    spaces.close_idle()
    results.forget_absent(present)
    results.measure_again()
    _collect_cycles()
    import_module("pyarrow").default_memory_pool().release_unused()


def _collect_cycles() -> None:
    """Python seldom collects old ones. Doing so stops every page, so it waits for a pause or a need."""
    global _memory_when_collected
    process = import_module("psutil").Process()
    grown = process.memory_info().rss > _memory_when_collected + COLLECT_BYTES
    if grown or time.monotonic() - _last_visit > PAUSE_SECONDS:
        gc.collect()
        _memory_when_collected = process.memory_info().rss
