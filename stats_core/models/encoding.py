"""Labels in one spelling, so that 1, 1.0, True and "1" are the same class."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from stats_core.messages import InputError, msg

Codes: TypeAlias = NDArray[np.integer[Any]]

MOST_LABELS = 200_000


def label_text(label: object) -> str:
    """One spelling for 1, 1.0, True and "1"."""
    whole = isinstance(label, bool) or (isinstance(label, float) and label.is_integer())
    return str(int(label) if whole else label)  # type: ignore[call-overload]


def is_label(column: Any) -> bool:
    """Whether a column could hold labels, as fractions cannot."""
    column = column if isinstance(column, pd.Series) else pd.Series(np.asarray(column)[:5000])
    if column.dtype.kind != "f":
        return True
    head = column.iloc[:5000].to_numpy(float, na_value=np.nan)
    return not (np.floor(head) < head).any()


def is_probability(column: pd.Series) -> bool:
    return not is_label(column) and bool(column.min() >= 0 and column.max() <= 1)


def encode(columns: Sequence[Any]) -> tuple[list[Codes], list[str]]:
    """Number the labels of several columns alike, the first column's classes first. A blank is −1."""
    classes: dict[str, int] = {}
    coded: list[Codes] = []
    for column in columns:
        codes, labels = pd.factorize(
            column if isinstance(column, pd.Series) else np.asarray(column), size_hint=256
        )
        if len(labels) > MOST_LABELS:
            raise InputError(
                msg("A column of labels can hold at most {most} different ones.", most=MOST_LABELS)
            )
        texts = [label_text(label) for label in labels.tolist()]
        for text in sorted(texts, key=lambda text: (len(text) * text.isdigit(), text)):
            classes.setdefault(text, len(classes))
        narrowest = np.min_scalar_type(-len(classes) - 2)
        coded.append(np.array([*(classes[text] for text in texts), -1], narrowest)[codes])
    return coded, list(classes)


def check_labels(truth: ArrayLike, predictions: Mapping[str, ArrayLike]) -> None:
    """Probabilities never equal a class, and would pass for a model that is always wrong."""
    if pd.isna(truth if isinstance(truth, pd.Series) else np.asarray(truth)).any():
        raise InputError(msg("Some examples have no true label."))
    for name, column in predictions.items():
        if is_label(truth) and not is_label(column):
            raise InputError(msg("“{name}” holds scores, not predicted labels.", name=str(name)))


def respelled(truth: pd.Series, column: pd.Series) -> pd.Series:
    """A column in the truth's spelling, where only capitals, spaces, or 0 for −1 differ. Otherwise itself."""
    classes, labels = (each.drop_duplicates().dropna().tolist() for each in (truth, column))
    known, found = (set(map(label_text, each)) for each in (classes, labels))
    spelling = {label_text(each).strip().casefold(): each for each in classes}
    if found <= known or len(spelling) < len(classes):
        return column
    if known | found == {"-1", "0", "1"} and known & found <= {"1"} < known and len(known) == 2:
        spelling["0"] = spelling["-1"] = next(each for each in classes if label_text(each) != "1")
    mapping = {each: spelling.get(label_text(each).strip().casefold(), each) for each in labels}
    return column if set(map(label_text, mapping.values())) == found else column.map(mapping)
