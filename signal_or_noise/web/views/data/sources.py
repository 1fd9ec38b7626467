"""Choosing the file that the Data page shows, and pasting a new one."""

import streamlit as st

from signal_or_noise.datasets import Source
from signal_or_noise.web import draw, uploads
from signal_or_noise.web.data_file import DataFile
from signal_or_noise.web.visitor import label, workspace
from stats_core.messages import msg
from stats_core.tables import example_file

MOST_PASTED = 5_000_000


def choose_file() -> DataFile:
    """Unlike `uploads.pick`, this offers files that could not be read, as an override may mend them."""
    title, own = msg("Simulated: orders"), uploads.files()
    file = own.get(uploads.choose(own, {"orders": title}, "example")) or DataFile(
        workspace(), "example-orders", title, Source("tables.example_file()"), example_file
    )
    file.read(file.options or {})
    if file.is_example:
        draw.download(msg("Download this file"), "orders.csv", example_file, key="example")
    return file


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
