import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score

from stats_core import explore


@pytest.fixture
def homes():
    return explore.homes_example().set_axis(
        ["area", "beds", "age", "district", "garden", "price", "each"], axis=1
    )


def test_effects_agree_with_statsmodels(homes):
    found = explore.drivers(homes, target="price", using=["area", "district", "garden"])
    model = smf.ols("price ~ area + C(district, Treatment('Suburbs')) + garden", homes).fit(cov_type="HC3")
    assert found.effects["level"].tolist() == [None, "Old town", "Riverside", "yes"]
    order = [4, 1, 2, 3]
    assert found.effects["effect"].tolist() == pytest.approx(model.params.iloc[order].tolist())
    widths = (found.effects["high"] - found.effects["low"]) / np.ptp(
        model.conf_int().iloc[order].to_numpy(), axis=1
    )
    assert widths.between(1, 1.02).all()
    assert found.importance.sum() == pytest.approx(model.rsquared)


def test_held_out_fit_agrees_with_scikit_learn_and_noise_explains_nothing(homes):
    oracle = cross_val_score(LinearRegression(), homes[["area", "age"]], homes["price"]).mean()
    assert explore.drivers(homes, target="price", using=["area", "age"]).explained == pytest.approx(
        oracle, abs=0.02
    )
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 16))).add_prefix("x")
    assert explore.drivers(noise, target="x0").explained < 0


def test_repeated_people_get_statsmodels_clustered_errors():
    random = np.random.default_rng(0)
    person = np.repeat(np.arange(200), 5)
    frame = pd.DataFrame({"x": random.normal(size=200)[person], "user_id": person})
    frame["y"] = frame["x"] + random.normal(size=200)[person] + random.normal(size=1000)
    effect = explore.drivers(frame, target="y").effects.iloc[0]
    oracle = smf.ols("y ~ x", frame).fit(cov_type="cluster", cov_kwds={"groups": person}).conf_int().loc["x"]
    assert [effect["low"], effect["high"]] == pytest.approx(oracle, abs=0.01)


def test_a_yes_no_target_is_in_points_of_probability(homes):
    effect = explore.drivers(homes, target="garden", using=["age"]).effects["effect"][0]
    assert effect == pytest.approx(np.polyfit(homes["age"], homes["garden"] == "yes", 1)[0])


@pytest.mark.parametrize(
    "leak",
    [
        lambda homes: homes["price"] * 0.92,
        lambda homes: homes["price"] + homes["fee"],
        lambda homes: (homes["price"] / homes["area"]).round(),
        lambda homes: np.where(homes["price"] > 400_000, "dear", "cheap"),
    ],
)
def test_a_driver_that_contains_the_target_is_left_out(homes, leak):
    homes = homes.drop(columns="each").assign(fee=np.random.default_rng(0).gamma(2, 9000, 600).round())
    found = explore.drivers(homes.assign(other=leak(homes)), target="price", using=["area", "fee", "other"])
    assert list(found.leaks) == ["other"]
    assert set(found.effects["column"]) == {"area", "fee"}


def test_a_strong_driver_is_no_leak(homes):
    homes["rent"] = 12 * homes["area"] + 3 * homes["age"] + np.random.default_rng(0).normal(0, 15, 600)
    assert not explore.drivers(homes, target="rent", using=["area", "age"]).leaks


def test_exact_repeats_are_left_out(homes):
    found = explore.drivers(homes.assign(feet=homes["area"] * 10.76), target="price", using=["area", "feet"])
    assert list(found.excluded) == ["feet"]


def test_default_drivers_keep_a_person_s_details_and_drop_the_target_s_parts():
    random = np.random.default_rng(0)
    people = pd.DataFrame({"height": random.normal(170, 9, 60), "sex": random.choice(["f", "m"], 60)})
    frame = people.loc[people.index.repeat(5)].assign(a=random.random(300), b=random.random(300))
    frame["both"] = frame["a"] + frame["b"]
    assert explore.understand_drivers(frame, target="both")["using"] == ("height", "sex")
