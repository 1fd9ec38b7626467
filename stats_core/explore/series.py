"""Regression on trend and season with AR(1) errors, averaged over what a short series leaves unknown.

The autocorrelation and the strength of each season are never estimated once and then trusted. Each value on a
grid is weighted by its restricted likelihood, so a coefficient's distribution is a mixture of Student's t.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy import special

from stats_core.inference import Floats, critical_value, tail
from stats_core.results import Estimate

# Even steps in the arcsine put many values near 1, which a short series cannot tell from a random walk.
_PHI = np.append(np.sin(np.linspace(-0.55, np.pi / 2, 24)[:-1]), 1 - 1e-6)
# The prior chance of a random walk. A walk passes for a trend most easily, so a slope has more to prove.
_WALK_PRIOR, _WALK_PRIOR_FOR_SLOPE = 0.5, 0.85
# The variance of a seasonal coefficient, in units of the noise's. The first stands for no season.
_SEASON_VARIANCES = (1e-8, 0.1, 1.0, 10.0, 300.0, 1e5)
# The variance of what is new in a period, in units of the usual period's sampling variance.
_SIGNAL_TO_NOISE = (0.01, 0.04, 0.15, 0.6, 2.5, 10.0, 60.0, 1000.0)
# The prior of a ratio grows by this power, up to 2.5.
_RATIO_POWER = 0.75
# The walks that drift most also look the smoothest. With this much more error, 5% pass for trends.
_SLOPE_MARGIN = 1.08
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
    """`times` are whole periods, rising, with any gaps. `sampling` is the variance of each mean of rows."""

    times: Floats
    values: Floats
    sampling: Floats
    seasons: Sequence[Season] = ()

    @property
    def can_log(self) -> bool:
        return bool((self.values > 0).all())

    def logged(self) -> "Series":
        return replace(self, values=np.log(self.values), sampling=self.sampling / np.mean(self.values**2))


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
        from scipy import optimize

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


def _whiten(columns: Floats, times: Floats, phis: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """At each autocorrelation, the columns' standardized one-step surprises, and the scale of those.

    `noise` is the variance of an error that stays in its period, in units of what is new and carries over.
    """
    carried = np.column_stack([np.zeros(len(phis)), phis[:, None] ** np.diff(times).astype(int)])
    new = (1 - carried**2) / (1 - phis[:, None] ** 2)
    steps = columns - carried[:, :, None] * np.roll(columns, 1, axis=0)
    if not noise.any():
        return steps / np.sqrt(new)[:, :, None], np.sqrt(new)
    from scipy import linalg

    # The steps' covariance is tridiagonal, and nothing carries into a first period, so all stack into one.
    bands = [new + noise + carried**2 * np.roll(noise, 1, axis=-1), -np.roll(carried, -1, axis=1) * noise]
    root = linalg.cholesky_banded(np.reshape(bands, (2, -1)), lower=True)
    whitened = linalg.lapack.dtbtrs(root, steps.reshape(-1, columns.shape[1]), uplo="L")[0]
    return whitened.reshape(steps.shape), root[0].reshape(new.shape)


def _error_models(
    both: Floats, times: Floats, sampling: Floats, penalty: Floats, walk: float
) -> tuple[Floats, Floats, Floats]:
    """The autocorrelation, `noise` and log prior of each model of the errors that is worth fitting."""
    prior = np.log(np.append(np.full(len(_PHI) - 1, (1 - walk) / (len(_PHI) - 1)), walk))
    if not sampling.any():
        return _PHI, sampling, prior
    usual, penalty = np.median(sampling), np.append(penalty, _ROUNDING)
    df, priors, likelihoods = len(times) - np.count_nonzero(penalty == 0), [], []
    for ratio in _SIGNAL_TO_NOISE:
        whitened, fresh = _whiten(both, times, _PHI, sampling / usual / ratio)
        gram = whitened.transpose(0, 2, 1) @ whitened
        root = np.linalg.cholesky(gram * (1 + _ROUNDING * np.eye(len(penalty))) + np.diag(penalty))
        logs = np.log(root.diagonal(axis1=1, axis2=2))
        # The rows tell the sampling variance, but overstate it where the same ones return every period.
        misfit = 2 * logs[:, -1] - np.log(df * ratio * usual)
        # Faint errors count for less, or any walk under much noise would pass for a straight line.
        priors.append(prior - 3 * np.log1p(misfit**2) + _RATIO_POWER * np.log(min(ratio, 2.5)))
        likelihoods.append(-np.log(fresh).sum(axis=1) - logs[:, :-1].sum(axis=1) - df * logs[:, -1])
    evidence = np.add(priors, likelihoods)
    # A walk keeps every ratio. The others keep their likeliest, with the weight of all.
    best, others = evidence[:, :-1].argmax(axis=0), np.arange(len(_PHI) - 1)
    pooled = special.logsumexp(evidence[:, :-1], axis=0) - np.array(likelihoods)[best, others]
    ratios = np.append(np.take(_SIGNAL_TO_NOISE, best), _SIGNAL_TO_NOISE)
    phis = np.append(_PHI[:-1], np.full(len(_SIGNAL_TO_NOISE), _PHI[-1]))
    return phis, np.outer(1 / ratios, sampling / usual), np.append(pooled, np.array(priors)[:, -1])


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

    k = fixed.shape[1]
    choices = list(product(*(season.penalties() for season in series.seasons)))
    penalties = np.array([np.concatenate([np.zeros(k), *choice]) for choice in choices])
    walk = _WALK_PRIOR_FOR_SLOPE if slope else _WALK_PRIOR
    phis, noise, prior = _error_models(both, times, series.sampling / spread**2, penalties[-1], walk)
    whitened, fresh = _whiten(both, times, phis, noise)
    gram = whitened.transpose(0, 2, 1) @ whitened
    information = gram[:, None, :-1, :-1] + penalties[:, :, None] * np.eye(design.shape[1])
    wanted = np.stack(
        [gram[:, :-1, -1], np.broadcast_to(np.eye(design.shape[1])[k - 1], gram[:, 0, 1:].shape)]
    )
    solved = np.linalg.solve(information, wanted.transpose(1, 2, 0)[:, None])
    slopes, df = solved[..., 0], n - k
    squares = gram[:, None, -1, -1] - np.einsum("pqi,pi->pq", slopes, gram[:, :-1, -1])
    variance = np.maximum(squares / df, _ROUNDING)
    evidence = (
        (prior - np.log(fresh).sum(axis=1))[:, None]
        + (np.log(penalties[:, k:]).sum(axis=1) - np.linalg.slogdet(information)[1]) / 2
        - df / 2 * np.log(variance * spread**2)
    )
    weights = special.softmax(evidence)
    likely = weights > 1e-9
    errors = spread * np.sqrt(variance * solved[..., k - 1, 1]) * (_SLOPE_MARGIN if slope else 1)
    effect = Mixture(
        weights[likely] / weights[likely].sum(), spread * slopes[likely][:, k - 1], errors[likely], df
    )

    phi, choice = np.unravel_index(weights.argmax(), weights.shape)
    best = spread * slopes[phi, choice]
    misses = series.values - centre - design @ best
    shocks = whitened[phi] @ np.append(-best, spread) * fresh[phi]
    return Fit(
        effect,
        float(special.logsumexp(evidence)),
        float(weights.sum(axis=1) @ phis),
        tuple(
            bool(weights.sum(axis=0) @ [each[at][0] < 1e7 for each in choices] > 0.99)
            for at in range(len(series.seasons))
        ),
        centre + (fixed[:, [0, -1]] @ best[[0, k - 1]] if slope else fixed @ best[:k]) + misses.mean(),
        series.values - shocks,
        spread * np.sqrt(variance[phi, choice]) * fresh[phi],
    )
