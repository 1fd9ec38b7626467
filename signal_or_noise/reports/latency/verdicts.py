"""The verdict on a comparison, in words."""

from dataclasses import replace

from signal_or_noise.reports.blocks import Verdict
from signal_or_noise.reports.latency import failures, wording
from signal_or_noise.reports.latency.wording import percentile_name, timed
from signal_or_noise.reports.numbers import percent, rounded, with_interval
from stats_core import Estimate
from stats_core.latency import BeforeAfter, Change, Changes
from stats_core.latency import Verdict as Found
from stats_core.latency.comparison import SAME_UP_TO
from stats_core.messages import Message, Number, msg, sentences


def moved(found: BeforeAfter, changes: Changes, p: float) -> Message:
    """Such as "p95 went from 210 ms to 250 ms, a change of +19% (+12% to +26%)"."""
    change = changes.percentiles[p]
    before, after = sides(change)
    unsteady = changes is found.overall and p in found.unsteady
    return msg(
        "{p} went from {before} to {after}, a change of {change}",
        p=percentile_name(p),
        before=timed(before, found.unit),
        after=timed(after, found.unit),
        change=relative_change(change, unsteady=unsteady)
        or wording.timed_interval(change.difference, found.unit),
    )


def sides(change: Change, scale: float = 1) -> list[object]:
    """Before and after, rounded like their difference unless that would leave one too few digits."""
    gap = change.difference.scaled(scale)
    reach = min(gap.high - gap.value, gap.value - gap.low)
    values = change.before * scale, change.after * scale
    return [Number(each, rounded(gap).value.spec) if each >= reach > 0 else each for each in values]


def relative_change(change: Change, *, unsteady: bool = False) -> Message | None:
    return signed_change(change.relative, percent=True, unsteady=unsteady) if change.relative else None


def signed_change(change: Estimate, *, percent: bool = False, unsteady: bool = False) -> Message:
    if not unsteady:
        return with_interval(change, percent=percent, signed=True)
    value = rounded(change, percent=percent, signed=True).value
    return msg("{value} ({interval})", value=value, interval=msg("too unsteady for a range"))


def comparison_verdict(found: BeforeAfter, before: list[str], after: list[str]) -> Verdict:
    """It names the sides, because its direction is only right if they are the right way round."""
    verdict = _verdict(found)
    which = msg("Before: {before}. After: {after}.", before=before, after=after)
    return replace(verdict, detail=sentences(which, verdict.detail))


def _verdict(found: BeforeAfter) -> Verdict:
    speed, errors = _speed_verdict(found), found.overall.errors
    among = msg("Among the successful requests: {verdict}", verdict=speed.text)
    if found.speed is Found.SAME:
        among = msg("The requests that succeeded are no slower.")
    rates = errors and {"before": wording.rate(errors.before), "after": wording.rate(errors.after)}
    if down := failures.outage(found.outages):
        if found.verdict is found.speed is Found.SLOWER:
            return Verdict(speed.text, "bad", down)
        text = msg("It is a regression. {outage}", outage=down)
        if found.verdict is Found.SLOWER:
            return Verdict(text, "bad")
        overall = (
            msg("Over the whole test, {after} failed, against {before} before.", **rates) if rates else None
        )
        return Verdict(text, "bad", sentences(overall, among))
    if found.failures_unclear and found.speed in (Found.SAME, Found.FASTER):
        text = msg("Cannot tell if more requests fail, because the baseline does not record failures.")
        if rates:
            text = msg("Cannot tell yet if more requests fail: {after}, against {before} before.", **rates)
        return Verdict(text, "caution", among)
    return _failing(found, among) if found.verdict is Found.FAILING else speed


