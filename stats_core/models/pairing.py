"""From a table in any layout to one column for each model and one row for each question, fold or run."""

import numpy as np
import pandas as pd

from stats_core.inference import Floats
from stats_core.messages import InputError, Message, msg, plural
from stats_core.models.encoding import Codes, is_label, label_text
from stats_core.models.inputs import Layout
from stats_core.models.results import Design, check_models
from stats_core.models.scores import as_numbers

MOST_CELLS = 50_000_000


def side_by_side(
    frame: pd.DataFrame, layout: Layout, notes: list[Message]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The models' results, and beside them each row's truth and cluster."""
    keys = list(layout.keys) if layout.design.is_paired else []
    extras = list(dict.fromkeys(name for name in (layout.truth, layout.cluster) if name))
    if not (layout.model or keys):
        numbered = frame.set_axis(frame.index + 1) if frame.index.dtype.kind == "i" else frame
        return numbered[list(layout.columns)], numbered[extras]
    which, labels = (
        pd.factorize(frame[str(layout.model)])
        if layout.model
        else (np.zeros(len(frame), np.intp), pd.Index([""]))
    )
    models = [label_text(each) for each in labels.tolist()]
    check_models(models)
    if not keys and layout.design.is_paired:
        if np.ptp(np.bincount(which)):
            raise InputError(
                msg("The models have different numbers of rows. Choose the column that pairs them.")
            )
        notes += [msg("Rows are paired by their order within each model.")] * (len(models) > 1)
    units, first = _units(frame, layout, keys, which)
    if len(first) * len(models) > max(MOST_CELLS, 2 * len(frame)):
        raise InputError(msg("No row has a value for every model, so there is nothing to compare."))
    about = frame[list(dict.fromkeys(keys + extras))].iloc[first]
    index = about.set_index(keys).index if keys else pd.RangeIndex(1, len(first) + 1)
    about = about.set_axis(index)
    cells = which * len(first) + units
    repeats = np.bincount(cells, minlength=len(first) * len(models))
    if repeats.max() > 1:
        if layout.design.has_truth:
            raise InputError(
                msg("A model has several predictions for one example. Keep one run of each model.")
            )
        text = msg(
            "A model’s repeated scores for the same “{column}” were averaged, and count once.",
            column=keys[-1],
        )
        notes.append(text)
    shared = np.asarray((repeats.reshape(len(models), -1) > 0).all(axis=0))
    if keys and not shared.all():
        if not shared.any():
            raise InputError(msg("No row has a value for every model, so there is nothing to compare."))
        notes.append(unmatched(int((~shared).sum()), keys[0]))
        return side_by_side(frame[shared[units]], layout, [])
    if layout.design != Design.LABELS:
        averaged = [_means(cells, as_numbers(frame[name], name), len(repeats)) for name in layout.columns]
        names = models if layout.model else list(layout.columns)
        return pd.DataFrame(np.reshape(averaged, (len(names), -1)).T, index, names), about
    if not layout.model:
        return frame[list(layout.columns)].set_axis(index), about
    rows = np.empty((len(models), len(first)), np.intp)
    rows[which, units] = np.arange(len(frame))
    column = frame[layout.columns[0]]
    predicted = {name: column.iloc[each].array for name, each in zip(models, rows, strict=True)}
    return pd.DataFrame(predicted, index), about


def _units(frame: pd.DataFrame, layout: Layout, keys: list[str], models: Codes) -> tuple[Codes, Codes]:
    """Which question, fold or run each row is about, and the first row of each."""
    units = (
        frame.groupby(keys, sort=False, dropna=False).ngroup().to_numpy()
        if keys
        else np.zeros(len(frame), np.intp)
    )
    if not keys or layout.design == Design.FOLDS:
        # Rows pair by their order. A fold's number that comes again is a new repeat, not a copy.
        turn = frame.groupby([models, units], sort=False).cumcount().to_numpy()
        units = pd.factorize(units * (turn.max() + 1) + turn)[0]
    first = np.empty(units.max() + 1, np.intp)
    first[units[::-1]] = np.arange(len(units))[::-1]
    for name in {layout.truth, "doc_hash"} & set(frame.columns) if layout.design.has_truth or keys else ():
        # Each model's copy of a number may have been saved with other last digits.
        numeric = not is_label(frame[name])
        values = as_numbers(frame[name], str(name)) if numeric else pd.factorize(frame[name])[0]
        if not np.allclose(values, values[first][units], rtol=1e-6 * numeric, atol=0, equal_nan=True):
            raise mismatch(str(name))
    return units, first


def _means(cells: Codes, values: Floats, size: int) -> Floats:
    present = ~np.isnan(values)
    counts = np.bincount(cells, present, size)
    totals = np.bincount(cells, np.where(present, values, 0), size)
    return np.where(counts > 0, totals / np.maximum(counts, 1), np.nan)


def unmatched(n: int, column: str) -> Message:
    return plural(
        "{n} value of “{column}” was left out because not every model has it.",
        "{n} values of “{column}” were left out because not every model has them.",
        n=n,
        column=column,
    )


def mismatch(column: str) -> InputError:
    text = msg(
        "“{column}” differs between rows for the same example, so the models cannot be paired.", column=column
    )
    return InputError(text)
