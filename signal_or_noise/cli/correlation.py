"""`signal-or-noise correlation`."""

from typing import Any

import click

from signal_or_noise.cli.output import Outcome, load, reporting
from signal_or_noise.cli.tables import reading_options
from stats_core.messages import InputError, msg


@click.command("correlation")
@click.argument("file")
@click.option(
    "--method",
    type=click.Choice(["pearson", "spearman", "kendall", "mixed"]),
    default="pearson",
    show_default=True,
    help="How pairs are measured. 'mixed' takes in categories.",
)
@click.option("--pair", nargs=2, metavar="A B", help="Look at one pair of columns.")
@click.option("--by", metavar="COLUMN", help="With --pair: also within each group of this column.")
@click.option("--target", metavar="COLUMN", help="Show what moves with this column. With --drop: keep it.")
@click.option("--drop", is_flag=True, help="Show which columns repeat the others.")
@click.option("--vif", default=10.0, show_default=True, help="With --drop: the highest VIF to allow.")
@click.option("--leave-out", "skip", multiple=True, metavar="COLUMN", help="Leave out a column. Repeatable.")
@click.option(
    "--category",
    "categories",
    multiple=True,
    metavar="COLUMN",
    help="Read numbers as categories. Repeatable.",
)
@click.option(
    "--time",
    metavar="COLUMN",
    help="The column that orders the rows in time, or '' for none. Default: guessed.",
)
@click.option("--keep-ids", is_flag=True, help="Do not leave out IDs and row numbers.")
@reading_options
@reporting
def command(
    file: str,
    method: str,
    pair: tuple[str, str] | None,
    by: str | None,
    target: str | None,
    drop: bool,
    vif: float,
    time: str | None,
    **reading: Any,
) -> Outcome:
    """Find which columns of FILE really move together, and which to drop."""
    from signal_or_noise.reports.correlation.dropping import dropping_report
    from signal_or_noise.reports.correlation.overview import overview
    from signal_or_noise.reports.correlation.pair import pair_report
    from signal_or_noise.reports.correlation.source import ready
    from signal_or_noise.reports.correlation.target import target_report

    if (pair and (drop or target)) or (by and not pair):
        raise InputError(msg("Use --by only with --pair, and --pair without --target or --drop."))
    if method != "pearson" and (drop or target):
        raise InputError(msg("--method does not apply to --target or --drop."))
    table = ready(load(file), time=time is None or time or False, **reading)
    if pair:
        return Outcome(pair_report(table, *pair, by, method))
    if drop:
        return Outcome(dropping_report(table, target, vif))
    return Outcome(overview(table, method) if target is None else target_report(table, target))
