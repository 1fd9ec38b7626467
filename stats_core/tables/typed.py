"""Columns that have been read, and the notes that they leave."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from stats_core.messages import Message, msg
from stats_core.tables.cells import NOT_AVAILABLE, Account, quoted


@dataclass
class Typed:
    """A column's values. `remarks` are its notes, and columns share those that are about `{columns}`.

    `blanks` are the words, such as "N/A", that counted as blank.
    """

    values: Any
    unit: str | None = None
    remarks: list[tuple[Message, bool]] = field(default_factory=list)
    blanks: tuple[str, ...] = ()
    day_first: bool | None = None

    def remark(self, message: Message, *, doubt: bool = False) -> "Typed":
        self.remarks.append((message, doubt))
        return self


def gather(columns: Mapping[str, Typed], account: Account) -> None:
    """Write the columns' notes, one sentence for all the columns that share a remark."""
    blanks = dict.fromkeys(spelling for typed in columns.values() for spelling in typed.blanks)
    shared: dict[tuple[str, ...], tuple[Message, bool]] = {}
    names: dict[tuple[str, ...], list[Message]] = defaultdict(list)
    among_labels = [each for each in blanks if each.lower() in NOT_AVAILABLE]
    for name, typed in columns.items():
        _blank_labels(typed, among_labels)
        if typed.blanks:
            typed.remark(msg("{words} counted as blank in {columns}.", words=list(map(quoted, blanks))))
        for message, doubt in typed.remarks:
            key = (message.template, *(str(value) for at, value in message.values.items() if at != "cell"))
            shared.setdefault(key, (message, doubt))
            names[key].append(quoted(name))
    for key, (message, doubt) in shared.items():
        account.note(replace(message, values={**message.values, "columns": names[key]}), doubt=doubt)


def _blank_labels(typed: Typed, spellings: list[str]) -> None:
    """Where "NA" marks missing numbers it marks missing labels too, except among codes such as "EU"."""
    if spellings and isinstance(typed.values.dtype, pd.StringDtype):
        found = typed.values.isin(spellings)
        if found.any() and not (
            pd.Series(typed.values[~found][:1000]).dropna().str.fullmatch("[A-Z]{2,5}").any()
        ):
            typed.blanks = tuple(typed.values[found].unique())
            typed.values[found] = None
