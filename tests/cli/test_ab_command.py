import json
import shlex

import pandas as pd
import pytest
from scipy import stats

from stats_core import ab
from tests.support import command


@pytest.fixture
def file(tmp_path):
    ab.checkout_example().to_csv(tmp_path / "test.csv", index=False)
    return tmp_path / "test.csv"


def result(*arguments):
    return json.loads(command("ab", *arguments, "--json").output)["result"]


def test_the_default_plan_is_the_pages():
    assert "31,234 users per group" in command("ab", "plan").output


@pytest.mark.parametrize(
    ("options", "groups"),
    [
        ("--rate 18 --lift 4 --absolute", [1569, 1569]),
        ("--split 90/10", [153873, 17097]),
        ("--mean 10 --spread 2 --lift 1 --absolute", [64, 64]),
        ("--goal lower", [28408, 28408]),
        ("--solve power --users 22000", [11000, 11000]),
    ],
)
def test_plan_options(options, groups):
    assert result("plan", *options.split())["groups"] == groups


def test_a_plan_from_history(file):
    assert result("plan", "--history", file)["baseline"] == pytest.approx(
        ab.checkout_example().converted.mean()
    )


def test_a_file_is_read_once_its_questions_are_answered(data):
    assert (
        "−0.82 points (−1.33 to −0.31)"
        in command(
            "ab",
            "read",
            data / "experiments/cookie_cats.csv",
            "--control",
            "gate_30",
            "--metric",
            "retention_7",
        ).output
    )


def test_read_options(file):
    assert result("read", file)["verdict"] == "ship"
    assert result("read", file, "--rate", 10, "--lift", 2)["verdict"] == "keep_running"
    found = result(
        "read",
        file,
        "--metric",
        "visits",
        "--before",
        "visits_before",
        "--must-not-rise",
        "revenue",
        "--goal",
        "higher",
        "--day",
        "",
    )
    assert found["reason"] == "guardrail"
    assert found["metrics"][0]["variance_removed"] > 0.3


@pytest.mark.parametrize(
    "options",
    [
        "--metric nothing",
        "--control nobody",
        "--mean 3",
        "--split a/b",
        "--metric device",
        "--squares revenue",
    ],
)
def test_bad_input_gets_one_sentence(file, options):
    outcome = command("ab", "read", file, *options.split())
    assert (outcome.exit_code, len(outcome.output.splitlines())) == (2, 1)


def test_doubtful_running_totals_are_settled_by_an_option(tmp_path):
    path = tmp_path / "weeks.csv"
    path.write_text("variant,week,users,orders\nA,1,5000,250\nB,1,5000,280\nA,2,9900,500\nB,2,9900,556\n")
    asked = command("ab", "read", path)
    assert (asked.exit_code, "--no-running-totals" in asked.stderr) == (2, True)
    assert "(9,900 users)" in command("ab", "read", path, "--running-totals").stdout
    assert "(14,900 users)" in command("ab", "read", path, "--no-running-totals").stdout


@pytest.mark.parametrize(
    ("files", "answers", "means"),
    [
        ("ab_code_9999.csv", "--missing 9999 --goal higher", [3.3668, 2.8763]),
        ("ab_multiple_label.csv", "--skip-group '$multiple'", [93 / 994, 169 / 998]),
        ("ab_group_not_named.csv", "--arm Promotion --control 1", [52.33, 47.3917]),
        ("ab_hour_is_no_metric.csv", "--metric yes --goal higher", [55 / 600, 95 / 600]),
        ("ab_daily_funnel.csv", "--counts Clicks", [3402 / 15435, 2948 / 15548]),
        ("ab_sheet_per_group.xlsx", "--counts Clicks", [3402 / 15435, 2948 / 15548]),
        ("ab_file_per_group_control.csv ab_file_per_group_test.csv", "--counts ''", [480.78571, 602.14286]),
        ("ab_funnel_steps.csv", "--counts 'View Page'", [498 / 10012, 612 / 9988]),
        ("ab_crosstab.csv", "--goal higher", [1500 / 2200, 1610 / 2250]),
    ],
)
def test_answering_a_cases_questions_gives_its_numbers(cases, files, answers, means):
    paths = [cases / name for name in files.split()]
    assert command("ab", "read", *paths).exit_code == 2
    lift = next(iter(result("read", *paths, *shlex.split(answers))["comparisons"].values()))
    assert [lift["control"]["mean"], lift["treatment"]["mean"]] == pytest.approx(means, rel=1e-4)


def test_a_report_overwrites_none_of_the_files_that_it_was_made_from(tmp_path):
    users = ab.checkout_example(2000)
    users[["user_id", "variant"]].to_csv(assigned := tmp_path / "assigned.csv", index=False)
    users.query("converted == 1")[["user_id", "revenue"]].to_csv(
        orders := tmp_path / "orders.csv", index=False
    )
    assert "would overwrite" in command("ab", "read", assigned, orders, "--html", orders).output
    assert orders.read_text().startswith("user_id")


def test_one_of_many_experiments_is_read_from_its_last_row(cases):
    path = cases / "ab_many_experiments_wide.csv"
    last = pd.read_csv(path).query("experiment_id == 'e2' and metric_id == 2").iloc[-1]
    found = result("read", path, "--experiment", "e2 / 1 / 2", "--running-totals", "--goal", "higher")
    oracle = stats.ttest_ind_from_stats(
        last.mean_t,
        last.variance_t**0.5,
        last.count_t,
        last.mean_c,
        last.variance_c**0.5,
        last.count_c,
        False,
    )
    assert list(found["users"].values()) == [last.count_c, last.count_t]
    assert found["comparisons"]["treatment"]["p_value"] == pytest.approx(oracle.pvalue, rel=0.01)
