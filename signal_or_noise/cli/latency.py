"""`signal-or-noise latency`."""

import re
from typing import TYPE_CHECKING, Any

import click

from signal_or_noise.cli.output import Outcome, load, reporting
from signal_or_noise.cli.preparing import preparing_options
from signal_or_noise.cli.roles import given, role_options
from signal_or_noise.cli.tables import reading_options
from stats_core.latency.roles import ROLES
from stats_core.messages import InputError, msg

if TYPE_CHECKING:
    from signal_or_noise.reports.latency.source import Log

LIMIT = re.compile(r"(\d+\.?\d*|\.\d+) ?(ns|us|ms|s)?")


@click.command("latency")
@click.argument("file")
@click.argument("second", metavar="[AFTER]", required=False)
@click.option("--limit", metavar="TIME", help="Check a target, such as 300ms or 1.5s. A bare number is ms.")
@click.option("--share", default=99.0, show_default=True, help="The percent that must be within the limit.")
@click.option(
    "--margin", default=5.0, show_default=True, help="The change, in percent, that does not matter."
)
@click.option("--fail", is_flag=True, help="Exit with 1 on a regression or a missed target.")
@click.option("--fail-unclear", is_flag=True, help="Like --fail, and also when it cannot tell.")
@click.option("--before-run", multiple=True, metavar="FILE", help="Another run of FILE's side. Repeatable.")
@click.option("--after-run", multiple=True, metavar="FILE", help="Another run of AFTER's side. Repeatable.")
@click.option("--sides", nargs=2, metavar="BEFORE AFTER", help="Short for --before and --after, with --by.")
@click.option(
    "--view",
    type=click.Choice(["describe", "groups", "time", "compare"]),
    help="For one file. Default: describe.",
)
@click.option("--warmup", default=0.0, metavar="SECONDS", help="Leave out the first seconds of each run.")
@click.option("--skip", default=0, metavar="N", help="Leave out the first requests of each run.")
@click.option("--rule", type=click.Choice(["k6", "jmeter", "nearest"]), default="k6", show_default=True)
@role_options(ROLES)
@preparing_options("latency")
@reading_options
@reporting
def command(file: str, second: str | None, fail: bool, fail_unclear: bool, **options: Any) -> Outcome:
    """Describe the response times in FILE, check a target, or compare FILE with AFTER."""
    from signal_or_noise.reports.latency import views
    from signal_or_noise.reports.latency.compare import uncompared_failures
    from signal_or_noise.reports.latency.source import Options

    source = _read(file, second, options)
    view, gate = source.found.view, fail or fail_unclear
    if gate and view not in ("compare", "target"):
        raise InputError(msg("There is nothing to fail on. Give a second file, --by or --limit."))
    if gate and view == "compare" and (problem := uncompared_failures(source, 1)):
        raise InputError(msg("{problem} To judge the times alone, add --outcome ''.", problem=problem))
    shared = Options(options["rule"], options["warmup"], options["skip"])
    report = views.report(source, shared, **_settings(view, options))
    verdict = getattr(report.result, "verdict", None)
    broken = verdict in ("slower", "failing", "missed")
    return Outcome(report, (gate and broken) or (fail_unclear and verdict == "unclear"))


def _read(file: str, second: str | None, options: dict[str, Any]) -> "Log":
    from signal_or_noise.reports.latency.source import Log

    roles, view = dict(given()), options["view"]
    comparing, checking = bool(second or "by" in roles or view == "compare"), options["limit"] is not None
    if sum((comparing, checking, view not in (None, "compare"))) > 1 or (second and "by" in roles):
        raise InputError(msg("Ask one question at a time: a second file, --by, --limit or --view."))
    of_files = (
        options["before_run"] or options["after_run"] or any(name.startswith("after_") for name in roles)
    )
    of_versions = options["sides"] or roles.get("run") or roles.keys() & {"before", "after"}
    if of_versions if second or checking else of_files:
        raise InputError(
            msg("Further runs and --after-unit need a second file; --sides and --run need --by.")
        )
    paths = [file]
    if second:
        roles |= {"before": [file, *options["before_run"]], "after": [second, *options["after_run"]]}
        paths = roles["before"] + roles["after"]
    elif options["sides"]:
        roles["before"], roles["after"] = options["sides"]
    if len(set(paths)) < len(paths):
        raise InputError(
            msg("The same requests are chosen twice. Choose different ones for before and after.")
        )
    view = "target" if checking else "compare" if of_versions else view
    return Log.of(*map(load, paths), view=view, **roles)


def _settings(view: str, options: dict[str, Any]) -> dict[str, Any]:
    if view != "target":
        return {"margin": options["margin"]} if view == "compare" else {}
    if not (limit := LIMIT.fullmatch(options["limit"].strip())):
        raise InputError(msg("The limit must be a duration, such as 300ms or 1.5s."))
    return {"limit": float(limit[1]), "share": options["share"], "unit": limit[2]}
