import json

import pytest

from stats_core import correlation
from tests.support import command


@pytest.fixture
def shop(tmp_path):
    correlation.shop_example().to_csv(tmp_path / "shop.csv", index=False)
    return tmp_path / "shop.csv"


def test_penguins_as_text_and_json(data):
    path = data / "tables/penguins.csv"
    assert "r = 0.871 (0.843 to 0.895), n = 342" in command("correlation", path).output
    top = json.loads(command("correlation", path, "--json", "--method", "pearson").output)["result"]["pairs"][
        0
    ]
    assert (top["a"], top["b"], top["r"]) == (
        "flipper_length_mm",
        "body_mass_g",
        pytest.approx(0.871201767306011),
    )


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ([], "−99 counted as a missing value"),
        (["--method", "mixed", "--leave-out", "minutes"], "Strongest pair: “plan” and “revenue”"),
        (["--pair", "discount", "revenue", "--by", "plan"], "Within each group"),
        (["--target", "revenue"], "most closely related to “revenue”"),
        (["--drop", "--target", "all_visits"], "Drop “pages_seen”"),
        (["--keep-placeholders", "--keep-ids", "--time", ""], "12 of 12"),
    ],
)
def test_each_question_is_answered(shop, options, phrase):
    outcome = command("correlation", shop, *options)
    assert outcome.exit_code == 0
    assert phrase in outcome.output


@pytest.mark.parametrize(
    "options", [["--target", "none"], ["--by", "plan"], ["--drop", "--vif", "0"], ["--time", "plan"]]
)
def test_bad_input_is_one_sentence_and_status_two(shop, options):
    outcome = command("correlation", shop, *options)
    assert (outcome.exit_code, len(outcome.output.splitlines())) == (2, 1)


def test_yes_no_columns_take_part_by_default_and_have_a_sign(tmp_path):
    rows = [f"{'yes' if at % 2 else 'no'},{'no' if at % 2 and at > 5 else 'yes'}" for at in range(60)]
    (tmp_path / "survey.csv").write_text("\n".join(["bike,car", *rows]))
    assert "“car” falls as “bike” rises" in command("correlation", tmp_path / "survey.csv").output


def test_a_filter_leaves_row_counters_out_and_reaches_the_output(shop):
    printed = json.loads(command("correlation", shop, "--where", "age>=60", "--json").output)
    assert "customer_id" in printed["result"]["excluded"]
    assert "“age” is at least 60" in printed["reading_notes"][-1]


def test_json_lists_only_the_strongest_of_very_many_pairs(tmp_path):
    correlation.noise_example(12, 320).round(2).to_csv(tmp_path / "wide.csv", index=False)
    result = json.loads(command("correlation", tmp_path / "wide.csv", "--json").output)["result"]
    assert (len(result["pairs"]), result["pair_count"]) == (50_000, 320 * 319 // 2)
