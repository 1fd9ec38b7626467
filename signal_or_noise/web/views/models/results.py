"""Compare the results in a table."""

from dataclasses import replace
from typing import Any

from signal_or_noise.datasets import Dataset
from signal_or_noise.reports.models import compare
from signal_or_noise.reports.models.wording import DESIGNS, DIRECTIONS, METRICS
from signal_or_noise.web import controls, uploads
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from stats_core import models
from stats_core.messages import msg
from stats_core.models import Design, Layout, Leaderboard


def margin() -> float:
    return controls.number(
        "margin",
        msg("Gap too small to matter"),
        compare.MARGIN,
        0.0,
        50.0,
        step=0.5,
        help=msg(
            "In points out of 100 for accuracy, AUC and the like, so 1 is 0.01. Otherwise in percent of the "
            "best score."
        ),
    )


def show(page: Page) -> None:
    with page.controls:
        data = uploads.pick(compare.EXAMPLES)
        results = compute(compare.gather, [data, *_joined(data)])
    layout = _layout(page, data, results)
    with page.controls:
        layout, board = (_metric if layout.design.has_truth else _direction)(data, results, layout)
    pair: list[str] = []
    if len(board.ranking) > 1:
        with page.controls if len(board.ranking) > 2 else page.more:
            pair.append(controls.choice("a", msg("Compare"), board.ranking, about=results.data))
            others = [name for name in board.ranking if name != pair[0]]
            pair.append(controls.choice("b", msg("With"), others, about=results.data))
    with page.more:
        within = margin()
    page.show(compute(compare.compare, results, layout, pair, within, board))


def _joined(data: Dataset) -> list[Dataset]:
    """The other models' logs, when each file holds one model."""
    files = {} if data.is_example else {each.key: each for each in uploads.uploaded() if each.key != data.key}
    if not files:
        return []
    alike = [
        key
        for key, each in files.items()
        if len(each.frame.columns.intersection(data.frame.columns)) >= 0.8 * data.frame.shape[1]
        and compute(compare.is_one_model, data)
    ]
    names = {key: each.name for key, each in files.items()}
    return [
        files[key] for key in controls.choices("join", msg("Other models’ files"), names, alike, about=data)
    ]


def _own(name: str, data: Dataset, results: compare.Results) -> tuple[str, Dataset | None]:
    """A control's name and what it is about. Each example keeps its own settings in the link."""
    code = next((each.code for each in compare.EXAMPLES if data.is_example and each.title == data.name), None)
    return (f"{code}-{name}", None) if code else (name, results.data)


def _layout(page: Page, data: Dataset, results: compare.Results) -> Layout:
    table, known = results.data, dict[str, Any]()
    columns = list(table.frame.columns)
    layout = compute(compare.guess, results)

    def settle(field: str, value: object) -> Layout:
        """Guess the rest again when the visitor overrules a guess."""
        if value == getattr(layout, field):
            return layout
        known[field] = value
        return compute(compare.guess, results, **known)

    with page.reading(unsure=not layout.sure):
        if layout.only:
            column = layout.only[0]
            title = msg("Rows whose “{column}” is", column=column)
            layout = settle("only", (column, controls.choice("only", title, layout.options, about=table)))
        name, about = _own("row", data, results)
        layout = settle(
            "design", controls.choice(name, msg("One row is"), DESIGNS, layout.design, about=about)
        )
        title = msg("Column that names the model")
        layout = settle("model", controls.optional_column("model", title, columns, layout.model, about=table))
        if layout.design.has_truth and columns:
            layout = settle(
                "truth", controls.choice("truth", msg("True values"), columns, layout.truth, about=table)
            )
        if layout.model:
            guessed = next(iter(layout.columns), None)
            value = controls.optional_column("value", msg("Column of results"), columns, guessed, about=table)
            layout = settle("columns", (value,) if value else ())
        else:
            listed = layout.columns if len(layout.columns) <= 200 else ()
            layout = settle(
                "columns", controls.choices("columns", msg("Models"), columns, listed, about=table)
            )
        layout = replace(layout, **_details(layout, data, results))
    page.read_as(compare.reading(layout))
    return layout


def _details(layout: Layout, data: Dataset, results: compare.Results) -> dict[str, Any]:
    table, chosen = results.data, dict[str, Any]()
    rest = [name for name in table.frame.columns if name not in (layout.model, *layout.columns)]
    if layout.design.is_paired and (layout.model or layout.keys):
        chosen["keys"] = controls.choices("keys", msg("Rows are matched on"), rest, layout.keys, about=table)
    if layout.classes:
        chosen["positive"] = controls.choice(
            "positive", msg("Positive class"), layout.classes, layout.positive, about=table
        )
    if layout.folds:
        name, about = _own("folds", data, results)
        hint = msg("The k of k-fold: 10 for ten repeats of 10-fold. Files rarely say.")
        chosen["folds"] = controls.number(
            name, msg("Folds in one repeat"), layout.folds, 2, 10**7, help=hint, about=about
        )
        name, about = _own("published", data, results)
        hint = msg("Nadeau and Bengio’s test as published. It finds more differences, false ones included.")
        chosen["published"] = controls.toggle(name, msg("Count repeats as more data"), help=hint, about=about)
    if layout.design in (Design.PAIRED, Design.ERRORS):
        chosen["cluster"] = controls.optional_column(
            "cluster", msg("Cluster"), rest, layout.cluster, about=table
        )
    return chosen


def _metric(data: Dataset, results: compare.Results, layout: Layout) -> tuple[Layout, Leaderboard]:
    board = compute(compare.analyze, results, layout)
    ready = (board.metric, *board.others)
    # With very many classes, the other metrics of labels are worked out only when they are asked for.
    codes = models.METRICS[layout.design] if layout.design == Design.LABELS else ready
    name, about = _own("metric", data, results)
    metric = controls.choice(name, msg("Judged by"), {code: METRICS[code] for code in codes}, about=about)
    layout = replace(layout, metric=metric)
    if metric in ready:
        return layout, compute(Leaderboard.by, board, metric)
    return layout, compute(compare.analyze, results, layout)


def _direction(data: Dataset, results: compare.Results, layout: Layout) -> tuple[Layout, Leaderboard]:
    name, about = _own("better", data, results)
    directions = {"higher": DIRECTIONS[True], "lower": DIRECTIONS[False]}
    guessed = "higher" if layout.higher_is_better else "lower"
    chosen = controls.choice(name, msg("Goal"), directions, guessed, about=about)
    layout = replace(layout, higher_is_better=chosen == "higher")
    return layout, compute(compare.analyze, results, layout)
