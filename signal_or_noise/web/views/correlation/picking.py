"""Choosing a target, and a pair: by a click on the heatmap or the table, or from two boxes."""

import streamlit as st

from signal_or_noise.datasets import Dataset
from signal_or_noise.reports.correlation.overview import CELL_KEY, ROW_KEY
from signal_or_noise.reports.correlation.source import Ready
from signal_or_noise.web import controls, links
from signal_or_noise.web.cache import compute
from stats_core import InputError, correlation
from stats_core.messages import Message, msg

_LISTED, _CLICKED = "correlation-listed", "correlation-clicked"


def offer(table: Ready, method: str) -> None:
    """Remember which pairs are on screen, as a click reports only its place among them."""
    st.session_state[_LISTED] = _columns_key(table), table.correlations(method).ranking


def follow_click() -> None:
    """Move to the pair that was clicked. Call this before the view buttons are drawn."""
    cells = st.session_state.get(CELL_KEY, {}).get("selection", {}).get("points", [])
    rows = st.session_state.get(ROW_KEY, {}).get("selection", {}).get("rows", [])
    places = [*(cell["customdata"] for cell in cells if "customdata" in cell), *rows]
    if (listed := st.session_state.pop(_LISTED, None)) and places:
        key, ranking = listed
        [pair] = ranking.links([int(places[0])])
        clicks = st.session_state.get(_CLICKED, (0,))[0] + 1
        st.session_state[_CLICKED] = (clicks, key, pair.a, pair.b)
        links.current().receive({"view": "pair"})


def pick_target(table: Ready, data: Dataset, unchosen: Message) -> str | None:
    """One target for the whole page, so that what was examined is never then dropped."""
    options: dict[str | None, object] = {None: unchosen, **{name: name for name in table.columns.usable}}
    named = None if data.is_example else correlation.named_target(table.columns.usable)
    hint = msg("The column that you want to explain or predict. It is never dropped.")
    return controls.choice("target", msg("Target"), options, named, help=hint, about=data)


def pick_pair(table: Ready) -> tuple[str, str, str | None]:
    usable, groupings, a, b = compute(_choices, table)
    clicks, key, *clicked = st.session_state.get(_CLICKED, (0, None))
    a, b = clicked if key == _columns_key(table) else (a, b)
    # Each click counts as new data, so that it overrides whatever the boxes were set to.
    about = Dataset(table.name, table.table, table.code, f"{_columns_key(table)}/{clicks}")
    a = controls.choice("x", msg("First column"), usable, a, about=about)
    b = controls.choice("y", msg("Second column"), [name for name in usable if name != a], b, about=about)
    groupings = [name for name in groupings if name not in (a, b)]
    if not groupings:
        return a, b, None
    guess = compute(_reversing, table, a, b)
    return a, b, controls.optional_column("by", msg("Colour by"), groupings, guess, about=about)


def _choices(table: Ready) -> tuple[list[str], list[str], str, str]:
    try:
        found = table.correlations("pearson")
    except InputError:
        found = table.correlations("mixed")
    top = found.ranking.top
    return table.columns.usable, correlation.groupings(table.columns), top.a, top.b


def _reversing(table: Ready, a: str, b: str) -> str | None:
    finding = correlation.clearest_reversal(table.columns, a, b)
    return finding.by if finding else None


def _columns_key(table: Ready) -> int:
    """The same while the columns are, so that a pair outlasts a change in how they are understood."""
    return hash((str(table.name), *table.frame.columns))
