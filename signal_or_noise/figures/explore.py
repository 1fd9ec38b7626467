"""The charts of the Explore page."""

from datetime import date
from typing import Any

import pandas as pd

from signal_or_noise.figures.figure import Figure
from signal_or_noise.figures.style import BLUE, GREY, ORANGE, PALETTE, RED, Style, faded
from signal_or_noise.figures.traces import HOVER, band, dots, line
from stats_core import explore
from stats_core.messages import msg

SMALL = 190
_MOST_PERIODS = 400


def small(figure: Figure, height: int = SMALL) -> Figure:
    """The same chart as part of a card."""
    figure.layout |= {"height": height, "showlegend": False, "margin": {"l": 5, "r": 5, "t": 5, "b": 5}}
    return figure


def answer_shares(answers: pd.DataFrame, top: int, style: Style) -> Figure:
    """Each group's answers as one bar. On a scale the `top` ones are blue and the lowest orange."""
    width = answers.shape[1]
    low = min(top, width - top)
    colours = [
        *(faded(ORANGE, 1 - 0.6 * at / low) for at in range(low)),
        *(faded(GREY, 0.55 - 0.3 * at / width) for at in range(width - top - low)),
        *(faded(BLUE, 0.4 + 0.6 * (at + 1) / top) for at in range(top)),
    ]
    if not top:
        colours = [faded(PALETTE[at % len(PALETTE)], 1 / (1 + at // len(PALETTE))) for at in range(width)]
    rows = list(range(len(answers)))
    figure = style.figure(
        None,
        None,
        height=150 + 34 * len(answers),
        barmode="stack",
        xaxis=style.axis(msg("Share of answers"), tickformat=".0%", range=[0, 1]),
        yaxis=style.axis(
            None,
            tickvals=rows,
            ticktext=style.ticks(answers.index.tolist()),
            autorange="reversed",
            ticklabelstandoff=6,
        ),
    )
    figure.layout["legend"]["traceorder"] = "normal"
    for label, shares, colour in zip(answers.columns.tolist(), answers.to_numpy().T, colours, strict=True):
        hover = [f"{style.say(label)}: {style.say(share, '.0%')}" for share in shares]
        bar = {"orientation": "h", "marker": {"color": colour}, "hovertext": hover, "hoverinfo": "text"}
        figure.add("bar", x=shares, y=rows, name=style.say(label), **bar)
    return figure


def series_chart(
    found: explore.Trend, axis: object, percent: bool, style: Style, *, course: bool = False
) -> Figure:
    """The series with its expected range, or with `course`, its whole length with its trend and any step."""
    periods = found.periods if course else found.periods.iloc[-_MOST_PERIODS:]
    x = [_tick(start) for start in periods.index]
    figure = style.figure(found.time, axis, yaxis=style.axis(axis, tickformat=".0%" if percent else ""))
    if not found.too_short and not course:
        known = periods.dropna(subset="low")
        days: Any = [_tick(start) for start in known.index]
        # After a gap the range can be vast, and would flatten the series.
        seen = [*periods["value"], found.latest.expected.low, found.latest.expected.high]
        reach = (max(seen) - min(seen)) / 2
        low, high = (known[end].clip(min(seen) - reach, max(seen) + reach) for end in ("low", "high"))
        figure.data.append(band(style, days, low, high, GREY, msg("Expected range")))
    actual = line(style, x, periods["value"], BLUE, msg("Actual"), width=2 if len(x) <= 200 else 1)
    figure.data.append(actual | HOVER | {"mode": "lines+markers" if len(x) <= 60 else "lines"})
    if course and not found.too_short:
        figure.data.append(line(style, x, periods["level"], ORANGE, msg("Trend"), width=2.5))
    if course and found.since is not None:
        figure.add_rule(style.line(GREY, 1.5, "dot"), x=_tick(found.since))
    marks = []
    if found.latest.unusual and not course:
        marks.append((msg("Unusual"), found.latest.period, found.latest.actual, RED, "diamond"))
    if found.unfinished and not course:
        marks.append((msg("Not finished"), *found.unfinished, GREY, "circle-open"))
    for name, start, value, colour, symbol in marks:
        figure.data.append(dots(style, [_tick(start)], [value], colour, name, 12, symbol=symbol) | HOVER)
    return figure


def profile_chart(profile: pd.DataFrame, x: object, y: object, style: Style) -> Figure:
    """The mean of one number along another."""
    figure = style.figure(x, y, showlegend=False)
    points = profile["x"].to_numpy(), profile["y"].to_numpy()
    figure.data += [
        line(style, *points, faded(BLUE, 0.5), width=2),
        dots(style, *points, BLUE, size=8) | HOVER,
    ]
    return figure


def _tick(start: object) -> object:
    return str(start) if isinstance(start, date) else start
