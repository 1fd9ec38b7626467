"""The training race, with a set-up that BatchNorm rescues beside one that hardly needs it."""

from functools import partial
from typing import Any

from signal_or_noise.datasets import call
from signal_or_noise.figures import batchnorm as figures
from signal_or_noise.reports.blocks import Chart, Column, Grid, Note, Report, Verdict
from signal_or_noise.reports.numbers import with_interval
from signal_or_noise.reports.snippets import snippet
from stats_core import batchnorm
from stats_core.batchnorm import SetupResult
from stats_core.messages import Message, msg

SMALL_GAIN = 0.03
HEADINGS: list[Column | Message] = [
    msg("Set-up"),
    Column(msg("Without"), ".1%"),
    Column(msg("With BatchNorm"), ".1%"),
    msg("Gain in percentage points (95% confidence interval)"),
    msg("Result"),
]
WHY = msg(
    "Why it helps is still debated. It was designed to reduce “internal covariate shift”, the drift in each "
    "layer’s inputs during training. Another explanation is that it makes the loss smoother."
)


def race(steps: int, learning_rate: float, batch_size: int, seeds: int, seed: int, **running: Any) -> Report:
    options: dict[str, Any] = {"steps": steps, "learning_rate": learning_rate, "batch_size": batch_size}
    result = batchnorm.training_race(**options, seeds=seeds, rng=seed, **running)
    sigmoid, relu = (
        {"plain": each.plain, "normalized": each.normalized, "finding": _finding(each)}
        for each in (result.heats["sigmoid"], result.heats["relu"])
    )
    answer = msg(
        "Sigmoid with small weights: {plain:.0%} accuracy without BatchNorm, {normalized:.0%} with it, "
        "{finding}.",
        **sigmoid,
    )
    other = msg("ReLU with He initialisation: {plain:.0%} without, {normalized:.0%} with, {finding}.", **relu)
    rows = [_row(setup, outcome) for setup, outcome in result.heats.items()]
    caption = msg(
        "Trained live. Thin lines are single seeds, and thick ones their mean. Guessing scores 10%."
    )
    return Report(
        title=msg("A training race"),
        verdict=Verdict(answer, detail=other),
        blocks=[
            Chart(msg("Learning to read handwritten digits"), partial(figures.race, result), caption),
            Grid.of(msg("Test accuracy after {steps} steps", steps=steps), HEADINGS, rows),
            Note(WHY),
        ],
        method=[
            msg(
                "Three hidden layers of 100 units learn from 1,300 of scikit-learn’s 8 × 8 digits by plain "
                "stochastic gradient descent, and are tested in eval mode on the other 497."
            ),
            msg(
                "Within a seed, both networks start from the same weights and see the same batches. The "
                "interval is a paired t interval over the seeds, for this test set and this learning rate."
            ),
        ],
        settings=[
            (msg("Training steps"), steps),
            (msg("Learning rate"), learning_rate),
            (msg("Batch size"), batch_size),
            (msg("Number of seeds"), seeds),
            (msg("Random seed"), seed),
        ],
        result=result,
        snippet=snippet(result=call("batchnorm.training_race", **options, seeds=seeds, rng=seed)),
    )


def _row(setup: str, outcome: SetupResult) -> list[object]:
    gain = with_interval(outcome.gain.scaled(100), signed=True)
    return [figures.SETUPS[setup], outcome.plain, outcome.normalized, gain, _finding(outcome)]


def _finding(outcome: SetupResult) -> Message:
    if 0 in outcome.gain:
        return msg("no clear difference")
    if abs(outcome.gain.value) < SMALL_GAIN:
        return msg("only a small gain") if outcome.gain.value > 0 else msg("only a small loss")
    return msg("a clear gain") if outcome.gain.value > 0 else msg("a clear loss")
