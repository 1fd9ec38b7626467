"""The metrics of the confusion table, by a bootstrap that reweights its cells instead of the rows."""

import math
from collections.abc import Mapping, Sequence
from functools import cache, partial

import numpy as np

from stats_core.inference import Floats, Rng, generator, tail
from stats_core.models.encoding import Codes
from stats_core.models.means import tested
from stats_core.models.results import Design, Leaderboard, Method, ModelComparison, clipped, rank
from stats_core.results import Estimate

COUNT_METRICS = ("f1", "precision", "recall", "balanced_accuracy", "mcc")
FEW_CLASSES = 30
RESAMPLES = 2000
_WEIGHTS_AT_ONCE = 500_000


def compare_tables(
    truth: Codes,
    predicted: Mapping[str, Codes],
    sizes: Codes,
    positive: int | None,
    confidence: float,
    rng: Rng,
) -> dict[str, Leaderboard]:
    """A leaderboard for each of `COUNT_METRICS`. `sizes` counts the examples of each class."""
    seed, size = int(generator(rng).integers(2**63)), len(sizes)
    times = RESAMPLES if size <= FEW_CLASSES else RESAMPLES // 5
    added = _pseudo_observations(size, times, generator(seed + 1))

    @cache
    def resampled(*names: str) -> dict[str, tuple[Floats, Floats]]:
        table = joint_table([truth, *(predicted[name] for name in names)], size)
        values, draws = _resample(*table, added[: 1 + 2 * len(names)], sizes, positive, generator(seed))
        return {name: (values[:, at], draws[:, at]) for at, name in enumerate(names)}

    def scores(name: str) -> list[Estimate]:
        # A lone pair's resamples serve each of the two as well.
        values, draws = resampled(*sorted(predicted) if len(predicted) == 2 else [name])[name]
        lows, highs = np.quantile(draws, [tail(confidence), 1 - tail(confidence)], axis=1)
        if positive is None:
            # The shift for bias overshoots in tiny classes, so it only ever lengthens the interval.
            lows -= np.maximum(draws.mean(axis=1) - values, 0)
        ends = np.column_stack([values, np.minimum(lows, values), np.maximum(highs, values)])
        return [
            clipped(Estimate(*each), -1.0 if metric == "mcc" else 0.0, 1.0)
            for metric, each in zip(COUNT_METRICS, ends.tolist(), strict=True)
        ]

    def test(at: int, a: str, b: str) -> ModelComparison:
        (values_a, draws_a), (values_b, draws_b) = (resampled(*sorted((a, b)))[name] for name in (a, b))
        paired = float(np.std(draws_a[at] - draws_b[at])), math.inf
        unpaired = math.hypot(draws_a[at].std(), draws_b[at].std()), math.inf
        gap, reach = float(values_a[at] - values_b[at]), 2 if COUNT_METRICS[at] == "mcc" else 1
        return tested(gap, paired, unpaired, Method.BOOTSTRAP, confidence, reach)

    by_model, boards = {name: scores(name) for name in predicted}, {}
    for at, metric in enumerate(COUNT_METRICS):
        estimates = {name: each[at] for name, each in by_model.items()}
        boards[metric] = rank(estimates, partial(test, at), Design.LABELS, metric, len(truth), confidence)
    return boards


def joint_table(columns: Sequence[Codes], size: int) -> tuple[tuple[Codes, ...], Codes]:
    """The cells that occur, as one label (from 0 to `size`) for each column, and their counts."""
    shape = (size + 1,) * len(columns)
    joint = columns[0].astype(np.min_scalar_type(-math.prod(shape)))
    for each in columns[1:]:
        joint *= size + 1
        joint += each
    if math.prod(shape) > len(joint):
        cells, counts = np.unique(joint, return_counts=True)
    else:
        cells = np.flatnonzero(counts := np.bincount(joint))
        counts = counts[cells]
    return np.unravel_index(cells, shape), counts


