"""A step of one of the seven parts: its question and evidence, and after the reveal its point."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from signal_or_noise.export.document import report_html
from signal_or_noise.figures.figure import Figure
from signal_or_noise.figures.style import Style
from signal_or_noise.lesson.room import Round, intervals
from signal_or_noise.lesson.step import Setting, Step
from signal_or_noise.lesson.steps import BATCHNORM, STEPS
from signal_or_noise.lesson.tasks import Draw, Question, Split
from signal_or_noise.reports.blocks import Chart, Note, Report, Verdict
from signal_or_noise.reports.lesson.answers import true_answer
from signal_or_noise.web import controls, draw, links
from signal_or_noise.web.batchnorm_torch import require_torch
from signal_or_noise.web.cache import compute, compute_heavy
from signal_or_noise.web.lesson import bar, hosting, side
from signal_or_noise.web.lesson.seat import Seat
from signal_or_noise.web.navigation import DESTINATIONS, link_to
from signal_or_noise.web.visitor import label, style
from stats_core.messages import InputError, msg

# The share of the window's height that the headline takes, and the pixels for the bar and the controls.
HEADLINE_SHARE, BAR_PIXELS, CONTROLS_PIXELS = 0.175, 132, 86


def show(seat: Seat) -> None:
    step, headline = seat.step, st.container(key="answer")
    st.session_state["answer_place"] = headline
    left, right = st.columns([7, 3], gap="medium")
    chart_place = left.container(key="lesson-chart")
    row = left.container(key="lesson-controls", horizontal=True, vertical_alignment="center", gap="medium")
    figures_place, unseen = row.empty(), st.container(key="lesson-unseen")
    asking = seat.is_asking
    settings = {}
    for each in step.settings:
        with unseen if asking or each.hidden else row:
            settings[each.name] = _control(each, unseen)
    seat.ask_about(settings)
    links.current().keep(links.current().place("predict"), str(int(asking)))
    asked = seat.room.round(step)
    try:
        if step.part is BATCHNORM:
            require_torch()
        report = None if asking and not step.scene else _report(seat, asked, settings)
        truth = _truth(step, asked)
    except InputError:  # the phones must still come along
        seat.tell_class()
        raise
    if report and not asking:
        seat.tell_class(_lines(step, report, truth))
        verdict = report.verdict
        chart: Chart | None = next(block for block in report.blocks if isinstance(block, Chart))
        if report.figures:
            with figures_place:
                draw.html("figures", report.figures)
    else:
        seat.tell_class()
        verdict, chart = _question(seat, asked, settings)
    with headline:
        draw.html("verdict", verdict)
    with chart_place:
        has_row = report and not asking and (report.figures or not all(each.hidden for each in step.settings))
        _draw_chart(seat, chart, CONTROLS_PIXELS if has_row else 0)
    with right.container(key="lesson-side"):
        if asking:
            side.while_asking(seat, asked)
        else:
            side.after_reveal(seat, asked, truth, settings)
            draw.blocks(
                [each for each in report.blocks if isinstance(each, Note)][:1] if report else [], "side"
            )
    if bar.wants_notes():
        st.dialog(label(msg("Notes")), width="large")(_notes)(seat, None if asking else report)


def _control(setting: Setting, unseen: Any) -> Any:
    name, title, default = setting.name, setting.title, setting.default
    if setting.control == "choice":
        return controls.choice(name, title, setting.within, default)
    if setting.control == "toggle":
        return controls.toggle(name, title, default)
    low, high, step = setting.within
    if setting.control != "seed":
        return controls.number(name, title, default, low, high, step=step, slider=setting.control == "slider")
    with unseen:
        seed = controls.number(name, title, default, low, high)
    controls.preset(msg("New sample"), **{name: seed + 1 if seed < high else low})
    return seed


def _scene(step: Step, settings: dict[str, Any]) -> Report:
    assert step.scene
    settings = step.defaults | settings
    return (compute_heavy if step.is_heavy(settings) else compute)(step.scene, **settings)


def _report(seat: Seat, asked: Round, settings: dict[str, Any]) -> Report:
    """One person is too few for an activity, so someone alone sees a simulated class."""
    match seat.step.task:
        case Draw(report=report):
            return report([] if seat.alone else intervals(asked))
        case Split(report=read):
            return read([] if seat.alone else list(asked.answers.values()))
    return _scene(seat.step, settings)


def _truth(step: Step, asked: Round) -> str | float | None:
    """The answer to the question as it was asked, whatever the controls have done since."""
    if isinstance(step.task, Question) and asked.revealed:
        return step.task.truth(_scene(step, asked.settings).result)
    return None


def _lines(step: Step, report: Report, truth: str | float | None) -> list[Any]:
    answer = (
        true_answer(step.task.answers, truth)
        if isinstance(step.task, Question) and truth is not None
        else None
    )
    return [line for line in (answer, report.verdict.text, report.verdict.detail) if line]


def _question(seat: Seat, asked: Round, settings: dict[str, Any]) -> tuple[Verdict, Chart | None]:
    task = seat.step.task
    if task is None:
        return Verdict(msg("This step opens once your teacher has revealed this part’s answers.")), None
    question = Verdict(replace(task.text, values=settings))
    if isinstance(task, Question):
        return question, compute(_evidence, seat.step.code, _scene(seat.step, settings))
    return question, task.so_far(intervals(asked)) if isinstance(task, Draw) and not seat.alone else None


def _evidence(code: str, report: Report) -> Chart:
    task = STEPS[code].task
    assert isinstance(task, Question)
    return task.evidence(report)


def _draw_chart(seat: Seat, chart: Chart | None, pixels_below: int) -> None:
    if chart is None:
        if seat.leads:
            hosting.show_code(round(0.55 * seat.height))
        return
    height = max(round(seat.height * (1 - HEADLINE_SHARE)) - BAR_PIXELS - pixels_below, 280)
    draw.blocks([Chart(chart.title, partial(_fitted, chart, height))], "lesson")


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
