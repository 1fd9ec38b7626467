"""Four ways in which one pair's r misleads. Each check gives a `Finding`, or `None` when all is well."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy import special

from stats_core.correlation.arrays import Integers, pearson, sample_rows, shared, standardized, varies
from stats_core.correlation.inputs import Columns
from stats_core.correlation.ranks import Ranked
from stats_core.inference import Floats

CURVE_DEGREE = 4
CURVE_GAIN = 0.15
_BEND_GAIN, _SLOPING, _TIGHT = 0.05, 0.15, 0.7
FEWEST_IN_GROUP = 5
MOST_GROUPS = 20
WEAKEST, WEAKEST_ON_FEW = 0.1, 0.3
_MOST_ROWS = 50_000


class Pattern(StrEnum):
    REVERSAL = "reversal"
    DRIFT = "drift"
    FEW_ROWS = "few_rows"
    CURVE = "curve"


@dataclass(frozen=True)
class Finding:
    """`r` is Pearson's. `instead` is the figure that corrects it.

    That is r within the groups of `by`, r between changes along the time column `by` (or down the rows), r
    without the `rows` most influential rows, or the strength of the curve.
    """

    pattern: Pattern
    a: str
    b: str
    r: float
    instead: float
    by: str | None = None
    rows: int = 0


def groupings(columns: Columns) -> list[str]:
    return [name for name, groups in columns.categories.items() if len(groups.labels) <= MOST_GROUPS]


def within_groups(values: Floats, codes: Integers) -> Floats:
    """Values without blanks, less the mean of their group."""
    return values - (np.bincount(codes, values) / np.maximum(np.bincount(codes), 1))[codes]


def reversal(columns: Columns, a: str, b: str, by: str, level: float) -> Finding | None:
    """Simpson's paradox: within the groups, for most of the rows, the sign is the other way round."""
    rows = sample_rows(len(columns.frame), _MOST_ROWS)
    x, y, codes = columns.numbers[a][rows], columns.numbers[b][rows], columns.categories[by].codes[rows]
    present = (codes >= 0) & ~np.isnan(x) & ~np.isnan(y)
    x, y, codes = x[present], y[present], codes[present].astype(np.intp)
    if not abs(r := pearson(x, y)) >= WEAKEST:
        return None
    x, y = within_groups(standardized(x), codes), within_groups(standardized(y), codes)
    sizes = np.bincount(codes)
    if min(x @ x, y @ y) < 1e-9 or not (inside := pearson(x, y)) * np.sign(r) <= -WEAKEST:
        return None
    if abs(r - inside) < 0.3:  # too slight to act on
        return None
    reversed_rows = sizes[(np.bincount(codes, x * y) * r < 0) & (sizes >= FEWEST_IN_GROUP)].sum()
    spread = max(float(len(x) * ((x * y) @ (x * y)) / (x @ x) / (y @ y)) / (1 + 2 * inside**2), 1)
    p = _chance_of_fit(inside**2, 1, (len(x) - int(np.count_nonzero(sizes)) - 1) / spread)
    return (
        Finding(Pattern.REVERSAL, a, b, r, inside, by)
        if p < level and reversed_rows >= 0.75 * len(x)
        else None
    )


