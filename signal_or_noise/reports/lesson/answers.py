"""The true answer to a question, and the class's guesses beside it."""

from collections.abc import Sequence
from functools import partial
from statistics import median

from signal_or_noise.figures import lesson as figures
from signal_or_noise.reports.blocks import Chart
from stats_core.messages import Message, Number, msg


def true_answer(answers: object, truth: str | float) -> Message:
    said = answers[truth] if isinstance(answers, dict) else _number(float(truth))
    return msg("Answer: {answer}", answer=said)


def guessed(guesses: Sequence[int], truth: float, unit: Message, *, own: bool) -> Chart:
    middle = _number(median(guesses))
    title = (
        msg("Your guess: {guess}", guess=middle)
        if own
        else msg("The class’s median guess: {guess}", guess=middle)
    )
    return Chart(title, partial(figures.guesses, guesses, truth, unit))


def _number(value: float) -> Number:
    return Number(value, ",.0f" if value == round(value) else ",.1f")
