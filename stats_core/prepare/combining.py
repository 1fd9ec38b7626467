"""Steps that bring several tables together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from stats_core.columns import require_columns
from stats_core.messages import InputError, Message, msg, plural
from stats_core.prepare.step import (
    HIDDEN,
    ITEM,
    PART,
    ROW,
    Engine,
    Others,
    Relation,
    Step,
    Value,
    as_float,
    as_label,
    count_rows,
    require_new,
    unused_name,
    visible,
)

KEY = f"{HIDDEN}key"
MOST_PARTS = 200


@dataclass(frozen=True, repr=False)
class Stack(Step):
    """Put the rows of the other `tables` under this one's. Columns are matched by name, in any case.

    With `labels`, one for this table and one for each other, the column `name` says where a row came from.
    """

    tables: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    name: str = "file"

    @property
    def others(self) -> tuple[str, ...]:
        return self.tables

    def describe(self) -> Message:
        if not self.labels:
            return msg("Added the rows of {tables}.", tables=self.tables)
        return msg("Stacked {labels}, with their names in “{name}”.", labels=self.labels, name=self.name)

    def sources(self, column: str) -> tuple[str, ...]:
        return (column,)

    def build(self, table: Relation, others: Others) -> Relation:
        parts = self._aligned(table, others)
        return union(
            [(part, {name: part[name] for name in visible(part)}) for part in parts], self.labels, self.name
        )

    def account(self, engine: Engine, table: Relation, others: Others, built: Relation) -> list[Message]:
        parts = self._aligned(table, others)
        everywhere = set.intersection(*(set(part.columns) for part in parts))
        partly = list(dict.fromkeys(n for part in parts for n in visible(part) if n not in everywhere))
        lacking = msg("Not every table has {columns}, so some of their cells are blank.", columns=partly)
        return [lacking] if partly else []

    def _aligned(self, table: Relation, others: Others) -> list[Relation]:
        spelled = {spelling(name): name for name in table.columns}
        parts = [table]
        for other in (others[name] for name in self.tables):
            theirs = {
                spelled.get(spelling(name)): name for name in other.columns if name not in table.columns
            }
            parts.append(other.rename({a: b for a, b in theirs.items() if a and a not in other.columns}))
        return parts


@dataclass(frozen=True, repr=False)
class Join(Step):
    """Add the columns of another `table`, matching this one's `on` with its `other_on` (default: `on`).

    Every row of this table stays. Where the other repeats an ID, `repeats` is "refuse", "first" to take
    its first row, or "all" to give this table a row for each.
    """

    table: str
    on: str
    other_on: str | None = None
    repeats: Literal["refuse", "first", "all"] = "refuse"

    @property
    def others(self) -> tuple[str, ...]:
        return (self.table,)

    def describe(self) -> Message:
        return msg("Added the columns of “{table}”, matched on “{column}”.", table=self.table, column=self.on)

    def build(self, table: Relation, others: Others) -> Relation:
        left, right = self._keyed(table, others)
        if self.repeats != "all":
            right = first_rows(right, [KEY], [right[ROW]] if ROW in right.columns else [])
        added: dict[str, Value] = {}
        for name in visible(right):
            if name != (self.other_on or self.on):
                added[unused_name(name, [*table.columns, *added])] = right[name]
        added |= {ITEM: right[ROW]} if ROW in right.columns else {}
        right = right.select(**added, **{f"{KEY}2": right[KEY]})
        return left.left_join(right, left[KEY] == right[f"{KEY}2"])

    def fit(self, engine: Engine, table: Relation, others: Others) -> Step:
        left, right = self._keyed(table, others)
        repeated = _repeated(engine, right)
        if repeated and self.repeats == "refuse":
            raise InputError(
                msg(
                    "“{table}” has several rows for {n} of its IDs, so joining would multiply rows. "
                    "Take the first row of each, keep them all, or count them as events.",
                    table=self.table,
                    n=repeated,
                )
            )
        if repeated and self.repeats == "all" and _repeated(engine, left):
            raise InputError(
                msg("Both tables repeat values of “{column}”, so rows cannot be paired.", column=self.on)
            )
        return self

    def account(self, engine: Engine, table: Relation, others: Others, built: Relation) -> list[Message]:
        left, right = self._keyed(table, others)
        rows, matched = count_rows(engine, left), count_rows(engine, left.semi_join(right, KEY))
        if not matched:
            raise no_match(self.on, self.table)
        lines = [msg("{matched} of {rows} rows found a match.", matched=matched, rows=rows)]
        if spare := count_rows(engine, right) - count_rows(engine, right.semi_join(left, KEY)):
            line = plural(
                "{n} row of “{table}” matched nothing and was left out.",
                "{n} rows of “{table}” matched nothing and were left out.",
                n=spare,
                table=self.table,
            )
            lines.append(line)
        if (repeated := _repeated(engine, right)) and self.repeats == "first":
            lines.append(msg("IDs that repeat there: {n}. The first row of each was taken.", n=repeated))
        elif repeated:
            rows = count_rows(engine, built)
            lines.append(
                msg("IDs that repeat there: {n}. The table now has {rows} rows.", n=repeated, rows=rows)
            )
        return lines

    def _keyed(self, table: Relation, others: Others) -> tuple[Relation, Relation]:
        return keyed(table, self.on, others[self.table], self.other_on or self.on)


def spelling(name: str) -> str:
    """What is left of a column's name when capitals, spaces and underscores do not count."""
    return name.casefold().replace(" ", "").replace("_", "")


