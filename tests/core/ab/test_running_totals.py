"""Running totals must give what the daily rows give, or a question. They are never added up in silence."""

import numpy as np
import pandas as pd
import pytest

from stats_core import InputError, OpenQuestions, ab

SUMS = ["users", "conversions", "revenue_sum", "revenue_sum_squares"]


def daily(traffic, seed=0):
    rng = np.random.default_rng(seed)
    control = rng.binomial(traffic := np.asarray(traffic, dtype=int), 0.5)
    users = np.concatenate([control, traffic - control])
    days = np.tile(np.arange(traffic.size) + 1, 2)
    rows = {"variant": np.repeat(["A", "B"], traffic.size), "day": days, "users": users}
    return pd.DataFrame(rows | {"conversions": rng.binomial(users, 0.05)})


def accumulated(frame, keys=("variant",)):
    return frame.assign(**frame.groupby(list(keys))[[name for name in SUMS if name in frame]].cumsum())


def found(frame):
    return ab.are_running_totals(frame, ab.guess_layout(frame))


def read(frame, **changes):
    return ab.analyze(frame, **changes)


def test_the_whole_readout_is_that_of_the_daily_rows():
    rows = ab.summary_example()
    expected, result = read(rows), read(accumulated(rows).sample(frac=1, random_state=0))
    assert (result.users, result.comparisons) == (expected.users, expected.comparisons)
    assert (result.trend, result.checks) == (expected.trend, expected.checks)
    ours, theirs = (each.metrics[1].comparisons["new checkout"].difference for each in (result, expected))
    assert vars(ours) == pytest.approx(vars(theirs))


@pytest.mark.parametrize(
    "saved",
    [
        lambda rows: rows.rename(columns={"day": "day_of_test"}),
        lambda rows: rows.assign(day="Day " + rows.day.astype(str)),
        lambda rows: rows.assign(day="Day " + rows.day.astype(str))[::-1],
        lambda rows: rows.assign(day="Day " + rows.day.astype(str)).sort_values("day"),
        lambda rows: rows.assign(weekday=[f"w{day % 7}" for day in rows.day]),
        lambda rows: rows.drop(index=[3, 30]),
        lambda rows: rows.assign(variant=rows.variant.mask(rows.day % 4 == 0, rows.variant.str.lower())),
        lambda rows: rows.assign(conversions=rows.conversions.mask(rows.index == 5)),
        lambda rows: pd.concat([rows, pd.DataFrame({"variant": ["A", "B"], "day": 22})], ignore_index=True),
        lambda rows: (
            rows.assign(rest=rows.users - rows.conversions)
            .drop(columns="users")
            .rename(columns={"rest": "no conversions"})
        ),
    ],
)
def test_as_people_save_them(saved):
    rows = daily([2000] * 21)
    frame = saved(accumulated(rows))
    assert found(frame) is not False
    assert read(frame, running_totals=True).comparisons == read(rows).comparisons


@pytest.mark.parametrize("segment", [{"device": ["phone", "tv"]}, {"store": [1001, 1002]}])
def test_each_segment_runs_by_itself(segment):
    ((name, labels),) = segment.items()
    rows = pd.concat(
        [daily([900 * at] * 14, at).assign(**{name: label}) for at, label in enumerate(labels, 1)],
        ignore_index=True,
    )
    columns = {"arm": "variant", "control": "A", "metric": "conversions", "users": "users", "day": "day"}
    result = ab.analyze(accumulated(rows, ["variant", name]), **columns)
    assert result.comparisons == ab.analyze(rows, **columns).comparisons


def test_users_who_are_taken_out_or_convert_late_do_not_hide_them():
    frame = accumulated(daily([4000, 2000, 900, 400, 200, 90, 40, 20, 10, 4]))
    frame = frame.assign(
        users=frame.users - 150 * (frame.day > 6), conversions=frame.conversions + 30 * frame.day
    )
    assert found(frame) is not False
    assert list(read(frame, running_totals=True).users.values()) == frame.users[frame.day == 10].tolist()


@pytest.mark.parametrize("days", [2, 4, 7, 14, 28])
def test_they_are_never_taken_for_daily_rows(days):
    assert False not in {found(accumulated(daily([2000] * days, seed))) for seed in range(6)}


@pytest.mark.parametrize("growth", [1, 1.05, 1.15])
def test_growing_traffic_is_added_up(growth):
    assert {found(daily(50_000 * growth ** np.arange(14), seed)) for seed in range(6)} == {False}


@pytest.mark.parametrize("days", [2, 7, 14])
def test_a_steep_ramp_is_never_taken_for_running_totals(days):
    assert True not in {found(daily(2000 * np.arange(1, days + 1), seed)) for seed in range(6)}


@pytest.mark.parametrize("users", [[500, 500, 990, 990], [990] * 4])
def test_rows_that_read_both_ways_get_a_question(users):
    frame = pd.DataFrame(
        {"variant": [*"ABAB"], "week": [1, 1, 2, 2], "users": users, "orders": [50, 60, 99, 120]}
    )
    with pytest.raises(OpenQuestions, match="running totals"):
        read(frame)
    assert read(frame, running_totals=True).users["A"] == 990
    assert read(frame, running_totals=False).users["A"] == users[0] + 990
    assert read(frame.rename(columns={"users": "cum_users"})).users["A"] == 990


