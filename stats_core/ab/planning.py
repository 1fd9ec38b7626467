"""How many users a test needs, what it can find with those it has, and how long it takes."""

import math
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
from scipy import special

from stats_core.ab import sequential
from stats_core.ab.design import Design
from stats_core.ab.formulas import check_rates, exact_power, too_small
from stats_core.ab.multiplicity import tail_for
from stats_core.ab.rates import MOST_USERS, constrained_rate, needs_exact
from stats_core.inference import solve
from stats_core.messages import InputError, msg

LONGEST_WEEKS = 8
_CHARTED_WEEKS = 12
_TOO_MANY_DAYS = 36_500
_ALLOWED_SHORTFALL = 0.006


@dataclass(frozen=True)
class Week:
    """What a test that stops after this week can find. `lift` is absolute, and None if nothing can be."""

    week: int
    users: int
    lift: float | None
    power: float


@dataclass(frozen=True)
class Look:
    """`p_value` is the two-sided one needed to stop; `chance` is that of stopping here on a real lift."""

    users: int
    day: int | None
    z: float
    p_value: float
    chance: float


@dataclass(frozen=True)
class Plan:
    """`groups` holds the users of each group, control first. `lift` is absolute and positive.

    `target` is the baseline moved by the lift, or in a "no worse than" test by the acceptable loss.
    `savings` gives the total without each costly choice: "split", "variants" and "looks".
    `few_events` is true when the formula falls short of the exact test, so the answer was adjusted.
    """

    design: Design
    baseline: float
    lift: float
    target: float
    power: float
    groups: tuple[int, ...]
    total: int
    days: int | None
    weeks: int | None
    end: date | None
    out_of_reach: bool
    daily_users_needed: int
    by_week: tuple[Week, ...]
    looks: tuple[Look, ...]
    expected_total: float
    savings: dict[str, int]
    few_events: bool


def plan(design: Design) -> Plan:
    """Solve a design for its users, its detectable lift or its power."""
    sizing = Sizing(design)
    lift, groups, total = sizing.lift, sizing.groups, sizing.total
    pace = design.daily_users * design.traffic if design.daily_users else None
    days = math.ceil(total / pace - 1e-9) if pace else None
    weeks = math.ceil(days / 7) if days else None
    start = design.first_day
    dated = start and weeks and weeks * 7 < min(_TOO_MANY_DAYS, (date.max - start).days)
    by_week = []
    for week in range(1, _CHARTED_WEEKS + 1):
        if pace and (users := int(week * 7 * pace)) >= sizing.fewest:
            by_week.append(Week(week, users, sizing.lift_for(users), sizing.power(lift, users)))
    times = sequential.even_looks(design.looks)
    boundary = sequential.bounds(times, sizing.tail, design.spending)
    chances = sequential.crossings(times, boundary, sizing.drift(lift, total))
    looks = tuple(
        Look(round(time * total), days and math.ceil(time * days), z, 2 * float(special.ndtr(-z)), chance)
        for time, z, chance in zip(times, boundary, chances.tolist(), strict=True)
    )
    return Plan(
        design=design,
        baseline=sizing.baseline,
        lift=lift,
        target=sizing.baseline + design.direction * lift,
        power=design.power if design.solve != "power" else sizing.power(lift, total),
        groups=groups,
        total=total,
        days=days,
        weeks=weeks,
        end=start + timedelta(weeks * 7 - 1) if start and weeks and dated else None,
        out_of_reach=design.solve == "users" and (weeks or 0) > LONGEST_WEEKS,
        daily_users_needed=math.ceil(total / (LONGEST_WEEKS * 7) / design.traffic),
        by_week=tuple(by_week),
        looks=looks,
        expected_total=total * (1 - float(chances @ (1 - np.array(times)))),
        savings=_savings(design) if design.solve == "users" else {},
        few_events=sizing.exact_loss(lift, total) > 0 or sizing.adjusted,
    )


def _savings(design: Design) -> dict[str, int]:
    simpler = {}
    if design.split and len(set(design.split)) > 1:
        simpler["split"] = replace(design, split=None)
    if design.variants > 1:
        simpler["variants"] = replace(design, variants=1, split=None)
    if design.looks > 1:
        simpler["looks"] = replace(design, looks=1)
    return {name: Sizing(each).total for name, each in simpler.items()}


