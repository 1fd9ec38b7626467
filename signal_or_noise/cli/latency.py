"""`signal-or-noise latency`."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from signal_or_noise.cli.output import Outcome, load, reporting
from signal_or_noise.cli.tables import reading_options
from stats_core.messages import InputError, msg

if TYPE_CHECKING:
    from signal_or_noise.datasets import Dataset
    from signal_or_noise.reports.blocks import Report
    from signal_or_noise.reports.latency.source import Log

UNITS = click.Choice(["ns", "us", "ms", "s"])
LIMIT = re.compile(r"(\d+\.?\d*|\.\d+) ?(ns|us|ms|s)?")


@click.command("latency")
@click.argument("file")
@click.argument("after", required=False)
@click.option("--limit", metavar="TIME", help="Check a target, such as 300ms or 1.5s. A bare number is ms.")
@click.option("--share", default=99.0, show_default=True, help="The percent that must be within the limit.")
@click.option(
    "--margin", default=5.0, show_default=True, help="The change, in percent, that does not matter."
)
@click.option("--fail", is_flag=True, help="Exit with 1 on a regression or a missed target.")
@click.option("--fail-unclear", is_flag=True, help="Like --fail, and also when it cannot tell.")
@click.option("--before-run", multiple=True, metavar="FILE", help="Another run of FILE's side. Repeatable.")
@click.option("--after-run", multiple=True, metavar="FILE", help="Another run of AFTER's side. Repeatable.")
@click.option("--by", metavar="COLUMN", help="Compare two groups of FILE, told apart by this column.")
@click.option(
    "--sides",
    nargs=2,
    metavar="BEFORE AFTER",
    help="Their values. Default: by their names, version numbers or times.",
)
@click.option("--run", metavar="COLUMN", help="With --by, the column that tells runs apart.")
@click.option(
    "--view", type=click.Choice(["describe", "groups", "time"]), help="For one file. Default: describe."
)
@click.option("--warmup", default=0.0, metavar="SECONDS", help="Leave out the first seconds of each run.")
@click.option("--skip", default=0, metavar="N", help="Leave out the first requests of each run.")
@click.option("--rule", type=click.Choice(["k6", "jmeter", "nearest"]), default="k6", show_default=True)
@click.option("--column", help="The column of durations, or of end times with --start.")
@click.option("--start", metavar="COLUMN", help="The column of start times.")
@click.option("--metric", help="The k6 metric. Default: http_req_duration.")
@click.option("--unit", type=UNITS, help="The unit of the files that give none, or else of all.")
@click.option("--after-unit", type=UNITS, help="The unit of AFTER's side.")
@click.option("--outcome", metavar="COLUMN", help="The column that marks failures; '' for none.")
@click.option("--success", type=click.IntRange(0, 1), help="The code for success in a status of 0 and 1.")
@click.option("--time", metavar="COLUMN", help="The column with each request's time; '' for none.")
@click.option("--group", metavar="COLUMN", help="The column of endpoints; '' for none.")
@click.option("--count", metavar="COLUMN", help="The column of requests in each row; '' for none.")
@reading_options
@reporting
def command(file: str, after: str | None, fail: bool, fail_unclear: bool, **given: Any) -> Outcome:
    """Describe the response times in FILE, check a target, or compare FILE with AFTER."""
    from stats_core import latency

    comparing, checking = bool(after or given["by"]), given["limit"] is not None
    if sum((comparing, checking, bool(given["view"]))) > 1 or (after and given["by"]):
        raise InputError(msg("Ask one question at a time: a second file, --by, --limit or --view."))
    if (fail or fail_unclear) and not (comparing or checking):
        raise InputError(msg("There is nothing to fail on. Give a second file, --by or --limit."))
    if (not after and (given["before_run"] or given["after_run"] or given["after_unit"])) or (
        not given["by"] and (given["sides"] or given["run"])
    ):
        raise InputError(
            msg("Further runs and --after-unit need a second file; --sides and --run need --by.")
        )
    report = (
        _comparison(file, after, given, fail or fail_unclear) if comparing else _one_file(load(file), given)
    )
    result, broken, unclear = report.result, False, False
    if isinstance(result, latency.Comparison):
        broken, unclear = result.regressed, result.verdict is latency.Verdict.UNCLEAR
    elif isinstance(result, latency.TargetCheck):
        broken, unclear = (
            result.verdict is latency.Standing.MISSED,
            result.verdict is latency.Standing.UNCLEAR,
        )
    return Outcome(report, (fail and broken) or (fail_unclear and (broken or unclear)))


def _one_file(data: "Dataset", given: dict[str, Any]) -> "Report":
    from signal_or_noise.reports.latency import describe, groups, reported, source, target, timeline

    if source.holds_summaries(data) and given["limit"] is None:
        return reported.reported(data)
    if given["view"] != "groups" and given["group"] is None:
        given["group"] = ""  # telling endpoints apart is slow, and no other answer names them
    (requests,), options = _logs([data], given), source.Options(given["rule"], given["warmup"], given["skip"])
    if given["limit"] is not None:
        if not (limit := LIMIT.fullmatch(given["limit"].strip())):
            raise InputError(msg("The limit must be a duration, such as 300ms or 1.5s."))
        return target.target(requests, options, float(limit[1]), given["share"], unit=limit[2])
    if given["view"] == "groups":
        return groups.groups(requests, options)
    return (timeline.timeline if given["view"] == "time" else describe.describe)(requests, options)


def _comparison(file: str, after: str | None, given: dict[str, Any], gate: bool) -> "Report":
    from signal_or_noise.reports.latency import compare, source

    options = source.Options(given["rule"], given["warmup"], given["skip"])
    if after:
        count = 1 + len(given["before_run"])
        logs = _logs([*map(load, (file, *given["before_run"], after, *given["after_run"]))], given, count)
        if gate and (problem := compare.uncompared_failures(logs[count:], logs[:count])):
            raise InputError(msg("{problem} To judge the times alone, add --outcome ''.", problem=problem))
        return compare.compare(logs[:count], logs[count:], options, given["margin"])
    data, by = load(file), given["by"]
    chosen = _logs([data], given)[0].chosen
    order = source.sides(data, by, chosen)
    if gate and not (given["sides"] or order.known or len(order.values) == 1):
        raise InputError(
            msg(
                "Nothing says which of {values} is before and which is after. Give both with --sides.",
                values=order.values,
            )
        )
    values = {str(value): value for value in order.values}
    names = given["sides"] or (next(iter(values)), next(reversed(values)))
    run = source.guess(data).run if given["run"] is None else given["run"] or None
    old, new = (source.log_of(data, chosen, (by, values.get(name, name)), run) for name in names)
    return compare.compare([old], [new], options, given["margin"])


def _logs(files: Sequence["Dataset"], given: dict[str, Any], before: int = 1) -> list["Log"]:
    """The first `before` files are on the side that `--after-unit` leaves alone."""
    from signal_or_noise.reports.latency.source import Log, guess

    roles = ("column", "start", "metric", "outcome", "time", "group", "count")
    chosen = {role: given[role] or None for role in roles if given[role] is not None}
    chosen |= {} if given["success"] is None else {"success": given["success"]}
    stated = [guess(data, **chosen).unit for data in files]
    logs = []
    for at, data in enumerate(files):
        unit = given["unit"] if stated[at] is None or all(stated) else None
        unit = (at >= before and given["after_unit"]) or unit
        logs.append(Log(data, chosen | ({"unit": unit} if unit else {})))
    return logs
