"""Which requests failed, from a success flag, a status code or an error message."""

from collections.abc import Iterable
from http import HTTPStatus
from typing import Any

import numpy as np
import pandas as pd

from stats_core.columns import Kind, as_floats, find_column, has_words, kind, name_words, says_only
from stats_core.latency.parts import Flags
from stats_core.messages import msg
from stats_core.roles import Guess, probe_of

_FLAGS = (
    *name_words("success successful succeeded ok passed"),
    *("expected response", "no error", "thành công", "thanh cong"),
)
_FILLERS = ("is", "was", "request")
_STATUSES = (
    *("status code", "http status", "response code", "http code", "status", "outcome", "result", "code"),
    *("trạng thái", "kết quả"),
)
# "area_code" and "result_count" hold numbers like a status, so these two words need a qualifier.
_AMBIGUOUS = ("result", "code")
_QUALIFIERS = name_words("http response resp res request return exit grpc rpc error")
_ERRORS = ("error", "errors", "err", "failed", "failure", "exception", "timed out", "lỗi")
_GOOD = frozenset(
    {"ok", "success", "successful", "succeeded", "pass", "passed", "completed", "done", "unset", "thành công"}
    | {"up", "healthy", "online"}
)
_BAD = frozenset(
    {"ko", "error", "fail", "failed", "failure", "timeout", "timed out", "timed_out", "lỗi", "thất bại"}
    | {"down", "offline", "unavailable", "exceeded", "refused", "denied", "internal", "exception", "lost"}
)
_LAST_GRPC_CODE = 16
_HTTP_CODES = {0, *HTTPStatus}
_FEW_VALUES = 12
_PROBE_ROWS = 2000
_NOTHING = frozenset({"", "-", "none", "null", "nil", "n/a"})
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def guess_outcome(
    frame: pd.DataFrame, others: list[str], *, counted: bool, unnamed: bool
) -> Guess[tuple[str, ...]]:
    """The columns that mark failures. It is open where only a name, or only the values, say so.

    `others` are the columns with no role yet. In an `unnamed` table, whose durations had no telling name
    either, any column of two values may mark failures.
    """
    if named := _named(frame[others], counted):
        return Guess(named, "evidence")
    probe = probe_of(frame)
    few = [name for name in others if probe[name].nunique() <= _FEW_VALUES]
    likely = [name for name in few if _may_mark_failures(frame[name])]
    possible = [name for name in few if unnamed and _is_flag(frame[name])]
    if not (likely or possible):
        return Guess((), "evidence")
    rivals: Any = tuple(likely + possible)
    return Guess(tuple(likely[:1]), "open", rivals, msg("Choose none if the file does not record failures."))


def _may_mark_failures(column: pd.Series) -> bool:
    values = column.drop_duplicates().dropna()
    if len(values) < 2:
        return False
    if kind(column) is Kind.NUMBER and 200 in set(values) and set(values) <= _HTTP_CODES:
        return bool((values >= 400).any() or (values == 0).any())
    if find_column([str(column.name)], "status", "state", "outcome", "trạng thái", exact=True):
        return True
    return kind(column) is Kind.TEXT and 0 < _Cells(values).say(_GOOD).sum() < len(values)


def _named(frame: pd.DataFrame, counted: bool) -> tuple[str, ...]:
    """A success flag has the last word. Otherwise a request fails by its status or by its error.

    A count of errors is the last resort, and none where rows are `counted`: it is then a part of the row.
    """
    bare = {
        " ".join(word for word in name_words(name) if word not in _FILLERS): name for name in frame.columns
    }
    if flag := next((bare[each] for each in _FLAGS if each in bare), None):
        return (flag,)
    statuses = [name for name in frame.columns if names_status(name) and _is_status(frame[name])]
    errors = [
        name
        for name in frame.columns
        if has_words(name, *_ERRORS)
        and not has_words(name, "rate", "percent", "std", "standard", "count", "on")
        if kind(frame[name]) is not Kind.NUMBER or (frame[name].head(1000).dropna() % 1 == 0).all()
    ]
    timeouts = [name for name in frame.columns if has_words(name, "timeout") and _is_flag(frame[name])]
    timeout = find_column(timeouts, "timeout", "is timeout", exact=True)
    found = (find_column(statuses, *_STATUSES), find_column(errors, *_ERRORS), timeout)
    tallies = (name for name in frame.columns if has_words(name, "count") and counts_errors(frame[name]))
    last = None if counted or any(found) else next(tallies, None)
    return tuple(dict.fromkeys(name for name in (*found, last) if name))


def counts_errors(column: pd.Series) -> bool:
    """Whether a column counts each request's errors. One that only rises is a running total."""
    named = has_words(column.name, *_ERRORS) and has_words(column.name, "count")
    if not named or kind(column) is not Kind.NUMBER:
        return False
    return not (column.is_monotonic_increasing and column.nunique() > 2)


