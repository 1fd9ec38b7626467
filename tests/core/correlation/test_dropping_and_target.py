import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.outliers_influence import variance_inflation_factor

from stats_core import InputError, read_table
from stats_core.correlation import Why, drivers, guess_target, lesson_example, redundancy, shop_example


def normal(rows, names, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, len(names))), columns=list(names))


def statsmodels_vif(frame):
    design = sm.add_constant(frame.dropna()).to_numpy()
    return [variance_inflation_factor(design, at) for at in range(1, design.shape[1])]


def test_the_lesson_drops_one_of_its_near_copies_until_noise_parts_them():
    found = redundancy(lesson_example())
    assert found.drop == ["feature_2"]
    assert found.reasons["feature_2"].by == ("feature_0",)
    assert list(found.reduced()) == ["feature_0", "feature_1", "feature_3"]
    assert redundancy(lesson_example(noise=2)).drop == []


def test_vif_before_and_after_equals_statsmodels():
    frame = normal(300, "abcde").eval("e = a + b - c + 0.1 * e").mask(normal(300, "abcde", 1) > 2)
    found = redundancy(frame)
    np.testing.assert_allclose(found.vif, statsmodels_vif(frame), rtol=1e-9)
    np.testing.assert_allclose(found.vif_after, statsmodels_vif(frame.dropna().drop(columns=found.drop)))
    assert (found.drop, found.reasons["e"].why, found.n) == (["e"], Why.EXPLAINED, len(frame.dropna()))


def test_vif_has_an_intercept():
    frame = pd.DataFrame({"a": [99, 99, 101, 101], "b": [99, 101, 99, 101]})
    assert redundancy(frame).vif.tolist() == pytest.approx([1, 1])


def test_longleys_and_the_wines_vifs(data, expected):
    rows = (data / "nist/Longley.dat").read_text().strip().splitlines()[-16:]
    longley = pd.DataFrame(np.loadtxt(rows), columns=["y", *(f"x{at}" for at in range(1, 7))])
    wine = read_table(data / "tables/winequality-red.csv").frame
    assert redundancy(longley, target="y").vif.to_dict() == pytest.approx(
        expected["nist/Longley.dat"]["vif"], rel=1e-9
    )
    assert redundancy(wine, target="quality").vif.to_dict() == pytest.approx(
        expected["tables/winequality-red.csv"]["vif"], rel=1e-9
    )


def test_the_two_sums_in_ames_are_named(data):
    found = redundancy(read_table(data / "tables/ames.csv").frame)
    assert {each.equation.column: each.equation.terms for each in found.reasons.values()} == {
        "Total Bsmt SF": pytest.approx(dict.fromkeys(["BsmtFin SF 1", "BsmtFin SF 2", "Bsmt Unf SF"], 1)),
        "Gr Liv Area": pytest.approx(dict.fromkeys(["1st Flr SF", "2nd Flr SF", "Low Qual Fin SF"], 1)),
    }
    assert np.isinf(found.vif).sum() == 8


def test_equations_are_in_the_columns_units_and_solved_for_the_total():
    frame = (
        normal(50, ["total", "a", "b", "celsius"])
        .eval("total = a + b")
        .eval("fahrenheit = 1.8 * celsius + 32")
    )
    total, heat = (each.equation for each in redundancy(frame).reasons.values())
    assert (total.column, total.terms, total.constant) == ("total", pytest.approx({"a": 1, "b": 1}), 0)
    assert (heat.terms, heat.constant) == (pytest.approx({"celsius": 1.8}), pytest.approx(32))


def test_the_target_stays_and_so_does_the_twin_closer_to_it():
    assert redundancy(lesson_example(), target="feature_2").drop == []
    frame = normal(500, "aby").eval("b = a + 0.2 * b").eval("y = b + 0.1 * y")
    assert redundancy(frame, target="y").drop == ["a"]


