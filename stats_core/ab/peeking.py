"""Many A/A tests, where nothing differs, watched day by day."""

from dataclasses import dataclass, field

import numpy as np
from scipy import special

from stats_core.ab.rates import score
from stats_core.ab.sequential import MOST_LOOKS, crossings, even_looks, sequential_bounds
from stats_core.inference import Floats, Rng, generator, wilson
from stats_core.messages import InputError, msg
from stats_core.results import Estimate

DAILY_USERS = 2000
RATE = 0.05
MOST_TESTS = 20_000
_KEPT_PATHS = 40


@dataclass(frozen=True)
class Peeking:
    """The share of tests with a false positive when checked daily, once, or daily against a boundary.

    `expected` is what theory gives for daily peeking; `paths` holds the daily z of the first few tests.
    """

    days: int
    tests: int
    alpha: float
    peeking: Estimate
    at_end: Estimate
    with_boundary: Estimate
    expected: float
    peeking_by_day: tuple[float, ...]
    boundary_by_day: tuple[float, ...]
    critical: float
    boundary: tuple[float, ...]
    paths: Floats = field(repr=False)


def simulate_peeking(
    days: int = 10,
    tests: int = 10_000,
    *,
    alpha: float = 0.05,
    spending: str = "obrien_fleming",
    rng: Rng = None,
) -> Peeking:
    """Run `tests` A/A tests and stop each the first day that it looks significant."""
    if not (1 <= days <= MOST_LOOKS and 1 <= tests <= MOST_TESTS):
        raise InputError(
            msg("Simulate up to {tests} tests of up to {days} days.", tests=MOST_TESTS, days=MOST_LOOKS)
        )
    times = even_looks(days)
    boundary = sequential_bounds(times, spending=spending, alpha=alpha)
    critical = -float(special.ndtri(alpha / 2))
    a, b = generator(rng).binomial(DAILY_USERS, RATE, (2, tests, days)).cumsum(axis=2)
    users = DAILY_USERS * np.arange(1, days + 1)
    z = score(a, users, b, users)
    peeked, bounded = (
        np.maximum.accumulate(abs(z) > limit, axis=1).sum(axis=0) for limit in (critical, boundary)
    )
    return Peeking(
        days=days,
        tests=tests,
        alpha=alpha,
        peeking=wilson(int(peeked[-1]), tests),
        at_end=wilson(int((abs(z[:, -1]) > critical).sum()), tests),
        with_boundary=wilson(int(bounded[-1]), tests),
        expected=2 * float(crossings(times, [critical] * days).sum()),
        peeking_by_day=tuple((peeked / tests).tolist()),
        boundary_by_day=tuple((bounded / tests).tolist()),
        critical=critical,
        boundary=boundary,
        paths=z[:_KEPT_PATHS].copy(),  # a view would keep every path in memory
    )
