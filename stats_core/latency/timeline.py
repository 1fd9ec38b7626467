"""Percentiles over the course of a run, its warm-up, and whether it drifts."""

import dataclasses
import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from stats_core.inference import Floats
from stats_core.latency.comparison import BeforeAfter, compare
from stats_core.latency.outages import Outage, find_outages
from stats_core.latency.requests import Requests, Split
from stats_core.latency.sample import KEY_PERCENTILES
from stats_core.messages import InputError, msg
from stats_core.results import Estimate

MOST_WINDOWS = 80
FEWEST_WINDOWS = 8
WINDOW_REQUESTS = 40
MOST_PROBED = 50_000


@dataclass(frozen=True)
class Warmup:
    """Where a slow start ends: in `seconds` if the run has a clock, else after its `first` requests."""

    seconds: float = 0
    first: int = 0


@dataclass(frozen=True, eq=False)
class Timeline:
    """`windows` has `start`, `end`, `requests`, `failed`, `p50`, `p95` and `p99`.

    `start` and `end` count seconds if `by_clock`, and requests otherwise. `drift` compares the second half
    of the requests with the first. `intervals` go with the windows' percentiles.
    """

    windows: pd.DataFrame
    by_clock: bool
    unit: str | None
    warmup: Warmup | None
    drift: BeforeAfter
    outages: tuple[Outage, ...]
    intervals: dict[float, list[Estimate]] = field(repr=False)


def over_time(requests: Requests, *, margin: float = 0.05, rule: str = "k6") -> Timeline:
    """Cut a run into windows, each with percentiles of its own successful requests."""
    requests = requests.sampled or requests
    rows = requests.times.size
    if not requests.in_order and requests.clock is None:
        raise InputError(
            msg("These rows are counted or sorted by duration, so their order in time is unknown.")
        )
    if rows < 2:
        raise InputError(msg("One request cannot show a change over time."))
    edges, split = _windows(requests)
    windows = {"start": edges[:-1], "end": edges[1:], "requests": split.totals, "failed": split.failed}
    intervals = split.sample.estimates(KEY_PERCENTILES, rule=rule)
    windows |= {f"p{p:g}": np.array([each.value for each in found]) for p, found in intervals.items()}
    plain = dataclasses.replace(requests, labels=None)
    drift = compare(
        plain.take(slice(rows // 2)), plain.take(slice(rows // 2, None)), margin=margin, rule=rule
    )
    by_clock, warmup = _has_clock(requests), find_warmup(requests)
    return Timeline(
        pd.DataFrame(windows), by_clock, requests.unit, warmup, drift, find_outages(requests), intervals
    )


def find_warmup(requests: Requests) -> Warmup | None:
    """A run that opens far above every later median warms up until it first reaches the usual ones."""
    requests = requests.sampled or requests
    if not requests.in_order:
        return None
    step = requests.times.size // MOST_PROBED + 1
    edges, split = _windows(requests.take(slice(None, None, step)))
    filled = split.sample.sizes > 0
    starts, medians = edges[:-1][filled], split.sample.percentiles([50])[0, filled]
    if medians.size < FEWEST_WINDOWS or requests.times.size < FEWEST_WINDOWS * WINDOW_REQUESTS / 4:
        return None
    settled = medians[medians.size // 2 :]
    if medians[0] - settled.max() <= max(0.1 * settled.max(), settled.max() - settled.min()):
        return None
    arrival = int(np.argmax(medians <= np.percentile(settled, 75)))
    if arrival >= 0.4 * medians.size:
        return None
    end = float(starts[arrival])
    return Warmup(seconds=round(end, 9)) if _has_clock(requests) else Warmup(first=int(end) * step)


def _has_clock(requests: Requests) -> bool:
    return requests.clock is not None and bool(requests.clock[-1] > requests.clock[0])


def _windows(requests: Requests) -> tuple[Floats, Split]:
    """The edges of the windows, and the requests between them."""
    rows, clock = requests.times.size, requests.clock
    wanted = min(max(requests.total // WINDOW_REQUESTS, FEWEST_WINDOWS), MOST_WINDOWS, rows)
    if clock is not None and _has_clock(requests):
        width = _round_up((clock[-1] - clock[0]) / wanted)
        width = width if (clock[:: rows // 1000 + 1] % 1).any() else math.ceil(width)  # whole-second clocks
        edges = width * np.arange(clock[0] // width, clock[-1] // width + 2)
        cuts = np.concatenate([[0], np.searchsorted(clock, edges[1:-1]), [rows]])
    else:
        cuts = np.arange(wanted + 1) * rows // wanted
        edges = cuts.astype(float)
    return edges, requests.split(cuts)


def _round_up(width: float) -> float:
    """To a round number of seconds or, in a long run, of minutes, hours or days."""
    unit = next(each for each in (86_400, 3600, 60, 1) if width >= each / 2 or each == 1)
    power = unit * 10.0 ** math.floor(math.log10(width / unit))
    return next(step * power for step in (1, 2, 3, 5, 10) if step * power >= width)
