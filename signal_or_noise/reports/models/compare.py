"""Is one model better than another, from a table of results or from two typed accuracies?"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from signal_or_noise.datasets import Dataset, Example, Source, call
from signal_or_noise.reports.blocks import Note, Report
from signal_or_noise.reports.models.evidence import evidence
from signal_or_noise.reports.models.method import TESTS, method
from signal_or_noise.reports.models.verdict import key_figures, verdict
from signal_or_noise.reports.models.wording import DESIGNS, Words
from signal_or_noise.reports.snippets import snippet
from stats_core import models
from stats_core.messages import Message, msg
from stats_core.models import Decision, Layout, Leaderboard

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


@dataclass(frozen=True)
class Results:
    """The files as they were read, and the one plain table that they make."""

    sources: tuple[Dataset, ...]
    data: Dataset


def gather(sources: Sequence[Dataset]) -> Results:
    named: dict[str, Dataset] = {}
    for at, each in enumerate(sources, 1):
        name = each.name if isinstance(each.name, str) else "example"
        named[f"{at}/{name}" if name in named else name] = each
    table = models.tidy({name: each.table for name, each in named.items()})
    code = call("models.tidy", {name: Source(each.code) for name, each in named.items()})
    first, key = sources[0], repr([each.key for each in sources])
    unchanged = table.frame is first.frame
    return Results(
        tuple(sources), replace(first, table=table, code=first.code if unchanged else code, key=key)
    )


def guess(results: Results, **known: Any) -> Layout:
    return models.guess(results.data.frame, **known)


def is_one_model(data: Dataset) -> bool:
    """Whether a file is one model's log, which can be joined with others like it."""
    layout = guess(gather([data]))
    return len(layout.columns) == 1 and layout.model is None


def analyze(results: Results, layout: Layout) -> Leaderboard:
    return models.analyze(results.data.frame, layout)


def reading(layout: Layout) -> Message:
    """The guess, in one line."""
    row = DESIGNS[layout.design]
    if not layout.columns:
        return msg("No column of scores or predictions is chosen.")
    if layout.model:
        line = msg(
            "One row is {row}. “{model}” names the model and “{column}” holds its result.",
            row=row,
            model=layout.model,
            column=layout.columns[0],
        )
    else:
        line = msg(
            "One row is {row}. Models: {names}.",
            row=row,
            names=[msg("“{name}”", name=each) for each in layout.columns],
        )
    if layout.truth and layout.positive:
        return msg(
            "{line} The truth is “{truth}”, with “{label}” as positive.",
            line=line,
            truth=layout.truth,
            label=layout.positive,
        )
    if layout.truth:
        line = msg("{line} The truth is “{truth}”.", line=line, truth=layout.truth)
    if layout.folds:
        return msg("{line} Read as {folds}-fold.", line=line, folds=layout.folds)
    if layout.cluster:
        return msg("{line} Rows are clustered by “{column}”.", line=line, column=layout.cluster)
    return line


def report(decision: Decision, words: Words, **parts: Any) -> Report:
    """The report on a decision. `parts` add to or replace its fields."""
    board = decision.leaderboard
    settings = [
        (msg("One row is"), DESIGNS[board.design]),
        (msg("Judged by"), msg("{metric}, {direction}", metric=words.metric, direction=words.direction)),
        (msg("Margin"), words.exact(decision.margin)),
        *parts.pop("settings", ()),
    ]
    plain = Report(
        title=msg("Model comparison"),
        verdict=verdict(decision, words),
        figures=key_figures(decision, words),
        blocks=evidence(decision, words),
        method=method(decision),
        settings=settings,
        result=decision,
        question=(
            decision.b
            and msg(
                "{a} scores {first} and {b} scores {second}. Is the gap real, or noise?",
                a=words.quoted(decision.a),
                b=words.quoted(decision.b),
                first=words.score(decision.a),
                second=words.score(decision.b),
            )
        )
        or None,
    )
    return replace(plain, **parts)


def compare(
    results: Results,
    layout: Layout,
    pair: Sequence[str] = (),
    margin: float = MARGIN,
    board: Leaderboard | None = None,
) -> Report:
    """`margin` is in points or percent. `board` saves the analysis where the caller already has it."""
    board = board or analyze(results, layout)
    decision = board.decide(*pair, margin=board.margin(margin))
    given = {
        each.name: value
        for each in fields(layout)
        if each.repr and (value := getattr(layout, each.name)) != each.default
    }
    columns = [
        (msg("Columns read"), layout.columns),
        (msg("Column that names the model"), layout.model),
        (msg("Rows are matched on"), layout.keys),
        (msg("True values"), layout.truth),
        (msg("Positive class"), board.positive),
        (msg("Folds in one repeat"), layout.folds),
        (msg("Test of folds"), layout.published and TESTS[models.Method.CORRECTED_T]),
        (msg("Cluster"), layout.cluster),
    ]
    made = report(
        decision,
        Words(board),
        settings=[(title, value) for title, value in columns if value],
        sources=results.sources,
        snippet=snippet(
            table=results.data.code,
            layout=call("models.Layout", **given),
            board="models.analyze(table.frame, layout)",
            result=call("board.decide", *pair, margin=decision.margin),
        ),
    )
    lead, *rest = made.blocks
    return replace(made, blocks=[*_doubts(layout, board), lead, *map(Note, results.data.table.notes), *rest])


def _doubts(layout: Layout, board: Leaderboard) -> list[Note]:
    """Any table of features with a yes-or-no outcome can also be read as one of scores."""
    probabilities = "brier" in (board.metric, *board.others)
    named = layout.model or all(
        models.suggests_model(name) or "score" in name.lower() for name in layout.columns
    )
    if layout.design != models.Design.SCORES or probabilities or named:
        return []
    text = msg(
        "Each column is taken for a model’s scores. If they are features, use “Train and compare” instead."
    )
    return [Note(text, "caution")]


def typed(a: float, b: float, n: int, disagreements: int | None = None, margin: float = MARGIN) -> Report:
    """Accuracies in percent. The verdict is about B, the challenger."""
    shares = round(a / 100, 12), round(b / 100, 12)
    board = models.compare_accuracies(*shares, n, disagreements=disagreements)
    decision = board.decide("B", "A", margin=board.margin(margin))
    counts = [(msg("Examples"), n), (msg("Examples that only one got right"), disagreements)]
    return report(
        decision,
        Words(board),
        settings=[(title, value) for title, value in counts if value is not None],
        snippet=snippet(
            board=call("models.compare_accuracies", *shares, n, disagreements=disagreements),
            result=call("board.decide", "B", "A", margin=decision.margin),
        ),
    )
