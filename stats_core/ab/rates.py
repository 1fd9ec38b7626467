"""Two conversion rates: a score test where events are plentiful, and an exact one where they are not."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from scipy import special

from stats_core.ab.comparison import Lift, Method, Sample
from stats_core.inference import Floats, critical_value, solve
from stats_core.messages import InputError, msg
from stats_core.results import Estimate

Counts: TypeAlias = tuple[float, float]

FEWEST_EXPECTED = 10
MOST_SKEW = 0.12
MOST_USERS = 10**12
_SCORES = np.linspace(-7.5, 7.5, 121)
_WEIGHTS = special.softmax(-(_SCORES**2) / 2)
_LOG_RANGE = 60.0


def compare_rates(
    control: Counts, treatment: Counts, *, confidence: float = 0.95, exact: bool | None = None
) -> Lift:
    """Estimate how far the treatment's rate is from the control's. Each arm is `(conversions, users)`.

    The intervals invert the test that gives the p-value, so they cannot disagree with it. The test is the
    score test (Miettinen and Nurminen) or, with few events, Fisher's central exact test with melded
    intervals (Fay, Proschan and Brittain). `exact` forces one of them.
    """
    return RateContrast(rate_sample(*control), rate_sample(*treatment), exact).at(critical_value(confidence))


def rate_sample(conversions: float, users: float) -> Sample:
    if not all(0 <= count <= MOST_USERS and count % 1 == 0 for count in (conversions, users)):
        raise InputError(
            msg(
                "Conversions and users must be whole counts, not {conversions} and {users}. "
                "An amount such as revenue is an average, not a rate.",
                conversions=conversions,
                users=users,
            )
        )
    if conversions > users:
        raise InputError(
            msg(
                "There cannot be {conversions} conversions from {users} users. Count each user once, "
                "or treat the metric as an average.",
                conversions=int(conversions),
                users=int(users),
            )
        )
    rate = conversions / users if users else 0.0
    return Sample(int(users), float(rate), float(rate * (1 - rate)), int(conversions))


@dataclass(frozen=True)
class RateContrast:
    control: Sample
    treatment: Sample
    exact: bool | None = None

    def at(self, z: float) -> Lift:
        a, b = self.control, self.treatment
        if not (a.users and b.users):
            raise InputError(msg("Each group needs at least one user."))
        old, new = (a.events or 0, a.users), (b.events or 0, b.users)
        exact = needs_exact(old[0] + new[0], a.users, b.users) if self.exact is None else self.exact
        lowest = _melded_lowest if exact else _score_lowest
        (low, least), (high, most) = lowest(old, new, z), lowest(new, old, z)
        if exact:
            p = 2 * min(_fisher_above(old, new), _fisher_above(new, old), 0.5)
        else:
            p = 2 * float(special.ndtr(-abs(score(*old, *new))))
        gap = b.mean - a.mean
        ratio = b.mean / a.mean if a.mean else math.inf if b.mean else 1.0
        relative = Estimate(ratio - 1, least - 1, 1 / most - 1 if most else math.inf)
        method = Method.EXACT if exact else Method.SCORE
        return Lift(Estimate(gap, low, -high), p, method=method, relative=relative, control=a, treatment=b)


def needs_exact(events: Any, users_a: float, users_b: float) -> Any:
    """Whether so few events, or so lopsided a split of them, would mislead the normal approximation."""
    users = users_a + users_b
    rate, share = np.minimum(events, users - events) / users, min(users_a, users_b) / users
    variance = users * rate * (1 - rate) * share * (1 - share)
    skewed = ((1 - 2 * rate) * (1 - 2 * share)) ** 2 > MOST_SKEW**2 * variance
    return (users * rate * share < FEWEST_EXPECTED) | skewed


def score(events_a: Any, users_a: Any, events_b: Any, users_b: Any) -> Any:
    """The score statistic of b − a against no difference, for single counts or arrays of them."""
    users = users_a + users_b
    rate = (events_a + events_b) / users
    variance = rate * (1 - rate) * (1 / users_a + 1 / users_b) * users / (users - 1)
    return (events_b / users_b - events_a / users_a) / np.sqrt(np.maximum(variance, 1e-300))


def hypergeometric(totals: Floats, drawn: float, users: float, events: float) -> Floats:
    """For each total of events, the chances that 0, 1, 2… of them fall among the `drawn` users.

    They run well past `events` and the likeliest count. No total, nor `drawn`, may exceed half the users.
    """
    middle = max(events, totals.max() * drawn / users)
    k, totals = np.arange(int(min(drawn, middle + 8 * middle**0.5 + 12)), dtype=float), totals[:, None]
    ratios = np.maximum(totals - k, 1e-300) * ((drawn - k) / (k + 1)) / (users - drawn + 1 + k - totals)
    logs = np.zeros((len(totals), k.size + 1))
    np.cumsum(np.log(ratios), axis=1, out=logs[:, 1:])
    chances: Floats = special.softmax(logs, axis=1)
    return chances


def constrained_rate(events: float, users: float, multiplier: float) -> float:
    """The likeliest rate under a constraint with this Lagrange `multiplier`. A positive one lowers it."""
    if multiplier < 0:
        return 1 - constrained_rate(users - events, users, -multiplier)
    root = math.sqrt((multiplier - users) ** 2 + 4 * multiplier * (users - events))
    return 2 * events / (multiplier + users + root)


def _fisher_above(a: Counts, b: Counts) -> float:
    """Fisher's one-sided p-value for b's rate being above a's. SciPy's takes minutes on billions of users."""
    users = a[1] + b[1]
    if 2 * (a[0] + b[0]) > users:
        a, b = (b[1] - b[0], b[1]), (a[1] - a[0], a[1])
    (events, drawn), total = min(a, b, key=lambda arm: arm[1]), a[0] + b[0]
    chances = hypergeometric(np.array([total], dtype=float), drawn, users, events)[0]
    return float(chances[int(events) :].sum() if b[1] < a[1] else chances[: int(events) + 1].sum())


def _score_lowest(a: Counts, b: Counts, z: float) -> tuple[float, float]:
    """The lower bounds of b − a and of b / a that the score test leaves standing."""
    users = a[1] + b[1]
    z *= math.sqrt(users / (users - 1))

    def beyond(rate_a: float, rate_b: float) -> float:
        """How far the score is from `z`, on a log scale, where its root takes few steps to find."""
        arms = ((*a, rate_a), (*b, rate_b))
        squares = [
            (x - n * p) ** 2 / max(n * p * (1 - p), 1e-300) for x, n, p in arms if abs(x / n - p) > 1e-15
        ]
        return math.log((sum(squares) ** 0.5 + 0.01) / (z + 0.01))

    def under_difference(log_multiplier: float) -> tuple[float, float]:
        return constrained_rate(*a, -math.exp(log_multiplier)), constrained_rate(*b, math.exp(log_multiplier))

    def under_ratio(log_ratio: float) -> tuple[float, float]:
        ratio, events = math.exp(log_ratio), a[0] + b[0]
        middle = ratio * (b[1] + a[0]) + b[0] + a[1]
        rate = 2 * events / (middle + math.sqrt(max(middle**2 - 4 * ratio * users * events, 0)))
        return min(rate, 1), min(rate * ratio, 1)

    rate_a, rate_b = under_difference(solve(lambda x: beyond(*under_difference(x)), -10, 40))
    if not b[0]:
        return rate_b - rate_a, 0.0
    top = math.log(b[0] / b[1] * a[1] / a[0]) if a[0] else _LOG_RANGE
    return rate_b - rate_a, math.exp(solve(lambda x: -beyond(*under_ratio(x)), -_LOG_RANGE, top))


def _melded_lowest(a: Counts, b: Counts, z: float) -> tuple[float, float]:
    """The same bounds from b's lower and a's upper confidence distribution, both of them betas."""
    upper, lower = (a[0] + 1, a[1] - a[0]), (b[0], b[1] - b[0] + 1)
    tail = float(special.ndtr(-z))
    if not b[0]:
        return -float(special.betainccinv(*upper, tail)) if upper[1] else -1.0, 0.0
    if not upper[1]:
        least = float(special.betaincinv(*lower, tail))
        return least - 1, least

    @cache
    def nodes(shape: Counts) -> Floats:
        quantiles: Floats = special.betaincinv(*shape, special.ndtr(_SCORES))
        return quantiles

    def beyond(slope: float, shift: float) -> float:
        """How far the chance of b ≤ slope × a + shift is from the tail, integrated over the narrower one."""
        if slope * _beta_spread(*upper) < _beta_spread(*lower):
            chances = special.betainc(*lower, np.clip(slope * nodes(upper) + shift, 0, 1))
        else:
            chances = 1 - special.betainc(*upper, np.clip((nodes(lower) - shift) / slope, 0, 1))
        return float(special.ndtri(np.clip(_WEIGHTS @ chances, 1e-300, 1 - 1e-15))) + z

    # The exact p-value picks the side of "no difference", so rounding in the integral cannot contradict it.
    start, end = (1e-15, 1.0) if _fisher_above(a, b) < tail else (-1.0, 0.0)
    difference = solve(lambda shift: beyond(1, shift), start, end)
    log_ratio = solve(lambda x: beyond(math.exp(x), 0), start * _LOG_RANGE, end * _LOG_RANGE)
    return difference, math.exp(log_ratio)


def _beta_spread(a: float, b: float) -> float:
    return math.sqrt(a * b / (a + b + 1)) / (a + b)
