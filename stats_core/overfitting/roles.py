"""How a training log is understood: its epochs, its runs, and its training and validation curves."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from stats_core.columns import (
    SPREAD_WORDS,
    Kind,
    columns_of,
    find_column,
    has_words,
    is_row_number,
    name_words,
    numeric_columns,
    says_only,
)
from stats_core.messages import InputError, msg
from stats_core.overfitting.curves import LogColumns, read_curves, runs_of
from stats_core.overfitting.log_formats import log_table
from stats_core.overfitting.log_names import Side, metric_of, side_of
from stats_core.roles import GOAL, Direction, Guess, Role, Understanding, direction
from stats_core.roles.direction import METRIC_WORDS, metric_word
from stats_core.tables import Table

EPOCH = Role(
    name="epoch",
    label=msg("Epoch"),
    help=msg("The column that counts epochs or steps. Without one, rows count from 1."),
    question=msg("Which column counts the epochs or steps?"),
    optional=True,
)
PHASE = Role(
    name="phase",
    label=msg("Phase"),
    help=msg("A column that marks each row as training or validation."),
    says=msg("Rows are split by “{value}”."),
    optional=True,
)
VALIDATION = Role(
    name="validation",
    label=msg("Validation score"),
    help=msg("The loss or metric on held-out data. Several are added up."),
    question=msg("Which column is the score on validation data?"),
    says=msg("Validation: {value}."),
    many=True,
)
TRAINING = Role(
    name="training",
    label=msg("Training score"),
    help=msg("The same loss or metric on the training data."),
    question=msg("Which column is the same score on the training data?"),
    says=msg("Training: {value}."),
    follows=("validation",),
    many=True,
)
RUN_COLUMN = Role(
    name="run_column",
    label=msg("Run column"),
    help=msg("The column that names the run, in a log of several."),
    optional=True,
)
RUN = Role(
    name="run",
    label=msg("Run"),
    help=msg("The run to judge, by its label or else its number."),
    question=msg("The log holds several runs. Which one should be judged?"),
    column=False,
)
ROLES = (EPOCH, PHASE, VALIDATION, TRAINING, GOAL, RUN_COLUMN, RUN)

_COUNTERS = name_words("epoch epochs ep step steps iteration iterations iter round vòng")
_COUNTER_FILLERS = name_words("global trainer train training current num number no idx")
_CHORES = (*_COUNTERS, *name_words("lr rate time runtime timestamp norm flos second"))
_LOSSES = ("loss", "total loss", "loss total")
_YOLO_LOSS = re.compile(r"val/\w+_loss")
_PROBE_ROWS = 5000
_MOST_RUNS = 200


def understand(data: Table | pd.DataFrame, **given: Any) -> Understanding:
    """How a training log is read, and what it leaves open.

    Args:
        data: The log.
        given: Any of `epoch`, `phase` and `run_column` (a column or `None`), `validation` and `training`
            (columns, which are added up), `goal` ("higher" or "lower") and `run` (a label or a number).
    """
    found = Understanding(ROLES, log_table(data), given)
    frame = found.table.frame
    probe = found.table.whole.frame.head(_PROBE_ROWS)
    numbers = numeric_columns(frame)
    if frame.empty:
        raise InputError(msg("The log has no epoch with a validation score."))
    epoch = found.settle(EPOCH, lambda: _epoch(probe, numbers), numbers)
    texts = columns_of(frame, Kind.TEXT)
    phase = found.settle(PHASE, lambda: _phase(probe, texts), texts) if texts else None
    scores = [name for name in numbers if name != epoch]
    validation = found.settle(VALIDATION, lambda: _validation(frame, scores, phase), scores)
    if not validation:
        raise InputError(msg("Choose the column with the validation score, such as “val_loss”."))
    partner = Guess(validation, "evidence") if phase else partial(_training, probe, scores, validation)
    training = found.settle(TRAINING, partner, scores)
    columns = LogColumns(validation, training, epoch, phase=phase)
    if (splitting := _run_column(frame, columns)).value or "run_column" in given:
        columns = replace(columns, run_column=found.settle(RUN_COLUMN, splitting))
    runs = runs_of(frame, columns)
    run = next(iter(runs))
    if len(runs) > 1 or "run" in given:
        # A log that starts again was restarted, and its last run is the one that stands.
        last = Guess(run, "open") if columns.run_column else Guess(len(runs), "format")
        run = found.settle(RUN, last, list(runs))
        found.left_out += [msg("The log holds {runs} runs. This is run {run}.", runs=len(runs), run=run)]
    found.settle(GOAL, lambda: _goal(frame.iloc[runs[run]], columns))
    return found


def columns_in(found: Understanding) -> LogColumns:
    higher = found["goal"] == "higher"
    sides = found["validation"], found["training"]
    return LogColumns(*sides, found["epoch"], higher, found.get("phase"), found.get("run_column"))


def guess_log(frame: Table | pd.DataFrame) -> LogColumns | None:
    """The columns that `diagnose_log` would use, or `None` where the log does not settle them."""
    try:
        found = understand(frame)
    except InputError:
        return None
    return columns_in(found) if all(each.role is RUN for each in found.questions) else None


def suits(frame: Table | pd.DataFrame) -> bool:
    """Whether a table looks like a training log, by its first rows."""
    head = log_table(frame).frame.head(_PROBE_ROWS)
    named = any(side_of(name) or name_words(name)[-1:] == ("loss",) for name in head.columns)
    found = guess_log(head) if named or find_column(head.columns, *_COUNTERS) else None
    if not found or not found.training:
        return bool(found and found.epoch and side_of(found.validation[0]) == Side.VALIDATION)
    return bool(found.epoch or "loss" in found.metric)


def other_metrics(frame: pd.DataFrame, columns: LogColumns) -> dict[str, Direction]:
    """The log's other measures of the same validation set, where their direction is known."""
    run, named, _ = columns.validation[0].rpartition(" - ")  # as Weights & Biases names a run's curves
    side, own = side_of(columns.validation[0]), metric_word(columns.validation[0])
    names = [
        name
        for name in numeric_columns(frame)
        if metric_word(name) not in (None, own, "precision", "recall") and not has_words(name, *SPREAD_WORDS)
        if (side_of(name) or (side if name.startswith("metrics/") else None)) == side
        if name.startswith(run + named) and frame[name].count() > 1
    ]
    guesses = {name: direction(name, frame[name]) for name in names}
    return {name: guess.value for name, guess in guesses.items() if guess.settled}


