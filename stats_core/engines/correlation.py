"""Pearson's correlations of an engine's table, from sums of powers and products."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from stats_core.columns import as_floats
from stats_core.correlation.inputs import Columns, Timeline
from stats_core.correlation.moments import Moments, Sums, from_sums
from stats_core.correlation.uncertainty import variance_inflation
from stats_core.engines.engine import Relation, Value
from stats_core.engines.expressions import number, real
from stats_core.engines.remote import Remote
from stats_core.inference import Floats

_SUMS_IN_A_QUERY = 1000  # PostgreSQL takes 1,664


def remote_moments(remote: Remote, names: Sequence[str]) -> Moments:
    """One scan for the means and ranges, and one for each thousand sums."""
    table = remote.relation.select(
        **{f"x{at}": number(remote.relation[name]) for at, name in enumerate(names)}
    )
    return _moments(remote, table)


def remote_inflation(remote: Remote, columns: Columns, names: Sequence[str], sampled: Floats) -> Floats:
    """How many rows count as one. The sample shows slow swings, and a stretch of rows shows quick ones."""
    slow = 1 + (sampled - 1) * remote.rows / len(columns.frame)
    if columns.time is None or not columns.frame[columns.time].count():
        return slow
    rows = remote.stretch(columns.time, columns.frame[columns.time])
    values = [np.where(np.isfinite(each), each, np.nan) for each in (as_floats(rows[name]) for name in names)]
    return np.maximum(slow, variance_inflation(values, Timeline.of(as_floats(rows[columns.time]))))


def _moments(remote: Remote, table: Relation) -> Moments:
    names, session = table.columns, remote.session
    ways = {
        f"{how}_{name}": getattr(table[name], how)()
        for name in names
        for how in ("count", "mean", "min", "max")
    }
    seen = session.count(table, rows=table.count(), **ways)
    holed = [seen[f"count_{name}"] < seen["rows"] for name in names]

    def centred(name: str) -> Value:
        low, high, mean = (seen[f"{how}_{name}"] or 0 for how in ("min", "max", "mean"))
        unit = 2.0 ** -math.frexp(high / 2 - low / 2)[1]
        return (table[name] - real(mean if high > low else low)) * real(unit)

    def term(i: int, a: int, j: int, b: int) -> tuple[tuple[int, int], ...]:
        """Two columns' powers. A power of 0 asks for a filled cell, which a full column always has."""
        powers = {i: a + b} if i == j else {i: a, j: b}
        return tuple(sorted(each for each in powers.items() if each[1] or holed[each[0]]))

    places = range(len(names))
    terms = [
        [[term(i, a, j, b) for j in places] for i in places]
        for a, b in ((0, 0), (1, 0), (2, 0), (4, 0), (1, 1), (2, 2), (3, 1))
    ]
    wanted = sorted({each for matrix in terms for row in matrix for each in row} - {()})
    scaled = table.select(**{name: centred(name) for name in names})
    powers = {(at, power): _power(scaled[names[at]], power) for at, power in product(places, range(5))}
    found: dict[object, float] = {(): float(seen["rows"])}
    for start in range(0, len(wanted), _SUMS_IN_A_QUERY):
        some = wanted[start : start + _SUMS_IN_A_QUERY]
        cells = (powers[each[0]] * powers[each[1]] if each[1:] else powers[each[0]] for each in some)
        totals = session.count(scaled, **{f"s{at}": each.sum() for at, each in enumerate(cells)})
        found |= {each: total or 0.0 for each, total in zip(some, totals.values(), strict=True)}

    def on_shared_rows(i: int, j: int) -> Moments | None:
        pair = table.select(names[i], names[j]).drop_null()
        return _moments(remote, pair) if holed[i] or holed[j] else None

    n, first, second, fourth, cross, squares, cubes = np.array(
        [[[found[each] for each in row] for row in matrix] for matrix in terms]
    )
    return from_sums(
        Sums(n, first, second, fourth, cross, squares, cubes, float(np.finfo(float).eps)), on_shared_rows
    )


def _power(column: Value, power: int) -> Value:
    """By multiplying, which is several times quicker than POWER."""
    return column * 0 + 1 if not power else column if power == 1 else _power(column, power - 1) * column
