"""Training and cross-validation error against the degree of a polynomial."""

import math
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from stats_core.inference import Floats, Rng, critical_value, floats, generator
from stats_core.messages import InputError, msg
from stats_core.overfitting.polynomials import Basis, invert, triangular

FEWEST_POINTS = 5
MOST_FOLDS = 100
MOST_SHOWN = 500
LARGEST_VALUE = 1e100
ROWS_AT_ONCE = 8192
# Errors this small, as a share of the variance of y, are rounding error and count as ties.
ROUNDING = 1e-20


class Fit(StrEnum):
    TOO_SIMPLE = "too_simple"
    ABOUT_RIGHT = "about_right"
    TOO_FLEXIBLE = "too_flexible"


@dataclass(frozen=True, eq=False)
class DegreeCurve:
    """Errors by degree, from 0. `cv_mse` is infinite where a fold leaves too few points for the degree.

    `close_degrees` are within one standard error of the best. `beats_mean` says whether a curve predicts
    better than the mean of y by more than chance, and `explained` is the best one's cross-validated R².
    `shown` holds at most 500 of the points, with the fold in which each was held out.
    """

    train_mse: pd.Series
    cv_mse: pd.Series
    best_degree: int
    close_degrees: tuple[int, ...]
    beats_mean: bool
    explained: float
    n: int
    dropped: int
    fold_mse: Floats = field(repr=False)
    shown: pd.DataFrame = field(repr=False)
    basis: Basis = field(repr=False)
    coefficients: Floats = field(repr=False)

    def predict(self, x: ArrayLike, degree: int, *, without_fold: int | None = None) -> Floats:
        """The fit to all the points, or to those outside one fold."""
        fit = self.coefficients[-1 if without_fold is None else without_fold]
        return np.asarray(self.basis.design(x) @ fit[:, degree])

    def judge(self, degree: int) -> Fit:
        if degree in self.close_degrees:
            return Fit.ABOUT_RIGHT
        return Fit.TOO_SIMPLE if degree < self.best_degree else Fit.TOO_FLEXIBLE


def degree_curve(
    x: ArrayLike,
    y: ArrayLike,
    *,
    max_degree: int = 15,
    folds: int = 5,
    ridge: float = 0.0,
    shuffle: bool = True,
    rng: Rng = None,
) -> DegreeCurve:
    """Fit every degree up to `max_degree`, or as far as the points allow, and cross-validate each.

    Pairs with a blank or an infinite value are left out. Without `shuffle`, each fold is a stretch of x.
    """
    xs, ys, dropped = _sorted_pairs(x, y)
    n = len(xs)
    if not 2 <= folds <= min(n, MOST_FOLDS):
        raise InputError(msg("The number of folds must lie between 2 and {most}.", most=min(n, MOST_FOLDS)))
    basis = Basis(min(max_degree, int(np.count_nonzero(np.diff(xs)))), ridge, float(xs[0]), float(xs[-1]))
    centre, unit = ys.mean(), np.ptp(ys) or 1.0
    sizes = n // folds + (np.arange(folds) < n % folds)
    order = generator(rng).permutation(n) if shuffle else np.arange(n)
    fold_of = np.empty(n, dtype=np.int8)
    fold_of[order] = np.repeat(np.arange(folds, dtype=np.int8), sizes)

    scaled = (ys - centre) / unit
    factors = _fold_factors(basis, xs, scaled, fold_of, sizes)
    coefficients, determined = _fit_without_each(basis, factors)
    fold_mse = np.where(determined[:-1], _squared_errors(factors, coefficients[:-1]), np.inf) / sizes[:, None]
    train_mse = _squared_errors(factors, coefficients[-1]).sum(axis=0) / n
    usable = int(determined[-1].sum())
    fold_mse, train_mse = fold_mse[:, :usable], train_mse[:usable]

    cv_mse = fold_mse.mean(axis=0)
    tie = ROUNDING * train_mse[0]
    best = int(np.argmax(cv_mse <= cv_mse.min() + tie))
    close = np.flatnonzero(cv_mse <= cv_mse[best] + _standard_error(fold_mse[:, best]) + tie)
    gains = _gains(basis, xs, scaled, fold_of, coefficients, best)
    coefficients *= unit
    coefficients[:, 0] += centre
    degrees = pd.RangeIndex(usable, name="degree")
    shown = np.linspace(0, n - 1, min(n, MOST_SHOWN)).round().astype(int)
    return DegreeCurve(
        train_mse=pd.Series(train_mse * unit**2, degrees),
        cv_mse=pd.Series(cv_mse * unit**2, degrees),
        best_degree=best,
        close_degrees=tuple(close.tolist()),
        # With no relation the expected gain is below zero, so this 10% test errs far less often than that.
        beats_mean=bool(gains.mean() > critical_value(0.8, n - 1) * _standard_error(gains)),
        explained=float(1 - cv_mse[best] / cv_mse[0]) if best else 0.0,
        n=n,
        dropped=dropped,
        fold_mse=fold_mse * unit**2,
        shown=pd.DataFrame({"x": xs[shown], "y": ys[shown], "fold": fold_of[shown]}),
        basis=basis,
        coefficients=coefficients,
    )


