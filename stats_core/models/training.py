"""Train a few scikit-learn models on shared folds, and compare them with doing nothing."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_core.columns import Kind, as_floats, kind, require_columns
from stats_core.inference import Rng
from stats_core.messages import InputError, Message, msg
from stats_core.models.crossval import split_seed
from stats_core.models.features import (
    MOST_CLASSES,
    gives_away,
    guess_target,
    is_classification,
    usable_features,
)
from stats_core.models.learners import BASELINE, LEARNERS, fit_and_score, preprocessed
from stats_core.models.results import Decision, Leaderboard, Outcome, with_others
from stats_core.models.scores import compare_scores, left_out_note
from stats_core.roles import Role, Understanding
from stats_core.tables import Table

DEFAULT_LEARNERS = ("linear", "forest", "boosting")
SPLITS = ("shuffled", "grouped", "time")
FEWEST_ROWS = 20
MOST_FOLDS = 10
TARGET = Role(
    name="target",
    label=msg("Target"),
    help=msg("The column that the models learn to predict."),
    question=msg("Which column should the models predict?"),
    says=msg("Predicting “{value}”."),
)


@dataclass(frozen=True)
class Limits:
    """Larger tables are sampled down to `rows`, and to `cells` after one-hot encoding."""

    rows: int = 20_000
    cells: int = 400_000
    columns: int = 300
    fits: int = 10


LIMITS = Limits()
CLASSROOM_LIMITS = Limits(rows=2000, cells=40_000, columns=60, fits=5)


@dataclass(frozen=True, eq=False)
class Trained:
    """`leaks` give the target away; `left_out` maps each unused column to the reason.

    `decision` is set by `judged`. `as_published` is the leaderboard that `published=True` gives.
    """

    leaderboard: Leaderboard
    target: str
    classes: int | None
    rows: int
    features: tuple[str, ...]
    leaks: tuple[str, ...]
    left_out: dict[str, Message]
    split: str
    repeats: int
    decision: Decision | None = None
    as_published: Leaderboard = field(kw_only=True, repr=False)

    def judged(self, metric: str | None = None, *, margin: float = 1) -> "Trained":
        """The same models by a metric, with a decision. `margin` is in points, or percent of the best score.

        It is about the top two, or about the best model and the baseline if no model beats that.
        """
        board = self.leaderboard.by(metric or self.leaderboard.metric)
        best, within = next(name for name in board.ranking if name != BASELINE), board.margin(margin)
        learned = board.decide(best, BASELINE, margin=within)
        decision = board.decide(margin=within) if learned.outcome == Outcome.BETTER else learned
        return replace(self, leaderboard=board, decision=decision)


def understand_training(data: Table | pd.DataFrame, **given: Any) -> Understanding:
    """Which column `train_and_compare` should predict."""
    found = Understanding([TARGET], data, given)
    found.settle(TARGET, lambda: guess_target(found.table.whole.frame))
    return found


def train_and_compare(
    frame: pd.DataFrame,
    target: str,
    *,
    learners: Sequence[str] = DEFAULT_LEARNERS,
    split: str = "shuffled",
    by: str | None = None,
    folds: int = 5,
    published: bool = False,
    metric: str | None = None,
    drop: Sequence[str] = (),
    keep_leaks: bool = False,
    limits: Limits = LIMITS,
    progress: Callable[[float], None] | None = None,
    runner: Callable[..., Any] = operator.call,
    rng: Rng = None,
) -> Trained:
    """Cross-validate `learners` and a baseline that ignores every column.

    `split` is "shuffled" (stratified for classes), "grouped" by the column `by`, or in "time" order, that
    of `by` or else of the rows. `published` is as for `compare_scores`. `progress` is told the share of the
    work that is done. Each fit and leak check goes through `runner(function, *arguments)`, as to a worker.
    """
    _check(frame, target, learners, split, by, folds)
    by = None if split == "shuffled" else by
    seed, notes = split_seed(rng), list[Message]()
    columns = [name for name in frame.columns if name not in (target, by, *drop)]
    if len(columns) > limits.columns:
        raise InputError(msg("Training takes at most {most} columns.", most=limits.columns))
    frame, classify, known = _rows(frame, target, split, by, folds, limits.rows, seed, notes)
    features, categories, left_out = usable_features(frame, columns)
    y = pd.factorize(frame[target], sort=True)[0] if classify else as_floats(frame[target])
    leaks = tuple(name for name, x in features.items() if runner(gives_away, x, y, classify, seed))
    if not keep_leaks and len(leaks) < len(features):
        left_out |= dict.fromkeys(leaks, msg("leaks the target"))
    used = [name for name in features if name not in left_out]
    if not used:
        raise InputError(msg("No column is left to predict “{column}” from.", column=target))
    classes = int(y.max()) + 1 if classify else None
    width = sum(categories.get(name, 1) for name in used)
    kept = _sample(len(y), max(limits.cells // width, 200), split, seed)
    if len(kept) < known:
        text = msg("To keep it quick, training uses {n} of the {total} rows.", n=len(kept), total=known)
        notes.append(text)
    X, y = np.column_stack([features[name][kept] for name in used]), y[kept]
    groups = pd.factorize(frame[by])[0][kept] if by else None
    repeats = max(limits.fits // folds, 1) if split == "shuffled" and len(y) * width <= 40_000 else 1
    splits = _splits(y, classify, split, groups, folds, repeats, seed)
    chosen = [BASELINE, *(name for name in LEARNERS if name in learners)]
    scores: dict[str, dict[str, list[float]]] = {}
    for done, (train, test) in enumerate(splits):
        seen, unseen = runner(preprocessed, [name in categories for name in used], X[train], X[test])
        for at, name in enumerate(chosen):
            if progress:
                progress((done + at / len(chosen)) / len(splits))
            # With one class in its training rows, any model can only do as the baseline does.
            learner = name if np.ptp(y[train]) else BASELINE
            measured = runner(fit_and_score, learner, classes, seed, (seen, y[train]), (unseen, y[test]))
            for measure, value in measured.items():
                scores.setdefault(measure, {}).setdefault(name, []).append(value)
    ratio = float(np.mean([len(test) / len(train) for train, test in splits]))
    imbalanced = classify and np.bincount(y).max() > 0.8 * len(y)

    def board(as_published: bool) -> Leaderboard:
        boards = {
            measure: compare_scores(
                pd.DataFrame(table, range(1, len(splits) + 1)),
                design="folds",
                folds=1 + 1 / ratio if split == "time" else folds,
                published=as_published or repeats == 1,  # the tests differ only in how they count repeats
                higher_is_better=classify,
                metric=measure,
            )
            for measure, table in scores.items()
            if np.isfinite(table[BASELINE]).sum() > 1
        }
        found = with_others(boards, metric or ("balanced_accuracy" if imbalanced else next(iter(boards))))
        return replace(found, notes=(*notes, *found.notes))

    facts = (target, classes, len(y), tuple(used), leaks, left_out, split, repeats)
    return Trained(board(published), *facts, as_published=board(True))


def _check(
    frame: pd.DataFrame, target: str, learners: Sequence[str], split: str, by: str | None, folds: int
) -> None:
    require_columns(frame, target, by)
    if not learners or not set(learners) <= set(LEARNERS):
        raise InputError(msg("Choose at least one model to train, from {names}.", names=LEARNERS))
    if split not in SPLITS:
        raise InputError(msg("The split must be one of {names}.", names=SPLITS))
    if (split == "grouped" and by is None) or (split != "shuffled" and by == target):
        raise InputError(msg("Choose a column other than the target to split the rows by."))
    if split == "time" and by and kind(frame[by]) is Kind.TEXT:
        raise InputError(msg("“{column}” holds text, so it cannot put the rows in time order.", column=by))
    if not 2 <= folds <= MOST_FOLDS:
        raise InputError(msg("The number of folds must lie between 2 and {most}.", most=MOST_FOLDS))
    if kind(frame[target]) is Kind.TIME:
        raise InputError(msg("“{column}” holds times. Choose classes or numbers to predict.", column=target))


def _rows(
    frame: pd.DataFrame,
    target: str,
    split: str,
    by: str | None,
    folds: int,
    most: int,
    seed: int,
    notes: list[Message],
) -> tuple[pd.DataFrame, bool, int]:
    """The rows to train on, whether the target is a class, and how many rows could have been used."""
    y = frame[target]
    known = y.abs() < 1e30 if kind(y) is Kind.NUMBER else y.notna()
    rows = np.flatnonzero(known & frame[by].notna() if by else known)
    notes += left_out_note(len(frame) - len(rows))
    if split == "time" and by:
        rows = rows[np.argsort(as_floats(frame[by])[rows], kind="stable")]
    frame = frame.iloc[rows[_sample(len(rows), most, split, seed)]]
    classify, rare = is_classification(frame[target]), 0
    if classify:
        counts = frame[target].value_counts()
        if len(counts) > MOST_CLASSES:
            raise InputError(msg("At most {most} classes can be predicted.", most=MOST_CLASSES))
        if few := list(counts.index[counts < folds]):
            frame, rare = frame[~frame[target].isin(few)], int(counts.loc[few].sum())
            labels = list(map(str, few))
            notes.append(msg("Classes with fewer rows than folds were left out: {names}.", names=labels))
    if len(frame) < (fewest := max(FEWEST_ROWS, 2 * folds + 2)) or frame[target].nunique() < 2:
        text = msg(
            "Training needs at least {n} rows, and “{column}” must vary among them.", n=fewest, column=target
        )
        raise InputError(text)
    return frame, classify, len(rows) - rare


def _sample(n: int, most: int, split: str, seed: int) -> NDArray[Any]:
    if n <= most or split == "time":
        return np.arange(max(n - most, 0), n)
    return np.sort(np.random.default_rng(seed).choice(n, most, replace=False))


def _splits(
    y: NDArray[Any],
    classify: bool,
    split: str,
    groups: NDArray[Any] | None,
    folds: int,
    repeats: int,
    seed: int,
) -> list[tuple[NDArray[Any], NDArray[Any]]]:
    from sklearn import model_selection as select

    if split == "shuffled":
        shuffled = select.RepeatedStratifiedKFold if classify else select.RepeatedKFold
        return list(shuffled(n_splits=folds, n_repeats=repeats, random_state=seed).split(y, y))
    # Rows with the same time or group stay together.
    units = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    if (n := int(units.max()) + 1) < folds + (split == "time"):
        raise InputError(
            msg("There are only {n} groups or times, too few for {folds} folds.", n=n, folds=folds)
        )
    if split == "grouped":
        return list(select.GroupKFold(folds, shuffle=True, random_state=seed).split(y, y, units))
    periods = select.TimeSeriesSplit(folds).split(np.arange(n))
    return [
        (np.flatnonzero(units <= past[-1]), np.flatnonzero(np.isin(units, next_))) for past, next_ in periods
    ]
