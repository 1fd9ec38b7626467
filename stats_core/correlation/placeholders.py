"""Codes such as −200 or 9999 that stand for "not measured"."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from stats_core.correlation.arrays import Extremes, extremes
from stats_core.inference import Floats

_NINES = re.compile(r"-9|-?99+(\.9+)?|-?99+[78]")
_MANY_VALUES = 10
_PROBE_ROWS = 1000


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
        head = values[:_PROBE_ROWS]
        if _is_close(code, extremes(head[head != code]), known):  # more rows can only bring it closer
            continue
        matches = values == code
        cells = int(np.count_nonzero(matches))
        if cells >= (1 if code in known else 2) and _is_apart(code, cells, rest := values[~matches], known):
            return [Placeholder(name, code, cells), *_peel(name, rest, extremes(rest), known)]
    return []


def _is_nines(code: float) -> bool:
    return bool(_NINES.fullmatch(f"{code:.15g}"))


def _is_close(code: float, rest: Extremes, known: set[float]) -> bool:
    """Whether a value is too near the others to need a closer look."""
    low, high = rest
    gap = max(low - code, code - high)
    return low < high and gap <= high - low and not (gap > 3 and (code < 0 <= low or code in known))


def _is_apart(code: float, cells: int, rest: Floats, known: set[float]) -> bool:
    low, high = extremes(rest)
    if not low < high or _is_close(code, (low, high), known):
        return False
    gap, span = max(low - code, code - high), high - low
    if code < 0 <= low:
        return gap > span or gap > _middle_half(rest) / 2
    if len(np.unique(rest[~np.isnan(rest)])) < _MANY_VALUES:  # prices of 9, 19 and 99 are three prices
        return gap > 10 * span and _is_nines(code)
    if _is_nines(code) or code < 0:
        return gap > span or gap > 3 * _middle_half(rest)
    return gap > 10 * span and cells >= 3


def _middle_half(values: Floats) -> float:
    return float(np.ptp(np.nanquantile(values, [0.25, 0.75])))
