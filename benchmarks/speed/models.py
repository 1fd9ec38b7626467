"""Comparing models, beside SciPy and scikit-learn."""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import metrics

from benchmarks.speed.race import Race
from stats_core import bootstrap_ci, models


def predictions(n, classes=2, count=2):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=n)
    return y, {
        f"m{at}": np.where(rng.random(n) < 0.8, y, rng.integers(classes, size=n)) for at in range(count)
    }


def bootstrap(n):
    y, predicted = predictions(n)

    def peer():
        # The quickest way to call it: one array of right and wrong, and no jackknife.
        right = y == predicted["m0"]
        return stats.bootstrap((right,), np.mean, n_resamples=1000, method="percentile", batch=50, rng=0)

    return lambda: bootstrap_ci(y, predicted["m0"], 1000), peer


def auc(n, digits=None):
    rng = np.random.default_rng(0)
    y = (rng.random(n) < 0.3).astype(int)
    scores = {name: y * skill + rng.normal(size=n) for name, skill in (("a", 1), ("b", 1.1))}
    scores = scores if digits is None else {name: each.round(digits) for name, each in scores.items()}
    return (
        lambda: models.compare_auc(y, scores).pair("a", "b"),
        lambda: [metrics.roc_auc_score(y, each) for each in scores.values()],
    )


def labels(n, classes=10, count=2):
    y, predicted = predictions(n, classes, count)
    return (
        lambda: models.compare_predictions(y, predicted, metric="f1"),
        lambda: [metrics.precision_recall_fscore_support(y, each) for each in predicted.values()],
    )


def errors(n):
    y, a, b = np.random.default_rng(0).normal(size=(3, n))
    return lambda: models.compare_errors(y, {"a": a, "b": b}), None


def from_table(frame):
    return models.analyze(frame, models.guess(frame)).decide()


def evaluation_log(n):
    questions = n // 50
    frame = pd.DataFrame(
        {
            "model": pd.Series([f"model {at}" for at in range(50)]).repeat(questions).array,
            "question_id": np.tile(np.arange(questions), 50),
            "correct": (np.random.default_rng(0).random(questions * 50) < 0.7).astype(int),
        }
    )
    return lambda: from_table(frame), None


def datasets(count):
    frame = pd.DataFrame(np.random.default_rng(0).random((128, count)))

    def peer():
        columns = frame.to_numpy().T
        return [stats.wilcoxon(a, b) for at, a in enumerate(columns) for b in columns[:at]]

    return lambda: models.compare_scores(frame, design="datasets"), peer


def training(n):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(n, 12))).add_prefix("x")
    frame = frame.assign(city=rng.choice(list("abcdef"), n), y=frame.x0 * frame.x1 + rng.normal(size=n) > 0)
    return lambda: models.train_and_compare(frame, "y"), None


TWO_CALLS = "roc_auc_score twice, no test"
SCORES_ALONE = "scikit-learn's scores, no intervals"
RACES = [
    Race("bootstrap_ci", bootstrap, 100_000, "scipy.stats.bootstrap", 500, (1000, 10_000_000)),
    Race("compare_auc, two models", auc, 1_000_000, TWO_CALLS, 3, (1000, 100_000, 10_000_000)),
    Race("compare_auc, tied scores", lambda n: auc(n, 1), 1_000_000, TWO_CALLS),
    Race("Six label metrics, 10 classes", labels, 1_000_000, SCORES_ALONE, other_sizes=(1000, 10_000_000)),
    Race("Six label metrics, 60 models", lambda n: labels(n, 2, 60), 100_000, SCORES_ALONE),
    Race("Six label metrics, 1,000 classes", lambda n: labels(n, 1000), 50_000, SCORES_ALONE),
    Race("MAE and RMSE", errors, 1_000_000, other_sizes=(1000, 10_000_000)),
    Race("Guess and compare a log of 50 models", evaluation_log, 500_000, other_sizes=(5000, 5_000_000)),
    Race("Models ranked on 128 data sets", datasets, 60, "scipy.stats.wilcoxon, no intervals"),
    Race("Train and compare", training, 1000, other_sizes=(1_000_000,)),
]
