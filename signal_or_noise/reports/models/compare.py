"""Is one model better than another, from a table of results or from two typed accuracies?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from signal_or_noise.datasets import Dataset, Example, Source, call
from signal_or_noise.reports.blocks import Note, Report
from signal_or_noise.reports.models.evidence import evidence
from signal_or_noise.reports.models.method import TESTS, method
from signal_or_noise.reports.models.verdict import key_figures, verdict
from signal_or_noise.reports.models.wording import Words
from signal_or_noise.reports.snippets import snippet
from stats_core import models
from stats_core.messages import Message, msg
from stats_core.models import Decision, Leaderboard
from stats_core.models.roles import leaderboard
from stats_core.roles import Understanding

MARGIN = 1.0
EXAMPLES = [
    Example("lesson", msg("Simulated: 30 test sets"), models.lesson_example),
    Example("labels", msg("Simulated: labels"), models.labels_example),
    Example("scores", msg("Simulated: probabilities"), models.probabilities_example),
    Example("prices", msg("Simulated: prices"), models.prices_example),
    Example("questions", msg("Simulated: LLM questions"), models.questions_example),
    Example("folds", msg("Simulated: 100 folds"), models.folds_example),
    Example("datasets", msg("Simulated: 24 data sets"), models.datasets_example),
    Example("runs", msg("Simulated: six seeds"), models.runs_example),
]


def by_name(sources: Sequence[Dataset]) -> dict[str, Dataset]:
    named: dict[str, Dataset] = {}
    for at, each in enumerate(sources, 1):
        name = str(each.name)
        named[f"{at}/{name}" if name in named else name] = each
    return named


def understand(sources: Sequence[Dataset], **given: Any) -> Understanding:
    return models.understand({name: each.table for name, each in by_name(sources).items()}, **given)


def report(decision: Decision, words: Words, said: Sequence[Message] = (), **parts: Any) -> Report:
    """The report on a decision. `said` are notes that it need not repeat, and `parts` replace its fields."""
    settings = [
        (msg("Metric"), words.with_direction(words.metric)),
        (msg("Margin"), words.exact(decision.margin)),
        *parts.pop("settings", ()),
    ]
    notes = [Note(note) for note in decision.leaderboard.notes[len(said) :]]
    plain = Report(
        title=msg("Model comparison"),
        verdict=verdict(decision, words),
        figures=key_figures(decision, words),
        blocks=[*notes, *evidence(decision, words)],
        method=method(decision),
        settings=settings,
        result=decision,
    )
    return replace(plain, **parts)


def compare(
    sources: Sequence[Dataset],
    found: Understanding,
    pair: Sequence[str] = (),
    margin: float = MARGIN,
    board: Leaderboard | None = None,
) -> Report:
    """`margin` is in points or percent. `board` saves the analysis where the caller already has it."""
    board = board or leaderboard(found)
    decision = board.decide(*pair, margin=board.margin(margin))
    files = {name: Source(each.code) for name, each in by_name(sources).items()}
    return report(
        decision,
        Words(board),
        found.left_out,
        settings=[(msg("Test of folds"), TESTS[models.Method.CORRECTED_T])] * found.get("published", False),
        sources=sources,
        understood=[found],
        snippet=snippet(
            table=sources[0].code if len(sources) == 1 else call("dict", files),
            board=call("models.analyze", Source("table"), **found.arguments),
            result=call("board.decide", *pair, margin=decision.margin),
        ),
    )


def typed(
    a: float,
    b: float,
    n: int,
    disagreements: int | None = None,
    margin: float = MARGIN,
    *,
    example: bool = False,
) -> Report:
    """Accuracies in percent. The verdict is about B, the challenger."""
    shares = round(a / 100, 12), round(b / 100, 12)
    board = models.compare_accuracies(*shares, n, disagreements=disagreements)
    decision = board.decide("B", "A", margin=board.margin(margin))
    counts = [(msg("Examples"), n), (msg("Examples that only one got right"), disagreements)]
    return report(
        decision,
        Words(board),
        example=example,
        settings=[(title, value) for title, value in counts if value is not None],
        snippet=snippet(
            board=call("models.compare_accuracies", *shares, n, disagreements=disagreements),
            result=call("board.decide", "B", "A", margin=decision.margin),
        ),
    )
