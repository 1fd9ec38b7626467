"""Large tables as they were read, kept on disk so that they are back quickly after a restart.

A snapshot is only a shortcut. One that other code wrote, or that cannot be read, is ignored.
"""

import dataclasses
import hashlib
import logging
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

import stats_core
from signal_or_noise.workspace.store import Store
from stats_core.messages import Message, Number
from stats_core.tables import Reading, Table
from stats_core.tables.codes import MissingCode

_SECTION = "snapshots"
_RECORDS = {kind.__name__: kind for kind in (Table, Reading, MissingCode, Message, Number)}


def save(store: Store, file: str, options: object, table: Table) -> None:
    frames: list[pd.DataFrame] = []
    try:
        record = {"stamp": _stamp(options), "table": _encoded(table, frames), "sizes": []}
        sink = pa.BufferOutputStream()
        for frame in frames:
            columns, start = pa.Table.from_pandas(frame), sink.tell()
            packing = pa.ipc.IpcWriteOptions(compression="lz4")
            with pa.ipc.new_stream(sink, columns.schema, options=packing) as writer:
                writer.write_table(columns)
            record["sizes"].append(sink.tell() - start)
        store.put(_SECTION, file, record, memoryview(sink.getvalue()))
        if store.get("files", file) is None:  # it was removed meanwhile
            store.delete(_SECTION, file)
    except (ValueError, TypeError, pa.ArrowException) as error:
        logging.getLogger(__name__).warning("No snapshot was kept: %s", error)


def load(store: Store, file: str, options: object) -> Table | None:
    record = store.get(_SECTION, file)
    if not record or record["stamp"] != _stamp(options) or not (content := store.content(_SECTION, file)):
        return None
    try:
        source = pa.BufferReader(content)
        streams = [pa.ipc.open_stream(source.read_buffer(size)) for size in record["sizes"]]
        table: Table = _decoded(record["table"], [each.read_pandas() for each in streams])
    except (OSError, pa.ArrowException):
        return None
    return table


def _stamp(options: object) -> str:
    return hashlib.sha1(repr((_reader(), options)).encode()).hexdigest()


@cache
def _reader() -> str:
    """What changes whenever reading might."""
    sources = sorted(Path(stats_core.__file__).parent.rglob("*.py"))
    return hashlib.sha1(b"".join(map(Path.read_bytes, sources))).hexdigest() + pd.__version__


def _encoded(value: Any, frames: list[pd.DataFrame]) -> Any:
    """JSON, in which all but a plain value is a pair of its kind and its parts."""
    if isinstance(value, pd.DataFrame):
        frames.append(value)
        return ["frame", len(frames) - 1]
    if type(value) in _RECORDS.values():
        parts = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return [type(value).__name__, {name: _encoded(part, frames) for name, part in parts.items()}]
    if isinstance(value, dict):
        return ["dict", [_encoded(pair, frames) for pair in value.items()]]
    if isinstance(value, list | tuple):
        return [type(value).__name__, [_encoded(item, frames) for item in value]]
    if isinstance(value, date):
        return ["time" if isinstance(value, datetime) else "date", value.isoformat()]
    if value is None or isinstance(value, str | int | float | np.generic):
        return value.item() if isinstance(value, np.generic) else value
    raise TypeError(f"a table holds a {type(value).__name__}")


def _decoded(value: Any, frames: list[pd.DataFrame]) -> Any:
    match value:
        case ["frame", at]:
            return frames[at]
        case ["dict" | "list" | "tuple" as kind, items]:
            return {"dict": dict, "list": list, "tuple": tuple}[kind](
                _decoded(each, frames) for each in items
            )
        case ["time" | "date" as kind, text]:
            return pd.Timestamp(text) if kind == "time" else date.fromisoformat(text)
        case [kind, parts]:
            return _RECORDS[kind](**{name: _decoded(part, frames) for name, part in parts.items()})
    return value
