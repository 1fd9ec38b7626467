"""Right or wrong: one accuracy with its interval, and the difference between two."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from stats_core.inference import Rng, critical_value, generator, t_test, tail, wilson
from stats_core.messages import InputError, msg
from stats_core.models.encoding import check_labels, encode
from stats_core.models.results import Design, Leaderboard, Method, ModelComparison, clipped, rank
from stats_core.results import Estimate

MOST_RESAMPLES = 1_000_000


def bootstrap_ci(
    y_true: ArrayLike, y_pred: ArrayLike, n_bootstrap: int = 1000, ci: float = 0.95, *, rng: Rng = None
) -> tuple[float, float]:
    """A bootstrap interval for accuracy that keeps its coverage when nearly every prediction is right.

    It reweights the two cells, right and wrong, instead of the rows (Rubin). Each resample holds one
    more example that is right or wrong by the toss of a coin, which makes it the mid-p interval in the limit.
    """
    truth, predicted = np.asarray(y_true), np.asarray(y_pred)
    check_lengths(truth, {"y_pred": predicted})
    check_labels(truth, {"y_pred": predicted})
    if not {truth.dtype.kind, predicted.dtype.kind} <= set("biuf"):
        (truth, predicted), _ = encode([truth, predicted])
    if not 2 <= n_bootstrap <= MOST_RESAMPLES:
        raise InputError(msg("The number of resamples must lie between 2 and {most}.", most=MOST_RESAMPLES))
    n, right = truth.size, np.count_nonzero(truth == predicted)
    coin = np.arange(n_bootstrap) % 2
    hits, misses = generator(rng).standard_gamma([right + coin, n - right + 1 - coin])
    low, high = np.quantile(hits / (hits + misses), [tail(ci), 1 - tail(ci)])
    return float(min(low, right / n)), float(max(high, right / n))


def check_lengths(truth: ArrayLike, columns: Mapping[str, ArrayLike]) -> None:
    shape = np.shape(truth)
    if len(shape) != 1 or not shape[0]:
        raise InputError(msg("The true values must be one column with at least one example."))
    for name, column in columns.items():
        if np.shape(column) != shape:
            text = msg("“{name}” needs one value for each of the {n} examples.", name=name, n=shape[0])
            raise InputError(text)


def mcnemar(only_a: int, only_b: int, n: int, *, confidence: float = 0.95) -> ModelComparison:
    """The exact test on the examples that only one model gets right, with Tango's interval."""
    more, fewer = max(only_a, only_b), min(only_a, only_b)
    p = 2 * float(special.betainc(more, fewer + 1, 0.5)) if more - fewer > 1 else 1.0
    z = critical_value(confidence)
    gap = Estimate((only_a - only_b) / n, -_tango(only_b, only_a, n, z), _tango(only_a, only_b, n, z))
    error, level = (gap.high - gap.low) / (2 * z), n - only_a - only_b
    return ModelComparison(
        gap, p, Method.MCNEMAR, standard_error=error, above=only_a, level=level, below=only_b
    )


def _tango(only_a: int, only_b: int, n: int, z: float) -> float:
    """The largest difference that the score test accepts."""
    from scipy.optimize import brentq

    def excess(gap: float) -> float:
        linear = (2 * n - only_a + only_b) * gap - only_a - only_b
        share = (math.sqrt(max(linear**2 + 8 * n * only_b * gap * (1 - gap), 0)) - linear) / (4 * n)
        return n * gap - only_a + only_b - z * math.sqrt(max(n * (2 * share + gap * (1 - gap)), 0))

    # The test's variance can be zero at the observed gap, so the search starts just beyond it.
    start = (only_a - only_b) / n + 1e-3 * min(z * z, 1) / n
    return 1.0 if only_a == n else float(brentq(excess, start, 1, xtol=1e-15))


def _paired(right_a: int, right_b: int, only_a: int, n: int, confidence: float) -> ModelComparison:
    found = mcnemar(only_a, only_a - right_a + right_b, n, confidence=confidence)
    pooled = (right_a + right_b) / (2 * n)
    if not 0 < pooled < 1:
        return found
    naive, p = t_test(found.difference.value, math.sqrt(2 * pooled * (1 - pooled) / n), math.inf, confidence)
    return replace(found, naive=clipped(naive, -1, 1), naive_p_value=p)


def compare_right(
    right: Mapping[str, NDArray[np.bool_]],
    design: Design,
    confidence: float,
    metric: str = "accuracy",
    higher_is_better: bool = True,
) -> Leaderboard:
    """Compare models by which examples each got right."""
    n = len(next(iter(right.values())))
    counts = {name: int(np.count_nonzero(each)) for name, each in right.items()}

    def test(a: str, b: str) -> ModelComparison:
        return _paired(counts[a], counts[b], int(np.count_nonzero(right[a] > right[b])), n, confidence)

    scores = {name: wilson(count, n, confidence) for name, count in counts.items()}
    return rank(scores, test, design, metric, n, confidence, higher_is_better=higher_is_better)


def compare_accuracies(
    a: float, b: float, n: int, *, disagreements: int | None = None, confidence: float = 0.95
) -> Leaderboard:
    """Compare two reported accuracies, "A" and "B", on `n` examples.

    `disagreements` counts the examples that exactly one model got right. Without it the two are taken as
    unrelated, which errs towards "cannot tell" for models that fail on the same examples.
    """
    if not (0 <= a <= 1 and 0 <= b <= 1):
        raise InputError(msg("An accuracy must lie between 0% and 100%."))
    if n < 1:
        raise InputError(msg("The test set needs at least one example."))
    right = {"A": round(a * n), "B": round(b * n)}
    lead = abs(right["A"] - right["B"])
    most = n - abs(sum(right.values()) - n)
    if disagreements is not None and not lead <= disagreements <= most:
        raise InputError(
            msg("With these accuracies the models disagree on {low} to {high} examples.", low=lead, high=most)
        )

    def test(first: str, second: str) -> ModelComparison:
        if disagreements is not None:
            # Rounded accuracies can leave an odd example over; counting it for both sides is the careful way.
            only_first = (disagreements + right[first] - right[second] + 1) // 2
            return _paired(right[first], right[second], only_first, n, confidence)
        from stats_core.ab import compare_rates

        rates = compare_rates((right[second], n), (right[first], n), confidence=confidence)
        error = (rates.difference.high - rates.difference.low) / (2 * critical_value(confidence))
        return ModelComparison(rates.difference, rates.p_value, Method.TWO_RATES, standard_error=error)

    scores = {name: wilson(count, n, confidence) for name, count in right.items()}
    board = rank(scores, test, Design.LABELS, "accuracy", n, confidence)
    if max(abs(right["A"] / n - a), abs(right["B"] / n - b)) < 0.0005:
        return board
    a, b = right.values()
    note = msg("The accuracies were rounded to whole examples: {a} and {b} right out of {n}.", a=a, b=b, n=n)
    return replace(board, notes=(note,))