def _resample(
    cells: Sequence[Codes],
    counts: Codes,
    added: Floats,
    sizes: Codes,
    positive: int | None,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """The observed values by metric and model, and their resamples along a third axis."""
    from scipy.sparse import csc_array

    (actual, *guesses), size, times = cells, len(sizes), added.shape[2]
    order, lone = np.argsort(counts > 1, kind="stable"), np.count_nonzero(counts == 1)
    counts = counts[order]
    # A cell's weight goes to its true class and, for each model, to the class it was put in, rightly or not.
    parts = [actual, *(part for each in guesses for part in (each, np.where(each == actual, each, size)))]
    shape = len(parts), size + 1, -1
    targets = np.column_stack(parts)[order] + (size + 1) * np.arange(len(parts))
    adding = csc_array(
        (np.ones(targets.size), targets.ravel(), np.arange(0, targets.size + 1, len(parts))),
        (len(parts) * (size + 1), len(counts)),
    )
    draws, summed, step = [], 0.0, max(_WEIGHTS_AT_ONCE // len(counts), 4)
    for start in range(0, times, step):
        weights = np.empty((len(counts), min(step, times - start)))
        rng.standard_exponential(out=weights[:lone])  # the gamma of shape 1, and far quicker to draw
        rng.standard_gamma(counts[lone:, None], out=weights[lone:])
        totals = (adding @ weights).reshape(shape)
        totals += added[..., start : start + step]
        draws.append(_metrics(totals, positive))
        summed += totals.sum(axis=2, keepdims=True)
    found = np.concatenate(draws, axis=2)
    if positive is None:
        found[:-1] = _for_small_classes(found[:-1], _metrics(np.divide(summed, times), None)[:-1], sizes)
    return _metrics((adding @ counts).reshape(shape), positive)[..., 0], found


def _pseudo_observations(size: int, times: int, rng: np.random.Generator) -> Floats:
    """The totals of two examples, each right by the toss of a coin: an empty cell is not impossible."""
    totals = np.zeros((5, size + 1, times))
    draws, first = np.arange(times), rng.integers(size, size=times)
    for label in (first, (first + 1) % size):
        weight = rng.standard_exponential(times)
        totals[0, label, draws] += weight
        for put, hit in zip(totals[1::2], totals[2::2], strict=True):
            right = rng.random(times) < 0.5
            put[np.where(right, label, (label + rng.integers(1, size, times)) % size), draws] += weight
            hit[label, draws] += weight * right
    return totals


def _for_small_classes(draws: Floats, centre: Floats, sizes: Codes) -> Floats:
    """Undo two errors that a mean over classes adds up, while its noise averages out.

    Reweighting m examples shows only (m − 1) / (m + 1) of their variance. And a curved metric such as F1 is
    biased: the resamples fall short of their `centre` as the estimate falls short of the truth.
    """
    stretch = np.sum(1 / sizes) / (np.sum((sizes - 1) / (sizes + 1) / sizes) or 1 / 6)
    mean = draws.mean(axis=2, keepdims=True)
    mended: Floats = centre + (centre - mean) * stretch + (draws - mean) * math.sqrt(stretch)
    return mended


def _metrics(totals: Floats, positive: int | None) -> Floats:
    """`COUNT_METRICS` by metric, model and resample, from totals by part, class and resample."""

    def ratio(top: Floats, bottom: Floats) -> Floats:
        return top / np.maximum(bottom, 1e-300)

    actual, put, hit = totals[:1, :-1], totals[1::2], totals[2::2, :-1]
    n, known = actual.sum(1), put[:, :-1]
    by_class = [ratio(2 * hit, actual + known), ratio(hit, known), hit / actual]
    spread = np.maximum(n**2 - (put**2).sum(1), 0) * (n**2 - (actual**2).sum(1))
    mcc = ratio((hit.sum(1) * n - (actual * known).sum(1)) * (spread > 0), np.sqrt(spread))
    chosen = [each.mean(1) if positive is None else each[:, positive] for each in by_class]
    return np.array([*chosen, by_class[2].mean(1), np.clip(mcc, -1, 1)])
