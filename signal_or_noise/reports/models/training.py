"""Models trained on the user's table, against each other and against doing nothing."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from signal_or_noise.datasets import Dataset, Example, Source, call
from signal_or_noise.reports.blocks import Block, Folded, Grid, Note, Report
from signal_or_noise.reports.models.compare import MARGIN, report
from signal_or_noise.reports.models.wording import Words
from signal_or_noise.reports.snippets import snippet
from stats_core import models
from stats_core.messages import msg, plural, quoted, sentences
from stats_core.models import Trained
from stats_core.models.learners import BASELINE

EXAMPLES = [
    Example("wine", msg("scikit-learn: wines"), models.wine_example),
    Example("diabetes", msg("scikit-learn: diabetes"), models.diabetes_example),
]
LEARNERS = {
    "linear": msg("Linear model"),
    "tree": msg("Decision tree"),
    "forest": msg("Random forest"),
    "boosting": msg("Boosting"),
    "neighbours": msg("Nearest neighbours"),
}
TITLES = {BASELINE: msg("Baseline"), **LEARNERS}
SPLITS = {
    "shuffled": msg("At random"),
    "grouped": msg("Keeping groups together"),
    "time": msg("In time order"),
}


def train(data: Dataset, target: str, options: Mapping[str, Any], **running: Any) -> Trained:
    return models.train_and_compare(data.frame, target, **options, **running)


def training(
    data: Dataset,
    trained: Trained,
    options: Mapping[str, Any],
    metric: str | None = None,
    margin: float = MARGIN,
) -> Report:
    if options.get("published"):
        trained = replace(trained, leaderboard=trained.as_published)
    trained = trained.judged(metric, margin=margin)
    board, decision = trained.leaderboard, trained.decision
    assert decision is not None
    words = Words(board, TITLES)
    best = next(name for name in board.ranking if name != BASELINE)
    learned = board.decide(best, BASELINE)
    written = {
        name: Source(f"models.{value!r}") if isinstance(value, models.Limits) else value
        for name, value in options.items()
    }
    made = report(
        decision,
        words,
        settings=[
            (msg("Target"), trained.target),
            (msg("Split the rows"), SPLITS[trained.split]),
            *([(msg("Group or time column"), options["by"])] if options.get("by") else []),
            (msg("Rows"), trained.rows),
            (msg("Columns used"), trained.features),
        ],
        sources=[data],
        result=trained,
        snippet=snippet(
            table=data.code,
            trained=call("models.train_and_compare", Source("table.frame"), trained.target, **written),
            result=call("trained.judged", board.metric, margin=margin),
        ),
    )
    blocks = list(made.blocks)
    if decision.b != BASELINE and learned.gap:
        model, gap = words.quoted(best), words.gap_in_words(learned.gap)
        text = msg("{model} beats the baseline: the difference is {gap}.", model=model, gap=gap)
        blocks.insert(1, Note(text))
    how = msg(
        "Every model gets the same folds. Blanks are filled, numbers scaled and categories encoded inside "
        "each fold, from its training rows only. The baseline always answers with the commonest class or "
        "the mean. Nothing is tuned."
    )
    return replace(made, blocks=[*_leaks(trained), *blocks, *_left_out(trained)], method=[how, *made.method])


def _leaks(trained: Trained) -> list[Block]:
    if not trained.leaks:
        return []
    names = [quoted(each) for each in trained.leaks]
    text = msg("Possible leak: the target is predicted almost perfectly by {names} alone.", names=names)
    kept = msg("Check that this is known before the outcome.")
    dropped = msg("The models were trained without it.")
    return [Note(sentences(text, dropped if trained.leaks[0] in trained.left_out else kept), "caution")]


def _left_out(trained: Trained) -> list[Block]:
    if not trained.left_out:
        return []
    title = plural("{n} column was not used", "{n} columns were not used", n=len(trained.left_out))
    grid = Grid.of(msg("Columns left out"), [msg("Column"), msg("Reason")], trained.left_out.items())
    return [Folded(title, [grid])]
