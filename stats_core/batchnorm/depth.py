"""Signal and gradient through an untrained deep network, with and without BatchNorm."""

import math
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
import pandas as pd

from stats_core.inference import Floats, Rng, generator
from stats_core.messages import InputError, msg

WIDTH, BATCH, BINS = 64, 128, 30
DEEPEST, SMALLEST_SCALE, LARGEST_SCALE = 30, 0.1, 4.0
RANGES = {"tanh": (-1, 1), "sigmoid": (0, 1), "relu": (0, 3)}
# Beyond this share of the way from the middle to either end, tanh and sigmoid keep a tenth of their slope.
FLAT = math.sqrt(0.9)


class Signal(StrEnum):
    HOLDS = "holds"
    FADES = "fades"
    EXPLODES = "explodes"
    SATURATES = "saturates"


@dataclass(frozen=True, eq=False)
class Flow:
    """One network. `layers` has a row for each layer from 1.

    `spread` is how much a unit varies from one input to another. `saturated` is the share of activations
    on the flat part of the function; for ReLU, of units that are zero for the whole batch. `gradient` is
    the size of the gradient at the layer's output, where the last layer's is 1. `histograms` holds the share
    of each layer's activations in each bin; the last bin takes all that is larger.
    """

    signal: Signal
    layers: pd.DataFrame
    histograms: Floats = field(repr=False)


@dataclass(frozen=True, eq=False)
class DeepNetwork:
    plain: Flow
    normalized: Flow
    edges: Floats = field(repr=False)


def deep_network(
    depth: int = 10, activation: str = "tanh", scale: float = 0.5, *, rng: Rng = None
) -> DeepNetwork:
    """Send one batch forward and a random gradient back, through the same weights both times.

    Weights are normal with standard deviation `scale` ÷ √64: 1 is Xavier's choice and √2 is He's.
    """
    if activation not in RANGES:
        raise InputError(msg("The activation must be one of {names}.", names=list(RANGES)))
    if not 1 <= depth <= DEEPEST:
        raise InputError(msg("The depth must lie between 1 and {most}.", most=DEEPEST))
    if not SMALLEST_SCALE <= scale <= LARGEST_SCALE:
        text = msg(
            "The weight scale must lie between {least} and {most}.", least=SMALLEST_SCALE, most=LARGEST_SCALE
        )
        raise InputError(text)
    seed = int(generator(rng).integers(2**32))
    edges = np.linspace(*RANGES[activation], BINS + 1)
    plain, normalized = (_flow(depth, activation, scale, each, edges, seed) for each in (False, True))
    return DeepNetwork(plain, normalized, edges)


def _flow(depth: int, activation: str, scale: float, normalized: bool, edges: Floats, seed: int) -> Flow:
    import torch

    from stats_core.batchnorm.layers import network, tensor

    draws = generator(seed)
    signal, feedback = tensor(draws.standard_normal((2, BATCH, WIDTH)))
    spreads = [scale / math.sqrt(WIDTH)] * depth
    outputs = []
    for block in network([WIDTH] * (depth + 1), spreads, activation, normalized, draws).double():
        outputs.append(signal := block(signal))
    gradients = torch.stack(torch.autograd.grad((signal * feedback).sum(), outputs)).numpy()
    values = torch.stack(outputs).detach().numpy()

    position = (values - edges[0]) / (edges[-1] - edges[0])
    flat = (values == 0).all(axis=1, keepdims=True) if activation == "relu" else abs(2 * position - 1) > FLAT
    sizes = np.sqrt(np.square(gradients).mean(axis=(1, 2)))
    layers = pd.DataFrame(
        {
            "spread": np.sqrt(values.var(axis=1).mean(axis=1)),
            "saturated": flat.mean(axis=(1, 2)),
            "gradient": sizes / sizes[-1],
        },
        pd.RangeIndex(1, depth + 1, name="layer"),
    )
    bins = np.minimum(position * BINS, BINS - 1).astype(int).reshape(depth, -1)
    histograms = np.array([np.bincount(row, minlength=BINS) for row in bins]) / (BATCH * WIDTH)
    return Flow(_signal(layers, activation), layers, histograms)


def _signal(layers: pd.DataFrame, activation: str) -> Signal:
    """A tenfold change of the spread counts. Some ReLU units are always off, even in a healthy network."""
    change = layers["spread"].iloc[-1] / layers["spread"].iloc[0]
    if not 0.1 <= change <= 10:
        return Signal.FADES if change < 1 else Signal.EXPLODES
    stuck = activation != "relu" and layers["saturated"].iloc[-1] > 0.25
    return Signal.SATURATES if stuck else Signal.HOLDS
