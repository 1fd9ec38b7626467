"""What is true of a table by construction, and so is no finding: copies, totals and bands."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from stats_core.columns import has_words
from stats_core.correlation.arrays import pearson, shared
from stats_core.correlation.elimination import complete_rows
from stats_core.correlation.patterns import sample_rows
from stats_core.explore.variables import Variable
from stats_core.inference import Floats

_ROWS = 2000
_MOST_PARTS = 12
_COPY, _CLOCK = 0.9995, 0.999999
_RATIO_WORDS = ("per", "rate", "ratio", "share", "pct", "percent", "percentage", "margin")


class Formula(NamedTuple):
    """`made` follows from `parts`: as a copy, in bands, or as their sum, product or weighted sum.

    As `shares`, they all add up to a constant together, like percentages or ranks.
    """

    made: str
    parts: tuple[str, ...]
    how: Literal["copy", "bands", "sum", "product", "weighted", "shares"]


def formulas(variables: Sequence[Variable]) -> list[Formula]:
    """How columns are made from others, judged on a few thousand rows."""
    rows = sample_rows(len(variables[0].values), _ROWS)
    variables = [each.take(rows) for each in variables]
    numbers = {each.name: each.values for each in variables if each.is_number}
    sizes = {name: np.log(np.where(x != 0, np.abs(x), np.nan)) for name, x in numbers.items()}
    found = [*_restated(variables), *_sums(numbers, "sum"), *map(_as_ratio, _sums(sizes, "product"))]
    explained = {each.made for each in found if each.how != "bands"}
    found += _weighted({name: x for name, x in numbers.items() if name not in explained})
    return found + [flag for each in variables if (flag := _flags_zeros(each, numbers))]


def is_clock(variable: Variable, days: Floats) -> bool:
    """Whether it only numbers the periods, as a season or a sitting of parliament does."""
    rows = sample_rows(len(days), _ROWS)
    return variable.is_number and abs(pearson(*shared(variable.values[rows], days[rows]))) > _CLOCK


def _restated(variables: Sequence[Variable]) -> Iterator[Formula]:
    for at, later in enumerate(variables):
        for earlier in variables[:at]:
            if earlier.is_number and later.is_number:
                x, y = shared(earlier.values, later.values)
                if len(x) >= 10 and abs(pearson(x, y)) > _COPY:
                    yield Formula(later.name, (earlier.name,), "copy")
                continue
            forward, backward = _follows(later, earlier), _follows(earlier, later)
            if forward or backward:
                made, source = (later, earlier) if forward else (earlier, later)
                yield Formula(made.name, (source.name,), "copy" if forward and backward else "bands")


def _follows(made: Variable, source: Variable) -> bool:
    """Whether `source` fixes `made`, on enough rows for that to be no accident."""
    if not made.few_values:
        return False
    y, x = shared(made.values, source.values)
    if len(x) < 20 or len(y) - np.unique(y, return_counts=True)[1].max() < 5:
        return False
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]
    changes, steps = np.diff(y) != 0, np.diff(x)
    if source.few_values:
        return not (changes & (steps == 0)).any() and np.mean(steps == 0) > 0.5
    # A band at one end is enough, as "child" is of age. Groups that merely lie far apart are a finding.
    first, last = np.flatnonzero(changes)[[0, -1]]
    ends = ((first, y[0], first + 1), (last, y[-1], len(y) - last - 1))
    return any(size == np.sum(y == label) >= 10 and 0 < steps[at] < 0.2 * x.std() for at, label, size in ends)


def _sums(numbers: Mapping[str, Floats], how: Literal["sum", "product"]) -> Iterator[Formula]:
    """Take away whichever column leaves least. What remains of a total is rounding, or a flat fee."""
    if len(numbers) < 3 or (table := complete_rows(numbers)).n < 20 or len(table.names) < 3:
        return
    covariance = table.r * np.outer(table.lengths, table.lengths)
    for total, name in enumerate(table.names):
        weights = np.eye(len(covariance))[total]
        for _ in range(_MOST_PARTS):
            gains = np.where(weights == 0, 2 * covariance @ weights - np.diag(covariance), 0)
            if gains.max() <= max(0.02 * (weights @ covariance @ weights), 1e-12 * covariance[total, total]):
                break
            weights[gains.argmax()] = -1
        parts, left = np.flatnonzero(weights < 0), weights @ covariance @ weights / covariance[total, total]
        if len(parts) < 2 or left > 0.05:
            continue
        rest = table.columns[total] - sum(table.columns[at] for at in parts)
        commonest = np.unique((rest / table.columns[total].std()).round(7), return_counts=True)[1].max()
        is_fee = commonest > 0.25 * len(rest) and np.median(np.abs(rest)) < table.columns[total].std()
        if is_fee or left < (1e-3 if how == "product" else 1e-4):
            yield Formula(name, tuple(table.names[at] for at in parts), how)


def _as_ratio(product: Formula) -> Formula:
    """Price is price per metre × metres, but the price came first."""
    ratios = [name for name in product.parts if has_words(name, *_RATIO_WORDS)]
    if len(ratios) != 1:
        return product
    return Formula(
        ratios[0], (product.made, *(name for name in product.parts if name != ratios[0])), "product"
    )


def _weighted(numbers: Mapping[str, Floats]) -> Iterator[Formula]:
    """A score or an average: other columns give it to within its own rounding."""
    if (
        len(numbers) < 3
        or (table := complete_rows(numbers)).n < 3 * len(numbers) + 10
        or len(table.names) < 3
    ):
        return
    scores = np.array([(x - x.mean()) / x.std() for x in table.columns])
    inverse = np.linalg.inv(table.r + 1e-10 * np.eye(len(table.r)))
    used: set[int] = set()
    for at in reversed(np.flatnonzero(np.diag(inverse) > 200).tolist()):
        weights = inverse[at] / inverse[at, at]
        step = np.diff(np.unique(scores[at].round(9))).min()
        parts = [other for other in np.flatnonzero(np.abs(weights) > 0.02).tolist() if other != at]
        if at not in used and len(parts) >= 2 and np.abs(weights @ scores).max() <= max(0.75 * step, 1e-3):
            used |= set(parts)
            how: Literal["shares", "weighted"] = "shares" if (weights[parts] > 0).all() else "weighted"
            yield Formula(table.names[at], tuple(table.names[each] for each in parts), how)


def _flags_zeros(flag: Variable, numbers: Mapping[str, Floats]) -> Formula | None:
    """A yes/no that only says that some numbers are all zero, as "alone" does of siblings and children."""
    if flag.type != "yes_no" or len(numbers) < 2:
        return None
    table = pd.DataFrame(numbers)[flag.present]
    for side in (0, 1):
        rows = flag.values[flag.present] == side
        zeros = table.loc[:, (table[rows] == 0).all().to_numpy()]
        if rows.sum() >= 5 and zeros.shape[1] > 1 and ((zeros == 0).all(axis=1) == rows).all():
            return Formula(flag.name, tuple(zeros.columns), "bands")
    return None
