"""`signal-or-noise ab plan` and `signal-or-noise ab read`."""

from collections.abc import Callable
from dataclasses import fields, replace
from datetime import date
from typing import TYPE_CHECKING, Any

import click

from signal_or_noise.cli.output import Outcome, load, reporting
from signal_or_noise.cli.tables import reading_options
from stats_core.messages import InputError, msg

if TYPE_CHECKING:
    from stats_core import ab

_DESIGN_OPTIONS = [
    click.option("--rate", type=float, help="Today's rate, in percent."),
    click.option("--mean", type=float, help="Today's average, instead of a rate."),
    click.option("--spread", type=float, help="The standard deviation that goes with --mean."),
    click.option("--lift", type=float, help="The smallest lift worth finding, in percent of today's value."),
    click.option("--absolute", is_flag=True, help="The lift is in points, or in the average's own unit."),
    click.option(
        "--goal", type=click.Choice(["higher", "lower"]), help="Which is better. Default: higher, or by name."
    ),
    click.option("--no-worse", is_flag=True, help="Only show that any loss is smaller than --lift."),
    click.option("--daily", "daily_users", type=float, help="New users per day."),
    click.option("--traffic", default=100.0, show_default=True, help="Percent of them in the test."),
    click.option("--variants", default=1, show_default=True, help="Variants, besides the control."),
    click.option("--split", default="", help="The planned split, control first, such as 90/10."),
    click.option("--alpha", default=5.0, show_default=True, help="The false-alarm rate, in percent."),
    click.option("--power", default=80.0, show_default=True, help="In percent."),
    click.option("--one-sided", is_flag=True, help="Spend the false-alarm rate on one direction."),
    click.option("--looks", default=1, show_default=True, help="Planned looks, the last included."),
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
@click.option("--start", help="The first day, as year-month-day. Default: today.")
@click.option("--history", metavar="FILE", help="Take today's value, or the daily users, from this file.")
@click.option("--column", help="The column of the history file. Default: a guess.")
@reading_options
@reporting
def plan(history: str | None, column: str | None, start: str | None, **options: Any) -> Outcome:
    """Size a test. Without options: a rate of 5%, a lift of 10% and 3,000 new users a day."""
    from signal_or_noise.reports.ab.plan import plan_report
    from stats_core import ab

    data = load(history) if history else None
    past = ab.history(data.frame, column or ab.history_column(data.frame)) if data else None
    if past and past.baseline is not None:
        is_rate = past.spread is None
        options |= (
            {"rate": 100 * past.baseline} if is_rate else {"mean": past.baseline, "spread": past.spread}
        )
    elif past:
        options["daily_users"] = past.daily_users
    if options["rate"] is None and options["mean"] is None:
        options["rate"] = 5.0
    design = _design(options, planned=True)
    return Outcome(plan_report(replace(design, start=start or date.today().isoformat()), past, data))


@command.command()
@click.argument("file")
@click.option("--arm", help="The column of groups. This and the other columns are guessed by default.")
@click.option("--control", help="The control's label.")
@click.option("--metric", help="The main metric.")
@click.option("--other", "others", multiple=True, help="Another metric; may be repeated.")
@click.option("--must-not-fall", multiple=True, help="A guardrail metric; may be repeated.")
@click.option("--must-not-rise", multiple=True, help="A guardrail metric; may be repeated.")
@click.option("--per", help="Divide the main metric by this column, as a ratio of sums.")
@click.option("--before", help="A column from before the test, to reduce the noise.")
@click.option("--unit", help='The user ID, or "" for none.')
@click.option("--day", help='The day of assignment, or "" for none.')
@click.option("--segment", "segments", multiple=True, help="A segment column; may be repeated.")
@click.option("--counts", help='In summary rows, the column that counts the users, or "" for none.')
@click.option("--squares", help="In summary rows, the main metric's sum of squares.")
@click.option(
    "--running-totals/--no-running-totals",
    default=None,
    help="Whether summary rows include the earlier days. Default: told from their values.",
)
@click.option("--blanks-as-zero", is_flag=True, help="Count a blank metric as zero.")
@design_options
@reading_options
@reporting
def read(
    file: str, must_not_fall: tuple[str, ...], must_not_rise: tuple[str, ...], **options: Any
) -> Outcome:
    """Give the verdict on the test in FILE. With --rate or --mean, judge it against that plan."""
    from signal_or_noise.reports.ab.readout import file_report
    from stats_core import ab

    data = load(file)
    columns = {f.name: options.pop(f.name) for f in fields(ab.Layout) if f.name != "users"}
    columns["users"] = options.pop("counts")
    guess = ab.guess_layout(data.frame, columns["arm"])
    given = {name: value for name, value in columns.items() if value not in (None, ())}
    if given.get("metric", guess.metric) != guess.metric:
        guess = replace(guess, others=(guess.metric, *guess.others), before=None)
    given |= {name: None for name in ("unit", "day", "users", "before") if given.get(name) == ""}
    layout = replace(guess, **given)
    others = dict.fromkeys([*layout.others, *must_not_fall, *must_not_rise])
    layout = replace(
        layout,
        others=tuple(name for name in others if name and name not in (layout.metric, layout.before)),
        segments=tuple(filter(None, layout.segments)),
    )
    experiment = ab.gather(data.frame, layout)
    options["goal"] = options["goal"] or ("lower" if ab.sounds_bad(layout.metric) else "higher")
    planned = options["rate"] is not None or options["mean"] is not None
    design = _design(options, planned=planned, is_rate=experiment.metrics[0].kind is ab.MetricKind.RATE)
    guardrails = {"must_not_fall": must_not_fall, "must_not_rise": must_not_rise}
    return Outcome(file_report(data, layout, design, experiment, **guardrails))


def _design(options: dict[str, Any], *, planned: bool, is_rate: bool = True) -> "ab.Design":
    from stats_core import ab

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
        higher_is_better=options["goal"] != "lower",
        split=ab.parse_split(options["split"]),
        sides=1 if options["one_sided"] else 2,
        daily_users=3000 if daily is None and planned else daily,
        weeks=None if options["solve"] == "users" else options["weeks"],
        **{name: options[name] / 100 for name in ("alpha", "power", "traffic")},
        **{
            name: options[name]
            for name in ("spread", "no_worse", "variants", "looks", "spending", "solve", "users")
        },
    )
