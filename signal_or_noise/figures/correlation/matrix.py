"""Charts of many columns at once."""

import math
from collections.abc import Callable, Iterable
from itertools import product

import numpy as np

from signal_or_noise.figures.figure import Figure
from signal_or_noise.figures.style import BLUE, GREY, ORANGE, RED, VIOLET, Style, faded
from signal_or_noise.figures.traces import dots
from stats_core.correlation import Correlations, Drivers, Link, PureNoise, Redundancy
from stats_core.messages import Number, msg

MOST_COLUMNS = 300
_MOST_BARS, _MOST_DRIVERS = 14, 20
_MOST_CLICKABLE = 1800
_THEME_TEXT = "#444"  # Plotly's default, which the page turns into the theme's own text colour
_STRONGEST = 0.75  # the deepest tint on which that text is easy to read, in light and in dark
_NEUTRAL = faded(GREY, 0.08)
_SIGNED = [
    (0, faded(RED, _STRONGEST)),
    (0.499, faded(RED, 0.06)),
    (0.501, faded(BLUE, 0.06)),
    (1, faded(BLUE, _STRONGEST)),
]
_UNSIGNED = [(0, _NEUTRAL), (0.5, faded(VIOLET, 0.06)), (1, faded(VIOLET, _STRONGEST))]


def ticks(names: Iterable[object], style: Style, longest: int = 22) -> list[str]:
    """Labels for a category axis, which would merge two that read the same, such as 1 and "1"."""
    labels: dict[str, None] = {}
    for label in style.ticks(names, longest):
        while label in labels:
            label += "\N{ZERO WIDTH SPACE}"
        labels[label] = None
    return list(labels)


def heatmap(
    found: Correlations, style: Style, *, fade: bool = True, title_of: Callable[[str], object] = str
) -> Figure:
    """Related columns sit together. A click reports the pair's row in `found.pairs` as its `customdata`."""
    names, pairs = found.clustered(MOST_COLUMNS), found.ranking
    size, labels = len(names), ticks(map(title_of, names), style)
    (i, j), r = pairs.places(names), pairs.estimates.r
    shown, strong = (i >= 0) & (j >= 0), pairs.real | (not fade)
    font = {} if size <= 20 else {"size": 10}
    axis = style.axis(
        None, type="category", showgrid=False, showline=False, tickfont=font, fixedrange=size <= 45
    )
    axis |= {
        "ticks": "",
        "ticklabelstandoff": 4,
        "categoryarray": labels,
        **({"dtick": 1} if size <= 45 else {}),
    }
    figure = style.figure(
        None,
        None,
        height=int(np.clip(style.size(150) + 36 * size, 300, 700)),
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        showlegend=False,
        hovermode="closest",
        dragmode="zoom" if size > 45 else False,
        xaxis=axis | {"range": [-0.5, size - 0.5]},
        yaxis=axis | {"range": [size - 0.5, -0.5]},
    )
    key = {
        "thickness": 10,
        "outlinewidth": 0,
        "tickvals": [-1, -0.5, 0, 0.5, 1],
        "title": {"text": style.say(msg("r"))},
    }
    for signed, real in product((True, False), repeat=2):
        cells = shown & (pairs.signed == signed) & (strong == real)
        if not (cells.any() or (signed and real)):  # the first layer carries the key
            continue
        z = np.full((size, size), np.nan, dtype=np.float32)
        z[i[cells], j[cells]] = z[j[cells], i[cells]] = r[cells]
        # A heatmap's own text shrinks with its cells, so it also fits on a phone.
        words = [[_short(each, style) for each in row] for row in z.tolist()] if size <= 14 else None
        figure.add(
            "heatmap",
            z=z,
            x=labels,
            y=labels,
            zmin=-1,
            zmax=1,
            colorscale=_SIGNED if signed else _UNSIGNED,
            opacity=1 if real else 0.35,
            text=words,
            textfont={"color": _THEME_TEXT if real else GREY},
            texttemplate="%{text}" if words else None,
            showscale=signed and real,
            colorbar=key,
            xgap=int(size <= 45),
            ygap=int(size <= 45),
            hoverongaps=False,
            hovertemplate="%{y} × %{x}: %{z:.3f}<extra></extra>",
        )
    figure.data.append(dots(style, labels, labels, GREY, size=min(3, 100 / size)))
    clickable = np.flatnonzero(shown)[:_MOST_CLICKABLE]
    for real in (False, True):
        if len(rows := clickable[strong[clickable] == real]):
            a, b = ([labels[at] for at in side[rows]] for side in (i, j))
            hover = msg("r = {r}", r="\0") if real else msg("r = {r}, which could be noise", r="\0")
            # Plotly selects only points, so an invisible one lies on each cell.
            figure.add(
                "scatter",
                x=a + b,
                y=b + a,
                customdata=rows.tolist() * 2,
                text=[_short(each, style) for each in r[rows].tolist()] * 2,
                mode="markers",
                marker={"symbol": "square", "size": min(400 / size, 40), "color": GREY, "opacity": 0},
                selected={"marker": {"opacity": 0}},
                unselected={"marker": {"opacity": 0}},
                hovertemplate="%{y} × %{x}<br>"
                + style.say(hover).replace("\0", "%{text}")
                + "<extra></extra>",
            )
    return figure


def _short(r: float, style: Style) -> str:
    return "" if math.isnan(r) else style.say(Number(r, ".3f" if 0.995 <= abs(r) < 0.9995 else ".2f"))


