"""`signal-or-noise correlation`."""

import click

from signal_or_noise.cli.output import Outcome, load, reporting
from signal_or_noise.cli.roles import given, role_options
from signal_or_noise.cli.tables import reading_options
from stats_core import correlation
from stats_core.messages import InputError, msg


@click.command("correlation")
@click.argument("file")
@click.option(
    "--method",
    type=click.Choice(["pearson", "spearman", "kendall", "mixed"]),
    default="mixed",
    show_default=True,
    help="How pairs are measured. 'mixed' is Pearson's r, with yes/no and categories too.",
)
@click.option("--pair", nargs=2, metavar="A B", help="Look at one pair of columns.")
@click.option("--by", metavar="COLUMN", help="With --pair: also within each group of this column.")
@click.option("--target", metavar="COLUMN", help="Show what moves with this column. With --drop: keep it.")
@click.option("--drop", is_flag=True, help="Show which columns repeat the others.")
@click.option("--vif", default=10.0, show_default=True, help="With --drop: the highest VIF to allow.")
@role_options(correlation.ROLES)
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
) -> Outcome:
    """Find which columns of FILE really move together, and which to drop."""
    from signal_or_noise.reports.correlation.dropping import dropping_report
    from signal_or_noise.reports.correlation.overview import overview
    from signal_or_noise.reports.correlation.pair import pair_report
    from signal_or_noise.reports.correlation.source import ready
    from signal_or_noise.reports.correlation.target import target_report

    if (pair and (drop or target)) or (by and not pair):
        raise InputError(msg("Use --by only with --pair, and --pair without --target or --drop."))
    if method not in ("pearson", "mixed") and (drop or target):
        raise InputError(msg("--method does not apply to --target or --drop."))
    table = ready(load(file), given())
    if pair:
        return Outcome(pair_report(table, *pair, by, method))
    if drop:
        return Outcome(dropping_report(table, target, vif))
    return Outcome(overview(table, method) if target is None else target_report(table, target))
