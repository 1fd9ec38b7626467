"""Files as other tools write them, turned into one plain table with a row for each score."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stats_core.columns import (
    Kind,
    columns_of,
    find_column,
    is_row_number,
    is_unnamed,
    kind,
    name_words,
    numeric_columns,
)
from stats_core.messages import InputError, Message, msg, plural
from stats_core.models.encoding import is_label, label_text
from stats_core.models.pairing import mismatch, unmatched
from stats_core.models.reading import names
from stats_core.prepare.signs import short_names
from stats_core.roles import as_table, truth_rank
from stats_core.roles.direction import metric_word
from stats_core.roles.understanding import not_used
from stats_core.tables import Table

MODEL = "model"
# The key in `DataFrame.attrs` of the columns that their format makes higher-is-better.
_RISING = "higher_is_better"
_SPLIT = re.compile(r"split(\d+)_test_(.+)")
_SEARCH_COLUMN = re.compile(r"(split\d+|mean|std|rank)_.+|param_.+|params|iter|n_resources")
_MARKS = {
    **dict.fromkeys(("right", "correct", "pass", "passed"), 1.0),
    **dict.fromkeys(("wrong", "incorrect", "fail", "failed"), 0.0),
}
_STATUS = ("status", "state")
_UNFINISHED = ("failed", "killed", "crashed", "running", "scheduled", "pending", "preempting", "preempted")
_RUN_NAMES = ("tags mlflow run name", "mlflow run name", "run name", "name", "run id", "id")
_BOOKKEEPING = name_words(
    "id uri url path dir commit user source notes tags mlflow wandb sweep created updated status state "
    "hostname description timestamp step epoch gpu"
)


def tidy(tables: Mapping[str, Table | pd.DataFrame]) -> Table:
    """Read search results and run exports, and join several files, one for each model.

    Args:
        tables: Each table by its file's name. What differs between the names becomes the models' names.

    The notes of the result say what was done here.
    """
    each = [_tidy(as_table(table)) for table in tables.values()]
    if len(each) == 1:
        return each[0]
    frames = [table.frame for table in each]
    shared = [name for name in frames[0].columns if all(name in frame for frame in frames)]
    if not shared:
        raise InputError(msg("The files have no column in common, so they cannot be joined."))
    notes = list({str(note): note for table in each for note in table.notes}.values())
    filtered = [name for name, table in tables.items() if as_table(table).filters]
    if 0 < len(filtered) < len(tables):
        notes.append(msg("The row filter applies only to {files}.", files=filtered))
    own = [[name for name in frame.columns if name not in shared] for frame in frames]
    results = [name for name in shared if names.suggests_model(name) or metric_word(name)]
    if all(own) and not results and not any(names.is_bare_metric(name) for each in own for name in each):
        return Table(_joined(frames, shared, notes), tuple(notes))
    frame = pd.concat([frame[shared] for frame in frames], ignore_index=True)
    if unshared := list(dict.fromkeys(name for each in own for name in each)):
        notes.append(not_used(unshared, msg("not in every file")))
    if not any(frame[name].nunique() > 1 for name in names.named(shared, names.MODEL)):
        labels = short_names(list(tables))
        origin = pd.Series(labels).repeat([len(each) for each in frames]).reset_index(drop=True)
        frame = frame.drop(columns=names.named(shared, names.MODEL)).assign(**{MODEL: origin})
        notes.append(msg("Each file is one model: {names}.", names=labels))
    return Table(frame, tuple(notes))


def _joined(frames: Sequence[pd.DataFrame], shared: list[str], notes: list[Message]) -> pd.DataFrame:
    """Files that each name their own model's column are set side by side, matched on all that they share."""
    if all(frame[shared].equals(frames[0][shared]) for frame in frames):
        joined = pd.concat(frames, axis=1)
        return joined.loc[:, ~joined.columns.duplicated()]
    keys = [name for name in shared if all(frame[name].is_unique for frame in frames)]
    keys = [name for name in keys if not is_row_number(frames[0][name]) or names.says(name, names.QUESTION)]
    if not keys:
        raise InputError(msg("The files’ rows differ, and they share no ID to match them on."))
    indexed = [frame.set_index(keys[0]) for frame in frames]
    joined = pd.concat(indexed, axis=1, join="inner")
    for name in filter(truth_rank, set(shared) - {keys[0]}):
        if joined[[name]].nunique(axis=1).max() > 1:
            raise mismatch(name)
    if lost := len(pd.concat([frame[keys[0]] for frame in frames]).unique()) - len(joined):
        notes.append(unmatched(lost, keys[0]))
    return joined.loc[:, ~joined.columns.duplicated()].reset_index()


