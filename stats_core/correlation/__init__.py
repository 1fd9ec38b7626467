"""Which columns move together, which of those relationships are real, and which columns to drop."""

from stats_core.correlation.analysis import analyze
from stats_core.correlation.dropping import Reason, Redundancy, Why, redundancy
from stats_core.correlation.elimination import Equation
from stats_core.correlation.examples import (
    PureNoise,
    lesson_example,
    noise_example,
    pure_noise,
    same_r,
    shop_example,
)
from stats_core.correlation.inputs import Columns
from stats_core.correlation.matrix import METHODS, Correlations, correlate
from stats_core.correlation.pair import Cloud, Pair, clearest_reversal, examine
from stats_core.correlation.patterns import Finding, Pattern, groupings
from stats_core.correlation.ranking import Link
from stats_core.correlation.roles import ROLES, Understood, prepare, understand
from stats_core.correlation.screening import findings
from stats_core.correlation.target import Drivers, drivers, guess_target, named_target
from stats_core.correlation.uncertainty import rows_needed

__all__ = [
    "METHODS",
    "ROLES",
    "Cloud",
    "Columns",
    "Correlations",
    "Drivers",
    "Equation",
    "Finding",
    "Link",
    "Pair",
    "Pattern",
    "PureNoise",
    "Reason",
    "Redundancy",
    "Understood",
    "Why",
    "analyze",
    "clearest_reversal",
    "correlate",
    "drivers",
    "examine",
    "findings",
    "groupings",
    "guess_target",
    "lesson_example",
    "named_target",
    "noise_example",
    "prepare",
    "pure_noise",
    "redundancy",
    "rows_needed",
    "same_r",
    "shop_example",
    "understand",
]
