"""The lesson's own charts: the evidence that goes with a question, and what a class answered."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from signal_or_noise.figures.axes import log_axis, span
from signal_or_noise.figures.dragging import Moving, Panel, Slider, cursor, draggable, panelled
from signal_or_noise.figures.figure import Figure, Trace
from signal_or_noise.figures.style import BLUE, GREEN, GREY, ORANGE, RED, Style, faded
from signal_or_noise.figures.traces import dots, line
from stats_core import Estimate
from stats_core.messages import Message, msg

GUESS_BINS = 24


def latencies(values: pd.Series, marks: Mapping[Message, tuple[float, str]], style: Style) -> Figure:
    return panelled(style, _histogram(values, {name: ([x, x], c) for name, (x, c) in marks.items()}, style))


def outlier_pull(values: pd.Series, pull: pd.DataFrame, slider: Slider, style: Style) -> Figure:
    marks = {
        name: (Moving([[x, x] for x in pull[column]]), colour)
        for name, column, colour in ((msg("Median"), "median", GREEN), (msg("Mean"), "mean", RED))
    }
    return draggable(style, slider, _histogram(values, marks, style))


def against_first(frame: pd.DataFrame, titles: Mapping[str, Message], style: Style) -> Figure:
    """Each column plotted against the first."""
    first, *others = frame.columns
    up = style.axis(titles[first], range=span(frame[first]))
    panels = [
        Panel(
            style.axis(titles[name]), up, [dots(style, frame[name], frame[first], faded(BLUE, 0.7), size=5)]
        )
        for name in others
    ]
    return panelled(style, *panels, across=True)


def dot_rows(rows: Mapping[Any, ArrayLike], across: Message, style: Style) -> Figure:
    """A row of dots for each label."""
    traces = [
        dots(style, values, at + _jitter(np.size(values)), faded(BLUE, 0.75), size=8)
        for at, values in enumerate(rows.values())
    ]
    names = [style.say(name) for name in rows]
    up = style.axis(None, range=[len(rows) - 0.5, -0.5], tickvals=list(range(len(rows))), ticktext=names)
    return panelled(style, Panel(style.axis(across), up, traces))


def bars(heights: Mapping[Any, float], across: object, up: Message, style: Style) -> Figure:
    """Shares, each written on its bar."""
    figure = style.figure(
        None, None, xaxis=style.axis(across, type="category"), yaxis=style.axis(up, tickformat=".0%")
    )
    figure.add(
        "bar",
        x=[style.say(name) for name in heights],
        y=list(heights.values()),
        text=[style.say(share, ".1%") for share in heights.values()],
        marker={"color": faded(BLUE, 0.6)},
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    return figure


def curves(
    lines: pd.DataFrame, across: Message, up: Message, style: Style, *, limit: float | None = None
) -> Figure:
    """A line for each column, and dashed ones at plus and minus `limit`."""
    traces = [line(style, lines.index, lines[name], faded(BLUE, 0.8), width=2) for name in lines]
    if limit:
        ends = lines.index[[0, -1]]
        traces.append(line(style, ends, [limit] * 2, ORANGE, msg("Significant (p < 0.05)"), dash="dash"))
        traces.append(line(style, ends, [-limit] * 2, ORANGE, dash="dash"))
    return panelled(style, Panel(style.axis(across), style.axis(up, rangemode="tozero"), traces))


def narrowing(gaps: pd.Series, estimates: Mapping[int, Estimate], slider: Slider, style: Style) -> Figure:
    """The differences on the first few test sets, and the confidence interval of their mean."""
    height = _jitter(len(gaps))
    ends = [[each.low, each.high] for each in estimates.values()]
    traces = [
        line(style, [0, 0], [-0.5, 1.1], GREY, width=1.5),
        dots(
            style,
            Moving([gaps[:n] for n in estimates]),
            Moving([height[:n] for n in estimates]),
            faded(BLUE, 0.6),
            size=8,
        ),
        line(style, Moving(ends), [0.75] * 2, ORANGE, msg("95% confidence interval"), width=5),
        cursor(style, [each.value for each in estimates.values()], [0.75] * len(ends), ORANGE),
    ]
    across = style.axis(msg("B − A (percentage points)"), range=span(gaps, ends))
    up = style.axis(
        None,
        range=[-0.5, 1.1],
        tickvals=[0, 0.75],
        ticktext=[style.say(msg("Test sets")), style.say(msg("Mean"))],
    )
    return draggable(style, slider, Panel(across, up, traces))


def power(chances: pd.Series, target: float, slider: Slider, style: Style) -> Figure:
    users = chances.index
    traces = [
        line(style, [0, users[-1]], [target] * 2, GREY, msg("The usual target"), width=1.5, dash="dash"),
        line(style, users, chances, BLUE, width=3),
        cursor(style, users, chances, ORANGE),
    ]
    across = style.axis(msg("Users per group"), range=[0, users[-1] * 1.02], tickformat=",d")
    up = style.axis(msg("Power"), range=[0, 1.03], tickformat=".0%")
    return draggable(style, slider, Panel(across, up, traces))


def stacked_intervals(
    estimates: Sequence[Estimate], truth: float | None, names: Sequence[Message], up: Message, style: Style
) -> Figure:
    """One upright interval for each student. `names` are for the truth, the hits and the misses."""
    count, traces = len(estimates), []
    if truth is not None:
        traces.append(line(style, [0, max(count, 8) + 1], [truth] * 2, GREEN, names[0], dash="dash"))
    thin = min(1, 45 / max(count, 1)) ** 0.7
    for missing, name, colour, symbol in ((False, names[1], BLUE, "circle"), (True, names[2], RED, "x")):
        drawn = [
            (at, each.value, each.low, each.high)
            for at, each in enumerate(estimates, 1)
            if missing == (truth is not None and truth not in each)
        ]
        x, value, low, high = np.reshape(drawn, (-1, 4)).T
        ends = np.column_stack([low, high, low * np.nan])
        traces.append(line(style, np.repeat(x, 3), ends, colour, width=(3 if missing else 2) * thin))
        traces.append(dots(style, x, value, colour, None if truth is None else name, 7 * thin, symbol=symbol))
    across = style.axis(msg("Students"), range=[0, max(count, 8) + 1], showticklabels=False, showgrid=False)
    return panelled(style, Panel(across, style.axis(up, showticklabels=bool(count)), traces))


def guesses(values: Sequence[float], truth: float, unit: Message, style: Style) -> Figure:
    """The class's numbers, piled up around the true one. Guesses of very different sizes get a log axis."""
    every = np.array([*values, truth], float)
    log = every.min() > 0 and every.max() > 30 * every.min()
    places = np.log10(every) if log else every
    low, high = span(places, pad=0.15)
    piles: Counter[int] = Counter()
    heights = []
    for slot in np.rint((places[:-1] - low) / (high - low) * GUESS_BINS).astype(int):
        piles[slot] += 1
        heights.append(piles[slot])
    top = max([5, *heights]) + 1
    across = (
        log_axis(style, unit, 10**low, 10**high)
        if log
        else style.axis(unit, range=[low, high], nticks=5, tickformat=",~f")
    )
    figure = style.figure(
        None,
        None,
        height=170,
        margin={"l": 16, "r": 16, "t": 4, "b": 10},
        xaxis=across | {"tickangle": 0},
        yaxis=style.axis(None, range=[0, top], visible=False),
    )
    figure.data += [
        line(style, [truth] * 2, [0, top], GREEN, width=4),
        dots(style, values, heights, faded(BLUE, 0.8), size=14 if len(values) < 40 else 8),
    ]
    return figure


def _histogram(values: pd.Series, marks: Mapping[Message, tuple[object, str]], style: Style) -> Panel:
    counts, edges = np.histogram(values, np.arange(0, values.max() + 2, 2))
    top = float(counts.max()) * 1.05
    columns: Trace = {"type": "bar", "x": edges[:-1] + 1, "y": counts, "marker": {"color": faded(BLUE, 0.55)}}
    traces = [columns | {"showlegend": False, "hoverinfo": "skip"}]
    for (name, (x, colour)), dash in zip(marks.items(), ("solid", "dash", "dot"), strict=False):
        traces.append(line(style, x, [0, top], colour, name, dash=dash))
    across = style.axis(msg("Latency (ms)"), range=[0, edges[-1]], showgrid=False)
    return Panel(across, style.axis(msg("Requests"), range=[0, top]), traces)


def _jitter(count: int) -> np.ndarray:
    return np.asarray((np.arange(count) * 0.618 + 0.5) % 1 * 0.6 - 0.3, float)
