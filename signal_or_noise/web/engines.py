"""Connections on the page: their tables, a running query with its Cancel button, and the queries that ran."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from signal_or_noise.datasets import Dataset
from signal_or_noise.web import draw, uploads
from signal_or_noise.web.data_file import open_to
from signal_or_noise.web.visitor import label, person, say, workspace
from stats_core.engines.connections import Connection
from stats_core.engines.engine import EngineError, watched
from stats_core.messages import InputError, Message, msg, plural

_QUIET_SECONDS = 0.5
_MOST_SHOWN = 8


class _Progress:
    """Drawn at the foot of the window, once queries have run for a moment."""

    def __init__(self) -> None:
        # Cancel holds for one drawing of the page, so whatever is changed next runs as usual.
        self.cancelled = st.session_state.pop("cancel-query", False)
        self.started = self.drawn = 0.0
        self.place: DeltaGenerator | None = None

    def __call__(self, share: float | None) -> None:
        if self.cancelled:
            raise EngineError(msg("The query was cancelled. Nothing was changed."))
        now = time.monotonic()
        self.started = self.started or now
        if now - max(self.started, self.drawn) < _QUIET_SECONDS:
            return
        if self.place is None:
            self.place = st.session_state["answer_place"].empty()
            row = self.place.container(key="query-progress", horizontal=True, vertical_alignment="center")
            self.bar = row.empty()
            row.button(
                label(msg("Cancel")),
                "cancel",
                on_click=st.session_state.update,
                args=({"cancel-query": True},),
            )
        # Drawing is also where Streamlit stops a run that Cancel has replaced, which stops the query.
        text, self.drawn = label(msg("Running the query: {n} s", n=round(now - self.started))), now
        self.bar.progress(share or 0.0, text)

    def clear(self) -> None:
        if self.place is not None:
            self.place.empty()


def watching() -> AbstractContextManager[object]:
    stack, progress = ExitStack(), _Progress()
    stack.callback(progress.clear)
    stack.enter_context(watched(progress))
    return stack


def offer_tables() -> None:
    """A list of tables for each connection that this person may use."""
    for name, connection in open_to(person()).items():
        tables = _tables(connection)
        if isinstance(tables, Message):
            draw.note(tables, "bad")
            again = label(msg("Connect to “{name}” again", name=Message(name)))
            st.button(again, f"connect-{name}", on_click=st.session_state.pop, args=(f"tables-of-{name}",))
        else:
            title, hint = label(msg("Tables in “{name}”", name=Message(name))), say(msg("Choose…"))
            st.selectbox(
                title, tables, None, key=f"table-of-{name}", placeholder=hint, on_change=_take, args=(name,)
            )


def show_queries(sources: Sequence[Dataset]) -> None:
    sessions = dict.fromkeys(remote.session for each in sources if (remote := each.table.remote))
    if not (queries := [query for session in sessions for query in session.queries]):
        return
    title = plural(
        "{n} query, at {time} UTC",
        "{n} queries, the last at {time} UTC",
        n=len(queries),
        time=max(each.started for each in queries),
    )
    if (fold := st.expander(label(title), key="queries", on_change="rerun")).open:
        with fold:
            keys = [file.key for file in uploads.files_behind(sources)]
            st.button(label(msg("Run again on the latest rows")), on_click=_refresh, args=(keys,))
            for query in queries[: -_MOST_SHOWN - 1 : -1]:
                draw.caption(
                    msg(
                        "At {time} UTC, in {seconds:.1f} s. Rows that came back: {rows}.",
                        time=query.started,
                        seconds=query.seconds,
                        rows=len(query.result),
                    )
                )
                draw.code(query.sql, "sql")


def _tables(connection: Connection) -> list[str] | Message:
    """Asked once for each tab, so that a server that is down does not hold up every page."""
    if (key := f"tables-of-{connection.name}") not in st.session_state:
        try:
            st.session_state[key] = connection.tables()
        except InputError as error:
            st.session_state[key] = error.message
    tables: list[str] | Message = st.session_state[key]
    return tables


def _take(name: str) -> None:
    table, st.session_state[f"table-of-{name}"] = st.session_state[f"table-of-{name}"], None
    if table in st.session_state[f"tables-of-{name}"]:
        try:
            kept = uploads.keep(source := f"{name}:{table}", source.encode(), in_engine=True)
            st.session_state.setdefault("just_added", []).append(kept.key)
        except InputError as error:
            workspace().notify(error.message)


def _refresh(keys: Sequence[str]) -> None:
    for key, file in uploads.files().items():
        if key in keys and file.in_engine:
            file.refresh()
