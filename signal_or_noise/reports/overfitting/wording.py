"""What several of the overfitting reports say alike."""

import math

import pandas as pd

from signal_or_noise.datasets import call
from signal_or_noise.reports.blocks import Folded, Grid
from signal_or_noise.reports.snippets import snippet
from stats_core.messages import Message, Number, msg
from stats_core.overfitting import Scene

TRUTHS = {
    "sine": msg("Sine wave"),
    "line": msg("Straight line"),
    "bump": msg("Bump"),
    "step": msg("Step function"),
    "flat": msg("Flat (noise only)"),
}
SIMULATED = msg(
    "The data is simulated: x lies between 0 and 1, and y is the true function plus normal noise."
)
FITTING = msg(
    "Errors are mean squared errors. Polynomials are fitted by least squares in the Legendre basis, which "
    "stays accurate at high degrees. A ridge penalty applies to the coefficients of the plain powers of x."
)
EXACT = msg(
    "A fit is a linear function of y, so its expected errors are computed exactly, with "
    "no simulation. Errors on new data are averaged over 1,001 evenly spaced values of x."
)


def error(value: float, scale: float = 1.0) -> Number | Message:
    """An error to three digits. What is mere rounding beside `scale` reads as zero."""
    if math.isinf(value):
        return msg("too few points")
    return Number(0.0 if value < 1e-12 * scale else value, ",.0f" if value >= 1000 else ".3g")


def by_degree(table: pd.DataFrame, *headings: Message) -> Folded:
    title = msg("Errors by degree")
    return Folded(title, [Grid.of(title, [msg("Degree"), *headings], table.itertuples(name=None))])


def scene_snippet(function: str, scene: Scene, *arguments: object, **options: object) -> str:
    written = call("overfitting.Scene", **vars(scene))
    return snippet(result=call(f"overfitting.{function}", written, *arguments, **options))


def scene_settings(scene: Scene, seed: int) -> list[tuple[Message, object]]:
    return [
        (msg("Data points"), scene.points),
        (msg("Noise"), scene.noise),
        (msg("True function"), TRUTHS[scene.truth]),
        (msg("Ridge penalty"), scene.ridge),
        (msg("Random seed"), seed),
    ]
