"""Two averages: Welch's test, or a permutation test where skew or a few large values would mislead it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from stats_core.ab.comparison import Lift, Method, Sample
from stats_core.ab.counted import Counts, joined, size, total, weighted
from stats_core.ab.permutation import (
    NullDistribution,
    assumed_bins,
    bins_of,
    null_distribution,
    t_to_z,
    widest,
    z_to_t,
)
from stats_core.inference import Floats, Rng, critical_value, floats, generator, welch
from stats_core.messages import InputError, msg
from stats_core.results import Estimate

# Up to these, Welch's test claims each direction under 3% of the time (by its Edgeworth expansion).
MOST_SKEW = 0.05
MOST_KURTOSIS = 0.04
_MOST_PERMUTED = 10**9 - 1
_LARGEST = 1e70


@dataclass(frozen=True)
class Moments:
    """A sample with the sums of its cubed and fourth-power deviations, and any `counts` of its values."""

    sample: Sample
    cubes: float
    fourths: float
    counts: Counts = None


def compare_means(
    control: ArrayLike, treatment: ArrayLike, *, confidence: float = 0.95, rng: Rng = None
) -> Lift:
    """Estimate how far the treatment's average is from the control's. Each arm has one value per user.

    Blanks are left out. The intervals invert the test that gives the p-value: Welch's, or a studentised
    permutation test where the data's shape and the split would throw Welch's off.
    """
    try:
        a, b = (floats(arm).ravel() for arm in (control, treatment))
    except (TypeError, ValueError) as error:
        raise InputError(msg("Each group must hold numbers, one for each user.")) from error
    a, b = a[np.isfinite(a)], b[np.isfinite(b)]
    if not (a.size and b.size):
        raise InputError(msg("Each group needs at least one user."))
    return mean_contrast(a, b, moments(a), moments(b), rng).at(critical_value(confidence))


def moments(values: Floats, counts: Counts = None) -> Moments:
    users = size(values, counts)
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 0.0)
    if max(-low, high) > _LARGEST or 0 < high - low < 1 / _LARGEST:
        raise InputError(msg("The values are too large or too small to compare. Change their unit."))
    if low == high:
        return Moments(Sample(users, low, 0.0), 0.0, 0.0, counts)
    mean = total(values, counts) / users
    deviations = values - mean
    squares = deviations * deviations
    counted = weighted(squares, counts)
    second, third, fourth = float(counted.sum()), float(counted @ deviations), float(counted @ squares)
    return Moments(Sample(users, mean, second / (users - 1)), third, fourth, counts)


class Paired(NamedTuple):
    """Two means over the same `days`. They have a `covariance`, as they share each day's ups and downs."""

    covariance: float
    days: int


@dataclass(frozen=True)
class MeanContrast:
    control: Sample
    treatment: Sample
    method: Method = Method.WELCH
    null: NullDistribution | None = None
    paired: Paired | None = None

    def at(self, z: float) -> Lift:
        a, b = self.control, self.treatment
        gap = b.mean - a.mean
        share = gap / abs(a.mean) if a.mean else math.copysign(math.inf, gap) if gap else 0.0
        if not (noise := self._noise()):
            difference, relative = (Estimate(each, -math.inf, math.inf) for each in (gap, share))
            return Lift(difference, None, method=Method.NONE, relative=relative, control=a, treatment=b)
        error, df = noise
        above = below = -float(special.stdtrit(df, float(special.ndtr(-z))))
        p = 2 * float(special.stdtr(df, -abs(gap) / error))
        if self.null:
            if self.method is Method.PERMUTATION:
                # Shuffling makes the groups alike, which fits only the bound nearer zero. The far one, like
                # both under an assumed shape, may only be wider than Welch's.
                above, below, p = above * (gap <= 0), below * (gap >= 0), 0.0
            above = max(above, z_to_t(self.null.quantile(z), df))
            below = max(below, -z_to_t(self.null.quantile(-z), df))
            score = self.null.score(t_to_z(gap / error, df))
            p = max(p, 2 * float(special.ndtr(-abs(score))) if score * gap > 0 else 1.0)
        if self.null and not (a.variance and b.variance) and -below <= gap / error <= above:
            # A group without a single buyer shows nothing of how far the other way the truth could lie.
            above, below = (math.inf, below) if gap > 0 else (above, math.inf)
        difference = Estimate(gap, gap - above * error, gap + below * error)
        relative = Estimate(share, -self._fieller(-1, above), self._fieller(1, below))
        return Lift(difference, p, method=self.method, relative=relative, control=a, treatment=b)

    def _noise(self) -> tuple[float, float] | None:
        """The standard error of the difference and its degrees of freedom, if the values vary."""
        a, b = self.control, self.treatment
        if not _testable(a, b):
            return None
        of_a, of_b = a.variance / a.users, b.variance / b.users
        if not self.paired:
            return welch(of_a, a.users - 1, of_b, b.users - 1)
        variance = of_a + of_b - 2 * self.paired.covariance
        varies = variance > 1e-12 * (of_a + of_b) + (1e-12 * a.mean) ** 2
        return (math.sqrt(variance), self.paired.days - 1) if varies else None

    def _fieller(self, side: int, t: float) -> float:
        """The upper bound of the relative lift, times `side`, by Fieller's method."""
        a, b = self.control, self.treatment
        if not a.mean or math.isinf(t):
            return math.inf
        lift, side = side * (b.mean - a.mean) / abs(a.mean), side if a.mean > 0 else -side
        g, h = (t * t * each.variance / each.users / a.mean**2 for each in (a, b))
        k = side * t * t * self.paired.covariance / a.mean**2 if self.paired else 0
        # Solves (y − centre)² = h + g y² − 2 k y, where y = side + the bound.
        centre = side + lift
        root = math.sqrt(max(g * centre**2 + h * (1 - g) + k * (k - 2 * centre), 0))
        if g < 1:
            return (centre - k + root) / (1 - g) - side
        if max(centre, centre - k) < 0 and root:
            return max((centre**2 - h) / (centre - k - root) - side, lift)
        return math.inf


