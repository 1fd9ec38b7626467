import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from stats_core import InputError, read_table
from stats_core.correlation import correlate, prepare, rows_needed
from stats_core.correlation.moments import moments

SIGNED = ["pearson", "spearman", "kendall"]
FIGURES = ["r", "low", "high", "n", "p_value", "p_adjusted"]


def messy(rows, seed=0, gaps=0.1):
    """Related columns that are normal, skewed and tied, most of them with gaps."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(rows, 6)) + rng.normal(size=(rows, 1))
    z[:, 1], z[:, 2], z[:, 3] = np.exp(z[:, 1]), z[:, 2].round(), -(z[:, 3] > 0.5).astype(float)
    z[:, 1:5][rng.random((rows, 4)) < gaps] = np.nan
    return pd.DataFrame(z, columns=list("abcdef"))


def by_pair(found):
    return found.pairs.set_index(["a", "b"]).sort_index()[FIGURES]


@pytest.mark.parametrize("method", SIGNED)
@pytest.mark.parametrize(("rows", "gaps"), [(12, 0.1), (33, 0), (700, 0.4), (33_000, 0.02)])
def test_values_equal_pandas_with_ties_and_gaps(method, rows, gaps):
    frame = messy(rows, gaps=gaps)
    pd.testing.assert_frame_equal(correlate(frame, method=method).r, frame.corr(method), atol=1e-12, rtol=0)


def test_kendall_equals_pandas_when_every_column_has_few_values():
    frame = messy(900).round().clip(-3, 4)
    np.testing.assert_allclose(correlate(frame, method="kendall").r, frame.corr("kendall"), atol=1e-12)


@pytest.mark.parametrize("method", SIGNED)
def test_an_offset_of_a_billion_costs_nothing(method):
    frame = (messy(500) * 64).round() / 64  # still exact after the offset
    np.testing.assert_allclose(correlate(frame + 1e9, method=method).r, frame.corr(method), atol=1e-12)


def test_shared_rows_far_from_the_rest_of_a_column_stay_exact():
    frame = messy(400, gaps=0)[["a", "e"]]
    frame.loc[:199, "a"] += 1e9
    frame.loc[:199, "e"] = np.nan
    pd.testing.assert_frame_equal(correlate(frame).pairs, correlate(frame.dropna()).pairs, rtol=1e-10)


@pytest.mark.parametrize(("rows", "columns"), [(300, 2), (12_000, 100)])
def test_the_spread_is_the_variance_of_the_influence_function(rows, columns):
    rng = np.random.default_rng(1)
    values = np.exp((rng.normal(size=(columns, rows)) + rng.normal(size=rows)) / 3)
    x, y = stats.zscore(values[:2], axis=1)
    r = np.mean(x * y)
    by_hand = np.mean((x * y - r * (x * x + y * y) / 2) ** 2) / (1 - r * r) ** 2
    assert moments(list(values)).spread[0, 1] == pytest.approx(by_hand, rel=1e-4)


def test_on_normal_data_the_interval_is_close_to_scipys_and_the_adjustment_equal():
    frame = pd.DataFrame(np.random.default_rng(2).multivariate_normal([0] * 4, 0.05 + np.eye(4), 3000))
    pairs = correlate(frame).pairs
    for pair in pairs.itertuples():
        fisher = stats.pearsonr(frame[pair.a], frame[pair.b]).confidence_interval()
        assert (pair.low, pair.high) == pytest.approx(tuple(fisher), abs=0.002)
    np.testing.assert_allclose(pairs["p_adjusted"], stats.false_discovery_control(pairs["p_value"]))
    assert pairs["r"].abs().is_monotonic_decreasing


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(8, 120), st.sampled_from([*SIGNED, "mixed"]))
def test_row_order_and_units_change_nothing_and_intervals_match_their_tests(seed, rows, method):
    frame = messy(rows, seed).assign(group=np.random.default_rng(seed).choice(list("xyz"), rows))
    found = correlate(frame, method=method)
    changed = frame.sample(frac=1, random_state=1).assign(
        a=lambda f: f["a"] * 1e200, f=lambda f: f["f"] / 1e200
    )
    again = by_pair(correlate(changed, method=method))
    imperfect = again["r"].abs() < 1 - 1e-9
    pd.testing.assert_frame_equal(by_pair(found)[imperfect], again[imperfect], atol=1e-6)
    pairs = found.pairs
    assert ((pairs["low"] <= pairs["r"]) & (pairs["r"] <= pairs["high"])).all()
    assert (pairs["low"] >= -1).all() and (pairs["high"] <= 1).all()
    assert (((pairs["low"] > 0) | (pairs["high"] < 0)) == (pairs["p_value"] < 0.05)).all()


@pytest.mark.parametrize("skew", [lambda z: z, np.exp])
def test_thirty_columns_of_noise_give_no_pair_until_one_is_planted(skew):
    z = np.random.default_rng(3).normal(size=(100, 30))
    assert correlate(pd.DataFrame(skew(z))).real.empty
    z[:, 1] = 0.8 * z[:, 0] + 0.6 * z[:, 1]
    assert correlate(pd.DataFrame(skew(z))).real[["a", "b"]].to_numpy().tolist() == [[0, 1]]


def test_a_time_column_widens_the_interval_of_slow_series_only():
    steps = pd.DataFrame(np.random.default_rng(4).normal(size=(500, 2)), columns=["a", "b"])
    when = pd.date_range("2024", periods=500)
    walks = steps.cumsum().assign(when=when).sample(frac=1, random_state=0)
    assert correlate(walks).real.empty
    assert len(correlate(prepare(walks, time=False)).real) == 1
    assert correlate(steps.assign(when=when)).pairs["low"][0] == pytest.approx(
        correlate(steps).pairs["low"][0], abs=0.002
    )


def test_a_date_that_hardly_varies_is_not_taken_as_the_time():
    assert prepare(messy(50).assign(exported=pd.Timestamp("2025-01-01"))).time is None


def shops(swings, levels=(0, 0, 0)):
    """A week's row for each shop, one shop below the other. `swings` is shops × weeks × 2."""
    weeks = pd.date_range("2024", periods=swings.shape[1], freq="W")
    return pd.concat(
        pd.DataFrame(each + level, columns=["a", "b"]).assign(week=weeks, shop=f"shop {at}")
        for at, (each, level) in enumerate(zip(swings, levels, strict=True))
    )


