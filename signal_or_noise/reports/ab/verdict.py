"""The answer of a readout: what to do, the change that says so, and the key figures."""

import math
from collections.abc import Iterator
from dataclasses import replace

from signal_or_noise.reports.ab import words
from signal_or_noise.reports.blocks import KeyFigure, Note, Tone, Verdict
from signal_or_noise.reports.numbers import between, p_heading, p_value, percent, rounded, with_interval
from stats_core import Estimate, ab
from stats_core.messages import Message, Number, msg, plural, quoted, sentences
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
_AGAINST_THE_PLAN = {
    ab.Reason.NO_WORSE: msg("Any loss is smaller than the {limit} that you would accept."),
    ab.Reason.UNCLEAR: msg("A loss of more than {limit} cannot be ruled out."),
    ab.Reason.TOO_SMALL: msg("The gain is real, but smaller than the {limit} worth having."),
    ab.Reason.NO_GAIN: msg("A gain of {limit} or more is ruled out."),
    ab.Reason.SMALL_LOSS: msg("The loss is real, but smaller than the {limit} that you said matters."),
    ab.Reason.EARLY: msg(
        "Stopping before the planned sample size takes stronger evidence, so the confidence "
        "interval is wider for now."
    ),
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
        return Verdict(sentences(_decision(analysis), *_harms(analysis)), tone, _effect(analysis))
    detail = sentences(_why(analysis), _how_long(analysis))
    return Verdict(sentences(_decision(analysis), _effect(analysis)), tone, detail)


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
            yield KeyFigure(quoted(str(group)), words.level(sample.mean, rate), users)
        if words.relative(comparison):
            lift = comparison.relative
            value = rounded(lift, percent=True, signed=True).value
            yield KeyFigure(msg("Relative lift"), value, between(lift, percent=True, signed=True))
        if (p := p_value(comparison.deciding_p_value)) is not None:
            yield KeyFigure(p_heading(len(analysis.verdicts) > 1), p, caveat)
    if chance := analysis.chance_best.get(analysis.variant):
        title = msg("Chance it is better") if len(analysis.verdicts) == 1 else msg("Chance it is best")
        yield KeyFigure(title, words.chance(chance), caveat)
    if analysis.progress is not None:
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
        outcome = lift and conclude(lift.difference, higher_is_better=goal.value == "higher")
        if lift and goal.settled and not metric.guard and outcome == "worse":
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
    unnamed = msg("the conversion rate") if is_rate(metric) else msg("the average")
    values = {
        "variant": str(analysis.variant),
        "metric": quoted(metric.name) if metric.name else unnamed,
        "change": words.change(comparison.difference, is_rate(metric)),
    }
    if 0 in comparison.difference:
        return msg("With “{variant}”, the measured change in {metric} is {change}.", **values)
    return msg("“{variant}” changes {metric} by {change}.", **values)


def _decision(analysis: ab.Analysis) -> Message:
    control = str(analysis.control)
    if analysis.reason is ab.Reason.TOO_LITTLE:
        return msg("Cannot tell yet: there is not enough data. Keep running.")
    if analysis.reason is ab.Reason.SMALL_LOSS:
        return msg("No worthwhile effect: keep “{control}”.", control=control)
    return {
        ab.Verdict.SHIP: msg("Ship it."),
        ab.Verdict.KEEP_RUNNING: msg("Keep running: it is too early to call."),
        ab.Verdict.INCONCLUSIVE: msg("Inconclusive."),
        ab.Verdict.NO_WORTHWHILE_EFFECT: msg("No worthwhile effect."),
        ab.Verdict.HARMFUL: msg("Harmful: keep “{control}”.", control=control),
    }[analysis.verdict]


def _why(analysis: ab.Analysis) -> Message:
    design, reason, lift = analysis.design, analysis.reason, analysis.comparisons.get(analysis.variant)
    if lift is None or reason is ab.Reason.TOO_LITTLE:
        return _what_is_lacking(analysis, lift)
    # A one-sided test shows the interval at twice its alpha.
    level = percent(1 - design.alpha * 2 / design.sides, 4)
    if reason is ab.Reason.BETTER and analysis.early:
        return msg("The result is clear enough to stop before the planned end.")
    if reason in (ab.Reason.BETTER, ab.Reason.WORSE):
        clear = msg(
            "The {level} confidence interval excludes zero, so this is unlikely to be noise.", level=level
        )
        return sentences(None if design.higher_is_better else msg("Lower is better."), clear)
    if reason is ab.Reason.UNCLEAR and not design.no_worse:
        return msg(
            "The {level} confidence interval includes zero, so the difference could be noise.", level=level
        )
    points = msg("{value} points", value=Number((analysis.threshold or 0) * 100, ".3g"))
    limit = points if is_rate(analysis.metrics[0]) else analysis.threshold
    return replace(_AGAINST_THE_PLAN[reason], values={"limit": limit})


def _what_is_lacking(analysis: ab.Analysis, lift: ab.Lift | None) -> Message:
    if lift is None and analysis.summed:
        return msg("The groups have too few days or users in common to say anything.")
    if lift and lift.p_value is None and min(lift.control.users, lift.treatment.users) > 1:
        return msg("The metric does not vary within the groups, so its noise cannot be measured.")
    return msg("There are too few users or conversions to say anything.")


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
