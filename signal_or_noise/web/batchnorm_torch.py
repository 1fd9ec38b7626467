"""Whether PyTorch is there yet. Only BatchNorm needs it, so the launcher installs it after the app opens."""

import importlib
import os
from importlib.util import find_spec
from pathlib import Path

import streamlit as st

from stats_core.messages import InputError, Message, msg

STATUS_VARIABLE = "SIGNAL_OR_NOISE_TORCH_STATUS"
POLL_SECONDS = 3
_INSTALLING = msg(
    "PyTorch, which this demo runs on, is being installed. The demo opens by itself when it is ready, and "
    "every other page works meanwhile."
)


def torch_problem() -> Message | None:
    status = Path(os.environ.get(STATUS_VARIABLE, ""))
    outcome = status.read_text("utf-8") if status.is_file() else None
    if outcome == "":  # a half-copied package can be found too
        return _INSTALLING
    if not find_spec("torch"):
        importlib.invalidate_caches()
    if find_spec("torch"):
        return None
    if outcome is None:
        return msg("This demo runs on PyTorch, which is not installed. Add it with “pip install torch”.")
    return msg(
        "This demo runs on PyTorch, which could not be installed. It has no build for Intel Macs, older "
        "macOS or Windows on ARM. Every other page works. The installer said: {reason}",
        reason=outcome,
    )


def require_torch() -> None:
    """Raise an `InputError` that says why PyTorch is missing, and redraw the page once that changes."""
    if problem := torch_problem():
        if problem is _INSTALLING:
            st.fragment(_await_installation, run_every=POLL_SECONDS)()
        raise InputError(problem)


def _await_installation() -> None:
    if torch_problem() is not _INSTALLING:
        st.rerun()
