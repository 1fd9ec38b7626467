import contextlib

import numpy as np
import pandas as pd
import pytest

from signal_or_noise.datasets import Dataset
from signal_or_noise.export.document import report_html
from signal_or_noise.export.text import report_text
from signal_or_noise.figures.style import Style
from signal_or_noise.language import translator
from signal_or_noise.reports.blocks import Chart, unfolded
from signal_or_noise.reports.models import compare, training
from stats_core import InputError, Table, models
from stats_core.models.training import understand_training
from tests.support import NOT_A_NUMBER, answered, check_report, dataset

RNG = np.random.default_rng(0)
X = RNG.random(30)


def report(*sources, pair=(), margin=1, **known):
    return compare.compare(
        sources, answered(lambda **given: compare.understand(sources, **given), **known), pair, margin
    )


def table(frame):
    return Dataset("file.csv", Table(pd.DataFrame(frame)), "None", "key")


@pytest.mark.parametrize("example", compare.EXAMPLES, ids=lambda example: example.code)
def test_every_example_can_be_reproduced(example):
    assert "is better" in check_report(report(example.dataset))


@pytest.mark.parametrize(
    ("names", "phrases"),
    [
        (["baycomp_folds_long.csv"], ["finds 140 differences in 516"]),
        (
            ["sklearn_example_cv_results.csv"],
            ["Cannot tell yet", "would claim a difference", "times as much data"],
        ),
        (["mlflow_search_runs.csv"], ["No test is possible", "2 runs were left out"]),
        (["hpc_cv_multiclass.csv"], ["Accuracy is 70.9%", "only one model"]),
        (["lmeval_gsm8k_base.jsonl", "lmeval_gsm8k_tuned.jsonl"], ["whether “base” is better than “tuned”"]),
    ],
)
def test_real_files(data, names, phrases):
    text = check_report(report(*(dataset(data / "models" / name) for name in names)))
    assert [phrase for phrase in phrases if phrase not in text] == []


@pytest.mark.parametrize(
    ("code", "settings"),
    [
        ("labels", {"metric": "recall", "positive": "stays", "pair": ("logistic", "boosting")}),
        ("scores", {"metric": "brier", "columns": ["logistic", "forest"], "margin": 5}),
        ("scores", {"design": "labels"}),
        ("prices", {"metric": "rmse"}),
        ("questions", {"cluster": None, "goal": "lower", "only": ("passage", 3)}),
        ("folds", {"folds": 5, "published": True}),
        ("datasets", {"design": "independent"}),
    ],
)
def test_the_snippet_follows_the_settings(code, settings):
    data = next(each.dataset for each in compare.EXAMPLES if each.code == code)
    assert check_report(report(data, **settings)) != check_report(report(data))


def test_the_other_views_can_be_reproduced():
    assert "Cannot tell yet" in check_report(compare.typed(87.3, 88.1, 1000))
    assert "“B” is better than “A” by 0.8 points" in check_report(compare.typed(87.3, 88.1, 1000, 8))
    data, options = training.EXAMPLES[1].dataset, {"learners": ["linear"], "limits": models.CLASSROOM_LIMITS}
    made = training.training(data, training.train(data, "target", options), options, "mae", 3)
    assert made.result.decision.leaderboard.metric == "mae"
    assert "“Linear model” is better than “Baseline”" in check_report(made)


@pytest.mark.parametrize(
    ("frame", "options", "sentence"),
    [
        ({"a": X, "b": X + 0.01}, {}, "“b” is ahead of “a” by exactly 0.01 every time."),
        ({"a": X, "b": X}, {}, "“a” and “b” have exactly the same results."),
        ({"a": X, "b": X + RNG.normal(0, 0.001, 30)}, {}, "are the same to within 0.01"),
        (
            {"loss_a": X, "loss_b": X * 2},
            {"pair": ("loss_b", "loss_a")},
            "“loss_b” is worse than “loss_a” by 0.",
        ),
        ({"dataset": list("xyz"), "a": X[:3], "b": X[3:6]}, {}, "3 data sets are too few"),
        ({"a": [1] * 5 + [0] * 95, "b": [0] * 100}, {}, "anywhere from no better to"),
    ],
)
def test_verdicts(frame, options, sentence):
    assert sentence in str(report(table(frame), **options).verdict.text)


def test_hostile_names_stay_text_and_rows_stay_out_of_the_file(tmp_path):
    names = ["<img src=x onerror=1>", "=SUM(1) **b** {a} '\"\\"]
    labels = RNG.choice(["<b>", "`no`"], (3, 30))
    frame = pd.DataFrame({"label": labels[0], names[0]: labels[1], names[1]: labels[2]})
    frame.assign(id=[f"secret-{at}" for at in range(30)]).to_csv(tmp_path / "odd.csv", index=False)
    made = report(dataset(tmp_path / "odd.csv"), keys=("id",), columns=tuple(names))
    assert all(name in check_report(made) for name in names)
    page = report_html(made, "en")
    assert "<img src=x" not in page
    assert "secret-" not in page


AWKWARD = {
    "no rows": pd.DataFrame({"label": [], "a": [], "b": []}),
    "one row": {"label": [1], "a": [0.5], "b": [0.6]},
    "two rows": {"label": [1, 0], "a": [0.5, 0.1], "b": [0.6, 0.7]},
    "one column": {"a": X},
    "only text": {"model": list("ab") * 15, "note": list("xyz") * 10},
    "blank": {"label": X * np.nan, "a": X * np.nan, "model": pd.array([None] * 30, "str")},
    "constant": {"label": [1] * 30, "a": [0] * 30, "b": [0] * 30},
    "infinite": {"y": X > 0.5, "a": [np.inf, *X[1:]], "b": [*X[1:], -np.inf]},
    "all infinite": {"actual": X, "pred": X + np.inf, "b": X - np.inf},
    "huge": {"actual": X * 1e299, "a": X[::-1] * 1e299, "b": -X * 1e308},
    "tiny": {"fold": range(30), "a": X * 1e-300, "b": X[::-1] * 1e-300},
    "times": {
        "label": pd.date_range("2024-01-01", periods=30),
        "fold": pd.date_range("2024-01-01", periods=30),
        "a": X,
    },
    "yes, no and blank": {
        "label": pd.array([True, False, None] * 10),
        "a": pd.array([None, True] * 15),
        "b": X,
    },
    "uneven": {
        "model": ["a"] * 28 + ["b", None],
        "id": [*range(28), 0, 1],
        "dataset": ["x", None] * 15,
        "acc": X,
    },
    "400 columns": pd.DataFrame(RNG.random((6, 400))).add_prefix("m"),
    "100,000 categories": {
        "model": np.arange(100_000).astype(str),
        "id": np.arange(100_000) // 2,
        "acc": RNG.random(100_000),
    },
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_tables_give_a_report_or_a_sentence(name):
    data = table(AWKWARD[name])
    assert models.suits(data.frame) in (True, False)
    for design in [None, *models.Design][: 2 if data.frame.size > 1000 else None]:
        with contextlib.suppress(InputError):
            made = report(data, design=design)
            assert not NOT_A_NUMBER.search(report_text(made, translator("en")))
            for chart in [block for block in unfolded(made.blocks) if isinstance(block, Chart)][:1]:
                assert chart.figure(Style()).data
    with contextlib.suppress(InputError):
        options = {"learners": ["linear"], "folds": 2, "limits": models.CLASSROOM_LIMITS}
        trained = training.train(data, understand_training(data.table)["target"], options)
        assert not NOT_A_NUMBER.search(
            report_text(training.training(data, trained, options), translator("en"))
        )
