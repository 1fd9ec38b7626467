"""The readout of a test, from typed numbers or from a file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

from signal_or_noise.datasets import Dataset, Example, Source, call
from signal_or_noise.reports.ab import details, words
from signal_or_noise.reports.ab.plan import spelled
from signal_or_noise.reports.ab.verdict import NAMES, is_rate, key_figures, metric_name, remarks, verdict
from signal_or_noise.reports.blocks import Block, Folded, LogEntry, Note, Report
from signal_or_noise.reports.snippets import snippet
from stats_core import ab
from stats_core.ab.experiment import from_counts
from stats_core.ab.planning import Sizing
from stats_core.ab.readout import judge_as, without_codes
from stats_core.messages import Message, msg
from stats_core.roles import Understanding

EXAMPLES = [
    Example("users", msg("Simulated: users"), ab.checkout_example),
    Example("summary", msg("Simulated: summary rows"), ab.summary_example),
    Example("broken", msg("Simulated: a logging bug"), ab.broken_example),
]
_METHODS = {
    ab.Method.SCORE: msg("the score test for two rates (Miettinen–Nurminen)"),
    ab.Method.EXACT: msg("Fisher’s exact test, as events are few"),
    ab.Method.WELCH: msg("Welch’s t-test"),
    ab.Method.PERMUTATION: msg("a studentised permutation test, as the values are far from normal"),
    ab.Method.ASSUMED_SKEW: msg(
        "Welch’s t-test, widened for the skew that revenue with this spread would have"
    ),
    ab.Method.DAY_BY_DAY: msg("a paired t-test over the days, as totals do not show how users vary"),
    ab.Method.NONE: msg("no test, for lack of variation"),
}


def counts_report(
    groups: Mapping[str, Sequence[float]], design: ab.Design, *, example: bool = False
) -> Report:
    experiment = from_counts(groups)
    code = call("ab.analyze_counts", groups, design=Source("design"))
    report = _report(experiment, ab.judge(experiment, design))
    return replace(report, example=example, snippet=snippet(design=words.design_code(design), result=code))


def gathered(data: Dataset, layout: ab.ExperimentLayout, missing: Sequence[float]) -> ab.Experiment:
    """The pass over the rows, from just what it depends on, so that a cache can keep it."""
    return ab.gather(without_codes(data.table, layout, missing), layout)


def file_report(
    data: Dataset, found: Understanding, design: ab.Design, experiment: ab.Experiment | None = None
) -> Report:
    """Pass the `experiment` that `gathered` gave, and a change of design reads no rows."""
    roles = found.require().arguments
    layout = ab.ExperimentLayout.of(roles)
    experiment = experiment or gathered(data, layout, roles.get("missing", ()))
    report = _report(experiment, judge_as(experiment, design, roles))
    # With the groups and the metric named, a role that is left out is taken to be none.
    named = {name: value for name, value in roles.items() if value is not None and value != ()}
    code = call("ab.analyze", Source("table"), **named, design=Source("design"))
    return replace(
        report,
        sources=[data],
        understood=[found],
        snippet=snippet(table=data.code, design=words.design_code(design), result=code),
    )


def _report(experiment: ab.Experiment, analysis: ab.Analysis) -> Report:
    lead, results = details.results(analysis)
    splits = details.splits(experiment)
    blocks: list[Block]
    if analysis.verdict is ab.Verdict.INVALID:
        blocks = [*splits[:1], details.checks(analysis), *splits[1:]]
        if lead:
            blocks.append(
                Folded(msg("The results, which cannot be trusted"), [*lead, results[0]], page_only=True)
            )
    else:
        cautions = [
            Note(check.finding, "caution") for check in analysis.checks if check.level is ab.Level.CAUTION
        ]
        blocks = [*remarks(analysis), *cautions[:1], *lead, *cautions[1:], *_assumed(analysis), *results]
        blocks.append(Folded(msg("Data checks, such as sample ratio mismatch"), [details.checks(analysis)]))
        if splits:
            blocks.append(Folded(msg("How users were split"), splits, page_only=True))
    design = analysis.design
    return Report(
        title=msg("A/B test result"),
        verdict=verdict(analysis),
        figures=list(key_figures(analysis)),
        blocks=blocks,
        method=list(_method(analysis)),
        settings=[(msg("Plan"), plan_line(design)), *words.design_settings(design)],
        result=analysis,
        log_entry=_log_entry(experiment, analysis),
    )


def _log_entry(experiment: ab.Experiment, analysis: ab.Analysis) -> LogEntry:
    lift = None if analysis.verdict is ab.Verdict.INVALID else analysis.comparisons.get(analysis.variant)
    periods = list(experiment.splits[experiment.day].index) if experiment.day else []
    days = [each for each in periods if isinstance(each, date)]
    return LogEntry(
        lift=words.relative(lift) if lift else None,
        outcome=NAMES[analysis.verdict],
        start=min(days, default=analysis.design.first_day),
        end=max(days, default=None),
        planned=analysis.planned_users is not None,
    )


def plan_line(design: ab.Design) -> Message:
    if design.baseline is None:
        return msg("No plan is applied, so the test is taken as finished.")
    plan = Sizing(design)
    return msg(
        "Judged against a plan of {users} users for {lift}.", users=plan.total, lift=spelled(plan, plan.lift)
    )


def _assumed(analysis: ab.Analysis) -> Iterator[Note]:
    methods = {
        each.method
        for metric in analysis.metrics
        if not is_rate(metric)
        for each in metric.comparisons.values()
    }
    if ab.Method.DAY_BY_DAY in methods:
        yield Note(
            msg(
                "Totals do not show how users vary, so they are compared day by day, over the days that all "
                "groups have. One row for each user would give a narrower confidence interval."
            )
        )
    if analysis.summed and methods - {ab.Method.DAY_BY_DAY}:
        yield Note(
            msg(
                "Sums cannot show skew or outliers. The confidence intervals allow for the skew of ordinary "
                "revenue, but not for a few huge spenders. One row for each user lets both be checked."
            )
        )


def _method(analysis: ab.Analysis) -> Iterator[Message]:
    for method, test in _METHODS.items():
        used = [each for each in analysis.metrics if method in {c.method for c in each.comparisons.values()}]
        if used:
            yield msg("{name}: {tests}.", name=list(map(metric_name, used)), tests=test)
    yield msg(
        "Each confidence interval comes from the same test as its p-value. For the primary metric "
        "the critical z is {z:.2f}.",
        z=analysis.z,
    )
    if any(metric.kind is ab.MetricKind.RATIO for metric in analysis.metrics):
        yield msg(
            "A ratio is the sum of one column over the sum of another, with the delta method’s variance."
        )
    if analysis.metrics[0].variance_removed is not None:
        yield msg("The primary metric is adjusted by its regression on the pre-period column (CUPED).")
    if len(analysis.verdicts) > 1:
        yield msg("Dunnett’s correction allows for comparing several variants with one control.")
    if len(analysis.metrics) > 2:
        yield msg("The secondary metrics share a significance level of their own (Bonferroni).")
    if analysis.early or analysis.design.looks > 1:
        yield msg(
            "The critical z is the sequential boundary at this share of the planned users (Lan–DeMets)."
        )
