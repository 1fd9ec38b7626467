"""How long requests take."""

from collections.abc import Iterator
from functools import partial

from signal_or_noise.figures import latency as charts
from signal_or_noise.reports.blocks import Chart, Folded, Grid, KeyFigure, Note, Report, Verdict
from signal_or_noise.reports.latency import failures, wording
from signal_or_noise.reports.latency.source import Log, Options
from signal_or_noise.reports.latency.wording import (
    exact,
    percentile_name,
    time_axis,
    timed,
    timed_interval,
    titled,
)
from signal_or_noise.reports.numbers import between, rounded, with_interval
from stats_core import latency
from stats_core.latency import Skew, Summary
from stats_core.latency.groups import NOTABLE_ERROR_RATE
from stats_core.latency.roles import UNITS
from stats_core.latency.sample import PERCENTILES, Sample
from stats_core.latency.shapes import tail_curve
from stats_core.messages import Message, Number, msg, plural, sentences

_ADVICE = {
    Skew.RIGHT: msg("Slow requests pull the mean well above the median, so quote the median and the IQR."),
    Skew.LEFT: msg("Fast requests pull the mean below the median, so quote the median and the IQR."),
    Skew.OUTLIERS: msg(
        "A few extreme requests inflate the standard deviation, so quote the median and the IQR."
    ),
    Skew.BALANCED: msg("The mean is close to the median: no long tail pulls it away."),
    Skew.UNCLEAR: msg(
        "Cannot tell yet if the times are skewed. Quote the median and the IQR, which hold either way."
    ),
}


def describe(source: Log, options: Options, *, log: bool = False) -> Report:
    requests = source.requests(options)
    summary = latency.summarize(requests, rule=options.rule)
    sample, unit = requests.successes, summary.unit
    bins = latency.histogram(sample, log=log)
    curve = charts.Curve(source.files[0].name, tail_curve(sample, rule=options.rule))
    return source.report(
        options,
        {},
        title=wording.TITLE,
        verdict=_verdict(summary, requests),
        figures=_figures(summary),
        blocks=[
            *source.notes(options),
            Chart(
                msg("How long successful requests take") if summary.failed else msg("How long requests take"),
                partial(charts.histogram, bins, summary, time_axis(unit)),
                _off_the_chart(bins, summary),
            ),
            _percentiles(summary),
            *map(Note, _limits(summary, requests)),
            Chart(
                msg("Tail latency"),
                partial(charts.tail_plot, [curve], time_axis(unit), log=log),
                msg("The band is the 95% confidence interval. It reaches the top where data runs out."),
            ),
            Folded(msg("All statistics"), [_statistics(summary)]),
            Folded(msg("Match your tool’s percentiles"), [_rules(sample, unit)]),
            Folded(msg("Common mistakes"), list(map(Note, _mistakes(summary)))),
        ],
        method=[
            wording.PERCENTILE_METHOD,
            *([wording.SHARE_METHOD] if summary.error_rate else []),
            msg(
                "The standard deviation and the variance divide by n − 1. The IQR (interquartile range) is "
                "the width of the middle half of the requests, from p25 to p75."
            ),
        ],
        result=summary,
    )


def _verdict(summary: Summary, requests: latency.Requests) -> Verdict:
    within = {
        name: timed_interval(summary.percentiles[p], summary.unit)
        for name, p in (("median", 50), ("p95", 95))
    }
    rate, advice = summary.error_rate, _ADVICE[summary.skew]
    if rate is None or not summary.failed:
        text = msg("Half of the requests finish within {median}, and 95% within {p95}.", **within)
        most = rounded(rate, percent=True).high if rate else None
        none = msg("None failed (the true error rate may be up to {most}).", most=most) if rate else None
        return Verdict(sentences(text, none), detail=advice)
    text = msg(
        "{rate} of requests failed. Of the rest, half finish within {median}, and 95% within {p95}.",
        rate=with_interval(rate, percent=True),
        **within,
    )
    if summary.outages:
        return Verdict(sentences(failures.outage(summary.outages)), "bad", text)
    where = failures.where_it_fails(requests)
    notable = where or rate.value >= NOTABLE_ERROR_RATE
    return Verdict(text, "caution" if notable else "neutral", where or advice)


def _figures(summary: Summary) -> list[KeyFigure]:
    unit, (lower, upper), p99 = summary.unit, summary.quartiles, summary.percentiles[99]
    # One rounding for all, so that they can be compared at a glance.
    shown = partial(Number, spec=rounded(summary.percentiles[50]).value.spec)
    spread = KeyFigure(msg("Standard deviation"), None)
    if summary.std is not None:
        variance = msg("variance {value}", value=summary.variance)
        spread = KeyFigure(spread.label, timed(shown(summary.std), unit), variance)
    middle = msg("middle half: {low} to {high}", low=shown(lower), high=shown(upper))
    return [
        KeyFigure(msg("Median"), timed(shown(summary.median), unit)),
        KeyFigure(msg("Mean"), timed(shown(summary.mean), unit)),
        spread,
        KeyFigure(msg("IQR"), timed(shown(summary.iqr), unit), middle),
        KeyFigure(percentile_name(99), timed(rounded(p99).value, unit), between(p99)),
    ]