def keyed(left: Relation, on: str, right: Relation, other_on: str) -> tuple[Relation, Relation]:
    """Both tables with their IDs in KEY. A spreadsheet may have turned one file's "007" into 7."""
    require_columns(left.columns, on)
    require_columns(right.columns, other_on)
    keys = [left[on], right[other_on]]
    if keys[0].type() != keys[1].type() and not all(key.type().is_numeric() for key in keys):
        keys = [as_label(key).re_replace("^0+", "") for key in keys]
    return left.mutate(**{KEY: keys[0]}), right.mutate(**{KEY: keys[1]})


def no_match(column: str, table: str) -> InputError:
    return InputError(
        msg(
            "No value of “{column}” is found in “{table}”. Choose the columns that hold the same IDs.",
            column=column,
            table=table,
        )
    )


def first_rows(table: Relation, keys: Sequence[str], order: Sequence[Value]) -> Relation:
    import ibis

    place = ibis.row_number().over(group_by=list(keys), order_by=list(order or keys))
    return table.filter(place == 0)


def union(
    parts: Sequence[tuple[Relation, Mapping[str, Value]]], labels: Sequence[str], name: str
) -> Relation:
    """Each part's columns under one another, in a type that holds them all, labelled in `name`."""
    import ibis

    if len(parts) > MOST_PARTS:
        raise InputError(msg("At most {n} tables or columns can be stacked at once.", n=MOST_PARTS))
    if labels and len(labels) != len(parts):
        raise InputError(msg("Give one label for each of the {n} tables.", n=len(parts)))
    names = list(dict.fromkeys(each for _, columns in parts for each in columns))
    require_new([name] if labels else [], names)
    types = {
        each: _common([columns[each].type() for _, columns in parts if each in columns]) for each in names
    }
    selected = []
    for at, (table, columns) in enumerate(parts):
        cells = {name: ibis.literal(labels[at], "string")} if labels else {}
        cells |= {each: _cast(columns.get(each, ibis.null()), types[each]) for each in names}
        if ROW in table.columns:
            cells |= {ROW: table[ROW], PART: ibis.literal(at, "int32")}
        selected.append(table.select(**cells))
    while len(selected) > 1:  # in pairs, as a long chain is too deep to compile
        selected = [ibis.union(*selected[at : at + 2]) for at in range(0, len(selected), 2)]
    return selected[0]


def _common(types: list[Value]) -> Value:
    known = [each for each in types if not each.is_null()] or ["float64"]
    if len(set(known)) == 1:
        return known[0]
    if all(each.is_integer() or each.is_boolean() for each in known):
        return "int64"
    if all(each.is_numeric() or each.is_boolean() for each in known):
        return "float64"
    return "timestamp" if all(each.is_temporal() for each in known) else "string"


def _cast(column: Value, to: Value) -> Value:
    if isinstance(to, str) and not column.type().is_null():
        column = as_label(column) if to == "string" else column
        column = as_float(column) if column.type().is_boolean() else column
    return column.cast(to)


def _repeated(engine: Engine, table: Relation) -> int:
    sizes = table.filter(table[KEY].notnull()).group_by(KEY).aggregate(size=lambda rows: rows.count())
    return count_rows(engine, sizes.filter(sizes["size"] > 1))