def mean_contrast(a: Floats, b: Floats, of_a: Moments, of_b: Moments, rng: Rng = None) -> MeanContrast:
    """Choose the test from the values and their moments."""
    control, treatment = of_a.sample, of_b.sample
    if _testable(control, treatment):
        # Each group on its own scale, so that unequal spreads do not pass for heavy tails.
        varied = [each for each in (of_a, of_b) if each.sample.variance]
        users = sum(each.sample.users for each in varied)
        skew = sum(each.cubes / each.sample.variance**1.5 for each in varied) / users
        kurtosis = sum(each.fourths / each.sample.variance**2 for each in varied) / users - 3
        # The statistic is Jarque and Bera's: below it, the shape may be a normal one's by chance.
        is_normal = len(varied) == 2 and users * (skew**2 / 6 + max(kurtosis, 0) ** 2 / 24) < 6
        can_permute = control.users + treatment.users <= _MOST_PERMUTED
        if not is_normal and can_permute and _misleads_welch(skew, kurtosis, control.users, treatment.users):
            bins = bins_of(np.concatenate([a, b]), joined([of_a.counts, of_b.counts]))
            null = null_distribution(bins, control.users, treatment.users, generator(rng))
            return MeanContrast(control, treatment, Method.PERMUTATION, null)
    return MeanContrast(control, treatment)


def summary_contrast(a: Sample, b: Sample, rng: Rng = None) -> MeanContrast:
    """Sums cannot show skew. Allow both for none and for that of revenue, which is zero for many users."""
    users, overall = a.users + b.users, a.users * a.mean + b.users * b.mean
    if _testable(a, b) and min(a.mean, b.mean) >= 0 and overall > 0 and users <= _MOST_PERMUTED:
        squares = sum((each.users - 1) * each.variance + each.users * each.mean**2 for each in (a, b))
        spread = squares / overall * users / overall  # 1 + the squared coefficient of variation
        if 1.25 < spread <= users * 1.000001:
            nulls = []
            for variety in (1, math.e):  # one price for all, or log-normal amounts with sigma 1
                buyers = min(math.ceil(variety * users / spread - 1e-6), users)
                growth = max(buyers / users * spread, 1)  # exp(sigma²) of the buyers' amounts
                if _misleads_welch(growth * math.sqrt(spread), growth**3 * spread, a.users, b.users):
                    bins = assumed_bins(users, max(buyers, 1), math.sqrt(math.log(growth)))
                    nulls.append(null_distribution(bins, a.users, b.users, generator(rng)))
            if nulls:
                return MeanContrast(a, b, Method.ASSUMED_SKEW, widest(nulls))
    return MeanContrast(a, b)


def _testable(a: Sample, b: Sample) -> bool:
    return min(a.users, b.users) >= 2 and a.variance + b.variance > 0


def _misleads_welch(skew: float, kurtosis: float, users_a: int, users_b: int) -> bool:
    """Whether the data's skew and excess kurtosis survive in the difference of the two means."""
    both = 1 / users_a + 1 / users_b
    skew *= abs(users_a**-2 - users_b**-2) / both**1.5
    return abs(skew) > MOST_SKEW or kurtosis / min(users_a, users_b) > MOST_KURTOSIS
