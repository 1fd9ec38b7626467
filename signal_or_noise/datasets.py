"""A table together with where it came from, which reports and caches both need."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from stats_core.messages import Message
from stats_core.tables import Table


class _OnDemand:
    """A field that is given a table, or a function that fetches it on each use and so does not hold it."""

    def __get__(self, dataset: object, _: type) -> Table:
        if dataset is None:
            raise AttributeError("table")  # which tells `dataclass` that there is no default
        given: Table | Callable[[], Table] = vars(dataset)["_table"]
        return given() if callable(given) else given

    def __set__(self, dataset: object, table: Table | Callable[[], Table]) -> None:
        vars(dataset)["_table"] = table


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """`code` is a Python expression that gives the same `Table`; `key` changes whenever the table does.

    `whole_key` is the key of the table that a row filter made this one from, and `origin` that of
    the file, however it is read. `also_from` names any further files that it was prepared from.
    """

    name: str | Message
    table: _OnDemand = _OnDemand()
    code: str = ""
    key: str = ""
    is_example: bool = False
    whole_key: str = ""
    origin: str = ""
    also_from: tuple[str | Message, ...] = ()

    @property
    def names(self) -> tuple[str | Message, ...]:
        return (self.name, *self.also_from)

    @property
    def source_key(self) -> str:
        """What choices and answers about this table stay with."""
        return self.origin or self.whole_key or self.key

    def comes_from(self, file_key: str) -> bool:
        """A table that was prepared from several files has all their keys in its own."""
        return file_key in self.key

    @property
    def frame(self) -> pd.DataFrame:
        return self.table.frame


@dataclass(frozen=True, eq=False)
class Example:
    """A built-in table. `code` is its stable name in links; `make` is public in a topic of `stats_core`."""

    code: str
    title: Message
    make: Callable[[], pd.DataFrame]

    @cached_property
    def dataset(self) -> Dataset:
        return example_dataset(self.title, self.make)


def example_dataset(title: Message, make: Callable[..., pd.DataFrame], **settings: Any) -> Dataset:
    """Make an example whose settings come from controls."""
    code = f"Table({call(public_name(make), **settings)})"
    return Dataset(title, Table(make(**settings)), code, key=code, is_example=True)


def file_dataset(name: str, table: Table, options: Mapping[str, Any], digest: str = "") -> Dataset:
    """Describe a file that was read with these `read_table` options."""
    code = call("read_table", name, **options)
    return Dataset(name, table, code, key=f"{digest}:{code}")


class Source(str):
    """Python source, which `call` writes as it is instead of quoting it."""

    def __repr__(self) -> str:
        return str(self)


def call(function: str, /, *arguments: object, **options: object) -> Source:
    """Write a Python call. Every value goes through `repr`, so users' text stays text."""
    parts = [*map(_literal, arguments), *(f"{name}={_literal(value)}" for name, value in options.items())]
    line = f"{function}({', '.join(parts)})"
    if len(line) > 90:
        line = f"{function}(\n" + "".join(f"    {part},\n" for part in parts) + ")"
    return Source(line)


def public_name(function: Callable[..., object]) -> str:
    """How a script reaches a function of a topic, such as `latency.summarize`."""
    return f"{function.__module__.split('.')[1]}.{function.__name__}"


def _literal(value: object) -> str:
    if isinstance(value, Source):
        return value
    if isinstance(value, str):
        return repr(str(value))  # a string enum is written as its value
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    return repr(value.item() if hasattr(value, "item") else value)
