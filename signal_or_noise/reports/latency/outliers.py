"""The lesson's example, with outliers added to show what they do to the mean and the median."""

from dataclasses import replace

from signal_or_noise.datasets import example_dataset
from signal_or_noise.reports.blocks import Note, Report
from signal_or_noise.reports.latency.describe import describe
from signal_or_noise.reports.latency.source import LESSON, Log, Options
from signal_or_noise.reports.latency.wording import timed
from stats_core import latency
from stats_core.latency.examples import OUTLIER_MS
from stats_core.messages import Number, msg, plural


def with_outliers(plain: Log, options: Options, outliers: int, *, log: bool = False) -> Report:
    """Describe the lesson's example, as `plain` reads it, with `outliers` very slow requests added."""
    data = example_dataset(LESSON.title, latency.lesson_example, outliers=outliers)
    source = Log.of(data, **plain.found.given) if outliers else plain
    report = describe(source, options, log=log)
    # These outliers are known not to be timeouts.
    doubts = source.whole[0].notes
    blocks = [each for each in report.blocks if not (isinstance(each, Note) and each.text in doubts)]
    if not outliers:
        return replace(report, blocks=blocks)
    before, after = (latency.summarize(each.requests(options), rule=options.rule) for each in (plain, source))

    def shown(value: float) -> object:
        return timed(Number(value, ".1f"), before.unit)

    lesson = plural(
        "{n} outlier of {size} moved the mean from {old_mean} to {mean}, "
        "and the median only from {old_median} to {median}.",
        "{n} outliers of {size} moved the mean from {old_mean} to {mean}, "
        "and the median only from {old_median} to {median}.",
        n=outliers,
        size=timed(OUTLIER_MS, before.unit),
        old_mean=shown(before.mean),
        mean=shown(after.mean),
        old_median=shown(before.median),
        median=shown(after.median),
    )
    return replace(
        report,
        verdict=replace(report.verdict, text=lesson),
        blocks=blocks,
        settings=[*report.settings, (msg("Add outliers"), outliers)],
    )
