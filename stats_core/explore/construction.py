"""What is true of a table by construction, and so is no finding: copies, totals, ratios and bands."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from stats_core.columns import has_words
from stats_core.correlation.arrays import pearson, sample_rows, shared
from stats_core.correlation.elimination import Complete, complete_rows
from stats_core.explore.variables import MOST_VALUES_AS_GROUPS, Variable
from stats_core.inference import Floats

_ROWS, _FEWEST_ROWS = 2000, 20
_MOST_PARTS = 12
_COPY, _CLOCK = 0.9995, 0.999999
# The share of a column's variance that its formula may leave: with any weights, and with weights of ±1.
_LEFT_BY_ANY, _LEFT_BY_PLAIN = 0.003, 0.08
# Leaving out a part multiplies what is left by at least this much: to be listed, and to be needed.
_HELPS, _NEEDED = 1.2, 2.5
_RATIO_WORDS = ("per", "rate", "ratio", "share", "pct", "percent", "percentage", "margin")

_MEAN_WORDS = ("average", "avg", "mean")


class Formula(NamedTuple):
    """`made` follows from `parts`, or nearly: as a copy, in bands, by look-up, or as a sum or product.

    As `shares`, they all add up to a constant together, like percentages or ranks.
    """

    made: str
    parts: tuple[str, ...]
    how: Literal["copy", "bands", "lookup", "sum", "product", "shares"]


def formulas(variables: Sequence[Variable], keep: str | None = None) -> list[Formula]:
    """How columns are made from others, judged on a few thousand rows. `keep` is never the copy."""
    if not variables:
        return []
    rows = sample_rows(len(variables[0].values), _ROWS)
    variables = [each.take(rows) for each in variables]
    # The original has labels rather than codes, and the plainer name: "wage" beside "log wage".
    originals = sorted(
        variables, key=lambda each: (each.name != keep, each.is_number, each.is_number and len(each.name))
    )
    found = list(_restated(originals))
    copies = {each.made for each in found if each.how == "copy"}
    numbers = {each.name: each.values for each in variables if each.is_number and each.name not in copies}
    sizes = {name: np.log(np.where(x != 0, np.abs(x), np.nan)) for name, x in numbers.items()}
    combined = [*_combinations(numbers, "sum"), *map(_as_ratio, _combinations(sizes, "product"))]
    found += {frozenset((each.made, *each.parts)): each for each in reversed(combined)}.values()
    return found + [flag for each in variables if (flag := _flags_zeros(each, numbers))]


def is_clock(variable: Variable, days: Floats) -> bool:
    """Whether it only numbers the periods, as a season or a sitting of parliament does."""
    rows = sample_rows(len(days), _ROWS)
    return variable.is_number and abs(pearson(*shared(variable.values[rows], days[rows]))) > _CLOCK


def _restated(variables: Sequence[Variable]) -> Iterator[Formula]:
    """Two numbers in the very same order are one, in another unit or as its logarithm or rank."""
    numbers = pd.DataFrame({each.name: each.values for each in variables if each.is_number})
    alike = np.fmax(
        numbers.corr(min_periods=10).abs(), numbers.rank().corr(min_periods=_FEWEST_ROWS).abs() ** 5
    )
    same = pd.DataFrame(alike > _COPY).to_dict()
    repeats = {each.name: 2 * len(pd.unique(each.values)) < len(each.values) for each in variables}
    for earlier, later in combinations(variables, 2):
        both_numbers = earlier.is_number and later.is_number
        if both_numbers and same[earlier.name][later.name]:
            yield Formula(later.name, (earlier.name,), "copy")
            continue
        forward, backward = (
            repeats[made.name] and (repeats[source.name] or not both_numbers) and _follows(made, source)
            for made, source in ((later, earlier), (earlier, later))
        )
        if forward or backward:
            made, source = (later, earlier) if forward else (earlier, later)
            # A fraction that each label has, such as a country's area, says more than the label.
            copy = forward and backward and not both_numbers and not (np.fmod(later.values, 1) > 0).any()
            banded = made.few_values and (source.few_values or _in_bands(made, source))
            yield Formula(made.name, (source.name,), "copy" if copy else "bands" if banded else "lookup")


def _follows(made: Variable, source: Variable) -> bool:
    """Whether `source` fixes `made`, on enough rows for that to be no accident."""
    y, x = shared(made.values, source.values)
    if len(x) < 20 or len(y) - np.unique(y, return_counts=True)[1].max() < 5:
        return False
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]
    changes, steps = np.diff(y) != 0, np.diff(x)
    if not (changes & (steps == 0)).any() and np.mean(steps == 0) > 0.5:
        return True
    return made.few_values and not source.few_values and _in_bands(made, source)


def _in_bands(made: Variable, source: Variable) -> bool:
    """A band at one end is enough, as "child" is of age. Groups that merely lie far apart are a finding."""
    y, x = shared(made.values, source.values)
    y, x = y[np.argsort(x, kind="stable")], np.sort(x)
    first, last = np.flatnonzero(np.diff(y))[[0, -1]]
    ends = ((first, y[0], first + 1), (last, y[-1], len(y) - last - 1))
    return len(made.labels) <= MOST_VALUES_AS_GROUPS and any(
        size == np.sum(y == label) >= 10 and 0 < x[at + 1] - x[at] < 0.2 * x.std() for at, label, size in ends
    )


def _combinations(numbers: Mapping[str, Floats], how: Literal["sum", "product"]) -> Iterator[Formula]:
    """Columns that a few others give exactly or nearly. A product is a sum of logs."""
    if len(numbers) < 3 or (table := complete_rows(numbers)).n < _FEWEST_ROWS or len(table.names) < 3:
        return
    scores = (np.array(table.columns) - table.means[:, None]) / table.lengths[:, None]
    found: dict[frozenset[str], tuple[tuple[bool, int], Formula]] = {}
    for at, name in enumerate(table.names):
        if (slopes := _slopes(table, scores, at, how)) is not None:
            parts = np.flatnonzero(slopes)
            made = "shares" if how == "sum" and (slopes <= 0).all() else how
            formula = Formula(name, tuple(table.names[each] for each in parts), made)
            # Each column of an equation follows from the rest. The total is the one made, or else the last.
            claim, columns = (bool((slopes >= 0).all()), at), frozenset((name, *formula.parts))
            found[columns] = max(found.get(columns, (claim, formula)), (claim, formula))
    yield from (formula for _, formula in found.values())


def _slopes(table: Complete, scores: Floats, made: int, how: str) -> Floats | None:
    """The weight of each column in a formula that holds on all the rows, or else on nine in ten."""
    sizes = table.lengths / table.lengths[made]
    # Start from the two that come closest to adding up to it, as a greedy search can miss them.
    alone = sizes**2 - 2 * sizes * table.r[made]
    left = 1 + np.add.outer(alone, alone) + 2 * table.r * np.outer(sizes, sizes)
    left[made] = left[:, made] = left[np.diag_indices_from(left)] = np.inf
    start = list(divmod(int(left.argmin()), len(left))) if left.min() < _LEFT_BY_PLAIN else []
    # A few huge values would make any fit look close.
    spread = max(scores[made].clip(*np.quantile(scores[made], [0.02, 0.98])).var(), 1e-3 / table.n)
    rows, covariance = scores, table.r
    for _ in range(2):
        weights, needs = _fewest_parts(covariance, [made, *start], table.n)
        slopes, needed, misses = -weights / sizes, needs >= _NEEDED, np.abs(weights @ scores)
        plain = (np.abs(np.abs(slopes) - 1) < 0.1) & (needs > 0)
        loose = plain[needed].all() and (how == "sum" or needed.sum() == 2)
        if (
            needed.sum() >= 2
            and (weights @ rows).var() < (_LEFT_BY_PLAIN if loose else _LEFT_BY_ANY) * spread
        ):
            return np.where(needed | plain, slopes, 0) if loose or np.sort(needs)[-2] > 4 * _NEEDED else None
        if misses @ misses > 0.4:
            break
        rows = scores[:, misses <= np.quantile(misses, 0.9)]
        covariance = np.cov(rows) * table.n
    return None


def _fewest_parts(covariance: Floats, start: list[int], rows: int) -> tuple[Floats, Floats]:
    """Stepwise regression of `start[0]`: the residual's weights, and its growth without each part."""
    left, made, used = covariance.copy(), start[0], start[:1]
    while len(used) <= min(_MOST_PARTS, rows // 6) and left[made, made] > 1e-10:
        gains = np.where(np.diag(left) > 1e-9, left[made] ** 2 / np.maximum(np.diag(left), 1e-9), 0)
        gains[used] = 0
        best = next((at for at in start if gains[at]), int(gains.argmax()))
        if gains[best] <= (0 if best in start else 0.02 * left[made, made]):
            break
        left -= np.outer(left[best], left[best] / left[best, best])
        used.append(best)
    weights, needs = np.zeros((2, len(covariance)))
    while True:
        inverse = np.linalg.inv(covariance[np.ix_(used, used)] + 1e-10 * np.eye(len(used)))
        growth = 1 / np.maximum(1 - inverse[0, 1:] ** 2 / (inverse[0, 0] * np.diag(inverse)[1:]), 1e-12)
        if (growth >= _HELPS).all():
            weights[used], needs[used[1:]] = inverse[0] / inverse[0, 0], growth
            return weights, needs
        del used[1 + growth.argmin()]


def _as_ratio(product: Formula) -> Formula:
    """Price is price per metre × metres, but the price came first."""
    ratios = [name for name in product.parts if has_words(name, *_RATIO_WORDS)]
    if not ratios and not has_words(product.made, *_RATIO_WORDS, *_MEAN_WORDS):
        ratios = [name for name in product.parts if has_words(name, *_MEAN_WORDS)]
    # In any language, the ratio's name is the amount's with more words.
    ratios = ratios or [name for name in product.parts if has_words(name, product.made)]
    if len(ratios) != 1:
        return product
    return Formula(
        ratios[0], (product.made, *(name for name in product.parts if name != ratios[0])), "product"
    )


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
