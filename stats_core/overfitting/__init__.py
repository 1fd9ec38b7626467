"""Fitting the noise: polynomials of rising degree, bias and variance, and training logs."""

from stats_core.overfitting.curves import LogColumns
from stats_core.overfitting.diagnosis import LogDiagnosis, LogVerdict, OtherMetric, analyze, diagnose_log
from stats_core.overfitting.examples import (
    braking_example,
    improving_log_example,
    log_example,
    plateau_log_example,
)
from stats_core.overfitting.own_data import curve_columns, table_curve
from stats_core.overfitting.roles import guess_log, suits, understand
from stats_core.overfitting.scenes import (
    LESSON_DEGREES,
    BiasVariance,
    Scene,
    Sweep,
    bias_variance,
    double_descent,
    learning_curve,
    lesson_curve,
    scene_curve,
)
from stats_core.overfitting.validation import DegreeCurve, Fit, degree_curve

__all__ = [
    "LESSON_DEGREES",
    "BiasVariance",
    "DegreeCurve",
    "Fit",
    "LogColumns",
    "LogDiagnosis",
    "LogVerdict",
    "OtherMetric",
    "Scene",
    "Sweep",
    "analyze",
    "bias_variance",
    "braking_example",
    "curve_columns",
    "degree_curve",
    "diagnose_log",
    "double_descent",
    "guess_log",
    "improving_log_example",
    "learning_curve",
    "lesson_curve",
    "log_example",
    "plateau_log_example",
    "scene_curve",
    "suits",
    "table_curve",
    "understand",
]
