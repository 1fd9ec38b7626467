"""A table and the account of how it was read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from stats_core.messages import Message
from stats_core.tables.filters import Bound, select


@dataclass(frozen=True)
class Reading:
    """What the reader settled on. A field that does not apply to the file's format is `None`."""

    format: str = ""
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None


@dataclass(frozen=True, eq=False)
class Table:
    """Column names are unique strings. A column holds numbers, yes/no, times or text.

    `units` names the unit that a column's cells carried, such as "ms" or "%". `doubts` are those of the
    `notes` that a person should check, and `filters` those that `where` added.
    """

    frame: pd.DataFrame
    notes: tuple[Message, ...] = ()
    units: Mapping[str, str] = field(default_factory=dict)
    has_header: bool = True
    doubts: tuple[Message, ...] = ()
    filters: tuple[Message, ...] = ()
    reading: Reading = Reading()
    filtered_from: "Table | None" = field(default=None, repr=False)

    @property
    def whole(self) -> "Table":
        """The table before any filter. What a column is, is decided on this."""
        return self.filtered_from or self

    def where(
        self,
        column: str,
        *,
        one_of: Iterable[object] | None = None,
        none_of: Iterable[object] | None = None,
        at_least: Bound | None = None,
        at_most: Bound | None = None,
        contains: str | None = None,
    ) -> "Table":
        """Keep the rows that meet every condition given, and say so in the notes.

        `None` among the values stands for a blank. Times are given as ISO text, such as "2025-01-31".
        """
        keep, note = select(self.frame, column, one_of, none_of, at_least, at_most, contains)
        frame = self.frame[keep].reset_index(drop=True)
        notes, filters = (*self.notes, note), (*self.filters, note)
        return replace(self, frame=frame, notes=notes, filters=filters, filtered_from=self.whole)
