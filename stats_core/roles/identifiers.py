"""Columns that name rows instead of measuring them."""

from stats_core.columns import is_identifier, is_row_number, may_identify
from stats_core.messages import Message, msg
from stats_core.tables import Table


def identifiers(table: Table) -> dict[str, Message]:
    """The IDs and row counters, each with what it is. A filter does not change them."""
    frame = table.whole.frame
    return {
        name: msg("a row number") if is_row_number(frame[name]) else msg("an ID")
        for name in frame.columns.tolist()
        if may_identify(name) and is_identifier(frame[name])
    }
