"""Estimates with their intervals, one on each row."""

from collections.abc import Sequence
from dataclasses import dataclass

from signal_or_noise.figures.axes import span
from signal_or_noise.figures.figure import Figure
from signal_or_noise.figures.style import BLUE, GREY, Style, faded
from signal_or_noise.figures.traces import dots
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
    band = [] if reference is None else [reference - margin, reference + margin]
    low, high = span([end for row in rows for end in vars(row.estimate).values()], band, pad=0.08)
    beyond = (high - low) / 10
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
            "array": [min(each.high, high + beyond) - each.value for each in drawn.values()],
            "arrayminus": [each.value - max(each.low, low - beyond) for each in drawn.values()],
        }
        points = dots(style, [each.value for each in drawn.values()], list(drawn), colour, size=11)
        error = {**bars, "color": colour, "thickness": style.size(2.5), "width": 0}
        hover = [style.say(_reading(each, tickformat)) for each in drawn.values()]
        figure.data.append(points | {"error_x": error, "hovertext": hover, "hoverinfo": "text"})
    if reference is not None:
        figure.add_rule(style.line(GREY, 1.5), x=reference)
        if margin:
            figure.add_stripe(band[0], band[1], faded(GREY, 0.15))
    return figure


def _reading(estimate: Estimate, tickformat: str) -> Message:
    value, low, high = (Number(end, ".1%" if "%" in tickformat else "") for end in vars(estimate).values())
    return msg("{value} ({interval})", value=value, interval=msg("{low} to {high}", low=low, high=high))
