"""One batch through `torch.nn.BatchNorm1d`, and the same arithmetic by hand."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from stats_core.columns import as_floats, is_identifier, numeric_columns
from stats_core.inference import Floats, Rng, generator
from stats_core.messages import InputError, msg

ROWS, FEATURES = 32, 64
ROWS_SEARCHED = 10_000
LARGEST_VALUE = 1e100
BATCH_OF_ONE = msg(
    "A batch of one has no spread to divide by, so BatchNorm "
    "cannot train on it. Use at least two rows, or eval mode."
)


@dataclass(frozen=True, eq=False)
class Normalized:
    """`output`, `eval_output` and the running statistics are torch's; the rest is by hand.

    `steps` holds the batch as it came, centred, scaled, times γ and plus β. `largest_gap` is the largest
    difference between torch and the hand in either mode. `mistaken` divides by the n − 1 standard deviation
    plus ε, as BatchNorm does not.
    """

    mean: Floats
    variance: Floats
    running_mean: Floats
    running_var: Floats
    largest_gap: float
    output: Floats = field(repr=False)
    eval_output: Floats = field(repr=False)
    steps: Floats = field(repr=False)
    eval_by_hand: Floats = field(repr=False)
    mistaken: Floats = field(repr=False)


def normalize(
    x: ArrayLike, *, eps: float = 1e-5, momentum: float = 0.1, gamma: float = 1.0, beta: float = 0.0
) -> Normalized:
    """Take one training step on a (batch, features) array, then run the same batch in eval mode.

    A flat list is one feature.
    """
    from stats_core.batchnorm.layers import batch_norm, run

    batch = _checked(x)
    if not 0 < eps < math.inf:
        raise InputError(msg("ε must be a positive number."))
    check_momentum(momentum)
    layer = batch_norm(batch.shape[1], eps=eps, momentum=momentum)
    layer.weight.fill_(gamma)
    layer.bias.fill_(beta)
    output = run(layer, batch)
    eval_output = run(layer.eval(), batch)

    mean, variance, unbiased = batch.mean(axis=0), batch.var(axis=0), batch.var(axis=0, ddof=1)
    centred = batch - mean
    scaled = centred / np.sqrt(variance + eps)
    steps = np.stack([batch, centred, scaled, gamma * scaled, gamma * scaled + beta])
    eval_by_hand = (
        gamma * (batch - momentum * mean) / np.sqrt(1 - momentum + momentum * unbiased + eps) + beta
    )
    return Normalized(
        mean=mean,
        variance=variance,
        running_mean=layer.get_buffer("running_mean").numpy(),
        running_var=layer.get_buffer("running_var").numpy(),
        largest_gap=float(max(np.abs(output - steps[-1]).max(), np.abs(eval_output - eval_by_hand).max())),
        output=output,
        eval_output=eval_output,
        steps=steps,
        eval_by_hand=eval_by_hand,
        mistaken=gamma * centred / (np.sqrt(unbiased) + eps) + beta,
    )


def check_momentum(momentum: float) -> None:
    if not 0 <= momentum <= 1:
        raise InputError(msg("The momentum must lie between 0 and 1."))


def _checked(x: ArrayLike) -> Floats:
    try:
        batch = np.asarray(x, dtype=float)
    except (TypeError, ValueError):
        raise InputError(msg("A batch must be a table of numbers.")) from None
    if batch.ndim not in (1, 2) or not batch.size:
        raise InputError(msg("A batch must be a table of numbers."))
    if len(batch) == 1:
        raise InputError(BATCH_OF_ONE)
    if not (np.abs(batch) < LARGEST_VALUE).all():
        raise InputError(msg("A batch cannot hold blanks, or values too large to square."))
    return batch.reshape(len(batch), -1)


def first_batch(frame: pd.DataFrame, rows: int = ROWS) -> pd.DataFrame:
    """The first complete rows of up to 64 columns of measurements. Mostly blank columns are left out."""
    head = frame.head(ROWS_SEARCHED)
    columns = {name: as_floats(head[name]) for name in numeric_columns(head)[: 4 * FEATURES]}
    whole = [name for name, column in columns.items() if not (np.floor(column) < column).any()]
    values = pd.DataFrame(columns).drop(columns=[name for name in whole if is_identifier(head[name])])
    values = values.where(np.isfinite(values))
    filled = values.count()
    batch = (
        values.loc[:, (filled > 0) & (filled >= filled.max() * 0.8)].iloc[:, :FEATURES].dropna().head(rows)
    )
    if batch.empty:
        raise InputError(msg("A batch needs a column of measurements with some complete rows."))
    return batch


def lesson_example(rng: Rng = None) -> pd.DataFrame:
    """A simulated 32 × 64 batch whose features each have their own mean and spread."""
    draws = generator(rng)
    means, spreads = np.resize([6, -4, 2, -7, 4], FEATURES), np.resize([2, 0.5, 3.5, 1.2], FEATURES)
    values = draws.normal(means, spreads, (ROWS, FEATURES)).round(3)
    return pd.DataFrame(values, columns=[f"x{k + 1}" for k in range(FEATURES)])


def four_numbers_example() -> pd.DataFrame:
    return pd.DataFrame({"x": [1.0, 2.0, 3.0, 4.0]})
