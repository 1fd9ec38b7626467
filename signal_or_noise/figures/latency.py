"""Charts of response times."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from signal_or_noise.figures.figure import Figure, Trace
from signal_or_noise.figures.style import BLUE, GREEN, GREY, ORANGE, PINK, RED, VIOLET, Style, faded
from signal_or_noise.figures.traces import band, dots, line
from stats_core.latency import Histogram, Summary
from stats_core.messages import Message, Number, labelled, msg

HEIGHT = 330
WINDOW_COLOURS = {"p50": BLUE, "p95": ORANGE, "p99": PINK}


class Curve(NamedTuple):
    """`points` has `p` and `value`, and for a band also `low` and `high`."""

    label: object
    points: pd.DataFrame
    colour: str = BLUE


def histogram(bins: Histogram, summary: Summary, axis: Message, style: Style) -> Figure:
    """Bars of equal width on either scale, so a log scale is drawn as logarithms with its own ticks."""
    ticks = _log_ticks(bins.edges[0], bins.edges[-1], style) if bins.log else {}
    if ticks:
        ticks["tickvals"] = np.log10(ticks["tickvals"])
    top = float(bins.counts.max()) * 1.05
    figure = style.figure(
        axis,
        msg("Requests"),
        height=HEIGHT,
        xaxis=style.axis(axis, showgrid=False, **ticks),
        yaxis=style.axis(msg("Requests"), range=[0, top]),
    )
    figure.data.append(_bars(bins, style))
    marks = (
        (msg("Median"), summary.median, GREEN, "solid"),
        (msg("Mean"), summary.mean, RED, "dash"),
        (msg("p{p}", p=95), summary.percentiles[95].value, ORANGE, "dot"),
        (msg("p{p}", p=99), summary.percentiles[99].value, VIOLET, "dashdot"),
    )
    for name, value, colour, dash in marks:
        if bins.edges[0] <= value <= bins.edges[-1]:
            x = math.log10(value) if bins.log else value
            figure.data.append(line(style, [x, x], [0, top], colour, name, dash=dash))
    return figure


def tail_plot(
    curves: Sequence[Curve],
    axis: Message,
    style: Style,
    *,
    log: bool = False,
    target: tuple[float, float] | None = None,
) -> Figure:
    """Durations against 1/(1 − p), which gives each further nine the same room. `target` is (p, limit)."""
    drawn = [curve._replace(points=curve.points[curve.points["p"] < 100]) for curve in curves]
    values = np.concatenate([curve.points["value"] for curve in drawn] + [[target[1]] if target else []])
    values = values[np.isfinite(values)]
    log = log and bool((values > 0).any())
    top = float(values.max(initial=0)) * (1.3 if log else 1.08) or 1
    bottom = float(values[values > 0].min()) / 1.3 if log else 0
    nines = [50, 90, 99, 99.9, 99.99, 99.999, 99.9999]
    figure = style.figure(
        None,
        axis,
        height=HEIGHT,
        showlegend=len(curves) > 1 or target is not None,
        xaxis=style.axis(
            msg("Share of requests that are at least this fast"),
            type="log",
            tickvals=[100 / (100 - p) for p in nines],
            ticktext=[style.say(msg("{value}%", value=Number(p, "g"))) for p in nines],
        ),
        yaxis=style.axis(axis, type="log", range=np.log10([bottom, top]), **_log_ticks(bottom, top, style))
        if log
        else style.axis(axis, range=[0, top]),
    )
    for at, (label, points, colour) in enumerate(drawn):
        one_in = (100 / (100 - points["p"])).to_numpy()
        if "low" in points:
            # A bound that the data cannot give fills the chart to its edge.
            low, high = (points[end].clip(bottom, top) for end in ("low", "high"))
            figure.data.append(band(style, one_in, low, high, colour))
        pairs = zip(points["p"], points["value"], strict=True)
        hover = [style.say(labelled(msg("p{p}", p=Number(p, ".5g")), value)) for p, value in pairs]
        curve = line(style, one_in, points["value"], colour, label, dash="dash" if at else "solid")
        mode = "lines" if len(points) > 12 else "lines+markers"
        figure.data.append(curve | {"mode": mode, "hovertext": hover, "hoverinfo": "text"})
    if target:
        mark = dots(style, [100 / (100 - target[0])], [target[1]], RED, msg("Target"), 13, symbol="diamond")
        figure.data.append(mark | {"hoverinfo": "y+name"})
    return figure


def windows_plot(
    windows: pd.DataFrame,
    across: Message,
    axis: Message,
    style: Style,
    *,
    log: bool = False,
    left_out: float = 0,
) -> Figure:
    """A line for each percentile along the windows' `time`. The stretch up to `left_out` is shaded."""
    scale = {"type": "log"} if log else {"rangemode": "tozero"}
    figure = style.figure(across, axis, height=HEIGHT, hovermode="x unified", yaxis=style.axis(axis, **scale))
    for name, values in windows.filter(list(WINDOW_COLOURS)).items():
        curve = line(style, windows["time"], values.to_numpy(float), WINDOW_COLOURS[str(name)], name, width=2)
        mode = "lines" if len(values) > 20 and values.notna().all() else "lines+markers"
        figure.data.append(curve | {"mode": mode, "hoverinfo": "all", "yhoverformat": ",.4~r"})
    if left_out:
        shade = {"fillcolor": faded(GREY, 0.22), "line": {"width": 0}, "layer": "below"}
        figure.add_shape("rect", x0=0, x1=left_out, yref="paper", y0=0, y1=1, **shade)
        text = style.say(msg("Left out"))
        corner = {"x": 0, "y": 1, "yref": "paper", "xanchor": "left", "yanchor": "top"}
        figure.layout["annotations"] = [{"text": text, "showarrow": False, **corner}]
    return figure


