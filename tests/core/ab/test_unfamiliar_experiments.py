"""Experiments with other names for their groups, users and results."""

import numpy as np
import pandas as pd
import pytest

from stats_core import ab

WON = np.arange(200) % 5 == 0


def guess(columns):
    return ab.guess_layout(pd.DataFrame(columns))


@pytest.mark.parametrize(
    ("arm", "control", "variant"),
    [
        ("group", "champion", "challenger"),
        ("group", "without_banner", "with_banner"),
        ("version", "v9", "v10"),
        ("Phiên bản", "Hiện tại", "Bản mới"),
        ("is_control", 1, 0),
        ("holdout", True, False),
    ],
)
def test_the_control_is_found(arm, control, variant):
    assert guess({arm: [variant, control] * 100, "converted": WON}).control == control


@pytest.mark.parametrize(("trait", "result"), [("age", "subscribed"), ("Tuổi", "Chuyển đổi")])
def test_a_trait_is_not_the_result(trait, result):
    assert guess({"group": ["a", "b"] * 100, trait: np.arange(200) % 40 + 18, result: WON}).metric == result


@pytest.mark.parametrize("name", ["email", "anonymous_id", "Mã khách hàng"])
def test_users_are_known_by_other_ids(name):
    people = [f"u{at % 100}" for at in range(200)]
    assert guess({name: people, "group": ["a", "b"] * 100, "converted": WON}).unit == name


@pytest.mark.parametrize("name", ["sessions", "impressions", "Số người dùng"])
def test_summary_rows_by_week_are_not_single_users(name):
    layout = guess(
        {"week": [1, 1, 2, 2], "variant": [*"ABAB"], name: [1000] * 4, "orders": [90, 99, 95, 120]}
    )
    assert (layout.users, layout.metric, layout.others) == (name, "orders", ())


def test_one_users_sessions_are_no_summary():
    notes = [f"note {at}" for at in range(200)]
    assert guess({"note": notes, "group": ["a", "b"] * 100, "sessions": WON + 2, "orders": WON}).users is None


@pytest.mark.parametrize(
    "columns",
    [
        {"variant": [*"AABB"], "converted": [1, 0, 1, 0], "count": [100, 900, 130, 870]},
        {"variant": [*"AABB"], "converted": [True, False] * 2, "users": [100, 900, 130, 870]},
        {"variant": [*"AABB"], "converted": [1, 0, 1, 0], "frequency": [100, 900, 130, 870]},
        {"variant": [*"AB"], "converted": [100, 130], "not_converted": [900, 870]},
        {"variant": [*"AB"], "converted": [100, 130], "not_converted": [900, 870], "total": [1000] * 2},
        {"variant": [*"AB"], "converted": [100, 130], "not_converted": [900, 870], "users": [1000] * 2},
        {"variant": [*"AB"], "converted_users": [100, 130], "non_converted_users": [900, 870]},
        {"variant": [*"AB"], "failures": [900, 870], "successes": [100, 130]},
        {"variant": [*"AB"], "converted": [100, 130], "total": [1000, 1000]},
    ],
)
def test_counts_of_each_outcome_are_read_as_that_many_users(columns):
    samples = ab.gather(pd.DataFrame(columns), guess(columns)).metrics[0].samples
    assert [(each.events, each.users) for each in samples] == [(100, 1000), (130, 1000)]


def test_a_frequency_table_of_ratings_has_the_moments_of_its_users():
    columns = {"variant": [*"AAABBB"], "rating": [1, 2, 3] * 2, "count": [10, 20, 30, 30, 20, 10]}
    control = ab.gather(pd.DataFrame(columns), guess(columns)).metrics[0].samples[0]
    users = np.repeat([1, 2, 3], [10, 20, 30])
    assert (control.users, control.mean, control.variance) == pytest.approx(
        (60, users.mean(), users.var(ddof=1))
    )


def test_rare_daily_conversions_are_not_taken_for_a_frequency_table():
    columns = {"variant": [*"AABB"], "day": [1, 2] * 2, "users": [50] * 4, "conversions": [0, 1, 1, 0]}
    assert ab.gather(pd.DataFrame(columns), guess(columns)).metrics[0].samples[0].events == 1


def test_columns_that_mark_the_group_are_not_results():
    treated = np.arange(200) % 2
    assert guess({"control": 1 - treated, "treatment": treated, "converted": WON}).metric == "converted"
