"""The charts and tables that show why: the gap, the leaderboard, and what the naive test would say."""

from functools import partial

from signal_or_noise.figures import models as figures
from signal_or_noise.figures.forest import Row
from signal_or_noise.figures.style import BLUE, GREEN, GREY, ORANGE
from signal_or_noise.reports.blocks import Block, Chart, Column, Folded, Grid, Note
from signal_or_noise.reports.models import details
from signal_or_noise.reports.models.method import NAIVE_TESTS, TESTS
from signal_or_noise.reports.models.wording import Words
from signal_or_noise.reports.numbers import p_heading, p_value
from stats_core import Estimate
from stats_core.messages import msg, sentences
from stats_core.models import Decision, Design, Friedman, Method, ModelComparison
from stats_core.models.results import MOST_DOTS


def evidence(decision: Decision, words: Words) -> list[Block]:
    """The leading chart, the rest of the pair's story, and the folded depth."""
    board = decision.leaderboard
    many = len(board.ranking) > 2
    ranking = _ranks(board.friedman, words) if board.friedman and many else _leaderboard(words)
    comparison, b = decision.comparison, decision.b
    blocks: list[Block] = [ranking]
    folded: list[Block] = []
    if comparison and b and comparison.p_value is not None and comparison.difference.high < float("inf"):
        gap = _gap(decision, b, comparison, words)
        blocks = [ranking, gap] if many or board.design == Design.INDEPENDENT else [gap]
        blocks += _remarks(comparison, board.confidence)
        folded.append(Folded(msg("Test statistics"), _tests(comparison, words)))
    table = _table(words)
    if board.design == Design.SINGLE:
        blocks.append(table)
    elif len(board.ranking) > 1:
        folded.append(Folded(msg("Every model’s score"), [table] if ranking in blocks else [ranking, table]))
    return [*blocks, *details.details(decision, words), *folded]


def _gap(decision: Decision, b: str, comparison: ModelComparison, words: Words) -> Chart:
    board = decision.leaderboard
    rows = [Row(msg("Correct test"), (decision.gap or comparison.difference).scaled(words.factor))]
    if comparison.naive:
        rows.append(Row(msg("Naive test"), comparison.naive.scaled(words.factor), ORANGE))
    elif comparison.method == Method.TWO_RATES:
        rows = [Row(msg("Difference"), rows[0].estimate)]
    gaps = board.gaps(decision.a, b)
    caption = [msg("Bars are 95% confidence intervals. If one crosses zero, either model could be ahead.")]
    caption.append(msg("Test: {test}.", test=TESTS[comparison.method]))
    caption += [msg("Differences inside the grey band are too small to matter.")] * bool(decision.margin)
    caption += [msg("Each dot is one row.")] * (gaps is not None)
    axis = words.with_direction(words.heading(msg("Difference")))
    dots = {} if gaps is None else {0: gaps * words.factor}
    return Chart(
        words.minus(decision.a, b),
        partial(figures.dotted_forest, rows, dots, axis, margin=decision.margin * words.factor),
        sentences(*caption),
    )


def _leaderboard(words: Words) -> Chart:
    board = words.board
    tested = board.design != Design.SINGLE and len(board.ranking) > 1
    rows, dots = [], {}
    for at, name in enumerate(board.ranking):
        score = board.scores[name].scaled(words.factor)
        score = score if words.has_interval(name) else Estimate(score.value, score.value, score.value)
        if not tested:
            rows.append(Row(words.label(name), score))
        elif at == 0:
            rows.append(Row(msg("{name} ★", name=words.label(name)), score, GREEN))
        elif name in board.tied_with_best:
            rows.append(Row(msg("{name} ≈", name=words.label(name)), score, BLUE))
        else:
            rows.append(Row(words.label(name), score, GREY))
        if board.design == Design.INDEPENDENT and board.values is not None and len(board.values) <= MOST_DOTS:
            dots[at] = board.values[name].dropna().to_numpy() * words.factor
    axis = words.with_direction(msg("{title} (%)", title=words.metric) if words.percent else words.metric)
    caption = msg("★ is the best, and ≈ is not significantly worse. Bars are 95% confidence intervals.")
    return Chart(
        msg("Leaderboard") if len(rows) > 1 else msg("The score and its interval"),
        partial(figures.dotted_forest, rows, dots, axis, reference=None),
        caption if tested else None,
    )


