"""The answer about two models, in a sentence and a few figures."""

import math

from signal_or_noise.reports.blocks import KeyFigure, Verdict
from signal_or_noise.reports.models.wording import Words, rows
from signal_or_noise.reports.numbers import rounded, with_interval
from stats_core import Estimate
from stats_core.messages import Message, Number, msg, quoted, sentences
from stats_core.models import Decision, Design, Outcome


def verdict(decision: Decision, words: Words) -> Verdict:
    board = decision.leaderboard
    if decision.b is None or decision.gap is None or decision.comparison is None:
        return _one_model(decision, words)
    a, b = words.quoted(decision.a), words.quoted(decision.b)
    lead = decision.gap.scaled(1 if board.higher_is_better else -1)
    match decision.outcome:
        case Outcome.BETTER | Outcome.WORSE:
            size = lead.scaled(math.copysign(words.factor, lead.value))
            by = with_interval(size, unit=words.amount)
            by = msg("{gap} on a typical data set", gap=by) if board.friedman else by
            if decision.outcome == Outcome.BETTER:
                return Verdict(
                    msg("{a} is better than {b} by {gap}.", a=a, b=b, gap=by), "good", _leaders(words)
                )
            return Verdict(msg("{a} is worse than {b} by {gap}.", a=a, b=b, gap=by), "bad", _leaders(words))
        case Outcome.SAME:
            text = msg(
                "{a} and {b} are the same to within {margin}: the difference is {gap}.",
                a=a,
                b=b,
                margin=words.exact(decision.margin),
                gap=words.gap_in_words(decision.gap),
            )
            real = 0 not in decision.gap and msg("The gap is real, but smaller than your margin.")
            advice = msg("Choose between them on cost, speed or simplicity.")
            return Verdict(text, "neutral", sentences(real or None, advice))
        case Outcome.CONSTANT_GAP if not lead.value:
            text = msg("{a} and {b} have exactly the same results.", a=a, b=b)
            return Verdict(text, "neutral", msg("Check that one is not a copy of the other."))
        case Outcome.CONSTANT_GAP:
            a, b = (a, b) if lead.value > 0 else (b, a)
            every = words.exact(abs(lead.value))
            text = msg("{a} is ahead of {b} by exactly {gap} every time.", a=a, b=b, gap=every)
            advice = msg("A gap that never varies cannot be tested. Check for rounding or a copy.")
            return Verdict(text, "caution", advice)
        case Outcome.UNTESTED:
            text = msg(
                "No test is possible: {a} scores {first} and {b} scores {second}, but with one score each, "
                "the gap could be noise.",
                a=a,
                b=b,
                first=words.score(decision.a),
                second=words.score(decision.b),
            )
            advice = msg("Use a file with a score for each fold or seed, or with each example’s prediction.")
            return Verdict(text, "caution", advice)
    return Verdict(_unclear(a, b, lead, words), "caution", _more(decision, words))


def _one_model(decision: Decision, words: Words) -> Verdict:
    board = decision.leaderboard
    text = msg(
        "{metric} is {score}, from {rows}.",
        metric=words.metric,
        score=words.score_with_interval(decision.a),
        rows=rows(board.design, board.n),
    )
    advice = msg("There is only one model here. Add another’s column or file to compare them.")
    return Verdict(text, "neutral", advice)


def _unclear(a: Message, b: Message, lead: Estimate, words: Words) -> Message:
    if math.isinf(lead.high):
        few = rows(words.board.design, words.board.n)
        return msg("Cannot tell yet whether {a} is better than {b}: {rows} are too few.", a=a, b=b, rows=few)
    _, low, high = rounded(lead.scaled(words.factor))
    worse, better = words.amount(Number(-low.value, low.spec)), words.amount(high)
    return msg(
        "Cannot tell yet whether {a} is better than {b}: it could be anywhere from {worst} to {best}.",
        a=a,
        b=b,
        worst=msg("{gap} worse", gap=worse) if lead.low else msg("no better"),
        best=msg("{gap} better", gap=better) if lead.high else msg("no worse"),
    )


def _more(decision: Decision, words: Words) -> Message | None:
    board, needed = decision.leaderboard, decision.needed
    if needed is None or decision.gap is None:
        return None
    size = max(abs(decision.gap.value), decision.margin) * words.factor
    gap = words.amount(Number(size, ".2g" if size < 10 else ",.0f"))
    if board.design == Design.FOLDS:
        return msg(
            "Detecting a difference of {gap} would take about {times} times as much data. "
            "More folds add little.",
            gap=gap,
            times=Number(max(needed / board.n, 1.1), ",.0f" if needed > 3 * board.n else ".1f"),
        )
    step = 10 ** max(len(str(needed)) - 2, 0)
    total = math.ceil(needed / step) * step
    return msg(
        "Detecting a difference of {gap} would take about {total}, which is {more} more than now.",
        gap=gap,
        total=rows(board.design, total),
        more=total - board.n,
    )


def _leaders(words: Words) -> Message | None:
    board = words.board
    if len(board.ranking) < 3:
        return None
    best = words.quoted(board.ranking[0])
    if not board.tied_with_best:
        return msg("{best} is ahead of every other model.", best=best)
    close = [words.quoted(name) for name in board.tied_with_best]
    return msg("Not significantly worse than the best, {best}: {others}.", best=best, others=close)


def key_figures(decision: Decision, words: Words) -> list[KeyFigure]:
    board = decision.leaderboard
    pair = [decision.a] if decision.b is None else [decision.a, decision.b]
    figures = [KeyFigure(quoted(words.label(name)), words.score(name), words.interval(name)) for name in pair]
    if board.majority is not None and decision.b is None:
        share = Number(board.majority, ".1%")
        figures.append(KeyFigure(msg("Majority-class baseline"), share, msg("Accuracy")))
    about = msg("{direction}, {rows}", direction=words.direction, rows=rows(board.design, board.n))
    return [*figures, KeyFigure(msg("Metric"), words.metric, about)]
