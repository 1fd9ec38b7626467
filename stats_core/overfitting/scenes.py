"""Simulated data, where the true function is known and so every error can be given exactly."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.polynomial import legendre

from stats_core.inference import Floats, Rng, generator
from stats_core.messages import InputError, msg
from stats_core.overfitting.polynomials import Basis, smoother, triangular
from stats_core.overfitting.validation import FEWEST_POINTS, DegreeCurve, degree_curve

TRUTHS: dict[str, Callable[[Floats], Floats]] = {
    "sine": lambda x: np.sin(2 * np.pi * x),
    "line": lambda x: 2 * x - 1,
    "bump": lambda x: 2 / (1 + 25 * (2 * x - 1) ** 2) - 1,
    "step": lambda x: np.where(x < 0.5, -0.8, 0.8),
    "flat": np.zeros_like,
}
MOST_POINTS = 500
LESSON_DEGREES = (1, 4, 15)
# Errors on new data are averaged over this grid.
GRID = np.linspace(0, 1, 1001)


@dataclass(frozen=True)
class Scene:
    """Evenly spaced x in [0, 1], and y = truth(x) + `noise` × a standard normal draw."""

    points: int = 20
    noise: float = 0.3
    truth: str = "sine"
    ridge: float = 0.0

    def __post_init__(self) -> None:
        if not FEWEST_POINTS <= self.points <= MOST_POINTS:
            raise InputError(
                msg(
                    "The number of points must lie between {least} and {most}.",
                    least=FEWEST_POINTS,
                    most=MOST_POINTS,
                )
            )
        if not 0 <= self.noise < math.inf:
            raise InputError(msg("The noise must be zero or a positive number."))
        if self.truth not in TRUTHS:
            raise InputError(msg("The true function must be one of {names}.", names=list(TRUTHS)))

    @property
    def x(self) -> Floats:
        return np.linspace(0, 1, self.points)

    def true(self, x: Floats) -> Floats:
        return TRUTHS[self.truth](x)

    def draw(self, x: Floats, rng: Rng = None, samples: int = 1) -> Floats:
        """Noisy y at x, one row for each sample. The first row is the same however many follow."""
        return self.true(x) + self.noise * generator(rng).standard_normal((samples, len(x)))


@dataclass(frozen=True, eq=False)
class BiasVariance:
    """`errors` holds the exact `bias2`, `variance`, `noise` and their `total` by degree."""

    errors: pd.DataFrame
    best_degree: int
    scene: Scene
    samples: Floats = field(repr=False)

    def fits(self, x: Floats) -> tuple[Floats, Floats]:
        """Each sample's fit by (degree, sample, x), and the mean of all possible fits by (degree, x)."""
        left, right = smoother(Basis(len(self.errors) - 1, self.scene.ridge), self.scene.x, x)
        terms = right @ np.vstack([self.samples, self.scene.true(self.scene.x)]).T
        curves = np.cumsum(terms[:, :, None] * left.T[:, None, :], axis=0)
        return curves[:, :-1], curves[:, -1]


@dataclass(frozen=True, eq=False)
class Sweep:
    """One setting varied. `errors` holds the exact expected `train` and `new` errors at each of its values.

    `fits` has a row for each value: the fit to the sample (`x`, `y`), drawn at `grid`.
    """

    errors: pd.DataFrame
    x: Floats = field(repr=False)
    y: Floats = field(repr=False)
    grid: Floats = field(repr=False)
    fits: Floats = field(repr=False)


def scene_curve(scene: Scene, *, folds: int = 5, shuffle: bool = True, rng: Rng = None) -> DegreeCurve:
    """Draw one sample and cross-validate it."""
    draws = generator(rng)
    y = scene.draw(scene.x, draws)[0]
    return degree_curve(scene.x, y, folds=folds, ridge=scene.ridge, shuffle=shuffle, rng=draws)


