"""One score per row, against R, SciPy, statsmodels and Demšar (2006)."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from stats_core import models

DESIGNS = ["paired", "folds", "datasets", "independent"]
SLEEP = pd.DataFrame(  # R's datasets::sleep
    {
        "1": [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2],
        "2": [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4],
    }
)


def numbers(comparison):
    return comparison.p_value, comparison.difference.low, comparison.difference.high


def test_paired_and_welch_match_r():
    paired, welch = (models.compare_scores(SLEEP, design=each).pair("1", "2") for each in DESIGNS[::3])
    assert numbers(paired) == approx((0.00283289019738427, -2.45988576327698, -0.700114236723018))
    assert numbers(welch) == approx((0.0793941401873582, -3.36548323071171, 0.20548323071171))


def test_the_lesson_is_paired_and_shows_its_unpaired_p():
    frame = models.lesson_example()
    comparison = models.analyze(frame, models.guess(frame)).decide().comparison
    assert (comparison.p_value, comparison.naive_p_value) == approx((0.012164526437, 0.013818102097))


def test_even_clusters_equal_a_t_test_on_their_means_and_statsmodels():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["a", "b"])
    cluster = np.arange(60) // 5
    ours = models.compare_scores(frame, design="paired", clusters=cluster).pair("a", "b")
    assert ours.p_value == approx(stats.ttest_rel(*frame.groupby(cluster).mean().T.to_numpy()).pvalue)
    fit = sm.OLS(frame.a - frame.b, np.ones(60)).fit(cov_type="cluster", cov_kwds={"groups": cluster})
    assert ours.standard_error == approx(fit.bse.iloc[0])


def test_a_table_of_repeated_folds_counts_the_repeats_once():
    frame = models.folds_example()
    gaps = frame.forest - frame.SVM
    error, published = (gaps.std() * np.sqrt(1 / scores + 1 / 9) for scores in (10, 100))
    found = models.analyze(frame, models.guess(frame)).pair("forest", "SVM")
    assert numbers(found)[1:] == approx(stats.t.interval(0.95, 99, gaps.mean(), error))
    assert found.p_value == approx(2 * stats.t.sf(gaps.mean() / error, 99))
    assert models.compare_scores(frame, design="folds", folds=10).pair("forest", "SVM") == found
    plain = models.compare_scores(frame, design="folds", folds=10, published=True).pair("forest", "SVM")
    assert (plain.standard_error, plain.p_value) == approx((published, found.published_p_value))
    once = [models.compare_scores(frame[:10], design="folds", published=each) for each in (True, False)]
    assert once[0].pair("forest", "SVM") == once[1].pair("forest", "SVM")


def test_long_columns_far_from_zero_match_scipy_and_statsmodels():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100_000, 2)) + 1e6, columns=["a", "b"])
    ours = models.compare_scores(frame, design="paired").pair("a", "b")
    assert ours.p_value == approx(stats.ttest_rel(frame.a, frame.b).pvalue)
    assert ours.naive_p_value == approx(stats.ttest_ind(frame.a, frame.b).pvalue)
    cluster = np.arange(100_000) // 2500
    fit = sm.OLS(frame.a - frame.b, np.ones(100_000)).fit(cov_type="cluster", cov_kwds={"groups": cluster})
    ours = models.compare_scores(frame, design="paired", clusters=cluster).pair("a", "b")
    assert ours.standard_error == approx(fit.bse.iloc[0])


def test_demsars_table(data):
    frame = pd.read_csv(data / "models/demsar2006_table6.csv", index_col=0)
    board = models.compare_scores(frame, design="datasets")
    # scipy.stats.wilcoxon with Holm's adjustment
    assert board.pair("C4.5", "C4.5+m").p_adjusted == approx(0.06454279871873778)
    assert board.pair("C4.5", "C4.5+m+cf").p_adjusted == approx(0.07937179653766042)
    assert board.pair("C4.5+cf", "C4.5+m+cf").p_adjusted == approx(0.1012540798750663)
    assert board.friedman.chi2_tie_corrected == approx(stats.friedmanchisquare(*frame.T.to_numpy()).statistic)
    frame.loc["voting", "C4.5+cf"] = 0.9751  # the paper ranks this row before rounding
    printed = models.friedman(frame)
    assert list(printed.mean_ranks.values()) == approx([3.143, 2.0, 2.893, 1.964], abs=5e-4)
    assert (printed.chi2, printed.f, printed.critical_difference) == approx((9.28, 3.69, 1.25), abs=5e-3)


@pytest.mark.parametrize(("n", "grades"), [(8, 4), (12, 10**6), (30, 10**6), (30, 9), (90, 10**6)])
def test_wilcoxon_matches_scipy_and_its_interval_inverts_it(n, grades):
    a, b = np.random.default_rng(n).integers(grades, size=(2, n))
    ours = models.compare_scores(pd.DataFrame({"a": a / 7, "b": b / 7}), design="datasets").pair("a", "b")
    assert ours.p_value == approx(stats.wilcoxon(a, b).pvalue)
    if grades > 100:
        inside, outside = (
            stats.wilcoxon(a - b - 7 * ours.difference.low - step).pvalue for step in (0.1, -0.1)
        )
        assert outside < 0.05 <= inside


def test_cliques_join_only_models_that_cannot_be_told_apart():
    noise = np.random.default_rng(1).normal(size=(30, 5))
    board = models.compare_scores(
        pd.DataFrame(noise + np.array([9, 9, 5, 0, 0]), columns=list("abcde")), design="datasets"
    )
    assert [set(each) for each in board.cliques()] == [set("ab"), set("de")]


@pytest.mark.parametrize("design", ["paired", "folds"])
def test_a_constant_gap_and_a_copy_have_no_t_statistic(design):
    a = np.array([0.81, 0.83, 0.79, 0.85, 0.8])
    board = models.compare_scores(pd.DataFrame({"a": a, "b": a + 0.01, "copy": a + 0.1 - 0.1}), design=design)
    assert (board.pair("b", "a").p_value, board.decide("b", "a").outcome) == (None, "constant_gap")
    copy = board.pair("a", "copy")
    assert (copy.constant, copy.difference.value, copy.level, copy.standard_error) == (True, 0, 5, None)


def test_floating_point_noise_ties_in_ranks():
    frame = pd.DataFrame({"a": [0.1 + 0.2, 0.5, 0.7], "b": [0.3, 0.4, 0.8]})
    board = models.compare_scores(frame, design="datasets")
    assert board.friedman.mean_ranks == {"a": 1.5, "b": 1.5}
    assert (board.pair("a", "b").level, board.pair("a", "b").p_value) == (1, 1)


@pytest.mark.parametrize("design", DESIGNS[::2])
def test_twenty_wins_out_of_twenty_stand_with_a_third_model_present(design):
    rng = np.random.default_rng(2)
    frame = pd.DataFrame(
        rng.uniform(0.005, 0.015, (20, 3)).cumsum(axis=1) + rng.random((20, 1)), columns=list("ABC")
    )
    assert models.compare_scores(frame, design=design).decide("B", "A").outcome == "better"


@settings(max_examples=20)
@given(
    st.integers(0, 10**6), st.sampled_from(DESIGNS), st.integers(2, 25), st.sampled_from([1e-150, 100, 1e150])
)
def test_order_units_and_direction_change_nothing(seed, design, n, unit):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.random((n, 3)) + np.array([0, 0.2, 0.5]), columns=list("abc"))
    board = models.compare_scores(frame, design=design)
    mirrored = models.compare_scores(
        (1 - frame.sample(frac=1, random_state=0)) * unit, design=design, higher_is_better=False
    )
    assert (mirrored.ranking, mirrored.tied_with_best) == (board.ranking, board.tied_with_best)
    for a, b in ("ab", "ca", "bc"):
        pair, decision = board.pair(a, b), board.decide(a, b)
        assert pair.difference.value in pair.difference
        assert pair.p_value <= pair.p_adjusted <= 1
        assert mirrored.pair(b, a).p_value == approx(pair.p_value)
        assert mirrored.pair(b, a).difference.low / unit == approx(pair.difference.low)
        assert mirrored.decide(a, b).outcome == decision.outcome
        assert (
            (decision.outcome in ("better", "worse")) == (0 not in decision.gap) == (pair.p_adjusted < 0.05)
        )


def test_each_outcome():
    rng = np.random.default_rng(3)
    a = rng.normal(0.8, 0.02, 40)
    board = models.compare_scores(pd.DataFrame({"a": a, "b": a + rng.normal(0, 0.01, 40)}), design="paired")
    assert board.decide(margin=0.01).outcome == "same"
    unclear = board.decide(margin=0.002)
    gap = max(abs(unclear.gap.value), 0.002)
    oracle = sm.stats.TTestPower().solve_power(
        gap / (board.values.a - board.values.b).std(), alpha=0.05, power=0.8
    )
    assert (unclear.outcome, unclear.needed) == ("unclear", approx(oracle, abs=3))
    once = models.compare_scores(pd.DataFrame({"a": [0.9], "b": [0.1]}), design="independent").decide()
    assert (once.outcome, once.a, once.comparison.p_value) == ("untested", "a", None)


def test_blank_rows_leave_paired_designs_but_not_independent_ones():
    frame = SLEEP.assign(**{"2": [*SLEEP["2"][:8], np.inf, np.nan]})
    paired = models.compare_scores(frame, design="paired")
    assert (paired.n, str(paired.notes[0])[:6]) == (8, "2 rows")
    oracle = stats.ttest_ind(SLEEP["1"], SLEEP["2"][:8], equal_var=False)
    assert models.compare_scores(frame, design="independent").pair("1", "2").p_value == approx(oracle.pvalue)
