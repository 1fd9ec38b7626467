"""From a table in any layout to one column for each model and one row for each question, fold or run."""

import numpy as np
import pandas as pd

from stats_core.messages import InputError, Message, msg, plural
from stats_core.models.encoding import Codes, is_label, label_text
from stats_core.models.inputs import Layout
from stats_core.models.results import Design, check_models
from stats_core.models.scores import NOTHING_SHARED, as_numbers, finite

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
    which, labels = pd.factorize(frame[str(layout.model)] if layout.model else np.zeros(len(frame)))
    models = [label_text(each) for each in labels.tolist()]
    check_models(models)
    if not keys and layout.design.is_paired:
        if np.ptp(np.bincount(which)):
            text = msg("The models have different numbers of rows. Choose the column that pairs them.")
            raise InputError(text)
        notes += [msg("Rows are paired by their order within each model.")] * (len(models) > 1)
    units, first = _units(frame, layout, keys, which)
    if len(first) * len(models) > max(MOST_CELLS, 2 * len(frame)):
        raise InputError(NOTHING_SHARED)
    cells = which * len(first) + units
    repeats = np.bincount(cells, minlength=len(first) * len(models)).reshape(len(models), -1)
    results = frame[list(layout.columns)]
    results = results if layout.design == Design.LABELS else finite(results)
    if repeats.max() > 1:
        if layout.design.has_truth:
            text = msg("A model has several predictions for one example. Keep one run of each model.")
            raise InputError(text)
        text = msg(
            "A model’s repeated scores for the same “{column}” were averaged, and count once.",
            column=keys[-1],
        )
        notes.append(text)
        results, cells = results.groupby(cells).mean(), np.flatnonzero(repeats)
    if keys and not (shared := np.asarray(repeats.all(axis=0))).all():
        if not shared.any():
            raise InputError(NOTHING_SHARED)
        notes.append(unmatched(int((~shared).sum()), keys[0]))
        return side_by_side(frame[shared[units]], layout, [])
    rows = np.full(repeats.shape, -1)
    rows.flat[cells] = np.arange(len(cells))
    columns = [column.array.take(each, allow_fill=True) for _, column in results.items() for each in rows]
    about = frame[list(dict.fromkeys(keys + extras))].iloc[first]
    index = about.set_index(keys).index if keys else pd.RangeIndex(1, len(first) + 1)
    wide = pd.DataFrame(dict(zip(models if layout.model else layout.columns, columns, strict=True)), index)
    return wide, about.set_axis(index)


def _units(frame: pd.DataFrame, layout: Layout, keys: list[str], models: Codes) -> tuple[Codes, Codes]:
    """Which question, fold or run each row is about, and the first row of each."""
    units = frame.groupby(keys or np.zeros(len(frame)), sort=False, dropna=False).ngroup().to_numpy()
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
