"""Simulated leaderboards. Each maker takes `rng` and `gap` last, and "a" is truly ahead of "b" by `gap`."""

import numpy as np
import pandas as pd
from scipy import signal, special

from stats_core import models
from stats_core.models.analysis import compare_table


def scores(a, b, design, **options):
    return models.compare_scores(
        pd.DataFrame({"a": pd.Series(a), "b": pd.Series(b)}), design=design, **options
    )


def right_or_wrong(n, accuracy, rng, gap):
    latent = 0.8 * rng.normal(size=n) + 0.6 * rng.normal(size=(2, n))
    return scores(latent[0] < special.ndtri(accuracy), latent[1] < special.ndtri(accuracy - gap), "paired")


def separated(n, share, distances, rng):
    """Two models' scores, whose classes lie `distances` apart. Each class has its exact share."""
    y = np.arange(n) < round(n * share)
    noise = 0.8 * rng.normal(size=n) + 0.6 * rng.normal(size=(2, n))
    return y, {name: noise[at] + distances[at] * (y - 0.5) for at, name in enumerate("ab")}


def f1(n, share, rng, gap):
    y, score = separated(n, share, (2 + gap, 2), rng)
    return models.compare_predictions(
        y, {name: each > 0.3 for name, each in score.items()}, metric="f1", rng=rng
    )


def many_classes(classes, n, rng, gap, metric="f1"):
    y = rng.integers(classes, size=n)
    kept = {"a": rng.random(n) < 0.8, "b": rng.random(n) < 0.8 - gap}
    guesses = {name: np.where(each, y, rng.integers(classes, size=n)) for name, each in kept.items()}
    return models.compare_predictions(y, guesses, metric=metric, rng=rng)


def auc(n, share, grades, rng, gap):
    y, score = separated(n, share, (1.2 + gap, 1.2), rng)
    return models.compare_auc(y, {name: each.round() if grades else each for name, each in score.items()})


def patients(design, rng, gap):
    """Ten scans of each of 40 patients. Each model finds some patients harder than others."""
    patient = np.repeat(np.arange(40), 10)
    y, noise = patient < 16, 0.7 * rng.normal(size=(2, 40))[:, patient] + 0.7 * rng.normal(size=(2, 400))
    scores = noise + np.outer((1.2 + gap, 1.2), y - 0.5)
    a, b = scores > 0 if design == "labels" else scores
    frame = pd.DataFrame({"y": y, "a": a, "b": b, "patient": patient})
    return compare_table(
        frame, models.Layout(models.Design(design), ("a", "b"), truth="y", cluster="patient")
    )


def errors(n, metric, rng, gap):
    misses = rng.lognormal(0, 0.7, n) * (0.6 * rng.normal(size=n) + 0.8 * rng.normal(size=(2, n)))
    return models.compare_errors(np.zeros(n), {"a": misses[0], "b": misses[1] * (1 + gap)}, metric=metric)


def forecasts(n, rng, gap):
    misses = signal.lfilter([1], [1, -0.8], rng.normal(size=(2, n + 50)))[:, 50:]
    days = pd.date_range("2024-01-01", periods=n)
    return models.compare_errors(np.zeros(n), {"a": misses[0], "b": misses[1] * (1 + gap)}, clusters=days)


def questions(n, zeros, rng, gap):
    values = rng.lognormal(0, 0.7, n) * rng.lognormal(0, 0.7, (2, n)) * (rng.random((2, n)) >= zeros)
    return scores(values[0] * (1 + gap), values[1], "paired")


def passages(sizes, rng, gap):
    cluster = np.repeat(np.arange(len(sizes)), sizes)
    values = rng.normal(0, 0.6, (2, len(sizes)))[:, cluster] + rng.normal(size=(2, len(cluster)))
    return scores(values[0] + gap, values[1], "paired", clusters=cluster)


def cross_validated(k, repeats, neighbour, rng, gap, n=100):
    """One learner on two sets of three features. With no gap they are drawn alike, so neither is better."""
    y = rng.random(n) < 0.5
    folds = np.concatenate([rng.permutation(n) % k == np.arange(k)[:, None] for _ in range(repeats)])
    accuracy = []
    for distance in (0.7 + gap, 0.7):
        x = rng.normal(size=(n, 3)) + distance * y[:, None]
        if neighbour:
            nearest = np.argsort(((x[:, None] - x) ** 2).sum(axis=2), axis=1)[:, :16]
            first_seen = (~folds[:, nearest]).argmax(axis=2)
            predicted = y[nearest[np.arange(n), first_seen]]
        else:
            centres = [(~folds & each) @ x / (~folds & each).sum(axis=1, keepdims=True) for each in (y, ~y)]
            to_yes, to_no = (((x - each[:, None]) ** 2).sum(axis=2) for each in centres)
            predicted = to_yes < to_no
        accuracy.append(((predicted == y) & folds).sum(axis=1) / folds.sum(axis=1))
    return scores(*accuracy, "folds", folds=k)


def datasets(n, digits, rng, gap):
    values = rng.uniform(0.6, 0.9, n) + rng.lognormal(-4.3, 0.8, n) * rng.normal(size=(2, n))
    return scores((values[0] + gap).round(digits), values[1].round(digits), "datasets")


def runs(sizes, spreads, rng, gap):
    return scores(rng.normal(gap, spreads[0], sizes[0]), rng.normal(0, spreads[1], sizes[1]), "independent")
