"""The answer of a readout: what to do, the change that says so, and the key figures."""

import math
from collections.abc import Iterator

from signal_or_noise.reports.ab import words
from signal_or_noise.reports.blocks import KeyFigure, Tone, Verdict
from signal_or_noise.reports.numbers import between, rounded
from stats_core import ab
from stats_core.messages import Message, Number, msg, plural, sentences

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
    decision, why = _decision(analysis)
    return Verdict(sentences(decision, _effect(analysis)), tone, sentences(why, _how_long(analysis)))


def key_figures(analysis: ab.Analysis) -> Iterator[KeyFigure]:
    comparison, rate = analysis.comparisons.get(analysis.variant), is_rate(analysis.metrics[0])
    if analysis.verdict is ab.Verdict.INVALID:
        return
    if comparison:
        for group, sample in (
            (analysis.control, comparison.control),
            (analysis.variant, comparison.treatment),
        ):
            users = plural("{n} user", "{n} users", n=sample.users)
            yield KeyFigure(msg("“{label}”", label=str(group)), words.level(sample.mean, rate), users)
        if words.relative(comparison):
            lift = comparison.relative
            value = rounded(lift, percent=True, signed=True).value
            yield KeyFigure(msg("Relative change"), value, between(lift, percent=True, signed=True))
    if analysis.progress is not None:
        share = Number(math.floor(analysis.progress * 100) / 100, ",.0%")
        yield KeyFigure(msg("Of the planned users"), share, msg("of {users}", users=analysis.planned_users))
    cautions = sum(check.level is ab.Level.CAUTION for check in analysis.checks)
    yield KeyFigure(
        msg("Checks"), plural("{n} caution", "{n} cautions", n=cautions) if cautions else msg("Passed")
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
        "guardrails": [each.name for each in analysis.metrics if analysis.variant in each.breached_by],
    }
    ship = msg("Ship it.")
    small = msg("No worthwhile effect.")
    better, worse = (
        msg("Higher is better, and the whole range is above zero, so this is unlikely to be noise."),
        msg("Higher is better, and the whole range is below zero, so this is unlikely to be noise."),
    )
    if not analysis.design.higher_is_better:
        better = msg("Lower is better, and the whole range is below zero, so this is unlikely to be noise.")
        worse = msg("Lower is better, and the whole range is above zero, so this is unlikely to be noise.")
    if analysis.early:
        better = msg("The result has crossed the boundary for stopping early.")
    unclear = msg("The range includes no change at all, so the difference could be noise.")
    if analysis.design.no_worse:
        unclear = msg("A loss of more than {limit} cannot be ruled out.", **values)
    found = analysis.comparisons.get(analysis.variant)
    too_little = msg("There are too few users or conversions to say anything.")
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
            msg("Before the planned end, a result must be clearer than usual, so the range is wider."),
        ),
        ab.Reason.TOO_LITTLE: (msg("Cannot tell yet: there is not enough data. Keep running."), too_little),
        ab.Reason.UNCLEAR: (msg("Inconclusive."), unclear),
        ab.Reason.TOO_SMALL: (
            small,
            msg("The gain is real, but smaller than the {limit} worth having.", **values),
        ),
        ab.Reason.NO_GAIN: (small, msg("A gain of {limit} or more is ruled out.", **values)),
        ab.Reason.GUARDRAIL: (
            msg("Harmful to the guardrail “{guardrails}”: keep “{control}”.", **values),
            msg("A guardrail got worse beyond doubt, whatever the main metric shows."),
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
