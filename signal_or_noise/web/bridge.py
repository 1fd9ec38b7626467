"""What Streamlit's page cannot do by itself: declare its language, and report a chart's own slider."""

import streamlit as st

from signal_or_noise.site_files import ASSETS
from signal_or_noise.web import links
from signal_or_noise.web.visitor import style

_SCRIPT = (ASSETS / "bridge.js").read_text("utf-8")


def mount() -> None:
    bridge = st.components.v2.component("bridge", js=_SCRIPT)
    bridge(key="bridge", data=style().language, on_dragged_change=_take_slider)


def _take_slider() -> None:
    """The slider sets its control, as a link would."""
    match st.session_state["bridge"].get("dragged"):
        case [str(name), str(value)]:
            links.current().receive({name: value})
