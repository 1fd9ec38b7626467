"""Did it get slower? One verdict over every percentile, endpoint and error rate."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from stats_core.inference import tail
from stats_core.latency.change import Change, Verdict, change
from stats_core.latency.clustering import BATCHES, DesignEffect, Proportion
from stats_core.latency.outages import Outage, error_rate, new_outages
from stats_core.latency.requests import Requests, Split, as_requests
from stats_core.latency.sample import KEY_PERCENTILES, PERCENTILES, requests_needed
from stats_core.messages import InputError, msg
from stats_core.results import Estimate
from stats_core.threads import on_threads

Runs: TypeAlias = ArrayLike | Requests | Sequence[ArrayLike | Requests]

SAME_UP_TO = 95
MIX_SHIFT = 0.1
HARMLESS_RISE = 0.01  # in the error rate
BORROWED = 0.05  # of the clustering of failures after. Set by simulation; more costs power.
STALL = 3  # times the p99 before


@dataclass(frozen=True)
class Changes:
    """One set of requests, before and after. `percentiles` is empty when a side has no success."""

    n: tuple[int, int]
    percentiles: dict[float, Change]
    errors: Change | None


@dataclass(frozen=True)
class BeforeAfter:
    """`changes` and `relative` hold each percentile's own interval. Those in `overall` and `groups` are
    wider, so that all of them hold at once, and the verdict rests on them.

    `speed` is the verdict without the error rates. `lead` is the group (`None` for all requests) and the
    percentile that it rests on most. If it is unclear, `needed` is roughly how many requests a side would
    settle it. `mix_shift` is the share of requests that moved between groups, where that is large.
    `unmatched` groups are on one side only, and `ungrouped` requests are in groups too rare to be listed.
    `outages` are those after, where before had nothing like them. With `failures_unclear`, the error rate
    may have risen, so the verdict is never "same" or "faster". `unsteady` percentiles have requests enough
    for an interval, but get none because the times drift or come in bursts.
    """

    verdict: Verdict
    speed: Verdict
    regressed: bool
    unit: str | None
    margin: float
    runs: tuple[int, int]
    changes: dict[float, Estimate]
    relative: dict[float, Estimate | None]
    overall: Changes
    groups: dict[str, Changes]
    unmatched: tuple[str, ...]
    ungrouped: int
    lead: tuple[str | None, float] | None
    tests: int
    needed: int | None
    mix_shift: float | None
    outages: tuple[Outage, ...]
    failures_unclear: bool
    unsteady: tuple[float, ...]


class _Figures(NamedTuple):
    """What one run shows of all its requests, or of one group."""

    total: int
    percentiles: dict[float, Estimate]
    errors: Estimate | None


def compare(
    before: Runs, after: Runs, *, margin: float = 0.05, rule: str = "k6", confidence: float = 0.95
) -> BeforeAfter:
    """Compare two runs, or two lists of runs, in the first one's unit.

    `margin` is the relative change that does not matter, and `rule` is as in `summarize`.
    """
    if not 0 <= margin < math.inf:
        raise InputError(msg("The margin must be zero or more."))
    old, new = in_one_unit(before, after)
    runs = [*old, *new]
    counted = all(run.bad is not None for run in runs)
    grouped = on_threads(lambda run: run.grouped, runs, rows=max(run.times.size for run in runs))
    wholes = [[run.whole for run in side] for side in (old, new)]
    parts = [list(filter(None, side)) for side in (grouped[: len(old)], grouped[len(old) :])]
    names = [{name for split in side for name in split.names} for side in parts]
    shared = names[0] & names[1] if len(names[0] | names[1]) > 1 else set()
    tests = _count_tests(wholes, {"all"}, PERCENTILES, counted)
    group_tests = _count_tests(parts, shared, KEY_PERCENTILES, counted)
    # Bonferroni. With groups, half the chance of a false alarm goes to the whole and half to its parts.
    alpha = 2 * tail(confidence) / (2 if shared else 1)
    level, changes = 1 - alpha / tests, partial(_changes_by_part, margin=margin, rule=rule)
    overall, single = (changes(wholes, PERCENTILES, each)["all"] for each in (level, confidence))
    groups = changes(parts, KEY_PERCENTILES, 1 - alpha / group_tests) if shared else {}
    speed, lead = _speed(overall, groups)
    slowest = overall.percentiles[99].before if overall.percentiles else 0
    outages = new_outages(old, new, STALL * slowest or math.inf)
    if outages and counted:
        rates = [[error_rate(run, level) for run in side] for side in (old, new)]
        overall = replace(overall, errors=change(rates[0], rates[1], level, margin, rates=True))
    may_fail = _may_fail_more(overall.errors) if overall.errors else any(run.failed for run in new)
    verdict = _verdict(speed, [overall, *groups.values()], outages, may_fail)
    return BeforeAfter(
        verdict=verdict,
        speed=speed,
        regressed=verdict in (Verdict.FAILING, Verdict.SLOWER),
        unit=old[0].unit,
        margin=margin,
        runs=(len(old), len(new)),
        changes={p: each.difference for p, each in single.percentiles.items()},
        relative={p: each.relative for p, each in single.percentiles.items()},
        overall=overall,
        groups=groups,
        unmatched=tuple(sorted(names[0] ^ names[1])) if all(names) and max(map(len, names)) > 1 else (),
        ungrouped=sum(run.ungrouped for run in runs),
        lead=lead,
        tests=tests + group_tests,
        needed=_needed(overall, margin, level) if speed is Verdict.UNCLEAR else None,
        mix_shift=_mix_shift(overall, groups),
        outages=outages,
        failures_unclear=may_fail and verdict is not Verdict.FAILING,
        unsteady=_unsteady(overall, min(run.total - run.failed for run in runs), level),
    )


def in_one_unit(before: Runs, after: Runs) -> tuple[list[Requests], list[Requests]]:
    """Both sides as lists of runs in the unit of the first."""
    old, new = _runs(before), _runs(after)
    if (unit := old[0].unit) and all(run.unit for run in (*old, *new)):
        return [run.in_unit(unit) for run in old], [run.in_unit(unit) for run in new]
    if any(run.unit for run in (*old, *new)):
        raise InputError(
            msg("One file gives its unit and another does not. Set the missing unit to compare them.")
        )
    return old, new


def _runs(side: Any) -> list[Requests]:
    several = isinstance(side, list | tuple) and side and (isinstance(side[0], Requests) or np.ndim(side[0]))
    return [as_requests(run) for run in (side if several else [side])]


def _count_tests(sides: list[list[Split]], names: set[str], ps: Sequence[float], counted: bool) -> int:
    """How many figures could raise an alarm. A percentile that no run is long enough to bound cannot."""
    most: Counter[str] = Counter()
    for split in chain(*sides):
        most |= Counter(dict(zip(split.names, (split.totals - split.failed).tolist(), strict=True)))
    needs = [requests_needed(p) for p in ps]
    return sum(max(1, counted + sum(most[name] >= needed for needed in needs)) for name in names)


def _changes_by_part(
    sides: list[list[Split]], ps: Sequence[float], confidence: float, *, margin: float, rule: str
) -> dict[str, Changes]:
    """For each part that both sides have."""
    old, new = sides
    shares = [*(_baseline_failures(split, new) for split in old), *(split.failures for split in new)]
    found = on_threads(
        lambda pair: _figures(*pair, ps, confidence, rule),
        zip(chain(old, new), shares, strict=True),
        rows=max(split.times.size for split in chain(old, new)),
    )
    pairs = {
        name: [[run[name] for run in side if name in run] for side in (found[: len(old)], found[len(old) :])]
        for name in dict.fromkeys(chain(*found))
    }
    return {name: _changes(a, b, confidence, margin) for name, (a, b) in pairs.items() if a and b}


def _baseline_failures(before: Split, after: list[Split]) -> Proportion | None:
    """A baseline that was spared any burst of failures cannot show that they come in bursts.

    So its upper bound allows for a part of the clustering that is seen after.
    """
    if not before.failures:
        return None
    ratios = {
        name: ratio
        for split in after
        if split.failures
        for name, ratio in zip(split.names, split.failures.clustering.ratio.tolist(), strict=False)
    }
    unseen = 1 + BORROWED * (np.array([ratios.get(name, 1) for name in before.names]) - 1)
    return replace(before.failures, unseen=DesignEffect(unseen, np.full(unseen.size, BATCHES - 1.0)))


def _figures(
    split: Split, failures: Proportion | None, ps: Sequence[float], confidence: float, rule: str
) -> dict[str, _Figures]:
    percentiles = split.sample.estimates(ps, confidence, rule)
    errors = failures.estimates(confidence) if failures else None
    return {
        name: _Figures(
            int(split.totals[at]),
            {p: each[at] for p, each in percentiles.items()} if split.sample.sizes[at] else {},
            errors[at] if errors else None,
        )
        for at, name in enumerate(split.names)
    }


def _changes(old: list[_Figures], new: list[_Figures], confidence: float, margin: float) -> Changes:
    before, after = ([run.percentiles for run in side if run.percentiles] for side in (old, new))
    moved = {
        p: change([run[p] for run in before], [run[p] for run in after], confidence, margin)
        for p in (before[0] if before and after else ())
    }
    rates = [[run.errors for run in side if run.errors] for side in (old, new)]
    errors = change(rates[0], rates[1], confidence, margin, rates=True) if all(rates) else None
    return Changes((sum(run.total for run in old), sum(run.total for run in new)), moved, errors)


def _may_fail_more(errors: Change) -> bool:
    rise = errors.difference
    harmless = errors.verdict is Verdict.SAME or (rise.low <= 0 and rise.high <= HARMLESS_RISE)
    return rise.value > 0 and not harmless


def _verdict(speed: Verdict, scopes: list[Changes], outages: Sequence[Outage], may_fail: bool) -> Verdict:
    """More failures come first, then any slowdown. Good news waits until failures are ruled out."""
    rose = any(each.errors and each.errors.verdict is Verdict.SLOWER for each in scopes)
    if rose or any(2 * each.failed > each.hit for each in outages):
        return Verdict.FAILING
    if outages or speed is Verdict.SLOWER:
        return Verdict.SLOWER
    return Verdict.UNCLEAR if may_fail else speed


def _speed(overall: Changes, groups: dict[str, Changes]) -> tuple[Verdict, tuple[str | None, float] | None]:
    """Any slowdown outweighs a gain, and all requests are cited before a group."""

    def certain_size(found: Change) -> float:
        return min(abs(found.relative.low), abs(found.relative.high)) if found.relative else math.inf

    scopes: list[dict[str | None, Changes]] = [{None: overall}, dict(groups.items())]
    for verdict in (Verdict.SLOWER, Verdict.FASTER):
        for scope in scopes:
            sizes = {
                (name, p): certain_size(found)
                for name, each in scope.items()
                for p, found in each.percentiles.items()
                if found.verdict is verdict
            }
            if sizes:
                return verdict, max(sizes, key=sizes.__getitem__)
    if not overall.percentiles:
        return Verdict.UNCLEAR, None
    open_at = next(
        (p for p, each in overall.percentiles.items() if each.verdict is not Verdict.SAME), math.inf
    )
    unsized = [
        p
        for p, each in overall.percentiles.items()
        if each.verdict is Verdict.UNCLEAR and 0 not in each.difference
    ]
    if open_at > SAME_UP_TO and not unsized:
        return Verdict.SAME, (None, max(p for p in PERCENTILES if p < open_at))
    return Verdict.UNCLEAR, (None, next(iter(unsized), open_at))


def _needed(overall: Changes, margin: float, confidence: float) -> int | None:
    """Intervals shrink with the square root of the count. Each must end up as wide as the margin."""
    figures = [each.relative for p, each in overall.percentiles.items() if p <= SAME_UP_TO and each.relative]
    reaches = [(each.high - each.low) / 2 for each in figures if math.isfinite(each.high)]
    if not (margin and reaches):
        return None
    growth = max(min(2 * max(reaches) / margin, 1e6) ** 2, 2)
    return int(float(f"{max(min(overall.n) * growth, requests_needed(SAME_UP_TO, confidence)):.1g}"))


def _unsteady(overall: Changes, successes: int, confidence: float) -> tuple[float, ...]:
    return tuple(
        p
        for p, each in overall.percentiles.items()
        if each.difference.high == -each.difference.low == math.inf
        and successes >= requests_needed(p, confidence)
    )


def _mix_shift(overall: Changes, groups: dict[str, Changes]) -> float | None:
    before, after = overall.n
    moved = sum(abs(each.n[0] / before - each.n[1] / after) for each in groups.values()) / 2
    by_chance = math.sqrt(len(groups) * (1 / before + 1 / after))
    return moved if moved > max(MIX_SHIFT, by_chance) else None