def _ranks(friedman: Friedman, words: Words) -> Chart:
    ranking = words.board.ranking
    cliques = [(ranking.index(each[0]), ranking.index(each[-1])) for each in words.board.cliques()]
    labels, ranks = [words.label(name) for name in ranking], [friedman.mean_ranks[name] for name in ranking]
    return Chart(
        msg("How the models rank across data sets"),
        partial(figures.critical_difference, labels, ranks, cliques, friedman.critical_difference),
        msg(
            "Orange bars join models that do not differ significantly. The grey line is Nemenyi’s critical "
            "difference, {ruler:.2f} ranks.",
            ruler=friedman.critical_difference,
        ),
    )


def _remarks(comparison: ModelComparison, confidence: float) -> list[Block]:
    """What the naive test would say, and why an interval is wider than the pair's own."""
    if comparison.method == Method.MCNEMAR and not (comparison.above or comparison.below):
        text = msg("The two models got exactly the same examples right. Check that one is not a copy.")
        return [Note(text, "caution")]
    notes: list[Block] = []
    real, naive, p = 0 not in comparison.supported(confidence), comparison.naive_p_value, comparison.p_value
    if naive is not None:
        agrees = (naive < 1 - confidence) == real
        misleads = msg("miss this difference") if real else msg("claim a difference here")
        text = msg(
            "A common mistake: {mistake}. It would {effect} (p-value {naive} instead of {right}).",
            mistake=NAIVE_TESTS[comparison.method],
            effect=msg("reach the same conclusion here") if agrees else misleads,
            naive=p_value(naive),
            right=p_value(comparison.deciding_p_value),
        )
        notes.append(Note(text, None if agrees else "caution"))
    if comparison.method == Method.TWO_RATES:
        text = msg("On a shared test set, knowing how often they disagree gives a sharper answer.")
        notes.append(Note(text))
    if not real and 0 not in comparison.difference:
        why = (
            msg("Alone, this pair would differ significantly, but not after allowing for the other models.")
            if p is not None and p < 1 - confidence
            else msg("The exact test is not quite significant.")
        )
        notes.append(Note(sentences(why, msg("So the interval is extended to zero."))))
    return notes


def _tests(comparison: ModelComparison, words: Words) -> list[Block]:
    tests = [(TESTS[comparison.method], comparison.difference, comparison.p_value, comparison.p_adjusted)]
    if comparison.naive:
        tests.append((msg("Naive test"), comparison.naive, comparison.naive_p_value, None))
    rows = [(test, words.gap_with_interval(gap), *map(p_value, p)) for test, gap, *p in tests]
    adjusted = None if comparison.p_adjusted is None else p_heading(True)
    headings = [msg("Test"), words.heading(msg("Difference")), p_heading(False), adjusted]
    tally = msg(
        "The first model’s score is higher on {above} rows, the same on {level} and lower on {below}.",
        above=comparison.above,
        level=comparison.level,
        below=comparison.below,
    )
    blocks: list[Block] = [
        Grid.of(msg("The pair"), headings, rows, None if comparison.above is None else tally)
    ]
    if comparison.published_p_value is not None:
        text = msg(
            "Nadeau and Bengio’s published test, which counts repeats as more data, gives p {p}.",
            p=p_value(comparison.published_p_value),
        )
        blocks.append(Note(text))
    if (friedman := words.board.friedman) and len(words.board.ranking) > 2:
        text = msg(
            "Friedman’s test that all models rank alike: χ² {chi2:.2f} ({tied:.2f} allowing for ties), F "
            "{f:.2f}, p {p}.",
            chi2=friedman.chi2,
            tied=friedman.chi2_tie_corrected,
            f=friedman.f,
            p=p_value(friedman.p_value),
        )
        blocks.append(Note(text))
    return blocks


def _table(words: Words) -> Grid:
    board = words.board
    rows = []
    for name in board.ranking:
        standing: list[object] = [None, None, msg("best")]
        if against := board.against_best.get(name):
            result = msg("not significantly worse") if name in board.tied_with_best else msg("worse")
            gap = words.gap_with_interval(against.supported(board.confidence))
            standing = [gap, p_value(against.deciding_p_value), result]
        rank = board.friedman and board.friedman.mean_ranks[name]
        rows.append([words.name(name), words.score_with_interval(name), rank, *standing])
    tested = board.design != Design.SINGLE
    headings = [
        msg("Model"),
        words.metric,
        Column(msg("Mean rank"), ".2f") if board.friedman else None,
        words.heading(msg("Against the best")) if board.against_best else None,
        p_heading(len(board.ranking) > 2) if tested else None,
        msg("Result") if tested else None,
    ]
    return Grid.of(msg("Ranking"), headings, rows)
