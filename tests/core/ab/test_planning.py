import math
from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from stats_core import InputError, ab, ab_test_sample_size, read_table
from stats_core.ab import sequential
from stats_core.ab.formulas import formula_sizes
from stats_core.ab.multiplicity import tail_for


def plan(**design):
    return ab.plan(ab.Design(**{"baseline": 0.05, "lift": 0.005} | design))


# R 4.2.2 power.prop.test, Hmisc 4.8.0 ftuss and pwr 1.3.0 pwr.2p.test.
@pytest.mark.parametrize(
    ("rate", "lift", "alpha", "power", "fleiss", "continuity", "arcsine"),
    [
        (0.05, 0.005, 0.05, 0.8, 31233.43794, 31633, 31217.42),
        (0.05, 0.01, 0.05, 0.8, 8157.73145, 8357, 8142.60),
        (0.05, -0.005, 0.05, 0.8, 28407.84123, 28807, 28389.87),
        (0.2, 0.05, 0.05, 0.8, 1093.73905, 1134, 1091.90),
        (0.02, 0.01, 0.05, 0.8, 3825.14972, 4023, 3788.29),
        (0.001, 0.001, 0.05, 0.8, 23510.14027, 25471, 22839.60),
        (0.5, 0.25, 0.05, 0.9, 76.70693, 85, 76.65),
        (0.05, 0.005, 0.025, 0.8, 37823.99633, 38223, 37804.56),
    ],
)
def test_sizes_match_r(rate, lift, alpha, power, fleiss, continuity, arcsine):
    sizes = formula_sizes(rate, lift, alpha, power)
    assert sizes["fleiss"] == pytest.approx(fleiss, abs=1e-3)
    assert sizes["continuity"] == pytest.approx(continuity, abs=1)
    assert sizes["arcsine"] == pytest.approx(arcsine, abs=0.1)  # pwr also counts the wrong tail
    planned = plan(baseline=rate, lift=abs(lift), higher_is_better=lift > 0, alpha=alpha, power=power)
    assert planned.groups[0] == ab_test_sample_size(rate, lift, alpha, power) == math.ceil(fleiss)


@pytest.mark.parametrize(
    ("design", "groups"),
    [
        ({"sides": 1}, (24603, 24603)),  # R power.prop.test
        ({"split": (9, 1)}, (153873, 17097)),  # Hmisc bsamsize
        ({"split": (1, 9)}, (17596, 158360)),
        ({"split": (2, 1)}, (46568, 23284)),
        ({"no_worse": True}, (29870, 29870)),  # gsDesign nBinomial: 59,739.4 in all
        ({"baseline": 0.18, "lift": 0.04}, (1569, 1569)),
        ({"baseline": 0.18, "lift": 0.04, "relative": True}, (45388, 45388)),
        *(
            ({"spread": 1, "lift": d}, (n, n))
            for d, n in {0.02: 39246, 0.2: 394, 0.5: 64, 0.8: 26, 2: 6}.items()
        ),  # pwr
    ],
)
def test_other_designs_match_r(design, groups):
    assert plan(**design).groups == groups


@pytest.mark.parametrize(
    ("users", "up", "down"),
    [(1000, 0.0809768636234918, 0.0260512553076614), (20000, 0.056284241654531, 0.0440688678303003)],
)
def test_the_detectable_lift_matches_r(users, up, down):
    assert plan(solve="lift", users=2 * users).target == pytest.approx(up, abs=1e-7)
    assert plan(solve="lift", users=2 * users, higher_is_better=False).target == pytest.approx(down, abs=1e-7)


def test_power_matches_pwr_and_stata():
    assert plan(solve="power", spread=1, lift=0.6, users=150, split=(3, 2)).power == pytest.approx(
        0.947015, abs=1e-6
    )
    assert plan(solve="power", baseline=0.1, lift=0.1, users=462, split=(1, 2)).power == pytest.approx(
        0.799566, abs=1e-5
    )
    assert plan(solve="power", users=22_000).power == pytest.approx(0.38, abs=0.005)


def test_each_formula_has_its_enumerated_power():
    found = {each.code: (each.users, each.power) for each in ab.compare_formulas(0.02, 0.01)}
    for code, pair in {
        "fleiss": (3826, 0.803),
        "evan_miller": (3293, 0.7408),
        "baseline_variance": (3077, 0.712),
        "lehr": (3136, 0.7205),
    }.items():
        assert found[code] == pytest.approx(pair, abs=5e-4)


