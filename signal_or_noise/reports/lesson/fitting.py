"""Bias and variance: the lesson's three degrees, the two mistakes that hide the U, and the U itself."""

from functools import partial
from typing import Any

import pandas as pd

from signal_or_noise.datasets import call
from signal_or_noise.figures import lesson as charts
from signal_or_noise.figures import overfitting as figures
from signal_or_noise.reports.blocks import Chart, Column, Grid, KeyFigure, Report, Verdict
from signal_or_noise.reports.overfitting import degrees, ideas
from signal_or_noise.reports.overfitting.wording import FITTING, SIMULATED, error
from signal_or_noise.reports.snippets import snippet
from stats_core import overfitting
from stats_core.messages import msg
from stats_core.overfitting import LESSON_DEGREES, DegreeCurve, Scene

MISTAKES = {
    "none": msg("None"),
    "sorted": msg("Folds not shuffled"),
    "ridge": msg("Ridge penalty of 1"),
    "both": msg("Both"),
}


def three_degrees(mistake: str = "none") -> Report:
    curves = {code: overfitting.lesson_curve(**_options(code)) for code in MISTAKES}
    curve = curves[mistake]
    scores = pd.DataFrame({code: each.cv_mse[list(LESSON_DEGREES)] for code, each in curves.items()}).T
    winner = scores.loc[mistake].idxmin()
    detail = {
        "none": msg("With 100 points, degree 15 overfits only a little. With 20 it would be wild."),
        "sorted": msg("Each fold is one stretch of x, so the folds at the ends make the model extrapolate."),
        "ridge": msg(
            "The penalty flattens every curve, so none can overfit and the error no longer rises with the "
            "degree."
        ),
        "both": msg("Unshuffled folds make the model extrapolate, and the penalty flattens every curve."),
    }[mistake]
    if mistake == "none":
        answer = msg(
            "Of the three, degree {best} predicts best: 1 is too simple, and 15 follows the noise.",
            best=winner,
        )
    elif winner == scores.loc["none"].idxmin():
        answer = msg("A common mistake: degree {best} still wins, but these errors mislead.", best=winner)
    else:
        answer = msg("A common mistake: these errors mislead, and degree {best} seems best.", best=winner)
    table = scores.map(error).rename(columns=str).assign(mistake=pd.Series(MISTAKES))
    columns = {"mistake": Column(msg("Mistake"))}
    columns |= {str(degree): Column(msg("Degree {degree}", degree=degree)) for degree in LESSON_DEGREES}
    return Report(
        title=msg("Three degrees side by side"),
        verdict=Verdict(answer, "neutral" if mistake == "none" else "caution", detail),
        figures=[
            KeyFigure(
                msg("Degree {degree}", degree=degree),
                error(curve.cv_mse[degree]),
                msg("CV error"),
            )
            for degree in LESSON_DEGREES
        ],
        blocks=[
            Chart(
                msg("Three fits to the same 100 points, to be scored by cross-validation (CV)"),
                partial(figures.side_by_side, curve),
                msg("The dashed line is the true function."),
            ),
            Grid(msg("Cross-validation error under two common mistakes"), table, columns),
        ],
        method=[SIMULATED, FITTING, degrees.VALIDATING],
        settings=[(msg("Mistake"), MISTAKES[mistake])],
        result=curve,
        snippet=snippet(result=call("overfitting.lesson_curve", **_options(mistake))),
    )


def one_fit(degree: int, points: int, noise: float, sample: int) -> Report:
    return degrees.simulated(Scene(points, round(noise, 6)), sample, degree)


def many_fits(degree: int, points: int, noise: float) -> Report:
    return ideas.bias_and_variance(Scene(points, round(noise, 6)), 8, degree, 100)


def training_error(report: Report) -> Chart:
    assert isinstance(report.result, DegreeCurve)
    draw = partial(charts.curves, report.result.train_mse.to_frame(), msg("Degree"), msg("Squared error"))
    return Chart(msg("The error on the points that were fitted"), draw)


def _options(mistake: str) -> dict[str, Any]:
    return {"shuffle": mistake not in ("sorted", "both"), "ridge": float(mistake in ("ridge", "both"))}
