import json

import pytest

from stats_core import prepare
from tests.core.prepare.exports import csv, simulate, workbook
from tests.support import check_report, command


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    people, orders, users = simulate(0)
    people["country"] = ["VN", "TH"] * 600
    (tmp_path / "people.csv").write_bytes(csv(people))
    (tmp_path / "orders.csv").write_bytes(csv(orders))
    (tmp_path / "both.ods").write_bytes(workbook(Orders=orders, People=people))
    return users


def lift(*arguments):
    done = command("ab", "read", *arguments, "--before", "", "--json")
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)["result"]["comparisons"]["treatment"]["difference"]["value"]


def difference(users):
    return pytest.approx(users.groupby("variant")["converted"].mean().diff().iloc[1])


def test_a_filter_goes_to_the_file_that_has_its_column(files):
    assert lift("orders.csv", "people.csv") == difference(files)
    assert lift("orders.csv", "people.csv", "--where", "country=VN") == difference(files[::2])


def test_a_question_names_an_option_that_answers_it(tmp_path):
    path = tmp_path / "ratings.csv"
    path.write_text("rating,Control,Test\n1,200,100\n2,300,300\n3,500,600\n")
    (question,) = json.loads(command("ab", "read", path, "--json").stdout)["questions"]
    answered = command("ab", "read", path, question["option"], question["candidates"][0], "--goal", "higher")
    assert "Turned the columns Control and Test into rows" in answered.stdout
    assert "+0.2" in answered.stdout


def test_naming_the_control_does_not_keep_its_column_from_becoming_rows(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("converted,Control,Test\nno,900,880\nyes,100,120\n")
    assert "+2.0 points" in command("ab", "read", path, "--control", "Control").stdout


def test_saved_steps_run_again(files, tmp_path):
    step = prepare.EventMetrics(
        "user_id", [prepare.Metric("converted")], "orders.csv", assigned_at="assigned_at", time="ordered_at"
    )
    (tmp_path / "steps.json").write_text(json.dumps(prepare.to_json([step])))
    assert lift("people.csv", tmp_path / "orders.csv", "--steps", "steps.json") == difference(files)
    assert "does not hold saved steps" in command("ab", "read", "people.csv", "--steps", "orders.csv").stderr


@pytest.mark.parametrize("names", [["orders.csv", "people.csv"], ["both.ods"]])
def test_the_report_holds_the_steps_and_its_python_repeats_them(files, names, monkeypatch):
    reports = []
    monkeypatch.setattr("signal_or_noise.export.text.report_text", lambda report, _: reports.append(report))
    command("ab", "read", *names, "--within", "14")
    said = check_report(reports[0])
    assert "Events count for 14 days" in said
    assert "window is still open" in said


def test_a_column_for_each_system_can_be_compared(cases):
    path = cases / "latency_column_per_system.csv"
    done = command(
        "latency", path, "--reshape", "unpivot", "--view", "compare", "--before", "docker", "--json"
    )
    assert json.loads(done.stdout)["result"]["verdict"] == "faster"
