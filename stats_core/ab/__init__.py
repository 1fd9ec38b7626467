"""A/B tests, from the plan to the verdict."""

from stats_core.ab.analysis import Analysis, MetricResult, Slice, analyze, analyze_counts, judge, plan_fits
from stats_core.ab.checks import Check, Level, split_test
from stats_core.ab.comparison import Comparison, Method, Sample
from stats_core.ab.design import Design, parse_split
from stats_core.ab.examples import broken_example, checkout_example, summary_example
from stats_core.ab.experiment import Experiment, from_counts, gather
from stats_core.ab.formulas import Formula, ab_test_sample_size, compare_formulas, exact_power
from stats_core.ab.guessing import guess_arm, guess_layout, sounds_bad, suits
from stats_core.ab.layout import Layout, group_labels, named_control
from stats_core.ab.means import compare_means
from stats_core.ab.metrics import MetricKind
from stats_core.ab.past import History, history, history_column
from stats_core.ab.peeking import Peeking, simulate_peeking
from stats_core.ab.planning import Plan, plan
from stats_core.ab.rates import compare_rates
from stats_core.ab.running import are_running_totals
from stats_core.ab.sequential import sequential_bounds
from stats_core.ab.sql import summary_sql
from stats_core.ab.tallies import opposite
from stats_core.ab.verdicts import Reason, Verdict

__all__ = [
    "Analysis",
    "Check",
    "Comparison",
    "Design",
    "Experiment",
    "Formula",
    "History",
    "Layout",
    "Level",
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
    "from_counts",
    "gather",
    "group_labels",
    "guess_arm",
    "guess_layout",
    "history",
    "history_column",
    "judge",
    "named_control",
    "opposite",
    "parse_split",
    "plan",
    "plan_fits",
    "sequential_bounds",
    "simulate_peeking",
    "sounds_bad",
    "split_test",
    "suits",
    "summary_example",
    "summary_sql",
]
