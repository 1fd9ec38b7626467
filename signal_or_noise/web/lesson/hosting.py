"""The teacher's hold on the class: starting and ending it, its QR code, and its answers."""

from datetime import date
from urllib.parse import urljoin

import pandas as pd
import streamlit as st

from signal_or_noise.datasets import Dataset, public_name
from signal_or_noise.export.spreadsheet import frame_csv
from signal_or_noise.lesson.room import the_class
from signal_or_noise.lesson.table import answers_table
from signal_or_noise.web import answers, draw, sharing, uploads
from signal_or_noise.web.lesson import pieces, routes
from signal_or_noise.web.lesson.seat import Seat
from signal_or_noise.web.navigation import open_page
from signal_or_noise.web.visitor import label
from stats_core import ab
from stats_core.messages import msg, plural

START = msg("Start a class")
_AB_ROLES = {"arm": "variant", "control": "works", "metric": "would_ship", "goal": "higher"}


def address() -> str:
    return urljoin(sharing.page_address(), routes.PATH)


def button(seat: Seat) -> None:
    if seat.leads:
        if st.button(label(msg("Class")), "class", icon=":material/qr_code:", type="tertiary"):
            st.dialog(label(msg("Join the class")), width="medium")(_class)()
    elif st.button(label(START), "class", icon=":material/qr_code:", type="tertiary"):
        start()


def start() -> None:
    if answers_table(the_class()).empty:
        the_class().open(afresh=True)
        st.rerun()
    st.dialog(label(START))(_continue_or_begin)()


def show_code(pixels: int) -> None:
    short = address().removeprefix("http://")
    pieces.html("join", sharing.qr_picture(address()), short, msg("Join the class"), pixels)


def show_counts(answered: int | None = None, *, redraw: bool = False) -> None:
    counts = [("answered", answered, msg("answered")), ("phones", the_class().phones, msg("here"))]
    pieces.html("counts", counts[answered is None :], answered if redraw else None)


def offer_answers(key: str) -> None:
    table = answers_table(the_class())
    if table.empty:
        return
    draw.download(msg("Download the answers"), _file_name(), lambda: frame_csv(table), key=key)
    uses = st.button(
        label(msg("Use the answers as data")), f"use-{key}", icon=":material/table:", type="tertiary"
    )
    if uses and _add_file(table, _file_name()):
        open_page("data")


def read_as_ab_test() -> None:
    """Hand the latest asking of the two wordings to the A/B page, as any other experiment's file."""
    table = answers_table(the_class())
    latest = [name for name in table if str(name).startswith(("variant", "would_ship"))][-2:]
    if latest and st.button(label(msg("Open in the A/B calculator")), "as-ab", icon=":material/call_split:"):
        test = table[["student", *latest]].dropna().set_axis(["student_id", "variant", "would_ship"], axis=1)
        if data := _add_file(test, f"class-ab-test-{date.today()}.csv"):
            answers.remember(public_name(ab.understand), [data], _AB_ROLES)
            open_page("ab", view="file")


def _add_file(table: pd.DataFrame, name: str) -> Dataset | None:
    if refusal := uploads.add(name, table.to_csv(index=False).encode()):
        draw.note(refusal, "bad")
        return None
    return uploads.current()


def _file_name() -> str:
    return f"class-answers-{date.today()}.csv"


def _class() -> None:
    show_code(360)
    sharing.warn_if_local()
    with st.container(horizontal=True, vertical_alignment="center"):
        show_counts()
        offer_answers("class")
        if st.button(label(msg("End the class")), "end-class"):
            the_class().close()
            st.rerun()


def _continue_or_begin() -> None:
    table = answers_table(the_class())
    draw.note(
        plural(
            "The last class has answers from {n} student. If you begin a new one, they move to your files.",
            "The last class has answers from {n} students. If you begin a new one, they move to your files.",
            n=len(table),
        )
    )
    begins = st.button(label(msg("Begin a new class")), "begin", type="primary", width="stretch")
    if begins and _add_file(table, _file_name()):
        the_class().open(afresh=True)
        st.rerun()
    if st.button(label(msg("Continue the last class")), "continue", width="stretch"):
        the_class().open()
        st.rerun()
