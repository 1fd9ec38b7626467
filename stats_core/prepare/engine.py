"""Running steps on tables in memory, with embedded DuckDB. It reads no file and downloads nothing."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import duckdb
import ibis
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from stats_core.engines.files import OFFLINE
from stats_core.messages import InputError, msg, sentences
from stats_core.prepare.step import ITEM, KEEP, PART, ROW, Relation, Step, visible
from stats_core.tables.table import Table, handed_on

_SETTINGS: dict[str, Any] = OFFLINE | {"enable_external_access": False, "temp_directory": ""}
# A text value, or a name.
_QUOTED = re.compile(r"'(?:[^']|'')*'|\"((?:[^\"]|\"\")*)\"")
MOST_NEW_CELLS = 20_000_000


class _Session:
    """Arrow tables as Ibis tables. Ibis writes the SQL, and DuckDB reads the tables where they lie."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection, self.tables = connection, 0
        connection.execute("SET TimeZone = 'UTC'")

    def add(self, data: pa.Table) -> Relation:
        self.tables += 1
        name = f"source{self.tables}"
        self.connection.register(name, data.rename_columns([_caseless(each) for each in data.column_names]))
        return ibis.table(ibis.Schema.from_pyarrow(data.schema), name=name)

    def fetch(self, table: Relation) -> pa.Table:
        query = _QUOTED.sub(_with_caseless_name, str(ibis.to_sql(table, "duckdb", pretty=False)))
        found = self.connection.sql(query).to_arrow_table()
        return found.rename_columns(list(table.columns)).cast(table.schema().to_pyarrow())

    def count(self, table: Relation, /, **aggregates: Any) -> Mapping[str, Any]:
        counts: Mapping[str, Any] = self.fetch(table.aggregate(**aggregates)).to_pylist()[0]
        return counts

    def is_unique(self, table: Relation, column: str) -> bool:
        """Sorting hashes is several times quicker than counting distinct values."""
        hashes = np.sort(self.fetch(table.select(hashed=table[column].hash()))["hashed"].to_numpy())
        return not (hashes[1:] == hashes[:-1]).any()


def run(step: Step, table: Table, others: Mapping[str, Table]) -> Table:
    """Columns that the step only carries along never leave the frame, so they keep their types exactly."""
    frame, sources = table.frame, [table, *others.values()]
    with duckdb.connect(config=_SETTINGS) as connection:
        session = _Session(connection)
        arrows = [_to_arrow(each.frame) for each in sources]
        start, *rest = map(session.add, arrows)
        further = dict(zip(others, rest, strict=True))
        step = step.fit(session, start, further)
        addends = step.addends(start, further)
        widened = start if addends is None else session.add(_with_sums(arrows[0], session.fetch(addends)))
        built = step.build(widened, further)
        names = visible(built)
        carried = [name for name in names if name in frame.columns and step.sources(name) is None]
        made = session.fetch(built.select(*(name for name in built.columns if name not in carried)))
        account = step.account(session, start, further, session.add(made))
    made = _in_order(made)
    if not len(made):
        raise step.left_no_row()
    if len(made) * len(names) > MOST_NEW_CELLS + 4 * sum(each.frame.size for each in sources):
        raise InputError(msg("This step would make the table too large: {step}", step=step.describe()))
    rows = made[ROW].to_numpy() if carried else np.arange(0)
    kept = _rows(frame[carried], rows)
    origins = {name: _origins(step, name, sources) for name in names if name not in carried}
    columns = {
        name: kept[name] if name in carried else _to_pandas(made[name], origins[name]) for name in names
    }
    units = {name: unit for name, unit in table.units.items() if name in carried}
    units |= {name: unit for name in origins if (unit := _unit(origins[name]))}
    told = handed_on(sources, sentences(step.describe(), *account))
    # The note that only one sheet was read is no longer true.
    if set(table.reading.sheets) & set(others):
        told["notes"] = tuple(note for note in told["notes"] if "sheet" not in note.values)
    prepared = pd.DataFrame(columns, copy=False)
    return Table(
        prepared,
        units=units,
        reading=table.reading,
        read_cells=partial(_as_spelled, prepared, table, carried, rows) if table.read_cells else None,
        **told,
    )


