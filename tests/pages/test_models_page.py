import pytest

from signal_or_noise import classroom
from tests.support import Visit


def test_it_opens_on_the_lesson_and_a_link_can_change_the_design():
    visit = Visit("models")
    assert "“Model B” is better than “Model A” by 0.9 points" in visit.verdict
    assert "0.0138" in visit.text
    assert "0.0122" in visit.text
    assert "Cannot tell yet" in visit.go("models", **{"lesson-row": "folds"}).verdict
    assert (
        "“Model A” is better"
        in visit.go("models", **{"lesson-row": "paired", "lesson-better": "lower"}).verdict
    )


def test_the_metric_and_the_pair_can_be_chosen():
    visit = Visit("models", example="scores").set(**{"scores-metric": "log_loss"}, a="logistic")
    assert "“logistic” is worse than “boosting”" in visit.verdict
    assert "lower is better" in visit.text


def test_files_are_joined_only_on_request(data):
    base, tuned = sorted((data / "models").glob("lmeval_*"))
    visit = Visit("models").upload(base, tuned)
    assert "only one model" in visit.verdict
    assert "whether “base” is better than “tuned”" in visit.set(join=[base.name]).verdict


def test_what_is_open_is_asked_and_can_be_changed(data):
    visit = Visit("models").upload(data / "models/sleep.csv")
    assert set(visit.questions) == {"model", "design", "goal"}
    assert "“2” is better than “1”" in visit.confirm(design="paired").verdict
    assert "Cannot tell yet" in visit.set(design="independent").verdict


def test_typed_numbers_at_their_limits():
    visit = Visit("models", view="numbers", n=10**9, **{"acc-a": 0, "acc-b": 100})
    assert "“B” is better" in visit.verdict
    assert "Cannot tell yet" in visit.set(n=1).verdict
    assert "disagree on 1 to 1" in visit.set(paired=True).verdict


@pytest.mark.slow
def test_training_points_out_a_leak_and_is_smaller_in_a_classroom(monkeypatch):
    rows = "".join(f"{at % 7},{at % 2 * 5},{at % 2}\n" for at in range(3000))
    visit = Visit("models").upload(("table.csv", f"x,refund,target\n{rows}".encode()))
    monkeypatch.setenv(classroom.ADDRESS_VARIABLE, "http://127.0.0.1:8501")
    visit.go("models", view="train", learners="linear")
    assert "almost perfectly by “refund” alone" in visit.text
    assert "2,000 of the 3,000 rows" in visit.text
    assert "Baseline" in visit.verdict


def test_choosing_the_loss_of_a_long_file_makes_lower_better():
    scores = {("A", "acc"): 0.9, ("B", "acc"): 0.7, ("A", "loss"): 0.2, ("B", "loss"): 0.6}
    rows = "".join(
        f"{model},{fold},{metric},{value * (1 + fold / 100)}\n"
        for (model, metric), value in scores.items()
        for fold in range(5)
    )
    visit = Visit("models").upload(("long.csv", f"model,fold,metric,value\n{rows}".encode()))
    assert "“A” is better" in visit.verdict
    assert "“A” is better" in visit.set(subset="loss").verdict


def test_a_table_of_features_is_asked_about(data):
    visit = Visit("models").upload(data / "models/aSAH.csv")
    assert "If these are features" in visit.text
    assert "Train models on this table" in [each.label for each in visit.app.button]
    assert "“wfns” is better than “s100b”" in visit.confirm(columns=["wfns", "s100b", "ndka"]).verdict


def test_a_direction_belongs_to_its_metric():
    rows = "".join(
        f"{model},{fold},{size + fold / 99},{size + fold**2 / 99}\n"
        for model, size in {"A": 1, "B": 2}.items()
        for fold in range(5)
    )
    visit = (
        Visit("models").upload(("scores.csv", f"model,fold,gain,loss\n{rows}".encode())).set(metric="gain")
    )
    assert "“B” is ahead" in visit.confirm(goal="higher").verdict
    assert "“A” is ahead" in visit.set(metric="loss").verdict
    assert "“B” is ahead" in visit.set(metric="gain").verdict
