"""Logs as their tools write them, and logs that leave something open."""

import json

import numpy as np
import pandas as pd
import pytest

from stats_core import OpenQuestions, overfitting, read_table
from stats_core.overfitting.log_formats import log_table
from tests.support import check_renaming, command

RUN = overfitting.log_example()
BETTER = overfitting.improving_log_example()
BEST = RUN["epoch"][RUN["val_loss"].idxmin()]


def asked(frame, **given):
    return [each.option for each in overfitting.understand(frame, **given).questions]


@pytest.mark.parametrize(
    ("name", "given", "verdict", "best"),
    [
        ("hf_eval_train.json", {}, "overfitting", 16),
        ("wandb_chart.csv", {}, "overfitting", 15),
        ("catboost_training.json", {}, "overfitting", 91),
        ("log_goes_nan.csv", {}, "broke_down", 24),
        ("log_overfits.csv", {"validation": "val_accuracy"}, "overfitting", 11),
    ],
)
def test_the_cases(cases, name, given, verdict, best):
    table = read_table(cases / name)
    result = overfitting.analyze(table, **given)
    assert (result.verdict, result.best_epoch) == (verdict, best)
    check_renaming(log_table(table).frame, answer, (verdict, best))


def answer(frame, _):
    result = overfitting.analyze(frame)
    return result.verdict, result.best_epoch


@pytest.mark.parametrize("frame", [RUN, BETTER, RUN.assign(epoch=RUN["epoch"] * 50)])
def test_meaningless_names_give_the_same_answer_or_a_question(frame):
    assert check_renaming(frame, answer, answer(frame, {})) == 0
    assert check_renaming(frame, answer, answer(frame, {}), seeds=range(12), columns=0.3) > 0


def test_a_training_set_that_transformers_evaluates_is_not_validation():
    log = RUN.rename(columns={"loss": "eval_train_loss", "val_loss": "eval_validation_loss"})
    assert overfitting.guess_log(log) == overfitting.LogColumns(
        ("eval_validation_loss",), ("eval_train_loss",), "epoch"
    )


def test_the_runs_of_a_wandb_chart_are_asked_about_and_never_added_up():
    chart = {"Step": RUN["epoch"]}
    for run, log in {"a": RUN[:50], "b": BETTER}.items():
        for name in ("loss", "val_loss"):
            chart |= {f"{run} - {name}{band}": log[name] for band in ("", "__MIN", "__MAX")}
    chart = pd.DataFrame(chart)
    assert asked(chart) == ["validation"]
    result = overfitting.analyze(chart, validation="a - val_loss")
    assert (result.verdict, result.best_value) == ("overfitting", RUN["val_loss"].min())
    assert result.columns.training == ("a - loss",)


def test_catboost_keeps_each_score_in_a_list():
    rows = [{"learn": [a], "iteration": int(at), "test": [b]} for at, a, b in RUN.to_numpy()]
    result = overfitting.diagnose_log(read_table(json.dumps({"iterations": rows}).encode(), name="log.json"))
    assert (result.verdict, result.best_epoch, result.checkpoint) == ("overfitting", BEST, None)


def test_catboost_names_its_metrics_apart_and_skips_auc_in_training():
    auc, loss = {"name": "AUC", "best_value": "Max"}, {"name": "Logloss", "best_value": "Min"}
    meta = {
        "learn_sets": ["learn"],
        "test_sets": ["test"],
        "learn_metrics": [loss],
        "test_metrics": [auc, loss],
    }
    rows = [{"learn": [a], "iteration": int(at), "test": [1 - b / 9, b]} for at, a, b in RUN.to_numpy()]
    result = overfitting.analyze(read_table(json.dumps({"meta": meta, "iterations": rows}).encode()))
    assert (result.columns.validation, result.columns.training) == (("test_Logloss",), ("learn_Logloss",))
    assert (result.verdict, result.best_epoch) == ("overfitting", BEST)


def test_mlflow_runs_that_share_a_name_stay_apart():
    runs = pd.concat([RUN.assign(**{"Run ID": "3f"}), BETTER.assign(**{"Run ID": "a7"})])
    chart = (
        runs.rename(columns={"epoch": "step"}).melt(["Run ID", "step"], var_name="metric").assign(Run="base")
    )
    assert [each.candidates for each in overfitting.understand(chart).questions] == [("3f", "a7")]
    assert overfitting.analyze(chart, run="3f").best_epoch == BEST


def test_mlflow_keeps_a_row_for_each_value():
    history = RUN.rename(columns={"epoch": "step"}).melt("step", var_name="key").assign(run_id="3f")
    assert answer(history, {}) == ("overfitting", BEST)


def test_labelled_runs_are_asked_about_however_their_rows_are_ordered():
    log = pd.concat([RUN.assign(net="wide"), BETTER.assign(net="deep")]).sort_values("epoch")
    with pytest.raises(OpenQuestions, match="several runs"):
        overfitting.diagnose_log(log)
    assert [overfitting.analyze(log, run=run).verdict for run in ("wide", "deep")] == [
        "overfitting",
        "improving",
    ]


def test_keras_checkpoints_count_from_one():
    assert overfitting.diagnose_log(RUN.assign(epoch=RUN.index)).checkpoint == BEST
    assert overfitting.diagnose_log(RUN).checkpoint is None


def test_a_metric_that_goes_on_improving_is_said_to_disagree(tmp_path):
    RUN.assign(eval_wer=np.linspace(40, 20, 60), val_acc=1 - RUN["val_loss"] / 2).to_csv(
        tmp_path / "log.csv", index=False
    )
    printed = json.loads(command("overfitting", tmp_path / "log.csv", "--json").output)
    assert [(each["column"], each["best_epoch"]) for each in printed["result"]["disagreeing"]] == [
        ("eval_wer", 60)
    ]
    assert printed["verdict"].startswith("The metrics disagree")


def test_the_command_asks_and_takes_the_answers(tmp_path):
    RUN.set_axis(["t", "seen", "unseen"], axis=1).to_csv(path := tmp_path / "log.csv", index=False)
    questions = json.loads(command("overfitting", path, "--json").output)["questions"]
    answers = [part for each in questions for part in (each["option"], each["candidates"][0])]
    assert answers == ["--epoch", "t", "--validation", "unseen", "--training", "seen"]
    done = command("overfitting", path, *answers, "--fail")
    assert (done.exit_code, f"from epoch {BEST}" in done.output) == (1, True)