@pytest.mark.parametrize("rows", [slice(None), slice(5, None)], ids=["complete", "one opens late"])
def test_shops_at_different_levels_are_not_autocorrelation(rows):
    frame = shops(np.random.default_rng(0).normal(size=(3, 100, 2)), (0, 8, 20)).iloc[rows]
    assert len(correlate(frame, method="mixed").real) == 3


def test_stacked_series_without_autocorrelation_get_scipys_interval():
    frame = shops(np.random.default_rng(0).normal(size=(3, 100, 2)), (0, 1, 2))
    low, high = stats.pearsonr(frame["a"], frame["b"]).confidence_interval()
    pair = correlate(frame).pairs.iloc[0]
    assert (pair["low"], pair["high"]) == pytest.approx((low, high), abs=0.01)


def test_stacked_random_walks_are_seldom_called_related():
    walks = np.random.default_rng(0).normal(size=(60, 10, 50, 2)).cumsum(axis=2)
    assert sum(len(correlate(shops(each, [0] * 10)).real) for each in walks) <= 9


def test_a_persons_date_is_no_time_unless_it_has_a_row_for_each_day():
    days = pd.date_range("2020", periods=200)
    assert (
        prepare(messy(200).assign(**{"Hire date": days.to_series().sample(200, random_state=0).array})).time
        is None
    )
    assert prepare(messy(200).assign(signup_date=days)).time == "signup_date"


def test_postcodes_are_categories_and_an_id_survives_a_repeated_row():
    frame = messy(100).assign(**{"Zip": [94110, 95014] * 50, "Employee No": np.arange(100) * 7 % 101})
    columns = prepare(pd.concat([frame, frame[:2]]))
    assert list(columns.categories) == ["Zip"]
    assert list(columns.unusable) == ["Employee No"]


def test_rows_needed_matches_cohens_table():
    assert rows_needed(0.3) == 85  # Cohen 1992, "A power primer", table 2


def test_categories_match_the_published_formulas():
    rng = np.random.default_rng(5)
    group = rng.integers(0, 4, 200)
    other = np.where(rng.random(200) < 0.4, group % 3, rng.integers(0, 3, 200))
    frame = pd.DataFrame({"g": group.astype(str), "h": other.astype(str), "x": group + rng.normal(0, 2, 200)})
    found = correlate(frame, method="mixed")
    chi2 = stats.chi2_contingency(pd.crosstab(group, other)).statistic
    assert found.r.loc["g", "h"] == pytest.approx(np.sqrt((chi2 / 200 - 6 / 199) / (2 - 4 / 199)))
    f = stats.f_oneway(*(frame["x"][group == each] for each in range(4))).statistic
    assert found.r.loc["g", "x"] == pytest.approx(np.sqrt(3 * (f - 1) / (3 * f + 196)))
    assert not found.pairs["signed"].any()


def test_a_blank_is_not_a_zero_in_the_correlation_ratio():
    frame = pd.DataFrame({"g": list("aaaabbbb"), "x": [99, 101, 99, 101, 99, 101, None, None]})
    assert correlate(frame, method="mixed").r.loc["g", "x"] == 0


@pytest.mark.parametrize("rows", [20, 100])
def test_unrelated_categories_are_near_zero(rows):
    found = correlate(
        pd.DataFrame(np.random.default_rng(6).choice(list("abcdef"), (rows, 12))), method="mixed"
    )
    assert found.pairs["r"].median() < 0.1
    assert found.real.empty


