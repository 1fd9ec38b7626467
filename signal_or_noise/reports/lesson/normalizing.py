"""Batch normalisation: the BatchNorm page's scenes with the lesson's settings, and their evidence."""

from functools import partial

from signal_or_noise.figures import lesson as figures
from signal_or_noise.figures.batchnorm import FEATURES_SHOWN
from signal_or_noise.reports.batchnorm import modes, one_batch
from signal_or_noise.reports.blocks import Chart, Report
from stats_core.batchnorm import Normalized, Outputs
from stats_core.messages import msg


def batch(step: str, gamma: float, beta: float) -> Report:
    return one_batch.one_batch(one_batch.EXAMPLES[0].dataset, 32, gamma, beta, step)


def forgotten(size: int) -> Report:
    return modes.forgotten(size, seed=1)


def inputs(report: Report) -> Chart:
    assert isinstance(report.result, Normalized)
    columns = report.result.steps[0].T[:FEATURES_SHOWN]
    rows = {f"x{n}": column for n, column in enumerate(columns, 1)}
    return Chart(
        msg("Five of the 64 features in a batch of 32"), partial(figures.dot_rows, rows, msg("Value"))
    )


def in_eval_mode(report: Report) -> Chart:
    assert isinstance(report.result, Outputs)
    rows = {msg("Eval"): report.result.eval[0].round(6), msg("Train: ?"): []}
    return Chart(msg("The same input in 60 batches"), partial(figures.dot_rows, rows, msg("Output")))
