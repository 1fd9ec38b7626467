"""Latency intervals and verdicts on requests whose true distribution is known."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy import special

from benchmarks.calibration.study import Study, Trial
from stats_core import latency
from stats_core.inference import wilson
from stats_core.latency import Requests, TargetVerdict, Verdict

MOVED = (Verdict.SLOWER, Verdict.FASTER, Verdict.FAILING)
PLAIN = "independent order statistics"


class World(NamedTuple):
    name: str
    draw: Callable[[np.random.Generator], np.ndarray]
    quantile: Callable[[float], float]


def lognormal(n, correlation=0.0, sigma=0.5, name=""):
    def draw(rng):
        noise = rng.normal(size=n + 100)
        if correlation:
            from scipy.signal import lfilter

            noise = lfilter([math.sqrt(1 - correlation**2)], [1, -correlation], noise)
        return np.exp(3 + sigma * noise[100:])

    name = name or (f"autocorrelation {correlation}" if correlation else "independent log-normal")
    return World(f"{name}, {n:,} requests", draw, lambda q: math.exp(3 + sigma * special.ndtri(q)))


def queue(n):
    # A settled M/M/1 queue's response time is exponential, with mean 1 / (1 − load).
    return World(
        f"queue at 70% load, {n:,} requests",
        lambda rng: latency.queue(n, rng=rng),
        lambda q: -math.log1p(-q) / 0.3,
    )


def behind_work(n):
    """A queue whose bursts are half hidden by each request's own work. Its truth is from 4 million draws."""

    @cache
    def quantile(q):
        rng = np.random.default_rng(0)
        return np.quantile(rng.exponential(1 / 0.3, 4_000_000) + rng.lognormal(2.5, 0.7, 4_000_000), q)

    name = f"queue behind independent work, {n:,} requests"
    return World(name, lambda rng: latency.queue(n, rng=rng) + rng.lognormal(2.5, 0.7, n), quantile)


def reshaped(world, name, change):
    """A rising function of the durations changes their percentiles in the same way."""
    return World(name, lambda rng: change(world.draw(rng)), lambda q: float(change(world.quantile(q))))


FRIENDLY, CORRELATED, QUEUE = lognormal(20_000), lognormal(20_000, 0.9), queue(20_000)
SHORT, SMALL = lognormal(2000), lognormal(100)
SKEWED = lognormal(2000, sigma=2, name="very skewed")
TIED = reshaped(SHORT, "rounded to 5 ms, 2,000 requests", lambda x: 5 * np.round(x / 5))
ZEROS = reshaped(SHORT, "about half zeros, 2,000 requests", lambda x: np.maximum(x - 20, 0))


def unordered(values):
    return Requests(values, in_order=False)


def percentile(world, p, rng):
    values, truth = world.draw(rng), world.quantile(p / 100)
    ours, plain = (Requests(values, in_order=flag).successes.estimates([p])[p][0] for flag in (True, False))
    width = (
        (ours.high - ours.low) / (plain.high - plain.low)
        if 0 < plain.high - plain.low < math.inf
        else math.nan
    )
    return Trial(truth in ours, truth in plain, width)


def change(before, after, p, relative, rng):
    old, new = before.draw(rng), 1.2 * after.draw(rng)
    results = latency.compare(old, new), latency.compare(unordered(old), unordered(new))
    ours, plain = ((each.relative if relative else each.changes)[p] for each in results)
    truth = 0.2 if relative else 0.2 * before.quantile(p / 100)
    return Trial(
        truth in ours, truth in plain, (ours.high - ours.low) / (plain.high - plain.low), ours.low > 0
    )


def verdict(before, after, slowdown, rng):
    """With no margin, so that only the intervals stand between noise and an alarm."""
    old, new = before.draw(rng), after.draw(rng)
    plain = latency.compare(unordered(old), unordered(new)).changes.values()
    return Trial(
        latency.compare(old, new, margin=0).verdict in MOVED,
        any(0 not in each for each in plain),
        found=latency.compare(old, new * slowdown).verdict is Verdict.SLOWER,
    )


def same(world, slowdown, rng):
    old, new = world.draw(rng), world.draw(rng)
    return Trial(
        latency.compare(old, new * slowdown).verdict is Verdict.SAME,
        found=latency.compare(old, new).verdict is Verdict.SAME,
    )


def under_margin(world, slowdown, rng):
    old, new = world.draw(rng), world.draw(rng)
    return Trial(
        latency.compare(old, new * slowdown).regressed, found=latency.compare(old, new * 1.07).regressed
    )


def endpoints(rng, count=20, each=500):
    def run(slowdown=1.0):
        codes = rng.integers(count, size=count * each)
        times = rng.lognormal(3 + codes / count, 0.5) * np.where(codes == 0, slowdown, 1)
        names = [f"/{at}" for at in range(count)]
        return Requests(times, bad=rng.random(codes.size) < 0.02, labels=codes, names=names)

    old, new = run(), run()
    medians = [
        [group.successes.estimates([50])[50][0] for group in (old.groups[at], new.groups[at])]
        for at in old.groups
    ]
    return Trial(
        latency.compare(old, new, margin=0).verdict in MOVED,
        any(abs(b.value - a.value) > math.hypot(a.high - a.low, b.high - b.low) / 2 for a, b in medians),
        found=latency.compare(old, run(1.25)).verdict is Verdict.SLOWER,
    )


