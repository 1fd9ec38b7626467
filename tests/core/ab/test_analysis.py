import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from stats_core import InputError, ab, read_table

PLAN = {"baseline": 0.05, "lift": 0.005, "daily_users": 3000}


@pytest.fixture(scope="module")
def users():
    return ab.checkout_example(6000)


def read(frame, **options):
    return ab.analyze(frame, **{"arm": "variant", "control": "control", "metric": "converted"} | options)


def counts(*groups, **design):
    return ab.analyze_counts(dict(zip("ABCD", groups, strict=False)), design=ab.Design(**design))


def check(analysis, code):
    return next(each for each in analysis.checks if each.code == code)


def test_cookie_cats(data):
    frame = read_table(data / "experiments/cookie_cats.csv").frame
    found = ab.analyze(frame, **vars(ab.guess_layout(frame)))
    assert (found.verdict, found.metrics[0].name) == ("harmful", "retention_7")
    assert list(vars(found.comparisons["gate_40"].difference).values()) == pytest.approx(
        [-0.0082, -0.0133, -0.0031], abs=5e-5
    )
    assert check(found, "split").level == "caution"
    assert (found.metrics[1].extremes.users, found.metrics[1].extremes.largest) == (1, 49_854)


def test_hillstrom(data):
    frame = read_table(data / "experiments/hillstrom_email.csv").frame
    layout = ab.guess_layout(frame)
    assert (layout.arm, layout.control, layout.unit) == ("segment", "No E-Mail", None)
    found = ab.analyze(frame, arm="segment", control="No E-Mail", metric="spend")
    men = found.comparisons["Mens E-Mail"]
    assert (found.verdict, found.variant, sum(found.users.values())) == ("ship", "Mens E-Mail", 64_000)
    assert (men.difference.value, men.p_value) == pytest.approx(
        (0.769827, 1.163815e-07), rel=1e-5
    )  # R t.test
    alone = ab.compare_means(*(frame.spend[frame.segment == name] for name in ("No E-Mail", "Mens E-Mail")))
    assert (alone.difference.low, alone.difference.high) == pytest.approx((0.485139733, 1.054514579))


# R 4.2.2 chisq.test.
@pytest.mark.parametrize(
    ("seen", "weights", "chi_square", "p"),
    [
        ([44700, 45489], None, 6.90240495, 0.00860798781),
        ([821588, 815482], None, 22.7743688, 1.82179287e-06),
        ([21306, 21307, 21387], None, 0.20253125, 0.903692958),
        ([0, 500, 500], None, 500, 2.66919022e-109),
        ([9500, 500], [95, 5], 0, 1),
    ],
)
def test_the_split(seen, weights, chi_square, p):
    found = ab.split_test(seen, weights)
    assert (found.chi_square, found.p_value) == pytest.approx((chi_square, p), rel=1e-6)


def test_a_split_of_few_users_is_tested_exactly():
    assert ab.split_test([7, 3], [99, 1]).p_value == pytest.approx(2 * stats.binom.sf(2, 10, 0.01))


@pytest.mark.parametrize(
    ("groups", "design", "verdict", "reason"),
    [
        ([(1562, 31234), (1740, 31234)], PLAN, "ship", "better"),
        ([(1740, 31234), (1562, 31234)], PLAN, "harmful", "worse"),
        ([(1740, 31234), (1562, 31234)], {"higher_is_better": False}, "ship", "better"),
        ([(1562, 31234), (1570, 31234)], PLAN, "no_worthwhile_effect", "no_gain"),
        ([(50_000, 10**6), (51_000, 10**6)], PLAN, "no_worthwhile_effect", "too_small"),
        ([(51_000, 10**6), (50_000, 10**6)], PLAN, "no_worthwhile_effect", "small_loss"),
        ([(1562, 31234), (1650, 31234)], PLAN, "inconclusive", "unclear"),
        ([(1562, 31234), (1650, 31234)], {"sides": 1, "alpha": 0.1}, "ship", "better"),
        ([(1562, 31234), (1550, 31234)], PLAN | {"no_worse": True}, "ship", "no_worse"),
        ([(1562, 31234), (1480, 31234)], PLAN | {"no_worse": True}, "inconclusive", "unclear"),
        ([(500, 10_000), (580, 10_000)], {}, "ship", "better"),
        ([(500, 10_000), (580, 10_000)], PLAN, "keep_running", "early"),
        ([(500, 10_000), (700, 10_000)], PLAN, "ship", "better"),
        ([(0, 10), (0, 30)], {"split": (1, 3)}, "keep_running", "too_little"),
        ([(0, 10), (0, 30)], {}, "keep_running", "too_little"),
        ([(0, 0), (50, 500), (50, 500)], {}, "invalid", "failed_check"),
        ([(950, 9500), (50, 500)], {}, "invalid", "failed_check"),
        ([(950, 9500), (50, 500)], {"split": (95, 5)}, "inconclusive", "unclear"),
        ([(1562, 31234), (1740, 31234)], PLAN | {"variants": 2}, "invalid", "failed_check"),
    ],
)
def test_verdicts(groups, design, verdict, reason):
    found = counts(*groups, **design)
    assert (found.verdict, found.reason) == (verdict, reason)


