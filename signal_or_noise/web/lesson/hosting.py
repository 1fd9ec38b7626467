"""The teacher's hold on the class: starting and ending it, its QR code, and its answers."""

from datetime import date
from urllib.parse import urljoin

import streamlit as st

from signal_or_noise.export.spreadsheet import frame_csv
from signal_or_noise.lesson.room import the_class
from signal_or_noise.lesson.table import answers_table
from signal_or_noise.web import draw, sharing, uploads
from signal_or_noise.web.lesson import pieces, routes
from signal_or_noise.web.lesson.seat import Seat
from signal_or_noise.web.visitor import label
from stats_core.messages import msg, plural

START = msg("Start a class")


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
    if not table.empty:
        draw.download(msg("Download the answers"), _file_name(), lambda: frame_csv(table), key=key)
        if st.button(
            label(msg("Use the answers as data")), f"use-{key}", icon=":material/table:", type="tertiary"
        ):
            _open_page("data", table.to_csv(index=False), _file_name())


def read_as_ab_test() -> None:
    """Hand the latest asking of the two wordings to the A/B page, as any other experiment's file."""
    table = answers_table(the_class())
    latest = [name for name in table if str(name).startswith(("variant", "would_ship"))][-2:]
    if latest and st.button(label(msg("Open in the A/B calculator")), "as-ab", icon=":material/call_split:"):
        test = table[["student", *latest]].dropna().set_axis(["student_id", "variant", "would_ship"], axis=1)
        _open_page("ab", test.to_csv(index=False), f"class-ab-test-{date.today()}.csv", view="file")


def _open_page(page: str, text: str, name: str, **settings: str) -> None:
    if refusal := uploads.add(name, text.encode()):
        draw.note(refusal, "bad")
    else:
        st.switch_page(st.session_state["pages"][page], query_params=settings)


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
    if st.button(label(msg("Begin a new class")), "begin", type="primary", width="stretch"):
        if refusal := uploads.add(_file_name(), table.to_csv(index=False).encode()):
            draw.note(refusal, "bad")
            return
        the_class().open(afresh=True)
        st.rerun()
    if st.button(label(msg("Continue the last class")), "continue", width="stretch"):
        the_class().open()
        st.rerun()
