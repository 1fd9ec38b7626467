"""Is one model really better than another? What one row of the data is decides the test."""

from stats_core.models.accuracy import bootstrap_ci, compare_accuracies, mcnemar
from stats_core.models.analysis import analyze
from stats_core.models.auc import compare_auc, compare_classifiers
from stats_core.models.crossval import CrossValidated, bootstrap_coverage, kfold_cv, lesson_kfold
from stats_core.models.errors import compare_errors
from stats_core.models.examples import (
    datasets_example,
    diabetes_example,
    folds_example,
    labels_example,
    lesson_example,
    prices_example,
    probabilities_example,
    questions_example,
    runs_example,
    wine_example,
)
from stats_core.models.exports import tidy
from stats_core.models.features import guess_group, guess_target
from stats_core.models.labels import ROWS_SHOWN, compare_predictions
from stats_core.models.layout import METRICS, Layout, guess, suits
from stats_core.models.names import is_rate, suggests_model
from stats_core.models.ranks import friedman
from stats_core.models.results import (
    MOST_DOTS,
    Comparison,
    Decision,
    Design,
    Friedman,
    Leaderboard,
    Method,
    Outcome,
    WithinDatasets,
    rows_needed,
)
from stats_core.models.scores import compare_scores
from stats_core.models.training import (
    BASELINE,
    CLASSROOM_LIMITS,
    DEFAULT_LEARNERS,
    LEARNERS,
    LIMITS,
    Limits,
    Trained,
    train_and_compare,
)

__all__ = [
    "BASELINE",
    "CLASSROOM_LIMITS",
    "DEFAULT_LEARNERS",
    "LEARNERS",
    "LIMITS",
    "METRICS",
    "MOST_DOTS",
    "ROWS_SHOWN",
    "Comparison",
    "CrossValidated",
    "Decision",
    "Design",
    "Friedman",
    "Layout",
    "Leaderboard",
    "Limits",
    "Method",
    "Outcome",
    "Trained",
    "WithinDatasets",
    "analyze",
    "bootstrap_ci",
    "bootstrap_coverage",
    "compare_accuracies",
    "compare_auc",
    "compare_classifiers",
    "compare_errors",
    "compare_predictions",
    "compare_scores",
    "datasets_example",
    "diabetes_example",
    "folds_example",
    "friedman",
    "guess",
    "guess_group",
    "guess_target",
    "is_rate",
    "kfold_cv",
    "labels_example",
    "lesson_example",
    "lesson_kfold",
    "mcnemar",
    "prices_example",
    "probabilities_example",
    "questions_example",
    "rows_needed",
    "runs_example",
    "suggests_model",
    "suits",
    "tidy",
    "train_and_compare",
    "wine_example",
]
