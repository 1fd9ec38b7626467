"""The readout of a test: checks, comparisons corrected for how many there are, and one verdict."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
from scipy import special

from stats_core.ab.checks import Check, Level, days_run, run_checks
from stats_core.ab.comparison import Comparison, Method
from stats_core.ab.design import Design
from stats_core.ab.experiment import Experiment, Part, from_counts, gather
from stats_core.ab.extremes import Extremes
from stats_core.ab.layout import Layout
from stats_core.ab.metrics import Contrast, Measured, MetricKind
from stats_core.ab.multiplicity import chance_best, family_error, tail_for
from stats_core.ab.planning import Sizing
from stats_core.ab.sequential import END_SLACK, HIGHEST_BAR, bar_now
from stats_core.ab.verdicts import FEWEST_EVENTS, VERDICTS, Reason, Verdict, evidence, reason_for
from stats_core.inference import Rng
from stats_core.messages import InputError, msg

_FEWEST_FOR_A_CHANCE = 100


@dataclass(frozen=True)
class MetricResult:
    """`guard` is 1 for a guardrail that must not fall, −1 for one that must not rise, else 0."""

    name: str
    kind: MetricKind
    comparisons: dict[Hashable, Comparison]
    guard: int
    breached_by: tuple[Hashable, ...]
    extremes: Extremes | None
    capped: dict[Hashable, Comparison]
    variance_removed: float | None


@dataclass(frozen=True)
class Slice:
    """The primary metric up to a day, or within a segment."""

    column: str
    label: Hashable
    comparisons: dict[Hashable, Comparison]


@dataclass(frozen=True)
class Analysis:
    """`comparisons` are the primary metric's, by variant; the verdict speaks of `variant`.

    Intervals are those that the verdict uses: `z` standard errors wide, which allows for the number of
    variants and for early looks. `threshold` is the worthwhile gain or acceptable loss, absolute.
    `progress` is the share of the planned users. `chance_best` is empty when the data is too thin for it.
    """

    verdict: Verdict
    reason: Reason
    variant: Hashable
    control: Hashable
    users: dict[Hashable, int]
    comparisons: dict[Hashable, Comparison]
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


def analyze(
    frame: pd.DataFrame,
    *,
    arm: str,
    control: Hashable,
    metric: str,
    design: Design | None = None,
    must_not_fall: Sequence[str] = (),
    must_not_rise: Sequence[str] = (),
    rng: Rng = None,
    **columns: Any,
) -> Analysis:
    """Read a test from one row per user, or from summary rows.

    `columns` are the other fields of `Layout`, such as `unit`, `day`, `others` and `segments`.
    The guardrails name metrics among `others`.
    """
    experiment = gather(frame, Layout(arm=arm, control=control, metric=metric, **columns), rng)
    return judge(experiment, design, must_not_fall=must_not_fall, must_not_rise=must_not_rise)


def analyze_counts(
    groups: Mapping[str, Sequence[float]], *, design: Design | None = None, rng: Rng = None
) -> Analysis:
    """Read a test from `(conversions, users)` or `(mean, standard deviation, users)`, control first."""
    return judge(from_counts(groups, rng), design)


def plan_fits(design: Design, experiment: Experiment) -> bool:
    """Whether a design could be this experiment's plan: both are about a rate, or neither is."""
    kind = experiment.metrics[0].kind
    return kind is MetricKind.RATIO or (kind is MetricKind.RATE) == (design.spread is None)