def few_rows(columns: Columns, a: str, b: str) -> Finding | None:
    """Leaving out at most five rows, and at most one in twenty, takes away over half of r."""
    x, y = shared(columns.numbers[a], columns.numbers[b])
    if len(x) < 8 or not abs(r := pearson(x, y)) >= WEAKEST_ON_FEW:
        return None
    x, y = standardized(x), standardized(y)
    pull = x * y * np.sign(r)
    most = int(np.clip(len(x) // 20, 1, 5))
    pulling = np.argpartition(-pull, most)[:most]
    pulling = pulling[np.argsort(-pull[pulling])]
    for count in range(1, most + 1):
        out = pulling[:count]
        # Any weak r halves without its best rows. These must be far out, and carry much of it.
        if pull[out[-1]] < min(0.4 * len(x), 6):
            break
        if pull[out].sum() > 0.4 * abs(r) * len(x):
            without = float(np.nan_to_num(pearson(np.delete(x, out), np.delete(y, out))))
            if without / r < 0.5:
                return Finding(Pattern.FEW_ROWS, a, b, r, without, rows=count)
    return None


def curve_basis(ranks: Floats) -> Floats:
    """Orthonormal polynomials in the ranks, without the constant: one column for each degree."""
    scores = standardized(ranks)
    degree = min(CURVE_DEGREE if len(ranks) >= 30 else 2, len(np.unique(ranks)) - 1)
    basis: Floats = np.linalg.qr(np.vander(scores, degree + 1, increasing=True))[0][:, 1:]
    return basis


def curve(columns: Columns, a: str, b: str, level: float, *, by_rank: bool = False) -> Finding | None:
    """A smooth curve through the ranks, either way round, explains clearly more than r does."""
    rows = sample_rows(len(columns.frame), _MOST_ROWS)
    x, y = shared(columns.numbers[a][rows], columns.numbers[b][rows])
    if len(x) < 10 or not (varies(x) and varies(y)):
        return None
    r, ranked = pearson(x, y), [Ranked(x), Ranked(y)]
    ranks = [each.ranks() for each in ranked]
    # Where one column's mean is a straight line along the other, the rest may be only a widening fan.
    is_line = abs(r) >= _SLOPING and not (_bends(x, ranks[0], y, r) and _bends(y, ranks[1], x, r))
    straight = max(abs(pearson(*ranks)) if by_rank or is_line else 0, 0 if by_rank else abs(r))
    best = 0.0
    for across, up in ((0, 1), (1, 0)):
        # A column that is mostly one value has too few rows elsewhere to trace a curve.
        if (
            ranked[up].counts.max() > len(x) - max(0.05 * len(x), 8)
            or ranked[across].counts.max() > len(x) - 8
        ):
            continue
        basis = curve_basis(ranks[across])
        by_degree = (standardized(ranks[up]) @ basis) ** 2 / len(x)
        # The rays of a fan make ripples, so there a loose fit counts only as one arch.
        fit = min(float(by_degree[: 2 if is_line and by_degree.sum() < _TIGHT else None].sum()), 1)
        spare = len(x) - basis.shape[1] - 1
        if _chance_of_fit(fit, basis.shape[1], spare) < level / 2:
            best = max(best, 1 - (1 - fit) * (len(x) - 1) / spare)
    return Finding(Pattern.CURVE, a, b, r, best**0.5) if best - straight**2 >= CURVE_GAIN else None


def _bends(across: Floats, ranks: Floats, up: Floats, r: float) -> bool:
    """Whether the mean of one column leaves the straight line along the other."""
    basis = np.linalg.qr(np.column_stack([standardized(across), curve_basis(ranks)]))[0]
    return (
        float(np.sum((standardized(up) @ basis) ** 2) - CURVE_DEGREE * (1 - r**2)) / len(up) - r**2
        > _BEND_GAIN
    )


def drift(columns: Columns, a: str, b: str) -> Finding | None:
    """Both columns change slowly over time, and their changes from one time to the next are unrelated."""
    x, y = columns.numbers[a], columns.numbers[b]
    order = None if columns.timeline is None else columns.timeline.rows
    spaced = slice(None, None, len(x) // _MOST_ROWS + 1)
    rows = spaced if order is None else order[spaced]
    x, y = shared(x[rows], y[rows])
    if columns.time in (a, b) or len(x) < 12 or not abs(r := pearson(x, y)) >= 0.4:
        return None
    x, y = standardized(x), standardized(y)
    # Rows that are merely listed by district or batch are autocorrelated too, though less than a trend.
    slow = 0.7 if order is None else np.clip(4 / np.sqrt(len(x)), 0.4, 0.65)
    if min(x[1:] @ x[:-1], y[1:] @ y[:-1]) < slow * len(x):
        return None
    dx, dy = np.diff(x), np.diff(y)
    # With no time column, a table that is sorted by one of the two would pass for a trend.
    if order is None and any(steps.min() >= 0 or steps.max() <= 0 for steps in (dx, dy)):
        return None
    changes = pearson(dx, dy) if min(dx.std(), dy.std()) > 1e-9 else 0.0
    unrelated = changes * np.sign(r) < min(max(WEAKEST, 2.5 / np.sqrt(len(x))), abs(r) / 2)
    return Finding(Pattern.DRIFT, a, b, r, changes, columns.time) if unrelated else None


def _chance_of_fit(explained: float, terms: int, spare: float) -> float:
    """The p-value of the F test for a share of variance."""
    return float(special.betainc(max(spare, 1) / 2, terms / 2, 1 - explained))