def is_export(frame: pd.DataFrame) -> bool:
    """Whether this is scikit-learn's `cv_results_`, or a list of runs from MLflow or Weights & Biases."""
    return _is_runs(frame) or any(_SPLIT.fullmatch(str(name)) for name in frame.columns)


def known_goal(frame: pd.DataFrame, columns: Sequence[str]) -> bool:
    """Whether the format makes these columns higher-is-better, as every scikit-learn scorer is."""
    validated = {"fit_time", "score_time"} <= set(frame.columns)
    rising = frame.attrs.get(_RISING, ())
    return all(name in rising or (validated and name.startswith(("test_", "train_"))) for name in columns)


def _tidy(table: Table) -> Table:
    frame = table.frame
    if not all(isinstance(name, str) for name in frame.columns):
        frame = frame.rename(columns=str)
    if isinstance(frame.index.name, str) and frame.index.name not in frame:
        frame = frame.reset_index()
    for read in (_runs, _grid_search, _lm_eval, _optuna, _last_epochs, _marks):
        if (found := read(frame)) is not None:
            return found
    return replace(table, notes=()) if frame is table.frame else Table(frame)


def _optuna(frame: pd.DataFrame) -> Table | None:
    """Optuna's trials have one value each. Whether it was raised or lowered is not saved."""
    if not ({"number", "value"} <= set(frame.columns) and frame.columns.str.startswith("param").any()):
        return None
    finished = ~frame.get("state", frame["number"]).astype(str).str.contains("PRUNED|FAIL|RUNNING|WAITING")
    trials = pd.DataFrame({MODEL: "trial " + frame["number"].astype(str), "value": frame["value"]})
    return Table(trials[finished], _unfinished(int((~finished).sum())))


def _unfinished(runs: int) -> tuple[Message, ...]:
    note = plural(
        "{n} run was left out because it did not finish or has no score.",
        "{n} runs were left out because they did not finish or have no score.",
        n=runs,
    )
    return (note,) if runs else ()


def _lm_eval(frame: pd.DataFrame) -> Table | None:
    """lm-eval logs a question, its answers and its marks. Only the marks are results."""
    if not {"doc_id", "resps", "filtered_resps"} <= set(frame.columns):
        return None
    about = ("doc_id", "doc_hash", "filter", *names.named(frame.columns, names.MODEL, names.DATASET))
    rest = [name for name in frame.columns if name != "target" and not name.startswith(("doc", "arguments"))]
    marks = numeric_columns(frame[rest], yes_no=True)
    kept = frame[[name for name in frame.columns if name in about or name in marks]]
    lists = [name for name in rest if name not in kept and metric_word(name)]
    note = not_used(lists, msg("not one number for each question"))
    return Table(kept, (note,) if lists else ())


def _last_epochs(frame: pd.DataFrame) -> Table | None:
    """The epochs of one run are not repeats of it, so a training log gives only its final scores."""
    numbers = numeric_columns(frame)
    clock = find_column(numbers, "epoch", "step", exact=True)
    metrics = [name for name in names.metrics(numbers) if names.is_bare_metric(name)]
    if not (clock and metrics) or names.named(frame.columns, names.QUESTION):
        return None
    roles = (names.MODEL, names.VARIANT, names.DATASET, names.FOLD, names.REPEAT, names.RUN)
    labels = [name for name in columns_of(frame, Kind.TEXT) if frame[name].nunique() <= len(frame) / 3]
    keys = list(dict.fromkeys(names.named(frame.columns, *roles) + labels))
    runs = frame.groupby(keys or np.zeros(len(frame)), sort=False, dropna=False)
    steps = runs[clock].diff().dropna()
    if len(steps) < 2 * runs.ngroups or not steps.any() or (steps < 0).any():
        return None
    note = msg("This is a training log, so each run counts once, with its last “{column}”.", column=clock)
    return Table(runs[metrics].last().reset_index(drop=not keys), (note,))


