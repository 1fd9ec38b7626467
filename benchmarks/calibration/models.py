"""False alarms between equal models, and the coverage of each score's interval."""

import math
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import special

from benchmarks.calibration import _model_boards as boards
from benchmarks.calibration.study import Study, Trial
from stats_core import bootstrap_ci, models
from stats_core.inference import wilson

FOLD_GAP = 0.8


def claims(board):
    return 0 not in board.pair("a", "b").supported(0.95)


def alarm(make, rng, effect):
    board = make(rng, 0)
    pair = board.pair("a", "b")
    usual = pair.naive_p_value is not None and pair.naive_p_value < 0.05
    return Trial(claims(board), usual, relative_width(pair.difference, pair.naive), claims(make(rng, effect)))


def published_pair(board):
    published = models.compare_scores(board.values, design="folds", folds=board.folds, published=True)
    return published.pair("a", "b")


def repeated_alarm(make, rng):
    """The default test of repeated folds, beside Nadeau and Bengio's as published."""
    board = make(rng, 0)
    published = published_pair(board)
    width = relative_width(board.pair("a", "b").difference, published.difference)
    return Trial(claims(board), published.p_value < 0.05, width, claims(make(rng, FOLD_GAP)))


def published_power(make, rng):
    board = make(rng, FOLD_GAP)
    return Trial(published_pair(board).p_value < 0.05, claims(board))


def relative_width(ours, usual):
    return (ours.high - ours.low) / (usual.high - usual.low) if usual and usual.high > usual.low else math.nan


def typed(rng):
    def claim(gap):
        a, b = rng.binomial(200, [0.9, 0.9 - gap]) / 200
        return 0 not in models.compare_accuracies(a, b, 200).pair("A", "B").supported(0.95)

    return Trial(claim(0), found=claim(0.1))


def trained(rng):
    """Is the least stable learner of "Train and compare" told from the baseline, on features of noise?"""

    def pair(distance):
        y = np.arange(100) % 2
        frame = pd.DataFrame(rng.normal(size=(100, 3)) + distance * y[:, None], columns=list("uvw"))
        found = models.train_and_compare(frame.assign(y=y), "y", learners=["neighbours"], rng=rng)
        return found.leaderboard.pair("neighbours", "baseline")

    null = pair(0)
    width = relative_width(null.difference, null.naive)
    return Trial(null.p_value < 0.05, null.naive_p_value < 0.05, width, pair(0.8).p_value < 0.05)


def crowd(rng):
    """Is any of 12 equal models marked as worse than the best?"""
    values = rng.normal(size=(40, 1)) + rng.normal(size=(40, 12))
    board = models.compare_scores(pd.DataFrame(values), design="paired")
    values[:, 0] -= 1
    planted = models.compare_scores(pd.DataFrame(values), design="paired")
    usual = min(each.p_value for each in board.against_best.values()) < 0.05
    return Trial(
        len(board.tied_with_best) < 11, usual, found="0" not in (*planted.tied_with_best, planted.ranking[0])
    )


def accuracy_interval(n, accuracy, bootstrap, rng):
    right = rng.random(n) < accuracy
    ours = wilson(right.sum(), n)
    low, high = bootstrap_ci(np.ones(n, bool), right, rng=rng) if bootstrap else (ours.low, ours.high)
    plain = np.quantile(rng.binomial(n, right.mean(), 1000) / n, [0.025, 0.975])
    return Trial(
        low <= accuracy <= high, plain[0] <= accuracy <= plain[1], (high - low) / (np.ptp(plain) or math.nan)
    )


def count_interval(metric, n, share, recall, specificity, rng):
    cells = np.array(
        [share * recall, share * (1 - recall), (1 - share) * (1 - specificity), (1 - share) * specificity]
    )

    def value(tp, fn, fp, tn):
        spread = np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
        top, bottom = {
            "f1": (2 * tp, 2 * tp + fp + fn),
            "precision": (tp, tp + fp),
            "mcc": (tp * tn - fp * fn, spread),
        }[metric]
        return top / np.maximum(bottom, 1e-12)

    while not (counts := rng.multinomial(n, cells))[:2].any():
        pass
    y, predicted = np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts)
    ours = models.compare_predictions(y, {"a": predicted}, metric=metric, rng=rng).scores["a"]
    low, high = np.quantile(value(*rng.multinomial(n, counts / n, 1000).T), [0.025, 0.975])
    truth = value(*cells)
    return Trial(truth in ours, low <= truth <= high, (ours.high - ours.low) / (high - low or math.nan))


def mean_interval(metric, classes, n, rng):
    return Trial(0.8 + 0.2 / classes in boards.many_classes(classes, n, rng, 0, metric).scores["a"])


