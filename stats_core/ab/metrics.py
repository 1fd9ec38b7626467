"""One metric, measured on each user, reduced to contrasts with the control."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Protocol

import numpy as np

from stats_core.ab.comparison import Lift, Sample
from stats_core.ab.counted import Counts, joined, size, some, total, weighted
from stats_core.ab.extremes import Extremes, find_extremes
from stats_core.ab.means import Moments, mean_contrast, moments, summary_contrast
from stats_core.ab.rates import RateContrast, rate_sample
from stats_core.ab.units import Rows, is_binary
from stats_core.inference import Floats, Rng
from stats_core.messages import InputError, msg

# With fewer users or events than this, a slope fitted to them adds more noise than it removes.
FEWEST_TO_ADJUST = 50


class Contrast(Protocol):
    """Two groups, reduced to what their test needs, so that comparing them at another z reads no rows."""

    def at(self, z: float) -> Lift: ...


class MetricKind(StrEnum):
    RATE = "rate"
    AVERAGE = "average"
    RATIO = "ratio"


@dataclass(frozen=True)
class Measured:
    """`contrasts` has one entry for each variant, None where it or the control has no values.

    `variance_removed` is what a pre-period column took away; `imbalance` tests that column itself.
    """

    name: str
    kind: MetricKind
    samples: tuple[Sample, ...]
    contrasts: tuple[Contrast | None, ...]
    extremes: Extremes | None = None
    capped: tuple[Contrast | None, ...] = ()
    variance_removed: float | None = None
    imbalance: tuple[Contrast | None, ...] = ()


class Metric(Protocol):
    def measure(self, groups: Sequence[Rows], *, thorough: bool = False) -> Measured:
        """Compare the groups of these rows. `thorough` also looks for outliers and imbalance."""


def no_values(column: str) -> InputError:
    return InputError(msg("“{metric}” has no values.", metric=column))


def from_samples(name: str, samples: Sequence[Sample], rng: Rng = None) -> Measured:
    """A metric known only by each group's count, mean and variance."""
    control, *variants = samples
    is_rate = control.events is not None

    def contrast(variant: Sample) -> Contrast:
        return RateContrast(control, variant) if is_rate else summary_contrast(control, variant, rng)

    contrasts = tuple(contrast(each) if control.users and each.users else None for each in variants)
    return Measured(name, MetricKind.RATE if is_rate else MetricKind.AVERAGE, tuple(samples), contrasts)


class UserMetric:
    """One value for each user, optionally divided `per` another or adjusted by one from `before` the test."""

    def __init__(
        self,
        name: str,
        values: Floats,
        per: Floats | None,
        before: Floats | None,
        rng: Rng,
        counts: Counts = None,
    ) -> None:
        self.name, self.values, self.per, self.before, self.rng = name, values, per, before, rng
        self.counts = counts
        self.known = np.isfinite(values) if per is None else np.isfinite(values) & np.isfinite(per)
        self.complete = bool(self.known.all())
        if not self.known.any():
            raise no_values(name)
        is_rate = per is None and is_binary(values if self.complete else values[self.known])
        self.kind = MetricKind.RATE if is_rate else MetricKind.AVERAGE if per is None else MetricKind.RATIO

    def measure(self, groups: Sequence[Rows], *, thorough: bool = False) -> Measured:
        groups = groups if self.complete else [rows[self.known[rows]] for rows in groups]
        arms = [self.values.take(rows) for rows in groups]
        counts = [some(self.counts, rows) for rows in groups]
        enough = sum(users := list(map(size, arms, counts)))
        if self.kind is MetricKind.RATE:
            events = list(map(round, map(total, arms, counts)))
            enough = min(min(x, n - x) for x, n in zip(events, users, strict=True))
            if self.before is None or enough < FEWEST_TO_ADJUST:
                return from_samples(self.name, list(map(rate_sample, events, users)))
        before = None
        if self.before is not None and enough >= FEWEST_TO_ADJUST:
            before = _centred(self.before, groups, counts)
        measured, shapes = self._compare(arms, groups, before)
        if not thorough:
            return measured
        if before is not None:
            raw = self._compare(arms, groups, None)[0].samples
            left, was = (sum(s.variance * s.users for s in each) for each in (measured.samples, raw))
            removed = max(1 - left / was, 0) if was else 0
            imbalance = self._contrasts(before, list(map(moments, before, counts)))
            measured = replace(measured, variance_removed=removed, imbalance=imbalance)
        if before is not None or self.per is not None:
            shapes = list(map(moments, arms, counts))
        amounts = self.kind is MetricKind.AVERAGE or not is_binary(arms[0])
        if amounts and (extremes := find_extremes(arms, shapes)):
            capped = self._compare(arms, groups, before, extremes)[0]
            measured = replace(measured, extremes=extremes, capped=capped.contrasts)
        return measured

    def _compare(
        self,
        arms: list[Floats],
        groups: Sequence[Rows],
        before: list[Floats] | None,
        cap: Extremes | None = None,
    ) -> tuple[Measured, list[Moments]]:
        counts = [some(self.counts, rows) for rows in groups]
        held = [arm.clip(cap.floor, cap.cap) for arm in arms] if cap else arms
        if self.per is not None:
            pers = [self.per.take(rows) for rows in groups]
            if cap:  # a capped user keeps their own ratio and only counts for less
                for per, new, old in zip(pers, held, arms, strict=True):
                    per *= np.divide(new, old, out=np.ones(old.size), where=old != 0)
            held = list(map(_linearised, held, pers, counts))
        if before is not None and all(a.size == b.size for a, b in zip(held, before, strict=True)):
            held = _adjusted(held, before, counts)
        shapes = [moments(arm, own if arm.size else None) for arm, own in zip(held, counts, strict=True)]
        samples = tuple(each.sample for each in shapes)
        return Measured(self.name, self.kind, samples, self._contrasts(held, shapes)), shapes

    def _contrasts(self, arms: list[Floats], shapes: list[Moments]) -> tuple[Contrast | None, ...]:
        return tuple(
            mean_contrast(arms[0], arm, shapes[0], shape, self.rng) if arms[0].size and arm.size else None
            for arm, shape in zip(arms[1:], shapes[1:], strict=True)
        )


def _linearised(values: Floats, per: Floats, counts: Counts) -> Floats:
    """Values whose mean is the ratio of sums and whose variance is the delta method's (Deng et al.)."""
    if not (whole := total(per, counts)):
        return values[:0]
    ratio = total(values, counts) / whole
    linear: Floats = ratio + (values - ratio * per) / (whole / size(per, counts))
    return linear


def _centred(before: Floats, groups: Sequence[Rows], counts: Sequence[Counts]) -> list[Floats]:
    """A pre-period column around its mean over all groups. A user without one counts as average."""
    arms = [before.take(rows) for rows in groups]
    known = np.isfinite(everyone := np.concatenate(arms))
    mean = moments(everyone[known], some(joined(counts), known)).sample.mean
    return [np.where(np.isfinite(arm), arm - mean, 0) for arm in arms]


def _adjusted(arms: list[Floats], before: list[Floats], counts: Sequence[Counts]) -> list[Floats]:
    """CUPED (Deng et al.), with one slope fitted within the groups."""
    spread = together = 0.0
    for y, x, own in zip(arms, before, counts, strict=True):
        if x.size:
            x = x - total(x, own) / size(x, own)
            spread += float(weighted(x, own) @ x)
            together += float(weighted(x, own) @ (y - y[0]))
    slope = together / spread if spread else 0.0
    return [y - slope * x for y, x in zip(arms, before, strict=True)]
