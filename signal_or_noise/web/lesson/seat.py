"""Where this tab is in the lesson, and in which role."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from signal_or_noise.figures.style import Style
from signal_or_noise.language import LANGUAGES, translator
from signal_or_noise.lesson.room import Room, Screen, the_class
from signal_or_noise.lesson.steps import STEPS
from signal_or_noise.site_files import ASSETS
from signal_or_noise.web import controls, links
from signal_or_noise.web.visitor import is_owner, style
from stats_core.messages import Message, msg

PROJECTOR = (1280, 720)
NARROWEST_PROJECTOR = 900
ALONE = "alone"
_SCRIPT = "\n".join((ASSETS / name).read_text("utf-8") for name in ("room_socket.js", "lesson.js"))
_STYLESHEET = f"<style>{(ASSETS / 'lesson.css').read_text('utf-8')}</style>"


class Seat:
    """While a class is open, the owner `leads` it and anyone else `follows`. Otherwise each is `alone`."""

    def __init__(self) -> None:
        in_class = the_class().is_open
        self.leads, self.follows = in_class and is_owner(), in_class and not is_owner()
        self.alone = not in_class
        self.room: Room = the_class() if in_class else st.session_state.setdefault("own_room", Room())
        link = links.current()
        if self.leads and "lesson_place" not in st.session_state:  # a new tab must not pull the class away
            link.arrived.setdefault(link.place("view"), self.room.step.code)
        self.step = STEPS[controls.setting("view", msg("Step"), list(STEPS))]
        link.show(link.place("view"), self.step.code)
        if st.session_state.get("lesson_place") != (here := (self.step.code, in_class)):
            st.session_state.update(lesson_place=here, lesson_link_asks=None)
            self.restore_settings()
        if "predict" in link.awaited:  # kept until it is acted on, as the browser may cut this run short
            st.session_state["lesson_link_asks"] = st.session_state.get("asks_first")
        self.width, self.height = self._connect_browser()
        st.session_state["style"] = Style(style().language, presenter=self.width >= NARROWEST_PROJECTOR)
        st.html(_STYLESHEET)

    def restore_settings(self) -> None:
        """Go back to the settings that the step's question is about, which are at first the lesson's own."""
        link = links.current()
        link.forget(besides="view")
        for name, value in self.room.round(self.step).settings.items():
            link.chosen[link.place(name)] = str(int(value) if isinstance(value, bool) else value)

    @property
    def link_asks(self) -> bool | None:
        """For someone alone, the `predict` of a link that was just opened says whether to ask first."""
        return st.session_state.get("lesson_link_asks") if self.alone and self.step.task else None

    @property
    def is_asking(self) -> bool:
        if self.link_asks is not None:
            return self.link_asks
        if self.step.task:
            return not self.room.round(self.step).revealed
        # A step with no question may show the answer to another in its part.
        others = [step for step in STEPS.values() if step.part is self.step.part and step.task]
        is_reached = self.room.step is self.step or all(self.room.round(step).revealed for step in others)
        return self.follows and not is_reached

    def ask_about(self, settings: Mapping[str, Any]) -> None:
        """A question is about the settings that it was asked with, which a link may have chosen."""
        asked = self.room.round(self.step)
        is_outdated = not asked.revealed and asked.settings != settings
        if self.link_asks is not None or (self.step.task and not self.follows and is_outdated):
            self.room.ask(self.step, settings)
        if self.link_asks is False:
            self.room.reveal(self.step)
        st.session_state["lesson_link_asks"] = None

    def tell_class(self, lines: Sequence[Message] = ()) -> None:
        """Bring the phones to this step. `lines` state its point."""
        if self.leads:
            settings = links.current().parameters(parked=False) if lines else {"view": self.step.code}
            query = urlencode({name: text for name, text in settings.items() if name not in links.EVERY_PAGE})
            said = {language: [translator(language).say(line) for line in lines] for language in LANGUAGES}
            self.room.show(Screen(self.step.code, style().language, query, said))

    def _connect_browser(self) -> tuple[int, int]:
        """Listen for keys and for the class's answers. Gives the size of the window."""
        data = {"round": self.room.round_name(self.step) if self.leads else None, "assumed": PROJECTOR}
        with st.container(key="lesson-script"):
            told = st.components.v2.component("lesson", js=_SCRIPT)(
                key="lesson", data=data, on_window_change=lambda: None, on_answered_change=lambda: None
            )
        match told.get("window"):
            case [int(width), int(height)]:
                return width, height
        return PROJECTOR


def go(code: str) -> None:
    links.current().receive({"view": code})
