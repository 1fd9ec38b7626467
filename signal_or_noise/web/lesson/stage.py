"""A step of one of the seven parts: its question and evidence, and after the reveal its point."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from signal_or_noise.export.document import report_html
from signal_or_noise.figures.figure import Figure
from signal_or_noise.figures.style import Style
from signal_or_noise.lesson.room import intervals
from signal_or_noise.lesson.step import Step
from signal_or_noise.lesson.steps import BATCHNORM, STEPS
from signal_or_noise.lesson.tasks import Draw, Question, Split
from signal_or_noise.reports.blocks import Chart, Note, Report, Verdict
from signal_or_noise.web import draw, links
from signal_or_noise.web.batchnorm_torch import require_torch
from signal_or_noise.web.cache import compute, compute_heavy
from signal_or_noise.web.lesson import bar, hosting, settings, side
from signal_or_noise.web.lesson.seat import PROJECTOR, Seat
from signal_or_noise.web.navigation import DESTINATIONS, link_to
from signal_or_noise.web.visitor import label, say, style
from stats_core.messages import InputError, msg

# Sizes in pixels at 1280 × 720, as `lesson.css` sets them. The frame is the bar, the titles and the margins.
FRAME, ROW, HEADLINE_TYPE, DETAIL_TYPE = 168, 84, 25.6, 17.6


class Stage:
    """The headline above; below it the chart with its controls, and beside them the class."""

    def __init__(self, seat: Seat) -> None:
        self.seat, self.step = seat, seat.step
        st.session_state["answer_place"] = self.headline = st.container(key="answer")
        left, right = st.columns([7, 3], gap="medium") if self.step.task else (st.container(), st.container())
        self.chart, self.side = left.container(key="lesson-chart"), right.container(key="lesson-side")
        row = left.container(
            key="lesson-controls", horizontal=True, vertical_alignment="center", gap="medium"
        )
        self.figures = row.empty()
        self.asking = seat.is_asking
        self.settings = settings.ask(self.step, None if self.asking else row)
        seat.ask_about(self.settings)
        self.round = seat.room.round(self.step)
        links.current().keep(links.current().place("predict"), str(int(self.asking)))

    def show(self) -> None:
        report = None
        try:
            if self.step.part is BATCHNORM:
                require_torch()
            if self.asking:
                self._ask()
            else:
                self._reveal(report := self._report())
        except InputError:  # the phones must still come along
            self.seat.tell_class()
            raise
        if bar.wants_notes():
            st.dialog(label(msg("Notes")), width="large")(_notes)(self.seat, report)

    def _ask(self) -> None:
        self.seat.tell_class()
        task, chart = self.step.task, None
        if isinstance(task, Question):
            chart = compute(_evidence, self.step.code, _scene(self.step, self.settings))
        elif isinstance(task, Draw) and not self.seat.alone:
            chart = task.so_far(intervals(self.round))
        waiting = msg("This step opens once your teacher has revealed this part’s answers.")
        self._draw(
            Verdict(replace(task.text, values=self.settings) if task else waiting), chart, has_row=False
        )
        with self.side:
            side.while_asking(self.seat, self.round)

    def _reveal(self, report: Report) -> None:
        task, truth, solution = self.step.task, None, None
        if isinstance(task, Question):  # as it was asked, whatever the controls have done since
            truth = task.truth(_scene(self.step, self.round.settings).result)
            solution = task.solution(truth)
        self.seat.tell_class(
            [line for line in (solution, report.verdict.text, report.verdict.detail) if line]
        )
        chart = next(block for block in report.blocks if isinstance(block, Chart))
        has_controls = not all(each.hidden for each in self.step.settings)
        self._draw(report.verdict, chart, has_row=bool(report.figures) or has_controls)
        if report.figures:
            with self.figures:
                draw.html("figures", report.figures)
        with self.side:
            side.after_reveal(self.seat, self.round, truth, self.settings)
            draw.blocks([block for block in report.blocks if isinstance(block, Note)][:1], "side")

    def _report(self) -> Report:
        """One person is too few for an activity, so someone alone sees a simulated class."""
        match self.step.task:
            case Draw(report=stack):
                return stack([] if self.seat.alone else intervals(self.round))
            case Split(report=compare):
                return compare([] if self.seat.alone else list(self.round.answers.values()))
        return _scene(self.step, self.settings)

    def _draw(self, verdict: Verdict, chart: Chart | None, *, has_row: bool) -> None:
        with self.headline:
            draw.html("verdict", verdict)
        zoom = max(1, min(self.seat.width / PROJECTOR[0], self.seat.height / PROJECTOR[1]))
        taken = FRAME + ROW * has_row + _headline_pixels(verdict, self.seat.width / zoom)
        height = max(round(self.seat.height - zoom * taken), 280)
        with self.chart:
            if chart:
                draw.blocks([Chart(chart.title, partial(_fitted, chart, height))], "lesson")
            elif self.seat.leads:
                hosting.show_code(height - 60)


def _scene(step: Step, chosen: dict[str, Any]) -> Report:
    assert step.scene
    chosen = step.defaults | chosen
    return (compute_heavy if step.is_heavy(chosen) else compute)(step.scene, **chosen)


def _evidence(code: str, report: Report) -> Chart:
    task = STEPS[code].task
    assert isinstance(task, Question)
    return task.evidence(report)


def _headline_pixels(verdict: Verdict, width: float) -> float:
    """A generous estimate, taking a letter as half as wide as its type is high."""
    texts = ((verdict.text, HEADLINE_TYPE), (verdict.detail, DETAIL_TYPE))
    return sum(
        1.25 * size * math.ceil(len(say(text)) * size / 2 / (0.92 * width)) for text, size in texts if text
    )


def _fitted(chart: Chart, height: int, look: Style) -> Figure:
    figure = chart.figure(look)
    return replace(figure, layout=figure.layout | {"height": height}) if look.presenter else figure


def _notes(seat: Seat, report: Report | None) -> None:
    """The teacher's notes and, after the reveal, whatever of the report the step has no room for."""
    bar.show_notes(seat)
    if report and seat.step.part:
        draw.blocks(report.blocks[1:], "notes", report)
        draw.html("account", report)
        handout = partial(report_html, report, style().language)
        draw.download(msg("Download the report"), f"{seat.step.code}.html", handout, key="handout")
        page = DESTINATIONS[seat.step.part.page]
        link_to(page.code, msg("Go further in “{page}”", page=page.title))
