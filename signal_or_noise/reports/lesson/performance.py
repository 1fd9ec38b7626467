"""The lesson's last part: one model's cross-validated accuracy, and its bootstrap interval."""

from functools import partial

import numpy as np

from signal_or_noise.datasets import call
from signal_or_noise.figures import models as figures
from signal_or_noise.figures.forest import Row
from signal_or_noise.reports.blocks import Chart, KeyFigure, Note, Report, Verdict
from signal_or_noise.reports.numbers import between, rounded
from signal_or_noise.reports.snippets import snippet
from stats_core import models
from stats_core.messages import Number, msg

HIGH_ACCURACY = 0.98


def kfold(k: int = 5, resamples: int = 1000, confidence: float = 0.95, small: int = 50) -> Report:
    """`small` is the size of the test set on which the plain bootstrap is shown to fail."""
    result = models.lesson_kfold(k, resamples, confidence)
    value, low, high = rounded(result.accuracy, percent=True)
    chances = models.bootstrap_coverage(small, [HIGH_ACCURACY, *np.linspace(0.7, 0.995, 119)], confidence)
    held, curve = chances.iloc[0], chances.iloc[1:]
    rows = [Row(msg("All folds"), result.accuracy.scaled(100))]
    axis = msg(
        "{metric}, {direction}",
        metric=msg("{title} (%)", title=msg("Accuracy")),
        direction=msg("higher is better"),
    )
    mistake = msg(
        "A common mistake: the plain percentile bootstrap. With {n} examples and {accuracy:.0%} accuracy, "
        "its “{level:.0%}” interval holds the truth {plain:.0%} of the time, and it shrinks to a point when "
        "every prediction is right. The interval on this page holds it {ours:.0%} of the time.",
        n=small,
        accuracy=HIGH_ACCURACY,
        level=confidence,
        plain=held["percentile"],
        ours=held["ours"],
    )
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
                "A single fold could have said anything from {low:.1%} to {high:.1%}. A score needs its "
                "uncertainty.",
                low=min(result.folds),
                high=max(result.folds),
            ),
        ),
        figures=[
            KeyFigure(msg("Mean of {k} folds", k=k), Number(result.mean, ".1%"), msg("higher is better")),
            KeyFigure(msg("Standard deviation of the folds"), msg("{gap:.1f} points", gap=100 * result.std)),
            KeyFigure(msg("{level:.0%} interval", level=confidence), between(result.accuracy, percent=True)),
            KeyFigure(msg("Examples"), result.n, msg("scikit-learn’s breast cancer data")),
        ],
        blocks=[
            Chart(
                msg("Accuracy on each fold, and overall"),
                partial(figures.dotted_forest, rows, {0: 100 * np.array(result.folds)}, axis, reference=None),
                msg("Each pale dot is one fold. The bar is the interval for all the examples together."),
            ),
            Note(mistake, "caution"),
            Chart(
                msg("How often the interval holds the truth, with {n} examples", n=small),
                partial(figures.coverage, curve, confidence),
                msg("The dotted line is what the interval promises."),
            ),
        ],
        method=[
            msg(
                "Logistic regression on scaled columns is tested on stratified folds, shuffled with seed 42. "
                "The standard deviation divides by k − 1."
            ),
            msg(
                "The bootstrap reweights the right and the wrong answers, with one more that is right or "
                "wrong by the toss of a coin. It measures the luck of the examples, not that of retraining."
            ),
        ],
        settings=[
            (msg("Folds"), k),
            (msg("Resamples"), resamples),
            (msg("Confidence"), Number(confidence, ".0%")),
        ],
        result=result,
        snippet=snippet(result=call("models.lesson_kfold", k=k, n_bootstrap=resamples, ci=confidence)),
        question=msg("The folds average {mean:.1%}. How far off could that be?", mean=result.mean),
    )
