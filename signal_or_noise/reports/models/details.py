"""Depth that only some designs have: other metrics, ROC curves, confusion tables and single data sets."""

from functools import partial

import pandas as pd

from signal_or_noise.figures.models import roc_curves
from signal_or_noise.reports.blocks import Block, Chart, Column, Folded, Grid, Note
from signal_or_noise.reports.models.wording import Words
from signal_or_noise.reports.numbers import p_value
from stats_core import Estimate
from stats_core.messages import msg
from stats_core.models import Decision, WithinDatasets
from stats_core.models.labels import ROWS_SHOWN


def details(decision: Decision, words: Words) -> list[Block]:
    board, a, b = decision.leaderboard, decision.a, decision.b
    pair = [a] if b is None else [a, b]
    blocks: list[Block] = []
    if board.within and board.within.tested and b:
        blocks += _within(board.within, a, b, words)
    if board.others:
        blocks.append(
            _metrics(pair, words) if b is None else Folded(msg("Other metrics"), [_metrics(pair, words)])
        )
    if board.curves:
        curves = [(words.label(name), board.curves[name]) for name in dict.fromkeys([*pair, *board.ranking])]
        caption = msg(
            "Each curve covers every threshold. Nearer the top left is better, and the diagonal is chance."
        )
        blocks.append(
            Folded(msg("ROC curves"), [Chart(msg("ROC curves"), partial(roc_curves, curves), caption)])
        )
    if board.confusion:
        blocks.append(
            Folded(
                msg("Confusion matrices"), [_confusion(board.confusion(name), name, words) for name in pair]
            )
        )
    if board.disagreements and b and len(rows := board.disagreements(a, b)):
        blocks.append(Folded(msg("Where the two disagree"), [_disagreements(rows, a, b, words)]))
    return blocks


def _metrics(pair: list[str], words: Words) -> Grid:
    records = []
    for board in (words.board, *words.board.others.values()):
        each = Words(board, words.titles)
        record: dict[str, object] = {
            "metric": msg("{metric}, {direction}", metric=each.metric, direction=each.direction)
        }
        record |= {str(at): each.score_with_interval(name) for at, name in enumerate(pair)}
        if len(pair) > 1:
            comparison = board.pair(*pair)
            record["gap"] = each.gap_in_words(comparison.supported(board.confidence))
            record["p"] = p_value(comparison.deciding_p_value)
        records.append(record)
    columns = {"metric": Column(msg("Metric"))} | {
        str(at): Column(words.label(name)) for at, name in enumerate(pair)
    }
    if len(pair) == 1:
        return Grid(msg("Every metric"), pd.DataFrame(records), columns)
    columns |= {"gap": Column(msg("Difference")), "p": Column(msg("p-value"))}
    caption = msg("Choose the metric before you look: among several, one may pass by luck.")
    return Grid(msg("Every metric"), pd.DataFrame(records), columns, caption)


def _confusion(table: pd.DataFrame, model: str, words: Words) -> Grid:
    frame = pd.DataFrame(table.to_numpy()).rename(columns=str).assign(truth=list(table.index))
    predicted = {str(at): Column(label or msg("Anything else")) for at, label in enumerate(table.columns)}
    title = msg("What {model} predicted for each true class", model=words.quoted(model))
    return Grid(title, frame, {"truth": Column(msg("True class")), **predicted})


def _row_names(index: pd.Index) -> list[str]:
    return [" / ".join(map(str, each)) if isinstance(each, tuple) else str(each) for each in index]


def _disagreements(rows: pd.DataFrame, a: str, b: str, words: Words) -> Grid:
    titles = {"truth": Column(msg("True class")), "a": Column(words.label(a)), "b": Column(words.label(b))}
    return Grid(
        msg("Examples with different answers"),
        rows.assign(row=_row_names(rows.index)).reset_index(drop=True),
        {"row": Column(msg("Example")), **{name: titles[name] for name in rows.columns}},
        msg("These are the first {n}.", n=ROWS_SHOWN) if len(rows) == ROWS_SHOWN else None,
        sortable=True,
        raw=True,
    )


def _within(within: WithinDatasets, a: str, b: str, words: Words) -> list[Block]:
    tests = within.pair(a, b)[["value", "low", "high", "p_value", "naive_p_value"]]
    records = [
        (name, words.gap_with_interval(Estimate(value, low, high)), p_value(p), p_value(naive))
        if p == p
        else (name, words.gap_with_interval(Estimate(value, -float("inf"), float("inf"))), None, None)
        for name, (value, low, high, p, naive) in zip(_row_names(tests.index), tests.to_numpy(), strict=True)
    ]
    columns = {
        "name": Column(msg("Data set")),
        "gap": Column(words.heading(msg("Difference"))),
        "p": Column(msg("p-value")),
        "naive": Column(msg("p-value of the naive test")),
    }
    text = msg(
        "Testing every pair of models on each data set’s own folds finds {right} differences in {tested} "
        "tests. A plain paired t-test would claim {naive}.",
        right=within.significant,
        tested=within.tested,
        naive=within.naive_significant,
    )
    caption = msg(
        "Read as {folds}-fold cross-validation. A difference that is the same on every fold cannot be "
        "tested. The p-values are not adjusted for the number of data sets.",
        folds=within.folds,
    )
    title = msg("{a} minus {b}", a=words.quoted(a), b=words.quoted(b))
    grid = Grid(title, pd.DataFrame(records, columns=list(columns)), columns, caption)
    return [Note(text), Folded(msg("Each data set on its own"), [grid])]
