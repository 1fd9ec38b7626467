"""Which columns of two tables hold the same IDs, and whether the tables share rows."""

from collections.abc import Sequence

import pandas as pd

from stats_core.columns import Kind, columns_of, is_row_number, kind
from stats_core.prepare.combining import spelling
from stats_core.roles import id_columns, names_user, probe_of

_SHARED = 0.1
_PROBE_ROWS = 100_000


def id_pairs(main: pd.DataFrame, other: pd.DataFrame) -> dict[tuple[str, str], bool]:
    """The columns of two tables that share IDs, and whether their names agree. Those hide the rest."""
    own, theirs = key_columns(main), key_columns(other)
    agreed = [(a, b) for a in user_keys(own) for b in user_keys(theirs)]
    same = [(a, b) for a in own for b in theirs if spelling(a) == spelling(b)]
    # Numbers under different names are shared by chance: user 7 has nothing to do with order 7.
    texts = [(a, b) for a in own for b in theirs if Kind.TEXT in (kind(main[a]), kind(other[b]))]
    for pairs in (agreed, same, texts):
        if shared := [(a, b) for a, b in pairs if _are_shared(main[a], other[b])]:
            return dict.fromkeys(shared, pairs is not texts)
    return {}


def session_key(events: pd.DataFrame, sessions: pd.DataFrame) -> str | None:
    """For events that name no user, the ID by which each finds its one row in a table that does."""
    ids = id_columns(events)
    if any(map(names_user, ids)) or not any(map(names_user, id_columns(sessions))):
        return None
    shared = [name for name in ids if name in sessions and not user_keys([name]) and sessions[name].is_unique]
    return next((name for name in shared if _are_shared(sessions[name], events[name])), None)


def user_keys(keys: Sequence[str]) -> list[str]:
    """A bare "id" is the user's only in a table that has no other."""
    return [name for name in keys if names_user(name)] or [name for name in keys if name.lower() == "id"]


def key_columns(frame: pd.DataFrame) -> list[str]:
    """The columns that rows might be matched on: IDs, and failing those, text and dates."""
    return id_columns(frame) or columns_of(frame, Kind.TEXT, Kind.TIME)[:10]


def is_unique(column: pd.Series) -> bool:
    """The first rows tell well enough for a guess. The steps themselves look at every row."""
    return column.head(_PROBE_ROWS).dropna().is_unique


def _are_shared(own: pd.Series, theirs: pd.Series) -> bool:
    if not (id_columns(own.to_frame()) or is_unique(own) or is_unique(theirs)):
        return False
    stride = len(own) // _PROBE_ROWS | 1
    if share_among(theirs, own.iloc[::stride]) * stride >= 3 * _SHARED:
        return True  # a part of a long column shows it already
    return share_among(theirs, own) >= _SHARED or share_among(own, theirs) >= _SHARED


def share_among(some: pd.Series, among: pd.Series) -> float:
    """About what share of one column's values the other holds."""
    values = probe_of(some.to_frame()).iloc[:, 0].dropna()
    if kind(some) is not kind(among):
        values, among = (
            each.astype("str").str.removesuffix(".0").str.lstrip("0") for each in (values, among)
        )
    return float(values.isin(among[among.isin(values)]).mean()) if len(values) else 0.0


def overlap(first: pd.DataFrame, second: pd.DataFrame) -> bool:
    """Whether one is a later export of the other. Rows of a few plain values are equal by chance."""
    shared = [name for name in first.columns if name in second and kind(first[name]) is kind(second[name])]
    marks = [name for name in id_columns(first) if not is_row_number(first[name])]
    if not set(shared) & {*marks, *columns_of(first, Kind.TIME)}:
        return first.equals(second)
    hashes = (pd.util.hash_pandas_object(each[shared], index=False) for each in (probe_of(first), second))
    return bool(next(hashes).isin(next(hashes)).mean() > 0.2)
