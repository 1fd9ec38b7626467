"""Charts of one or more panels that move under a slider, in the browser, with no trip to the server.

A value wrapped in `Moving` has one entry for each stop of the slider, and the frames carry nothing else.
Once the slider is let go, the page sets the control that it stands for (`web/bridge.py`).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from signal_or_noise.figures.figure import Figure, Trace, packed
from signal_or_noise.figures.style import BLUE, CLEAR, Style
from signal_or_noise.figures.traces import dots
from stats_core.messages import Message

Reading: TypeAlias = tuple[Message, Message]

INSIDE = {"orientation": "v", "xanchor": "right", "yanchor": "bottom"}


@dataclass(frozen=True)
class Slider:
    """It stands for the control named `setting`. Each of its values has a heading and a line of detail."""

    setting: str
    readings: Mapping[Any, Reading]
    wanted: Any

    @property
    def start(self) -> int:
        """The position of the stop that is closest to the wanted value."""
        values = list(self.readings)
        if self.wanted in values:
            return values.index(self.wanted)
        return int(np.abs(np.array(values) - self.wanted).argmin())

    @property
    def value(self) -> Any:
        return list(self.readings)[self.start]


@dataclass(frozen=True)
class Moving:
    """A trace's `x` or `y` at each stop, or the `range` of the first x axis where no one range can serve."""

    stops: Sequence[Any] | np.ndarray


@dataclass(frozen=True)
class Panel:
    """Two axes from `Style.axis` and what is drawn on them. A `title` moves the legend inside."""

    x: dict[str, Any]
    y: dict[str, Any]
    traces: Sequence[Trace]
    title: object = None


def cursor(style: Style, x: ArrayLike, y: ArrayLike, colour: str) -> Trace:
    """A large dot that sits on the point of (x, y) that belongs to the slider's stop."""
    across, up = (Moving(np.reshape(each, (-1, 1))) for each in (x, y))
    return dots(style, across, up, colour, size=13) | {"cliponaxis": False}


def panelled(style: Style, *panels: Panel, across: bool = False) -> Figure:
    """Panels with no slider: side by side on a projector or if `across`, else stacked to fit a phone."""
    return _laid_out(style, panels, 0, 0, across or style.presenter)


def draggable(style: Style, slider: Slider, *panels: Panel, glide: int = 0) -> Figure:
    """Panels under a slider. With `glide`, points take that many milliseconds to reach their new places."""
    figure = _laid_out(style, panels, slider.start, 62 if style.presenter else 70, style.presenter)
    traces = [trace for panel in panels for trace in panel.traces]
    moving = [{key: value for key, value in each.items() if isinstance(value, Moving)} for each in traces]
    figure.frames = [
        {
            "name": str(stop),
            "traces": [at for at, values in enumerate(moving) if values],
            "data": [_at_stop(values, stop) for values in moving if values],
        }
        for stop in range(len(slider.readings))
    ]
    ranges = panels[0].x["range"]
    if zooms := isinstance(ranges, Moving):
        glide = 0
        for frame, reach in zip(figure.frames, ranges.stops, strict=True):
            frame["layout"] = {"xaxis.range": reach}
    timing = {
        "mode": "immediate",
        "frame": {"duration": glide, "redraw": zooms},
        "transition": {"duration": glide},
    }
    separator = " · " if style.presenter else "<br>"
    steps = [
        {
            "label": f"<b>{style.say(heading)}</b>{separator}{style.say(detail)}",
            "value": f"{value:.12g}" if isinstance(value, float) else str(value),
            "method": "animate",
            "args": [[str(stop)], timing],
        }
        for stop, (value, (heading, detail)) in enumerate(slider.readings.items())
    ]
    # A stop's label is its whole reading, so it shows above the rail and is hidden beneath it.
    rail = {
        "name": slider.setting,
        "active": slider.start,
        "steps": steps,
        "font": {"size": 1, "color": CLEAR},
        "currentvalue": {"font": {"size": 20 if style.presenter else 13, "color": "#444"}, "offset": 8},
        "y": 1,
        "yanchor": "bottom",
        "pad": {"l": -32, "t": 0, "b": _legend_height(style) - 4},
        "bgcolor": BLUE,
        "activebgcolor": BLUE,
        "borderwidth": 0,
        "tickwidth": 0,
        "ticklen": 0,
        "minorticklen": 0,
        "transition": {"duration": 0},
    }
    figure.layout["sliders"] = [rail]
    return figure


def _legend_height(style: Style) -> int:
    return 36 if style.presenter else 44  # on a phone it can take two rows


def _laid_out(style: Style, panels: Sequence[Panel], start: int, slider: int, across: bool) -> Figure:
    """The figure at one stop. `slider` is the height in pixels to keep free at the top."""
    count, top, bottom = len(panels), slider + _legend_height(style), 62 if style.presenter else 48
    stacked = count > 1 and not across
    height = top + bottom + (420 if stacked else 280)
    margin = {"l": 10, "r": 14, "t": top, "b": bottom}
    layout = style.figure(None, None, height=height, margin=margin, dragmode=False).layout
    legend = layout["legend"] | {"itemclick": False, "itemdoubleclick": False}
    if style.presenter:
        legend["font"] = {"size": 17}
    shared = across and all(panel.y == panels[0].y for panel in panels)
    gap = 0.04 if shared else 0.16
    data, titles = [], []
    for at, panel in enumerate(panels):
        number = str(at + 1) if at else ""
        wide = [at * (1 + gap) / count, min((at + 1) * (1 + gap) / count - gap, 1)] if across else [0, 1]
        tall = ([0.55, 1], [0, 0.35])[at] if stacked else [0, 1]
        layout[f"xaxis{number}"] = _at_stop(panel.x, start) | {"domain": wide, "anchor": f"y{number}"}
        layout[f"yaxis{number}"] = panel.y | {"domain": tall, "anchor": f"x{number}"}
        if shared and at:
            layout[f"yaxis{number}"] |= {"title": {"text": ""}, "showticklabels": False}
        corner = {"x": wide[0], "y": tall[1], "xanchor": "left", "yanchor": "bottom"}
        layout[f"legend{number}"] = legend | corner
        place = {"xaxis": f"x{number}", "yaxis": f"y{number}", "legend": f"legend{number}"}
        data += [_at_stop(trace, start) | place for trace in panel.traces]
        if panel.title is not None:
            text = f"<b>{style.say(panel.title)}</b>"
            titles.append({"text": text, "xref": "paper", "yref": "paper", "showarrow": False, **corner})
            layout[f"legend{number}"] = (
                legend | INSIDE | {"x": wide[1], "y": tall[0] + 0.2 * (tall[1] - tall[0])}
            )
    return Figure(layout | {"annotations": titles, "showlegend": True}, data)


def _at_stop(trace: Trace, stop: int) -> Trace:
    values = {key: value.stops[stop] if isinstance(value, Moving) else value for key, value in trace.items()}
    return {key: packed(np.ravel(value)) if key in ("x", "y") else value for key, value in values.items()}
