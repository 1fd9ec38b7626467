"""Steps that turn columns, or the contents of cells, into rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from stats_core.columns import require_columns
from stats_core.messages import InputError, Message, msg, plural
from stats_core.prepare.combining import union
from stats_core.prepare.step import (
    HIDDEN,
    ITEM,
    NUMBER,
    Engine,
    Others,
    Relation,
    Step,
    Value,
    as_label,
    count_rows,
    parse_number,
    require_new,
    unused_name,
    visible,
)

# No pattern has a backslash, which Spark and PostgreSQL read differently in SQL text.
_PLUS_MINUS = "(?:[(]|±|[+]/?-)"
SPREAD = f"^[* ]*({NUMBER})[ %*]*(?:{_PLUS_MINUS}[ ±]*({NUMBER})[ %)*]*)?$"
PLAIN_NUMBER = f"(?:[1-9][0-9]{{0,2}}(?:,[0-9]{{3}})+(?:[.][0-9]+)?|{NUMBER}) ?%?"
_WRAPPING = "np[.][a-z0-9]+[(]|array[(]|[\\[\\](){}'\"]"
_UNREAD = f"{HIDDEN}unread"


@dataclass(frozen=True, repr=False)
class Unpivot(Step):
    """Turn a column for each group into rows: the columns' names go in `name`, and their cells in `value`.

    The other columns are repeated. A blank cell gives no row.
    """

    columns: tuple[str, ...] = ()
    name: str = "group"
    value: str = "value"

    def describe(self) -> Message:
        return msg(
            "Turned the columns {columns} into rows of “{name}” and “{value}”.",
            columns=self.columns,
            name=self.name,
            value=self.value,
        )

    def sources(self, column: str) -> tuple[str, ...] | None:
        return {self.name: (), self.value: self.columns}.get(column)

    def build(self, table: Relation, others: Others) -> Relation:
        blocks = tuple((column,) for column in self.columns)
        return SideBySide(blocks, self.columns, self.name, (self.value,)).build(table, others)


@dataclass(frozen=True, repr=False)
class SideBySide(Step):
    """Stack `blocks` of columns that stand side by side, under the names `into` (default: the first block's).

    With `labels`, the column `name` says which block a row came from. A block's blank rows are skipped.
    """

    blocks: tuple[tuple[str, ...], ...] = ()
    labels: tuple[str, ...] = ()
    name: str = "group"
    into: tuple[str, ...] = ()

    def describe(self) -> Message:
        return msg(
            "Stacked {n} tables that stood side by side, each with {columns}.",
            n=len(self.blocks),
            columns=self._names,
        )

    def sources(self, column: str) -> tuple[str, ...] | None:
        moved = dict(zip(self._names, zip(*self.blocks, strict=True), strict=True))
        return () if self.labels and column == self.name else moved.get(column)

    def build(self, table: Relation, others: Others) -> Relation:
        used = [name for block in self.blocks for name in block]
        require_columns(table.columns, *used)
        if len(self.blocks) < 2 or {len(block) for block in self.blocks} != {len(self._names)} or not used:
            raise InputError(msg("Choose at least two groups, with the same number of columns in each."))
        rest = [name for name in visible(table) if name not in used]
        require_new(self._names, rest)
        parts = []
        for block in self.blocks:
            filled = table.filter(reduce(or_, (table[name].notnull() for name in block)))
            named = zip([*rest, *self._names], [*rest, *block], strict=True)
            parts.append((filled, {new: filled[old] for new, old in named}))
        return union(parts, self.labels, self.name)

    @property
    def _names(self) -> tuple[str, ...]:
        return self.into or next(iter(self.blocks), ())


@dataclass(frozen=True, repr=False)
class Transpose(Step):
    """The `rows` named in `column` become columns, and the `columns` become rows, named in `name`."""

    column: str
    rows: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    name: str = "group"

    def describe(self) -> Message:
        return msg(
            "Turned the rows {rows} into columns, and {columns} into rows.",
            rows=self.rows,
            columns=self.columns,
        )

    def sources(self, column: str) -> tuple[str, ...]:
        return ()

    def build(self, table: Relation, others: Others) -> Relation:
        import ibis

        require_columns(table.columns, self.column, *self.columns)
        if not (self.rows and self.columns):
            raise InputError(msg("No row has a number in each of these columns."))
        require_new(self.rows, [self.name])
        label, value = f"{HIDDEN}label", f"{HIDDEN}value"
        cells = [
            (table, {label: as_label(table[self.column]), value: _figure(table[name])})
            for name in self.columns
        ]
        long = union(cells, self.columns, self.name)
        wide = long.group_by(self.name).aggregate(
            **{row: long[value].max(where=long[label] == row) for row in self.rows}
        )
        places = ((wide[self.name] == name, at) for at, name in enumerate(self.columns))
        return wide.mutate(**{ITEM: ibis.cases(*places)})

    def fit(self, engine: Engine, table: Relation, others: Others) -> Step:
        require_columns(table.columns, self.column)
        labels = table[self.column]
        if engine.count(table, repeats=labels.count() - labels.nunique())["repeats"]:
            raise InputError(msg("“{column}” repeats a name, so it cannot head columns.", column=self.column))
        return self

    def account(self, engine: Engine, table: Relation, others: Others, built: Relation) -> list[Message]:
        n = count_rows(engine, table) - len(self.rows)
        said = plural("{n} other row was left out.", "{n} other rows were left out.", n=n)
        return [said] if n > 0 else []


@dataclass(frozen=True, repr=False)
class ExpandLists(Step):
    """Give each item of the lists in `columns` a row, numbered in `position`. Several columns go in step.

    Items are numbers, or with `numbers=False` text that commas, semicolons or bars divide.
    """

    columns: tuple[str, ...] = ()
    position: str | None = None
    numbers: bool = True

    def describe(self) -> Message:
        return msg("Gave each item of the lists in {columns} its own row.", columns=self.columns)

    def sources(self, column: str) -> tuple[str, ...] | None:
        return () if column in self.columns else None

    def build(self, table: Relation, others: Others) -> Relation:
        import ibis

        _require_some(table, self.columns)
        require_new([self.position] if self.position is not None else [], table.columns)
        lists = table.mutate(**{name: self._items(table[name]) for name in self.columns})
        longest = ibis.greatest(1, *(lists[name].length().fill_null(0) for name in self.columns))
        rows = lists.mutate(**{ITEM: ibis.range(0, longest, 1).unnest()})
        rows = rows.mutate(**{name: rows[name][rows[ITEM]].nullif("") for name in self.columns})
        rows = _with_numbers(rows, {name: rows[name] for name in self.columns}) if self.numbers else rows
        return rows.mutate(**{self.position: rows[ITEM] + 1}) if self.position else rows

    def account(self, engine: Engine, table: Relation, others: Others, built: Relation) -> list[Message]:
        return _unread(engine, built) if self.numbers else []

    def _items(self, column: Value) -> Value:
        gaps = "[,; \t\r\n]+" if self.numbers else " *[,;|] *"
        return as_label(column).re_replace(_WRAPPING, "").strip().re_replace(gaps, ",").split(",")


@dataclass(frozen=True, repr=False)
class SplitSpread(Step):
    """Split cells such as "68.4 (7.1)" and "68.4 ± 7.1". The second number goes in "<column> sd"."""

    columns: tuple[str, ...] = ()
    decimal: str = "."

    def describe(self) -> Message:
        return msg("Split the cells of {columns} into a value and its spread.", columns=self.columns)

    def sources(self, column: str) -> tuple[str, ...] | None:
        return () if column in self.columns else None

    def build(self, table: Relation, others: Others) -> Relation:
        _require_some(table, self.columns)
        values, spreads = {}, {}
        for name in self.columns:
            text = as_label(table[name]).replace("−", "-").replace(",", "." if self.decimal == "," else "")
            # The rest is cut away, as Ibis numbers a pattern's groups differently on PostgreSQL.
            fits = text.re_search(SPREAD)
            values[name] = fits.ifelse(text.re_replace(f"{_PLUS_MINUS}.*|[ %*]", ""), text)
            spread = text.re_replace(f"^.*{_PLUS_MINUS}|[ %)*]", "")
            spreads[unused_name(f"{name} sd", table.columns)] = parse_number(
                (fits & text.re_search(_PLUS_MINUS)).ifelse(spread, None)
            )
        return _with_numbers(table, values, **spreads)

    def account(self, engine: Engine, table: Relation, others: Others, built: Relation) -> list[Message]:
        return _unread(engine, built)


def _figure(column: Value) -> Value:
    """A dashboard's cell as a number: "1,200" is 1200 and "4.5%" is 0.045."""
    if not column.type().is_string():
        return column
    digits = column.re_search(f"^{PLAIN_NUMBER}$").ifelse(column.re_replace("[, %]", ""), None)
    return parse_number(digits) / column.endswith("%").ifelse(100, 1)


def _require_some(table: Relation, columns: Sequence[str]) -> None:
    require_columns(table.columns, *columns)
    if not columns:
        raise InputError(msg("Choose at least one column."))


def _with_numbers(table: Relation, texts: dict[str, Value], /, **more: Value) -> Relation:
    import ibis

    numbers = {name: parse_number(text) for name, text in texts.items()}
    lost = ibis.array([(texts[name].notnull() & numbers[name].isnull()).cast("int32") for name in texts])
    return table.mutate(**numbers, **more, **{_UNREAD: lost.sums()})


def _unread(engine: Engine, built: Relation) -> list[Message]:
    n = engine.count(built, n=built[_UNREAD].sum())["n"]
    said = plural(
        "{n} value was not a number and is blank.", "{n} values were not numbers and are blank.", n=n
    )
    return [said] if n else []