def auc_interval(n, share, area, rng):
    y, score = boards.separated(n, share, [math.sqrt(2) * special.ndtri(area)] * 2, rng)
    ours = models.compare_auc(y, {"a": score["a"]}).scores["a"]
    above = score["a"][y, None] > score["a"][~y]
    reach = 1.96 * math.sqrt(sum(above.mean(axis).var(ddof=1) / above.shape[1 - axis] for axis in (0, 1)))
    return Trial(
        area in ours, abs(ours.value - area) <= reach, (ours.high - ours.low) / (2 * reach or math.nan)
    )


def error_interval(n, metric, rng):
    misses = rng.laplace(size=n)
    ours = models.compare_errors(np.zeros(n), {"a": misses}, metric=metric).scores["a"]
    power = 2 if metric == "rmse" else 1
    losses = np.abs(misses) ** power
    reach = 1.96 * losses.std(ddof=1) / math.sqrt(n)
    low, high = (max(losses.mean() + side * reach, 0) ** (1 / power) for side in (-1, 1))
    truth = math.sqrt(power)
    return Trial(truth in ours, low <= truth <= high, (ours.high - ours.low) / (high - low))


@cache
def true_gap(make, effect):
    return np.mean(
        [make(np.random.default_rng(seed), effect).pair("a", "b").difference.value for seed in range(400)]
    )


def gap_interval(make, effect, rng):
    pair, truth = make(rng, effect).pair("a", "b"), true_gap(make, effect)
    return Trial(
        truth in pair.difference, truth in (pair.naive or ()), relative_width(pair.difference, pair.naive)
    )


def alarms(name, usual, make, cases):
    """`cases` maps the data's description to `make`'s arguments, a gap, its wording and the runs."""
    return [
        false_alarms(name, data, partial(alarm, partial(make, *shape), effect=gap), usual, *rest)
        for data, (shape, gap, *rest) in cases.items()
    ]


def false_alarms(name, data, trial, usual, effect, runs=1000, quick_runs=0):
    return Study(name, data, "false alarms", 0.05, 0.06, trial, usual, effect, runs, quick_runs)


def covers(name, usual, trial, cases):
    """`cases` maps the data's description to `trial`'s arguments and the runs."""
    return [
        Study(name, data, "coverage", 0.95, 0.90, partial(trial, *shape), usual, "", *runs or [1000])
        for data, (shape, *runs) in cases.items()
    ]


def covers_gap(metric, data, make, shape, gap, runs=1000):
    return covers(
        f"Difference in {metric}", UNPAIRED, gap_interval, {data: ((partial(make, *shape), gap), runs)}
    )


UNPAIRED, PERCENTILE, CORRECTED = "unpaired test", "percentile bootstrap", "Corrected t-test"
UNEVEN = np.maximum(np.geomspace(1, 60, 20).round(), 1).astype(int)
REPEATED = {
    "5-fold twice, nearest neighbour": (partial(boards.cross_validated, 5, 2, True), "21 points"),
    "10 × 10-fold, nearest centre": (partial(boards.cross_validated, 10, 10, False), "18 points"),
    "10 × 10-fold, nearest neighbour": (partial(boards.cross_validated, 10, 10, True), "21 points"),
}

