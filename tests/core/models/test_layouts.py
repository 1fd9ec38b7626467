"""Real files with no settings, and the other shapes that results come in."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import signal, stats

from stats_core import InputError, Table, models, read_table
from tests.support import answered

RNG = np.random.default_rng(0)
Y = RNG.integers(2, size=40)
NOISE = RNG.random((4, 40))
PETS = np.array(["cat", "dog"])


def analyzed(tables, **known):
    frame = models.tidy(tables).frame
    return models.analyze(frame, models.guess(frame, **known))


def asked(frame, **known):
    return [each.option for each in models.understand(pd.DataFrame(frame), **known).questions]


def of_frame(frame, **known):
    return analyzed({"results.csv": Table(pd.DataFrame(frame))}, **known)


@pytest.fixture
def load(data, expected):
    def board_and_answers(*names, **known):
        board = analyzed({name: read_table(data / "models" / name) for name in names}, **known)
        return board, expected.get(f"models/{names[0]}")

    return board_and_answers


def test_folds_of_many_data_sets(load):
    board, want = load("baycomp_folds_long.csv", published=True)
    within, anneal = board.within, want["anneal_nbc_minus_aode"]
    assert (board.design, board.n, sorted(board.ranking)) == ("datasets", want["datasets"], want["models"])
    assert (within.tested, within.constant) == (want["pairs_tested"], want["pairs_zero_variance"])
    assert (within.significant, within.naive_significant) == (
        want["significant_corrected"],
        want["significant_naive"],
    )
    row = [anneal["diff"], *anneal["ci95"], anneal["p_two_sided"], anneal["naive_p_two_sided"]]
    assert list(within.pair("nbc", "aode").loc[1, "anneal"])[:4] == approx(row[:4])
    default = load("baycomp_folds_long.csv")[0].within
    found = default.pair("nbc", "aode").loc[1, "anneal"]
    assert found.naive_p_value == approx(row[4]) and found.p_value > row[3]
    assert default.significant < want["significant_corrected"]


def test_a_log_of_many_language_models(load):
    board, want = load("evalarena_humaneval_plus.jsonl")
    top = board.decide().comparison
    assert (len(board.ranking), board.n, board.ranking[:2]) == (want["models"], want["n"], tuple(want["top"]))
    assert [top.above, top.below, top.p_value] == approx(list(want["top_vs_second"].values()))
    assert len(board.tied_with_best) == want["not_separable_from_top_holm48"]


def test_class_probabilities_are_not_models(load):
    board, want = load("hpc_cv_multiclass.csv")
    assert (board.ranking, board.n, board.scores["pred"].value) == (
        ("pred",),
        want["n"],
        approx(want["accuracy"]),
    )


def test_one_log_for_each_model(load):
    board, want = load("lmeval_gsm8k_base.jsonl", "lmeval_gsm8k_tuned.jsonl")
    pair = board.pair("base", "tuned")
    found = [
        board.n,
        board.scores["base"].value,
        board.scores["tuned"].value,
        pair.above,
        pair.below,
        pair.p_value,
    ]
    assert found == approx(list(want.values()))


def test_mlflow_runs_without_repeats_are_only_ranked(load):
    board, want = load("mlflow_search_runs.csv")
    assert (len(board.ranking), board.decide().outcome) == (want["usable"], "untested")
    assert board.scores[board.ranking[0]].value == approx(want["best_val_roc_auc"])


def test_out_of_fold_scores(load):
    board, want = load("rocr_hiv_predictions.csv")
    pair, cut, delong = (
        board.pair("svm", "nn"),
        board.by("accuracy").pair("svm", "nn"),
        want["delong_svm_minus_nn"],
    )
    assert [each.value for each in board.scores.values()] == approx(delong["auc"])
    assert [pair.difference.low, pair.difference.high, pair.p_value / delong["p"]] == approx(
        [*delong["ci"], 1]
    )
    assert [cut.above, cut.below, cut.p_value] == approx(list(want["mcnemar_threshold_0"].values()))
    assert "retraining" in str(board.notes[0])


def test_a_grid_search(load):
    board, want = load("sklearn_cv_results_semicolon.csv")
    top = board.decide().comparison
    assert (board.ranking[:2], board.folds) == ((want["best"], want["second"]), 3)
    assert [top.standard_error, top.p_value, top.naive_p_value] == approx(
        [want["se"], want["p_two_sided"], want["naive_p_two_sided"]]
    )


def test_a_repeated_grid_search_matches_the_scikit_learn_example(load):
    default, top = (
        load("sklearn_example_cv_results.csv", **known)[0].pair("{'kernel': 'rbf'}", "{'kernel': 'linear'}")
        for known in ({}, {"published": True})
    )
    assert default.published_p_value == approx(top.p_value)
    assert (top.difference.low, top.difference.high) == approx((-0.016445, 0.036445), abs=1e-6)
    assert (top.p_value / 2, top.naive_p_value / 2) == approx((0.227, 0.005), abs=5e-4)


def test_seeds_are_averaged_before_ranking(load):
    board, want = load("ucr128_dl4tsc.csv")
    assert (board.n, board.metric, board.friedman.mean_ranks) == (
        want["N"],
        "accuracy",
        approx(want["mean_ranks"]),
    )
    assert board.friedman.p_value == approx(want["iman_davenport_p"], abs=0, rel=1e-6)
    for names, p in want["wilcoxon_holm_scipy_default"].items():
        # The reference breaks ties by floating-point noise, which moves a few p-values slightly.
        assert board.pair(*names.split(" vs ")).p_adjusted == approx(p, rel=0.02, abs=0)


@pytest.mark.parametrize(
    ("name", "answers", "design", "ranking"),
    [
        (
            "aSAH.csv",
            {"columns": ["wfns", "s100b", "ndka"], "positive": "Poor"},
            "scores",
            ("wfns", "s100b", "ndka"),
        ),
        ("sleep.csv", {"model": "group", "design": "paired", "goal": "higher"}, "paired", ("2", "1")),
        ("synthetic_autorank_case.csv", {"design": "paired", "goal": "higher"}, "paired", ("C", "B", "A")),
        ("demsar2006_table6.csv", {"goal": "higher"}, "datasets", ("C4.5+m+cf", "C4.5+m", "C4.5+cf", "C4.5")),
    ],
)
def test_the_real_files_that_leave_something_open(data, load, name, answers, design, ranking):
    assert asked(read_table(data / "models" / name).frame) == list(answers)
    board, _ = load(name, **answers)
    assert (board.design, board.ranking) == (design, ranking)


def long(**columns):
    return {"model": np.repeat(["a", "b"], 20), **columns}


TWENTY = np.tile(np.arange(20), 2)
SHAPES = {
    "labels": ({"id": range(40), "y_true": Y, "a": Y[::-1], "b": Y}, "labels", 40),
    "text labels with no named truth": ({"kind": PETS[Y], "a": PETS[Y[::-1]], "b": PETS[Y]}, "labels", 40),
    "yes and no": ({"label": Y == 1, "a": Y[::-1] == 1, "b": Y}, "labels", 40),
    "scores with no named truth": ({"churned": Y, "a": NOISE[0] + Y, "b": NOISE[1] + Y}, "scores", 40),
    "whole-number targets": (
        {"actual": TWENTY * 9, "a": TWENTY * 9 + NOISE[0], "b": TWENTY * 9 - NOISE[1]},
        "errors",
        40,
    ),
    "long labels": (
        long(example_id=TWENTY, label=np.tile(PETS[Y[:20]], 2), prediction=PETS[Y]),
        "labels",
        20,
    ),
    "long scores": (long(label=np.tile(Y[:20], 2), score=NOISE[0]), "scores", 20),
    "right or wrong": ({"question": range(40), "a": Y, "b": Y[::-1]}, "paired", 40),
    "marks in words": (
        {"a": np.where(Y, "Pass", "fail"), "b": np.where(Y[::-1], "pass", "fail")},
        "paired",
        40,
    ),
    "several samples of a question": (long(task_id=TWENTY // 4, passed=Y), "paired", 5),
    "wide folds": ({"fold": TWENTY % 5, "a": NOISE[0], "b": NOISE[1]}, "folds", 40),
    "long folds with a row ID": (long(id=range(40), fold=TWENTY % 10, f1=NOISE[0]), "folds", 20),
    "five unnamed rows": ({"a": NOISE[0, :5], "b": NOISE[1, :5]}, "folds", 5),
    "folds side by side": ({"model": ["a", "b"], "fold 1": [0.8, 0.7], "fold 2": [0.9, 0.6]}, "folds", 2),
    "benchmarks side by side": (
        {"Model": ["a", "b"], "MMLU": [70, 60], "ARC": [50, 55], "GSM8K": [9, 8], "Average": [43, 41]},
        "datasets",
        3,
    ),
    "seeds within data sets": (long(dataset=TWENTY // 5, seed=TWENTY % 5, accuracy=NOISE[0]), "datasets", 4),
    "seeds": (long(seed=TWENTY, val_loss=NOISE[0], epoch=TWENTY), "independent", 20),
    "epochs of seeds": (long(seed=TWENTY // 5, epoch=TWENTY % 5, val_loss=NOISE[0]), "independent", 4),
    "epochs of one run": (long(epoch=TWENTY, val_loss=NOISE[0]), "single", 1),
    "uneven runs": ({"a": NOISE[0, :8], "b": [*NOISE[1, :6], np.nan, np.nan]}, "independent", 6),
    "one run each": ({"model": ["a", "b"], "accuracy": [0.9, 0.8], "f1": [0.7, 0.6]}, "single", 1),
}
OPEN = {
    "text labels with no named truth": ["truth"],
    "right or wrong": ["goal"],
    "wide folds": ["goal"],
    "five unnamed rows": ["design", "goal"],
    "folds side by side": ["goal"],
    "benchmarks side by side": ["columns", "design", "goal"],
    "uneven runs": ["design", "goal"],
    "scores with no named truth": ["truth"],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_likeliest_answers_give_the_design(shape):
    frame, design, n = SHAPES[shape]
    assert asked(frame) == OPEN.get(shape, [])
    board = of_frame(frame, **answered(models.understand, pd.DataFrame(frame)).arguments)
    assert (board.design, board.n, sorted(board.ranking)) == (design, n, ["a", "b"])


def test_the_direction_follows_the_words_that_the_columns_share():
    board = of_frame({"run": range(40), "loss_a": NOISE[0], "loss_b": NOISE[1] + 1, "lr": NOISE[2]})
    assert board.ranking == ("loss_a", "loss_b")


def test_both_classes_probabilities_are_one_model():
    assert of_frame({"label": Y, "prob_0": 1 - NOISE[0], "prob_1": NOISE[0]}).ranking == ("prob_1",)


def test_forecasts_are_compared_by_stretches_of_time():
    y, a, b = np.random.default_rng(1).normal(size=(3, 250))
    frame = pd.DataFrame(
        {"day": pd.date_range("2024-01-01", periods=250), "actual": y, "a": y + a / 3, "b": y + b / 3}
    )
    board = of_frame(frame.sample(frac=1, random_state=0))
    oracle = stats.ttest_rel(*(abs(each).reshape(10, 25).mean(axis=1) for each in (a, b)))
    assert (board.clusters, board.pair("a", "b").p_value) == (10, approx(oracle.pvalue))


def test_errors_that_follow_on_from_row_to_row_are_a_time_series_without_a_time_column():
    y, *shocks = np.random.default_rng(1).normal(size=(3, 250))
    a, b = signal.lfilter([0.2], [1, -0.8], shocks)
    frame = pd.DataFrame({"actual": y, "a": y + a, "b": y + b})
    oracle = stats.ttest_rel(*(abs(each).reshape(10, 25).mean(axis=1) for each in (a, b)))
    assert of_frame(frame).pair("a", "b").p_value == approx(oracle.pvalue)
    assert of_frame(frame.sample(frac=1, random_state=0)).clusters is None
    assert of_frame(frame.assign(a=y / 2, b=y / 3).sort_values("actual")).clusters is None


def log(marks, filters=("strict",), hashes="abcd"):
    rows = [
        {
            "doc_id": at,
            "doc": {"answer": f"t{at}"},
            "target": f"t{at}",
            "filter": name,
            "doc_hash": f"h{hashes[at]}",
            "exact_match": mark * (name == "strict"),
        }
        for name in filters
        for at, mark in marks
    ]
    return read_table("\n".join(map(json.dumps, rows)).encode(), name="log.jsonl")


def test_logs_join_on_the_question_and_count_it_once():
    filters = ("strict", "loose")
    old, new = log([(0, 1), (1, 0), (2, 0), (3, 1)], filters), log([(2, 1), (1, 1), (0, 1)], filters)
    board = analyzed({"runs/old/log.jsonl": old, "runs/new/log.jsonl": new})
    assert (board.n, board.pair("new", "old").above, board.scores["new"].value) == (3, 2, 1)
    with pytest.raises(InputError, match="doc_hash"):
        analyzed({"a": log([(0, 1), (1, 0)]), "b": log([(0, 1), (1, 0)], hashes="ax")})


def test_wandb_runs_that_differ_by_seed_are_repeats():
    runs = pd.DataFrame(
        {
            "Name": [f"run-{at}" for at in range(8)],
            "State": ["finished"] * 7 + ["crashed"],
            "Runtime": range(100, 108),
            "lr": [0.1] * 3 + [0.01] * 5,
            "seed": [1, 2, 3, 1, 2, 3, 3, 4],
            "grad_norm": NOISE[0, :8],
            "train/loss": NOISE[1, :8],
            "val/accuracy": [0.80, 0.81, 0.82, 0.90, 0.91, 0.93, 0.93, 0.1],
        }
    )
    board = of_frame(runs.assign(grad_norm=[*NOISE[0, :6], NOISE[0, 5], 0]).drop(index=6))
    assert (board.design, board.ranking, board.n, board.metric) == (
        "independent",
        ("lr=0.01", "lr=0.1"),
        3,
        "val/accuracy",
    )
    assert of_frame(runs.drop(columns="grad_norm")).n == 3  # the same seed again is no new run
    assert models.suits(runs)


def test_a_large_search_keeps_its_best_sixty_and_drops_failed_fits():
    splits = {f"split{at}_test_score": [np.nan, *(np.arange(99) + RNG.random(99))] for at in range(3)}
    board = of_frame({"param_C": range(100), **splits})
    assert (len(board.ranking), board.ranking[0], board.n) == (60, "C=99", 3)


def test_tables_of_measurements_get_no_verdict():
    wine = models.wine_example()
    sizes = pd.DataFrame({"id": range(40), "area": 100 + NOISE[0], "rooms": 3 + NOISE[1]})
    for frame in (sizes, wine, models.diabetes_example(), wine.drop(columns="target")):
        assert not models.suits(frame)
        with pytest.raises(InputError, match=r"Train and compare|Which column"):
            of_frame(frame)
    assert all(
        models.suits(each()) for each in (models.lesson_example, models.folds_example, models.runs_example)
    )