def _marks(frame: pd.DataFrame) -> Table | None:
    """Answers marked in words, such as "pass" and "fail", where there is no truth to hold them against."""
    if any(map(truth_rank, frame.columns)):
        return None

    def is_marked(name: str) -> bool:
        labels = frame[name].dropna().unique()
        return len(labels) > 0 and all(str(label).lower() in _MARKS for label in labels)

    marked = list(filter(is_marked, columns_of(frame, Kind.TEXT)))
    if not marked:
        return None
    frame = frame.copy(deep=False)
    for name in marked:
        frame[name] = frame[name].str.lower().map(_MARKS)
    frame.attrs = {_RISING: tuple(marked)}
    return Table(frame, (msg("The words in {names} were read as right (1) and wrong (0).", names=marked),))


def _grid_search(frame: pd.DataFrame) -> Table | None:
    """scikit-learn's `cv_results_`: a row for each setting, with a column for each fold and scorer."""
    splits = [match for name in numeric_columns(frame) if (match := _SPLIT.fullmatch(name))]
    if not splits or frame.empty:
        return None
    notes = []
    added = [
        name
        for name in frame.columns
        if not (_SEARCH_COLUMN.fullmatch(name) or is_unnamed(name)) and is_label(frame[name])
        if 1 < frame[name].nunique() < len(frame) or names.says(name, names.MODEL)
    ]
    if "iter" in frame and "n_resources" in frame:  # a halving search: only one round's scores are comparable
        searches: list[Any] = [frame[name] for name in added] or [np.zeros(len(frame))]
        contested = frame.groupby([*searches, "iter"])["iter"].transform("size") > 1
        last = frame["iter"].where(contested).groupby(searches).transform("max").fillna(0)
        frame = frame[frame["iter"] == last]
        notes.append(msg("Of the halving search, only the last round with several settings is compared."))
    parameters = [n for n in frame.columns if n.startswith("param_") and frame[n].nunique(dropna=False) > 1]
    if "params" in frame and not (parameters and frame["params"].astype(str).str.len().max() > 60):
        labels = frame["params"].astype(str)
    else:
        labels = setting_names(frame, parameters) if parameters else (frame.index.to_series() + 1).astype(str)
    if kinds := names.named(added, names.MODEL):
        labels = (frame[kinds[0]].astype(str) + " " + labels) if parameters else frame[kinds[0]].astype(str)
        added.remove(kinds[0])
    settings = {MODEL: labels if added else _numbered(labels.tolist())}
    folds: dict[int, dict[str, pd.Series]] = {}
    for match in splits:
        folds.setdefault(int(match[1]), {})[match[2]] = frame[match[0]]
    parts = [frame[added].assign(**settings, fold=at).assign(**scores) for at, scores in folds.items()]
    long = pd.concat(parts, ignore_index=True)
    long.attrs = {_RISING: tuple({match[2] for match in splits})}
    return Table(long, tuple(notes))


def _is_runs(frame: pd.DataFrame) -> bool:
    signs = (_STATUS, _RUN_NAMES, ("run id", "artifact uri", "sweep", "runtime", "created"))
    return all(find_column(frame.columns, *each, exact=True) for each in signs) and bool(_run_metrics(frame))


def _run_metrics(frame: pd.DataFrame) -> list[str]:
    numbers = [name for name in numeric_columns(frame) if not name.startswith(("params.", "tags."))]
    logged = [name for name in numbers if name.startswith("metrics.")]
    return list(dict.fromkeys(names.metrics(numbers) + logged))


