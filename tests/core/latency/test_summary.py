import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from stats_core import InputError, latency
from stats_core.latency import Requests, Skew
from stats_core.latency.clustering import Proportion
from stats_core.latency.sample import RULES
from stats_core.latency.shapes import tail_curve

durations = st.lists(st.floats(0, 1e6) | st.integers(0, 5).map(float), min_size=1, max_size=200)


def lognormal(n, seed=0):
    return np.random.default_rng(seed).lognormal(3, 0.5, n)


@pytest.mark.parametrize(
    ("rule", "method"), [("k6", "linear"), ("jmeter", "weibull"), ("nearest", "inverted_cdf")]
)
@pytest.mark.parametrize("n", [1, 2, 7, 253, 5001])
def test_percentiles_match_numpy(rule, method, n):
    values = lognormal(n)
    found = latency.summarize(values, rule=rule).percentiles
    assert [each.value for each in found.values()] == pytest.approx(
        np.percentile(values, list(found), method=method)
    )


@pytest.mark.parametrize(("rule", "p90"), [("k6", 9.1), ("nearest", 9), ("jmeter", 9.9)])
def test_each_rule_gives_its_own_p90_of_one_to_ten(rule, p90):
    assert latency.summarize(range(1, 11), rule=rule).percentiles[90].value == pytest.approx(p90)


def test_nearest_rank_is_not_thrown_by_floating_point():
    assert latency.summarize(np.arange(1, 1001), rule="nearest").percentiles[99.9].value == 999


def test_one_and_two_requests():
    one, two = latency.summarize([6067]), latency.summarize([10, 20])
    assert (one.median, one.std, one.skew) == (6067, None, Skew.UNCLEAR)
    assert two.median == two.percentiles[50].value == 15


def test_the_lesson_example_matches_numpy():
    values = np.random.RandomState(42).lognormal(3, 0.5, 1000)
    found = latency.summarize(latency.lesson_example()["latency_ms"])
    assert (
        found.mean,
        found.median,
        found.std,
        found.variance,
        found.iqr,
        found.population_std,
    ) == pytest.approx(
        (
            values.mean(),
            np.median(values),
            values.std(ddof=1),
            values.var(ddof=1),
            stats.iqr(values),
            values.std(),
        )
    )
    assert found.skew is Skew.RIGHT


def test_outliers_drag_the_mean_and_leave_the_median():
    pull = latency.outlier_pull()
    assert pull.loc[10, "mean"] > 1.4 * pull.loc[0, "mean"]
    assert pull.loc[10, "median"] < 1.01 * pull.loc[0, "median"]


@pytest.mark.parametrize("name", ["Michelso", "NumAcc1", "NumAcc4"])
def test_nist_certified_values(data, expected, name):
    words = (data / f"nist/{name}.dat").read_text("utf-8").split()
    found = latency.summarize([float(word) for word in words[-expected[f"nist/{name}.dat"]["rows"] :]])
    certified = expected[f"nist/{name}.dat"]["certified"]
    assert (found.mean, found.std) == pytest.approx(
        (float(certified["mean"]), float(certified["sd"])), rel=1e-8
    )


def test_a_large_offset_does_not_swamp_the_spread():
    # NIST's NumAcc4, which is built in this way.
    assert latency.summarize([10000000.2] + [10000000.1, 10000000.3] * 500).std == pytest.approx(
        0.1, rel=1e-8
    )


@pytest.mark.parametrize("n", [6, 40, 100, 368, 1000, 20_001])
def test_without_an_order_the_interval_is_scipys_quantile_test(n):
    values = np.sort(lognormal(n))
    for p, found in latency.summarize(values).percentiles.items():
        low, high = stats.quantile_test(values, p=p / 100).confidence_interval()
        assert found.low == (-math.inf if math.isnan(low) else min(low, found.value))
        assert found.high == (math.inf if math.isnan(high) else high)


@pytest.mark.parametrize(("p", "needed"), [(95, 72), (99, 368), (99.9, 3688)])
def test_an_upper_bound_takes_so_many_requests(p, needed):
    short, enough = latency.summarize(lognormal(needed - 1)), latency.summarize(lognormal(needed))
    assert (short.percentiles[p].high, short.needed[p]) == (math.inf, needed)
    assert math.isfinite(enough.percentiles[p].high) and p not in enough.needed


