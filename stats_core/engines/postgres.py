"""PostgreSQL: a read-only session, and the kinds of table and column that Ibis alone gets wrong."""

from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from stats_core.engines.engine import Backend, Relation

_SECONDS_TO_CONNECT = 10
# Tables, partitioned tables and materialized views can be sampled in place; views and foreign tables cannot.
_TABLES = """
    SELECT relname, relkind IN ('r', 'p', 'm') FROM pg_class
    WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
    AND relkind IN ('r', 'p', 'm', 'v', 'f') AND has_any_column_privilege(oid, 'SELECT')
"""
# A domain counts as the type that it is based on. Enums and padded text are text only by category.
_COLUMNS = """
    SELECT attname,
        CASE typtype WHEN 'd' THEN format_type(typbasetype, typtypmod)
            ELSE format_type(atttypid, atttypmod) END,
        typcategory IN ('E', 'S') AND typname NOT IN ('text', 'varchar')
    FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
    WHERE attrelid = (quote_ident(current_schema()) || '.' || quote_ident(%s))::regclass
    AND attnum > 0 AND has_column_privilege(attrelid, attnum, 'SELECT') ORDER BY attnum
"""


def connect(source: str) -> Backend:
    import ibis

    address = urlsplit(source)
    login = {"user": address.username, "password": address.password}
    options: dict[str, Any] = {"connect_timeout": _SECONDS_TO_CONNECT, "application_name": "signal-or-noise"}
    options |= {name: unquote(text) for name, text in login.items() if text}  # a + stays a +
    backend = ibis.connect(
        address._replace(scheme="postgres").geturl(), **options | dict(parse_qsl(address.query))
    )
    backend.con.execute("SET default_transaction_read_only = on")
    return backend


def tables(backend: Backend) -> dict[str, bool]:
    """Those of the session's schema that the login may read, and whether each stores its rows."""
    return dict(backend.con.execute(_TABLES).fetchall())


def relation(backend: Backend, name: str) -> Relation:
    import ibis
    from ibis.expr.datatypes import unknown

    columns = backend.con.execute(_COLUMNS, [name]).fetchall()
    casts = {column: "string" for column, _, is_label in columns if is_label}
    casts |= {column: "decimal(38, 4)" for column, kind, _ in columns if kind == "money"}
    to_ibis = backend.compiler.type_mapper.from_string
    table = ibis.table(
        {column: unknown if column in casts else to_ibis(kind) for column, kind, _ in columns}, name
    )
    table = table.cast(casts) if casts else table
    return table if tables(backend)[name] else table.view()
