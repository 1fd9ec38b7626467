"""Scores for two classes: AUC by DeLong's method, and the metrics of probabilities."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from stats_core.inference import Floats, critical_value, welch
from stats_core.messages import InputError, msg
from stats_core.models.accuracy import compare_right
from stats_core.models.encoding import Codes
from stats_core.models.errors import compare_losses, numeric_columns
from stats_core.models.means import BLOCK, blocks, tested, without_spread
from stats_core.models.results import Design, Leaderboard, Method, ModelComparison, clipped, rank, with_others
from stats_core.results import Estimate
from stats_core.threads import on_threads

CURVE_POINTS = 400
SMALL_CLASS = 30
SMALLEST_PROBABILITY = 1e-15


class _Placed(NamedTuple):
    """For each example, twice the number of the other class below it. A tie counts as half."""

    by_class: tuple[Codes, Codes]  # the positives, then the negatives
    curve: pd.DataFrame


def compare_auc(
    y_true: ArrayLike, scores: Mapping[str, ArrayLike], *, confidence: float = 0.95
) -> Leaderboard:
    """Compare areas under the ROC curve (DeLong, DeLong and Clarke-Pearson 1988). Higher scores mean 1."""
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
        unpaired = variances[a] + variances[b], math.inf
        return tested(gap, (sum(parts), df), unpaired, Method.DELONG, confidence, reach=1)

    estimates = {name: _interval(area, variances[name], m, n, confidence) for name, area in areas.items()}
    board = rank(estimates, test, design=Design.SCORES, metric="auc", n=m + n, confidence=confidence, span=1)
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
        surprise, squares = ({name: np.empty(len(positive)) for name in columns} for _ in range(2))
        for name, rows in product(columns, blocks(len(positive))):
            chance = np.abs(~positive[rows] - columns[name][rows])  # of the class that came true
            surprise[name][rows] = -np.log(np.maximum(chance, SMALLEST_PROBABILITY))
            squares[name][rows] = (1 - chance) ** 2
        for name, losses in (("log_loss", surprise), ("brier", squares)):
            boards[name] = compare_losses(losses, Design.SCORES, name, confidence)
    if probabilities or all(low < 0 < high for low, high in ranges):
        cut_off = 0.5 if probabilities else 0
        right = {name: (each > cut_off) == positive for name, each in columns.items()}
        boards["accuracy"] = compare_right(right, design=Design.SCORES, confidence=confidence)
    return replace(with_others(boards, metric), curves=boards["auc"].curves)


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
    """One sort gives every placement and the ROC curve (Sun and Xu 2014)."""
    m = int(np.count_nonzero(positive))
    totals = np.array([[m], [len(scores) - m]])
    # Even steps along each axis, so that a rare class keeps its corners.
    steps = np.linspace(0, totals[:, 0], CURVE_POINTS, axis=1).astype(int)
    places, corners, below = np.empty(len(scores), np.int32), [np.zeros((2, 1))], (0, 0)
    for rows, is_positive, edges in _in_order(positive, scores):
        tied = len(edges) <= len(rows)
        running = np.concatenate([[0], np.cumsum(is_positive)])
        running = running[edges] if tied else running
        counts = below[0] + running, below[1] + edges - running  # of each class, below each edge
        ones, zeros = (each[1:] + each[:-1] for each in counts)
        if tied:
            ones, zeros = np.repeat(ones, np.diff(edges)), np.repeat(zeros, np.diff(edges))
        places[rows] = ones + is_positive * (zeros - ones)
        for each, step in zip(counts, steps, strict=True):
            passed = np.searchsorted(each, step[(each[0] < step) & (step <= each[-1])])
            corners.append(np.array([counts[0][passed], counts[1][passed]]))
        below = counts[0][-1], counts[1][-1]
    true, false = 1 - np.unique(np.hstack(corners), axis=1)[:, ::-1] / totals
    curve = pd.DataFrame({"false": false, "true": true})
    return _Placed((places.compress(positive), places.compress(~positive)), curve)


def _in_order(positive: NDArray[np.bool_], scores: Floats) -> Iterator[tuple[Codes, Codes, Codes]]:
    """Blocks from the lowest score up: their rows, their classes, and the edges between different scores.

    Sorting integers is several times quicker than `argsort`, so each score's last bits give way to its row
    and class. The few scores that then look alike are told apart by their true values.
    """
    spare = (2 << len(scores).bit_length()) - 1
    keys = np.empty(len(scores), np.int64)
    for at in blocks(len(scores)):
        bits = (scores[at] + 0.0).view(np.int64)  # adding zero turns −0.0 into 0.0
        bits ^= (bits >> 63) & (2**63 - 1)  # now in the order of the floats
        keys[at] = (bits & ~spare) | np.arange(2 * at.start, 2 * (at.start + len(bits)), 2) | positive[at]
    keys.sort()
    while keys.size:
        block, keys = np.split(keys, [np.searchsorted(keys, keys[:BLOCK][-1] | spare, "right")])
        is_edge = np.concatenate([[True], (block[1:] ^ block[:-1]).view(np.uint64) > spare, [True]])
        block &= spare
        alike = np.flatnonzero(~(is_edge[1:] & is_edge[:-1]))
        values = scores[block[alike] >> 1]
        if (values[1:] < values[:-1]).any():
            order = np.argsort(values, kind="stable")
            block[alike], values = block[alike[order]], values[order]
        is_edge[alike[1:]] = values[1:] != values[:-1]
        yield block >> 1, block & 1, np.flatnonzero(is_edge)


def _variances(a: _Placed, b: _Placed | None = None) -> list[float]:
    """What each class adds to the variance of a model's area, or of the gap between two."""
    parts = []
    for own, other in ((0, 1), (1, 0)):
        places = a.by_class[own] if b is None else a.by_class[own] - b.by_class[own]
        mean, n = places.mean(), len(places)
        squares = sum(float(np.square(places[at] - mean).sum()) for at in blocks(n))
        parts.append(squares / max(n - 1, 1) / n / (2 * len(a.by_class[other])) ** 2)
    return parts


def _interval(area: float, variance: float, m: int, n: int, confidence: float) -> Estimate:
    """DeLong's interval. With few misplaced examples it is joined with Newcombe's (2006) score interval."""
    z = critical_value(confidence)
    low, high = area - z * math.sqrt(variance), area + z * math.sqrt(variance)
    if min(m, n) * min(area, 1 - area) < 7 or min(m, n) < SMALL_CLASS or not variance:
        grid = np.linspace(0, 1, 2001)
        grid = np.concatenate([grid, 1 - np.geomspace(1e-9, 0.01, 400), np.geomspace(1e-9, 0.01, 400)])
        shape = 1 + ((m + n) / 2 - 1) * ((1 - grid) / (2 - grid) + grid / (1 + grid))
        accepted = grid[(grid - area) ** 2 <= z * z * grid * (1 - grid) * shape / (m * n)]
        low, high = float(accepted.min(initial=low)), float(accepted.max(initial=high))
    return clipped(Estimate(area, low, high), 0, 1)
