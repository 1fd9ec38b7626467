"""From an experiment's summaries to checks, corrected comparisons and one verdict. No row is read here."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from scipy import special

from stats_core.ab.checks import Check, Level, days_run, plan_fits, run_checks
from stats_core.ab.comparison import Lift, Method
from stats_core.ab.design import Design
from stats_core.ab.experiment import Experiment, Part, nobody_left
from stats_core.ab.extremes import Extremes
from stats_core.ab.impact import Impact, yearly_impact
from stats_core.ab.metrics import Contrast, Measured, MetricKind
from stats_core.ab.multiplicity import chance_best, family_error, tail_for
from stats_core.ab.planning import Sizing
from stats_core.ab.sequential import END_SLACK, HIGHEST_Z, critical_z
from stats_core.ab.verdicts import FEWEST_EVENTS, VERDICTS, Reason, Verdict, evidence, reason_for
from stats_core.messages import InputError, msg
from stats_core.results import Conclusion, conclude

_FEWEST_FOR_A_CHANCE = 100
_NOT_NORMAL = (Method.PERMUTATION, Method.ASSUMED_SKEW, Method.DAY_BY_DAY)


@dataclass(frozen=True)
class MetricResult:
    """`guard` is 1 for a guardrail that must not fall, −1 for one that must not rise, else 0."""

    name: str
    kind: MetricKind
    comparisons: dict[Hashable, Lift]
    guard: int
    breached_by: tuple[Hashable, ...]
    extremes: Extremes | None
    capped: dict[Hashable, Lift]
    variance_removed: float | None


@dataclass(frozen=True)
class Slice:
    """The primary metric up to a day, or within a segment."""

    column: str
    label: Hashable
    comparisons: dict[Hashable, Lift]


@dataclass(frozen=True)
class Analysis:
    """`comparisons` are the primary metric's, by variant; the verdict speaks of `variant`.

    Intervals are those that the verdict uses: `z` standard errors wide, which allows for the number of
    variants and for early looks. `threshold` is the worthwhile gain or acceptable loss, absolute.
    `progress` is the share of the planned users. `chance_best` is empty when the data is too thin for it.
    With `counts_days` the table had no users, and `users` holds each group's days.
    """

    verdict: Verdict
    reason: Reason
    variant: Hashable
    control: Hashable
    users: dict[Hashable, int]
    comparisons: dict[Hashable, Lift]
    verdicts: dict[Hashable, Verdict]
    checks: tuple[Check, ...]
    metrics: tuple[MetricResult, ...]
    design: Design
    z: float
    threshold: float | None
    planned_users: int | None
    progress: float | None
    early: bool
    more_users: int | None
    more_days: int | None
    chance_best: dict[Hashable, float]
    trend: tuple[Slice, ...] = field(repr=False)
    segments: tuple[Slice, ...]
    summed: bool
    counts_days: bool
    impact: Impact | None


def judge(
    experiment: Experiment,
    design: Design | None = None,
    *,
    must_not_fall: Sequence[str] = (),
    must_not_rise: Sequence[str] = (),
) -> Analysis:
    """Give the verdict on an experiment that `gather` has reduced. The guardrails name secondary metrics."""
    design = design or Design()
    (control, *variants), (primary, *others) = experiment.groups, experiment.metrics
    if not (total := sum(experiment.users)):
        raise nobody_left()
    guards = _guards(must_not_fall, must_not_rise, [metric.name for metric in others])
    planned = _planned(design, experiment)
    mismatched = planned and len(planned.groups) != len(experiment.groups)
    shares = (replace(design, split=None) if mismatched else design).shares(len(experiment.groups))
    checks = run_checks(experiment, shares, planned)
    family = _Family(experiment, design, total / planned.total if planned else None)
    metrics = (
        family.result(primary, 1, 0),
        *(family.result(each, len(others), guards.get(each.name, 0)) for each in others),
    )
    comparisons, z = metrics[0].comparisons, family.z(1)
    threshold = _threshold(design, planned, experiment)
    breached = {label for metric in metrics for label in metric.breached_by}
    reasons = {
        label: Reason.FAILED_CHECK
        if checks[0].level is Level.INVALID
        else reason_for(
            comparisons.get(label), design, threshold, early=family.early, breached=label in breached
        )
        for label in variants
    }
    gains = {label: design.sign * each.difference.value for label, each in comparisons.items()}
    variant = min(variants, key=lambda v: (list(Reason).index(reasons[v]), -gains.get(v, -math.inf)))
    reason, more = reasons[variant], None
    if VERDICTS[reason] in (Verdict.KEEP_RUNNING, Verdict.INCONCLUSIVE) and not experiment.counts_days:
        needed = _users_wanted(reason, comparisons.get(variant), total, threshold, design, z)
        wanted = planned.total if planned and family.early else needed
        more = wanted and wanted - total
    days = days_run(experiment)
    pace = total / days if days else (design.daily_users or 0) * design.traffic
    trusted = reason is not Reason.FAILED_CHECK
    chances = _chances(primary, comparisons, design) if trusted else ()
    return Analysis(
        verdict=VERDICTS[reason],
        reason=reason,
        variant=variant,
        control=control,
        users=dict(zip(experiment.groups, experiment.users, strict=True)),
        comparisons=comparisons,
        verdicts={label: VERDICTS[each] for label, each in reasons.items()},
        checks=checks,
        metrics=metrics,
        design=design,
        z=z,
        threshold=threshold,
        planned_users=planned.total if planned else None,
        progress=family.progress,
        early=family.early,
        more_users=more,
        more_days=math.ceil(more / pace) if more and pace else None,
        chance_best=dict(zip(experiment.groups, chances, strict=False)),
        trend=family.slices(experiment.trend, 1),
        segments=family.slices(experiment.segments, len(experiment.segments)),
        summed=experiment.summed,
        counts_days=experiment.counts_days,
        impact=_impact(experiment, comparisons.get(variant), design, z, pace) if trusted else None,
    )


class _Family:
    """Comparisons at the critical z that allows for the variants, the checks so far and `size` metrics."""

    def __init__(self, experiment: Experiment, design: Design, progress: float | None) -> None:
        self.variants, self.design, self.progress = experiment.groups[1:], design, progress
        self.users = tuple(float(max(users, 1)) for users in experiment.users)
        self.early = progress is not None and progress < 1 - END_SLACK

    def z(self, size: int) -> float:
        design = self.design
        tail = tail_for(design.alpha / size, self.users, design.sides)
        if self.progress is None:
            return min(-float(special.ndtri(tail)), HIGHEST_Z)
        return critical_z(self.progress, design.looks, tail, design.spending)

    def compare(self, contrasts: Sequence[Contrast | None], size: int) -> dict[Hashable, Lift]:
        z = self.z(size)
        found = {label: each.at(z) for label, each in zip(self.variants, contrasts, strict=False) if each}
        return {label: _adjusted(each, self.users, size) for label, each in found.items()}

    def result(self, metric: Measured, size: int, guard: int) -> MetricResult:
        comparisons = self.compare(metric.contrasts, size)
        harmed = tuple(
            label
            for label, each in comparisons.items()
            if guard and conclude(each.difference, higher_is_better=guard > 0) is Conclusion.WORSE
        )
        extras = metric.extremes, self.compare(metric.capped, size), metric.variance_removed
        return MetricResult(metric.name, metric.kind, comparisons, guard, harmed, *extras)

    def slices(self, parts: Sequence[Part], size: int) -> tuple[Slice, ...]:
        return tuple(Slice(part.column, part.label, self.compare(part.contrasts, size)) for part in parts)


def _planned(design: Design, experiment: Experiment) -> Sizing | None:
    if design.baseline is None:
        return None
    if experiment.counts_days:
        raise InputError(msg("A plan counts users, and this table has none. Read it without the plan."))
    if design.no_worse and not design.relative and not plan_fits(design, experiment):
        raise InputError(
            msg("The plan and the primary metric do not match: one is a rate, the other an average.")
        )
    return Sizing(design)


def _impact(
    experiment: Experiment, lift: Lift | None, design: Design, z: float, pace: float
) -> Impact | None:
    users = design.yearly_users or pace / design.traffic * 365
    per_user = experiment.metrics[0].kind is not MetricKind.RATIO and not experiment.counts_days
    if not (lift and design.value and users and per_user):
        return None
    return yearly_impact(lift.difference.scaled(design.sign), z, users, design.value)


def _guards(must_not_fall: Sequence[str], must_not_rise: Sequence[str], others: list[str]) -> dict[str, int]:
    guards = dict.fromkeys(must_not_fall, 1) | dict.fromkeys(must_not_rise, -1)
    if {*must_not_fall} & {*must_not_rise} or guards.keys() - others:
        raise InputError(msg("Each guardrail must be one of the other metrics, and have one direction."))
    return guards


def _adjusted(comparison: Lift, sizes: Sequence[float], families: int) -> Lift:
    if comparison.p_value is None:
        return comparison
    single = comparison.p_value
    family = single if len(sizes) == 2 else family_error(-float(special.ndtri(single / 2)), sizes)
    return replace(comparison, p_adjusted=min(family * families, 1.0))


def _threshold(design: Design, planned: Sizing | None, experiment: Experiment) -> float | None:
    """A relative gain is measured on the control as it turned out; a planned margin stays as it was set."""
    if planned and not plan_fits(design, experiment):
        if not design.relative or design.solve == "lift":
            return None
    elif planned and (design.no_worse or design.solve == "lift"):
        return planned.lift
    return design.absolute_lift(experiment.metrics[0].samples[0].mean) or None


def _users_wanted(
    reason: Reason, comparison: Lift | None, users: int, threshold: float | None, design: Design, z: float
) -> int | None:
    """The users that would say anything at all or, from the interval's width, find the worthwhile lift."""
    if comparison is None or comparison.p_value is None:
        return None
    if reason is Reason.TOO_LITTLE:
        return math.ceil(users / share) if 0 < (share := evidence(comparison)) < 1 else None
    if not threshold:
        return None
    error = (comparison.difference.high - comparison.difference.low) / 2 / z
    growth = min(error * (z + float(special.ndtri(design.power))) / threshold, 1e4) ** 2
    return math.ceil(users * growth) if 1.1 < growth < 1e8 else None


def _chances(metric: Measured, comparisons: Mapping[Hashable, Lift], design: Design) -> tuple[float, ...]:
    """Withheld where the prior, or the normal approximation, would speak louder than the data."""
    for each in metric.samples:
        if each.events is None:
            if each.users < _FEWEST_FOR_A_CHANCE or each.variance <= (each.mean * 1e-9) ** 2:
                return ()
        elif min(each.events, each.users - each.events) < FEWEST_EVENTS:
            return ()
    if any(each.method in _NOT_NORMAL for each in comparisons.values()) or not comparisons:
        return ()
    return chance_best(metric.samples, higher_is_better=design.higher_is_better)