def _runs(frame: pd.DataFrame) -> Table | None:
    """Keep the finished runs, and give runs that differ only by their seed the same model name."""
    if not _is_runs(frame):
        return None
    metrics = _run_metrics(frame)
    status = frame[find_column(frame.columns, *_STATUS, exact=True)].astype(str).str.lower()
    usable = ~status.isin(_UNFINISHED) & frame[metrics].notna().any(axis=1)
    if not usable.any():
        raise InputError(msg("No run in this file finished with a score."))
    notes = _unfinished(int((~usable).sum()))
    frame = frame[usable].reset_index(drop=True)
    title = find_column(frame.columns, *_RUN_NAMES, exact=True) or ""
    varying = [name for name in frame.columns if frame[name].nunique(dropna=False) > 1]
    seeds = [name for name in varying if names.mentions(name, ("seed", "random")) and name not in metrics]
    units = names.named(varying, names.DATASET, names.FOLD)
    costs = [name for name in numeric_columns(frame) if names.is_cost(name) and name not in metrics]
    settings = _settings(frame, [name for name in varying if name not in (title, *metrics)], seeds + units)
    titles = frame[title].astype(str).fillna("")
    unseeded = titles.str.replace(r"[ _-]*seed[ _=-]?\d+", "", regex=True)
    labels = setting_names(frame, settings) if settings else unseeded
    # The same setting with the same seed is the same experiment again, not a second opinion.
    repeats = pd.concat([labels, frame[seeds + units or metrics]], axis=1).duplicated()
    if labels[~repeats].is_unique:
        return Table(frame[metrics + costs].assign(**{MODEL: _numbered(titles.tolist())}), notes)
    if again := int(repeats.sum()):
        notes += (msg("Runs that repeat another’s settings and seed were left out: {n}.", n=again),)
    notes += (msg("Runs with the same settings count as repeats of one model."),)
    runs = frame[units + metrics + costs].assign(**{MODEL: labels})[~repeats].reset_index(drop=True)
    return Table(runs.assign(run=runs.groupby([MODEL, *units], dropna=False).cumcount() + 1), notes)


def _settings(frame: pd.DataFrame, varying: list[str], keys: list[str]) -> list[str]:
    """The hyperparameters of some runs, given the `keys` that hold their seed, fold or data set."""
    settings = [name for name in varying if name.startswith("params.")] or [
        name
        for name in varying
        if kind(frame[name]) is not Kind.TIME and not names.is_cost(name)
        if not (names.mentions(name, _BOOKKEEPING) or names.says(name, ("name", "run")))
    ]
    settings = [name for name in settings if name not in keys]
    # A value of its own in every run is something logged, if the other settings and the keys tell runs apart.
    shared = [name for name in settings if not frame[name].is_unique]
    enough = shared and keys and frame.duplicated(keys).any() and not frame.duplicated(shared + keys).any()
    return shared if enough else settings


def setting_names(frame: pd.DataFrame, columns: Sequence[str]) -> "pd.Series[str]":
    """Each row's settings as one name, such as "depth=3, rate=0.1"."""
    keys = [re.sub(r"^(params\.|param_)", "", name) for name in columns]
    rows = zip(*(frame[name].tolist() for name in columns), strict=True)
    if all(kind(frame[name]) is Kind.TEXT for name in columns):
        return pd.Series([", ".join(map(str, filter(pd.notna, row))) or "—" for row in rows], frame.index)
    texts = [
        ", ".join(f"{key}={_short(value)}" for key, value in zip(keys, row, strict=True) if pd.notna(value))
        for row in rows
    ]
    return pd.Series([text or "—" for text in texts], frame.index)


def _numbered(labels: Sequence[str]) -> list[str]:
    """Make repeated names distinct by their position."""
    seen = Counter(labels)
    return [label if seen[label] == 1 else f"{label} ({at})" for at, label in enumerate(labels, 1)]


def _short(value: object) -> str:
    return f"{value:.5g}" if isinstance(value, float) and not value.is_integer() else label_text(value)
