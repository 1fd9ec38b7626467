"""Files as other tools write them, turned into one plain table with a row for each score."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from stats_core.columns import Kind, columns_of, find_column, is_identifier, kind, name_words, numeric_columns
from stats_core.messages import InputError, Message, msg, plural
from stats_core.models import names
from stats_core.models.encoding import label_text
from stats_core.tables import Table

MODEL = "model"
_SPLIT = re.compile(r"(split|fold|seed|run)[ _-]?(\d+)(?:_test_(.+))?", re.IGNORECASE)
_MARKS = {
    **dict.fromkeys(("right", "correct", "pass", "passed"), 1.0),
    **dict.fromkeys(("wrong", "incorrect", "fail", "failed"), 0.0),
}
_UNFINISHED = ("failed", "killed", "crashed", "running", "scheduled", "pending", "preempted")
_RUN_NAMES = ("tags mlflow run name", "mlflow run name", "run name", "name", "run id", "id")
_BOOKKEEPING = name_words(
    "id uri url path dir commit user source notes tags mlflow wandb sweep created updated status state "
    "hostname description timestamp step epoch gpu"
)
_SUMMARIES = (*name_words("average avg mean total overall rank params parameters"), *names.DESCRIPTIVE)


def tidy(tables: Mapping[str, Table]) -> Table:
    """Read search results and run exports, and stack several files, one for each model, by their names.

    The notes of the result say what was done here.
    """
    each = [_tidy(table) for table in tables.values()]
    if len(each) == 1:
        return each[0]
    shared = [name for name in each[0].frame.columns if all(name in table.frame for table in each)]
    if not shared:
        raise InputError(msg("The files have no column in common, so they cannot be joined."))
    frame = pd.concat([table.frame[shared] for table in each], ignore_index=True)
    notes = list({str(note): note for table in each for note in table.notes}.values())
    if not any(frame[name].nunique() > 1 for name in names.named(shared, names.MODEL)):
        labels = names.short_names(list(tables))
        origin = pd.Series(labels).repeat([len(table.frame) for table in each]).reset_index(drop=True)
        frame = frame.drop(columns=names.named(shared, names.MODEL)).assign(**{MODEL: origin})
        notes.append(msg("Each file is one model: {names}.", names=labels))
    return Table(frame, tuple(notes))


def is_export(frame: pd.DataFrame) -> bool:
    """Whether this is scikit-learn's `cv_results_`, or a list of runs from MLflow or Weights & Biases."""
    return _is_runs(frame) or any(name.startswith("split0_test_") for name in frame.columns)


def _tidy(table: Table) -> Table:
    frame = table.frame
    found = (
        _runs(frame) if _is_runs(frame) else _models_in_rows(frame) or _last_epochs(frame) or _marks(frame)
    )
    return Table(table.frame) if found is None else Table(found[0], tuple(found[1]))


def _last_epochs(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Message]] | None:
    """The epochs of one run are not repeats of it, so a training log gives only its final scores."""
    numbers = numeric_columns(frame)
    clock = find_column(numbers, "epoch", "step", exact=True)
    metrics = [name for name in names.metrics(numbers) if names.is_bare_metric(name)]
    if not (clock and metrics) or names.named(frame.columns, names.QUESTION):
        return None
    roles = (names.MODEL, names.MAYBE_MODEL, names.DATASET, names.FOLD, names.REPEAT)
    keys = list(dict.fromkeys(name for role in roles for name in names.named(frame.columns, role)))
    runs = frame.groupby(keys or np.zeros(len(frame)), sort=False, dropna=False)
    steps = runs[clock].diff().dropna()
    if len(steps) < 2 * runs.ngroups or not steps.any() or (steps < 0).any():
        return None
    note = msg("This is a training log, so each run counts once, with its last “{column}”.", column=clock)
    return runs[metrics].last().reset_index(drop=not keys), [note]


def _marks(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Message]] | None:
    """Answers marked in words, such as "pass" and "fail", where there is no truth to hold them against."""
    if names.named(frame.columns, names.TRUTH):
        return None

    def in_words(column: pd.Series) -> bool:
        return bool(column.notna().any() and column.dropna().astype(str).str.lower().isin(_MARKS).all())

    marked = [
        name
        for name in columns_of(frame, Kind.TEXT)
        if in_words(frame[name].head(100)) and in_words(frame[name])
    ]
    if not marked:
        return None
    frame = frame.copy(deep=False)
    for name in marked:
        frame[name] = frame[name].str.lower().map(_MARKS)
    return frame, [msg("The words in {names} were read as right (1) and wrong (0).", names=marked)]


