"""Which column places the rows in time."""

from collections.abc import Collection, Sequence

import pandas as pd

from stats_core.columns import Kind, columns_of, has_words, name_words, numeric_columns
from stats_core.messages import msg
from stats_core.roles.guess import Guess
from stats_core.tables import Table

_PERIODS = frozenset(
    name_words("date time timestamp hour day week month quarter year period ngày tuần tháng năm")
)
_ORDINALS = frozenset(name_words("number no index of test experiment since start report"))
_PERSONAL = (
    *name_words("birth birthday birthdate born dob hire hired join joined joining signup registration"),
    *("ngày sinh", "sign up", "signed up"),
)
_PROBE_ROWS = 5000
_SAME_ORDER = 0.95


def time_column(
    table: Table, *, fewest: int = 2, besides: Collection[str] = (), clocks: Sequence[str] = ()
) -> Guess[str | None]:
    """The column that says when each row happened, or `None`, from those with `fewest` different values.

    Dates come first, then numbers named like "week" that rise down the table. The guess is open where
    two dates put the rows in different orders. A date of birth or of signing up is only offered as a rival.
    `clocks` are columns of numbers that the caller knows to be moments, and they count as dates.
    """
    frame = table.whole.frame
    spaced = frame.iloc[:: len(frame) // _PROBE_ROWS + 1]
    numbers = [name for name in numeric_columns(frame) if name not in clocks]
    counted = [name for name in numbers if is_period(name) and _rises(spaced[name])]
    names = [
        name
        for name in (*columns_of(frame, Kind.TIME), *clocks, *counted)
        if name not in besides and spaced[name].nunique() >= fewest
    ]
    if not names:
        return Guess(None, "evidence")
    events = [name for name in names if not _is_personal(spaced[name])]
    if not events:
        return Guess(None, "evidence", tuple(names))
    events = [name for name in events if name not in counted] or events
    in_order = [name for name in events if _is_sorted(spaced[name])]
    first = (in_order or events)[0]
    rivals = tuple(name for name in names if name != first)
    ranks = spaced[events].rank()
    if in_order or len(events) == 1 or (ranks.corr()[first] >= _SAME_ORDER).all():
        return Guess(first, "evidence", rivals)
    return Guess(first, "open", rivals, msg("These dates put the rows in different orders."))


def is_period(name: object) -> bool:
    """Whether a name says which period a row is of, as "week" and "day_of_test" do."""
    words = set(name_words(name)) - _ORDINALS
    return bool(words) and words <= _PERIODS


def _rises(numbers: pd.Series) -> bool:
    return bool(numbers.dropna().is_monotonic_increasing)


def _is_sorted(times: pd.Series) -> bool:
    return _rises(times) or _rises(times[::-1])


def _is_personal(times: pd.Series) -> bool:
    """Sign-ups counted day by day are a series, whatever the column is called."""
    return has_words(times.name, *_PERSONAL) and not (_is_sorted(times) and times.is_unique)
