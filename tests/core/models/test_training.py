import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from stats_core import InputError, models
from stats_core.models.features import guess_group


def train(frame, target="y", learners=("linear",), **options):
    return models.train_and_compare(frame, target, learners=learners, **options)


@pytest.fixture
def customers():
    rng = np.random.default_rng(0)
    spend = rng.normal(size=300)
    left = spend + rng.normal(size=300) > 0.5
    return pd.DataFrame(
        {
            "customer_id": np.argsort(np.argsort(left)),
            "name": [f"person {at}" for at in range(300)],
            "spend": np.where(rng.random(300) < 0.1, np.inf, spend),
            "plan": rng.choice(["free", "pro", None], 300),
            "days_since_leaving": np.where(left, rng.random(300), np.nan),
            "y": np.where(left, "left", "stayed"),
        }
    )


def test_folds_match_a_scikit_learn_pipeline():
    wine, shares = models.wine_example(), []
    board = train(wine, "target", progress=shares.append).leaderboard
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=42)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    assert list(board.values["linear"]) == approx(
        cross_val_score(pipeline, wine.iloc[:, :-1], wine.target, cv=folds)
    )
    assert (board.ranking, board.folds) == (("linear", "baseline"), 5)
    assert shares == sorted(shares)
    assert 0.9 < shares[-1] < 1


def test_ids_and_leaks_are_left_out(customers):
    trained = train(customers)
    assert (trained.features, trained.leaks) == (("spend", "plan"), ("days_since_leaving",))
    assert trained.leaderboard.scores["linear"].value < 0.85
    assert train(customers, keep_leaks=True).leaderboard.scores["linear"].value == 1


def test_groups_stay_together():
    rng = np.random.default_rng(1)
    people = pd.DataFrame(rng.normal(size=(60, 4)), columns=list("abcy")).assign(patient_id=range(60))
    visits = people.loc[people.index.repeat(6)].reset_index(drop=True)
    visits[list("abc")] += rng.normal(0, 0.1, (360, 3))
    assert guess_group(visits) == "patient_id"
    splits = [
        train(visits, learners=["neighbours"], split=each, by="patient_id")
        for each in ("shuffled", "grouped")
    ]
    assert [each.leaderboard.ranking[0] for each in splits] == ["neighbours", "baseline"]


def test_time_order_never_trains_on_the_future():
    frame = pd.DataFrame(
        {"day": pd.date_range("2024-01-01", periods=120), "x": np.arange(120) % 2, "y": np.arange(120.0)}
    )
    board = train(frame.sample(frac=1, random_state=0), split="time", by="day", metric="mae").leaderboard
    assert list(board.values["baseline"]) == approx([20, 30, 40, 50, 60])


def test_the_work_is_bounded_and_a_rare_class_changes_the_metric():
    rng = np.random.default_rng(2)
    frame = pd.DataFrame({"x": rng.normal(size=50_000), "y": rng.random(50_000) < 0.05})
    trained = train(frame, limits=models.CLASSROOM_LIMITS)
    assert (trained.rows, trained.leaderboard.n, trained.leaderboard.metric) == (2000, 5, "balanced_accuracy")
    assert "2,000 of the 50,000" in str(trained.leaderboard.notes[0])


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda frame: frame.head(10), {}, "at least 20 rows"),
        (lambda frame: frame.assign(y=1), {}, "must vary"),
        (lambda frame: frame[["name", "y"]], {}, "No column is left"),
        (lambda frame: frame, {"target": "name"}, "At most 30 classes"),
        (lambda frame: frame, {"split": "grouped", "by": "plan"}, "too few"),
        (lambda frame: frame, {"learners": ()}, "at least one model"),
        (lambda frame: frame, {"limits": models.Limits(columns=2)}, "at most 2 columns"),
    ],
)
def test_refusals(customers, change, options, cause):
    with pytest.raises(InputError, match=cause):
        train(change(customers), **options)


def test_repeats_count_once_unless_the_published_test_is_asked_for():
    default, published = (
        models.train_and_compare(models.wine_example(), "target", learners=["tree"], **options).leaderboard
        for options in ({}, {"published": True})
    )
    same = models.compare_scores(default.values, design="folds", folds=5).pair("tree", "baseline")
    assert default.pair("tree", "baseline").p_value == same.p_value
    assert published.pair("tree", "baseline").p_value == pytest.approx(same.published_p_value)
