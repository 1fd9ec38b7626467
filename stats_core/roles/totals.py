"""Rows that sum up a group of other rows. The reader has skipped those that sum up the whole table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_core.columns import Kind, columns_of, numeric_columns
from stats_core.tables.totals import is_total

_MOST_ROWS = 100_000
_MOST_LABELS = 2000


def total_rows(frame: pd.DataFrame, *, within: Sequence[str] = ()) -> NDArray[np.bool_]:
    """Rows whose label is blank or like "All" and whose numbers are the sum or mean of the other rows.

    `within` names the columns of groups that each have their own total, such as the variant or the model.
    """
    totals = np.zeros(len(frame), bool)
    numbers = [name for name in numeric_columns(frame) if name not in within][:20]
    if len(frame) > _MOST_ROWS or not numbers:
        return totals
    for name in columns_of(frame, Kind.TEXT, Kind.TIME):
        labels = frame[name].dropna().unique()[:_MOST_LABELS]
        marked = (frame[name].isna() | frame[name].isin(list(filter(is_total, labels)))).to_numpy() & ~totals
        if name not in within and 0 < 2 * marked.sum() < np.count_nonzero(~totals):
            groups: list[object] = [frame[each] for each in within] or [np.zeros(len(frame))]
            if _sums_up(frame[numbers].astype(float), groups, marked, ~marked & ~totals):
                totals |= marked
    return totals


def _sums_up(
    numbers: pd.DataFrame, groups: Sequence[object], marked: NDArray[np.bool_], parts: NDArray[np.bool_]
) -> bool:
    own, rest = (
        numbers.mul(np.where(rows, 1, np.nan), axis=0).groupby(list(groups)) for rows in (marked, parts)
    )
    has = own.count() > 0
    # Subtotals and a grand total together count each row twice.
    ratio = own.sum() / rest.sum()
    adds = np.isclose(ratio, 1, rtol=1e-6) | np.isclose(ratio, 2, rtol=1e-6)
    averages = (own.count() == 1) & (rest.std() > 0) & ((own.mean() - rest.mean()).abs() < rest.std() / 20)
    fits = ((~has | adds).all() | (~has | averages).all()) & has.any()
    return bool(fits.any())