def several_runs(before, after, rng):
    old, new = ([SHORT.draw(rng) * rng.lognormal(0, 0.05) for _ in range(count)] for count in (before, after))
    return Trial(
        latency.compare(old, new, margin=0).verdict in MOVED,
        latency.compare(old[0], new[0], margin=0).verdict in MOVED,
        found=latency.compare(old, [1.3 * run for run in new]).verdict is Verdict.SLOWER,
    )


def few_runs(before, after, rng):
    old, new = ([SHORT.draw(rng) * rng.lognormal(0, 0.05) for _ in range(count)] for count in (before, after))
    return Trial(
        latency.compare(old, new).regressed,
        latency.compare(old[0], new[0]).regressed,
        found=latency.compare(old, [1.24 * run for run in new]).regressed,
    )


def error_rate(world, rate, rng):
    values = world.draw(rng)
    bad = values > world.quantile(1 - rate)
    ours, plain = latency.summarize(Requests(values, bad=bad)).error_rate, wilson(bad.sum(), bad.size)
    return Trial(rate in ours, rate in plain, (ours.high - ours.low) / (plain.high - plain.low))


def target(world, p, rng):
    values, limit = world.draw(rng), world.quantile(p / 100)
    return Trial(
        latency.check_target(values, limit, p).verdict is not TargetVerdict.UNCLEAR,
        latency.check_target(unordered(values), limit, p).verdict is not TargetVerdict.UNCLEAR,
        found=latency.check_target(values, world.quantile(1 - 3 * (1 - p / 100)), p).verdict
        is TargetVerdict.MISSED,
    )


def steady(world, rng):
    values = world.draw(rng)
    found = latency.over_time(Requests(values))
    cold = values * (1 + 5 * np.exp(-np.arange(values.size) / (0.03 * values.size)))
    return Trial(
        found.warmup is not None or found.drift.verdict in MOVED,
        found=latency.over_time(Requests(cold)).warmup is not None,
    )


def slowest(rng, count=10):
    def clear(slowdown):
        codes = rng.integers(count, size=1000 * count)
        times = rng.lognormal(3, 0.5, codes.size) * np.where(codes == 0, slowdown, 1)
        return latency.by_group(Requests(times, labels=codes, names=range(count))).clear

    return Trial(clear(1), found=clear(1.4))


def failing(rng, n, rate, burst=1, outage=0.0, depth=1.0):
    """Three endpoints at 40 requests a second. Failures come in bursts of geometric length."""
    bad = np.zeros(n, bool)
    for start in rng.integers(n, size=rng.poisson(n * rate / burst)):
        bad[start : start + rng.geometric(1 / burst)] = True
    down = int(outage * n)
    start = rng.integers(n - down + 1)
    bad[start : start + down] |= rng.random(down) < depth
    labels, names = rng.choice(3, n, p=[0.7, 0.25, 0.05]), ["/a", "/b", "/c"]
    return Requests(rng.lognormal(3, 0.5, n), "ms", bad, None, np.arange(n) / 40, labels, names)


def outage(n, rate, burst, length, depth, rng):
    old, new = (failing(rng, n, rate, burst) for _ in range(2))
    return Trial(
        latency.compare(old, new).regressed,
        found=latency.compare(old, failing(rng, n, rate, burst, length, depth)).regressed,
    )


def outage_target(n, rate, burst, length, depth, rng):
    def missed(run):
        return latency.check_target(run, 1e6, 100 * (1 - rate)).verdict is TargetVerdict.MISSED

    return Trial(
        missed(failing(rng, n, rate, burst)), found=missed(failing(rng, n, rate, burst, length, depth))
    )


def covers(name, world, trial, *, limit=0.93, usual=PLAIN, **more):
    return Study(
        name, world if isinstance(world, str) else world.name, "coverage", 0.95, limit, trial, usual, **more
    )


def alarms(name, data, trial, **more):
    return Study(name, data, "false alarms", 0.05, 0.07, trial, **more)


