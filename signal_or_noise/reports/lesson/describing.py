"""Describing data: the mean against the median, and what outliers do to each."""

from functools import partial

import pandas as pd

from signal_or_noise.datasets import call
from signal_or_noise.figures import lesson as figures
from signal_or_noise.figures.dragging import Slider
from signal_or_noise.figures.style import GREEN, ORANGE, RED
from signal_or_noise.reports.blocks import Chart, KeyFigure, Note, Report, Verdict
from signal_or_noise.reports.snippets import snippet
from stats_core import latency
from stats_core.latency.examples import OUTLIER_MS
from stats_core.messages import Message, Number, msg, plural

SIMULATED = msg("The 1,000 latencies are simulated: log-normal, with μ = 3 and σ = 0.5.")
_TITLE = msg("The latency of 1,000 requests")


def mean_and_median() -> Report:
    values = _latencies()
    summary = latency.summarize(values)
    p95 = summary.percentiles[95].value
    marks = {
        msg("Median"): (summary.median, GREEN),
        msg("Mean"): (summary.mean, RED),
        msg("p95"): (p95, ORANGE),
    }
    mistake = msg(
        "A common mistake: dividing by n, as NumPy does by default, gives a standard deviation of "
        "{wrong:.3f}. For a sample, divide by n − 1, which gives {right:.3f}.",
        wrong=values.std(ddof=0),
        right=summary.std,
    )
    return Report(
        title=msg("The mean and the median"),
        verdict=Verdict(
            msg(
                "The slow tail pulls the mean up to {mean}, while the median is {median}.",
                mean=_ms(summary.mean),
                median=_ms(summary.median),
            ),
            detail=msg(
                "Describe skewed data by its median and its interquartile range (IQR): the middle half takes "
                "{low} to {high}.",
                low=_ms(summary.quartiles[0]),
                high=_ms(summary.quartiles[1]),
            ),
        ),
        figures=[
            KeyFigure(msg("p95"), _ms(p95)),
            KeyFigure(msg("Standard deviation"), _ms(summary.std)),
            KeyFigure(msg("Variance"), msg("{value:.0f} ms²", value=summary.variance)),
        ],
        blocks=[Chart(_TITLE, partial(figures.latencies, values, marks)), Note(mistake, "caution")],
        method=[SIMULATED],
        result=summary,
        snippet=snippet(result='latency.summarize(latency.lesson_example()["latency_ms"])'),
    )


def with_outliers(outliers: int) -> Report:
    pull = latency.outlier_pull()
    readings = {
        count: (
            plural("{n} outlier", "{n} outliers", n=count),
            msg("mean {mean:.1f}, median {median:.1f}", mean=mean, median=median),
        )
        for count, mean, median in pull[["mean", "median"]].itertuples()
    }
    now = pull.iloc[outliers]
    answer = plural(
        "With {n} request of {size} added, the mean is {mean} and the median {median}.",
        "With {n} requests of {size} added, the mean is {mean} and the median {median}.",
        n=outliers,
        size=_ms(OUTLIER_MS, ",d"),
        mean=_ms(now["mean"]),
        median=_ms(now["median"]),
    )
    draw = partial(figures.outlier_pull, _latencies(), pull, Slider("outliers", readings, outliers))
    return Report(
        title=msg("Outliers"),
        verdict=Verdict(
            answer,
            detail=msg(
                "Outliers pull the mean and the standard deviation. The median and the IQR barely move."
            ),
        ),
        figures=[
            KeyFigure(name, _ms(now[column]), msg("{value} without outliers", value=_ms(pull[column][0])))
            for name, column in (
                (msg("Mean"), "mean"),
                (msg("Standard deviation"), "std"),
                (msg("Median"), "median"),
                (msg("IQR"), "iqr"),
            )
        ],
        blocks=[Chart(msg("Drag to add outliers, far off to the right"), draw)],
        method=[SIMULATED],
        settings=[(msg("Outliers"), outliers)],
        result=now,
        snippet=snippet(result=f"{call('latency.outlier_pull')}.iloc[{outliers}]"),
    )


def unmarked(_: object) -> Chart:
    return Chart(_TITLE, partial(figures.latencies, _latencies(), {}))


def before_outliers(_: object) -> Chart:
    mean = float(_latencies().mean())
    marks = {msg("Mean: {value}", value=_ms(mean)): (mean, RED)}
    return Chart(_TITLE, partial(figures.latencies, _latencies(), marks))


def _latencies() -> pd.Series:
    return latency.lesson_example()["latency_ms"]


def _ms(value: float | None, spec: str = ".1f") -> Message:
    return msg("{value} ms", value=Number(value or 0, spec))
