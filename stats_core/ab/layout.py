"""Which column of an experiment's table is which, and which of its groups is the control."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import pandas as pd

from stats_core.ab.design import MOST_VARIANTS
from stats_core.columns import find_column, require_columns
from stats_core.messages import InputError, msg

MOST_METRICS = 30
MOST_SEGMENTS = 6
MOST_LEVELS = 12
CONTROLS = ("control", "ctrl", "holdout", "placebo", "baseline", "original", "đối chứng")
_LIKELY_CONTROLS = (
    *("old", "current", "existing", "legacy", "champion", "before", "without", "default", "cũ", "hiện tại"),
    *("off", "no", "none", "a", "false"),
)


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Column names, and the control's label in `arm`.

    `metric` is the primary one. It is a ratio of sums when divided `per` another column, and is steadied by
    a column measured `before` the test. Each of `others` is a column or a pair `(column, per)`.
    With `users`, each row sums that many users: a metric is then a count of conversions, or a sum whose
    sum of squares is in `squares` or in a column named like "revenue_sum_squares".
    `users` may also count those with one outcome (see `tallied`) or those who did not convert (`opposite`).
    `running_totals` says whether such rows include the earlier days; by default their values decide.
    """

    arm: str
    control: Hashable
    metric: str
    others: tuple[str | tuple[str, str], ...] = ()
    per: str | None = None
    before: str | None = None
    unit: str | None = None
    day: str | None = None
    segments: tuple[str, ...] = ()
    users: str | None = None
    squares: str | None = None
    running_totals: bool | None = None
    blanks_as_zero: bool = False

    @property
    def metrics(self) -> list[tuple[str, str | None]]:
        """Each metric's column and denominator, the primary one first."""
        others = [(each, None) if isinstance(each, str) else tuple(each) for each in self.others]
        return list(dict.fromkeys([(self.metric, self.per), *((pair[0], pair[1]) for pair in others)]))

    def check(self, frame: pd.DataFrame) -> None:
        """Refuse columns that the table lacks, or roles that do not go together."""
        if len(self.metrics) > MOST_METRICS or len(self.segments) > MOST_SEGMENTS:
            limits = {"metrics": MOST_METRICS, "segments": MOST_SEGMENTS}
            raise InputError(
                msg("A readout takes up to {metrics} metrics and {segments} segment columns.", **limits)
            )
        measures = [name for pair in self.metrics for name in pair]
        others = [self.before, self.unit, self.day, self.users, self.squares, *self.segments]
        require_columns(frame, self.arm, *measures, *others)
        if self.arm in (*measures, *others):
            raise InputError(
                msg("“{column}” names the groups, so it cannot have another role too.", column=self.arm)
            )
        if self.metric in (self.before, self.per, self.unit, self.users):
            raise InputError(
                msg("“{column}” is the main metric, so it cannot have another role too.", column=self.metric)
            )
        if self.users and (self.before or any(per for _, per in self.metrics)):
            raise InputError(
                msg("Ratios and pre-period columns need one row for each user, not summary rows.")
            )


def group_labels(frame: pd.DataFrame, arm: str) -> list[Hashable]:
    """The groups in a column, in alphabetical order."""
    require_columns(frame, arm)
    return checked_labels(pd.Index(frame[arm].unique()).dropna(), arm)


def checked_labels(distinct: pd.Index, arm: str) -> list[Hashable]:
    if not 2 <= len(distinct) <= MOST_VARIANTS + 1:
        raise InputError(
            msg(
                "A test needs 2 to {most} groups, but “{column}” has {count}.",
                most=MOST_VARIANTS + 1,
                column=arm,
                count=len(distinct),
            )
        )
    return sorted(distinct.tolist(), key=padded)


def padded(label: Hashable) -> str:
    """A key that sorts "v9" before "v10"."""
    return re.sub(r"\d+", lambda run: run[0].zfill(20), str(label))


def named_control(labels: Sequence[Hashable], words: Sequence[str] = CONTROLS + _LIKELY_CONTROLS) -> Hashable:
    """The group whose label says that it is the control, or None."""
    by_text = {str(label).removesuffix(".0"): label for label in labels}
    return by_text.get(find_column(by_text, *words) or ("0" if words is not CONTROLS else ""))
