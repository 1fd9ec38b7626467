"""Which endpoint is slow?"""

from functools import partial

import pandas as pd

from signal_or_noise.figures.forest import Row, forest
from signal_or_noise.reports.blocks import Block, Chart, Column, Grid, Note, Report, Verdict
from signal_or_noise.reports.latency import failures, wording
from signal_or_noise.reports.latency.source import Log, Options
from signal_or_noise.reports.latency.wording import percentile_name, timed_interval, titled
from stats_core import Estimate, latency
from stats_core.latency.groups import FEWEST_FAILURES, NOTABLE_ERROR_RATE, group_intervals
from stats_core.latency.sample import PERCENTILES, requests_needed
from stats_core.messages import Message, msg, plural

MOST_DRAWN = 12


def groups(source: Log, options: Options, percentile: float = 95) -> Report:
    requests = source.requests(options)
    found = latency.by_group(requests, percentile=percentile, rule=options.rule)
    name, unit = percentile_name(percentile), found.unit
    ranked = found.table.dropna(subset="mean")[["group", f"p{percentile:g}", "low", "high"]].head(MOST_DRAWN)
    slowest = {group: Estimate(*ends) for group, *ends in ranked.itertuples(index=False)}
    blocks: list[Block] = [*source.notes(options)]
    if slowest:
        rows = [Row(group, estimate) for group, estimate in slowest.items()]
        draw = partial(forest, rows, wording.time_axis(unit), reference=None)
        caption = msg("Bars are 95% confidence intervals. One that runs off the chart has too few requests.")
        blocks.append(Chart(msg("The slowest groups at {p}", p=name), draw, caption))
    blocks.append(_table(found, group_intervals(requests, rule=options.rule)))
    if found.left_out:
        blocks.append(too_rare(found.left_out))
    return source.report(
        options,
        {"percentile": percentile},
        title=msg("Latency by group"),
        verdict=_verdict(found, slowest, failures.where_it_fails(requests) or _fails_most(found)),
        blocks=blocks,
        method=[
            wording.PERCENTILE_METHOD,
            msg(
                "Each group’s percentiles come from its own requests. A group is called the slowest only if "
                "it is slower than every other, with intervals widened for the number of groups."
            ),
        ],
        settings=[(msg("Rank by"), name)],
        result=found,
    )


def too_rare(requests: int) -> Note:
    text = plural(
        "{n} request is in a group too rare to be listed.",
        "{n} requests are in groups too rare to be listed.",
        n=requests,
    )
    return Note(text, "caution")


def _fails_most(found: latency.Breakdown) -> Message | None:
    """Where every group fails, none stands out, and the verdict would speak only of speed."""
    if "failed" not in found.table:
        return None
    rates = found.table[found.table["failed"] >= FEWEST_FAILURES].set_index("group")["error_rate"]
    worst = rates[rates >= NOTABLE_ERROR_RATE].nlargest(1)
    return failures.in_groups({str(name): rate for name, rate in worst.items()})


def _verdict(found: latency.Breakdown, slowest: dict[str, Estimate], failing: Message | None) -> Verdict:
    if not slowest:
        return Verdict(msg("Every request failed, so no group has response times."), "bad")
    group, estimate = next(iter(slowest.items()))
    values = {
        "group": group,
        "p": percentile_name(found.percentile),
        "time": timed_interval(estimate, found.unit),
    }
    if len(slowest) == 1:
        text = msg("Only “{group}” has response times. Its {p} is {time}.", **values)
    elif found.clear:
        text = msg("“{group}” is the slowest, with a {p} of {time}.", **values)
    else:
        text = msg("“{group}” has the highest {p}: {time}. Cannot tell yet if it is the slowest.", **values)
    return Verdict(text, detail=failing)


def _table(found: latency.Breakdown, intervals: pd.DataFrame) -> Grid:
    name = percentile_name(found.percentile)
    columns = {"group": Column(msg("Group")), "requests": Column(msg("Requests"))}
    if "failed" in found.table:
        columns["error_rate"] = Column(msg("Error rate"), ".2%")
    columns |= {f"p{p:g}": Column(percentile_name(p)) for p in PERCENTILES}
    columns |= {
        "mean": Column(msg("Mean")),
        "low": Column(msg("{p} at least", p=name)),
        "high": Column(msg("{p} at most", p=name)),
    }
    own = intervals.loc[found.table["group"]]
    guides = {f"p{p:g}": p for p in PERCENTILES} | {"mean": 50}
    guides |= dict.fromkeys(["low", "high"], found.percentile)
    times = {column: wording.supported(found.table[column], own[p]) for column, p in guides.items()}
    return Grid(
        titled(msg("Every group"), found.unit),
        found.table.assign(**times),
        columns,
        msg(
            "A percentile is only a rough guide until its group has enough requests: {p95} for p95, "
            "{p99} for p99 and {p999} for p99.9.",
            p95=requests_needed(95),
            p99=requests_needed(99),
            p999=requests_needed(99.9),
        ),
        sortable=True,
    )
