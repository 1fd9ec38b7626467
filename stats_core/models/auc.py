"""Scores for two classes: AUC by DeLong's method, and the metrics of probabilities."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from stats_core.inference import Floats, critical_value, welch
from stats_core.messages import InputError, msg
from stats_core.models.accuracy import compare_right
from stats_core.models.encoding import Codes
from stats_core.models.errors import compare_losses, numeric_columns
from stats_core.models.means import Sample, tested, without_spread
from stats_core.models.results import Design, Leaderboard, Method, ModelComparison, clipped, rank, with_others
from stats_core.results import Estimate
from stats_core.threads import on_threads

CURVE_POINTS = 400
SMALL_CLASS = 30
SMALLEST_PROBABILITY = 1e-15


class _Placed(NamedTuple):
    """For each example, twice the number of the other class below it. A tie counts as half."""

    by_class: Sequence[Codes]  # the positives, then the negatives
    curve: pd.DataFrame


def compare_auc(
    y_true: ArrayLike, scores: Mapping[str, ArrayLike], *, confidence: float = 0.95
) -> Leaderboard:
    """Compare areas under the ROC curve (DeLong, DeLong and Clarke-Pearson). Higher scores mean 1."""
    return _by_auc(*_checked(y_true, scores), confidence)


def _by_auc(positive: NDArray[np.bool_], columns: dict[str, Floats], confidence: float) -> Leaderboard:
    m = int(np.count_nonzero(positive))
    n = len(positive) - m
    found = on_threads(lambda scores: _place(positive, scores), list(columns.values()), rows=m + n)
    placed = dict(zip(columns, found, strict=True))
    areas = {name: float(each.by_class[0].mean()) / (2 * n) for name, each in placed.items()}
    variances = {name: sum(_variances(each)) for name, each in placed.items()}

    def test(a: str, b: str) -> ModelComparison:
        gap, parts = areas[a] - areas[b], _variances(placed[a], placed[b])
        if min(m, n) < 2 or sum(parts) < 1e-24:
            return replace(without_spread(gap, min(m, n), Method.DELONG), difference=Estimate(gap, -1, 1))
        # The normal curve, as in pROC, is too hopeful when the variance rests on a small class.
        df = welch(parts[0], m - 1, parts[1], n - 1)[1] if min(m, n) < SMALL_CLASS else math.inf
        unpaired = math.sqrt(variances[a] + variances[b]), math.inf
        return tested(gap, (math.sqrt(sum(parts)), df), unpaired, Method.DELONG, confidence, reach=1)

    estimates = {name: _interval(area, variances[name], m, n, confidence) for name, area in areas.items()}
    board = rank(estimates, test, Design.SCORES, "auc", m + n, confidence)
    return replace(board, curves={name: each.curve for name, each in placed.items()})


def compare_classifiers(
    y_true: ArrayLike, scores: Mapping[str, ArrayLike], *, metric: str = "auc", confidence: float = 0.95
) -> Leaderboard:
    """`compare_auc`, with "log_loss" and "brier" for probabilities, and "accuracy" where a cut-off is plain.

    The cut-off is 0.5 for probabilities, and 0 when every model's scores lie on both sides of it.
    """
    positive, columns = _checked(y_true, scores)
    boards = {"auc": _by_auc(positive, columns, confidence)}
    ranges = [(each.min(), each.max()) for each in columns.values()]
    probabilities = all(low >= 0 and high <= 1 for low, high in ranges)
    if probabilities:
        of_true_class = {name: np.abs(~positive - each) for name, each in columns.items()}
        log_loss = {name: -np.log(each.clip(SMALLEST_PROBABILITY)) for name, each in of_true_class.items()}
        brier = {name: (1 - each) ** 2 for name, each in of_true_class.items()}
        for name, losses in (("log_loss", log_loss), ("brier", brier)):
            boards[name] = compare_losses(losses, Design.SCORES, name, confidence)
    if probabilities or all(low < 0 < high for low, high in ranges):
        cut_off = 0.5 if probabilities else 0
        right = {name: (each > cut_off) == positive for name, each in columns.items()}
        boards["accuracy"] = compare_right(right, Design.SCORES, confidence)
    return replace(with_others(boards, metric), curves=boards["auc"].curves)


def pseudo_values(positive: NDArray[np.bool_], scores: pd.DataFrame) -> pd.DataFrame:
    """A number for each example whose mean is the AUC, and whose variance over n is DeLong's."""
    others_below = scores.rank() - scores.groupby(positive).rank()
    own = np.where(positive, positive.sum(), (~positive).sum())[:, None]
    in_order = others_below / (len(positive) - own)
    in_order[~positive] = 1 - in_order[~positive]
    area = in_order[positive].mean()
    return pd.DataFrame((in_order - area) * len(positive) / own + area)