def _models_in_rows(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Message]] | None:
    """One row for each model, with a column for each fold, seed or data set."""
    numbers = numeric_columns(frame)
    splits = [match for name in numbers if (match := _SPLIT.fullmatch(name))]
    parameters = [
        name for name in frame.columns if name.startswith("param_") and frame[name].nunique(dropna=False) > 1
    ]
    label = next(iter(names.named(frame.columns, names.MODEL)), None)
    if splits and any(match[3] for match in splits):
        splits = [match for match in splits if match[3]]
        if "params" in frame and not (parameters and frame["params"].astype(str).str.len().max() > 60):
            label = "params"
        elif parameters:
            frame, label = frame.assign(params=_settings(frame, parameters)), "params"
        elif label is None:
            frame, label = frame.assign(params=range(1, len(frame) + 1)), "params"
        if "iter" in frame and "n_resources" in frame:  # a halving search: only one round is comparable
            rounds = frame["iter"].value_counts()
            frame = frame[frame["iter"] == max(rounds.index[rounds > 1], default=0)]
    if label is None or not 1 <= len(frame) <= 100_000:
        return None
    models = names.numbered([label_text(each) for each in frame[label].tolist()])
    if len({match[2] for match in splits}) > 1:
        unit = "fold" if splits[0][1].lower() in ("split", "fold") else "seed"
        rounds_of: dict[int, dict[str, object]] = {}
        for match in splits:
            rounds_of.setdefault(int(match[2]), {})[match[3] or "score"] = frame[match[0]].to_numpy()
        parts = [pd.DataFrame({MODEL: models, unit: at, **scores}) for at, scores in rounds_of.items()]
        note = msg("Each row of the file is a model, with its {n} scores side by side.", n=len(parts))
        return pd.concat(parts, ignore_index=True), [note]
    tasks = [
        name
        for name in numbers
        if name != label
        and not (names.mentions(name, _SUMMARIES) or names.is_cost(name) or is_identifier(frame[name]))
    ]
    if len(tasks) < 3 or len(frame) < 2 or not frame[label].is_unique or names.metrics(tasks):
        return None
    long = (
        frame[tasks]
        .set_axis(pd.Index(models, name=MODEL))
        .melt(var_name="dataset", value_name="score", ignore_index=False)
    )
    return long.reset_index(), [
        msg("Each row of the file is a model, and {names} are data sets.", names=tasks)
    ]


def _is_runs(frame: pd.DataFrame) -> bool:
    tracked = find_column(frame.columns, "status", "state", exact=True) and find_column(
        frame.columns, "run id", "artifact uri", "sweep", "runtime", "created", exact=True
    )
    return bool(tracked and find_column(frame.columns, *_RUN_NAMES, exact=True) and _run_metrics(frame))


def _run_metrics(frame: pd.DataFrame) -> list[str]:
    numbers = [name for name in numeric_columns(frame) if not name.startswith(("params.", "tags."))]
    return list(
        dict.fromkeys([*names.metrics(numbers), *(name for name in numbers if name.startswith("metrics."))])
    )


def _runs(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Message]]:
    """Keep the finished runs, and give runs that differ only by their seed the same model name."""
    metrics = _run_metrics(frame)
    status = frame[find_column(frame.columns, "status", "state", exact=True)].astype(str).str.lower()
    usable = ~status.isin(_UNFINISHED) & frame[metrics].notna().any(axis=1)
    if not usable.any():
        raise InputError(msg("No run in this file finished with a score."))
    notes = []
    if skipped := int((~usable).sum()):
        notes.append(
            plural(
                "{n} run was left out because it did not finish or has no score.",
                "{n} runs were left out because they did not finish or have no score.",
                n=skipped,
            )
        )
    frame = frame[usable].reset_index(drop=True)
    title = find_column(frame.columns, *_RUN_NAMES, exact=True) or ""
    varying = [name for name in frame.columns if frame[name].nunique(dropna=False) > 1]
    seeds = [name for name in varying if names.mentions(name, ("seed", "random")) and name not in metrics]
    units = names.named(varying, names.DATASET) + names.named(varying, names.FOLD)
    costs = [name for name in numeric_columns(frame) if names.is_cost(name) and name not in metrics]
    settings = [name for name in varying if name.startswith("params.")] or [
        name
        for name in varying
        if kind(frame[name]) is not Kind.TIME
        and name not in (title, *metrics, *costs)
        and not (
            names.mentions(name, _BOOKKEEPING) or names.is_cost(name) or names.named([name], ("name", "run"))
        )
    ]
    settings = [name for name in settings if name not in seeds + units]
    # A value of its own in every run is something logged, if the other settings and the seed tell runs apart.
    shared = [name for name in settings if not frame[name].is_unique]
    if (
        shared
        and seeds + units
        and not frame.duplicated(shared + seeds + units).any()
        and frame.duplicated(seeds + units).any()
    ):
        settings = shared
    titles = frame[title].astype(str).fillna("")
    labels = (
        _settings(frame, settings)
        if settings
        else titles.str.replace(r"[ _-]*seed[ _=-]?\d+", "", regex=True)
    )
    # The same setting with the same seed is the same experiment again, not a second opinion.
    repeats = pd.concat([labels, frame[seeds + units or metrics]], axis=1).duplicated()
    if labels[~repeats].is_unique:
        runs = frame[metrics + costs].assign(**{MODEL: names.numbered(titles.tolist())})
        return runs, notes
    if repeats.any():
        notes.append(
            plural(
                "{n} run was left out because it repeats another with the same settings and seed.",
                "{n} runs were left out because they repeat others with the same settings and seed.",
                n=int(repeats.sum()),
            )
        )
    notes.append(msg("Runs with the same settings count as repeats of one model."))
    return frame[units + metrics + costs].assign(**{MODEL: labels})[~repeats].reset_index(drop=True), notes


def _settings(frame: pd.DataFrame, columns: list[str]) -> "pd.Series[str]":
    keys = [re.sub(r"^(params\.|param_)", "", name) for name in columns]
    rows = zip(*(frame[name].tolist() for name in columns), strict=True)
    if len(columns) == 1 and kind(frame[columns[0]]) is Kind.TEXT:
        return frame[columns[0]].fillna("—")
    texts = [
        ", ".join(
            f"{key}={label_text(value)}" for key, value in zip(keys, row, strict=True) if pd.notna(value)
        )
        for row in rows
    ]
    return pd.Series([text or "—" for text in texts], frame.index)
