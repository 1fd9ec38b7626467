"""Charts of response times."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from signal_or_noise.figures.axes import log_axis
from signal_or_noise.figures.figure import Figure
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
    edges, top = bins.edges, float(bins.counts.max()) * 1.05
    across = log_axis(style, axis, edges[0], edges[-1]) if bins.log else style.axis(axis)
    up = style.axis(msg("Requests"), range=[0, top])
    figure = style.figure(None, None, height=HEIGHT, xaxis=across | {"showgrid": False}, yaxis=up)
    spans = zip(edges[:-1], edges[1:], bins.counts, strict=True)
    figure.add(
        "bar",
        x=edges[:-1],
        y=bins.counts,
        offset=0,
        width=(np.diff(edges) * 0.94).tolist(),
        marker={"color": faded(BLUE, 0.6), "line": {"width": 0}},
        hovertext=[style.say(msg("{low} to {high}: {n}", low=low, high=high, n=n)) for low, high, n in spans],
        hoverinfo="text",
        showlegend=False,
    )
    marks = (
        (msg("Median"), summary.median, GREEN, "solid"),
        (msg("Mean"), summary.mean, RED, "dash"),
        (msg("p{p}", p=95), summary.percentiles[95].value, ORANGE, "dot"),
        (msg("p{p}", p=99), summary.percentiles[99].value, VIOLET, "dashdot"),
    )
    for name, value, colour, dash in marks:
        if edges[0] <= value <= edges[-1]:
            figure.data.append(line(style, [value, value], [0, top], colour, name, dash=dash))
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
        yaxis=log_axis(style, axis, bottom, top) if log else style.axis(axis, range=[0, top]),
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
        figure.add_stripe(0, left_out, faded(GREY, 0.22))
        text = style.say(msg("Left out"))
        corner = {"x": 0, "y": 1, "yref": "paper", "xanchor": "left", "yanchor": "top"}
        figure.layout["annotations"] = [{"text": text, "showarrow": False, **corner}]
    return figure


def traffic_plot(windows: pd.DataFrame, across: Message, style: Style) -> Figure:
    bars: dict[str, Any] = {"barmode": "stack", "bargap": 0.08, "hovermode": "x unified"}
    figure = style.figure(across, msg("Requests"), height=HEIGHT - 80, **bars)
    for name, counts, colour in (
        (msg("Failures"), windows["failed"], RED),
        (msg("Successes"), windows["requests"] - windows["failed"], faded(BLUE, 0.6)),
    ):
        figure.add("bar", x=windows["time"], y=counts, name=style.say(name), marker={"color": colour})
    return figure
