"""From a file to a `Table`: cut it into cells, then decide layout and types."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from stats_core.columns import require_columns
from stats_core.messages import InputError, msg, plural
from stats_core.tables import values
from stats_core.tables.cells import TEXT, Account, Cells, chunks, tidy, whole
from stats_core.tables.codes import MissingCode, blanked_notes, find_codes
from stats_core.tables.delimited import SEPARATORS
from stats_core.tables.formats import File
from stats_core.tables.layout import Region, find_table
from stats_core.tables.limits import Limits
from stats_core.tables.table import Table
from stats_core.tables.typed import Typed, gather
from stats_core.tables.wide import plain_numbers
from stats_core.threads import on_threads

_MANY_CELLS = 5_000_000
_WIDE = 30
_STACKED_BYTES = 50_000_000


def read_table(
    source: str | PathLike[str] | bytes,
    *,
    name: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    quotes: bool = True,
    header_row: int | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    types: Mapping[str, str] | None = None,
    missing: Iterable[object] = (),
    keep_placeholders: bool = False,
    placeholders: Mapping[str, Iterable[float]] | None = None,
    limits: Limits = Limits(),  # noqa: B008
) -> Table:
    """Read a table from a path or from its bytes. The content decides the format, whatever the `name`.

    Each option overrides what would be detected. `header_row` counts from 1, and 0 says that there is
    none. `types` maps column names to "number", "yes_no", "time", "text" or "labels" (text in which
    capitals do not count). `missing` lists further codes for a blank, such as 9999. Codes that can
    hardly be real, such as -999 among ages, count as blank anyway, unless `keep_placeholders` is set.
    `placeholders` settles single columns: it lists those of a column's codes that are blank, and no others.
    """
    separator = separator and SEPARATORS.get(separator, separator.replace("\\t", "\t"))
    file, account = File(source, sheet, encoding, separator, quotes, decimal, limits), Account()
    cells = file.cut(account)
    read_sheet = None
    if len(cells.reading.sheets) > 1:
        alike: dict[str, Any] = {
            "day_first": day_first,
            "header_row": header_row,
            "keep_placeholders": keep_placeholders,
        }
        read_sheet = None if sheet else partial(read_table, **vars(file), missing=missing, **alike)
        account.note(
            plural(
                "“{sheet}” was read. The file has {n} other sheet.",
                "“{sheet}” was read. The file has {n} other sheets.",
                n=len(cells.reading.sheets) - 1,
                sheet=cells.reading.sheet,
            )
        )
    cells.columns = _tidied(cells.columns, account)
    layout = find_table(cells, header_row, account)
    conventions = values.Conventions(
        decimal,
        day_first,
        decimal_forced=decimal is not None,
        order_forced=day_first is not None,
        stores_numbers=cells.stores_numbers,
        separator=cells.reading.separator,
        missing=tuple(map(str, [missing] if isinstance(missing, str) else missing)),
    )
    conventions = values.infer_conventions(layout.columns, conventions)
    reading = replace(cells.reading, header_row=layout.header_row)
    del cells
    typed = _type_columns(layout, conventions, types or {})
    gather(typed, account)
    orders = (column.day_first for column in typed.values() if column.day_first is not None)
    blanked, doubtful = _blank_codes(typed, placeholders or {}, keep_placeholders, account)
    if len(layout.kept) * len(typed) > _MANY_CELLS:
        pa.default_memory_pool().release_unused()  # or Arrow keeps the room that the text took
    return Table(
        # A copy joins the columns into one block, without which pandas is slow on a wide table.
        pd.DataFrame({name: column.values for name, column in typed.items()}, copy=len(typed) > _WIDE),
        tuple(account.notes),
        layout.units | {name: column.unit for name, column in typed.items() if column.unit},
        has_header=layout.header_row != 0,
        doubts=tuple(account.doubts),
        reading=replace(reading, day_first=next(orders, day_first)),
        codes=doubtful,
        blanked=blanked,
        read_cells=partial(_own_cells, replace(file, decimal=None), header_row),
        read_sheet=read_sheet,
        totals=_total_rows(layout, conventions) if layout.totals else None,
    )


def _own_cells(file: File, header_row: int | None) -> pd.DataFrame:
    cells = file.cut(Account())
    layout = find_table(replace(cells, columns=_tidied(cells.columns, Account())), header_row, Account())
    places = layout.places or range(len(layout.names))
    own = pa.table([cells.columns[at] for at in places], layout.names).filter(layout.kept)
    frame: pd.DataFrame = own.to_pandas(integer_object_nulls=True)
    return frame


def _tidied(columns: list[Cells], account: Account) -> list[Cells]:
    if len(columns) > _WIDE and all(cells.type == TEXT for cells in columns):
        stack = pa.chunked_array([chunk for cells in columns for chunk in chunks(cells)], TEXT)
        if stack.nbytes < _STACKED_BYTES and tidy(stack := whole(stack))[0] is stack:
            return columns
    tidied = on_threads(tidy, columns, rows=len(columns[0]) if columns else 0)
    if any(trimmed for _, trimmed in tidied):
        account.note(msg("Spaces around the cells were removed."))
    return [cells for cells, _ in tidied]


def _total_rows(layout: Region, conventions: values.Conventions) -> pd.DataFrame:
    kept = np.ones(len(layout.totals[0]), bool)
    named = zip(layout.names, layout.totals, strict=True)
    return pd.DataFrame(
        {name: values.type_column(name, cells, kept, conventions, None).values for name, cells in named}
    )


def _blank_codes(
    typed: Mapping[str, Typed], settled: Mapping[str, Iterable[float]], keep: bool, account: Account
) -> tuple[tuple[MissingCode, ...], tuple[MissingCode, ...]]:
    """Blank the codes that are certain or settled so. Gives those, and the ones that are still in doubt."""
    looked_at = [name for name in typed if name in settled or not keep]
    codes = find_codes(
        {name: typed[name].values for name in looked_at if typed[name].values.dtype.kind in "if"}
    )
    certain = tuple(
        each
        for each in codes
        if (each.code in settled[each.column] if each.column in settled else each.certain)
    )
    for each in certain:
        column = typed[each.column]
        column.values = np.where(column.values == each.code, np.nan, column.values)
    for note in blanked_notes(certain):
        account.note(note)
    return certain, tuple(each for each in codes if not each.certain and each.column not in settled)


def _type_columns(
    layout: Region, conventions: values.Conventions, types: Mapping[str, str]
) -> dict[str, Typed]:
    require_columns(layout.names, *types)
    for wanted in types.values():
        if wanted not in values.TYPES:
            raise InputError(
                msg("“{type}” is not a column type. The types are {types}.", type=wanted, types=values.TYPES)
            )

    together = len(layout.names) > _WIDE and conventions.decimal != "," and not conventions.missing
    plain = plain_numbers(layout.names, layout.columns) if together else {}

    def read(at: int) -> Typed:
        name, cells = layout.names[at], layout.columns[at]
        layout.columns[at] = None  # frees the text as soon as the column is read
        if at in plain and name not in types:
            return Typed(plain[at])
        return values.type_column(name, cells, layout.kept, conventions, types.get(name))

    typed = on_threads(read, range(len(layout.names)), rows=len(layout.kept))
    return dict(zip(layout.names, typed, strict=True))
