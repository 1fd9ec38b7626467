"""The pages, and the question that each answers."""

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
    question: Message | None = None
    promise: Message | None = None

    def page(self) -> st.Page:
        # No icon here: Streamlit would fetch it from the network as the favicon.
        return st.Page(SITE / "pages" / f"{self.code}.py", default=self.code == "home")


DESTINATIONS = {
    each.code: each
    for each in (
        Destination("home", msg("Home"), "home"),
        Destination("data", msg("Data"), "table"),
        Destination(
            "explore",
            msg("Explore"),
            "insights",
            msg("What is real in my table?"),
            msg("Findings, groups that differ, changes over time and key drivers."),
        ),
        Destination("saved", msg("Saved"), "bookmark"),
        Destination(
            "latency",
            msg("Latency distribution"),
            "speed",
            msg("Is my service slower?"),
            msg("Percentiles with their uncertainty, from a load test or a request log."),
        ),
        Destination(
            "correlation",
            msg("Correlation heatmap"),
            "grid_on",
            msg("Which columns really move together?"),
            msg("The relationships that stand out from noise, and the near-copies to drop."),
        ),
        Destination(
            "ab",
            msg("A/B calculator"),
            "call_split",
            msg("How many users do I need?"),
            msg("Size an A/B test, then read its result and get a verdict."),
        ),
        Destination(
            "models",
            msg("Model comparison"),
            "leaderboard",
            msg("Is model B really better than A?"),
            msg("The right test for your predictions, folds or benchmark scores."),
        ),
        Destination("lesson", msg("Lesson"), "school"),
        Destination(
            "overfitting",
            msg("Overfitting curves"),
            "ssid_chart",
            msg("Is my model learning the noise?"),
            msg("Drag a model from too simple to too flexible, or check a training log."),
        ),
        Destination(
            "batchnorm",
            msg("BatchNorm demo"),
            "layers",
            msg("What does BatchNorm really do?"),
            msg("Real PyTorch layers beside the same arithmetic by hand."),
        ),
    )
}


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
