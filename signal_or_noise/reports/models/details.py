"""Depth that only some designs have: other metrics, ROC curves, confusion tables and single data sets."""

import math
from functools import partial

import pandas as pd

from signal_or_noise.figures.models import roc_curves
from signal_or_noise.reports.blocks import Block, Chart, Folded, Grid, Note
from signal_or_noise.reports.models.wording import Words
from signal_or_noise.reports.numbers import p_value
from stats_core import Estimate
from stats_core.messages import msg
from stats_core.models import Decision, WithinDatasets
from stats_core.models.labels import ROWS_SHOWN
from stats_core.models.results import unbounded


def details(decision: Decision, words: Words) -> list[Block]:
    board, a, b = decision.leaderboard, decision.a, decision.b
    pair = [a] if b is None else [a, b]
    blocks: list[Block] = []
    if board.within and board.within.tested and b:
        blocks += _within(board.within, a, b, words)
    if board.others:
        metrics = _metrics(pair, words)
        blocks.append(metrics if b is None else Folded(msg("Other metrics"), [metrics]))
    if board.curves:
        curves = [(words.label(name), board.curves[name]) for name in dict.fromkeys([*pair, *board.ranking])]
        caption = msg(
            "Each curve covers every threshold. Nearer the top left is better, and the diagonal is chance."
        )
        title = msg("ROC curves")
        blocks.append(Folded(title, [Chart(title, partial(roc_curves, curves), caption)]))
    if board.confusion:
        matrices = [_confusion(board.confusion(name), name, words) for name in pair]
        blocks.append(Folded(msg("Confusion matrices"), matrices))
    if board.disagreements and b and len(rows := board.disagreements(a, b)):
        blocks.append(Folded(msg("Where the two disagree"), [_disagreements(rows, a, b, words)]))
    return blocks


def _metrics(pair: list[str], words: Words) -> Grid:
    rows = []
    for board in (words.board, *words.board.others.values()):
        each = Words(board, words.titles)
        row: list[object] = [each.with_direction(each.metric), *map(each.score_with_interval, pair)]
        if len(pair) > 1:
            gap = board.pair(*pair)
            row += [each.gap_in_words(gap.supported(board.confidence)), p_value(gap.deciding_p_value)]
        rows.append(row)
    headings = [msg("Metric"), *map(words.label, pair)]
    if len(pair) == 1:
        return Grid.of(msg("Every metric"), headings, rows)
    caption = msg("Choose the metric before you look: among several, one may pass by luck.")
    return Grid.of(msg("Every metric"), [*headings, msg("Difference"), msg("p-value")], rows, caption)


def _confusion(table: pd.DataFrame, model: str, words: Words) -> Grid:
    title = msg("What {model} predicted for each true class", model=words.quoted(model))
    predicted = [label or msg("Anything else") for label in table.columns]
    return Grid.of(title, [msg("True class"), *predicted], table.itertuples(name=None))


def _row_name(label: object) -> str:
    return " / ".join(map(str, label)) if isinstance(label, tuple) else str(label)


def _disagreements(rows: pd.DataFrame, a: str, b: str, words: Words) -> Grid:
    return Grid.of(
        msg("Examples with different answers"),
        [msg("Example"), *[msg("True class")] * ("truth" in rows), words.label(a), words.label(b)],
        [(_row_name(label), *cells) for label, *cells in rows.itertuples()],
        msg("These are the first {n}.", n=ROWS_SHOWN) if len(rows) == ROWS_SHOWN else None,
        sortable=True,
        raw=True,
    )


def _within(within: WithinDatasets, a: str, b: str, words: Words) -> list[Block]:
    rows = [
        (_row_name(name), words.gap_with_interval(unbounded(gap)), None, None)
        if math.isnan(p)
        else (_row_name(name), words.gap_with_interval(Estimate(gap, low, high)), p_value(p), p_value(naive))
        for name, gap, low, high, p, naive in within.pair(a, b).itertuples()
    ]
    difference = words.heading(msg("Difference"))
    headings = [msg("Data set"), difference, msg("p-value"), msg("p-value of the naive test")]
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
    grid = Grid.of(words.minus(a, b), headings, rows, caption)
    return [Note(text), Folded(msg("Each data set on its own"), [grid])]
