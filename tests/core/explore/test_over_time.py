from datetime import date

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from stats_core import InputError, explore, read_table
from stats_core.explore import series


def noise(n, frequency, seed=0):
    values = np.random.default_rng(seed).normal(1000, 20, n)
    return pd.DataFrame({"date": pd.date_range("2021-01-04", periods=n, freq=frequency), "y": values})


def events(first, last, each_day=200):
    start, end = pd.Timestamp(first), pd.Timestamp(last)
    shares = np.random.default_rng(1).random(each_day * (end - start).days)
    return pd.DataFrame({"at": start + (end - start) * np.sort(shares)})


@pytest.mark.parametrize("phi", [0.0, 0.6, 0.95])
def test_at_a_known_autocorrelation_the_fit_is_statsmodels_gls(phi, monkeypatch):
    monkeypatch.setattr(series, "_PHI", np.array([phi, phi]))
    times = np.delete(np.arange(40.0), [7, 8, 25])
    y, step = np.random.default_rng(0).normal(size=37), (times >= 30) * 1.0
    found = series.fit(series.Series(times, y, np.zeros(37)), step).effect
    design = sm.add_constant(np.column_stack([times, step]))
    oracle = sm.GLS(y, design, sigma=phi ** np.abs(times - times[:, None])).fit()
    estimate = found.estimate(0.95)
    assert [estimate.low, estimate.high] == pytest.approx(oracle.conf_int()[2])
    assert found.p_value == pytest.approx(oracle.pvalues[2])


def test_a_drop_is_judged_against_the_season():
    frame = noise(48, "MS")
    frame["y"] -= 300 * (frame["date"].dt.month == frame["date"].iloc[-1].month)
    usual = explore.trend(frame, time="date", value="y")
    assert (usual.latest.unusual, usual.seasons, usual.every) == (False, ("year",), "month")
    frame.loc[47, "y"] -= 150
    assert explore.trend(frame, time="date", value="y").latest.unusual


def test_a_step_is_measured_in_real_units_despite_gaps_and_order():
    frame = noise(120, "D")
    frame.loc[80:, "y"] += 60
    since = frame["date"][80]
    found = explore.trend(frame.drop([5, 6, 50]).iloc[::-1], time="date", value="y", since=str(since.date()))
    assert 60 in found.change.difference
    assert (found.change.p_value < 1e-4, found.gaps) == (True, 3)


def test_growth_by_a_factor_is_modelled_on_logs():
    frame = noise(60, "MS")
    frame["y"] *= 1.05 ** np.arange(60)
    found = explore.trend(frame, time="date", value="y")
    assert found.multiplicative
    assert found.latest.expected.value == pytest.approx(1000 * 1.05**59, rel=0.03)


@pytest.mark.parametrize(
    ("every", "last", "unfinished"),
    [
        ("month", "2024-12-12", date(2024, 12, 1)),
        ("week", "2024-12-12", date(2024, 12, 9)),
        ("day", "2024-12-12 11:00", date(2024, 12, 12)),
        ("month", "2025-01-01", None),
    ],
)
def test_an_unfinished_period_is_never_a_drop(every, last, unfinished):
    found = explore.trend(events("2024-01-01", last), time="at", every=every)
    assert (found.unfinished and found.unfinished[0]) == unfinished
    assert found.latest.period != unfinished


def test_a_monthly_figure_for_the_running_month_is_unfinished():
    frame = noise(24, "MS")
    found = explore.trend(frame, time="date", value="y", today=frame["date"].iloc[-1].date().replace(day=9))
    assert found.latest.period == frame["date"].iloc[-2].date()


def test_a_short_february_is_no_drop():
    frame = pd.DataFrame({"date": pd.date_range("2022-03-01", "2023-02-28")})
    frame["sales"] = np.random.default_rng(0).normal(100, 2, len(frame))
    latest = explore.trend(frame, time="date", value="sales", how="sum", every="month").latest
    assert latest.actual == pytest.approx(frame["sales"].tail(28).sum())
    assert not latest.unusual


def test_the_rate_of_a_period_with_few_rows_has_a_wide_range():
    days = pd.date_range("2024", periods=60).repeat([*np.tile([300, 500], 29), 400, 8])
    frame = pd.DataFrame({"day": days, "bought": np.random.default_rng(0).random(len(days)) < 0.3})
    bands = explore.trend(frame, time="day", value="bought").periods.eval("high - low")
    assert bands.iloc[-1] > 3 * bands.iloc[-2]


def test_the_segment_that_fell_is_named_and_a_fall_in_all_names_none():
    frame = explore.signups_example()
    options = {"time": "month", "value": "sign-ups", "how": "sum", "segment": "channel"}
    assert explore.trend(frame, **options).source == "Paid ads"
    frame = frame.iloc[:-3].astype({"sign-ups": float})
    frame.iloc[-3:, 2] *= 0.7
    everywhere = explore.trend(frame, **options)
    assert (everywhere.latest.unusual, everywhere.source) == (True, None)


def test_too_short_a_history_tests_nothing():
    found = explore.trend(noise(5, "MS"), time="date", value="y")
    assert (found.too_short, found.latest.unusual, found.latest.expected.high) == (True, False, np.inf)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"since": "soon"}, "not a date"),
        ({"since": "2030-01-01"}, "complete periods"),
        ({"every": "day"}, "month"),
    ],
)
def test_refusals_name_the_cause(options, words):
    with pytest.raises(InputError, match=words):
        explore.trend(noise(36, "MS"), time="date", value="y", **options)


def test_monthly_signups_flags_its_last_month(cases):
    table = read_table(cases / "monthly_signups.csv")
    assert explore.trend(table, time="month", value="signups", today=date(2027, 2, 1)).latest.unusual


def test_periods_that_grow_make_no_trend_out_of_one_odd_start():
    random, sizes = np.random.default_rng(0), np.linspace(150, 650, 90).astype(int)
    rates = np.append(1, 0.5 + 0.04 * np.cos(np.arange(89) / 14))
    frame = pd.DataFrame({"year": np.arange(1921, 2011).repeat(sizes)})
    frame["won"] = random.random(len(frame)) < rates.repeat(sizes)
    assert explore.trend(frame, time="year", value="won").slope.difference.value < 0


def test_a_walk_seen_through_uneven_numbers_of_rows_is_no_trend_but_a_rise_is():
    random, dates = np.random.default_rng(0), pd.date_range("2021", periods=36, freq="MS")

    def trends(levels):
        month = np.repeat(np.arange(36), random.lognormal(3, 1.5, 36).astype(int) + 1)
        frame = pd.DataFrame({"date": dates[month], "y": random.normal(levels[month], 10)})
        return explore.trend(frame, time="date", value="y", how="mean").slope.p_value < 0.05

    assert sum(trends(random.normal(size=36).cumsum()) for _ in range(20)) <= 4
    assert sum(trends(np.arange(36) / 2) for _ in range(5)) >= 4


def test_a_report_s_partly_covered_weeks_are_gaps():
    hours = pd.date_range("2024-01-01", "2024-12-19 23:00", freq="h")
    frame = pd.DataFrame({"at": hours[hours.day < 20]}).assign(count=lambda rows: 1 + rows.index % 2)
    weeks = explore.trend(frame, time="at", value="count", how="sum", every="week").periods
    assert weeks["value"].min() >= 6 * 36
