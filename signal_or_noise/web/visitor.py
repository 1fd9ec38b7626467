"""Who is at this tab, and their way of viewing. Visitors share a process, so these live in the session."""

import streamlit as st

from signal_or_noise.export.text import markdown
from signal_or_noise.figures.style import Style
from signal_or_noise.language import translator
from signal_or_noise.workspace import access
from signal_or_noise.workspace.access import Person
from signal_or_noise.workspace.spaces import Workspace, workspace_of


def person() -> Person:
    """A browser that takes no cookies is a new visitor in each session."""
    if "person" not in st.session_state:
        st.session_state["person"] = access.identify(st.context.cookies) or Person(access.new_token())
    known: Person = st.session_state["person"]
    return known


def is_owner() -> bool:
    return person().is_owner


def workspace() -> Workspace:
    return workspace_of(person())


def style() -> Style:
    chosen: Style = st.session_state.get("style", Style())
    return chosen


def say(value: object, spec: str = "") -> str:
    """Plain text, for places that parse nothing: select box options, `st.text` and `st.dataframe`."""
    return translator(style().language).say(value, spec)


def label(value: object) -> str:
    """Markdown, for labels, captions, alerts, buttons and the options of radios and pills."""
    return markdown(value, translator(style().language))
