"""Choosing what a model may learn from: no IDs, no free text, nothing that gives the target away."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_core.columns import Kind, as_floats, is_identifier, kind
from stats_core.inference import Floats
from stats_core.messages import InputError, Message, msg
from stats_core.roles import Guess, may_be_feature, truth_column

MOST_CLASSES = 30
MOST_CATEGORIES = 20
LEAK_ROWS = 2000
LEAK_SCORE = 0.98
_LARGEST = 1e30  # scikit-learn's trees work in 32-bit floats


def is_classification(target: pd.Series) -> bool:
    """Text, yes/no, two values, or a few whole numbers that each come several times."""
    if kind(target) is not Kind.NUMBER:
        return True
    values = target.dropna()
    distinct = values.nunique()
    return distinct <= 2 or (
        distinct <= min(10, len(values) / 5) and bool((np.floor(values) == values).all())
    )


def guess_target(frame: pd.DataFrame) -> Guess[str]:
    """A column named as the target. Failing that, a first or last column of classes is only the likeliest."""
    head = frame.iloc[:: len(frame) // 5000 + 1]

    def will_do(name: str) -> bool:
        distinct = head[name].nunique()
        many = distinct > MOST_CLASSES and kind(head[name]) is not Kind.NUMBER
        return (
            distinct > 1 and not many and kind(head[name]) is not Kind.TIME and not is_identifier(frame[name])
        )

    columns = list(frame.columns)
    ends = [name for name in columns[-1:] + columns[:1] if head[name].nunique() <= MOST_CLASSES]
    binary = [
        name for name in columns[:300] if kind(head[name]) is not Kind.TEXT and head[name].nunique() == 2
    ]
    if not (usable := list(filter(will_do, dict.fromkeys([*ends, *binary[:1], *reversed(columns)])))):
        raise InputError(
            msg("No column could be predicted, as each is an ID, a time, free text or constant.")
        )
    guess = truth_column(frame, usable)
    if guess.settled and may_be_feature(guess.value, sorted(usable, key=columns.index)):
        return Guess(guess.value, "open", guess.rivals)
    return guess


def guess_group(frame: pd.DataFrame) -> str | None:
    """An ID that several rows share. Such rows must stay on one side of a split."""
    head = frame.iloc[:20_000]
    identifiers = (name for name in frame.columns if is_identifier(frame[name]))
    return next(
        (name for name in identifiers if 10 <= head[name].nunique() <= 0.8 * head[name].count()), None
    )


def usable_features(
    frame: pd.DataFrame, columns: Sequence[str]
) -> tuple[dict[str, Floats], dict[str, int], dict[str, Message]]:
    """The features as floats, how many categories the coded ones have, and why the rest are left out."""
    features, categories, left_out = {}, {}, {}
    for name in columns:
        column = frame[name]
        distinct = column.nunique()
        if is_identifier(column):
            left_out[name] = msg("an ID")
        elif column.nunique(dropna=False) < 2:
            left_out[name] = msg("always the same")
        elif kind(column) is Kind.TIME:
            left_out[name] = msg("a date or time")
        elif kind(column) is not Kind.TEXT:
            values = as_floats(column)
            features[name] = np.where(np.abs(values) < _LARGEST, values, np.nan)
        elif distinct > max(MOST_CATEGORIES, column.count() / 2):
            left_out[name] = msg("free text")
        else:
            features[name] = pd.factorize(column, sort=True, use_na_sentinel=False)[0].astype(float)
            categories[name] = min(distinct + 1, MOST_CATEGORIES)
    return features, categories, left_out


def gives_away(feature: Floats, target: NDArray[Any], classes: bool, seed: int) -> bool:
    """Whether this column alone predicts the target almost perfectly on rows that it was not fitted to."""
    from sklearn.model_selection import KFold, cross_val_predict
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    rows = np.random.default_rng(seed).permutation(len(target))[:LEAK_ROWS]
    x, y = feature[rows, None], target[rows]
    if len(rows) < 20 or np.isnan(x).all():
        return False
    if not classes:
        y = pd.Series(y).rank().to_numpy()  # so that a long tail neither hides a leak nor fakes one
    tree = DecisionTreeClassifier if classes else DecisionTreeRegressor
    predicted = cross_val_predict(tree(max_leaf_nodes=64, random_state=seed), x, y, cv=KFold(2))
    if classes:
        by_class = pd.Series(predicted == y).groupby(y).agg(["mean", "size"])
        recalls = by_class["mean"][by_class["size"] >= 5]
        return len(recalls) > 1 and float(recalls.mean()) >= LEAK_SCORE
    return float(np.mean((predicted - y) ** 2)) <= (1 - LEAK_SCORE) * (float(y.var()) or -math.inf)