def _sorted_pairs(x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats, int]:
    """The finite pairs in order of x and then y, so that the order of the rows cannot change the folds."""
    try:
        xs, ys = floats(x).ravel(), floats(y).ravel()
    except (TypeError, ValueError):
        raise InputError(msg("Both x and y must be numbers.")) from None
    if len(xs) != len(ys):
        raise InputError(msg("There are {x} values of x but {y} of y.", x=len(xs), y=len(ys)))
    finite = np.isfinite(xs) & np.isfinite(ys)
    pairs = xs[finite] + 1j * ys[finite]  # complex numbers sort by their real part first
    pairs.sort()
    if (n := len(pairs)) < (least := FEWEST_POINTS):
        text = msg(
            "A curve needs at least {least} rows with both x and y. Rows found: {n}.", least=least, n=n
        )
        raise InputError(text)
    xs, ys = pairs.real, pairs.imag
    if xs[0] == xs[-1]:
        raise InputError(msg("Every row has the same x, so there is no curve to fit."))
    if max(-xs[0], xs[-1], -ys.min(), ys.max()) > LARGEST_VALUE or 0 < np.ptp(ys) < 1 / LARGEST_VALUE:
        raise InputError(msg("The values are too large or too small to square. Change their unit."))
    return xs, ys, len(finite) - len(pairs)


def _fold_factors(
    basis: Basis, x: Floats, y: Floats, fold_of: NDArray[np.int8], sizes: NDArray[np.int_]
) -> Floats:
    """Each fold's rows of [design | y], reduced to a small triangle with the same sums of squares."""
    present = np.arange(sizes[0]) < sizes[:, None]
    members = np.zeros(present.shape, dtype=np.intp)
    members[present] = np.argsort(fold_of, kind="stable")
    factors: Floats = np.zeros((len(sizes), 0, basis.degree + 2))
    step = ROWS_AT_ONCE // len(sizes)
    for start in range(0, sizes[0], step):
        rows = members[:, start : start + step]
        block = np.dstack([basis.design(x[rows]), y[rows]]) * present[:, start : start + step, None]
        factors = triangular(np.hstack([factors, block]))
    return factors


def _fit_without_each(basis: Basis, factors: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """Coefficients by (fold left out, term, degree). The last fit leaves nothing out."""
    folds, _, width = factors.shape
    kept = (1 - np.eye(folds + 1, folds))[..., None, None] * factors
    penalty = np.zeros((folds + 1, width - 1, width))
    penalty[..., :-1] = basis.penalty()
    triangle = triangular(np.hstack([kept.reshape(folds + 1, -1, width), penalty]))
    inverse, determined = invert(triangle[:, :-1, :-1])
    return np.cumsum(inverse * triangle[:, None, :-1, -1], axis=-1), determined


def _squared_errors(factors: Floats, coefficients: Floats) -> Floats:
    """The sum of squared errors by (fold, degree)."""
    return np.asarray(np.square(factors[..., :-1] @ coefficients - factors[..., -1:]).sum(axis=1))


def _gains(
    basis: Basis, x: Floats, y: Floats, fold_of: NDArray[np.int8], coefficients: Floats, degree: int
) -> Floats:
    """How much smaller each held-out point's squared error is at this degree than at degree 0."""
    gains = np.empty(len(x))
    for start in range(0, len(x), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        fits = basis.design(x[rows]) @ coefficients[:, :, degree].T
        own = fold_of[rows]
        curve = fits[np.arange(len(own)), own]
        gains[rows] = np.square(coefficients[own, 0, 0] - y[rows]) - np.square(curve - y[rows])
    return gains


def _standard_error(values: Floats) -> float:
    return float(values.std(ddof=1)) / math.sqrt(len(values))
