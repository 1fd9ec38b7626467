"""A file of summaries, shown as its tool reported it."""

from functools import partial

import pandas as pd

from signal_or_noise.datasets import Source, call
from signal_or_noise.figures import latency as charts
from signal_or_noise.reports.blocks import Block, Chart, Column, Grid, KeyFigure, Note, Report, Verdict
from signal_or_noise.reports.latency import failures, wording
from signal_or_noise.reports.latency.source import Log
from signal_or_noise.reports.latency.wording import exact, percentile_name, timed, titled
from signal_or_noise.reports.numbers import with_interval
from signal_or_noise.reports.snippets import snippet
from stats_core import latency
from stats_core.latency.groups import NOTABLE_ERROR_RATE
from stats_core.latency.sample import KEY_PERCENTILES
from stats_core.messages import Message, msg, sentences

MOST_POINTS = 1000


def reported(source: Log, *, log: bool = False) -> Report:
    (data,), found = source.files, source.found.summaries
    shown = {p: found.percentiles[p] for p in KEY_PERCENTILES if p in found.percentiles}
    figures = [KeyFigure(percentile_name(p), timed(exact(value), found.unit)) for p, value in shown.items()]
    figures += [
        KeyFigure(label, n)
        for label, n in ((msg("Requests"), found.n), (msg("Failures"), found.failed))
        if n is not None
    ]
    if not shown and found.mean is not None:
        figures.insert(0, KeyFigure(msg("Mean"), timed(exact(found.mean), found.unit)))
    return Report(
        title=wording.TITLE,
        verdict=_verdict(found),
        figures=figures,
        blocks=[*_unused(found), *_chart(found, log), _table(found)],
        method=[
            msg(
                "The figures are the tool’s own, with its rounding, and usually count failed requests too. "
                "Percentiles of separate rows are never averaged. From a table of percentiles, the first "
                "value at or above each one is shown. The error rate’s interval takes requests as "
                "independent."
            )
        ],
        sources=[data],
        understood=[source.found],
        result=found,
        snippet=snippet(result=call("latency.reported", Source(data.code))),
    )


def _verdict(found: latency.Reported) -> Verdict:
    percentiles = {p: timed(exact(value), found.unit) for p, value in found.percentiles.items()}
    tail = next((p for p in (95, 90, 99) if p in percentiles), None)
    if tail and 50 in percentiles:
        text = msg(
            "As reported, half of the requests finish within {median}, and {p}% within {slow}.",
            median=percentiles[50],
            p=tail,
            slow=percentiles[tail],
        )
    elif 50 in percentiles:
        text = msg("As reported, the median is {median}.", median=percentiles[50])
    elif found.mean is not None:
        text = msg("As reported, the mean is {mean}.", mean=timed(exact(found.mean), found.unit))
    else:
        text = _slowest_row(found) or msg(
            "Each row is a separate summary, so the median and p95 of the whole run are unknown."
        )
    detail = msg("For intervals, targets and comparisons, upload a file with one row for each request.")
    if found.error_rate and found.failed:
        rate = with_interval(found.error_rate, percent=True)
        if found.tool:
            detail = msg("The tool’s figures count the failures too. {advice}", advice=detail)
        return Verdict(msg("{rate} of requests failed. {rest}", rate=rate, rest=text), "caution", detail)
    failing = failures.in_groups(_failing_row(found.rows))
    return Verdict(text, "caution" if failing else "neutral", sentences(failing, detail))


def _failing_row(rows: pd.DataFrame) -> dict[str, float]:
    """Without a row for the whole run, its failures would otherwise go unsaid."""
    if not {"name", "failed", "requests"} <= set(rows):
        return {}
    rates = (rows["failed"] / rows["requests"]).set_axis(rows["name"].astype(str))
    return {str(name): rate for name, rate in rates[rates.between(NOTABLE_ERROR_RATE, 1)].nlargest(1).items()}


def _unused(found: latency.Reported) -> list[Note]:
    text = msg(
        "The figures are from {used}. Not shown: {unused}.",
        used=list(found.columns.values()),
        unused=found.unused,
    )
    return [Note(text, "caution")] if found.unused else []


def _slowest_row(found: latency.Reported) -> Message | None:
    rows = found.rows
    figure = next(
        (name for name in ("p95", "p99", "p50", "mean") if name in rows and rows[name].count()), None
    )
    if figure is None or "name" not in rows or not rows["name"].is_unique:
        return None
    return msg(
        "Each row is a separate summary. As reported, “{name}” has the highest {figure}: {time}.",
        name=rows["name"].iloc[int(rows[figure].argmax())],
        figure=found.columns.get(figure) or (msg("mean") if figure == "mean" else figure),
        time=timed(exact(rows[figure].max()), found.unit),
    )


def _chart(found: latency.Reported, log: bool) -> list[Block]:
    rows, axis = found.rows.iloc[:: len(found.rows) // MOST_POINTS + 1], wording.time_axis(found.unit)
    if "time" in rows and rows["time"].is_unique and any(name in rows for name in charts.WINDOW_COLOURS):
        draw = partial(charts.windows_plot, rows, msg("Time"), axis, log=log)
        return [Chart(msg("Percentiles over time, as reported"), draw)]
    points = pd.DataFrame(found.percentiles.items(), columns=["p", "value"])
    points = rows.rename(columns={"percentile": "p"}) if "percentile" in rows else points
    if len(points) < 3:
        return []
    draw = partial(charts.tail_plot, [charts.Curve(None, points)], axis, log=log)
    return [Chart(msg("Tail latency, as reported"), draw)]


def _table(found: latency.Reported) -> Grid:
    known = {
        "time": Column(msg("Time")),
        "name": Column(msg("Group")),
        "requests": Column(msg("Requests")),
        "failed": Column(msg("Failures")),
        "mean": Column(msg("Mean")),
        "max": Column(msg("Slowest")),
        "percentile": Column(msg("Percentile"), ".7g"),
        "value": Column(msg("Response time"), ",.8g"),
    }
    columns = {
        name: known.get(name) or Column(percentile_name(float(name[1:]))) for name in found.rows.columns
    }
    return Grid(titled(msg("As reported"), found.unit), found.rows, columns, sortable=True)
