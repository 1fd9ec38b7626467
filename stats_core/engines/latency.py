"""An engine's requests, counted in narrow bins of duration for each endpoint and stretch of time."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from operator import or_
from typing import Any, cast

import ibis
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_core.engines.engine import Relation, Value
from stats_core.engines.expressions import among, comparable, label, linear_bin, number, place, real
from stats_core.engines.files import embedded
from stats_core.engines.remote import Remote
from stats_core.inference import Floats, generator
from stats_core.latency.clustering import BATCHES, DesignEffect, Proportion, clustering, runs_test
from stats_core.latency.layout import LogLayout
from stats_core.latency.parts import Counts, Flags
from stats_core.latency.reading import failed_rows, left_out_note, moments, read_requests, untimed_rows
from stats_core.latency.requests import Requests, Split
from stats_core.latency.sample import Sample
from stats_core.latency.units import NANOSECONDS
from stats_core.messages import NO_VALUE, InputError, msg
from stats_core.roles import as_text
from stats_core.tables import Table

RELATIVE_ERROR = 0.005
MOST_GROUPS = 40
_EVEN_BINS = 200  # for durations that differ by little beside their size
_OTHERS = "…"
_LINE = "__line"


@dataclass(frozen=True, eq=False)
class Cells:
    """For each row, the `batch` of the run that it lies in, its `bin`, and its `low`est and `high`est time.

    `queued` says that neighbouring requests are alike. It is `None` where their order is unknown.
    """

    batch: Counts
    bin: Counts
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    queued: bool | None

    def __getitem__(self, rows: Any) -> "Cells":
        return Cells(self.batch[rows], self.bin[rows], self.low[rows], self.high[rows], self.queued)

    def clustering(self, marked: Sequence[Flags], counts: Counts, cuts: Counts) -> DesignEffect:
        parts = cuts.size - 1
        places = np.repeat(np.arange(parts), np.diff(cuts)) * BATCHES + self.batch
        sizes, *hits = (
            np.bincount(places, each, parts * BATCHES).reshape(parts, BATCHES).astype(np.int64)
            for each in (counts, *(counts * marks for marks in marked))
        )
        edges = np.pad(sizes.cumsum(axis=1), ((0, 0), (1, 0)))
        return clustering(np.array(hits), edges, np.full(parts, self.queued))


class BinnedSample(Sample):
    """Within a bin, the requests are taken to lie evenly from its lowest to its highest."""

    def __init__(self, values: Floats, counts: Counts, cuts: Counts, cells: Cells) -> None:
        super().__init__(values, counts, cuts, in_order=False)
        self.cells, self.weights, self.in_order = cells, counts, cells.queued is not None and self.n > 0
        rows = {"part": np.repeat(np.arange(cuts.size - 1), np.diff(cuts)), "n": counts, **vars(cells)}
        bins = pd.DataFrame(rows).groupby(["part", "bin"]).agg({"n": "sum", "low": "min", "high": "max"})
        self._sizes, self._lows, self._highs = (bins[name].to_numpy() for name in bins)
        self._bins = bins.index.get_level_values("bin").to_numpy()

    @cached_property
    def lowest(self) -> Floats:
        return np.nan_to_num(self.at(np.zeros(self.sizes.size)))

    @cached_property
    def highest(self) -> Floats:
        return np.nan_to_num(self.at(self.sizes - 1.0))

    def at(self, ranks: Floats) -> Floats:
        found, filled, ends = np.full(ranks.shape, np.nan), self.sizes > 0, self._sizes.cumsum()
        ranks = (np.cumsum(self.sizes) - self.sizes + ranks)[..., filled]
        at = np.searchsorted(ends, ranks, side="right")
        share = (ranks - ends[at] + self._sizes[at]) / np.maximum(self._sizes[at] - 1, 1)
        found[..., filled] = self._lows[at] + share * (self._highs[at] - self._lows[at])
        return found

    @cached_property
    def _autocorrelated(self) -> Flags:
        return np.full(self.sizes.size, self.cells.queued)

    def _clustering_at(self, ps: Sequence[float]) -> DesignEffect:
        """Whole bins count as slower. To split one, batch by batch, would look like clustering."""
        ranks = np.cumsum(self.sizes) - self.sizes + np.floor((self.sizes - 1) * np.array(ps)[:, None] / 100)
        ends = self._sizes.cumsum()
        at = np.searchsorted(ends, ranks, side="right").clip(max=ends.size - 1)
        limits = self._bins[at] - (ends[at] == np.cumsum(self.sizes))  # a heap at the top
        slower = self.cells.bin > np.repeat(limits, np.diff(self.cuts), axis=1)
        return self.cells.clustering(list(slower), self.weights, self.cuts)


@dataclass(frozen=True, eq=False)
class BinnedSplit(Split):
    counts: Counts
    cells: Cells

    @cached_property
    def sample(self) -> Sample:
        good = np.ones(self.times.size, bool) if self.bad is None else ~self.bad
        cuts = np.append(0, good.cumsum())[self.cuts]
        return BinnedSample(self.times[good], self.counts[good], cuts, self.cells[good])

    def share(self, marked: Flags) -> Proportion:
        share = super().share(marked)
        if self.cells.queued is None:
            return share
        ratio, df = self.cells.clustering([marked], self.counts, self.cuts)
        return replace(share, clustering=DesignEffect(ratio[0], df[0]))


@dataclass(frozen=True, eq=False, kw_only=True)
class BinnedRequests(Requests):
    """`recount(seconds=, limit=)` asks the engine again, without a warm-up or with a bin cut at a limit."""

    cells: Cells = field(repr=False)
    recount: "Callable[..., BinnedRequests]" = field(repr=False)

    @property
    def durations(self) -> Floats:
        """Stretch by stretch, and within one in no order, as the bins' order would pass for queueing."""
        listed, sample = super().durations, self.sample
        if not isinstance(sample, BinnedSample):
            return listed
        return listed[
            np.argsort(np.repeat(sample.cells.batch, sample.weights) + generator(None).random(listed.size))
        ]

    @cached_property
    def grouped(self) -> Split | None:
        if self.labels is None or self.names[-1] != _OTHERS:
            return super().grouped
        return replace(self, names=self.names[:-1]).take(self.labels < len(self.names) - 1).grouped

    def split(self, cuts: Counts, names: Sequence[str] = ()) -> Split:
        assert self.counts is not None
        return BinnedSplit(self.times, self.bad, self.counts, False, cuts, names, self.cells)

    def take(self, rows: slice | Flags | Counts) -> Requests:
        return replace(cast(BinnedRequests, super().take(rows)), cells=self.cells[rows])

    def in_unit(self, unit: str) -> Requests:
        if (converted := super().in_unit(unit)) is self:
            return self
        low, high = (
            Requests(ends, self.unit).in_unit(unit).times for ends in (self.cells.low, self.cells.high)
        )
        cells, sampled = replace(self.cells, low=low, high=high), self.sampled and self.sampled.in_unit(unit)
        return replace(
            self,
            times=converted.times,
            unit=unit,
            cells=cells,
            sampled=sampled,
            recount=partial(self.recount, unit=unit),
        )

    def between(self, first: int, last: int) -> slice | Flags:
        start, end = (place * BATCHES // self.total for place in (first, last))
        return (start <= self.cells.batch) & (self.cells.batch <= end)

    def after_warmup(self, *, seconds: float = 0, first: int = 0) -> Requests:
        if first or (self.sampled is None and seconds):
            raise InputError(msg("In an engine, a warm-up is given in seconds, and needs a column of times."))
        if self.sampled:
            self.sampled.after_warmup(seconds=seconds)  # refuses a warm-up that cannot be
        return self.recount(seconds=seconds) if seconds else self

    def exact_at(self, limit: float) -> Requests:
        straddles = ((self.cells.low <= limit) & (limit < self.cells.high)).any()
        return self.recount(limit=limit) if straddles else self


def count_requests(
    table: Table,
    layout: LogLayout,
    *,
    unit: str | None = None,
    seconds: float = 0,
    limit: float | None = None,
) -> BinnedRequests:
    """One scan for the bins, one for each column of outcomes, and a stretch of rows that shows queueing."""
    assert table.remote
    remote, unit = table.remote, unit or layout.unit
    sampled = read_requests(Table(table.frame), layout)
    sampled = (sampled.in_unit(unit) if unit else sampled).after_warmup(seconds=seconds)
    arrivals = _times(table, layout)
    # A file keeps its rows in order, which a server does not.
    by_line = arrivals is None and sampled.in_order and remote.session.engine is embedded()
    rows = _requests(
        remote.relation.mutate(**{_LINE: ibis.row_number()}) if by_line else remote.relation, layout
    )
    if seconds and arrivals is not None:
        start = _after(table, layout, seconds)
        clock, bound = comparable(rows[layout.time], start)
        rows, arrivals = rows.filter(clock >= bound), arrivals[arrivals >= start]
    times, bad = _durations(remote, rows, layout, unit), _failed(table, rows, layout)
    times = (times >= 0).ifelse(times, None)
    keys = {"bin": _bin(times, sampled.times, limit)} | ({} if bad is None else {"bad": bad})
    if arrivals is not None:
        cuts = arrivals.sort_values().iloc[np.arange(1, BATCHES) * len(arrivals) // BATCHES]
        keys["batch"] = place(rows[layout.time], cuts.tolist())
    elif by_line:
        keys["batch"] = rows[_LINE] * BATCHES // remote.rows
    if layout.group:
        busiest = table.frame[layout.group].value_counts(dropna=False).index[:MOST_GROUPS].tolist()
        names = label(rows[layout.group])
        keys |= {
            "listed": (listed := among(rows[layout.group], busiest)),
            "group": listed.ifelse(names, None),
        }
    weight = number(rows[layout.count]) if layout.count else ibis.literal(1)
    totals = {"n": weight.sum() if layout.count else rows.count(), "total": (times * weight).sum()}
    found = remote.session.summary(
        rows.group_by(**keys).aggregate(**totals, low=times.min(), high=times.max())
    )
    queued = None if "batch" not in keys or layout.count else _is_queued(table, layout, arrivals)
    again = partial(count_requests, table, layout, unit=unit, seconds=seconds)
    return _binned(
        found[found["n"] > 0], layout, unit, sampled if queued is not None else None, queued, again
    )


def _binned(
    found: pd.DataFrame,
    layout: LogLayout,
    unit: str | None,
    sampled: Requests | None,
    queued: bool | None,
    recount: Any,
) -> BinnedRequests:
    usable = found["bin"].notna() | found.get("bad", False)
    lost, found = int(found["n"][~usable].sum()), found[usable]
    labels, names = None, list[str]()
    if layout.group:
        named = found["group"].map(as_text).where(found["group"].notna(), NO_VALUE)
        names = [*sorted(set(named[found["listed"]])), *[_OTHERS] * (not found["listed"].all())]
        labels = pd.Index(names).get_indexer(pd.Index(named.where(found["listed"], _OTHERS)))
    lows, highs = found["low"].to_numpy(), found["high"].to_numpy()
    batches = found["batch"].to_numpy() if "batch" in found else np.zeros(len(found), np.int64)
    error = msg(
        "The engine counted requests in narrow bins, so each percentile is within {error:.1%} of its exact "
        "value. Outages and warm-ups are looked for in a random sample.",
        error=RELATIVE_ERROR,
    )
    return BinnedRequests(
        (found["total"] / found["n"]).to_numpy().clip(lows, highs),
        unit,
        found["bad"].to_numpy(bool) if "bad" in found else None,
        found["n"].to_numpy(np.int64),
        labels=labels,
        names=names,
        in_order=False,
        layout=layout,
        notes=(error, *([left_out_note(lost)] if lost else ())),
        sampled=sampled,
        cells=Cells(batches, found["bin"].to_numpy(), lows, highs, queued),
        recount=recount,
    )


def _requests(rows: Relation, layout: LogLayout) -> Relation:
    if not (layout.format and layout.metric):
        return rows
    wanted = {str(layout.format.metric): layout.metric, **layout.format.only}
    return rows.filter(*(among(rows[name], [value]) for name, value in wanted.items()))


def _times(table: Table, layout: LogLayout) -> pd.Series | None:
    """The sample's times of arrival, if the engine can order the requests by them."""
    column = table.frame[layout.time].dropna() if layout.time else None
    return column if column is not None and len(column) and column.dtype.kind in "iufM" else None


def _after(table: Table, layout: LogLayout, seconds: float) -> Any:
    assert table.remote
    rows = _requests(table.remote.relation, layout)
    first = table.remote.session.count(rows, first=rows[layout.time].min())["first"]
    step = moments(table.frame, layout)[1] or 1
    return first + (pd.Timedelta(seconds=seconds) if isinstance(first, pd.Timestamp) else seconds / step)


def _durations(remote: Remote, rows: Relation, layout: LogLayout, unit: str | None) -> Value:
    ends, own = rows[layout.column], layout.unit
    if layout.start is None:
        times = number(ends)
    elif ends.type().is_temporal():
        end, start = (_microseconds(remote, each.cast("timestamp")) for each in (ends, rows[layout.start]))
        times, own, unit = number(end - start), "us", unit or "ms"
    else:
        times = number(ends - rows[layout.start])
    if not (own and unit) or own == unit:
        return times
    source, target = NANOSECONDS[own], NANOSECONDS[unit]
    return times * real(source / target) if source > target else times / real(target / source)


def _microseconds(remote: Remote, moment: Value) -> Value:
    """Since 1970. Spark gives the fraction of a second only as text."""
    fraction = moment.microsecond()
    if not remote.compiles(fraction.as_table()):
        fraction = (("0" + moment.cast("string").re_extract("[.][0-9]+", 0)).cast("float64") * 10**6).round()
    return moment.truncate("s").epoch_seconds().cast("int64") * 10**6 + fraction


def _failed(table: Table, rows: Relation, layout: LogLayout) -> Value | None:
    """The engine lists each column's values, and the usual rules say which are successes."""
    assert table.remote
    if layout.untimed == "failed":
        times, seen = number(rows[layout.column]), table.frame[layout.column].to_numpy(float)
        zero_fails = untimed_rows(np.append(seen, 0))[-1]
        return ~(times > 0 if zero_fails else times >= 0).fill_null(False)
    marks = []
    for name in layout.outcome:
        values = table.remote.counts(name)[name].reset_index(drop=True)
        marks.append(~among(rows[name], values[~failed_rows(values, layout)].tolist()))
    return reduce(or_, marks) if marks else None


def _bin(times: Value, sampled: Floats, limit: float | None) -> Value:
    """Bins are numbered in order, and the durations in one differ by less than the error."""
    logs = ((times > 0).ifelse(times, None).ln() / real(math.log1p(RELATIVE_ERROR))).floor()
    bins = (times == 0).ifelse(-(10**6), logs)
    low, high = np.nanquantile(sampled, [0.001, 0.999]).tolist() if np.isfinite(sampled).any() else (0, 0)
    bins += linear_bin(times, low, high, _EVEN_BINS) if 0 < high - low < low else 0
    return bins if limit is None else bins + (times > real(limit)).ifelse(1, 0)


def _is_queued(table: Table, layout: LogLayout, arrivals: pd.Series | None) -> bool:
    assert table.remote
    remote = replace(table.remote, relation=_requests(table.remote.relation, layout))
    rows = table.remote.middle() if arrivals is None else remote.stretch(str(layout.time), arrivals)
    stretch = read_requests(Table(rows), layout).durations
    return bool(stretch.size and runs_test(stretch > np.median(stretch), np.array([0, stretch.size]))[0])
