import streamlit as st

from signal_or_noise.reports.data.column import column_report, first_measure
from signal_or_noise.reports.data.overview import overview_report
from signal_or_noise.reports.data.wording import how_read
from signal_or_noise.web import controls, draw
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from signal_or_noise.web.views.data.overrides import offer_codes, override
from signal_or_noise.web.views.data.row_filter import filter_rows
from signal_or_noise.web.views.data.sources import choose_file, paste_box
from signal_or_noise.web.views.data.suggestions import suggest_pages
from signal_or_noise.web.views.prepare.steps import add_step, undo_steps
from stats_core.messages import InputError, msg

page = Page(msg("Data"))
with page.top:
    view = controls.view(
        {"overview": msg("Overview"), "column": msg("One column"), "prepare": msg("Prepare")}
    )
    suggestions = st.container(horizontal=True)
with page.controls:
    file = choose_file()
    settings = st.container()
    paste_box()
with page.reading():
    override(file)
if file.unfiltered is None:
    page.read_as(msg("Another separator or encoding may help."))
    raise InputError(file.problem or msg("The file could not be read as a table."))
page.read_as(how_read((file.as_read or file.unfiltered).table))
if file.problem:
    with page.answer:
        draw.note(msg("{problem} The table is shown as it was before.", problem=file.problem), "bad")
with page.remarks:
    undo_steps(file)
    offer_codes(file, file.unfiltered)

with settings:
    if view == "column":
        columns, first = list(file.unfiltered.frame.columns), compute(first_measure, file.unfiltered)
        name = controls.choice("column", msg("Column"), columns, first, about=file.about())
    if view == "prepare":
        add_step(page, file, file.unfiltered)
    else:
        filter_rows(file, file.unfiltered)
data = file.dataset or file.unfiltered
if not data.is_example:
    with suggestions:
        suggest_pages(data)

if view == "column":
    page.show(compute(column_report, data, name))
else:
    page.show(compute(overview_report, data, rows_first=view == "prepare"))
