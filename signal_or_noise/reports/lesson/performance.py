"""Estimating performance: one model's cross-validated accuracy, and its bootstrap interval."""

from functools import partial

import numpy as np
import pandas as pd

from signal_or_noise.datasets import call
from signal_or_noise.figures import lesson as charts
from signal_or_noise.figures import models as figures
from signal_or_noise.figures.forest import Row
from signal_or_noise.reports.blocks import Chart, Folded, KeyFigure, Note, Report, Verdict
from signal_or_noise.reports.numbers import rounded
from signal_or_noise.reports.snippets import snippet
from stats_core import models
from stats_core.messages import Number, msg
from stats_core.models.crossval import CrossValidated

HIGH_ACCURACY = 0.98
_ACCURACY = msg("Accuracy (%)")


def kfold(k: int = 5, resamples: int = 1000, confidence: int = 95, small: int = 50) -> Report:
    """`small` is the size of the test set on which the plain bootstrap is shown to fail."""
    result = models.lesson_kfold(k, resamples, confidence / 100)
    value, low, high = rounded(result.accuracy, percent=True)
    failing = plain_bootstrap(small, confidence)
    rows = [Row(msg("All folds"), result.accuracy.scaled(100))]
    return Report(
        title=msg("One model’s accuracy"),
        verdict=Verdict(
            msg(
                "The model gets {value} of new examples right (between {low} and {high}).",
                value=value,
                low=low,
                high=high,
            ),
            detail=msg(
                "Single folds range from {low:.1%} to {high:.1%}, so report a score with its confidence "
                "interval.",
                low=min(result.folds),
                high=max(result.folds),
            ),
        ),
        figures=[
            KeyFigure(
                msg("Mean of {k} folds", k=k),
                Number(result.mean, ".1%"),
                msg("standard deviation {std:.1%}", std=result.std),
            )
        ],
        blocks=[
            Chart(
                msg("Accuracy on each fold, and overall"),
                partial(
                    figures.dotted_forest, rows, {0: 100 * np.array(result.folds)}, _ACCURACY, reference=None
                ),
                msg("Each pale dot is one fold. The bar is the interval for all the examples together."),
            ),
            Folded(failing.title, [Note(failing.verdict.text), *failing.blocks]),
        ],
        method=[
            msg(
                "Logistic regression on scikit-learn’s breast cancer data is tested on stratified folds, "
                "shuffled with seed 42. The standard deviation divides by k − 1."
            ),
            msg(
                "The bootstrap reweights the right and the wrong answers, plus one extra that a coin toss "
                "makes right or wrong. It shows how the score would vary with other examples, not with "
                "retraining."
            ),
        ],
        settings=[
            (msg("Folds"), k),
            (msg("Resamples"), resamples),
            (msg("Confidence"), Number(confidence / 100, ".0%")),
        ],
        result=result,
        snippet=snippet(result=call("models.lesson_kfold", k=k, n_bootstrap=resamples, ci=confidence / 100)),
    )


def plain_bootstrap(small: int = 50, confidence: int = 95) -> Report:
    level = confidence / 100
    held = models.bootstrap_coverage(small, [HIGH_ACCURACY], level)
    curve = models.bootstrap_coverage(small, np.linspace(0.7, 0.995, 119), level)
    answer = msg(
        "For a {accuracy:.0%} accurate model and {n} examples, the percentile bootstrap’s “{level:.0%}” "
        "interval contains the truth {plain:.0%} of the time.",
        n=small,
        accuracy=HIGH_ACCURACY,
        level=level,
        plain=held["percentile"].iloc[0],
    )
    detail = msg(
        "When every prediction is right, it shrinks to a point. This app’s interval contains the true "
        "accuracy {ours:.0%} of the time.",
        ours=held["ours"].iloc[0],
    )
    return Report(
        title=msg("Where the bootstrap fails"),
        verdict=Verdict(answer, "caution", detail),
        blocks=[
            Chart(
                msg(
                    "Coverage: how often the interval contains the true accuracy, with {n} examples", n=small
                ),
                partial(figures.coverage, curve, level),
                msg("The dotted line is the confidence level, which the coverage should reach."),
            )
        ],
        method=[msg("The coverage is exact: a sum over every possible number of right answers.")],
        settings=[(msg("Examples"), small), (msg("Confidence"), Number(level, ".0%"))],
        result=held,
        snippet=snippet(result=call("models.bootstrap_coverage", small, [HIGH_ACCURACY], level)),
    )


def fold_scores(report: Report) -> Chart:
    assert isinstance(report.result, CrossValidated)
    rows = {msg("Fold {n}", n=n): [100 * score] for n, score in enumerate(report.result.folds, 1)}
    title = msg("Its accuracy on each fold ({n} examples in all)", n=report.result.n)
    return Chart(title, partial(charts.dot_rows, rows, _ACCURACY))


def mistakes_in_a_test_set(report: Report) -> Chart:
    from scipy import stats

    examples = int(str(report.settings[0][1]))
    chances = pd.Series(stats.binom.pmf(range(examples + 1), examples, 1 - HIGH_ACCURACY))
    draw = partial(charts.bars, chances[chances > 0.01].to_dict(), msg("Wrong predictions"), msg("Test sets"))
    return Chart(msg("How many predictions such a model gets wrong"), draw)
