"""A/B readouts and plans, beside tea-tasting."""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks.speed.race import Race
from stats_core import ab
from stats_core.ab import formulas, multiplicity, sequential

METRICS = ("converted", "revenue", "visits")


def experiment(users, shares=(0.5, 0.5)):
    rng = np.random.default_rng(0)
    converted = rng.random(users) < 0.05
    labels = np.array(["control", *(f"variant {at}" for at in range(1, len(shares)))])
    return pd.DataFrame(
        {
            "user": rng.permutation(users),
            "arm": pd.array(rng.choice(labels, users, p=shares), dtype="str"),
            "day": np.datetime64("2026-03-02", "s") + rng.integers(0, 28 * 86_400, users),
            "device": pd.array(rng.choice(["phone", "desktop", "tablet"], users), dtype="str"),
            "converted": converted.astype(int),
            "revenue": converted * rng.lognormal(3, 1, users),
            "visits": rng.poisson(4, users),
            "visits_before": rng.poisson(4, users),
        }
    )


def readout(frame, **columns):
    roles = {"metric": METRICS[0], "others": METRICS[1:]} | columns
    return partial(ab.analyze, frame, arm="arm", control="control", **roles)


def tea(frame, **metrics):
    import tea_tasting as tt

    metrics = metrics or {name: tt.Mean(name) for name in METRICS}
    return partial(tt.Experiment(metrics, variant="arm").analyze, frame, "control", all_variants=True)


def comparisons(users, shares=(0.5, 0.5), **columns):
    frame = experiment(users, shares)
    return readout(frame, **columns), tea(frame)


def every_check(users):
    frame = experiment(users)
    return readout(frame, unit="user", day="day", segments=("device",)), None


def repeated_rows(rows):
    frame = experiment(rows // 3)
    return readout(pd.concat([frame] * 3, ignore_index=True), unit="user"), None


def adjusted_ratio(users):
    import tea_tasting as tt

    frame = experiment(users)
    ours = readout(frame, metric="revenue", per="visits", before="visits_before", others=())
    return ours, tea(frame, ratio=tt.RatioOfMeans("revenue", "visits", "visits_before"))


def afresh(work):
    """Time the work itself, not the memory of its last run."""

    def run():
        for remembered in (
            sequential.bounds,
            sequential.drift_for,
            sequential._running,
            multiplicity.tail_for,
            formulas.exact_power,
        ):
            remembered.cache_clear()
        return work()

    return run


def plan(_, **design):
    return afresh(
        partial(ab.plan, ab.Design(**{"baseline": 0.05, "lift": 0.005, "daily_users": 3000} | design))
    ), None


def rejudge(users):
    layout = ab.ExperimentLayout(
        arm="arm", control="control", metric=METRICS[0], others=METRICS[1:], day="day"
    )
    return partial(ab.judge, ab.gather(experiment(users), layout), ab.Design(alpha=0.1)), None


def guess_wide(columns):
    noise = pd.DataFrame(np.random.default_rng(0).random((1000, columns))).add_prefix("x")
    return partial(ab.guess_layout, pd.concat([experiment(1000), noise], axis=1)), None


RACES = [
    Race(
        "Readout: 3 metrics, with the split, blank and extreme checks",
        comparisons,
        2_000_000,
        "tea-tasting",
        2,
        (1000, 200_000),
    ),
    Race(
        "Readout: the same with IDs, 28 days and segments checked too",
        every_check,
        2_000_000,
        other_sizes=(1000, 200_000),
    ),
    Race(
        "Readout: split 90/10",
        partial(comparisons, shares=(0.9, 0.1)),
        2_000_000,
        "tea-tasting",
        other_sizes=(20_000,),
    ),
    Race("Readout: 8 variants", partial(comparisons, shares=(1 / 9,) * 9), 2_000_000, "tea-tasting"),
    Race("Readout: a ratio with a pre-period column", adjusted_ratio, 2_000_000, "tea-tasting"),
    Race("Readout: each user's row three times", repeated_rows, 1_500_000, other_sizes=(150_000,)),
    Race("Readout: a change of settings", rejudge, 2_000_000, other_sizes=(1000,)),
    Race("Guess the columns of a wide table", guess_wide, 2000, other_sizes=(200,)),
    Race("Plan: 5% to 5.5%", plan, 1),
    Race("Plan: 8 variants and 20 looks", partial(plan, variants=8, looks=20), 1),
    Race("Plan: few events, split 99/1", partial(plan, baseline=0.001, lift=0.002, split=(99, 1)), 1),
    Race(
        "Seven formulas with exact power",
        lambda _: (afresh(partial(ab.compare_formulas, 0.05, 0.005)), None),
        1,
    ),
    Race(
        "Peeking: A/A tests of 30 days",
        lambda tests: (afresh(partial(ab.simulate_peeking, 30, tests)), None),
        10_000,
    ),
]
