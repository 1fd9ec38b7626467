"""Guessing what one row of a table of model results is, and what its columns hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from stats_core.columns import (
    SPREAD_WORDS,
    Kind,
    columns_of,
    find_column,
    has_words,
    is_identifier,
    kind,
    numeric_columns,
    require_columns,
)
from stats_core.models import names
from stats_core.models.confusion import COUNT_METRICS
from stats_core.models.encoding import label_text
from stats_core.models.exports import is_export
from stats_core.models.labels import positive_class
from stats_core.models.predictors import (
    PROBE_ROWS,
    binary_features,
    is_label,
    prediction_columns,
    shares_labels,
    unnamed_truth,
    without_complements,
)
from stats_core.models.results import MOST_MODELS, Design
from stats_core.models.scores import usual_folds

METRICS = {
    Design.LABELS: ("accuracy", *COUNT_METRICS),
    Design.SCORES: ("auc", "log_loss", "brier", "accuracy"),
    Design.ERRORS: ("mae", "rmse"),
}


@dataclass(frozen=True)
class Layout:
    """How to read a table. Each of `columns` is a model, unless the column `model` names them.

    `keys` say which example, question, fold or data set a row is about; without them rows pair by their
    order. `only` keeps the rows with one value of one column. `published` asks for Nadeau and Bengio's own
    test of folds. The last four fields change no result: the two `classes` of `truth`, the `options` of
    `only`, the columns taken for `features` rather than models, and `sure`, which is false for a weak guess.
    """

    design: Design
    columns: tuple[str, ...]
    model: str | None = None
    keys: tuple[str, ...] = ()
    truth: str | None = None
    positive: str | None = None
    metric: str | None = None
    higher_is_better: bool = True
    folds: int | None = None
    cluster: str | None = None
    only: tuple[str, str] | None = None
    published: bool = False
    classes: tuple[str, ...] = field(default=(), repr=False)
    options: tuple[str, ...] = field(default=(), repr=False)
    features: tuple[str, ...] = field(default=(), repr=False)
    sure: bool = field(default=True, repr=False)


def suits(frame: pd.DataFrame) -> bool:
    """Whether a table looks like model results, from its column names and types alone."""
    columns, numbers = list(frame.columns), numeric_columns(frame, yes_no=True)
    units = [name for role in (names.FOLD, names.DATASET) for name in names.named(columns, role)]
    predictions = [name for name in columns if names.mentions(name, names.PREDICTION)]
    models = [name for name in numbers if names.mentions(name, ("model",))]
    marked = any(names.is_bare_metric(name) or name == "score" for name in numbers)
    return bool(
        is_export(frame)
        or (marked and (names.named(columns, names.MODEL) or "doc_id" in columns))
        or (predictions and names.named(columns, names.TRUTH))
        or len(models) > 1
        or (units and len(set(numbers) - {*units, "x"}) > 1 and len(set(columns) - {*numbers, *units}) == 0)
    )


def guess(frame: pd.DataFrame, *, design: str | None = None, **known: Any) -> Layout:
    """Guess a table's layout. Any field of `Layout` can be given, and the rest are guessed around it."""
    wanted = Design(design) if design else None
    require_columns(frame, known.get("model"), known.get("truth"), *known.get("columns", ()))
    column, options = _selector(frame)
    only = known.get("only", (column, options[0]) if options else None)
    if options and only and only[0] == column and (chosen := frame[column] == only[1]).any():
        frame = frame[chosen]
    sample = frame.iloc[:: max(len(frame) // PROBE_ROWS, 1) | 1]
    sample = sample.loc[:, sample.notna().any()]
    identifiers = [name for name in sample.columns if is_label(frame[name]) and is_identifier(frame[name])]
    numbers = [name for name in numeric_columns(sample, yes_no=True) if name not in identifiers]
    numbers = [name for name in numbers if not has_words(name, *SPREAD_WORDS)] or numbers
    model = known["model"] if "model" in known else _model_column(frame, sample, numbers)
    rest = [name for name in sample.columns if name != model]
    roles = _Roles(frame, rest, model, [name for name in identifiers if name != model])
    numbers = [name for name in numbers if name != model and name not in roles.taken]
    layout = None
    if wanted is None or wanted.has_truth:
        rest = [name for name in rest if name not in roles.taken and name not in identifiers]
        layout = _with_truth(frame, sample, rest, wanted, known.get("truth"))
    if layout:
        columns = _predictions_first(layout.columns)[:1] if model else layout.columns
        layout = replace(
            layout,
            columns=columns,
            keys=roles.questions + roles.datasets if model and roles.questions else (),
        )
    else:
        if "metric" in known and "columns" not in known:  # among ready-made scores, a metric is a column
            require_columns(frame, known["metric"])
            known["columns"] = (known["metric"],)
        columns = tuple(known.get("columns") or _score_columns(sample, numbers, model, roles))
        layout = _without_truth(frame, sample, columns, model, roles, wanted)
    if only and has_words(only[0], "metric", "measure") and not layout.design.has_truth:
        layout = replace(layout, metric=only[1], higher_is_better=names.higher_is_better(only[1]))
    return replace(layout, **{"model": model, "only": only, "options": options, **known})


def _selector(frame: pd.DataFrame) -> tuple[str, tuple[str, ...]]:
    """A column whose values must not be pooled, such as train and test, and its values, likeliest first."""
    texts = columns_of(frame, Kind.TEXT)
    for word in ("filter", "metric", "metric name", "measure", "split", "set", "subset", "phase", "stage"):
        name = find_column(texts, word, exact=True)
        if name and 1 < len(found := frame[name].dropna().unique()) <= 20:
            values = list(map(label_text, found.tolist()))
            others = [each for each in frame.columns if each != name and is_label(frame[each])]
            # Data sets that have one metric each are all wanted.
            if word.startswith("me") and (not others or frame.duplicated(others).any()):
                return name, tuple(dict.fromkeys([*names.metrics(values), *values]))
            trained = [each for each in values if names.named([each], ("train", "training"))]
            if word == "filter" or trained:
                return name, tuple(sorted(values, key=lambda each: (each in trained, each != "test")))
    return "", ()


class _Roles:
    """The columns that say which question, data set, fold or repeat a row belongs to."""

    def __init__(
        self, frame: pd.DataFrame, columns: list[str], model: str | None, identifiers: list[str]
    ) -> None:
        self.taken: set[str] = set()

        def role(words: Sequence[str]) -> tuple[str, ...]:
            found = [
                name
                for name in names.named(columns, words)
                if name not in self.taken and is_label(frame[name])
            ]
            self.taken.update(found)
            return tuple(name for name in found if _varies(frame[name]))

        self.clusters = role(names.CLUSTER)
        self.datasets, self.folds, self.repeats = role(names.DATASET), role(names.FOLD), role(names.REPEAT)
        questions = [*role(names.QUESTION)]
        if not (questions or self.datasets or self.folds or self.repeats):
            questions += [name for name in identifiers if name not in self.taken]
        # An ID that no two models share, such as that of a run, pairs nothing.
        questions = [
            name for name in questions if _varies(frame[name]) and not (model and frame[name].is_unique)
        ]
        self.questions = tuple(([name for name in questions if name in identifiers] or questions)[:1])


def _varies(column: pd.Series) -> bool:
    return any(
        part.nunique() > 1 for part in (column.iloc[:100], column.iloc[:: len(column) // 100 + 1], column)
    )


def _model_column(frame: pd.DataFrame, sample: pd.DataFrame, numbers: list[str]) -> str | None:
    labels = [name for name in sample.columns if is_label(sample[name])]
    truth = names.named(labels, names.TRUTH)
    for name in names.named(labels, names.MODEL):
        # Beside the truth and holding its labels, "model" is one model's predictions.
        if _varies(frame[name]) and not (truth and shares_labels(sample[truth[0]], sample[name])):
            return name
    roles = (names.QUESTION, names.DATASET, names.FOLD, names.REPEAT, names.TRUTH)
    others = {name for role in roles for name in names.named(labels, role)}
    texts = [name for name in labels if kind(sample[name]) is Kind.TEXT and name not in others]
    for name in [*names.named(labels, names.MAYBE_MODEL), *(texts if len(texts) == 1 and not truth else [])]:
        values = [each for each in numbers if each != name and each not in others]
        one_score = len(values) == 1 or any(map(names.is_bare_metric, values))
        distinct = frame[name].nunique()
        if one_score and distinct > 1 and (distinct <= MOST_MODELS or distinct == len(frame) <= 1000):
            return None if name in others and distinct == len(frame) else name
    return None


def _predictions_first(columns: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted(columns, key=lambda name: not names.mentions(name, (*names.PREDICTION, "score"))))


def _with_truth(
    frame: pd.DataFrame, sample: pd.DataFrame, columns: list[str], wanted: Design | None, truth: str | None
) -> Layout | None:
    """Read the table as true values beside predictions, if it can be."""
    numbers = numeric_columns(sample[columns], yes_no=True)
    scored = any(map(names.is_bare_metric, numbers))
    found = truth or next(iter(names.named(columns, names.TRUTH)), None)
    truth = (
        found or unnamed_truth(sample, columns, numbers) or (next(iter(columns), None) if wanted else None)
    )
    if truth is None or truth not in sample:
        return Layout(wanted, (), truth=truth, sure=False) if wanted else None
    counts = frame[truth].value_counts() if is_label(sample[truth]) else pd.Series()
    classes = [label_text(label) for label in counts.index[:50].tolist()]
    # A log that has already marked each answer is read by its marks, unless a column is plainly a prediction.
    columns = [
        name
        for name in columns
        if name != truth
        if names.mentions(name, names.PREDICTION)
        or not (
            names.is_bare_metric(name) or names.mentions(name, names.DESCRIPTIVE) or (scored and not wanted)
        )
    ]
    # Nor is a mark for each model ("a_correct"), or a forecast's bound, a prediction.
    marks = [name for name in numbers if names.words(name)[-1:] == ("correct",) and not wanted]
    columns = [name for name in columns if name not in marks and not has_words(name, "lower", "upper")]
    candidates = prediction_columns(sample, truth, columns, classes, forced=bool(wanted))
    possible = [name for name in columns if any(name in each for each in candidates.values())]
    features = tuple(binary_features(sample, truth, possible))
    if not (wanted and set(candidates[wanted]) <= set(features)):
        candidates = {each: [name for name in of if name not in features] for each, of in candidates.items()}
    design = wanted or max(candidates, key=lambda each: len(candidates[each]))
    if not (candidates[design] or wanted or features) and (scored or marks or not found):
        return None
    chosen = tuple(candidates[design])
    layout = Layout(
        design, chosen, truth=truth, metric=METRICS[design][0], features=features, sure=bool(found and chosen)
    )
    if design == Design.ERRORS:
        times = [name for name in columns_of(sample, Kind.TIME) if name != truth and _varies(frame[name])]
        return replace(layout, cluster=next(iter(times), None))
    if len(classes) != 2:
        return layout
    two, sizes = zip(*sorted(zip(classes, counts.tolist(), strict=True)), strict=True)
    found_at = positive_class(two, sizes)
    if design == Design.SCORES:
        chosen = without_complements(sample, chosen, two[1 - found_at])
    return replace(layout, columns=chosen, classes=two, positive=two[found_at])


def _score_columns(sample: pd.DataFrame, numbers: list[str], model: str | None, roles: _Roles) -> list[str]:
    metrics = names.metrics(numbers)
    plain = [name for name in numbers if not (names.mentions(name, names.DESCRIPTIVE) or names.is_cost(name))]
    if model or (
        metrics
        and names.is_bare_metric(metrics[0])
        and all(
            names.is_bare_metric(name) or names.metric_word(name) != names.metric_word(metrics[0])
            for name in metrics
        )
    ):
        return (metrics or plain or numbers)[:1]
    alike = [name for name in numbers if metrics and names.metric_word(name) == names.metric_word(metrics[0])]
    questions = set(names.named(roles.questions, names.QUESTION)) - set(names.named(roles.questions, ["id"]))
    if len(alike) > 1 or roles.folds or roles.datasets or roles.repeats or questions:
        return alike if len(alike) > 1 else plain or numbers
    # With no name to go by, only shares or numbers of one size are taken for the scores of rival models.
    sizes = sample[plain].astype(float).abs()
    middles = sizes.quantile(0.5, interpolation="lower")
    shares, level = sizes.max().max() <= 1, len(plain) > 1 and middles.max() / 2 <= middles.min()
    return plain if (shares or level) and not columns_of(sample, Kind.TIME) else []


def _without_truth(
    frame: pd.DataFrame,
    sample: pd.DataFrame,
    columns: tuple[str, ...],
    model: str | None,
    roles: _Roles,
    wanted: Design | None,
) -> Layout:
    values = sample.reindex(columns=list(columns)).select_dtypes(["number", "bool", "boolean"]).astype(float)
    counts = frame[model].value_counts() if model else pd.Series([len(frame)])
    rows = int(counts.max()) if len(counts) else 0
    binary = values.size > 0 and bool((values.isin([0, 1]) | values.isna()).all(axis=None))
    ragged = (
        counts.nunique() > 1
        if model
        else bool(
            values.size
            and values.iloc[-1].isna().any()
            and values.notna().astype(int).diff().max().max() <= 0
        )
    )
    texts = [name for name in sample.columns[:1] if kind(sample[name]) is Kind.TEXT and name != model]
    row_names = tuple(name for name in texts if not model and rows <= 200 and frame[name].is_unique)
    sure = True
    if rows == 1:
        design = Design.SINGLE
    elif roles.questions or (binary and not (ragged and model)):
        design = Design.PAIRED
    elif roles.datasets:
        design = Design.DATASETS
    elif roles.folds or (row_names and frame[row_names[0]].str.match(r"(?i)(fold|split|cv)[ _-]?\d").all()):
        design = Design.FOLDS
    elif roles.repeats or model or ragged:
        design, sure = Design.INDEPENDENT, bool(roles.repeats or model)
    elif row_names:
        design, sure = Design.DATASETS, False
    else:
        # So few unnamed rows of scores are most often folds, and that reading is the more careful one.
        few = rows in (3, 5, 10) and bool(values.size) and 0 <= values.min().min() <= values.max().max() <= 1
        design, sure = Design.FOLDS if few else Design.PAIRED, False
    design = wanted or design
    keys = {
        Design.PAIRED: roles.questions + roles.datasets
        if roles.questions
        else ()
        if binary or not model
        else roles.datasets + roles.folds + roles.repeats,
        Design.FOLDS: roles.datasets + roles.repeats + roles.folds,
        Design.DATASETS: roles.datasets or roles.questions or row_names,
    }.get(design, ())
    shared = {names.metric_word(name) for name in columns}
    metric = columns[0] if len(columns) == 1 else shared.pop() if len(shared) == 1 else None
    metric = metric or str(frame.columns.name or "score")
    folds = None
    if design == Design.FOLDS or (design == Design.DATASETS and roles.folds):
        distinct = min((frame[name].nunique() for name in roles.folds), default=rows)
        folds = max(distinct, 2) if roles.repeats and roles.folds else usual_folds(distinct)
    return Layout(
        design,
        columns,
        keys=keys,
        metric=metric,
        higher_is_better=any(map(names.higher_is_better, columns or [metric])),
        folds=folds,
        cluster=next(iter(roles.clusters), None) if design == Design.PAIRED else None,
        sure=sure and bool(columns),
    )
