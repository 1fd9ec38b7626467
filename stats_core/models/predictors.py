"""Telling from their values which columns hold the truth, and which predict it."""

import math

import numpy as np
import pandas as pd

from stats_core.columns import Kind, as_floats, has_words, kind, numeric_columns
from stats_core.models import names
from stats_core.models.encoding import encode, respelled
from stats_core.models.results import MOST_MODELS, Design

PROBE_ROWS = 5000


def is_label(column: pd.Series) -> bool:
    if column.dtype.kind != "f":
        return True
    head = as_floats(column)[:PROBE_ROWS]
    return not (np.floor(head) < head).any()


def shares_labels(truth: pd.Series, column: pd.Series) -> bool:
    present = truth.notna() & column.notna()
    if not (present.any() and is_label(column)) or kind(column) is Kind.TIME:
        return False
    (actual, guessed), _ = encode([truth[present], respelled(truth, column)[present]])
    many = kind(truth) is Kind.NUMBER and actual.max() > 20
    return bool(np.mean(guessed <= actual.max()) > 0.8 and np.mean(actual == guessed) >= 0.2 * many)


def prediction_columns(
    sample: pd.DataFrame, truth: str, columns: list[str], classes: list[str], *, forced: bool
) -> dict[Design, list[str]]:
    """The columns that could be predicted labels, scores for one class, or predicted numbers."""
    actual = sample[truth]
    labels = [name for name in columns if classes and shares_labels(actual, sample[name])]
    numbers = numeric_columns(sample[columns])
    rest = [name for name in numbers if name not in labels and not _restates(actual, sample[name])]
    if forced:
        return {Design.LABELS: labels, Design.SCORES: rest, Design.ERRORS: numbers}
    # Beside a predicted label, a column named after a class holds the same model's probability for it.
    endings = tuple(f"_{each}" for each in classes if labels)
    rest = [name for name in rest if not f"_{name}".endswith(endings)]
    near = {name: _miss(actual, sample[name]) for name in numbers if rest and len(classes) != 2}
    tracks = any(miss < 1 or names.mentions(name, names.PREDICTION) for name, miss in near.items())
    return {
        Design.LABELS: labels,
        Design.SCORES: rest if len(classes) == 2 else [],
        Design.ERRORS: [name for name, miss in near.items() if tracks and miss < 3],
    }


def binary_features(sample: pd.DataFrame, truth: str, columns: list[str]) -> list[str]:
    """The two-valued columns that describe the examples, although their values could pass for predictions.

    A bad model is still a model, so one that is named like a model stays, however little it knows.
    """
    binary = [name for name in columns if sample[name].nunique() == 2]
    # Beside "is_spam", "is_spam_v2" is somebody's answer to the same question.
    flags = [name for name in binary if names.is_flag(name) and not has_words(name, truth)]
    unnamed = [name for name in binary if not names.suggests_model(name) and not has_words(name, truth)]
    if not unnamed or len(sample) < 30:
        return flags
    skills = {name: _skill(sample[truth], sample[name]) for name in columns}
    least = max(2 / math.sqrt(len(sample)), max(skills.values()) / 3)
    return [name for name in binary if name in flags or (name in unnamed and skills[name] < least)]


def _skill(truth: pd.Series, column: pd.Series) -> float:
    """From 0 for chance to 1: Cohen's kappa for labels, and a rank correlation for scores."""
    present = truth.notna() & column.notna()
    truth, column = truth[present], column[present]
    if min(truth.nunique(), column.nunique()) < 2:
        return 0
    if shares_labels(truth, column):
        (actual, guessed), classes = encode([truth, respelled(truth, column)])
        shares = [np.bincount(each, minlength=len(classes)) / len(each) for each in (actual, guessed)]
        return float(1 - np.mean(actual != guessed) / (1 - shares[0] @ shares[1]))
    return abs(column.rank().corr(truth == truth.iloc[0])) if truth.nunique() == 2 else 0


def unnamed_truth(sample: pd.DataFrame, columns: list[str], numbers: list[str]) -> str | None:
    """The only two-valued column beside predictions, or the first of several with the same text labels."""
    texts = [name for name in columns if kind(sample[name]) is Kind.TEXT][:MOST_MODELS]
    if len(texts) > 1 and shares_labels(sample[texts[0]], sample[texts[1]]):
        return texts[0]
    if len(columns) > MOST_MODELS or len(sample) < 10:
        return None
    binary = [name for name in columns if sample[name].nunique() == 2]
    predicted = [name for name in numbers if names.mentions(name, names.PREDICTION)]
    others = [name for name in columns if name not in predicted]
    if predicted and len(others) == 1:
        return others[0]
    outcomes = [name for name in binary if name in others and names.mentions(name, names.OUTCOME)]
    if len(outcomes) == 1 and len(binary) > 1:
        return outcomes[0]
    graded = any(sample[name].nunique() > 2 for name in numbers)
    if len(binary) == 1 and binary[0] in numbers and graded and not names.is_bare_metric(binary[0]):
        return binary[0]
    return None


def _restates(truth: pd.Series, column: pd.Series) -> bool:
    """Whether a column of a few grades fixes the truth, as the scale that the truth was cut from does."""
    return (
        len(column) >= 30
        and column.nunique() <= 10
        and is_label(column)
        and truth.groupby(column).nunique().max() == 1
    )


def _miss(truth: pd.Series, column: pd.Series) -> float:
    """A column's typical distance from the truth, over that of always guessing the middle."""
    if kind(truth) is not Kind.NUMBER:
        return np.inf
    constant = float((truth - truth.quantile(0.5, "lower")).abs().quantile(0.75, "higher"))
    return float((truth - column).abs().quantile(0.75, "higher")) / (constant or np.inf)


def without_complements(sample: pd.DataFrame, columns: tuple[str, ...], negative: str) -> tuple[str, ...]:
    """Leave out a column named for the negative class when it is one minus another: they are one model."""
    return tuple(
        name
        for name in columns
        if not (
            f"_{name}".endswith(f"_{negative}")
            and any(
                sample[name].add(sample[other]).between(0.999, 1.001).all() for other in columns[:MOST_MODELS]
            )
        )
    )
