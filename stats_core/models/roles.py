"""How a table of model results is understood, role by role, and then compared."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import pandas as pd

from stats_core.columns import numeric_columns
from stats_core.messages import InputError, Number, msg
from stats_core.models.analysis import compare_table
from stats_core.models.inputs import DESIGN, METRIC, MODEL, ROLES, SUBSET, SUBSET_COLUMN, TRUTH, Layout
from stats_core.models.reading import names, predictors, score_columns
from stats_core.models.reading.exports import is_export, tidy
from stats_core.models.reading.prediction_roles import settle_predictions
from stats_core.models.reading.profile import Profile, hidden_factor, subset_column
from stats_core.models.reading.score_design import questions_in
from stats_core.models.reading.score_roles import settle_scores
from stats_core.models.reading.settling import layout_of, rows_of
from stats_core.models.results import MOST_MODELS, Design, Leaderboard
from stats_core.roles import GOAL, Guess, Measurement, Understanding, UnfitAnswer, as_table, as_text
from stats_core.roles.missing import settle_missing
from stats_core.roles.truth import truth_rank
from stats_core.tables import Table

Data: TypeAlias = Table | pd.DataFrame | Mapping[str, Table]
_MAY_BE_NONE = ("model", "truth", "cluster", "subset", "subset_column")


def understand(data: Data, **given: Any) -> Understanding:
    """How a table of model results is read, and what it leaves open.

    Args:
        data: A table, or one for each model by its file's name.
        given: Any field of `Layout`. The direction may also be given as `goal` ("higher" or "lower"), and
            `only` as `subset_column` and `subset`.
    """
    if (higher := given.pop("higher_is_better", None)) is not None:
        given["goal"] = "higher" if higher else "lower"
    if "only" in given:
        given["subset_column"], given["subset"] = given.pop("only") or (None, None)
    given = {name: value for name, value in given.items() if value is not None or name in _MAY_BE_NONE}
    given |= {role: (given[role],) for role in ("columns", "model") if isinstance(given.get(role), str)}
    table = _plain_table(data, given)
    if table.frame.empty:
        raise InputError(msg("There are no rows with scores to compare."))
    selector = subset_column(Profile(table, table.frame))
    found, profile = _read(table, given, selector and Guess(selector, "evidence"))
    if not {"truth", "model", "columns", "design"}.isdisjoint(each.option for each in found.questions):
        return found
    if "keys" not in given and (column := _unexplained(found, profile)):
        if not selector and "subset_column" not in given:
            values = table.frame[column].dropna().unique().tolist()
            found, profile = _read(table, given, Guess((column, values), "open"))
            column = None if given.get("subset") is None else _unexplained(found, profile)
        if column:
            _ask_about_another(found, column)
    if "subset" not in given and selector:
        _reconsider_metric(found, selector[1])
    found.measure = partial(_measure, found)
    return found


def analyze(
    frame: Data, layout: Layout | None = None, *, confidence: float = 0.95, **given: Any
) -> Leaderboard:
    """Compare the models in a table. It raises `OpenQuestions` where the table leaves something open.

    Args:
        frame: A table, or one for each model by its file's name.
        layout: How to read it, in full.
        confidence: That of the intervals.
        given: What is known of the layout, as for `understand`.
    """
    stated = vars(layout) if layout else {}
    return leaderboard(*_settled(frame, stated | given), confidence)


def guess(frame: Data, **known: Any) -> Layout:
    """The table's layout, around what is `known` of it. It raises `OpenQuestions` as `analyze` does."""
    return _settled(frame, known)[1]


def leaderboard(found: Understanding, layout: Layout | None = None, confidence: float = 0.95) -> Leaderboard:
    board = compare_table(found.require().table.frame, layout or layout_of(found), confidence)
    return replace(board, notes=(*found.left_out, *board.notes))


def suits(frame: Table | pd.DataFrame) -> bool:
    """Whether a table looks like model results, from its column names and types alone."""
    frame = as_table(frame).frame.rename(columns=str)
    columns, numbers = list(frame.columns), numeric_columns(frame, yes_no=True)
    units = names.named(columns, names.FOLD, names.DATASET)
    predicted = any(map(names.says_prediction, columns))
    marked = any(names.is_bare_metric(name) or name == "score" for name in numbers)
    return bool(
        is_export(frame)
        or (marked and (names.named(columns, names.MODEL) or "doc_id" in columns))
        or (predicted and any(map(truth_rank, columns)))
        or sum(map(names.names_family, numbers)) > 1
        or (units and len(set(numbers) - {*units, "x"}) > 1 and set(columns) <= {*numbers, *units})
    )


def _settled(data: Data, given: dict[str, Any]) -> tuple[Understanding, Layout]:
    """A call that names its columns has the library's default, higher is better, unless the table objects."""
    found = understand(data, **given)
    asked = [(each.option, each.candidates[0], each.why) for each in found.questions]
    if given.get("columns") and asked == [("goal", "higher", None)]:
        found.settle(GOAL, Guess("higher", "given"))
    layout = layout_of(found.require())
    named = given.get("columns") and given.get("metric")
    return found, replace(layout, metric=given["metric"]) if named else layout