@pytest.mark.parametrize("split", [(1, 1), (9, 1), (1, 4)])
@pytest.mark.parametrize(
    ("rate", "lift"), [(0.05, 0.005), (0.001, 0.004), (0.01, -0.008), (0.3, 0.3), (0.9, 0.1), (0.2, 0.05)]
)
def test_by_enumeration_the_planned_power_is_met(rate, lift, split):
    planned = plan(baseline=rate, lift=abs(lift), higher_is_better=lift > 0, split=split)
    assert ab.exact_power(rate, rate + lift, *planned.groups, 1.959964) >= 0.79


def test_the_schedule_is_in_whole_weeks():
    found = plan(daily_users=8000, traffic=0.5, start="2027-03-01")
    assert (found.days, found.weeks, found.end, found.out_of_reach) == (16, 3, date(2027, 3, 21), False)
    assert found.by_week[1].lift > 0.005 > found.by_week[2].lift


def test_a_plan_out_of_reach_says_what_would_bring_it_in():
    found = plan(daily_users=100)
    assert found.out_of_reach
    assert not plan(daily_users=found.daily_users_needed).out_of_reach
    assert not plan(daily_users=100, lift=found.by_week[7].lift * 1.001).out_of_reach


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        ({"baseline": 0.95, "lift": 0.1, "relative": True}, "104.5%"),
        ({"baseline": 42.0}, "revenue"),
        ({"lift": 0}, "above zero"),
        ({"lift": 1e-12}, "this small"),
        ({"split": (1, 1, 1)}, "3 parts"),
        ({"split": (1, 0)}, "positive shares"),
        ({"variants": 9}, "8 variants"),
        ({"power": 1}, "power"),
        ({"solve": "lift"}, "weeks"),
        ({"start": "tomorrow"}, "start date"),
    ],
)
def test_impossible_plans_name_their_cause(design, cause):
    with pytest.raises(InputError, match=cause):
        plan(**design)


# gsDesign 3.9.0 and rpact 4.4.0.
@pytest.mark.parametrize(
    ("spending", "bounds", "inflation"),
    [
        ("obrien_fleming", [2.96259, 1.96860], 1.003725),
        ("pocock", [2.15700, 2.20098], 1.122550),
        ("obrien_fleming", [3.71030, 2.51143, 1.99305], 1.012795),
        ("pocock", [2.36833, 2.36752, 2.35817, 2.35003], 1.196310),
        ("obrien_fleming", [4.87688, 3.35701, 2.68028, 2.28982, 2.03103], 1.024720),
        ("pocock", [2.43798, 2.42681, 2.41019, 2.39665, 2.38598], 1.212626),
    ],
)
def test_boundaries_and_their_cost(spending, bounds, inflation):
    times = sequential.even_looks(len(bounds))
    assert ab.sequential_bounds(times, spending=spending) == pytest.approx(bounds, abs=2e-5)
    found = plan(looks=len(bounds), spending=spending)
    assert found.total / found.savings["looks"] == pytest.approx(inflation, abs=2e-4)


@pytest.mark.parametrize("information", [[], [0.5, 0.5], [0, 1], [0.5, 2], [math.nan]])
def test_looks_must_rise(information):
    with pytest.raises(InputError):
        ab.sequential_bounds(information)


@pytest.mark.parametrize(
    ("days", "rate"), [(2, 0.08312), (5, 0.14179), (10, 0.19336), (20, 0.24784)]
)  # mvtnorm
def test_peeking(days, rate):
    found = ab.simulate_peeking(days)
    assert found.expected == pytest.approx(rate, abs=2e-4)
    assert found.peeking.value == pytest.approx(rate, abs=0.02)
    assert found.with_boundary.value == pytest.approx(0.05, abs=0.01)


@pytest.mark.parametrize(("variants", "z"), [(2, 2.212128), (3, 2.348971), (4, 2.441771)])  # mvtnorm
def test_dunnetts_bar(variants, z):
    assert stats.norm.isf(tail_for(0.05, (1,) * (variants + 1))) == pytest.approx(z, abs=1e-5)


def test_a_history_counts_users_and_finds_who_drives_the_size():
    spend = np.r_[np.random.default_rng(0).gamma(2, 5, 999), 5000]
    frame = pd.DataFrame({"user_id": range(1000), "spend": spend})
    found = ab.history(pd.concat([frame, frame]))
    assert (found.count, found.baseline, found.spread) == pytest.approx(
        (1000, spend.mean(), spend.std(ddof=1))
    )
    assert found.extremes.users == 1
    assert found.capped_size < 0.01


def test_daily_traffic_comes_from_new_users(data):
    frame = read_table(data / "experiments/upworthy_daily_users.csv").frame
    found = ab.history(frame)
    assert found.daily_users == pytest.approx(frame["New Users"].dropna().tail(28).median(), abs=0.5)
