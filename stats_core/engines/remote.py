"""A table's rows in an engine, the sample that stands for them, and what has been asked about them."""

import time
from collections import OrderedDict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import pandas as pd

from stats_core.engines.engine import Borrowed, Engine, Relation
from stats_core.messages import InputError, msg
from stats_core.roles import names_user
from stats_core.tables import Table
from stats_core.tables.numbers import EXACT_IN_FLOAT

# A table of no more rows than this comes back whole, and is then analysed like any other.
SAMPLE_ROWS = 50_000
MOST_SUMMARY_ROWS = 2_000_000
_MOST_REMEMBERED = 100
_HASHES = 1 << 30
_LONGEST_ID = 1e38


@dataclass(frozen=True, eq=False)
class Query:
    """One query that ran. `result` is what came back."""

    relation: Relation = field(repr=False)
    dialect: str
    started: datetime
    seconds: float
    result: pd.DataFrame = field(repr=False)

    @cached_property
    def sql(self) -> str:
        import ibis

        return str(ibis.to_sql(self.relation, dialect=self.dialect))


class Session:
    """The queries on one table since it was opened. None is sent twice."""

    def __init__(self, engine: Engine, name: str) -> None:
        self.engine, self.name, self.opened = engine, name, datetime.now(UTC)
        self._queries: OrderedDict[object, Query] = OrderedDict()
        self._kept: dict[object, Relation] = {}

    @property
    def queries(self) -> list[Query]:
        """Oldest first."""
        return list(self._queries.values())

    def fetch(self, relation: Relation) -> pd.DataFrame:
        if (query := self._queries.get(relation.op())) is None:
            started, clock = datetime.now(UTC), time.monotonic()
            dialect, rows = self.engine.call(lambda backend: (backend.name, backend.execute(relation)))
            query = Query(relation, dialect, started, time.monotonic() - clock, _typed(rows, relation))
            self._queries[relation.op()] = query
            if len(self._queries) > _MOST_REMEMBERED:
                self._queries.popitem(last=False)
        return query.result.copy(deep=False)

    def summary(self, relation: Relation) -> pd.DataFrame:
        """Rows that are few unless a column has far more values than the sample showed."""
        if len(rows := self.fetch(relation.limit(MOST_SUMMARY_ROWS + 1))) > MOST_SUMMARY_ROWS:
            raise InputError(
                msg(
                    "That would fetch over {n} rows. Choose columns with fewer values, or filter the rows.",
                    n=MOST_SUMMARY_ROWS,
                )
            )
        return rows

    def keep(self, relation: Relation) -> Relation:
        if relation.op() not in self._kept:
            started, clock = datetime.now(UTC), time.monotonic()
            self._kept[relation.op()] = kept = self.engine.keep(relation, self)
            if kept is not relation:
                done = Query(relation, "duckdb", started, time.monotonic() - clock, pd.DataFrame())
                self._queries["kept", relation.op()] = done
        return self._kept[relation.op()]

    def count(self, table: Relation, /, **aggregates: Any) -> Mapping[str, Any]:
        found = self.fetch(table.aggregate(**aggregates))
        return {name: None if pd.isna(cell := found[name].tolist()[0]) else cell for name in aggregates}

    def rows(self, table: Relation) -> int:
        return int(self.count(table, n=table.count())["n"])

    def is_unique(self, table: Relation, column: str) -> bool:
        """Blanks count as one value."""
        cells = table[column]
        found = self.count(table, n=table.count(), filled=cells.count(), different=cells.nunique())
        return bool(found["different"] == found["filled"] >= found["n"] - 1)


