import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from stats_core import Estimate, InputError, Table, latency
from stats_core.latency import Requests, TargetVerdict, Verdict
from stats_core.latency.change import change
from stats_core.latency.groups import group_intervals

durations = st.lists(st.floats(0.001, 1e6) | st.integers(0, 5).map(float), min_size=1, max_size=120)


def lognormal(n, seed=0):
    return np.random.default_rng(seed).lognormal(3, 0.5, n)


def endpoints(seed, slowdown=1.0, shares=None, failing=0.0):
    rng = np.random.default_rng(seed)
    codes = rng.choice(40, 40_000, p=shares)
    times = rng.lognormal(3 + codes / 10, 0.3) * np.where(codes == 7, slowdown, 1)
    bad = rng.random(codes.size) < np.where(codes == 3, failing, 0)
    return Requests(times, bad=bad, labels=codes, names=[f"/{at}" for at in range(40)])


def test_a_target_is_counted_and_not_interpolated():
    values = [5] * 96 + [1502] * 6
    check = latency.check_target(values, 1500, 95)
    assert latency.summarize(values).percentiles[95].value == pytest.approx(1427, abs=0.5)
    assert (check.over.value, check.verdict) == (6 / 102, TargetVerdict.UNCLEAR)
    assert latency.check_target(np.repeat(values, 100), 1500, 95).verdict is TargetVerdict.MISSED


def test_quick_failures_count_against_a_target():
    check = latency.check_target(Requests(lognormal(1000), bad=np.arange(1000) % 20 == 0), 1e6)
    assert (check.verdict, check.slow, check.failed) == (TargetVerdict.MISSED, 0, 50)


def test_a_clean_run_meets_a_target_only_when_long_enough():
    short = latency.check_target(lognormal(100), 1e6)
    assert (short.verdict, short.needed) == (TargetVerdict.UNCLEAR, 368)
    assert latency.check_target(lognormal(368), 1e6).verdict is TargetVerdict.MET


def test_a_limit_is_converted_and_a_request_on_it_is_within():
    check = latency.check_target(Requests(np.array([0.3, 0.1, 0.4]), "s"), 300, unit="ms")
    assert (check.limit, check.slow) == (0.3, 1)
    with pytest.raises(InputError, match="Set the file’s unit"):
        latency.check_target([1, 2], 300, unit="ms")


@pytest.mark.parametrize(("limit", "percent"), [(-1, 99), (math.nan, 99), (5, 100), (5, 0)])
def test_an_impossible_target_is_refused(limit, percent):
    with pytest.raises(InputError):
        latency.check_target([1, 2], limit, percent)


@pytest.mark.parametrize(
    ("n", "factor", "verdict"),
    [(5000, 1.2, "slower"), (5000, 0.8, "faster"), (100_000, 1.005, "same"), (60, 1.02, "unclear")],
)
def test_verdicts(n, factor, verdict):
    found = latency.compare(lognormal(n), lognormal(n, 1) * factor)
    assert (found.verdict, found.regressed) == (verdict, verdict == "slower")
    assert factor - 1 in found.overall.percentiles[50].relative
    assert (found.needed is not None) == (verdict == "unclear")


def test_a_slower_tail_outweighs_a_faster_median():
    after = lognormal(20_000, 1) * np.where(np.arange(20_000) % 50, 0.8, 20)
    found = latency.compare(lognormal(20_000), after)
    assert (found.verdict, found.overall.percentiles[50].verdict) == (Verdict.SLOWER, Verdict.FASTER)


def test_combining_wilson_intervals_gives_statsmodels_newcombe_interval():
    before, after = (
        Estimate(k / n, *proportion_confint(k, n, method="wilson")) for k, n in ((48, 80), (56, 70))
    )
    found = change([before], [after], 0.95, 0).difference
    assert (found.low, found.high) == pytest.approx(
        confint_proportions_2indep(56, 70, 48, 80, method="newcomb")
    )


def test_the_relative_bounds_are_where_the_difference_reaches_zero():
    before, after = Estimate(10, 8, 13), Estimate(15, 12, 21)
    relative = change([before], [after], 0.95, 0).relative
    assert change([before.scaled(1 + relative.low)], [after], 0.95, 0).difference.low == pytest.approx(
        0, abs=1e-12
    )
    assert change([before.scaled(1 + relative.high)], [after], 0.95, 0).difference.high == pytest.approx(
        0, abs=1e-12
    )


