"""From a table and its layout to a leaderboard."""

import math
from dataclasses import replace
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from stats_core.inference import Floats, tail
from stats_core.messages import InputError, Message, msg, plural
from stats_core.models import means
from stats_core.models.auc import compare_classifiers, pseudo_values
from stats_core.models.encoding import encode, is_probability, label_text, respelled
from stats_core.models.errors import compare_errors, is_series
from stats_core.models.inputs import METRICS, Layout
from stats_core.models.labels import compare_predictions, marks, positive_at
from stats_core.models.pairing import side_by_side
from stats_core.models.reading import names
from stats_core.models.reading.exports import setting_names
from stats_core.models.results import (
    MOST_MODELS,
    Design,
    Leaderboard,
    Method,
    WithinDatasets,
    check_models,
    clipped,
)
from stats_core.models.scores import compare_scores, complete_rows, finite, left_out_note, time_blocks
from stats_core.results import Estimate


def compare_table(frame: pd.DataFrame, layout: Layout, confidence: float = 0.95) -> Leaderboard:
    """Compare the models in a table by the method that its layout calls for."""
    notes: list[Message] = []
    if layout.only:
        frame = frame[frame[layout.only[0]] == layout.only[1]]
    if layout.model:
        frame, layout = _one_row_a_score(frame, layout)
        frame = _chosen_models(frame, layout, notes)
    else:
        check_models(layout.columns)
    if frame.empty:
        raise InputError(msg("There are no rows with scores to compare."))
    wide, about = side_by_side(frame, layout, notes)
    if layout.design == Design.LABELS:
        wide = _as_labels(wide, about[str(layout.truth)], layout.positive, notes)
    if layout.design.has_truth:
        board = _against_truth(wide, about, layout, confidence, notes)
        if names.named(frame.columns, names.FOLD):
            text = msg("The folds are pooled, so the intervals leave out the variation from retraining.")
            notes.append(text)
    else:
        board = compare_scores(
            wide,
            design=layout.design,
            folds=layout.folds,
            published=layout.published,
            higher_is_better=layout.higher_is_better,
            clusters=about[layout.cluster].to_numpy() if layout.cluster else None,
            metric=layout.metric or "score",
            confidence=confidence,
        )
        if layout.design == Design.DATASETS and layout.folds and layout.keys and len(board.ranking) > 1:
            board = replace(board, within=_within_datasets(frame, layout, layout.folds, board))
    return replace(board, notes=(*notes, *board.notes))


def _one_row_a_score(frame: pd.DataFrame, layout: Layout) -> tuple[pd.DataFrame, Layout]:
    """One column that names the model, and one that holds its results."""
    if isinstance(layout.model, tuple):
        joined = " / ".join(layout.model)
        frame = frame.assign(**{joined: setting_names(frame, layout.model)})
        layout = replace(layout, model=joined)
    if len(layout.columns) == 1:
        return frame, layout
    if layout.design.has_truth or frame[layout.model].dropna().duplicated().any():
        raise InputError(msg("The model’s name, its score and what it was scored on need one column each."))
    scores = frame[list(layout.columns)].set_axis(pd.Index(frame[layout.model], name="model"))
    long = scores.rename_axis(columns="column").stack().rename("score").reset_index()  # type: ignore[call-overload]
    return long, replace(layout, model="model", keys=("column",), columns=("score",))


def _as_labels(wide: pd.DataFrame, truth: pd.Series, positive: object, notes: list[Message]) -> pd.DataFrame:
    """Every model's predictions as the truth spells its labels."""
    changed = {str(name): new for name, old in wide.items() if (new := respelled(truth, old)) is not old}
    if changed:
        text = msg(
            "Labels in {names} were matched to the true ones, despite capitals, spaces, or 0 for −1.",
            names=list(changed),
        )
        notes.append(text)
    cut = [name for name in wide.columns if is_probability(wide[name])]
    if cut and len(classes := truth.dropna().unique().tolist()) == 2:
        yes = positive_at(truth, list(map(label_text, classes)), positive)
        labels = {True: classes[yes], False: classes[1 - yes]}
        changed |= {name: wide[name].gt(0.5).map(labels).where(wide[name].notna()) for name in cut}
        notes.append(msg("The probabilities in {names} were turned into labels at 0.5.", names=cut))
    return wide.assign(**changed)


def _chosen_models(frame: pd.DataFrame, layout: Layout, notes: list[Message]) -> pd.DataFrame:
    """Leave out rows with no model or score, and the models that cannot take part."""
    model, column = str(layout.model), layout.columns[0]
    values = frame[column] if layout.design == Design.LABELS else finite(frame[[column]])[column]
    usable = frame[model].notna() & (values.notna() | (layout.design == Design.LABELS))
    if not usable.all():
        notes += left_out_note(int((~usable).sum()))
        frame, values = frame[usable], values[usable]
    counts = frame[model].value_counts(sort=False)
    kept = counts.index
    if layout.design in (Design.PAIRED, Design.FOLDS, Design.DATASETS) and len(counts) > 2:
        covered = (
            frame.drop_duplicates([model, *layout.keys])[model].value_counts() if layout.keys else counts
        )
        if few := list(covered.index[covered < covered.median() / 2]):
            kept = kept.drop(few)
            lost = list(map(label_text, few))
            notes.append(
                msg("Left out for having under half as many scores as the rest: {names}.", names=lost)
            )
    if len(kept) > MOST_MODELS and not layout.design.has_truth:
        averages = values.groupby(frame[model]).mean()[kept]
        order = averages.sort_values(ascending=not layout.higher_is_better, kind="stable")
        notes.append(msg("The best {most} of {n} models are compared.", most=MOST_MODELS, n=len(kept)))
        kept = order.index[:MOST_MODELS]
    return frame if len(kept) == len(counts) else frame[frame[model].isin(kept)]


