"""Degree curves, training logs, and the teaching scenes from settings to the JSON that the browser gets."""

import numpy as np
import pandas as pd

from benchmarks.speed.race import Race
from signal_or_noise.figures.style import Style
from signal_or_noise.reports.blocks import Chart
from signal_or_noise.reports.overfitting import degrees, ideas
from stats_core import overfitting
from stats_core.overfitting import Scene


def sample(size, tied=False):
    rng = np.random.default_rng(size)
    x = rng.integers(0, 30, size) / 29 if tied else rng.random(size)
    return x, np.sin(2 * np.pi * x) + 0.3 * rng.standard_normal(size)


def curve(max_degree, tied=False):
    def prepare(size):
        from sklearn.linear_model import LinearRegression
        from sklearn.model_selection import KFold, validation_curve
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import PolynomialFeatures

        x, y = sample(size, tied)
        return lambda: overfitting.degree_curve(x, y, max_degree=max_degree), lambda: validation_curve(
            make_pipeline(PolynomialFeatures(), LinearRegression()),
            x[:, None],
            y,
            param_name="polynomialfeatures__degree",
            param_range=range(max_degree + 1),
            cv=KFold(5, shuffle=True, random_state=0),
            scoring="neg_mean_squared_error",
        )

    return prepare


def wide_table(size):
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((size, 2000))).add_prefix("c")
    return lambda: (overfitting.suits(frame), overfitting.curve_columns(frame)), None


def log(size):
    frame = overfitting.log_example(epochs=size)
    return lambda: overfitting.diagnose_log(frame), None


def first_chart(report):
    return next(block for block in report.blocks if isinstance(block, Chart)).figure(Style())


def scene(report, *settings):
    return lambda size: (lambda: first_chart(report(Scene(size), 1, *settings)).to_json(), None)


SKLEARN = "scikit-learn's validation_curve"
RACES = [
    Race("degree_curve, 20 degrees, 5 folds", curve(19), 100, SKLEARN, target=100),
    Race("degree_curve, 16 degrees", curve(15), 50_000, SKLEARN, other_sizes=(500_000, 5_000_000)),
    Race("degree_curve, 30 distinct x", curve(15, tied=True), 50_000, SKLEARN, other_sizes=(500_000,)),
    Race("Guessing the columns among 2,000", wide_table, 1000),
    Race("diagnose_log", log, 200, other_sizes=(100_000, 1_000_000)),
    Race("Scene: one fit", scene(degrees.simulated, 1), 20, other_sizes=(200,)),
    Race("Scene: a hundred fits", scene(ideas.bias_and_variance, 1, 100), 20, other_sizes=(200,)),
    Race("Scene: folds", scene(ideas.folds, 4, 5, True, 1), 20),
    Race("Scene: more data", scene(ideas.more_data, 9, 12), 300),
    Race("Scene: double descent", scene(ideas.double_descent, 14), 15, other_sizes=(25,)),
]
