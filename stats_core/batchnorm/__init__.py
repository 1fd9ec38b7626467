"""Batch normalisation on real PyTorch layers. torch loads with the first call that needs it."""

from stats_core.batchnorm.depth import DeepNetwork, Flow, Signal, deep_network
from stats_core.batchnorm.modes import (
    Outputs,
    RunningStatistics,
    forgotten_eval,
    running_statistics,
    shifted_data,
    tiny_batches,
)
from stats_core.batchnorm.one_batch import (
    Normalized,
    first_batch,
    four_numbers_example,
    lesson_example,
    normalize,
)
from stats_core.batchnorm.race import Race, SetupResult, training_race

__all__ = [
    "DeepNetwork",
    "Flow",
    "Normalized",
    "Outputs",
    "Race",
    "RunningStatistics",
    "SetupResult",
    "Signal",
    "deep_network",
    "first_batch",
    "forgotten_eval",
    "four_numbers_example",
    "lesson_example",
    "normalize",
    "running_statistics",
    "shifted_data",
    "tiny_batches",
    "training_race",
]