def lesson_curve(*, shuffle: bool = True, ridge: float = 0.0) -> DegreeCurve:
    """The lesson's 100 points from NumPy's legacy seed 42, in scikit-learn's folds for seed 0."""
    scene = Scene(points=100)
    y = scene.true(scene.x) + scene.noise * np.random.RandomState(42).randn(scene.points)
    folds = np.random.default_rng(np.random.RandomState(0))
    return degree_curve(scene.x, y, ridge=ridge, shuffle=shuffle, rng=folds)


def bias_variance(scene: Scene, *, max_degree: int = 15, samples: int = 100, rng: Rng = None) -> BiasVariance:
    """Split the expected error on new data. The fit is linear in y, so no part of this is simulated."""
    left, right = smoother(Basis(min(max_degree, scene.points - 1), scene.ridge), scene.x, GRID)
    mean_fits = np.cumsum(left * (right @ scene.true(scene.x)), axis=1)
    shares = (left.T @ left / len(GRID)) * (right @ right.T)
    errors = pd.DataFrame(
        {
            "bias2": np.square(mean_fits - scene.true(GRID)[:, None]).mean(axis=0),
            "variance": scene.noise**2 * shares.cumsum(axis=0).cumsum(axis=1).diagonal(),
            "noise": scene.noise**2,
        }
    ).rename_axis("degree")
    errors["total"] = errors.sum(axis=1)
    best = int(np.argmin(errors["total"].round(12)))
    return BiasVariance(errors, best, scene, scene.draw(scene.x, rng, samples))


def learning_curve(scene: Scene, degree: int, *, rng: Rng = None) -> Sweep:
    """Keep the degree and add points, from the fewest that fix the curve up to the scene's number."""
    basis = Basis(degree, scene.ridge)
    if scene.points <= degree + 1:
        raise InputError(msg("There are too few points for degree {degree}.", degree=degree))
    # Van der Corput's order: each new point halves one of the widest gaps.
    x = np.array([0, 1, *(int(f"{k:09b}"[::-1], 2) / 512 for k in range(1, scene.points - 1))])
    sizes = np.unique(np.geomspace(max(degree + 1, 3), scene.points, 20).round().astype(int))
    maps = {int(n): smoother(basis, x[:n], np.concatenate([GRID, x[:n]])) for n in sizes}
    return _sweep(scene, x, maps, "points", rng)


def double_descent(scene: Scene, *, rng: Rng = None) -> Sweep:
    """Raise the degree far past the number of points, taking the exact fit with the smallest coefficients.

    Term k is the Legendre polynomial divided by k + 1, so that a wigglier term costs more.
    """
    most = 8 * scene.points
    beyond = np.geomspace(scene.points, most, 12).round().astype(int)
    terms = legendre.legvander(2 * np.concatenate([GRID, scene.x]) - 1, most) / np.arange(1, most + 2)
    maps = {
        int(degree): (terms[:, : degree + 1], np.linalg.pinv(terms[len(GRID) :, : degree + 1]))
        for degree in (*range(1, scene.points), *beyond)
    }
    return _sweep(scene, scene.x, maps, "degree", rng)


def _sweep(scene: Scene, x: Floats, maps: Mapping[int, tuple[Floats, Floats]], name: str, rng: Rng) -> Sweep:
    """Each map takes the first values of y to their fit on the grid and then at those same points."""
    y = scene.draw(x, rng)[0]
    variance = scene.noise**2
    errors, fits = {}, []
    for value, (left, right) in maps.items():
        n = right.shape[1]
        true, to_grid, to_points = scene.true(x[:n]), left[: len(GRID)], left[len(GRID) :]
        # `right` and its triangular factor have the same Gram matrix, and the factor is the smaller.
        spread = np.square(to_grid @ triangular(right.T).T).sum(axis=1)
        new = np.square(to_grid @ (right @ true) - scene.true(GRID)) + variance * (spread + 1)
        misses = np.eye(n) - to_points @ right
        train = (np.square(misses @ true).sum() + variance * np.square(misses).sum()) / n
        errors[value] = {"train": train, "new": new.mean()}
        fits.append(to_grid[::5] @ (right @ y[:n]))
    return Sweep(pd.DataFrame.from_dict(errors, "index").rename_axis(name), x, y, GRID[::5], np.array(fits))
