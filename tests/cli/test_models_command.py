import json

import pytest

from stats_core import models
from tests.support import Visit, command


@pytest.fixture
def lesson(tmp_path):
    models.lesson_example().to_csv(tmp_path / "lesson.csv", index=False)
    return tmp_path / "lesson.csv"


def test_the_command_and_the_page_agree(data):
    path = data / "models/rocr_hiv_predictions.csv"
    printed = json.loads(command("models", path, "--json").output)
    assert printed["result"]["gap"]["low"] == pytest.approx(0.0294044604763554)  # pROC 1.18.0
    assert printed["verdict"] in Visit("models").upload(path).verdict


def test_a_worse_model_fails_only_when_asked(lesson):
    pair = ("--pair", "Model A", "Model B", "--higher-is-better")
    assert command("models", lesson, *pair).exit_code == 0
    assert command("models", lesson, *pair, "--fail-if-worse").exit_code == 1
    assert command("models", lesson, *pair[:3], "--fail-if-worse", "--lower-is-better").exit_code == 0
    assert command("models", lesson, *pair[:3], "--fail-if-worse").exit_code == 2
    # The gap is real, but within the margin.
    assert command("models", lesson, *pair, "--fail-if-worse", "--margin", 2).exit_code == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--truth", "nope"], "no column “nope”"),
        (["--pair", "x", "y"], "no model “x”"),
        (["--fail-if-worse"], "needs --pair"),
        (["--design", "folds", "--folds", "1"], "at least 2 folds"),
        (["--margin", "nan"], "margin"),
        (["--metric", "f1"], "no column “f1”"),
    ],
)
def test_bad_input_is_one_sentence(lesson, options, cause):
    result = command("models", lesson, "--higher-is-better", *options)
    assert (result.exit_code, cause in result.output, result.output.count("\n")) == (2, True, 1)


def test_the_published_test_of_folds_is_one_option_away(tmp_path):
    path = tmp_path / "folds.csv"
    frame = models.folds_example()
    frame.assign(forest=frame.forest + 0.015).to_csv(path, index=False)
    visit = Visit("models").upload(path).confirm()
    for options, words in (([], "Cannot tell yet"), (["--published"], "“forest” is better")):
        assert words in command("models", path, "--goal", "higher", *options).output
        assert words in visit.set(published=str(bool(options))).verdict


def test_training(tmp_path):
    models.wine_example().to_csv(tmp_path / "wine.csv", index=False)
    assert (
        "beats the baseline"
        in command("models", tmp_path / "wine.csv", "--train", "target", "--folds", 10).output
    )