def test_relabelled_columns_are_dropped_and_a_leak_is_named(data):
    found = redundancy(read_table(data / "tables/titanic.csv").frame, target="survived")
    assert {name: (each.why, *each.by) for name, each in found.reasons.items()} == {
        "class": (Why.RELABELLED, "pclass"),
        "embark_town": (Why.RELABELLED, "embarked"),
        "alive": (Why.LEAKS_TARGET, "survived"),
    }


def test_a_mostly_blank_column_does_not_cost_the_others_their_rows():
    frame = (
        lesson_example().assign(rare=[*np.random.default_rng(1).normal(size=9), *[None] * 91]).astype(float)
    )
    found = redundancy(frame)
    assert (found.n, found.drop, list(found.excluded)) == (100, ["feature_2"], ["rare"])


@pytest.mark.parametrize("rows", [20, 33])
def test_few_rows_to_a_column_drop_only_true_copies(rows):
    frame = normal(rows, [f"c{at}" for at in range(30)])
    assert redundancy(frame).drop == []
    assert redundancy(frame.assign(copy=frame["c0"] * 2)).drop == ["copy"]


def test_bad_options_are_refused():
    with pytest.raises(InputError, match="above 1"):
        redundancy(lesson_example(), threshold=1)
    with pytest.raises(InputError, match="cannot be used: an ID"):
        drivers(shop_example(), "customer_id")


@pytest.mark.parametrize("hold_categories", [False, True])
def test_partial_correlations_equal_those_from_statsmodels_t_values(hold_categories):
    frame = shop_example()[["plan", "age", "web_visits", "minutes", "discount", "revenue"]]
    found = drivers(frame, "revenue", hold_categories=hold_categories)
    design = (
        pd.get_dummies(frame, drop_first=True, dtype=float) if hold_categories else frame.drop(columns="plan")
    )
    fit = sm.OLS(design.pop("revenue"), sm.add_constant(design)).fit()
    partial = fit.tvalues / np.sqrt(fit.tvalues**2 + fit.df_resid)
    np.testing.assert_allclose(found.held["r"], partial[found.held.index])
    assert len(found.held) == 4
    assert (found.held.loc["discount", "r"] < 0) == hold_categories


def test_a_column_that_only_follows_the_cause_fades_when_it_is_held_fixed():
    frame = normal(500, ["cause", "echo", "price"]).eval("echo = echo + cause").eval("price = price + cause")
    found = drivers(frame, guess_target(frame))
    assert found.alone["real"].to_dict() == {"cause": True, "echo": True}
    assert found.held["real"].to_dict() == {"cause": True, "echo": False}


def test_a_target_of_two_labels_has_a_sign():
    frame = normal(300, "abc")
    found = drivers(
        frame.assign(churn=np.where(frame["c"] > frame["a"], "yes", "no")).drop(columns="c"), "churn"
    )
    assert found.positive == "yes"
    assert found.alone.loc["a", "high"] < 0 and found.held.loc["a", "high"] < 0


def test_a_target_that_is_a_sum_is_named_instead_of_held_fixed():
    found = drivers(shop_example(), "all_visits")
    assert found.held.empty
    assert set(found.equation.terms) == {"web_visits", "app_visits"}


def test_ames_prices_follow_quality_first(data, expected):
    frame = read_table(data / "tables/ames.csv").frame
    alone = drivers(frame, guess_target(frame)).alone
    assert alone["r"][alone["signed"]].head(2).to_dict() == pytest.approx(
        expected["tables/ames.csv"]["SalePrice_best"]
    )


def test_a_measure_in_two_units_is_not_held_fixed_against_itself():
    frame = normal(300, ["celsius", "other", "sales"]) * 10
    frame["sales"] += frame["celsius"]
    fit = sm.OLS(frame["sales"], sm.add_constant(frame[["celsius", "other"]])).fit()
    t = fit.tvalues["celsius"]
    held = drivers(frame.assign(fahrenheit=(frame["celsius"] * 1.8 + 32).round(1)), "sales").held
    assert list(held.index) == ["celsius", "other"]
    assert held.loc["celsius", "r"] == pytest.approx(t / np.sqrt(t**2 + fit.df_resid))
