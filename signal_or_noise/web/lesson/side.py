"""Beside the chart: the count while a question is open, and then the guesses over the truth."""

from collections import Counter
from dataclasses import replace
from functools import partial
from statistics import median
from typing import Any

import streamlit as st

from signal_or_noise.figures import lesson as figures
from signal_or_noise.lesson.room import Round, intervals
from signal_or_noise.lesson.tasks import YES_OR_NO, Draw, Question, Range, Split
from signal_or_noise.reports.blocks import Chart
from signal_or_noise.web import draw
from signal_or_noise.web.lesson import hosting, pieces
from signal_or_noise.web.lesson.seat import ALONE, Seat
from signal_or_noise.web.visitor import label
from stats_core.messages import InputError, msg


def while_asking(seat: Seat, asked: Round) -> None:
    task = seat.step.task
    if seat.follows:
        draw.note(msg("A class is running, so your teacher reveals the answer."), "neutral")
        st.link_button(label(msg("Back to the class")), hosting.address(), type="primary", width="stretch")
        return
    if seat.alone:
        _ask_alone(seat)
    else:
        hosting.show_counts(len(asked.answers), redraw=isinstance(task, Draw))
        if isinstance(task, Question) and not isinstance(task.answers, Range):
            pieces.html("options", task.answers, Counter(), None)
    st.button(
        label(msg("Reveal the answer")),
        "reveal",
        type="primary" if seat.leads else "tertiary",
        icon=":material/visibility:",
        width="stretch",
        on_click=seat.room.reveal,
        args=(seat.step,),
    )
    if seat.leads and not isinstance(task, Split):
        hosting.show_code(round(0.22 * seat.height))


def after_reveal(seat: Seat, asked: Round, truth: str | float | None, settings: dict[str, Any]) -> None:
    task, answers = seat.step.task, list(asked.answers.values())
    if isinstance(task, Question) and truth is not None:
        draw.caption(replace(task.text, values=seat.step.defaults | asked.settings))
        if isinstance(task.answers, Range):
            pieces.html("truth", task.solution(truth))
            if answers:
                _guesses(answers, float(truth), task.answers, own=seat.alone)
        else:
            pieces.html("options", task.answers, Counter(answers), truth)
    elif isinstance(task, Split):
        for wording in task.wordings.values():
            draw.note(wording, "neutral")
        if seat.leads:
            hosting.read_as_ab_test()
    elif isinstance(task, Draw):
        draw.caption(task.text)
        if seat.alone and answers:
            draw.note(task.own_result(intervals(asked)[0], True), "neutral")
    if task and not seat.follows:
        again = {"on_click": seat.room.ask, "args": (seat.step, settings)}
        st.button(label(msg("Ask again")), "again", icon=":material/replay:", type="tertiary", **again)  # type: ignore[arg-type]


def _guesses(guesses: list[int], truth: float, scale: Range, *, own: bool) -> None:
    middle = scale.worded(median(guesses))
    title = (
        msg("Your guess: {guess}", guess=middle)
        if own
        else msg("The class’s median guess: {guess}", guess=middle)
    )
    with st.container(key="lesson-guesses"):
        draw.blocks([Chart(title, partial(figures.guesses, guesses, truth, scale.unit))], "guesses")


def _ask_alone(seat: Seat) -> None:
    task = seat.step.task
    if isinstance(task, Split):
        draw.note(seat.room.prompt(seat.step, seat.room.seat(ALONE)), "neutral")
    answers = (
        task.answers
        if isinstance(task, Question)
        else {"draw": task.button}
        if isinstance(task, Draw)
        else YES_OR_NO
    )
    if not isinstance(answers, Range):
        for code, words in answers.items():
            st.button(label(words), f"answer-{code}", width="stretch", on_click=_answer, args=(seat, code))
        return
    with st.form(f"guess-{seat.room.round_name(seat.step)}", border=False):
        typed = st.text_input(label(answers.unit), key="guess", max_chars=12)
        if st.form_submit_button(label(msg("Check my guess")), type="primary", width="stretch"):
            try:
                _answer(seat, typed)
                st.rerun()
            except InputError as error:
                draw.note(error.message, "caution")


def _answer(seat: Seat, typed: str) -> None:
    seat.room.record(seat.step, ALONE, typed)
    seat.room.reveal(seat.step)
