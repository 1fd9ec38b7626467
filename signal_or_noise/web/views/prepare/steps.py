"""A file's own steps, which every page then respects: adding one, undoing one, and saving them."""

import json

import streamlit as st

from signal_or_noise.datasets import Dataset
from signal_or_noise.web import controls, draw, uploads
from signal_or_noise.web.data_file import DataFile
from signal_or_noise.web.page import Page
from signal_or_noise.web.views.prepare.menus import MENUS, Menu
from signal_or_noise.web.visitor import label
from stats_core import InputError, prepare
from stats_core.messages import msg
from stats_core.prepare.signs import stem


def undo_steps(file: DataFile) -> None:
    if not file.steps:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        icon = ":material/undo:"
        if st.button(label(msg("Undo the last step")), "undo_step", icon=icon, type="tertiary"):
            file.set_steps(file.steps[:-1])
            st.rerun()
        name, saved = stem(str(file.name)), json.dumps(prepare.to_json(file.steps), indent=2)
        draw.download(msg("Download the steps"), f"{name}-steps.json", lambda: saved, key="steps")


def add_step(page: Page, file: DataFile, data: Dataset) -> None:
    """`data` is the file after its steps so far."""
    about = file.about(repr(file.steps))
    titles = {code: title for code, (title, _) in MENUS.items()}
    code = controls.choice("step", msg("Add a step"), titles, about=file.about())
    others = [each for each in reversed(uploads.uploaded()) if each.source_key != file.key]
    try:
        steps = MENUS[code][1](Menu(page, data, [] if file.is_example else others, about))
    except InputError as error:
        draw.note(error.message, "caution")
        return
    if st.button(
        label(msg("Add this step")), "add_step", type="primary", disabled=not steps, width="stretch"
    ):
        file.set_steps([*file.steps, *steps])
        if not file.steps_problem:
            st.rerun()
        draw.note(file.steps_problem, "bad")
