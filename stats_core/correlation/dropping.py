"""Which columns say what the others already say."""

import math
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
import pandas as pd
from scipy import special

from stats_core.correlation.arrays import pearson, shared
from stats_core.correlation.elimination import (
    SPARE_ROWS,
    Complete,
    Equation,
    complete_rows,
    equation,
    independent,
)
from stats_core.correlation.inputs import Category, Columns, categorize, too_few_columns
from stats_core.correlation.matrix import measure
from stats_core.correlation.moments import moments
from stats_core.correlation.roles import Data, prepared
from stats_core.inference import Floats
from stats_core.messages import InputError, Message, msg


class Why(StrEnum):
    RELABELLED = "relabelled"
    LEAKS_TARGET = "leaks_target"
    EXACT = "exact"
    NEAR_COPY = "near_copy"
    EXPLAINED = "explained"


@dataclass(frozen=True)
class Reason:
    """`explained` is the share of a column's variance that the columns still present account for.

    `by` names the main ones. `r` is set for a near-copy and `equation` for an exact dependency.
    """

    why: Why
    by: tuple[str, ...]
    explained: float = 1.0
    r: float | None = None
    equation: Equation | None = None


@dataclass(frozen=True, eq=False)
class Redundancy:
    """`vif` is infinite inside an exact dependency, and empty when the columns are about as many as the rows.

    `vif_after` is for the columns that stay. `n` counts the complete rows that both are computed on.
    """

    vif: pd.Series
    drop: list[str]
    reasons: dict[str, Reason]
    vif_after: pd.Series
    n: int
    threshold: float
    target: str | None
    excluded: dict[str, Message]
    _frame: pd.DataFrame = field(repr=False)

    def reduced(self) -> pd.DataFrame:
        """The table as it was given, less the columns to drop."""
        return self._frame.drop(columns=self.drop)


def redundancy(frame: Data, *, target: str | None = None, threshold: float = 10) -> Redundancy:
    """Give each column's variance inflation factor, and drop the worst until none is above `threshold`.

    The `target` takes no part and is never dropped.
    """
    if not threshold > 1:
        raise InputError(msg("The VIF limit must be above 1."))
    columns = prepared(frame)
    columns.require(*([] if target is None else [target]))
    if len(columns.usable) < 2:
        raise too_few_columns(columns, with_categories=True)
    reasons = relabelled(columns, target)
    numbers = {name: values for name, values in columns.numbers.items() if name != target}
    vif: dict[str, float] = {}
    after: dict[str, float] = {}
    n, aside = len(columns.frame), []
    if numbers:
        table = complete_rows(numbers)
        n, aside = table.n, [name for name in numbers if name not in table.names]
        if n > len(table.names) + 1 and table.names:
            vif = dict(zip(table.names, _vif(table.r), strict=True))
            kept = [at for at, name in enumerate(table.names) if name not in reasons]
            dropped, after = _eliminate(table, kept, _worth(columns, table.names, target), threshold)
            reasons |= dropped
        rest = [name for name in numbers if name not in reasons]
        if len(rest) > 1 and (aside or n < len(table.names) + SPARE_ROWS):
            reasons |= _near_copies(columns, rest, threshold)
    excluded = columns.excluded(with_categories=False)
    excluded |= dict.fromkeys(aside, msg("too many blanks to compare with all the others"))
    after = {name: value for name, value in after.items() if name not in reasons}
    before, left = (pd.Series(each, dtype=float, name="VIF") for each in (vif, after))
    return Redundancy(before, list(reasons), reasons, left, n, threshold, target, excluded, columns.frame)


def _vif(r: Floats) -> Floats:
    basis, made = independent(r)
    vif = np.full(len(r), np.inf)
    vif[basis] = np.maximum(np.diag(np.linalg.inv(r[np.ix_(basis, basis)])), 1)
    for weights in made.values():
        vif[weights != 0] = np.inf
    return vif


def _worth(columns: Columns, names: list[str], target: str | None) -> list[tuple[float, ...]]:
    """Of equally redundant columns, keep the one closer to the target, then the fuller, then the earlier."""
    aim = None if target is None else columns.as_number(target)
    values = [columns.numbers[name] for name in names]
    closeness = [0 if aim is None else abs(np.nan_to_num(pearson(*shared(each, aim)))) for each in values]
    return [
        (round(closeness[at], 9), -int(np.count_nonzero(np.isnan(each))), -at)
        for at, each in enumerate(values)
    ]


