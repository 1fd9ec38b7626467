"""The query to copy, for someone whose table is too large to upload and who has no connection to it."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from signal_or_noise.datasets import Dataset
from signal_or_noise.web import controls, draw
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from signal_or_noise.web.visitor import label
from stats_core import ab
from stats_core.engines.engine import DIALECTS
from stats_core.engines.summary_rows import SETTINGS
from stats_core.messages import Message, msg


def offer_query(page: Page, data: Dataset, roles: Mapping[str, Any], experiment: ab.Experiment) -> None:
    if experiment.summed or SETTINGS in data.frame:
        return
    title = label(msg("Too large to upload? Copy the query"))
    if not (fold := page.below.expander(title, key="query", on_change="rerun")).open:
        return
    from stats_core.engines.changes import table_name

    with fold:
        advice = msg(
            "Run this SQL where the data lives, and upload all the rows that it gives. It holds this page’s "
            "filter, steps and columns, so on the same data they give the same verdict."
        )
        draw.note(advice)
        with st.container(horizontal=True):
            names = {code: Message(name) for code, name in DIALECTS.items()}
            dialect = controls.choice("dialect", msg("SQL dialect"), names, about=data)
            usual = "experiment" if data.is_example else table_name(str(data.name))
            name = controls.text("table", msg("Table"), usual, about=data).strip() or usual
        draw.code(compute(_query, data, roles, experiment, name, dialect), "sql")


def _query(
    data: Dataset, roles: Mapping[str, Any], experiment: ab.Experiment, name: str, dialect: str
) -> str:
    from stats_core.ab.readout import without_codes
    from stats_core.engines.ab import summary_query
    from stats_core.engines.changes import as_sql

    table = without_codes(data.table, ab.ExperimentLayout.of(roles), roles.get("missing", ()))
    return as_sql(summary_query(table, roles, experiment, name), dialect)
