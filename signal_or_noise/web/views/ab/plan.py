"""Sizing a test from typed numbers or from a history file."""

import streamlit as st

from signal_or_noise.datasets import Dataset
from signal_or_noise.reports.ab.formulas import formulas_report
from signal_or_noise.reports.ab.plan import plan_report
from signal_or_noise.reports.ab.readout import EXAMPLES
from signal_or_noise.web import controls, links, uploads
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from signal_or_noise.web.views.ab import design, scenarios
from signal_or_noise.web.views.ab.applying import note_plan_made
from signal_or_noise.web.views.ab.read import has_test_file
from stats_core import ab
from stats_core.ab.past import history_column
from stats_core.columns import numeric_columns
from stats_core.messages import msg

_DISPLACED = "typed before the history file"


def show_plan(page: Page) -> None:
    first, effect = design.input_rows(page, 2)
    source, actions = page.controls.container(), page.controls.container(gap="xsmall")
    data = past = None
    with page.more:
        from_history = controls.toggle("history", msg("Use a history file"))
    if from_history:
        with source:
            data = uploads.pick(EXAMPLES[:1], name="past")
            guess = compute(_likeliest_column, data)
            columns = numeric_columns(data.frame, yes_no=True)
            column = controls.choice("column", msg("Column"), columns, guess, about=data)
        past = compute(_history, data, column)
        _write_into_link(past)
    else:
        _bring_back_typed()
    asked = design.ask_design(first, effect, page.more, past=past)
    note_plan_made()
    pinned, plan = scenarios.pinned(), asked.design()
    report = compute(plan_report, plan, past, data, pinned)
    with actions:
        view = "file" if has_test_file() else "counts"
        controls.preset(msg("Read a result against this plan"), view=view, planned="yes")
        if view == "file" or (uploads.current() and not from_history):
            controls.preset(msg("Read my file without a plan"), view="file", planned="no")
        scenarios.offer_pinning(plan, pinned)
    page.show(report)
    uploads.note_link_is_whole()


def show_formulas(page: Page) -> None:
    with page.controls:
        options = design.ask_baseline(is_rate=True) | design.ask_effect(is_rate=True)
    with page.more:
        options["higher_is_better"] = design.ask_direction()
        options |= {"alpha": design.ask_alpha(), "power": design.ask_power()}
    page.show(compute(formulas_report, ab.Design(**options)))


def _likeliest_column(data: Dataset) -> str:
    return history_column(data.table)


def _history(data: Dataset, column: str) -> ab.History:
    return ab.history(data.table, column)


def _write_into_link(past: ab.History) -> None:
    """A file does not travel, so the link and the other views get its numbers as if they were typed."""
    typed = {"metric": "average", "mean": repr(past.baseline), "spread": repr(past.spread)}
    if past.daily_users:
        typed = {"daily": str(int(past.daily_users))}
    elif past.spread is None:
        typed = {"metric": "rate", "rate": repr(100 * (past.baseline or 0))}
    _bring_back_typed()
    link = links.current()
    st.session_state[_DISPLACED] = {name: link.chosen.get(link.place(name)) for name in typed}
    for name, text in typed.items():
        link.arrived.pop(link.place(name), None)
        link.keep(link.place(name), text)
    link.show(link.place("history"), "0")


def _bring_back_typed() -> None:
    link = links.current()
    for name, text in st.session_state.pop(_DISPLACED, {}).items():
        link.chosen.pop(link.place(name), None)
        if text is not None:
            link.chosen[link.place(name)] = text
