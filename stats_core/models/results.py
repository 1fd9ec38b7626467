"""What every way of comparing models gives: a leaderboard, its pairs, and a decision about one pair."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from stats_core.inference import Floats, critical_value, holm
from stats_core.messages import InputError, Message, msg
from stats_core.results import Comparison, Estimate, conclude

MOST_MODELS = 60
MOST_DOTS = 300
POWER = 0.8


class Design(StrEnum):
    """What one row is. It alone picks the method."""

    LABELS = "labels"
    SCORES = "scores"
    ERRORS = "errors"
    PAIRED = "paired"
    FOLDS = "folds"
    DATASETS = "datasets"
    INDEPENDENT = "independent"
    SINGLE = "single"

    @property
    def has_truth(self) -> bool:
        return self in (Design.LABELS, Design.SCORES, Design.ERRORS)

    @property
    def is_paired(self) -> bool:
        return self not in (Design.INDEPENDENT, Design.SINGLE)


class Method(StrEnum):
    MCNEMAR = "exact McNemar"
    BOOTSTRAP = "paired bootstrap"
    DELONG = "DeLong"
    PAIRED_T = "paired t"
    CLUSTERED_T = "cluster-robust t"
    CORRECTED_T = "Nadeau-Bengio corrected t"
    CAUTIOUS_T = "corrected t, repeats counted once"
    WILCOXON = "Wilcoxon signed-rank"
    WELCH = "Welch t"
    TWO_RATES = "unpaired proportions"
    NONE = "none"


class Outcome(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    SAME = "same"
    UNCLEAR = "unclear"
    CONSTANT_GAP = "constant_gap"
    UNTESTED = "untested"


@dataclass(frozen=True, kw_only=True)
class ModelComparison(Comparison):
    """One model minus another. `naive` is what the test that people usually reach for would give.

    `above`, `level` and `below` count the rows on which the first model's score is higher, equal and lower.
    `published_p_value` is Nadeau and Bengio's, where the test made is the more cautious one.
    """

    method: Method = field(kw_only=False)
    standard_error: float | None = None
    naive: Estimate | None = None
    naive_p_value: float | None = None
    above: int | None = None
    level: int | None = None
    below: int | None = None
    constant: bool = False
    published_p_value: float | None = None

    def scaled(self, factor: float) -> "ModelComparison":
        return replace(
            self,
            difference=self.difference.scaled(factor),
            standard_error=self.standard_error and self.standard_error * abs(factor),
            naive=self.naive and self.naive.scaled(factor),
        )

    def reversed(self) -> "ModelComparison":
        return replace(self.scaled(-1), above=self.below, below=self.above)

    def supported(self, confidence: float) -> Estimate:
        """The interval that a verdict rests on: it reaches zero unless the (adjusted) test rejects zero."""
        gap, p = self.difference, self.deciding_p_value
        if p is not None and p < 1 - confidence:
            return gap
        return Estimate(gap.value, min(gap.low, 0.0), max(gap.high, 0.0))


def unbounded(value: float) -> Estimate:
    return Estimate(value, -math.inf, math.inf)


def clipped(estimate: Estimate, low: float, high: float) -> Estimate:
    return Estimate(estimate.value, max(estimate.low, low), min(estimate.high, high))


@dataclass(frozen=True)
class Friedman:
    """Ranks across data sets, 1 being best. `p_value` is that of Iman and Davenport's `f`."""

    mean_ranks: dict[str, float]
    chi2: float
    chi2_tie_corrected: float
    f: float
    p_value: float
    critical_difference: float


