"""`signal-or-noise models`."""

import click

from signal_or_noise.cli.output import Outcome, load, reporting
from signal_or_noise.cli.preparing import preparing_options
from signal_or_noise.cli.roles import given, role_options
from signal_or_noise.cli.tables import reading_options
from stats_core.messages import InputError, msg
from stats_core.models.inputs import ROLES


@click.command("models")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@role_options(ROLES)
@click.option("--only", nargs=2, metavar="COLUMN VALUE", help="Use only these rows.")
@click.option("--pair", nargs=2, metavar="A B", help="Ask whether A is better than B. Default: the top two.")
@click.option(
    "--margin",
    type=float,
    default=1.0,
    show_default=True,
    help="The smallest difference that matters, in points or percent.",
)
@click.option("--fail-if-worse", is_flag=True, help="Exit with status 1 if A of --pair is worse than B.")
@click.option(
    "--train", "target", metavar="TARGET", help="Train models to predict this column, and compare them."
)
@preparing_options("models")
@reading_options
@reporting
def command(
    files: tuple[str, ...],
    pair: tuple[str, str] | None,
    margin: float,
    fail_if_worse: bool,
    target: str | None,
    only: tuple[str, str] | None,
) -> Outcome:
    """Compare the models in FILE, or in one FILE for each model."""
    from signal_or_noise.reports.models import compare, training
    from stats_core import models
    from stats_core.models.features import guess_group

    known = given() | ({"only": only} if only else {})
    if fail_if_worse and not pair:
        raise InputError(msg("--fail-if-worse needs --pair, with the new model first."))
    if target:
        if len(files) > 1 or pair or set(known) - {"folds", "published", "metric", "cluster"}:
            raise InputError(
                msg(
                    "--train takes one file, and only --folds, --published, --metric, --cluster and --margin."
                )
            )
        data = load(files[0])
        group = known.pop("cluster", None) or guess_group(data.frame)
        if "folds" in known:
            known["folds"] = click.INT(known["folds"])
        options = known | ({"split": "grouped", "by": group} if group not in (None, target) else {})
        return Outcome(training.training(data, training.train(data, target, options), options, margin=margin))
    sources = [load(file) for file in files]
    report = compare.compare(sources, compare.understand(sources, **known), pair or (), margin)
    worse = isinstance(report.result, models.Decision) and report.result.outcome == models.Outcome.WORSE
    return Outcome(report, fail_if_worse and worse)
