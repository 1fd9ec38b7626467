"""Numbers such as −200 or 9999 that stand for "not measured"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_core.messages import Message, Number, plural
from stats_core.tables.cells import quoted

_CUSTOMARY = re.compile(r"-[19]|-?(99+(\.9+)?|99+[78]|777+|888+)")
_MANY_VALUES = 10
_PROBE_ROWS = 1000


@dataclass(frozen=True)
class MissingCode:
    """A value that stands apart from the rest of its column, in so many `cells`.

    It is `certain` where no other reading is plausible, as with −999 among ages. A 999 may be a price,
    and is `likely` a code only if it lies very far out.
    """

    column: str
    code: float
    cells: int
    certain: bool
    likely: bool = field(default=True, repr=False)


def find_codes(columns: Mapping[str, NDArray[Any]]) -> list[MissingCode]:
    """The codes in columns of numbers. One that is certain in one column is looked for in the others."""
    found = [each for name, values in columns.items() for each in _peel(name, values, set())]
    counts = defaultdict(list)
    for each in found:
        counts[each.code].append(each.cells)
    # A refund repeats as price, subtotal and total on the same rows; gaps fall differently in each column.
    shared = {code for code, cells in counts.items() if code < 0 and len(cells) + len(set(cells)) > 4}
    known = shared | {each.code for each in found if each.certain}
    if not known:
        return found
    return [each for name, values in columns.items() for each in _peel(name, values, known)]


def without_codes(frame: pd.DataFrame, codes: Iterable[MissingCode]) -> pd.DataFrame:
    blanked = frame.copy(deep=False)
    for each in codes:
        blanked[each.column] = blanked[each.column].mask(blanked[each.column] == each.code)
    return blanked


def blanked_notes(codes: Iterable[MissingCode]) -> list[Message]:
    by_code = defaultdict(list)
    for each in codes:
        by_code[each.code].append(each)
    return [
        plural(
            "{code} counted as a missing value in {n} cell of {columns}.",
            "{code} counted as a missing value in {n} cells of {columns}.",
            n=sum(each.cells for each in same),
            code=Number(code, ".15g"),
            columns=[quoted(each.column) for each in same],
        )
        for code, same in by_code.items()
    ]


def _ends(values: NDArray[Any]) -> tuple[float, float]:
    if not len(values):
        return np.nan, np.nan
    return float(np.fmin.reduce(values)), float(np.fmax.reduce(values))


def _peel(name: str, values: NDArray[Any], known: set[float]) -> list[MissingCode]:
    """Take codes off the two ends of a column, as −999 may hide −99."""
    for code in _ends(values):
        customary = not -1 < code < 99 and bool(_CUSTOMARY.fullmatch(f"{code:.15g}"))
        if not (customary or (-1e15 < code < 0 and code.is_integer())):
            continue
        head = values[:_PROBE_ROWS]
        if _is_close(code, *_ends(head[head != code]), known):  # more rows can only bring it closer
            continue
        rest = values[(values != code) & np.isfinite(values)]
        cells, (low, high) = int(np.count_nonzero(values == code)), _ends(rest)
        if not low < high or _is_close(code, low, high, known):
            continue
        gap, span = max(low - code, code - high), high - low
        far = customary and gap > 10 * span and len(rest) >= _MANY_VALUES
        if far or ((cells > 1 or code in known) and _is_apart(code, gap, span, rest)):
            certain = code in known or (customary and code < 0 and (far or (low >= 0 and code < -9)))
            return [
                MissingCode(name, code, cells, certain, far or (customary and code < 0)),
                *_peel(name, rest, known),
            ]
    return []


def _is_close(code: float, low: float, high: float, known: set[float]) -> bool:
    """Whether a value is too near the others to need a closer look."""
    gap = max(low - code, code - high)
    return low < high and gap <= high - low and not (gap > 3 and (code < 0 <= low or code in known))


def _is_apart(code: float, gap: float, span: float, rest: NDArray[Any]) -> bool:
    middle_half = float(np.ptp(np.quantile(rest, [0.25, 0.75])))
    if code < 0 <= rest.min():
        return gap > span or gap > middle_half / 2
    # Prices of 9, 19 and 99 are three prices.
    return len(pd.unique(rest)) >= _MANY_VALUES and (gap > span or gap > 3 * middle_half)
