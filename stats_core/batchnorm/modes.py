"""Train mode against eval mode, on simulated features with mean 5 and standard deviation 2."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from stats_core.batchnorm.one_batch import BATCH_OF_ONE, check_momentum
from stats_core.inference import Floats, Rng, generator
from stats_core.messages import InputError

if TYPE_CHECKING:
    from torch import nn

MEAN, SPREAD = 5.0, 2.0
FEATURES = 16
MOMENTA = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)
BATCH_SIZES = (1, 2, 3, 4, 8, 16, 32, 64, 128)
SHIFTS = tuple(step / 2 for step in range(-6, 7))
STEPS, REPEATS = 150, 60
# The example that is followed: its first feature is one standard deviation above the mean.
EXAMPLE = MEAN + SPREAD * np.linspace(1, -1.6, FEATURES)


@dataclass(frozen=True, eq=False)
class RunningStatistics:
    """By momentum: the `steps` until under 5% of the starting value is left, and the `jitter` after that.

    `means` and `variances` have a row for each momentum, and a column for each step from 0.
    """

    summary: pd.DataFrame
    means: Floats = field(repr=False)
    variances: Floats = field(repr=False)
    batch_means: Floats = field(repr=False)
    batch_variances: Floats = field(repr=False)


@dataclass(frozen=True, eq=False)
class Outputs:
    """The first feature's output in train mode, in eval mode and from LayerNorm, as one setting varies.

    Each array has a row for each row of `summary`, and a column for each of `inputs`. Where torch refuses
    a batch of one, train mode is NaN.
    """

    summary: pd.DataFrame
    inputs: Floats = field(repr=False)
    train: Floats = field(repr=False)
    eval: Floats = field(repr=False)
    layer_norm: Floats = field(repr=False)


def running_statistics(
    batch_size: int = 32, *, momenta: Sequence[float] = MOMENTA, rng: Rng = None
) -> RunningStatistics:
    """Train a fresh layer for each momentum on the same batches."""
    from stats_core.batchnorm.layers import batch_norm, tensor

    if batch_size < 2:
        raise InputError(BATCH_OF_ONE)
    batches = generator(rng).normal(MEAN, SPREAD, (STEPS, batch_size, 1))
    history, summary = [], {}
    for momentum in momenta:
        check_momentum(momentum)
        layer = batch_norm(1, momentum=momentum)
        running = [layer.get_buffer(name).numpy() for name in ("running_mean", "running_var")]
        seen = [np.concatenate(running)]
        for batch in tensor(batches):
            layer(batch)
            seen.append(np.concatenate(running))
        history.append(seen)
        steps = math.log(0.05) / math.log1p(-momentum) if 0 < momentum < 1 else momentum or math.inf
        summary[momentum] = np.ceil(steps), SPREAD * math.sqrt(momentum / (2 - momentum) / batch_size)
    means, variances = np.moveaxis(np.array(history), -1, 0)
    table = pd.DataFrame.from_dict(summary, "index", columns=["steps", "jitter"]).rename_axis("momentum")
    return RunningStatistics(table, means, variances, batches.mean((1, 2)), batches.var((1, 2), ddof=1))


def forgotten_eval(*, rng: Rng = None) -> Outputs:
    """Put one example in 60 different batches of each size. `summary` holds its range in train mode."""
    others = generator(rng).normal(MEAN, SPREAD, (REPEATS, max(BATCH_SIZES), FEATURES))
    others[:, 0] = EXAMPLE
    return _by_batch_size(others, np.arange(1.0, REPEATS + 1))


def tiny_batches(*, rng: Rng = None) -> Outputs:
    """Slide one example's first feature in a fixed batch. `summary` holds its range in train mode."""
    inputs = np.linspace(MEAN - 3 * SPREAD, MEAN + 3 * SPREAD, 80)
    batch = generator(rng).normal(MEAN, SPREAD, (max(BATCH_SIZES), FEATURES))
    batch[0] = EXAMPLE
    batches = np.tile(batch, (len(inputs), 1, 1))
    batches[:, 0, 0] = inputs
    return _by_batch_size(batches, inputs)


def shifted_data(*, rng: Rng = None) -> Outputs:
    """Shift every feature of a batch of 64 by some standard deviations. `summary` holds the mean outputs."""
    from stats_core.batchnorm.layers import run

    batch = generator(rng).normal(MEAN, SPREAD, (64, FEATURES))
    layers = _layers()
    outputs = {
        name: np.array([run(layer, batch + shift * SPREAD)[:, 0] for shift in SHIFTS])
        for name, layer in layers.items()
    }
    means = {name: values.mean(axis=1) for name, values in outputs.items()}
    return Outputs(pd.DataFrame(means, pd.Index(SHIFTS, name="shift")), batch[:, 0], **outputs)


def _layers() -> "dict[str, nn.Module]":
    """The three layers. The one in eval mode has running statistics that settled on the truth."""
    from stats_core.batchnorm.layers import batch_norm, layer_norm

    trained = batch_norm(FEATURES).eval()
    trained.get_buffer("running_mean").fill_(MEAN)
    trained.get_buffer("running_var").fill_(SPREAD**2)
    return {"train": batch_norm(FEATURES), "eval": trained, "layer_norm": layer_norm(FEATURES)}


def _by_batch_size(batches: Floats, inputs: Floats) -> Outputs:
    """What each layer gives for the first feature of the first row of each batch, cut to each size."""
    from stats_core.batchnorm.layers import batch_norm, run

    # BatchNorm treats each feature on its own, so the batches go through one layer side by side.
    training, side_by_side = batch_norm(len(batches)), batches[..., 0].T
    train = np.array(
        [run(training, side_by_side[:size])[0] if size > 1 else inputs * np.nan for size in BATCH_SIZES]
    )
    layers = _layers()
    steady = {
        name: np.tile(run(layers[name], batches[:, 0])[:, 0], (len(BATCH_SIZES), 1))
        for name in ("eval", "layer_norm")
    }
    ends = {"train_min": train.min(axis=1), "train_max": train.max(axis=1)}
    return Outputs(pd.DataFrame(ends, pd.Index(BATCH_SIZES, name="batch_size")), inputs, train, **steady)