def judge(
    experiment: Experiment,
    design: Design | None = None,
    *,
    must_not_fall: Sequence[str] = (),
    must_not_rise: Sequence[str] = (),
) -> Analysis:
    """Give the verdict on an experiment that `gather` has reduced."""
    design = design or Design()
    (control, *variants), (primary, *others) = experiment.groups, experiment.metrics
    total = sum(experiment.users)
    guards = _guards(must_not_fall, must_not_rise, [metric.name for metric in others])
    if design.baseline is not None and not plan_fits(design, experiment):
        raise InputError(
            msg("The plan and the main metric do not match: one is a rate, the other an average.")
        )
    planned = None if design.baseline is None else Sizing(design)
    mismatched = planned and len(planned.groups) != len(experiment.groups)
    shares = (replace(design, split=None) if mismatched else design).shares(len(experiment.groups))
    if not total:
        raise InputError(msg("No user is left who belongs to exactly one group."))
    checks = run_checks(experiment, shares, planned)
    progress = total / planned.total if planned else None
    early = progress is not None and progress < 1 - END_SLACK
    sizes = tuple(float(max(users, 1)) for users in experiment.users)

    def bar(families: int) -> float:
        tail = tail_for(design.alpha / families, sizes, design.sides)
        if progress is None:
            return min(-float(special.ndtri(tail)), HIGHEST_BAR)
        return bar_now(progress, design.looks, tail, design.spending)

    def compare(
        contrasts: Sequence[Contrast | None], z: float, families: int = 1
    ) -> dict[Hashable, Comparison]:
        found = {label: each.at(z) for label, each in zip(variants, contrasts, strict=False) if each}
        return {label: _adjusted(each, sizes, families) for label, each in found.items()}

    def result(metric: Measured, z: float, families: int) -> MetricResult:
        comparisons, guard = compare(metric.contrasts, z, families), guards.get(metric.name, 0)
        harmed = [
            label for label, each in comparisons.items() if guard and each.difference.scaled(guard).high < 0
        ]
        extras = metric.extremes, compare(metric.capped, z, families), metric.variance_removed
        return MetricResult(metric.name, metric.kind, comparisons, guard, tuple(harmed), *extras)

    def sliced(parts: Sequence[Part], families: int) -> tuple[Slice, ...]:
        z = bar(families)
        return tuple(Slice(part.column, part.label, compare(part.contrasts, z, families)) for part in parts)

    z, z_others = bar(1), bar(max(len(others), 1))
    metrics = (result(primary, z, 1), *(result(metric, z_others, len(others)) for metric in others))
    comparisons = metrics[0].comparisons
    threshold = _threshold(design, planned, primary.samples[0].mean)
    breached = {label for metric in metrics for label in metric.breached_by}
    reasons = {
        label: Reason.FAILED_CHECK
        if checks[0].level is Level.INVALID
        else reason_for(comparisons.get(label), design, threshold, early=early, breached=label in breached)
        for label in variants
    }
    gains = {label: design.sign * each.difference.value for label, each in comparisons.items()}
    variant = min(variants, key=lambda v: (list(Reason).index(reasons[v]), -gains.get(v, -math.inf)))
    reason = reasons[variant]
    wanted = None
    if VERDICTS[reason] in (Verdict.KEEP_RUNNING, Verdict.INCONCLUSIVE):
        needed = _users_wanted(reason, comparisons.get(variant), total, threshold, design, z)
        wanted = planned.total if planned and early else needed
    more = wanted - total if wanted else None
    days = days_run(experiment)
    pace = total / days if days else (design.daily_users or 0) * design.traffic
    chances = () if reason is Reason.FAILED_CHECK else _chances(primary, comparisons, design)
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
        progress=progress,
        early=early,
        more_users=more,
        more_days=math.ceil(more / pace) if more and pace else None,
        chance_best=dict(zip(experiment.groups, chances, strict=False)),
        trend=sliced(experiment.trend, 1),
        segments=sliced(experiment.segments, max(len(experiment.segments), 1)),
        summed=experiment.summed,
    )


def _guards(must_not_fall: Sequence[str], must_not_rise: Sequence[str], others: list[str]) -> dict[str, int]:
    guards = dict.fromkeys(must_not_fall, 1) | dict.fromkeys(must_not_rise, -1)
    if {*must_not_fall} & {*must_not_rise} or guards.keys() - others:
        raise InputError(msg("Each guardrail must be one of the other metrics, and have one direction."))
    return guards


def _adjusted(comparison: Comparison, sizes: Sequence[float], families: int) -> Comparison:
    if comparison.p_value is None:
        return comparison
    single = comparison.p_value
    family = single if len(sizes) == 2 else family_error(-float(special.ndtri(single / 2)), sizes)
    return replace(comparison, p_adjusted=min(family * families, 1.0))


def _threshold(design: Design, planned: Sizing | None, control: float) -> float | None:
    """A relative gain is measured on the control as it turned out; a planned margin stays as it was set."""
    if planned and (design.no_worse or design.solve == "lift"):
        return planned.lift
    return design.absolute_lift(control) or None


def _users_wanted(
    reason: Reason,
    comparison: Comparison | None,
    users: int,
    threshold: float | None,
    design: Design,
    z: float,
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


def _chances(
    metric: Measured, comparisons: Mapping[Hashable, Comparison], design: Design
) -> tuple[float, ...]:
    """Withheld where the prior, or the normal approximation, would speak louder than the data."""
    for each in metric.samples:
        if each.events is None:
            if each.users < _FEWEST_FOR_A_CHANCE or each.variance <= (each.mean * 1e-9) ** 2:
                return ()
        elif min(each.events, each.users - each.events) < FEWEST_EVENTS:
            return ()
    if any(each.method in (Method.PERMUTATION, Method.ASSUMED_SKEW) for each in comparisons.values()):
        return ()
    return chance_best(metric.samples, higher_is_better=design.higher_is_better)
