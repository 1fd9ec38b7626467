"""The lines, dots and bands that charts are made of. One with a `name` is in the legend.

They show nothing under the pointer unless joined with `HOVER`, or with hover settings of their own.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from signal_or_noise.figures.figure import Trace
from signal_or_noise.figures.style import Style, faded

# Plotly's own "(30, 0,7)" cannot be read with a decimal comma.
HOVER = {"hoverinfo": "x+y", "hovertemplate": "%{x}: %{y}<extra></extra>"}


def line(style: Style, x: Any, y: Any, colour: str, name: object = None, **look: Any) -> Trace:
    """`look` is its `width` and `dash`."""
    return _trace(style, x, y, name) | {"mode": "lines", "line": style.line(colour, **look)}


def dots(
    style: Style, x: Any, y: Any, colour: str, name: object = None, size: float = 7, **look: Any
) -> Trace:
    marker = {"color": colour, "size": style.size(size), **look}
    return _trace(style, x, y, name) | {"mode": "markers", "marker": marker}


def band(
    style: Style, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str, name: object = None
) -> Trace:
    """The shaded area between two curves, such as an interval. Its bounds must be finite."""
    across, up = (np.concatenate([there, np.asarray(back)[::-1]]) for there, back in ((x, x), (low, high)))
    return _trace(style, across, up, name) | {"mode": "none", "fill": "toself", "fillcolor": faded(colour)}


def _trace(style: Style, x: Any, y: Any, name: object) -> Trace:
    named = {"showlegend": False} if name is None else {"name": style.say(name), "showlegend": True}
    return {"type": "scatter", "x": x, "y": y, "hoverinfo": "skip", **named}
