"""A/B tests under known truth: intervals, false claims in each direction, and the power of plans."""

import math
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import special

from benchmarks.calibration.study import Study, Trial
from stats_core import Estimate, ab, inference
from stats_core.ab.experiment import from_counts
from stats_core.ab.rates import score
from stats_core.ab.sequential import critical_z, even_looks

Z = inference.critical_value(0.95)
WORSE, BETTER = -1, 1


def revenue(rng, users, buyers=0.01):
    amounts = (rng.random(users) < buyers).astype(float)
    amounts[amounts > 0] = rng.lognormal(3, 1, np.count_nonzero(amounts))
    return amounts


def welch(a, b):
    error, df = inference.welch(a.var(ddof=1) / a.size, a.size - 1, b.var(ddof=1) / b.size, b.size - 1)
    return inference.t_test(b.mean() - a.mean(), error, df, 0.95)[0]


def wald(x, n):
    rates = x / n
    gap, reach = rates[1] - rates[0], Z * math.sqrt((rates * (1 - rates) / n).sum())
    return Estimate(gap, gap - reach, gap + reach)


def claims(interval, direction):
    return interval.scaled(direction).low > 0


def width(ours, usual):
    return (ours.high - ours.low) / (usual.high - usual.low) if usual.high > usual.low else math.nan


def rate_coverage(users, rates, rng, relative=False):
    x = rng.binomial(users, rates)
    ours, usual = ab.compare_rates(*zip(x, users, strict=True)), wald(x, np.array(users))
    if relative:
        lift = rates[1] / rates[0] - 1
        return Trial(lift in ours.relative, bool(x[0]) and lift in usual.scaled(users[0] / x[0]))
    gap = rates[1] - rates[0]
    return Trial(
        gap in ours.difference, gap in usual, width(ours.difference, usual), 0 not in ours.difference
    )


def rate_claims(users, rate, direction, rng):
    x = rng.binomial(users, rate)
    ours, usual = ab.compare_rates(*zip(x, users, strict=True)).difference, wald(x, np.array(users))
    return Trial(claims(ours, direction), claims(usual, direction), width(ours, usual))


def mean_coverage(draw, control, gap, rng, relative=False):
    a, b = draw(rng)
    ours, usual = ab.compare_means(a, b), welch(a, b)
    if relative:
        return Trial(gap / control in ours.relative, gap / control in usual.scaled(1 / a.mean()))
    return Trial(
        gap in ours.difference, gap in usual, width(ours.difference, usual), 0 not in ours.difference
    )


def revenue_claims(direction, rng, summed=False):
    def compare(a, b):
        if not summed:
            return ab.compare_means(a, b).difference
        groups = {name: (arm.mean(), arm.std(ddof=1), arm.size) for name, arm in (("A", a), ("B", b))}
        return from_counts(groups).metrics[0].contrasts[0].at(Z).difference

    a, b = revenue(rng, 18_000), revenue(rng, 2000)
    ours, usual = compare(a, b), welch(a, b)
    return Trial(claims(ours, direction), claims(usual, direction), width(ours, usual))


def revenue_looks(direction, rng):
    a, b = revenue(rng, 18_000), revenue(rng, 2000)
    ours = usual = False
    for share, z in zip(even_looks(3), bars(3, 3), strict=True):
        seen = a[: round(share * a.size)], b[: round(share * b.size)]
        ours |= claims(ab.compare_means(*seen, confidence=1 - 2 * special.ndtr(-z)).difference, direction)
        usual |= claims(welch(*seen), direction)
    return Trial(ours, usual)


@cache
def bars(looked, planned):
    return np.array([critical_z(share, planned, 0.025, "obrien_fleming") for share in even_looks(looked)])


def watched(looked, planned, users, lift, rng):
    """The z of 5% against 5% + `lift` at each look."""
    step = users // looked
    a, b = (rng.binomial(step, rate, looked).cumsum() for rate in (0.05, 0.05 + lift))
    seen = step * np.arange(1, looked + 1)
    z = score(a, seen, b, seen)
    return (z > bars(looked, planned)).any(), (z > Z).any()


