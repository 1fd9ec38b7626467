"""What Streamlit's page cannot do by itself: declare its language, and report sliders and refused files."""

import streamlit as st

from signal_or_noise.site_files import ASSETS
from signal_or_noise.web import links
from signal_or_noise.web.visitor import style

_SCRIPT = (ASSETS / "bridge.js").read_text("utf-8")


def mount() -> None:
    bridge = st.components.v2.component("bridge", js=_SCRIPT)
    data = {"language": style().language, "uploadBytes": st.get_option("server.maxUploadSize") * 10**6}
    bridge(key="bridge", data=data, on_dragged_change=_take_slider, on_oversized_change=lambda: None)


def oversized() -> list[str]:
    """The names of the files last given to an upload box that it may have found too large."""
    names = st.session_state.get("bridge", {}).get("oversized")
    return list(map(str, names)) if isinstance(names, list) else []


def _take_slider() -> None:
    """The slider sets its control, as a link would."""
    match st.session_state["bridge"].get("dragged"):
        case [str(name), str(value)]:
            links.current().receive({name: value})
