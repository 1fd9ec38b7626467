import json

import numpy as np
import pandas as pd
import pytest

from signal_or_noise.figures.style import Style
from signal_or_noise.reports.explore.drivers import drivers_report
from signal_or_noise.reports.explore.findings import findings_report
from signal_or_noise.reports.explore.groups import groups_report, levels_chart
from signal_or_noise.reports.explore.over_time import trend_report
from signal_or_noise.reports.explore.wording import HOMES, SIGNUPS, SURVEY, TAXIS
from stats_core import explore
from tests.support import HOSTILE_NAMES, Visit, check_report, command, dataset

VIEWS = {
    "findings": (findings_report, explore.understand_findings),
    "groups": (groups_report, explore.understand_groups),
    "trend": (trend_report, explore.understand_trend),
    "drivers": (drivers_report, explore.understand_drivers),
}


def text(view, data, *more, **given):
    report, understand = VIEWS[view]
    return check_report(report(data, understand(data.table, **given), *more))


def saved(frame, folder):
    frame.to_csv(folder / "table.csv", index=False)
    return folder / "table.csv"


@pytest.mark.parametrize(
    ("view", "example", "given", "words"),
    [
        ("findings", TAXIS, {}, "“tip” is 0 in all"),
        ("findings", SIGNUPS, {}, "unusually low for September 2025"),
        ("groups", SURVEY, {}, "stands out for “Warehouse”"),
        ("groups", SURVEY, {"by": "Works remotely"}, "no clear difference"),
        ("groups", TAXIS, {"outcome": "tip", "by": "payment"}, "It may not be recorded there"),
        ("groups", TAXIS, {"outcome": "fare", "by": "area", "hold": ["miles"]}, "The gap shrinks"),
        ("groups", TAXIS, {"outcome": "area", "by": "miles", "counted": ["Airport"]}, "share of “Airport”"),
        ("trend", SIGNUPS, {}, "“Paid ads” in “channel” accounts for"),
        ("trend", TAXIS, {"value": "payment", "every": "week"}, "The share of “cash”"),
        ("trend", TAXIS, {"every": "month"}, "the history is too short"),
        ("drivers", HOMES, {}, "price per m²” (calculated from it)"),
        ("drivers", SURVEY, {}, "percentage points"),
    ],
)
def test_each_report_works_in_every_output_and_its_snippet_repeats_it(view, example, given, words):
    assert words in text(view, example.dataset, **given)


def test_a_label_with_one_row_does_not_lead_the_drivers(tmp_path):
    frame = pd.DataFrame({"K7": [9, *[0, 0, 1, 2] * 150]})
    frame["spend"] = 100 + 20 * frame["K7"] ** 1.7 + np.random.default_rng(0).normal(0, 20, 601)
    said = text("drivers", dataset(saved(frame, tmp_path)), target="spend", categories=["K7"])
    assert "higher where “K7” is “2”" in said


def test_a_group_of_one_row_does_not_lead_the_findings(tmp_path):
    frame = pd.DataFrame({"team": np.repeat(["solo", "a", "b", "c"], [1, 9, 160, 9])})
    frame = frame.assign(won=np.where(frame.index < 9, "yes", "no")).sample(frac=1, random_state=0)
    said = text("findings", dataset(saved(frame, tmp_path)))
    assert "“a” is above “b”" in said and "“solo”" not in said


def test_a_small_group_with_one_huge_value_is_not_quoted(tmp_path):
    frame = pd.DataFrame({"grade": np.repeat(list("abc"), [6, 80, 80]), "pay": np.arange(166) % 9 + 50.0})
    frame.loc[frame["grade"] == "b", "pay"] += 9
    frame.loc[0, "pay"] = 40_000
    said = text("groups", dataset(saved(frame, tmp_path)), outcome="pay", by="grade")
    assert "differs by “grade”: 63" in said


@pytest.mark.parametrize(
    ("groups", "step"), [("Hue Lima Oslo Rome York", -1), ("Jan Feb Mar Apr May", 1), ("Q1 Q2 Q3 Q4 Q5", 1)]
)
def test_names_are_drawn_by_size_and_ordered_groups_in_their_order(groups, step):
    frame = pd.DataFrame({"group": np.repeat(groups.split(), 20), "sales": np.arange(100.0) ** 1.1})
    figure = levels_chart(explore.compare_groups(frame, outcome="sales", by="group"), Style())
    assert list(json.loads(figure.to_json())["layout"]["yaxis"]["ticktext"]) == groups.split()[::step]


def test_a_step_is_worded():
    assert "no clear change from January 2024 on" in text("trend", SIGNUPS.dataset, "2024-01-01")


def test_simpsons_paradox_is_named_and_units_are_kept(tmp_path):
    random = np.random.default_rng(0)
    senior = random.random(600) < 0.5
    remote = random.random(600) < np.where(senior, 0.8, 0.2)
    pay = 50 + 30 * senior - 5 * remote + random.normal(0, 4, 600)
    frame = pd.DataFrame({"senior": senior, "remote": remote, "pay": [f"${each:.2f}" for each in pay]})
    said = text("groups", dataset(saved(frame, tmp_path)), outcome="pay", by="remote", hold=["senior"])
    assert "The gap reverses" in said
    assert "$6" in said


@pytest.mark.parametrize("view", VIEWS)
def test_names_stay_text(view, tmp_path):
    frame = explore.taxi_example().head(1500).iloc[:, [0, 1, 3, 4, 5]].set_axis(HOSTILE_NAMES, axis=1)
    said = text(view, dataset(saved(frame, tmp_path)))
    assert any(name in said for name in HOSTILE_NAMES)


def test_the_command(tmp_path):
    path = saved(explore.signups_example(), tmp_path)
    assert json.loads(command("explore", path, "--json").output)["result"]["findings"][0]["kind"] == "latest"
    assert "was unusually low for September 2025" in command("explore", path).stdout
    assert command("explore", "trend", path, "--fail-if-unusual").exit_code == 1
    assert "“Referral”" in command("explore", "drivers", path, "--using", "channel").stdout
    asked = command("explore", "groups", path, "--outcome", "channel", "--by", "sign-ups", "--json")
    assert (asked.exit_code, json.loads(asked.stdout)["questions"][0]["option"]) == (2, "--counted")


def test_a_finding_opens_its_view_on_the_same_file():
    content = explore.survey_example().to_csv(index=False).encode()
    visit = Visit("explore", view="groups").upload(("survey.csv", content)).set(by="Works remotely")
    visit.set(view="findings").app.button("open-finding-0").click()
    assert "stands out for “Warehouse”" in visit.run().verdict
    assert visit.link["view"] == "groups"


def test_an_experiment_is_pointed_to_its_own_page():
    def links(content):
        return [each.label for each in Visit("explore").upload(("file.csv", content)).app.get("page_link")]

    rows = [f"{n},{('control', 'treatment')[n % 2]},{int(n % 7 == 0)}" for n in range(200)]
    assert any(
        "an experiment" in each for each in links("\n".join(["user_id,variant,converted", *rows]).encode())
    )
    assert not any(
        "looks like" in each for each in links(explore.homes_example().to_csv(index=False).encode())
    )