def _checked(
    y_true: ArrayLike, scores: Mapping[str, ArrayLike]
) -> tuple[NDArray[np.bool_], dict[str, Floats]]:
    truth, columns = numeric_columns(y_true, scores)
    positive = truth == 1
    if np.count_nonzero(positive) != np.count_nonzero(truth != 0):
        raise InputError(msg("For AUC the true labels must be 0 and 1, or yes and no."))
    if positive.all() or not positive.any():
        raise InputError(msg("AUC needs examples of both classes."))
    return positive, columns


def _place(positive: NDArray[np.bool_], scores: Floats) -> _Placed:
    """Sorting each class gives every placement, and the ROC curve."""
    classes = scores.compress(positive), scores.compress(~positive)
    ordered = [np.sort(each) for each in classes]
    ones, zeros = ordered
    below = np.stack([zeros.searchsorted(ones, "left"), zeros.searchsorted(ones, "right")])
    places = [np.empty(len(each), np.int32) for each in classes]
    places[0][np.argsort(classes[0])] = below.sum(axis=0)
    passed = np.bincount(below.ravel(), minlength=len(zeros) + 1)[:-1]
    places[1][np.argsort(classes[1])] = passed.cumsum(out=passed)
    # Even steps along each axis, so that a rare class keeps its corners.
    steps = (each[np.linspace(0, len(each) - 1, CURVE_POINTS).astype(int)] for each in ordered)
    thresholds = np.append(np.union1d(*steps), np.inf)[::-1]
    true, false = (1 - each.searchsorted(thresholds) / len(each) for each in ordered)
    return _Placed(places, pd.DataFrame({"false": false, "true": true}))


def _variances(a: _Placed, b: _Placed | None = None) -> list[float]:
    """What each class adds to the variance of a model's area, or of the gap between two."""
    parts = []
    for own, other in ((0, 1), (1, 0)):
        places = a.by_class[own] if b is None else a.by_class[own] - b.by_class[own]
        parts.append((Sample(places).plain_error()[0] / (2 * len(a.by_class[other]))) ** 2)
    return parts


def _interval(area: float, variance: float, m: int, n: int, confidence: float) -> Estimate:
    """DeLong's interval. With few misplaced examples it is joined with Newcombe's score interval."""
    z = critical_value(confidence)
    low, high = area - z * math.sqrt(variance), area + z * math.sqrt(variance)
    if min(m, n) * min(area, 1 - area) < 7 or min(m, n) < SMALL_CLASS or not variance:
        grid = np.linspace(0, 1, 2001)
        grid = np.concatenate([grid, 1 - np.geomspace(1e-9, 0.01, 400), np.geomspace(1e-9, 0.01, 400)])
        shape = 1 + ((m + n) / 2 - 1) * ((1 - grid) / (2 - grid) + grid / (1 + grid))
        accepted = grid[(grid - area) ** 2 <= z * z * grid * (1 - grid) * shape / (m * n)]
        low, high = float(accepted.min(initial=low)), float(accepted.max(initial=high))
    return clipped(Estimate(area, low, high), 0, 1)
