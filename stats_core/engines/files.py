"""Parquet and CSV files of any size, and folders of them, through embedded DuckDB."""

import glob
import os
import tempfile
import uuid
import weakref
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any

from stats_core.engines.engine import Backend, Engine, Relation
from stats_core.messages import InputError, msg
from stats_core.tables import Limits
from stats_core.tables.limits import MB
from stats_core.tables.source import cannot_open

# DuckDB downloads extensions unless told not to.
OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
_PARQUET, _TEXT = (".parquet", ".pq"), (".csv", ".tsv", ".csv.gz", ".tsv.gz")
_FILES_COMPARED = 20
_FEW_VALUES = 1000  # looking for repeats among more than these costs more time than it saves


class Embedded(Engine):
    """What does not fit in its memory spills to a temporary folder, which goes when the process ends."""

    def __init__(self) -> None:
        super().__init__("DuckDB", self._open)
        self.scratch = tempfile.TemporaryDirectory(prefix="signal-or-noise-", ignore_cleanup_errors=True)

    def keep(self, relation: Relation, owner: object, *, in_order: bool = False) -> Relation:
        path = Path(self.scratch.name, f"{uuid.uuid4().hex}.parquet")
        weakref.finalize(owner, path.unlink, missing_ok=True)

        def write(backend: Backend) -> Relation:
            backend.settings["preserve_insertion_order"] = in_order
            try:
                backend.to_parquet(relation, path, compression="lz4", dictionary_size_limit=_FEW_VALUES)
            finally:
                backend.settings["preserve_insertion_order"] = True
            return backend.read_parquet(path, table_name=f"prepared_{path.stem[:8]}")

        return self.call(write)

    def _open(self) -> Backend:
        import ibis

        memory = f"{max(900, 250 * (os.cpu_count() or 1))}MB"
        backend = ibis.duckdb.connect(memory_limit=memory, temp_directory=self.scratch.name, **OFFLINE)
        backend.raw_sql("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
        return backend

    def _forget(self) -> None:
        """The files' views live in the connection, which no failure breaks."""


@cache
def embedded() -> Embedded:
    return Embedded()


def is_large(path: Path, limits: Limits = Limits()) -> bool:  # noqa: B008
    """Whether a path is a folder, or a file that `read_table` would refuse for its size."""
    if not (path.is_file() and _is_data(path)):
        return path.is_dir()
    size = path.stat().st_size
    if size > limits.file_mb * MB or not path.name.lower().endswith(_PARQUET):
        return size > limits.file_mb * MB
    from pyarrow import ArrowException, parquet

    try:
        facts = parquet.read_metadata(path)
    except (ArrowException, OSError):
        return False
    unpacked = sum(facts.row_group(at).total_byte_size for at in range(facts.num_row_groups))
    return bool(max(unpacked, 8 * facts.num_rows * facts.num_columns) > limits.unpacked_mb * MB)


def tables_in(path: Path) -> dict[str, Path]:
    """A file is one table. In a folder, so is each file and each folder, unless they are parts of one."""
    if not path.exists():
        raise cannot_open(path.name)
    inside = [each for each in sorted(path.glob("[!._]*")) if _data_files(each)]
    if not inside or any("=" in each.name or each.name.startswith("part-") for each in inside):
        return {path.name: path}
    return {each.name: each for each in inside}


def read(path: Path, owner: object, separator: str | None = None, decimal: str | None = None) -> Relation:
    """All the files under a path as one table. Text is parsed once, and kept while `owner` lives."""
    files = _data_files(path)
    packed = [each.name.lower().endswith(_PARQUET) for each in files]
    if len(set(packed)) != 1:
        raise InputError(msg("“{path}” must hold either Parquet files or CSV files.", path=path.name))
    files = [each for each in files if each.stat().st_size] or files  # an empty part has no header either
    names = [glob.escape(str(each.resolve())) for each in files]
    view = f"{path.name.split('.')[0]}_{uuid.uuid4().hex[:8]}"
    options: dict[str, Any] = {"table_name": view, "union_by_name": True}
    largest = sorted(files, key=lambda each: -each.stat().st_size)[:_FILES_COMPARED]
    if packed[0]:
        from pyarrow.parquet import read_schema

        _require_alike(largest, lambda each: read_schema(each).names)
        return embedded().call(lambda backend: backend.read_parquet(names, **options))
    from stats_core.engines import text

    reading = text.first_lines(largest[0], separator).reading
    _require_alike(largest, lambda each: text.first_lines(each, reading.separator, reading.header_row).frame)
    options |= text.dialect(reading)
    parsed = embedded().call(lambda backend: text.typed(backend.read_csv(names, **options), decimal))
    return embedded().keep(parsed, owner, in_order=True)


def _require_alike(files: Sequence[Path], columns_of: Callable[[Path], Iterable[Any]]) -> None:
    """Parts of one table may have gained columns. Those with no rows, or damaged, are left to DuckDB."""
    columns = {}
    for path in files:
        with suppress(ValueError, OSError):
            columns[path] = set(columns_of(path))
    for first, second in combinations(columns, 2):
        if not (columns[first] <= columns[second] or columns[second] <= columns[first]):
            said = msg(
                "“{first}” and “{second}” have different columns, so they are not parts of one table. "
                "Name the files one by one.",
                first=first.name,
                second=second.name,
            )
            raise InputError(said)


def _is_data(path: Path) -> bool:
    return path.name.lower().endswith(_PARQUET + _TEXT)


def _data_files(path: Path) -> Sequence[Path]:
    """Writers such as Spark keep their own notes under names that start with a point or an underscore."""
    found = sorted(path.rglob("*")) if path.is_dir() else [path]
    shown = (each for each in found if not any(part[0] in "._" for part in each.relative_to(path).parts))
    return [each for each in shown if each.is_file() and _is_data(each)]
