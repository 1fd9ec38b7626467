"""Links to the pages that suit a file."""

from itertools import islice

import streamlit as st

import stats_core
from signal_or_noise.datasets import Dataset
from signal_or_noise.web.cache import compute
from signal_or_noise.web.navigation import link_to
from stats_core.columns import measure_columns
from stats_core.messages import Message, msg

_PAGES: dict[str, tuple[Message, dict[str, str]]] = {
    "latency": (msg("This looks like a load test: see its latency"), {}),
    "ab": (msg("This looks like an experiment: read its result"), {"view": "file"}),
    "models": (msg("This looks like model results: compare them"), {"view": "results"}),
    "overfitting": (msg("This looks like a training log: check it for overfitting"), {"view": "log"}),
    "explore": (msg("See what stands out"), {"view": "findings"}),
    "correlation": (msg("See which columns move together"), {}),
}


def suggest_pages(data: Dataset) -> None:
    for code in compute(suiting_pages, data):
        text, settings = _PAGES[code]
        link_to(code, text, **settings)


def suggest_topic(data: Dataset) -> None:
    """Only the page that is made for this kind of file, if there is one."""
    if (code := compute(suiting_pages, data)[0]) != "explore":
        text, settings = _PAGES[code]
        with st.container(border=True):
            link_to(code, text, **settings)


def suiting_pages(data: Dataset) -> list[str]:
    frame = data.frame
    # A file is one kind of thing, and the earlier topics recognise theirs more surely.
    topics = (
        code for code in ("overfitting", "latency", "ab", "models") if getattr(stats_core, code).suits(frame)
    )
    return [*islice(topics, 1), "explore"] + ["correlation"] * (len(measure_columns(frame, yes_no=True)) > 1)
