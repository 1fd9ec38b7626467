"""The current scene as a link and a QR code, for a room to follow."""

from urllib.parse import urlencode, urlsplit

import streamlit as st

from signal_or_noise import classroom
from signal_or_noise.web import draw, links
from signal_or_noise.web.visitor import label
from stats_core.messages import msg


def presenter_tools() -> bool:
    """The presenter view has no sidebar, only these buttons. Tells whether the QR code was asked for."""
    with st.container(key="presenter-tools", gap=None):
        leave = {"on_click": links.current().receive, "args": ({"present": "0"},)}
        st.button(label(msg("Leave the presenter view")), icon=":material/close:", type="tertiary", **leave)  # type: ignore[arg-type]
        return st.button(label(msg("QR code")), "qr", icon=":material/qr_code:", type="tertiary")


def show_code() -> None:
    st.dialog(label(msg("Open this scene on your phone")), width="medium")(_code)()


def _code() -> None:
    import segno

    here = st.context.url or classroom.address() or "http://127.0.0.1"
    # The projector's large type would not suit the phones that follow it.
    link = f"{here}?{urlencode(links.current().parameters(parked=False) | {'present': '0'})}"
    picture = segno.make(link, error="l", micro=False).svg_inline(omitsize=True, light="#fff", border=3)
    with st.container(horizontal_alignment="center"):
        st.image(picture, width=380)
    draw.code(link, None)
    if urlsplit(here).hostname in ("127.0.0.1", "localhost") and not classroom.is_open():
        problem = msg(
            "Only this computer can open this link. Start the app with --classroom to let a room in."
        )
        draw.note(problem, "caution")
