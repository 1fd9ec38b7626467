"""Settings kept in the page's address.

Every setting that has been on screen is written out, defaults included, so a link keeps its meaning when
a default changes. Settings that depend on an upload never come here.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import streamlit as st

from stats_core.messages import Message, msg

VERSION = "1"
EVERY_PAGE = ("lang", "present")
# Marks the settings of views that are off screen. Any other name that no control takes is reported.
PARKED = "_"

Place = tuple[str, str]


@dataclass
class Link:
    """One visitor's settings as text, by page and name. `arrived` holds those still to be taken."""

    page: str = ""
    settings: dict[Place, str] = field(default_factory=dict)
    arrived: dict[Place, str] = field(default_factory=dict)
    on_screen: set[Place] = field(default_factory=set)
    awaited: list[str] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)
    problems: list[Message] = field(default_factory=list)

    def place(self, name: str) -> Place:
        return ("" if name in EVERY_PAGE else self.page, name)

    def receive(self, values: Mapping[str, str]) -> None:
        self.arrived |= {self.place(name.removeprefix(PARKED)): text for name, text in values.items()}

    def keep(self, place: Place, text: str) -> None:
        self.settings[place] = text
        self.on_screen.add(place)

    def parameters(self, *, parked: bool = True) -> dict[str, str]:
        known = {
            place: text
            for place, text in (self.settings | self.arrived).items()
            if place[0] in ("", self.page)
        }
        shown = {place[1]: text for place, text in known.items() if place in self.on_screen}
        hidden = {PARKED + name: text for (_, name), text in known.items() if parked and name not in shown}
        return {"v": VERSION} | shown | hidden


def current() -> Link:
    link: Link = st.session_state.setdefault("link", Link())
    return link


def read(page: str) -> None:
    """Take in what the address says, where that is not what was last written to it."""
    link, address = current(), st.query_params.to_dict()
    if page != link.page:
        link.page, link.written = page, {}
    link.problems, link.on_screen = [], set()
    if address.pop("v", VERSION) != VERSION:
        link.problems.append(msg("This link was made by another version of the app. Check its settings."))
    new = {name: text for name, text in address.items() if link.written.get(name) != text}
    link.receive(new)
    link.awaited = [name for name in new if not name.startswith(PARKED)]


def report_unused() -> None:
    """Once the whole page is drawn, name the link's settings that no control took."""
    link = current()
    if unused := [name[:60] for name in link.awaited if link.place(name) in link.arrived]:
        link.problems.append(msg("These settings in the link have no effect here: {names}.", names=unused))


def write() -> None:
    link = current()
    link.written = link.parameters()
    if st.query_params.to_dict() != link.written:
        st.query_params.from_dict(link.written)
