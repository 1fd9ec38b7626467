"""A table that does not settle a role is asked about, and the answers lead to the right numbers."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from signal_or_noise.reports.models.compare import EXAMPLES
from stats_core import InputError, OpenQuestions, Table, models, read_table
from tests.support import check_renaming, command

RNG = np.random.default_rng(0)
TRUTH = RNG.integers(2, size=300)
SHARP, BLUNT = (1 / (1 + np.exp(skill * (1 - 2 * TRUTH) + RNG.normal(size=300))) for skill in (1.5, 0.7))
FOLDS = pd.DataFrame({"model": [*"aaaaabbbbb"], "fold": [*range(5)] * 2})
LOW = RNG.normal(0.8, 0.02, 5)
HIGH = LOW + RNG.normal(0.05, 0.005, 5)


def asked(data, **given):
    return [each.option for each in models.understand(data, **given).questions]


def numbers(frame, _=None):
    decision = models.analyze(frame).decide()
    return decision.outcome, decision.gap, list(decision.leaderboard.scores.values())


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.code)
def test_meaningless_names_give_the_same_numbers_or_a_question(example):
    frame = example.dataset.frame
    check_renaming(frame, numbers, numbers(frame), seeds=[0])
    check_renaming(frame, numbers, numbers(frame), seeds=range(6), columns=0.3, labels=0.3)


def test_so_do_the_cases(cases):
    for path in sorted(cases.glob("models_*.csv")):
        frame = read_table(path).frame
        if not path.stem.endswith("cells") and not asked(frame):
            check_renaming(frame, numbers, numbers(frame))


@pytest.mark.parametrize(
    ("run", "answers", "best", "score"),
    [
        ("models_negated_mse.csv", "--goal higher", "ridge", -3016),
        ("models_unnamed_score.csv", "--goal lower", "lightgbm", 3.822),
        ("models_text_classes.csv", "--positive approved", "model_b", 0.96),
        ("models_grid.csv", "--model-column LR --model-column Dropout", "LR=", 88.09),
        ("models_list_cells.csv", "", "Boosting", 0.01244),
        ("models_train_and_test.csv", "", "lr", 0.835),
        ("ifeval_base.jsonl.gz ifeval_tuned.jsonl.gz", "", "tuned", 0.72),
    ],
)
def test_the_answers_to_the_cases_give_the_right_numbers(cases, run, answers, best, score):
    files = [cases / name for name in run.split()]
    assert (command("models", *files).exit_code == 2) == bool(answers)
    board = json.loads(command("models", *files, *shlex.split(answers), "--json").output)["result"][
        "leaderboard"
    ]
    assert board["ranking"][0].startswith(best)
    assert board["scores"][board["ranking"][0]]["value"] == approx(score, rel=0.01)


def test_every_scikit_learn_scorer_is_higher_is_better():
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import GridSearchCV, cross_validate

    X, y = models.diabetes_example().pipe(lambda frame: (frame.drop(columns="target"), frame["target"]))
    scoring = {"mae": "neg_mean_absolute_error"}
    search = GridSearchCV(Ridge(), {"alpha": [1e5, 0.1]}, scoring=scoring, refit="mae").fit(X, y)
    saved = read_table(pd.DataFrame(search.cv_results_).to_csv().encode(), name="search.csv")
    board = models.analyze(saved)
    assert (board.ranking[0], board.scores[board.ranking[0]].value) == (
        str(search.best_params_),
        approx(search.best_score_),
    )
    files = {f"{a}.csv": pd.DataFrame(cross_validate(Ridge(a), X, y, scoring=scoring)) for a in (1e5, 0.1)}
    assert models.analyze(files).decide().gap.low == approx(board.decide().gap.low)


def test_a_halving_search_is_compared_on_its_last_contested_round():
    search = pd.DataFrame(
        {"iter": [0, 0, 0, 1, 1, 2], "n_resources": [1, 1, 1, 2, 2, 4], "param_C": [1, 2, 3, 1, 2, 2]}
    )
    scores = np.array([0.99, 0.5, 0.4, 0.7, 0.8, 0.9])
    board = models.analyze(search.assign(split0_test_score=scores, split1_test_score=scores - 0.02))
    assert {name: each.value for name, each in board.scores.items()} == approx({"C=2": 0.79, "C=1": 0.69})


def test_labels_beside_another_models_probabilities_are_both_compared():
    board = models.analyze(pd.DataFrame({"y_true": TRUTH, "svm": (BLUNT > 0.5) * 1, "forest": SHARP}))
    assert board.ranking == ("forest", "svm")
    assert board.scores["forest"].value == approx(np.mean((SHARP > 0.5) == TRUTH))


def test_a_models_own_probabilities_are_not_a_second_model():
    frame = pd.DataFrame({"y_true": TRUTH, "y_pred": (SHARP > 0.3) * 1, "y_prob": SHARP})
    assert models.analyze(frame).ranking == ("y_pred",)


def test_scores_that_run_against_the_positive_class_are_asked_about():
    frame = pd.DataFrame({"label": 1 - TRUTH, "model_a": SHARP, "model_b": BLUNT})
    assert asked(frame) == ["positive"]
    assert models.analyze(frame, positive=0).ranking == ("model_a", "model_b")


@pytest.mark.parametrize(
    "features", [{"income": SHARP * 900, "age": BLUNT * 80}, {"member": (SHARP > 0.5) * 1, "age": BLUNT * 80}]
)
def test_features_beside_an_outcome_are_asked_about(features):
    with pytest.raises(OpenQuestions):
        models.analyze(pd.DataFrame({"target": TRUTH, **features}))


def test_metrics_are_asked_about_only_where_they_disagree():
    agreeing = FOLDS.assign(accuracy=[*LOW, *HIGH], auc=[*LOW, *HIGH])
    assert asked(agreeing) == []
    assert asked(agreeing.assign(auc=[*HIGH, *LOW])) == ["metric"]
    assert models.analyze(agreeing.assign(auc=[*HIGH, *LOW]), metric="auc").ranking == ("a", "b")


def test_a_column_that_no_role_explains_is_never_pooled():
    frame = pd.concat(
        [FOLDS.assign(site="north", f1=[*LOW, *HIGH]), FOLDS.assign(site="south", f1=[*HIGH, *LOW])]
    )
    assert asked(frame) == ["subset"]
    assert [models.analyze(frame, subset=site).ranking[0] for site in ("north", "south")] == ["b", "a"]
    assert len(models.analyze(frame, model=["model", "site"]).ranking) == 4


def test_files_with_a_column_each_are_matched_on_their_id():
    a = pd.DataFrame({"id": range(300), "y_true": TRUTH, "model_a": SHARP})
    b = a.drop(columns="model_a").assign(model_b=BLUNT)
    whole = models.analyze(a.assign(model_b=BLUNT)[:250])
    joined = models.analyze({"a.csv": a, "b.csv": b[:250][::-1]})
    assert (joined.scores, "50 values of “id”" in str(joined.notes[0])) == (whole.scores, True)
    with pytest.raises(InputError, match="“y_true” differs"):
        models.analyze({"a.csv": a, "b.csv": b.assign(y_true=1 - TRUTH)})


def test_a_filter_on_one_of_two_files_is_said_to_be():
    a, b = (
        Table(pd.DataFrame({"file": [f"{at}.jpg" for at in range(300)], "label": TRUTH, "prob": scores}))
        for scores in (SHARP, BLUNT)
    )
    board = models.analyze({"a.csv": a.where("file", contains="1"), "b.csv": b})
    assert "The row filter applies only to a.csv." in map(str, board.notes)
    assert f"{300 - board.n} values of “file” were left out" in str(board.notes[-1])


def test_a_call_that_names_its_columns_takes_higher_as_better():
    frame = pd.DataFrame({"fold": range(5), "a": LOW, "b": HIGH})
    assert asked(frame) == ["goal"]
    assert models.analyze(frame, columns=["a", "b"]).ranking == ("b", "a")
    assert models.analyze(frame, models.Layout("folds", ("a", "b"), higher_is_better=False)).ranking == (
        "a",
        "b",
    )


def test_a_papers_tally_is_no_data_set():
    frame = pd.DataFrame(
        {"set": [*"vwxyz", "Average rank", "Wins"], "svm": [*LOW, 2, 0], "mlp": [*HIGH, 1, 5]}
    )
    assert models.analyze(frame, goal="higher").n == 5


def test_examples_that_come_again_under_other_settings_are_never_pooled():
    runs = [
        pd.DataFrame({"actual": SHARP, "pred": SHARP + BLUNT / size, "model": model, "size": size})
        for model in "ab"
        for size in (4, 8)
    ]
    assert asked(pd.concat(runs)) == ["model"]
    assert asked(pd.concat([run[: 1200 // run["size"][0]] for run in runs])) == ["model"]
    assert asked(runs[0].assign(actual=SHARP.round(1), size=RNG.integers(3, size=300))) == []
    assert models.analyze(pd.concat(runs), model=["model", "size"]).n == 300


def test_a_second_unexplained_column_is_asked_about_too():
    scores = FOLDS.assign(f1=[*LOW, *HIGH])
    frame = pd.concat([scores.assign(site=site, scaler=scaler) for site in "pq" for scaler in "xy"])
    assert (asked(frame), asked(frame, subset="p")) == (["subset"], ["model"])
    assert models.analyze(frame, subset="p", model=["model", "scaler"]).n == 5


def test_optunas_pruned_trials_are_left_out_and_its_direction_is_asked():
    trials = pd.DataFrame({"number": range(3), "value": [0.3, 0.1, 0.2], "params_depth": [3, 4, 5]})
    trials["state"] = ["COMPLETE", "PRUNED", "COMPLETE"]
    assert (asked(trials), models.analyze(trials, goal="lower").ranking) == (["goal"], ("trial 2", "trial 0"))


def test_a_column_with_another_role_is_not_guessed_as_the_cluster():
    frame = pd.DataFrame({"question": range(60), "passage": [0, 1, 1] * 20, "model_b": [1, 0] * 30})
    found = models.understand(frame, design="paired", columns=["passage", "model_b"])
    assert found["cluster"] is None


def test_no_model_column_is_offered_first_where_it_is_the_likeliest_answer(tmp_path):
    frame = pd.DataFrame({"Estimators:": [*"vwxyz"], "kasba": LOW, "dba": HIGH})
    frame.to_csv(path := tmp_path / "ari.csv", index=False)
    assert json.loads(command("models", path, "--json").output)["questions"][0]["candidates"][0] == ""
    assert "“dba”" in command("models", path, "--model-column", "", "--goal", "higher").output


def test_columns_that_only_count_may_be_repeats():
    assert "columns" in asked(pd.DataFrame({"dataset": [*"vwxyz"], "0": LOW, "1": HIGH, "2": LOW + 0.01}))


def test_a_feature_that_runs_against_yes_does_not_put_the_class_in_doubt():
    assert asked(pd.DataFrame({"y": TRUTH == 1, "rate": 5 - SHARP * 4, "jobs": 900 - BLUNT * 80})) == [
        "columns"
    ]


def test_the_same_list_in_every_row_is_a_setting(tmp_path):
    frame = FOLDS.assign(quantiles="[0.1, 0.5, 0.9]", mase=[*LOW, *HIGH])
    frame.to_csv(path := tmp_path / "forecasts.csv", index=False)
    assert command("models", path).output.startswith("“a” is better than “b”")


def test_a_patient_who_comes_again_is_asked_about_and_counts_once():
    once = pd.DataFrame({"patient_id": range(300), "label": TRUTH, "xgb": SHARP, "svm": BLUNT})
    for design in ("scores", "labels"):
        copies = pd.concat([once] * 4, ignore_index=True)
        assert (asked(once, design=design), asked(copies, design=design)) == ([], ["cluster"])
        want = models.analyze(once, design=design).pair("xgb", "svm")  # DeLong's and McNemar's
        found = models.analyze(copies, design=design, cluster="patient_id").pair("xgb", "svm")
        assert found.difference.value == approx(want.difference.value)
        assert found.standard_error == approx(want.standard_error, rel=0.02)
    assert "Not used: patient_id" in str(models.analyze(copies, metric="brier").notes[0])
    with pytest.raises(InputError, match="Clusters apply only"):
        models.analyze(copies, metric="brier", cluster="patient_id")
