"""A list of steps: applying it to tables, and saving it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from os import PathLike, fspath
from typing import Any, TypeAlias

import pandas as pd

from stats_core.messages import InputError, msg
from stats_core.prepare.combining import Join, Stack
from stats_core.prepare.defining import Define, Drop
from stats_core.prepare.events import EventMetrics, Metric
from stats_core.prepare.reshaping import ExpandLists, SideBySide, SplitSpread, Transpose, Unpivot
from stats_core.prepare.step import Record, Step
from stats_core.roles import as_table
from stats_core.tables import Table, read_table
from stats_core.tables.table import Made

Source: TypeAlias = Table | pd.DataFrame | str | PathLike[str]
Data: TypeAlias = Source | Mapping[str, Source] | list[Source] | tuple[Source, ...]

_STEPS = (Stack, Join, Unpivot, SideBySide, Transpose, ExpandLists, SplitSpread, Define, Drop, EventMetrics)
_KINDS = {kind.__name__: kind for kind in (*_STEPS, Metric)}


def apply(data: Data, steps: Iterable[Step], *, start: str | None = None) -> Table:
    """Take a table through `steps`. The result's `.steps` say what each did.

    `data` is a `Table`, a frame or a path, or several of them by name. The steps refer to the others,
    and to the sheets of the first, by name. They begin with the first, or with the one named by `start`.
    """
    tables = named(data)
    table = next(iter(tables.values())) if start is None else _find(tables, start)
    for step in steps:
        others = {name: _find(tables, name) for name in step.others}
        prepared = _run(step, table, others)
        if not prepared.remote and any(each.filtered_from for each in (table, *others.values())):
            wholes = {name: each.whole for name, each in others.items()}
            with suppress(InputError):  # the filter may be what makes the step possible
                prepared = replace(prepared, filtered_from=_run(step, table.whole, wholes))
        table = prepared
    return table


def _run(step: Step, table: Table, others: Mapping[str, Table]) -> Table:
    if any(each.is_sample for each in (table, *others.values())):
        from stats_core.engines.changes import prepared as run
    else:
        from stats_core.prepare.engine import run

    return replace(run(step, table, others), made_by=Made.of(table, step, others))


def named(data: Data) -> dict[str, Table]:
    """Tables by name. A path is its own name, and other tables in a list are numbered."""
    if not isinstance(data, Mapping):
        listed = data if isinstance(data, list | tuple) else [data]
        data = {
            fspath(each) if isinstance(each, str | PathLike) else f"table {at}": each
            for at, each in enumerate(listed, 1)
        }
    if not data:
        raise InputError(msg("Give at least one table."))
    return {
        name: read_table(each) if isinstance(each, str | PathLike) else as_table(each)
        for name, each in data.items()
    }


def to_json(steps: Iterable[Record]) -> list[dict[str, Any]]:
    """The `steps` as plain lists and dictionaries, ready for `json.dumps`."""
    saved = [{"step": type(step).__name__, **step.settings()} for step in steps]
    return [each | {"metrics": to_json(each["metrics"])} if "metrics" in each else each for each in saved]


def from_json(saved: Iterable[Mapping[str, Any]]) -> tuple[Step, ...]:
    """The steps that `to_json` gave as `saved`."""
    try:
        return tuple(_restored(dict(each)) for each in saved)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(msg("These are not saved steps.")) from error


def _restored(settings: dict[str, Any]) -> Any:
    if "metrics" in settings:
        settings["metrics"] = from_json(settings["metrics"])
    return _KINDS[settings.pop("step")](**settings)


def _find(tables: Mapping[str, Table], name: str) -> Table:
    if name in tables:
        return tables[name]
    table = next(iter(tables.values()))
    if not (table.read_sheet and name in table.reading.sheets):
        raise InputError(msg("A step needs “{table}”, which is not loaded.", table=name))
    return table.read_sheet(sheet=name)
