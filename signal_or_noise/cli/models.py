"""`signal-or-noise models`."""

from typing import Any

import click

from signal_or_noise.cli.output import Outcome, load, reporting
from signal_or_noise.cli.tables import reading_options
from stats_core.messages import InputError, msg

DESIGNS = ["labels", "scores", "errors", "paired", "folds", "datasets", "independent", "single"]


@click.command("models")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--design", type=click.Choice(DESIGNS), help="What one row is. Default: guessed.")
@click.option(
    "--column", "columns", multiple=True, help="A column of scores or predictions. Can be repeated."
)
@click.option("--model-column", "model", help="The column that names the model, in a long table.")
@click.option("--key", "keys", multiple=True, help="A column that rows are matched on. Can be repeated.")
@click.option("--truth", help="The column of true values.")
@click.option("--positive", help="The positive class.")
@click.option("--metric", help="For predictions: accuracy, f1, auc, log_loss, mae, rmse and so on.")
@click.option("--higher-is-better/--lower-is-better", default=None, help="Default: from the column's name.")
@click.option("--folds", type=int, help="The k of k-fold cross-validation.")
@click.option(
    "--published",
    is_flag=True,
    default=None,
    help="Count repeats of the folds as more data, as Nadeau and Bengio's test does.",
)
@click.option("--cluster", help="A column whose equal values mark rows that belong together.")
@click.option("--only", nargs=2, metavar="COLUMN VALUE", help="Use only these rows.")
@click.option("--pair", nargs=2, metavar="A B", help="Ask whether A is better than B. Default: the top two.")
@click.option(
    "--margin",
    type=float,
    default=1.0,
    show_default=True,
    help="A gap too small to matter, in points or percent.",
)
@click.option("--fail-if-worse", is_flag=True, help="Exit with status 1 if A of --pair is worse than B.")
@click.option(
    "--train", "target", metavar="TARGET", help="Train models to predict this column, and compare them."
)
@reading_options
@reporting
def command(
    files: tuple[str, ...],
    pair: tuple[str, str] | None,
    margin: float,
    fail_if_worse: bool,
    target: str | None,
    **given: Any,
) -> Outcome:
    """Compare the models in FILE, or in one FILE for each model."""
    from signal_or_noise.reports.models import compare, training
    from stats_core import models

    known = {name: value for name, value in given.items() if value is not None and value != ()}
    if fail_if_worse and not pair:
        raise InputError(msg("--fail-if-worse needs --pair, with the new model first."))
    if target:
        if len(files) > 1 or pair or set(known) - {"folds", "metric", "cluster"}:
            raise InputError(
                msg("--train takes one file, and only --folds, --metric, --cluster and --margin.")
            )
        data = load(files[0])
        group = known.pop("cluster", None) or models.guess_group(data.frame)
        options = known | ({"split": "grouped", "by": group} if group not in (None, target) else {})
        return Outcome(training.training(data, training.train(data, target, options), options, margin=margin))
    results = compare.gather([load(file) for file in files])
    report = compare.compare(results, compare.guess(results, **known), pair or (), margin)
    worse = isinstance(report.result, models.Decision) and report.result.outcome == models.Outcome.WORSE
    return Outcome(report, fail_if_worse and worse)