def _against_truth(
    wide: pd.DataFrame, about: pd.DataFrame, layout: Layout, confidence: float, notes: list[Message]
) -> Leaderboard:
    metric, truth = layout.metric or METRICS[layout.design][0], about[str(layout.truth)]
    if layout.design == Design.ERRORS:
        truth = finite(truth.to_frame()).iloc[:, 0]
    if layout.design != Design.LABELS:
        wide = finite(wide)
    complete, left_out = complete_rows(truth.to_frame(), *([] if layout.design == Design.LABELS else [wide]))
    if left_out:
        notes += left_out
        wide, truth, about = wide[complete], truth[complete], about[complete]
    columns = {str(name): wide[name] for name in wide.columns}
    clusters: Any = about[layout.cluster] if layout.cluster else None
    if layout.design == Design.ERRORS:
        if clusters is None and is_series(truth, wide):
            clusters = time_blocks(np.arange(len(truth)))
            notes.append(msg("Neighbouring rows have similar errors, so they are compared as a time series."))
        return compare_errors(truth, columns, metric=metric, clusters=clusters, confidence=confidence)
    if layout.design == Design.LABELS:
        if n := int(wide.isna().sum().sum()):
            text = plural(
                "{n} blank prediction counts as wrong.", "{n} blank predictions count as wrong.", n=n
            )
            notes.append(text)
        board = compare_predictions(
            truth, columns, metric=metric, positive=layout.positive, confidence=confidence
        )
        return board if clusters is None else _in_clusters(board, marks(truth, wide), clusters)
    (codes,), classes = encode([truth])
    if (n := len(classes)) != 2:
        text = msg("Probabilities need two classes, but “{column}” has {n}.", column=truth.name, n=n)
        raise InputError(text)
    positive = positive_at(truth, classes, layout.positive)
    board = compare_classifiers(codes == positive, columns, metric=metric, confidence=confidence)
    board = replace(board, positive=classes[positive])
    return (
        board if clusters is None else _in_clusters(board, pseudo_values(codes == positive, wide), clusters)
    )


def _in_clusters(board: Leaderboard, values: pd.DataFrame, clusters: pd.Series) -> Leaderboard:
    """Test a metric again as the mean of each example's `values`. A model's own interval only widens."""
    found = compare_scores(values, design="paired", clusters=clusters, confidence=board.confidence)
    scores = dict(board.scores)
    for name, own in board.scores.items():
        if math.isfinite((wider := found.scores[name]).low):
            scores[name] = clipped(
                Estimate(own.value, min(own.low, wider.low), max(own.high, wider.high)), 0, 1
            )
    kept = ("design", "metric", "span", "positive", "majority", "curves", "confusion", "disagreements")
    return replace(found, scores=scores, values=None, **{name: getattr(board, name) for name in kept})


def _within_datasets(frame: pd.DataFrame, layout: Layout, folds: int, board: Leaderboard) -> WithinDatasets:
    """The t tests for every pair on every data set, all data sets at once."""
    inner = names.named(frame.columns, names.RUN, names.REPEAT, names.FOLD)
    keys = tuple(dict.fromkeys([*layout.keys, *inner]))
    wide = finite(side_by_side(frame, replace(layout, design=Design.FOLDS, keys=keys), [])[0]).dropna()
    which, labels = pd.factorize(wide.index.droplevel(list[Any](keys[len(layout.keys) :])))
    counts = np.bincount(which)
    columns = {name: wide[name].to_numpy() for name in board.ranking}
    df, alpha, size = (
        np.maximum(counts - 1, 1),
        1 - board.confidence,
        np.abs(wide.to_numpy()).max(initial=1e-300),
    )
    reach = -special.stdtrit(df, tail(board.confidence))
    method = Method.CORRECTED_T if layout.published else Method.CAUTIOUS_T
    factor = means.variance_factor(counts, folds, method)

    def tests(a: str, b: str) -> dict[str, Floats]:
        gaps = means.paired_gaps(columns[a], columns[b]) / size
        gap = np.bincount(which, gaps) / counts
        deviation = np.sqrt(np.bincount(which, (gaps - gap[which]) ** 2) / df)
        deviation[deviation <= means.NOISE] = np.nan
        error = deviation * np.sqrt(factor)
        return {
            "value": gap * size,
            "low": (gap - reach * error) * size,
            "high": (gap + reach * error) * size,
            "p_value": 2 * special.stdtr(df, -np.abs(gap) / error),
            "naive_p_value": 2 * special.stdtr(df, -np.abs(gap) / deviation * np.sqrt(counts)),
        }

    found = [tests(a, b) for a, b in combinations(board.ranking, 2)] if len(wide) else []
    p, naive = (np.ravel([each[name] for each in found]) for name in ("p_value", "naive_p_value"))
    return WithinDatasets(
        tested=int(np.isfinite(p).sum()),
        constant=int(np.isnan(p).sum()),
        significant=int((p < alpha).sum()),
        naive_significant=int((naive < alpha).sum()),
        folds=folds,
        pair=cache(lambda a, b: pd.DataFrame(tests(a, b), labels)),
    )
