"""PyTorch layers built without touching torch's global random numbers, which all visitors share."""

from itertools import zip_longest
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import nn

from stats_core.inference import Floats

ACTIVATIONS: dict[str, type[nn.Module]] = {"tanh": nn.Tanh, "sigmoid": nn.Sigmoid, "relu": nn.ReLU}


class Dense(nn.Linear):
    """A linear layer with normal weights from the caller's generator, and a bias of zero."""

    def __init__(self, inputs: int, outputs: int, spread: float, draws: np.random.Generator) -> None:
        super().__init__(inputs, outputs, dtype=torch.float32)
        with torch.no_grad():
            self.weight.copy_(tensor(draws.normal(0, spread, (outputs, inputs))))
            self.bias.zero_()

    def reset_parameters(self) -> None:
        """Skip the usual initialisation, which draws from the global generator."""


def network(
    widths: list[int], spreads: list[float], activation: str, normalized: bool, draws: np.random.Generator
) -> nn.Sequential:
    """Blocks of a linear layer, BatchNorm if `normalized`, and the activation."""
    return nn.Sequential(
        *(
            nn.Sequential(
                Dense(inputs, outputs, spread, draws),
                nn.BatchNorm1d(outputs) if normalized else nn.Identity(),
                ACTIVATIONS[activation](),
            )
            for inputs, outputs, spread in zip(widths[:-1], widths[1:], spreads, strict=True)
        )
    )


class SideBySide(nn.Module):
    """One classifier for each generator. They share no weight, and one matrix product runs a layer of all.

    It maps (networks, rows, features) to (networks, classes, rows).
    """

    def __init__(
        self,
        widths: list[int],
        spreads: list[float],
        activation: str,
        normalized: bool,
        draws: list[np.random.Generator],
    ) -> None:
        super().__init__()
        self.layers, count = [], len(draws)
        for inputs, outputs, spread in zip(widths[:-1], widths[1:], spreads, strict=True):
            weight = tensor([each.normal(0, spread, (outputs, inputs)) for each in draws]).float()
            self.layers.append((nn.Parameter(torch.zeros(count, outputs, 1)), nn.Parameter(weight)))
        self.registered = nn.ParameterList(each for layer in self.layers for each in layer)
        self.norms = nn.ModuleList(nn.BatchNorm1d(count * width) for width in widths[1:-1] if normalized)
        self.activation = ACTIVATIONS[activation]()

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        values = torch.baddbmm(*self.layers[0], rows.mT)
        for norm, (bias, weight) in zip_longest(self.norms, self.layers[1:]):
            if norm:
                values = norm(values.view(1, -1, values.shape[-1])).view_as(values)
            values = torch.baddbmm(bias, weight, self.activation(values))
        return values


def batch_norm(features: int, **options: Any) -> nn.BatchNorm1d:
    """A double-precision layer that is only run, never trained."""
    return nn.BatchNorm1d(features, dtype=torch.float64, **options).requires_grad_(False)


def layer_norm(features: int) -> nn.LayerNorm:
    return nn.LayerNorm(features, dtype=torch.float64).requires_grad_(False)


def tensor(values: ArrayLike) -> torch.Tensor:
    return torch.from_numpy(np.array(values, dtype=np.float64, order="C"))


def run(layer: nn.Module, values: ArrayLike) -> Floats:
    output: Floats = layer(tensor(values)).numpy()
    return output