def _eliminate(
    table: Complete, kept: list[int], worth: list[tuple[float, ...]], threshold: float
) -> tuple[dict[str, Reason], dict[str, float]]:
    r = table.r
    basis, made = independent(r[np.ix_(kept, kept)])
    reasons = {}
    for at, weights in made.items():
        on_all = np.zeros(len(r))
        on_all[kept] = weights
        by = tuple(table.names[part] for part in np.flatnonzero(on_all))
        if not _could_be_luck(table.columns[kept[at]], len(by), len(kept)):
            reasons[table.names[kept[at]]] = Reason(Why.EXACT, by, equation=equation(table, kept[at], on_all))
    left = np.array(kept, dtype=int)[basis]
    inverse = np.linalg.inv(r[np.ix_(left, left)])
    while len(left) > 1:
        vif, spare = np.diag(inverse), table.n - len(left)
        # With few rows to a column, chance alone inflates VIF, so it is adjusted as R² is, and tested.
        by_chance = special.betainc(spare / 2, (len(left) - 1) / 2, 1 / np.maximum(vif, 1))
        over = (by_chance < 0.01 / len(left)) & (vif * spare / (table.n - 1) > threshold)
        if not over.any():
            break
        worst = min(np.flatnonzero(over & (vif >= 0.8 * vif[over].max())), key=lambda at: worth[left[at]])
        others = np.arange(len(left)) != worst
        reasons[table.names[left[worst]]] = _explain(
            [table.names[at] for at in left[others]],
            r[left[worst], left[others]],
            inverse[worst, others],
            vif[worst],
            threshold,
        )
        inverse = (inverse - np.outer(inverse[worst], inverse[worst] / vif[worst]))[np.ix_(others, others)]
        left = left[others]
    return reasons, {table.names[at]: max(vif, 1.0) for at, vif in zip(left, np.diag(inverse), strict=True)}


def _could_be_luck(values: Floats, terms: int, columns: int) -> bool:
    """In a few rows of yes and no, some column is the sum or the copy of others by accident."""
    counts = np.unique(values[:200], return_counts=True)[1]
    if len(values) > 200 or len(counts) > len(values) / 2:
        return False
    orders = special.gammaln(len(values) + 1) - special.gammaln(counts + 1).sum()
    equations = math.log(math.comb(columns, terms + 1)) + terms * math.log(4)
    return bool(equations - orders > math.log(0.02))


def _explain(others: list[str], r: Floats, weights: Floats, vif: float, threshold: float) -> Reason:
    explained, closest = float(1 - 1 / vif), int(np.abs(r).argmax())
    if r[closest] ** 2 > 1 - 1 / threshold:
        return Reason(Why.NEAR_COPY, (others[closest],), explained, float(r[closest]))
    heaviest = np.argsort(-np.abs(weights))[:3]
    main = [others[at] for at in heaviest if abs(weights[at]) > 0.2 * abs(weights[heaviest[0]])]
    return Reason(Why.EXPLAINED, tuple(main), explained)


def _near_copies(columns: Columns, names: list[str], threshold: float) -> dict[str, Reason]:
    """Pair by pair, for the columns that cannot all be compared on the same rows."""
    alike = moments([columns.numbers[name] for name in names]).r ** 2 > 1 - 1 / threshold
    suspects = [name for name, row in zip(names, alike, strict=True) if row.sum() > 1]
    if not suspects:
        return {}
    reasons: dict[str, Reason] = {}
    level = 0.05 / math.comb(len(names), 2)
    filled = {name: np.count_nonzero(~np.isnan(columns.numbers[name])) for name in names}
    for pair in measure(columns, suspects, "pearson", 0.95).links():
        keep, drop = sorted((pair.a, pair.b), key=lambda name: -filled[name])
        close = pair.p_value < level and pair.r**2 > 1 - 1 / threshold and pair.n >= 0.9 * filled[drop]
        if close and keep not in reasons and drop not in reasons:
            reasons[drop] = Reason(Why.NEAR_COPY, (keep,), pair.r**2, pair.r)
    return reasons


def relabelled(columns: Columns, target: str | None) -> dict[str, Reason]:
    """Columns that split the rows into the same groups as another, as "alive" and "survived" do."""
    if not columns.categories and target is None:
        return {}
    first: dict[bytes, str] = {}
    reasons = {}
    for name in sorted(columns.usable, key=lambda name: name != target):
        groups = columns.categories.get(name) or categorize(pd.Series(columns.numbers[name], copy=False))
        if not isinstance(groups, Category) or len(groups.codes) < max(4 * len(groups.labels), 20):
            continue
        twin = first.setdefault(groups.codes.tobytes(), name)
        if twin != name and (twin == target or twin in columns.categories or name in columns.categories):
            reasons[name] = Reason(Why.LEAKS_TARGET if twin == target else Why.RELABELLED, (twin,))
    return reasons
