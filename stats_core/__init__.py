"""The statistics behind Signal or Noise. Topics load on first use, so importing this is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from stats_core.messages import InputError
from stats_core.results import Estimate

if TYPE_CHECKING:
    from stats_core import (
        ab,
        batchnorm,
        correlation,
        engines,
        explore,
        latency,
        models,
        overfitting,
        prepare,
        tables,
    )
    from stats_core.ab import ab_test_sample_size
    from stats_core.models import bootstrap_ci, kfold_cv
    from stats_core.roles import OpenQuestions
    from stats_core.tables import Table, read_table

__all__ = [
    "Estimate",
    "InputError",
    "OpenQuestions",
    "Table",
    "ab",
    "ab_test_sample_size",
    "batchnorm",
    "bootstrap_ci",
    "correlation",
    "engines",
    "explore",
    "kfold_cv",
    "latency",
    "models",
    "overfitting",
    "prepare",
    "read_table",
    "tables",
]

_HOMES = {
    "OpenQuestions": "roles",
    "Table": "tables",
    "read_table": "tables",
    "ab_test_sample_size": "ab",
    "bootstrap_ci": "models",
    "kfold_cv": "models",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
