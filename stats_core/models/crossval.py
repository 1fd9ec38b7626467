"""One model's accuracy by cross-validation, and how far to trust it."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from stats_core.inference import Floats, Rng, tail
from stats_core.messages import InputError, msg
from stats_core.models.accuracy import bootstrap_ci
from stats_core.results import Estimate

SEED = 42


def kfold_cv(model: Any, X: ArrayLike, y: ArrayLike, k: int = 5, *, rng: Rng = None) -> tuple[float, float]:
    """The mean and the sample standard deviation of accuracy over stratified folds shuffled with seed 42.

    Each fold fits a copy, so `model` stays unfitted.
    """
    scores, _ = _cross_validate(model, X, y, k, rng)
    return float(scores.mean()), float(scores.std(ddof=1))


def split_seed(rng: Rng) -> int:
    """The seed that scikit-learn's splitters and models get."""
    return SEED if rng is None else int(rng.integers(2**31) if isinstance(rng, np.random.Generator) else rng)


def _cross_validate(model: Any, X: Any, y: ArrayLike, k: int, rng: Rng) -> tuple[Floats, NDArray[Any]]:
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    truth = np.asarray(y)
    if pd.isna(truth).any():
        raise InputError(msg("Some examples have no true label."))
    truth = np.array(truth.tolist()) if truth.dtype == object else truth
    if truth.ndim != 1 or np.shape(X)[:1] != truth.shape:
        raise InputError(msg("X and y must have the same number of rows."))
    largest = int(pd.Series(truth).value_counts().max()) if truth.size else 0
    if not 2 <= k <= largest:
        raise InputError(
            msg("The number of folds must lie between 2 and {n}, the size of the largest class.", n=largest)
        )
    splits = list(StratifiedKFold(k, shuffle=True, random_state=split_seed(rng)).split(truth, truth))
    predicted = cross_val_predict(model, X, truth, cv=splits)
    return np.array([np.mean(predicted[test] == truth[test]) for _, test in splits]), predicted


@dataclass(frozen=True)
class CrossValidated:
    """`accuracy` is that of every example's held-out prediction, with its bootstrap interval."""

    folds: tuple[float, ...]
    mean: float
    std: float
    n: int
    accuracy: Estimate


def lesson_kfold(k: int = 5, n_bootstrap: int = 1000, ci: float = 0.95) -> CrossValidated:
    """Logistic regression on scikit-learn's breast cancer data, through `kfold_cv` and `bootstrap_ci`."""
    scores, predicted, truth = _breast_cancer_folds(k)
    accuracy = Estimate(float(np.mean(predicted == truth)), *bootstrap_ci(truth, predicted, n_bootstrap, ci))
    mean, std = float(scores.mean()), float(scores.std(ddof=1))
    return CrossValidated(tuple(scores.tolist()), mean, std, len(truth), accuracy)


@cache
def _breast_cancer_folds(k: int) -> tuple[Floats, NDArray[Any], NDArray[Any]]:
    from sklearn.datasets import load_breast_cancer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    X, y = load_breast_cancer(return_X_y=True)
    return (*_cross_validate(make_pipeline(StandardScaler(), LogisticRegression()), X, y, k, None), y)


def bootstrap_coverage(n: int, accuracies: ArrayLike, confidence: float = 0.95) -> pd.DataFrame:
    """How often the `percentile` bootstrap and `ours` hold each true accuracy, with endless resamples.

    It is exact: a sum over every possible number of right answers among `n`.
    """
    from scipy.stats import binom

    truth, right = np.asarray(accuracies, float)[:, None], np.arange(n + 1)
    chance = np.asarray(binom.pmf(right, n, truth))
    low, high = (binom.ppf(level, n, right / n) / n for level in (tail(confidence), 1 - tail(confidence)))
    holds = {
        "percentile": (low <= truth + 1e-12) & (truth - 1e-12 <= high),
        "ours": np.abs(chance.cumsum(axis=1) - chance / 2 - 0.5) <= confidence / 2,
    }
    return pd.DataFrame({name: (chance * each).sum(axis=1) for name, each in holds.items()}, truth[:, 0])
