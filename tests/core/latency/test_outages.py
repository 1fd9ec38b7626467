from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from stats_core import latency
from stats_core.latency import Requests

N = 12_000
AT = np.arange(N)


def run(seed, down=False, *, rate=0.003, slow=False):
    rng = np.random.default_rng(seed)
    times = rng.lognormal(3, 0.3, N) * np.where(slow, 30, 1)
    labels = (AT % 50 == 0).astype(int)
    return Requests(times, "ms", (rng.random(N) < rate) | down, None, AT / 40, labels, ["/busy", "/quiet"])


@pytest.mark.parametrize(("first", "last"), [(10_200, N - 1), (0, 599), (5000, 5199), (600, N - 1)])
def test_an_outage_is_placed_and_is_a_regression_and_a_missed_target(first, last):
    after = run(1, (first <= AT) & (last >= AT))
    (outage,) = latency.find_outages(after)
    assert (outage.start, outage.seconds) == pytest.approx((first / 40, (last - first) / 40), abs=0.1)
    assert (outage.ongoing, outage.group) == (last == N - 1, None)
    assert latency.compare(run(0), after).verdict == "failing"
    assert latency.check_target(after, 1000, 99).verdict == "missed"
    assert not latency.compare(after, run(0)).regressed


def test_an_outage_does_not_widen_the_error_rate_beyond_scipys_exact_interval():
    after = run(1, AT >= 10_200, rate=0)
    found = latency.summarize(after).error_rate
    assert (found.low, found.high) == pytest.approx(tuple(stats.binomtest(1800, N).proportion_ci()))


def test_an_outage_within_the_budget_is_reported_and_is_no_miss():
    check = latency.check_target(run(1, (AT > 5000) & (AT < 5200)), 1000, 80)
    assert (check.verdict, len(check.outages)) == ("met", 1)


def test_a_few_failed_checks_are_an_outage_if_they_last():
    checks = replace(run(1, (AT >= 5000) & (AT < 5025), rate=0), clock=AT * 60.0)
    assert latency.find_outages(checks)[0].seconds == 24 * 60
    assert not latency.find_outages(replace(checks, clock=AT / 40))


def test_two_outages_are_told_apart():
    assert [
        each.first for each in latency.find_outages(run(1, (AT // 1000 == 2) | (AT >= 10_500), rate=0))
    ] == [10_500, 2000]


def test_a_quiet_endpoint_that_goes_down_is_named():
    found = latency.compare(run(0), run(1, (AT % 50 == 0) & (AT > 9000)))
    assert (found.regressed, found.outages[0].group) == (True, "/quiet")


def test_a_stall_is_an_event_too():
    after = run(1, slow=AT >= 10_200)
    assert latency.compare(run(0), after).verdict == "slower"
    assert latency.check_target(after, 200, 99).verdict == "missed"


def test_one_crash_among_several_runs_is_a_regression():
    found = latency.compare([run(seed) for seed in range(3)], [run(3), run(4, AT >= 10_200), run(5)])
    assert (found.verdict, found.outages[0].run) == ("failing", 1)


@pytest.mark.parametrize("rate", [0.003, 0.03, 0.1, 0.15, 0.2, 0.3, 0.9])
def test_steady_failures_are_no_outage(rate):
    assert not any(latency.find_outages(run(seed, rate=rate)) for seed in range(10))


def test_it_is_never_the_same_while_failures_may_have_risen():
    found = latency.compare(run(0), run(1, (AT % 4000 > 3930) & (AT > 4000)), margin=0.2)
    assert (found.speed, found.verdict, found.failures_unclear) == ("same", "unclear", True)
    assert latency.compare(run(0), run(1), margin=0.2).verdict == "same"


def test_a_few_bursts_against_none_may_be_luck_but_scattered_failures_are_not():
    def failing(bad):
        return run(1, bad, rate=0).take(slice(2000))

    spared, sizes = failing(False), {300: 30, 800: 5, 1300: 20}
    bursts = failing(np.any([(start <= AT) & (start + n > AT) for start, n in sizes.items()], axis=0))
    assert latency.compare(spared, bursts).failures_unclear
    assert latency.compare(spared, failing(AT % 27 == 0)).verdict == "failing"
