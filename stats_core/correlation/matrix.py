"""Every pair of columns, and which of them stand out from noise."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from stats_core.correlation import categories, ranks
from stats_core.correlation.arrays import Integers
from stats_core.correlation.inputs import Columns, too_few_columns
from stats_core.correlation.moments import moments
from stats_core.correlation.ranking import Ranking
from stats_core.correlation.ranks import Progress, unwatched
from stats_core.correlation.roles import Data, prepared
from stats_core.correlation.uncertainty import Estimates, estimate_pairs, variance_inflation
from stats_core.inference import Floats, tail
from stats_core.messages import InputError, Message, msg
from stats_core.tables.codes import MissingCode
from stats_core.threads import on_threads, one_blas_thread

METHODS = ("pearson", "spearman", "kendall", "mixed")
BY_RANK = ("spearman", "kendall")

# What one pair costs where pairs are taken one by one: nanoseconds for each row, and for the pair.
_COST = {"spearman": (15, 25_000), "kendall": (70, 2_000), "mixed": (25, 150_000)}
_MOST_SECONDS = 60
MOST_PRINTED = 50_000
MOST_IN_ENGINE = 30


@dataclass(frozen=True, eq=False)
class Correlations:
    """`pairs` has the fields of a `Link` for each pair with a defined r. `ranking` is the same as arrays."""

    method: str
    confidence: float
    r: pd.DataFrame = field(repr=False)
    pairs: pd.DataFrame = field(metadata={"most_rows": MOST_PRINTED})
    pair_count: int
    excluded: dict[str, Message]
    placeholders: tuple[MissingCode, ...]
    time: str | None
    ranking: Ranking = field(repr=False)

    @property
    def real(self) -> pd.DataFrame:
        return self.pairs[self.pairs["real"]]

    def p_adjusted(self, a: str, b: str) -> float:
        """The adjusted p-value of one pair, in either order."""
        ranking = self.ranking
        i, j = sorted(map(ranking.names.index, (a, b)))
        return float(ranking.p_adjusted[(ranking.i == i) & (ranking.j == j)][0])

    def clustered(self, most: int | None = None) -> list[str]:
        """The columns with related ones side by side. Of more than `most`, those with the strongest pairs."""
        from scipy.cluster import hierarchy

        closeness = np.nan_to_num(np.abs(self.r.to_numpy())) - np.eye(len(self.r))
        kept = np.sort(np.argsort(-closeness.max(axis=1), kind="stable")[:most])
        distances = 1 - closeness[np.ix_(kept, kept)][np.triu_indices(len(kept), 1)]
        tree = hierarchy.linkage(distances, "average", optimal_ordering=len(kept) <= 300)
        return [self.ranking.names[at] for at in kept[hierarchy.leaves_list(tree)]]


def correlate(
    frame: Data, *, method: str = "pearson", confidence: float = 0.95, progress: Progress = unwatched
) -> Correlations:
    """Correlate every pair of columns on the rows that have both.

    `method` is "pearson", "spearman" or "kendall" for the numbers, or "mixed" to take in yes/no and
    categories. IDs and constants are left out; pass `prepare(frame, ...)` to decide otherwise.
    A pair is `real` when it passes a false discovery rate of 1 − `confidence` over all pairs.
    `progress` is called with the share of the work that is done.
    """
    mixed = method == "mixed"
    columns = prepared(frame).signed if mixed else prepared(frame)
    names = columns.usable if mixed else list(columns.numbers)
    if len(names) < 2:
        raise too_few_columns(columns, with_categories=mixed)
    ranking = measure(
        columns, names, method, confidence, progress=progress, all_rows=in_engine(columns, method)
    )
    r = np.where(np.eye(len(names)), 1, np.nan)
    r[ranking.i, ranking.j] = r[ranking.j, ranking.i] = ranking.estimates.r
    index = pd.Index(names)
    pairs = pd.DataFrame({"a": index[ranking.i], "b": index[ranking.j], **ranking.figures()})
    square, excluded = pd.DataFrame(r, index, index), columns.excluded(with_categories=mixed)
    return Correlations(
        method, confidence, square, pairs, len(pairs), excluded, columns.placeholders, columns.time, ranking
    )


def in_engine(columns: Columns, method: str) -> bool:
    """Whether the pairs of numbers are measured on all of an engine's rows, and not on their sample."""
    return (
        bool(columns.remote) and method not in BY_RANK and 2 <= len(columns.signed.numbers) <= MOST_IN_ENGINE
    )


