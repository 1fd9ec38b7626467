"""Predicted labels: accuracy and the other metrics, confusion tables, and where models disagree."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from stats_core.inference import Rng
from stats_core.messages import InputError, msg
from stats_core.models.accuracy import check_lengths, compare_right
from stats_core.models.confusion import FEW_CLASSES, compare_tables, joint_table
from stats_core.models.encoding import check_labels, encode, label_text
from stats_core.models.results import Design, Leaderboard, check_models, with_others
from stats_core.roles import positive_class

MOST_CLASSES = 1000
ROWS_SHOWN = 1000


def positive_at(truth: ArrayLike, classes: Sequence[str], chosen: object = None) -> int:
    """Where among two `classes` the positive one is: the one chosen, or else the likelier."""
    label = label_text(positive_class(pd.Series(truth)).value if chosen is None else chosen)
    if label not in classes:
        raise InputError(msg("No example has the class “{label}”.", label=label))
    return classes.index(label)


def marks(truth: pd.Series, predictions: pd.DataFrame) -> pd.DataFrame:
    """1 for each right prediction, and 0 for each wrong one."""
    (actual, *guesses), _ = encode([truth, *(column for _, column in predictions.items())])
    return pd.DataFrame(np.transpose(guesses) == actual[:, None], columns=predictions.columns, dtype=float)


def compare_predictions(
    y_true: ArrayLike,
    predictions: Mapping[str, ArrayLike],
    *,
    metric: str = "accuracy",
    positive: object = None,
    confidence: float = 0.95,
    rng: Rng = None,
) -> Leaderboard:
    """Compare predicted labels on one test set. A blank prediction is a wrong one.

    With two classes, F1, precision and recall are those of `positive`; with more, the mean over classes.
    """
    check_models(list(predictions))
    check_lengths(y_true, predictions)
    check_labels(y_true, predictions)
    (truth, *columns), classes = encode([y_true, *predictions.values()])
    predicted = dict(zip(predictions, columns, strict=True))
    right = {name: each == truth for name, each in predicted.items()}
    boards = {"accuracy": compare_right(right, Design.LABELS, confidence)}
    sizes = np.bincount(truth)
    size = len(sizes)
    # Labels that are never the truth, and blanks, share one last class.
    merged = {name: np.where((each < 0) | (each > size), size, each) for name, each in predicted.items()}
    found = positive_at(y_true, classes[:2], positive) if size == 2 else None
    if 1 < size <= (FEW_CLASSES if metric == "accuracy" else MOST_CLASSES):
        boards |= compare_tables(truth, merged, sizes, found, confidence, rng)

    def confusion(name: str) -> pd.DataFrame:
        (actual, guessed), counts = joint_table([truth, merged[name]], size)
        cells = np.zeros((size, size + 1), int)
        cells[actual, guessed] = counts
        table = pd.DataFrame(cells, classes[:size], [*classes[:size], ""])
        return table if table.iloc[:, -1].any() else table.iloc[:, :-1]

    def disagreements(a: str, b: str) -> pd.DataFrame:
        rows = np.flatnonzero(predicted[a] != predicted[b])[:ROWS_SHOWN]
        names = np.array([*classes, None])
        shown = {"truth": truth, "a": predicted[a], "b": predicted[b]}
        index = y_true.index[rows] if isinstance(y_true, pd.Series) else rows
        return pd.DataFrame({key: names[codes[rows]] for key, codes in shown.items()}, index)

    return replace(
        with_others(boards, metric),
        confusion=confusion if size <= FEW_CLASSES else None,
        disagreements=disagreements,
        positive=None if found is None else classes[found],
        majority=float(sizes.max() / len(truth)),
    )
