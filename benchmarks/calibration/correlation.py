"""Intervals and findings of the correlation page, on tables whose truth is known."""

from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import signal, special, stats

from benchmarks.calibration.study import Study, Trial
from stats_core import InputError, correlation
from stats_core.inference import benjamini_hochberg

SHAPES = {
    "normal": lambda z: z,
    "log-normal (σ = 0.5)": lambda z: np.exp(z / 2),
    "log-normal (σ = 1)": np.exp,
    "five tied levels": lambda z: np.digitize(z, [-1, -0.3, 0.3, 1]).astype(float),
    "90% zeros": lambda z: np.maximum(z - 1.28, 0),
    "yes/no": lambda z: (z > 0.5).astype(float),
}
COEFFICIENTS = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}
LATENT_R = 0.63
PAIRS = 10  # independent pairs in each simulated table


def normals(rng, rows, columns, rho=0.0):
    """With an autocorrelation `rho`, each row carries over that share of the last; 1 gives random walks."""
    z = rng.standard_normal((rows + 50, columns))
    return signal.lfilter([1], [1, -rho], z, axis=0)[50:] * (np.sqrt(1 - rho**2) or 1)


def table(values, timed=False):
    frame = pd.DataFrame(values).add_prefix("c")
    return frame.assign(when=pd.date_range("2025", periods=len(frame))) if timed else frame


def related(rng, rows, shape, pairs=PAIRS, rho=0.0):
    z = normals(rng, rows, 2 * pairs, rho)
    z[:, 1::2] = LATENT_R * z[:, ::2] + np.sqrt(1 - LATENT_R**2) * z[:, 1::2]
    return SHAPES[shape](z)


@cache
def truth(method, shape):
    return COEFFICIENTS[method](*related(np.random.default_rng(1), 1_000_000, shape, 1).T).statistic


def covers(rows, true_value):
    return ((rows["low"] <= true_value) & (true_value <= rows["high"])).mean()


def against_fisher(rows, true_value, variance=1.0, held=0):
    z, reach = np.arctanh(rows["r"].clip(-0.9999, 0.9999)), 1.96 * np.sqrt(variance / (rows["n"] - 3 - held))
    usual = pd.DataFrame({"low": np.tanh(z - reach), "high": np.tanh(z + reach)})
    width = ((rows["high"] - rows["low"]) / (usual["high"] - usual["low"])).median()
    return Trial(covers(rows, true_value), covers(usual, true_value), width, (rows["p_value"] < 0.05).mean())


def coverage(method, shape, rows, rho, rng):
    pairs = correlation.correlate(table(related(rng, rows, shape, rho=rho), rho > 0), method=method).pairs
    return against_fisher(_planted(pairs), truth(method, shape), 0.437 if method == "kendall" else 1)


