"""From a training log to one run's training and validation curves."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_core.columns import as_floats, require_columns
from stats_core.inference import Floats
from stats_core.messages import InputError, Message, msg, plural
from stats_core.overfitting.log_names import Side, metric_of, side_of
from stats_core.overfitting.validation import LARGEST_VALUE
from stats_core.roles.direction import metric_word


@dataclass(frozen=True)
class LogColumns:
    """Where a log keeps its scores. Several columns on one side are added up, as YOLO's losses are.

    Without `epoch`, rows count from 1. With `phase`, that column says which side each row belongs to, and
    with `run_column`, that one says which run.
    """

    validation: tuple[str, ...]
    training: tuple[str, ...] = ()
    epoch: str | None = None
    higher_is_better: bool = False
    phase: str | None = None
    run_column: str | None = None

    @property
    def metric(self) -> str:
        """What is measured, such as "loss" for "val_loss"."""
        return metric_of(self.validation[0]) or self.validation[0]


def runs_of(frame: pd.DataFrame, columns: LogColumns) -> dict[Any, NDArray[np.intp]]:
    """Each run's rows, by its label. Without labels, a run begins where the count of epochs starts again."""
    require_columns(frame, *columns.validation, *columns.training, columns.epoch, columns.phase)
    if columns.run_column:
        require_columns(frame, columns.run_column)
        codes, labels = pd.factorize(frame[columns.run_column])
        return {label: np.flatnonzero(codes == at) for at, label in enumerate(labels.tolist())}
    epoch = _epochs(frame, columns)
    dated = np.flatnonzero(np.isfinite(epoch))
    epoch, scored = epoch[dated], ~np.isnan(_scores(frame, columns, Side.VALIDATION)[dated])
    falls = np.flatnonzero(np.diff(epoch) < 0) + 1
    firsts = np.flatnonzero(scored & (epoch == epoch[scored].min(initial=np.inf)))
    stretches = np.unique(np.searchsorted(falls, firsts, side="right"))
    return dict(enumerate(np.split(dated, falls[stretches[1:] - 1]), 1))


def read_curves(run: pd.DataFrame, columns: LogColumns) -> tuple[pd.DataFrame, list[Message]]:
    """The mean `training` and `validation` score at each epoch, blank where there is none."""
    sides = {side.value: _scores(run, columns, side) for side in (Side.TRAINING, Side.VALIDATION)}
    scores = pd.DataFrame(sides, pd.Index(_epochs(run, columns), name="epoch"))
    scores = scores[np.isfinite(scores.index) & ~_after_the_run(run, scores, columns)]
    by_epoch = scores.groupby("epoch")
    counts = by_epoch["validation"].count()
    if not counts.any():
        raise InputError(msg("The log has no epoch with a validation score."))
    note = plural(
        "{n} epoch has several validation scores, which were averaged.",
        "{n} epochs have several validation scores, which were averaged.",
        n=int((counts > 1).sum()),
    )
    return by_epoch.mean(), [note] if counts.max() > 1 else []


def breakdown(curves: pd.DataFrame) -> float | None:
    """The first epoch at which a validation score was due and none came again, as after a NaN loss."""
    epochs = curves.index.to_numpy()
    scored = curves["validation"].dropna().index.to_numpy()
    later = epochs[epochs > scored[-1]]
    if len(scored) < 2 or not later.size:
        return None
    gap = np.diff(scored).max()
    # A log that is still being written may hold the training score of an epoch that is yet to be validated.
    pending = later[-1] - scored[-1] <= gap * 1.5 and curves["training"].loc[later].notna().any()
    due = later[later >= scored[-1] + gap * 0.99]
    return None if pending or not due.size else as_logged(due[0])


def as_logged(epoch: float) -> float:
    """An epoch as an `int` where it is whole."""
    return int(epoch) if epoch % 1 == 0 else float(epoch)


def _epochs(frame: pd.DataFrame, columns: LogColumns) -> Floats:
    if columns.epoch:
        return as_floats(frame[columns.epoch])
    return as_floats(frame.groupby(columns.phase or np.zeros(len(frame))).cumcount() + 1)


def _scores(frame: pd.DataFrame, columns: LogColumns, side: Side) -> Floats:
    """One side's score on each row, or NaN."""
    names = columns.training if side == Side.TRAINING else columns.validation
    if not names:
        return np.full(len(frame), np.nan)
    values = np.array([as_floats(frame[name]) for name in names])
    # Larger scores come from a run that blew up, and their squares would overflow.
    scores = np.where(np.isfinite(values), values.clip(-LARGEST_VALUE, LARGEST_VALUE), np.nan).sum(axis=0)
    if columns.phase:
        phases = frame[columns.phase]
        sides = phases.map({label: side_of(label) for label in phases.dropna().unique()})
        wanted = side if side == Side.TRAINING or (sides == side).any() else Side.TEST
        scores[(sides != wanted).to_numpy()] = np.nan
    return np.asarray(scores)


def _after_the_run(run: pd.DataFrame, scores: pd.DataFrame, columns: LogColumns) -> NDArray[np.bool_]:
    """Rows past the last score that are a closing test or summary, or belong to a longer run beside it."""
    filled = np.flatnonzero(scores.notna().any(axis=1))
    after = np.zeros(len(run), bool)
    if filled.size and (end := filled[-1] + 1) < len(run):
        word, fresh = metric_word(columns.validation[0]), run.iloc[:end].isna().all()
        others = [name for name in run.columns if fresh[name] or (word and metric_word(name) == word)]
        after[end:] = run[others].iloc[end:].replace([np.inf, -np.inf], np.nan).notna().any(axis=1)
    return after
