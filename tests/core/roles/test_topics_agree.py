"""The same names and values mean the same in every topic."""

import numpy as np
import pandas as pd
import pytest

from stats_core import Table, ab, correlation, explore, latency, models, overfitting, read_table
from stats_core.models.training import understand_training

ROWS = 120
NOISE = np.random.default_rng(0).uniform(1, 2, ROWS)


def settled(found, role):
    guess = found.answers[role].guess
    return guess.value if guess.settled else None


@pytest.mark.parametrize(
    ("name", "sign", "goal"),
    [("cost", 1, "lower"), ("reward", 1, "higher"), ("zorp", 1, None), ("mse", -1, None)],
)
def test_direction(name, sign, goal):
    values = sign * NOISE
    test = pd.DataFrame({"variant": ["control", "new"] * 60, name: values})
    results = pd.DataFrame({"model": ["a", "b"] * 60, "seed": np.arange(ROWS) // 2, name: values})
    log = pd.DataFrame({"epoch": range(ROWS), f"train_{name}": values, f"val_{name}": values[::-1]})
    assert settled(ab.understand(test, metric=name), "goal") == goal
    assert settled(models.understand(results, metric=name), "goal") == goal
    assert settled(overfitting.understand(log), "goal") == goal


@pytest.mark.parametrize(
    ("labels", "first"), [(["canary", "stable"], "stable"), (["v10", "v9"], "v9"), (["red", "blue"], None)]
)
def test_baseline(labels, first):
    frame = pd.DataFrame({"side": labels * 60, "latency_ms": NOISE})
    order = latency.order_of(Table(frame), "side")
    assert settled(ab.understand(frame, arm="side"), "control") == first
    assert (order.values[0] if order.known else None) == first


@pytest.mark.parametrize(("name", "truth"), [("target", "target"), ("y_true", "y_true"), ("zorp", None)])
def test_truth(name, truth):
    frame = pd.DataFrame({name: NOISE, "xgb": NOISE + NOISE[::-1] / 9, "svm": NOISE - NOISE[::-1] / 5})
    assert settled(models.understand(frame), "truth") == truth
    assert settled(understand_training(frame), "target") == truth
    # These two only choose what is shown first, and so never ask.
    assert explore.understand_drivers(frame)["target"] == (truth or "svm")
    assert correlation.guess_target(frame) == (truth or "svm")


@pytest.mark.parametrize(
    ("order", "target"),
    [("price class age", None), ("price y age", None), ("price age class", "class"), ("id y price age", "y")],
)
def test_one_word_amid_the_features_does_not_settle_the_target(order, target):
    columns = {"id": range(ROWS), "price": NOISE, "age": NOISE[::-1], "y": NOISE**2, "class": ["a", "b"] * 60}
    assert settled(understand_training(pd.DataFrame(columns)[order.split()]), "target") == target


@pytest.mark.parametrize(("labels", "yes"), [(["not spam", "spam"], "spam"), (["red", "blue"], None)])
def test_positive_class(labels, yes):
    frame = pd.DataFrame({"variant": ["control", "new"] * 60, "label": np.take(labels, NOISE > 1.6)})
    assert settled(models.understand(frame.assign(prob=NOISE - 1)), "positive") == yes
    assert settled(ab.understand(frame, metric="label"), "positive") == yes
    assert not yes or explore.understand_groups(frame, outcome="label")["counted"] == (yes,)


def test_totals_ids_and_time():
    days = pd.date_range("2025-01-01", periods=ROWS).strftime("%Y-%m-%d")
    frame = pd.DataFrame({"variant": ["control", "new"] * 60, "user_id": range(ROWS), "date": days})
    frame = frame.assign(revenue=NOISE, latency_ms=NOISE[::-1])
    table = read_table(f"{frame.to_csv(index=False)}Total,,,{NOISE.sum()},{NOISE.sum()}\n".encode())
    test = ab.understand(table, metric="revenue")
    pairs = correlation.correlate(table)
    assert sum(ab.analyze(table, metric="revenue").users.values()) == ROWS
    assert latency.from_table(table).total == pairs.pairs["n"].max() == ROWS
    assert test["unit"] == "user_id"
    assert "user_id" in pairs.excluded
    times = (
        test["day"],
        pairs.time,
        latency.understand(table)["time"],
        explore.understand_trend(table)["time"],
    )
    assert set(times) == {"date"}