# fmt: off
STUDIES = [
    *alarms("McNemar", UNPAIRED, boards.right_or_wrong, {
        "500 examples, 85% right": ((500, 0.85), 0.05, "5 points", 1000, 300),
        "50 examples, 98% right": ((50, 0.98), 0.2, "20 points", 300),
    }),
    false_alarms("Two typed accuracies", "200 examples, 90% right", typed, "", "10 points"),
    *alarms("F1, paired bootstrap", UNPAIRED, boards.f1, {
        "500 examples, 30% positive": ((500, 0.3), 0.5, "0.08 of F1", 600),
        "100 examples, 10 positive": ((100, 0.1), 1.5, "0.31 of F1", 600),
    }),
    *alarms("F1, paired bootstrap", UNPAIRED, boards.many_classes, {
        "500 examples, 100 classes": ((100, 500), 0.08, "0.08 of F1"),
    }),
    *alarms("DeLong", UNPAIRED, boards.auc, {
        "500 examples": ((500, 0.4, False), 0.25, "0.05 of AUC", 2000, 300),
        "200 examples, 8 positive": ((200, 0.04, False), 1, "0.13 of AUC"),
        "80 examples, tied grades": ((80, 0.4, True), 0.8, "0.12 of AUC", 3000),
    }),
    *alarms("Paired MAE", UNPAIRED, boards.errors, {
        "200 heavy-tailed errors": ((200, "mae"), 0.3, "30% more error", 1500),
    }),
    *alarms("Paired MAE", "days as independent", boards.forecasts, {
        "200 daily forecasts, errors correlated 0.8": ((200,), 0.6, "60% more error", 1500),
    }),
    *alarms("Paired RMSE", UNPAIRED, boards.errors, {
        "40 heavy-tailed errors": ((40, "rmse"), 1, "twice the error"),
    }),
    *alarms("Paired t-test", UNPAIRED, boards.questions, {
        "30 skewed scores": ((30, 0), 1, "twice the score", 700, 200),
        "200 scores, 80% zeros": ((200, 0.8), 1.5, "2.5 times the score"),
    }),
    *alarms("Paired t-test by cluster", "clusters ignored", boards.passages, {
        "30 clusters of 10": (([10] * 30,), 0.5, "half a deviation", 1500, 200),
        "20 clusters of 1 to 60": ((UNEVEN,), 1, "one deviation"),
    }),
    *alarms("Paired t-test by cluster", "clusters ignored", boards.patients, {
        "accuracy, 40 patients with 10 scans": (("labels",), 1, "14 points"),
        "AUC, 40 patients with 10 scans": (("scores",), 1, "0.14 of AUC"),
    }),
    *alarms(CORRECTED, "plain paired t", boards.cross_validated, {
        "5-fold, nearest centre": ((5, 1, False), FOLD_GAP, "18 points", 500),
        "10-fold, nearest neighbour": ((10, 1, True), FOLD_GAP, "21 points"),
    }),
    *(
        false_alarms(CORRECTED, data, partial(repeated_alarm, make), "as published", effect, 1000, 200)
        for data, (make, effect) in REPEATED.items()
    ),
    *(
        Study(f"{CORRECTED} as published (an option)", f"{data}, a gap of {effect}", "power", 0.8, 0.8,
              partial(published_power, make), "the default", runs=1000)
        for data, (make, effect) in REPEATED.items() if data.startswith("10 × 10")
    ),
    false_alarms(
        "Train and compare", "100 rows, 5-fold twice, five neighbours", trained, "plain paired t",
        "classes 0.8 deviations apart", 400,
    ),
    *alarms("Wilcoxon across data sets", "paired t", boards.datasets, {
        "10 data sets": ((10, 6), 0.03, "3 points"),
        "30 data sets, rounded to points": ((30, 2), 0.015, "1.5 points", 400),
    }),
    *alarms("Welch", "Student's t", boards.runs, {
        "5 runs each": (((5, 5), (1, 1)), 2, "two deviations", 1500, 200),
        "3 noisy runs against 10": (((3, 10), (2, 1)), 6, "three deviations", 1500),
    }),
    false_alarms(
        "Leaderboard", "12 equal models, 40 rows", crowd, "no allowance", "one model a deviation behind", 400
    ),
    *covers("Accuracy, Wilson", PERCENTILE, accuracy_interval, {
        "50 examples, 98% right": ((50, 0.98, False), 4000, 1000),
    }),
    *covers("bootstrap_ci", PERCENTILE, accuracy_interval, {
        f"{n} examples, {accuracy:.0%} right": ((n, accuracy, True), 2000, 500)
        for n, accuracy in ((50, 0.98), (20, 0.95), (1000, 0.8))
    }),
    *covers("F1 interval", PERCENTILE, count_interval, {
        "50 examples, 98% right": (("f1", 50, 0.5, 0.98, 0.98), 1000, 200),
    }),
    *covers("F1 interval", "", mean_interval, {"1000 examples, 100 classes": (("f1", 100, 1000), 600, 100)}),
    *covers("Precision interval", "", mean_interval, {
        "300 examples, 100 classes": (("precision", 100, 300), 600, 100),
    }),
    *covers("Precision interval", PERCENTILE, count_interval, {
        "200 examples, 5% positive": (("precision", 200, 0.05, 0.8, 0.995),),
    }),
    *covers("MCC interval", PERCENTILE, count_interval, {
        "300 examples, 20% positive": (("mcc", 300, 0.2, 0.7, 0.9),),
    }),
    *covers("AUC interval", "DeLong alone", auc_interval, {
        "500 examples, AUC 0.8": ((500, 0.4, 0.8),),
        "110 examples, AUC 0.82": ((110, 0.37, 0.82),),
        "100 examples, 10 positive, AUC 0.95": ((100, 0.1, 0.95), 1000, 300),
    }),
    *covers("MAE interval", "normal interval", error_interval, {"30 long-tailed errors": ((30, "mae"),)}),
    *covers("RMSE interval", "normal interval", error_interval, {"50 long-tailed errors": ((50, "rmse"),)}),
    *covers_gap("accuracy", "100 examples, 98% and 93%", boards.right_or_wrong, (100, 0.98), 0.05),
    *covers_gap("F1", "100 examples, 10 positive", boards.f1, (100, 0.1), 1, 400),
    *covers_gap("AUC", "200 examples, 8 positive", boards.auc, (200, 0.04, False), 0.7),
    *covers_gap("RMSE", "100 heavy-tailed errors", boards.errors, (100, "rmse"), 0.3),
]
# fmt: on
