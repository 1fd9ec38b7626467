"""What surrounds every page: navigation, the upload, the language, and errors as sentences."""

import logging
from contextlib import suppress
from functools import cache
from typing import Literal

import streamlit as st

from signal_or_noise.export.document import TEMPLATES
from signal_or_noise.figures.style import Style
from signal_or_noise.language import LANGUAGES
from signal_or_noise.reports.blocks import Verdict
from signal_or_noise.site_files import ASSETS
from signal_or_noise.web import (
    bridge,
    controls,
    draw,
    engines,
    file_box,
    filters,
    jobs,
    links,
    navigation,
    reopening,
    sharing,
    uploads,
)
from signal_or_noise.web.lesson import addresses
from signal_or_noise.web.navigation import DESTINATIONS, Destination
from signal_or_noise.web.roles import AwaitingAnswers
from signal_or_noise.web.visitor import label, say, style, workspace
from stats_core.engines import EngineError
from stats_core.messages import InputError, Message, msg, sentences

_ICON = (ASSETS / "icon.svg").read_text("utf-8")


def run() -> None:
    page = navigation.current()
    destination = DESTINATIONS[page.url_path or "home"]
    addresses.open_teaching_scene(destination.code)
    links.read(destination.code)
    st.session_state["asks_first"] = addresses.asks_first()
    with st.sidebar:
        menu, files = st.container(gap="xsmall", key="pages"), st.container()
        wants_code = _viewing()
        with menu:
            navigation.menu()
        with files:
            file_box.drop_zone("files", msg("Your data"))
        bridge.mount()
        with st.container(key="scripts"):
            st.html(_scripts(), unsafe_allow_javascript=True)
            st.button("↻", "redraw")  # hidden, for assets/reconnect.js
    title = f"{say(destination.title)} · Signal or Noise"
    sidebar: Literal["collapsed", "auto"] = "collapsed" if style().presenter else "auto"
    st.set_page_config(title, _ICON, layout="wide", initial_sidebar_state=sidebar)
    st.logo(_ICON, size="large")
    if style().presenter:
        wants_code |= sharing.presenter_tools()
    notices = st.container()
    st.session_state["answer_place"] = notices
    with jobs.running(), engines.watching():
        with notices:
            file_box.read_new()
        with files:
            engines.offer_tables()
            file_box.listing()
        awaited = reopening.awaited_files()
        if found := not awaited and uploads.follow_link():
            uploads.mark_link(answered=_draw(page, destination))
        else:
            file_box.ask_for_file(destination.title, awaited)
    if found:  # else the address stays as it came, for when the file does
        links.write()
    with notices:
        _notices()
    if wants_code:
        sharing.show_code()


def _draw(page: st.Page, destination: Destination) -> bool:
    """Run the page's script. Tells whether it got to its end."""
    try:
        page.run()
        links.report_unused()
        return True
    except AwaitingAnswers:
        pass
    except InputError as error:
        _explain(error.message)
        if isinstance(error, EngineError):
            st.session_state["answer_place"].button(label(msg("Try again")), "try-again")
            return False
    except Exception:
        logging.getLogger(__name__).exception("The %s page failed", destination.code)
        _explain(msg("Something went wrong on our side. Your data is still loaded; try other settings."))
    with st.session_state["answer_place"], suppress(InputError):
        filters.show(
            [file.dataset for file in uploads.maybe_shown() if file.filter and file.dataset], named=True
        )
    return False


def _notices() -> None:
    space = workspace()
    for problem in links.current().problems:
        draw.note(problem, "caution")
    if space.problem:
        draw.note(sentences(space.problem, msg("For now, your work lasts only while the app runs.")), "bad")
    for notice in (shown := list(space.notices)):
        draw.note(notice, "bad")
    space.notices = [notice for notice in space.notices if notice not in shown]


def _viewing() -> bool:
    """Draw the language and classroom controls. Tells whether the QR code was asked for."""
    language = controls.choice("lang", Message("Language · Ngôn ngữ"), LANGUAGES)
    st.session_state["style"] = Style(language)
    with st.expander(label(msg("In the classroom")), key="classroom"):
        presenter = controls.toggle("present", msg("Presenter view"))
        wants_code = st.button(label(msg("Show the QR code")), icon=":material/qr_code:")
    st.session_state["style"] = Style(language, presenter)
    st.html(_stylesheet(Style(language, presenter)))
    return wants_code


@cache
def _stylesheet(look: Style) -> str:
    sheets = [TEMPLATES / "blocks.css", ASSETS / "page.css", *[ASSETS / "presenter.css"] * look.presenter]
    # Streamlit's upload box has fixed English words, so the stylesheet writes ours in their place.
    limit = msg("Up to {size} MB each", size=st.get_option("server.maxUploadSize"))
    words = f':root {{ --upload: "{say(msg("Add files"))}"; --upload-limit: "{say(limit)}"; }}'
    return f"<style>{words}{''.join(sheet.read_text('utf-8') for sheet in sheets)}</style>"


@cache
def _scripts() -> str:
    scripts = [
        TEMPLATES / "png.js",
        *(ASSETS / f"{name}.js" for name in ("copy", "fetch", "menus", "numbers", "reconnect")),
    ]
    return f"<script>{''.join(script.read_text('utf-8') for script in scripts)}</script>"


def _explain(problem: Message) -> None:
    with st.session_state["answer_place"], st.container(key="problem"):
        draw.html("verdict", Verdict(problem, "caution"))