def _epoch(probe: pd.DataFrame, numbers: list[str]) -> Guess[str | None]:
    plain = [name for name in numbers if says_only(name, _COUNTERS, _COUNTER_FILLERS)]
    ending = [name for name in numbers if name_words(name)[-1:] == ("epoch",) and not metric_word(name)]
    if named := find_column(plain, *_COUNTERS) or next(iter(ending), None):
        # Where an epoch is validated many times, the steps are the finer clock.
        step = find_column(plain, "step", "steps", "iteration", "iter")
        scored = next((probe.dropna(subset=n) for n in numbers if side_of(n) == Side.VALIDATION), probe[:0])
        finer = step and scored[step].is_unique and scored[step].nunique() > 1.5 * scored[named].nunique()
        return Guess(step if finer else named, "evidence")
    counting = [name for name in numbers if _counts(probe[name]) and not is_row_number(probe[name])]
    return Guess(counting[0], "open", tuple(counting[1:]) or (None,)) if counting else Guess(None, "evidence")


def _counts(column: pd.Series) -> bool:
    """Whether a column rises in even steps, and is not named as a score."""
    steps = np.diff(column.dropna().unique().astype(float))
    even = steps.size > 1 and np.mean(np.isclose(steps, np.median(steps)) & (steps > 0)) > 0.8
    return bool(even and not metric_word(column.name))


def _phase(probe: pd.DataFrame, texts: list[str]) -> Guess[str | None]:
    def names_phases(name: str) -> bool:
        sides = set(map(side_of, probe[name].dropna().unique()))
        return Side.TRAINING in sides and len(sides) > 1 and None not in sides

    return Guess(next(filter(names_phases, texts), None), "evidence")


def _sides(names: Sequence[str]) -> dict[str, Side | None]:
    """XGBoost calls both of the sets that it watches validation, and the training set comes first."""
    xgboost = any(name.startswith("validation_1-") for name in names)
    return {n: Side.TRAINING if xgboost and n.startswith("validation_0-") else side_of(n) for n in names}


