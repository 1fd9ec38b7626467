"""`correlate`, with its intervals and p-values, against pandas' r alone; and the page's other work."""

import atexit
import sys
from functools import partial

import numpy as np
import pandas as pd
import psutil
from statsmodels.stats.outliers_influence import variance_inflation_factor

from benchmarks.speed.race import Race
from stats_core import correlation


def table(rows, columns, *, missing=0.02, tied=False, categories=0):
    """Columns that share one factor, so that most pairs are real and every check has work to do."""
    rng = np.random.default_rng(5)
    values = rng.standard_normal((columns, rows))
    values += rng.uniform(0, 1.5, (columns, 1)) * rng.standard_normal(rows)
    values = values.round() if tied else values
    values[rng.random(values.shape) < missing] = np.nan
    labels = {
        f"g{at}": pd.Series(rng.integers(0, 3 + 4 * at, rows)).astype("str") for at in range(categories)
    }
    return pd.DataFrame(values.T).add_prefix("c").assign(**labels)


def against_pandas(method, columns, rows, **shape):
    frame = table(rows, columns, **shape)
    return partial(correlation.correlate, frame, method=method), partial(frame.corr, method)


def beside_a_busy_core(rows):
    """As on a laptop, where the browser takes a core."""
    spinner = psutil.Popen([sys.executable, "-c", "while True: pass"])
    atexit.register(spinner.kill)
    spinner.suspend()

    def crowded(work):
        spinner.resume()
        try:
            return work()
        finally:
            spinner.suspend()

    return tuple(partial(crowded, work) for work in against_pandas("pearson", 50, rows))


def against_statsmodels(rows):
    frame = table(rows, 30, missing=0)
    design = np.column_stack([np.ones(rows), frame])
    return partial(correlation.redundancy, frame), lambda: [
        variance_inflation_factor(design, at) for at in range(1, 31)
    ]


def alone(work, columns, rows, **shape):
    return partial(work, table(rows, columns, **shape)), None


def whole_page(frame):
    columns = correlation.prepare(frame)
    found = correlation.correlate(columns)
    return found.clustered(300), correlation.findings(columns, found), correlation.redundancy(columns)


PANDAS = "DataFrame.corr"
RACES = [
    Race(
        "Pearson, 50 columns, 2% missing",
        partial(against_pandas, "pearson", 50),
        200_000,
        PANDAS,
        4,
        (2000, 20_000, 2_000_000),
    ),
    Race("The same with one core busy", beside_a_busy_core, 200_000, PANDAS, 4),
    Race("Pearson, 1,000 columns, 2% missing", partial(against_pandas, "pearson", 1000), 1000, PANDAS),
    Race(
        "Spearman, 30 columns, 2% missing",
        partial(against_pandas, "spearman", 30),
        50_000,
        PANDAS,
        6,
        (5000, 500_000),
    ),
    Race(
        "Spearman, 30 tied columns, none missing",
        partial(against_pandas, "spearman", 30, missing=0, tied=True),
        200_000,
        PANDAS,
    ),
    Race(
        "Kendall, 20 columns, 2% missing", partial(against_pandas, "kendall", 20), 50_000, PANDAS, 2, (5000,)
    ),
    Race(
        "Kendall, 60 tied columns, 2% missing",
        partial(against_pandas, "kendall", 60, tied=True),
        1000,
        PANDAS,
        2,
    ),
    Race("VIF, 30 columns", against_statsmodels, 50_000, "statsmodels", 50, (5000, 500_000)),
    Race(
        "With categories, 15 numbers and 5 categories",
        partial(alone, partial(correlation.correlate, method="mixed"), 15, categories=5),
        200_000,
        other_sizes=(20_000,),
    ),
    Race(
        "A target, 15 numbers and 5 categories",
        partial(alone, partial(correlation.drivers, target="c0"), 15, categories=5),
        200_000,
        other_sizes=(20_000,),
    ),
    Race(
        "One pair, by group",
        partial(alone, partial(correlation.examine, a="c0", b="c1", by="g1"), 2, categories=2),
        1_000_000,
        other_sizes=(100_000,),
    ),
    Race(
        "Heatmap, findings and drops, 20 columns",
        partial(alone, whole_page, 18, categories=2),
        1_000_000,
        other_sizes=(1000, 100_000),
    ),
    Race("Heatmap, findings and drops, 300 columns", partial(alone, whole_page, 298, categories=2), 5000),
]
