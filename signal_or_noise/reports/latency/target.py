"""Is a target such as "99% under 300 ms" met?"""

import math
from dataclasses import replace
from functools import partial

from signal_or_noise.figures import latency as charts
from signal_or_noise.figures.forest import Row, forest
from signal_or_noise.reports.blocks import Block, Chart, Column, Grid, KeyFigure, Report, Verdict
from signal_or_noise.reports.latency import failures, wording
from signal_or_noise.reports.latency.source import Log, Options
from signal_or_noise.reports.latency.wording import timed
from signal_or_noise.reports.numbers import percent
from stats_core import latency
from stats_core.latency import TargetCheck, TargetVerdict
from stats_core.latency.shapes import tail_curve
from stats_core.messages import Message, Number, msg, sentences


def target(
    source: Log, options: Options, limit: float, share: float, *, unit: str | None = None, log: bool = False
) -> Report:
    """A `limit` with no `unit` is in milliseconds, unless the file itself has no unit."""
    requests = source.requests(options)
    unit = unit or ("ms" if requests.unit else None)
    check = source.computed(latency.check_target, options, limit, share, unit=unit)
    bound = timed(wording.exact(limit), unit)
    goal = msg("{share} within {limit}", share=percent(share / 100), limit=bound)
    broken = msg("Too slow or failed") if check.failed else msg("Too slow")
    draw = partial(
        forest,
        [Row(broken, check.over)],
        msg("Share of all requests"),
        reference=check.allowed,
        tickformat=".3~%",
    )
    caption = msg(
        "The upright line is the {allowed} allowed. The bar is the 95% confidence interval.",
        allowed=percent(check.allowed),
    )
    blocks: list[Block] = [
        *source.notes(options),
        Chart(msg("Requests that break the target"), draw, caption),
        _counts(check, recorded=requests.bad is not None),
    ]
    if requests.sample:
        curve = charts.Curve(msg("Successful requests"), tail_curve(requests.sample, rule=options.rule))
        axis = wording.time_axis(requests.unit)
        draw = partial(charts.tail_plot, [curve], axis, log=log, target=(share, check.limit))
        caption = msg(
            "The curve should pass below the target. It leaves out failures, which the verdict counts."
        )
        blocks.append(Chart(msg("Tail latency"), draw, caption))
    verdict, budget = _verdict(check, bound), math.floor(check.allowed * check.n + 1e-9)
    unrecorded = msg("Failures are not recorded, so only slow requests are counted.")
    details = (
        failures.outage(check.outages) or failures.where_it_fails(requests),
        verdict.detail,
        unrecorded if requests.bad is None else None,
    )
    return source.report(
        options,
        {"limit": limit, "share": share} | ({"limit_unit": unit} if unit else {}),
        title=msg("Latency target (SLO)"),
        verdict=replace(verdict, detail=sentences(*details) if any(details) else None),
        figures=[
            KeyFigure(msg("Error budget"), budget, msg("requests allowed to fail or be slow")),
            KeyFigure(msg("Budget used"), check.slow + check.failed, msg("requests that did")),
        ],
        blocks=blocks,
        method=[
            msg(
                "Requests over the limit are counted, and so is every failure, however quick. No percentile "
                "is interpolated. The target is met or missed only when the whole 95% interval lies on one "
                "side."
            ),
            wording.SHARE_METHOD,
        ],
        settings=[(msg("Target"), goal)],
        result=check,
    )


def _shown(check: TargetCheck) -> Message:
    """The share and its interval, with enough decimals to tell them from the allowed share and each other."""
    ends = list(vars(check.over).values())
    fewest = max(1 - math.floor(math.log10(check.allowed * 100)), 0)
    apart = [
        d
        for d in range(fewest, fewest + 3)
        if all(abs(end - check.allowed) * 100 > 10**-d / 2 for end in ends)
    ] or [fewest]
    distinct = (d for d in apart if len({round(end * 100, d) for end in ends}) == len(set(ends)))
    spec = f".{next(distinct, apart[0])}%"
    value, low, high = (Number(end, spec) for end in ends)
    return msg("{value} ({interval})", value=value, interval=msg("{low} to {high}", low=low, high=high))


def _verdict(check: TargetCheck, bound: object) -> Verdict:
    values = {"over": _shown(check), "limit": bound, "allowed": percent(check.allowed)}
    fact = (
        msg("{over} of requests failed or took over {limit}, and the target allows {allowed}.", **values)
        if check.failed
        else msg("{over} of requests took over {limit}, and the target allows {allowed}.", **values)
    )
    if check.verdict is TargetVerdict.MET:
        return Verdict(msg("Target met: {fact}", fact=fact), "good")
    if check.verdict is TargetVerdict.MISSED:
        return Verdict(msg("Target missed: {fact}", fact=fact), "bad")
    more = (
        msg(
            "At this rate it takes about {n} requests to tell. This run has {have}.",
            n=wording.roughly(check.needed),
            have=check.n,
        )
        if check.needed
        else msg("The run is right at the target, so more requests are unlikely to settle it.")
    )
    if check.over.value > check.allowed:
        text = msg("Not met in this run, but cannot tell yet if that is chance: {fact}", fact=fact)
    else:
        text = msg("Cannot tell yet if the target holds: {fact}", fact=fact)
    return Verdict(text, "caution", more)


def _counts(check: TargetCheck, *, recorded: bool) -> Grid:
    counts = [
        (msg("Within the limit"), check.n - check.slow - check.failed),
        (msg("Too slow"), check.slow),
        *([(msg("Failures"), check.failed)] if recorded else []),
    ]
    headings = msg("Outcome"), msg("Requests"), Column(msg("Share"), ".2%")
    return Grid.of(msg("Requests by outcome"), headings, [(label, n, n / check.n) for label, n in counts])
