"""Everything that is decided before a test starts. The plan and the readout both work from it."""

import math
import re
from dataclasses import dataclass
from datetime import date

from stats_core.ab.formulas import check_levels
from stats_core.ab.sequential import SPENDING
from stats_core.messages import InputError, msg, require_one_of

MOST_VARIANTS = 8
MOST_PLANNED_LOOKS = 20
EVEN = "even"
SOLVE = ("users", "lift", "power")


@dataclass(frozen=True, kw_only=True)
class Design:
    """With a `baseline` the design plans a size; without one, a readout takes the test as finished.

    `baseline` is the conversion rate or, with a `spread` (standard deviation), the average. `lift` is the
    minimum detectable effect, in the good direction: a share of the baseline when `relative`, else
    absolute. With `no_worse` it is the largest loss that would be acceptable. `split` weighs the groups,
    control first. `looks` includes the last. `solve` for "lift" or "power" takes `users` in all, or else
    those of `weeks`. `start` is an ISO date. `value` is what one conversion, or one unit of an average, is
    worth; with it a readout gives the worth in a year of `yearly_users`, or else at the test's own pace.
    """

    baseline: float | None = None
    spread: float | None = None
    lift: float | None = None
    relative: bool = False
    higher_is_better: bool = True
    no_worse: bool = False
    variants: int = 1
    split: tuple[float, ...] | None = None
    alpha: float = 0.05
    power: float = 0.8
    sides: int = 2
    looks: int = 1
    spending: str = "obrien_fleming"
    daily_users: float | None = None
    traffic: float = 1.0
    start: str | None = None
    solve: str = "users"
    users: int | None = None
    weeks: int | None = None
    value: float | None = None
    yearly_users: float | None = None

    def __post_init__(self) -> None:
        check_levels(self.alpha, self.power)
        if self.variants not in range(1, MOST_VARIANTS + 1):
            raise too_many_variants()
        if self.looks not in range(1, MOST_PLANNED_LOOKS + 1):
            raise InputError(
                msg("A plan can have 1 to {most} checks, the final one included.", most=MOST_PLANNED_LOOKS)
            )
        for value, allowed in ((self.sides, (1, 2)), (self.spending, SPENDING), (self.solve, SOLVE)):
            require_one_of(value, allowed)
        if self.lift is not None and not 0 < self.lift < math.inf:
            raise InputError(msg("The effect must be above zero. To find a drop, say that lower is better."))
        if self.spread is not None and not 0 < self.spread < math.inf:
            raise InputError(msg("The standard deviation must be above zero."))
        amounts = (self.daily_users, self.yearly_users, self.users, self.weeks, self.traffic)
        if self.traffic > 1 or not all(each is None or 0 < each <= 1e12 for each in amounts):
            raise InputError(
                msg("Users and weeks must be above zero, and the share of traffic at most 100%.")
            )
        if self.value is not None and not 0 < self.value <= 1e12:
            raise InputError(msg("The value of a conversion must be above zero."))
        if self.split and not all(0 < sum(self.split) * 1e-4 <= part < math.inf for part in self.split):
            raise _bad_split()
        if self.no_worse and self.lift is None and self.solve != "lift":
            raise InputError(msg("A “no worse than” test needs the largest loss that you would accept."))

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def direction(self) -> int:
        """Which way `lift` goes from the baseline."""
        return -self.sign if self.no_worse else self.sign

    @property
    def first_day(self) -> date | None:
        try:
            return date.fromisoformat(self.start) if self.start else None
        except ValueError as error:
            raise InputError(msg("Write the start date as year-month-day, such as 2027-03-01.")) from error

    def shares(self, groups: int) -> tuple[float, ...]:
        """The planned share of users in each group, control first."""
        split = self.split or (1,) * groups
        if len(split) != groups:
            raise InputError(
                msg(
                    "The split has {parts} parts, but there are {groups} groups.",
                    parts=len(split),
                    groups=groups,
                )
            )
        return tuple(part / sum(split) for part in split)

    def absolute_lift(self, baseline: float) -> float | None:
        return self.lift and self.lift * (abs(baseline) if self.relative else 1)


def parse_split(text: str) -> tuple[float, ...] | None:
    """Read a split such as "90/10". Nothing, or "even", means an even one."""
    try:
        return tuple(float(part) for part in re.split(r"[\s/:,%]+", text.removeprefix(EVEN)) if part) or None
    except ValueError as error:
        raise _bad_split() from error


def too_many_variants() -> InputError:
    return InputError(msg("A test can have a control and 1 to {most} variants.", most=MOST_VARIANTS))


def _bad_split() -> InputError:
    return InputError(msg("Write the split as positive shares, control first, such as 90/10."))
