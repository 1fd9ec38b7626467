"""The current scene as a link and a QR code, for a room to follow."""

from functools import lru_cache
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
    st.dialog(label(msg("Open this page on your phone")), width="medium")(_code)()


def page_address() -> str:
    return st.context.url or f"{classroom.address() or 'http://127.0.0.1'}/{links.current().page}"


@lru_cache(16)
def qr_picture(link: str) -> str:
    import segno

    return str(segno.make(link, error="l", micro=False).png_data_uri(scale=12, border=3))


def warn_if_local() -> None:
    if urlsplit(page_address()).hostname in ("127.0.0.1", "localhost") and not classroom.is_open():
        problem = msg(
            "Only this computer can open this link. Start the app with --classroom to let a room in."
        )
        draw.note(problem, "caution")


def _code() -> None:
    # The projector's large type would not suit the phones that follow it.
    link = f"{page_address()}?{urlencode(links.current().parameters(parked=False) | {'present': '0'})}"
    if links.current().file:
        draw.note(
            msg(
                "This page shows your own file, which does not travel with the link, so phones will be asked "
                "for one. To share all that you see, choose an example."
            ),
            "caution",
        )
    with st.container(horizontal_alignment="center"):
        st.image(qr_picture(link), width=380)
    draw.code(link, None)
    warn_if_local()
