"""The roles of a table of ready-made scores."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from stats_core.columns import numeric_columns
from stats_core.messages import InputError, msg
from stats_core.models.analysis import compare_table
from stats_core.models.inputs import CLUSTER, DESIGN, FOLDS, KEYS, METRIC, MODEL, NO_CLUSTERS, PUBLISHED
from stats_core.models.reading import names, score_columns
from stats_core.models.reading.predictors import Candidates
from stats_core.models.reading.profile import Profile, cluster_column, guess_model
from stats_core.models.reading.score_design import design_of_columns, design_of_rows, guess_keys, only_repeats
from stats_core.models.reading.settling import NO_MODELS, layout_of, other_columns, rows_of, settle_columns
from stats_core.models.results import Design
from stats_core.models.scores import usual_folds
from stats_core.roles import GOAL, Guess, Role, Understanding, UnfitAnswer, as_text, total_rows


def settle_scores(found: Understanding, profile: Profile, wanted: Design | None) -> Profile:
    beside = score_columns.side_by_side_scores(profile, score_columns.score_numbers(profile))
    guessed = partial(guess_model, wide=len(beside.sure) > 1, each_row=wanted == Design.SINGLE)
    # A tally under the columns shows that they are the models.
    tallied = Guess((), "evidence") if score_columns.closing_tallies(profile) else None
    model = found.settle(MODEL, tallied or (lambda: guessed(profile, beside.sure)))
    profile = _without_totals(found, profile, model)
    in_rows = bool(model) and not profile.repeats(model)
    columns = _settle_results(found, profile, in_rows=in_rows, single=wanted == Design.SINGLE)
    design = found.settle(
        DESIGN, lambda: design_of_columns(columns) if in_rows else design_of_rows(profile, columns, model)
    )
    among = other_columns(found, *model, *columns)
    keys: tuple[str, ...] = ()
    if design.is_paired and not in_rows:
        keys = found.settle(
            KEYS, lambda: Guess(guess_keys(profile, design, model, columns), "evidence"), among
        )
    if design == Design.PAIRED and not in_rows:
        found.settle(CLUSTER, lambda: cluster_column(profile, keys, (*model, *columns)), among)
    elif found.given.get("cluster"):
        raise UnfitAnswer(NO_CLUSTERS, "cluster")
    name = score_columns.metric_name(profile, columns, found.get("subset"))
    found.settle(GOAL, lambda: score_columns.guess_goal(profile, columns, name))
    if design == Design.FOLDS or (design == Design.DATASETS and profile.named(names.FOLD)):
        _settle_folds(found, profile, len(columns) if in_rows else 0)
    if "design" not in found.given and only_repeats(profile) and design == Design.FOLDS:
        _ask_if_it_matters(found, DESIGN, [Design.INDEPENDENT])
    return profile


def _settle_results(
    found: Understanding, profile: Profile, *, in_rows: bool, single: bool
) -> tuple[str, ...]:
    """Several columns of the same measure, or else the one metric. `in_rows` means one row for each model."""
    model = found["model"]
    numbers = score_columns.score_numbers(profile, model)
    among = [name for name in numeric_columns(profile.frame, yes_no=True) if name not in model]
    beside = score_columns.side_by_side_scores(profile, numbers)
    if not (numbers or "columns" in found.given):
        raise InputError(NO_MODELS)
    several = len(beside.possible) > (1 if not model or names.are_serial(beside.sure) else 2)
    several = several and (not model or (in_rows and not single))
    if "columns" in found.given or (several and "metric" not in found.given):
        columns = settle_columns(found, beside if several else Candidates(), among)
    else:
        metric = partial(score_columns.guess_metric, profile, numbers, model, tested=not in_rows)
        columns = (found.settle(METRIC, metric, among),)
    if not several or "metric" in found.answers:
        found.leave_out([name for name in numbers if name not in columns], score_columns.OTHER_METRIC)
    return columns


def _without_totals(found: Understanding, profile: Profile, model: Sequence[str]) -> Profile:
    frame = found.table.frame
    totals = total_rows(frame, within=model)
    if not model and found.get("subset") is None and (tallies := score_columns.closing_tallies(profile)):
        totals[-tallies:] = True
    if not totals.any():
        return profile
    found.table = replace(found.table, frame=frame[~totals])
    found.left_out.append(msg("Rows that sum up the others were left out: {n}.", n=int(totals.sum())))
    return rows_of(found)


def _settle_folds(found: Understanding, profile: Profile, scores: int) -> None:
    """Files rarely say what k was. It is asked only where the likely values would change the verdict."""
    folds = profile.named(names.FOLD)
    count = max(min(map(profile.distinct, folds), default=scores or profile.rows_by(found["model"])), 2)
    stated = count <= 10 or (folds and profile.named(names.REPEAT, names.RUN))
    likeliest = count if stated else usual_folds(count)
    chosen = as_text(found.given.get("folds", likeliest))
    if not chosen.isdigit() or int(chosen) < 2:
        raise UnfitAnswer(msg("Cross-validation needs at least 2 folds."), "folds")
    among = sorted({*range(2, min(count, 100) + 1), *range(2, 11), count, int(chosen)})
    found.settle(FOLDS, Guess(likeliest, "evidence"), among)
    found.settle(PUBLISHED, Guess(False, "evidence"))
    rivals = [k for k in (10, 5, count) if count % k == 0 and k != likeliest and k <= 30]
    if not stated and "folds" not in found.given and found["design"] == Design.FOLDS:
        _ask_if_it_matters(found, FOLDS, rivals)


def _ask_if_it_matters(found: Understanding, role: Role, rivals: Sequence[Any]) -> None:
    """Open a role again if a rival reading would reach another conclusion."""
    with suppress(InputError):
        layouts = [replace(layout_of(found), **{role.name: each}) for each in (found[role.name], *rivals)]
        if len({compare_table(found.table.frame, each).decide().outcome for each in layouts}) > 1:
            found.settle(role, Guess(found[role.name], "open", tuple(rivals)), found.answers[role.name].among)
