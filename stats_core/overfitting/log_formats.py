"""Training logs as their tools write them, turned into one column for each curve."""

import re
from typing import Any

import pandas as pd

from stats_core.columns import Kind, columns_of, find_column
from stats_core.roles import as_table
from stats_core.tables import Table

_WANDB_EXTRA = re.compile(r".+(__MIN|__MAX| - _step)")
_MOST_CURVES = 200


def log_table(data: Table | pd.DataFrame) -> Table:
    """The same table, unless it is of one of the formats below."""
    table = as_table(data)
    frame = table.frame
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    # A chart saved from Weights & Biases has the band around each line as well.
    if bands := [name for name in frame.columns if _WANDB_EXTRA.fullmatch(str(name))]:
        frame = frame.drop(columns=bands)
    frame = _one_column_a_metric(_single_scores(frame))
    return table if frame is table.frame else Table(frame, filters=table.filters)


def is_keras(frame: pd.DataFrame, epoch: str | None) -> bool:
    """Whether this is Keras's CSVLogger, which counts from 0 where its checkpoints count from 1."""
    named = epoch == "epoch" == frame.columns[0] and {"loss", "val_loss"} <= set(frame.columns)
    return named and "step" not in frame and bool(frame[epoch].min() == 0)


def _single_scores(frame: pd.DataFrame) -> pd.DataFrame:
    """CatBoost's scores stay in lists where the file does not name its metrics."""
    if not {"iteration", "learn"} <= set(frame.columns):
        return frame
    lists = [name for name in columns_of(frame, Kind.TEXT) if name in ("learn", "test")]
    return frame.assign(**{name: pd.to_numeric(frame[name].str.strip("[]"), "coerce") for name in lists})


def _one_column_a_metric(frame: pd.DataFrame) -> pd.DataFrame:
    """MLflow and TensorBoard save a row for each value, with the metric's name beside it."""
    key = find_column(frame.columns, "key", "metric", "tag", "metric name", exact=True)
    value = find_column(frame.columns, "value", exact=True)
    step = find_column(frame.columns, "step", "epoch", exact=True)
    if not (key and value and step) or frame[key].nunique() > _MOST_CURVES:
        return frame
    # Runs may share a name, so their IDs are kept too.
    runs = (find_column(frame.columns, name, exact=True) for name in ("run", "group", "run id", "run uuid"))
    place = [*filter(None, runs), step]
    again = frame.groupby([*place, key], dropna=False).cumcount()
    levels: list[Any] = [*place, again, key]
    wide = frame.set_index(levels)[value].unstack(sort=False).droplevel(-1)
    return wide.rename(columns=str).drop(columns=place, errors="ignore").reset_index()
