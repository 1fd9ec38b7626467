"""Least squares with intervals that survive unequal spreads, repeated people and rows in time."""

from collections.abc import Sequence
from functools import cached_property
from itertools import permutations

import numpy as np

from stats_core.correlation.arrays import Integers
from stats_core.correlation.elimination import independent
from stats_core.correlation.inputs import Timeline
from stats_core.correlation.uncertainty import variance_inflation
from stats_core.explore.variables import Variable
from stats_core.inference import Floats, t_test
from stats_core.messages import InputError, msg
from stats_core.results import Comparison, Estimate

FOLDS = 5
MOST_CELLS = 60_000_000
_FEW_DEGREES, _USUAL_KURTOSIS = 30, 4


def terms(variable: Variable, reference: int | None = None) -> tuple[list[int], Floats]:
    """A variable without blanks as columns: a number as it is, or one for each label but the reference.

    The reference is the commonest label unless given. The list has the place of each column's label.
    """
    if variable.is_number:
        return [-1], variable.values[:, None]
    sizes = np.bincount(variable.codes)
    reference = int(sizes.argmax()) if reference is None else reference
    places = [at for at in np.flatnonzero(sizes).tolist() if at != reference]
    if len(places) * len(variable.values) > MOST_CELLS:
        raise too_large()
    return places, (variable.codes[:, None] == np.array(places)).astype(float)


def too_large() -> InputError:
    return InputError(msg("That is too many rows and labels for one model. Use fewer columns or fewer rows."))


def redundant(columns: Floats) -> list[int]:
    """The columns that are constant, or that those before them make exactly."""
    columns = np.asfortranarray(columns)
    centred = columns - columns.mean(axis=0)
    products = centred.T @ centred
    lengths = np.where(np.ptp(columns, axis=0) > 0, np.sqrt(np.diag(products)), np.inf)
    return sorted(independent(products / np.outer(lengths, lengths))[1])


class Regression:
    """`columns` must be independent, and are centred here. `units` numbers the person that each row is of."""

    def __init__(
        self, columns: Floats, y: Floats, *, units: Integers | None = None, timeline: Timeline | None = None
    ) -> None:
        self.x = np.ones((len(y), columns.shape[1] + 1), order="F")  # each column in one piece of memory
        scores = self.x[:, :-1]
        scores[:] = columns
        self.means = scores.mean(axis=0)
        scores -= self.means
        self.spreads = np.sqrt(np.einsum("ij,ij->j", scores, scores) / len(y))
        scores /= self.spreads
        self.centre, self.y = float(y.mean()), y - y.mean()
        self.units, self.timeline = units, timeline
        self.gram, self.moment = self.x.T @ self.x, self.x.T @ self.y
        self.inverse = np.linalg.inv(self.gram)
        self.slopes = self.inverse @ self.moment
        self.residuals = self.y - self.x @ self.slopes
        self.df = len(y) - self.x.shape[1]

    @cached_property
    def _left_out_residuals(self) -> Floats:
        leverage = np.einsum("ji,ji->i", self.inverse @ self.x.T, self.x.T)
        residuals: Floats = self.residuals / np.maximum(1 - leverage, 1e-8)
        return residuals

    @cached_property
    def _kurtosis(self) -> float:
        squares = (self.residuals / (self.residuals.std() or 1)) ** 2
        return max(float(squares @ squares) / len(squares), 1)

    @cached_property
    def _carries_over(self) -> bool:
        """In one series, errors that are not autocorrelated widen no interval, whatever the columns do."""
        if self.timeline is None or not self.residuals.any():
            return False
        return (
            self.timeline.series is not None or variance_inflation([self.residuals], self.timeline)[0, 0] > 1
        )

    def compare(self, change: Floats, confidence: float) -> Comparison:
        """How much the outcome moves when the columns move by `change`."""
        return self._estimate(np.append(change / self.spreads, 0), confidence)

    def predict(self, point: Floats, confidence: float) -> Estimate:
        gap = self._estimate(np.append((point - self.means) / self.spreads, 1), confidence).difference
        return Estimate(gap.value + self.centre, gap.low + self.centre, gap.high + self.centre)

    def _estimate(self, contrast: Floats, confidence: float) -> Comparison:
        """HC3 errors (MacKinnon and White), with the degrees of freedom of the rows that carry them."""
        weights = self.x @ (self.inverse @ contrast)
        scores, shares = weights * self._left_out_residuals, weights**2
        if self.units is not None:
            scores = np.bincount(self.units, weights * self.residuals).astype(float)
            shares = np.bincount(self.units, shares).astype(float)
            scores = scores / np.maximum(1 - shares / shares.sum(), 1e-8)
        variance = float(scores @ scores)
        df = max(min(float(shares.sum() ** 2 / (shares @ shares)) - 1, self.df), 1)
        # With a long tail or a rare event, few rows carry the variance, and they can be absent by luck.
        df = max(df * min(1, _USUAL_KURTOSIS / self._kurtosis), min(df, 5))
        if df < _FEW_DEGREES:
            variance = max(variance, float(self.residuals @ self.residuals / self.df * shares.sum()))
        if self._carries_over:
            inflation = float(variance_inflation([weights, self.residuals], self.timeline)[0, 1])
            variance, df = variance * inflation, max(df / inflation, 2)
        error = max(variance**0.5, 1e-12 * float(self.y.std()), 1e-300)
        return Comparison(*t_test(float(contrast @ self.slopes), error, df, confidence), "regression")

    def shares(self, sizes: Sequence[int], rng: np.random.Generator) -> Floats:
        """R² split among runs of columns: what each adds, averaged over orders of entry (Shapley values)."""
        k, blocks = len(sizes), np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
        orders = (
            list(map(np.array, permutations(range(k)))) if k <= 5 else [rng.permutation(k) for _ in range(60)]
        )
        orders += [order[::-1] for order in orders] if k > 5 else []
        gram, moment, shares = self.gram, self.moment, np.zeros(k)
        for order in orders:
            columns = np.concatenate([blocks[at] for at in order])
            added = np.linalg.solve(np.linalg.cholesky(gram[np.ix_(columns, columns)]), moment[columns]) ** 2
            shares += np.bincount(np.repeat(order, np.take(sizes, order)), added)
        return shares / len(orders) / float(self.y @ self.y)

    def held_out(self, rng: np.random.Generator) -> Floats:
        """The errors of models that saw neither the row, its person nor its stretch of time."""
        if self.units is not None:
            owners = rng.permutation(int(self.units.max()) + 1)[self.units] % FOLDS
            folds = [np.flatnonzero(owners == fold) for fold in range(FOLDS)]
        else:
            order = rng.permutation(len(self.y)) if self.timeline is None else self.timeline.rows
            folds = np.array_split(order, FOLDS)
        misses, gram = [], self.gram
        for rows in folds:
            # Leaving rows out moves the slopes by what those rows pulled on them.
            x, residuals = self.x.T.take(rows, axis=1), self.residuals.take(rows)
            misses.append(residuals + np.linalg.lstsq(gram - x @ x.T, x @ residuals, rcond=1e-10)[0] @ x)
        return np.concatenate(misses)
