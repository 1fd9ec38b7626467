"""The answer of a readout: what to do, the change that says so, and the key figures."""

import math
from collections.abc import Iterator

from signal_or_noise.reports.ab import words
from signal_or_noise.reports.blocks import KeyFigure, Note, Tone, Verdict
from signal_or_noise.reports.numbers import between, p_value, rounded, with_interval
from stats_core import Estimate, ab
from stats_core.messages import Message, Number, msg, plural, sentences
from stats_core.results import conclude
from stats_core.roles import direction

NAMES = {
    ab.Verdict.INVALID: msg("Invalid"),
    ab.Verdict.KEEP_RUNNING: msg("Keep running"),
    ab.Verdict.SHIP: msg("Ship"),
    ab.Verdict.HARMFUL: msg("Harmful"),
    ab.Verdict.NO_WORTHWHILE_EFFECT: msg("No worthwhile effect"),
    ab.Verdict.INCONCLUSIVE: msg("Inconclusive"),
}
_TONES: dict[ab.Verdict, Tone] = {
    ab.Verdict.INVALID: "bad",
    ab.Verdict.HARMFUL: "bad",
    ab.Verdict.SHIP: "good",
    ab.Verdict.KEEP_RUNNING: "caution",
}


def is_rate(metric: ab.MetricResult) -> bool:
    return metric.kind is ab.MetricKind.RATE


def metric_name(metric: ab.MetricResult) -> object:
    return metric.name or (msg("Conversion rate") if is_rate(metric) else msg("Average"))


def verdict(analysis: ab.Analysis) -> Verdict:
    tone = _TONES.get(analysis.verdict, "neutral")
    if analysis.reason is ab.Reason.FAILED_CHECK:
        failed = analysis.checks[0]
        advice = msg("Find the cause before you use any result.")
        if failed.code == "split" and not analysis.design.split:
            advice = msg(
                "If the split was meant to be uneven, give the planned split. If not, find the cause."
            )
        return Verdict(
            msg("Invalid: this test cannot be trusted. {finding}", finding=failed.finding), tone, advice
        )
    if analysis.reason is ab.Reason.GUARDRAIL:
        decision = msg("Harmful: keep “{control}”.", control=str(analysis.control))
        return Verdict(sentences(decision, *_harms(analysis)), tone, _effect(analysis))
    decision, why = _decision(analysis)
    return Verdict(sentences(decision, _effect(analysis)), tone, sentences(why, _how_long(analysis)))


def key_figures(analysis: ab.Analysis) -> Iterator[KeyFigure]:
    comparison, rate = analysis.comparisons.get(analysis.variant), is_rate(analysis.metrics[0])
    if analysis.verdict is ab.Verdict.INVALID:
        return
    caveat = msg("not corrected for peeking") if analysis.early else None
    if comparison:
        for group, sample in (
            (analysis.control, comparison.control),
            (analysis.variant, comparison.treatment),
        ):
            users = plural("{n} user", "{n} users", n=sample.users)
            if analysis.counts_days:
                users = plural("a day, over {n} day", "a day, over {n} days", n=sample.users)
            yield KeyFigure(msg("“{label}”", label=str(group)), words.level(sample.mean, rate), users)
        if words.relative(comparison):
            lift = comparison.relative
            value = rounded(lift, percent=True, signed=True).value
            yield KeyFigure(msg("Relative lift"), value, between(lift, percent=True, signed=True))
        if (p := p_value(comparison.deciding_p_value)) is not None:
            yield KeyFigure(msg("p-value"), p, caveat)
    if chance := analysis.chance_best.get(analysis.variant):
        title = msg("Chance it is better") if len(analysis.verdicts) == 1 else msg("Chance it is best")
        yield KeyFigure(title, words.chance(chance), caveat)
    if analysis.progress is None:
        yield KeyFigure(msg("Plan"), msg("None"), msg("test taken as finished"))
    else:
        share = Number(math.floor(analysis.progress * 100) / 100, ",.0%")
        yield KeyFigure(msg("Progress"), share, msg("of {users} planned users", users=analysis.planned_users))


def remarks(analysis: ab.Analysis) -> Iterator[Note]:
    """What the meeting asks next: what it is worth, what could be lost, and what else moved."""
    ships = analysis.verdict is ab.Verdict.SHIP
    overstates = None
    if analysis.reason is ab.Reason.BETTER:
        overstates = msg("Winning tests tend to overstate their lift, so expect somewhat less after launch.")
    if impact := analysis.impact:
        worth = msg(
            "With {users:,.0f} users a year, “{variant}” is worth {worth} a year. If you ship it and it "
            "turns out to be worse, expect to lose about {loss} a year.",
            users=float(impact.users),
            variant=str(analysis.variant),
            worth=with_interval(Estimate(*map(_roughly, vars(impact.worth).values())), signed=True),
            loss=_roughly(impact.loss_if_wrong),
        )
        yield Note(sentences(worth, overstates))
    elif overstates:
        yield Note(overstates)
    if analysis.design.value and not impact:
        yield Note(
            msg(
                "To see what this is worth in a year, give the users in a year. The metric must be measured "
                "per user, and must vary."
            )
        )
    for metric in analysis.metrics[1:] if ships else ():
        goal, lift = direction(metric.name), metric.comparisons.get(analysis.variant)
        higher = goal.value == "higher"
        if (
            lift
            and goal.settled
            and not metric.guard
            and conclude(lift.difference, higher_is_better=higher) == "worse"
        ):
            text = msg(
                "“{metric}” changed by {change}. If that must not happen, make it a guardrail.",
                metric=metric.name,
                change=words.change(lift.difference, is_rate(metric)),
            )
            yield Note(text, "caution")


