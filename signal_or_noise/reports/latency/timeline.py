"""Does the run hold steady?"""

from functools import partial

import pandas as pd

from signal_or_noise.figures import latency as charts
from signal_or_noise.reports.blocks import Chart, Column, Folded, Grid, Report, Verdict
from signal_or_noise.reports.latency import failures, wording
from signal_or_noise.reports.latency.source import Log, Options
from signal_or_noise.reports.latency.verdicts import moved
from signal_or_noise.reports.latency.wording import percentile_name, titled
from signal_or_noise.reports.numbers import percent
from stats_core import latency
from stats_core.messages import Message, msg


def timeline(source: Log, options: Options, *, log: bool = False) -> Report:
    """The verdict is about the run without its warm-up. The chart still shows what was left out."""
    found = source.computed(latency.over_time, options, rule=options.rule)
    whole = source.computed(latency.over_time, Options(), rule=options.rule)
    return source.report(
        options,
        {},
        title=msg("Latency over time"),
        verdict=_verdict(found, options),
        blocks=[
            *source.notes(options, warmup=False),
            _percentiles_chart(whole, options.warmup if whole.by_clock else options.skip, log),
            traffic_chart(whole),
            Folded(msg("Every window"), [_table(whole)]),
        ],
        method=[
            msg(
                "Each window has its own percentiles. A warm-up is suggested when the run opens far above "
                "every median of its second half, and lasts until the median first falls to its usual "
                "level."
            ),
            msg("The second half of the requests is compared with the first, in the same way as two runs."),
            wording.PERCENTILE_METHOD,
        ],
        result=found,
    )


def _percentiles_chart(run: latency.Timeline, left_out: float, log: bool) -> Chart:
    (windows, across, step), axis = _scaled(run), wording.time_axis(run.unit)
    draw = partial(charts.windows_plot, windows, across, axis, log=log, left_out=left_out / step)
    caption = msg(
        "Each point comes from about {n} requests, so p99 jumps about by chance alone.",
        n=wording.roughly(round(windows["requests"].mean())),
    )
    return Chart(msg("Percentiles over time"), draw, caption)


def _table(run: latency.Timeline) -> Grid:
    windows, across, _ = _scaled(run)
    headings: list[Column | Message] = [Column(across, ",.8g"), msg("Requests"), msg("Failures")]
    cells = [windows[name].tolist() for name in ("start", "requests", "failed")]
    for p, intervals in run.intervals.items():
        headings.append(titled(percentile_name(p), run.unit))
        cells.append(wording.supported(windows[f"p{p}"], intervals))
    return Grid.of(msg("Every window"), headings, zip(*cells, strict=True), sortable=True)


def traffic_chart(run: latency.Timeline) -> Chart:
    windows, across, _ = _scaled(run)
    return Chart(msg("Requests and failures over time"), partial(charts.traffic_plot, windows, across))


def _scaled(run: latency.Timeline) -> tuple[pd.DataFrame, Message, float]:
    """The windows with their `start` and middle (`time`) in a unit that suits the run, its name and size."""
    start, end = run.windows["start"], run.windows["end"]
    scale = wording.clock_scale(end.max())
    across, step = (scale.axis, scale.seconds) if run.by_clock else (msg("Requests since the start"), 1)
    return (
        run.windows.assign(
            start=start if step == 1 else (start / step).round(2), time=(start + end) / 2 / step
        ),
        across,
        step,
    )


def _verdict(found: latency.Timeline, options: Options) -> Verdict:
    drift, kinds = found.drift, latency.Verdict
    if down := failures.outage(found.outages):
        return Verdict(down, "bad")
    if found.warmup:
        length = options.through(found.warmup).left_out
        return Verdict(
            msg("The run starts slowly: the first {length} look like a warm-up.", length=length),
            "caution",
            msg("Leave it out to see the steady state. The setting applies to every view of this page."),
        )
    if drift.verdict is kinds.FAILING and drift.overall.errors:
        errors = drift.overall.errors
        text = msg(
            "More requests fail as the run goes on: {before} in the first half and {after} in the second.",
            before=wording.rate(errors.before),
            after=wording.rate(errors.after),
        )
        return Verdict(text, "bad")
    if drift.outages:
        return Verdict(
            msg("The run stalls in its second half: many requests in a row are far too slow."), "bad"
        )
    if drift.lead is None:
        return Verdict(
            msg("Cannot tell if the run is steady: one half has no successful request."), "caution"
        )
    change: Message = moved(drift, drift.overall, drift.lead[1])
    if drift.speed is kinds.SLOWER:
        return Verdict(
            msg("The run slows down. From its first half to its second, {change}.", change=change), "bad"
        )
    if drift.speed is kinds.FASTER:
        return Verdict(
            msg("The run speeds up. From its first half to its second, {change}.", change=change), "caution"
        )
    if drift.verdict is kinds.SAME:
        text = msg(
            "The run is steady: its two halves agree within {margin} up to {p}.",
            margin=percent(drift.margin),
            p=percentile_name(drift.lead[1]),
        )
        return Verdict(text, "good")
    if drift.speed is kinds.SAME:
        return Verdict(
            msg("Response times are steady, but cannot tell yet if more requests fail as the run goes on."),
            "caution",
        )
    text = msg(
        "Cannot tell yet if the run drifts by over {margin}. From its first half to its second, {change}.",
        margin=percent(drift.margin),
        change=change,
    )
    return Verdict(text)
