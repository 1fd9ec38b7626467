"""A table and the account of how it was read."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from stats_core.messages import Message
from stats_core.tables.cells import Reading
from stats_core.tables.codes import MissingCode
from stats_core.tables.filters import Bound, Filter, filter_note, listed, select

if TYPE_CHECKING:
    from stats_core.engines.remote import Remote


class Made(NamedTuple):
    """The filter, step or missing-value codes that made a table, so that a query can do the same.

    The `table` that it was applied to and the `others` are here without their rows.
    """

    table: "Table"
    change: Any
    others: Mapping[str, "Table"]

    @classmethod
    def of(cls, table: "Table", change: Any, others: Mapping[str, "Table"] | None = None) -> "Made":
        def outline(each: Table) -> Table:
            return Table(
                each.frame.take([]), reading=each.reading, blanked=each.blanked, made_by=each.made_by
            )

        return cls(outline(table), change, {name: outline(each) for name, each in (others or {}).items()})


@dataclass(frozen=True, eq=False)
class Table:
    """Column names are unique strings. A column holds numbers, yes/no, times or text.

    `units` names the unit that a column's cells carried, such as "ms" or "%". `doubts` are those of the
    `notes` that a person should check, and `filters` those that `where` added. `codes` are the values, such
    as 9999, that may stand for a gap and are still in the frame; it is `None` where nobody has looked.
    The reader has taken out those that are `blanked`.
    `totals` holds the rows that were left out as totals. `steps` say how the table was prepared.
    `read_sheet(sheet=name)` reads and filters another sheet in the same way, unless the user chose this one.
    `remote` leads to the rows of a table that lives in an engine, and `frame` may then be a sample of them.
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
    remote: "Remote | None" = field(default=None, repr=False, kw_only=True)
    made_by: Made | None = field(default=None, repr=False, kw_only=True)

    @property
    def rows(self) -> int:
        return self.remote.rows if self.remote else len(self.frame)

    @property
    def is_sample(self) -> bool:
        """Whether `frame` holds only a random sample of the rows."""
        return self.remote is not None and not self.remote.fetched

    @property
    def in_memory(self) -> "Table":
        """Only the rows of `frame`, for work that is not to be sent to an engine."""
        return replace(self, remote=None) if self.remote else self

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
        given = {option: bound for option, bound in bounds.items() if bound is not None}
        wanted = Filter(column, listed(one_of), listed(none_of), given, contains)
        keep, said = select(self.frame, wanted, self.reading.day_first)
        whole, remote, frame = self.whole, self.remote, self.frame[keep].reset_index(drop=True)
        if remote:
            from stats_core.engines.changes import filtered

            old, (remote, frame) = frame, filtered(self, wanted, frame)
            if frame is not old:  # a new sample, with labels that the first may lack
                rest = whole.frame[~select(whole.frame, wanted, self.reading.day_first)[0]]
                whole = replace(whole, frame=pd.concat([frame, rest], ignore_index=True))
        note = filter_note(said, remote.rows if remote else len(frame), self.rows)
        notes, filters = (*self.notes, note), (*self.filters, note)
        cells = self.read_cells and partial(_kept_cells, self.read_cells, keep)
        conditions = {"one_of": one_of, "none_of": none_of, "contains": contains, **bounds}
        sheets = self.read_sheet and partial(_filtered_sheet, self.read_sheet, column, conditions)
        kept = replace(self, frame=frame, read_cells=cells, read_sheet=sheets, remote=remote)
        return replace(kept, notes=notes, filters=filters, filtered_from=whole, made_by=Made.of(self, wanted))


def handed_on(sources: Sequence[Table], line: Message) -> dict[str, Any]:
    """The fields that a table takes from those that a step made it from. `line` says what the step did."""
    told: dict[str, Any] = {
        name: tuple({str(said): said for each in sources for said in getattr(each, name)}.values())
        for name in ("notes", "doubts", "filters", "steps")
    }
    # A code that the user has called real must not be asked about again.
    told["codes"] = () if all(each.codes == () for each in sources) else None
    return told | {name: (*told[name], line) for name in ("notes", "steps")}


def _kept_cells(read: Callable[[], pd.DataFrame], keep: pd.Series) -> pd.DataFrame:
    return read()[keep].reset_index(drop=True)


def _filtered_sheet(
    read: Callable[..., Table], column: str, conditions: Mapping[str, Any], *, sheet: str
) -> Table:
    table = read(sheet=sheet)
    return table.where(column, **conditions) if column in table.frame else table