@dataclass(frozen=True, eq=False)
class WithinDatasets:
    """Every pair tested on each data set's own folds. `pair` gives a − b by data set."""

    tested: int
    constant: int
    significant: int
    naive_significant: int
    folds: int
    pair: Callable[[str, str], pd.DataFrame] = field(repr=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class Leaderboard:
    """Models from best to worst. `span` is the full scale of a bounded metric: 1, or 100 for percentages.

    `others` holds the same models by the design's other metrics. `majority` is the accuracy of always
    answering with the commonest class.
    """

    design: Design
    metric: str
    higher_is_better: bool
    n: int
    confidence: float
    ranking: tuple[str, ...]
    scores: dict[str, Estimate]
    against_best: dict[str, ModelComparison]
    tied_with_best: tuple[str, ...]
    span: float | None = None
    folds: float | None = None
    clusters: int | None = None
    positive: str | None = None
    majority: float | None = None
    friedman: Friedman | None = None
    within: WithinDatasets | None = None
    others: "dict[str, Leaderboard]" = field(default_factory=dict)
    notes: tuple[Message, ...] = ()
    values: pd.DataFrame | None = field(default=None, repr=False)
    curves: dict[str, pd.DataFrame] = field(default_factory=dict, repr=False)
    confusion: Callable[[str], pd.DataFrame] | None = field(default=None, repr=False)
    disagreements: Callable[[str, str], pd.DataFrame] | None = field(default=None, repr=False)
    _pair: Callable[[str, str], ModelComparison] = field(repr=False)
    _differ: Callable[[str, str], bool] = field(repr=False)

    def pair(self, a: str, b: str) -> ModelComparison:
        """The comparison a − b."""
        for name in (a, b):
            if name not in self.scores:
                text = msg("There is no model “{name}”. Choose from {names}.", name=name, names=self.ranking)
                raise InputError(text)
        if a == b:
            raise InputError(msg("Choose two different models to compare."))
        return self._pair(a, b)

    def decide(self, a: str | None = None, b: str | None = None, *, margin: float = 0) -> "Decision":
        """Is `a` better than `b`? They default to the top two. Gaps within `margin` do not matter."""
        if not 0 <= margin < math.inf:
            raise InputError(msg("The margin must be zero or more."))
        a = a or next((name for name in self.ranking if name != b), self.ranking[0])
        b = b or next((name for name in self.ranking if name != a), None)
        if b is None:
            return Decision(Outcome.UNTESTED, a, None, None, None, margin, None, self)
        comparison = self.pair(a, b)
        gap = comparison.supported(self.confidence)
        if comparison.constant or comparison.p_value is None:
            outcome = Outcome.CONSTANT_GAP if comparison.constant else Outcome.UNTESTED
        else:
            outcome = Outcome(conclude(gap, higher_is_better=self.higher_is_better, margin=margin))
        needed = self._needed(comparison, margin) if outcome == Outcome.UNCLEAR else None
        return Decision(outcome, a, b, comparison, gap, margin, needed, self)

    def by(self, metric: str) -> "Leaderboard":
        """The same models by another of the design's metrics."""
        boards = {self.metric: replace(self, others={}), **self.others}
        shared = ("notes", "clusters", "positive", "majority", "curves", "confusion", "disagreements")
        return replace(with_others(boards, metric), **{name: getattr(self, name) for name in shared})

    def cliques(self) -> list[tuple[str, ...]]:
        """The longest stretches of the ranking in which no two models can be told apart."""
        found, end = [], 0
        for start in range(len(self.ranking)):
            reached, end = end, max(end, start + 1)
            while end < len(self.ranking) and not any(
                self._differ(name, self.ranking[end]) for name in self.ranking[start:end]
            ):
                end += 1
            if end > max(reached, start + 1):
                found.append(self.ranking[start:end])
        return found

    def gaps(self, a: str, b: str) -> Floats | None:
        """a − b on each row, where the rows are paired and few enough to draw."""
        if self.values is None or not self.design.is_paired or self.n > MOST_DOTS:
            return None
        gaps: Floats = (self.values[a] - self.values[b]).to_numpy()
        return gaps if len(np.unique(gaps)) > 3 or self.n < 30 else None

    def margin(self, percent: float) -> float:
        """A margin in the metric's units: points of a bounded metric, else a share of the best score."""
        return percent / 100 * (self.span or abs(self.scores[self.ranking[0]].value))

    def _needed(self, comparison: ModelComparison, margin: float) -> int | None:
        gap, error = max(abs(comparison.difference.value), margin), comparison.standard_error
        if not (gap and error and comparison.p_value) or error > gap * 1e6:
            return None
        stricter = (comparison.p_adjusted or comparison.p_value) / comparison.p_value
        needed = rows_needed(self.n * (error / gap) ** 2, 1, alpha=(1 - self.confidence) / stricter)
        # The normal formula is too hopeful for a handful of rows, where exact and t tests need a few more.
        return max(needed, self.n + 2, 6 if self.design == Design.DATASETS else 0)


@dataclass(frozen=True, eq=False)
class Decision:
    """`gap` is a − b. `needed` is how many rows in all would settle an unclear outcome."""

    outcome: Outcome
    a: str
    b: str | None
    comparison: ModelComparison | None
    gap: Estimate | None
    margin: float
    needed: int | None
    leaderboard: Leaderboard


def rows_needed(variance: float, gap: float, *, alpha: float = 0.05, power: float = POWER) -> int:
    """Rows that it takes to detect `gap`, when one row's difference has this variance."""
    return math.ceil((critical_value(1 - alpha) + special.ndtri(power)) ** 2 * variance / gap**2)


def check_models(names: Sequence[object]) -> None:
    if not len(names):
        raise InputError(msg("Choose at least one model."))
    if len(names) > MOST_MODELS:
        text = msg("At most {most} models can be compared, not {n}.", most=MOST_MODELS, n=len(names))
        raise InputError(text)
    if len(set(names)) < len(names):
        raise InputError(msg("Each model needs a name of its own."))


def rank(
    scores: Mapping[str, Estimate],
    test: Callable[[str, str], ModelComparison],
    design: Design,
    metric: str,
    n: int,
    confidence: float,
    *,
    higher_is_better: bool = True,
    span: float | None = 1,
    friedman: Friedman | None = None,
    p_value: Callable[[str, str], float | None] | None = None,
) -> Leaderboard:
    """Order the models and test each against the best, allowing for the number of comparisons.

    `span` is as in `Leaderboard`. `p_value` gives that of `test`, where it costs far less alone.
    """
    sign = -1 if higher_is_better else 1
    # Rounding keeps models that tie but for floating-point noise in the order they came in.
    places = {name: sign * float(f"{score.value:.12g}") for name, score in scores.items()}
    ranking = tuple(sorted(scores, key=(friedman.mean_ranks if friedman else places).__getitem__))
    best, every_pair = ranking[0], list(combinations(ranking, 2))
    test = cache(test)
    family = every_pair if friedman else every_pair[: len(ranking) - 1]
    p_value = p_value or (lambda a, b: test(a, b).p_value)
    p_values = {each: p for each in family if (p := p_value(*each)) is not None}
    # The best was picked by looking, so the first claim against it must stand up among all pairs.
    floor = min(min(p_values.values(), default=0) * len(every_pair), 1) if not friedman else 0
    adjusted = dict(zip(p_values, np.maximum(holm(list(p_values.values())), floor).tolist(), strict=True))

    def pair(a: str, b: str) -> ModelComparison:
        first, second = sorted((a, b), key=ranking.index)
        found = test(first, second)
        if found.p_value is not None and len(every_pair) > 1:
            bonferroni = min(found.p_value * len(every_pair), 1.0)
            found = replace(found, p_adjusted=adjusted.get((first, second), bonferroni))
        return found if first == a else found.reversed()

    def differ(a: str, b: str) -> bool:
        return adjusted.get((a, b), 0) < 1 - confidence and 0 not in pair(a, b).supported(confidence)

    against_best = {name: pair(name, best) for name in ranking[1:]}
    gaps = {name: each.supported(confidence) for name, each in against_best.items()}
    return Leaderboard(
        design=design,
        metric=metric,
        higher_is_better=higher_is_better,
        n=n,
        confidence=confidence,
        ranking=ranking,
        scores={name: scores[name] for name in ranking},
        against_best=against_best,
        tied_with_best=tuple(name for name, gap in gaps.items() if 0 in gap or gap.value * sign < 0),
        span=span,
        friedman=friedman,
        _pair=pair,
        _differ=differ,
    )


def with_others(boards: Mapping[str, Leaderboard], metric: str) -> Leaderboard:
    """The leaderboard of one metric, carrying those of the rest."""
    if metric not in boards:
        text = msg(
            "The metric “{metric}” does not suit this data. Choose from {names}.",
            metric=metric,
            names=[*boards],
        )
        raise InputError(text)
    return replace(boards[metric], others={name: each for name, each in boards.items() if name != metric})
