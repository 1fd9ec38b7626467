from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from stats_core import InputError, OpenQuestions, explore, read_table


@pytest.fixture
def noise():
    random = np.random.default_rng(5)
    frame = pd.DataFrame(random.lognormal(0, 0.5, (500, 6)).round(2), columns=list("abcdef"))
    return frame.assign(team=random.choice(["red", "blue", "green"], 500))


def found(frame, **given):
    return [(each.kind, set(each.columns)) for each in explore.findings(frame, **given)]


def test_noise_has_no_findings_and_says_how_much_was_tried(noise):
    nothing = explore.findings(noise)
    assert (list(nothing), nothing.tests) == ([], 21)


@pytest.mark.parametrize(
    "made",
    [
        lambda frame: frame["a"] * 1.8 + 32,
        lambda frame: frame["a"] + frame["b"] + frame["c"],
        lambda frame: (frame["a"] * frame["b"]).round(3),
        lambda frame: frame[["a", "b", "c"]].mean(axis=1).round(2),
        lambda frame: pd.cut(frame["a"], [0, 0.8, 1.5, 99], labels=["s", "m", "l"]).astype(str),
        lambda frame: np.log(frame["a"]),
        lambda frame: frame["a"] + frame["b"] + frame.index % 7 / 20,
        lambda frame: frame["a"] * frame["b"] * (1 + frame.index % 7 / 40),
        lambda frame: (frame["a"] / frame["b"]).where(frame.index % 25 > 0, 0.1),
        lambda frame: frame["team"].map({"red": 1, "blue": 2, "green": 3}),
    ],
)
def test_what_is_true_by_construction_is_no_finding(noise, made):
    assert found(noise.assign(made=made(noise))) == []


def test_a_near_repeat_gives_no_second_finding(noise):
    noise["b"] += noise["a"]
    noise["again"] = noise["a"] + np.random.default_rng(0).normal(0, 0.05, 500)
    assert found(noise) == [("relation", {"a", "b"})]


def test_a_near_repeat_is_the_finding_if_there_is_no_other(noise):
    noise["again"] = noise["a"] + np.random.default_rng(0).normal(0, 0.05, 500)
    assert found(noise) == [("relation", {"a", "again"})]


def test_size_ranks_and_focus_narrows(noise):
    noise["b"] += 0.5 * noise["a"]
    noise["c"] += 1.5 * (noise["team"] == "red")
    assert found(noise) == [("groups", {"c", "team"}), ("relation", {"a", "b"})]
    assert found(noise, focus="a") == [("relation", {"a", "b"})]


def test_groups_that_lie_far_apart_are_a_finding(noise):
    noise["a"] = np.random.default_rng(0).uniform(size=500) + 2 * (noise["team"] == "red")
    assert found(noise) == [("groups", {"a", "team"})]


def test_flaws(noise):
    noise.loc[noise["team"] == "red", "a"] = 0
    noise.loc[(noise["team"] == "blue") & (noise["c"].index % 2 == 0), "b"] = np.nan
    assert found(noise) == [("zeros", {"a", "team"}), ("blanks", {"b", "team"})]


def test_a_few_people_with_many_rows_make_no_finding(noise):
    repeated = pd.concat([noise.head(25).assign(user_id=range(25))] * 20, ignore_index=True)
    assert found(repeated) == []
    assert found(repeated.rename(columns={"user_id": "K7"})) == []
    assert found(repeated.drop(columns="user_id"))


def test_a_survey_without_numbers():
    assert found(explore.survey_example().drop(columns="Years here"))[0] == (
        "groups",
        {"My manager listens to me", "Department"},
    )


def test_each_finding_is_what_its_view_gives():
    frame = explore.taxi_example()
    results = explore.findings(frame)
    assert {each.view for each in results} == {"compare_groups", "trend", "drivers"}
    for each in results:
        shown = getattr(explore, each.view)(frame, **each.arguments)
        if each.view == "drivers":
            shown = replace(shown, explained=np.nan, typical_error=np.nan)
        assert repr(shown) == repr(each.detail)


def test_titanic_has_sex_and_class_but_not_alive(data):
    results = [each.columns for each in explore.findings(read_table(data / "tables/titanic.csv"))]
    assert {("survived", "sex"), ("survived", "class")} <= set(results[:4])
    assert not any("alive" in columns for columns in results)


@pytest.mark.parametrize("clock", [np.arange(120), pd.date_range("2024", periods=120).astype(str), None])
def test_unrelated_walks_are_not_related_however_time_is_given(clock):
    walks = pd.DataFrame(np.random.default_rng(3).normal(size=(120, 5)).cumsum(axis=0), columns=list("abcde"))
    assert found(walks if clock is None else walks.assign(t=clock)) == []


