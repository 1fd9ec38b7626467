"""The roles of the columns in a table that no known tool wrote. Names rank them, and values decide."""

from itertools import permutations

import numpy as np
import pandas as pd

from stats_core.columns import (
    Kind,
    as_floats,
    columns_of,
    find_column,
    has_words,
    kind,
    name_words,
    numeric_columns,
    says_only,
)
from stats_core.latency.units import epoch_unit, is_rate, named_unit
from stats_core.messages import InputError, msg
from stats_core.roles import Guess, baseline, identifiers, probe_of, time_column, weigh
from stats_core.tables import Table

# Names only rank the candidates. A column that has none of these names gets a question.
LATENCY_WORDS = ("response time", "end to end", "e2e", "latency", "latencies", "rtt", "round trip")
_DURATIONS = (
    *LATENCY_WORDS,
    *name_words("elapsed duration durations responsetime took ttfb ttft runtime rt"),
    *("total time", "request time", "time taken", "first token", "processing time", "execution time"),
    *("load time", "thời gian", "độ trễ"),
)
_HINTS = name_words("ping delay lag ms")
_NOT_DURATIONS = name_words("tokens count number num bytes size throughput rate timestamp le")
_WHOLES = ("end to end", "e2e", "total", "overall", "tổng")
_PARTS = (
    *name_words("dns namelookup connect tls queue db sql upstream ttfb ttft timeout limit"),
    *("first token", "request processing", "response processing"),
)
_NOT_UNLESS_NAMED = name_words("token start end offset timeout limit at ts length status")
_STARTS = name_words("start started begin began sent request created")
_ENDS = name_words("end ended finish finished stop completed received response")
_CLOCKS = name_words("start started timestamp time ts date datetime offset elapsed")
_ENDPOINTS = name_words("endpoint route operation transaction")
_GROUPS = name_words("label path api url uri name service model method region host version group")
_PATH = r"([A-Z]+ )?(https?:/)?/"
_VERSIONS = name_words("version release build variant commit branch deployment side phase system")
_RUNS = name_words("run trial repeat repetition replicate")
_COUNTS = name_words("count cnt n requests frequency freq hits calls occurrences samples lượng lần")
_COUNT_FILLERS = name_words("num number of total request call hit sample row star số")
_PLAIN = frozenset(" ".join((*_WHOLES, *_DURATIONS)).split())


def durations_named(table: Table) -> list[str]:
    """The columns whose names, or whose cells' units, say that they hold durations, likeliest first."""
    frame, ids = table.frame, identifiers(table)
    named = [
        name
        for name in numeric_columns(frame)
        if (has_words(name, *_DURATIONS) or _named_as_time(table, name))
        and not (is_rate(name) or has_words(name, *_NOT_DURATIONS) or name in ids or epoch_unit(frame[name]))
    ]
    # Beside another duration, a column that only rises is the time since the test began.
    clocks = [name for name in named if not has_words(name, *LATENCY_WORDS) and _rises(frame[name])]
    return sorted([name for name in named if name not in clocks] or named, key=_rank)


def guess_duration(table: Table) -> Guess[str]:
    """Settled where one column alone is best named as a whole request's duration, and it varies as one."""
    frame, named = table.frame, durations_named(table)
    ids, numbers = identifiers(table), numeric_columns(frame)
    rest = [
        name for name in numbers if name not in ids and not (_named_as_count(name) or epoch_unit(frame[name]))
    ]
    if not named and (pair := start_and_end(frame)):
        # A monitoring export repeats the start and the end of its window beside each measurement.
        start, end = (as_floats(frame[name].head(1000)) for name in pair)
        rivals = [name for name in reversed(rest) if name not in pair and not _is_constant(frame[name])]
        is_window = rivals and _is_constant(pd.Series(end - start))
        return weigh((), [*rivals, pair[1]]) if is_window else Guess(pair[1], "evidence")
    if len(times := _moments(frame)) > 1 and set(numbers) <= set(times):
        return Guess(times[-1], "open", tuple(times[:-1]))
    if not numbers:
        raise InputError(msg("No column holds numbers, so none can be the response times."))
    if not named:
        alone = len(rest) == 1 and all(
            name in rest or name in ids or _named_as_count(name) for name in frame.columns
        )
        bare = alone and not (is_rate(rest[0]) or has_words(rest[0], *_NOT_DURATIONS, *_NOT_UNLESS_NAMED))
        varying = [name for name in rest if not _is_constant(frame[name])]
        counters = [name for name in varying if _numbers_rows(frame[name])]
        varying.sort(key=lambda name: (name in counters, not has_words(name, *_HINTS)))
        return weigh(rest if bare else (), varying + numbers)
    best = [name for name in named if _rank(name) == _rank(named[0])]
    best = [name for at, name in enumerate(best) if not any(_same(frame, name, each) for each in best[:at])]
    fits = len(rest) == 1 or not (_is_constant(frame[best[0]]) or only_unit(table, best[0]))
    is_clock = len(frame) > 20 and len(rest) > 1 and _rises(frame[best[0]]) and _rank(best[0]) > 2
    return weigh(best if len(best) > 1 or (fits and not is_clock) else (), [*named, *rest, *numbers])


