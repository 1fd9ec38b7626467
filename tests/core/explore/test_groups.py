import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.oneway import anova_oneway

from stats_core import InputError, OpenQuestions, Table, explore, read_table
from stats_core.explore.scales import scale_of
from stats_core.explore.summaries import Summary


def ends(estimate):
    return [estimate.low, estimate.high]


@pytest.fixture
def frame():
    random = np.random.default_rng(3)
    group = np.repeat(list("abc"), [200, 150, 120])
    z = random.normal(size=470) + (group == "a")
    return pd.DataFrame(
        {"g": group, "z": z, "y": z + random.normal(size=470), "won": random.random(470) < 0.4}
    )


def test_means_agree_with_scipy_and_statsmodels(frame):
    found = explore.compare_groups(frame, outcome="y", by="g")
    y = dict(list(frame.groupby("g")["y"]))
    welch = [stats.ttest_ind(y[a], y[b], equal_var=False) for a, b in ("ab", "ac", "bc")]
    assert ends(found.pair("b", "a").difference.scaled(-1)) == pytest.approx(welch[0].confidence_interval())
    assert ends(found.level("c")) == pytest.approx(stats.ttest_1samp(y["c"], 0).confidence_interval())
    assert found.p_value == pytest.approx(anova_oneway(frame["y"], frame["g"]).pvalue, rel=1e-6, abs=0)
    holm = multipletests([each.pvalue for each in welch], method="holm")[1]
    assert found.pair("b", "c").p_adjusted == pytest.approx(holm[2])
    assert found.standout.label == "a"


def test_rates_agree_with_scipy(frame):
    found = explore.compare_groups(frame, outcome="won", by="g")
    table = pd.crosstab(frame["g"], frame["won"])
    assert found.p_value == pytest.approx(stats.chi2_contingency(table).pvalue)
    wilson = stats.binomtest(table.loc["a", True], 200).proportion_ci(method="wilson")
    assert ends(found.level("a")) == pytest.approx(wilson)
    assert not found.differing


def test_a_long_tail_is_compared_by_its_median(frame):
    frame["spend"] = np.exp(1.5 * frame["y"])
    found = explore.compare_groups(frame, outcome="spend", by="g")
    assert found.measure == "median"
    assert found.groups["value"].tolist() == pytest.approx(frame.groupby("g")["spend"].median().tolist())
    assert explore.compare_groups(frame, outcome="spend", by="g", measure="mean").measure == "mean"


def test_a_column_held_fixed_agrees_with_statsmodels(frame):
    found = explore.compare_groups(frame, outcome="y", by="g", hold=["z"])
    model = smf.ols("y ~ g + z", frame).fit(cov_type="HC3")
    assert found.pair("b", "a").difference.value == pytest.approx(model.params["g[T.b]"])
    assert ends(found.pair("b", "a").difference) == pytest.approx(model.conf_int().loc["g[T.b]"], abs=0.003)
    assert found.unadjusted.differing
    assert not found.differing


def test_a_column_that_is_the_grouping_cannot_be_held_fixed(frame):
    with pytest.raises(InputError, match="cannot be told apart"):
        explore.compare_groups(frame.assign(same=frame["g"].str.upper()), outcome="y", by="g", hold=["same"])


def test_before_and_after_is_scipys_paired_test_in_either_layout():
    random = np.random.default_rng(1)
    before = random.normal(50, 10, 30)
    wide = pd.DataFrame({"score_before": before, "score_after": before + random.normal(2, 2, 30)})
    oracle = stats.ttest_rel(wide["score_after"], before)
    long = wide.assign(who=[f"p{n}" for n in range(30)]).melt("who")
    for found in (
        explore.compare_groups(wide, outcome="score_after", by=None),
        explore.compare_groups(long, outcome="value", by="variable"),
    ):
        gap = found.pair("score_after", "score_before")
        assert ends(gap.difference) == pytest.approx(oracle.confidence_interval())
        assert gap.p_value == pytest.approx(oracle.pvalue)


def test_repeating_each_persons_rows_adds_no_evidence(frame):
    once = explore.compare_groups(frame, outcome="y", by="g")
    repeated = pd.concat([frame.assign(user_id=range(470))] * 4)
    assert explore.compare_groups(repeated, outcome="y", by="g").groups.equals(once.groups)
    with pytest.raises(OpenQuestions) as asked:
        explore.compare_groups(repeated.rename(columns={"user_id": "chick"}), outcome="y", by="g")
    assert (asked.value.questions[0].option, asked.value.questions[0].candidates[0]) == ("unit", "chick")


def test_groups_that_are_stretches_of_a_wandering_series_get_wider_intervals():
    walk = np.random.default_rng(2).normal(size=200).cumsum()
    frame = pd.DataFrame({"day": pd.date_range("2024", periods=200), "y": walk, "late": np.arange(200) > 99})
    widths = [
        np.ptp(
            ends(explore.compare_groups(frame, outcome="y", by="late", **given).pair(True, False).difference)
        )
        for given in ({}, {"time": None})
    ]
    assert widths[0] > 3 * widths[1]


@pytest.mark.parametrize(
    ("answers", "top"),
    [
        ("Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree", 2),
        ("Very dissatisfied|Somewhat dissatisfied|Somewhat satisfied|Very satisfied", 2),
        ("Never|Rarely|Sometimes|Often|Always", 2),
        ("Poor|Fair|Good|Very good|Excellent", 3),
        ("Not at all spicy|Not very spicy|Somewhat spicy|Very spicy", 2),
        ("1 - Awful|2|3|4|5 - Superb", 2),
        ("Hoàn toàn không đồng ý|Không đồng ý|Bình thường|Đồng ý|Hoàn toàn đồng ý", 2),
    ],
)
def test_survey_answers_are_put_in_order(answers, top):
    ordered = tuple(answers.split("|"))
    assert scale_of([*sorted(ordered), "Don't know"]) == (ordered, ordered[-top:])


@pytest.mark.parametrize(
    "labels", ["Sales|Support|Finance", "18-29|30-44|45-60", "1 - Sales|2 - Support|red"]
)
def test_categories_are_no_scale(labels):
    assert scale_of(labels.split("|")) is None


def test_a_category_as_the_outcome_asks_what_to_count(frame):
    with pytest.raises(OpenQuestions):
        explore.compare_groups(frame, outcome="g", by="won")
    found = explore.compare_groups(frame, outcome="g", by="won", counted=["a"])
    assert found.level(True).value == pytest.approx((frame["g"][frame["won"]] == "a").mean())


def test_a_filter_does_not_change_what_counts_as_yes(frame):
    table = Table(frame).where("g", none_of=["a"])
    assert explore.compare_groups(table, outcome="won", by="g").counted == (True,)


def test_pooled_summaries_equal_the_summary_of_all_rows(frame):
    pooled = Summary.pooled([Summary.of(y.to_numpy()) for _, y in frame.groupby("g")["y"]])
    assert [pooled.mean, pooled.variance, pooled.median] == pytest.approx(
        frame["y"].agg(["mean", "var", "median"])
    )


def test_titanic(data):
    found = explore.compare_groups(read_table(data / "tables/titanic.csv"), outcome="survived", by="class")
    assert found.groups["value"].round(3).tolist() == [0.630, 0.473, 0.242]


def test_the_staff_survey_singles_out_support(cases):
    table = read_table(cases / "staff_survey.csv")
    assert explore.compare_groups(table, outcome="I feel valued", by="Department").standout.label == "Support"
    assert {each.detail.standout.label for each in explore.findings(table)} == {"Support"}
