"""What a column holds and what its name says. Every topic guesses its columns with these."""

import re
from collections.abc import Collection, Iterable
from enum import StrEnum
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_core.messages import InputError, msg

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ID_WORDS = frozenset({"id", "ids", "uid", "uuid", "guid", "pid", "userid", "sku", "stt"})
_COUNTER_WORDS = frozenset(
    {"index", "idx", "row", "rownames", "order", "no", "nr", "num", "number", "key", "serial", "seq", "code"}
)
_UNNAMED = re.compile(r"(Column \d+|Unnamed: \d+|X|\.\.\.1|#)?")
_PROBE_ROWS = 2000
# Words for the spread of a score, which is no score itself.
SPREAD_WORDS = ("std", "stdev", "stddev", "sd", "stderr", "sem", "variance", "độ lệch chuẩn")


class Kind(StrEnum):
    NUMBER = "number"
    YES_NO = "yes_no"
    TIME = "time"
    TEXT = "text"


_KINDS = {"b": Kind.YES_NO, "M": Kind.TIME} | dict.fromkeys("iuf", Kind.NUMBER)


def kind(column: pd.Series) -> Kind:
    """What a column holds, from its type alone. A column of 0 and 1 is a number."""
    return _KINDS.get(column.dtype.kind, Kind.TEXT)


def require_columns(frame: pd.DataFrame | Collection[str], *names: str | None) -> None:
    """Refuse a name that is not exactly one of a frame's columns, or of some names. `None` asks for none."""
    present = frame.columns if isinstance(frame, pd.DataFrame) else pd.Index(list(frame))
    for name in names:
        if name is None:
            continue
        if name not in present:
            raise InputError(
                msg(
                    "There is no column “{name}”. The table has {columns}.",
                    name=str(name),
                    columns=present.unique().tolist(),
                )
            )
        if not present.is_unique and present.tolist().count(name) > 1:
            raise InputError(msg("The table needs exactly one column called “{column}”.", column=str(name)))


def columns_of(frame: pd.DataFrame, *kinds: Kind) -> list[str]:
    """The names of the columns of these kinds, in the table's order."""
    return [
        name
        for name, dtype in zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True)
        if _KINDS.get(dtype.kind, Kind.TEXT) in kinds
    ]


def numeric_columns(frame: pd.DataFrame, *, yes_no: bool = False) -> list[str]:
    """The names of the columns of numbers, and of yes/no if asked. IDs are among them."""
    return columns_of(frame, Kind.NUMBER, Kind.YES_NO) if yes_no else columns_of(frame, Kind.NUMBER)


def measure_columns(frame: pd.DataFrame, *, yes_no: bool = False) -> list[str]:
    """`numeric_columns` without the IDs. Only a column whose name allows an ID is looked into."""
    names = numeric_columns(frame, yes_no=yes_no)
    return [name for name in names if not (may_identify(name) and is_identifier(frame[name]))]


def may_identify(name: object) -> bool:
    """Whether a name allows an ID, so that the column's values are worth a look."""
    return bool(_UNNAMED.fullmatch(str(name or ""))) or has_words(name, *_ID_WORDS, *_COUNTER_WORDS, "mã")


def not_numbers(name: object) -> InputError:
    return InputError(msg("The column “{column}” holds text, not numbers.", column=str(name)))


def as_floats(column: pd.Series) -> NDArray[np.float64]:
    """A column as floats, with NaN for blanks: yes is 1, and a time is seconds since 1970.

    The array may be a read-only view of the column.
    """
    if column.dtype == np.float64:
        return column.to_numpy()
    if column.dtype == object:  # pandas reads True and False with blanks among them as objects
        column = column.convert_dtypes()
    if kind(column) is Kind.TEXT:
        raise not_numbers(column.name)
    if kind(column) is Kind.TIME:
        moments = column.to_numpy(f"datetime64[{column.dt.unit}]")
        seconds = moments.view(np.int64) / (np.timedelta64(1, "s") / np.timedelta64(1, column.dt.unit))
        seconds[np.isnat(moments)] = np.nan
        return np.asarray(seconds)
    return column.to_numpy(dtype=np.float64, na_value=np.nan)