def only_unit(table: Table, name: str) -> bool:
    """Whether a name is just a unit, as "nanos" is, beside like numbers: it may then name a system."""
    if len(name_words(name)) != 1 or not named_unit(name):
        return False
    head = table.frame.head(1000)
    others = [
        each for each in numeric_columns(head) if each != name and not _holds_counts(head[each].dropna())
    ]
    others = [each for each in others if not _rises(head[each])]
    return any(head[name].median() / 10 < head[each].median() < head[name].median() * 10 for each in others)


def start_and_end(frame: pd.DataFrame) -> tuple[str, str] | None:
    moments = columns_of(frame, Kind.TIME) + [
        name for name in numeric_columns(frame) if _named_as_moment(name)
    ]
    end = find_column(moments, *_ENDS)
    start = find_column([name for name in moments if name != end], *_STARTS)
    return (start, end) if start and end and kind(frame[start]) is kind(frame[end]) else None


def guess_start(table: Table, column: str) -> Guess[str | None]:
    frame = table.frame
    if (pair := start_and_end(frame)) and pair[1] == column and column not in durations_named(table):
        return Guess(pair[0], "evidence")
    moments = _moments(frame)
    starts = [name for name in moments if name != column and kind(frame[name]) is kind(frame[column])]
    return weigh((), starts) if starts and column in moments else Guess(None, "evidence")


def guess_count(frame: pd.DataFrame, column: str) -> Guess[str | None]:
    """Settled where the durations are listed as in a histogram. An "n" may as well be an input's size."""
    numbers = [name for name in numeric_columns(frame) if name != column]
    counts = [name for name in numbers if _named_as_count(name) and _holds_counts(frame[name])]
    if columns_of(frame, Kind.TIME):  # in a log of single requests, these count something else
        counts = [name for name in counts if not find_column([name], "n", "hits", "samples", exact=True)]
    elif not counts and (total := find_column(numbers, "total", exact=True)) and _tallies(frame, total):
        return Guess(total, "evidence")
    if not counts or (frame[counts[0]] == 1).all():
        return Guess(None, "evidence")
    keys = [column, *columns_of(frame, Kind.TEXT), *(name for name in numbers if name not in counts)]
    head, count = frame.head(1000), frame[counts[0]]
    listed = not head.duplicated(keys).any() and not _is_constant(count) and not _rises(count)
    ordered = head[column].is_monotonic_increasing or count.is_monotonic_decreasing
    if listed and len(keys) <= 3 and (ordered or has_words(counts[0], "count", "frequency")):
        return Guess(counts[0], "evidence")
    likely = listed and counts[0].lower() != "n"
    return Guess(counts[0], "open", (None,)) if likely else Guess(None, "open", tuple(counts))


