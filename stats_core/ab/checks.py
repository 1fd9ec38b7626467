"""Whether an experiment's data can be trusted. These come before any verdict."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from stats_core.ab.design import Design
from stats_core.ab.experiment import Experiment
from stats_core.ab.metrics import Measured, MetricKind
from stats_core.ab.planning import Sizing
from stats_core.columns import has_words
from stats_core.inference import Floats
from stats_core.messages import InputError, Message, Number, msg, plural, quoted, sentences

INVALID_BELOW = 0.001
CAUTION_BELOW = 0.01
MOST_CROSSED = 0.05
_FEWEST_CROSSED = 10
_BASELINE_SLACK = 0.25


class Level(StrEnum):
    INVALID = "invalid"
    CAUTION = "caution"
    PASSED = "passed"


@dataclass(frozen=True)
class Check:
    """`code` says which check this is: "split", "split_by_day", "blanks", "extremes" and so on."""

    code: str
    level: Level
    finding: Message
    p_value: float | None = None


_NO_USERS = Check(
    "days",
    Level.CAUTION,
    msg(
        "The table counts no users, so the split cannot be checked. Daily totals are compared as if each "
        "group got its planned share of the traffic."
    ),
)


@dataclass(frozen=True)
class SplitTest:
    chi_square: float
    p_value: float


def split_test(counts: ArrayLike, weights: ArrayLike | None = None) -> SplitTest:
    """Test the users of each group against the planned split: Pearson's, or exact where few are expected."""
    seen = np.asarray(counts, dtype=float)
    shares = np.ones(seen.size) if weights is None else np.asarray(weights, dtype=float)
    if shares.shape != seen.shape or not ((shares > 0).all() and (seen >= 0).all() and seen.sum() > 0):
        raise InputError(msg("A split needs some users, and a positive planned share for each group."))
    expected = seen.sum() * shares / shares.sum()
    chi_square = float(((seen - expected) ** 2 / expected).sum())
    if expected.min() < 20:
        return SplitTest(chi_square, float(_exact_splits(seen[None], shares / shares.sum())[0]))
    return SplitTest(chi_square, float(special.chdtrc(seen.size - 1, chi_square)))


def run_checks(experiment: Experiment, shares: Sequence[float], plan: Sizing | None) -> tuple[Check, ...]:
    """Every check that applies, the gravest first."""
    splits = {} if experiment.counts_days else experiment.splits
    checks = [
        _overall_split(experiment.users, shares) if not experiment.counts_days else _NO_USERS,
        *(
            _split_by(name, counts, shares, name == experiment.day)
            for name, counts in splits.items()
            if len(counts) > 1
        ),
        *_users(experiment),
        *(check for metric in experiment.metrics for check in _values(metric, experiment)),
        *_schedule(experiment, plan),
    ]
    return tuple(sorted(checks, key=lambda check: list(Level).index(check.level)))


def shown(label: Hashable) -> object:
    """A day or segment as a sentence takes it."""
    return label if isinstance(label, date) else str(label)


def _level(p: float) -> Level:
    return Level.INVALID if p < INVALID_BELOW else Level.CAUTION if p < CAUTION_BELOW else Level.PASSED


def _exact_splits(counts: Floats, shares: Floats) -> Floats:
    """For each row of counts, the binomial test of its most surprising group, corrected for the groups."""
    rest = counts.sum(axis=1, keepdims=True) - counts
    above = np.where(counts > 0, special.betainc(np.maximum(counts, 1), rest + 1, shares), 1)
    below = np.where(rest > 0, special.betainc(np.maximum(rest, 1), counts + 1, 1 - shares), 1)
    chances: Floats = 2 * np.minimum(above, below).min(axis=1) * (len(shares) if len(shares) > 2 else 1)
    return chances.clip(max=1)


def _overall_split(users: Sequence[int], shares: Sequence[float]) -> Check:
    p = split_test(users, shares).p_value
    found = msg(
        "the groups have {users} users, against the planned {planned}",
        users=list(users),
        planned=[msg("{share:.3g}%", share=100 * share) for share in shares],
    )
    passed = msg("No sample ratio mismatch: {found}.", found=found)
    return Check("split", _level(p), _mismatch(found, p) or passed, p)


def _split_by(column: str, counts: pd.DataFrame, shares: Sequence[float], is_day: bool) -> Check:
    chances = _exact_splits(counts.to_numpy(dtype=float), np.array(shares))
    worst = int(chances.argmin())
    p, label = min(float(chances[worst]) * len(counts), 1.0), shown(counts.index[worst])
    found = msg(
        "where “{column}” is {label}, the groups have {users} users",
        column=column,
        label=label if is_day else quoted(label),
        users=counts.iloc[worst].tolist(),
    )
    if not (finding := _mismatch(found, p)):
        finding = msg("The split holds for every value of “{column}”.", column=column)
    elif not is_day:
        advice = msg("If the test itself can change that column, do not use it as a segment.")
        finding = sentences(finding, advice)
    return Check("split_by_day" if is_day else "split_by_segment", _level(p), finding, p)