@dataclass(frozen=True, eq=False)
class Remote:
    """All the `rows` of a table, as an Ibis `relation`. No value of the column `unique` repeats."""

    session: Session = field(repr=False)
    relation: Relation = field(repr=False)
    rows: int
    unique: str | None = None

    @property
    def fetched(self) -> bool:
        """Whether the rows are few enough to have all come back."""
        return self.rows <= SAMPLE_ROWS

    def sample(self) -> pd.DataFrame:
        """Whole users where there are users, chosen alike in every table, so that samples still join."""
        import ibis

        table, share = self.relation, SAMPLE_ROWS / max(self.rows, 1)
        if self.fetched:
            return self.session.fetch(table)
        if user := _user_column(table):
            ids = table[user].cast("int64") if table[user].type().is_integer() else table[user]
            chosen = (ids.hash() % _HASHES).abs() < round(share * _HASHES)
            if self.compiles(users := table.filter(ids.isnull().ifelse(ibis.random() < share, chosen))):
                rows = self.session.fetch(users.limit(2 * SAMPLE_ROWS))
                if SAMPLE_ROWS / 2 < len(rows) < min(2 * SAMPLE_ROWS, 50 * rows[user].nunique(), self.rows):
                    return rows
        seeded = table.sample(share, seed=0)
        return self.session.fetch(seeded if self.compiles(seeded) else table.sample(share))

    def stretch(self, time: str, sampled: pd.Series) -> pd.DataFrame:
        """Rows that follow one another in mid-run. A sample cannot show that neighbours are alike."""
        from stats_core.engines.expressions import comparable

        start = sampled.quantile(max(1 - SAMPLE_ROWS / self.rows, 0) / 2, interpolation="lower")
        cells, first = comparable(self.relation[time], start)
        return self.session.fetch(self.relation.filter(cells >= first).order_by(time).limit(SAMPLE_ROWS))

    def middle(self) -> pd.DataFrame:
        """The same as `stretch`, where the engine keeps the rows in order."""
        return self.session.fetch(
            self.relation.limit(SAMPLE_ROWS, offset=max(self.rows - SAMPLE_ROWS, 0) // 2)
        )

    def counts(self, *columns: str, most: int = 5000) -> pd.DataFrame:
        """The commonest combinations of some columns, indexed by how many rows have each."""
        from stats_core.engines.expressions import label

        keys = {f"key{at}": label(self.relation[name]) for at, name in enumerate(columns)}
        sizes = self.relation.group_by(**keys).aggregate(n=self.relation.count())
        found = self.session.fetch(sizes.order_by([sizes["n"].desc(), *keys]).limit(most))
        return found.set_index("n").set_axis(list(columns), axis="columns")

    def compiles(self, relation: Relation) -> bool:
        from ibis.common.exceptions import IbisError

        def attempt(backend: Any) -> bool:
            with suppress(IbisError):
                return bool(backend.compile(relation))
            return False

        return self.session.engine.call(attempt)


def table_of(relation: Relation, session: Session | None = None) -> Table:
    """An Ibis table as a `Table`. Without a `session`, it is read through its own back end."""
    import ibis

    if session is None:
        backend = ibis.get_backend(relation)
        session = Session(Borrowed(backend), backend.name)
    schema = relation.schema()
    types = {column: _plain_type(kind) for column, kind in schema.items()}
    nested = [column for column, kind in types.items() if kind is None]
    casts = {column: kind for column, kind in types.items() if kind and kind != schema[column]}
    plain = (relation.cast(casts) if casts else relation).drop(*nested)
    remote = Remote(session, plain, session.rows(plain))
    if not remote.rows:
        raise InputError(msg("The table has no rows."))
    frame = remote.sample()
    # As floats, long IDs would run together. The reader keeps them as text too.
    whole = [name for name, kind in schema.items() if kind.is_integer() or kind.is_decimal()]
    if rounded := [name for name in whole if _is_rounded(frame[name])]:
        return table_of(relation.cast(dict.fromkeys(rounded, "string")), session)
    notes = [msg("Not used: {columns} ({reason}).", columns=nested, reason=msg("nested or binary values"))]
    return Table(frame, tuple(notes if nested else ()), remote=remote)


def narrowed(remote: Remote, relation: Relation, kept: pd.DataFrame) -> tuple[Remote, pd.DataFrame]:
    """Some of the rows, and their sample: those `kept` of the old one, or a new one if they are few."""
    remote = replace(remote, relation=relation, rows=remote.session.rows(relation))
    enough = not remote.fetched and len(kept) >= SAMPLE_ROWS / 5
    return remote, kept if enough or not remote.rows else remote.sample()


def _is_rounded(cells: pd.Series) -> bool:
    return cells.dtype.kind == "f" and bool(cells.abs().between(EXACT_IN_FLOAT, _LONGEST_ID).any())


def _user_column(table: Relation) -> str | None:
    keys = [name for name, kind in table.schema().items() if kind.is_integer() or kind.is_string()]
    return next(filter(names_user, keys), None) or next((n for n in keys if n.lower() == "id"), None)


def _plain_type(kind: Any) -> Any:
    """One of the few types that a `Table` has, or `None` for cells that are no single value."""
    import ibis

    if kind.is_decimal():
        return ibis.dtype("int64" if kind.scale == 0 and (kind.precision or 99) <= 18 else "float64")
    if kind.is_nested() or kind.is_json() or kind.is_binary() or kind.is_geospatial() or kind.is_unknown():
        return None
    usual = (
        kind.is_numeric() or kind.is_boolean() or kind.is_string() or kind.is_timestamp() or kind.is_date()
    )
    return kind if usual else ibis.dtype("string")


def _typed(rows: pd.DataFrame, relation: Relation) -> pd.DataFrame:
    """The types that `read_table` gives, whichever driver fetched the rows."""

    def typed(cells: pd.Series, kind: Any) -> pd.Series:
        if kind.is_boolean():
            return cells.astype("boolean" if cells.hasnans else bool)
        if kind.is_numeric():
            return cells.astype("int64" if kind.is_integer() and not cells.hasnans else float)
        if kind.is_temporal():
            return pd.to_datetime(cells, utc=bool(getattr(kind, "timezone", None))).dt.as_unit("us")
        return cells.astype("str").mask(cells.isna() | (cells == ""))

    return pd.DataFrame({name: typed(rows[name], kind) for name, kind in relation.schema().items()})
