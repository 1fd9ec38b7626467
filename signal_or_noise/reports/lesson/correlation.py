"""Two scenes for a class: what pure noise looks like, and how little one r says about a shape."""

from functools import partial

import pandas as pd

from signal_or_noise.datasets import Source, call
from signal_or_noise.figures.correlation.matrix import heatmap, noise_histogram
from signal_or_noise.figures.correlation.pair import panels
from signal_or_noise.reports.blocks import Chart, Column, Folded, Grid, KeyFigure, Note, Report, Verdict
from signal_or_noise.reports.correlation import wording
from signal_or_noise.reports.numbers import with_interval
from signal_or_noise.reports.snippets import snippet
from stats_core import Estimate, correlation
from stats_core.messages import Number, msg, plural

SHAPES = {
    "line": msg("A line with scatter"),
    "curve": msg("A curve"),
    "outlier": msg("One far point"),
    "groups": msg("Two groups"),
    "fan": msg("A fan"),
    "cross": msg("Two lines"),
}


def noise_report(rows: int, columns: int, *, skewed: bool = False, draw: int = 1) -> Report:
    noise = correlation.pure_noise(rows, columns, skewed=skewed, rng=draw)
    found = noise.correlations
    strongest, survivors = Number(found.ranking.judged.r[0], ".2f"), int(found.ranking.real.sum())
    text = plural(
        "Nothing here is related, yet the strongest pair has r = {r}, and {n} pair passes the usual test.",
        "Nothing here is related, yet the strongest pair has r = {r}, and {n} pairs pass the usual test.",
        n=noise.passing,
        r=strongest,
    )
    detail = (
        msg(
            "Allowing for the number of pairs tried leaves {n}. About one draw in twenty is this unlucky.",
            n=survivors,
        )
        if survivors
        else msg("Allowing for the number of pairs tried, as this page does, leaves none.")
    )
    raw, faded = msg("Pure noise, as a plain heatmap shows it"), msg("The same noise, as this page shows it")
    return Report(
        title=msg("What pure noise looks like"),
        verdict=Verdict(text, detail=detail),
        figures=[
            KeyFigure(msg("Pairs tried"), len(found.pairs)),
            KeyFigure(msg("Pass the usual test"), noise.passing, msg("r beyond ±{r:.2g}", r=noise.threshold)),
            KeyFigure(msg("Pairs that stand out from noise"), survivors),
        ],
        blocks=[
            Chart(msg("The correlations that chance gives"), partial(noise_histogram, noise)),
            Note(
                msg(
                    "A common mistake is to scan a heatmap and report the pairs with p below 0.05. "
                    "One pair in twenty passes by luck, so more columns bring more false findings."
                )
            ),
            Folded(raw, [Chart(raw, partial(heatmap, found, fade=False))]),
            Folded(faded, [Chart(faded, partial(heatmap, found))]),
        ],
        method=[
            msg(
                "Every value is drawn at random, with no regard to any other. The "
                "usual test is the t test of r."
            ),
            wording.SCREENING,
        ],
        settings=[
            (msg("Rows"), rows),
            (msg("Number of columns"), columns),
            (msg("Skewed values"), skewed),
            (msg("Random seed"), draw),
        ],
        result=noise,
        snippet=snippet(result=call("correlation.pure_noise", rows, columns, skewed=skewed, rng=draw)),
        question=msg(
            "In {rows} rows of {columns} unrelated columns, how strong will the strongest r be?",
            rows=rows,
            columns=columns,
        ),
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
                "One number cannot show a curve, a far point or hidden groups. Look at "
                "a pair before you trust its r."
            ),
        ),
        blocks=[
            Chart(title, partial(panels, pair.clouds, titles, msg("x"), msg("y"), same_axes=False)),
            Grid(
                msg("The figures behind each shape"),
                table,
                {"group": Column(msg("Shape")), "r": Column(msg("r"))},
                msg("The range is widest where r depends on one point."),
            ),
        ],
        method=[
            msg(
                "Each shape is simulated, then tilted until its r is exactly the chosen "
                "one. The idea is Anscombe’s (1973)."
            )
        ],
        settings=[(msg("Correlation (r)"), r)],
        result=pair,
        snippet=snippet(
            shapes=call("correlation.same_r", r),
            result=call("correlation.examine", Source("shapes"), "x", "y", by="shape"),
        ),
        question=msg("Sketch a cloud of points with r = {r:.2f}. Could it look any other way?", r=r),
    )