def _rows_axis(names: Iterable[object], style: Style) -> dict[str, object]:
    labels = ticks(names, style)
    return style.axis(
        None, range=[len(labels) - 0.4, -0.6], tickvals=list(range(len(labels))), ticktext=labels
    )


def drivers_chart(found: Drivers, style: Style) -> Figure:
    """Each column's correlation with the target, alone and with the others held fixed."""
    alone = list(found.alone_links.values())[:_MOST_DRIVERS]
    names = [link.a for link in alone]
    held = [link for link in found.held_links.values() if link.a in names]
    title = msg("Correlation with “{target}”", target=found.target)
    figure = style.figure(
        None,
        None,
        height=max(240, 110 + int(style.size(30)) * len(alone)),
        showlegend=True,
        xaxis=style.axis(title, range=[-1.03, 1.03], zeroline=True, zerolinecolor=GREY),
        yaxis=_rows_axis(names, style),
    )
    shift = 0.17 if held else 0
    for links, name, colour, symbol, offset in (
        ([link for link in alone if link.signed], msg("Alone"), BLUE, "circle", -shift),
        (held, msg("Others held fixed"), ORANGE, "diamond", shift),
        ([link for link in alone if not link.signed], msg("Category (no sign)"), VIOLET, "square", 0),
    ):
        if links:
            r, low, high = np.array([(link.r, link.low, link.high) for link in links]).T
            rows = [names.index(link.a) + offset for link in links]
            symbols = [symbol if link.real else f"{symbol}-open" for link in links]
            bars = {
                "array": high - r,
                "arrayminus": r - low,
                "width": 0,
                "color": colour,
                "thickness": style.size(2),
            }
            hover = {"hovertext": [_with_range(link, style) for link in links], "hoverinfo": "text"}
            figure.data.append(
                dots(style, r, rows, colour, name, 9, symbol=symbols) | hover | {"error_x": bars}
            )
    return figure


def _with_range(link: Link, style: Style) -> str:
    r, low, high = (Number(each, ".3f") for each in (link.r, link.low, link.high))
    return style.say(msg("{column}: {r} ({low} to {high})", column=link.a, r=r, low=low, high=high))


def vif_chart(found: Redundancy, style: Style) -> Figure:
    """Each column's VIF now and after the drops, on a log scale. An exact dependency runs off the chart."""
    highest = sorted(found.vif.items(), key=lambda item: -item[1])[:_MOST_BARS]
    names, vif = [name for name, _ in highest], np.array([each for _, each in highest])
    edge = 2.5 * max([found.threshold, *vif[np.isfinite(vif)]])
    powers = [10**power for power in range(int(np.log10(edge)) + 1)]
    marks = sorted([*powers, *(3 * power for power in powers if edge < 500)])
    figure = style.figure(
        None,
        None,
        height=max(240, 110 + int(style.size(26)) * len(vif)),
        barmode="overlay",
        showlegend=any(name in found.reasons for name in names),
        yaxis=_rows_axis(names, style),
        xaxis=style.axis(
            msg("Variance inflation factor (log scale)"),
            type="log",
            range=[-0.08, np.log10(edge)],
            tickvals=marks,
            ticktext=[style.say(mark) for mark in marks],
        ),
    )
    dropped = np.array([name in found.reasons for name in names])
    for chosen, name, colour in ((dropped, msg("Drop"), RED), (~dropped, msg("Keep"), BLUE)):
        figure.add(
            "bar",
            x=np.minimum(vif[chosen], edge),
            y=np.flatnonzero(chosen),
            orientation="h",
            width=0.7,
            name=style.say(name),
            marker={"color": faded(colour, 0.6)},
            text=[
                style.say(Number(each, ",.1f") if np.isfinite(each) else msg("exact")) for each in vif[chosen]
            ],
            hoverinfo="skip",
        )
    after = np.array([found.vif_after.get(name, np.nan) for name in names])
    if len(eased := np.flatnonzero(after < vif / 1.5)):
        points = dots(style, after[eased], eased, ORANGE, msg("After dropping"), 9, symbol="diamond")
        figure.data.append(points | {"hoverinfo": "x", "hovertemplate": "%{x:,.1f}<extra></extra>"})
    figure.add_rule(style.line(GREY, 1.5, "dash"), x=found.threshold)
    return figure


def noise_histogram(noise: PureNoise, style: Style) -> Figure:
    """The r of every pair, with those that the textbook test would pass in another colour."""
    r = noise.correlations.ranking.estimates.r
    reach = max(np.abs(r).max(), noise.threshold) * 1.001
    width = noise.threshold / max(round(18 * noise.threshold / reach), 1)
    steps = int(reach / width) + 1
    counts, edges = np.histogram(r, np.arange(-steps, steps + 1) * width)
    middles = edges[:-1] + width / 2
    figure = style.figure(
        msg("Correlation (r)"), msg("Pairs"), height=340, barmode="overlay", showlegend=True
    )
    passing = np.abs(middles) > noise.threshold
    for chosen, name, colour in (
        (~passing, msg("Not significant"), GREY),
        (passing, msg("False positive"), RED),
    ):
        figure.add(
            "bar",
            x=middles[chosen],
            y=counts[chosen],
            width=width * 0.92,
            name=style.say(name),
            marker={"color": colour},
            hoverinfo="y",
        )
    return figure
