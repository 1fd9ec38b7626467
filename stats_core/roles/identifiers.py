"""Columns that name rows instead of measuring them."""

import pandas as pd

from stats_core.columns import (
    Kind,
    columns_of,
    find_column,
    has_words,
    is_identifier,
    is_row_number,
    may_identify,
    name_words,
)
from stats_core.messages import Message, msg
from stats_core.roles.groups import MOST_GROUPS, names_groups
from stats_core.roles.probe import probe_of
from stats_core.tables import Table

# Where a table has several, the earliest is taken for the user.
_USERS = (
    *name_words("user userid uid visitor customer player account member client buyer device anonymous"),
    *name_words("cookie distinct subject participant person email username khách"),
    *name_words("patient respondent student employee"),
    *("khách hàng", "người dùng"),
)
_ID_ENDINGS = name_words("id uid uuid guid key no nr number")


def identifiers(table: Table) -> dict[str, Message]:
    """The IDs and row counters, each with what it is. A filter does not change them."""
    frame = table.whole.frame
    return {
        name: msg("a row number") if is_row_number(frame[name]) else msg("an ID")
        for name in frame.columns.tolist()
        if may_identify(name) and is_identifier(frame[name])
    }


def names_user(name: str) -> bool:
    """Whether a name is that of a user's ID, as "user", "Customer ID" and "user_pseudo_id" are."""
    words = name_words(name)
    if " ".join(words) in _USERS:
        return words != ("device",)  # that is a phone or a desktop
    return has_words(name, *_USERS) and (words[-1] in _ID_ENDINGS or words[0] in ("id", "mã"))


def id_columns(frame: pd.DataFrame) -> list[str]:
    """The columns that rows could be matched or counted by, those of users first."""
    rows = probe_of(frame)

    def identifies(name: str) -> bool:
        if may_identify(name) and is_identifier(frame[name]):
            return not names_groups(name) and rows[name].nunique() > min(2, len(rows) - 1)
        # An "email" with a few values is the message that was sent.
        return names_user(name) and rows[name].nunique() > min(len(rows) / 4, MOST_GROUPS)

    names = filter(identifies, columns_of(frame, Kind.NUMBER, Kind.TEXT))
    return sorted(names, key=lambda name: not names_user(name))


def user_column(table: Table, besides: str | None = None) -> str | None:
    """The ID of the user, and not that of an order or an event."""
    ids = [name for name in id_columns(table.whole.frame) if name != besides and name in table.frame]
    return find_column(filter(names_user, ids), *_USERS) or find_column(ids, "id", exact=True)
