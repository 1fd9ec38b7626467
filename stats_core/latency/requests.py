"""One run's requests, in the order in which they arrived."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from stats_core.inference import floats
from stats_core.latency.clustering import Proportion, batch_edges, batch_hits, clustering, runs_test
from stats_core.latency.layout import LogLayout
from stats_core.latency.parts import Counts, Flags, counted, reduced, slices
from stats_core.latency.sample import Sample, is_sorted
from stats_core.latency.units import NANOSECONDS, check_unit
from stats_core.messages import InputError, Message, msg

MOST_GROUPS = 300
MOST_LISTED = 100_000_000


@dataclass(frozen=True, eq=False)
class Split:
    """The rows of some `Requests`, cut into parts: the whole run, its groups or its windows."""

    times: NDArray[np.float64]
    bad: Flags | None
    counts: Counts | None
    in_order: bool
    cuts: Counts
    names: Sequence[str]

    @cached_property
    def totals(self) -> Counts:
        return np.diff(self.cuts) if self.counts is None else reduced(np.add, self.counts, self.cuts)

    @cached_property
    def failed(self) -> Counts:
        return np.zeros_like(self.totals) if self.bad is None else self._count(self.bad)

    @cached_property
    def failures(self) -> Proportion | None:
        return None if self.bad is None else self.share(self.bad)

    @cached_property
    def sample(self) -> Sample:
        """The successful requests."""
        if self.bad is None or not self.failed.any():
            return Sample(self.times, self.counts, self.cuts, in_order=self.in_order)
        good = ~self.bad
        cuts = np.append(0, np.cumsum(counted(good, self.cuts)))
        counts = None if self.counts is None else self.counts[good]
        return Sample(self.times[good], counts, cuts, in_order=self.in_order)

    def share(self, marked: Flags) -> Proportion:
        if self.counts is not None or not self.in_order:
            return Proportion(self._count(marked), self.totals)
        edges = batch_edges(self.cuts)
        effect = clustering(batch_hits(marked, edges), edges, runs_test(marked, self.cuts))
        return Proportion(self._count(marked), self.totals, effect)

    def _count(self, marked: Flags) -> Counts:
        if self.counts is None:
            return counted(marked, self.cuts)
        return reduced(np.add, marked * self.counts, self.cuts)


@dataclass(frozen=True, eq=False)
class Requests:
    """A row is one request, or `counts` of them. `times` holds every row's duration, failures included.

    `bad` marks the failures, and is `None` when the file does not record them. `clock` is in seconds from
    the first request. `labels` number each row's group among the `names`. `in_order` is false when the order
    of arrival is unknown. Requests that an engine counted have a random sample, in order, in `sampled`.
    """

    times: NDArray[np.float64] = field(repr=False)
    unit: str | None = None
    bad: Flags | None = field(default=None, repr=False)
    counts: Counts | None = field(default=None, repr=False)
    clock: NDArray[np.float64] | None = field(default=None, repr=False)
    labels: Counts | None = field(default=None, repr=False)
    names: Sequence[str] = field(default=(), repr=False)
    in_order: bool = True
    layout: LogLayout = field(default_factory=LogLayout)
    notes: tuple[Message, ...] = ()
    sampled: "Requests | None" = field(default=None, repr=False, kw_only=True)

    @cached_property
    def whole(self) -> Split:
        return self.split(np.array([0, self.times.size]), ["all"])

    @property
    def total(self) -> int:
        return int(self.whole.totals[0])

    @property
    def failed(self) -> int:
        return int(self.whole.failed[0])

    @property
    def sample(self) -> Sample | None:
        """The successful requests, if there are any."""
        return self.whole.sample if self.failed < self.total else None

    @property
    def successes(self) -> Sample:
        if self.sample is None:
            raise InputError(
                msg(
                    "Every request failed ({n} of {n}), so there are no response times to describe.",
                    n=self.total,
                )
            )
        return self.sample

    @property
    def durations(self) -> NDArray[np.floating[Any]]:
        """The successful requests, one value each."""
        if self.sample is None:
            return np.empty(0)
        if self.sample.counts is None:
            return self.sample.values
        if self.sample.n > MOST_LISTED:
            raise InputError(msg("There are too many requests to list one by one. Summarise them instead."))
        return np.repeat(self.sample.values, self.sample.counts)

    @cached_property
    def grouped(self) -> Split | None:
        """A part for each label, busiest first, for up to `MOST_GROUPS` labels."""
        if self.labels is None:
            return None
        rows = np.bincount(self.labels)
        sizes = rows if self.counts is None else np.bincount(self.labels, self.counts)
        busiest = np.argsort(-sizes, kind="stable")[: min(MOST_GROUPS, np.count_nonzero(rows))]
        places = np.full(rows.size, busiest.size, np.min_scalar_type(busiest.size))  # small numbers sort fast
        places[busiest] = np.arange(busiest.size)
        cuts = np.append(0, np.cumsum(rows[busiest]))
        order = np.argsort(places.take(self.labels), kind="stable")[: cuts[-1]]
        kept = dataclasses.replace(self, labels=None, clock=None).take(order)
        return kept.split(cuts, pd.Index(self.names).take(busiest).tolist())

    @cached_property
    def groups(self) -> Mapping[str, "Requests"]:
        """The requests of each label in `grouped`."""
        if not (split := self.grouped):
            return {}
        return {
            name: Requests(split.times, self.unit, split.bad, split.counts, in_order=self.in_order).take(part)
            for name, part in zip(split.names, slices(split.cuts), strict=True)
        }

    @property
    def ungrouped(self) -> int:
        return self.total - int(self.grouped.totals.sum()) if self.grouped else 0

    def split(self, cuts: Counts, names: Sequence[str] = ()) -> Split:
        return Split(self.times, self.bad, self.counts, self.in_order, cuts, names)

    def take(self, rows: slice | Flags | Counts) -> "Requests":
        columns = {name: getattr(self, name) for name in ("times", "bad", "counts", "clock", "labels")}
        return dataclasses.replace(
            self, **{name: values[rows] for name, values in columns.items() if values is not None}
        )

    def between(self, first: int, last: int) -> slice | Flags:
        """The rows that hold the requests from one place in the run to another."""
        return slice(first, last + 1)

    def exact_at(self, limit: float) -> "Requests":
        """The same requests, in rows of which none has some on each side of a duration."""
        return self

    def in_unit(self, unit: str) -> "Requests":
        check_unit(unit)
        if unit == self.unit:
            return self
        if self.unit is None:
            raise InputError(
                msg("These durations have no unit, so they cannot be converted. Set their unit.")
            )
        source, target = NANOSECONDS[self.unit], NANOSECONDS[unit]
        times = self.times * (source / target) if source > target else self.times / (target / source)
        return dataclasses.replace(self, times=times, unit=unit)

    def after_warmup(self, *, seconds: float = 0, first: int = 0) -> "Requests":
        """Leave out the first seconds of the run, or its first rows."""
        if not (seconds >= 0 and first >= 0):
            raise InputError(msg("The warm-up cannot be negative."))
        if seconds and self.clock is None:
            raise InputError(
                msg("No column gives the time of each request, so count the warm-up in requests.")
            )
        if first and not self.in_order:
            raise InputError(msg("The rows are not in order of arrival, so no warm-up can be left out."))
        start = max(first, 0 if self.clock is None else int(np.searchsorted(self.clock, seconds)))
        if start >= self.times.size:
            raise InputError(msg("The warm-up covers the whole run. Shorten it."))
        return self.take(slice(start, None)) if start else self


def as_requests(durations: "ArrayLike | Requests") -> Requests:
    """Take plain numbers as successful requests in order of arrival, without blanks and infinities."""
    if isinstance(durations, Requests):
        return durations
    try:
        given = np.atleast_1d(np.asarray(durations))
        timed = given.dtype.kind == "m"  # the count inside a timedelta depends on its resolution
        times = floats(given / np.timedelta64(1, "ms") if timed else given)
    except (TypeError, ValueError) as error:
        raise InputError(msg("Durations must be one list of numbers.")) from error
    if times.ndim != 1:
        raise InputError(msg("Durations must be one list of numbers."))
    finite = np.isfinite(times)
    times = times if finite.all() else times[finite]
    if not times.size:
        raise InputError(msg("There are no durations to describe."))
    return Requests(times, "ms" if timed else None, in_order=not is_sorted(times))