def test_several_runs_give_scipys_t_interval_on_the_logarithms():
    before, after = (
        [lognormal(20_000, at) * factor for at, factor in enumerate(side)]
        for side in ((1, 1.2, 0.9), (1.1, 1.5, 1.2, 1))
    )
    found = latency.compare(before, after)
    logs = [np.log(np.median(side, axis=1)) for side in (after, before)]
    right, ours = stats.ttest_ind(*logs).confidence_interval(), found.relative[50]
    # Ours is centred on the ratio of the means, and SciPy's on that of the geometric means.
    assert np.log1p([ours.low, ours.high]) == pytest.approx(tuple(right), abs=0.01)
    assert (found.runs, found.verdict) == ((3, 4), Verdict.UNCLEAR)
    assert latency.compare(before[0], after[0]).verdict is Verdict.SLOWER


@pytest.mark.parametrize("runs", [(2, 1), (1, 2), (2, 2), (3, 2), (3, 3)])
@pytest.mark.parametrize("seed", range(3))
def test_a_further_run_neither_hides_a_slowdown_nor_gives_an_absurd_interval(runs, seed):
    rng = np.random.default_rng(seed)
    before, after = ([rng.lognormal(rng.normal(3, 0.02), 0.5, 3000) for _ in range(n)] for n in runs)
    found = latency.compare(before, [1.24 * run for run in after])
    change = found.overall.percentiles[50].relative
    assert found.regressed and 0 < change.low < change.high < 0.6


def test_runs_that_happen_to_agree_do_not_give_a_point():
    assert (
        latency.compare([lognormal(100)] * 3, [lognormal(100) * 1.01] * 3, margin=0).verdict
        is Verdict.UNCLEAR
    )


def test_files_in_different_units_are_compared_in_the_first():
    before, after = lognormal(2000), lognormal(2000, 1)
    found = latency.compare(Requests(before, "ms"), Requests(after / 1000, "s"))
    assert found.unit == "ms"
    assert vars(found.changes[95]) == pytest.approx(vars(latency.compare(before, after).changes[95]))
    with pytest.raises(InputError, match="missing unit"):
        latency.compare(Requests(before, "ms"), after)


@pytest.mark.parametrize("every", [5, 1])
def test_failing_fast_is_a_regression(every):
    before = Requests(lognormal(1000), bad=np.zeros(1000, bool))
    found = latency.compare(before, Requests(lognormal(1000, 1) / 2, bad=np.arange(1000) % every == 0))
    assert (found.verdict, found.regressed) == (Verdict.FAILING, True)


def test_one_endpoint_among_many_is_found_and_named():
    before = endpoints(0)
    assert not latency.compare(before, endpoints(1), margin=0).regressed
    slower = latency.compare(before, endpoints(1, slowdown=1.2))
    assert (slower.verdict, slower.lead[0], slower.mix_shift) == (Verdict.SLOWER, "/7", None)
    assert latency.compare(before, endpoints(1, failing=0.1)).groups["/3"].errors.verdict is Verdict.SLOWER


def test_a_change_of_traffic_mix_is_pointed_out():
    assert latency.compare(endpoints(0), endpoints(1, shares=np.arange(1, 41) / 820)).mix_shift > 0.2


@given(durations, durations)
def test_swapping_the_sides_mirrors_the_answer(before, after):
    forward, backward = latency.compare(before, after, margin=0), latency.compare(after, before, margin=0)
    for p, each in forward.overall.percentiles.items():
        assert vars(each.difference) == pytest.approx(
            vars(backward.overall.percentiles[p].difference.scaled(-1))
        )
        assert each.difference.low <= forward.changes[p].low <= each.difference.value <= each.difference.high
        assert (each.verdict in (Verdict.SLOWER, Verdict.FASTER)) == (0 not in each.difference)
        if each.relative and min(abs(each.relative.low), abs(each.relative.high)) > 1e-9:
            assert (0 in each.relative) == (0 in each.difference)


