"""Settings kept in the page's address, and remembered for a later visit that comes without them.

Every setting that has been on screen is written out, defaults included, so a link keeps its meaning when
a default changes. Settings that depend on an upload never come here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import streamlit as st

from signal_or_noise.web.visitor import workspace
from stats_core.messages import Message, msg

VERSION = "1"
EVERY_PAGE = ("lang", "present")
# Marks the settings of views that are off screen. Any other name that no control takes is reported.
PARKED = "_"
# A random name for the file that the answer came from. It means something only in that person's workspace.
FILE = "file"
_FOR_THIS_TAB = ("present", "predict")

Place = tuple[str, str]


@dataclass
class Link:
    """One tab's settings as text, by page and name.

    `settings` are as they were last shown, and `chosen` as the user or a link gave them, which may not fit
    just now. `arrived` holds those still to be taken, and `changed` those given since the last drawing.
    """

    page: str = ""
    file: str | None = None
    settings: dict[Place, str] = field(default_factory=dict)
    chosen: dict[Place, str] = field(default_factory=dict)
    arrived: dict[Place, str] = field(default_factory=dict)
    changed: set[Place] = field(default_factory=set)
    on_screen: set[Place] = field(default_factory=set)
    awaited: list[str] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)
    problems: list[Message] = field(default_factory=list)
    visited: set[str] = field(default_factory=set)
    edited: bool = False

    def place(self, name: str) -> Place:
        return ("" if name in EVERY_PAGE else self.page, name)

    def receive(self, values: Mapping[str, str]) -> None:
        """Set some of the page's controls, as the user would."""
        self.arrived |= {self.place(name.removeprefix(PARKED)): text for name, text in values.items()}
        self.edited = True

    def choose(self, place: Place, text: str) -> None:
        self.chosen[place], self.edited = text, True
        self.changed.add(place)

    def forget(self, *, besides: str = "") -> None:
        """Put this page's controls back to their defaults."""
        for held in (self.chosen, self.settings):
            for place in [place for place in held if place[0] == self.page and place[1] != besides]:
                del held[place]

    def note_unused(self, names: Sequence[str]) -> None:
        if names:
            problem = msg("These settings in the link have no effect here: {names}.", names=list(names))
            self.problems.append(problem)

    def keep(self, place: Place, text: str) -> None:
        """Hold a setting that has no control."""
        self.chosen[place] = text
        self.show(place, text)

    def show(self, place: Place, text: str) -> None:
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
        return {"v": VERSION} | ({FILE: self.file} if self.file else {}) | shown | hidden


def current() -> Link:
    link: Link = st.session_state.setdefault("link", Link())
    return link


def read(page: str) -> None:
    """Take in what the address says, where that is not what was last written to it."""
    link, address = current(), st.query_params.to_dict()
    if page != link.page:
        link.page, link.written, link.file = page, {}, None
    link.problems, link.on_screen = [], set()
    if address.get("v", VERSION) != VERSION:
        link.problems.append(msg("This link was made by another version of the app. Check its settings."))
    new = {name: text for name, text in address.items() if link.written.get(name) != text}
    # A link means the same to everyone, so what this person set here before has no say in it.
    if "v" in new or (not link.visited and new.keys() - set(EVERY_PAGE)):
        link.forget()
        link.arrived = {place: text for place, text in link.arrived.items() if place[0] != page}
        link.visited.add(page)
    for unseen in {"", page} - link.visited:
        link.visited.add(unseen)
        remembered = {(unseen, name): text for name, text in workspace().get("pages", unseen, {}).items()}
        link.chosen |= remembered
        link.settings |= remembered
    new.pop("v", None)
    link.file, link.written = new.pop(FILE, link.file), address
    link.arrived |= {link.place(name.removeprefix(PARKED)): text for name, text in new.items()}
    link.awaited = [name for name in new if not name.startswith(PARKED)]


def report_unused() -> None:
    """Once the whole page is drawn, name the link's settings that no control took."""
    link = current()
    link.note_unused([name[:60] for name in link.awaited if link.place(name) in link.arrived])


def write() -> None:
    link = current()
    for page in ("", link.page) if link.edited else ():
        chosen = {name: text for (at, name), text in link.chosen.items() if at == page}
        chosen = {name: text for name, text in chosen.items() if name not in _FOR_THIS_TAB}
        if chosen != workspace().get("pages", page, {}):
            workspace().put("pages", page, chosen)
    link.edited, link.changed, link.written = False, set(), link.parameters()
    if st.query_params.to_dict() != link.written:
        st.query_params.from_dict(link.written)
