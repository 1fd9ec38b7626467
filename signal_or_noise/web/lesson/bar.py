"""The row above every step: where it is, the outline, the notes, the class, and Previous and Next."""

from itertools import groupby

import streamlit as st

from signal_or_noise.language import LANGUAGES
from signal_or_noise.lesson.steps import STEPS
from signal_or_noise.web import draw, links
from signal_or_noise.web.lesson import hosting, pieces
from signal_or_noise.web.lesson.seat import Seat, go
from signal_or_noise.web.navigation import link_to
from signal_or_noise.web.visitor import is_owner, label, style
from stats_core.messages import Message, msg


def show(seat: Seat) -> None:
    codes = list(STEPS)
    at = codes.index(seat.step.code)
    with st.container(key="lesson-bar", horizontal=True, vertical_alignment="center", gap="small"):
        with st.container(key="home", width="content"):
            link_to("home", msg("Home"))
        with st.container(gap=None):
            pieces.html("heading", seat.step)
        if _quiet_button(msg("Outline"), "outline", "list"):
            st.dialog(label(msg("Outline")), width="large")(_outline)(seat)
        if not seat.follows:  # the notes give the answer away
            _quiet_button(msg("Notes"), "notes", "sticky_note_2")
        if is_owner():
            hosting.button(seat)
        other = next(code for code in LANGUAGES if code != style().language)
        switch = links.current().receive
        st.button(LANGUAGES[other], "language", type="tertiary", on_click=switch, args=({"lang": other},))
        for key, title, icon, to in (
            ("previous", msg("Previous"), "arrow_back", at - 1),
            ("next", msg("Next"), "arrow_forward", at + 1),
        ):
            there = 0 <= to < len(codes)
            st.button(
                label(title),
                key,
                icon=f":material/{icon}:",
                icon_position="right",
                disabled=not there,
                on_click=go,
                args=(codes[to] if there else codes[at],),
            )
    pieces.html("progress", STEPS.values(), at)


def wants_notes() -> bool:
    return bool(st.session_state.get("notes"))


def show_notes(seat: Seat) -> None:
    draw.note(seat.step.notes, "neutral")
    draw.caption(
        msg("Keys: → or Page Down for the next step, ← or Page Up to go back, R to reveal, N for notes.")
    )
    if seat.leads:
        draw.caption(
            msg(
                "To keep the notes off the projector, open {address} in another window.",
                address=hosting.address(),
            )
        )


def _quiet_button(title: Message, key: str, icon: str) -> bool:
    return st.button(label(title), key, icon=f":material/{icon}:", type="tertiary")


def _outline(seat: Seat) -> None:
    groups = [list(steps) for _, steps in groupby(STEPS.values(), lambda step: step.part)]
    columns = st.container(key="outline-list").columns(3)
    for at, steps in enumerate(groups):
        with columns[at * 3 // len(groups)].container(gap=None):
            if steps[0].part:
                draw.html("title", steps[0].place)
            for step in steps:
                icon = ":material/play_arrow:" if step is seat.step else None
                if st.button(label(step.title), f"step-{step.code}", type="tertiary", icon=icon):
                    go(step.code)
                    st.rerun()
