"""Simulated tables, for the lesson and for teaching."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from stats_core.correlation.arrays import FEWEST_ROWS, standardized
from stats_core.correlation.matrix import Correlations, correlate
from stats_core.correlation.roles import prepare
from stats_core.inference import Rng, generator
from stats_core.messages import InputError, msg

MOST_NOISE_CELLS = 30_000_000


def lesson_example(noise: float = 0.1, *, rng: Rng = None) -> pd.DataFrame:
    """100 rows of four standard normal features, where feature 2 is 2 × feature 0 + `noise` × noise."""
    random = generator(rng)
    features = random.standard_normal((100, 4))
    features[:, 2] = 2 * features[:, 0] + noise * random.standard_normal(100)
    return pd.DataFrame(features, columns=[f"feature_{at}" for at in range(4)])


def shop_example(*, rng: Rng = None) -> pd.DataFrame:
    """600 customers, with an ID, a placeholder, an exact sum, a near-copy, a reversal and a curve."""
    random, rows = generator(rng), 600
    tier = random.integers(0, 3, rows)
    age = random.integers(18, 71, rows)
    discount = (8 + 7 * tier + random.normal(0, 3, rows)).clip(0).round(1)
    web, app = random.poisson(6 + 2 * tier), random.poisson(4, rows)
    minutes = (3 * (web + app) + random.normal(0, 9, rows)).clip(1).round(1)
    spend = 120 + 110 * tier - 7 * (discount - 7 * tier) + 3 * app + random.normal(0, 25, rows)
    rating = random.integers(1, 6, rows)
    return pd.DataFrame(
        {
            "customer_id": np.arange(1001, 1001 + rows),
            "plan": np.array(["Basic", "Plus", "Pro"])[tier],
            "age": age,
            "web_visits": web,
            "app_visits": app,
            "all_visits": web + app,
            "minutes": minutes,
            "pages_seen": np.rint(1.5 * minutes + random.normal(0, 3, rows)).clip(1).astype(int),
            "basket_size": (12 - ((age - 44) / 9) ** 2 + random.normal(0, 1.2, rows)).clip(1).round(1),
            "rating": np.where(random.random(rows) < 0.08, -99, rating),
            "discount": discount,
            "revenue": spend.round(2),
        }
    )


def noise_example(rows: int, columns: int, *, skewed: bool = False, rng: Rng = None) -> pd.DataFrame:
    """Columns that have nothing to do with each other: normal, or log-normal with σ = 1."""
    if rows <= FEWEST_ROWS or columns < 2 or rows * columns > MOST_NOISE_CELLS:
        raise InputError(
            msg("Noise needs at least 4 rows and 2 columns, and at most {n} cells.", n=MOST_NOISE_CELLS)
        )
    values = generator(rng).standard_normal((columns, rows))
    return pd.DataFrame((np.exp(values) if skewed else values).T, copy=False).add_prefix("noise_")


@dataclass(frozen=True, eq=False)
class PureNoise:
    """`passing` pairs have an |r| above `threshold`, which is all that the textbook test asks."""

    correlations: Correlations
    threshold: float
    passing: int


def pure_noise(rows: int, columns: int, *, skewed: bool = False, rng: Rng = None) -> PureNoise:
    """What a table of this size shows when nothing is related."""
    found = correlate(prepare(noise_example(rows, columns, skewed=skewed, rng=rng)))
    threshold = float(np.sqrt(special.betaincinv(0.5, rows / 2 - 1, 0.95)))
    return PureNoise(found, threshold, int((np.abs(found.ranking.estimates.r) > threshold).sum()))


def same_r(r: float = 0.7, *, rng: Rng = None) -> pd.DataFrame:
    """Six shapes of 80 points (`shape, x, y`), each with exactly this r, like Anscombe's quartet."""
    if not -1 < r < 1:
        raise InputError(msg("A correlation must lie between −1 and 1."))
    random, rows = generator(rng), 80
    even, noise = np.linspace(-1, 1, rows), random.standard_normal(rows)
    side, last = np.sign(even), np.arange(rows) == rows - 1
    blob = random.standard_normal(rows)
    sign = 1 if r >= 0 else -1
    # Each shape is an x, and what y does apart from following x.
    parts = {
        "line": (blob, noise),
        "curve": (even, 0.02 * noise - even**2),
        "outlier": (np.where(last, np.sqrt(rows * (0.05 + abs(r)) / (1.001 - abs(r))), blob), noise * ~last),
        "groups": (side + 0.3 * blob, sign * (0.1 * noise - 0.3 * blob)),
        "fan": (even, noise * (1.02 + even) ** 1.5),
        "cross": (even, even * (-1) ** np.arange(rows) + 0.04 * noise),
    }
    xs, ys = [standardized(across) for across, _ in parts.values()], []
    for x, (_, rest) in zip(xs, parts.values(), strict=True):
        ys.append(r * x + np.sqrt(1 - r * r) * standardized(rest - x * (x @ rest) / rows))
    return pd.DataFrame({"shape": np.repeat(list(parts), rows), "x": np.ravel(xs), "y": np.ravel(ys)})
