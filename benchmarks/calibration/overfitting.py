"""Verdicts on training logs whose true curve is known, and on curves through pure noise."""

import numpy as np
import pandas as pd
from scipy import signal

from benchmarks.calibration.study import Study, Trial
from stats_core import overfitting
from stats_core.overfitting import LogColumns, LogVerdict

COLUMNS = LogColumns(("val_loss",))
WIGGLES = {
    "independent noise": lambda rng, n: rng.standard_normal(n),
    "noise correlated in time (0.6)": lambda rng, n: signal.lfilter(
        [0.8], [1, -0.6], rng.standard_normal(n + 20)
    )[20:],
    "spikes in 5% of epochs": lambda rng, n: (
        rng.standard_normal(n) + (rng.random(n) < 0.05) * rng.exponential(10, n)
    ),
    "scores rounded to 0.05": lambda rng, n: 2 * np.round(rng.standard_normal(n) / 2),
}
LOGS = [
    (20, "independent noise"),
    (20, "noise correlated in time (0.6)"),
    (300, "noise correlated in time (0.6)"),
]
LOGS += [(60, wiggle) for wiggle in WIGGLES]
SHORT_LOGS = [(epochs, wiggle) for epochs in (6, 10) for wiggle in list(WIGGLES)[:2]]


def true_curve(epochs, speed=25, relapse=0.0):
    time = np.arange(1, epochs + 1) / epochs
    return 0.55 + 1.1 * np.exp(-speed * time) + relapse * time**2


def diagnose(rng, truth, wiggle):
    scores = truth + 0.025 * WIGGLES[wiggle](rng, len(truth))
    return scores, overfitting.diagnose_log(pd.DataFrame({"val_loss": scores}), COLUMNS)


def plateau(epochs, wiggle, claim, planted):
    def trial(rng):
        scores, result = diagnose(rng, true_curve(epochs), wiggle)
        stale = epochs - 1 - scores.argmin() >= 5
        usual = stale if claim is LogVerdict.OVERFITTING else not stale
        found = diagnose(rng, true_curve(epochs, **planted), wiggle)[1].verdict is claim
        return Trial(result.verdict is claim, usual, found=found)

    return trial


def covers(epochs, wiggle, change):
    truth = true_curve(epochs, 9, 0.3) if change == "setback" else true_curve(epochs, 2)

    def trial(rng):
        result = diagnose(rng, truth, wiggle)[1]
        stretches = np.convolve(truth, np.full(result.window, 1 / result.window), "valid")
        slope = np.polyfit(np.linspace(0, 1, result.recent), truth[-result.recent :], 1)[0]
        return Trial(
            (stretches[-1] - stretches.min() if change == "setback" else -slope) in getattr(result, change)
        )

    return trial


TABLES = {
    "100 normal rows": (100, lambda rng, n: (rng.random(n), rng.standard_normal(n))),
    "15 normal rows": (15, lambda rng, n: (rng.random(n), rng.standard_normal(n))),
    "200 rows, x and y log-normal": (200, lambda rng, n: rng.lognormal(0, 1, (2, n))),
    "200 rows, 5 values of x and 2 of y": (
        200,
        lambda rng, n: (rng.integers(0, 5, n), rng.integers(0, 2, n)),
    ),
    "300 rows, y 90% zeros": (
        300,
        lambda rng, n: (rng.random(n), (rng.random(n) < 0.1) * rng.exponential(1, n)),
    ),
}


def unrelated(rows, draw):
    def trial(rng):
        x, y = draw(rng, rows)
        curve = overfitting.degree_curve(x, y, rng=rng)
        related = overfitting.degree_curve(x, y + (x - x.mean()) / x.std() * y.std() / 2, rng=rng)
        return Trial(curve.beats_mean, curve.best_degree > 0, found=related.beats_mean)

    return trial


CLAIMS = (
    (
        "A level log is called overfitting",
        LogVerdict.OVERFITTING,
        {"speed": 9, "relapse": 0.3},
        "no new best in 5 epochs",
        "loss rises by 0.18",
    ),
    (
        "A level log is called improving",
        LogVerdict.IMPROVING,
        {"speed": 2},
        "a new best in the last 5 epochs",
        "loss falls by 0.14",
    ),
)
STUDIES = [
    *(
        Study(
            name,
            f"{epochs} epochs, {wiggle}",
            "false alarms",
            0.05,
            0.065,
            plateau(epochs, wiggle, claim, planted),
            usual,
            effect,
            1000,
            300 if epochs == 60 and "0.6" in wiggle else 0,
        )
        for name, claim, planted, usual, effect in CLAIMS
        for epochs, wiggle in (SHORT_LOGS if claim is LogVerdict.OVERFITTING else []) + LOGS
    ),
    *(
        Study(
            f"A log's {change}",
            f"{epochs} epochs, {wiggle}",
            "coverage",
            0.95,
            0.92,
            covers(epochs, wiggle, change),
            runs=800,
        )
        for change in ("setback", "progress")
        for epochs, wiggle in LOGS
    ),
    *(
        Study(
            "A curve beats the average",
            f"no relation, {data}",
            "false alarms",
            0.05,
            0.065,
            unrelated(*table),
            "lowest error wins",
            "R² of 20%",
            1000,
            300 if table[0] == 100 else 0,
        )
        for data, table in TABLES.items()
    ),
]