def rate_looks(looked, planned, rng):
    return Trial(
        *watched(looked, planned, 32_000, 0, rng), found=watched(looked, planned, 32_000, 0.005, rng)[0]
    )


@cache
def sized(**design):
    return ab.plan(ab.Design(**design)).groups


def planned_power(rng, **design):
    users, today = sized(**design), design["baseline"]
    if design.get("looks"):
        return Trial(watched(design["looks"], design["looks"], users[0], design["lift"], rng)[0])
    margin = design["lift"] if design.get("no_worse") else 0
    target = today + design["lift"] - margin
    if design.get("spread"):
        a, b = rng.normal(today, design["spread"], users[0]), rng.normal(target, design["spread"], users[1])
        return Trial(ab.compare_means(a, b).difference.low > 0)
    x = rng.binomial(users, [today, target])
    return Trial(ab.compare_rates(*zip(x, users, strict=True)).difference.low > -margin)


def many_variants(rng):
    groups = {name: (rng.binomial(5000, 0.1), 5000) for name in "ABCDE"}
    found = ab.analyze_counts(groups).comparisons.values()
    return Trial(any(0 not in each.difference for each in found), any(each.p_value < 0.05 for each in found))


def read(frame, **columns):
    return ab.analyze(frame, arm="arm", control=0, metric="y", **columns)


def ratio(rng):
    arm, views = np.arange(2000) % 2, 1 + rng.negative_binomial(1, 0.15, 2000)
    clicks = rng.binomial(views, rng.beta(2, 8, 2000))
    ours = (
        read(pd.DataFrame({"arm": arm, "y": clicks, "views": views}), per="views").comparisons[1].difference
    )
    usual = wald(np.bincount(arm, clicks), np.bincount(arm, views))
    return Trial(0 in ours, 0 in usual, width(ours, usual))


def pre_period(rng):
    arm, before = np.arange(2000) % 2, rng.gamma(2, 5, 2000)
    y = before + rng.normal(0, 5, 2000) + 0.7 * arm
    ours = (
        read(pd.DataFrame({"arm": arm, "y": y, "before": before}), before="before").comparisons[1].difference
    )
    usual = welch(y[arm == 0], y[arm == 1])
    return Trial(0.7 in ours, 0.7 in usual, width(ours, usual), ours.low > 0)


def repeated_users(rng):
    user = np.repeat(np.arange(600), rng.integers(1, 12, 600))
    y = rng.normal(0, 1, 600)[user] + rng.normal(0, 1, user.size)
    ours = read(pd.DataFrame({"arm": user % 2, "y": y, "id": user}), unit="id").comparisons[1].difference
    return Trial(0 in ours, 0 in welch(y[user % 2 == 0], y[user % 2 == 1]))


def daily_totals(days, share, lift, rng):
    """Revenue with a weekly pattern, as a dashboard shows it: one total for each group and day."""
    traffic = rng.poisson(3000 * rng.uniform(0.6, 1.4, days))
    users = np.stack([(control := rng.binomial(traffic, share)), traffic - control])
    rates = 0.03 * np.resize([1, 1, 1, 1, 1.1, 1.6, 1.5], days) * np.array([[1], [1 + lift]])
    totals = [rng.lognormal(3, 1, buyers).sum() for buyers in rng.binomial(users, rates).ravel()]
    frame = pd.DataFrame({"arm": np.repeat([0, 1], days), "day": np.tile(np.arange(days), 2), "y": totals})
    options = {
        "users": "n",
        "day": "day",
        "running_totals": False,
        "design": ab.Design(split=(share, 1 - share)),
    }
    ours = read(frame.assign(n=users.ravel()), **options).comparisons[1].difference
    truth = lift * math.exp(3.5) * np.average(rates[0], weights=traffic)
    usual = welch(*(np.reshape(totals, users.shape) / users))
    return Trial(truth in ours, truth in usual, width(ours, usual), ours.low > 0 if lift else math.nan)


