"""The views on the visitor's own table."""

from signal_or_noise.datasets import Dataset
from signal_or_noise.reports.blocks import Report
from signal_or_noise.reports.overfitting import degrees, log
from signal_or_noise.web import controls, uploads
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from stats_core import InputError, overfitting
from stats_core.columns import numeric_columns
from stats_core.messages import msg
from stats_core.overfitting import LogColumns


def curve(page: Page) -> Report:
    with page.controls:
        data = uploads.pick(degrees.EXAMPLES)
        usable, x, y = compute(_curve_columns, data)
        x = controls.choice("x", msg("Predict from (x)"), usable, x, about=data)
        y = controls.choice("y", msg("Predict (y)"), usable, y, about=data)
    first = page.more.container()
    with page.more:
        highest = controls.number("highest", msg("Highest degree"), 15, 1, 30)
    report = compute(degrees.own_data, data, x, y, highest)
    assert isinstance(report.result, overfitting.DegreeCurve)
    usual, last = degrees.enough(report.result), len(report.result.cv_mse) - 1
    with first:
        start = controls.number("start", msg("Starting degree"), usual, 0, last, about=data)
    return report if start == usual else compute(degrees.own_data, data, x, y, highest, start)


def training_log(page: Page) -> Report:
    with page.controls:
        data = uploads.pick(log.EXAMPLES, name="log")
    numbers, found = compute(_log_columns, data)
    guess = found or LogColumns(())
    with page.reading(unsure=found is None):
        validation = controls.choices("validation", msg("Validation"), numbers, guess.validation, about=data)
        training = controls.choices("training", msg("Training"), numbers, guess.training, about=data)
        epoch = controls.optional_column("epoch", msg("Epoch"), numbers, guess.epoch, about=data)
        rising = any(map(overfitting.higher_is_better, validation))
        higher = controls.toggle("higher", msg("Higher is better"), rising, about=data)
    if not validation:
        raise InputError(msg("Choose the column with the validation score, such as “val_loss”."))
    columns = LogColumns(validation, training, epoch, higher, guess.phase)
    page.read_as(log.reading(columns))
    report = compute(log.training_log, data, columns)
    assert isinstance(report.result, overfitting.LogDiagnosis)
    if (runs := report.result.runs) > 1:
        with page.controls:
            run = controls.number("run", msg("Run"), runs, 1, runs, about=data)
        return report if run == runs else compute(log.training_log, data, columns, run)
    return report


def suited_view(data: Dataset) -> str:
    return "log" if overfitting.suits(data.frame) else "data"


def _curve_columns(data: Dataset) -> tuple[list[str], str, str]:
    return overfitting.curve_columns(data.frame)


def _log_columns(data: Dataset) -> tuple[list[str], LogColumns | None]:
    return numeric_columns(data.frame), overfitting.guess_log(data.frame)
