"""`signal-or-noise overfitting`."""

import click

from signal_or_noise.cli.output import Outcome, load, reporting
from signal_or_noise.cli.roles import given, role_options
from signal_or_noise.cli.tables import reading_options
from stats_core.overfitting import LogVerdict, understand
from stats_core.overfitting.roles import ROLES

FAILING = (LogVerdict.OVERFITTING, LogVerdict.DIVERGING, LogVerdict.BROKE_DOWN)


@click.command("overfitting")
@click.argument("file")
@role_options(ROLES)
@click.option("--fail", is_flag=True, help="Exit with status 1 if the run overfits, diverges or broke down.")
@reading_options
@reporting
def command(file: str, fail: bool) -> Outcome:
    """Tell from the training log in FILE whether the run is overfitting, and which epoch to keep."""
    from signal_or_noise.reports.overfitting.log import training_log

    data = load(file)
    report = training_log(data, understand(data.table, **given()))
    return Outcome(report, fail and getattr(report.result, "verdict", None) in FAILING)
