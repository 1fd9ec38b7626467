"""The roles of a table of true values and predictions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from stats_core.columns import Kind, columns_of, numeric_columns
from stats_core.messages import msg
from stats_core.models.encoding import is_label, label_text
from stats_core.models.inputs import CLUSTER, DESIGN, KEYS, METRICS, MODEL, NO_CLUSTERS, PREDICTION_METRIC
from stats_core.models.reading import names, predictors
from stats_core.models.reading.predictors import Candidates
from stats_core.models.reading.profile import Profile, cluster_column, guess_model, pairing_keys
from stats_core.models.reading.score_design import questions_in
from stats_core.models.reading.settling import other_columns, settle_columns
from stats_core.models.results import MOST_MODELS, Design
from stats_core.roles import POSITIVE, Guess, Understanding, UnfitAnswer, time_column, truth_rank


def settle_predictions(found: Understanding, profile: Profile, truth: str, wanted: Design | None) -> None:
    design, candidates = predictors.read_predictions(profile, truth, (), wanted)
    results = [truth, *candidates.possible]
    model = found.settle(MODEL, lambda: _stacked_models(profile, truth, results), other_columns(found, truth))
    if model:
        design, candidates = predictors.read_predictions(profile, truth, model, wanted)
        if len(rivals := candidates.sure or candidates.possible) > 1:
            candidates = Candidates(rivals[:1], [], rivals[1:], candidates.left_out)
    if (chosen := found.given.get("columns")) and not wanted:
        rest_of_table = [name for name in profile.sample.columns if name not in chosen]
        design = predictors.read_predictions(profile, truth, rest_of_table, None)[0]
    found.settle(DESIGN, Guess(design, "evidence"))
    columns = settle_columns(found, candidates, other_columns(found, truth, *model))
    among = other_columns(found, truth, *model, *columns)
    if model or "keys" in found.given:
        taken = [*results, *columns]
        found.settle(KEYS, lambda: Guess(_example_keys(profile, model, taken), "evidence"), among)
    metrics = _possible_metrics(profile, design, columns)
    metric = found.settle(PREDICTION_METRIC, Guess(metrics[0], "evidence"), metrics)
    related = partial(_related_rows, found, profile, design, among)
    if design == Design.ERRORS or metric == metrics[0]:
        found.settle(CLUSTER, related, among)
    elif found.given.get("cluster"):
        raise UnfitAnswer(NO_CLUSTERS, "cluster")
    elif unused := related().value:
        found.leave_out([unused], msg("only accuracy and AUC can allow for related rows"))
    if design != Design.ERRORS:
        graded = not all(is_label(profile.frame[name]) for name in columns)
        matters = design == Design.SCORES or graded or metric in ("f1", "precision", "recall")
        _settle_positive(found, profile, matters=matters)


def _settle_positive(found: Understanding, profile: Profile, *, matters: bool) -> None:
    """Accuracy is the same whichever class is positive, so then the likelier one serves the other metrics."""
    if len(classes := found.table.whole.frame[found["truth"]].dropna().unique().tolist()) != 2:
        return
    if (chosen := found.given.get("positive")) is not None:
        spelled = {label_text(each): each for each in classes}
        found.given = {**found.given, "positive": spelled.get(label_text(chosen), chosen)}
    positive = predictors.guess_positive(profile, found["truth"], found["columns"])
    if matters:
        found.settle(POSITIVE, positive, classes)
    else:
        found.settle(replace(POSITIVE, says=None), replace(positive, basis="evidence"), classes)


def _stacked_models(profile: Profile, truth: str, results: Sequence[str]) -> Guess[Any]:
    """Beside the truth, a column is part of a model's name if the same examples come under each value."""
    guessed = guess_model(profile, results, wide=False)
    named = guessed.value if guessed.settled else ()
    taken = (*results, *named, *profile.ids, *profile.named(names.FOLD, names.QUESTION))
    free = [name for name in profile.labels if name not in taken][:30]
    more = tuple(name for name in free if _repeats_examples(profile, truth, named, name))
    why = msg("The same examples come again for each value of {columns}.", columns=more)
    return Guess((*named, *more), "open", (*named, *more), why) if more else Guess(named, "evidence")


def _repeats_examples(profile: Profile, truth: str, model: Sequence[str], name: str) -> bool:
    if (count := profile.distinct(name)) > min(MOST_MODELS, len(profile.frame) / 10):
        return False
    groups = profile.frame[truth].groupby(profile.frame[name])
    if not is_label(profile.frame[truth]):
        # Rounded values also come again by chance, but not the same number of times each, and not
        # more often than they would with the column shuffled.
        rows, times = profile.frame[[*model, truth, name]], profile.frame[truth].value_counts()
        regular = len(times) > 20 and times.value_counts().max() > len(times) / 2
        if regular and groups.nunique().sum() > 0.8 * count * len(times):
            return True
        shuffled = rows.assign(**{name: rows[name].sample(frac=1, random_state=0).array})
        return len(rows.drop_duplicates()) > 1.1 * len(shuffled.drop_duplicates()) + 10
    hashes = pd.util.hash_pandas_object(profile.frame[truth], index=False)
    place = groups.cumcount().to_numpy(np.uint64, na_value=0) + np.uint64(1)
    return (hashes * place).groupby(profile.frame[name]).sum().nunique() == 1


def _example_keys(profile: Profile, model: Sequence[str], results: Sequence[str]) -> tuple[str, ...]:
    named = questions_in(profile, model)
    if named and not profile.repeats([*model, *named]):
        return named
    return pairing_keys(profile, model, results) or named


def _possible_metrics(profile: Profile, design: Design, columns: Sequence[str]) -> tuple[str, ...]:
    if design != Design.SCORES:
        return METRICS[design]
    scores = profile.frame[list(columns)].select_dtypes("number")
    lows, highs = scores.min(), scores.max()
    if (lows >= 0).all() and (highs <= 1).all():
        return METRICS[design]
    return ("auc", "accuracy") if (lows < 0).all() and (highs > 0).all() else ("auc",)


def _related_rows(found: Understanding, profile: Profile, design: Design, among: Sequence[str]) -> Guess[Any]:
    """Forecast errors linger, so times make clusters. So may an ID that comes again, as a patient's does."""
    if design == Design.ERRORS:
        time = time_column(found.table, besides=[found["truth"], *numeric_columns(profile.frame)])
        if time.value in columns_of(profile.sample, Kind.TIME) and profile.varies(time.value):
            return time
    ids = [name for name in profile.ids if not (truth_rank(name) or names.says_prediction(name))]
    possible = {*ids, *profile.named(names.CLUSTER)}.intersection(among)
    return cluster_column(profile, found.get("keys", ()), set(profile.labels) - possible)