def test_an_early_look_faces_the_boundary_and_says_how_long():
    found = counts((800, 16_000), (880, 16_000), **PLAN, looks=4)
    assert found.z == pytest.approx(ab.sequential_bounds([0.25, found.progress])[1])
    assert found.more_users == found.planned_users - 32_000
    assert found.more_days == 11


def test_the_chance_of_being_best_is_withheld_on_too_little_data():
    assert counts((0, 10), (0, 30)).chance_best == {}
    assert counts((20, 721), (37, 730)).chance_best["B"] == pytest.approx(0.987556)


def test_several_variants_match_scipys_dunnett():
    rng = np.random.default_rng(3)
    arms = [rng.normal(shift, 1, size) for shift, size in ((0, 4000), (0.05, 2000), (0.02, 2000))]
    frame = pd.DataFrame({"variant": np.repeat([0, 1, 2], [4000, 2000, 2000]), "y": np.concatenate(arms)})
    found = read(frame, control=0, metric="y", design=ab.Design(split=(2, 1, 1))).comparisons
    oracle = stats.dunnett(*arms[1:], control=arms[0], rng=0)
    assert [found[1].p_adjusted, found[2].p_adjusted] == pytest.approx(oracle.pvalue, abs=0.01)
    assert found[1].difference.low == pytest.approx(oracle.confidence_interval().low[0], abs=0.001)


def test_a_harmed_guardrail_stops_a_winner():
    frame = ab.checkout_example()
    frame["visits"] -= frame["variant"] != "control"
    assert read(frame, others=("visits",), must_not_rise=["visits"]).verdict == "ship"
    assert read(frame, others=("visits",), must_not_fall=["visits"]).reason == "guardrail"


