"""All that leans on the insides of Streamlit and Plotly, apart from the stylesheets' test IDs.

Each only saves time or memory. When an upgrade takes one away, that is logged once and the app goes on.
"""

import logging
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import streamlit as st

P = ParamSpec("P")
T = TypeVar("T")

missing: set[str] = set()


def _optional(function: Callable[P, T]) -> Callable[P, T | None]:
    @wraps(function)
    def attempt(*args: P.args, **kwargs: P.kwargs) -> T | None:
        try:
            return function(*args, **kwargs)
        except (ImportError, AttributeError, TypeError, OSError):
            if function.__name__ not in missing:
                missing.add(function.__name__)
                logging.getLogger(__name__).warning("Going on without %s", function.__name__, exc_info=True)
            return None

    return attempt


def _context() -> Any:
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    return get_script_run_ctx()


def _runtime() -> Any:
    from streamlit.runtime import Runtime

    return Runtime.instance()


@_optional
def this_session() -> tuple[str, Callable[[], None]]:
    """Its ID, and what empties it: an idle server keeps hold of the last session that it served."""
    return _context().session_id, _context().session_state._state.clear


@_optional
def is_connected(session: str) -> bool:
    return bool(_runtime().is_active_session(session))


@_optional
def close_session(session: str) -> None:
    _runtime().close_session(session)


@_optional
def release_upload(file_id: str) -> None:
    """Streamlit would keep its own copy until the session ends."""
    _context().uploaded_file_mgr.remove_file(_context().session_id, file_id)


@_optional
def stop_copying_uploads() -> None:
    """Streamlit copies each widget's value on every rerun, whole files included. Ours are only read."""
    from streamlit.typing import UploadedFile

    UploadedFile.__deepcopy__ = lambda file, _: file  # type: ignore[attr-defined]


@cache
@_optional
def index_page() -> str:
    return (Path(st.__file__).parent / "static" / "index.html").read_text("utf-8")


@_optional
def static_files() -> dict[str, Path]:
    """Streamlit's own files, by their address below `/static/`."""
    folder = Path(st.__file__).parent / "static" / "static"
    return {file.relative_to(folder).as_posix(): file for file in folder.rglob("*")}


def plotly_figure(parts: dict[str, Any]) -> Any:
    """What `st.plotly_chart` takes. It checks a dictionary slowly, but asks a figure only for `to_dict`."""
    unchecked = _unchecked_figure()
    return unchecked(parts) if unchecked else parts


@cache
@_optional
def _unchecked_figure() -> Any:
    from plotly.graph_objects import Figure
    from plotly.tools import return_figure_from_figure_or_data

    class Unchecked(Figure):  # type: ignore[misc]
        def __init__(self, parts: dict[str, Any]) -> None:
            self._parts = parts

        def to_dict(self) -> dict[str, Any]:
            return self._parts

    return_figure_from_figure_or_data(Unchecked({"data": []}), validate_figure=True)  # as Streamlit will
    return Unchecked
