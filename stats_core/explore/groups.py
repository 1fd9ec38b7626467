"""An outcome by a group: each group's value, and which of the gaps between them are more than chance."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from stats_core.correlation.arrays import Integers
from stats_core.correlation.inputs import Timeline
from stats_core.explore import contrasts
from stats_core.explore.contrasts import Measure
from stats_core.explore.regression import Regression, redundant, terms
from stats_core.explore.summaries import Summaries, Summary
from stats_core.explore.variables import Variable
from stats_core.inference import Floats, Rng, holm
from stats_core.messages import InputError, msg
from stats_core.results import Comparison, Estimate
from stats_core.roles import as_text

Pairs = dict[tuple[Hashable, Hashable], Comparison]
SMALL_GROUP, TINY_GROUP = 10, 2


class Rows(NamedTuple):
    """What is compared, with no blanks in `values` or `by`. `units` numbers the person that a row is of.

    `timeline` is set where neighbours in time are so alike that the rows are far from independent.
    With `counts`, each row stands for so many of an engine's.
    """

    values: Floats
    by: Variable
    units: Integers | None = None
    timeline: Timeline | None = None
    counts: Integers | None = None


@dataclass(frozen=True)
class Standout:
    """The one group that is in every clear gap, against all the others together."""

    label: Hashable
    others: Estimate
    gap: Comparison


@dataclass(frozen=True, eq=False)
class GroupComparison:
    """`groups` has `n, value, low, high` for each label, and `p_value` is for any difference among them.

    A rate is the share of rows whose outcome is among `counted`. `pairs` holds a − b for each pair of labels.
    With columns `held` fixed, all of these are adjusted for them, and `unadjusted` has the plain comparison.
    `answers` has each group's share of every answer on a scale. `omitted` smaller groups are not compared.
    With `in_ranges`, the groups are rising ranges of a number.
    """

    outcome: str
    by: str
    measure: Measure
    groups: pd.DataFrame
    p_value: float | None
    pairs: Mapping[tuple[Hashable, Hashable], Comparison]
    confidence: float = 0.95
    counted: tuple[Hashable, ...] = ()
    standout: Standout | None = None
    answers: pd.DataFrame | None = None
    held: tuple[str, ...] = ()
    unadjusted: "GroupComparison | None" = None
    before: str | None = None
    omitted: int = 0
    in_ranges: bool = False

    def pair(self, a: Hashable, b: Hashable) -> Comparison:
        """The comparison of two groups, a − b."""
        a, b = self._label(a), self._label(b)
        if (a, b) in self.pairs:
            return self.pairs[a, b]
        if a == b:
            raise InputError(msg("Choose two different groups."))
        found = self.pairs[b, a]
        return replace(found, difference=found.difference.scaled(-1))

    def level(self, label: Hashable) -> Estimate:
        """One group's value with its interval."""
        row = self.groups.iloc[self.groups.index.tolist().index(self._label(label))]
        return Estimate(float(row["value"]), float(row["low"]), float(row["high"]))

    @property
    def differing(self) -> list[tuple[Hashable, Hashable]]:
        """The pairs that differ after allowing for their number: each with the higher group first.

        The widest gap comes first, and those with a very small group last.
        """
        clear = [pair for pair, gap in self.pairs.items() if is_clear(gap, self.confidence)]
        doubt = {label: (n <= TINY_GROUP, n < SMALL_GROUP) for label, n in self.groups["n"].items()}
        clear.sort(
            key=lambda pair: (max(doubt[each] for each in pair), -abs(self.pairs[pair].difference.value))
        )
        return [(a, b) if self.pairs[a, b].difference.value > 0 else (b, a) for a, b in clear]

    def _label(self, label: Hashable) -> Hashable:
        labels: list[Hashable] = self.groups.index.tolist()
        for each in labels:
            if each == label or as_text(each) == as_text(label):
                return each
        raise InputError(
            msg("There is no group “{label}”. The groups are {labels}.", label=as_text(label), labels=labels)
        )


def is_clear(gap: Comparison, confidence: float) -> bool:
    return gap.deciding_p_value is not None and gap.deciding_p_value < 1 - confidence


