"""`signal-or-noise ab plan` and `signal-or-noise ab read`."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import Any

import click

from signal_or_noise.cli.output import Outcome, load, reporting
from signal_or_noise.cli.preparing import preparing_options
from signal_or_noise.cli.roles import given, role_options
from signal_or_noise.cli.tables import reading_options
from stats_core import ab
from stats_core.ab.design import parse_split
from stats_core.ab.readout import said_by
from stats_core.ab.roles import ROLES, SPLIT
from stats_core.messages import InputError, msg

_DESIGN_OPTIONS = [
    click.option("--rate", type=float, help="The baseline conversion rate, in percent."),
    click.option("--mean", type=float, help="The baseline average, instead of a rate."),
    click.option("--spread", type=float, help="The standard deviation that goes with --mean."),
    click.option("--lift", type=float, help="The minimum detectable effect, in percent of the baseline."),
    click.option("--absolute", is_flag=True, help="The lift is in points, or in the average's own unit."),
    click.option("--no-worse", is_flag=True, help="Only show that any loss is smaller than --lift."),
    click.option("--daily", "daily_users", type=float, help="New users per day."),
    click.option("--traffic", default=100.0, show_default=True, help="Percent of them in the test."),
    click.option("--variants", default=1, show_default=True, help="Variants, besides the control."),
    click.option("--split", default="", help="The planned split, control first, such as 90/10."),
    click.option("--alpha", default=5.0, show_default=True, help="The significance level, in percent."),
    click.option("--power", default=80.0, show_default=True, help="In percent."),
    click.option("--one-sided", is_flag=True, help="Spend the significance level on one direction."),
    click.option("--looks", default=1, show_default=True, help="Interim checks, plus the final one."),
    click.option("--spending", type=click.Choice(["obrien_fleming", "pocock"]), default="obrien_fleming"),
    click.option("--solve", type=click.Choice(["users", "lift", "power"]), default="users"),
    click.option("--weeks", default=4, show_default=True, help="The length, to solve for lift or power."),
    click.option("--users", type=int, help="Users in all, instead of --weeks."),
]


def design_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_DESIGN_OPTIONS):
        function = option(function)
    return function


@click.group("ab")
def command() -> None:
    """Plan an A/B test, or read its result."""


@command.command()
@design_options
@click.option("--goal", type=click.Choice(["higher", "lower"]), default="higher", help="Which is better.")
@click.option("--start", help="The first day, as year-month-day. Default: today.")
@click.option("--history", metavar="FILE", help="Take the baseline, or the daily users, from this file.")
@click.option("--column", help="The column of the history file. Default: a guess.")
@reading_options
@reporting
def plan(history: str | None, column: str | None, start: str | None, **options: Any) -> Outcome:
    """Size a test. Without options: a rate of 5%, a lift of 10% and 3,000 new users a day."""
    from signal_or_noise.reports.ab.plan import plan_report

    data = load(history) if history else None
    past = ab.history(data.table, column) if data else None
    if past and past.baseline is None:
        options["daily_users"] = past.daily_users
    elif past and past.baseline and past.spread is None:
        options["rate"] = 100 * past.baseline
    elif past:
        options |= {"mean": past.baseline, "spread": past.spread}
    if options["rate"] is None and options["mean"] is None:
        options["rate"] = 5.0
    design = _design(options, planned=True)
    return Outcome(plan_report(replace(design, start=start or date.today().isoformat()), past, data))


@command.command()
@click.argument("files", nargs=-1, required=True)
@role_options([role for role in ROLES if role is not SPLIT])
@design_options
@click.option("--value", type=float, help="What a conversion is worth, to give the lift's worth in a year.")
@click.option("--yearly-users", type=float, help="Users in a year. Default: the test's own pace.")
@preparing_options("ab")
@reading_options
@reporting
def read(files: tuple[str, ...], value: float | None, yearly_users: float | None, **options: Any) -> Outcome:
    """Give the verdict on the test in FILES. With --rate or --mean, judge it against that plan."""
    from signal_or_noise.reports.ab.readout import file_report

    data = load(*files)
    planned = options["rate"] is not None or options["mean"] is not None
    said = said_by(_design(options, planned=planned))
    said |= {"split": options["split"]} if options["split"] else {}
    found = ab.understand(data.table, **said | given()).require()
    experiment = ab.gather(found.table, ab.ExperimentLayout.of(found.arguments))
    design = _design(options, planned=planned, is_rate=experiment.metrics[0].kind is ab.MetricKind.RATE)
    return Outcome(
        file_report(data, found, replace(design, value=value, yearly_users=yearly_users), experiment)
    )


def _design(options: dict[str, Any], *, planned: bool, is_rate: bool = True) -> ab.Design:
    rate, mean, lift, absolute = (options[name] for name in ("rate", "mean", "lift", "absolute"))
    if (mean is None) != (options["spread"] is None) or (rate is not None and mean is not None):
        raise InputError(msg("Give either --rate, or --mean together with --spread."))
    if planned:
        is_rate, lift = mean is None, 10.0 if lift is None else lift
    daily = options["daily_users"]
    return ab.Design(
        baseline=mean if rate is None else rate / 100,
        lift=lift if lift is None or (absolute and not is_rate) else lift / 100,
        relative=lift is not None and not absolute,
        higher_is_better=options.get("goal") != "lower",
        split=parse_split(options["split"]),
        sides=1 if options["one_sided"] else 2,
        daily_users=3000 if daily is None and planned else daily,
        weeks=None if options["solve"] == "users" else options["weeks"],
        **{name: options[name] / 100 for name in ("alpha", "power", "traffic")},
        **{
            name: options[name]
            for name in ("spread", "no_worse", "variants", "looks", "spending", "solve", "users")
        },
    )
