"""The chart of one column's values."""

from datetime import datetime
from itertools import pairwise
from typing import Any

from signal_or_noise.figures.figure import Figure
from signal_or_noise.figures.style import BLUE, Style
from stats_core.messages import msg
from stats_core.tables import ColumnSummary

MOST_BARS = 15


def distribution(column: ColumnSummary, unit: str | None, style: Style) -> Figure:
    """A histogram for numbers and times, and bars for labels."""
    if not column.counts:
        return _labels(column, style)
    title = msg("{type} ({unit})", type=column.name, unit=unit) if unit else column.name
    figure = style.figure(title, msg("Rows"), bargap=0.05)
    middles = [low + (high - low) / 2 for low, high in pairwise(column.edges)]
    figure.add(
        "bar",
        x=middles,
        y=column.counts,
        marker={"color": BLUE},
        hovertext=[style.say(_span(low, high)) for low, high in pairwise(column.edges)],
        hovertemplate="%{hovertext}: %{y}<extra></extra>",
    )
    if len(middles) <= 8 and isinstance(middles[0], float):
        figure.layout["xaxis"]["tickvals"] = middles
    return figure


def _span(low: Any, high: Any) -> object:
    """What one bar counts. The bars of whole numbers have their edges halfway between two of them."""
    if isinstance(low, float) and low % 1 == high % 1 == 0.5:
        low, high = round(low + 0.5), round(high - 0.5)
    elif isinstance(low, datetime) and (high - low).days:
        low, high = low.date(), high.date()
    return low if low == high else msg("{low} to {high}", low=low, high=high)


def _labels(column: ColumnSummary, style: Style) -> Figure:
    values, counts = zip(*list(column.commonest.items())[:MOST_BARS], strict=True)
    names = style.ticks(values)
    places = list(range(len(names)))
    figure = style.figure(msg("Rows"), None, height=max(220, 90 + 26 * len(names)))
    figure.add(
        "bar",
        x=counts,
        y=places,
        orientation="h",
        marker={"color": BLUE},
        hovertemplate="%{x}<extra></extra>",
    )
    figure.layout["yaxis"].update(tickvals=places, ticktext=names, autorange="reversed", showgrid=False)
    return figure
