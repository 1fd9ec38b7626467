"""Labels, scores and numeric predictions, against R, scikit-learn and SciPy."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn import metrics
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score

from stats_core import InputError, bootstrap_ci, kfold_cv, models


def from_table(both, only_a, only_b, neither):
    counts = [both, only_a, only_b, neither]
    predicted = {"a": np.repeat([1, 1, 0, 0], counts), "b": np.repeat([1, 0, 1, 0], counts)}
    return models.compare_predictions(np.ones(sum(counts), int), predicted)


def ends(estimate):
    return estimate.low, estimate.high


@pytest.mark.parametrize(
    ("table", "p"),
    [
        ((794, 150, 86, 570), 3.71593613957143e-05),  # R binom.test on Agresti's approval table
        ((9959, 11, 1, 29), 2 * 13 / 4096),
        ((90, 5, 5, 0), 1),
        ((90, 0, 0, 10), 1),
    ],
)
def test_mcnemar_is_exact(table, p):
    assert from_table(*table).pair("a", "b").p_value == approx(p)


def test_the_interval_is_tangos_and_the_verdict_follows_the_exact_test():
    board = from_table(59, 6, 16, 80)  # Cavo 2012, from R's contingencytables
    assert ends(board.pair("a", "b").difference) == approx((-0.124, -0.0054), abs=5e-5)
    decision = board.decide("a", "b")
    assert decision.comparison.p_value == approx(stats.binomtest(6, 22).pvalue)
    assert (decision.outcome, decision.gap.high) == ("unclear", 0)


@given(st.lists(st.integers(0, 60), min_size=4, max_size=4).filter(any))
def test_swapping_models_mirrors_the_interval(table):
    one, other = (from_table(table[0], *odd, table[3]).pair("a", "b") for odd in (table[1:3], table[2:0:-1]))
    gap = one.difference
    assert -1 <= gap.low <= gap.value <= gap.high <= 1
    assert gap.low < gap.high
    assert ends(other.difference) == approx((-gap.high, -gap.low))
    assert one.p_value == other.p_value
    assert (0 not in one.supported(0.95)) == (one.p_value < 0.05)


@pytest.mark.parametrize("classes", [2, 5])
def test_count_metrics_match_scikit_learn(classes):
    rng = np.random.default_rng(1)
    y = rng.integers(classes, size=300)
    predicted = {name: np.where(rng.random(300) < 0.7, y, rng.integers(classes, size=300)) for name in "ab"}
    board = models.compare_predictions(y, predicted)
    average = {"average": "binary" if classes == 2 else "macro"}
    oracles = {
        "f1": lambda *pair: metrics.f1_score(*pair, **average),
        "precision": lambda *pair: metrics.precision_score(*pair, **average),
        "recall": lambda *pair: metrics.recall_score(*pair, **average),
        "balanced_accuracy": metrics.balanced_accuracy_score,
        "mcc": metrics.matthews_corrcoef,
    }
    for name, oracle in oracles.items():
        assert board.others[name].scores["a"].value == approx(oracle(y, predicted["a"]))
    assert (board.confusion("a").to_numpy() == metrics.confusion_matrix(y, predicted["a"])).all()
    assert list(board.disagreements("a", "b").index) == list(np.flatnonzero(predicted["a"] != predicted["b"]))
    rows = rng.integers(300, size=(200, 300))
    gain = (predicted["a"] == y).astype(int) - (predicted["b"] == y)
    gaps = [np.mean(np.bincount(y[r], gain[r]) / np.bincount(y[r])) for r in rows]  # the plain bootstrap
    assert board.others["balanced_accuracy"].pair("a", "b").standard_error == approx(np.std(gaps), rel=0.15)
    order = rng.permutation(300)
    shuffled = models.compare_predictions(y[order], {name: predicted[name][order] for name in "ba"})
    assert shuffled.others["f1"].pair("a", "b") == board.others["f1"].pair("a", "b")


def test_labels_match_across_types_and_blanks_are_wrong():
    board = models.compare_predictions(
        [True, False, True, True], {"a": [1.0, 0.0, np.nan, 7], "b": list("1011")}
    )
    assert [board.scores[name].value for name in "ab"] == [0.5, 1]
    assert list(board.confusion("a").columns) == ["0", "1", ""]


def test_a_perfect_score_keeps_an_interval():
    y = np.arange(50) % 2
    low, high = bootstrap_ci(y, y, 100_000)
    assert (low, high) == approx((0.05 ** (1 / 50), 1), abs=0.002)  # the mid-p bound, in closed form
    assert bootstrap_ci(y, y) == bootstrap_ci(y, y)
    assert bootstrap_ci(y, 1 - y)[0] == 0
    for board in models.compare_predictions(y, {"a": y}).others.values():
        assert board.scores["a"].low < 0.96
        assert board.scores["a"].high == approx(1)


def test_the_bootstrap_agrees_with_scipy_away_from_the_edges():
    right = np.random.default_rng(2).random(2000) < 0.8
    oracle = stats.bootstrap((right,), np.mean, n_resamples=2000, method="percentile", rng=0)
    assert bootstrap_ci(np.ones(2000), right) == approx(tuple(oracle.confidence_interval), abs=0.003)


def test_the_plain_bootstrap_fails_where_the_lesson_uses_it():
    held = models.bootstrap_coverage(50, [0.98, 0.95])
    assert list(held["percentile"]) == approx([0.64, 0.9112685769], abs=0.005)
    assert held["ours"].min() > 0.95


def test_kfold_matches_scikit_learn_and_leaves_the_model_unfitted():
    X, y = load_iris(return_X_y=True, as_frame=True)
    model = LogisticRegression(max_iter=500)
    oracle = cross_val_score(model, X, y, cv=StratifiedKFold(5, shuffle=True, random_state=42))
    assert kfold_cv(model, X, y) == approx((oracle.mean(), oracle.std(ddof=1)))
    assert not hasattr(model, "coef_")


def test_delong_matches_proc(data):
    frame = pd.read_csv(data / "models/aSAH.csv")
    board = models.compare_auc(frame.outcome == "Poor", frame[["s100b", "ndka", "wfns"]].to_dict("series"))
    # pROC 1.18.0: ci.auc and roc.test
    assert ends(board.scores["s100b"]) == approx((0.630118211761623, 0.832618915609651))
    assert ends(board.scores["ndka"]) == approx((0.501244999271703, 0.722670989888189))
    assert ends(board.scores["wfns"]) == approx((0.748534887819453, 0.898822835757783))
    assert board.pair("s100b", "ndka").p_value == approx(0.164295175223054)
    assert board.pair("wfns", "ndka").p_value == approx(0.00514557970691098)
    assert ends(board.pair("s100b", "wfns").difference) == approx((-0.174214419249478, -0.0104061769564846))


@pytest.mark.parametrize("digits", [0, 8])
def test_metrics_of_probabilities_match_scikit_learn(digits):
    rng = np.random.default_rng(3)
    y = rng.random(3000) < 0.2
    chance = stats.norm.cdf((y + rng.normal(size=3000)).round(digits) / 2 - 0.4)
    board = models.compare_classifiers(y, {"a": chance})
    assert board.scores["a"].value == approx(metrics.roc_auc_score(y, chance))
    assert board.others["log_loss"].scores["a"].value == approx(metrics.log_loss(y, chance))
    assert board.others["brier"].scores["a"].value == approx(metrics.brier_score_loss(y, chance))
    curve = board.curves["a"]
    assert np.trapezoid(curve["true"], curve["false"]) == approx(board.scores["a"].value, abs=0.001)


@pytest.mark.parametrize(
    "spell",
    [
        lambda x: x,
        lambda x: x.round(),  # long runs of ties, and zeros of both signs
        lambda x: 1 + x * 1e-13,  # scores that differ in their last bits alone
        lambda x: x.round(2) * 1e-310 - 1e-310,
    ],
)
def test_long_columns_of_scores_match_delong_from_scipys_ranks(spell):
    rng = np.random.default_rng(5)
    y = rng.random(100_000) < 0.3
    a, b = spell(y + rng.normal(size=(2, 100_000)))
    board = models.compare_auc(y, {"a": a, "b": b})
    assert board.scores["a"].value == approx(metrics.roc_auc_score(y, a), abs=1e-12)
    variance = 0
    for own in (y, ~y):
        first, second = (stats.rankdata(each)[own] - stats.rankdata(each[own]) for each in (a, b))
        variance += np.var((first - second) / (~own).sum(), ddof=1) / own.sum()
    assert board.pair("a", "b").standard_error ** 2 == approx(variance, rel=1e-9, abs=0)
    assert board.curves["a"].iloc[[0, -1]].to_numpy().tolist() == [[0, 0], [1, 1]]


@pytest.mark.parametrize("classes", [10, 126, 127, 128, 300])
def test_many_classes_match_scikit_learn(classes):
    y = np.arange(3000) % classes
    guessed = np.where(np.arange(3000) % 7, y, np.random.default_rng(6).integers(classes, size=3000))
    board = models.compare_predictions(y, {"a": guessed, "b": y[::-1], "c": y}, metric="f1")
    assert board.scores["a"].value == approx(metrics.f1_score(y, guessed, average="macro"))
    assert board.pair("c", "a").difference.value == approx(1 - board.scores["a"].value)


def test_auc_is_never_flipped_and_stays_in_range():
    assert models.compare_auc([0, 0, 1, 1], {"a": [0.9, 0.8, 0.2, 0.1]}).scores["a"].value == 0
    scores = [0.1, 0.2, 0.3, 0.35, 0.4, 0.5, 0.6, 0.8, 0.7, 0.9]
    board = models.compare_auc([0] * 8 + [1] * 2, {"a": scores, "b": scores[::-1], "copy": scores})
    assert board.scores["a"].value == 0.9375
    assert 0 <= board.scores["a"].low <= 0.7643 < board.scores["a"].high <= 1  # pROC's bound, or lower
    assert -1 <= board.pair("a", "b").difference.low < board.pair("a", "b").difference.high <= 1
    assert board.pair("a", "copy").p_value == 1


@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
def test_errors_match_scipy_in_any_unit(unit):
    y, a, b = np.random.default_rng(4).normal(size=(3, 80))
    board = models.compare_errors(y * unit, {"a": a * unit, "b": b * unit})
    assert board.pair("a", "b").p_value == approx(stats.ttest_rel(abs(a - y), abs(b - y)).pvalue)
    rmse = board.by("rmse").pair("a", "b")
    assert rmse.p_value == approx(stats.ttest_rel((a - y) ** 2, (b - y) ** 2).pvalue)
    oracle = metrics.root_mean_squared_error(y, a) - metrics.root_mean_squared_error(y, b)
    assert rmse.difference.value / unit == approx(oracle)


def test_typed_accuracies_sharpen_with_the_disagreements():
    assert models.compare_accuracies(0.10, 0.12, 1000).pair("A", "B").p_value == approx(0.153, abs=0.02)
    paired = models.compare_accuracies(0.997, 0.996, 10_000, disagreements=12)
    assert paired.pair("A", "B").p_value == approx(2 * 13 / 4096)


def test_rows_needed_matches_millers_example():
    assert models.rows_needed(1 / 9, 0.03) == 969  # arXiv:2411.00640


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: bootstrap_ci([], []), "at least one example"),
        (lambda: bootstrap_ci([1, 0], [1]), "one value for each"),
        (lambda: bootstrap_ci([1], [1], ci=95), "confidence"),
        (lambda: bootstrap_ci([1], [1], 0), "resamples"),
        (lambda: kfold_cv(LogisticRegression(), [[1], [2]], [0, 1]), "folds"),
        (lambda: models.compare_auc([1, 1], {"a": [1, 2]}), "both classes"),
        (lambda: models.compare_auc([1, 2], {"a": [1, 2]}), "0 and 1"),
        (lambda: models.compare_auc([1, 0], {"a": [1, np.nan]}), "blank"),
        (lambda: models.compare_errors([1, 0], {"a": ["x", "y"]}), "numbers"),
        (lambda: models.compare_predictions([1], {}), "at least one model"),
        (lambda: models.compare_predictions([1], {str(at): [1] for at in range(61)}), "At most 60"),
        (lambda: from_table(1, 1, 1, 1).pair("a", "c"), "no model “c”"),
        (lambda: models.compare_accuracies(0.9, 0.8, 100, disagreements=5), "10 to 30"),
        (lambda: models.compare_accuracies(90, 80, 100), "between 0% and 100%"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
