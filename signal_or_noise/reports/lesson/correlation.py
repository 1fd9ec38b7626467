"""Correlation: near-copies, what pure noise looks like, and how little one r says about a shape."""

from functools import partial

import pandas as pd

from signal_or_noise.datasets import Source, call
from signal_or_noise.figures import lesson as charts
from signal_or_noise.figures.correlation.matrix import heatmap, noise_histogram
from signal_or_noise.figures.correlation.pair import panels
from signal_or_noise.reports.blocks import Chart, Column, Folded, Grid, Note, Report, Verdict
from signal_or_noise.reports.correlation.source import FEATURES
from signal_or_noise.reports.numbers import with_interval
from signal_or_noise.reports.snippets import snippet
from stats_core import Estimate, correlation
from stats_core.correlation.examples import PureNoise
from stats_core.messages import Message, Number, msg, plural

SHAPES = {
    "line": msg("A line with scatter"),
    "curve": msg("A curve"),
    "outlier": msg("One outlier"),
    "groups": msg("Two groups"),
    "fan": msg("A fan"),
    "cross": msg("Two lines"),
}


def near_copies(blur: float) -> Report:
    frame = correlation.lesson_example(blur)
    found, spare = correlation.correlate(frame), correlation.redundancy(frame)
    r = Number(found.r["feature_0"]["feature_2"], ".3f")
    answer = (
        msg("feature_0 and feature_2 are near-copies (r = {r}). Keep one and drop the other.", r=r)
        if spare.drop
        else msg("feature_0 and feature_2 have r = {r}. Each adds enough of its own to keep both.", r=r)
    )
    why = msg(
        "The variance inflation factor (VIF) of feature_2 is {vif:,.1f}. Above 10, a model cannot tell the "
        "two columns’ effects apart.",
        vif=spare.vif["feature_2"],
    )
    return Report(
        title=msg("Near-copies"),
        verdict=Verdict(answer, detail=why),
        blocks=[Chart(msg("The correlation of every pair"), partial(heatmap, found, title_of=FEATURES.get))],
        method=[
            msg("The 100 rows are simulated: four normal features, with feature_2 = 2 × feature_0 + noise.")
        ],
        settings=[(msg("Noise in feature_2"), blur)],
        result=spare,
        snippet=snippet(result=call("correlation.redundancy", call("correlation.lesson_example", blur))),
    )


def scatter_plots(report: Report) -> Chart:
    [(_, blur)] = report.settings
    frame = correlation.lesson_example(float(str(blur)))
    return Chart(msg("feature_0 against each other column"), partial(charts.against_first, frame, FEATURES))


def plain_heatmap(report: Report) -> Chart:
    assert isinstance(report.result, PureNoise)
    title = msg("Pure noise, as a plain heatmap shows it")
    return Chart(title, partial(heatmap, report.result.correlations, fade=False, title_of=_noise_title))


def _noise_title(column: str) -> Message:
    return msg("noise_{n}", n=int(column.removeprefix("noise_")))


def noise_report(rows: int, columns: int, *, skewed: bool = False, draw: int = 1) -> Report:
    noise = correlation.pure_noise(rows, columns, skewed=skewed, rng=draw)
    found = noise.correlations
    strongest, survivors = Number(found.ranking.estimates.r[0], ".2f"), int(found.ranking.real.sum())
    text = plural(
        "Nothing here is related, yet the strongest pair has r = {r}, and {n} pair has p below 0.05.",
        "Nothing here is related, yet the strongest pair has r = {r}, and {n} pairs have p below 0.05.",
        n=noise.passing,
        r=strongest,
    )
    detail = (
        msg(
            "Correcting for the number of pairs tried leaves {n}. About one draw in twenty is this unlucky.",
            n=survivors,
        )
        if survivors
        else msg("Correcting for the number of pairs tried leaves none.")
    )
    faded = msg("The same noise, as the correlation page shows it")
    return Report(
        title=msg("What pure noise looks like"),
        verdict=Verdict(text, detail=detail),
        blocks=[
            Chart(msg("The correlations that chance gives"), partial(noise_histogram, noise)),
            Note(
                msg(
                    "A common mistake: scanning a heatmap and reporting every pair with p below 0.05. One "
                    "pair in twenty passes by luck."
                ),
                "caution",
            ),
            Folded(faded, [Chart(faded, partial(heatmap, found, title_of=_noise_title))]),
        ],
        method=[
            msg("Every value is drawn at random, on its own. The p-values are those of the t-test of r."),
        ],
        settings=[
            (msg("Rows"), rows),
            (msg("Number of columns"), columns),
            (msg("Skewed values"), skewed),
            (msg("Random seed"), draw),
        ],
        result=noise,
        snippet=snippet(result=call("correlation.pure_noise", rows, columns, skewed=skewed, rng=draw)),
    )


def shapes_report(r: float) -> Report:
    pair = correlation.examine(correlation.same_r(r), "x", "y", by="shape")
    titles = [SHAPES[str(cloud.label)] for cloud in pair.clouds]
    table = pair.groups.rename(index=SHAPES).reset_index()
    table["r"] = pd.Series([with_interval(Estimate(*row)) for row in table[["r", "low", "high"]].to_numpy()])
    title = msg("Same r, different shapes")
    return Report(
        title=title,
        verdict=Verdict(
            msg("All six have r = {r:.2f}, and only the first is what that number suggests.", r=r),
            detail=msg(
                "One number cannot show a curve, an outlier or hidden groups. Plot a pair before you trust "
                "its r."
            ),
        ),
        blocks=[
            Chart(
                msg("Each cloud with its best straight line"),
                partial(panels, pair.clouds, titles, msg("x"), msg("y"), same_axes=False),
            ),
            Grid(
                msg("The figures behind each shape"),
                table,
                {"group": Column(msg("Shape")), "r": Column(msg("r"))},
                msg("The confidence interval is widest where r depends on one point."),
            ),
        ],
        method=[
            msg(
                "Each shape is simulated, then tilted until its r is exactly the chosen one, in the spirit "
                "of Anscombe’s quartet."
            )
        ],
        settings=[(msg("Correlation (r)"), r)],
        result=pair,
        snippet=snippet(
            shapes=call("correlation.same_r", r),
            result=call("correlation.examine", Source("shapes"), "x", "y", by="shape"),
        ),
    )
