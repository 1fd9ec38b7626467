"""One pair of columns up close: its figures, what misleads in it, and enough of its shape to draw."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from stats_core.correlation import patterns
from stats_core.correlation.arrays import Integers, pearson, sample_rows, standardized
from stats_core.correlation.categories import cross_table
from stats_core.correlation.inputs import Category, Columns, categorize
from stats_core.correlation.matrix import BY_RANK, measure
from stats_core.correlation.patterns import Finding
from stats_core.correlation.roles import Data, prepared
from stats_core.correlation.uncertainty import Estimates
from stats_core.inference import Floats
from stats_core.messages import InputError, msg
from stats_core.results import Estimate

MOST_POINTS = 3000
_BINS = 70
_LEVEL = 0.01


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points, a sample of them if they are many, and the two ends of the line that fits them all."""

    label: object
    x: Floats
    y: Floats
    line: tuple[Floats, Floats] | None


@dataclass(frozen=True, eq=False)
class Density:
    """`counts[row, column]` of the rows in cells that are centred on `y[row]` and `x[column]`."""

    x: Floats
    y: Floats
    counts: Floats


@dataclass(frozen=True, eq=False)
class Pair:
    """`groups` has `r, low, high, n, p_value` for each label of `by`.

    Two columns of numbers fill `clouds`, and `density` too if they are long. A category and a number fill
    `boxes` (percentiles by label, and by group), with the category as `a`. Two categories fill `counts`.
    """

    a: str
    b: str
    r: Estimate
    n: int
    p_value: float
    signed: bool
    by: str | None
    groups: pd.DataFrame
    findings: list[Finding]
    clouds: list[Cloud] = field(default_factory=list, repr=False)
    density: Density | None = field(default=None, repr=False)
    boxes: pd.DataFrame | None = field(default=None, repr=False)
    counts: pd.DataFrame | None = field(default=None, repr=False)


