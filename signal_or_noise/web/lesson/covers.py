"""The steps before and after the seven parts."""

import streamlit as st

from signal_or_noise.lesson.steps import PARTS, STEPS
from signal_or_noise.web import draw, sharing
from signal_or_noise.web.lesson import bar, hosting, pieces
from signal_or_noise.web.lesson.seat import Seat, go
from signal_or_noise.web.navigation import link_to
from signal_or_noise.web.visitor import is_owner, label
from stats_core.messages import msg


def show(seat: Seat) -> None:
    opening = seat.step.code == "start"
    seat.tell_class([] if opening else [msg("One point from each part"), *(part.point for part in PARTS)])
    left, right = st.container(key="lesson-cover").columns([3, 2], gap="large", vertical_alignment="center")
    with left:
        pieces.html(
            "parts", {part: part.question if opening or seat.follows else part.point for part in PARTS}
        )
    with right:
        (_welcome if opening else _farewell)(seat)
    if bar.wants_notes():
        st.dialog(label(msg("Notes")), width="medium")(bar.show_notes)(seat)


def _welcome(seat: Seat) -> None:
    if seat.leads:
        hosting.show_code(round(0.52 * seat.height))
        with st.container(horizontal_alignment="center"), st.container(width="content"):
            hosting.show_counts()
        sharing.warn_if_local()
        return
    with st.container(border=True):
        draw.html("title", msg("On your own"))
        draw.note(msg("Guess first, then see the answer and move the chart. The arrow keys turn the pages."))
        first = list(STEPS)[1]
        st.button(label(msg("Begin the lesson")), "begin-alone", type="primary", on_click=go, args=(first,))
    with st.container(border=True):
        draw.html("title", msg("With a class"))
        draw.note(
            msg("Students scan one QR code. Their phones follow you, and their answers become the data.")
        )
        if seat.follows:
            st.link_button(label(msg("Join the class")), hosting.address())
        elif not is_owner():
            draw.caption(msg("To lead one, open the address that the app printed when it started."))
        elif st.button(label(hosting.START), "start-class", icon=":material/qr_code:"):
            hosting.start()


def _farewell(seat: Seat) -> None:
    with st.container(border=True):
        draw.html("title", msg("Now try it on real data"))
        draw.note(msg("Every page of this app takes your own file, and says how sure its answer is."))
        link_to("data", msg("Add a file"))
        if is_owner():
            hosting.offer_answers("end")
