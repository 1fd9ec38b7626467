"""A simulation under known truth, and the rate that it must meet."""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

TOPICS = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py") if path.stem != "study")


class Trial(NamedTuple):
    """One simulated data set. `ours` and `usual` are true when the interval covered, or a claim was made.

    `width` is our interval's width over the usual one's. `found` is true when a real effect, planted in a
    second data set, was found.
    """

    ours: float
    usual: float = math.nan
    width: float = math.nan
    found: float = math.nan


@dataclass(frozen=True)
class Study:
    """Coverage and power must reach `limit`; false alarms must stay under it. CI makes `quick_runs` runs."""

    name: str
    data: str
    kind: Literal["coverage", "false alarms", "power"]
    promised: float
    limit: float
    trial: Callable[[np.random.Generator], Trial]
    usual: str = ""
    effect: str = ""
    runs: int = 2000
    quick_runs: int = 0

    def measure(self, runs: int) -> Trial:
        """The mean of each rate, and the median width."""
        rng = np.random.default_rng(zlib.crc32(f"{self.name} {self.data}".encode()))
        ours, usual, width, found = np.array([self.trial(rng) for _ in range(runs)], dtype=float).T
        width = width[np.isfinite(width)]
        return Trial(ours.mean(), usual.mean(), np.median(width) if width.size else math.nan, found.mean())

    def meets(self, rate: float, slack: float = 0) -> bool:
        return rate <= self.limit + slack if self.kind == "false alarms" else rate >= self.limit - slack


def simulation_error(rate: float, runs: int) -> float:
    return math.sqrt(rate * (1 - rate) / runs)


def studies_of(topic: str) -> list[Study]:
    return import_module(f"{__package__}.{topic}").STUDIES


def studies() -> dict[str, list[Study]]:
    return {topic: studies_of(topic) for topic in TOPICS}


def measure_study(topic: str, at: int, runs: int) -> Trial:
    """A study named by its place, so that another process can run it."""
    return studies_of(topic)[at].measure(runs)
