"""Filters, missing-value codes and preparing steps as queries, on an engine's table or on a named one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from operator import and_, or_
from typing import Any

import ibis
import pandas as pd
from ibis.expr.datatypes import unknown

from stats_core.columns import Kind, columns_of, kind, numeric_columns
from stats_core.engines import files
from stats_core.engines.engine import DIALECTS, Relation, Value
from stats_core.engines.expressions import among, comparable, label, number, real
from stats_core.engines.remote import Remote, Session, narrowed
from stats_core.messages import InputError, msg, sentences
from stats_core.prepare.events import EventMetrics
from stats_core.prepare.step import KEEP, Step, visible
from stats_core.roles.missing import missing_codes, numbers_among
from stats_core.tables import Table
from stats_core.tables.codes import MissingCode, blanked_notes, without_codes
from stats_core.tables.filters import BOUNDS, Filter, span
from stats_core.tables.table import handed_on
from stats_core.tables.values import YES

_TYPES = {Kind.NUMBER: "float64", Kind.YES_NO: "boolean", Kind.TIME: "timestamp", Kind.TEXT: unknown}


def filtered(table: Table, wanted: Filter, kept: pd.DataFrame) -> tuple[Remote, pd.DataFrame]:
    """The engine's rows that meet a filter, and their sample, given the sample's rows that do."""
    assert table.remote
    relation = table.remote.relation.filter(_condition(table.remote.relation, table, wanted))
    if table.is_sample:
        return narrowed(table.remote, relation, kept)
    return replace(table.remote, relation=relation, rows=len(kept)), kept


def blanked(remote: Remote, codes: Sequence[MissingCode]) -> tuple[Remote, list[MissingCode]]:
    """The rows without these codes, and the codes with their cells counted in all the rows."""
    table = remote.relation
    marks = {f"n{at}": among(table[each.column], [each.code]) for at, each in enumerate(codes)}
    found = remote.session.count(table, **{name: mark.ifelse(1, 0).sum() for name, mark in marks.items()})
    counted = [replace(each, cells=int(n)) for each, n in zip(codes, found.values(), strict=True)]
    counted = [each for each in counted if each.cells]
    return replace(remote, relation=_without(table, counted)), counted


def without_placeholders(
    table: Table,
    missing: Iterable[object] = (),
    keep_placeholders: bool = False,
    placeholders: Mapping[str, Iterable[float]] | None = None,
) -> Table:
    """Blank the missing-value codes that `read_table` would, going by the sample."""
    assert table.remote
    named, settled = numbers_among(missing), placeholders or {}
    found = [
        each
        for each in missing_codes(table)
        if each.column not in settled and each.code not in named and not keep_placeholders
    ]
    codes = [each for each in found if each.certain]
    codes += [
        MissingCode(name, code, 0, True)
        for name in numeric_columns(table.frame)
        for code in (*named, *settled.get(name, ()))
    ]
    remote, codes = blanked(table.remote, codes) if codes else (table.remote, [])
    doubtful, notes = tuple(each for each in found if not each.certain), (*table.notes, *blanked_notes(codes))
    return Table(
        without_codes(table.frame, codes), notes, codes=doubtful, blanked=tuple(codes), remote=remote
    )


def prepared(step: Step, table: Table, others: Mapping[str, Table]) -> Table:
    """Run a step in the engine that holds the large table."""
    sources = [table, *others.values()]
    home = next(each.remote for each in sources if each.remote and each.is_sample)
    session = home.session
    start, *rest = (_within(session, each, step) for each in sources)
    further = dict(zip(others, rest, strict=True))
    fitted = step.fit(session, start, further)
    built = session.keep(fitted.build(start, further))
    line = sentences(step.describe(), *fitted.account(session, start, further, built))
    relation = (built.filter(built[KEEP]) if KEEP in built.columns else built).select(*visible(built))
    unique = step.user if isinstance(step, EventMetrics) and fitted is not step else None
    remote = Remote(session, relation, session.rows(relation), unique)
    if not remote.rows:
        raise step.left_no_row()
    return Table(remote.sample(), **handed_on(sources, line), remote=remote)


def as_query(table: Table, *names: str) -> Relation:
    """All that was done to a table since it was read, as a query. `names` may begin with a schema's."""
    if not (made := table.made_by):
        schema = {
            column: "int64" if cells.dtype.kind in "iu" else _TYPES[kind(cells)]
            for column, cells in table.frame.items()
        }
        relation = ibis.table(schema, **dict(zip(("name", "database", "catalog"), names[::-1], strict=False)))
        # The file does not show whether the warehouse has UUIDs or enums for text, or numbers for yes/no.
        texts = {
            each: relation[each].cast("string").nullif("")
            for each in columns_of(table.frame, Kind.TEXT, Kind.YES_NO)
        }
        for each in columns_of(table.frame, Kind.YES_NO):
            texts[each] = texts[each].lower().isin(sorted({*YES, "1", "1.0"}))
        return _without(relation.mutate(**texts) if texts else relation, table.blanked)
    relation, change = as_query(made.table, *names), made.change
    if isinstance(change, Filter):
        return relation.filter(_condition(relation, made.table, change))
    if isinstance(change, Step):
        others = {
            other: as_query(each, *names[:-1], table_name(other)) for other, each in made.others.items()
        }
        return change.apply(relation, others)
    return _without(relation, change)