def _validation(frame: pd.DataFrame, scores: list[str], phase: str | None) -> Guess[Any]:
    """A loss is preferred, as it is what training lowers. Two curves of the same metric are rivals."""
    filled = frame[scores].count()
    usable = [name for name in scores if filled[name] > min(len(frame) - 1, 1) or filled.max() == 1]
    usable = [name for name in usable if name not in _COUNTERS] or scores
    sides = _sides([name for name in usable if not has_words(name, *SPREAD_WORDS)])
    held_out = [[name for name in sides if sides[name] == side] for side in (Side.VALIDATION, Side.TEST)]
    named = list(sides) if phase else held_out[0] or held_out[1]
    # A log of the training side alone has nothing to ask about.
    measured = _metrics([name for name in usable if filled[name]])
    alone = all(sides.get(name) == Side.TRAINING or name in ("loss", "accuracy") for name in measured)
    unknown = [
        name for name in usable if filled[name] and not (name in measured or has_words(name, *_CHORES))
    ]
    if not named and alone and not any(frame[name].nunique() > 1 and not side_of(name) for name in unknown):
        raise InputError(msg("No column looks like a validation score, such as “val_loss”."))
    if len(parts := [name for name in named if _YOLO_LOSS.fullmatch(name)]) > 1 and not any(
        metric_of(name) in _LOSSES for name in named
    ):
        return Guess(tuple(parts), "format")
    trained = {metric_of(name) for name in sides if sides[name] == Side.TRAINING}
    paired = [name for name in named if metric_of(name) in trained]
    ranked = _metrics(named) or paired or named or _metrics(usable) or usable[::-1]
    alike = [name for name in ranked if _place(name) == _place(ranked[0])]
    if len(alike) > 1 and len(plainest := [n for n in alike if metric_of(n) == metric_word(n)]) == 1:
        alike = plainest
    known = len(alike) == 1 and named and (metric_word(alike[0]) or paired or len(named) == 1)
    return Guess((alike[0],), "evidence" if known else "open", tuple(dict.fromkeys([*ranked, *usable])))


def _metrics(names: Sequence[str]) -> list[str]:
    return sorted((name for name in names if metric_word(metric_of(name))), key=_place)


def _place(name: str) -> tuple[bool, bool, int]:
    word = metric_word(metric_of(name))
    at = METRIC_WORDS.index(word) if word else len(METRIC_WORDS)
    return metric_of(name) not in _LOSSES, direction(word).value == "higher", at


def _training(probe: pd.DataFrame, scores: list[str], validation: tuple[str, ...]) -> Guess[Any]:
    """The training column of each validation column's metric. A closing summary fills only one cell."""
    sides, filled = _sides(scores), probe[scores].count()
    seen = [name for name in scores if sides[name] in (Side.TRAINING, None) and name not in validation]
    seen = [name for name in seen if filled[name] > min(len(probe) - 1, 1)]
    seen.sort(key=lambda name: (sides[name] is not None, not has_words(name, "step"), filled[name]))
    partners = {metric_of(name).removeprefix("0 "): name for name in seen}
    if all(metric_of(name) in partners for name in validation):
        return Guess(tuple(partners[metric_of(name)] for name in validation), "evidence")
    level, word = probe[validation[0]].median(), metric_word(validation[0])
    near = [
        name
        for name in reversed(seen)
        if metric_word(name) in (None, word) and 0.2 < probe[name].median() / (level or np.inf) < 2
        if probe[name].nunique() > 2 and not _counts(probe[name]) and not has_words(name, "norm", "time")
    ]
    if len(same := [name for name in near if word and metric_word(name) == word and sides[name]]) == 1:
        return Guess(tuple(same), "evidence")
    return Guess(tuple(near[:1]), "open", tuple(near)) if near else Guess((), "evidence")


def _run_column(frame: pd.DataFrame, columns: LogColumns) -> Guess[str | None]:
    """A column of labels that explains why the same epoch is validated several times."""
    scored = frame.dropna(subset=columns.validation[0])
    place = [name for name in (columns.epoch, columns.phase) if name]
    if not columns.epoch or not (repeats := scored.duplicated(place).sum()):
        return Guess(None, "evidence")
    left = {
        name: scored.duplicated([*place, name]).sum()
        for name in frame.columns
        if name not in (*place, *columns.validation, *columns.training)
        if 1 < (count := scored[name].nunique()) <= min(_MOST_RUNS, len(scored) / 3)
        if (scored.groupby(name)[columns.epoch].min() == scored[columns.epoch].min()).sum() > count / 2
    }
    best = min(left, key=left.__getitem__, default=None)
    return Guess(best if best and left[best] < repeats else None, "evidence")


def _goal(run: pd.DataFrame, columns: LogColumns) -> Guess[Direction]:
    """A name that gives no direction is settled by the training score, which training steadily improves."""
    named = direction(metric_of(columns.validation[0]), run[columns.validation[0]])
    if named.settled or not columns.training:
        return named
    trained = read_curves(run, columns)[0]["training"].dropna()
    if trained.nunique() < 3 or abs(trend := trained.rank().corr(trained.index.to_series().rank())) < 0.7:
        return named
    moves: Direction = "higher" if trend > 0 else "lower"
    # A loss that goes on rising is more likely a run gone wrong than a loss to be raised.
    contradicted = metric_word(columns.metric) and moves != named.value
    return named if contradicted else Guess(moves, "evidence")
