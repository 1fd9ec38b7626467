"""The same small network trained on handwritten digits with and without BatchNorm."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from stats_core.batchnorm.one_batch import BATCH_OF_ONE
from stats_core.inference import Floats, Rng, generator, t_test
from stats_core.messages import InputError, msg
from stats_core.results import Estimate

if TYPE_CHECKING:
    import torch

WIDTHS = [64, 100, 100, 100]
TRAINING_IMAGES, TEST_IMAGES = 1300, 497
CHECKS = 20
MOST_STEPS, MOST_SEEDS, LARGEST_BATCH = 600, 5, 128
# The spread of each hidden layer's first weights: small and fixed, or He's.
SETUPS = {"sigmoid": [0.1] * 3, "relu": [math.sqrt(2 / width) for width in WIDTHS[:-1]]}


@dataclass(frozen=True, eq=False)
class SetupResult:
    """One set-up. `plain` and `normalized` are mean final accuracies, and `gain` is their difference.

    `curves` holds the test accuracy by (seed, without or with BatchNorm, check).
    """

    plain: float
    normalized: float
    gain: Estimate
    curves: Floats = field(repr=False)


@dataclass(frozen=True, eq=False)
class Race:
    """`heats` has "sigmoid" (small weights) and "relu" (He's), each tested at the steps in `checks`."""

    heats: dict[str, SetupResult]
    checks: tuple[int, ...] = field(repr=False)


def training_race(
    *,
    steps: int = 300,
    learning_rate: float = 0.1,
    batch_size: int = 60,
    seeds: int = 3,
    rng: Rng = None,
    progress: Callable[[float], object] | None = None,
    runner: Callable[..., Floats] = operator.call,
) -> Race:
    """Train both set-ups with and without BatchNorm.

    Within a seed, the two networks start from the same weights and see the same batches.
    Each side's seeds are trained by `runner(function, *arguments)`, which may use another process.
    """
    if batch_size < 2:
        raise InputError(BATCH_OF_ONE)
    if not (1 <= steps <= MOST_STEPS and 2 <= seeds <= MOST_SEEDS and batch_size <= LARGEST_BATCH):
        raise InputError(
            msg(
                "A race takes up to {steps} steps, 2 to {seeds} seeds and batches of up to {batch}.",
                steps=MOST_STEPS,
                seeds=MOST_SEEDS,
                batch=LARGEST_BATCH,
            )
        )
    if not 0 < learning_rate <= 10:
        raise InputError(msg("The learning rate must be above 0 and at most 10."))
    checks = tuple(np.unique(np.linspace(0, steps, CHECKS + 1).round().astype(int)).tolist())
    curves = np.empty((len(SETUPS), seeds, 2, len(checks)))
    starts = generator(rng).integers(2**32, size=seeds).tolist()
    for done, (setup, normalized) in enumerate(np.ndindex(len(SETUPS), 2), 1):
        curves[setup, :, normalized] = runner(
            train, list(SETUPS)[setup], bool(normalized), checks, learning_rate, batch_size, starts
        )
        if progress:
            progress(done / (2 * len(SETUPS)))
    heats = {setup: compare_seeds(runs) for setup, runs in zip(SETUPS, curves, strict=True)}
    return Race(heats, checks)


def compare_seeds(curves: Floats) -> SetupResult:
    """A paired t interval over the seeds for the gain in final accuracy."""
    plain, normalized = curves[..., -1].T
    gains = normalized - plain
    # A few seeds may agree by luck, so their variance is taken to be at least that of scoring the test set.
    scoring = sum(side.mean() * (1 - side.mean()) for side in (plain, normalized)) / TEST_IMAGES
    error = math.sqrt(max(gains.var(ddof=1), scoring, TEST_IMAGES**-2) / len(gains))
    gain = t_test(float(gains.mean()), error, len(gains) - 1, 0.95)[0]
    gain = Estimate(gain.value, max(gain.low, -1), min(gain.high, 1))
    return SetupResult(float(plain.mean()), float(normalized.mean()), gain, curves)


def train(
    setup: str, normalized: bool, checks: Sequence[int], learning_rate: float, rows: int, seeds: Sequence[int]
) -> Floats:
    """Plain stochastic gradient descent. Gives the test accuracy, in eval mode, by seed and check."""
    import torch

    from stats_core.batchnorm.layers import SideBySide

    images, labels = _digits()
    draws = [generator(seed) for seed in seeds]
    networks = SideBySide([*WIDTHS, 10], [*SETUPS[setup], 0.1], setup, normalized, draws)
    weights = list(networks.parameters())
    picks = np.stack([each.integers(TRAINING_IMAGES, size=(checks[-1], rows)) for each in draws], axis=1)
    accuracy = []
    for start, stop in zip((0, *checks), checks, strict=False):
        networks.train()
        for batch in torch.from_numpy(picks[start:stop]):
            loss = torch.nn.functional.cross_entropy(networks(images[batch]), labels[batch]) * len(seeds)
            # By hand, because `torch.optim` takes seconds to load.
            for weight, slope in zip(weights, torch.autograd.grad(loss, weights), strict=True):
                weight.data.sub_(slope, alpha=learning_rate)
        with torch.no_grad():
            guesses = networks.eval()(images[TRAINING_IMAGES:].expand(len(seeds), -1, -1)).argmax(dim=1)
        accuracy.append((guesses == labels[TRAINING_IMAGES:]).double().mean(dim=1).numpy())
    return np.column_stack(accuracy)


@cache
def _digits() -> "tuple[torch.Tensor, torch.Tensor]":
    """scikit-learn's 1,797 digits, shuffled once."""
    import torch
    from sklearn.datasets import load_digits

    images, labels = load_digits(return_X_y=True)
    order = generator(None).permutation(len(labels))
    return torch.from_numpy(images[order] / 16).float(), torch.from_numpy(labels[order]).long()