def _roughly(amount: float) -> float:
    return float(f"{amount:.3g}")


def _harms(analysis: ab.Analysis) -> Iterator[Message]:
    for metric in analysis.metrics:
        if analysis.variant in metric.breached_by:
            lift = metric.comparisons[analysis.variant]
            change = words.change(lift.difference, is_rate(metric))
            if words.relative(lift):
                share = rounded(lift.relative, percent=True, signed=True).value
                change = msg("{change}, or {share}", change=change, share=share)
            yield msg(
                "“{variant}” changes the guardrail “{metric}” by {change}.",
                variant=str(analysis.variant),
                metric=metric.name,
                change=change,
            )


def _effect(analysis: ab.Analysis) -> Message | None:
    comparison, metric = analysis.comparisons.get(analysis.variant), analysis.metrics[0]
    if comparison is None or analysis.reason is ab.Reason.TOO_LITTLE:
        return None
    values = {
        "variant": str(analysis.variant),
        "metric": metric.name,
        "change": words.change(comparison.difference, is_rate(metric)),
    }
    if 0 in comparison.difference:
        if metric.name:
            return msg("With “{variant}”, the measured change in “{metric}” is {change}.", **values)
        return msg("With “{variant}”, the measured change is {change}.", **values)
    if metric.name:
        return msg("“{variant}” changes “{metric}” by {change}.", **values)
    if is_rate(metric):
        return msg("“{variant}” changes the conversion rate by {change}.", **values)
    return msg("“{variant}” changes the average by {change}.", **values)


def _decision(analysis: ab.Analysis) -> tuple[Message, Message]:
    """What to do, and why."""
    points = msg("{value} points", value=Number((analysis.threshold or 0) * 100, ".3g"))
    values = {
        "control": str(analysis.control),
        "limit": points if is_rate(analysis.metrics[0]) else analysis.threshold,
        "level": words.confidence(analysis.design),
    }
    ship = msg("Ship it.")
    small = msg("No worthwhile effect.")
    above = msg(
        "The whole {level} confidence interval is above zero, so this is unlikely to be noise.", **values
    )
    below = msg(
        "The whole {level} confidence interval is below zero, so this is unlikely to be noise.", **values
    )
    better, worse = above, below
    if not analysis.design.higher_is_better:
        better, worse = (sentences(msg("Lower is better."), each) for each in (below, above))
    if analysis.early:
        better = msg("The result is clear enough to stop before the planned end.")
    unclear = msg(
        "The {level} confidence interval includes zero, so the difference could be noise.", **values
    )
    if analysis.design.no_worse:
        unclear = msg("A loss of more than {limit} cannot be ruled out.", **values)
    found = analysis.comparisons.get(analysis.variant)
    too_little = msg("There are too few users or conversions to say anything.")
    if found is None and analysis.summed:
        too_little = msg("The groups have too few days or users in common to say anything.")
    if found and found.p_value is None and min(found.control.users, found.treatment.users) > 1:
        too_little = msg("The metric does not vary within the groups, so its noise cannot be measured.")
    return {
        ab.Reason.BETTER: (ship, better),
        ab.Reason.NO_WORSE: (
            ship,
            msg("Any loss is smaller than the {limit} that you would accept.", **values),
        ),
        ab.Reason.EARLY: (
            msg("Keep running: it is too early to call."),
            msg(
                "Stopping before the planned sample size takes stronger evidence, so the confidence "
                "interval is wider for now."
            ),
        ),
        ab.Reason.TOO_LITTLE: (msg("Cannot tell yet: there is not enough data. Keep running."), too_little),
        ab.Reason.UNCLEAR: (msg("Inconclusive."), unclear),
        ab.Reason.TOO_SMALL: (
            small,
            msg("The gain is real, but smaller than the {limit} worth having.", **values),
        ),
        ab.Reason.NO_GAIN: (small, msg("A gain of {limit} or more is ruled out.", **values)),
        ab.Reason.SMALL_LOSS: (
            msg("No worthwhile effect: keep “{control}”.", **values),
            msg("The loss is real, but smaller than the {limit} that you said matters.", **values),
        ),
        ab.Reason.WORSE: (msg("Harmful: keep “{control}”.", **values), worse),
    }[analysis.reason]


def _how_long(analysis: ab.Analysis) -> Message | None:
    users, days = analysis.more_users, analysis.more_days
    if not users:
        return None
    amount = plural("{n} more user", "{n} more users", n=users)
    if days:
        amount = plural("{users}, about {n} day", "{users}, about {n} days", n=days, users=amount)
    if analysis.early:
        return msg("The plan needs {amount}.", amount=amount)
    if analysis.reason is ab.Reason.TOO_LITTLE:
        return msg("It takes at least {amount}.", amount=amount)
    return msg("To settle it, a new test needs as many users as this one and {amount}.", amount=amount)
