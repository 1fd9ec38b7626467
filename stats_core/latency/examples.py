"""Simulated requests."""

import numpy as np
import pandas as pd

from stats_core.inference import Floats, Rng, generator
from stats_core.latency.requests import as_requests
from stats_core.messages import InputError, msg

LESSON_REQUESTS = 1000
MOST_OUTLIERS = 30
OUTLIER_MS = 1000


def lesson_example(*, outliers: int = 0, rng: Rng = None) -> pd.DataFrame:
    """The lesson's 1,000 log-normal latencies, with any very slow requests spread evenly among them."""
    if not 0 <= outliers <= LESSON_REQUESTS:
        raise InputError(msg("Add between 0 and {most} outliers.", most=LESSON_REQUESTS))
    draws = np.random.RandomState(42) if rng is None else generator(rng)  # the lesson's own stream
    places = np.linspace(0, LESSON_REQUESTS, outliers + 2, dtype=int)[1:-1]
    return pd.DataFrame(
        {"latency_ms": np.insert(draws.lognormal(3, 0.5, LESSON_REQUESTS), places, OUTLIER_MS)}
    )


def outlier_pull(*, rng: Rng = None) -> pd.DataFrame:
    """The lesson example's `mean`, `median`, `std` and `iqr`, indexed by the number of outliers added."""
    rows = []
    for outliers in range(MOST_OUTLIERS + 1):
        sample = as_requests(lesson_example(outliers=outliers, rng=rng)["latency_ms"]).successes
        lower, median, upper = sample.percentiles((25, 50, 75))[:, 0]
        rows.append({"mean": sample.means[0], "median": median, "std": sample.std, "iqr": upper - lower})
    return pd.DataFrame(rows).rename_axis("outliers")


def load_test_example(*, rng: Rng = None) -> pd.DataFrame:
    """Five minutes on three endpoints, with busy bursts and a few instant failures."""
    return _load_test(generator(rng))


def cold_start_example(*, rng: Rng = None) -> pd.DataFrame:
    """The same test on a service that takes half a minute to warm up."""
    return _load_test(generator(rng), warmup=2.5)


def release_example(*, rng: Rng = None) -> pd.DataFrame:
    """The same test on two versions. In the second, one endpoint is 30% slower."""
    draws = generator(rng)
    versions = {"v1": _load_test(draws), "v2": _load_test(draws, search_slowdown=1.3)}
    return pd.concat(versions, names=["version"]).reset_index(level=0).reset_index(drop=True)


def queue(n: int, load: float = 0.7, *, rng: Rng = None) -> Floats:
    """Response times of a settled single-server queue (M/M/1), in mean service times."""
    draws = generator(rng)
    service, gaps = draws.exponential(1, n), draws.exponential(1 / load, n)
    first_wait = draws.exponential(1 / (1 - load)) * (draws.random() < load)
    backlog = first_wait + np.concatenate([[0], np.cumsum(service[:-1] - gaps[1:])])
    waits: Floats = backlog - np.minimum(np.minimum.accumulate(backlog), 0)
    return waits + service


def _load_test(draws: np.random.Generator, *, warmup: float = 0, search_slowdown: float = 1) -> pd.DataFrame:
    n = 12_000
    seconds = np.sort(draws.uniform(0, 300, n))
    endpoint = draws.choice(3, n, p=[0.5, 0.35, 0.15])
    work = np.array([35, 90 * search_slowdown, 140])[endpoint] * draws.lognormal(0, 0.35, n)
    latency = (work + 4 * queue(n, rng=draws)) * (1 + warmup * np.exp(-seconds / 10))
    failed = draws.random(n) < 0.004
    return pd.DataFrame(
        {
            "timestamp": pd.Timestamp("2025-03-03 09:00")
            + pd.to_timedelta((seconds * 1000).round(), unit="ms"),
            "endpoint": np.array(["/home", "/search", "/checkout"])[endpoint],
            "latency_ms": np.where(failed, 1, latency.round(1)),
            "status": np.where(failed, 503, 200),
        }
    )
