"""Links to teaching scenes, and links that ask for a prediction first."""

import streamlit as st

from signal_or_noise.web import links
from signal_or_noise.web.navigation import open_page

# A page and one of its views in released links, and the step of the lesson that shows that scene.
STEPS_OF_VIEWS = {
    ("correlation", "noise"): "noise",
    ("correlation", "shapes"): "shapes",
    ("ab", "peeking"): "peeking",
    ("overfitting", "lesson"): "degrees",
    ("models", "kfold"): "kfold",
}


def open_teaching_scene(page: str) -> None:
    if step := STEPS_OF_VIEWS.get((page, st.query_params.get("view", ""))):
        settings = {"predict": "0", **st.query_params.to_dict(), "view": step}
        open_page("lesson", **settings)


def asks_first() -> bool | None:
    """What the link's `predict` says, if it has one."""
    link = links.current()
    place = link.place("predict")
    text = link.arrived.pop(place, link.settings.get(place))
    if text not in ("0", "1"):
        return None
    link.keep(place, text)
    return text == "1"
