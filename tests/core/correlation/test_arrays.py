import numpy as np
import pytest
from scipy import stats

from stats_core.correlation.arrays import standardized, varies
from stats_core.correlation.ranks import Ranked

RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    "values",
    [
        RNG.normal(size=5000).round(1),
        np.r_[-1e30, RNG.normal(size=5000)],
        1 + np.finfo(float).eps * RNG.integers(0, 9, 5000),
        RNG.choice([-1.7e308, -5e-324, -0.0, 0.0, 5e-324, 1.7e308, np.nan, -np.nan], 300),
        RNG.choice([-np.inf, 1, 2, np.inf, np.nan], 300),
    ],
)
def test_ranks_equal_scipys(values):
    np.testing.assert_array_equal(Ranked(values).ranks(), stats.rankdata(values, nan_policy="omit"))


def test_scores_of_a_column_of_many_blocks_equal_scipys():
    values = np.where(RNG.random(250_000) < 0.1, np.nan, RNG.gamma(2, size=250_000) + np.arange(250_000))
    np.testing.assert_allclose(standardized(values), stats.zscore(values, nan_policy="omit"), atol=1e-12)


def test_a_column_that_varies_only_at_its_end_varies():
    assert varies(np.r_[np.zeros(5000), 1])
    assert not varies(np.r_[np.full(5000, np.nan), 1])
