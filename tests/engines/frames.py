"""Tables with the faults of real ones, and what it takes for two results to agree."""

import numpy as np
import pandas as pd
import pytest
from scipy import signal

START = pd.Timestamp("2025-03-01")
AWKWARD = {
    "variant": 'arm"; DROP TABLE kept; --',
    "user_id": "select",
    "assigned_at": "it's /* a */ day",
    "device": "group",
    "converted": "đã mua `?` %s",
    "revenue": "$1 \\ ${x} {y}.z",
}


def users(n=20_000, seed=1):
    """The variant converts more people, who each spend less. Only those who bought have a revenue."""
    rng = np.random.default_rng(seed)
    treated, habit = rng.random(n) < 0.5, rng.gamma(2, 1, n)
    converted = rng.random(n) < np.where(treated, 0.13, 0.08)
    sessions = 1 + rng.poisson(habit)
    return pd.DataFrame(
        {
            "user_id": rng.permutation(n) * 7,
            "variant": np.where(treated, "new", "control"),
            "assigned_at": START + pd.to_timedelta(rng.integers(0, 9 * 86_400, n), unit="s"),
            "device": rng.choice(["phone", "desktop", "it's \\ ${odd}", None], n, p=[0.5, 0.3, 0.15, 0.05]),
            "converted": converted,
            "revenue": np.where(converted, rng.lognormal(np.where(treated, 2.8, 3), 0.7).round(2), np.nan),
            "minutes": (10 * habit + rng.normal(0.3 * treated, 4)).round(3),
            "minutes_before": np.where(rng.random(n) < 0.9, 10 * habit + rng.normal(0, 4, n), np.nan),
            "sessions": sessions,
            "clicks": rng.binomial(3 * sessions, np.where(treated, 0.21, 0.2)),
        }
    )


def orders(people, n=15_000, seed=2):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "order_id": np.arange(n) + 10**6,
            "user_id": np.append(rng.choice(people["user_id"], n - 50), np.arange(50) * 7 + 1),
            "ordered_at": START + pd.to_timedelta(rng.integers(-5 * 86_400, 14 * 86_400, n), unit="s"),
            "amount": rng.lognormal(3, 0.8, n).round(2),
        }
    )


def same_interval(ours, theirs, share=1e-6):
    """Each of the three numbers lies within a `share` of the interval's width."""
    width = theirs.high - theirs.low
    slack = share * width if np.isfinite(width) else 1e-9
    assert tuple(vars(ours).values()) == pytest.approx(tuple(vars(theirs).values()), abs=slack, rel=1e-15)


def same_lifts(ours, theirs, exact=1e-6):
    """A permutation test shuffles bins that are nearly, not exactly, the same."""
    assert ours.keys() == theirs.keys()
    for label, lift in theirs.items():
        assert (ours[label].control.users, ours[label].treatment.users) == (
            lift.control.users,
            lift.treatment.users,
        )
        shuffled = "permutation" in (ours[label].method, lift.method)
        same_interval(ours[label].difference, lift.difference, 0.04 if shuffled else exact)


def same_analysis(ours, theirs, exact=1e-6):
    assert (ours.verdict, ours.reason, ours.users) == (theirs.verdict, theirs.reason, theirs.users)
    assert [(each.code, each.level) for each in ours.checks] == [
        (each.code, each.level) for each in theirs.checks
    ]
    counted = [
        [str(each.finding) for each in side.checks if each.code != "extremes"] for side in (ours, theirs)
    ]
    assert counted[0] == counted[1]
    for mine, metric in zip(ours.metrics, theirs.metrics, strict=True):
        assert (mine.name, mine.kind) == (metric.name, metric.kind)
        assert [each.method for each in mine.comparisons.values()] == [
            each.method for each in metric.comparisons.values()
        ]
        assert mine.variance_removed == pytest.approx(metric.variance_removed, abs=exact)
        same_lifts(mine.comparisons, metric.comparisons, exact)
    for mine, part in zip((*ours.trend, *ours.segments), (*theirs.trend, *theirs.segments), strict=True):
        assert (mine.column, mine.label) == (part.column, part.label)
        same_lifts(mine.comparisons, part.comparisons, exact)


def requests(n=30_000, seed=3, slower=1.0, queued=True):
    """A server that queues, or else independent requests. Two in a hundred fail."""
    rng = np.random.default_rng(seed)
    endpoint = rng.choice(["/search", "/cart", "/pay"], n, p=[0.6, 0.3, 0.1])
    load = signal.lfilter([0.03], [1, -0.995], rng.normal(size=n)) * queued
    began = START + pd.to_timedelta(np.sort(rng.integers(0, 600 * 10**6, n)), unit="us")
    times = slower * np.exp(rng.normal(4 + 0.5 * (endpoint == "/pay"), 0.4) + load)
    status = np.where(rng.random(n) < 0.02, 503, 200)
    return pd.DataFrame({"timestamp": began, "endpoint": endpoint, "latency_ms": times, "status": status})
