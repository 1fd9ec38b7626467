"""The pages, and the menu that groups them by who they are for."""

from dataclasses import dataclass

import streamlit as st

from signal_or_noise.site_files import SITE
from signal_or_noise.web.visitor import label
from stats_core.messages import Message, msg


@dataclass(frozen=True)
class Destination:
    """`code` is the page's file name and its path in links."""

    code: str
    title: Message
    icon: str

    def page(self) -> st.Page:
        # No icon here: Streamlit would fetch it from the network as the favicon.
        return st.Page(SITE / "pages" / f"{self.code}.py", default=self.code == "home")


MENU: tuple[tuple[Message | None, *tuple[Destination, ...]], ...] = (
    (
        None,
        Destination("home", msg("Home"), "home"),
        Destination("data", msg("Data"), "table"),
        Destination("saved", msg("Saved"), "bookmark"),
    ),
    (
        msg("For analysts and product managers"),
        Destination("explore", msg("Explore"), "insights"),
        Destination("correlation", msg("Correlation heatmap"), "grid_on"),
        Destination("ab", msg("A/B calculator"), "call_split"),
    ),
    (
        msg("For engineers"),
        Destination("latency", msg("Latency distribution"), "speed"),
        Destination("models", msg("Model comparison"), "leaderboard"),
        Destination("overfitting", msg("Overfitting curves"), "ssid_chart"),
    ),
    (
        msg("For teachers"),
        Destination("lesson", msg("Lesson"), "school"),
        Destination("batchnorm", msg("BatchNorm demo"), "layers"),
    ),
)
DESTINATIONS = {each.code: each for _, *pages in MENU for each in pages}


def other_pages(page: str) -> set[str]:
    """Those whose choices have no bearing on this page's answer."""
    return DESTINATIONS.keys() - {page, "data"}


def current() -> st.Page:
    """Register the pages, and give the one that the visitor is on."""
    pages = st.session_state["pages"] = {code: each.page() for code, each in DESTINATIONS.items()}
    # Hidden, because the menu's wording depends on the language, which is known only once the page is.
    return st.navigation(list(pages.values()), position="hidden")


def link_to(code: str, text: Message | str, **settings: str) -> None:
    """A link to another page, optionally with some of its settings."""
    destination = DESTINATIONS[code]
    icon = f":material/{destination.icon}:"
    page = st.session_state.get("pages", {}).get(code) or destination.page()
    st.page_link(page, label=label(text), icon=icon, query_params=settings or None)


def open_page(code: str, /, **settings: str) -> None:
    st.switch_page(DESTINATIONS[code].page(), query_params=settings)


def menu() -> None:
    for audience, *pages in MENU:
        if audience:
            st.caption(label(audience))
        for each in pages:
            link_to(each.code, each.title)