@pytest.mark.parametrize(("running", "other"), [("users", "conversions"), ("conversions", "users")])
def test_a_running_total_beside_a_daily_column_is_refused(running, other):
    rows = daily([2000] * 14)
    frame = rows.assign(**{running: accumulated(rows)[running]})
    assert found(frame) is None
    with pytest.raises(InputError, match=f"“{other}” falls"):
        read(frame, running_totals=True)


@pytest.mark.parametrize(
    "saved",
    [
        lambda rows: rows,
        lambda rows: rows[::-1],
        lambda rows: rows.assign(started=pd.Timestamp("2026-03-02"), test="checkout"),
        lambda rows: rows.rename(columns={"users": "cum_users"}),
    ],
)
@pytest.mark.parametrize("labels", [["first", "middle", "final"], [f"Week {at + 1}" for at in range(12)]])
def test_periods_under_any_heading_get_a_question(labels, saved):
    rows = daily([2000] * len(labels))
    frame = saved(accumulated(rows).assign(export=labels * 2).drop(columns="day"))
    with pytest.raises(OpenQuestions, match="running totals"):
        read(frame)
    assert read(frame, running_totals=True).comparisons == read(rows).comparisons
    assert read(frame, running_totals=True, segments=("export",)).users == read(rows).users


def test_the_periods_are_told_from_segments_that_also_rise():
    plans = {"team": 300, "pro": 2000, "free": 9000}
    rows = pd.concat([daily([n] * 2, n).assign(plan=plan) for plan, n in plans.items()], ignore_index=True)
    frame = accumulated(rows, ["variant", "plan"]).assign(export=["snapshot A", "snapshot B"] * 6)
    assert read(frame.drop(columns="day"), running_totals=True).comparisons == read(rows).comparisons


def test_segments_are_added_up_unless_only_their_order_of_size_is_known():
    rows = daily([9000, 3000, 1000]).assign(day=["x", "z", "y"] * 2)
    assert found(rows.rename(columns={"day": "country"})) is False
    assert found(rows.rename(columns={"day": "plan"})) is None
    assert found(rows.rename(columns={"day": "plan"}).iloc[[1, 0, 2, 4, 3, 5]]) is False
    assert sum(read(rows.rename(columns={"day": "plan"}), segments=("plan",)).users.values()) == 13_000


def test_a_start_date_beside_the_day_is_not_taken_for_it():
    rows = daily([2000] * 21)
    frame, start = accumulated(rows), pd.Timestamp("2026-03-02")
    frame = frame.assign(start_date=start, report_date=start + pd.to_timedelta(frame.pop("day"), "D"))
    assert read(frame).comparisons == read(rows).comparisons


def test_days_that_are_text_are_charted_in_order():
    rows = daily([2000] * 12)
    trend = read(rows.assign(day="Day " + rows.day.astype(str))).trend
    assert [part.label for part in trend] == [f"Day {day}" for day in range(1, 13)]


@pytest.mark.parametrize("by", [[[]], [["date"]], [["device"]], [[], ["date"]], [[], ["date"], ["device"]]])
@pytest.mark.parametrize("label", [None, "All devices"])
def test_a_dashboards_totals_for_each_group_are_left_out(by, label):
    rows = pd.concat([daily([2000] * 8, at).assign(device=name) for at, name in enumerate(["tv", "phone"])])
    rows = rows.assign(date=pd.to_datetime(rows.pop("day"), unit="D"))
    totals = [rows.groupby(["variant", *keys], as_index=False)[SUMS[:2]].sum() for keys in by]
    frame = pd.concat([rows, *totals], ignore_index=True)
    result = read(frame.assign(device=frame.device.where(frame.device.notna(), label)))
    assert result.comparisons == read(rows).comparisons
    assert "totals" in [check.code for check in result.checks]


def test_a_column_of_notes_that_is_mostly_blank_marks_no_totals():
    frame = daily([2000] * 3).assign(
        users=1000, conversions=[50, 40, 60] * 2, note=["launch", None, None] * 2
    )
    assert sum(read(frame, running_totals=False).users.values()) == 6000


def test_a_blank_segment_that_is_no_total_stays():
    frame = daily([3000, 9000, 1000]).assign(device=["tv", "phone", None] * 2).drop(columns="day")
    assert sum(read(frame).users.values()) == 13_000


def test_a_sheet_with_both_is_read_from_its_daily_columns():
    rows = daily([2000] * 14)
    frame = rows.join(accumulated(rows)[["users", "conversions"]].add_prefix("cum_"))
    assert read(frame).metrics == read(rows).metrics


def test_a_running_total_is_not_taken_for_the_daily_traffic():
    frame = pd.DataFrame({"date": pd.date_range("2026-03-01", periods=20), "users": [900, 1100] * 10})
    assert ab.history(frame, "users").daily_users == 1000
    with pytest.raises(InputError, match="running total"):
        ab.history(frame.assign(users=frame.users.cumsum()), "users")


def test_months_in_alphabetical_order():
    rows = daily([3000] * 12)
    months = pd.to_datetime(rows.pop("day").astype(str), format="%m").dt.month_name()
    assert found(rows.assign(month=months).sort_values("month")) is False
    assert found(accumulated(rows).assign(month=months).sort_values("month")) is not False


def test_daily_rows_with_no_day_are_not_single_users():
    rows = daily([3000] * 14)
    assert read(rows.drop(columns="day")).users == read(rows).users
    assert found(accumulated(rows).drop(columns="day")) is not False
