"""Predictions of a number, and other losses that each example has."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from stats_core.inference import Floats
from stats_core.messages import InputError, msg
from stats_core.models import means
from stats_core.models.accuracy import check_lengths
from stats_core.models.results import Design, Leaderboard, ModelComparison, check_models, rank, with_others
from stats_core.models.scores import as_numbers, clustered
from stats_core.results import Estimate

_PROBE_ROWS = 5000


def compare_errors(
    y_true: ArrayLike,
    predictions: Mapping[str, ArrayLike],
    *,
    metric: str = "mae",
    clusters: ArrayLike | None = None,
    confidence: float = 0.95,
) -> Leaderboard:
    """Compare predictions of a number by their mean absolute ("mae") or root mean square ("rmse") error.

    `clusters` labels rows that belong together. For forecasts give the times: errors linger from day to day.
    """
    truth, columns = numeric_columns(y_true, predictions)
    misses = {name: abs(each - truth) for name, each in columns.items()}
    rows = means.INDEPENDENT if clusters is None else clustered(clusters, len(truth))
    boards = {name: compare_losses(misses, Design.ERRORS, name, confidence, rows) for name in ("mae", "rmse")}
    return replace(with_others(boards, metric), clusters=rows.cluster_count)


def is_series(truth: pd.Series, predictions: pd.DataFrame) -> bool:
    """Whether each model's error follows on from the row before, as it does in forecasts.

    Sorting the rows by the truth has the same effect, though the examples stay independent.
    """
    if len(truth) < 30 or truth.is_monotonic_increasing or truth.is_monotonic_decreasing:
        return False
    misses = predictions.head(_PROBE_ROWS).sub(truth.head(_PROBE_ROWS).to_numpy(), axis=0).rank()
    varied = misses.loc[:, (misses[1:].std() > 0) & (misses[:-1].std() > 0)]
    return bool(varied.corrwith(varied.shift()).median() > max(0.3, 3 / math.sqrt(len(misses))))


def numeric_columns(y_true: ArrayLike, models: Mapping[str, ArrayLike]) -> tuple[Floats, dict[str, Floats]]:
    check_models(list(models))
    truth = as_numbers(y_true, "y_true")
    columns = {name: as_numbers(each, name) for name, each in models.items()}
    check_lengths(truth, columns)
    for name, each in [("y_true", truth), *columns.items()]:
        if np.isnan(each.max()):
            raise InputError(msg("“{name}” has blank or infinite values.", name=name))
    return truth, columns


def compare_losses(
    losses: Mapping[str, Floats],
    design: Design,
    metric: str,
    confidence: float,
    rows: means.Dependence = means.INDEPENDENT,
) -> Leaderboard:
    """Compare mean losses, which are never negative. "rmse" squares them first and takes the root last."""
    root = metric == "rmse"
    if root:
        size = float(max(each.max() for each in losses.values())) or 1.0  # keeps the squares in range
        losses = {name: (each / size) ** 2 for name, each in losses.items()}
    samples = {name: means.Sample(each, rows) for name, each in losses.items()}

    def score(sample: means.Sample) -> Estimate:
        mean = sample.interval(confidence, skewed=True)
        ends = (mean.value, max(mean.low, 0.0), mean.high)
        return Estimate(*(math.sqrt(end) * size if root else end for end in ends))

    scores = {name: score(each) for name, each in samples.items()}

    def test(a: str, b: str) -> ModelComparison:
        found, total = means.paired_t(samples[a], samples[b], confidence), scores[a].value + scores[b].value
        return found.scaled(size / total * size) if root and total else found  # √x − √y = (x − y) / (√x + √y)

    n = len(next(iter(losses.values())))
    return rank(scores, test, design, metric, n, confidence, higher_is_better=False, span=None)