def traffic_plot(windows: pd.DataFrame, across: Message, style: Style) -> Figure:
    bars: dict[str, Any] = {"barmode": "stack", "bargap": 0.08, "hovermode": "x unified"}
    figure = style.figure(across, msg("Requests"), height=HEIGHT - 80, **bars)
    middles, succeeded = windows["time"], windows["requests"] - windows["failed"]
    figure.add("bar", x=middles, y=windows["failed"], name=style.say(msg("Failures")), marker={"color": RED})
    figure.add(
        "bar", x=middles, y=succeeded, name=style.say(msg("Successes")), marker={"color": faded(BLUE, 0.6)}
    )
    return figure


def _bars(bins: Histogram, style: Style) -> Trace:
    edges = np.log10(bins.edges) if bins.log else bins.edges
    spans = zip(bins.edges[:-1], bins.edges[1:], bins.counts, strict=True)
    return {
        "type": "bar",
        "x": edges[:-1] / 2 + edges[1:] / 2,
        "y": bins.counts,
        "width": float(edges[1] - edges[0]) * 0.94,
        "marker": {"color": faded(BLUE, 0.6), "line": {"width": 0}},
        "hovertext": [
            style.say(msg("{low} to {high}: {n}", low=low, high=high, n=n)) for low, high, n in spans
        ],
        "hoverinfo": "text",
        "showlegend": False,
    }


def _log_ticks(low: float, high: float, style: Style) -> dict[str, Any]:
    first, last = math.floor(math.log10(low)), min(math.ceil(math.log10(high)), 307)
    spread = math.log10(high) - math.log10(low)
    steps = (1,) if spread > 3.5 else (1, 2, 5) if spread > 0.8 else (1, 1.5, 2, 3, 4, 5, 6, 7, 8, 9)
    powers = range(first, last + 1, (last - first) // 8 + 1)
    ticks = [tick for power in powers for step in steps if low <= (tick := step * 10.0**power) <= high]
    ticks = ticks if len(ticks) > 1 else [low, high]
    return {"tickvals": ticks, "ticktext": [style.say(tick) for tick in ticks]}
