"""A/B tests, from the plan to the verdict."""

from stats_core.ab.analysis import Analysis, MetricResult, Slice, judge
from stats_core.ab.checks import Check, Level, split_test
from stats_core.ab.comparison import Lift, Method, Sample
from stats_core.ab.design import Design
from stats_core.ab.examples import broken_example, checkout_example, summary_example
from stats_core.ab.experiment import Experiment, gather
from stats_core.ab.formulas import Formula, ab_test_sample_size, compare_formulas, exact_power
from stats_core.ab.impact import Impact
from stats_core.ab.layout import ExperimentLayout
from stats_core.ab.means import compare_means
from stats_core.ab.metrics import MetricKind
from stats_core.ab.past import History, history
from stats_core.ab.peeking import Peeking, simulate_peeking
from stats_core.ab.planning import Plan, plan
from stats_core.ab.rates import compare_rates
from stats_core.ab.readout import analyze, analyze_counts
from stats_core.ab.running import are_running_totals
from stats_core.ab.sequential import sequential_bounds
from stats_core.ab.sql import summary_sql
from stats_core.ab.understanding import guess_layout, suits, understand
from stats_core.ab.verdicts import Reason, Verdict

__all__ = [
    "Analysis",
    "Check",
    "Design",
    "Experiment",
    "ExperimentLayout",
    "Formula",
    "History",
    "Impact",
    "Level",
    "Lift",
    "Method",
    "MetricKind",
    "MetricResult",
    "Peeking",
    "Plan",
    "Reason",
    "Sample",
    "Slice",
    "Verdict",
    "ab_test_sample_size",
    "analyze",
    "analyze_counts",
    "are_running_totals",
    "broken_example",
    "checkout_example",
    "compare_formulas",
    "compare_means",
    "compare_rates",
    "exact_power",
    "gather",
    "guess_layout",
    "history",
    "judge",
    "plan",
    "sequential_bounds",
    "simulate_peeking",
    "split_test",
    "suits",
    "summary_example",
    "summary_sql",
    "understand",
]
