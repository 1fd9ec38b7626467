"""Model results in the forms that scripts and spreadsheets give them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from stats_core import InputError, bootstrap_ci, kfold_cv, models, read_table
from tests.support import answered

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(0, 2, 100)
GOOD, POOR = (np.where(RANDOM.random(100) < share, TRUTH, 1 - TRUTH) for share in (0.9, 0.6))
LOW = RANDOM.normal(0.8, 0.02, 5)
HIGH = LOW + RANDOM.normal(0.03, 0.005, 5)
LONG = {"model": ["A"] * 10 + ["B"] * 10, "fold": [*range(5)] * 4}


def board(columns, **known):
    frame = read_table(pd.DataFrame(columns).to_csv(index=False).encode(), name="results.csv").frame
    return models.analyze(frame, **answered(models.understand, frame, **known).arguments)


def test_bootstrap_reads_labels_as_the_comparison_does():
    assert bootstrap_ci(TRUTH.astype(str), GOOD) == bootstrap_ci(TRUTH, GOOD)
    assert bootstrap_ci([True, True], pd.Series([True, None], dtype="boolean")) == bootstrap_ci(
        [1, 1], [1, 0]
    )
    with pytest.raises(InputError, match="no true label"):
        bootstrap_ci([1, np.nan], [1, 1])


def test_probabilities_are_not_a_model_that_is_always_wrong():
    with pytest.raises(InputError, match="holds scores"):
        bootstrap_ci(TRUTH, GOOD * 0.8 + 0.1)
    with pytest.raises(InputError, match="holds scores"):
        models.compare_predictions(TRUTH, {"a": GOOD, "b": GOOD * 0.8 + 0.1})


def test_kfold_takes_a_series_by_position():
    model, texts = make_pipeline(CountVectorizer(), LogisticRegression()), np.where(GOOD, "fine", "awful")
    shuffled = pd.Series(texts, np.random.default_rng(1).permutation(100))
    assert kfold_cv(model, shuffled, TRUTH.astype(object), rng=np.int64(42)) == kfold_cv(model, texts, TRUTH)


@pytest.mark.parametrize("name", ["fold", "seed", "Unnamed: 0"])
def test_a_column_that_counts_the_rows_is_no_model(name):
    frame = pd.DataFrame({name: range(5), "random": LOW, "b": HIGH})
    assert models.compare_scores(frame, design="folds").ranking == ("b", "random")


@pytest.mark.parametrize("truth", ["churned", "true_sentiment", "Nhãn thật"])
def test_the_truth_is_not_ranked_as_a_model(truth):
    assert board({truth: TRUTH, "xgb": GOOD, "svm": POOR}).ranking == ("xgb", "svm")


@pytest.mark.parametrize("metric", ["smape", "rmsle", "ece", "crps", "rank", "Sai số"])
def test_lower_is_better_for_errors(metric):
    assert board({"model": [*"AAAAABBBBB"], "fold": [*range(5)] * 2, metric: [*LOW, *HIGH]}).ranking[0] == "A"


def test_different_metrics_are_not_pooled():
    columns = LONG | {"metric": (["loss"] * 5 + ["acc"] * 5) * 2, "value": [*LOW * 3, *LOW, *HIGH * 3, *HIGH]}
    assert (board(columns).n, board(columns).ranking[0]) == (5, "B")
    assert board(columns, only=("metric", "loss")).ranking[0] == "A"


def test_data_sets_with_a_metric_each_are_all_kept():
    assert board({"dataset": [*"abcde"], "metric": ["f1", *["acc"] * 4], "A": LOW, "B": HIGH}).n == 5


def test_training_scores_are_not_pooled_with_test_scores():
    found = board(LONG | {"split": (["train"] * 5 + ["test"] * 5) * 2, "acc": [*[1] * 5, *LOW, *LOW, *HIGH]})
    assert found.pair("B", "A").difference.value == pytest.approx((HIGH - LOW).mean())


def test_spreads_are_neither_models_nor_folds():
    assert len(board({"dataset": [*"abcde"], "A": LOW, "A_std": LOW / 50, "B": HIGH}).ranking) == 2
    summed = {name: [*each, each.mean(), each.std()] for name, each in {"A": LOW, "B": HIGH}.items()}
    assert board({"fold": [*range(5), "mean", "std"], **summed}).n == 5


def test_rows_called_fold_are_folds():
    assert board({"": [f"Fold {at}" for at in range(5)], "A": LOW, "B": HIGH}).design == "folds"


def test_the_illness_is_the_positive_class_even_when_it_is_common():
    labels = np.where(TRUTH | POOR, "malignant", "benign")
    scores = (TRUTH | POOR) * 0.5 + np.linspace(0, 0.4, 100)
    assert board({"label": labels, "prob_a": scores, "prob_b": np.linspace(0, 1, 100)}).ranking[0] == "prob_a"


def test_marks_are_not_held_against_the_truth():
    found = board({"label": TRUTH, "a_correct": GOOD == TRUTH, "b_correct": POOR == TRUTH})
    gap = (GOOD == TRUTH).mean() - (POOR == TRUTH).mean()
    assert found.pair("a_correct", "b_correct").difference.value == pytest.approx(gap)


def test_a_forecasts_bound_is_no_model():
    actual = np.linspace(1, 50, 100)
    columns = {
        "actual": actual,
        "pred_a": actual + GOOD,
        "pred_a_lower": actual - 3,
        "pred_b": actual + 2 * POOR,
    }
    assert set(board(columns).ranking) == {"pred_a", "pred_b"}


@pytest.mark.parametrize(
    ("usual", "other"), [(["ham", "spam"], ["Ham", "Spam"]), ([-1, 1], [0, 1]), ([0, 1], [-1, 1])]
)
def test_a_prediction_spelled_unlike_the_truth_is_compared_with_a_note(usual, other):
    found = board({"y_true": np.take(usual, TRUTH), "a": np.take(usual, POOR), "b": np.take(other, GOOD)})
    assert found.scores["b"].value == pytest.approx(np.mean(GOOD == TRUTH))
    assert "Labels in b were matched" in str(found.notes[0])


def test_a_prediction_with_foreign_labels_is_named_as_left_out():
    found = board({"y_true": TRUTH, "pred_a": GOOD, "pred_b": POOR, "pred_c": np.take(["cat", "dog"], GOOD)})
    assert "pred_c (its labels differ from the true ones)" in str(found.notes[0])


FACT = np.random.default_rng(1).integers(0, 2, 100)


@pytest.mark.parametrize(
    ("columns", "ranking"),
    [
        ({"label": TRUTH, "smoker": FACT, "xgb": GOOD, "svm": POOR}, ("xgb", "svm")),
        ({"label": TRUTH, "is_member": GOOD, "alice": TRUTH, "bob": GOOD}, ("alice", "bob")),
        ({"label": TRUTH, "smoker": FACT, "risk": GOOD + np.linspace(0, 0.5, 100)}, ("risk",)),
        ({"label": TRUTH + GOOD, "smoker": FACT, "alice": TRUTH + GOOD}, ("alice",)),
        ({"actual": TRUTH + np.linspace(0, 1, 100), "smoker": FACT, "pred": TRUTH + 0.4}, ("pred",)),
    ],
)
def test_a_binary_feature_is_left_out_with_a_note(columns, ranking):
    found = board(columns)
    assert found.ranking == ranking
    assert str(found.notes[0]).startswith(f"Not used: {list(columns)[1]} (")


@pytest.mark.parametrize("name", ["baseline", "B", "v2", "pred_old", "is_fraud_again"])
def test_a_model_that_knows_nothing_is_still_a_model(name):
    assert board({"is_fraud": TRUTH, "xgb": GOOD, name: FACT}, truth="is_fraud").ranking == ("xgb", name)


def test_features_alone_are_no_models_unless_chosen():
    columns = {"label": TRUTH, "smoker": FACT}
    with pytest.raises(InputError, match="Which columns hold"):
        models.analyze(pd.DataFrame(columns))
    frame = pd.DataFrame(columns)
    chosen = models.analyze(frame, models.guess(frame, columns=("smoker",)))
    assert (chosen.ranking, chosen.notes) == (("smoker",), ())


GRID = pd.DataFrame(
    {
        "model": ["svm", "svm", "forest", "forest"],
        "features": ["words", "letters"] * 2,
        "pr_auc": [0.21, 0.18, 0.25, 0.16],
    }
)


def test_a_mix_of_settings_with_a_name_of_its_own_is_a_model():
    found = models.analyze(GRID.assign(experiment=GRID["model"] + "_" + GRID["features"]))
    assert (found.design, found.ranking[0], found.higher_is_better) == ("single", "forest_words", True)


def test_without_such_a_name_single_runs_are_the_likeliest_reading():
    assert [(each.option, each.candidates[0]) for each in models.understand(GRID).questions] == [
        ("design", "single")
    ]
    assert models.analyze(GRID, design="single").ranking[0] == "forest, words"


def test_a_time_is_no_rival_metric():
    times = {"fit_time": HIGH, "score_time": HIGH}
    runs = [
        pd.DataFrame({"model": name, "test_score": each, **times}) for name, each in (("A", LOW), ("B", HIGH))
    ]
    runs[0]["score_time"] -= 0.5
    assert models.analyze(pd.concat(runs, ignore_index=True)).ranking == ("B", "A")


def test_mlflow_puts_an_apostrophe_before_a_negative_score():
    rows = [
        f"r{depth}{seed},run {depth}{seed},FINISHED,{depth},{seed}," for depth in (2, 6) for seed in range(3)
    ]
    scores = ["'-0.1", "'-0.2", "0.03", "0.3", "0.4", "0.35"]
    text = "\n".join(["Run ID,Name,Status,depth,seed,r2", *map(str.__add__, rows, scores)])
    found = models.analyze(read_table(text.encode(), name="runs.csv"))
    assert found.scores["depth=2"].value == pytest.approx(-0.09)


def test_each_model_may_save_the_truth_with_other_last_digits():
    truth = RANDOM.normal(10, 3, 40)
    parts = [
        pd.DataFrame({"model": name, "actual": saved, "predicted": truth + RANDOM.normal(0, noise, 40)})
        for name, saved, noise in (("cnn", truth.astype("float32").astype(float), 2), ("forest", truth, 0.5))
    ]
    assert models.analyze(pd.concat(parts, ignore_index=True)).ranking == ("forest", "cnn")


def test_a_leaderboard_in_which_a_few_models_come_twice_is_likeliest_of_single_scores():
    frame = pd.DataFrame({"model": [*"aabcd"], "pixels": [224, 384, 224, 224, 224], "accuracy": LOW})
    assert len(board(frame).ranking) == 5
