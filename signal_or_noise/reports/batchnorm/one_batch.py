"""One batch, step by step, by hand beside torch."""

import math
from functools import partial

from signal_or_noise.datasets import Dataset, Example, Source, call
from signal_or_noise.figures import batchnorm as figures
from signal_or_noise.figures.dragging import Slider
from signal_or_noise.reports.blocks import Chart, Column, Folded, Grid, Note, Report, Verdict
from signal_or_noise.reports.snippets import snippet
from stats_core import batchnorm
from stats_core.batchnorm import Normalized
from stats_core.inference import Floats
from stats_core.messages import Message, msg

EXAMPLES = [
    Example("lesson", msg("Simulated: 32 × 64 batch"), batchnorm.lesson_example),
    Example("four", msg("Made up: 1, 2, 3, 4"), batchnorm.four_numbers_example),
]
STAGES = {
    "input": msg("Input"),
    "centre": msg("Centre"),
    "scale": msg("Scale"),
    "gamma": msg("Times γ"),
    "beta": msg("Plus β"),
}
ROWS_SHOWN = 6
METHOD = [
    msg(
        "Train mode: output = γ × (x − batch mean) ÷ √(batch variance + ε) + β, for each feature on its "
        "own, with ε = 0.00001. This variance divides by n."
    ),
    msg(
        "Each step moves the running mean and variance, which start at 0 and "
        "1, a tenth of the way to the batch’s. Only this variance divides by "
        "n − 1. Eval mode uses the running values in the same formula."
    ),
    msg("The torch columns come from a real torch.nn.BatchNorm1d, in double precision."),
]


def one_batch(
    data: Dataset, rows: int = 32, gamma: float = 1.0, beta: float = 0.0, stage: str = "input"
) -> Report:
    batch = batchnorm.first_batch(data.frame, rows)
    result = batchnorm.normalize(batch, gamma=gamma, beta=beta)
    names = list(batch.columns)
    readings = {
        "input": (msg("1. The batch as it comes"), msg("each feature has its own mean and spread")),
        "centre": (msg("2. Centre"), msg("subtract each feature’s mean")),
        "scale": (msg("3. Scale"), msg("divide by √(variance + ε)")),
        "gamma": (msg("4. Times γ = {gamma}", gamma=gamma), msg("a spread that the network learns")),
        "beta": (msg("5. Plus β = {beta}", beta=beta), msg("a learned mean; the result matches torch’s")),
    }
    shape = msg("{rows} × {features}", rows=len(batch), features=batch.shape[1])
    mistake = msg(
        "A common mistake is to divide by the n − 1 standard deviation plus ε. The first "
        "value would then come out as {wrong:.4f}, where BatchNorm gives {right:.4f}.",
        wrong=result.mistaken[0, 0],
        right=result.output[0, 0],
    )
    notes = [Note(mistake, "caution")] if abs(result.mistaken[0, 0] - result.output[0, 0]) > 2e-4 else []
    agreement = msg(
        "On this {shape} batch, torch and the arithmetic by hand agree to {n} decimals.",
        shape=shape,
        n=max(math.floor(-math.log10(2 * max(result.largest_gap, 1e-16))), 0),
    )
    return Report(
        title=msg("One batch, step by step"),
        verdict=Verdict(_headline(stage, gamma, beta), detail=agreement),
        blocks=[
            Chart(
                msg("Drag through the steps"),
                partial(figures.steps, result, names, Slider("step", readings, stage)),
                msg("Each dot is one row of the batch. Up to five features are drawn."),
            ),
            *_arithmetic(result, names[0], raw=not data.is_example),
            *notes,
            _statistics(result, names),
        ],
        method=[*METHOD, msg("The batch is the first complete rows of up to 64 columns of measurements.")],
        settings=[(msg("Batch"), shape), (msg("γ (spread)"), gamma), (msg("β (mean)"), beta)],
        sources=[data],
        result=result,
        snippet=snippet(
            table=data.code,
            batch=call("batchnorm.first_batch", Source("table.frame"), rows),
            result=call("batchnorm.normalize", Source("batch"), gamma=gamma, beta=beta),
        ),
    )


def _headline(stage: str, gamma: float, beta: float) -> Message:
    return {
        "input": msg(
            "BatchNorm centres and scales each feature, then sets its "
            "spread with γ = {gamma} and its mean with β = {beta}.",
            gamma=gamma,
            beta=beta,
        ),
        "centre": msg("With the batch’s mean subtracted, every feature has mean 0."),
        "scale": msg("Divided by the batch’s standard deviation, every feature has mean 0 and spread 1."),
        "gamma": msg("Multiplied by γ, every feature has mean 0 and spread {gamma}.", gamma=gamma),
        "beta": msg(
            "With β added, every feature has mean {beta} and spread {gamma}.", gamma=gamma, beta=beta
        ),
    }[stage]


def _arithmetic(result: Normalized, feature: str, *, raw: bool) -> list[Grid]:
    """Three tables, because a phone has room for three columns of numbers."""

    def grid(title: Message, values: dict[Message, Floats], caption: Message | None = None) -> Grid:
        columns = [each[:ROWS_SHOWN, 0] for each in (result.steps[0], *values.values())]
        headings = [Column(each, ",.4f") for each in (msg("Input"), *values)]
        return Grid.of(title, headings, zip(*columns, strict=True), caption, raw=raw)

    by_hand, torch = msg("By hand"), msg("torch’s output")
    return [
        grid(
            msg("The first rows of “{feature}”", feature=feature),
            {msg("Centred"): result.steps[1], msg("Scaled"): result.steps[2]},
        ),
        grid(
            msg("In train mode"),
            {by_hand: result.steps[-1], torch: result.output},
            msg(
                "Train mode uses the batch’s mean of {mean} and variance of {variance}.",
                mean=result.mean[0],
                variance=result.variance[0],
            ),
        ),
        grid(
            msg("In eval mode"),
            {by_hand: result.eval_by_hand, torch: result.eval_output},
            msg(
                "Eval mode uses the running mean and variance: after one step, only {mean} and {variance}.",
                mean=result.running_mean[0],
                variance=result.running_var[0],
            ),
        ),
    ]


def _statistics(result: Normalized, names: list[str]) -> Folded:
    title = msg("Batch and running statistics")
    headings = [msg("Batch mean"), msg("Batch variance"), msg("Running mean"), msg("Running variance")]
    rows = zip(names, result.mean, result.variance, result.running_mean, result.running_var, strict=True)
    return Folded(title, [Grid.of(title, [msg("Feature"), *headings], rows)])
