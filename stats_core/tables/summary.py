"""One line of facts about each column of a table."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_core.columns import Kind, as_floats, is_identifier, kind
from stats_core.threads import on_threads

BINS = 36
MOST_VALUES = 200
_TAIL = 0.005


@dataclass(frozen=True)
class ColumnSummary:
    """`low`, `median` and `high` are over the finite values of numbers and times, and `None` otherwise.

    Numbers also have a `mean` and, with two values or more, the sample's standard deviation `std`.
    `commonest` holds every value with its count if there are few, else the commonest texts. `counts` is a
    histogram between `edges`. Where a few extremes would flatten it, it leaves out those `outside`.
    """

    name: str
    kind: Kind
    missing: int
    distinct: int
    is_identifier: bool
    low: Any = None
    median: Any = None
    high: Any = None
    mean: float | None = None
    std: float | None = None
    commonest: dict[Any, int] = field(default_factory=dict, repr=False)
    counts: tuple[int, ...] = field(default=(), repr=False)
    edges: tuple[Any, ...] = field(default=(), repr=False)
    outside: int = field(default=0, repr=False)


@dataclass(frozen=True)
class Overview:
    rows: int
    missing_share: float
    columns: tuple[ColumnSummary, ...]


def overview(frame: pd.DataFrame) -> Overview:
    """Each column's type, blanks, distinct values, range and histogram."""
    columns = tuple(on_threads(summarize_column, [column for _, column in frame.items()], rows=len(frame)))
    return Overview(len(frame), sum(each.missing for each in columns) / max(frame.size, 1), columns)


def summarize_column(column: pd.Series) -> ColumnSummary:
    name, holds = str(column.name), kind(column)
    facts: dict[str, Any] = {"name": name, "kind": holds, "is_identifier": is_identifier(column)}
    if holds in (Kind.TEXT, Kind.YES_NO):
        counted = column.value_counts(sort=False)
        top = counted.iloc[np.argsort(-counted.to_numpy(np.int64), kind="stable")[:MOST_VALUES]]
        commonest = dict(zip(top.index.tolist(), top.tolist(), strict=True))
        missing = len(column) - int(counted.sum())
        return ColumnSummary(**facts, missing=missing, distinct=len(counted), commonest=commonest)
    # One sort gives the distinct values, the range, the median and the histogram.
    ordered = np.sort(column.to_numpy() if column.dtype == np.int64 else as_floats(column))
    ordered = ordered[: np.searchsorted(ordered, np.nan)] if ordered.dtype.kind == "f" else ordered
    changes = np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]
    facts |= {"missing": len(column) - len(ordered), "distinct": int(np.count_nonzero(changes))}
    if facts["distinct"] <= MOST_VALUES and holds is Kind.NUMBER:
        repeats = np.diff(np.flatnonzero(changes), append=len(ordered))
        facts["commonest"] = dict(zip(ordered[changes].tolist(), repeats.tolist(), strict=True))
    finite = ordered[bisect_right(ordered, -np.inf) : bisect_left(ordered, np.inf)]
    if not len(finite):
        return ColumnSummary(**facts)
    edges = _edges(finite)
    counts = np.diff([*np.searchsorted(finite, edges[:-1]), bisect_right(finite, edges[-1])])
    middle = finite[(len(finite) - 1) // 2] / 2 + finite[len(finite) // 2] / 2
    marks = [finite[0].item(), float(middle), finite[-1].item(), *edges.tolist()]
    if holds is Kind.TIME:
        marks = list(pd.to_datetime((np.array(marks) * 1e6).round().astype("datetime64[us]")))
    else:
        unit = max(abs(marks[0]), abs(marks[2])) or 1.0  # so that the squares cannot overflow
        scaled = finite / unit
        facts |= {"mean": float(scaled.mean()) * unit}
        facts |= {"std": float(scaled.std(ddof=1)) * unit} if len(finite) > 1 else {}
    return ColumnSummary(
        **facts,
        low=marks[0],
        median=marks[1],
        high=marks[2],
        counts=tuple(counts.tolist()),
        edges=tuple(marks[3:]),
        outside=len(ordered) - int(counts.sum()),
    )


def _edges(ordered: NDArray[Any]) -> NDArray[np.float64]:
    trim = int(len(ordered) * _TAIL)
    low, inner_low, inner_high, high = (float(ordered[at]) for at in (0, trim, -trim - 1, -1))
    if inner_high > inner_low and high / 4 - low / 4 > inner_high - inner_low:
        low, high = inner_low, inner_high
    if high - low < 1000 and abs(high) < 1e15 and not (ordered[:: len(ordered) // 1000 + 1] % 1).any():
        # Whole numbers get bins of a whole width, or the bars would rise and fall like a comb.
        width = (high - low) // BINS + 1
        return np.arange(low - 0.5, high + width, width)
    share = np.linspace(0, 1, BINS + 1)
    return np.maximum.accumulate(low * (1 - share) + high * share)
