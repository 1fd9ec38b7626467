"""Regression on trend and season with AR(1) errors, averaged over what a short series leaves unknown.

The autocorrelation and the strength of each season are never estimated once and then trusted. Each value on a
grid is weighted by its restricted likelihood, so a coefficient's distribution is a mixture of Student's t.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy import optimize, special

from stats_core.inference import Floats, critical_value, tail
from stats_core.results import Estimate

# Even steps in the arcsine put many values near 1, which a short series cannot tell from a random walk.
_PHI = np.append(np.sin(np.linspace(-0.55, np.pi / 2, 24)[:-1]), 1 - 1e-6)
# The prior chance of a random walk. A walk passes for a trend most easily, so a slope has more to prove.
_WALK_PRIOR, _WALK_PRIOR_FOR_SLOPE = 0.5, 0.85
# The variance of a seasonal coefficient, in units of the noise's. The first stands for no season.
_SEASON_VARIANCES = (1e-8, 0.1, 1.0, 10.0, 300.0, 1e5)
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Season:
    """Sines and cosines at each time. `harmonics` numbers each column's, from 1."""

    waves: Floats
    harmonics: Floats

    @classmethod
    def of(cls, times: Floats, length: float, harmonics: int) -> "Season":
        numbers = np.repeat(np.arange(1.0, harmonics + 1), 2)
        shifts = np.tile([0, np.pi / 2], harmonics)
        waves = np.cos(2 * np.pi * np.outer(times, numbers) / length - shifts)
        kept = (2 * numbers != length) | (shifts == 0)  # that sine is zero at every whole time
        return cls(waves[:, kept], numbers[kept])

    def penalties(self) -> list[Floats]:
        """For each strength, a pattern in which every period has its own level, and a smooth one."""
        return [self.harmonics**decay / variance for variance in _SEASON_VARIANCES for decay in (0, 3)]


@dataclass(frozen=True, eq=False)
class Series:
    """`times` are whole periods, rising, with any gaps. `scales` is each value's noise beside the others'."""

    times: Floats
    values: Floats
    scales: Floats
    seasons: Sequence[Season] = ()

    @property
    def can_log(self) -> bool:
        return bool((self.values > 0).all())

    def logged(self) -> "Series":
        return replace(self, values=np.log(self.values))


@dataclass(frozen=True, eq=False)
class Mixture:
    """A weighted mixture of Student's t distributions."""

    weights: Floats
    centres: Floats
    errors: Floats
    df: float

    def below(self, value: float) -> float:
        return float(self.weights @ special.stdtr(self.df, (value - self.centres) / self.errors))

    @property
    def p_value(self) -> float:
        above = replace(self, centres=-self.centres).below(0)
        return min(2 * min(self.below(0), above), 1.0)

    def quantile(self, share: float) -> float:
        each = self.centres + self.errors * special.stdtrit(self.df, share)
        low, high = float(each.min() - self.errors.max()), float(each.max() + self.errors.max())
        return float(optimize.brentq(lambda x: self.below(x) - share, low, high, xtol=1e-9 * (high - low)))

    def estimate(self, confidence: float) -> Estimate:
        return Estimate(*map(self.quantile, (0.5, tail(confidence), 1 - tail(confidence))))


@dataclass(frozen=True, eq=False)
class Fit:
    """`effect` is the last term's coefficient. The rest describe the likeliest model on the grid.

    `level` is the trend without the season, and with the terms unless the slope is wanted. `forecast` is
    what the period before leads one to expect, and `noise` the standard deviation around that.
    """

    effect: Mixture
    log_evidence: float
    autocorrelation: float
    seasonal: tuple[bool, ...]
    level: Floats
    forecast: Floats
    noise: Floats

    def reach(self, confidence: float) -> Floats:
        return self.noise * critical_value(confidence, self.effect.df)


def fit(series: Series, *terms: Floats, slope: bool = False) -> Fit:
    """Regress on a constant, a straight trend, the seasons and any further `terms`.

    With `slope`, the `effect` is the trend's for each period, and the terms are only allowed for.
    """
    times, n = series.times, len(series.times)
    trend = times - times.mean()
    fixed = np.column_stack([np.ones(n), *([*terms, trend] if slope else [trend, *terms])])
    design = np.column_stack([fixed, *(season.waves for season in series.seasons)])
    centre = float(series.values.mean())
    spread = float(series.values.std()) or abs(centre) or 1.0
    both = np.column_stack([design, (series.values - centre) / spread])

    carried = np.column_stack([np.zeros(len(_PHI)), _PHI[:, None] ** np.diff(times).astype(int)])
    # Only the new noise is scaled. A walk's level, scaled too, would pass for a trend where periods grow.
    fresh = np.sqrt((1 - carried**2) / (1 - _PHI[:, None] ** 2)) * series.scales
    whitened = (both - carried[:, :, None] * np.roll(both, 1, axis=0)) / fresh[:, :, None]
    gram = whitened.transpose(0, 2, 1) @ whitened

    k = fixed.shape[1]
    choices = list(product(*(season.penalties() for season in series.seasons)))
    penalties = np.array([np.concatenate([np.zeros(k), *choice]) for choice in choices])
    information = gram[:, None, :-1, :-1] + penalties[:, :, None] * np.eye(design.shape[1])
    wanted = np.stack(
        [gram[:, :-1, -1], np.broadcast_to(np.eye(design.shape[1])[k - 1], gram[:, 0, 1:].shape)]
    )
    solved = np.linalg.solve(information, wanted.transpose(1, 2, 0)[:, None])
    slopes, df = solved[..., 0], n - k
    squares = gram[:, None, -1, -1] - np.einsum("pqi,pi->pq", slopes, gram[:, :-1, -1])
    variance = np.maximum(squares / df, _ROUNDING)
    walk = _WALK_PRIOR_FOR_SLOPE if slope else _WALK_PRIOR
    prior = np.append(np.full(len(_PHI) - 1, (1 - walk) / (len(_PHI) - 1)), walk)
    evidence = (
        (np.log(prior) - np.log(fresh).sum(axis=1))[:, None]
        + (np.log(penalties[:, k:]).sum(axis=1) - np.linalg.slogdet(information)[1]) / 2
        - df / 2 * np.log(variance * spread**2)
    )
    weights = special.softmax(evidence)
    likely = weights > 1e-9
    errors = spread * np.sqrt(variance * solved[..., k - 1, 1])
    effect = Mixture(
        weights[likely] / weights[likely].sum(), spread * slopes[likely][:, k - 1], errors[likely], df
    )

    phi, choice = np.unravel_index(weights.argmax(), weights.shape)
    best = spread * slopes[phi, choice]
    misses = series.values - centre - design @ best
    shocks = misses - carried[phi] * np.roll(misses, 1)
    return Fit(
        effect,
        float(special.logsumexp(evidence)),
        float(weights.sum(axis=1) @ _PHI),
        tuple(
            bool(weights.sum(axis=0) @ [each[at][0] < 1e7 for each in choices] > 0.99)
            for at in range(len(series.seasons))
        ),
        centre + (fixed[:, [0, -1]] @ best[[0, k - 1]] if slope else fixed @ best[:k]) + misses.mean(),
        series.values - shocks,
        spread * np.sqrt(variance[phi, choice]) * fresh[phi],
    )
