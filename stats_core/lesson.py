"""What each student of a class draws for themselves."""

import numpy as np

from stats_core.ab import compare_rates
from stats_core.inference import Rng, generator, t_test
from stats_core.results import Estimate

TRUE_MEAN, SPREAD, SAMPLE_SIZE = 120.0, 20.0, 10
AA_USERS, AA_RATE = 5000, 0.1


def draw_sample(*, rng: Rng = None) -> Estimate:
    """The mean of ten normal values, with its 95% confidence interval."""
    values = generator(rng).normal(TRUE_MEAN, SPREAD, SAMPLE_SIZE)
    error = float(values.std(ddof=1) / np.sqrt(SAMPLE_SIZE))
    return t_test(float(values.mean()), error, SAMPLE_SIZE - 1, 0.95)[0]


def run_aa_test(*, rng: Rng = None) -> Estimate:
    """The difference, in percentage points, between two groups that convert at the same rate."""
    a, b = generator(rng).binomial(AA_USERS, AA_RATE, 2).tolist()
    return compare_rates((a, AA_USERS), (b, AA_USERS)).difference.scaled(100)
