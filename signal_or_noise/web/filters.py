"""Row filters, shown beside the answer that they shape."""

from collections.abc import Sequence

import streamlit as st

from signal_or_noise.datasets import Dataset
from signal_or_noise.reports.blocks import Block, Note, filter_lines
from signal_or_noise.web import draw, uploads
from signal_or_noise.web.visitor import label
from stats_core.messages import msg


def show(sources: Sequence[Dataset], *, besides: Sequence[Block] = (), named: bool = False) -> None:
    """`besides` are blocks that are drawn anyway."""
    if not (
        lines := [line for line in filter_lines(sources, named=named) if Note(line, "caution") not in besides]
    ):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap="xsmall"):
            for line in lines:
                draw.note(line, "caution")
        if keys := [file.key for file in uploads.files_behind(sources) if file.filter]:
            icon = ":material/filter_alt_off:"
            st.button(label(msg("Use all rows")), on_click=_clear, args=(keys,), icon=icon)


def _clear(keys: Sequence[str]) -> None:
    for key, file in uploads.files().items():
        if key in keys:
            file.clear_filter()
