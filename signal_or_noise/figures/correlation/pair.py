"""Charts of two columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from signal_or_noise.figures import traces
from signal_or_noise.figures.correlation.matrix import ticks
from signal_or_noise.figures.figure import Figure, Trace
from signal_or_noise.figures.style import BLUE, GREY, ORANGE, PALETTE, Style, faded
from stats_core.correlation import Cloud, Pair
from stats_core.messages import msg

_SYMBOLS = ("circle", "diamond", "square")
_PANEL_GAP = 0.04
_BLUES = [(0, faded(BLUE, 0.3)), (1, BLUE)]


def pair_chart(pair: Pair, style: Style) -> Figure:
    if pair.counts is not None:
        return _counts(pair.counts, pair, style)
    if pair.boxes is not None:
        return _boxes(pair.boxes, pair, style)
    figure = style.figure(pair.a, pair.b, height=380, showlegend=pair.by is not None)
    if pair.density is not None:
        counts = np.where(pair.density.counts > 0, pair.density.counts, np.nan)
        marks = [10**power for power in range(int(np.log10(np.nanmax(counts))) + 1)]
        figure.add(
            "heatmap",
            x=pair.density.x,
            y=pair.density.y,
            z=np.log10(counts),
            customdata=counts,
            colorscale=_BLUES,
            hoverongaps=False,
            hovertemplate="%{customdata:,}<extra></extra>",
            colorbar={
                "title": {"text": style.say(msg("Rows"))},
                "thickness": 10,
                "outlinewidth": 0,
                "tickvals": np.log10(marks),
                "ticktext": [style.say(mark) for mark in marks],
            },
        )
    for at, (cloud, name) in enumerate(
        zip(pair.clouds, ticks([each.label for each in pair.clouds], style), strict=True)
    ):
        colour = PALETTE[at % len(PALETTE)]
        if pair.density is None:
            figure.data.append(_points(cloud, colour, style, _SYMBOLS[at % 3], name=name, showlegend=True))
        figure.data.append(_line(cloud, ORANGE if pair.by is None else colour, style))
    return figure


def panels(
    clouds: Sequence[Cloud], titles: Sequence[object], x: object, y: object, style: Style, *, same_axes: bool
) -> Figure:
    """A small scatter plot for each cloud, three to a row."""
    across = min(len(clouds), 3)
    down = -(-len(clouds) // across)
    width, height = (1 + _PANEL_GAP) / across, (1 + 0.2 / down) / down
    layout: dict[str, Any] = {"annotations": []}
    traces = []
    for at, (cloud, title) in enumerate(zip(clouds, ticks(titles, style), strict=True)):
        number = at + 1 if at else ""
        left, top = at % across * width, 1 - at // across * height
        right, bottom = min(left + width - _PANEL_GAP, 1), max(top - height + 0.2 / down, 0)
        for name, other, label, outer, domain in (
            ("x", "y", x, at + across >= len(clouds), [left, right]),
            ("y", "x", y, at % across == 0, [bottom, top]),
        ):
            layout[f"{name}axis{number}"] = style.axis(
                label if outer else None,
                domain=domain,
                anchor=f"{other}{number}",
                showticklabels=same_axes and outer,
                matches=name if same_axes and at else None,
            )
        place = {"x": (left + right) / 2, "y": top, "xref": "paper", "yref": "paper"}
        layout["annotations"].append(
            {"text": title, "showarrow": False, "xanchor": "center", "yanchor": "bottom", **place}
        )
        axes = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        traces += [_points(cloud, BLUE, style, **axes), _line(cloud, ORANGE, style, **axes)]
    figure = style.figure(None, None, height=60 + 190 * down, showlegend=False, **layout)
    figure.data.extend(traces)
    return figure


def _points(cloud: Cloud, colour: str, style: Style, symbol: str = "circle", **options: Any) -> Trace:
    size, opacity = (4, 0.45) if len(cloud.x) > 500 else (6, 0.7)
    return (
        traces.dots(style, cloud.x, cloud.y, colour, None, size, opacity=opacity, symbol=symbol)
        | traces.HOVER
        | options
    )


def _line(cloud: Cloud, colour: str, style: Style, **options: Any) -> Trace:
    x, y = cloud.line or ((), ())
    return traces.line(style, x, y, colour, width=2) | options


def _boxes(boxes: pd.DataFrame, pair: Pair, style: Style) -> Figure:
    labels = boxes["label"].drop_duplicates().tolist()
    named = dict(zip(labels, ticks(labels, style), strict=True))
    figure = style.figure(pair.a, pair.b, height=380, boxmode="group", showlegend=pair.by is not None)
    figure.layout["xaxis"].update(type="category", categoryarray=list(named.values()))
    for at, (group, rows) in enumerate(boxes.groupby("group", dropna=False, sort=False)):
        figure.add(
            "box",
            x=[named[label] for label in rows["label"]],
            lowerfence=rows["p5"],
            q1=rows["q1"],
            median=rows["median"],
            q3=rows["q3"],
            upperfence=rows["p95"],
            name=style.say(group),
            line={"color": PALETTE[at % len(PALETTE)], "width": style.size(2)},
            hoverinfo="skip",
        )
    return figure


def _counts(counts: pd.DataFrame, pair: Pair, style: Style) -> Figure:
    figure = style.figure(pair.a, pair.b, height=int(np.clip(140 + 40 * counts.shape[1], 280, 700)))
    for axis in ("xaxis", "yaxis"):
        figure.layout[axis].update(type="category", showgrid=False)
    x, y = ticks(counts.index, style), ticks(counts.columns, style)
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0)
    figure.add(
        "heatmap",
        x=x,
        y=y,
        z=shares.to_numpy().T,
        zmin=0,
        zmax=1,
        customdata=counts.to_numpy().T,
        colorscale=[(0, faded(GREY, 0.05)), (1, BLUE)],
        xgap=2,
        ygap=2,
        colorbar={"thickness": 10, "outlinewidth": 0, "tickformat": ".0%"},
        hovertemplate="%{x} × %{y}: %{customdata:,} (%{z:.0%})<extra></extra>",
    )
    if max(counts.shape) <= 12:
        text = [style.say(count) for count in counts.to_numpy().ravel()]
        figure.add("scatter", x=np.repeat(x, len(y)), y=y * len(x), text=text, mode="text", hoverinfo="skip")
    return figure
