"""How a table is understood for correlation, and the calls that start from there."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import pandas as pd

from stats_core.columns import Kind, columns_of, is_postcode, numeric_columns
from stats_core.correlation.arrays import FEWEST_ROWS
from stats_core.correlation.inputs import FEWEST_TIMES, MOST_COLUMNS, Columns, sort_columns
from stats_core.messages import InputError, Message, msg, plural, sentences
from stats_core.roles import (
    MISSING,
    Guess,
    Role,
    Understanding,
    as_table,
    identifiers,
    settle_missing,
    time_column,
)
from stats_core.roles.understanding import is_ibis
from stats_core.tables import Table

SKIP = Role(
    name="skip",
    flag="--leave-out",
    label=msg("Leave out"),
    help=msg("Columns to leave out of the analysis."),
    many=True,
)
CATEGORIES = Role(
    name="categories",
    flag="--category",
    label=msg("Numbers read as categories"),
    help=msg("Columns whose numbers are labels, such as a store number."),
    says=msg("Read as categories: {value}."),
    many=True,
)
KEEP_IDS = Role(
    name="keep_ids",
    label=msg("IDs and row numbers"),
    help=msg("Whether to include IDs and row numbers."),
    choices={False: msg("Leave them out"), True: msg("Keep them")},
    switches={"--keep-ids": True},
)
TIME = Role(
    name="time",
    label=msg("Time column"),
    help=msg("The column that orders the rows in time. The intervals then allow for autocorrelation."),
    question=msg("Which column says when each row happened?"),
    says=msg("Time: “{value}”."),
    optional=True,
)
ROLES = (SKIP, CATEGORIES, KEEP_IDS, TIME, MISSING)

Data: TypeAlias = Table | pd.DataFrame | Columns


class Understood(Understanding):
    """With the `columns` that the roles lead to."""

    columns: Columns

    @property
    def read_as(self) -> Message:
        counts = {"numbers": len(self.columns.numbers), "labels": len(self.columns.categories)}
        line = msg("Number columns: {numbers}. Yes/no and category columns: {labels}.", **counts)
        return sentences(line, super().read_as if super().read_as.template else None)


def understand(data: Table | pd.DataFrame, **given: Any) -> Understood:
    """Settle which columns take part, and as what.

    `skip` names columns to leave out, and `categories` columns whose numbers are labels. `keep_ids` keeps IDs
    and row numbers. `time` is the column that orders the rows, or `None`. `missing` lists the codes that mean
    "not measured"; an empty list says that the doubtful ones are real.
    """
    found = Understood(ROLES, data, given)
    frame = found.table.frame
    if not frame.columns.is_unique:
        raise InputError(msg("Two columns have the same name. Rename one of them."))
    if len(frame) < FEWEST_ROWS:
        raise InputError(msg("There are too few rows: a correlation needs at least {n}.", n=FEWEST_ROWS))
    skip: tuple[str, ...] = found.settle(SKIP, Guess((), "evidence"))
    if frame.shape[1] - len(skip) > MOST_COLUMNS:
        raise InputError(msg("At most {n} columns can be compared at once.", n=MOST_COLUMNS))
    numbers = numeric_columns(frame)
    labels = found.settle(CATEGORIES, Guess(tuple(filter(is_postcode, numbers)), "evidence"))
    unusable = {name: why for name, why in identifiers(found.table).items() if name not in labels}
    if (unusable or KEEP_IDS.name in given) and found.settle(KEEP_IDS, Guess(False, "evidence")):
        unusable = {}
    times = columns_of(frame, Kind.TIME)
    time = found.settle(TIME, lambda: time_column(found.table, fewest=FEWEST_TIMES), times + numbers)
    unusable |= dict.fromkeys(times, msg("dates or times")) | dict.fromkeys(skip, msg("left out by you"))
    codes = settle_missing(found, [name for name in numbers if name not in unusable and name not in labels])
    found.columns = sort_columns(found.table.frame, unusable, labels, codes, time)
    if found.table.is_sample:
        found.columns = replace(found.columns, remote=found.table.remote)
    _account(found)
    return found


def leave_out_each(found: Understanding, reasons: Mapping[str, Message], *besides: str | None) -> None:
    """Name the unused columns, reason by reason."""
    for reason in dict.fromkeys(reasons.values()):
        found.leave_out([name for name in reasons if reasons[name] == reason and name not in besides], reason)


def _account(found: Understood) -> None:
    columns = found.columns
    leave_out_each(found, columns.excluded(with_categories=True), columns.time)
    if columns.infinite:
        found.left_out.append(
            plural(
                "Counted {n} infinite value as missing.",
                "Counted {n} infinite values as missing.",
                n=columns.infinite,
            )
        )


def prepare(
    frame: Table | pd.DataFrame,
    *,
    skip: Collection[str] = (),
    categories: Collection[str] = (),
    keep_ids: bool = False,
    keep_placeholders: bool = False,
    missing: Iterable[float] | None = None,
    time: str | bool | None = True,
) -> Columns:
    """A table's columns, sorted out once for several calls. The options are those of `understand`.

    `keep_placeholders` takes every code as a real value. `time=True` takes the likeliest column.
    """
    table = as_table(frame)
    if keep_placeholders:
        table = replace(table, codes=(), filtered_from=table.filtered_from and replace(table.whole, codes=()))
    given: Mapping[str, Any] = {
        "skip": list(skip),
        "categories": [*categories, *filter(is_postcode, numeric_columns(table.frame))],
        "keep_ids": keep_ids,
        "time": time_column(table, fewest=FEWEST_TIMES).value if time is True else time or None,
        **({} if missing is None else {"missing": list(missing)}),
    }
    found = understand(table, **given)
    found.require()
    return found.columns


def prepared(data: Data) -> Columns:
    if isinstance(data, Columns):
        return data
    return prepare(data if isinstance(data, Table) or is_ibis(data) else pd.DataFrame(data).infer_objects())
