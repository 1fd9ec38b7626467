"""Train mode against eval mode, with LayerNorm as the contrast."""

from functools import partial
from typing import Any

from signal_or_noise.datasets import call
from signal_or_noise.figures import batchnorm as figures
from signal_or_noise.figures.dragging import Slider
from signal_or_noise.reports.blocks import Chart, Note, Report, Verdict
from signal_or_noise.reports.snippets import snippet
from stats_core import batchnorm
from stats_core.batchnorm import Outputs
from stats_core.batchnorm.one_batch import BATCH_OF_ONE
from stats_core.messages import Message, msg, plural, sentences

SIMULATED = msg(
    "The features are simulated, normal with mean 5 and standard deviation 2. The layers are torch’s."
)
THREE_LAYERS = msg(
    "Train mode uses the statistics of the batch at hand. Eval mode uses running statistics, here set "
    "to the truth. LayerNorm uses the 16 features of each example, so it is the same in both modes."
)


def running(batch_size: int, momentum: float, seed: int) -> Report:
    result = batchnorm.running_statistics(batch_size, rng=seed)
    readings = {
        each: (
            msg("Momentum {momentum}", momentum=each),
            msg("steps to settle {steps:.0f}, jitter of the mean ±{jitter:.2f}", steps=steps, jitter=jitter),
        )
        for each, steps, jitter in result.summary.itertuples()
    }
    answer = plural(
        "With momentum {momentum}, the running statistics take {n} step to settle.",
        "With momentum {momentum}, the running statistics take {n} steps to settle.",
        n=int(result.summary["steps"][momentum]),
        momentum=momentum,
    )
    detail = msg("Eval mode relies on them. More momentum settles sooner but jitters more.")
    caption = msg(
        "In torch, momentum weighs the new batch. In Keras it weighs the old value, so 0.99 there is "
        "0.01 here."
    )
    draw = partial(figures.running, result, Slider("momentum", readings, momentum))
    return Report(
        title=msg("Running statistics"),
        verdict=Verdict(answer, detail=detail),
        blocks=[Chart(msg("Drag the momentum"), draw, caption)],
        method=[
            SIMULATED,
            msg(
                "The running mean and variance start at 0 and 1. They count as settled when under 5% of "
                "that start is left. Jitter is the standard deviation of the running mean from then on."
            ),
        ],
        settings=[(msg("Batch size"), batch_size), (msg("Momentum"), momentum), (msg("Random seed"), seed)],
        result=result,
        snippet=snippet(result=call("batchnorm.running_statistics", batch_size, rng=seed)),
    )


def forgotten(size: int, seed: int) -> Report:
    result = batchnorm.forgotten_eval(rng=seed)
    low, high = result.summary.loc[size].to_numpy()
    answer = msg(
        "Forget eval(), and one input gives anything from {low:.2f} to {high:.2f} in batches of {size}.",
        low=low,
        high=high,
        size=size,
    )
    detail = msg(
        "Its output depends on the others in its batch. In eval mode it is always {right:.2f}.",
        right=result.eval[0, 0],
    )
    caption = msg("LayerNorm never looks at the rest of the batch, so its output is steady too.")
    leak = msg(
        "Train mode also keeps updating the running statistics, even "
        "under torch.no_grad(), so test data leaks into the model."
    )
    chart = _by_size(result, size, msg("The same input in 60 batches"), caption, scattered=True)
    return Report(
        title=msg("A forgotten eval()"),
        verdict=Verdict(answer, "caution", detail) if size > 1 else Verdict(BATCH_OF_ONE, "caution"),
        blocks=[chart, Note(leak)],
        **_scene("forgotten_eval", result, (msg("Batch size"), size), seed),
    )


def tiny(size: int, seed: int) -> Report:
    result = batchnorm.tiny_batches(rng=seed)
    low, high = result.summary.loc[size].to_numpy()
    here = msg(
        "In a batch of {size}, train mode gives {low:.2f} to {high:.2f}.", size=size, low=low, high=high
    )
    pairs = msg("A batch of two gives only about −1 or +1: it keeps which is larger, and no more.")
    answer, detail = (here, sentences(pairs, BATCH_OF_ONE)) if size > 1 else (BATCH_OF_ONE, pairs)
    caption = msg(
        "The rest of the batch stays fixed. Eval mode and LayerNorm are the same at every batch size."
    )
    return Report(
        title=msg("Batches of one and two"),
        verdict=Verdict(answer, detail=detail),
        blocks=[_by_size(result, size, msg("One example’s input"), caption, scattered=False)],
        **_scene("tiny_batches", result, (msg("Batch size"), size), seed),
    )


def shifted(shift: float, seed: int) -> Report:
    result = batchnorm.shifted_data(rng=seed)
    readings = {
        each: (
            msg("Shift {shift:+.1f} standard deviations", shift=each),
            msg("mean output: train {train:.2f}, eval {eval:.2f}", train=train, eval=evaluated),
        )
        for each, train, evaluated, _ in result.summary.itertuples()
    }
    answer = msg(
        "Shift the inputs by {shift:+.1f} standard deviations, and eval mode’s mean output is {mean:.2f}.",
        shift=shift,
        mean=result.summary["eval"][shift],
    )
    why = msg(
        "Its running statistics describe the old data. Train mode centres each batch, and hides the shift."
    )
    caption = msg("LayerNorm stays put only because every feature shifts alike here.")
    draw = partial(figures.shifted, result, Slider("shift", readings, shift))
    return Report(
        title=msg("Shifted data"),
        verdict=Verdict(answer, detail=why),
        blocks=[Chart(msg("Drag the shift"), draw, caption)],
        **_scene("shifted_data", result, (msg("Shift"), shift), seed),
    )


def _scene(function: str, result: Outputs, setting: tuple[Message, float], seed: int) -> dict[str, Any]:
    """The parts that the reports on the three layers share."""
    return {
        "method": [SIMULATED, THREE_LAYERS],
        "settings": [setting, (msg("Random seed"), seed)],
        "result": result,
        "snippet": snippet(result=call(f"batchnorm.{function}", rng=seed)),
    }


def _by_size(result: Outputs, size: int, across: Message, caption: Message, *, scattered: bool) -> Chart:
    readings = {
        each: (
            msg("Batch of {size}", size=each),
            msg("train mode gives {low:.2f} to {high:.2f}", low=low, high=high)
            if each > 1
            else msg("train mode refuses: no spread to divide by"),
        )
        for each, low, high in result.summary.itertuples()
    }
    slider = Slider("size" if scattered else "tiny_size", readings, size)
    draw = partial(figures.outputs, result, across, scattered, slider)
    return Chart(msg("Drag the batch size"), draw, caption)
