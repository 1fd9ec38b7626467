"""Which requests failed, from a success flag, a status code or an error message."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from stats_core.columns import Kind, as_floats, find_column, has_words, kind, name_words
from stats_core.latency.parts import Flags

_FLAGS = (
    *("success", "is success", "successful", "succeeded", "ok", "is ok", "passed", "expected response"),
    *("request success", "was successful", "is successful", "thành công", "thanh cong", "no error"),
)
_STATUSES = (
    "status code",
    "http status",
    "response code",
    "http code",
    "status",
    "outcome",
    "result",
    "code",
    "trạng thái",
    "kết quả",
)
# "area_code" and "result_count" hold numbers like a status, so these two words need company that fits.
_VAGUE = frozenset({"result", "code"})
_COMPANY = frozenset({"http", "response", "resp", "res", "request", "return", "exit", "grpc", "rpc", "error"})
_ERRORS = ("error", "errors", "err", "failed", "failure", "exception", "timed out", "lỗi")
_GOOD = frozenset(
    {"ok", "success", "successful", "succeeded", "pass", "passed", "completed", "done", "unset", "thành công"}
)
_BAD = frozenset(
    {"ko", "error", "fail", "failed", "failure", "timeout", "timed out", "timed_out", "lỗi", "thất bại"}
)
_LAST_GRPC_CODE = 16
_NOTHING = frozenset({"", "-", "none", "null", "nil", "n/a"})
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def guess_outcome(frame: pd.DataFrame, *, counted: bool = False) -> tuple[str, ...]:
    """A success flag has the last word. Otherwise a request fails by its status or by its error.

    A count of errors is the last resort, and none where rows are `counted`: it is then a part of the row.
    """
    if flag := find_column(frame.columns, *_FLAGS, exact=True):
        return (flag,)
    statuses = [name for name in frame.columns if _names_status(name) and _is_status(frame[name])]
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


def has_bare_codes(column: pd.Series) -> bool:
    """Whether a column holds small numbers, and its name does not say which of them is a success."""
    named = has_words(column.name, *_FLAGS, *_ERRORS, "timeout", "grpc", "exit", "http", "response")
    if named or kind(column) is not Kind.NUMBER or column.head(1000).max() > _LAST_GRPC_CODE:
        return False
    return bool(0 <= column.min() <= column.max() <= _LAST_GRPC_CODE) if column.count() else False


def guess_success(column: pd.Series, others: list[pd.Series]) -> int | None:
    """The success among bare codes. Between 0 and 1, only `others` that mark failures can decide."""
    codes = as_floats(column)
    seen = set(pd.unique(codes[np.isfinite(codes)]).tolist())
    if not seen <= {0, 1}:
        return 0 if 0 in seen and all(code % 1 == 0 for code in seen) else None  # as in gRPC
    if not others:
        return None
    failing = seen & set(pd.unique(codes[np.any([failures(each) for each in others], axis=0)]).tolist())
    fine = {0, 1} - failing if failing else seen
    return int(fine.pop()) if len(fine) == 1 else None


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
    """Each cell as a word, and as the number that it is or starts with ("503 Unavailable", "2xx")."""

    def __init__(self, column: pd.Series) -> None:
        self.blank: Flags = column.isna().to_numpy()
        self._words = None
        if kind(column) is not Kind.TEXT:
            self.numbers = as_floats(column)
            return
        self._codes, distinct = pd.factorize(column)
        words = pd.Series(distinct).astype(str).str.strip().str.lower()
        self._words = words = words.str.replace(r"^(http |status_code_)", "", regex=True)
        leading = words.str.replace("xx", "00").str.extract(r"^(-?\d+)(?:\.0)?(?: |$)", expand=False)
        numbers = pd.to_numeric(leading).astype(float).fillna(words.map(_TRUTH).astype(float))
        self.numbers = np.append(numbers, np.nan)[self._codes]

    def say(self, words: Iterable[str]) -> Flags:
        if self._words is None:
            return np.zeros_like(self.blank)
        return np.append(self._words.isin(list(words)), False)[self._codes]

    def between(self, low: float, high: float) -> Flags:
        return (low <= self.numbers) & (self.numbers <= high)


def _names_status(name: str) -> bool:
    words = set(name_words(name))
    definite = has_words(name, *(each for each in _STATUSES if each not in _VAGUE))
    return definite or bool(words & _VAGUE and words <= _VAGUE | _COMPANY)


def _is_flag(column: pd.Series) -> bool:
    """Whether a column marks some rows. A timeout of 1 on every row is a setting."""
    return kind(column) is not Kind.TEXT and set(column.dropna().unique()[:3]) == {0, 1}


def _is_status(column: pd.Series) -> bool:
    """An order's "shipped" or a cache's "miss" is no outcome."""
    head = column.head(1000).dropna()
    if head.empty:
        return False
    if kind(column) is Kind.YES_NO:
        return find_column([str(column.name)], *_STATUSES, exact=True) is not None
    plain = find_column([str(column.name)], "status", "status code", "trạng thái", exact=True)
    if plain and has_bare_codes(column):  # 1, 2 and 3 are the stages of something
        return column.max() <= 1 or guess_success(column, []) is not None
    cells = _Cells(head)
    coded = cells.between(0, 255) if has_words(column.name, "grpc", "exit") else cells.between(100, 599)
    return bool((coded | cells.say(_GOOD | _BAD)).mean() >= 0.3)
