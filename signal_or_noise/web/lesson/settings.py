"""A step's settings as controls."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from signal_or_noise.lesson.step import Setting, Step
from signal_or_noise.web import controls, links
from stats_core.messages import msg


def ask(step: Step, row: DeltaGenerator | None) -> dict[str, Any]:
    """Draw the controls in `row`. Without one they are out of sight, and only a link can set them."""
    unseen, values = st.container(key="lesson-unseen"), {}
    for each in step.settings:
        with unseen if row is None or each.hidden or each.control == "seed" else row:
            values[each.name] = value = _control(each)
        if row is not None and each.control == "seed":
            low, high, _ = each.within
            with row:
                controls.preset(msg("New sample"), **{each.name: value + 1 if value < high else low})
    return values


def _control(setting: Setting) -> Any:
    name, title, default = setting.name, setting.title, setting.default
    if setting.control == "toggle":
        return controls.toggle(name, title, default)
    if setting.control != "choice":
        low, high, step = setting.within
        return controls.number(name, title, default, low, high, step=step, slider=setting.control == "slider")
    if not setting.hidden:
        return controls.choice(name, title, setting.within, default)
    options = {str(option): option for option in (default, *setting.within)}  # no widget lists them
    links.current().show(links.current().place(name), code := controls.setting(name, title, list(options)))
    return options[code]
