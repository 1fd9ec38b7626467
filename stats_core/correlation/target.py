"""What moves with one column, alone and with the others held fixed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from stats_core.columns import find_column, name_words
from stats_core.correlation.arrays import standardized
from stats_core.correlation.dropping import relabelled
from stats_core.correlation.elimination import (
    SPARE_ROWS,
    Complete,
    Equation,
    complete_rows,
    equation,
    independent,
)
from stats_core.correlation.inputs import Columns, too_few_columns
from stats_core.correlation.matrix import measure
from stats_core.correlation.moments import moments
from stats_core.correlation.ranking import Link, Ranking
from stats_core.correlation.roles import Data, prepared
from stats_core.correlation.uncertainty import Estimates, estimate_pairs, variance_inflation
from stats_core.inference import Floats
from stats_core.messages import Message
from stats_core.roles import may_be_feature, truth_rank

_MOST_LABELS, _MOST_CELLS = 300, 60_000_000
_SAME = 0.9999  # the r of one measure in two units, each rounded
_TARGET_NAMES = (
    *name_words("target outcome survived churn churned converted attrition default admitted revenue sales"),
    *name_words("price charges salary wage tip quality satisfaction recommend score rating profit amount"),
    *("doanh thu", "tiền boa", "giá"),
)


@dataclass(frozen=True, eq=False)
class Drivers:
    """`alone` and `held` have a row for each column, strongest first, laid out like `Correlations.pairs`.

    `held` has each column of numbers, with the other numbers and `held_categories` held fixed. If other
    columns make the target exactly, `equation` says how and `held` is empty. A target with two labels counts
    as 1 for `positive` and 0 for the other. `alone_links` and `held_links` are the same rows, by column.
    """

    target: str
    positive: object
    alone: pd.DataFrame
    held: pd.DataFrame
    held_categories: list[str]
    equation: Equation | None
    excluded: dict[str, Message]
    alone_links: dict[str, Link] = field(repr=False)
    held_links: dict[str, Link] = field(repr=False)


def named_target(names: Sequence[str]) -> str | None:
    """A column named like the truth or like a result. It only chooses what is shown first."""
    short = [name for name in names if len(name_words(name)) <= 4]
    truths = [name for name in short if truth_rank(name)]
    sure = [name for name in truths if not may_be_feature(name, names)]
    return next(iter(sure), None) or find_column(short, *_TARGET_NAMES) or next(iter(truths), None)


def guess_target(frame: Data) -> str:
    """The `named_target`, or else the last column of numbers."""
    columns = prepared(frame)
    if len(columns.usable) < 2:
        raise too_few_columns(columns, with_categories=True)
    return named_target(columns.usable) or (list(columns.numbers) or columns.usable)[-1]


def drivers(frame: Data, target: str, *, hold_categories: bool = True, confidence: float = 0.95) -> Drivers:
    """Relate every other column to `target`, with the false discovery rate held over those columns."""
    columns = prepared(frame)
    columns.require(target)
    if len(columns.usable) < 2:
        raise too_few_columns(columns, with_categories=True)
    positive = columns.categories[target].positive if target in columns.categories else None
    columns = columns if positive is None else columns.with_number(target)
    alone, alone_links = _by_column(measure(columns, columns.usable, "mixed", confidence, only=target))
    exact = None
    categories: list[str] = []
    partial: dict[str, Floats] = {}
    if (table := _comparable(columns, target)) is not None:
        basis, made = independent(table.r)
        if (last := len(table.r) - 1) in made:
            exact = equation(table, last, made[last])
        else:
            # A category that is the target in other words would leave nothing to explain.
            wanted = [name for name, link in alone_links.items() if not link.signed and link.r < 0.99]
            categories, labels = _labels(columns, wanted if hold_categories else [], table)
            # Held fixed against each other, °C and °F would both seem not to matter.
            repeats = np.tril(np.abs(table.r) > _SAME, -1)
            basis = [at for at in basis if at == last or not repeats[at].any()]
            partial = _partial(columns, table, basis, labels, confidence)
    i, found = np.arange(len(partial)), np.reshape(list(partial.values()), (-1, len(Estimates._fields))).T
    ranking = Ranking.of(
        [*partial, target], i, np.full_like(i, len(i)), found, np.full(len(i), True), confidence
    )
    held, held_links = _by_column(ranking)
    excluded = columns.excluded(with_categories=True)
    return Drivers(target, positive, alone, held, categories, exact, excluded, alone_links, held_links)


def _by_column(ranking: Ranking) -> tuple[pd.DataFrame, dict[str, Link]]:
    links = {link.a: link for link in ranking.links()}
    return pd.DataFrame(ranking.figures(), pd.Index(list(links), name="column")), links


def _comparable(columns: Columns, target: str) -> Complete | None:
    """The numbers on their complete rows, the target last, if there are rows enough to hold any fixed."""
    if target not in columns.numbers:
        return None
    ordered = sorted(columns.numbers, key=lambda name: name == target)
    table = complete_rows({name: columns.numbers[name] for name in ordered}, required=target)
    enough = target in table.names and 2 <= len(table.names) <= table.n - SPARE_ROWS
    return table if enough else None


def _labels(columns: Columns, wanted: list[str], table: Complete) -> tuple[list[str], Floats]:
    """An orthonormal basis for the groups of as many categories as the rows allow. A blank is a group."""
    room = min(table.n // 10, _MOST_LABELS, _MOST_CELLS // table.n)
    twins = relabelled(columns, None) if wanted else {}
    twinned = {*twins, *(each.by[0] for name, each in twins.items() if name in columns.numbers)}
    taken: list[str] = []
    indicators: list[np.ndarray] = []
    for name in (name for name in wanted if name not in twinned):
        codes = columns.categories[name].codes[table.rows]
        present = np.flatnonzero(np.bincount(codes + 1))[1:] - 1
        if 0 < len(present) <= room - len(indicators):
            taken.append(name)
            indicators += [codes == code for code in present]
    labels = np.array(indicators, dtype=float).reshape(-1, table.n)
    labels -= labels.mean(axis=1, keepdims=True)
    sizes, directions = np.linalg.eigh(labels @ labels.T)
    return taken, (directions[:, sizes > 1e-6] / np.sqrt(sizes[sizes > 1e-6])).T @ labels


def _partial(
    columns: Columns, table: Complete, basis: list[int], labels: Floats, confidence: float
) -> dict[str, Floats]:
    """Correlate what is left of each column and of the target once the others have explained them."""
    scores = np.array([standardized(values) for values in table.columns]) / np.sqrt(table.n)
    if len(labels):
        scores -= (scores @ labels.T) @ labels
    r = scores @ scores.T
    *basis, last = [basis[at] for at in independent(r[np.ix_(basis, basis)])[0]] or [-1]
    held = len(basis) - 1 + len(labels)
    if last != len(r) - 1 or not basis or not 0 < held <= table.n - SPARE_ROWS:
        return {}
    inverse = np.linalg.inv(r[np.ix_(basis, basis)])
    weights = np.zeros(len(r))
    weights[basis] = slopes = inverse @ r[basis, last]
    unexplained = scores[last] - weights @ scores
    timeline = columns.timeline and columns.timeline.among(table.rows)
    estimates, cell = {}, (np.array([0]), np.array([1]))
    for at, slope in enumerate(slopes):
        weights[basis] = inverse[at] / inverse[at, at]
        own = weights @ scores
        residuals = [own, unexplained + slope * own]
        inflation = variance_inflation(residuals, timeline)
        found = estimate_pairs(residuals, moments(residuals), *cell, inflation, confidence, held=held)
        estimates[table.names[basis[at]]] = found[:, 0]
    return estimates