def name_words(name: object) -> tuple[str, ...]:
    """Split a name into lower-case words: "data.responseTime_ms" gives data, response, time, ms."""
    return tuple(_spaced(str(name)).split())


@lru_cache(maxsize=50_000)
def _spaced(name: str) -> str:
    """A name's words with a space on both sides of each, so that `in` finds whole words."""
    return f" {' '.join(word.lower() for word in _WORD_BREAK.split(name) if word)} "


@lru_cache(maxsize=1000)
def _all_spaced(phrases: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(_spaced, phrases))


def has_words(name: object, *phrases: str) -> bool:
    """Whether a name holds any of the phrases as whole words: "val loss" is in "best_valLoss"."""
    return any(map(_spaced(str(name)).__contains__, _all_spaced(phrases)))


def says_only(name: object, words: Collection[str], fillers: Collection[str] = ()) -> bool:
    """Whether a name has some of the `words` and otherwise only `fillers`: "run_id", but not "run_cost"."""
    own = set(name_words(name))
    return not own.isdisjoint(words) and own <= {*words, *fillers}


def find_column(names: Iterable[str], *phrases: str, exact: bool = False) -> str | None:
    """The first of `names` (or of a frame's columns) that matches the earliest phrase that matches any.

    For each phrase, a name that is just that phrase beats one that contains it. `exact` takes only those.
    """
    names = names.columns.tolist() if isinstance(names, pd.DataFrame) else names
    spaced = {name: _spaced(str(name)) for name in names if has_words(name, *phrases)}
    for wanted in _all_spaced(phrases):
        matches = [name for name, words in spaced.items() if words == wanted]
        if not exact:
            matches += [name for name, words in spaced.items() if wanted in words]
        if matches:
            return matches[0]
    return None


def is_postcode(name: object) -> bool:
    """Whether a name is that of postcodes, which are labels even where they are all digits."""
    return _spaced(str(name)).endswith((" zip ", " zip code ", " zipcode ", " postcode ", " postal code "))


def is_unnamed(name: object) -> bool:
    """Whether a name is the stand-in that a reader gives a column without one."""
    return name != "X" and bool(_UNNAMED.fullmatch(str(name or "")))


def is_row_number(column: pd.Series) -> bool:
    """Whether a column only counts the rows: it has no name or a name like "Order", and rises in whole steps.

    A named measurement that happens to run 1, 2, 3 (an epoch, a day, a dose) is not a row number.
    """
    if kind(column) is not Kind.NUMBER or len(column) < 3:
        return False
    words = name_words(column.name)
    unnamed = _UNNAMED.fullmatch(str(column.name or ""))
    if not unnamed and not (words and set(words) <= _COUNTER_WORDS | _ID_WORDS):
        return False
    head = as_floats(column.iloc[:_PROBE_ROWS])
    if not (np.abs(head) < 2**53).all():
        return False
    steps = np.diff(head)
    # Rows that were filtered out leave gaps, so most steps, not all, are 1.
    return bool((head % 1 == 0).all() and (steps >= 1).all() and np.median(steps) == 1)


def is_identifier(column: pd.Series) -> bool:
    """Whether a column names things instead of measuring them: a row number, or an ID by its name.

    An ID may repeat (one user, many rows). A measurement that is merely unique or sorted is no ID.
    """
    words = name_words(column.name) or ("",)
    named = words[-1] in _ID_WORDS or words[0] == "id"
    # "Invoice no" with a new value in nearly every row is an ID; a "room number" that repeats is not.
    numbered = len(words) > 1 and (words[-1] in {"no", "nr", "number", "key", "code"} or words[0] == "mã")
    if (named or numbered) and kind(column) in (Kind.NUMBER, Kind.TEXT):
        head = column.iloc[:_PROBE_ROWS].dropna()
        whole = kind(column) is Kind.TEXT or (np.floor(head) == head).all()
        if whole and (named or (len(head) >= 20 and head.nunique() >= 0.95 * len(head))):
            return True
    return is_row_number(column)
