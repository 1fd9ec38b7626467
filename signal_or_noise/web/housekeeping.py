"""What the server does by itself: load libraries ahead of need, and give back closed sessions' memory."""

import asyncio
import ctypes
import gc
import os
import pkgutil
import platform
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState

from signal_or_noise import classroom
from signal_or_noise.web import worker
from signal_or_noise.web.batchnorm_torch import torch_problem
from signal_or_noise.workspace import access

SWEEP_SECONDS = 1
RELEASE_SECONDS = 30
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
FOR_EVERY_PAGE = ("signal_or_noise.web.shell", "signal_or_noise.web.page", "scipy.special")

# Visitors wait for this, because two threads that import one package can each see it half made.
loading = threading.Lock()
_last_seen: dict[str, float] = {}
_states: dict[str, SessionState] = {}


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    # Arrow's own allocator keeps what finished threads have freed; the system's gives it back.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if classroom.is_open() and platform.libc_ver()[0] == "glibc":
        _keep_one_small_heap()
    if not st.get_option("logger.hideWelcomeMessage"):  # started by `streamlit run`, not by the launcher
        url = f"http://{st.get_option('server.address') or 'localhost'}:{st.get_option('server.port')}"
        print(f"To keep your work on this computer, open {access.owner_address(url)}", flush=True)
    threading.Thread(target=_load_libraries, daemon=True).start()
    sweeper = asyncio.create_task(_sweep())
    yield
    sweeper.cancel()
    worker.stop()


def _keep_one_small_heap() -> None:
    """Else each thread gets a heap, large arrays stretch it, and small objects pin it at that size."""
    for option, value in ((_M_ARENA_MAX, 1), (_M_MMAP_THRESHOLD, 2**20), (_M_TRIM_THRESHOLD, 2**23)):
        ctypes.CDLL(None).mallopt(option, value)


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
        gc.set_threshold(20_000)  # about one collection for each rerun, instead of dozens


def note_visit() -> None:
    if context := get_script_run_ctx():
        _states[context.session_id] = context.session_state._state
        _last_seen[context.session_id] = time.monotonic()


async def _sweep() -> None:
    """Close sessions whose tab is gone. Streamlit would keep them until another visitor left."""
    patience = st.get_option("server.disconnectedSessionTTL") / 2
    released = time.monotonic()
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        runtime, now = Runtime.instance(), time.monotonic()
        _last_seen.update(
            {session: now for session in list(_last_seen) if runtime.is_active_session(session)}
        )
        gone = [session for session, seen in list(_last_seen.items()) if now - seen > patience]
        for session in gone:
            runtime.close_session(session)
            del _last_seen[session]
            _states.pop(session).clear()  # an idle server keeps hold of the last session that it served
        if gone or (_last_seen and now - released > RELEASE_SECONDS):
            await asyncio.sleep(SWEEP_SECONDS)  # for their threads to end
            await asyncio.to_thread(_release)
            released = now


def _release() -> None:
    """Python seldom collects old cycles, and the allocator keeps what each rerun's thread has freed."""
    gc.collect()
    import_module("pyarrow").default_memory_pool().release_unused()