def _mismatch(found: Message, p: float) -> Message | None:
    if _level(p) is Level.INVALID:
        return msg("Sample ratio mismatch: {found}. That is too uneven to be chance.", found=found)
    if _level(p) is Level.PASSED:
        return None
    return msg(
        "Possible sample ratio mismatch: {found}. Chance does that in 1 of {odds} tests, which is not rare "
        "enough to void the result, but check how users were assigned.",
        found=found,
        odds=round(1 / p),
    )


def _users(experiment: Experiment) -> Iterator[Check]:
    tidying = experiment.tidying
    findings = {
        "crossed": plural(
            "{n} user is in more than one group and is left out.",
            "{n} users are in more than one group and are left out.",
            n=tidying.crossed,
        ),
        "copies": plural(
            "{n} row is an exact copy of a user’s row and is left out.",
            "{n} rows are exact copies of a user’s row and are left out.",
            n=tidying.copies,
        ),
        "merged": plural(
            "{n} user has several rows and counts once: amounts are added up, and one yes makes a yes.",
            "{n} users have several rows and count once each: amounts are added up, and one yes makes a yes.",
            n=tidying.merged,
        ),
        "totals": plural(
            "{n} row is a total of other rows and is left out.",
            "{n} rows are totals of other rows and are left out.",
            n=tidying.totals,
        ),
        "unassigned": plural(
            "{n} row has no group or no user ID and is left out.",
            "{n} rows have no group or no user ID and are left out.",
            n=tidying.unassigned,
        ),
    }
    grave = tidying.crossed >= max(MOST_CROSSED * (tidying.crossed + sum(experiment.users)), _FEWEST_CROSSED)
    for code, finding in findings.items():
        if getattr(tidying, code):
            yield Check(code, Level.INVALID if grave and code == "crossed" else Level.CAUTION, finding)
    repeated = tidying.averaged or tidying.crossed or tidying.copies or tidying.merged
    if experiment.identified and not repeated:
        yield Check("users", Level.PASSED, msg("Each user appears once, in one group."))


def _values(metric: Measured, experiment: Experiment) -> Iterator[Check]:
    blanks = [users - sample.users for users, sample in zip(experiment.users, metric.samples, strict=True)]
    if sum(blanks) > 0:
        finding = msg(
            "“{metric}” is blank or infinite for {blanks} of the groups’ {units}, which are left out of it.",
            units=msg("days") if experiment.counts_days else msg("users"),
            metric=metric.name,
            blanks=blanks,
        )
        yield Check("blanks", Level.CAUTION, finding)
    if extremes := metric.extremes:
        finding = plural(
            "One outlier, a user with {largest}, causes {share:.0%} of the variance of “{metric}”.",
            "{n} outliers, users with up to {largest}, cause {share:.0%} of the variance of “{metric}”.",
            n=extremes.users,
            largest=extremes.largest,
            share=extremes.share,
            metric=metric.name,
        )
        yield Check("extremes", Level.CAUTION, finding)
    tests = [contrast.at(1).p_value for contrast in metric.imbalance if contrast]
    if (p := min((each * len(tests) for each in tests if each is not None), default=1)) < INVALID_BELOW:
        finding = msg(
            "The groups differ in the pre-period column. Either it was measured after the test began, "
            "and must not be used, or users were not assigned at random."
        )
        yield Check("imbalance", Level.INVALID, finding, p)


def _schedule(experiment: Experiment, plan: Sizing | None) -> Iterator[Check]:
    if (days := days_run(experiment)) and days < 7:
        finding = msg("The data covers less than a week, and people behave differently at weekends.")
        yield Check("short", Level.CAUTION, finding)
    if plan is None:
        return
    if len(plan.groups) != len(experiment.groups):
        finding = msg(
            "The plan has {planned} groups, but the data has {found}.",
            planned=len(plan.groups),
            found=len(experiment.groups),
        )
        yield Check("groups", Level.INVALID, finding)
    metric = experiment.metrics[0]
    if not plan_fits(plan.design, experiment):
        finding = msg(
            "The plan was made for another kind of metric. It still sets when the test ends, "
            "but that may be too few users for this one."
        )
        yield Check("baseline", Level.CAUTION, finding)
        return
    control, spec = metric.samples[0], ".2%" if metric.kind is MetricKind.RATE else ""
    noise = 3 * math.sqrt(control.variance / control.users) if control.variance else math.inf
    if abs(control.mean - plan.baseline) > max(_BASELINE_SLACK * abs(plan.baseline), noise):
        finding = msg(
            "The control is at {found}, but the plan’s baseline was {planned}, so the planned sample "
            "size may be wrong for this test.",
            found=Number(control.mean, spec),
            planned=Number(plan.baseline, spec),
        )
        yield Check("baseline", Level.CAUTION, finding)


def plan_fits(design: Design, experiment: Experiment) -> bool:
    """Whether a design and an experiment's primary metric are both a rate, or neither is."""
    kind = experiment.metrics[0].kind
    return kind is MetricKind.RATIO or (kind is MetricKind.RATE) == (design.spread is None)


def days_run(experiment: Experiment) -> int | None:
    """The days from the first to the last, or their number where they are not dates. Weeks are no days."""
    if experiment.day is None:
        return None
    days = experiment.splits[experiment.day].index
    if isinstance(days[0], date):
        return int((days[-1] - days[0]).days) + 1
    return len(days) if has_words(experiment.day, "day", "date", "ngày") else None