def rounded_rates(rng):
    rates = (100 * rng.binomial(10**6, rng.uniform(0.04, 0.06), 2) / 10**6).round(1)
    frame = pd.DataFrame({"arm": [0, 1], "n": 10**6, "y": rates})
    ours = read(frame, users="n", summed_as="percent", running_totals=False).comparisons[1].difference
    return Trial(0 in ours, 0 in wald(rates * 10**4, np.full(2, 10**6)))


def clusters(rng):
    store = np.repeat(np.arange(40), rng.integers(5, 60, 40))
    y = rng.normal(0, 1, 40)[store] + rng.normal(0, 1, store.size)
    frame = pd.DataFrame({"arm": store % 2, "y": y, "store": store})
    ours = read(frame, unit="store", repeats="average").comparisons[1].difference
    return Trial(0 in ours, 0 in welch(y[store % 2 == 0], y[store % 2 == 1]))


def drifting_days(rng):
    arm, day = rng.integers(0, 2, 4000), np.arange(4000) // 200
    y = rng.normal(0, 0.5, 20).cumsum()[day] + rng.normal(0, 1, 4000)
    ours, usual = ab.compare_means(y[arm == 0], y[arm == 1]).difference, welch(y[arm == 0], y[arm == 1])
    return Trial(0 in ours, 0 in usual, width(ours, usual))


def sound_test(rng, segments=False):
    frame = pd.DataFrame({"arm": rng.integers(0, 2, 3000), "y": rng.random(3000) < 0.3})
    found = read(frame.assign(part=rng.integers(0, 6, 3000)), segments=("part",))
    if not segments:
        return Trial(found.verdict == "invalid", any(check.p_value < 0.05 for check in found.checks))
    parts = [part.comparisons[1] for part in found.segments]
    return Trial(any(0 not in each.difference for each in parts), any(each.p_value < 0.05 for each in parts))


def covers(name, data, trial, usual, **options):
    return Study(name, data, "coverage", 0.95, 0.93, trial, usual, **options)


def one_direction(name, data, trial, usual, **options):
    return Study(name, data, "false alarms", 0.025, 0.035, trial, usual, **options)


def powered(data, runs, quick_runs=0, **design):
    trial = partial(planned_power, **design)
    return Study("Power of a plan", data, "power", 0.8, 0.79, trial, runs=runs, quick_runs=quick_runs)


RATES = {
    "5% against 5.5%, 31,234 each": ((31_234, 31_234), (0.05, 0.055)),
    "0.1% against 0.5%, 2,000 each": ((2000, 2000), (0.001, 0.005)),
    "30% against 60%, 25 each": ((25, 25), (0.3, 0.6)),
    "1% against 2%, 18,000 and 2,000": ((18_000, 2000), (0.01, 0.02)),
}
MEAN_REVENUE = 0.01 * math.exp(3.5)
MEANS = {
    "Normal, 90 and 10 with triple the spread": (lambda r: (r.normal(9, 1, 90), r.normal(11, 3, 10)), 9, 2),
    "Log-normal, 40 each, one doubled": (
        lambda r: (r.lognormal(0, 1, 40), 2 * r.lognormal(0, 1, 40)),
        *[math.exp(0.5)] * 2,
    ),
    "Tied counts, 900 and 100": (lambda r: (r.poisson(0.5, 900), r.poisson(0.7, 100)), 0.5, 0.2),
    "Revenue, 99% zeros, 18,000 and 2,000 with 50% more buyers": (
        lambda r: (revenue(r, 18_000), revenue(r, 2000, 0.015)),
        MEAN_REVENUE,
        MEAN_REVENUE / 2,
    ),
}
ZERO_HEAVY = "Revenue, 99% zeros, 18,000 and 2,000"
CLAIMS = {WORSE: "False “worse”", BETTER: "False “better”"}

STATED = "the stated one"

