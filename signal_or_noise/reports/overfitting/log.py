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
from stats_core.messages import Message, Number, msg, plural
from stats_core.overfitting import LogDiagnosis, LogVerdict, OtherMetric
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
        "The verdict never rests on one epoch. Lone spikes are set aside, and the last eighth of the log "
        "is compared with its best stretch of that length. Progress is the slope over the last third."
    ),
    msg(
        "The 95% confidence intervals measure the curve’s own noise, allowing for its autocorrelation."
        " They describe this run on this validation set, not other seeds or other data."
    ),
    msg(
        "A change counts when its interval excludes zero and it is over 2% "
        "of the remaining error, or over 5% of the curve’s whole range."
    ),
]


def training_log(data: Dataset, found: Understanding) -> Report:
    columns = columns_in(found.require())
    result = overfitting.diagnose_log(found.table, columns, run=found.get("run"))
    key_figures = [
        KeyFigure(msg("Best epoch"), result.best_epoch, msg("of {n} scored", n=result.epochs)),
        KeyFigure(msg("Best validation score"), result.best_value),
        KeyFigure(msg("Last validation score"), result.last_value),
    ]
    if result.last_training is not None:
        key_figures.append(KeyFigure(msg("Last training score"), result.last_training))
    score = columns.metric if len(columns.validation) == 1 else msg("Sum of the scores")
    return Report(
        title=msg("Training log"),
        verdict=_verdict(result),
        figures=key_figures,
        blocks=[
            *map(Note, result.notes),
            Chart(
                msg("Training and validation by epoch"),
                partial(figures.training_log, result, columns.epoch or msg("Row"), score),
                msg("Higher is better.") if columns.higher_is_better else msg("Lower is better."),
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
    said: dict[str, Any] = {"score": " + ".join(result.columns.validation), "other": other.column}
    if result.verdict == LogVerdict.OVERFITTING:
        text = msg(
            "The metrics disagree: “{score}” shows overfitting, worse by {setback}, while “{other}” went on "
            "improving.",
            setback=with_interval(result.setback),
            **said,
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


def _verdict(result: LogDiagnosis) -> Verdict:
    if result.disagreeing:
        return _disagreement(result, result.disagreeing[0])
    best, setback = _at(result, result.best_epoch), with_interval(result.setback)
    match result.verdict:
        case LogVerdict.OVERFITTING:
            return Verdict(
                msg(
                    "Overfitting: validation has got worse by {setback} since its best stretch.",
                    setback=setback,
                ),
                "bad",
                msg("Keep the model from {best}. To go further, add data or regularisation.", best=best),
            )
        case LogVerdict.BROKE_DOWN:
            return Verdict(
                msg(
                    "Training broke down at {epoch}: from there on, the validation score is not a number.",
                    epoch=_at(result, result.broke_at),
                ),
                "bad",
                msg(
                    "Keep the model from {best}. Try a lower learning rate or gradient clipping, and "
                    "check the inputs.",
                    best=best,
                ),
            )
        case LogVerdict.DIVERGING:
            return Verdict(
                msg(
                    "Diverging: validation has got worse by {setback}, and training is worse too.",
                    setback=setback,
                ),
                "bad",
                msg(
                    "This is not overfitting. Keep the model from {best}, and try a lower learning rate.",
                    best=best,
                ),
            )
        case LogVerdict.IMPROVING:
            return Verdict(
                msg(
                    "Still improving: validation got better by {progress} over its last {n} scores.",
                    progress=with_interval(result.progress),
                    n=result.recent,
                ),
                "good",
                msg("Train for longer."),
            )
        case LogVerdict.TOO_SHORT:
            return Verdict(
                plural(
                    "Cannot tell yet: {n} validation score is too few to tell a trend from noise.",
                    "Cannot tell yet: {n} validation scores are too few to tell a trend from noise.",
                    n=result.epochs,
                ),
                "caution",
                msg(
                    "The best so far is {best}. Try again with about {more}.",
                    best=best,
                    more=max(2 * result.epochs, 10),
                ),
            )
    answer = msg("Plateau: validation has levelled off. It is best at {best}.", best=best)
    detail = msg(
        "It ends {setback} from its best stretch, which is within noise or under {margin}.",
        setback=setback,
        margin=Number(result.margin, ".2g"),
    )
    return Verdict(answer, detail=detail)
