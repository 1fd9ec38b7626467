"""The query that makes plain summary rows where the data lives."""

from collections.abc import Sequence

import pandas as pd

from stats_core.ab.layout import ExperimentLayout, two_roles
from stats_core.tables import Table


def summary_sql(
    table: str,
    *,
    arm: str,
    metrics: Sequence[str] = (),
    yes_no: Sequence[str] = (),
    unit: str | None = None,
    day: str | None = None,
    day_is_time: bool = True,
    segments: Sequence[str] = (),
    distinct: bool = False,
    dialect: str = "postgres",
) -> str:
    """SQL for one row per group, day and segment, with each metric's users, sum and sum of squares.

    Those of `metrics` that are also in `yes_no` hold booleans, 0 and 1, or "true" and "false". With a `unit`,
    each user counts once and users in two groups are left out; `distinct` first drops exact copies of rows.
    `dialect` names a back end of Ibis. The default also runs on DuckDB and SQLite.
    """
    from stats_core.engines.ab import Repeats, summed_rows
    from stats_core.engines.changes import as_query, as_sql

    if arm in metrics:
        raise two_roles(arm)
    # Whole numbers are the type about which a query assumes least.
    types = dict.fromkeys(filter(None, [arm, unit, day, *segments, *metrics]), "int64")
    types |= {name: "bool" for name in metrics if name in yes_no}
    types |= {day: "datetime64[us]"} if day and day_is_time else {}
    outline = Table(pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in types.items()}))
    first, *others = metrics or [""]
    layout = ExperimentLayout(
        arm=arm,
        control=None,
        metric=first,
        others=tuple(others),
        unit=unit,
        day=day,
        segments=tuple(segments),
    )
    rows = summed_rows(as_query(outline, table), layout, Repeats(yes_no) if unit else None)
    return as_sql(rows, dialect, distinct=distinct)
