"""Looking at a test several times while it runs, without raising its rate of false alarms."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from stats_core.inference import Floats, solve
from stats_core.messages import InputError, msg, require_one_of

SPENDING = ("obrien_fleming", "pocock")
MOST_LOOKS = 60
# A test counts as finished, and a look as a planned one, this close to its share of the planned users.
END_SLACK = 0.01
LOOK_SLACK = 0.04
# A higher critical z would spend nothing that matters (one false alarm in a billion) and blur every interval.
HIGHEST_Z = 6.0
_NODES = 128


def sequential_bounds(
    information: Sequence[float], *, spending: str = "obrien_fleming", alpha: float = 0.05
) -> tuple[float, ...]:
    """The critical z at each look, by Lan and DeMets's spending of alpha / 2 on each side.

    `information` is the share of the planned users seen at each look, such as `[0.5, 1]`.
    """
    times = tuple(map(float, information))
    if not (0 < len(times) <= MOST_LOOKS and all(a < b <= 1 + 1e-9 for a, b in pairwise((0, *times)))):
        raise InputError(
            msg(
                "Give up to {most} looks as rising shares of the planned users, such as 0.5, 1.",
                most=MOST_LOOKS,
            )
        )
    if not 0 < alpha < 1:
        raise InputError(msg("The significance level (alpha) must lie between 0.0001% and 50%, such as 5%."))
    return bounds(times, alpha / 2, spending)


def even_looks(looks: int) -> tuple[float, ...]:
    return tuple((look + 1) / looks for look in range(looks))


@lru_cache(256)
def bounds(times: tuple[float, ...], tail: float, spending: str) -> tuple[float, ...]:
    paths, critical, before = _START, [], 0.0
    for time in times:
        spent = _spent(min(time, 1), tail, spending)
        fresh = max(spent - before, 1e-300)
        z = -float(special.ndtri(fresh))
        if before > 1e-7 * fresh and fresh > 1e-13:
            z = paths.bound(time, fresh, z)
        paths, before = paths.advanced(time, min(z, 8)), spent
        critical.append(z)
    return tuple(critical)


def crossings(times: Sequence[float], critical: Sequence[float], drift: float = 0) -> Floats:
    """The chance of first crossing the upper bound at each look. `drift` is the expected z at the end."""
    before, places, masses = _running(tuple(times), tuple(critical))
    time, z = np.array([times, critical])[:, :, None]
    # A drift only reweights each place by its likelihood ratio, so one integration serves every drift.
    reweighted = _Paths(before, places, masses * np.exp(drift * (places - drift * before / 2)))
    return reweighted.above(time, z * np.sqrt(time) - drift * (time - before))


def power_at(drift: float, looks: int, tail: float, spending: str) -> float:
    times = even_looks(looks)
    return min(float(crossings(times, bounds(times, tail, spending), drift).sum()), 1.0)


@lru_cache(256)
def drift_for(power: float, looks: int, tail: float, spending: str) -> float:
    """The expected z at the end that gives this power."""
    single = float(special.ndtri(power) - special.ndtri(tail))
    if looks == 1:
        return single
    return solve(lambda drift: power_at(drift, looks, tail, spending) - power, single, single + 2)


def critical_z(progress: float, looks: int, tail: float, spending: str) -> float:
    """The critical z for a look at this share of the planned users."""
    planned = even_looks(looks)
    if progress >= 1 - END_SLACK:
        return bounds((*planned[:-1], max(progress, 1.0)), tail, spending)[-1]
    slack = min(LOOK_SLACK, 0.25 / looks)
    earlier = tuple(time for time in planned[:-1] if time < progress - slack)
    z = bounds((*earlier, progress), tail, spending)[-1]
    if not any(abs(time - progress) <= slack for time in planned[:-1]):
        # Unplanned looks may come every day, so they face the bound for watching without a break.
        z = max(z, -float(special.ndtri(tail / 2)) / math.sqrt(progress))
    return min(z, HIGHEST_Z)


def _spent(time: float, tail: float, spending: str) -> float:
    require_one_of(spending, SPENDING)
    if spending == "pocock":
        return tail * math.log1p((math.e - 1) * time)
    return 2 * float(special.ndtr(special.ndtri(tail / 2) / math.sqrt(time)))


@cache
def _nodes() -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(_NODES)


class _Paths(NamedTuple):
    """Where the running sum of the tests that have not yet stopped lies when nothing differs.

    After Armitage, McPherson and Rowe.
    """

    time: Any
    places: Floats
    masses: Floats

    def above(self, time: Any, level: Any) -> Floats:
        """The chance of going on to be above `level` at `time`."""
        chance: Floats = np.vecdot(
            self.masses, special.ndtr((self.places - level) / (time - self.time) ** 0.5)
        )
        return chance

    def bound(self, time: float, chance: float, highest: float) -> float:
        return solve(lambda z: math.log(chance / (self.above(time, z * time**0.5) + 1e-300)), 0, highest)

    def advanced(self, time: float, z: float) -> "_Paths":
        step = time - self.time
        places, weights = (each * z * math.sqrt(time) for each in _nodes())
        moves = np.exp(np.subtract.outer(places, self.places) ** 2 / (-2 * step))
        return _Paths(time, places, weights * (moves @ self.masses) / math.sqrt(2 * math.pi * step))


_START = _Paths(0.0, np.zeros(_NODES), np.full(_NODES, 1 / _NODES))


@lru_cache(64)
def _running(times: tuple[float, ...], critical: tuple[float, ...]) -> _Paths:
    """The tests that are still running before each look, with a row for each look."""
    paths = [_START]
    for time, z in zip(times[:-1], critical, strict=False):
        paths.append(paths[-1].advanced(time, z))
    return _Paths(*map(np.vstack, zip(*paths, strict=True)))
