"""Is one model really better than another? What one row of the data is decides the test."""

from stats_core.models.accuracy import bootstrap_ci, compare_accuracies, mcnemar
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
from stats_core.models.inputs import Layout
from stats_core.models.labels import compare_predictions
from stats_core.models.ranks import friedman
from stats_core.models.reading.exports import tidy
from stats_core.models.results import (
    Decision,
    Design,
    Friedman,
    Leaderboard,
    Method,
    ModelComparison,
    Outcome,
    WithinDatasets,
    rows_needed,
)
from stats_core.models.roles import analyze, guess, suits, understand
from stats_core.models.scores import compare_scores
from stats_core.models.training import CLASSROOM_LIMITS, LIMITS, Limits, Trained, train_and_compare

__all__ = [
    "CLASSROOM_LIMITS",
    "LIMITS",
    "CrossValidated",
    "Decision",
    "Design",
    "Friedman",
    "Layout",
    "Leaderboard",
    "Limits",
    "Method",
    "ModelComparison",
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
    "suits",
    "tidy",
    "train_and_compare",
    "understand",
    "wine_example",
]
