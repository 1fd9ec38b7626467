"""Which rows meet a filter, and the sentence that says so."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from operator import and_
from typing import Any, TypeAlias

import pandas as pd

from stats_core.columns import Kind, kind, require_columns
from stats_core.messages import InputError, Message, Number, msg, plural

Bound: TypeAlias = float | str
_ONE_OF = plural("“{column}” is {values}", "“{column}” is one of {values}", n=0)
_NONE_OF = plural("“{column}” is not {values}", "“{column}” is none of {values}", n=0)


def select(
    frame: pd.DataFrame,
    name: str,
    one_of: Iterable[object] | None,
    none_of: Iterable[object] | None,
    at_least: Bound | None,
    at_most: Bound | None,
    contains: str | None,
) -> tuple[pd.Series, Message]:
    require_columns(frame, name)
    column = frame[name]
    tests: list[tuple[pd.Series, Message]] = []
    for values, wanted, sentence in ((one_of, True, _ONE_OF), (none_of, False, _NONE_OF)):
        if values is not None:
            found, shown = _among(column, values)
            said = replace(sentence, values={"n": len(shown), "column": name, "values": shown})
            tests.append((found == wanted, said))
    if at_least is not None:
        low = _bound(column, at_least)
        tests.append((column >= low, msg("“{column}” is at least {value}", column=name, value=_shown(low))))
    if at_most is not None:
        high = _bound(column, at_most)
        # "Up to 31 January" includes all of that day.
        whole_day = kind(column) is Kind.TIME and ":" not in str(at_most)
        found = column < high + pd.Timedelta(days=1) if whole_day else column <= high
        tests.append((found, msg("“{column}” is at most {value}", column=name, value=_shown(high))))
    if contains is not None:
        found = column.astype("str").str.contains(contains, case=False, regex=False)
        tests.append((found, msg("“{column}” contains “{text}”", column=name, text=contains)))
    if not tests:
        raise InputError(msg("The filter on “{column}” has no condition.", column=name))
    keep = reduce(and_, (found.fillna(False).astype(bool) for found, _ in tests))
    conditions = [condition for _, condition in tests]
    if not keep.any():
        raise InputError(msg("No row is left where {conditions}.", conditions=conditions))
    return keep, msg(
        "Filtered to the rows where {conditions}: {kept} of {rows}.",
        conditions=conditions,
        kept=int(keep.sum()),
        rows=len(frame),
    )


def _among(column: pd.Series, values: Iterable[object]) -> tuple[pd.Series, list[object]]:
    wanted = [values] if isinstance(values, str) else list(values)
    if kind(column) is Kind.TIME:
        wanted = [None if value is None else _bound(column, value) for value in wanted]
    found = column.isin([value for value in wanted if value is not None])
    return (found | column.isna() if None in wanted else found), [_shown(value) for value in wanted]


def _bound(column: pd.Series, value: Any) -> Any:
    if kind(column) is Kind.TEXT:
        raise InputError(msg("The column “{column}” holds text, not numbers.", column=str(column.name)))
    try:
        if kind(column) is Kind.TIME:
            return pd.Timestamp(str(value), tz=column.dt.tz)
        return value if isinstance(value, int) else float(value)
    except (ValueError, TypeError) as error:
        raise InputError(
            msg("“{value}” cannot be compared with “{column}”.", value=str(value), column=str(column.name))
        ) from error


def _shown(value: object) -> object:
    if value is None:
        return msg("blank")
    if isinstance(value, str):
        return msg("“{text}”", text=value)
    return Number(value, ".12g") if isinstance(value, int | float) and not isinstance(value, bool) else value