def measure(
    columns: Columns,
    names: list[str],
    method: str,
    confidence: float,
    *,
    only: str | None = None,
    progress: Progress = unwatched,
    all_rows: bool = False,
) -> Ranking:
    """The ranked pairs among `names`, or just those with `only`, which is then their `b`."""
    tail(confidence)  # refuses a bad level before the work starts
    if method not in METHODS:
        raise InputError(msg("The method must be one of {methods}.", methods=METHODS))
    if only is None:
        i, j = np.triu_indices(len(names), 1)
    else:
        i = np.delete(np.arange(len(names)), names.index(only))
        j = np.full_like(i, names.index(only))
    is_number = np.array([name in columns.numbers for name in names])
    signed = is_number[i] & is_number[j]
    if method in BY_RANK and signed.all():
        found = _by_rank(columns, names, i, j, method, confidence, progress)
    else:
        found = _by_value(columns, names, i, j, confidence, all_rows)
    if np.isnan(found[0]).all():
        raise InputError(msg("There are too few rows in which two columns are both filled in and both vary."))
    return Ranking.of(names, i, j, found, signed, confidence)


def _by_rank(
    columns: Columns,
    names: list[str],
    i: Integers,
    j: Integers,
    method: str,
    confidence: float,
    progress: Progress,
) -> Floats:
    rows = len(columns.frame)
    ranked = on_threads(ranks.Ranked, [columns.numbers[name] for name in names], rows=rows)
    pattern = ranks.gap_patterns(ranked)
    _refuse_if_slow(method, len(i) if method == "kendall" else int((pattern[i] != pattern[j]).sum()), rows)
    values = on_threads(ranks.Ranked.ranks, ranked, rows=rows)
    found, scale = moments(values), None
    if method == "spearman":
        with one_blas_thread():
            ranks.mend_spearman(found.r, ranked, progress)
    else:
        found = found._replace(
            r=np.where(np.isnan(found.r), np.nan, ranks.kendall(ranked, found.n, progress))
        )
        scale = ranks.kendall_scale(ranked)
    return estimate_pairs(
        values,
        found,
        i,
        j,
        variance_inflation(values, columns.timeline),
        confidence,
        scale=scale,
        timeline=columns.timeline,
    )


def _by_value(
    columns: Columns, names: list[str], i: Integers, j: Integers, confidence: float, all_rows: bool
) -> Floats:
    is_number = np.array([name in columns.numbers for name in names])
    signed = is_number[i] & is_number[j]
    _refuse_if_slow("mixed", int((~signed).sum()), len(columns.frame))
    inflation: Floats = np.ones((len(names), len(names)))
    if columns.time is not None:
        inflation = variance_inflation([_series(columns, name) for name in names], columns.timeline)
    found = np.empty((len(Estimates._fields), len(i)))
    if not signed.all():
        found[:, ~signed] = _with_categories(columns, names, i[~signed], j[~signed], inflation, confidence)
    if signed.any():
        numbers = [name for name in names if name in columns.numbers]
        values = [columns.numbers[name] for name in numbers]
        place, inflation = np.cumsum(is_number) - 1, inflation[np.ix_(is_number, is_number)]
        i, j = place[i[signed]], place[j[signed]]
        if columns.remote and all_rows:
            from stats_core.engines.correlation import remote_inflation, remote_moments

            measured, inflation = (
                remote_moments(columns.remote, numbers),
                remote_inflation(columns.remote, columns, numbers, inflation),
            )
        else:
            measured = moments(values)
        found[:, signed] = estimate_pairs(
            values, measured, i, j, inflation, confidence, timeline=columns.timeline
        )
    return found


def _series(columns: Columns, name: str) -> Floats:
    """A category persists in time as much as its most common label does."""
    if name in columns.numbers:
        return columns.numbers[name]
    groups = columns.categories[name]
    common: Floats = (groups.codes == int(groups.sizes.argmax())).astype(float)
    return common


def _with_categories(
    columns: Columns, names: list[str], i: Integers, j: Integers, inflation: Floats, confidence: float
) -> Floats:
    groups = columns.categories
    swap = np.array([name not in columns.numbers for name in names])[i]
    others, grouping = np.where(swap, j, i), np.where(swap, i, j)
    found = np.full((len(i), len(Estimates._fields)), np.nan)

    def against_categories(other: int) -> None:
        if (values := columns.numbers.get(names[other])) is not None:
            number = categories.Measured.of(values)
        for at in np.flatnonzero(others == other):
            group, shared = groups[names[grouping[at]]], inflation[other, grouping[at]]
            if values is None:
                strength = categories.cramers_v(group, groups[names[other]], confidence, shared)
            else:
                strength = categories.correlation_ratio(group, number, confidence, shared)
            found[at] = strength or np.nan

    on_threads(against_categories, np.unique(others).tolist(), rows=len(columns.frame))
    return found.T


def _refuse_if_slow(method: str, pairs: int, rows: int) -> None:
    for_each_row, for_the_pair = _COST[method]
    if pairs * (rows * for_each_row + for_the_pair) > _MOST_SECONDS * 1e9:
        raise InputError(
            msg(
                "This measure would take minutes on {pairs} pairs of {rows} rows. "
                "Leave out some columns, or use Pearson’s.",
                pairs=pairs,
                rows=rows,
            )
        )
