"""Outages: stretches in which the service was down. They are events, so no interval is widened over them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from stats_core.latency.clustering import Proportion
from stats_core.latency.parts import Counts, Flags
from stats_core.latency.requests import Requests
from stats_core.results import Estimate

# Marks at most this many requests apart are one burst: first for a partial outage, then for a full one.
GAPS = (30, 3)
SHORTEST_BURST = 5
FEWEST_HIT = 20
MANY_HIT = 100
LARGE_SHARE = 0.05
LONG_SECONDS = 30
TIMES_A_BURST = 8
TIMES_THE_REST = 4
MOST_GROUPS = 10


@dataclass(frozen=True)
class Outage:
    """In a stretch of `n` requests, `hit` failed or stalled, and `failed` of those failed.

    It runs from the run's request `first` to `last`, counting from 0.
    With a clock, it begins at `start` seconds and lasts `seconds`.
    It is `ongoing` if the run ends in it. `group` names the one endpoint that it hit, if so.
    """

    first: int
    last: int
    n: int
    hit: int
    failed: int
    start: float | None
    seconds: float | None
    ongoing: bool
    group: str | None = None
    run: int = 0


def find_outages(requests: Requests, marked: Flags | None = None, *, run: int = 0) -> tuple[Outage, ...]:
    """The outages among the failures, or among the `marked` requests, largest first."""
    marked = requests.bad if marked is None else marked
    if marked is not None and requests.sampled:
        scale = requests.total / requests.sampled.total
        return tuple(
            replace(
                each,
                **{
                    name: round(getattr(each, name) * scale)
                    for name in ("first", "last", "n", "hit", "failed")
                },
            )
            for each in find_outages(requests.sampled, _in_sample(requests, marked), run=run)
        )
    if marked is None or not requests.in_order or np.count_nonzero(marked) < FEWEST_HIT:
        return ()
    places = np.flatnonzero(marked)
    found = [_outage(requests, each, None, run) for each in _stretches(places, marked.size, _large(requests))]
    if not found and requests.labels is not None and len(requests.names) > 1:
        # A quiet endpoint's failures lie far apart among all the requests.
        hits = np.bincount(requests.labels[places])
        for label in np.argsort(-hits)[: min(MOST_GROUPS, np.count_nonzero(hits >= FEWEST_HIT))]:
            rows = np.flatnonzero(requests.labels == label)
            own = _stretches(np.flatnonzero(marked[rows]), rows.size, LARGE_SHARE * rows.size)
            unbroken = [each for each in own if np.diff(_burst_edges(each, 1)).max() >= FEWEST_HIT]
            found += [_outage(requests, rows[each], rows, run) for each in unbroken]
    return tuple(sorted(found, key=lambda each: -each.hit))


def new_outages(before: Sequence[Requests], after: Sequence[Requests], stalled: float) -> tuple[Outage, ...]:
    """The outages after, if they take over twice the share of requests that any long bursts took before.

    A request that takes longer than `stalled` counts as down.
    """
    failures = all(run.bad is not None for run in (*before, *after))

    def down(run: Requests) -> Flags:
        slow = run.times > stalled
        return slow | run.bad if failures and run.bad is not None else slow

    found = [each for at, run in enumerate(after) for each in find_outages(run, down(run), run=at)]
    if not found:
        return ()
    usual = sum(_in_bursts(run, down(run)) for run in before) / sum(run.total for run in before)
    share = sum(each.hit for each in found) / sum(run.total for run in after)
    return tuple(sorted(found, key=lambda each: -each.hit)) if share > 2 * usual else ()


def share_beside_outages(requests: Requests, marked: Flags, outages: Sequence[Outage]) -> Proportion:
    """The share of marked requests, with its noise measured outside the outages, which did happen."""
    whole, calm = requests.whole.share(marked), np.ones(marked.size, bool)
    if not outages:
        return whole
    for each in outages:
        calm[requests.between(each.first, each.last)] = False
    if not calm.any():
        return whole
    return replace(whole, clustering=requests.take(calm).whole.share(marked[calm]).clustering)


def _in_sample(requests: Requests, marked: Flags) -> Flags:
    """The same marks on the requests' sample. They fall on failures, or from some duration on, or both."""
    sample, bad = requests.sampled, np.zeros_like(marked) if requests.bad is None else requests.bad
    assert sample
    slow: Flags = sample.times >= requests.times[marked & ~bad].min(initial=np.inf)
    return slow | sample.bad if sample.bad is not None and marked[bad].all() else slow


