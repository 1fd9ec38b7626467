"""The connections that whoever runs the program has named. Everything else knows them by name alone."""

import os
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from os import PathLike, fspath
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from stats_core.engines import files, postgres
from stats_core.engines.engine import Backend, Engine, EngineError, Relation
from stats_core.engines.remote import Session, table_of
from stats_core.messages import InputError, msg
from stats_core.tables import Table
from stats_core.tables.source import cannot_open

SETTINGS_VARIABLE = "SIGNAL_OR_NOISE_CONNECTIONS"
_NAME = r"[^\W\d][\w-]+"  # two letters or more, unlike a drive's

_added: dict[str, "Connection"] = {}


@dataclass(frozen=True, eq=False)
class Connection:
    """`source` is an address that Ibis takes, or the path of a file or folder.

    A query is stopped after `timeout` seconds. With `visitors`, everyone who can open the app may read it.
    """

    name: str
    source: str = field(repr=False)
    timeout: float = 600
    visitors: bool = False

    def __post_init__(self) -> None:
        timed = isinstance(self.timeout, int | float) and self.timeout > 0
        if not re.fullmatch(_NAME, self.name):  # which is not repeated, as it may be a misplaced address
            raise InputError(msg("A connection’s name is a word of two letters or more, such as warehouse."))
        if not (isinstance(self.source, str) and self.source and timed and isinstance(self.visitors, bool)):
            raise _bad_settings(self.name)

    @property
    def folder(self) -> Path | None:
        """The path, where the source is one."""
        is_address = ":/" in self.source[2:] or re.match(r"[^/\\]*(=|:[^/\\]*@)", self.source)
        return None if is_address else Path(self.source)

    @cached_property
    def engine(self) -> Engine:
        return (
            files.embedded() if self.folder else Engine(self.name, self._connect, self.timeout, self._secrets)
        )

    def tables(self) -> list[str]:
        if self.folder:
            return list(files.tables_in(self.folder.expanduser()))
        return sorted(self.engine.call(_tables))

    def relation(self, table: str, owner: object) -> Relation:
        """Only a table that the connection lists can be opened, so a name is never a path or SQL."""
        if table not in self.tables():
            raise EngineError(msg("“{name}” has no table “{table}”.", name=self.name, table=table))
        if self.folder:
            return files.read(files.tables_in(self.folder.expanduser())[table], owner)
        return self.engine.call(lambda backend: _relation(backend, table))

    @property
    def _secrets(self) -> list[str]:
        login = re.search(r"://[^:/]*:(.*)@", self.source)
        options = parse_qsl(self.source.partition("?")[2])
        found = [value for name, value in options if re.search("pass|pwd|token|secret|key", name, re.I)]
        return [self.source, *found, *((login[1], unquote(login[1])) if login else ())]

    def _connect(self) -> Backend:
        import ibis

        if re.match(r"postgres(ql)?(\+\w+)?://", self.source):  # SQLAlchemy's addresses also name a driver
            return postgres.connect(self.source)
        address = urlsplit(self.source)
        if address.scheme == "duckdb":
            return ibis.duckdb.connect(address.netloc + address.path, read_only=True, **files.OFFLINE)
        if address.scheme == "pyspark":  # which would otherwise expand ${…} in a filter's value
            return ibis.connect(self.source, **{"spark.sql.variable.substitute": "false"})
        return ibis.connect(self.source)


def _tables(backend: Backend) -> Iterable[str]:
    if backend.name == "duckdb":  # Ibis 12 lists them with a call that DuckDB 2 lacks
        return [name for (name,) in backend.con.execute("SHOW TABLES").fetchall()]
    return postgres.tables(backend) if backend.name == "postgres" else list(backend.list_tables())


def _relation(backend: Backend, table: str) -> Relation:
    return postgres.relation(backend, table) if backend.name == "postgres" else backend.table(table).unbind()


def add_connection(name: str, source: str | PathLike[str], **options: Any) -> None:
    """Name a `source` for this process. The `options` are those of `Connection`."""
    _added[name] = Connection(name, fspath(source), **options)


def connections() -> dict[str, Connection]:
    """Those of the settings file, and those that were added."""
    path = os.environ.get(SETTINGS_VARIABLE)
    return (_from_settings(Path(path)) if path else {}) | _added


def open_table(
    source: str | PathLike[str], *, separator: str | None = None, decimal: str | None = None, **codes: Any
) -> Table:
    """A table that stays in its engine. Every function that takes a `Table` takes this one.

    `source` is "connection:table", or the path of a Parquet or CSV file or of a folder of them. `separator`
    and `decimal` override what is detected in CSV files at a path. `missing`, `keep_placeholders` and
    `placeholders` are as in `read_table`, for codes that are numbers.
    """
    from stats_core.engines.changes import without_placeholders

    return without_placeholders(_opened(fspath(source), separator, decimal), **codes)


def _opened(source: str, separator: str | None, decimal: str | None) -> Table:
    name, _, table = source.partition(":")
    if table and "://" not in source and (connection := connections().get(name)):
        session = Session(connection.engine, name)
        return table_of(connection.relation(table, session), session)
    if "://" in source:
        raise InputError(msg("Name the connection first, and then give its table as NAME:TABLE."))
    if not (path := Path(source)).exists():
        if table and re.fullmatch(_NAME, name):
            raise InputError(msg("There is no connection “{name}”.", name=name))
        raise cannot_open(source)
    session = Session(files.embedded(), files.embedded().name)
    return table_of(files.read(path, session, separator, decimal), session)


@cache
def _from_settings(path: Path) -> dict[str, Connection]:
    """A relative path in the file starts at the file's own folder."""
    try:
        sections = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError):
        raise InputError(msg("The connections in “{path}” cannot be read as TOML.", path=str(path))) from None
    found = {}
    for name, settings in sections.items():
        try:
            each = Connection(name, **settings)
        except TypeError:
            raise _bad_settings(name) from None
        found[name] = (
            replace(each, source=str(path.parent / each.folder.expanduser())) if each.folder else each
        )
    return found


def _bad_settings(name: str) -> InputError:
    return InputError(
        msg(
            "The connection “{name}” needs a source, and may have a timeout in seconds and visitors = true.",
            name=name,
        )
    )
