"""The untuned scikit-learn models that "Train and compare" fits, and their scores on one fold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from stats_core.models.features import MOST_CATEGORIES

BASELINE = "baseline"
LEARNERS = ("linear", "tree", "forest", "boosting", "neighbours")


def preprocessed(is_category: list[bool], train: NDArray[Any], test: NDArray[Any]) -> tuple[Any, Any]:
    """Imputing, scaling and one-hot encoding, all fitted on a fold's training rows only."""
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    imputer = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    encoder = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MOST_CATEGORIES, sparse_output=False
    )
    numbers = [not each for each in is_category]
    steps = make_column_transformer(
        (make_pipeline(imputer, StandardScaler()), numbers), (encoder, is_category)
    )
    return steps.fit_transform(train), steps.transform(test)


def _learner(name: str, classes: int | None, rows: int, seed: int) -> Any:
    from sklearn import dummy, ensemble, linear_model, neighbors, tree
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    forest = {
        "n_estimators": 50,
        "max_features": "sqrt" if classes else 1 / 3,
        "max_samples": min(rows, 4000),
    }
    # Boosting grows a tree for each class in each round, so many classes get fewer and bolder rounds.
    rounds = min(60, max(180 // (classes or 1), 10))
    boosting = {
        "max_iter": rounds,
        "learning_rate": min(6 / rounds, 0.3),
        "max_leaf_nodes": 15,
        "max_bins": 63,
        "early_stopping": False,
        "min_samples_leaf": min(20, rows // 10 + 1),
    }
    nearest = {"n_neighbors": min(5, rows)}
    kinds: dict[str, tuple[Any, Any, dict[str, Any]]] = {
        BASELINE: (dummy.DummyClassifier, dummy.DummyRegressor, {}),
        "linear": (linear_model.LogisticRegression, linear_model.Ridge, {"max_iter": 300}),
        "tree": (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor, {"max_depth": 6}),
        "forest": (ensemble.RandomForestClassifier, ensemble.RandomForestRegressor, forest),
        "boosting": (HistGradientBoostingClassifier, HistGradientBoostingRegressor, boosting),
        "neighbours": (neighbors.KNeighborsClassifier, neighbors.KNeighborsRegressor, nearest),
    }
    classifier, regressor, options = kinds[name]
    model = (classifier if classes else regressor)(**options)
    return model.set_params(random_state=seed) if "random_state" in model.get_params() else model


def fit_and_score(learner: str, classes: int | None, seed: int, train: Any, test: Any) -> dict[str, float]:
    from sklearn.metrics import roc_auc_score

    model, (X, y) = _learner(learner, classes, len(train[1]), seed).fit(*train), test
    if not classes:
        misses = model.predict(X) - y
        return {"rmse": float(np.sqrt(np.mean(misses**2))), "mae": float(np.abs(misses).mean())}
    chances = model.predict_proba(X)
    right, sizes = model.classes_[chances.argmax(axis=1)] == y, np.bincount(y)
    recalls = np.bincount(y, right)[sizes > 0] / sizes[sizes > 0]
    found = {"accuracy": float(right.mean()), "balanced_accuracy": float(recalls.mean())}
    if classes == 2:
        found["auc"] = float(roc_auc_score(y, chances[:, -1])) if len(recalls) == 2 else np.nan
    return found
