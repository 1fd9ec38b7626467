"""Did it get slower?"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from signal_or_noise.figures import latency as charts
from signal_or_noise.figures.forest import Row, forest
from signal_or_noise.figures.style import BLUE, GREEN, GREY, ORANGE, RED
from signal_or_noise.reports.blocks import Block, Chart, Grid, KeyFigure, Note, Report
from signal_or_noise.reports.latency import wording
from signal_or_noise.reports.latency.groups import too_rare
from signal_or_noise.reports.latency.source import Log, Options
from signal_or_noise.reports.latency.timeline import traffic_chart
from signal_or_noise.reports.latency.verdicts import (
    comparison_verdict,
    group_verdict,
    relative_change,
    sides,
    signed_change,
)
from signal_or_noise.reports.latency.wording import percentile_name, titled
from signal_or_noise.reports.numbers import between, percent, rounded, with_interval
from stats_core import Estimate, latency
from stats_core.latency import BeforeAfter, Change
from stats_core.latency import Verdict as Found
from stats_core.latency.change import FEWEST_RUNS
from stats_core.latency.comparison import HARMLESS_RISE, in_one_unit
from stats_core.latency.sample import KEY_PERCENTILES
from stats_core.latency.shapes import tail_curve
from stats_core.messages import Message, Number, msg, plural

_SPEED = {
    Found.SLOWER: msg("slower"),
    Found.FASTER: msg("faster"),
    Found.SAME: msg("the same"),
    Found.UNCLEAR: msg("cannot tell"),
}
_ERRORS = _SPEED | {Found.SLOWER: msg("more failures"), Found.FASTER: msg("fewer failures")}
_COLOURS = {Found.SLOWER: RED, Found.FASTER: GREEN, Found.SAME: BLUE, Found.UNCLEAR: GREY}


def compare(source: Log, options: Options, margin: float, *, log: bool = False) -> Report:
    """`margin` is in percent."""
    (old, new), names = source.sides(options), [source.names(0), source.names(1)]
    found = latency.compare(old, new, margin=margin / 100, rule=options.rule)
    blocks: list[Block] = [*source.notes(options)]
    if gap := uncompared_failures(source, 1) or uncompared_failures(source, 0):
        blocks.insert(0, Note(gap, "caution"))
    if found.outages and found.verdict is Found.FAILING:
        run = latency.over_time(new[found.outages[0].run])
        blocks.append(traffic_chart(run))
    if found.overall.percentiles:
        blocks.append(_changes_chart(found))
    blocks += [_changes_table(found), *_notes(found)]
    if found.overall.percentiles:
        blocks.append(_tails(in_one_unit(old, new), names, options.rule, log))
    if found.groups:
        blocks.append(_groups_table(found))
    return source.report(
        options,
        {"margin": found.margin},
        title=msg("Latency before and after"),
        verdict=comparison_verdict(found, *names),
        figures=list(_figures(found)),
        blocks=blocks,
        method=[wording.PERCENTILE_METHOD, *_method(found)],
        settings=[(msg("Margin"), percent(found.margin))],
        result=found,
    )


def uncompared_failures(source: Log, side: int) -> Message | None:
    """A sentence, if one side holds failures and the other has no column for them."""
    failed = sum(run.requests.failed for run in source.found.sides[side])
    silent = [run.name for run in source.found.sides[1 - side] if run.requests.bad is None]
    if not (failed and silent):
        return None
    return plural(
        "{n} request failed, but failures cannot be compared: no column marks them in {names}.",
        "{n} requests failed, but failures cannot be compared: no column marks them in {names}.",
        n=failed,
        names=silent,
    )


def _label(change: Change, words: dict[Found, Message]) -> Message:
    if change.verdict is Found.UNCLEAR and 0 not in change.difference:
        direction = words[Found.SLOWER if change.difference.value > 0 else Found.FASTER]
        return msg("{direction}, size unclear", direction=direction)
    return words[change.verdict]


def _figures(found: BeforeAfter) -> Iterator[KeyFigure]:
    """The usual percentiles, but for one that the verdict quotes, and the error rate."""
    for p, change in found.overall.percentiles.items():
        bounded = math.isfinite(change.difference.low) or math.isfinite(change.difference.high)
        if p in KEY_PERCENTILES and (None, p) != found.lead and change.relative and bounded:
            yield KeyFigure(msg("Change in {p}", p=percentile_name(p)), *_percent_change(change.relative))
    if errors := found.overall.errors:
        before = msg("{rate} before", rate=wording.rate(errors.before))
        yield KeyFigure(msg("Error rate"), wording.rate(errors.after), before)


def _percent_change(relative: Estimate) -> tuple[Number, Message]:
    return rounded(relative, percent=True, signed=True).value, between(relative, percent=True, signed=True)


def _changes_chart(found: BeforeAfter) -> Chart:
    changes = found.overall.percentiles
    relative = all(each.relative for each in changes.values())
    rows = [
        Row(
            msg("{p}: {verdict}", p=percentile_name(p), verdict=_label(each, _SPEED)),
            each.relative if relative and each.relative else each.difference,
            _COLOURS[each.verdict],
        )
        for p, each in changes.items()
    ]
    axis = msg("Change (right is slower)")
    if not relative:
        return Chart(msg("The change in each percentile"), partial(forest, rows, titled(axis, found.unit)))
    return Chart(
        msg("The change in each percentile"),
        partial(forest, rows, axis, margin=found.margin, tickformat="+.3~%"),
        msg(
            "A change inside the grey band (the margin) does not matter. A bar runs off the chart "
            "when there are too few requests, or the times are too unsteady."
        ),
    )


def _changes_table(found: BeforeAfter) -> Grid:
    rows: list[tuple[object, ...]] = [
        (
            titled(percentile_name(p), found.unit),
            *sides(each),
            signed_change(each.difference, unsteady=p in found.unsteady),
            relative_change(each, unsteady=p in found.unsteady),
            _label(each, _SPEED),
        )
        for p, each in found.overall.percentiles.items()
    ]
    if errors := found.overall.errors:
        points = with_interval(errors.difference.scaled(100), signed=True)
        rows.append((msg("Error rate (%)"), *sides(errors, 100), points, None, _label(errors, _ERRORS)))
    changes = msg("Absolute change"), msg("Relative change")
    headings = [msg("Figure"), msg("Before"), msg("After"), *changes, msg("Verdict")]
    caption = plural(
        "The table makes {n} comparison, with a 95% confidence interval.",
        "The 95% confidence intervals are widened so that all {n} comparisons hold at once "
        "(Bonferroni correction).",
        n=found.tests,
    )
    return Grid.of(msg("Before and after"), headings, rows, caption)


def _notes(found: BeforeAfter) -> Iterator[Note]:
    runs = {"before": found.runs[0], "after": found.runs[1]}
    if found.runs == (1, 1):
        text = msg(
            "With one run on each side, the machine, the network or the caches may explain a "
            "difference. Add three or more runs on each side to rule that out."
        )
    elif sum(found.runs) < FEWEST_RUNS:
        text = msg(
            "Runs before: {before}. Runs after: {after}. The intervals cover only these runs. It "
            "takes {fewest} in all to measure run-to-run variation.",
            fewest=FEWEST_RUNS,
            **runs,
        )
    else:
        text = msg(
            "Runs before: {before}. Runs after: {after}. Each figure is the average over a side’s runs, "
            "and the intervals allow for how much runs differ.",
            **runs,
        )
    yield Note(text, "neutral") if sum(found.runs) < FEWEST_RUNS else Note(text)
    if found.unit is None:
        yield Note(msg("No unit is given, so both sides are taken to be in the same one."), "caution")
    if found.mix_shift:
        text = msg(
            "About {share:.0%} of the traffic moved between groups. That alone moves the overall "
            "percentiles, so check each group.",
            share=found.mix_shift,
        )
        yield Note(text, "caution")
    if found.ungrouped:
        yield too_rare(found.ungrouped)
    if found.unmatched:
        yield Note(msg("Listed on one side only, so not compared alone: {groups}.", groups=found.unmatched))


def _tails(sides: Sequence[list[latency.Requests]], names: list[list[str]], rule: str, log: bool) -> Chart:
    samples = [[run.sample for run in side if run.sample] for side in sides]
    labels = msg("Before, {name}", name=names[0]), msg("After, {name}", name=names[1])
    curves = [
        charts.Curve(label, tail_curve(*each, rule=rule), colour)
        for label, each, colour in zip(labels, samples, (BLUE, ORANGE), strict=True)
    ]
    return Chart(
        msg("Tail latency, before and after"),
        partial(charts.tail_plot, curves, wording.time_axis(sides[0][0].unit), log=log),
        msg("Bands are 95% confidence intervals. With several runs, a band spans those of all its runs."),
    )


def _groups_table(found: BeforeAfter) -> Grid:
    """Failing groups come first, then the slower ones by how much."""
    ranked = []
    for name, changes in found.groups.items():
        errors, verdict = changes.errors, group_verdict(changes)
        down = any(each.failed and each.group in (None, name) for each in found.outages)
        failing = errors and (
            errors.verdict is Found.SLOWER or (down and errors.difference.value > HARMLESS_RISE)
        )
        relative = {p: each.relative for p, each in changes.percentiles.items() if each.relative}
        cells = [_percent_change(relative[p]) if p in relative else (None, None) for p in KEY_PERCENTILES]
        rank = (
            -1 if failing else list(Found).index(verdict),
            -relative[95].value if 95 in relative else math.inf,
        )
        said = _ERRORS[Found.SLOWER] if failing else _SPEED[verdict]
        ranked.append((rank, [name, said, *chain(*cells), sum(changes.n)]))
    pairs = [(p, msg("{p} interval", p=p)) for p in map(percentile_name, KEY_PERCENTILES)]
    headings = [msg("Group"), msg("Verdict"), *chain(*pairs), msg("Requests")]
    rows = [row for _, row in sorted(ranked, key=lambda each: each[0])]
    return Grid.of(msg("The change in every group"), headings, rows, sortable=True)


def _method(found: BeforeAfter) -> Iterator[Message]:
    yield msg(
        "The interval for a change combines the two sides’ intervals (the MOVER method). All are widened by "
        "Bonferroni’s rule, so the chance of any false alarm stays under 5%. In the Python result these are "
        "“overall” and “groups”, while “changes” holds each percentile’s own 95% interval."
    )
    yield msg(
        "A figure is slower or faster when its change reaches the margin and its whole interval lies past "
        "half of it. It is the same when its whole interval lies within the margin. Any slowdown decides "
        "the verdict, and “the same” needs p50, p90 and p95."
    )
    yield msg(
        "An outage is a long stretch of failed or stalled requests. A new one always counts as a regression."
    )
    if sum(found.runs) >= FEWEST_RUNS:
        yield msg(
            "With several runs, each run gives one value and the sides are compared by Student’s t interval, "
            "which is never narrower than the runs’ own intervals allow."
        )
