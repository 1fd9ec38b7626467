"""Codes such as −200 or 9999 that stand for "not measured"."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from stats_core.correlation.arrays import Extremes, extremes
from stats_core.inference import Floats

_NINES = re.compile(r"-9|-?99+(\.9+)?|-?99+[78]")
_MANY_VALUES = 10


@dataclass(frozen=True)
class Placeholder:
    column: str
    code: float
    cells: int


def find_placeholders(columns: Mapping[str, Floats], ends: Mapping[str, Extremes]) -> list[Placeholder]:
    """The codes of each column. One that is plain in one column needs less evidence in the others."""
    found = {name: _peel(name, values, ends[name], set()) for name, values in columns.items()}
    if known := {each.code for listed in found.values() for each in listed}:
        found = {name: _peel(name, values, ends[name], known) for name, values in columns.items()}
    return [each for listed in found.values() for each in listed]


def _peel(name: str, values: Floats, ends: Extremes, known: set[float]) -> list[Placeholder]:
    """Take codes off the two ends of a column, as −999 may hide −99."""
    for code in ends:
        if code == 0 or abs(code) > 1e15 or not (code.is_integer() or _is_nines(code)):
            continue
        matches = values == code
        cells = int(np.count_nonzero(matches))
        if cells >= (1 if code in known else 2) and _is_apart(code, cells, rest := values[~matches], known):
            return [Placeholder(name, code, cells), *_peel(name, rest, extremes(rest), known)]
    return []


def _is_nines(code: float) -> bool:
    return bool(_NINES.fullmatch(f"{code:.15g}"))


def _is_apart(code: float, cells: int, rest: Floats, known: set[float]) -> bool:
    low, high = extremes(rest)
    if not low < high:
        return False
    gap, span = max(low - code, code - high), high - low
    wrong_sign = code < 0 <= low
    if gap <= span and not (gap > 3 and (wrong_sign or code in known)):
        return False
    rest = rest[~np.isnan(rest)]
    first, third = np.quantile(rest, [0.25, 0.75])
    if wrong_sign:
        return bool(gap > (third - first) / 2)
    if len(np.unique(rest)) < _MANY_VALUES:  # prices of 9, 19 and 99 are three prices
        return bool(gap > 10 * span and _is_nines(code))
    if _is_nines(code) or code < 0:
        return bool(gap > span or gap > 3 * (third - first))
    return bool(gap > 10 * span and cells >= 3)
