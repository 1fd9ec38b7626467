"""What every step is like. A step only builds Ibis expressions; running them is an engine's job."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from itertools import count
from typing import Any, Protocol, TypeAlias

from stats_core.columns import not_numbers
from stats_core.messages import InputError, Message, msg

# Ibis takes a while to load, so its types go by these names and it is imported where it is used.
Relation: TypeAlias = Any
Value: TypeAlias = Any
Others: TypeAlias = Mapping[str, Relation]

# Bookkeeping columns. An engine that keeps the order of rows adds ROW, and sorts by PART, ROW and ITEM.
HIDDEN = "__prepare_"
ROW, PART, ITEM, KEEP = (f"{HIDDEN}{name}" for name in ("row", "part", "item", "keep"))
NUMBER = r"[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]+)?"


class Engine(Protocol):
    """What a step may ask of whatever runs it."""

    def count(self, table: Relation, /, **aggregates: Any) -> Mapping[str, Any]:
        """The values of some aggregates, by name."""

    def is_unique(self, table: Relation, column: str) -> bool:
        """True only if no two rows have the same value."""


@dataclass(frozen=True, repr=False)
class Record:
    """Settings that print as the Python that makes them. Lists are held as tuples."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            listed = [value] if isinstance(value, str) and isinstance(field.default, tuple) else value
            object.__setattr__(self, field.name, _frozen(listed))

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self.settings().items())
        return f"prepare.{type(self).__name__}({settings})"

    def settings(self) -> dict[str, Any]:
        """The fields that differ from their defaults."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {field.name: value for field, value in values if value != field.default}


@dataclass(frozen=True, repr=False)
class Step(Record):
    """One change to a table. `str()` says what it does."""

    def __str__(self) -> str:
        return str(self.describe())

    @property
    def others(self) -> tuple[str, ...]:
        """The names of the further tables that it reads."""
        return ()

    def describe(self) -> Message:
        raise NotImplementedError

    def left_no_row(self) -> InputError:
        return InputError(msg("No row is left after this step: {step}", step=self.describe()))

    def apply(self, table: Relation, others: Others | None = None) -> Relation:
        """An Ibis table in, an Ibis table out, on any back end."""
        built = self.build(table, others or {})
        return (built.filter(built[KEEP]) if KEEP in built.columns else built).select(*visible(built))

    def build(self, table: Relation, others: Others) -> Relation:
        """The new table, with bookkeeping columns and with the rows that KEEP marks to be left out."""
        raise NotImplementedError

    def addends(self, table: Relation, others: Others) -> Relation | None:
        """Numbers that `build` would sum for each ROW and join on, unless the table had those sums already.

        An engine that holds the rows in order can add them up in place, several times faster.
        """
        return None

    def sources(self, column: str) -> tuple[str, ...] | None:
        """The columns whose cells are moved into this one; none for new values.

        `None` says that a column of this name, if the table had one, is carried over row by row.
        """
        return None

    def fit(self, engine: Engine, table: Relation, others: Others) -> "Step":
        """Refuse data on which the step would mislead. Gives the step to run, which may be a quicker one."""
        return self

    def account(self, engine: Engine, table: Relation, others: Others, built: Relation) -> list[Message]:
        """What became of the rows."""
        return []


def count_rows(engine: Engine, table: Relation) -> int:
    return int(engine.count(table, n=table.count())["n"])


def visible(table: Relation) -> list[str]:
    return [name for name in table.columns if not name.startswith(HIDDEN)]


def unused_name(wanted: str, taken: Collection[str]) -> str:
    return next(name for n in count(1) if (name := wanted if n == 1 else f"{wanted} ({n})") not in taken)


def require_new(names: Iterable[str], taken: Collection[str]) -> None:
    seen = set(taken)
    for name in names:
        if not name.strip():
            raise InputError(msg("Give the new column a name."))
        if name in seen:
            raise InputError(msg("There is already a column “{name}”. Choose another name.", name=name))
        seen.add(name)


def require_numbers(table: Relation, *names: str) -> None:
    for name in names:
        if not (table[name].type().is_numeric() or table[name].type().is_boolean()):
            raise not_numbers(name)


def as_float(column: Value) -> Value:
    """PostgreSQL turns yes/no into a number only by way of an integer."""
    return (column.cast("int32") if column.type().is_boolean() else column).cast("float64")


def parse_number(text: Value) -> Value:
    """Text as a number, or blank. Not every back end has a cast that may fail."""
    return text.re_search(f"^{NUMBER}$").ifelse(text, None).cast("float64")


def as_label(column: Value) -> Value:
    """A column as text, in which 7.0 reads as 7."""
    text = column.cast("string")
    return text.re_replace("[.]0$", "") if column.type().is_floating() else text


def _frozen(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    return value.item() if hasattr(value, "item") else value