def test_a_queue_is_worth_fewer_requests_than_the_same_values_shuffled():
    values = latency.queue(20_000, rng=1)
    ordered, shuffled = (
        latency.summarize(values),
        latency.summarize(np.random.default_rng(0).permutation(values)),
    )
    assert ordered.effective_n[95] < 2000 < 15_000 < shuffled.effective_n[95]
    assert ordered.percentiles[95].value == shuffled.percentiles[95].value
    assert ordered.percentiles[95].high > shuffled.percentiles[95].high


def test_the_simulated_queue_has_the_mean_that_theory_gives():
    assert latency.queue(400_000).mean() == pytest.approx(1 / (1 - 0.7), rel=0.04)


@pytest.mark.parametrize(("hits", "n"), [(0, 10), (3, 255), (91, 1000), (10, 10)])
def test_a_share_matches_scipys_exact_interval(hits, n):
    (found,) = Proportion(np.array([hits]), np.array([n])).estimates()
    assert (found.low, found.high) == pytest.approx(tuple(stats.binomtest(hits, n).proportion_ci()))


def test_counted_rows_equal_the_rows_written_out():
    values, counts = lognormal(50), np.random.default_rng(1).integers(1, 200, 50)
    counted = latency.summarize(Requests(values, counts=counts, in_order=False))
    listed = latency.summarize(np.sort(np.repeat(values, counts)))
    assert counted.percentiles == listed.percentiles
    assert (counted.n, counted.mean, counted.std) == pytest.approx((listed.n, listed.mean, listed.std))


def test_billions_of_counted_requests_are_never_written_out():
    requests = Requests(np.array([1.0, 2, 9]), counts=np.array([600, 395, 5]) * 10**8)
    found = latency.summarize(requests)
    assert [vars(found.percentiles[p]) for p in (50, 99, 99.9)] == [
        dict.fromkeys(("value", "low", "high"), v) for v in (1, 2, 9)
    ]
    with pytest.raises(InputError, match="too many"):
        _ = requests.durations


@pytest.mark.parametrize(
    ("values", "skew"),
    [
        (np.random.default_rng(0).normal(100, 10, 1000), Skew.BALANCED),
        (200 - lognormal(1000), Skew.LEFT),
        (100 + np.random.default_rng(0).standard_t(2, 5000), Skew.OUTLIERS),
        ([5.0] * 50, Skew.BALANCED),
    ],
)
def test_the_shape_decides_the_summary(values, skew):
    assert latency.summarize(values).skew is skew


@given(durations, st.sampled_from(list(RULES)))
def test_intervals_hold_their_estimates_in_rising_order(values, rule):
    found = list(latency.summarize(values, rule=rule).percentiles.values())
    assert all(each.low <= each.value <= each.high for each in found)
    assert [each.value for each in found] == sorted(each.value for each in found)


@pytest.mark.parametrize("factor", [1e-200, 1000, 1e200])
def test_a_change_of_unit_scales_everything(factor):
    values = latency.queue(3000)
    plain, scaled = latency.summarize(values), latency.summarize(values * factor)
    assert (scaled.mean / factor, scaled.std / factor) == pytest.approx((plain.mean, plain.std))
    assert vars(scaled.percentiles[90].scaled(1 / factor)) == pytest.approx(vars(plain.percentiles[90]))


def test_blanks_are_left_out_and_the_input_is_left_alone():
    values = np.array([3, np.nan, 1, np.inf, 2])
    assert latency.summarize(values).n == 3
    untouched = lognormal(100)
    latency.summarize(untouched)
    assert np.array_equal(untouched, lognormal(100))


@pytest.mark.parametrize("bad", [[], [math.nan], ["slow"], [[1, 2], [3, 4]]])
def test_no_durations_is_an_input_error(bad):
    with pytest.raises(InputError):
        latency.summarize(bad)


@given(durations, st.booleans())
def test_a_histogram_accounts_for_every_request(values, log):
    bins = latency.histogram(Requests(np.array(values)).successes, log=log)
    assert bins.counts.sum() + bins.beyond + bins.zeros == len(values)
    assert bins.counts.size <= 61


def test_a_histogram_matches_numpy_and_stays_bounded():
    values = lognormal(5000)
    bins = latency.histogram(Requests(values).successes, log=True)
    assert np.array_equal(bins.counts, np.histogram(values, bins.edges)[0])
    assert (
        latency.histogram(
            Requests(np.array([1e-10, 2e-10, 1.5e-10, 1.2e-10, 1.1e-10, 10])).successes
        ).counts.size
        <= 60
    )


def test_the_tail_curve_agrees_with_the_summary():
    requests = Requests(latency.queue(5000))
    curve = tail_curve(requests.successes).set_index("p")
    assert curve.loc[95].to_dict() == vars(latency.summarize(requests).percentiles[95])