def is_coded(column: pd.Series) -> bool:
    """Whether a column holds a few codes or words of which its name does not say which are successes."""
    if has_words(column.name, *_ERRORS, "timeout") or kind(column) is Kind.YES_NO:
        return False
    if kind(column) is Kind.NUMBER:
        named = has_words(column.name, *_FLAGS, "grpc", "exit", "http", "response")
        small = not named and not column.head(1000).max() > _LAST_GRPC_CODE and column.count()
        return bool(small and -1 <= column.min() <= column.max() <= _LAST_GRPC_CODE)
    cells = _Cells(values := column.drop_duplicates().dropna())
    known = cells.say(_GOOD) | cells.mention(_BAD) | np.isfinite(cells.numbers)
    return len(values) <= _FEW_VALUES and not known.all()


def guess_success(column: pd.Series, others: list[pd.Series]) -> Guess[tuple[Any, ...]]:
    """The successes of a coded column. Between 0 and 1, only `others` that mark failures can decide."""
    seen = column.value_counts().index.tolist()
    if kind(column) is Kind.NUMBER and 0 in seen and max(seen) > 1:
        return Guess((0,), "evidence")  # as in gRPC
    if others:
        failing = set(column[np.any([failures(each) for each in others], axis=0)].dropna())
        fine = tuple(value for value in seen if value not in failing)
        if len(fine) == 1 or (fine and kind(column) is Kind.TEXT and failing):
            return Guess(fine, "evidence")
    fine = tuple(np.array(seen, object)[~_Cells(pd.Series(seen)).mention(_BAD)])
    return Guess(fine if kind(column) is Kind.TEXT else fine[:1], "open", tuple(seen))


def failures(column: pd.Series, *, names_errors: bool = False) -> Flags:
    """In a column of errors, a blank is a success. Elsewhere it is a request that got no answer."""
    cells = _Cells(column)
    if cells.blank.all():
        return ~cells.blank
    good = cells.say(_GOOD) | cells.between(100, 399)
    if names_errors or (
        has_words(column.name, *_ERRORS, "timeout") and not has_words(column.name, "no error")
    ):
        good |= cells.blank | cells.say(_NOTHING) | (cells.numbers == 0)
    elif has_words(column.name, *_FLAGS) or kind(column) is Kind.YES_NO or cells.say(_TRUTH).any():
        good |= cells.numbers == 1
    elif has_words(column.name, "grpc", "exit"):
        good = cells.say(_GOOD) | (cells.numbers == 0)
    return ~good


class _Cells:
    """Each cell as a word, without any explanation after it ("Failed: no route"), and as the number that it
    is or starts with ("503 Unavailable", "2xx").
    """

    def __init__(self, column: pd.Series) -> None:
        self.blank: Flags = column.isna().to_numpy()
        self._words = None
        if kind(column) is not Kind.TEXT:
            self.numbers = as_floats(column)
            return
        self._codes, distinct = pd.factorize(column)
        words = pd.Series(distinct).astype(str).str.strip().str.lower()
        self._words = words = words.str.replace(r"^(http |status_code_)|( [-–(]|: ).*", "", regex=True)
        leading = words.str.replace("xx", "00").str.extract(r"^(-?\d+)(?:\.0)?(?: |$)", expand=False)
        numbers = pd.to_numeric(leading).astype(float).fillna(words.map(_TRUTH).astype(float))
        self.numbers = np.append(numbers, np.nan)[self._codes]

    def say(self, words: Iterable[str]) -> Flags:
        if self._words is None:
            return np.zeros_like(self.blank)
        return np.append(self._words.isin(list(words)), False)[self._codes]

    def mention(self, words: Iterable[str]) -> Flags:
        if self._words is None:
            return np.zeros_like(self.blank)
        return np.array([*(has_words(cell, *words) for cell in self._words), False])[self._codes]

    def between(self, low: float, high: float) -> Flags:
        return (low <= self.numbers) & (self.numbers <= high)


def names_status(name: str) -> bool:
    definite = has_words(name, *(each for each in _STATUSES if each not in _AMBIGUOUS))
    return definite or says_only(name, _AMBIGUOUS, _QUALIFIERS)


def _is_flag(column: pd.Series) -> bool:
    """Whether a column marks some rows. A timeout of 1 on every row is a setting."""
    return kind(column) is not Kind.TEXT and set(column.dropna().unique()[:3]) == {0, 1}


def _is_status(column: pd.Series) -> bool:
    """An order's "shipped" or a cache's "miss" is no outcome."""
    head = column.iloc[:: len(column) // _PROBE_ROWS + 1].dropna()
    if head.empty:
        return False
    if kind(column) is Kind.YES_NO:
        return find_column([str(column.name)], *_STATUSES, exact=True) is not None
    plain = find_column([str(column.name)], "status", "status code", "trạng thái", exact=True)
    if plain and kind(column) is Kind.NUMBER and is_coded(column):  # 1, 2 and 3 may be stages
        return bool(column.max() <= 1 or column.min() == 0)
    cells = _Cells(head)
    coded = cells.between(0, 255) if has_words(column.name, "grpc", "exit") else cells.between(100, 599)
    return bool((coded | cells.say(_GOOD | _BAD)).mean() >= 0.3)
