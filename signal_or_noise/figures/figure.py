"""A chart as the plain dictionaries that Plotly draws.

Plotly's own classes check and copy every property, which takes longer than most of our statistics.
The tests put each chart through those checks instead.
"""

import base64
import math
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

Trace: TypeAlias = dict[str, Any]


@dataclass
class Figure:
    layout: dict[str, Any]
    data: list[Trace] = field(default_factory=list)
    frames: list[dict[str, Any]] = field(default_factory=list)

    def add(self, kind: str, **trace: Any) -> None:
        self.data.append({"type": kind, **trace})

    def add_shape(self, kind: str, **shape: Any) -> None:
        self.layout.setdefault("shapes", []).append({"type": kind, **shape})

    def add_rule(self, line: dict[str, Any], *, x: object = None, y: object = None) -> None:
        """A reference line right across the plot: upright at `x`, or level at `y`."""
        if y is None:
            self.add_shape("line", x0=x, x1=x, yref="paper", y0=0, y1=1, line=line, layer="below")
        else:
            self.add_shape("line", y0=y, y1=y, xref="paper", x0=0, x1=1, line=line, layer="below")

    def add_stripe(self, x0: float, x1: float, colour: str) -> None:
        """Shade the plot from top to bottom between two places."""
        look = {"fillcolor": colour, "line": {"width": 0}, "layer": "below"}
        self.add_shape("rect", x0=x0, x1=x1, yref="paper", y0=0, y1=1, **look)

    def to_dict(self) -> dict[str, Any]:
        parts = {"data": [_compact(trace) for trace in self.data], "layout": self.layout}
        return parts | ({"frames": self.frames} if self.frames else {})

    def to_json(self) -> str:
        from plotly.io.json import to_json_plotly

        return str(to_json_plotly(self.to_dict()))


def packed(array: np.ndarray) -> object:
    """Numbers as one of Plotly's typed arrays, in single precision where that is finer than any screen."""
    if array.dtype != np.uint8:
        array = array.astype("<f8")
        finite = array[np.isfinite(array)]
        if array.ndim == 1 and len(array) < 3:
            return [value if math.isfinite(value) else None for value in array.tolist()]
        if not len(finite) or 1e-20 < np.abs(finite).max() <= min(1e30, 1000 * np.ptp(finite)):
            array = array.astype("<f4")
    shape = {"shape": ", ".join(map(str, array.shape))} if array.ndim > 1 else {}
    return {"dtype": array.dtype.str[1:], "bdata": base64.b64encode(array.tobytes()).decode(), **shape}


def _compact(trace: Trace) -> Trace:
    arrays = {
        key: trace[key] for key in "xyz" if isinstance(trace.get(key), np.ndarray | pd.Series | pd.Index)
    }
    return trace | {key: packed(np.asarray(each)) for key, each in arrays.items() if each.dtype.kind in "iuf"}
