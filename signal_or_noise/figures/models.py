"""Charts for comparing models."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from signal_or_noise.figures.figure import Figure
from signal_or_noise.figures.forest import Row, forest
from signal_or_noise.figures.style import BLUE, GREY, ORANGE, PALETTE, Style, faded
from signal_or_noise.figures.traces import HOVER, dots, line
from stats_core.inference import Floats
from stats_core.messages import msg

ONLY_X = {"hoverinfo": "x", "hovertemplate": "%{x:,.4~r}<extra></extra>"}


def dotted_forest(
    rows: Sequence[Row], scores: Mapping[int, Floats], axis: object, style: Style, **options: Any
) -> Figure:
    """Intervals, with the values behind some of the rows scattered around them."""
    figure = forest(rows, axis, style, **options)
    low, high = figure.layout["xaxis"]["range"]
    for at, values in scores.items():
        jitter = (np.arange(len(values)) * 0.618 % 1 - 0.5) * 0.6
        figure.data.append(dots(style, values, at + jitter, faded(rows[at].colour, 0.5)) | ONLY_X)
        pad = np.ptp(values) * 0.04
        low, high = min(low, values.min() - pad), max(high, values.max() + pad)
    figure.layout["xaxis"]["range"] = [low, high]
    figure.layout["height"] = max(figure.layout["height"], 270)
    return figure


def critical_difference(
    labels: Sequence[object],
    ranks: Sequence[float],
    cliques: Sequence[tuple[int, int]],
    ruler: float,
    style: Style,
) -> Figure:
    """Each model hangs from its mean rank, and bars across the top join those that cannot be told apart."""
    top = -0.4 * len(cliques) - 1.4
    axis = msg("Mean rank (1 is best)")
    figure = style.figure(
        axis,
        None,
        height=max(270, 100 + int(style.size(26) * (len(labels) - top))),
        showlegend=False,
        xaxis=style.axis(axis, range=[0.9, max(len(labels), 1 + ruler) + 0.1]),
        yaxis=style.axis(
            None,
            range=[len(labels) - 0.5, top - 0.5],
            tickvals=[top, *range(len(labels))],
            ticktext=[style.say(each) for each in (msg("Critical difference"), *labels)],
            showgrid=False,
        ),
    )

    def lines(paths: Sequence[Sequence[tuple[float, float]]], colour: str, width: float) -> None:
        x, y = ([each for path in paths for each in (*(point[at] for point in path), None)] for at in (0, 1))
        figure.data.append(line(style, x, y, colour, width=width))

    lines([[(0, at), (rank, at), (rank, top + 0.6)] for at, rank in enumerate(ranks)], faded(GREY, 0.6), 1)
    lines([[(1, top), (1 + ruler, top)]], GREY, 3)
    levels = {-0.6 - 0.4 * at: ends for at, ends in enumerate(cliques)}
    lines([[(ranks[a] - 0.03, y), (ranks[b] + 0.03, y)] for y, (a, b) in levels.items()], ORANGE, 5)
    figure.data.append(dots(style, list(ranks), list(range(len(ranks))), BLUE, size=11) | ONLY_X)
    return figure


def roc_curves(curves: Sequence[tuple[object, pd.DataFrame]], style: Style) -> Figure:
    figure = _shares(msg("False positive rate"), msg("True positive rate (recall)"), style, height=420)
    figure.add_shape("line", x0=0, y0=0, x1=1, y1=1, line=style.line(GREY, 1, "dot"))
    dashes = ("solid", "dash", "dot", "dashdot") * 2
    for (label, curve), colour, dash in zip(curves, PALETTE, dashes, strict=False):
        figure.data.append(line(style, curve["false"], curve["true"], colour, label, dash=dash) | HOVER)
    return figure


def coverage(table: pd.DataFrame, promised: float, style: Style) -> Figure:
    figure = _shares(msg("The model’s true accuracy"), msg("Intervals that hold it"), style)
    figure.layout["yaxis"]["range"] = [0, 1.02]
    figure.data += [
        line(style, table.index, table["ours"], BLUE, msg("This app")) | HOVER,
        line(style, table.index, table["percentile"], ORANGE, msg("Percentile bootstrap"), dash="dash")
        | HOVER,
    ]
    figure.add_rule(style.line(GREY, 1, "dot"), y=promised)
    return figure


def _shares(x: object, y: object, style: Style, **layout: Any) -> Figure:
    across, up = (style.axis(title, tickformat=".0%") for title in (x, y))
    return style.figure(None, None, xaxis=across, yaxis=up, showlegend=True, **layout)