def examine(
    frame: Data, a: str, b: str, *, by: str | None = None, method: str = "pearson", confidence: float = 0.95
) -> Pair:
    """Look at one pair, and within each group of `by`. The p-value is not adjusted for the other pairs."""
    columns = prepared(frame)
    columns.require(a, b, *([] if by is None else [by]))
    if a == b:
        raise InputError(msg("Choose two different columns."))
    if by is not None and (by in (a, b) or by not in patterns.groupings(columns)):
        raise InputError(
            msg("Group by a third column that has at most {n} categories.", n=patterns.MOST_GROUPS)
        )
    if a in columns.numbers and b not in columns.numbers:
        a, b = b, a
    measured = columns.signed if method == "mixed" else columns
    whole = measure(measured, [a, b], method, confidence).top
    members = {} if by is None else _members(columns, by)
    pair = Pair(
        a,
        b,
        Estimate(whole.r, whole.low, whole.high),
        whole.n,
        whole.p_value,
        whole.signed,
        by,
        _by_group(measured, [a, b], members, method, confidence),
        _findings(measured, a, b, by, by_rank=method in BY_RANK) if whole.signed else [],
    )
    if a in columns.numbers:
        x, y = columns.numbers[a], columns.numbers[b]
        clouds = [
            cloud(x[rows], y[rows], label, MOST_POINTS // len(members)) for label, rows in members.items()
        ]
        return replace(
            pair,
            clouds=clouds or [cloud(x, y)],
            density=_density(x, y) if pair.n > MOST_POINTS and not members else None,
        )
    first, second = columns.categories[a], columns.categories.get(b)
    if second is None:
        # Boxes of a column with two or three values would be bare lines.
        values = categorize(pd.Series(columns.numbers[b], copy=False))
        if not isinstance(values, Category) or len(values.labels) > 3:
            return replace(pair, boxes=_boxes(columns, a, b, members))
        second = values
    counts = pd.DataFrame(
        cross_table(first, second).astype(int), pd.Index(first.labels), pd.Index(second.labels)
    )
    return replace(pair, counts=counts)


def cloud(x: Floats, y: Floats, label: object = None, most: int = MOST_POINTS) -> Cloud:
    present = ~(np.isnan(x) | np.isnan(y))
    x, y, line = x[present], y[present], None
    if not np.isnan(r := pearson(x, y)):
        across, up = standardized(x), standardized(y)
        ends, (bottom, top) = [x.argmin(), x.argmax()], (y.argmin(), y.argmax())
        share = (r * across[ends] - up[bottom]) / (up[top] - up[bottom])
        line = x[ends], y[bottom] * (1 - share) + y[top] * share
    rows = sample_rows(len(x), most)
    return Cloud(label, x[rows], y[rows], line)


def _members(columns: Columns, by: str) -> dict[object, Integers]:
    groups = columns.categories[by]
    return {label: np.flatnonzero(groups.codes == code) for code, label in enumerate(groups.labels)}


def _by_group(
    columns: Columns, names: list[str], members: dict[object, Integers], method: str, confidence: float
) -> pd.DataFrame:
    found = {}
    for label, rows in members.items():
        part = columns.part(names, rows)
        # A group in which a column does not vary has no r.
        if all(name in part.numbers or name in part.categories for name in names):
            with suppress(InputError):
                found[label] = measure(part, names, method, confidence).top
    figures = [(row.r, row.low, row.high, row.n, row.p_value) for row in found.values()]
    return pd.DataFrame(figures, pd.Index(list(found), name="group", dtype=object), list(Estimates._fields))


def clearest_reversal(columns: Columns, a: str, b: str, prefer: str | None = None) -> Finding | None:
    """The category within which two columns of numbers most clearly reverse their sign, if any."""
    groupings = patterns.groupings(columns) if a in columns.numbers and b in columns.numbers else []
    groupings = [name for name in groupings if name not in (a, b)]
    found = [patterns.reversal(columns, a, b, each, _LEVEL / len(groupings)) for each in groupings]
    return max(filter(None, found), key=lambda each: (each.by == prefer, abs(each.instead)), default=None)


def _findings(columns: Columns, a: str, b: str, by: str | None, *, by_rank: bool) -> list[Finding]:
    clearest = clearest_reversal(columns, a, b, by)
    found = [clearest, patterns.drift(columns, a, b), None if by_rank else patterns.few_rows(columns, a, b)]
    # Groups, a trend or a few far rows also bend the cloud, and are the better explanation.
    return list(filter(None, found)) or list(
        filter(None, [patterns.curve(columns, a, b, _LEVEL, by_rank=by_rank)])
    )


def _density(x: Floats, y: Floats) -> Density:
    present = ~(np.isnan(x) | np.isnan(y))
    centres, cells = [], np.zeros(np.count_nonzero(present), dtype=np.intp)
    for values in (y[present], x[present]):
        low, span = values.min(), np.ptp(values)
        # Whole numbers get whole cells, or the picture would have stripes.
        whole = span < 5 * _BINS and bool((values == np.rint(values)).all())
        step = np.ceil(span / (_BINS - 1)) if whole else span / (_BINS - 1)
        cells = cells * _BINS + ((values - low) / step + 0.499).astype(np.intp)
        centres.append(low + step * np.arange(int(span / step + 0.499) + 1))
    counts = np.bincount(cells, minlength=_BINS**2).reshape(_BINS, _BINS)
    return Density(centres[1], centres[0], counts[: len(centres[0]), : len(centres[1])].astype(float))


def _boxes(columns: Columns, category: str, number: str, members: dict[object, Integers]) -> pd.DataFrame:
    groups, values = columns.categories[category], columns.numbers[number]
    boxes = []
    for group, rows in (members or {None: np.arange(len(values))}).items():
        codes, part = groups.codes[rows], values[rows]
        ordered = np.split(part[np.argsort(codes, kind="stable")], np.cumsum(np.bincount(codes + 1))[:-1])
        for label, each in zip(groups.labels, ordered[1:], strict=False):
            if len(each := each[~np.isnan(each)]):
                boxes.append((group, label, len(each), *np.percentile(each, [5, 25, 50, 75, 95])))
    table = pd.DataFrame(boxes, columns=["group", "label", "n", "p5", "q1", "median", "q3", "p95"])
    return table.sort_values("median", kind="stable")