STUDIES = [
    *(
        covers(
            "Difference of rates",
            data,
            partial(rate_coverage, *case),
            "Wald",
            effect=STATED,
            runs=1500,
            quick_runs=200,
        )
        for data, case in RATES.items()
    ),
    *(
        covers(
            "Relative lift of a rate",
            data,
            partial(rate_coverage, *case, relative=True),
            "Wald over the control",
            runs=1000,
        )
        for data, case in list(RATES.items())[:2]
    ),
    *(
        one_direction(
            f"{claim}, rates",
            "0.5%, 18,000 and 2,000",
            partial(rate_claims, (18_000, 2000), 0.005, side),
            "Wald",
            runs=1000,
        )
        for side, claim in CLAIMS.items()
    ),
    *(
        covers(
            "Difference of averages", data, partial(mean_coverage, *case), "Welch", effect=STATED, runs=1000
        )
        for data, case in MEANS.items()
    ),
    covers(
        "Relative lift of an average",
        list(MEANS)[-1],
        partial(mean_coverage, *list(MEANS.values())[-1], relative=True),
        "Welch over the control",
        runs=600,
    ),
    *(
        one_direction(
            f"{claim}, averages",
            ZERO_HEAVY,
            partial(revenue_claims, side),
            "Welch",
            runs=1500,
            quick_runs=200 * (side == WORSE),
        )
        for side, claim in CLAIMS.items()
    ),
    one_direction(
        "False “worse”, summary rows",
        ZERO_HEAVY,
        partial(revenue_claims, WORSE, summed=True),
        "Welch",
        runs=1500,
    ),
    *(
        one_direction(
            f"{claim}, 3 planned looks",
            ZERO_HEAVY,
            partial(revenue_looks, side),
            "Welch at each look",
            runs=600,
        )
        for side, claim in CLAIMS.items()
    ),
    *(
        one_direction(
            "False “better”, rates",
            data,
            partial(rate_looks, *looks),
            "z-test at each look",
            effect="5% to 5.5%",
            runs=20_000,
            quick_runs=3000,
        )
        for data, looks in {
            "5 planned looks": (5, 5),
            "21 daily looks, none planned": (21, 1),
            "21 daily looks, 5 planned": (21, 5),
        }.items()
    ),
    Study(
        "Any false claim",
        "4 variants",
        "false alarms",
        0.05,
        0.065,
        many_variants,
        "No correction",
        runs=1500,
        quick_runs=150,
    ),
    Study(
        "Any false claim",
        "6 segments",
        "false alarms",
        0.05,
        0.065,
        partial(sound_test, segments=True),
        "No correction",
        runs=800,
    ),
    Study(
        "A sound test called invalid",
        "6 segments",
        "false alarms",
        0.002,
        0.006,
        sound_test,
        "Each check at 5%",
        runs=800,
    ),
    covers(
        "Ratio of sums",
        "Clicks per view, users differ",
        ratio,
        "Views as independent",
        runs=1000,
        quick_runs=100,
    ),
    covers("Difference with a pre-period", "Correlation 0.8", pre_period, "Welch", effect=STATED, runs=1000),
    covers("Difference of averages", "1 to 11 rows for each user", repeated_users, "Rows as users", runs=800),
    covers(
        "Difference of averages", "A level that drifts from day to day", drifting_days, "Welch", runs=1500
    ),
    covers("Difference of averages", "40 stores of 5 to 59 rows", clusters, "Rows as users", runs=1000),
    *(
        covers(
            "Daily totals of revenue",
            data,
            partial(daily_totals, *case),
            "Welch on the days",
            effect="+20%",
            runs=1000,
        )
        for data, case in {
            "7 days": (7, 0.5, 0),
            "14 days, split 90/10": (14, 0.9, 0),
            "21 days, a real lift": (21, 0.5, 0.2),
        }.items()
    ),
    covers("Difference of rates", "A million each, rounded to 0.1 points", rounded_rates, "Wald", runs=1000),
    powered("5% to 5.5%", 6000, 1000, baseline=0.05, lift=0.005),
    powered("5% to 5.5%, split 90/10", 8000, baseline=0.05, lift=0.005, split=(9, 1)),
    powered("5% to 5.5%, 5 looks", 40_000, 3000, baseline=0.05, lift=0.005, looks=5),
    powered("5%, no worse than 4.5%", 8000, baseline=0.05, lift=0.005, no_worse=True),
    powered("Average, half a standard deviation", 12_000, baseline=10, spread=2, lift=1),
]
