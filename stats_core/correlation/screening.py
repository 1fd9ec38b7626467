"""Search a whole table for the pairs whose r misleads: screen them all cheaply, then check the likeliest."""

from collections.abc import Iterator

import numpy as np

from stats_core.correlation import patterns
from stats_core.correlation.arrays import Integers, extremes, sample_rows, standardized, varies
from stats_core.correlation.inputs import Columns
from stats_core.correlation.matrix import BY_RANK, Correlations
from stats_core.correlation.patterns import Finding, Pattern
from stats_core.correlation.ranking import Link, Ranking
from stats_core.correlation.ranks import Ranked
from stats_core.correlation.roles import Data, prepared
from stats_core.inference import Floats

_LEVEL = 0.002  # for the whole table, so that the checks add little to the false alarms of the pairs
_SCREEN_ROWS = 5000
_SCREEN_COLUMNS = 300
_SCREEN_GROUPINGS = 30
_CHECKED, _STRONGEST = 12, 100


def findings(frame: Data, correlations: Correlations) -> list[Finding]:
    """At most one finding for a pair, those that matter most first. `correlations` must be of `frame`."""
    columns = prepared(frame).signed if correlations.method == "mixed" else prepared(frame)
    ranking = correlations.ranking
    signed = np.flatnonzero(ranking.signed)
    if not len(signed):
        return []
    by_rank = correlations.method in BY_RANK
    rows = sample_rows(len(columns.frame), _SCREEN_ROWS)
    sample = {name: values[rows] for name, values in list(columns.numbers.items())[:_SCREEN_COLUMNS]}
    sample = {name: standardized(values) for name, values in sample.items() if varies(values)}
    strongest = ranking.links(signed[:_STRONGEST])
    found = [
        *(_reversals(columns, sample, rows, ranking) if len(sample) > 1 else []),
        *(patterns.drift(columns, pair.a, pair.b) for pair in strongest),
        *([] if by_rank else _resting_on_few(columns, strongest)),
        *(_curves(columns, sample, len(signed), by_rank=by_rank) if len(sample) > 1 else []),
    ]
    first: dict[tuple[str, str], Finding] = {}
    for each in sorted(filter(None, found), key=_importance):
        first.setdefault((each.a, each.b), each)
    return list(first.values())


def _importance(finding: Finding) -> tuple[int, float]:
    # A reversal is as striking as the opposite sign is strong; the others, as the correction is large.
    size = (
        abs(finding.instead)
        if finding.pattern is Pattern.REVERSAL
        else abs(abs(finding.instead) - abs(finding.r))
    )
    return list(Pattern).index(finding.pattern), -round(size, 9)


def _cosines(rows: Floats) -> Floats:
    products = rows @ rows.T
    lengths = np.sqrt(np.maximum(np.diag(products), 1e-12))
    cosines: Floats = products / np.outer(lengths, lengths)
    return cosines


def _reversals(
    columns: Columns, sample: dict[str, Floats], rows: Integers | slice, ranking: Ranking
) -> Iterator[Finding | None]:
    names, r = list(sample), ranking.estimates.r
    i, j = ranking.places(names)
    real = ranking.real & (i >= 0) & (j >= 0) & (np.abs(r) >= patterns.WEAKEST / 2)
    i, j, r = i[real], j[real], r[real]
    groupings = patterns.groupings(columns)[:_SCREEN_GROUPINGS] if len(r) else []
    opposed = np.zeros((len(groupings), len(r)))
    for row, by in zip(opposed, groupings, strict=True):
        codes = columns.categories[by].codes[rows].astype(np.intp)
        inside = np.zeros((len(sample), len(codes)))
        for centred, values in zip(inside, sample.values(), strict=True):
            present = (codes >= 0) & ~np.isnan(values)
            centred[present] = patterns.within_groups(values[present], codes[present])
        row[:] = -_cosines(inside)[i, j] * np.sign(r)
    for place in np.argsort(-opposed, axis=None)[: 2 * _CHECKED]:
        grouping, pair = divmod(place, len(r))
        if opposed[grouping, pair] > patterns.WEAKEST / 2:
            level = 5 * _LEVEL / opposed.size
            yield patterns.reversal(columns, names[i[pair]], names[j[pair]], groupings[grouping], level)


def _resting_on_few(columns: Columns, strongest: list[Link]) -> Iterator[Finding | None]:
    """Among many skewed columns some extremes meet by luck. Those pairs are faded, and left at that."""
    strongest = [pair for pair in strongest if abs(pair.r) >= patterns.WEAKEST_ON_FEW]
    if not strongest:
        return
    sizes = np.array([np.abs(extremes(standardized(values))).max() for values in columns.numbers.values()])
    peaks = dict(zip(columns.numbers, sizes, strict=True))
    # The sum of products that two columns would get if their most extreme values shared a row.
    reach = np.outer(sizes, sizes)[np.triu_indices(len(sizes), 1)]
    rows = len(columns.frame)
    for pair in strongest:
        if peaks[pair.a] * peaks[pair.b] < 0.02 * pair.n:
            continue
        rivals = np.count_nonzero(reach > 0.5 * abs(pair.r) * rows)
        if pair.real or (abs(pair.r) >= 0.5 and rivals <= max(rows / 50, 1)):
            yield patterns.few_rows(columns, pair.a, pair.b)


def _curves(
    columns: Columns, sample: dict[str, Floats], pairs: int, *, by_rank: bool
) -> Iterator[Finding | None]:
    ranks = [Ranked(values).ranks() for values in sample.values()]
    present = ~np.isnan(ranks)
    scores = np.nan_to_num([standardized(each) for each in ranks])
    bases = np.zeros((len(ranks), patterns.CURVE_DEGREE, scores.shape[1]))
    for basis, values, filled in zip(bases, ranks, present, strict=True):
        polynomials = patterns.curve_basis(values[filled]).T
        basis[: len(polynomials), filled] = polynomials
    # Blanks count as zeros here, which weakens a fit by the share of rows that they take.
    both = np.maximum(present.astype(float) @ present.T, 1)
    fit = (
        ((bases.reshape(-1, scores.shape[1]) @ scores.T) ** 2).reshape(len(ranks), -1, len(ranks)).sum(axis=1)
    )
    fit *= present.sum(axis=1)[:, None] / both**2
    straight = _cosines(scores if by_rank else np.nan_to_num(list(sample.values())))
    gain = np.triu(np.maximum(fit, fit.T) - straight**2 - patterns.CURVE_DEGREE / both, 1)
    names = list(sample)
    for place in np.argsort(-gain, axis=None)[:_CHECKED]:
        i, j = divmod(place, len(names))
        if gain[i, j] > patterns.CURVE_GAIN / 3:
            yield patterns.curve(columns, names[i], names[j], _LEVEL / pairs, by_rank=by_rank)
