"""Estimates with their intervals, one on each row."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from signal_or_noise.figures.figure import Figure
from signal_or_noise.figures.style import BLUE, GREY, Style, faded
from stats_core import Estimate
from stats_core.messages import Message, Number, msg


@dataclass(frozen=True)
class Row:
    label: object
    estimate: Estimate
    colour: str = BLUE


def forest(
    rows: Sequence[Row],
    axis: object,
    style: Style,
    *,
    reference: float | None = 0,
    margin: float = 0,
    tickformat: str = "",
) -> Figure:
    """Draw the rows from the top down, around a reference line and a band of `margin` on each side of it."""
    ends = [end for row in rows for end in vars(row.estimate).values() if math.isfinite(end)]
    ends += [] if reference is None else [reference - margin, reference + margin]
    low, high = min(ends, default=0), max(ends, default=0)
    pad = (high - low) * 0.08 or abs(high) * 0.1 or 1
    low, high = low - pad, high + pad
    figure = style.figure(
        axis,
        None,
        height=max(220, 100 + int(style.size(26)) * len(rows)),
        showlegend=False,
        xaxis=style.axis(axis, range=[low, high], tickformat=tickformat, labelalias={"+0%": "0%"}),
        yaxis=style.axis(
            None,
            range=[len(rows) - 0.4, -0.6],
            tickvals=list(range(len(rows))),
            ticktext=style.ticks((row.label for row in rows), 48),
            ticklabelstandoff=6,
        ),
    )
    for colour in dict.fromkeys(row.colour for row in rows):
        drawn = {at: row.estimate for at, row in enumerate(rows) if row.colour == colour}
        # A bound that the data cannot give runs off the edge of the chart.
        bars = {
            "array": [min(each.high, high + pad) - each.value for each in drawn.values()],
            "arrayminus": [each.value - max(each.low, low - pad) for each in drawn.values()],
        }
        figure.add(
            "scatter",
            x=[each.value for each in drawn.values()],
            y=list(drawn),
            mode="markers",
            marker={"color": colour, "size": style.size(11)},
            error_x={**bars, "color": colour, "thickness": style.size(2.5), "width": 0},
            hovertext=[style.say(_reading(each, tickformat)) for each in drawn.values()],
            hoverinfo="text",
        )
    if reference is not None:
        figure.add_rule(style.line(GREY, 1.5), x=reference)
        if margin:
            band = {"x0": reference - margin, "x1": reference + margin, "fillcolor": faded(GREY, 0.15)}
            figure.add_shape("rect", line={"width": 0}, yref="paper", y0=0, y1=1, layer="below", **band)
    return figure


def _reading(estimate: Estimate, tickformat: str) -> Message:
    value, low, high = (Number(end, ".1%" if "%" in tickformat else "") for end in vars(estimate).values())
    return msg("{value} ({interval})", value=value, interval=msg("{low} to {high}", low=low, high=high))