def test_one_rare_row_in_a_rare_group_is_no_finding():
    frame = pd.DataFrame({"g": ["a", "b"] * 50 + ["c"], "x": [0] * 100 + [5]})
    assert correlate(frame, method="mixed").real.empty


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (pd.DataFrame({"x": [1.81] * 1448, "y": [0.576] * 1448}), "undefined.*constant"),
        (pd.DataFrame({"x": [0, 1], "y": [1.35951, 1.3595100000000007]}), "too few rows"),
        (pd.DataFrame({"x": [], "y": []}), "too few rows"),
        (pd.DataFrame({"x": [1, 2, 4]}), "two columns"),
        (pd.DataFrame({"x": [1, 2, 4], "y": np.nan}), "all blank"),
        (pd.DataFrame({"x": [1, 2, 4], "y": [0.3, 0.1 + 0.2, 0.3]}), "constant"),
        (pd.DataFrame({"x": [1, 2, None, None], "y": [None, None, 1, 2]}), "both filled in"),
        (pd.DataFrame(np.eye(3), columns=list("aab")), "same name"),
        (pd.DataFrame(np.zeros((3, 2501))), "At most 2,500"),
    ],
)
def test_what_cannot_be_correlated_is_refused_with_its_cause(frame, cause):
    with pytest.raises(InputError, match=cause):
        correlate(frame)


def test_bad_options_and_work_of_minutes_are_refused():
    with pytest.raises(InputError, match="method"):
        correlate(messy(20), method="cosine")
    with pytest.raises(InputError, match="no column “z”"):
        prepare(messy(20), skip=["z"])
    with pytest.raises(InputError, match="minutes"):
        correlate(pd.DataFrame(np.random.default_rng(0).normal(size=(1500, 1200))), method="kendall")


def test_infinite_values_count_as_missing():
    frame = messy(50)
    endless = prepare(frame.fillna(np.inf))
    assert endless.infinite == frame.isna().sum().sum()
    np.testing.assert_allclose(correlate(endless).r, frame.corr(), atol=1e-12)


def test_ids_constants_and_free_text_are_left_out_with_reasons():
    extra = {
        "index": range(100_000),
        "user_id": np.arange(100_000) * 7,
        "flat": 1,
        "note": np.arange(100_000).astype(str),
    }
    frame = messy(100_000)[["a", "f"]].assign(**extra)
    assert {name: str(why) for name, why in correlate(frame, method="mixed").excluded.items()} == {
        "index": "a row number",
        "user_id": "an ID",
        "flat": "constant",
        "note": "too many different values to be categories",
    }
    assert "user_id" in correlate(prepare(frame, keep_ids=True)).r


@pytest.mark.parametrize(
    "name",
    [
        "AirQualityUCI.csv",
        "ames.csv",
        "anscombe.csv",
        "datasaurus.tsv",
        "penguins.csv",
        "titanic.csv",
        "winequality-red.csv",
    ],
)
@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_real_files_give_the_right_top_pairs(data, expected, name, method):
    pairs = correlate(read_table(data / "tables" / name).frame, method=method).pairs
    for right, ours in zip(expected[f"tables/{name}"][f"top_{method}"], pairs.itertuples(), strict=False):
        assert (ours.a, ours.b, ours.n) == (right["a"], right["b"], right["n"])
        assert ours.r == pytest.approx(right["r"], abs=1e-10)


def test_air_qualitys_placeholder_is_missing_unless_kept(data):
    frame = read_table(data / "tables/AirQualityUCI.csv", keep_placeholders=True).frame
    found = correlate(frame)
    assert found.r.loc["T", "RH"] == pytest.approx(-0.5786208353974117)
    assert sum(each.cells for each in found.placeholders) == 16_701
    assert correlate(prepare(frame, keep_placeholders=True)).r.loc["T", "RH"] == pytest.approx(
        0.8859105241276144
    )


@pytest.mark.parametrize("confidence", [0.9, 0.95])
def test_on_skewed_data_a_bound_is_computed_and_agrees_with_its_test(confidence):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(np.exp(0.7 * rng.normal(size=(100, 30)) + 0.7 * rng.normal(size=(100, 1))))
    frame = frame.add_prefix("c").assign(group=rng.choice(list("abc"), 100))
    pairs = correlate(frame, method="mixed", confidence=confidence).pairs
    assert ((pairs["low"] > 0) | (pairs["high"] < 0)).equals(pairs["p_value"] < 1 - confidence)
    assert pairs.loc[pairs["signed"], "low"].is_unique


def test_one_row_with_its_own_label_and_its_own_value_proves_nothing():
    frame = pd.DataFrame({"g": [*"aaaaab", *[None] * 20], "x": [0] * 5 + [7] + list(range(20))})
    assert correlate(frame, method="mixed").pairs["p_value"][0] >= 1 / 6


def test_two_walks_whose_steps_agree_stand_out_and_others_do_not():
    walks = np.random.default_rng(4).normal(size=(3, 3000)).cumsum(axis=1)
    frame = pd.DataFrame({"a": walks[0], "b": walks[0] + walks[1], "c": walks[2], "day": range(3000)})
    assert correlate(frame).real[["a", "b"]].to_numpy().tolist() == [["a", "b"]]
