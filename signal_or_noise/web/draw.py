"""Blocks on the page. Text goes through the report's own HTML templates, which escape it."""

import secrets
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from signal_or_noise.export.document import pieces
from signal_or_noise.export.names import file_stem
from signal_or_noise.export.spreadsheet import frame_file, grid_csv
from signal_or_noise.export.text import rows_left_out
from signal_or_noise.figures.style import BLUE, CONFIG
from signal_or_noise.language import translator
from signal_or_noise.reports.bars import Bars
from signal_or_noise.reports.blocks import (
    Block,
    Chart,
    Code,
    Download,
    Folded,
    Grid,
    Note,
    Report,
    Tone,
    holds_numbers,
)
from signal_or_noise.web import internals
from signal_or_noise.web.visitor import label, say, style
from stats_core.messages import NO_VALUE, Message, Number, msg

MOST_CELLS = 6000
MOST_LETTERS = 45
_CODE_PIXELS = 320


def html(piece: str, *arguments: object) -> None:
    """Draw one of the macros of `blocks.html`."""
    st.html(str(getattr(pieces(style().language), piece)(*arguments)))


def note(text: object, tone: Tone | None = None) -> None:
    html("note", text, tone)


def caption(text: object) -> None:
    if text:
        html("caption", text)


def code(text: str, language: str | None) -> None:
    """Text with a button that copies it. Streamlit's own button goes with its export, which is off."""
    with st.container(gap="xsmall"):
        html("button", msg("Copy"), msg("Copied"))
        st.code(text, language, wrap_lines=True, height=_CODE_PIXELS if text.count("\n") > 40 else "content")


def download(title: Message, file_name: str, make: Callable[[], bytes | str], *, key: str) -> None:
    """A quiet button. The click draws the page again, so the file has any number that was just typed."""
    with st.container(width="content", gap=None, key=f"download/{key}"):
        if st.button(label(title), f"download/{key}/ask", type="tertiary", icon=":material/download:"):
            # assets/fetch.js clicks this one, which is hidden.
            ready = f"ready-{secrets.token_hex(4)}"
            st.download_button(label(title), make(), file_name, key=ready, on_click="ignore")


def blocks(items: Sequence[Block], place: str, report: Report | None = None) -> None:
    """Draw blocks in order. `place` tells these apart from any others; `report` names their downloads."""
    for position, block in enumerate(items):
        _block(block, f"{place}/{position}", report)


def _stem(title: object, report: Report | None) -> str:
    return file_stem(title, translator(style().language), report)


def _block(block: Block, place: str, report: Report | None) -> None:
    match block:
        case Note():
            note(block.text, block.tone)
        case Chart():
            with st.container(gap="xsmall"):
                html("chart_title", block.title, _stem(block.title, report), report and report.mark)
                _chart(block, place)
                caption(block.caption)
        case Grid():
            with st.container(gap="xsmall"):
                html("title", block.title)
                _grid(block, place, report)
        case Code():
            html("title", block.title)
            code(block.text, block.language)
        case Download():
            name = f"{_stem(Path(block.file_name).stem, report)}{Path(block.file_name).suffix}"
            download(block.label, name, lambda: frame_file(block.make(), name), key=place)
        case Folded():
            key = f"fold/{place.partition('/')[0]}/{block.title}"
            with (fold := st.expander(label(block.title), key=key, on_change="rerun")):
                if fold.open:
                    blocks(block.blocks, f"{key}/in", report)


def _chart(chart: Chart, place: str) -> None:
    st.plotly_chart(
        internals.plotly_figure(chart.figure(style()).to_dict()),
        theme=None,
        config=CONFIG,
        key=chart.key or f"chart/{place}",
        on_select="rerun" if chart.key else "ignore",
        selection_mode="points",
        alt=say(chart.title),
    )


def _grid(grid: Grid, place: str, report: Report | None) -> None:
    if grid.sortable or grid.key:
        _sortable(grid, place)
    else:
        html("grid", grid)
    caption(grid.caption)
    if not (style().presenter or grid.raw):
        rows = partial(grid_csv, grid, translator(style().language))
        download(msg("Download as CSV"), f"{_stem(grid.title, report)}.csv", rows, key=place)


def _sortable(grid: Grid, place: str) -> None:
    """Numbers stay numbers underneath, so that they sort, and are worded on top."""
    spoken = translator(style().language)
    rows = max(MOST_CELLS // max(len(grid.columns), 1), 10)
    shown: dict[str, list[Any]] = {}
    head, formats, headings = grid.frame.head(rows), {}, {}
    for name, column in grid.columns.items():
        cells = head[name].tolist()
        if cells and isinstance(cells[0], Bars):
            shown[name] = [list(cell.heights) for cell in cells]
            headings[name] = st.column_config.BarChartColumn(say(column.label), y_min=0, y_max=1, color=BLUE)
            continue
        shown[name] = words = [spoken.say(cell, column.spec) for cell in cells]
        # Left to itself, the grid keeps the widths of the last table that stood here.
        letters = min(max(map(len, [title := say(column.label), *words])), MOST_LETTERS)
        headings[name] = st.column_config.Column(title, width=round(20 + 6.5 * letters))
        if holds_numbers(head[name]):
            shown[name] = [cell.value if isinstance(cell, Number) else cell for cell in cells]
            formats[name] = dict(zip(shown[name], words, strict=True)).get
    st.dataframe(
        pd.DataFrame(shown).style.format(formats, na_rep=NO_VALUE),  # type: ignore[arg-type]
        hide_index=True,
        column_config=headings,
        placeholder=NO_VALUE,
        key=grid.key or f"grid/{place}",
        on_select="rerun" if grid.key else "ignore",
        selection_mode="single-row",
        alt=say(grid.title),
    )
    caption(rows_left_out(grid, rows))
