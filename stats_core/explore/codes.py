"""Whole numbers that may be codes, whatever their name. What is said of them as labels is true either way."""

from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from stats_core.columns import has_words, name_words
from stats_core.correlation.arrays import Integers, extremes, sample_rows
from stats_core.explore.variables import MOST_VALUES_AS_GROUPS, Variable
from stats_core.inference import Floats

_ROWS = 10_000
_MOST_PARTNERS = 60
_QUANTITIES = (
    *name_words("count n num total sum amount quantity qty size age year duration length weight height"),
    *name_words("score rating rate quality satisfaction price cost fee salary wage income percent pct"),
    *name_words("per children people"),
    *("number of", "no of", "how many", "how much", "số", "điểm", "tuổi", "giá"),
)
_CODE_ENDINGS = frozenset(name_words("code cod cd fips ref key id"))
# The highest value that each cycle can have. Weeks run to the year's end, or are a "day of week".
_CYCLES = {
    **dict.fromkeys(name_words("hour hr giờ"), range(25)),
    "weekday": range(8),
    "month": range(13),
    "week": (*range(8), 52, 53),
}


def likely_codes(variables: Mapping[str, Variable], among: Collection[str]) -> tuple[str, ...]:
    """A few different values are labels, unless another column follows them along a line.

    Many are amounts, unless rows with the same value are alike and those with the next value are not.
    """
    if not variables:
        return ()
    rows = sample_rows(len(next(iter(variables.values())).values), _ROWS)
    sample = {name: each.take(rows) for name, each in variables.items()}
    suspects = [name for name, each in sample.items() if name in among and may_be_code(each)]
    if not suspects:
        return ()
    partners = _partners(list(sample.values())[:_MOST_PARTNERS])
    codes = [
        name for name in suspects if _is_code(sample[name], partners.drop(columns=name, errors="ignore"))
    ]
    # The questions of a survey share their scale.
    ends = {name: extremes(sample[name].values) for name in suspects}
    scales = Counter(ends[name] for name in suspects if name not in codes)
    return tuple(name for name in codes if scales[ends[name]] < 3)


def may_be_code(variable: Variable) -> bool:
    """Whole numbers that repeat, or that are called a code."""
    if not variable.is_number or (np.fmod(variable.values, 1) > 0).any() or (variable.values < 0).any():
        return False
    repeats = 3 * len(pd.unique(variable.values)) <= variable.present.sum()
    return _names_code(variable.name) or (
        repeats and (variable.few_values or not _names_amount(variable.name))
    )


def _names_code(name: str) -> bool:
    """Vietnamese puts the word first: "mã số thuế"."""
    words = name_words(name)
    return not _CODE_ENDINGS.isdisjoint(words[-1:]) or words[:1] == ("mã",)


def _goes_round(name: str, highest: int) -> bool:
    """An hour of the day does. Drinks per week, or months as a customer, are amounts."""
    words = name_words(name)
    return "per" not in words and any(highest in _CYCLES.get(word, ()) for word in words)


def _names_amount(name: str) -> bool:
    """A plural counts something."""
    plural = any(len(word) > 3 and word[-1] == "s" and word[-2] not in "siu" for word in name_words(name))
    return plural or has_words(name, *_QUANTITIES)


def _partners(variables: list[Variable]) -> pd.DataFrame:
    """Standardized columns: a number as its ranks, and a category as its commonest labels."""
    names, columns = [], []
    for each in variables:
        if each.type == "category":
            commonest = np.argsort(-np.bincount(each.codes[each.present]))[:3]
            parts = [each.outcome([each.labels[at]]) for at in commonest]
        else:
            parts = [each.ranks]
        names += [each.name] * len(parts)
        columns += parts
    frame = pd.DataFrame(np.transpose(columns), columns=names)
    return ((frame - frame.mean()) / frame.std()).fillna(0)


def _is_code(variable: Variable, partners: pd.DataFrame) -> bool:
    values, places, sizes = np.unique(
        variable.values[variable.present], return_inverse=True, return_counts=True
    )
    n, k, others = len(places), len(values), partners[variable.present]
    if _names_code(variable.name) or _goes_round(variable.name, int(values[-1])):
        return True
    if others.empty:
        return k <= MOST_VALUES_AS_GROUPS and not _names_amount(variable.name)
    by_value = _explained(others, places)
    closest = others.iloc[:, [int(by_value.argmax())]]
    clear = by_value.max() > max(0.02, 5 * np.sqrt(2 * k) / (n - k))
    if k > MOST_VALUES_AS_GROUPS:
        by_range = _explained(others, places * min(k // 4, 20) // k)
        least = np.where(others.nunique() <= 3, 0.18, 0.5)
        # Codes are often numbered from 1 and in blocks, so that neighbours are alike in some ways.
        from_one, often_none = values[0] == 1, values[0] == 0 and sizes[0] > n / 5
        rough = (by_value > least) & (by_range < (0.7 if from_one else 0.45) * by_value)
        in_any = from_one and (rough & (by_value > 0.5) & (by_range < 0.45 * by_value)).any()
        return bool(clear and not often_none and (rough[by_value.argmax()] or in_any))
    on_line = np.corrcoef(places, closest.iloc[:, 0])[0, 1] ** 2 / by_value.max() if clear else np.nan
    if _names_amount(variable.name):  # a slope would miss that the middle differs from both ends
        return bool(on_line < 0.3)
    # Two or three well-filled codes fall on a line by luck.
    return not (on_line > 0.85 and k >= 4 and n**2 / (sizes @ sizes) >= 3)


def _explained(columns: pd.DataFrame, groups: Integers) -> Floats:
    """The share of each column's variance that lies between the groups, beyond what chance gives."""
    n, grouped = len(groups), columns.groupby(groups)
    total = (columns**2).sum().to_numpy() - columns.sum().to_numpy() ** 2 / n
    within = (columns**2).sum().to_numpy() - (grouped.sum() ** 2).div(grouped.size(), axis=0).sum().to_numpy()
    return np.where(total > 1e-9, 1 - within / np.maximum(total, 1e-9) * (n - 1) / (n - grouped.ngroups), 0)
