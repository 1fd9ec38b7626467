"""A table and the account of how it was read."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd

from stats_core.messages import Message
from stats_core.tables.cells import Reading
from stats_core.tables.codes import MissingCode
from stats_core.tables.filters import Bound, select


@dataclass(frozen=True, eq=False)
class Table:
    """Column names are unique strings. A column holds numbers, yes/no, times or text.

    `units` names the unit that a column's cells carried, such as "ms" or "%". `doubts` are those of the
    `notes` that a person should check, and `filters` those that `where` added. `codes` are the values, such
    as 9999, that may stand for a gap and are still in the frame; it is `None` where nobody has looked.
    The reader has taken out those that are `blanked`.
    `totals` holds the rows that were left out as totals. `steps` say how the table was prepared.
    `read_sheet(sheet=name)` reads and filters another sheet in the same way, unless the user chose this one.
    """

    frame: pd.DataFrame
    notes: tuple[Message, ...] = ()
    units: Mapping[str, str] = field(default_factory=dict)
    has_header: bool = True
    doubts: tuple[Message, ...] = ()
    filters: tuple[Message, ...] = ()
    reading: Reading = field(default_factory=Reading)
    read_cells: Callable[[], pd.DataFrame] | None = field(default=None, repr=False, kw_only=True)
    filtered_from: "Table | None" = field(default=None, repr=False)
    codes: tuple[MissingCode, ...] | None = None
    blanked: tuple[MissingCode, ...] = field(default=(), kw_only=True)
    totals: pd.DataFrame | None = field(default=None, repr=False)
    steps: tuple[Message, ...] = ()
    read_sheet: "Callable[..., Table] | None" = field(default=None, repr=False)

    @property
    def whole(self) -> "Table":
        """The table before any filter. What a column is, is decided on this."""
        return self.filtered_from or self

    def cells(self) -> pd.DataFrame:
        """The same rows and columns as the file spells them, or the frame if it is not from one file."""
        return self.read_cells() if self.read_cells else self.frame

    def where(
        self,
        column: str,
        *,
        one_of: Iterable[object] | None = None,
        none_of: Iterable[object] | None = None,
        at_least: Bound | None = None,
        at_most: Bound | None = None,
        above: Bound | None = None,
        below: Bound | None = None,
        contains: str | None = None,
    ) -> "Table":
        """Keep the rows that meet every condition given, and say so in the notes.

        `None` among the values stands for a blank. A time is ISO text or is written as in the file, and
        stands for all that it names: `at_most="2025-06"` takes in the whole of June.
        """
        bounds = {"at_least": at_least, "at_most": at_most, "above": above, "below": below}
        keep, note = select(self.frame, column, one_of, none_of, bounds, contains, self.reading.day_first)
        frame = self.frame[keep].reset_index(drop=True)
        notes, filters = (*self.notes, note), (*self.filters, note)
        cells = self.read_cells and partial(_kept_cells, self.read_cells, keep)
        conditions = {"one_of": one_of, "none_of": none_of, "contains": contains, **bounds}
        sheets = self.read_sheet and partial(_filtered_sheet, self.read_sheet, column, conditions)
        kept = replace(self, frame=frame, read_cells=cells, read_sheet=sheets)
        return replace(kept, notes=notes, filters=filters, filtered_from=self.whole)


def _kept_cells(read: Callable[[], pd.DataFrame], keep: pd.Series) -> pd.DataFrame:
    return read()[keep].reset_index(drop=True)


def _filtered_sheet(
    read: Callable[..., Table], column: str, conditions: Mapping[str, Any], *, sheet: str
) -> Table:
    table = read(sheet=sheet)
    return table.where(column, **conditions) if column in table.frame else table