def _planted(pairs):
    return pairs[[int(a[1:]) // 2 == int(b[1:]) // 2 for a, b in zip(pairs["a"], pairs["b"], strict=True)]]


def stacked_coverage(levels_r, together, rng):
    """Three shops over 100 weeks. Half the variance is their fixed levels, whose r is `levels_r`.

    The rest is unrelated swings with autocorrelation 0.8, of which the shops share the part `together`.
    """
    angles = 2 * np.pi * np.arange(3) / 3
    levels = np.sqrt(2) * np.cos(angles[:, None] + np.tile([0, np.arccos(levels_r)], PAIRS))
    common = np.sqrt(together) * normals(rng, 100, 2 * PAIRS, 0.8)
    shops = [level + common + np.sqrt(1 - together) * normals(rng, 100, 2 * PAIRS, 0.8) for level in levels]
    pairs = correlation.correlate(pd.concat([table(shop, True) for shop in shops])).pairs
    return against_fisher(_planted(pairs), levels_r / 2)


def stacked_walks(count, length, rng):
    """Unrelated random walks for each of several shops. The second table's first two columns are related."""

    def pairs(share):
        shops = [normals(rng, length, 6, 1) for _ in range(count)]
        for shop in shops:
            shop[:, 1] = share * shop[:, 0] + np.sqrt(1 - share**2) * shop[:, 1]
        return correlation.correlate(pd.concat([table(shop, True) for shop in shops])).pairs

    noise, related = pairs(0), pairs(0.8)
    usual = 2 * special.ndtr(-np.abs(np.arctanh(noise["r"])) * np.sqrt(count * length - 3))
    return Trial(noise["real"].any(), benjamini_hochberg(usual).min() < 0.05, found=related["real"].any())


def partial_coverage(shape, rows, rng):
    """The target is the sum of three columns and noise, so each has a partial r of √½."""
    values = SHAPES[shape](normals(rng, rows, 4))
    values[:, 3] = values.sum(axis=1)
    return against_fisher(correlation.drivers(table(values), "c3").held, 0.5**0.5, held=2)


def anything_found(frame, method):
    try:
        columns = correlation.prepare(frame)
        found = correlation.correlate(columns, method=method)
    except InputError:
        return False, None
    said = len(found.real) or correlation.findings(columns, found) or correlation.redundancy(columns).drop
    return bool(said), found


def pure_noise(method, shape, rows, columns, rho, rng):
    z = normals(rng, rows, columns, rho)
    frame = table(SHAPES[shape](z), rho > 0)
    if rho:  # saying that two columns merely drift is right, so only a pair called real counts
        found = correlation.correlate(frame, method=method)
        said = len(found.real) > 0
    else:
        said, found = anything_found(frame.assign(group=rng.choice(list("abc"), rows)), method)
    usual = np.nan
    if method != "kendall":
        textbook = special.betainc(rows / 2 - 1, 0.5, 1 - found.pairs["r"] ** 2)
        usual = benjamini_hochberg(textbook).min() < 0.05
    z[:, 1] = LATENT_R * z[:, 0] + np.sqrt(1 - LATENT_R**2) * z[:, 1]
    real = correlation.correlate(table(SHAPES[shape](z), rho > 0), method=method).real
    return Trial(said, usual, found=((real["a"] == "c0") & (real["b"] == "c1")).any())


def labels(rng, rows, levels, uneven):
    shares = 0.5 ** np.arange(levels) if uneven else np.ones(levels)
    return rng.choice(levels, rows, p=shares / shares.sum())


def mixed_noise(shape, rows, levels, uneven, rng):
    frame = table(SHAPES[shape](normals(rng, rows, 4)))
    frame = frame.assign(**{f"g{at}": labels(rng, rows, levels, uneven).astype(str) for at in range(4)})
    return Trial(anything_found(frame, "mixed")[0])


def strength_coverage(with_number, shape, rows, rng):
    """Half the rows copy one of four labels, so V is 0.5. The groups' means make the ratio 0.5 too."""
    group = labels(rng, rows, 4, False)
    if with_number:
        sd = SHAPES[shape](special.ndtri(np.linspace(0, 1, 20_001)[1:-1])).std()
        other = SHAPES[shape](rng.standard_normal(rows)) / sd + group / np.sqrt(3 * 1.25)
    else:
        other = np.where(rng.random(rows) < 0.5, group, labels(rng, rows, 4, False)).astype(str)
    pair = correlation.correlate(pd.DataFrame({"g": group.astype(str), "x": other}), method="mixed").pairs
    return Trial(covers(pair, 0.5), found=pair["real"].mean())


def _timing(rho):
    return {0: "", 1: ", random walks with a time column"}.get(
        rho, f", autocorrelation {rho} with a time column"
    )


STUDIES = [
    *(
        Study(
            f"Interval of {method.title()}’s r",
            f"{shape}, {rows} rows{_timing(rho)}",
            "coverage",
            0.95,
            limit,
            partial(coverage, method, shape, rows, rho),
            usual="Fisher",
            effect="this r",
            runs=150,
            quick_runs=quick,
        )
        for method, shape, rows, rho, limit, quick in [
            ("pearson", "normal", 100, 0, 0.93, 100),
            ("pearson", "normal", 10, 0, 0.93, 0),
            ("pearson", "log-normal (σ = 0.5)", 500, 0, 0.90, 100),
            ("pearson", "log-normal (σ = 1)", 100, 0, 0.90, 0),
            ("pearson", "log-normal (σ = 1)", 200, 0, 0.90, 0),
            ("pearson", "five tied levels", 100, 0, 0.93, 0),
            ("pearson", "90% zeros", 500, 0, 0.90, 0),
            ("pearson", "normal", 300, 0.8, 0.90, 50),
            ("spearman", "normal", 100, 0, 0.93, 50),
            ("spearman", "normal", 12, 0, 0.93, 0),
            ("spearman", "five tied levels", 100, 0, 0.93, 0),
            ("spearman", "90% zeros", 500, 0, 0.93, 0),
            ("kendall", "normal", 100, 0, 0.93, 50),
            ("kendall", "normal", 12, 0, 0.93, 0),
            ("kendall", "five tied levels", 100, 0, 0.93, 0),
            ("kendall", "yes/no", 100, 0, 0.93, 0),
        ]
    ),
    *(
        Study(
            "Interval of Pearson’s r",
            f"3 stacked series of 100 times, r = {levels_r / 2:g}, {together:.0%} of their swings shared",
            "coverage",
            0.95,
            0.90,
            partial(stacked_coverage, levels_r, together),
            usual="Fisher",
            effect="this r" if levels_r else "no r",
            runs=150,
        )
        for levels_r, together in [(0, 0), (0, 0.5), (1, 0), (1, 1)]
    ),
    *(
        Study(
            "Interval of a partial correlation",
            f"{shape}, {rows} rows",
            "coverage",
            0.95,
            limit,
            partial(partial_coverage, shape, rows),
            usual="Fisher",
            effect="this r",
            runs=400,
        )
        for shape, rows, limit in [("normal", 30, 0.93), ("log-normal (σ = 0.5)", 300, 0.90)]
    ),
    *(
        Study(
            "Interval of a correlation ratio" if with_number else "Interval of Cramér’s V",
            f"{shape if with_number else 'four labels'}, {rows} rows",
            "coverage",
            0.95,
            limit,
            partial(strength_coverage, with_number, shape, rows),
            effect="strength 0.5",
            runs=800,
        )
        for with_number, shape, rows, limit in [
            (True, "normal", 60, 0.93),
            (True, "log-normal (σ = 0.5)", 300, 0.90),
            (False, "", 60, 0.93),
            (False, "", 500, 0.93),
        ]
    ),
    *(
        Study(
            "Any finding in pure noise (Pearson)",
            f"{count} stacked random walks of {length} times, 6 columns",
            "false alarms",
            0.05,
            0.07,
            partial(stacked_walks, count, length),
            usual="Fisher with the same adjustment",
            effect="one pair near r = 0.8",
            runs=400,
            quick_runs=quick,
        )
        for count, length, quick in [(5, 30, 0), (20, 100, 40)]
    ),
    *(
        Study(
            f"Any finding in pure noise ({method.title()})",
            f"{shape}, {rows:,} rows × {columns} columns{_timing(rho)}",
            "false alarms",
            0.05,
            0.07,
            partial(pure_noise, method, shape, rows, columns, rho),
            usual="t test with the same adjustment",
            effect="one pair near r = 0.6",
            runs=runs,
            quick_runs=quick,
        )
        for method, shape, rows, columns, rho, runs, quick in [
            ("pearson", "normal", 100, 30, 0, 300, 60),
            ("pearson", "log-normal (σ = 1)", 100, 30, 0, 200, 40),
            ("pearson", "normal", 15, 6, 0, 400, 0),
            ("pearson", "yes/no", 12, 10, 0, 200, 0),
            ("pearson", "90% zeros", 300, 10, 0, 200, 0),
            ("pearson", "normal", 300, 10, 0.8, 300, 0),
            ("pearson", "normal", 300, 10, 1, 200, 0),
            ("spearman", "five tied levels", 100, 10, 0, 400, 0),
            ("kendall", "normal", 60, 8, 0, 400, 0),
        ]
    ),
    *(
        Study(
            "Any finding in pure noise (with categories)",
            f"{shape}, {rows} rows, {levels} {'uneven' if uneven else 'even'} labels",
            "false alarms",
            0.05,
            0.07,
            partial(mixed_noise, shape, rows, levels, uneven),
            runs=300,
            quick_runs=quick,
        )
        for shape, rows, levels, uneven, quick in [
            ("normal", 20, 6, False, 0),
            ("log-normal (σ = 1)", 100, 10, True, 60),
            ("90% zeros", 200, 10, True, 0),
        ]
    ),
]