def as_sql(relation: Relation, dialect: str, *, distinct: bool = False) -> str:
    """With `distinct`, each table loses its exact copies of rows, whatever further columns it has."""
    import sqlglot
    from ibis.backends.sql import compilers

    if not (compiler := getattr(getattr(compilers, dialect, None), "compiler", None)):
        raise InputError(msg("“{value}” is not one of {known}.", value=dialect, known=list(DIALECTS)))
    try:
        # The compiler for Spark works only where Spark is installed. That for Databricks extends it.
        query = (compilers.databricks.compiler if dialect == "pyspark" else compiler).to_sqlglot(relation)
    except ibis.common.exceptions.IbisError as error:
        raise InputError(
            msg("This query cannot be written for {engine}.", engine=DIALECTS.get(dialect, dialect))
        ) from error
    made = {each.alias for each in query.ctes}
    for table in [each for each in query.find_all(sqlglot.exp.Table) if distinct and each.name not in made]:
        alias = table.args.pop("alias")
        table.replace(sqlglot.select("*").distinct().from_(table.copy()).subquery(alias))
    return str(query.sql(compiler.dialect, pretty=True))


def table_name(source: str) -> str:
    """What the table behind "exports/orders.csv" or "warehouse:orders" is likely to be called."""
    return (
        source.replace("\\", "/").replace(":", "/").rstrip("/").rsplit("/")[-1].split(".")[0] or "experiment"
    )


def _within(session: Session, table: Table, step: Step) -> Relation:
    if table.remote and table.remote.session.engine == session.engine:
        relation = table.remote.relation  # in which empty text and NaN would not count as blanks
        return relation.select(**{name: label(relation[name]) for name in relation.columns})
    if table.is_sample or session.engine is not files.embedded():
        raise InputError(
            msg("This step needs all its tables in the same connection: {step}", step=step.describe())
        )
    return ibis.memtable(table.frame)


def _without(table: Relation, codes: Iterable[MissingCode]) -> Relation:
    for each in codes:
        table = table.mutate(**{each.column: number(table[each.column]).nullif(real(each.code))})
    return table


def _condition(relation: Relation, table: Table, wanted: Filter) -> Value:
    column, cells, day_first = relation[wanted.column], table.frame[wanted.column], table.reading.day_first

    def compared(compare: Any, bound: Any) -> Value:
        return compare(*comparable(column, bound)).fill_null(False)

    def one_of(values: Sequence[object]) -> Value:
        filled = [each for each in values if each is not None]
        blank = [None] * (None in values)
        if kind(cells) is Kind.TEXT:
            return among(column, [each for each in filled if isinstance(each, str)] + blank)
        spans = [span(cells, each, day_first) for each in filled]
        if kind(cells) is not Kind.TIME:
            return reduce(or_, (among(column, [first]) for first, _ in spans), among(column, blank))
        at_least, at_most = BOUNDS["at_least"][0], BOUNDS["at_most"][0]
        return reduce(
            or_, (compared(at_least, a) & compared(at_most, b) for a, b in spans), among(column, blank)
        )

    tests = [] if wanted.one_of is None else [one_of(wanted.one_of)]
    tests += [] if wanted.none_of is None else [~one_of(wanted.none_of)]
    for option, bound in wanted.bounds.items():
        compare, end, _ = BOUNDS[option]
        tests.append(compared(compare, span(cells, bound, day_first)[end]))
    if wanted.contains is not None:
        tests.append(column.cast("string").lower().contains(wanted.contains.lower()).fill_null(False))
    return reduce(and_, tests)
