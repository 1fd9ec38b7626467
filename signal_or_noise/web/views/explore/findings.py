"""Findings as cards, each opening the view that shows it."""

from collections.abc import Mapping
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from signal_or_noise.datasets import Dataset, public_name
from signal_or_noise.reports.blocks import Report
from signal_or_noise.web import answers, draw, links
from signal_or_noise.web.visitor import label
from stats_core import explore
from stats_core.messages import msg
from stats_core.roles import as_text

_VIEWS = {
    "compare_groups": ("groups", explore.understand_groups, msg("Compare these groups")),
    "trend": ("time", explore.understand_trend, msg("See it over time")),
    "drivers": ("drivers", explore.understand_drivers, msg("See the key drivers")),
}
# What a person said about the file itself outlasts the move to another question.
_KEPT = ("unit", "missing")


def cards(place: DeltaGenerator, data: Dataset, report: Report, *, example: str | None = None) -> None:
    """`example` is the code of the example that the findings are of."""
    assert isinstance(report.result, explore.Findings)
    shown = list(zip(report.result, report.blocks, strict=True))
    for first in range(0, len(shown), 2):
        for at, column in zip(range(first, len(shown)), place.columns(2), strict=False):
            finding, chart = shown[at]
            view, understand, action = _VIEWS[finding.view]
            with column.container(border=True, height="stretch", key=f"finding-{at}", gap="xsmall"):
                draw.blocks([chart], f"finding/{at}", report)
                if st.button(label(action), f"open-finding-{at}", icon=":material/arrow_forward:"):
                    _choose(public_name(understand), data, finding.arguments)
                    settings = {"view": view} | ({"example": example} if example else {})
                    links.current().receive(settings)
                    st.rerun()


def _choose(topic: str, data: Dataset, arguments: Mapping[str, Any]) -> None:
    kept = {name: value for name, value in answers.recall(topic, [data]).items() if name in _KEPT}
    answers.forget(topic, [data])
    spelled = {
        name: [as_text(each) for each in value] if isinstance(value, tuple) else as_text(value)
        for name, value in arguments.items()
    }
    answers.remember(topic, [data], kept | spelled)
