"""What each column has that the others lack: the linear algebra behind VIF and partial correlation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stats_core.correlation.arrays import blocks, scaling, varies
from stats_core.inference import Floats

EXACT = 1e-11  # a share of variance this small is rounding
SPARE_ROWS = 4


@dataclass(frozen=True)
class Equation:
    """`column` equals `constant` plus each column of `terms` times its weight, in every row."""

    column: str
    terms: dict[str, float]
    constant: float


class Complete(NamedTuple):
    """Columns on the `n` rows where none is blank. `lengths` are the roots of their sums of squares."""

    names: list[str]
    columns: list[Floats]
    rows: NDArray[np.bool_]
    n: int
    r: Floats
    means: Floats
    lengths: Floats


def complete_rows(columns: Mapping[str, Floats], *, required: str | None = None) -> Complete:
    """Columns with the most blanks are set aside until half the rows remain, and then any left constant."""
    blanks = {name: int(np.count_nonzero(np.isnan(values))) for name, values in columns.items()}
    fullest = sorted(columns, key=lambda name: (name != required, blanks[name]))
    lost, taken = np.isnan(columns[fullest[0]]), set()
    available = len(lost) - blanks[fullest[0]]
    # Blanks that are thinly spread have no culprit, so they may cost more than half while plenty remain.
    enough = min(available / 2, 10 * len(columns))
    for name in fullest:
        wider = lost | np.isnan(columns[name]) if blanks[name] else lost
        left = len(lost) - np.count_nonzero(wider)
        if left >= enough and 2 * left >= len(lost) - np.count_nonzero(lost):
            lost = wider
            taken.add(name)
    rows, n = ~lost, len(lost) - int(np.count_nonzero(lost))
    kept = {
        name: values[rows] if n < len(lost) else values for name, values in columns.items() if name in taken
    }
    names = [name for name, values in kept.items() if varies(values)]
    varying = [kept[name] for name in names]
    scalings = np.array([scaling(values) for values in varying]).reshape(-1, 2)
    products = np.zeros((len(names), len(names)))
    for block in blocks(varying, scalings) if names else []:
        products += block.T @ block
    (units, centres), lengths = scalings.T, np.sqrt(np.diag(products))
    r = products / np.outer(lengths, lengths)
    return Complete(names, varying, rows, n, r, centres / units, lengths / units)


def independent(r: Floats) -> tuple[list[int], dict[int, Floats]]:
    """Split columns, in order, into a basis and those that it makes exactly, with their weights on all."""
    factor = np.zeros_like(r)
    basis: list[int] = []
    for at in range(len(r)):
        rest = r[at:, at] - factor[at:, :at] @ factor[at, :at]
        if rest[0] > EXACT:
            factor[at:, at] = rest / np.sqrt(rest[0])
            basis.append(at)
    made = sorted(set(range(len(r))) - set(basis))
    weights = np.zeros((len(made), len(r)))
    if made:
        weights[:, basis] = np.linalg.solve(factor[np.ix_(basis, basis)].T, factor[np.ix_(made, basis)].T).T
    weights[np.abs(weights) < 3 * np.sqrt(EXACT)] = 0
    return basis, dict(zip(made, weights, strict=True))


def equation(table: Complete, made: int, weights: Floats) -> Equation:
    """In the columns' own units, and solved for the total where the others add up to one of them."""
    parts = np.r_[np.flatnonzero(weights), made]
    signed = np.r_[weights[parts[:-1]], -1]
    positive = np.flatnonzero(signed > 0)
    subject = int(positive[0]) if len(positive) == 1 and len(parts) > 2 else len(parts) - 1
    slopes = -signed / signed[subject] * (table.lengths[parts[subject]] / table.lengths[parts])
    constant = float(-slopes @ table.means[parts])
    size = np.abs(slopes) @ (np.abs(table.means[parts]) + table.lengths[parts] / np.sqrt(table.n))
    terms = {table.names[part]: float(slope) for part, slope in zip(parts, slopes, strict=True)}
    del terms[table.names[parts[subject]]]
    # A column that was saved to the cent leaves a constant that is only its rounding.
    rounding = max(1e-8 * size, np.sqrt(EXACT / table.n) * table.lengths[parts[subject]])
    return Equation(table.names[parts[subject]], terms, constant if abs(constant) > rounding else 0.0)
