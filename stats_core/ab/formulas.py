"""The sample-size formulas in common use, and the power that their answers really have."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import special

from stats_core.ab.rates import MOST_USERS, hypergeometric, needs_exact, score
from stats_core.inference import Floats
from stats_core.messages import InputError, msg

_MOST_OUTCOMES = 700


@dataclass(frozen=True)
class Formula:
    """One formula's users per group, and the chance that a test of that size finds the lift."""

    code: str
    users: int
    power: float


def ab_test_sample_size(
    baseline_rate: float, min_detectable_effect: float, alpha: float = 0.05, power: float = 0.8
) -> int:
    """Users per group for a two-sided test of two rates (Fleiss). The effect is absolute."""
    return math.ceil(formula_sizes(baseline_rate, min_detectable_effect, alpha, power)["fleiss"])


def compare_formulas(
    baseline_rate: float, lift: float, *, alpha: float = 0.05, power: float = 0.8
) -> tuple[Formula, ...]:
    """What each formula asks for two even groups and a two-sided test. The lift is absolute."""
    z = -float(special.ndtri(alpha / 2))
    formulas = []
    for code, size in formula_sizes(baseline_rate, lift, alpha, power).items():
        users = max(math.ceil(round(size, 6)), 1)
        formulas.append(
            Formula(code, users, exact_power(baseline_rate, baseline_rate + lift, users, users, z))
        )
    return tuple(formulas)


def formula_sizes(rate: float, lift: float, alpha: float, power: float) -> dict[str, float]:
    check_levels(alpha, power)
    check_rates(rate, lift)
    z, z_power = -float(special.ndtri(alpha / 2)), float(special.ndtri(power))
    target, middle = rate + lift, rate + lift / 2
    pooled, today = 2 * middle * (1 - middle), 2 * rate * (1 - rate)
    separate = rate * (1 - rate) + target * (1 - target)
    # Evan Miller's calculator takes a rate over 50% as its complement, and then adds the lift.
    moved = min(rate, 1 - rate) + abs(lift)
    mirrored = rate * (1 - rate) + max(moved * (1 - moved), 0)

    def size(null: float, alternative: float) -> float:
        root = (z * math.sqrt(null) + z_power * math.sqrt(alternative)) / lift
        if abs(root) > math.sqrt(MOST_USERS):
            raise too_small()
        return root**2

    fleiss = size(pooled, separate)
    return {
        "fleiss": fleiss,
        "continuity": fleiss / 4 * (1 + math.sqrt(1 + 4 / (fleiss * abs(lift)))) ** 2,
        "unpooled": size(separate, separate),
        "arcsine": ((z + z_power) / (math.asin(math.sqrt(target)) - math.asin(math.sqrt(rate)))) ** 2 / 2,
        "evan_miller": size(today, mirrored),
        "baseline_variance": size(today, today),
        "lehr": 8 * today / lift**2,
    }


@lru_cache(256)
def exact_power(rate_a: float, rate_b: float, users_a: int, users_b: int, z: float) -> float:
    """The chance that `compare_rates` finds the true direction, summed over the outcomes of both groups."""
    if rate_a * users_a + rate_b * users_b > (users_a + users_b) / 2:
        rate_a, rate_b = 1 - rate_a, 1 - rate_b
    if users_b > users_a:
        rate_a, rate_b, users_a, users_b = rate_b, rate_a, users_b, users_a
    (events_a, chances_a), (events_b, chances_b) = _outcomes(rate_a, users_a), _outcomes(rate_b, users_b)
    events_a, up = events_a[:, None], rate_b > rate_a
    found = score(events_a, users_a, events_b, users_b) * (1 if up else -1) > z
    users = users_a + users_b
    # Where most users convert, the exact test counts those who did not, and the direction turns round.
    for turned, end in ((False, 0), (True, -1)):
        extreme = events_a[end, 0] + events_b[end]
        if (2 * extreme > users) == turned and needs_exact(extreme, users_a, users_b):
            totals = events_a + events_b
            cells = needs_exact(totals, users_a, users_b) & ((2 * totals > users) == turned)
            total, events = totals[cells], np.broadcast_to(events_b, totals.shape)[cells]
            if turned:
                total, events = users - total, users_b - events
            row, distinct = pd.factorize(total.astype(np.int64))
            table = hypergeometric(distinct, users_b, users, events.max())
            # How many counts, from the end of the table that the lift moves towards, are significant.
            rare = (np.cumsum(table[:, :: 1 if up == turned else -1], axis=1) < special.ndtr(-z)).sum(axis=1)
            found[cells] = (events if up == turned else table.shape[1] - 1 - events) < rare[row]
    return min(float(chances_a @ found @ chances_b), 1.0)


def _outcomes(rate: float, users: int) -> tuple[Floats, Floats]:
    """The likely counts and their chances. Of very many, evenly spaced ones stand for the rest."""
    reach = 5.5 * math.sqrt(users * rate * (1 - rate)) + 4
    first, last = max(int(users * rate - reach), 0), min(int(users * rate + reach), users)
    counts = np.arange(first, last + 1, math.ceil((last + 1 - first) / _MOST_OUTCOMES), dtype=float)
    logs = special.xlogy(counts, rate) + special.xlog1py(users - counts, -rate)
    return counts, special.softmax(logs - special.betaln(counts + 1, users - counts + 1))


def check_levels(alpha: float, power: float) -> None:
    if not 1e-6 <= alpha < 0.5:
        raise InputError(msg("The significance level (alpha) must lie between 0.0001% and 50%, such as 5%."))
    if not alpha < power < 1:
        raise InputError(msg("The power must lie between the significance level and 100%, such as 80%."))


def check_rates(rate: float, lift: float) -> None:
    if not 0 < rate < 1:
        raise InputError(
            msg(
                "The baseline conversion rate must lie between 0% and 100%, not {rate:.1%}. "
                "An amount such as revenue is an average, not a rate.",
                rate=rate,
            )
        )
    if not (lift and math.isfinite(lift)):
        raise InputError(msg("The minimum detectable effect must be a number other than zero."))
    if not 0 <= rate + lift <= 1:
        raise InputError(
            msg(
                "That change would take the rate from {rate:.1%} to {target:.1%}, "
                "but a rate lies between 0% and 100%.",
                rate=rate,
                target=rate + lift,
            )
        )


def too_small() -> InputError:
    return InputError(msg("A lift this small would need more than a trillion users."))
