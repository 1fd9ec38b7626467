import numpy as np
import pandas as pd
import pytest

from stats_core import InputError, read_table
from stats_core.correlation import Pattern, correlate, examine, findings, pure_noise, same_r, shop_example


def noise(rows, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 4)), columns=list("xyuv"))


def found_in(frame, method="pearson"):
    return {(each.pattern, each.a, each.b): each for each in findings(frame, correlate(frame, method=method))}


def test_the_shop_has_a_reversal_and_a_curve():
    assert list(found_in(shop_example())) == [
        (Pattern.REVERSAL, "discount", "revenue"),
        (Pattern.CURVE, "age", "basket_size"),
    ]


def test_penguins_bills_reverse_within_species(data, expected):
    frame = read_table(data / "tables/penguins.csv").frame
    assert found_in(frame)[Pattern.REVERSAL, "bill_length_mm", "bill_depth_mm"].by == "species"
    pair = examine(frame, "bill_length_mm", "bill_depth_mm", by="species")
    assert {"pooled": pair.r.value, **pair.groups["r"]} == pytest.approx(
        expected["tables/penguins.csv"]["bill_length_vs_depth"]
    )


@pytest.mark.parametrize("name", ["anscombe.csv", "datasaurus.tsv"])
def test_stacked_data_sets_are_told_apart(data, expected, name):
    pair = examine(read_table(data / "tables" / name).frame, "x", "y", by="dataset")
    assert pair.groups["r"].to_dict() == pytest.approx(expected[f"tables/{name}"]["r_by_dataset"])


@pytest.mark.parametrize(("rows", "far"), [(30, 1), (200, 1), (200, 3), (20_000, 2)])
def test_a_correlation_that_rests_on_a_few_rows(rows, far):
    frame = noise(rows)
    frame.loc[: far - 1, ["x", "y"]] += 1.5 * np.sqrt(rows / far)
    found = found_in(frame)
    assert list(found) == [(Pattern.FEW_ROWS, "x", "y")]
    finding = found[Pattern.FEW_ROWS, "x", "y"]
    assert finding.rows == far
    assert finding.instead == pytest.approx(frame[far:].corr().loc["x", "y"])
    assert not found_in(frame, "spearman")


@pytest.mark.parametrize("method", ["pearson", "kendall"])
@pytest.mark.parametrize("formula", ["y = x * x + 0.3 * y", "x = sin(2 * y) + 0.3 * x"])
def test_a_curve_is_found_either_way_round(formula, method):
    assert list(found_in(noise(300).eval(formula).mask(noise(300, 1) > 1.5), method)) == [
        (Pattern.CURVE, "x", "y")
    ]


@pytest.mark.parametrize("timed", [True, False])
def test_two_columns_that_only_drift(timed):
    frame = noise(200)
    frame[["x", "y"]] += np.linspace(0, 10, 200)[:, None]
    if timed:
        frame = frame.assign(when=pd.date_range("2024", periods=200)).sample(frac=1, random_state=0)
    assert list(found_in(frame)) == [(Pattern.DRIFT, "x", "y")]


def test_a_plain_relationship_raises_no_alert_even_sorted_or_wandering():
    frame = noise(400).eval("y = x + 0.4 * y").assign(group=["a", "b"] * 200)
    assert not found_in(frame)
    assert not found_in(frame.sort_values("x"))
    assert not found_in(frame[["x", "y"]].cumsum().assign(when=pd.date_range("2024", periods=400)))


def test_a_long_pair_is_binned_or_sampled_and_its_line_fits_every_row():
    frame = noise(10_000).eval("y = 3 * x + y + 7").assign(group=["a", "b"] * 5000)
    pair = examine(frame, "x", "y")
    assert pair.density.counts.sum() == 10_000
    ends, heights = pair.clouds[0].line
    np.testing.assert_allclose(heights, np.polyval(np.polyfit(frame["x"], frame["y"], 1), ends))
    assert [len(cloud.x) for cloud in examine(frame, "x", "y", by="group").clouds] == [1500, 1500]


def test_categories_give_boxes_and_counts():
    frame = shop_example().assign(old=lambda f: f["age"] > 50)
    boxes = examine(frame, "revenue", "plan").boxes.set_index("label")
    assert boxes["median"].to_dict() == pytest.approx(frame.groupby("plan")["revenue"].median().to_dict())
    counts = examine(frame, "plan", "old").counts.sort_index().sort_index(axis=1)
    np.testing.assert_array_equal(counts, pd.crosstab(frame["plan"], frame["old"]))


def test_a_pair_needs_two_columns_and_a_third_to_group_by():
    with pytest.raises(InputError, match="different"):
        examine(shop_example(), "age", "age")
    with pytest.raises(InputError, match="third column"):
        examine(shop_example(), "age", "revenue", by="minutes")


@pytest.mark.parametrize("r", [-0.95, 0, 0.7])
def test_every_shape_has_the_same_r(r):
    assert [
        np.corrcoef(part["x"], part["y"])[0, 1] for _, part in same_r(r).groupby("shape")
    ] == pytest.approx([r] * 6)


def test_about_one_pair_in_twenty_of_pure_noise_passes_the_textbook_test():
    found = pure_noise(100, 100)
    assert found.threshold == pytest.approx(0.1966, abs=1e-4)  # t = 1.9845 on 98 degrees of freedom
    assert found.passing / 4950 == pytest.approx(0.05, abs=0.01)
    assert found.correlations.real.empty


def test_a_fan_of_lines_is_no_curve():
    rng = np.random.default_rng(0)
    units = rng.uniform(200, 4000, 400)
    frame = pd.DataFrame({"units": units, "gross": units * rng.choice([6, 15, 22, 140, 350], 400)})
    assert not findings(frame, correlate(frame))
