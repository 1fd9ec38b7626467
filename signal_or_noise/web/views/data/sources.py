"""Choosing the file that the Data page shows, and pasting a new one."""

import streamlit as st

from signal_or_noise.datasets import Source
from signal_or_noise.web import draw, uploads
from signal_or_noise.web.data_file import DataFile
from signal_or_noise.web.visitor import label, say, style, workspace
from stats_core.messages import msg
from stats_core.tables import example_file

MOST_PASTED = 5_000_000
_TITLE = msg("Simulated: orders")
_HEADINGS = msg("Order ID;Date;City;Items;Amount;Delivery;Rating;Returned")


def choose_file() -> DataFile:
    """Unlike `uploads.pick`, this offers files that could not be read, as an override may mend them."""
    own, example = uploads.files(), _example()
    file = own.get(uploads.choose(own, {"orders": _TITLE}, "example")) or example
    file.read(file.options or {})
    if file.is_example:
        draw.download(msg("Download this file"), "orders.csv", lambda: example.content, key="example")
    return file


def _example() -> DataFile:
    """The example file, with its headings in the reader's language."""
    english, said = str(_HEADINGS).encode(), say(_HEADINGS)
    key, code = "example-orders", "tables.example_file()"
    if said != str(_HEADINGS):
        key, code = f"{key}-{style().language}", f"{code}.replace({english!r}, {said!r}.encode())"
    return DataFile(
        workspace(), key, _TITLE, Source(code), lambda: example_file().replace(english, said.encode())
    )


def paste_box() -> None:
    with st.popover(label(msg("Paste cells")), icon=":material/content_paste:", width="stretch"):
        with st.form("paste", clear_on_submit=True, border=False):
            title = label(msg("Copy cells in your spreadsheet, with their headings, and paste them here."))
            text = st.text_area(title, height=160, key="pasted_cells")
            sent = st.form_submit_button(label(msg("Use these cells")), type="primary")
        if not sent:
            return
        too_long = msg("That is too much to paste. Save it as a file and upload that.")
        if refusal := too_long if len(text) > MOST_PASTED else uploads.paste(text):
            draw.note(refusal, "bad")
        else:
            st.rerun()