def test_a_bad_day_is_named_although_the_total_is_even():
    rows = [("2026-01-01", 1545, 470), ("2026-01-02", 10_000, 10_500), ("2026-01-03", 10_000, 10_575)]
    frame = pd.DataFrame(
        [
            (day, arm, n, n // 10)
            for day, *pair in rows
            for arm, n in zip(("control", "b"), pair, strict=True)
        ],
        columns=["day", "variant", "users", "converted"],
    )
    found = ab.analyze(frame, **vars(ab.guess_layout(frame)))
    assert (found.verdict, check(found, "split").level) == ("invalid", "passed")
    assert "2026-01-01, the groups have 1,545 and 470" in str(found.checks[0].finding)


def test_a_segment_that_lost_users_is_named(users):
    lost = (users.device == "tablet") & (users.variant == "control") & (users.index % 2 == 0)
    assert "“tablet”" in str(check(read(users[~lost], segments=("device",)), "split_by_segment").finding)


def test_copies_of_rows_count_once_but_only_with_an_id(users):
    tripled = pd.concat([users] * 3)
    found = read(tripled, unit="user_id", metric="revenue")
    assert vars(found.comparisons["new checkout"].difference) == pytest.approx(
        vars(read(users, metric="revenue").comparisons["new checkout"].difference)
    )
    assert "12,000 rows" in str(check(found, "copies").finding)
    assert sum(read(tripled).users.values()) == 18_000


def test_events_are_added_up_for_each_user():
    frame = pd.DataFrame({"id": [1, 1, 1, 2, 2, 3, 4], "variant": ["control"] * 5 + ["b"] * 2})
    frame = frame.assign(converted=[1, 1, 0, 0, 0, 1, 0], revenue=[5, 5, 0, 1, 2, 4, 0])
    rate, amount = (m.comparisons["b"].control for m in read(frame, unit="id", others=("revenue",)).metrics)
    assert (rate.events, rate.users, amount.mean) == (1, 2, 6.5)


@pytest.mark.parametrize(("crossing", "level"), [(1, "caution"), (600, "invalid")])
def test_users_in_two_groups_are_left_out_and_counted(users, crossing, level):
    moved = users.head(crossing).replace({"variant": {"control": "new checkout", "new checkout": "control"}})
    found = read(pd.concat([users, moved]), unit="user_id")
    assert (sum(found.users.values()), check(found, "crossed").level) == (6000 - crossing, level)


def test_blanks_leave_the_count_unless_they_mean_zero(users):
    frame = users.assign(revenue=users.revenue.where(users.revenue > 0))
    found = read(frame, metric="revenue")
    assert (
        found.comparisons["new checkout"].control.users == users[users.variant == "control"].converted.sum()
    )
    assert "left out" in str(check(found, "blanks").finding)
    assert read(frame, metric="revenue", blanks_as_zero=True) == read(users, metric="revenue")


def test_the_cap_comes_from_the_non_zero_values_of_all_groups():
    revenue = np.r_[np.arange(1.0, 200), 90_000, np.zeros(19_800)]
    frame = pd.DataFrame({"variant": np.tile(["control", "b"], 10_000), "revenue": revenue})
    metric = read(frame, metric="revenue").metrics[0]
    assert metric.extremes.cap == 198
    assert metric.capped["b"].treatment.mean == pytest.approx(revenue[1::2].clip(max=198).mean())


def test_a_ratio_has_the_variance_of_the_jackknife(users):
    found = read(users, metric="revenue", per="visits").comparisons["new checkout"].control
    top, bottom = (users[name][users.variant == "control"].to_numpy() for name in ("revenue", "visits"))
    without_each = (top.sum() - top) / (bottom.sum() - bottom)
    assert found.mean == pytest.approx(top.sum() / bottom.sum())
    assert found.variance / found.users == pytest.approx((top.size - 1) * without_each.var(), rel=0.01)


def test_cuped_matches_statsmodels_regression(users):
    found = read(users, metric="visits", before="visits_before")
    fit = smf.ols("visits ~ variant + visits_before", users).fit(cov_type="HC1")
    difference = found.comparisons["new checkout"].difference
    assert difference.value == pytest.approx(fit.params.iloc[1])
    assert [difference.low, difference.high] == pytest.approx(fit.conf_int().iloc[1].tolist(), abs=2e-4)
    assert found.metrics[0].variance_removed == pytest.approx(fit.rsquared, abs=0.002)


def test_a_pre_period_column_that_the_test_moved_is_refused(users):
    frame = users.assign(visits_before=users.visits_before + (users.variant != "control"))
    assert read(frame, metric="visits", before="visits_before").checks[0].code == "imbalance"


def test_summary_rows_give_what_the_users_give():
    users, rows = (
        ab.analyze(f, **vars(ab.guess_layout(f))) for f in (ab.checkout_example(), ab.summary_example())
    )
    assert rows.comparisons == users.comparisons
    assert [part.comparisons for part in rows.trend] == [part.comparisons for part in users.trend]
    assert users.trend[-1].comparisons == users.comparisons
    assert rows.metrics[1].comparisons["new checkout"].p_value == pytest.approx(
        users.metrics[1].comparisons["new checkout"].p_value
    )


def test_the_order_of_rows_does_not_matter(users):
    layout = vars(ab.guess_layout(users))
    straight, shuffled = (
        ab.analyze(frame, **layout) for frame in (users, users.sample(frac=1, random_state=0))
    )
    assert (straight.comparisons, straight.checks, straight.segments) == (
        shuffled.comparisons,
        shuffled.checks,
        shuffled.segments,
    )


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"total": [120, 5]}, "sum of squares"),
        ({"total": [50, 50], "sum_sq": [1, 60]}, "too small"),
        ({"total": [1, 1], "users": [2.5, 3]}, "whole"),
    ],
)
def test_impossible_summary_rows_are_named(columns, cause):
    with pytest.raises(InputError, match=cause):
        read(
            pd.DataFrame({"variant": ["control", "b"], "users": 100} | columns), metric="total", users="users"
        )


def test_only_experiments_suit(users, data):
    assert ab.suits(users.sort_values("variant"))
    assert not ab.suits(pd.DataFrame())
    for name in ("tables/penguins.csv", "tables/ames.csv", "tables/titanic.csv", "latency/jmeter_report.csv"):
        assert not ab.suits(read_table(data / name).frame), name
