"""What a training log says: overfitting, a plateau, or still improving."""

from functools import partial
from typing import Any

from signal_or_noise.datasets import Dataset, Example, Source, call
from signal_or_noise.figures import overfitting as figures
from signal_or_noise.reports.blocks import Chart, KeyFigure, Note, Report, Verdict
from signal_or_noise.reports.numbers import with_interval
from signal_or_noise.reports.snippets import snippet
from stats_core import overfitting
from stats_core.columns import has_words
from stats_core.messages import Message, msg, plural, sentences
from stats_core.overfitting import LogDiagnosis, LogVerdict, OtherMetric
from stats_core.overfitting.diagnosis import FEWEST_EPOCHS
from stats_core.overfitting.roles import columns_in
from stats_core.roles import Understanding

EXAMPLES = [
    Example("overfit", msg("Simulated: run A"), overfitting.log_example),
    Example("plateau", msg("Simulated: run B"), overfitting.plateau_log_example),
    Example("improving", msg("Simulated: run C"), overfitting.improving_log_example),
]
METHOD = [
    msg(
        "The best epoch is the one with the best validation score. It is the luckiest "
        "of many, so its score flatters the model: report a separate test set."
    ),
    msg(
        "The verdict never rests on one epoch. Lone spikes are ignored, and the mean of the last eighth "
        "of the log is compared with the best moving average of that length. Improvement is the slope over "
        "the last third."
    ),
    msg(
        "The 95% confidence intervals measure the curve’s own noise, allowing for its autocorrelation."
        " They describe this run on this validation set, not other seeds or other data."
    ),
    msg(
        "A change counts when its interval excludes zero and it is over 2% "
        "of the remaining error, or over 5% of the curve’s whole range. A log of under 12 scores also "
        "counts as worse when it ends with three worse scores in a row that add 10% to the error."
    ),
]


def training_log(data: Dataset, found: Understanding) -> Report:
    columns = columns_in(found.require())
    result = overfitting.diagnose_log(found.table, columns, run=found.get("run"))
    scores = plural("{n} validation score", "{n} validation scores", n=result.epochs)
    key_figures = [
        KeyFigure(msg("Best epoch"), result.best_epoch, scores),
        KeyFigure(msg("Best validation score"), result.best_value),
        KeyFigure(msg("Last validation score"), result.last_value),
        KeyFigure(msg("Last training score"), result.last_training),
    ]
    score = columns.metric if len(columns.validation) == 1 else msg("Sum of the scores")
    return Report(
        title=msg("Training log"),
        verdict=_verdict(result),
        figures=[each for each in key_figures if each.value is not None],
        blocks=[
            *map(Note, result.notes),
            Chart(
                msg("Training and validation by epoch"),
                partial(figures.training_log, result, columns.epoch or msg("Epoch (row number)"), score),
            ),
        ],
        method=METHOD,
        settings=[(msg("Epoch"), columns.epoch)],
        sources=[data],
        result=result,
        snippet=snippet(
            table=data.code, result=call("overfitting.analyze", Source("table"), **found.arguments)
        ),
        understood=[found],
    )


def _score(result: LogDiagnosis) -> str:
    return " + ".join(result.columns.validation)


def _at(result: LogDiagnosis, epoch: float | None) -> Message:
    """A place in the log, in the log's own word."""
    if epoch is not None and result.checkpoint is not None:
        return msg("epoch {n} (Keras’s checkpoints call it {checkpoint})", n=epoch, checkpoint=epoch + 1)
    if has_words(result.columns.epoch, "step", "steps"):
        return msg("step {n}", n=epoch)
    if has_words(result.columns.epoch, "iteration", "iterations", "iter", "round"):
        return msg("iteration {n}", n=epoch)
    return msg("epoch {n}", n=epoch)


def _disagreement(result: LogDiagnosis, other: OtherMetric) -> Verdict:
    said: dict[str, Any] = {"score": _score(result), "other": other.column}
    if result.verdict == LogVerdict.OVERFITTING:
        text = msg(
            "The metrics disagree: “{score}” shows overfitting, while “{other}” kept improving.", **said
        )
    else:
        text = msg("The metrics disagree: “{score}” is still improving, while “{other}” got worse.", **said)
    detail = msg(
        "“{score}” is best at {best} and “{other}” at {other_best}. Keep the model that is best by the "
        "one you care about.",
        best=_at(result, result.best_epoch),
        other_best=_at(result, other.best_epoch),
        **said,
    )
    return Verdict(text, "caution", detail)


def _worsening(result: LogDiagnosis) -> Message:
    score = _score(result)
    if result.setback.low > 0:
        return msg("“{score}” has got worse by {setback}", score=score, setback=with_interval(result.setback))
    best, last = result.best_value, result.last_value
    return msg(
        "“{score}” keeps getting worse, from {best:.4g} to {last:.4g}", score=score, best=best, last=last
    )


def _undecided(result: LogDiagnosis) -> Message:
    if result.epochs < FEWEST_EPOCHS:
        return plural(
            "Cannot tell yet: {n} validation score is too few to tell a trend from noise.",
            "Cannot tell yet: {n} validation scores are too few to tell a trend from noise.",
            n=result.epochs,
        )
    improving = result.progress.value > result.margin >= result.setback.value
    if improving or result.best_epoch == result.last_epoch:
        return msg("Cannot tell yet: validation seems to be still improving, but that could be noise.")
    return msg("Cannot tell yet: validation is worse than at its best, but that could be noise.")


def _verdict(result: LogDiagnosis) -> Verdict:
    if result.disagreeing:
        return _disagreement(result, result.disagreeing[0])
    keep = msg("Keep the model from {best}.", best=_at(result, result.best_epoch))
    match result.verdict:
        case LogVerdict.OVERFITTING:
            text = msg("Overfitting: {worsening}.", worsening=_worsening(result))
            return Verdict(text, "bad", sentences(keep, msg("To go further, add data or regularisation.")))
        case LogVerdict.DIVERGING:
            text = msg("Diverging: {worsening}, and training is worse too.", worsening=_worsening(result))
            return Verdict(text, "bad", sentences(keep, msg("Try a lower learning rate.")))
        case LogVerdict.BROKE_DOWN:
            text = msg(
                "Training broke down at {epoch}: from there on, the validation score is not a number.",
                epoch=_at(result, result.broke_at),
            )
            advice = msg("Try a lower learning rate or gradient clipping, and check the inputs.")
            return Verdict(text, "bad", sentences(keep, advice))
        case LogVerdict.IMPROVING:
            text = msg(
                "Still improving: validation got better by {progress} over its last {n} scores.",
                progress=with_interval(result.progress),
                n=result.recent,
            )
            return Verdict(text, "good", msg("Train for longer."))
        case LogVerdict.TOO_SHORT:
            return Verdict(_undecided(result), "caution", sentences(keep, msg("A longer run would tell.")))
    text = msg("Plateau: validation has levelled off, with no clear sign of overfitting.")
    return Verdict(text, detail=sentences(keep, msg("A lower learning rate may gain a little more.")))