def _as_spelled(
    prepared: pd.DataFrame, source: Table, carried: list[str], rows: NDArray[np.int64]
) -> pd.DataFrame:
    """The prepared table, with the columns that were only carried along as their file spells them."""
    cells = _rows(source.cells()[carried], rows)
    return pd.DataFrame({name: (cells if name in carried else prepared)[name] for name in prepared.columns})


def _caseless(name: str) -> str:
    """DuckDB takes "x" and "X" for one name, and has no empty one."""
    return re.sub("[A-Z^]", lambda letter: f"^{letter[0].lower()}", name) or "^"


def _with_caseless_name(quoted: re.Match[str]) -> str:
    return quoted[0] if quoted[1] is None else f'"{_caseless(quoted[1])}"'


def _to_arrow(frame: pd.DataFrame) -> pa.Table:
    if not (frame.columns.is_unique and all(isinstance(name, str) for name in frame.columns)):
        raise InputError(msg("To be prepared, a table needs a different name for each column."))
    columns = {str(name): _arrow_column(column) for name, column in frame.items()}
    return pa.table({**columns, ROW: np.arange(len(frame))})


def _arrow_column(column: pd.Series) -> pa.Array:
    if column.dtype == object:
        column = column.convert_dtypes()
        column = column.astype("str") if column.dtype == object else column
    cells = pa.array(column, from_pandas=True)
    if cells.null_count == len(cells):
        return cells if pa.types.is_timestamp(cells.type) else pa.nulls(len(cells), pa.float64())
    return cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells


def _with_sums(table: pa.Table, addends: pa.Table) -> pa.Table:
    rows = addends[ROW].to_numpy()
    for name in addends.drop_columns(ROW).column_names:
        values = addends[name].fill_null(0).to_numpy()
        sums = np.zeros(len(table), np.int32 if values.dtype.kind == "i" else float)
        np.add.at(sums, rows, values.astype(sums.dtype, copy=False))
        table = table.append_column(name, pa.array(sums))
    return table


def _in_order(made: pa.Table) -> pa.Table:
    keys = [made[name].fill_null(0).to_numpy() for name in (ITEM, ROW, PART) if name in made.column_names]
    if len(keys) > 1 or (keys and (keys[0][1:] < keys[0][:-1]).any()):
        made = made.take(np.lexsort(keys) if len(keys) > 1 else np.argsort(keys[0]))
    return made.filter(made[KEEP]) if KEEP in made.column_names and not pc.all(made[KEEP]).as_py() else made


def _rows(frame: pd.DataFrame, rows: NDArray[np.int64]) -> pd.DataFrame:
    untouched = len(rows) == len(frame) and (rows[1:] > rows[:-1]).all()
    return (frame if untouched else frame.take(rows)).reset_index(drop=True)


def _origins(step: Step, name: str, tables: Sequence[Table]) -> list[tuple[Table, str]]:
    sources = step.sources(name)
    named = (name,) if sources is None else sources
    return [(table, source) for table in tables for source in named if source in table.frame.columns]


def _unit(origins: Sequence[tuple[Table, str]]) -> str | None:
    units = list(dict.fromkeys(table.units[name] for table, name in origins if name in table.units))
    if len(units) > 1:
        raise InputError(
            msg(
                "“{column}” would mix values in {units}. Convert them to one unit first.",
                column=origins[0][1],
                units=units,
            )
        )
    return units[0] if units else None


def _to_pandas(cells: pa.ChunkedArray, origins: Sequence[tuple[Table, str]]) -> pd.Series:
    """Cells that were only moved get their type back, where their sources agree on one."""
    exact = {pa.bool_(): pd.BooleanDtype(), pa.int64(): pd.Int64Dtype()}
    column: pd.Series = cells.to_pandas(types_mapper=exact.get if cells.null_count else None)
    if column.dtype == "Int64" and not (column.abs() > 2**53).any():
        column = column.astype(float)
    types = {table.frame[name].dtype for table, name in origins}
    if len(types) == 1 and (was := types.pop()) != "object" and not (cells.null_count and _is_strict(was)):
        return column.astype(was)
    return column


def _is_strict(dtype: object) -> bool:
    """Whether a type has no room for a blank."""
    return isinstance(dtype, np.dtype) and dtype.kind in "iub"