def _failing(found: BeforeAfter, among: Message) -> Verdict:
    """It names the endpoint that rose most, unless they all fail more."""
    scopes: dict[str | None, Changes] = dict([(None, found.overall), *found.groups.items()])
    rose = {
        name: each.errors
        for name, each in scopes.items()
        if each.errors and each.errors.verdict is Found.SLOWER
    }
    group = max(rose, key=lambda name: rose[name].difference.low)
    if (
        None in rose
        and rose[group].difference.low < 1.5 * rose[None].difference.value
        and len(rose) > len(found.groups)
    ):
        group = None
    errors, others = rose[group], [name for name in rose if name not in (None, group)]
    also = msg("Failures also rose in {groups}.", groups=others) if group and others else None
    values = {
        "before": wording.rate(errors.before),
        "after": wording.rate(errors.after),
        "change": with_interval(errors.difference.scaled(100), signed=True),
    }
    text = (
        msg(
            "More requests fail: {after}, up from {before}, a change of {change} percentage points.", **values
        )
        if group is None
        else msg(
            "More requests fail in “{group}”: {after}, up from {before}, "
            "a change of {change} percentage points.",
            group=group,
            **values,
        )
    )
    return Verdict(text, "bad", sentences(also, among))


def _speed_verdict(found: BeforeAfter) -> Verdict:
    if found.lead is None:
        return Verdict(msg("Cannot tell if it is slower: one side has no successful request."), "caution")
    group, p = found.lead
    changes = found.overall if group is None else found.groups[group]
    change, margin = moved(found, changes, p), percent(found.margin)
    if found.speed is Found.SLOWER:
        text = msg("“{group}” is slower: {change}.", group=group, change=change)
        return Verdict(text if group else msg("It is slower: {change}.", change=change), "bad", _where(found))
    if found.speed is Found.FASTER:
        text = msg("“{group}” is faster: {change}.", group=group, change=change)
        text = text if group else msg("It is faster: {change}.", change=change)
        return Verdict(text, "good", _where(found))
    if found.speed is Found.SAME:
        text = msg(
            "It is the same within {margin}, up to {p}: {change}.",
            margin=margin,
            p=percentile_name(p),
            change=change,
        )
        beyond = [
            percentile_name(q) for q, each in changes.percentiles.items() if each.verdict is Found.UNCLEAR
        ]
        return Verdict(
            text, "good", msg("Cannot tell yet for {percentiles}.", percentiles=beyond) if beyond else None
        )
    more = None
    if any(each <= SAME_UP_TO for each in found.unsteady):
        more = msg(
            "Response times drift or come in bursts during a run, which hides a change. Look at them over "
            "time, and leave out any warm-up."
        )
    elif max(found.runs) > 1:
        more = msg("More runs on each side, or a wider margin, would settle it.")
    elif found.needed:
        more = msg(
            "It takes roughly {n} requests on each side to show a change of {margin} or rule it out.",
            n=found.needed,
            margin=margin,
        )
    if 0 in changes.percentiles[p].difference:
        return Verdict(
            msg("Cannot tell yet if it is slower or faster: {change}.", change=change), "caution", more
        )
    values = {"margin": margin, "change": change}
    text = (
        msg("It is slower, but cannot tell yet if by more than {margin}: {change}.", **values)
        if changes.percentiles[p].difference.value > 0
        else msg("It is faster, but cannot tell yet if by more than {margin}: {change}.", **values)
    )
    return Verdict(text, "caution", more)


def _where(found: BeforeAfter) -> Message | None:
    """The groups that moved, or the percentiles that went the other way."""
    slower, faster = (
        [name for name, each in found.groups.items() if group_verdict(each) is kind]
        for kind in (Found.SLOWER, Found.FASTER)
    )
    gains = [
        percentile_name(p) for p, each in found.overall.percentiles.items() if each.verdict is Found.FASTER
    ]
    if slower and faster:
        return msg("Slower: {slower}. Faster: {faster}.", slower=slower, faster=faster)
    if found.speed is Found.SLOWER and gains:
        return msg("Yet it is faster at {percentiles}.", percentiles=gains)
    if found.lead and slower + faster == [found.lead[0]]:
        return None  # the verdict has named it
    if slower:
        return msg("The slowdown shows in {groups}.", groups=slower)
    return msg("The gain shows in {groups}.", groups=faster) if faster else None


def group_verdict(changes: Changes) -> Found:
    verdicts = {p: each.verdict for p, each in changes.percentiles.items()}
    same = all(verdicts.get(p) is Found.SAME for p in (50, 95))
    clear = (kind for kind in (Found.SLOWER, Found.FASTER) if kind in verdicts.values())
    return next(clear, Found.SAME if same else Found.UNCLEAR)
