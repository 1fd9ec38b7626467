"""Charts of an A/B test: what a plan can find, how a lift settled, how users split, what peeking does."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from signal_or_noise.figures.figure import Figure
from signal_or_noise.figures.style import BLUE, GREEN, GREY, ORANGE, PALETTE, RED, Style, faded
from signal_or_noise.figures.traces import band, line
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
    figure.data.append(
        line(style, ends, [plan.lift / scale] * 2, ORANGE, msg("Your target"), width=2, dash="dash")
    )
    return figure


def lift_over_time(analysis: ab.Analysis, axis: Message, scale: float, style: Style) -> Figure:
    days = [style.say(shown(part.label)) for part in analysis.trend]
    across = style.axis(analysis.trend[0].column, type="category", categoryarray=days, nticks=_MOST_TICKS)
    figure = style.figure(None, axis, xaxis=across)
    figure.add_rule(style.line(GREY, 2, "dash"), y=0)
    for variant, colour in zip(analysis.comparisons, PALETTE, strict=False):
        known = {
            day: each.difference.scaled(scale)
            for day, part in zip(days, analysis.trend, strict=True)
            if (each := part.comparisons.get(variant))
            and math.isfinite(each.difference.high - each.difference.low)
        }
        values, lows, highs = (
            [getattr(each, end) for each in known.values()] for end in ("value", "low", "high")
        )
        hover = {"hoverinfo": "x+y", "hovertemplate": "%{x}: %{y:+,.3~r}<extra></extra>"}
        figure.data += [
            band(style, list(known), lows, highs, colour),
            line(style, list(known), values, colour, str(variant)) | hover,
        ]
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
        looks = {"mode": "lines+markers", "hoverinfo": "y", "hovertemplate": "%{y:.1%}<extra></extra>"}
        figure.data.append(line(style, days, shares, colour, name) | looks)
    level = [result.alpha] * len(days)
    figure.data.append(line(style, days, level, GREY, msg("Significance level"), width=2, dash="dash"))
    return figure


def wandering(result: ab.Peeking, style: Style) -> Figure:
    days = list(range(1, result.days + 1))
    figure = style.figure(
        msg("Day"), None, yaxis=style.axis(msg("Difference, in standard errors"), range=[-5, 5])
    )
    alarmed = (np.abs(result.paths) > result.critical).any(axis=1)
    usual, boundary = np.full(result.days, result.critical), np.array(result.boundary)
    for name, lines, look in (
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
            line=look,
            hoverinfo="skip",
        )
    return figure