def test_sorting_a_table_hides_nothing(noise):
    noise["b"] = 2 * noise["a"] + 0.8 * noise["b"]
    assert found(noise.sort_values("b")) == [("relation", {"a", "b"})]


def panel(places, years=30):
    """Each place has its own levels of a and b, which are unrelated."""
    random = np.random.default_rng(2)
    levels = random.normal(size=(places, 2)).repeat(years, axis=0)
    frame = pd.DataFrame(levels + random.normal(0, 0.5, levels.shape), columns=["a", "b"])
    return frame.assign(year=np.tile(np.arange(1990, 1990 + years), places), at=frame.index // years)


def test_stacked_series_are_not_independent_rows():
    frame = panel(80)
    frame["nation"] = "N" + frame.pop("at").astype(str)
    reading = explore.understand_findings(frame)
    assert (reading["time"], reading["unit"], found(frame)) == ("year", "nation", [])


def test_numbered_places_are_groups_and_numbered_periods_are_the_time():
    frame = panel(20).rename(columns={"at": "state"})
    results = found(frame.assign(season=frame["year"] - 1989))
    assert sorted(results, key=lambda each: min(each[1])) == [
        ("groups", {"a", "state"}),
        ("groups", {"b", "state"}),
    ]


def test_a_bare_id_of_a_few_words_is_no_person(noise):
    assert explore.understand_findings(noise.rename(columns={"team": "ID"}))["unit"] is None


def test_a_rare_event_whose_rate_differs_by_half_is_a_finding():
    called = np.r_[np.arange(2500) < 240, np.arange(2500) < 155]
    frame = pd.DataFrame({"called": called, "team": np.repeat(["red", "blue"], 2500)}).sample(
        frac=1, random_state=0
    )
    assert found(frame) == [("groups", {"called", "team"})]


def test_a_last_year_with_fewer_rows_may_be_unfinished():
    counts = np.append(np.random.default_rng(0).poisson(200, 29), 90)
    frame = pd.DataFrame({"year": np.arange(1990, 2020).repeat(counts)})
    assert explore.trend(frame, time="year").may_be_partial
    assert found(frame) == []


def test_the_row_labels_of_a_saved_sample_are_no_measure(noise):
    saved = noise.sort_values("a", ignore_index=True).sample(300, random_state=0).to_csv()
    assert found(read_table(saved.encode())) == []


def test_a_numbered_kind_is_never_averaged(noise):
    noise["plantype"] = noise.pop("team").map({"red": 1, "blue": 2, "green": 3})
    noise["a"] += noise["plantype"] / 2
    assert [(each.kind, each.columns) for each in explore.findings(noise)] == [("groups", ("a", "plantype"))]


@pytest.mark.parametrize("labels", [2, 4, 30, 100])
def test_a_code_with_an_opaque_name_is_never_averaged(noise, labels):
    random = np.random.default_rng(0)
    noise["K7"] = random.integers(1, labels + 1, 500)
    noise["a"] += random.normal(size=labels + 1)[noise["K7"]]
    noise["team"] = np.where(noise["K7"] % 3 == 1, "red", noise["team"])
    assert explore.understand_findings(noise)["categories"] == ("K7",)
    for each in explore.findings(noise):
        assert each.view == "compare_groups"
        assert each.columns[0] != "K7" or each.detail.measure == "rate"
        assert repr(explore.compare_groups(noise, **each.arguments)) == repr(each.detail)


@pytest.mark.parametrize("scale", [1.5, 20])
def test_whole_numbers_that_another_column_follows_are_amounts(noise, scale):
    noise["K7"] = (np.log(noise["a"] * noise["b"]) * scale + 80).round()
    noise["c"] = np.log(noise.pop("a"))
    assert explore.understand_findings(noise)["categories"] == ()
    assert found(noise.drop(columns="b")) == [("relation", {"K7", "c"})]


@pytest.mark.parametrize(
    ("name", "mean", "is_code"),
    [
        ("exercise_per_week", 25, False),
        ("tenure_month", 30, False),
        ("gestation_week", 25, False),
        ("children", 0.6, False),
        ("số con", 0.6, False),
        ("mã cửa hàng", 10, True),
        ("pickup_hour", 10, True),
    ],
)
def test_an_amount_is_not_taken_for_a_code_by_its_name(noise, name, mean, is_code):
    noise[name] = np.random.default_rng(0).poisson(mean, len(noise))
    noise["a"] += noise[name]
    assert explore.understand_drivers(noise, target="a")["categories"] == ((name,) if is_code else ())


def test_long_is_a_coordinate_only_beside_a_latitude(noise):
    noise["long jump"] = noise["a"] + np.random.default_rng(0).normal(size=len(noise))
    assert found(noise) == [("relation", {"a", "long jump"})]
    assert found(noise.rename(columns={"long jump": "long", "b": "lat"})) == []


def test_a_doubtful_missing_value_code_is_asked_about(noise):
    noise.loc[noise["team"] == "red", "a"] = 9999
    with pytest.raises(OpenQuestions, match="9999"):
        explore.findings(noise)
    assert found(noise, missing=[9999]) == [("blanks", {"a", "team"})]


@pytest.mark.parametrize(("name", "units"), [("currency", "VND USD EUR"), ("basis", "yearly hourly week")])
def test_amounts_in_several_units_are_not_averaged(noise, name, units):
    noise.loc[noise["team"] == "red", "a"] *= 2000
    noise[name] = noise.pop("team").map(dict(zip(["red", "blue", "green"], units.split(), strict=True)))
    assert found(noise) == []


def test_numbers_that_count_the_rows_are_a_measure_only_if_another_follows_them(noise):
    steps = np.arange(500) + 1
    assert found(noise.sort_values("team").assign(case=steps)) == []
    assert found(noise.assign(dose=steps, a=noise["a"] + steps / 100)) == [("relation", {"a", "dose"})]


def test_a_random_walk_seldom_passes_for_the_response_to_a_dose():
    walks = np.random.default_rng(0).normal(size=(100, 40)).cumsum(axis=1)
    assert sum(bool(found(pd.DataFrame({"dose": np.arange(40), "a": walk}))) for walk in walks) <= 5


def test_a_link_through_a_third_column_is_no_finding(noise):
    noise["b"] += noise["a"]
    noise["c"] += noise["a"]
    assert {"b", "c"} not in [columns for _, columns in found(noise)]


def test_wandering_series_differ_in_level():
    frame = panel(12, years=200).rename(columns={"at": "store"}).drop(columns="b")
    frame["a"] += np.random.default_rng(0).normal(0, 0.3, (12, 200)).cumsum(axis=1).ravel()
    assert ("groups", {"a", "store"}) in found(frame)


def test_a_short_panel_with_its_years_falling():
    reading = explore.understand_findings(panel(40, years=4).iloc[::-1])
    assert (reading["time"], reading["unit"]) == ("year", "at")


def test_a_product_with_negative_values_is_no_finding(noise):
    noise["a"] -= 1
    result = explore.findings(noise.assign(made=noise["a"] * noise["b"] / 600))
    assert ("made", {"a", "b"}) in [(each.made, set(each.parts)) for each in result.by_construction]


@pytest.mark.parametrize(("name", "first", "places"), [("yearID", 1980, 12), ("congress", 80, 80)])
@pytest.mark.parametrize("by_period", [False, True])
def test_columns_of_a_panel_that_only_share_a_trend_are_not_linked(name, first, places, by_period):
    random, period = np.random.default_rng(1), np.tile(np.arange(20), places)
    frame = pd.DataFrame({"place": np.repeat([f"p{at}x" for at in range(places)], 20), name: first + period})
    for column in "abc":
        frame[column] = random.normal(period / 8 + random.normal(size=places).repeat(20))
    frame["d"] = frame["c"] + random.normal(size=len(frame))
    frame = frame[random.random(len(frame)) > 0.1].sort_values(name if by_period else "place", kind="stable")
    assert explore.understand_findings(frame)["time"] == name
    assert [columns for _, columns in found(frame) if columns <= set("abcd")] == [{"c", "d"}]


def test_a_table_sorted_by_a_count_has_no_time(noise):
    assert explore.understand_findings(noise.assign(rooms=np.arange(500) // 25))["time"] is None


@pytest.mark.parametrize("scale", [1e300, 1e-300])
def test_numbers_of_extreme_size_are_left_out_and_named(noise, scale):
    noise["a"] *= scale
    assert found(noise) == []
    with pytest.raises(InputError, match="too large or too small"):
        explore.compare_groups(noise, outcome="a", by="team")


def test_a_grid_of_settings_has_no_time():
    grid = pd.DataFrame({"speed": np.tile(np.arange(80, 100), 10), "spin": np.arange(200) // 20 * 100})
    assert explore.understand_findings(grid.assign(misses=np.sqrt(grid.index)))["time"] is None
