"""The rows among the data that are not data. Each finder looks only at the rows still to `keep`."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from stats_core.tables.cells import Mask, byte_range, first_places, last_places, mask, matches, whole
from stats_core.tables.grid import Grid, is_known, is_value
from stats_core.tables.numbers import proven_mark, read_numbers
from stats_core.tables.totals import CERTAIN_TOTAL, SUM, TOTAL

_MOST_SUSPECTS = 2000
_LONGEST_SUM = 100_000
_STATISTIC = r"(?i:std\.?(?: ?dev\.?)?|stdev|sd|standard deviation|median|min|max|độ lệch chuẩn):?"


def repeated_headers(grid: Grid, keep: Mask, header: int | None) -> list[int]:
    # In one column of words, the heading may well be one of the words.
    if header is None or (grid.filled[header] == 1 and not grid.typed):
        return []
    same = keep & (grid.filled == grid.filled[header])
    for cells in grid.columns:
        if not same.any():
            break
        if cells[header].is_valid:
            same &= mask(pc.equal(cells, cells[header]))
    return list(np.flatnonzero(same))


def remarks(grid: Grid, keep: Mask) -> list[int]:
    """Comments, footnotes and the titles of further tables: rows that lack the shape of the data."""
    top, bottom, first = first_places(keep, 1)[0], last_places(keep, 10), grid.judged[0]
    ragged = grid.widths != grid.width
    lone = (grid.filled == 1) & (grid.usual_fill > 1) & mask(first.is_valid())
    odd = first_places(keep & (ragged | lone), _MOST_SUSPECTS + 1)
    commented = byte_range(first)[0] <= ord("#") and mask(pc.starts_with(first, "#"))
    comments = first_places(keep & commented, _MOST_SUSPECTS) if np.any(commented) else []
    # Thousands of odd rows are how this file writes its data.
    suspects = {*(odd if len(odd) <= _MOST_SUSPECTS else []), *comments, top, *bottom}
    found: list[int] = []
    for row in grid.rows(sorted(suspects)):
        at = row.at
        after_gap = at > top and (not grid.filled[at - 1] or at - 1 in found[-1:])
        set_off = after_gap and (at == bottom[-1] or not grid.filled[at + 1] or lone[at + 1])
        if row.is_rule:
            remark = len(row.filled) > 1 or ragged[at] or lone[at]
        elif row.is_remark:
            remark = ragged[at] or lone[at] or row.filled == ["```"]
            remark = remark or (0 in grid.typed and (row.cells[0].startswith("#") or not row.values))
        elif row.values or len(row.filled) > 2:
            remark = False
        elif ragged[at] or lone[at]:
            last_words = at == bottom[-1] and len(row.cells[0].split()) > 5
            remark = row.words or set_off or last_words or (grid.typed and grid.widths[at] < grid.width > 2)
        else:
            remark = set_off and row.words
        found += [at] * bool(remark)
    return found


def further_tables(grid: Grid, keep: Mask) -> list[int]:
    """Everything from a second, different header on: after a gap, a name over every column of values."""
    after_gaps = np.flatnonzero(keep[1:-1] & ~keep[:-2] & keep[2:]) + 1
    for row in grid.rows(after_gaps[1:].tolist() if len(after_gaps) < 50 else []):
        if len(row.words) > 1 and not row.values and len(set(row.filled)) == len(row.filled):
            return list(np.flatnonzero(keep[row.at :]) + row.at)
    return []


def wider_than_header(grid: Grid, keep: Mask, names: list[str], header: int) -> list[int]:
    """The rows with a cell past the end of the header's own line."""
    return list(np.flatnonzero(keep & _filled_past(grid, names, grid.widths[header])))


def _filled_past(grid: Grid, names: list[str], width: int) -> Mask:
    named = max((at + 1 for at, name in enumerate(names) if name), default=0)
    filled = np.zeros(len(grid.filled), bool)
    for cells in grid.columns[max(named, width) :]:
        filled |= mask(cells.is_valid())
    return filled


def overfull(grid: Grid, keep: Mask, names: list[str]) -> list[int]:
    """Rows with cells beyond the table. A stray separator has moved their values to the wrong columns.

    Where every row from some point on has one more, a log has gained a field, and they are data.
    """
    rows = np.flatnonzero(keep & _filled_past(grid, names, grid.width))
    gained_field = len(rows) > 2 and (grid.widths[rows[0] :][keep[rows[0] :]] == grid.width + 1).all()
    return [] if gained_field else list(rows)


def totals(grid: Grid, keep: Mask) -> list[int]:
    """Rows with a label such as "Total" that something else bears out: a phase called "total" is data."""
    count, bottom = np.count_nonzero(keep), last_places(keep, 3)
    if count < 3 or not grid.typed:
        return []
    # In a table too long to have been laid out by hand, only rows with gaps are searched.
    searched = keep if count <= _LONGEST_SUM else keep & (grid.filled < grid.usual_fill)
    chosen, labelled = pa.array(searched), np.zeros(np.count_nonzero(searched), bool)
    for position in {0, *[at for at in range(len(grid.judged)) if at not in grid.typed][:2]}:
        labelled |= matches(whole(grid.judged[position].filter(chosen)), TOTAL)
    suspects = sorted({*np.flatnonzero(searched)[labelled][-_MOST_SUSPECTS:].tolist(), *bottom})
    is_category = labelled.sum() > max(2, count / 10)
    found: list[int] = []
    for row in grid.rows(suspects):
        words = [cell for cell in row.cells if is_known(cell) and not is_value(cell)]
        label = next((word for word in words if re.fullmatch(TOTAL, word)), "")
        above, last = last_places(keep[: row.at], 5), row.at == bottom[-1]
        sparse = above and grid.filled[row.at] < grid.filled[above].min()
        if found and above[-1] == found[-1] and any(re.fullmatch(_STATISTIC, word) for word in words[:1]):
            total: object = row.at in bottom
        elif not label:
            total = (
                last
                and sparse
                and not words
                and not row.cells[0]
                and _adds_up(grid, row.at, np.flatnonzero(keep[: row.at]))
            )
        elif re.fullmatch(CERTAIN_TOTAL, label) or (sparse and words == [label] and re.search(SUM, label)):
            total = True
        elif is_category or len(suspects) > 50:
            total = False
        else:
            data = np.setdiff1d(np.flatnonzero(keep[: row.at]), found, assume_unique=True)
            parts = (data, data[data > max(found, default=-1)])
            total = (last and re.fullmatch(SUM, label)) or any(_adds_up(grid, row.at, part) for part in parts)
        found += [row.at] * bool(total)
    return found


def _adds_up(grid: Grid, at: int, above: NDArray[Any]) -> bool:
    """Whether most numbers of a row are the sum or the mean of those above them."""
    verdicts = []
    for position in grid.typed[:6] if 2 <= len(above) <= _LONGEST_SUM else []:
        cells = grid.judged[position].take(np.append(above, at))
        values = read_numbers(cells, proven_mark(cells[-20:].drop_null().to_pylist()) or ".").values
        usable = np.abs(values) < 1e300
        if usable[-1] and values[-1] and len(parts := values[usable][:-1].astype(float)):
            verdicts.append(np.isclose([parts.sum(), parts.mean()], values[-1], rtol=2e-3, atol=0).any())
    return bool(sum(verdicts) * 2 > len(verdicts))