def error_rate(requests: Requests, confidence: float) -> Estimate:
    """Of requests whose failures are recorded."""
    assert requests.bad is not None
    return share_beside_outages(requests, requests.bad, find_outages(requests)).estimates(confidence)[0]


def _in_bursts(run: Requests, marked: Flags) -> int:
    if run.sampled:
        return _in_bursts(run.sampled, _in_sample(run, marked)) * run.total // run.sampled.total
    if not run.in_order:
        return 0
    sizes = np.diff(_burst_edges(np.flatnonzero(marked), GAPS[-1]))
    return max(int(sizes[sizes >= 2 * SHORTEST_BURST].sum()), sum(o.hit for o in find_outages(run, marked)))


def _burst_edges(places: Counts, gap: int) -> Counts:
    return np.concatenate([[0], np.flatnonzero(np.diff(places) > gap) + 1, [places.size]])


def _large(requests: Requests) -> float:
    """The requests in a large share of the run or, where they are far apart, in a long time."""
    n, clock = requests.times.size, requests.clock
    seconds = 0 if clock is None else float(clock[-1] - clock[0])
    return n * (min(LARGE_SHARE, LONG_SECONDS / seconds) if seconds > 0 else LARGE_SHARE)


def _stretches(places: Counts, n: int, large: float) -> list[Counts]:
    """The marked places in each outage, given all the marked places among `n` requests."""
    for gap, fewest in zip(GAPS, (LARGE_SHARE * n, large), strict=True):
        if found := list(_long_bursts(places, n, gap, min(MANY_HIT, max(FEWEST_HIT, fewest)))):
            return found
    return []


def _long_bursts(places: Counts, n: int, gap: int, large: float) -> Iterator[Counts]:
    """Bursts that are `large` in themselves, far beyond the run's short ones, and unlike the rest of it."""
    edges = _burst_edges(places, gap)
    sizes = np.diff(edges)
    short = sizes[(sizes >= SHORTEST_BURST) & (sizes < large)]
    beyond = min(TIMES_A_BURST * short.mean(), max(MANY_HIT, 2 * LARGE_SHARE * n)) if short.size else 0
    bursts = [
        _densest(places[edges[at] : edges[at + 1]]) for at in np.flatnonzero(sizes >= max(large, beyond))
    ]
    if not bursts:
        return
    bounds = np.array([-1, *(end for each in bursts for end in each[[0, -1]]), n]).reshape(-1, 2)
    after, until = bounds[np.diff(bounds).argmax()].tolist()
    calm = until - after - 1
    rest = (np.count_nonzero((places > after) & (places < until)) + 1) / (calm + 1)
    for burst in bursts:
        rate = burst.size / (np.ptp(burst) + 1)
        # Steady failures leave short gaps by chance, so the longest calm stretch is the one to compare with.
        if rate >= min(TIMES_THE_REST * rest, rest + 0.4) and calm * rate >= FEWEST_HIT:
            yield burst


def _densest(places: Counts) -> Counts:
    """A burst without the stray marks at its ends: its stretch of most marks over half the burst's rate."""
    score = np.arange(places.size) - places * (places.size / (np.ptp(places) + 1) / 2)
    last = int(np.argmax(score - np.minimum.accumulate(score)))
    return places[int(np.argmin(score[: last + 1])) : last + 1]


def _outage(requests: Requests, places: Counts, rows: Counts | None, run: int) -> Outage:
    """`rows` are those of the one group in which it was found."""
    first, last, clock, group = int(places[0]), int(places[-1]), requests.clock, None
    if requests.labels is not None and len(requests.names) > 1:
        hits = np.bincount(requests.labels[places])
        within = requests.labels[first : last + 1] == hits.argmax()
        if hits.max() >= 0.9 * places.size and (rows is not None or within.mean() < 0.8):
            group, places = str(requests.names[int(hits.argmax())]), places[within[places - first]]
            rows = np.flatnonzero(requests.labels == hits.argmax())
    rows = np.arange(requests.times.size) if rows is None else rows
    begins, ends = np.searchsorted(rows, [first, last + 1]).tolist()
    return Outage(
        first=first,
        last=last,
        n=ends - begins,
        hit=places.size,
        failed=0 if requests.bad is None else int(np.count_nonzero(requests.bad[places])),
        start=None if clock is None else float(clock[first]),
        seconds=None if clock is None else float(clock[last] - clock[first]),
        ongoing=rows.size - ends < (ends - begins) / places.size,
        group=group,
        run=run,
    )