UNEVEN = "300 requests against 20,000"
STUDIES = [
    *(
        covers(f"p{p:g}", world, partial(percentile, world, p), limit=limit, runs=1500, quick_runs=quick)
        for world, limit, quick, percentiles in (
            (FRIENDLY, 0.93, 200, (50, 95, 99, 99.9)),
            (CORRELATED, 0.93, 200, (50, 95, 99)),
            (QUEUE, 0.90, 200, (50, 95, 99)),
            (lognormal(2000, 0.9), 0.93, 0, (50, 95, 99)),
            (lognormal(2000, 0.3), 0.93, 0, (50, 95)),
            (queue(2000), 0.90, 0, (50, 95)),
            (behind_work(5000), 0.93, 0, (50, 95)),
            (lognormal(10), 0.93, 0, (50,)),
            (SMALL, 0.93, 0, (50, 95)),
            (SKEWED, 0.93, 0, (99,)),
            (TIED, 0.93, 0, (50, 95)),
            (ZEROS, 0.93, 0, (50,)),
        )
        for p in percentiles
    ),
    *(
        covers(
            f"{'Relative change' if relative else 'Change'} in p{p}",
            data or before,
            partial(change, before, after, p, relative),
            limit=0.90 if before is QUEUE else 0.93,
            effect="20% slower",
            runs=600,
        )
        for before, after, data, p, relative in (
            (SHORT, SHORT, "", 50, False),
            (SHORT, SHORT, "", 99, True),
            (SMALL, SMALL, "", 50, True),
            (lognormal(300), FRIENDLY, UNEVEN, 95, False),
            (QUEUE, QUEUE, "", 95, True),
        )
    ),
    *(
        alarms(
            "Slower or faster",
            data or before.name,
            partial(verdict, before, after, slowdown),
            usual="any of five independent intervals",
            effect=f"{slowdown - 1:.0%} slower",
            runs=500,
            quick_runs=100 if before is QUEUE else 0,
        )
        for before, after, data, slowdown in (
            (SHORT, SHORT, "", 1.1),
            (QUEUE, QUEUE, "", 1.25),
            (SMALL, SMALL, "", 1.4),
            (TIED, TIED, "", 1.1),
            (lognormal(300), FRIENDLY, UNEVEN, 1.2),
        )
    ),
    alarms(
        "The same, when 5% slower", FRIENDLY.name, partial(same, FRIENDLY, 1.05), effect="no change", runs=300
    ),
    alarms(
        "Past a 5% margin, when 2% slower",
        FRIENDLY.name,
        partial(under_margin, FRIENDLY, 1.02),
        effect="7% slower",
        runs=300,
    ),
    alarms(
        "Slower or faster",
        "20 endpoints with failures, 10,000 requests",
        endpoints,
        usual="each endpoint's median",
        effect="one is 25% slower",
        runs=150,
    ),
    *(
        alarms(
            "Slower or faster",
            f"{before} runs against {after}, which differ by 5%",
            partial(several_runs, before, after),
            usual="one run on each side",
            effect="30% slower",
            runs=300,
        )
        for before, after in ((3, 3), (5, 1))
    ),
    *(
        alarms(
            "A regression",
            f"{before} runs against {after}, which differ by 5%",
            partial(few_runs, before, after),
            usual="one run on each side",
            effect="24% slower",
            runs=400,
        )
        for before, after in ((2, 1), (2, 2), (3, 2))
    ),
    *(
        alarms(
            name,
            f"{rate:.1%} fail {f'in bursts of about {burst}' if burst > 1 else 'at random'}, {n:,} requests",
            partial(trial, n, rate, burst, length, depth),
            effect=f"{depth:.0%} fail for {length:.0%} of the run",
            runs=400,
            quick_runs=40 if (n, burst) == (2000, 10) else 0,
        )
        for name, trial in (("A regression", outage), ("Target missed, on the line", outage_target))
        for n, rate, burst, length, depth in (
            (12_000, 0.003, 1, 0.02, 1),
            (12_000, 0.01, 1, 0.15, 0.3),
            (12_000, 0.1, 1, 0.15, 1),
            (12_000, 0.01, 20, 0.15, 1),
            (12_000, 0.02, 50, 0.15, 1),
            (2000, 0.02, 10, 0.15, 1),
            (2000, 0.02, 20, 0.15, 1),
            (300, 0.02, 3, 0.15, 1),
        )
    ),
    covers("Error rate", "1% at random, 2,000 requests", partial(error_rate, SHORT, 0.01), usual="Wilson"),
    covers(
        "Error rate",
        "2% in bursts, 20,000 requests",
        partial(error_rate, CORRELATED, 0.02),
        usual="Wilson",
        runs=1500,
    ),
    covers(
        "Error rate",
        "5% time out in a queue, 20,000 requests",
        partial(error_rate, QUEUE, 0.05),
        usual="Wilson",
        limit=0.90,
        runs=1500,
    ),
    *(
        alarms(
            f"Target at {p}% met or missed, on the line",
            world.name,
            partial(target, world, p),
            usual="binomial",
            effect="three times the budget",
            runs=1000,
        )
        for world, p in ((SHORT, 99), (CORRELATED, 99), (QUEUE, 95), (QUEUE, 99), (queue(2000), 99))
    ),
    *(
        alarms("Warm-up or drift", world.name, partial(steady, world), effect="a cold start", runs=150)
        for world in (SHORT, QUEUE)
    ),
    alarms(
        "The slowest endpoint",
        "10 equal endpoints, 10,000 requests",
        slowest,
        effect="one is 40% slower",
        runs=150,
    ),
]