def test_groups_match_pandas():
    rows = latency.load_test_example()
    found = latency.by_group(latency.from_table(Table(rows)))
    right = rows[rows["status"] == 200].groupby("endpoint")["latency_ms"].quantile(0.95)
    assert found.table.set_index("group")["p95"].to_dict() == pytest.approx(right.to_dict())
    assert (found.table["group"][0], found.clear, found.table["failed"].sum()) == (
        "/checkout",
        True,
        (rows["status"] != 200).sum(),
    )


def test_groups_worked_on_together_match_each_group_alone():
    rng = np.random.default_rng(0)
    codes = rng.permutation(np.repeat(np.arange(6), [1, 30, 50, 900, 5000, 40_000]))
    times, bad = rng.lognormal(3, 0.5, codes.size), (codes == 1) | (rng.random(codes.size) < 0.02)
    times[codes == 4] = latency.queue(5000)
    requests = Requests(times, bad=bad, labels=codes, names=list("abcdef"))
    found = latency.by_group(requests)
    assert found.table.iloc[-1][["group", "failed"]].tolist() == ["b", 30]
    for _, row in found.table[:-1].iterrows():
        alone = latency.summarize(requests.take(codes == "abcdef".index(row["group"])))
        assert group_intervals(requests).loc[row["group"]].to_dict() == alone.percentiles
        assert (row["mean"], row["error_high"]) == pytest.approx((alone.mean, alone.error_rate.high))


def test_only_the_busiest_of_very_many_groups_are_listed():
    rows = pd.DataFrame(
        {"latency_ms": lognormal(101_000), "url": [f"/{at}" for at in range(100_000)] + ["/hot"] * 1000}
    )
    found = latency.by_group(latency.from_table(Table(rows), group="url"))
    assert (len(found.table), found.left_out) == (300, 100_000 - 299)


def test_windows_match_pandas_and_a_warmup_is_found_and_left_out():
    rows = latency.cold_start_example()
    requests = latency.from_table(Table(rows))
    found = latency.over_time(requests)
    window = (rows["timestamp"] - rows["timestamp"][0]).dt.total_seconds() // found.windows["end"][0]
    right = rows[rows["status"] == 200].groupby(window)["latency_ms"].quantile(0.95)
    assert found.windows["p95"].tolist() == pytest.approx(right.tolist(), rel=0.02)
    assert found.windows["requests"].sum() == len(rows)
    assert 20 <= found.warmup.seconds <= 60
    assert latency.over_time(requests.after_warmup(seconds=found.warmup.seconds)).warmup is None


def test_a_run_that_slows_down_is_found_without_a_clock():
    found = latency.over_time(Requests(lognormal(4000) * np.where(np.arange(4000) < 2000, 1, 1.3)))
    assert (found.by_clock, found.drift.verdict) == (False, Verdict.SLOWER)


@pytest.mark.parametrize("trim", [{"first": 3}, {"seconds": 1}, {"first": -1}])
def test_an_impossible_warmup_is_refused(trim):
    with pytest.raises(InputError):
        Requests(np.array([3.0, 1, 2])).after_warmup(**trim)


@pytest.mark.parametrize("share", [0.95, 1])
def test_a_share_given_as_a_fraction_is_refused(share):
    with pytest.raises(InputError, match="write 95"):
        latency.check_target(lognormal(1000), 300, share)


def test_two_unnamed_clocks_are_asked_for_as_an_end_and_a_start():
    starts = 1_700_000_000_000 + 1000 * np.arange(30)
    frame = pd.DataFrame({"a": starts, "b": starts + 5 + np.arange(30) % 7})
    assert [each.option for each in latency.understand(frame).questions][:2] == ["column", "start"]
    requests = latency.from_table(frame, column="b", start="a")
    assert (requests.unit, requests.durations.max()) == ("ms", 11)


def test_a_counter_is_not_the_first_candidate_for_the_durations():
    values = np.random.default_rng(0).lognormal(3, 0.5, (2, 200))
    frame = pd.DataFrame({"a": np.arange(200) % 100, "distance": values[0], "ping": values[1]})
    assert latency.understand(frame).questions[0].candidates[:3] == ("ping", "distance", "a")
