"""Which rows meet a filter, and the sentence that says so."""

import csv
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import time
from functools import reduce
from operator import and_, ge, gt, le, lt
from typing import Any, TypeAlias

import pandas as pd

from stats_core.columns import Kind, kind, not_numbers, require_columns
from stats_core.messages import InputError, Message, Number, msg, plural, quoted
from stats_core.tables.times import time_span
from stats_core.tables.values import NO, YES

Bound: TypeAlias = float | str
_ONE_OF = plural("“{column}” is {values}", "“{column}” is one of {values}", n=0)
_NONE_OF = plural("“{column}” is not {values}", "“{column}” is none of {values}", n=0)
# Each bound's comparison, and which end of a day or a month it takes.
BOUNDS = {
    "at_least": (ge, 0, msg("“{column}” is at least {value}")),
    "above": (gt, 1, msg("“{column}” is above {value}")),
    "at_most": (le, 1, msg("“{column}” is at most {value}")),
    "below": (lt, 0, msg("“{column}” is below {value}")),
}
_SIGNS = {
    ">=": "at_least",
    "<=": "at_most",
    "!=": "none_of",
    "==": "one_of",
    "=": "one_of",
    ">": "above",
    "<": "below",
    "~": "contains",
}


@dataclass(frozen=True)
class Filter:
    """The conditions on one column, as `Table.where` describes them. `bounds` holds those that are given."""

    column: str
    one_of: tuple[object, ...] | None
    none_of: tuple[object, ...] | None
    bounds: Mapping[str, Bound]
    contains: str | None


def listed(values: Iterable[object] | None) -> tuple[object, ...] | None:
    return None if values is None else (values,) if isinstance(values, str) else tuple(values)


def select(frame: pd.DataFrame, wanted: Filter, day_first: bool | None) -> tuple[pd.Series, list[Message]]:
    """Which rows meet a filter, and its conditions in words."""
    name, contains = wanted.column, wanted.contains
    require_columns(frame, name)
    column = frame[name]
    tests: list[tuple[pd.Series, Message]] = []
    for values, kept, sentence in ((wanted.one_of, True, _ONE_OF), (wanted.none_of, False, _NONE_OF)):
        if values is not None:
            found, shown = _among(column, values, day_first)
            said = replace(sentence, values={"n": len(shown), "column": name, "values": shown})
            tests.append((found == kept, said))
    for option, (compare, end, sentence) in BOUNDS.items():
        if option in wanted.bounds:
            bound = span(column, wanted.bounds[option], day_first)[end]
            said = replace(sentence, values={"column": name, "value": _shown(bound)})
            tests.append((compare(column, bound), said))
    if contains is not None:
        found = column.astype("str").str.contains(contains, case=False, regex=False)
        tests.append((found, msg("“{column}” contains “{text}”", column=name, text=contains)))
    if not tests:
        raise InputError(msg("The filter on “{column}” has no condition.", column=name))
    keep = reduce(and_, (found.fillna(False).astype(bool) for found, _ in tests))
    return keep, [condition for _, condition in tests]


def filter_note(conditions: list[Message], kept: int, rows: int) -> Message:
    if not kept:
        raise InputError(msg("No row is left where {conditions}.", conditions=conditions))
    return msg(
        "Filtered to the rows where {conditions}: {kept} of {rows}.",
        conditions=conditions,
        kept=kept,
        rows=rows,
    )


def parse_condition(text: str, names: Iterable[str]) -> tuple[str, dict[str, Any]]:
    """The column and the options of `Table.where` that a text such as "age>=18" or "country=VN,TH" means."""
    signs = "|".join(map(re.escape, _SIGNS))
    # The table's own names come first, as they may hold a sign.
    own = "".join(f"{re.escape(name)}|" for name in names if name in text)
    found = re.fullmatch(rf"\s*({own}.+?)\s*({signs})\s*(.*?)\s*", text, re.DOTALL)
    if not found:
        raise InputError(
            msg("“{text}” is not a filter. Write it like country=VN, age>=18 or url~checkout.", text=text)
        )
    name, option, value = found[1], _SIGNS[found[2]], found[3]
    if option in ("one_of", "none_of"):
        listed = next(csv.reader([value.replace("\n", " ")], skipinitialspace=True)) or [""]
        return name, {option: [each or None for each in listed]}
    return name, {option: value}


def _among(
    column: pd.Series, wanted: tuple[object, ...], day_first: bool | None
) -> tuple[pd.Series, list[object]]:
    found = column.isna() & (None in wanted)
    filled = [value for value in wanted if value is not None]
    if kind(column) is Kind.TIME:
        for value in filled:
            found |= column.between(*span(column, value, day_first))
    else:
        typed = kind(column) is not Kind.TEXT
        found |= column.isin([span(column, each, None)[0] if typed else each for each in filled])
    return found, [_shown(value) for value in wanted]


def span(column: pd.Series, value: Any, day_first: bool | None) -> tuple[Any, Any]:
    """The first and the last value that a bound stands for. They differ for a day, a month or a year."""
    if kind(column) is Kind.TEXT:
        raise not_numbers(column.name)
    text = str(value).strip().lower()
    try:
        if kind(column) is Kind.TIME:
            first, last = time_span(text, day_first)
            return first.tz_localize(column.dt.tz), last.tz_localize(column.dt.tz)
        if kind(column) is Kind.YES_NO and text in YES | NO:
            return text in YES, text in YES
        number = int(text) if re.fullmatch(r"-?\d+", text) else float(value)
    except (ValueError, TypeError) as error:
        raise InputError(
            msg("“{value}” cannot be compared with “{column}”.", value=str(value), column=str(column.name))
        ) from error
    return number, number


def _shown(value: object) -> object:
    if value is None:
        return msg("blank")
    if isinstance(value, pd.Timestamp) and value.time() == time.max:
        return value.date()
    if isinstance(value, str):
        return quoted(value)
    return Number(value, ".12g") if isinstance(value, int | float) and not isinstance(value, bool) else value