def compare_summaries(
    outcome: str,
    by: str,
    labels: Sequence[Hashable],
    found: Summaries,
    measure: Measure,
    confidence: float = 0.95,
    rng: Rng = None,
) -> GroupComparison:
    groups = found.groups
    if len(groups) < 2:
        raise InputError(
            msg("Fewer than two groups of “{by}” have a value of “{outcome}”.", by=by, outcome=outcome)
        )
    pairs = adjusted(
        {
            (labels[a], labels[b]): contrasts.gap(
                groups[a], groups[b], measure, confidence, found.shared.get((a, b)), rng
            )
            for a, b in combinations(groups, 2)
        }
    )
    p = contrasts.any_difference(list(groups.values()), list(pairs.values()))
    # No pair is surer than the test of any difference, so the two cannot disagree.
    pairs = {
        pair: gap if gap.p_adjusted is None else replace(gap, p_adjusted=max(gap.p_adjusted, p or 0))
        for pair, gap in pairs.items()
    }
    levels = {labels[at]: (each.n, contrasts.level(each, measure, confidence)) for at, each in groups.items()}
    result = GroupComparison(outcome, by, measure, _frame(by, levels), p, pairs, confidence)
    if found.shared:
        return result
    return replace(result, standout=_standout(result, {labels[at]: each for at, each in groups.items()}, rng))


def by_regression(plain: GroupComparison, rows: Rows, held: Sequence[Variable]) -> GroupComparison:
    """Compare the groups at the same mix of the `held` columns, which have no blanks, and allow for time."""
    fixed = np.column_stack([np.empty((len(rows.values), 0)), *(terms(each)[1] for each in held)])
    fixed = np.delete(fixed, redundant(fixed), axis=1)
    first = int(rows.by.codes.min())
    places, groups = terms(rows.by, first)
    columns = np.column_stack([fixed, groups])
    if redundant(columns) or len(columns) < columns.shape[1] + 4:
        raise InputError(
            msg(
                "“{by}” cannot be told apart from {held}: too few rows are alike in that and "
                "differ in group.",
                by=plain.by,
                held=[each.name for each in held],
            )
        )
    model, confidence = (
        Regression(columns, rows.values, units=rows.units, timeline=rows.timeline),
        plain.confidence,
    )
    points = {
        rows.by.labels[at]: np.append(fixed.mean(axis=0), np.equal(places, at)) for at in (first, *places)
    }
    ends = (0, 1) if plain.measure == "rate" else (-math.inf, math.inf)
    levels = {
        label: (n, Estimate(*np.clip([*vars(model.predict(point, confidence)).values()], *ends).tolist()))
        for (label, point), n in zip(points.items(), plain.groups["n"].tolist(), strict=True)
    }
    pairs = adjusted({(a, b): model.compare(points[a] - points[b], confidence) for a, b in plain.pairs})
    return replace(
        plain,
        groups=_frame(plain.by, levels),
        p_value=min(gap.p_adjusted or 0 for gap in pairs.values()),
        pairs=pairs,
        standout=None,
        held=tuple(each.name for each in held),
        unadjusted=plain if held else None,
    )


def adjusted(pairs: Pairs) -> Pairs:
    """With Holm's p-values over those that could be tested."""
    tested = {pair: gap.p_value for pair, gap in pairs.items() if gap.p_value is not None}
    p = dict(zip(tested, holm(list(tested.values())).tolist(), strict=True))
    return {pair: replace(gap, p_adjusted=p.get(pair), relative=None) for pair, gap in pairs.items()}


def _frame(by: str, levels: Mapping[Hashable, tuple[int, Estimate]]) -> pd.DataFrame:
    rows = [{"n": n, **vars(estimate)} for n, estimate in levels.values()]
    return pd.DataFrame(rows, pd.Index(list(levels), name=by))


def _standout(result: GroupComparison, groups: Mapping[Hashable, Summary], rng: Rng) -> Standout | None:
    differing = result.differing
    if len(differing) < 2 or 2 * len(differing) < len(groups) - 1:
        return None
    alone = [side for side in zip(*differing, strict=True) if len(set(side)) == 1]
    if not alone:
        return None
    label = alone[0][0]
    others = Summary.pooled([each for name, each in groups.items() if name != label])
    gap = contrasts.gap(groups[label], others, result.measure, result.confidence, rng=rng)
    level = contrasts.level(others, result.measure, result.confidence)
    return Standout(label, level, gap) if is_clear(gap, result.confidence) else None
