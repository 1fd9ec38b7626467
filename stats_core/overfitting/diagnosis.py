"""Whether a training run is overfitting, level or still improving."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from stats_core.inference import Floats, t_test, tail
from stats_core.messages import InputError, Message, msg
from stats_core.overfitting.curves import LogColumns, as_logged, breakdown, read_curves, runs_of
from stats_core.overfitting.log_formats import is_keras, log_table
from stats_core.overfitting.polynomials import triangular
from stats_core.overfitting.roles import columns_in, other_metrics, understand
from stats_core.results import Estimate
from stats_core.tables import Table

FEWEST_EPOCHS = 5
VERY_SHORT, SHORT = 12, 30
MOST_SHOWN = 600
MOST_JUDGED = 240
SPIKE = 4
# The correlations between one epoch's noise and the next that are considered.
AUTOCORRELATIONS = np.linspace(0, 0.9, 10)
# A change matters from 2% of the error that is left, or from 5% of the curve's whole range if that is less.
SHARE_OF_ERROR, SHARE_OF_RANGE = 0.02, 0.05
# A very short log cannot measure its noise. It is worse after so many rises in a row, by this share in all.
STREAK, STREAK_SHARE = 3, 0.1


class LogVerdict(StrEnum):
    OVERFITTING = "overfitting"
    PLATEAU = "plateau"
    IMPROVING = "improving"
    DIVERGING = "diverging"
    BROKE_DOWN = "broke_down"
    TOO_SHORT = "too_short"


@dataclass(frozen=True)
class OtherMetric:
    """Another validation metric, which goes the other way."""

    column: str
    verdict: LogVerdict
    best_epoch: float
    best_value: float


@dataclass(frozen=True, eq=False)
class LogDiagnosis:
    """`setback` is how much worse the last `window` scores are than the best such stretch, and `progress`
    how much the score improved over the last `recent` ones. Either must pass `margin` to count.

    `checkpoint` is Keras's own number for the best epoch, where it differs from the log's. `broke_at` is the
    epoch from which the score is not a number. `shown` holds the curves by epoch, in at most 600 points.
    """

    verdict: LogVerdict
    best_epoch: float
    best_value: float
    last_epoch: float
    last_value: float
    last_training: float | None
    epochs: int
    setback: Estimate
    progress: Estimate
    margin: float
    window: int
    recent: int
    run: Any
    runs: int
    checkpoint: float | None
    broke_at: float | None
    disagreeing: tuple[OtherMetric, ...]
    columns: LogColumns
    notes: tuple[Message, ...]
    shown: pd.DataFrame = field(repr=False)


def analyze(data: Table | pd.DataFrame, *, confidence: float = 0.95, **given: Any) -> LogDiagnosis:
    """Judge a training log. It takes the options of `understand`, and may raise `OpenQuestions`."""
    found = understand(data, **given).require()
    return diagnose_log(found.table, columns_in(found), run=found.get("run"), confidence=confidence)


def diagnose_log(
    frame: Table | pd.DataFrame,
    columns: LogColumns | None = None,
    *,
    run: Any = None,
    confidence: float = 0.95,
) -> LogDiagnosis:
    """Judge a log by stretches of epochs, against its own noise.

    Args:
        frame: The log.
        columns: Where it keeps its scores. Without them, they are found as by `analyze`.
        run: The run's label, or else its number from 1. The default is the last.
        confidence: That of the intervals.
    """
    if columns is None:
        return analyze(frame, confidence=confidence, **({} if run is None else {"run": run}))
    if not columns.validation:
        raise InputError(msg("Choose the column with the validation score, such as “val_loss”."))
    frame = log_table(frame).frame
    runs = runs_of(frame, columns)
    run = next(reversed(runs), None) if run is None else run
    if run not in runs:
        raise InputError(msg("There is no run “{run}”. The log has {runs}.", run=run, runs=list(runs)))
    frame = frame.iloc[runs[run]]
    curves, notes = read_curves(frame, columns)
    validation, training = curves["validation"].dropna(), curves["training"].dropna()
    errors = _as_errors(validation, columns.higher_is_better)
    best, n = int(errors.argmin()), len(errors)
    verdict, (setback, progress, margin) = _judge(errors, confidence)
    if (broke_at := breakdown(curves)) is not None:
        verdict = LogVerdict.BROKE_DOWN
    elif verdict == LogVerdict.OVERFITTING and len(training):
        training_errors = _as_errors(training, columns.higher_is_better)
        relapse, _, least = _trend(training_errors, confidence)
        if _stands_out(relapse, max(least, setback.value / 4)) or _ends_in_a_streak(training_errors):
            verdict = LogVerdict.DIVERGING
    best_epoch = as_logged(validation.index[best])
    return LogDiagnosis(
        verdict=verdict,
        best_epoch=best_epoch,
        best_value=float(validation.iloc[best]),
        last_epoch=as_logged(validation.index[-1]),
        last_value=float(validation.iloc[-1]),
        last_training=float(training.iloc[-1]) if len(training) else None,
        epochs=n,
        setback=setback,
        progress=progress,
        margin=margin,
        window=_window(n),
        recent=_recent(n),
        run=run,
        runs=len(runs),
        checkpoint=best_epoch + 1 if is_keras(frame, columns.epoch) else None,
        broke_at=broke_at,
        disagreeing=tuple(_disagreeing(frame, columns, verdict, best_epoch, confidence)),
        columns=columns,
        notes=tuple(notes),
        shown=_averaged_down(curves.reset_index(), MOST_SHOWN),
    )


def _judge(errors: Floats, confidence: float) -> tuple[LogVerdict, tuple[Estimate, Estimate, float]]:
    setback, progress, margin = trend = _trend(errors, confidence)
    if _stands_out(setback, margin) or _ends_in_a_streak(errors):
        return LogVerdict.OVERFITTING, trend
    if _stands_out(progress, margin):
        return LogVerdict.IMPROVING, trend
    changes = (setback, progress, progress.scaled(-1))
    if len(errors) < FEWEST_EPOCHS or any(_suspected(each, margin, errors) for each in changes):
        return LogVerdict.TOO_SHORT, trend
    return LogVerdict.PLATEAU, trend


def _disagreeing(
    run: pd.DataFrame, columns: LogColumns, verdict: LogVerdict, best_epoch: float, confidence: float
) -> Iterator[OtherMetric]:
    """The metrics that went on improving after the judged score turned, or that turned while it improves."""
    if verdict not in (LogVerdict.OVERFITTING, LogVerdict.IMPROVING):
        return
    for name, goal in other_metrics(run, columns).items():
        scores = read_curves(run, replace(columns, validation=(name,), training=()))[0]["validation"].dropna()
        errors = _as_errors(scores, goal == "higher")
        own, (_, _, margin) = _judge(errors, confidence)
        if verdict == LogVerdict.IMPROVING:
            differs = own == LogVerdict.OVERFITTING
        else:
            then = errors[scores.index <= best_epoch].min(initial=np.inf)
            differs = np.isfinite(then) and then - errors[-_window(len(errors)) :].mean() > margin > 0
        if differs:
            best = int(errors.argmin())
            yield OtherMetric(name, own, as_logged(scores.index[best]), float(scores.iloc[best]))


def _as_errors(scores: pd.Series, higher_is_better: bool) -> Floats:
    """Scores turned so that lower is better. A share or a percentage becomes its distance from perfect."""
    values = scores.to_numpy(dtype=float)
    if not higher_is_better:
        return values
    return np.asarray(next((perfect for perfect in (1, 100) if values.max() <= perfect), 0) - values)


def _window(n: int) -> int:
    return max(2, round(n / 8))


def _recent(n: int) -> int:
    return min(n, max(FEWEST_EPOCHS, round(n / 3)))


def _stands_out(change: Estimate, margin: float) -> bool:
    return change.low > 0 and change.value > margin


def _ends_in_a_streak(errors: Floats) -> bool:
    rises = int(np.cumprod(np.diff(errors)[::-1] > 0).sum())
    start = errors[-1 - rises]
    return len(errors) < VERY_SHORT and rises >= STREAK and errors[-1] - start > STREAK_SHARE * abs(start)


def _suspected(change: Estimate, margin: float, errors: Floats) -> bool:
    """Whether a log hints at a change that it cannot prove, so that "plateau" would claim too much."""
    n = len(errors)
    enough = 0 if n < VERY_SHORT else 0.5 if n < SHORT else 0.8
    nearly_proved = change.value > enough * (change.high - change.value)
    beyond_noise = change.value > 3 * _roughness(errors[-max(_recent(n), 8) :])
    return change.value > margin and (nearly_proved or beyond_noise)


def _trend(errors: Floats, confidence: float) -> tuple[Estimate, Estimate, float]:
    """The setback since the best stretch, the recent progress, and the least change that matters."""
    if len(errors) < FEWEST_EPOCHS:
        unknown = Estimate(0.0, -math.inf, math.inf)
        return unknown, unknown, 0.0
    errors = _averaged_down(pd.DataFrame(_without_spikes(errors)), MOST_JUDGED)[0].to_numpy()
    n, window, recent = len(errors), _window(len(errors)), _recent(len(errors))
    stretches = np.lib.stride_tricks.sliding_window_view(errors, window).mean(axis=1)
    best = int(stretches.argmin())
    level = abs(stretches[best])
    margin = max(min(SHARE_OF_ERROR * level, SHARE_OF_RANGE * np.ptp(errors)), 1e-9 * level)

    settled = errors[max(min(best, n - max(recent, min(n // 2, 20), 8)), n // 8) :]
    weights, variances = _noise_model(settled)

    def estimate(contrast: Floats, sure: float) -> Estimate:
        value = float(contrast @ (errors - errors[-1]))
        distances = np.abs(np.arange(1 - n, n))[:, None]
        lags = np.correlate(contrast, contrast, "full") @ AUTOCORRELATIONS**distances
        error = math.sqrt(weights @ (variances * lags))
        return t_test(value, error, len(settled) - 3, sure)[0] if error else Estimate(value, value, value)

    late, early, line = np.zeros((3, n))
    late[-window:] = early[best : best + window] = 1 / window
    line[-recent:] = np.linspace(0.5, -0.5, recent)
    # The best stretch is the luckiest of several, so the interval must hold for all of them at once.
    jointly = 1 - 2 * tail(confidence) / (n / window)
    return estimate(late - early, jointly), estimate(line / (line @ line), confidence), float(margin)


def _averaged_down(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    return rows if len(rows) <= most else rows.groupby(np.arange(len(rows)) * most // len(rows)).mean()


def _without_spikes(errors: Floats) -> Floats:
    """Replace a score that is far from its neighbours with their median (Hampel's filter)."""
    around = np.median(np.lib.stride_tricks.sliding_window_view(np.pad(errors, 2, "reflect"), 5), axis=1)
    # A steady trend puts the last score beyond its neighbours without making it a spike.
    continued = np.median([errors[-2], 2 * errors[-2] - errors[-3], 2 * errors[-3] - errors[-5]])
    around[-1] = np.median([around[-1], continued, errors[-1]])
    around[0] = errors[0]
    return np.where(np.abs(errors - around) > SPIKE * _roughness(errors) / math.sqrt(6), around, errors)


def _roughness(errors: Floats) -> float:
    """A standard deviation of the second differences that a trend, a jump or a few spikes hardly move."""
    return float(np.quantile(np.abs(np.diff(errors, 2)), 0.7) / special.ndtri(0.85))


def _noise_model(errors: Floats) -> tuple[Floats, Floats]:
    """How likely each autocorrelation is, and the variance of the noise around a parabola if it holds.

    A short log cannot say how far neighbouring epochs move together, so every plausible amount is weighed
    by its restricted likelihood (Patterson and Thompson).
    """
    n, fresh = len(errors), 1 - AUTOCORRELATIONS**2
    rows = np.column_stack([np.vander(np.linspace(-1, 1, n), 3), errors - errors[-1]])
    first = np.sqrt(fresh)[:, None, None] * rows[:1]
    independent = np.hstack([first, rows[1:] - AUTOCORRELATIONS[:, None, None] * rows[:-1]])
    pivots = np.abs(np.diagonal(triangular(independent), axis1=1, axis2=2))
    logs = np.log(np.maximum(pivots, np.finfo(float).tiny))
    likelihood = np.log(fresh) / 2 - logs[:, :3].sum(axis=1) - (n - 3) * logs[:, 3]
    # A jump or a blow-up is no parabola, and would pass for noise if the roughness set no limit.
    most = (2 * _roughness(errors)) ** 2 / (6 - 8 * AUTOCORRELATIONS + 2 * AUTOCORRELATIONS**2)
    return special.softmax(likelihood), np.minimum(pivots[:, 3] ** 2 / (n - 3) / fresh, most)
