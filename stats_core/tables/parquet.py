"""Parquet files. Their numbers, times and yes/no keep the types that they were saved with."""

import json
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet, types

from stats_core.messages import InputError
from stats_core.tables.cells import TEXT, Cells, Reading, Sheet, among, blanked, text_cells
from stats_core.tables.limits import Limits
from stats_core.tables.source import DAMAGED, LOCKED

_BATCH_CELLS = 8_000_000


def read_parquet(content: bytes, limits: Limits) -> Sheet:
    if content.endswith(b"PARE"):
        raise InputError(LOCKED)
    try:
        facts = parquet.read_metadata(pa.BufferReader(content))
        limits.check_shape(facts.num_rows, facts.num_columns)
        groups = [facts.row_group(at) for at in range(facts.num_row_groups)]
        limits.check_unpacked(sum(group.total_byte_size for group in groups))
        parts = [group.column(at) for group in groups for at in range(facts.num_columns)]
        limits.check_shape(sum(part.num_values for part in parts), 1)
        limits.check_unpacked(
            sum(part.num_values * (1 if part.physical_type == "BOOLEAN" else 8) for part in parts)
        )
        # Text stays packed as a dictionary until its full size is known.
        paths = [facts.schema.column(at).path for at in range(facts.num_columns)]
        file = parquet.ParquetFile(pa.BufferReader(content), read_dictionary=paths)
        batches, size = [], 0
        for batch in file.iter_batches(max(_BATCH_CELLS // max(facts.num_columns, 1), 1)):
            batches.append(batch)
            limits.check_unpacked(size := size + sum(map(_full_size, batch.columns)))
        table = pa.Table.from_batches(batches, file.schema_arrow)
        while any(types.is_struct(field.type) for field in table.schema):
            table = table.flatten()
        table.validate(full=True)
        columns = [_plain(cells) for cells in table.columns]
        names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(DAMAGED) from error
    return Sheet(columns, Reading("parquet"), names, stores_numbers=True)


def _full_size(cells: Any) -> int:
    if types.is_struct(cells.type):
        return sum(map(_full_size, cells.flatten()))
    if types.is_nested(cells.type):
        return _full_size(cells.values)
    if types.is_dictionary(cells.type) and not types.is_primitive(cells.type.value_type):
        return int(pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0)
    return int(cells.nbytes)


def _plain(cells: Cells) -> Cells:
    """The same column in one of the few types that a table has."""
    kind = cells.type.value_type if types.is_dictionary(cells.type) else cells.type
    if types.is_boolean(kind):
        return cells
    if types.is_timestamp(kind) or types.is_date(kind):
        return pc.cast(cells, pa.timestamp("us", getattr(kind, "tz", None)), safe=False)
    if types.is_floating(kind) or types.is_decimal(kind):
        return pc.cast(cells, pa.float64())
    if types.is_integer(kind):
        extremes = [abs(end or 0) for end in pc.min_max(cells.cast(kind)).as_py().values()]
        return pc.cast(cells, pa.int64() if max(extremes) < 2 ** (53 if cells.null_count else 63) else TEXT)
    if types.is_duration(kind):
        counts = pc.cast(pc.cast(cells, pa.int64()), TEXT)
        return pc.binary_join_element_wise(counts, *text_cells([kind.unit, " "]))
    if kind in (TEXT, pa.large_string()) or types.is_time(kind) or types.is_null(kind):
        cells = pc.cast(cells, TEXT)
        return blanked(cells, among(cells, [""]))
    spell = json.JSONEncoder(ensure_ascii=False, default=str).encode if types.is_nested(kind) else str
    return text_cells([None if value is None else spell(value) for value in cells.to_pylist()])
