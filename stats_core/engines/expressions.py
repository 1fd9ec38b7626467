"""Pieces of queries that the topics share. Names and values only ever enter them through Ibis."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import ibis
import numpy as np
import pandas as pd

from stats_core.columns import not_numbers
from stats_core.correlation.arrays import Integers
from stats_core.engines.engine import Value
from stats_core.inference import Floats
from stats_core.prepare.step import as_float

BINS_PER_DOUBLING = 16
_LARGEST = 1e300
_ROUNDING = 1e-11


def real(value: float) -> Value:
    """A float that stays one: SQL takes 0.1 for a decimal."""
    return ibis.literal(repr(float(value))).cast("float64")


def number(column: Value) -> Value:
    """A column as floats, with a blank for what is not finite."""
    kind = column.type()
    if not (kind.is_numeric() or kind.is_boolean()):
        raise not_numbers(column.get_name())
    values = as_float(column)
    # DuckDB settles the bound from a Parquet file's ranges, which leave NaN out, so NaN has its own test.
    return (
        ((values * 0 == 0) & (values.abs() < _LARGEST)).ifelse(values, None) if kind.is_floating() else values
    )


def label(column: Value) -> Value:
    """A column to group by, in which empty text and NaN are blanks."""
    kind = column.type()
    return column.nullif("") if kind.is_string() else number(column) if kind.is_floating() else column


def comparable(column: Value, value: Any) -> tuple[Value, Value]:
    """A column and one of its sample's values, ready to be compared. Times are in UTC."""
    if isinstance(value, pd.Timestamp):
        moment = value.tz_convert(None) if value.tz else value
        return column.cast("timestamp"), ibis.literal(f"{moment:%Y-%m-%d %H:%M:%S.%f}").cast("timestamp")
    value = value.item() if isinstance(value, np.generic) else value
    # Ibis leaves out the brackets that a defined yes/no column needs before IN, and a cast supplies them.
    if isinstance(value, float) or column.type().is_boolean():
        return number(column), real(value)
    return label(column), ibis.literal(value)


def among(column: Value, values: Iterable[Any]) -> Value:
    """Whether a cell is one of some values. `None` or NaN stands for a blank, and the answer never is one."""
    values = list(values)
    pairs = [comparable(column, each) for each in values if not pd.isna(each)]
    found = label(column).isnull() if len(pairs) < len(values) else ibis.literal(False)
    if pairs:
        listed = pairs[0][0].isin([value for _, value in pairs]).fill_null(False)
        found = found | listed if len(pairs) < len(values) else listed
    return found


def place(column: Value, cuts: Sequence[Any]) -> Value:
    """How many of some rising values a cell is above, by halving."""

    def within(first: int, last: int) -> Value:
        if first == last:
            return ibis.literal(first, "int32")
        cells, cut = comparable(column, cuts[middle := (first + last) // 2])
        return (cells > cut).ifelse(within(middle + 1, last), within(first, middle))

    return within(0, len(cuts))


def linear_bin(values: Value, low: float, high: float, bins: int) -> Value:
    """Even bins between two values, and one on each side."""
    inside = ((values - real(low)) * real(bins / (high - low))).floor()
    return ibis.cases((values < real(low), -1), (values >= real(high), bins), else_=inside)


class Scale(NamedTuple):
    """Where a column's values lie. Sums are taken from the `centre`, so that an offset costs no digits."""

    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def of(cls, sample: Floats) -> "Scale":
        if not (known := sample[np.isfinite(sample)]).size:
            return cls()
        centre = float(np.quantile(known, 0.5, method="lower"))
        gaps = np.abs(known - centre)
        return cls(centre, 2.0 ** round(math.log2(np.median(gaps[gaps > 0]) / 2)) if gaps.any() else 1.0)

    def centred(self, values: Value) -> Value:
        return values - real(self.centre) if self.centre else values

    def bin(self, values: Value, per_doubling: int = BINS_PER_DOUBLING) -> Value:
        """Bins that widen with the distance from the centre. Zero and the centre have one each."""
        gap = self.centred(values)
        steps = ((gap.abs() / real(self.spread) + 1).ln() * real(per_doubling / math.log(2))).floor()
        return ibis.cases((values == 0, 0), (gap == 0, 1), (gap > 0, steps + 2), else_=-1 - steps)


def sum_names(width: int) -> dict[str, tuple[int, ...]]:
    """The sums of so many columns and of their products, each with the columns that it multiplies."""
    terms = [*((at,) for at in range(width)), *combinations_with_replacement(range(width), 2)]
    return {"sum_" + "".join("xyz"[at] for at in term): term for term in terms}


def sums(centred: Sequence[Value]) -> dict[str, Value]:
    return {
        name: (centred[term[0]] * centred[term[1]] if term[1:] else centred[term[0]]).sum()
        for name, term in sum_names(len(centred)).items()
    }


class StandIns(NamedTuple):
    """Rows of `values`, each standing for `counts` rows of one of the `cells`."""

    cells: Integers
    counts: Integers
    values: Floats


def stand_ins(cells: pd.DataFrame, sizes: Integers, centres: Sequence[float]) -> StandIns:
    """A few weighted rows for each cell of `sums`, with exactly its count, means and covariances.

    Means, variances, ratios and regressions are thus those of the real rows. The bins keep the shape.
    """
    width, n = len(centres), sizes.astype(float)
    means, products = np.empty((len(n), width)), np.empty((len(n), width, width))
    for name, term in sum_names(width).items():
        average = cells[name].to_numpy(float) / n
        if term[1:]:
            products[:, term[0], term[1]] = products[:, term[1], term[0]] = np.nan_to_num(average)
        else:
            means[:, term[0]] = average
    known = np.nan_to_num(means)
    covariances = products - known[:, :, None] * known[:, None, :]
    variances = np.einsum("nii->ni", covariances)
    varies = variances > _ROUNDING * np.einsum("nii->ni", products)
    spreads = np.sqrt(np.where(varies, variances, 0))
    inverse = varies / np.where(varies, spreads, 1)
    strengths, axes = np.linalg.eigh(covariances * inverse[:, :, None] * inverse[:, None, :])
    roots = (spreads[:, :, None] * axes * np.sqrt(strengths.clip(0))[:, None, :])[:, :, ::-1]

    # Helmert's contrasts: each sets one stand-in against all before it, and they are uncorrelated.
    counts = (sizes[:, None] + np.arange(width, -1, -1)) // (width + 1)
    ends, scores = counts.cumsum(axis=1).astype(float), np.zeros((len(n), width + 1, width))
    for at in range(width):
        own, earlier = counts[:, at + 1], ends[:, at]
        size = np.sqrt(n / (earlier * np.maximum(own, 1) * ends[:, at + 1])) * (own > 0)
        scores[:, : at + 1, at], scores[:, at + 1, at] = (-own * size)[:, None], earlier * size
    values = means[:, None, :] + scores @ roots.transpose(0, 2, 1) + np.array(centres)
    values[np.abs(values) <= _ROUNDING * np.abs(centres)] = 0
    rows, columns = np.nonzero(counts)
    return StandIns(rows, counts[rows, columns].astype(np.int64), values[rows, columns])
