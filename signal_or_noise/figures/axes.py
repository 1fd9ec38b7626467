"""Ranges and ticks for axes that Plotly would choose badly."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from signal_or_noise.figures.style import Style
from stats_core.messages import Number

# The ticks within each power of ten, for an axis that spans less than so many powers.
_STEPS = {0.8: (1, 1.5, 2, 3, 4, 5, 6, 8), 1.6: (1, 2, 5), 2.6: (1, 3), math.inf: (1,)}


def span(*values: ArrayLike, pad: float = 0.06) -> list[float]:
    """A fixed range that holds all the finite values, with a little room."""
    joined = np.concatenate([np.ravel(each) for each in values]).astype(float)
    finite = joined[np.isfinite(joined)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    room = (high - low) * pad or abs(high) * 0.1 or 1
    return [low - room, high + room]


def log_axis(style: Style, title: object, low: float, high: float) -> dict[str, Any]:
    """A logarithmic axis with a few plain ticks."""
    first, last = math.log10(low), math.log10(high)
    stride = math.ceil((last - first) / 5) or 1
    powers = [power for power in range(math.floor(first), math.floor(last + 0.04) + 1) if power % stride == 0]
    steps = next(steps for most, steps in _STEPS.items() if last - first < most)
    ticks = [
        tick for power in powers for step in steps if 0.91 * low < (tick := step * 10.0**power) < 1.1 * high
    ]
    ticks = ticks if len(ticks) > 1 else [low, high]
    text = [_tick(style, tick) for tick in ticks]
    return style.axis(title, type="log", range=[first - 0.04, last + 0.04], tickvals=ticks, ticktext=text)


def _tick(style: Style, value: float) -> str:
    if 1e-4 <= value < 1e6:
        return style.say(Number(value))
    digits, power = f"{value:.1e}".split("e")
    times = "" if digits == "1.0" else f"{style.say(float(digits))}×"
    return f"{times}10<sup>{style.say(int(power))}</sup>"