def guess_time(table: Table, column: str = "") -> Guess[str | None]:
    """When each request began, which may be a number since 1970 or since the test did."""
    frame, probe = table.whole.frame, probe_of(table.whole.frame)
    clocks = [
        name
        for name in numeric_columns(frame)
        if has_words(name, *_CLOCKS)
        and (epoch_unit(frame[name]) or _rises(frame[name]) or _named_as_offset(name))
    ]
    # Beside a timestamp, a column of days is too coarse.
    finest = max((probe[name].nunique() for name in columns_of(frame, Kind.TIME) + clocks), default=0)
    found = time_column(table, fewest=finest // 10 + 1, besides=[column], clocks=clocks)
    if column and found.value and found.rivals and kind(probe[column]) is Kind.NUMBER:
        # Two times that lie the duration apart are a request's start and its end.
        for start, end in permutations((found.value, found.rivals[0])):
            gaps = as_floats(probe[end]) - as_floats(probe[start])
            if probe[[column]].assign(gaps=gaps).corr().to_numpy()[0, -1] > 0.9:
                return Guess(start, "evidence")
    return found


def guess_group(frame: pd.DataFrame, others: list[str]) -> Guess[str | None]:
    """Paths and addresses are endpoints whatever their column is called."""
    labels = [name for name in columns_of(frame, Kind.TEXT) if name in others and _repeats(frame[name])]
    paths = [name for name in labels if frame[name].head(200).astype(str).str.match(_PATH).mean() > 0.9]
    named = find_column(labels, *_ENDPOINTS) or find_column(paths or labels, *_GROUPS)
    return weigh([named] if named else paths or labels, labels) if labels else Guess(None, "evidence")


def mixed_versions(frame: pd.DataFrame, others: list[str]) -> str | None:
    """A column of versions that a figure for the whole table would pool."""
    name = version_column([each for each in others if kind(frame[each]) is Kind.TEXT])
    return name if name and _repeats(frame[name], 50) else None


def version_column(names: list[str]) -> str | None:
    return find_column([name for name in names if not has_words(name, "tls", "http", "proto")], *_VERSIONS)


def guess_sides(frame: pd.DataFrame, others: list[str]) -> Guess[str]:
    """The column that tells before from after."""
    few = [name for name in others if kind(frame[name]) is not Kind.TIME and _repeats(frame[name], 50)]
    if not few:
        raise InputError(msg("No column tells before from after. Add a second file to compare with."))
    pairs = {name: values for name in few if len(values := frame[name].dropna().unique().tolist()) == 2}
    ordered = [name for name, values in pairs.items() if baseline(values).settled]
    return weigh([name for name in few if version_column([name])] or ordered, few)


def guess_run(frame: pd.DataFrame, others: list[str]) -> str | None:
    """The column that tells runs apart. One with a few rows for each value only numbers the repeats."""
    run = next((name for name in others if says_only(name, _RUNS, ("id", "number", "no", "test"))), None)
    return run if run and _repeats(frame[run], 50) and len(frame) >= 20 * frame[run].nunique() else None


def _moments(frame: pd.DataFrame) -> list[str]:
    """The columns of times, and of numbers that count from 1970."""
    return columns_of(frame, Kind.TIME) + [name for name in numeric_columns(frame) if epoch_unit(frame[name])]


def _rank(name: str) -> int:
    """A total, then a plain name, then a qualified one, then a bare unit, and last one step of a request."""
    if has_words(name, *_PARTS):
        return 5
    if all(word in _PLAIN or named_unit(word) for word in name_words(name)):
        return 0 if has_words(name, *_WHOLES) else 1 if has_words(name, *_DURATIONS) else 2
    return 2 if has_words(name, *_DURATIONS) else 3


def _named_as_time(table: Table, name: str) -> bool:
    timed = named_unit(name) or named_unit(table.units.get(name, "")) or has_words(name, "time", "times")
    return bool(timed) and not has_words(name, *_NOT_UNLESS_NAMED)


def _named_as_count(name: str) -> bool:
    return says_only(name, _COUNTS, _COUNT_FILLERS)


def _is_constant(column: pd.Series) -> bool:
    return len(column) > 1 and column.iloc[:: len(column) // 1000 + 1].nunique() <= 1


def _same(frame: pd.DataFrame, first: str, second: str) -> bool:
    """Whether two columns are one duration in two units."""
    ratios = (frame[first].head(1000) / frame[second].head(1000)).dropna()
    return any(((ratios / 1000.0**power - 1).abs() < 0.01).mean() > 0.9 for power in range(-3, 4))


def _named_as_offset(name: str) -> bool:
    """Such as "offset_s" or "start_ms", which need not rise where each worker wrote its own rows."""
    return _named_as_moment(name) and has_words(name, "offset", "start", "started") and bool(named_unit(name))


def _named_as_moment(name: str) -> bool:
    """Such as "start", "end_ms" or "sent_at", but not "end_balance" or "request_size"."""
    plain = {*_STARTS, *_ENDS, *_CLOCKS, "at", "unix", "nano", "epoch"}
    return all(word in plain or named_unit(word) for word in name_words(name))


def _rises(column: pd.Series) -> bool:
    """Whether a column only rises, as a clock does."""
    head = column.head(1000).dropna()
    return head.nunique() > 2 and head.is_monotonic_increasing


def _numbers_rows(column: pd.Series) -> bool:
    """Whether a column mostly goes up by one, as a counter of requests does."""
    return len(column) > 3 and bool((np.diff(as_floats(column.head(1000))) == 1).mean() > 0.9)


def _holds_counts(column: pd.Series) -> bool:
    head = as_floats(column.head(1000))
    return not _numbers_rows(column) and bool((head >= 0).all() and (np.floor(head) == head).all())


def _tallies(frame: pd.DataFrame, total: str) -> bool:
    """Whether `total` counts the values beside it, each listed once and in order."""
    others = [name for name in numeric_columns(frame) if name != total]
    if len(others) != 1 or has_words(others[0], *_PARTS) or not _holds_counts(frame[total]):
        return False
    values = frame[others[0]]
    return values.is_unique and (values.is_monotonic_increasing or frame[total].is_monotonic_decreasing)


def _repeats(column: pd.Series, most: int = 2000) -> bool:
    spread = column.iloc[:: max(len(column) // 2000, 1) | 1].dropna()
    return 1 < spread.nunique() <= min(len(spread) / 2, most)
