"""One score for each model on each row: a question, a fold, a data set or a run."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from stats_core.columns import Kind, is_row_number, kind
from stats_core.inference import Floats, floats
from stats_core.messages import InputError, Message, msg, plural
from stats_core.models import means, ranks
from stats_core.models.accuracy import compare_right
from stats_core.models.encoding import Codes
from stats_core.models.labels import ROWS_SHOWN
from stats_core.models.reading.names import ROW_ROLES, is_rate, says
from stats_core.models.results import Design, Leaderboard, Method, check_models, clipped, rank

DESIGNS = (Design.PAIRED, Design.FOLDS, Design.DATASETS, Design.INDEPENDENT, Design.SINGLE)
NOTHING_SHARED = msg("No row has a value for every model, so there is nothing to compare.")
FEWEST_BLOCKS = 6
LARGEST = 1e300  # beyond it, a difference or its interval would overflow


def usual_folds(splits: int) -> int:
    """The likeliest k behind so many scores: more than ten are taken as repeats of 10, 5 or 3 folds."""
    return max(splits, 2) if splits <= 10 else next((k for k in (10, 5, 3) if splits % k == 0), 10)


def compare_scores(
    frame: pd.DataFrame,
    *,
    design: str,
    folds: float | None = None,
    published: bool = False,
    higher_is_better: bool = True,
    clusters: ArrayLike | None = None,
    metric: str = "score",
    confidence: float = 0.95,
) -> Leaderboard:
    """Compare the columns of `frame`, one for each model. `design` says what a row is.

    `folds` is the k of k-fold cross-validation, however often it was repeated. Repeats count once, which
    keeps the error rate; `published` counts them as more data, as Nadeau and Bengio do.
    `clusters` labels paired rows that belong together, such as questions about one passage.
    """
    if design not in DESIGNS:
        raise InputError(msg("The design must be one of {names}.", names=[str(each) for each in DESIGNS]))
    design = Design(design)
    frame = pd.DataFrame(frame)
    labels = [name for name, column in frame.items() if _names_rows(column)]
    frame = frame.set_index(labels) if 0 < len(labels) < frame.shape[1] and frame.columns.is_unique else frame
    check_models(list(frame.columns))
    frame = finite(frame.rename(columns=str))
    notes: tuple[Message, ...] = ()
    if design.is_paired:
        complete, notes = complete_rows(frame)
        frame = frame[complete] if notes else frame
        clusters = np.asarray(clusters)[complete] if notes and clusters is not None else clusters
    columns = {name: frame[name].dropna().to_numpy() for name in frame.columns}
    for name, values in columns.items():
        if not values.size:
            raise InputError(msg("“{name}” has no scores.", name=name))
    if design == Design.SINGLE:
        columns = {name: values.mean(keepdims=True) for name, values in columns.items()}
    n = min(map(len, columns.values()))
    rows = _dependence(design, n, folds, published, clusters)
    marked = all(((values == 0) | (values == 1)).all() for values in columns.values())
    if marked and design == Design.PAIRED and rows is means.INDEPENDENT:
        right = {name: values == 1 for name, values in columns.items()}
        board = compare_right(right, design, confidence, metric, higher_is_better)
        return replace(board, notes=notes, disagreements=partial(_disagreements, frame))
    samples = {name: means.Sample(values, rows) for name, values in columns.items()}
    span = _span(columns, metric, higher_is_better)
    scores = {name: each.interval(confidence) for name, each in samples.items()}
    scores |= {name: clipped(each, 0, span) for name, each in scores.items() if span and samples[name].varies}
    ranked = partial(rank, higher_is_better=higher_is_better, span=span)
    if design == Design.DATASETS and len(columns) > 1:
        friedman = ranks.friedman(frame, higher_is_better=higher_is_better, confidence=confidence)
        ranked = partial(
            ranked, friedman=friedman, p_value=lambda a, b: ranks.wilcoxon_p_value(samples[a], samples[b])
        )
    test = (
        ranks.wilcoxon if design == Design.DATASETS else means.paired_t if design.is_paired else means.welch_t
    )
    board = ranked(
        scores, lambda a, b: test(samples[a], samples[b], confidence), design, metric, n, confidence
    )
    folds = rows.folds if design == Design.FOLDS else None
    return replace(board, notes=notes, values=frame, folds=folds, clusters=rows.cluster_count)


def _dependence(
    design: Design, n: int, folds: float | None, published: bool, clusters: ArrayLike | None
) -> means.Dependence:
    if design == Design.FOLDS:
        folds = usual_folds(n) if folds is None else folds
        if not folds > 1:
            raise InputError(msg("Cross-validation needs at least 2 folds."))
        return means.Dependence(Method.CORRECTED_T if published or n <= folds else Method.CAUTIOUS_T, folds)
    if design == Design.DATASETS and n > (most := ranks.MOST_DATASETS):
        text = msg("At most {most} data sets can be ranked, not {n}. Are the rows questions?", most=most, n=n)
        raise InputError(text)
    return clustered(clusters, n) if design == Design.PAIRED and clusters is not None else means.INDEPENDENT


def _names_rows(column: pd.Series) -> bool:
    """Whether a column is a saved index, or counts or names the folds, seeds or data sets: it is no model."""
    if not says(str(column.name), ROW_ROLES):
        return is_row_number(column)
    return column.dtype.kind in "iuO" and column.nunique() > 2


def finite(frame: pd.DataFrame) -> pd.DataFrame:
    """The columns as floats, with infinities as blanks."""
    columns = {name: as_numbers(frame[name], str(name)) for name in frame.columns}
    return pd.DataFrame(columns, frame.index, copy=False)


def as_numbers(values: ArrayLike, name: str) -> Floats:
    try:
        numbers = floats(values)
    except (TypeError, ValueError) as error:
        raise InputError(msg("“{name}” must hold numbers.", name=name)) from error
    if numbers.size and not -LARGEST <= numbers.min() <= numbers.max() <= LARGEST:
        return np.where(np.abs(numbers) > LARGEST, np.nan, numbers)
    return numbers


def complete_rows(*frames: pd.DataFrame) -> tuple[NDArray[np.bool_], tuple[Message, ...]]:
    """Which rows have every value, and a note if some do not."""
    complete = np.all([frame.notna().to_numpy().all(axis=1) for frame in frames], axis=0)
    if not complete.any():
        raise InputError(NOTHING_SHARED)
    return complete, left_out_note(len(complete) - int(np.count_nonzero(complete)))


def left_out_note(rows: int) -> tuple[Message, ...]:
    note = plural(
        "{n} row was left out because a value is blank or infinite.",
        "{n} rows were left out because a value is blank or infinite.",
        n=rows,
    )
    return (note,) if rows else ()


def time_blocks(times: ArrayLike) -> Codes:
    """Consecutive blocks of times, long enough that one block says little about the next."""
    codes, moments = pd.factorize(pd.Series(times), sort=True, use_na_sentinel=False)
    return codes * min(max(len(moments) // 25, FEWEST_BLOCKS), 30) // len(moments)


def clustered(clusters: ArrayLike, n: int) -> means.Dependence:
    given = pd.Series(clusters)
    groups = time_blocks(given) if kind(given) is Kind.TIME else given
    codes, labels = pd.factorize(groups, use_na_sentinel=False)
    if len(codes) != n or len(labels) < 2:
        raise InputError(msg("Every row needs a cluster, and there must be at least two clusters."))
    return means.Dependence(Method.CLUSTERED_T, clusters=codes, cluster_count=len(labels))


def _span(columns: dict[str, Floats], metric: str, higher_is_better: bool) -> float | None:
    low, high = min(each.min() for each in columns.values()), max(each.max() for each in columns.values())
    if low < 0 or high > 100:
        return None
    if is_rate(metric):
        return 1 if high <= 1 else 100
    return 1 if higher_is_better and 0.1 < high <= 1 else None


def _disagreements(frame: pd.DataFrame, a: str, b: str) -> pd.DataFrame:
    differing = frame.loc[frame[a] != frame[b], [a, b]].head(ROWS_SHOWN)
    return differing.set_axis(["a", "b"], axis=1).astype(int)
