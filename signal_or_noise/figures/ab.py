"""Charts of an A/B test: what a plan can find, how a lift settled, how users split, what peeking does."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from signal_or_noise.figures.figure import Figure
from signal_or_noise.figures.style import BLUE, GREEN, GREY, ORANGE, PALETTE, RED, Style, faded
from stats_core import ab
from stats_core.ab.checks import shown
from stats_core.messages import Message, msg

_MOST_DAYS = 400
_MOST_TICKS = 6


def lift_by_week(plan: ab.Plan, style: Style) -> Figure:
    scale = abs(plan.baseline) or 1
    weeks = [week for week in plan.by_week if week.lift]
    axis = msg("Minimum detectable effect, relative") if plan.baseline else msg("Minimum detectable effect")
    figure = style.figure(
        None,
        None,
        height=330,
        xaxis=style.axis(msg("Test length in weeks"), dtick=1),
        yaxis=style.axis(axis, tickformat=".3~%" if plan.baseline else "", rangemode="tozero"),
    )
    figure.add(
        "scatter",
        x=[week.week for week in weeks],
        y=[(week.lift or 0) / scale for week in weeks],
        name=style.say(msg("What the test can detect")),
        line=style.line(BLUE),
        marker={"size": [style.size(14 if week.week == plan.weeks else 7) for week in weeks], "opacity": 1},
        mode="lines+markers",
        hovertemplate="%{y:.3~p}<extra></extra>" if plan.baseline else "%{y:.3~r}<extra></extra>",
    )
    ends = [plan.by_week[0].week, plan.by_week[-1].week]
    _level(figure, ends, plan.lift / scale, msg("Your target"), ORANGE, style)
    return figure


def formula_power(
    formulas: Sequence[ab.Formula], names: Sequence[Message], target: float, style: Style
) -> Figure:
    figure = style.figure(
        None,
        None,
        showlegend=False,
        xaxis=style.axis(msg("Power: the chance of finding the lift"), tickformat=".0%", range=[0, 1]),
        yaxis=style.axis(None, autorange="reversed"),
    )
    figure.add(
        "bar",
        x=[each.power for each in formulas],
        y=[style.say(name) for name in names],
        text=[style.say(each.power, ".1%") for each in formulas],
        marker={"color": [BLUE if each.power > target - 0.005 else ORANGE for each in formulas]},
        orientation="h",
        hoverinfo="skip",
    )
    figure.add_shape("line", x0=target, x1=target, yref="paper", y0=0, y1=1, line=style.line(GREY, 2, "dash"))
    return figure


def lift_over_time(analysis: ab.Analysis, axis: Message, scale: float, style: Style) -> Figure:
    figure = style.figure(
        None, axis, xaxis=style.axis(analysis.trend[0].column, type="category", nticks=_MOST_TICKS)
    )
    days = [style.say(shown(part.label)) for part in analysis.trend]
    _level(figure, days, 0, None, GREY, style)
    for variant, colour in zip(analysis.comparisons, PALETTE, strict=False):
        found = [(day, part.comparisons.get(variant)) for day, part in zip(days, analysis.trend, strict=True)]
        known = {
            day: each.difference.scaled(scale)
            for day, each in found
            if each and math.isfinite(each.difference.high - each.difference.low)
        }
        figure.add(
            "scatter",
            x=[*known, *reversed(known)],
            y=[each.high for each in known.values()] + [each.low for each in reversed(known.values())],
            fill="toself",
            fillcolor=faded(colour),
            mode="none",
            showlegend=False,
            hoverinfo="skip",
        )
        values = [each.value for each in known.values()]
        name, hover = style.say(str(variant)), "%{x}: %{y:+,.3~r}<extra></extra>"
        figure.add(
            "scatter", x=list(known), y=values, name=name, line=style.line(colour), hovertemplate=hover
        )
    return figure


def split_by(counts: pd.DataFrame, column: str, groups: Sequence[object], style: Style) -> Figure:
    """The users of each group for each day or segment, or for evenly spaced ones of very many."""
    counts = counts.iloc[:: math.ceil(len(counts) / _MOST_DAYS)]
    figure = style.figure(None, msg("Users"), xaxis=style.axis(column, type="category", nticks=_MOST_TICKS))
    labels = [style.say(shown(label)) for label in counts.index]
    for at, (group, colour) in enumerate(zip(groups, (GREY, *PALETTE), strict=False)):
        users, name, hover = counts[at].tolist(), style.say(str(group)), "%{x}: %{y:,}<extra></extra>"
        figure.add("bar", x=labels, y=users, name=name, marker={"color": colour}, hovertemplate=hover)
    return figure


def false_alarms(result: ab.Peeking, style: Style) -> Figure:
    days = list(range(1, result.days + 1))
    axis = style.axis(msg("False positives so far"), tickformat=".0%", rangemode="tozero")
    figure = style.figure(msg("Day"), None, height=330, yaxis=axis)
    for name, shares, colour in (
        (msg("Peeking every day"), result.peeking_by_day, RED),
        (msg("Peeking with a sequential test"), result.boundary_by_day, GREEN),
    ):
        looks = {
            "mode": "lines+markers",
            "line": style.line(colour),
            "hovertemplate": "%{y:.1%}<extra></extra>",
        }
        figure.add("scatter", x=days, y=shares, name=style.say(name), **looks)
    _level(figure, days, result.alpha, msg("Significance level"), GREY, style)
    return figure


def wandering(result: ab.Peeking, style: Style) -> Figure:
    days = list(range(1, result.days + 1))
    figure = style.figure(
        msg("Day"), None, yaxis=style.axis(msg("Difference, in standard errors"), range=[-5, 5])
    )
    alarmed = (np.abs(result.paths) > result.critical).any(axis=1)
    usual, boundary = np.full(result.days, result.critical), np.array(result.boundary)
    for name, lines, line in (
        (msg("Never significant"), result.paths[~alarmed], style.line(faded(GREY, 0.45), 1)),
        (msg("False positive"), result.paths[alarmed], style.line(RED, 1.5)),
        (msg("Significance threshold"), [usual, -usual], style.line(ORANGE, 2, "dash")),
        (msg("Sequential boundary"), [boundary, -boundary], style.line(GREEN)),
    ):
        figure.add(
            "scatter",
            x=[*days, None] * len(lines),
            y=[z for each in lines for z in (*each.round(3).tolist(), None)],
            name=style.say(name),
            mode="lines" if result.days > 1 else "markers",
            line=line,
            hoverinfo="skip",
        )
    return figure


def _level(
    figure: Figure, x: Sequence[object], y: float, name: Message | None, colour: str, style: Style
) -> None:
    line = style.line(colour, 2, "dash")
    shared = {"mode": "lines", "line": line, "showlegend": name is not None, "hoverinfo": "skip"}
    figure.add("scatter", x=list(x), y=[y] * len(x), name=style.say(name), **shared)
