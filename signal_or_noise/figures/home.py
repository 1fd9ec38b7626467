"""Home's three pictures, from simulated data. They are plain SVG, so Home opens without loading Plotly."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from signal_or_noise.figures.style import BLUE, GREY, ORANGE, RED

WIDTH, HEIGHT = 320, 120


def unusual_month() -> str:
    """A seasonal series inside its expected band, but for the last point."""
    x = np.linspace(0.03, 0.97, 30)
    expected = 0.4 + 0.3 * x + 0.1 * np.sin(15 * x)
    actual = expected + np.random.default_rng(3).normal(0, 0.05, x.size)
    actual[-1] -= 0.5
    band = _points(np.r_[x, x[::-1]], np.r_[expected + 0.13, (expected - 0.13)[::-1]])
    return _picture([_area(band, BLUE), _line(_points(x, actual), BLUE), _dot(x[-1], actual[-1], RED, 5)])


def two_groups() -> str:
    """Where the rates of a control and a variant may lie."""
    x = np.linspace(0, 1, 80)
    shapes = []
    for centre, colour in ((0.36, GREY), (0.64, ORANGE)):
        curve = _points(x, 0.05 + 0.85 * np.exp(-0.5 * ((x - centre) / 0.1) ** 2))
        shapes += [_area(curve, colour), _line(curve, colour)]
    return _picture(shapes)


def twenty_intervals() -> str:
    """A class's 95% confidence intervals around the true mean. One that misses it is red."""
    error = 0.11
    shapes = [_line(_points([0, 1], [0.5, 0.5]), GREY)]
    for x, mean in zip(
        np.linspace(0.03, 0.97, 20), np.random.default_rng(0).normal(0.5, error, 20), strict=True
    ):
        low, high = mean - 1.96 * error, mean + 1.96 * error
        colour = BLUE if low <= 0.5 <= high else RED
        shapes += [_line(_points([x, x], [low, high]), colour), _dot(x, mean, colour, 3)]
    return _picture(shapes)


def _points(x: ArrayLike, y: ArrayLike) -> str:
    """Both run from 0 to 1, and y runs upwards."""
    return " ".join(f"{WIDTH * a:.1f},{HEIGHT * (1 - b):.1f}" for a, b in np.column_stack([x, y]))


def _line(points: str, colour: str) -> str:
    return f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'


def _area(points: str, colour: str) -> str:
    return f'<polygon points="{points}" fill="{colour}" opacity="0.18"/>'


def _dot(x: float, y: float, colour: str, radius: int) -> str:
    return f'<circle cx="{WIDTH * x:.1f}" cy="{HEIGHT * (1 - y):.1f}" r="{radius}" fill="{colour}"/>'


def _picture(shapes: Iterable[str]) -> str:
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}">{"".join(shapes)}</svg>'
