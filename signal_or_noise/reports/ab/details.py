"""The charts and tables of a readout."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import asdict
from functools import partial

import pandas as pd

from signal_or_noise.figures.ab import lift_over_time, split_by
from signal_or_noise.figures.forest import Row, forest
from signal_or_noise.figures.style import BLUE, GREEN, RED
from signal_or_noise.reports.ab import words
from signal_or_noise.reports.ab.verdict import NAMES, is_rate, metric_name
from signal_or_noise.reports.blocks import Block, Chart, Download, Folded, Grid, Note
from signal_or_noise.reports.numbers import p_heading, p_value
from stats_core import Estimate, ab
from stats_core.ab.checks import shown
from stats_core.messages import Message, labelled, msg, sentences

_LEVELS = {ab.Level.INVALID: msg("Failed"), ab.Level.CAUTION: msg("Caution"), ab.Level.PASSED: msg("Passed")}
_INTERVALS = msg(
    "Each line is a confidence interval for the true change. One that crosses zero could be noise."
)


def results(analysis: ab.Analysis) -> tuple[list[Block], list[Block]]:
    """The leading chart, and the results that follow it."""
    if not analysis.comparisons:
        return [], []
    absolute = [_absolute(analysis, metric) for metric in analysis.metrics if metric.comparisons]
    charts = [*_relative(analysis), *absolute]
    lead = charts.pop(0 if len(analysis.metrics) > 1 else -1)
    numbers = Download(msg("Download the unrounded numbers"), "ab_results.csv", partial(_numbers, analysis))
    folds: dict[Message, list[Block]] = {
        msg("Absolute and relative changes"): [*charts, numbers],
        msg("Lift over time"): [_trend(analysis)] if len(analysis.trend) > 1 else [],
        msg("Segments (exploratory)"): list(_segments(analysis)) if analysis.segments else [],
        msg("Chance of being the best"): [_chances(analysis)] if len(analysis.chance_best) > 2 else [],
    }
    # The verdict rests on none of the folds, so they stay out of the report that is sent.
    depth = [Folded(title, blocks, page_only=True) for title, blocks in folds.items() if blocks]
    return [lead], [_table(analysis), *_capped(analysis), *_cuped(analysis), *depth]


def checks(analysis: ab.Analysis) -> Block:
    return Grid.of(
        msg("Checks of the data"),
        [msg("Outcome"), msg("Finding"), msg("p-value")],
        [(_LEVELS[check.level], check.finding, p_value(check.p_value)) for check in analysis.checks],
    )


def splits(experiment: ab.Experiment) -> list[Block]:
    return [
        Chart(
            msg("Users of each group by “{column}”", column=name),
            partial(split_by, counts, name, experiment.groups),
        )
        for name, counts in experiment.splits.items()
        if len(counts)
    ]


def _axis(metric: ab.MetricResult) -> tuple[Message, float]:
    if is_rate(metric):
        return msg("Change, in points"), 100
    return msg("Change from the control"), 1


def _row(label: object, estimate: Estimate, good: int) -> Row:
    """`good` is the direction of an improvement, or 0 where nobody has said which that is."""
    clear = good and 0 not in estimate
    return Row(label, estimate, (GREEN if estimate.value * good > 0 else RED) if clear else BLUE)


def _better_sign(analysis: ab.Analysis, metric: ab.MetricResult) -> int:
    return analysis.design.sign if metric is analysis.metrics[0] else metric.guard


def _label(analysis: ab.Analysis, name: object, variant: Hashable) -> object:
    return name if len(analysis.verdicts) == 1 else labelled(name, str(variant))


def _absolute(analysis: ab.Analysis, metric: ab.MetricResult) -> Block:
    axis, scale = _axis(metric)
    good = _better_sign(analysis, metric)
    rows = [
        _row(str(label), each.difference.scaled(scale), good) for label, each in metric.comparisons.items()
    ]
    margin = (analysis.threshold or 0) * scale if metric is analysis.metrics[0] else 0
    band = msg("Changes inside the grey band are too small to matter.") if margin else None
    title = msg("{name}: change from “{control}”", name=metric_name(metric), control=str(analysis.control))
    return Chart(title, partial(forest, rows, axis, margin=margin), sentences(_INTERVALS, band))


def _relative(analysis: ab.Analysis) -> Iterator[Block]:
    rows = [
        _row(_label(analysis, metric_name(metric), label), each.relative, _better_sign(analysis, metric))
        for metric in analysis.metrics
        for label, each in metric.comparisons.items()
        if math.isfinite(each.relative.value)
    ]
    if rows:
        title = msg("Relative lift over “{control}”", control=str(analysis.control))
        yield Chart(title, partial(forest, rows, msg("Relative lift"), tickformat="+.3~%"), _INTERVALS)


def _role(analysis: ab.Analysis, metric: ab.MetricResult, variant: Hashable) -> Message | None:
    if metric is analysis.metrics[0]:
        if not any(variant in each.breached_by for each in analysis.metrics):
            return NAMES[analysis.verdicts[variant]]
        gain = metric.comparisons[variant].difference.scaled(analysis.design.sign)
        return msg("No clear change") if 0 in gain else msg("Improved") if gain.value > 0 else msg("Worse")
    if variant in metric.breached_by:
        return msg("Guardrail harmed")
    return msg("Guardrail: no harm shown") if metric.guard else None


def _table(analysis: ab.Analysis) -> Block:
    rows = [
        (
            _label(analysis, metric_name(metric), variant),
            words.level(each.control.mean, is_rate(metric)),
            words.level(each.treatment.mean, is_rate(metric)),
            words.change(each.difference, is_rate(metric)),
            words.relative(each),
            p_value(each.p_adjusted),
            _role(analysis, metric, variant),
        )
        for metric in analysis.metrics
        for variant, each in metric.comparisons.items()
    ]
    # The primary metric and the secondary ones are corrected separately.
    adjusted = len(analysis.verdicts) > 1 or len(analysis.metrics) > 2
    caption = msg("The p-values and the intervals allow for the number of comparisons.") if adjusted else None
    if analysis.early or analysis.design.looks > 1:
        caption = msg(
            "The intervals allow for stopping early and the p-values do not, so go by the intervals."
        )
    headings = [msg("Metric"), msg("Control"), msg("Variant"), msg("Change (confidence interval)")]
    headings += [msg("Relative lift"), p_heading(adjusted), msg("Verdict")]
    return Grid.of(msg("Results"), headings, rows, caption)


def _numbers(analysis: ab.Analysis) -> pd.DataFrame:
    rows = [
        {"metric": metric.name, "variant": str(variant), **asdict(each)}
        for metric in analysis.metrics
        for variant, each in metric.comparisons.items()
    ]
    return pd.json_normalize(rows, sep="_").replace([math.inf, -math.inf], None)


def _capped(analysis: ab.Analysis) -> Iterator[Block]:
    rows = [
        (
            _label(analysis, metric.name, variant),
            words.change(metric.comparisons[variant].difference, False),
            metric.extremes.cap,
            words.change(capped.difference, False),
        )
        for metric in analysis.metrics
        if metric.extremes
        for variant, capped in metric.capped.items()
    ]
    if rows:
        yield Grid.of(
            msg("With the outliers capped"),
            [msg("Metric"), msg("Change, as measured"), msg("Cap"), msg("Change, capped")],
            rows,
            msg(
                "The cap is the 99th percentile of the non-zero values of all groups. "
                "The verdict uses no cap."
            ),
        )


def _cuped(analysis: ab.Analysis) -> Iterator[Block]:
    if (removed := analysis.metrics[0].variance_removed or 0) >= 0.005:
        text = msg(
            "CUPED: the primary metric is adjusted for each user’s value before the test, which cuts "
            "its variance by {share:.0%}.",
            share=removed,
        )
        yield Note(text)


def _trend(analysis: ab.Analysis) -> Block:
    return Chart(
        msg("The change among all users so far"),
        partial(lift_over_time, analysis, *_axis(analysis.metrics[0])),
        msg("Early swings are normal. A result that looked significant on one day is no reason to stop."),
    )


def _segments(analysis: ab.Analysis) -> Iterator[Block]:
    metric = analysis.metrics[0]
    found = []
    for part in analysis.segments:
        name = msg("{column} = {value}", column=part.column, value=shown(part.label))
        found += [(_label(analysis, name, variant), each) for variant, each in part.comparisons.items()]
    yield Note(msg("Segments are exploratory: take what stands out as an idea for the next test."), "caution")
    axis, scale = _axis(metric)
    rows = [Row(label, each.difference.scaled(scale)) for label, each in found]
    caption = msg("The confidence intervals are widened for the number of segments.")
    yield Chart(msg("The change in each segment"), partial(forest, rows, axis), caption)
    yield Grid.of(
        msg("Results by segment"),
        [msg("Segment"), msg("Users"), msg("Change"), msg("Relative lift")],
        [
            (
                label,
                each.control.users + each.treatment.users,
                words.change(each.difference, is_rate(metric)),
                words.relative(each),
            )
            for label, each in found
        ],
    )


def _chances(analysis: ab.Analysis) -> Block:
    return Grid.of(
        msg("The chance that each group is the best"),
        [msg("Group"), msg("Chance")],
        [(str(group), words.chance(chance)) for group, chance in analysis.chance_best.items()],
        msg("It ignores how large the lead is and how often you checked, so decide by the verdict."),
    )
