"""The readout of a test, from typed numbers or from a file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from signal_or_noise.datasets import Dataset, Example, Source, call
from signal_or_noise.reports.ab import details, words
from signal_or_noise.reports.ab.plan import spelled
from signal_or_noise.reports.ab.verdict import is_rate, key_figures, metric_name, verdict
from signal_or_noise.reports.blocks import Block, Code, Folded, Note, Report
from signal_or_noise.reports.snippets import snippet
from stats_core import ab
from stats_core.ab.planning import Sizing
from stats_core.columns import Kind, kind
from stats_core.messages import Message, msg, sentences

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
    ab.Method.NONE: msg("no test, for lack of variation"),
}


def counts_report(
    groups: Mapping[str, Sequence[float]], design: ab.Design, *, example: bool = False
) -> Report:
    experiment = ab.from_counts(groups)
    report = _report(experiment, ab.judge(experiment, design))
    if example:
        note = Note(msg("These are example numbers. Type your own for each group."), "caution")
        report = replace(report, blocks=[note, *report.blocks])
    code = call("ab.analyze_counts", groups, design=Source("design"))
    return replace(report, snippet=snippet(design=words.design_code(design), result=code))


def gathered(data: Dataset, layout: ab.Layout) -> ab.Experiment:
    return ab.gather(data.frame, layout)


def file_report(
    data: Dataset,
    layout: ab.Layout,
    design: ab.Design,
    experiment: ab.Experiment | None = None,
    **guardrails: Sequence[str],
) -> Report:
    """Pass the `experiment` that `gathered` gave, and a change of design reads no rows."""
    experiment = experiment or gathered(data, layout)
    analysis = ab.judge(experiment, design, **guardrails)
    report = _report(experiment, analysis)
    layout = replace(layout, running_totals=True) if experiment.running_totals else layout
    options = {**words.changed(layout), **{name: each for name, each in guardrails.items() if each}}
    code = call("ab.analyze", Source("table.frame"), **options, design=Source("design"))
    return replace(
        report,
        blocks=[*report.blocks, _sql(data, layout, experiment)],
        settings=[(msg("Columns"), reading(layout)), *report.settings],
        sources=[data],
        snippet=snippet(table=data.code, design=words.design_code(design), result=code),
    )


def reading(layout: ab.Layout) -> Message:
    """How the columns are understood, in one line."""
    groups = msg(
        "Groups are in “{arm}”, with “{control}” as the control.", arm=layout.arm, control=str(layout.control)
    )
    rows = msg("Each row is a different user.")
    if layout.users and (other := ab.opposite(layout.users, [name for name, _ in layout.metrics])):
        rows = msg("The users of each row are “{first}” plus “{second}”.", first=other, second=layout.users)
    elif layout.users:
        rows = msg("Each row sums the number of users in “{column}”.", column=layout.users)
    elif layout.unit:
        rows = msg("Users are told apart by “{column}”.", column=layout.unit)
    running = msg("The rows are running totals, so they are not added up.") if layout.running_totals else None
    day = msg("Days come from “{column}”.", column=layout.day) if layout.day else None
    before = msg("“{column}” was measured before the test.", column=layout.before) if layout.before else None
    blanks = msg("Blanks count as zero.") if layout.blanks_as_zero else None
    unnamed = ab.named_control([layout.control]) is None
    doubt = msg("Its label does not say so; check that it is.") if unnamed else None
    return sentences(groups, doubt, rows, running, day, before, blanks)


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
        blocks = [*cautions[:1], *lead, *cautions[1:], *_assumed(analysis), *results]
        blocks.append(Folded(msg("All checks"), [details.checks(analysis)]))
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
        question=msg("Is the difference between the groups real, or is it noise?"),
    )


def plan_line(design: ab.Design) -> Message:
    if design.baseline is None:
        return msg("No plan is applied, so the test is taken as finished.")
    plan = Sizing(design)
    return msg(
        "Judged against a plan of {users} users for {lift}.", users=plan.total, lift=spelled(plan, plan.lift)
    )


def _assumed(analysis: ab.Analysis) -> Iterator[Note]:
    if analysis.summed and not all(map(is_rate, analysis.metrics)):
        yield Note(
            msg(
                "Sums cannot show skew or extreme users. The ranges assume that no few users dominate, "
                "and no more skew than ordinary revenue has. One row per user lets both be checked."
            )
        )


def _method(analysis: ab.Analysis) -> Iterator[Message]:
    for method, test in _METHODS.items():
        used = [each for each in analysis.metrics if method in {c.method for c in each.comparisons.values()}]
        if used:
            yield msg("{name}: {tests}.", name=list(map(metric_name, used)), tests=test)
    yield msg(
        "Each range holds the changes that its test does not reject. "
        "For the main metric the bar is z = {z:.2f}.",
        z=analysis.z,
    )
    if any(metric.kind is ab.MetricKind.RATIO for metric in analysis.metrics):
        yield msg(
            "A ratio is the sum of one column over the sum of another, with the delta method’s variance."
        )
    if analysis.metrics[0].variance_removed is not None:
        yield msg("The main metric is adjusted by its regression on the pre-period column (CUPED).")
    if len(analysis.verdicts) > 1:
        yield msg("Dunnett’s correction allows for comparing several variants with one control.")
    if len(analysis.metrics) > 2:
        yield msg("The other metrics share a false-alarm rate of their own (Bonferroni).")
    if analysis.early or analysis.design.looks > 1:
        yield msg("The bar is the sequential boundary at this share of the planned users (Lan–DeMets).")


def _sql(data: Dataset, layout: ab.Layout, experiment: ab.Experiment) -> Block:
    # Rows that are already summed cannot name the user's columns, so they get the example's.
    columns: dict[str, Any] = {"arm": "variant", "unit": "user_id", "day": "date"}
    columns |= {"metrics": ["converted", "revenue"], "yes_no": ["converted"]}
    if not layout.users:
        columns = {
            "arm": layout.arm,
            "metrics": [each.name for each in experiment.metrics if each.kind is not ab.MetricKind.RATIO],
            "yes_no": [each.name for each in experiment.metrics if each.kind is ab.MetricKind.RATE],
            "unit": layout.unit,
            "day": layout.day,
            "day_is_time": layout.day is not None and kind(data.frame[layout.day]) is Kind.TIME,
            "segments": layout.segments,
            "distinct": experiment.tidying.copies > 0,
        }
    query = ab.summary_sql("experiment", **columns)
    advice = msg(
        "Run this where the data lives, with your table in place of “experiment”, and upload the few rows "
        "that it gives. BigQuery and MySQL need backticks for the quotes, and their own type names."
    )
    return Folded(
        msg("Too large to upload? Summarise it with SQL"),
        [Note(advice), Code(msg("SQL for summary rows"), query, "sql")],
        page_only=True,
    )