def _off_the_chart(bins: latency.Histogram, summary: Summary) -> Message | None:
    if bins.beyond:
        return plural(
            "{n} slower request, at {most}, is off the chart. The log scale shows it.",
            "{n} slower requests, up to {most}, are off the chart. The log scale shows them.",
            n=bins.beyond,
            most=timed(summary.max, summary.unit),
        )
    if bins.zeros:
        return plural(
            "{n} request took no time, which a log scale cannot show.",
            "{n} requests took no time, which a log scale cannot show.",
            n=bins.zeros,
        )
    return None


def _percentiles(summary: Summary) -> Grid:
    def enough(p: float) -> Message:
        if p not in summary.needed:
            return msg("yes")
        if summary.effective_n[p] == summary.n:
            return msg("no, needs {n}", n=summary.needed[p])
        return msg("no, needs about {n}", n=wording.roughly(summary.needed[p]))

    rows = [
        (percentile_name(p), rounded(each).value, between(each), enough(p))
        for p, each in summary.percentiles.items()
    ]
    time = titled(msg("Time"), summary.unit)
    headings = [msg("Percentile"), time, msg("95% confidence interval"), msg("Enough requests?")]
    caption = msg(
        "p95 is the time within which 95% of the successful requests finish. "
        "Exact values are under “Match your tool’s percentiles”."
    )
    return Grid.of(msg("Percentiles"), headings, rows, caption)


def _limits(summary: Summary, requests: latency.Requests) -> Iterator[Message]:
    if requests.layout.count:
        yield msg("If the counted values are buckets, each percentile is only as exact as its bucket.")
    if not requests.successes.in_order and summary.n > 1:
        yield msg(
            "The file does not show the order of the requests. If slow ones came in bursts, the "
            "intervals are too narrow."
        )
    elif summary.effective_n[95] < summary.n / 3:
        yield msg(
            "Slow requests come in bursts (autocorrelation), so the intervals are wider. For p95, the "
            "effective sample size is about {worth} of the {n} requests.",
            n=summary.n,
            worth=wording.roughly(round(summary.effective_n[95])),
        )


def _statistics(summary: Summary) -> Grid:
    unit = summary.unit
    squared = msg("Variance ({unit}²)", unit=UNITS[unit]) if unit else msg("Variance")
    durations = [
        (msg("Mean"), summary.mean),
        (msg("Median"), summary.median),
        (msg("Standard deviation"), summary.std),
        (msg("IQR"), summary.iqr),
        (percentile_name(25), summary.quartiles[0]),
        (percentile_name(75), summary.quartiles[1]),
        (msg("Fastest"), summary.min),
        (msg("Slowest"), summary.max),
    ]
    rows: list[tuple[Message, object]] = [(titled(label, unit), exact(value)) for label, value in durations]
    rows.insert(3, (squared, exact(summary.variance)))
    rows.append((msg("Successes"), summary.n))
    rows += [(msg("Failures"), summary.failed)] if summary.error_rate else []
    return Grid.of(msg("All statistics"), [msg("Statistic"), msg("Value")], rows)


def _rules(sample: Sample, unit: str | None) -> Grid:
    values = [map(exact, sample.percentiles(PERCENTILES, rule)[:, 0].tolist()) for rule in wording.RULES]
    return Grid.of(
        titled(msg("The same requests under each rule"), unit),
        [msg("Percentile"), *wording.RULES.values()],
        zip(map(percentile_name, PERCENTILES), *values, strict=True),
        msg(
            "Tools interpolate percentiles differently. Most also count failed requests: to match "
            "them, clear “Status column” under Change."
        ),
    )


def _mistakes(summary: Summary) -> Iterator[Message]:
    unit = summary.unit
    if summary.skew is Skew.RIGHT:
        yield msg(
            "Quoting the mean as typical. Here it is {mean}, yet half of the requests finish within "
            "{median}.",
            mean=timed(summary.mean, unit),
            median=timed(summary.median, unit),
        )
    if summary.std:
        yield msg(
            "Dividing by n, as NumPy’s std does by default. That gives a standard deviation of {wrong}. "
            "A sample’s divides by n − 1 and is {right}.",
            wrong=timed(exact(summary.population_std), unit),
            right=timed(exact(summary.std), unit),
        )
    yield msg(
        "Averaging percentiles across endpoints or minutes. The average of their p95s is not the p95 of "
        "all requests, which can only be found from the requests themselves."
    )
    yield msg("Counting failures as response times. A service that fails at once then looks fast.")
