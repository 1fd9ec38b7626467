"""Plans pinned side by side. They live in the link."""

import json
from collections.abc import Sequence

import streamlit as st

from signal_or_noise.reports.ab.words import changed
from signal_or_noise.web import links
from signal_or_noise.web.cache import compute
from signal_or_noise.web.visitor import label
from stats_core import ab
from stats_core.messages import msg

MOST_PINNED = 5


def pinned() -> tuple[ab.Design, ...]:
    link = links.current()
    place = link.place("pinned")
    if not (text := link.arrived.pop(place, link.chosen.get(place, ""))):
        link.chosen.pop(place, None)
        link.settings.pop(place, None)
        return ()
    try:
        designs = tuple(
            ab.Design(**each | {"split": tuple(each.get("split", ())) or None})
            for each in json.loads(text)[:MOST_PINNED]
        )
        for each in designs:
            compute(ab.plan, each)
    except (ValueError, TypeError, AttributeError, LookupError, ArithmeticError, RecursionError):
        link.chosen.pop(place, None)
        link.problems.append(msg("The link’s pinned scenarios cannot be read."))
        return ()
    link.keep(place, text)
    return designs


def offer_pinning(design: ab.Design, designs: Sequence[ab.Design]) -> None:
    def button(title: object, kept: Sequence[ab.Design], *, disabled: bool = False) -> None:
        text = json.dumps([changed(each) for each in kept], separators=(",", ":")) if kept else ""
        receive = links.current().receive
        st.button(
            label(title), on_click=receive, args=({"pinned": text},), disabled=disabled, width="stretch"
        )

    button(
        msg("Pin this scenario"),
        [*designs, design],
        disabled=design in designs or len(designs) >= MOST_PINNED,
    )
    if designs:
        button(msg("Unpin the last one"), designs[:-1])
