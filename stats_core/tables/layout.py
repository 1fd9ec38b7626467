"""Where the table is on a sheet. Every row that is left out is named in a note."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from stats_core.messages import InputError, Message, msg, plural
from stats_core.tables import strays
from stats_core.tables.cells import Account, Cells, Mask, Sheet, first_places, last_places
from stats_core.tables.grid import Grid
from stats_core.tables.header import (
    find_header,
    further_headings,
    joined_names,
    read_names,
    unique_names,
    units_row,
)
from stats_core.tables.source import EMPTY

_NO_ROWS = msg("The file has column names but no rows of data.")
_ABOVE = plural(
    "Row {row} (“{text}”) is above the table and was left out.",
    "{n} rows above the table were left out, from row {row} (“{text}”).",
    n=0,
)
_UNITS = msg("Row {row} (“{text}”) was read as units, not data.")
_HEADINGS = plural(
    "Row {row} (“{text}”) is a second heading and was left out.",
    "{n} rows are further headings and were left out, from row {row} (“{text}”).",
    n=0,
)
_REPEATED = plural(
    "Row {row} repeats the header and was left out.",
    "{n} rows repeat the header and were left out, from row {row}.",
    n=0,
)
_REMARKS = plural(
    "Row {row} (“{text}”) is a remark and was left out.",
    "{n} rows are remarks and were left out, from row {row} (“{text}”).",
    n=0,
)
_FURTHER = msg("Another table starts in row {row} (“{text}”). To read that one, make its row the header.")
_OVERFULL = plural(
    "Row {row} (“{text}”) has more cells than the header and was left out.",
    "{n} rows have more cells than the header and were left out, from row {row} (“{text}”).",
    n=0,
)
_TOTALS = plural(
    "Row {row} (“{text}”) is a total and was left out.",
    "{n} rows are totals and were left out, from row {row} (“{text}”).",
    n=0,
)
_SHORT = plural(
    "Row {row} (“{text}”) has too few cells, so its last ones count as blank.",
    "{n} rows have too few cells, so their last ones count as blank, from row {row} (“{text}”).",
    n=0,
)
_CUT_SHORT = msg("The file ends in the middle of row {row} (“{text}”), which was left out.")
_WIDER = plural(
    "Row {row} (“{text}”) has more cells than the header. Check that each name fits its column.",
    "{n} rows have more cells than the header, from row {row} (“{text}”). Check that each name fits its "
    "column.",
    n=0,
)
_DOUBTFUL = (_FURTHER, _OVERFULL, _CUT_SHORT, _WIDER)


def doubts_about_rows(doubts: Iterable[Message]) -> list[Message]:
    """Those that say that rows of data may be lost or misread, which any verdict must mention."""
    return [doubt for doubt in doubts if any(doubt.template == each.template for each in _DOUBTFUL)]


@dataclass
class Region:
    """The data cells under their names. `kept` marks their rows in the file, and `places` their columns."""

    names: list[str]
    columns: list[Cells]
    kept: Mask
    header_row: int | None = None
    units: dict[str, str] = field(default_factory=dict)
    totals: list[Cells] = field(default_factory=list)
    places: list[int] | None = None


def find_table(sheet: Sheet, header_row: int | None, account: Account) -> Region:
    """`header_row` counts from 1, and 0 says that there is none."""
    if sheet.names is not None:
        if not sheet.columns or not len(sheet.columns[0]):
            raise InputError(_NO_ROWS if sheet.names else EMPTY)
        return Region(unique_names(sheet.names, account), sheet.columns, np.ones(len(sheet.columns[0]), bool))
    grid = Grid(sheet)
    if header_row and not (0 < header_row <= len(grid.filled) and grid.filled[header_row - 1]):
        raise InputError(msg("Row {row} is empty, so it cannot be the header.", row=header_row))
    given = (header_row - 1 if header_row else None, header_row or 0)
    header, start = find_header(grid) if header_row is None else given
    keep = grid.filled > 0

    def leave_out(reason: Message, places: Any) -> None:
        if len(places):
            keep[places] = False
            account.note(grid.about(reason, places), doubt=reason in _DOUBTFUL)

    leave_out(_ABOVE, np.flatnonzero(keep[: start if header is None else header]))
    keep[:start] = False
    names = units = [""] * len(grid.columns)
    if header is None:
        account.note(msg("The file has no header, so its first row is data and the columns are numbered."))
    else:
        names = read_names(grid, header, account)
        if found := units_row(grid, start):
            leave_out(_UNITS, [found[0]])
            units = found[1]
        leave_out(_REPEATED, strays.repeated_headers(grid, keep, header))
        if headings := further_headings(grid, keep, names):
            leave_out(_HEADINGS, headings)
            names = joined_names(names, grid.whole_row(headings[0]))
    if keep.any():
        leave_out(_REMARKS, strays.remarks(grid, keep))
    leave_out(_FURTHER, strays.further_tables(grid, keep))
    leave_out(_OVERFULL, strays.overfull(grid, keep, names))
    leave_out(_TOTALS, totals := strays.totals(grid, keep))
    if header is not None and (wider := strays.wider_than_header(grid, keep, names, header)):
        account.note(grid.about(_WIDER, wider), doubt=True)
    short = np.flatnonzero(keep & (grid.widths < grid.width))
    if sheet.ends_abruptly and list(short) == [len(keep) - 1]:
        leave_out(_CUT_SHORT, short)
    elif len(short):
        account.note(grid.about(_SHORT, short.tolist()), doubt=True)
    return _cut_out(grid, keep, names, units, 0 if header is None else header + 1, totals, account)


def _cut_out(
    grid: Grid,
    keep: Mask,
    names: list[str],
    units: list[str],
    header_row: int,
    totals: list[int],
    account: Account,
) -> Region:
    if not (count := np.count_nonzero(keep)):
        raise InputError(_NO_ROWS)
    [first], [last] = first_places(keep, 1), last_places(keep, 1)
    if empty := int(np.count_nonzero(grid.filled[header_row or first : last] == 0)):
        account.note(plural("{n} empty row was left out.", "{n} empty rows were left out.", n=empty))
    together = last - first + 1 == count
    cut = [each.slice(first, count) if together else each.filter(keep) for each in grid.columns]
    # With no header, a column is known by its position, so an empty one keeps its place.
    placed = 0 if header_row else max(at for at, cells in enumerate(cut) if cells.null_count < len(cells))
    used = [at for at, cells in enumerate(cut) if names[at] or cells.null_count < len(cells) or at < placed]
    if unused := len(set(range(grid.width)) - set(used)):
        account.note(plural("{n} empty column was left out.", "{n} empty columns were left out.", n=unused))
    final = dict(zip(used, unique_names([names[at] for at in used], account), strict=True))
    named_units = {name: units[at] for at, name in final.items() if units[at]}
    summed = [grid.columns[at].take(totals) for at in used] if totals else []
    return Region(list(final.values()), [cut[at] for at in used], keep, header_row, named_units, summed, used)