class Sizing:
    """A design solved for its absolute `lift` and the users of its `groups`: all that a readout needs.

    The methods link users, lift and power for the smallest variant against the control.
    """

    def __init__(self, design: Design) -> None:
        if design.baseline is None or not math.isfinite(design.baseline):
            raise InputError(msg("A plan needs a baseline conversion rate or average."))
        self.design, self.baseline = design, design.baseline
        self.shares = design.shares(design.variants + 1)
        self.pair = self.shares[0], min(self.shares[1:])
        self.fewest = math.ceil(2 / min(self.shares))
        self.tail = tail_for(design.alpha, self.shares, design.sides)
        self.z = -float(special.ndtri(self.tail))
        self.drift_needed = sequential.drift_for(design.power, design.looks, self.tail, design.spending)
        self.adjusted = False
        self.lift, self.groups = self._solved()
        self.total = sum(self.groups)

    def _solved(self) -> tuple[float, tuple[int, ...]]:
        design = self.design
        lift = design.absolute_lift(self.baseline)
        if design.spread is None:
            check_rates(
                self.baseline, self.design.direction * (lift if lift and design.solve != "lift" else 1e-300)
            )
        if design.solve != "users":
            users = design.users or int((design.weeks or 0) * 7 * (design.daily_users or 0) * design.traffic)
            if users < self.fewest:
                raise InputError(msg("Give enough users, or weeks and users per day, for two in each group."))
            if design.solve == "lift" and not (lift := self.lift_for(users)):
                raise InputError(msg("With {users} users, no lift can be found reliably.", users=users))
        if not lift:
            raise InputError(
                msg("A plan needs an effect to find. A relative one needs a baseline other than zero.")
            )
        if design.solve == "users":
            return lift, self.groups_for(lift)
        return lift, tuple(int(users * share + 1e-9) for share in self.shares)

    def groups_for(self, lift: float) -> tuple[int, ...]:
        if self.drift(lift, 2 * MOST_USERS) < self.drift_needed:
            raise too_small()
        ends = math.sqrt(self.fewest), math.sqrt(2 * MOST_USERS)
        total = solve(lambda root: self.drift(lift, root**2) - self.drift_needed, *ends) ** 2
        while True:
            groups = tuple(math.ceil(total * share - 1e-9) for share in self.shares)
            if not (short := self._shortfall(lift, sum(groups))):
                return groups
            total, self.adjusted = max(total * (1 + 2 * short), total + 1), True

    def lift_for(self, users: int) -> float | None:
        if self.design.spread is None:
            most = 1 - self.baseline if self.design.direction > 0 else self.baseline
        else:
            most = 1000 * self.design.spread
        if self.drift(most, users) < self.drift_needed:
            return None
        lift = solve(lambda lift: self.drift(lift, users) - self.drift_needed, 0, most)
        while lift <= most and (short := self._shortfall(lift, users)):
            lift *= 1 + short
        return lift if lift <= most else None

    def power(self, lift: float, users: float) -> float:
        design = self.design
        smooth = sequential.power_at(self.drift(lift, users), design.looks, self.tail, design.spending)
        return max(smooth - self.exact_loss(lift, users), 0.0)

    def drift(self, lift: float, users: float) -> float:
        """The expected z at the end of a normal test that has the same power."""
        a, b = (users * share for share in self.pair)
        if self.design.spread is not None:
            shift, df = lift / self.design.spread / math.sqrt(1 / a + 1 / b), a + b - 2
            t = -float(special.stdtrit(df, self.tail))
            missed = float(special.nctdtr(df, shift, t)) if df < 1e4 and shift - t < 5 else math.nan
            if 0 < missed < 1:
                return self.z - float(special.ndtri(missed))
            return self.z + (shift - t * (1 - 1 / (4 * df))) / math.sqrt(1 + t * t / (2 * df))

        def error(rate_a: float, rate_b: float) -> float:
            return math.sqrt(rate_a * (1 - rate_a) / a + rate_b * (1 - rate_b) / b)

        true, null = self._rates(lift)
        return self.z + (lift - self.z * error(*null)) / error(*true)

    def exact_loss(self, lift: float, users: float) -> float:
        """How much less power the readout's test has than the formula promises, with few events."""
        if self.design.spread is not None:
            return 0.0
        a, b = (max(round(users * share), 1) for share in self.pair)
        (rate_a, rate_b), _ = self._rates(lift)
        if not needs_exact((rate_a * a + rate_b * b) / 4, a / 4, b / 4):
            return 0.0
        promised = float(special.ndtr(self.drift(lift, users) - self.z))
        if self.design.no_worse:
            # A margin has no table of outcomes to sum; Yates's correction stands in for the exact test.
            if not needs_exact(rate_a * a + rate_b * b, a, b):
                return 0.0
            shrunk = max(lift - (1 / a + 1 / b) / 2, 0)
            return promised - float(special.ndtr(self.drift(shrunk, users) - self.z))
        loss = promised - exact_power(rate_a, rate_b, a, b, self.z)
        return loss if loss > _ALLOWED_SHORTFALL / 2 else 0.0

    def _shortfall(self, lift: float, users: float) -> float:
        """By how much the power falls short, where that is enough to matter."""
        short = self.design.power - self.power(lift, users)
        return short if short > _ALLOWED_SHORTFALL else 0.0

    def _rates(self, lift: float) -> tuple[tuple[float, float], tuple[float, float]]:
        """The two rates as planned, and the likeliest two under the claim that the test must reject."""
        rate, (a, b) = self.baseline, self.pair
        moved = min(max(rate + self.design.direction * lift, 0), 1)
        if not self.design.no_worse:
            pooled = (a * rate + b * moved) / (a + b)
            return (rate, moved), (pooled, pooled)

        def null(log_multiplier: float) -> tuple[float, float]:  # Farrington and Manning 1990
            multiplier = self.design.direction * math.exp(log_multiplier)
            return constrained_rate(rate * a, a, multiplier), constrained_rate(rate * b, b, -multiplier)

        def gap(log_multiplier: float) -> float:
            rate_a, rate_b = null(log_multiplier)
            return abs(rate_b - rate_a) / max(lift, 1e-300) - 1

        return (rate, rate), null(solve(gap, -40, 20))
