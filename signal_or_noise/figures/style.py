"""One chart style. Its colours are mid-tones on a clear background, so they suit light, dark and paper."""

import html
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from signal_or_noise.figures.figure import Figure
from signal_or_noise.figures.labels import LONGEST, shortened
from signal_or_noise.language import translator

# After Okabe and Ito's palette, which people with colour blindness can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY, RED, OLIVE, VIOLET = PALETTE = (
    "#2b83c9",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#a39b2a",
    "#8c7ae0",
)
GREY = "#87919c"
GRID = "rgba(135,145,156,0.2)"
CLEAR = "rgba(0,0,0,0)"
CONFIG = {"displayModeBar": False, "responsive": True}


def faded(colour: str, opacity: float = 0.2) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


@dataclass(frozen=True)
class Style:
    """Who a chart is drawn for."""

    language: str = "en"
    presenter: bool = False

    @property
    def text_size(self) -> int:
        return 19 if self.presenter else 13

    def say(self, value: object, spec: str = "") -> str:
        """Word a message, a number or the user's text. Plotly reads tags, so all text comes this way."""
        return html.escape(translator(self.language).say(value, spec), quote=False).replace("%{", "%&#123;")

    def ticks(self, names: Iterable[object], longest: int = LONGEST) -> list[str]:
        """Word the names along an axis or in a legend. Long ones are cut, and stay distinct."""
        worded = [translator(self.language).say(name) for name in names]
        return [self.say(label) for label in shortened(worded, longest)]

    def size(self, pixels: float) -> float:
        """A line width or marker size, thicker on a projector."""
        return pixels * 1.7 if self.presenter else pixels

    def line(self, colour: str, width: float = 2.5, dash: str = "solid") -> dict[str, Any]:
        return {"color": colour, "width": self.size(width), "dash": dash}

    def axis(self, title: object, **options: Any) -> dict[str, Any]:
        text = "" if title is None else self.say(title)
        plain = {"gridcolor": GRID, "linecolor": GRID, "zeroline": False, "automargin": True}
        heading = {"text": text, "standoff": 10, "font": {"size": self.text_size}}
        # Fixed ranges let a finger scroll the page instead of zooming the chart.
        return {"title": heading, "fixedrange": True, **plain, **options}

    def figure(self, x: object, y: object, *, height: int = 360, **layout: Any) -> Figure:
        """An empty figure with titled axes. `layout` adds to or replaces the defaults."""
        defaults = {
            "template": {"layout": {"colorway": PALETTE}},
            "height": height,
            "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
            "paper_bgcolor": CLEAR,
            "plot_bgcolor": CLEAR,
            "font": {"size": self.text_size},
            "separators": translator(self.language).number(".,"),
            "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "bgcolor": CLEAR},
            "xaxis": self.axis(x),
            "yaxis": self.axis(y),
        }
        return Figure(defaults | layout)
