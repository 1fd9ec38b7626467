"""What every page is like: the answer first, the controls beside the chart, and the rest folded away."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from signal_or_noise.reports.blocks import Chart, Grid, Report, Verdict
from signal_or_noise.web import controls, draw, engines, filters, keeping, uploads
from signal_or_noise.web.visitor import label, style
from stats_core.messages import Message, msg, sentences


class Page:
    """Fill `top` with the view buttons and `controls` with three or four widgets, then call `show`."""

    def __init__(self, title: Message) -> None:
        self._heading = st.container(key="title", horizontal=True, vertical_alignment="center")
        self._heading.title(label(title), anchor=False)
        self.top = st.container()
        self.answer = st.container(key="answer")
        self._reading = st.container()
        self.remarks = st.container()
        self.main, self.controls = st.columns([5, 2], gap="medium")
        self.below = st.container()
        self._columns: DeltaGenerator | None = None
        self._read_as: list[Message] = []
        self._more: DeltaGenerator | None = None
        st.session_state["answer_place"] = self.answer

    @property
    def more(self) -> DeltaGenerator:
        """The fold for the controls that few visitors need. Use it after the visible ones."""
        if self._more is None:
            self._more = self.controls.expander(label(msg("More settings")), key="more")
        return self._more

    def reading(self, *, unsure: bool = False) -> DeltaGenerator:
        """The place for the controls that change how the columns are understood, open when `unsure`.

        Follow it with `read_as`, which words the outcome in one line.
        """
        if self._columns is None:
            with self._reading.container(horizontal=True, vertical_alignment="center", gap="small"):
                self._line = st.container(width="content").empty()
                with self._line:
                    draw.caption(msg("How the columns are read"))
                fold = _fold_in_row(msg("Change"), f"reading-{unsure}", opened=unsure)
                self._columns = fold.container(key="columns")
        return self._columns

    def read_as(self, line: Message) -> None:
        self._read_as.append(line)
        with self._line:
            draw.caption(sentences(*self._read_as))

    def show(self, report: Report, *, body: Callable[[], None] | None = None) -> None:
        """`body` lays out the report's blocks itself, beside the controls."""
        uploads.note_sources(report.sources)
        lead = next((at for at, block in enumerate(report.blocks) if isinstance(block, Chart | Grid)), 0)
        if st.session_state.get("asks_first"):  # a teacher's link: the evidence, and the answer on request
            with self.answer:
                draw.html("verdict", Verdict(msg("What do you expect the answer to be?")))
                controls.preset(msg("Reveal the answer"), predict=0)
            with self.main:
                draw.blocks(report.blocks[lead : lead + 1], "main", report)
            return
        with self.answer:
            draw.html("verdict", report.verdict, report.mark)
            filters.show(report.sources, besides=report.blocks[:lead])
            draw.caption(sentences(*report.left_out) if report.left_out else None)
            if report.figures:
                draw.html("figures", report.figures)
            draw.blocks(report.blocks[:lead], "answer", report)
        if body:
            with self.main:
                body()
        else:
            with self.main:
                draw.blocks(report.blocks[lead : lead + 1], "main", report)
            with self.below:
                draw.blocks(report.blocks[lead + 1 :], "below", report)
        if not style().presenter:
            with self.below:
                engines.show_queries(report.sources)
            with self.below.expander(label(msg("Method and settings")), key="method"):
                draw.html("account", report)
            with self._heading.container(horizontal=True, width="content", key="menus"):
                keeping.save_form(report)
                keeping.export_menu(report)


def _fold_in_row(title: Message, key: str, *, opened: bool = False) -> DeltaGenerator:
    """A small fold that takes a row of its own when open."""
    return st.expander(label(title), expanded=opened, key=f"in-row-{key}", type="compact")
