"""What names and values say about the parts of a table: its labels, its measures and its files."""

import re
from collections.abc import Sequence
from pathlib import PurePath

import pandas as pd

from stats_core.columns import Kind, columns_of, kind, measure_columns, name_words
from stats_core.roles import direction, group_columns, id_columns, is_period, probe_of
from stats_core.roles.groups import MOST_GROUPS

WHEN = name_words("at on date time timestamp datetime ts dt day utc ngày")


def label_columns(frame: pd.DataFrame, most: int = MOST_GROUPS) -> list[str]:
    """The columns with a few different values."""
    rows = probe_of(frame)
    return [
        name
        for name in columns_of(frame, Kind.TEXT, Kind.YES_NO, Kind.NUMBER)
        if 2 <= rows[name].nunique() <= (most if kind(rows[name]) is Kind.TEXT else min(most, len(rows) // 2))
    ]


def measures(frame: pd.DataFrame) -> list[str]:
    """The columns of numbers and yes/no that are no IDs, periods or groups."""
    skipped = {*id_columns(frame), *group_columns(frame)}
    return [name for name in measure_columns(frame, yes_no=True) if not (name in skipped or is_period(name))]


def cells(frame: pd.DataFrame, name: str) -> list[object]:
    """A few of a column's values, to show beside its name."""
    return list(probe_of(frame)[name].dropna().drop_duplicates().head(4))


def is_outcome(name: str) -> bool:
    """Whether a name is that of something that experiments set out to move, such as "purchase"."""
    return direction(name).settled


def is_yes_no(column: pd.Series) -> bool:
    """The first rows rule out most columns, which is quicker than reading them all."""
    may_be = kind(column) is not Kind.TIME and set(column.head(1000).dropna().unique()) <= {0, 1}
    return may_be and set(column.dropna().unique()) == {0, 1}


def short_names(files: Sequence[str]) -> list[str]:
    """What tells files apart: "gsm8k_base.jsonl" and "gsm8k_tuned.jsonl" give "base" and "tuned"."""
    parts = [re.split(r"(?<=[_/\\ ])|(?=[_/\\ ])", _without_suffix(file)) for file in files]
    for end in (0, -1):
        while all(len(each) > 1 and each[end] == parts[0][end] for each in parts):
            for each in parts:
                each.pop(end)
    names = ["".join(each) for each in parts]
    return [name if names.count(name) == 1 else f"{name} ({at})" for at, name in enumerate(names, 1)]


def stem(file: str) -> str:
    return _without_suffix(PurePath(file).name)


def _without_suffix(file: str) -> str:
    return re.sub(r"(\.[A-Za-z]\w{1,6})?(\.(gz|bz2|xz|zip))?$", "", file) or file