def _plain_table(data: Data, given: Mapping[str, Any]) -> Table:
    """The table as its format means it, unless the caller names columns that only the file itself has."""
    tables: Mapping[str, Any] = data if isinstance(data, Mapping) else {"": data}
    table, raw = tidy(tables), as_table(next(iter(tables.values())))
    wanted = {*given.get("columns", ()), *(given.get("model") or ()), given.get("truth")} - {None, ""}
    if len(tables) == 1 and wanted - set(table.frame.columns) and wanted <= set(raw.frame.columns):
        return replace(raw, notes=())
    return table


def _read(
    table: Table, given: Mapping[str, Any], selector: Guess[tuple[str, list[Any]]] | None
) -> tuple[Understanding, Profile]:
    found = Understanding(ROLES, table, given)
    found.left_out += table.notes
    _settle_subset(found, selector)
    profile = rows_of(found)
    wanted = found.settle(DESIGN, Guess(Design.PAIRED, "open")) if "design" in given else None
    truth = None
    if wanted is None or wanted.has_truth:
        if wanted and as_text(given.get("truth", "open")) == "":
            raise UnfitAnswer(msg("Choose a column of true values that is not one of the models."), "truth")
        marks = (chosen := given.get("columns")) and not wanted and all(map(names.is_headline, chosen))
        guessed = partial(predictors.guess_truth, profile, needed=bool(wanted))
        truth = found.settle(TRUTH, Guess(None, "evidence") if marks else guessed)
    try:
        if truth is None:
            profile = settle_scores(found, profile, wanted)
        else:
            settle_predictions(found, profile, truth, wanted)
        settle_missing(found, found.get("columns") or [found["metric"]])
    except InputError as error:
        # What went wrong may follow from a guess that is still open, so that is asked first.
        if isinstance(error, UnfitAnswer) or not found.questions:
            raise
    return found, profile


def _settle_subset(found: Understanding, selector: Guess[tuple[str, list[Any]]] | None) -> None:
    frame = found.table.frame
    if not selector and "subset_column" not in found.given:
        return
    guessed, values = selector.value if selector else (None, [])
    if (column := found.settle(SUBSET_COLUMN, Guess(guessed, "evidence"))) is None:
        return
    known = selector and selector.settled and column == guessed
    values = values if column == guessed else frame[column].dropna().unique().tolist()[:1000]
    question = msg("The rows differ in “{column}”. Which should be compared? None takes all.", column=column)
    likeliest = Guess(next(iter(values), None), "evidence" if known else "open")
    if (value := found.settle(SUBSET, likeliest, values, question=question)) is not None:
        text = msg("Only rows whose “{column}” is “{value}” are used.", column=column, value=as_text(value))
        found.left_out.append(text)


def _unexplained(found: Understanding, profile: Profile) -> str | None:
    """A column that no role accounts for, although it tells a model's results for one thing apart."""
    design, keys = Design(found["design"]), found.get("keys", ())
    results = [*(found.get("columns") or [found["metric"]]), found.get("truth"), found.get("cluster")]
    if design.has_truth:
        keys = keys or questions_in(profile, found["model"])
    else:
        keys = (*keys, *profile.named(names.FOLD, names.REPEAT, names.RUN))
    return hidden_factor(profile, list(dict.fromkeys([*found["model"], *keys])), results) if keys else None


def _ask_about_another(found: Understanding, column: str) -> None:
    """The subset is taken, so a further column can only be part of the models' names."""
    why = msg("The rows also differ in “{column}”. Filter them to one of its values.", column=column)
    if "model" in found.given or not found["model"]:
        raise InputError(why)
    both = (*found["model"], column)
    found.settle(MODEL, Guess(both, "open", both, msg("The rows also differ in “{column}”.", column=column)))


def _reconsider_metric(found: Understanding, values: Sequence[Any]) -> None:
    """Where the subsets are metrics, the first stands only if the others put the same model first."""
    rivals = [each for each in values if names.is_headline(str(each))]
    if not rivals or "subset" not in found.answers or found["design"] == Design.SINGLE or found.get("truth"):
        return
    frame, model, columns = found.table.frame, list(found["model"]), list(layout_of(found).columns)
    leaders = set()
    for metric, rows in frame[frame[found["subset_column"]].isin(rivals)].groupby(found["subset_column"]):
        means = rows.groupby(model)[columns[0]].mean() if model else rows[columns].mean()
        leaders.add(score_columns.leader(means, str(metric)))
    if len(leaders) > 1:
        guess = Guess(values[0], "open", why=score_columns.DISAGREE)
        found.settle(SUBSET, guess, values, question=METRIC.question)


def _measure(found: Understanding) -> Measurement | None:
    """The highest and the lowest model, while it is open which of the two is the best."""
    with suppress(InputError):
        board = compare_table(found.table.frame, replace(layout_of(found), higher_is_better=True))
        (top, *_, bottom) = board.ranking * 2
        high, low = (Number(board.scores[name].value, ",.5g") for name in (top, bottom))
        text = msg(
            "The scores run from {low} for “{b}” to {high} for “{a}”.", a=top, b=bottom, high=high, low=low
        )
        return Measurement(board.scores, text) if 1 < len(board.ranking) < MOST_MODELS else None
    return None
