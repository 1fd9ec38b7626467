import json

import pytest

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
