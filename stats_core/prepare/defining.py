"""Steps that add a column or take some away."""

from dataclasses import dataclass, replace
from typing import Any

from stats_core.columns import require_columns
from stats_core.messages import InputError, Message, Number, msg, require_one_of
from stats_core.prepare.step import (
    Engine,
    Others,
    Relation,
    Step,
    Value,
    as_float,
    as_label,
    require_new,
    require_numbers,
    visible,
)
from stats_core.roles import as_text

DATE_PARTS = {
    "year": msg("year"),
    "quarter": msg("quarter"),
    "month": msg("month"),
    "week": msg("week of the year"),
    "date": msg("date"),
    "weekday": msg("day of the week"),
    "hour": msg("hour"),
}
_SAYS = {
    "equals": msg("Defined “{name}”: whether “{column}” is {value}."),
    "filled": msg("Defined “{name}”: whether “{column}” is filled."),
    "above": msg("Defined “{name}”: whether “{column}” is above {value}."),
    "divided_by": msg("Defined “{name}”: “{column}” divided by “{value}”."),
    "times": msg("Defined “{name}”: “{column}” times “{value}”."),
    "date_part": msg("Defined “{name}”: the {value} of “{column}”."),
}


@dataclass(frozen=True, repr=False)
class Define(Step):
    """Add the column `name`, made from `column` by a `rule`.

    The rules are "equals" and "above" a `value`, "filled", "divided_by" and "times" the column `value`, and
    "date_part", with a `value` of "year", "quarter", "month", "week", "date", "weekday" or "hour".
    A blank equals nothing. Under the other rules it stays blank, and so does a division by zero.
    """

    name: str
    column: str
    rule: str
    value: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_one_of(self.rule, _SAYS)
        if self.rule == "date_part":
            require_one_of(self.value, DATE_PARTS)

    def describe(self) -> Message:
        value: Any = DATE_PARTS[self.value] if self.rule == "date_part" else self.value
        shown = Number(value, ".12g") if type(value) in (int, float) else value
        return replace(_SAYS[self.rule], values={"name": self.name, "column": self.column, "value": shown})

    def build(self, table: Relation, others: Others) -> Relation:
        require_columns(table.columns, self.column)
        require_new([self.name], table.columns)
        column = table[self.column]
        if self.rule == "filled":
            new = column.notnull()
        elif self.rule == "equals":
            new = equals(column, self.value)
        elif self.rule == "above":
            require_numbers(table, self.column)
            new = as_float(column) > _number(self.value, self.column)
        elif self.rule in ("divided_by", "times"):
            require_columns(table.columns, str(self.value))
            require_numbers(table, self.column, self.value)
            first, second = as_float(column), as_float(table[self.value])
            new = first * second if self.rule == "times" else first / second.nullif(0)
        else:
            new = _date_part(as_time(table, self.column), self.value)
        return table.mutate(**{self.name: new})

    def account(self, engine: Engine, table: Relation, others: Others, built: Relation) -> list[Message]:
        zoned = self.rule == "date_part" and getattr(table[self.column].type(), "timezone", None)
        return [msg("Times were taken in UTC.")] if zoned else []


@dataclass(frozen=True, repr=False)
class Drop(Step):
    """Leave `columns` out."""

    columns: tuple[str, ...] = ()

    def describe(self) -> Message:
        return msg("Set aside {columns}.", columns=self.columns)

    def build(self, table: Relation, others: Others) -> Relation:
        require_columns(table.columns, *self.columns)
        if set(visible(table)) <= set(self.columns):
            raise InputError(msg("At least one column must stay."))
        return table.select(*(name for name in table.columns if name not in self.columns))


def equals(column: Value, value: object) -> Value:
    """Whether cells hold a value, which may have been typed as text."""
    if column.type().is_boolean():
        same = column == (as_text(value).lower() in ("true", "yes", "1"))
    elif column.type().is_numeric():
        same = column == _number(value, column.get_name())
    elif column.type().is_temporal():
        same = column.cast("string").startswith(as_text(value))
    else:
        same = as_label(column) == as_text(value)
    return same.fill_null(False)


def as_time(table: Relation, name: str) -> Value:
    require_columns(table.columns, name)
    column = table[name]
    if not (column.type().is_timestamp() or column.type().is_date()):
        raise InputError(msg("The column “{column}” does not hold dates.", column=name))
    return column.cast("timestamp")


def _number(value: Any, column: str) -> float:
    try:
        return int(value) if str(value).lstrip("-").isdecimal() else float(value)
    except (TypeError, ValueError) as error:
        raise InputError(
            msg("“{value}” cannot be compared with “{column}”.", value=str(value), column=column)
        ) from error


def _date_part(time: Value, part: str) -> Value:
    if part == "date":
        return time.truncate("D")
    if part == "weekday":
        return time.day_of_week.full_name()
    return getattr(time, "week_of_year" if part == "week" else part)().cast("int64")
