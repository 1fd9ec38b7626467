"""What is settled, what is asked, and the numbers that the answers lead to."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from stats_core import InputError, OpenQuestions, ab
from tests.support import check_renaming, renamed

USERS = ab.checkout_example(4000)
PAIR = USERS[["variant", "converted"]]


def asked(frame, **given):
    return {each.option: each.candidates for each in ab.understand(frame, **given).questions}


def numbers(result):
    """The verdict and the lifts, whatever the groups are called."""
    lifts = sorted(
        tuple(np.round([*vars(each.difference).values()], 9)) for each in result.comparisons.values()
    )
    return result.verdict, lifts


def stores(weeks=(4, 4)):
    rng = np.random.default_rng(1)
    store = np.repeat(np.arange(40), np.resize(weeks, 40))
    sales = rng.normal(50, 8, 40)[store] + rng.normal(0, 1, store.size)
    return pd.DataFrame(
        {"store_id": store, "variant": np.where(store < 20, "control", "promo"), "sales": sales}
    )


def daily(days=14, seed=0):
    rng = np.random.default_rng(seed)
    users = rng.binomial(3000, 0.5, days)
    frame = pd.DataFrame(
        {
            "date": np.repeat(pd.date_range("2026-03-02", periods=days), 2),
            "variant": ["control", "b"] * days,
            "users": np.column_stack([users, 3000 - users]).ravel(),
        }
    )
    return frame.assign(revenue=rng.binomial(frame.users, np.repeat(rng.uniform(0.01, 0.03, days), 2)) * 25)


FUNNEL = pd.DataFrame(
    {"group": ["A", "B"], "viewed": [9000, 9050], "cart": [2000, 2100], "purchase": [400, 520]}
)
TABLES = {
    "users": USERS,
    "summary": ab.summary_example(),
    "broken": ab.broken_example().drop(columns="device"),
    "stores": stores(),
    "daily revenue": daily(),
    "harm": PAIR.rename(columns={"converted": "churned"}),
    "words": PAIR.assign(converted=PAIR.converted.map({1: "yes", 0: "no"})),
    "frequencies": PAIR.value_counts().reset_index(),
}


@pytest.mark.parametrize("name", TABLES)
def test_meaningless_names_give_the_same_numbers_or_a_question(name):
    frame, expected = TABLES[name], numbers(ab.analyze(TABLES[name]))
    for shares in ({}, {"labels": 0}, {"columns": 0}):
        check_renaming(frame, lambda table, _: numbers(ab.analyze(table)), expected, **shares)


@pytest.mark.parametrize("name", TABLES)
def test_under_meaningless_names_the_answers_lead_back_to_the_same_numbers(name):
    truth, (frame, words) = ab.understand(TABLES[name]).arguments, renamed(TABLES[name], 0)
    given = {}
    while questions := ab.understand(frame, **given).questions:
        answer = truth[questions[0].option]
        is_name = not questions[0].role.choices
        given[questions[0].option] = words.get(answer, answer) if is_name else answer
        assert given[questions[0].option] in questions[0].candidates
    settled = ab.understand(frame, **given).arguments
    assert numbers(ab.analyze(frame, **settled)) == numbers(ab.analyze(TABLES[name]))


def test_a_call_that_names_its_columns_keeps_the_defaults():
    frame = ab.checkout_example().rename(columns={"converted": "churned"})
    assert ab.analyze(frame, arm="variant", control="control", metric="churned").verdict == "ship"
    assert ab.analyze(frame, metric="churned").verdict == "harmful"
    with pytest.raises(InputError, match="cannot be used"):
        ab.analyze(frame, arm="variant", control="control", metric="churned", goal="up")


def test_with_only_the_direction_open_the_change_is_measured():
    with pytest.raises(OpenQuestions) as raised:
        ab.analyze(PAIR.rename(columns={"converted": "flagged"}))
    assert (
        raised.value.measured.result["comparisons"]["new checkout"].p_value
        == ab.analyze(PAIR).comparisons["new checkout"].p_value
    )


@pytest.mark.parametrize(
    ("frame", "option", "likeliest"),
    [
        (PAIR.assign(variant=PAIR.variant.mask(PAIR.index % 200 == 0, "both")), "skip_groups", "both"),
        (PAIR[(PAIR.variant == "control") | (PAIR.index % 9 == 0)], "split", "90/10"),
        (PAIR[(PAIR.variant == "control") | (PAIR.index % 3 > 0)], "split", "even"),
        (PAIR.assign(experiment=np.repeat(["logo", "price"], 2000)), "experiment", "logo"),
        (PAIR.assign(user_id=PAIR.groupby("variant").cumcount()), "unit", "user_id"),
        (stores().rename(columns={"store_id": "shop"}), "unit", "shop"),
        (stores((2, 6)), "repeats", "average"),
        (USERS[["variant", "revenue"]].replace({"revenue": {0: np.nan}}), "blanks_as_zero", True),
        (USERS[["variant", "revenue"]].assign(bounced=USERS.index % 2), "metric", "revenue"),
        (FUNNEL, "users", "viewed"),
        (FUNNEL[["group", "viewed", "cart"]].rename(columns={"viewed": "users"}), "summed_as", "count"),
    ],
)
def test_what_the_table_leaves_open_is_asked(frame, option, likeliest):
    assert asked(frame)[option][0] == likeliest


def test_a_small_sample_ratio_mismatch_is_no_question():
    assert ab.analyze(PAIR[(PAIR.variant == "control") | (PAIR.index % 6 > 0)]).verdict == "invalid"


def test_the_chosen_experiment_is_read_alone():
    frame = PAIR.assign(experiment=np.repeat(["logo", "price"], 2000))
    assert numbers(ab.analyze(frame, experiment="price")) == numbers(ab.analyze(PAIR.tail(2000)))


def test_stores_are_the_units_as_in_scipys_test_of_their_means():
    frame = stores()
    means = frame.groupby(["variant", "store_id"]).sales.mean()
    oracle = stats.ttest_ind(means["promo"], means["control"], equal_var=False)
    assert ab.analyze(frame).comparisons["promo"].p_value == pytest.approx(oracle.pvalue)


@pytest.mark.parametrize("users", [1500, None])
def test_daily_totals_match_scipys_paired_test(users):
    frame = daily().assign(users=users) if users else daily().drop(columns="users")
    frame = frame.drop(index=5)  # a day that one group lacks is left out of both
    days = frame.pivot_table("revenue", "date", "variant").dropna() / (users or 1)
    oracle = stats.ttest_rel(days["b"], days["control"])
    given = {"running_totals": False} if users else {}
    found = ab.analyze(frame, **given).comparisons["b"]
    assert (found.method, found.p_value) == ("day_by_day", pytest.approx(oracle.pvalue))
    assert [found.difference.low, found.difference.high] == pytest.approx(list(oracle.confidence_interval()))
    for end in (found.relative.low, found.relative.high):
        assert stats.ttest_rel(days["b"], (1 + end) * days["control"]).pvalue == pytest.approx(0.05)


@pytest.mark.parametrize("name", ["revenue", "orders"])
def test_whole_amounts_are_never_taken_for_buyers(name):
    frame = daily().rename(columns={"revenue": name})
    assert ab.analyze(frame).comparisons["b"].method == "day_by_day"


def test_totals_with_no_days_are_refused_with_the_way_forward():
    with pytest.raises(InputError, match="one row for each user"):
        ab.analyze(daily().groupby("variant", as_index=False)[["users", "revenue"]].sum())
    with pytest.raises(InputError, match="number of users"):
        ab.analyze(pd.DataFrame({"variant": ["control", "b"], "conversion_rate": [0.03, 0.05]}))


@pytest.mark.parametrize(("column", "spread"), [("sd", 5), ("variance", 25), ("std_error", 0.25)])
def test_averages_with_a_spread_match_scipy(column, spread):
    frame = pd.DataFrame({"variant": ["control", "b"], "n": 400, "mean_score": [60, 60.9], column: spread})
    oracle = stats.ttest_ind_from_stats(60.9, 5, 400, 60, 5, 400, equal_var=False)
    assert ab.analyze(frame, goal="higher").comparisons["b"].p_value == pytest.approx(oracle.pvalue)


@pytest.mark.parametrize(
    ("users", "rates", "verdict"),
    [
        (10**6, [0.0549, 0.0561], "ship"),
        (10**6, [5, 7], "ship"),
        (10**6, [5, 6], "inconclusive"),
        (10**6, [5.4, 5.5], "inconclusive"),
    ],
)
def test_a_rate_allows_for_its_rounding(users, rates, verdict):
    frame = pd.DataFrame({"variant": ["control", "b"], "users": users, "conversion rate": rates})
    assert ab.analyze(frame).verdict == verdict


def test_the_worth_of_a_year_matches_scipys_truncated_normal():
    design = ab.Design(value=40, yearly_users=10**6)
    found = ab.analyze_counts({"A": (500, 10_000), "B": (540, 10_000)}, design=design)
    worth = found.comparisons["B"].difference.scaled(4e7)
    error = (worth.high - worth.low) / 2 / stats.norm.ppf(0.975)
    loss = -stats.truncnorm.mean(-np.inf, -worth.value / error, worth.value, error)
    assert (found.impact.worth, found.impact.loss_if_wrong) == (worth, pytest.approx(loss))
    assert found.impact.expected_loss == pytest.approx(loss * stats.norm.cdf(0, worth.value, error))
    assert ab.analyze(USERS, design=ab.Design(value=1)).impact.users == pytest.approx(4000 / 14 * 365)


def test_evan_millers_calculator_mirrors_a_rate_over_half():
    assert {each.code: each.users for each in ab.compare_formulas(0.9, 0.05)}["evan_miller"] in (599, 600)


def test_users_in_two_groups_are_left_out_without_a_question_about_their_rows():
    frame = PAIR.assign(user_id=range(4000), latency=np.arange(4000) % 97).drop(columns="converted")
    swapped = dict(zip(labels := frame.variant.unique(), labels[::-1], strict=True))
    frame = pd.concat([frame, frame.head(150).assign(variant=frame.variant.map(swapped))])
    assert not asked(frame)
    assert sum(ab.analyze(frame).users.values()) == 3850


def test_a_groups_size_beside_each_of_its_users_is_no_denominator():
    frame = pd.DataFrame(
        {"group": ["control", "treatment"] * 50, "n_trials": 50, "converted": np.arange(100) % 5 // 4}
    )
    frame["minutes"] = np.arange(100) // 2
    assert ab.analyze(frame).users == {"control": 50, "treatment": 50}
    assert ab.understand(frame)["others"] == ("minutes",)


def test_a_result_that_separates_the_groups_is_no_cluster():
    frame = pd.DataFrame(
        {"user_id": range(60), "group": ["A", "B"] * 30, "converted": np.arange(60) % 3 // 2}
    )
    frame["clicks"] = np.arange(60) % 8 // 2 + 10 * (frame.group == "B")
    assert ab.understand(frame).require()["unit"] == "user_id"


@pytest.mark.parametrize("labels", [[0, 1, 2], ["A: plain", "B: reviews", "C: video"]])
def test_the_first_of_a_series_is_the_control(labels):
    frame = pd.DataFrame({"group": labels[::-1], "users": 5000, "conversions": [300, 280, 250]})
    assert ab.analyze(frame).control == labels[0]


@pytest.mark.parametrize("labels", [[0, 1], [1, 2, 3], ["B: reviews", "C: video"]])
def test_labels_that_begin_no_series_leave_the_control_open(labels):
    assert "control" in asked(pd.DataFrame({"group": labels, "users": 5000, "conversions": 250}))


def test_a_tables_own_rate_shows_its_denominator():
    assert "users" in asked(FUNNEL)
    assert ab.understand(FUNNEL.assign(purchase_rate=FUNNEL.purchase / FUNNEL.viewed))["users"] == "viewed"
    assert "users" not in asked(FUNNEL.assign(purchase_rate=FUNNEL.purchase / FUNNEL.viewed))


def test_a_row_of_differences_is_named_and_left_out():
    frame = pd.DataFrame({"group": ["A", "B", "B vs A"], "users": [900, 910, 1810], "orders": [90, 120, 30]})
    found = ab.understand(frame).require()
    assert found["skip_groups"] == ("B vs A",)
    assert "B vs A" in str(found.left_out[0])


def test_what_only_one_group_could_do_is_not_the_groups_but_may_be_the_metric():
    sent = np.arange(400) % 2
    frame = pd.DataFrame(
        {"paid": np.arange(400) % 37, "email": sent, "opened": sent * (np.arange(400) % 3 > 0)}
    )
    found = ab.understand(frame)
    assert (found["arm"], asked(frame)["metric"]) == ("email", ("paid", "opened"))
    assert "metric" not in asked(frame.rename(columns={"paid": "revenue"}))
    assert "“email”" in str(found.questions[0].text)
    assert "arm" in asked(frame.assign(opened=np.arange(400) % 3 > 0))
    assert not ab.suits(frame)


def test_a_funnel_step_that_is_even_by_luck_is_not_preselected():
    frame = daily().assign(impressions=lambda rows: rows.users * np.where(rows.variant == "b", 9, 14))
    assert asked(frame.rename(columns={"users": "views"}))["users"][0] is None


def test_labels_stay_whole_numbers_beside_a_blank():
    frame = PAIR.assign(variant=(PAIR.variant != "control").astype(float).mask(PAIR.index == 0))
    assert list(map(str, ab.analyze(frame).users)) == ["0", "1"]


@pytest.mark.parametrize("name", ["users", "summary"])
def test_labels_that_differ_in_capitals_or_spaces_are_one_group(name):
    frame = TABLES[name]
    typed = frame.assign(variant=frame.variant.mask(frame.index % 5 == 0, frame.variant.str.title() + " "))
    assert numbers(ab.analyze(typed)) == numbers(ab.analyze(frame))
    assert "“Control ” is taken as “control”." in map(str, ab.understand(typed).left_out)


@pytest.mark.parametrize("control", ["control", "Control"])
def test_the_control_may_be_named_in_any_of_its_spellings(control):
    frame = pd.DataFrame({"variant": ["control", "b"] * 50, "converted": [0, 0, 1, 1] * 25})
    typed = frame.assign(variant=frame.variant.mask(frame.index == 0, "Control"))
    assert numbers(ab.analyze(typed, control=control)) == numbers(ab.analyze(frame))


def test_totals_without_users_allow_for_an_uneven_split():
    even = daily().drop(columns="users")
    uneven = even.assign(revenue=even.revenue * np.where(even.variant == "b", 0.2, 1.8))
    assert "split" in asked(uneven)
    assert numbers(ab.analyze(uneven, design=ab.Design(split=(9, 1)))) == numbers(ab.analyze(even))


def test_a_table_of_statistics_is_refused_before_any_question():
    frame = pd.DataFrame({"Metric": ["z", "p-value", "lift"], "Value": [-1.24, 0.22, -0.012]})
    with pytest.raises(InputError, match="number of users"):
        ab.understand(frame)
