"""`signal-or-noise explore`."""

import click

from signal_or_noise.cli.output import Outcome, load, reporting
from signal_or_noise.cli.preparing import preparing_options
from signal_or_noise.cli.roles import given, role_options
from signal_or_noise.cli.tables import reading_options
from stats_core import explore
from stats_core.explore import roles


class _Explore(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A file with no subcommand asks for its findings."""
        named = not args or args[0] in (*self.commands, "--help")
        return super().parse_args(ctx, args if named else ["findings", *args])


@click.group("explore", cls=_Explore)
def command() -> None:
    """Learn what is real in a table. `explore FILE` gives its findings."""


@command.command()
@click.argument("files", nargs=-1, required=True)
@role_options(roles.FINDINGS_ROLES)
@preparing_options("explore")
@reading_options
@reporting
def findings(files: tuple[str, ...]) -> Outcome:
    """List the most important things in a table that stand out from noise."""
    from signal_or_noise.reports.explore.findings import findings_report

    data = load(*files)
    return Outcome(findings_report(data, explore.understand_findings(data.table, **given())))


@command.command()
@click.argument("files", nargs=-1, required=True)
@role_options(roles.GROUPS_ROLES)
@preparing_options("explore")
@reading_options
@reporting
def groups(files: tuple[str, ...]) -> Outcome:
    """Compare an outcome between groups."""
    from signal_or_noise.reports.explore.groups import groups_report

    data = load(*files)
    return Outcome(groups_report(data, explore.understand_groups(data.table, **given())))


@command.command()
@click.argument("files", nargs=-1, required=True)
@role_options(roles.TREND_ROLES)
@click.option("--since", metavar="DATE", help="Test for a change from this date on, such as 2025-03-01.")
@click.option("--fail-if-unusual", is_flag=True, help="Exit with status 1 if the latest period is unusual.")
@preparing_options("explore")
@reading_options
@reporting
def trend(files: tuple[str, ...], since: str | None, fail_if_unusual: bool) -> Outcome:
    """Judge the latest period, a change from a date, and the trend."""
    from signal_or_noise.reports.explore.over_time import trend_report

    data = load(*files)
    report = trend_report(data, explore.understand_trend(data.table, **given()), since)
    assert isinstance(report.result, explore.Trend)
    return Outcome(report, fail_if_unusual and report.result.latest.unusual)


@command.command()
@click.argument("files", nargs=-1, required=True)
@role_options(roles.DRIVERS_ROLES)
@preparing_options("explore")
@reading_options
@reporting
def drivers(files: tuple[str, ...]) -> Outcome:
    """Measure what goes with a target, in its own units."""
    from signal_or_noise.reports.explore.drivers import drivers_report

    data = load(*files)
    return Outcome(drivers_report(data, explore.understand_drivers(data.table, **given())))
