"""Each study's full row, and the summary for the docs: a row for each method, and one for each miss."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from benchmarks.calibration.study import Study, Trial, simulation_error
from benchmarks.publish import Cells

FULL_HEADER = ("What", "Data", "Promised", "Measured", "Usual method", "Width vs usual", "Power")
HEADER = ("What", "Scenarios", "Promised", "Worst (limit)", "Usual method's worst")
# Studies whose names match a pattern share its row. Any other name has a row of its own.
METHODS = {
    r"Any finding.*": "Any finding in noise",
    r"Any difference.*": "Any difference between groups",
    r"p[\d.]+": "A percentile",
    r".*[Cc]hange in p[\d.]+": "Change in a percentile",
    r"Slower or faster|The same, when.*|Past a .* margin.*": "Slower, faster or the same",
    r"Target .*on the line": "Target met or missed",
    r"Interval of .*’s r|Interval of a partial correlation": "Pearson, Spearman, Kendall, partial",
    r"Interval of (a correlation ratio|Cramér’s V)": "Correlation ratio, Cramér’s V",
    r"Difference of rates|Relative lift of a rate": "Lift in a rate",
    r"Difference (of averages|with a pre-period)|Relative lift of an average": "Lift in an average",
    r"False “worse”.*": "False “worse”",
    r"False “better”.*": "False “better”",
    r"McNemar|Two typed accuracies|F1, paired bootstrap|DeLong": "Tests of accuracy, F1, AUC",
    r"Paired (MAE|RMSE|t-test.*)": "Tests of errors and scores",
    r"Corrected t-test|Train and compare": "Tests of folds",
    r"Accuracy, Wilson|bootstrap_ci|\w+ interval": "One model’s metric",
    r"Difference in (accuracy|F1|AUC|RMSE)": "Difference in a metric",
    r"A level log is called .*": "Level log called overfitting or improving",
    r"A log's .*": "A log’s setback or progress",
}


class Outcome(NamedTuple):
    study: Study
    runs: int
    rates: Trial

    @property
    def missed(self) -> bool:
        return not self.study.meets(self.rates.ours)

    @property
    def promised(self) -> str:
        return f"{self.study.promised * 100:g}% {self.study.kind}"

    @property
    def usual(self) -> str:
        return "" if math.isnan(self.rates.usual) else f"{self.rates.usual:.1%} ({self.study.usual})"


def full_row(outcome: Outcome) -> Cells:
    study, runs, (rate, _, width, found) = outcome
    error = f"{simulation_error(rate, runs) * 100:.1f}"
    return (
        study.name,
        study.data,
        outcome.promised,
        f"{rate:.1%} ± {error}" + f" **misses {study.limit:.1%}**" * outcome.missed,
        outcome.usual,
        "" if math.isnan(width) else f"{width:.2f}×",
        "" if math.isnan(found) else f"{found:.0%} ({study.effect})",
    )


def summary(outcomes: Iterable[Outcome]) -> Iterator[Cells]:
    methods = defaultdict(list)
    for outcome in outcomes:
        methods[_method(outcome), outcome.promised].append(outcome)
    for (method, promised), group in methods.items():
        sign = 1 if group[0].study.kind == "false alarms" else -1
        worst = max(group, key=lambda each: sign * each.rates.ours)
        compared = max(
            (each for each in group if each.usual), key=lambda e: sign * e.rates.usual, default=worst
        )
        limit = f"{worst.study.limit * 100:.3g}%"
        yield method, len(group), promised, f"{worst.rates.ours:.1%} ({limit})", compared.usual


def _method(outcome: Outcome) -> str:
    name = outcome.study.name
    if outcome.missed:
        return f"**Missed:** {name}; {outcome.study.data}"
    return next((method for pattern, method in METHODS.items() if re.fullmatch(pattern, name)), name)
