"""The race's interval over three seeds. Training is slow, so trials draw from a pool of 40 real seeds."""

from functools import cache

import numpy as np

from benchmarks.calibration.study import Study, Trial
from stats_core.batchnorm.race import compare_seeds, train

POOL = 40


@cache
def pool(setup):
    return np.stack([train(setup, side, (300,), 0.1, 60, range(POOL)) for side in (False, True)], axis=1)


def covers(setup):
    def trial(rng):
        runs = pool(setup)
        truth = np.diff(runs, axis=1).mean()
        drawn = runs[rng.integers(POOL, size=3)]
        gain, gains = compare_seeds(drawn).gain, np.diff(drawn, axis=1)
        reach = 1.96 * gains.std(ddof=1) / np.sqrt(3)
        width = (gain.high - gain.low) / (2 * reach) if reach else np.nan
        return Trial(truth in gain, abs(gains.mean() - truth) <= reach, width, gain.low > 0)

    return trial


STUDIES = [
    Study(
        "Gain from BatchNorm",
        f"3 seeds, {setup}",
        "coverage",
        0.95,
        0.92,
        covers(setup),
        "± 1.96 standard errors",
        "the pool's own gain",
    )
    for setup in ("sigmoid", "relu")
]
